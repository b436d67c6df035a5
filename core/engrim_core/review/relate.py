"""Finding, through the index, what a statement repeats or reverses."""

from __future__ import annotations

import json

from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.projects import reading_scope
from engrim_core.records import Relation
from engrim_core.review.claims import read_claim, stem
from engrim_core.review.comparing import compare, overlap
from engrim_core.review.language import tokens
from engrim_core.review.names import SPELLINGS
from engrim_core.store.memories import marks

if TYPE_CHECKING:
    from engrim_core.records import Project
    from engrim_core.store import Store

# These bound the work, whatever the size of the store.
_TERMS = 6
_HITS_FOR_A_TERM = 60
_TERMS_TOGETHER = 5
_COMPARED = 12
_SHORT = 50  # characters

_NEWEST = "SELECT rowid FROM memories_fts WHERE memories_fts MATCH ? ORDER BY rowid DESC LIMIT ?"
_SPELLED = {same: [word for word in SPELLINGS if SPELLINGS[word] == same] for same in set(SPELLINGS.values())}
_PREFERENCE = ("active", "candidate", "rejected", "superseded", "done", "deleted")


class Match(NamedTuple):
    kind: str  # duplicates or supersedes
    id: int
    status: str


def find_relation(store: Store, project: Project, summary: str) -> Relation | None:
    """The active memory that `summary` duplicates or would supersede, if there is one."""
    return relation_among(find_matches(store, reading_scope(project), summary), "active")


def relation_among(matches: list[Match], *statuses: str) -> Relation | None:
    return next((Relation(match.kind, match.id) for match in matches if match.status in statuses), None)


def find_matches(store: Store, projects: tuple[int, ...], summary: str) -> list[Match]:
    """The memories of any status that `summary` repeats or reverses: repeats first, then the closest."""
    ranked = []
    for memory_id, status, text in _neighbours(store, projects, summary):
        if kind := compare(summary, text):
            order = (kind, _PREFERENCE.index(status), -overlap(summary, text), -memory_id)
            ranked.append((order, Match(kind, memory_id, status)))
    return [match for _, match in sorted(ranked)]


def _neighbours(store: Store, projects: tuple[int, ...], summary: str) -> list[tuple[int, str, str]]:
    """The memories that share most words with `summary`. BM25 would read every match of a common word."""
    hits = {term: store.column(_NEWEST, (term, _HITS_FOR_A_TERM)) for term in _terms(summary)}
    votes: dict[int, float] = {}
    for ids in hits.values():
        for memory_id in ids:
            votes[memory_id] = votes.get(memory_id, 0) + 1 + 0.1 / len(ids)
    common = [term for term, ids in hits.items() if len(ids) == _HITS_FOR_A_TERM]
    for group in _groups(common):
        for memory_id in store.column(_NEWEST, (" AND ".join(group), _HITS_FOR_A_TERM)):
            votes[memory_id] = votes.get(memory_id, 0) + len(group)
    rows = store.rows(
        "SELECT m.id, m.status, m.summary FROM json_each(?) AS hit CROSS JOIN memories AS m"
        f" ON m.id = hit.value WHERE m.project_id IN ({marks(projects)})",
        (json.dumps(list(votes)), *projects),
    )
    # A short memory can be reversed in passing: `Use Postgres`, by a long `… instead of Postgres`.
    rows = [row for row in rows if votes[row[0]] >= len(hits) / 2 or len(row[2]) <= _SHORT]
    rows.sort(key=lambda row: (row[2] != summary, -votes[row[0]], len(row[2]), -row[0]))
    return [row for row in rows if row[1] in _PREFERENCE][:_COMPARED]


def _groups(common: list[str]) -> list[list[str]]:
    """A common word's newest hits miss older memories, which are found by all such words, or all but one."""
    terms = common[:_TERMS_TOGETHER]
    groups = [common] + [[term for term in terms if term != left_out] for left_out in terms]
    return [group for group in groups if len(group) > 1]


def _terms(summary: str) -> list[str]:
    """A query for each word that matters, as it was written and in its other spellings."""
    stems = {word.stem for word in read_claim(summary).words if word.part != "reason"}
    written = list(dict.fromkeys(summary[:1000].replace("`", " ").lower().split()))
    terms = []
    for word in written:
        meanings = {SPELLINGS.get(token, token) for token in tokens(word)}
        if any(stem(meaning.removesuffix("'s")) in stems for meaning in meanings):
            spellings = {word, *meanings, *(other for each in meanings for other in _SPELLED.get(each, ()))}
            terms.append(f"summary: ({' OR '.join(map(_quoted, sorted(spellings)))})")
            if len(terms) == _TERMS:
                break
    return terms or [f"summary: {_quoted(' '.join(written))}"]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""').replace("\0", " ") + '"'
