"""What people say outright: that something is decided, that it is a rule, that they agree or don't."""

from __future__ import annotations

from itertools import pairwise

from engrim_core.lean import TYPE_CHECKING
from engrim_core.review.cues import CUES
from engrim_core.review.features import without_lead_in
from engrim_core.review.language import word_set
from engrim_core.review.names import RIVALS, SPELLINGS

if TYPE_CHECKING:
    from engrim_core.review.sentences import Sentence

_DECIDED = word_set("decided chose chosen agreed settled opted")
_CHOICES = (
    "we will use",
    "we will go with",
    "we are going with",
    "we are switching",
    "we switched",
    "going with",
)
_ORDERS = (
    "use ",
    "let's use",
    "let's go with",
    "let's switch",
    "let's stick",
    "switch from",
    "do not use",
    "not use",
)
_DOUBTS = word_set("if not whether once when until maybe what why how unless suppose before")
# After `never` or `always` these make a remark, not an order.
_NOT_AN_ORDER = word_set(
    "mind seen heard been saw had was is the a happy glad good nice thought knew got , !"
)
_REMEMBERED = word_set("that to : , this we i the never always do not _code")
_FROM_NOW_ON = ("from now on", "going forward")
_WARNINGS = ("gotcha :", "caveat :", "pitfall :", "watch out :", "careful :", "beware", "heads up :")
_DISCOVERIES = ("turns out", "it turns out", "the root cause is", "the root cause was", "the cause root is")
_REPORTED = word_set("the it this that a")
_PAST = word_set("was were had did ran took gave got went saw made")
_OPEN = {("not", "decided"), ("to", "decide"), ("never", "mind"), ("not", "sure"), ("yet", "decided")}
_ANNOUNCING = (
    _DECIDED
    | RIVALS.keys()
    | SPELLINGS.keys()
    | word_set("""
    decision never always remember now forward gotcha caveat pitfall watch careful beware heads turns cause
""")
)
_BRIEF = 3  # sentences

_AGREEMENT = word_set("yes ok sure agreed agree approved perfect great exactly lgtm good")
_GO_AHEAD = (
    *("do that", "do it", "do this", "go ahead", "go for it", "go with", "sounds good", "sounds right"),
    *("makes sense", "let's do", "let's go", "i agree", "i like that", "can do", "implement the plan"),
)
_RESERVATIONS = word_set("but not no wait instead however ? never except first")
_LONGEST_ASSENT = 14
_OBJECTIONS = (
    "no ,",
    "no !",
    "nope",
    "not ,",
    "wrong",
    "that is wrong",
    "that is not",
    "this is wrong",
    "do not do",
)


def declared_kind(sentence: Sentence, words: list[str], role: str, among: int) -> str | None:
    """The type of a sentence that announces itself as worth remembering."""
    if _ANNOUNCING.isdisjoint(words):  # true of most sentences
        return None
    words = without_lead_in(words)
    if len(words) < 3 or sentence.asks or (sentence.shape == "heading" and words[1] != ":"):
        return None
    if _declares_a_decision(words, role):
        return "decision"
    if _declares_a_gotcha(words):
        return "gotcha"
    # Deep in an agent's answer, `Always…` is a line of some document or list that it is describing.
    if role == "user" or among <= _BRIEF:
        if words[0] in ("never", "always") and _is_an_order(words[1]):
            return "feedback"
        if words[0] == "remember" and words[1] in _REMEMBERED and role == "user":
            return "feedback"
        if len(words) > 4 and any(phrase in " ".join(words) for phrase in _FROM_NOW_ON) and role == "user":
            return "feedback"
    return None


def narrates(words: list[str]) -> bool:
    """Whether a sentence only reports what some thing did, as in `The script printed a warning`."""
    if not 2 < len(words) < 12 or words[0] not in _REPORTED:
        return False
    past = any(word in _PAST or word.endswith("ed") for word in words[1:4])
    return past and {"WE", "MUST", "BECAUSE", "CAUSE", "PROBLEM", "IS"}.isdisjoint(map(CUES.get, words))


def leaves_open(words: list[str]) -> bool:
    """Whether a sentence has the words of a decision or a rule, only to say that there is none."""
    return not _OPEN.isdisjoint(pairwise(words)) or "undecided" in words


def agrees(words: list[str]) -> bool:
    """Whether a user's turn is a plain yes."""
    if not words or len(words) > _LONGEST_ASSENT or not _RESERVATIONS.isdisjoint(words):
        return False
    opening = " ".join(words[1:] if words[0] in ("please", "let's") and len(words) > 2 else words)
    return words[0] in _AGREEMENT or opening.startswith(_GO_AHEAD)


def picks(words: list[str]) -> bool:
    """Whether a user's turn may do no more than name one of the options that were offered."""
    brief = 0 < len(words) <= _LONGEST_ASSENT and _RESERVATIONS.isdisjoint(set(words) - {"first"})
    return brief and (len(words) == 1 or "option" in words or words[-1] == "one")


def objects(words: list[str]) -> bool:
    return words in (["no"], ["not"]) or " ".join(words[:4]).startswith(_OBJECTIONS)


def _declares_a_decision(words: list[str], role: str) -> bool:
    if words[:2] == ["decision", ":"] or words[:3] == ["final", "decision", ":"]:
        return len(words) > 3
    opening = " ".join(words[:6])
    if len(words) < 20 and opening.startswith(_CHOICES + _ORDERS if role == "user" else _CHOICES):
        # Choosing a well-known tool outlasts the task. `Use the other file` does not.
        return any(SPELLINGS.get(word, word) in RIVALS for word in words[:8])
    for place, word in enumerate(words[:8]):
        if word in _DECIDED:
            before, rest = words[:place], words[place + 1 :]
            by_us = "we" in before[-3:] or (
                role == "user" and before in ([], ["i"], ["i", "have"], ["stays"])
            )
            has_content = any(each not in CUES and len(each) > 2 for each in rest)
            return by_us and has_content and _DOUBTS.isdisjoint(before) and "as" not in before
    return False


def _declares_a_gotcha(words: list[str]) -> bool:
    opening = " ".join(words[:5])
    if opening.startswith(_WARNINGS):
        return len(words) > 4
    # `Turns out I had a typo` is about the speaker, not the system.
    return opening.startswith(_DISCOVERIES) and len(words) > 7 and "i" not in words[1:6]


def _is_an_order(verb: str) -> bool:
    return verb not in _NOT_AN_ORDER and not (verb.endswith("ed") and not verb.endswith(("eed", "mbed")))
