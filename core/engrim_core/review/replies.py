"""Whether a user's turn agrees with the one before it, objects to it, or picks from it."""

from engrim_core.review.language import word_set

_AGREEMENT = word_set("yes ok sure agreed agree approved perfect great exactly lgtm good")
_GO_AHEAD = (
    *("do that", "do it", "do this", "go ahead", "go for it", "go with", "sounds good", "sounds right"),
    *("makes sense", "let's do", "let's go", "i agree", "i like that", "can do", "implement the plan"),
)
_RESERVATIONS = word_set("but not no wait instead however ? never except")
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
_LONGEST_ASSENT = 14


def agrees(words: list[str]) -> bool:
    """Whether it is a plain yes."""
    if not _is_brief_and_sure(words) or "first" in words:
        return False
    opening = " ".join(words[1:] if words[0] in ("please", "let's") and len(words) > 2 else words)
    return words[0] in _AGREEMENT or opening.startswith(_GO_AHEAD)


def picks(words: list[str]) -> bool:
    """Whether it may do no more than name one of the options that were offered."""
    return _is_brief_and_sure(words) and (len(words) == 1 or "option" in words or words[-1] == "one")


def objects(words: list[str]) -> bool:
    return words in (["no"], ["not"]) or " ".join(words[:4]).startswith(_OBJECTIONS)


def _is_brief_and_sure(words: list[str]) -> bool:
    return 0 < len(words) <= _LONGEST_ASSENT and _RESERVATIONS.isdisjoint(words)
