"""Whether one statement repeats or reverses another.

The two mistakes are not equal. A missed repeat costs one key press, but a reversal taken for a repeat is
lost. So a repeat must agree in every word that matters, and anything close that does not is a reversal.
"""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING
from engrim_core.review.claims import read_claim
from engrim_core.review.names import RIVALS

if TYPE_CHECKING:
    from engrim_core.review.claims import Claim, Word

_STATED = ("main", "scope")
_WORDS_FOR_EACH_SPARE = 5


def compare(new: str, old: str) -> str | None:
    """`duplicates`, `supersedes`, or None if `new` says something else than `old`."""
    if new.casefold().rstrip(".! ").split() == old.casefold().rstrip(".! ").split():
        return "duplicates"
    ours, theirs = read_claim(new), read_claim(old)
    if _contradicts(ours, theirs):
        return "supersedes"
    if _repeats(ours, theirs):
        return "duplicates"
    return "supersedes" if _changes(ours, theirs) else None


def overlap(new: str, old: str) -> float:
    """The share of their words that two statements have in common, from 0 to 1."""
    ours, theirs = ({word.stem for word in read_claim(text).words} for text in (new, old))
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _contradicts(new: Claim, old: Claim) -> bool:
    """One denies what the other affirms, about the same thing."""
    flipped = _flipped(new, old)
    if not flipped or _scopes_differ(new, old, flipped):
        return False
    chosen = {word.stem for word in old.words if word.named and word.affirmed and word.part in _STATED}
    if flipped & chosen & new.stems("alternative"):
        return True
    ours, theirs = new.stems(*_STATED, "alternative"), old.stems(*_STATED, "alternative")
    shared = len(ours & theirs)
    if flipped & chosen & RIVALS.keys() and len(ours) <= 3:
        return True
    return shared >= 0.66 * min(len(ours), len(theirs)) and shared >= 0.3 * max(len(ours), len(theirs))


def _flipped(new: Claim, old: Claim) -> set[str]:
    ours, theirs = _signs(new), _signs(old)
    flipped = {stem for stem in ours.keys() & theirs.keys() if ours[stem].isdisjoint(theirs[stem])}
    # `Use X for orders` and `Don't use Y for orders` differ in sign, but only about their subject.
    subjects = new.stems("scope") & old.stems("scope")
    return set() if flipped <= subjects and _substituted(new, old) else flipped


def _signs(claim: Claim) -> dict[str, set[bool]]:
    signs: dict[str, set[bool]] = {}
    for word in claim.words:
        if word.part != "reason":
            signs.setdefault(word.stem, set()).add(word.affirmed)
    return signs


def _scopes_differ(new: Claim, old: Claim, apart_from: set[str]) -> bool:
    """`for orders` against `for sessions`."""
    ours, theirs = (
        {word.stem for word in claim.words if word.after == "for"} - apart_from for claim in (new, old)
    )
    return bool(ours and theirs) and ours.isdisjoint(_signs(old)) and theirs.isdisjoint(_signs(new))


def _repeats(new: Claim, old: Claim) -> bool:
    if new.numbers != old.numbers or new.limits != old.limits or _reordered(new, old):
        return False
    ours, theirs = _signs(new), _signs(old)
    shared = new.stems(*_STATED) & old.stems(*_STATED)
    if not shared or any(ours[stem] != theirs[stem] for stem in ours.keys() & theirs.keys()):
        return False
    added, dropped = _only_in(new, old), _only_in(old, new)
    if added and dropped:
        return False
    spare = added or dropped
    return len(spare) <= len(shared) // _WORDS_FOR_EACH_SPARE and not any(word.named for word in spare)


def _reordered(new: Claim, old: Claim) -> bool:
    """The same words in other places: `A before B`, `from A to B`, `A calls B`."""
    ours, theirs = ([word for word in claim.words if word.part in _STATED] for claim in (new, old))
    shared = {word.stem for word in ours} & {word.stem for word in theirs}
    first, second = ([*dict.fromkeys(w.stem for w in words if w.stem in shared)] for words in (ours, theirs))
    moved = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    if not moved:
        directions = {(w.stem, w.after) for w in (*ours, *theirs) if w.after in ("from", "to", "into")}
        return any((stem, "from") in directions for stem, after in directions if after != "from")
    if new.limits & {"before", "after", "until", "more", "less"}:
        return True
    if len(shared) == 2:  # `Postgres for orders` is `orders in Postgres`, but `A to B` is not `B to A`
        return [word.after for word in ours] == [word.after for word in theirs]
    exchanged = all((b, a) in moved for a, b in moved) and len(moved) < len(shared)
    return exchanged and not (
        len(moved) == 2 and abs(first.index(moved[0][0]) - first.index(moved[0][1])) == 1
    )


def _changes(new: Claim, old: Claim) -> bool:
    """The same subject, with another number, limit, order or choice."""
    added, dropped = _only_in(new, old), _only_in(old, new)
    shared = new.stems(*_STATED) & old.stems(*_STATED)
    if not shared or (_scopes_differ(new, old, set()) and not _rivals(added, dropped)):
        return False
    if not (added and dropped):
        differs = new.limits != old.limits or _reordered(new, old)
        renumbered = bool(new.numbers and old.numbers) and new.numbers != old.numbers
        return (differs or renumbered) and len(added or dropped) <= len(shared)
    if not any(word.affirmed for word in added) or not any(word.affirmed for word in dropped):
        return False  # two prohibitions can both hold
    if _rivals(added, dropped):
        others = min(sum(word.stem not in RIVALS for word in words) for words in (added, dropped))
        return others <= len(shared - RIVALS.keys()) // 2 and not shared <= RIVALS.keys()
    if max(len(added), len(dropped)) > max(len(shared), 2) or shared <= RIVALS.keys():
        return False
    return _is_choice(added, new) and _is_choice(dropped, old)


def _is_choice(words: list[Word], claim: Claim) -> bool:
    """Whether these words are what was chosen, and not what it was chosen for."""
    if any(word.after == "for" for word in words):
        return False
    if any(word.named for word in words):
        return True
    is_subject = claim.words[0] in words and not claim.stems("scope")
    return not is_subject and not any(word.named and word.stem in RIVALS for word in claim.words)


def _rivals(added: list[Word], dropped: list[Word]) -> bool:
    ours, theirs = (
        {RIVALS[word.stem] for word in words if word.stem in RIVALS} for words in (added, dropped)
    )
    return not ours.isdisjoint(theirs)


def _substituted(new: Claim, old: Claim) -> bool:
    return bool(_only_in(new, old) and _only_in(old, new))


def _only_in(claim: Claim, other: Claim) -> list[Word]:
    known = {word.stem for word in other.words}
    return [word for word in claim.words if word.part in _STATED and word.stem not in known]
