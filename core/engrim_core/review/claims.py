"""What a statement asserts, reduced to the words that it affirms and the words that it denies."""

from __future__ import annotations

from functools import lru_cache

from engrim_core.lean import NamedTuple
from engrim_core.review.language import table, tokens, word_set
from engrim_core.review.names import RIVALS, SPELLINGS

_LONGEST = 1_000

# Words that a restatement may add or leave out freely.
LIGHT = word_set("""
    the a an we i you our us my your it its they them this that these those there here is are was were be been
    being do does did have has had will would shall should must need needs to of by as and so also just please
    really actually now ok yes let's let going go goes decided decide decision chose choose chosen agreed
    settled opted picked adopt adopted use uses using used always ever remember rule make sure want wants
    prefer like think keep keeps kept stay stays stick sticking live lives store stores stored storing
    run runs running get gets got set put all any every each both which again still then switch switched
    switching move moves moved moving migrate migrated replace replaced replaces change changed back
    forward note mind turns out told said already anymore longer handle handled handles done thing way
    project codebase repository service ( " = → ! ? can anything something called got it's
""")
_SCOPES = word_set("for in on at with into from during per inside under within across when whenever if while")
_NEGATORS = word_set("""
    not never no nor avoid avoiding stop stopped drop dropping remove removing ditch abandon against disable
    forbid ban skip reject
""")
_NEGATORS_AFTER = word_set("""
    dropped removed abandoned rejected forbidden banned prohibited disabled deprecated off ditched ruled
""")
_AFFIRMERS = word_set("enable enabled allow allowed allows permitted turn turned")
_REASONS = word_set("because since otherwise")
_BREAKS = word_set(", ; : — but")
_CHANGES = word_set("switch switched switching move moved moving moves migrate migrated change changed")
_REPLACES = word_set("replace replaced replacing swap swapped")
# Words that bound or order a statement: two statements that differ in one never say the same.
_LIMITS = table("""
    only solely=only; except unless=except; before=before; after=after; until=until; least minimum=least;
    most maximum=most; more above=more; less fewer below=less; optional may=optional; sometimes=sometimes;
    first=first; last=last; or=or; up=up; down=down; required mandatory=required
""")


class Word(NamedTuple):
    stem: str
    affirmed: bool
    part: str  # main; scope (`for orders`); alternative (`instead of X`); reason (`because …`)
    named: bool  # a product, an identifier or a proper noun
    after: str  # the preposition that it follows, if any


class Claim(NamedTuple):
    words: tuple[Word, ...]
    numbers: tuple[str, ...]
    limits: frozenset[str]

    def stems(self, *parts: str) -> set[str]:
        return {word.stem for word in self.words if word.part in parts}


@lru_cache(maxsize=4096)
def read_claim(text: str) -> Claim:
    text = text[:_LONGEST].replace("`", "").replace("++", "pp").replace("C#", "Csharp")
    capitalised = {word.strip(".,;:()").lower() for word in text.split()[1:] if not word.islower()}
    words: list[Word] = []
    numbers, limits = [], set()
    for clause in _clauses(_plain_tokens(text)):
        for token, affirmed, part, after in _read_clause(clause):
            if token in _LIMITS:
                limits |= {_LIMITS[token]} if part != "reason" else set()
            elif token[0].isdigit():
                numbers += [token if affirmed else f"not {token}"] if part in ("main", "scope") else []
            else:
                named = token in RIVALS or token in capitalised or not token.replace("-", "").isalpha()
                words.append(Word(stem(token), affirmed, part, named, after))
    return Claim(tuple(words), tuple(numbers), frozenset(limits))


def stem(word: str) -> str:
    if word in RIVALS or not word.isalpha():
        return word
    for ending, kept in (("ies", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)] + kept
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _plain_tokens(text: str) -> list[str]:
    plain = []
    for token in tokens(text):
        number = token.rstrip("abcdefghijklmnopqrstuvwxyz") if token[0].isdigit() else token
        unit = token[len(number) :]
        plain += [number, "seconds" if unit == "s" else unit] if unit else [token.removesuffix("'s") or token]
    return [SPELLINGS.get(token, token) for token in plain]


def _clauses(found: list[str]) -> list[list[str]]:
    """A reason runs to the end of the statement, commas and all."""
    clauses: list[list[str]] = [[]]
    for place, token in enumerate(found):
        if token in _REASONS and place:
            return [*clauses, ["because", *found[place + 1 :]]]
        following = found[place + 1 : place + 2]
        if token in _BREAKS or (token == "and" and following and following[0] in ("use", "keep", *_NEGATORS)):
            # `Use X, not Y` names an alternative, where `Do not use Y` is the statement itself.
            clauses.append(["instead"] if following in (["not"], ["never"]) and len(clauses[-1]) > 1 else [])
        else:
            clauses[-1].append(token)
    return clauses


def _read_clause(clause: list[str]) -> list[tuple[str, bool, str, str]]:
    """Each word that matters, with whether it is affirmed, its part, and the preposition before it."""
    read = []
    present = set(clause)
    affirmed = present.isdisjoint(_NEGATORS_AFTER)
    part, after = "reason" if clause[:1] == ["because"] else "main", ""
    for place, token in enumerate(clause):
        if part != "reason" and _opens_alternative(clause, place, present):
            part = "alternative"
        elif token in _NEGATORS:
            # `Don't forget to X` is an order to X.
            affirmed ^= part != "alternative" and clause[place + 1 : place + 2] != ["forget"]
        elif token == "without":
            affirmed, after = not affirmed, token
        elif token in _SCOPES or token in ("to", "by"):
            after = token
            if part != "reason":
                chosen = token in ("to", "by", "with") and part != "scope"
                part = "main" if chosen else "scope"
        elif not (token in LIGHT or token in _IGNORED):
            read.append((token, affirmed != (part == "alternative"), part, after))
    return read


def _opens_alternative(clause: list[str], place: int, present: set[str]) -> bool:
    token, rest = clause[place], clause[place + 1 :]
    if token == "instead":
        return place == 0 or rest[:1] == ["of"]
    if token == "from":
        return not present.isdisjoint(_CHANGES) and ("to" in present or "away" in present)
    if token in _CHANGES:  # Portuguese `trocar X por Y`
        return "by" in rest and "from" not in rest
    if token == "over":
        return not present.isdisjoint(("prefer", "chose", "choose", "picked", "use"))
    return token in ("rather", "replaces") or (token in _REPLACES and clause[place - 1] not in ("was", "is"))


_IGNORED = _NEGATORS_AFTER | _AFFIRMERS | _REASONS | _BREAKS | {"instead", "than", "forget", "away", "let"}
