"""BM25 over the keyword index, at a cost that a caller can bound however large the store grows."""

from __future__ import annotations

import json
from math import log

from engrim_core.lean import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engrim_core.search.query import Term
    from engrim_core.store import Store
    from engrim_core.store.memories import Filter

_MATCHES = "memories_fts CROSS JOIN memories AS m ON m.id = memories_fts.rowid WHERE memories_fts MATCH ?"
_IMAGINED = 20


class Postings(NamedTuple):
    """Where one term occurs in the whole store."""

    term: Term
    ids: frozenset[int]  # the newest, if there are many
    frequency: float  # how many memories have it; estimated if there are many
    weight: float  # inverse document frequency
    repaired: bool = False


def look_up(store: Store, terms: Sequence[Term], sample: int) -> list[Postings]:
    """A term's frequency beyond `sample` memories is estimated from how densely those lie."""
    total, newest = count_all(store), store.value("SELECT max(id) FROM memories")
    found = []
    for term in terms:
        ids = json.loads(
            store.value(
                "SELECT json_group_array(rowid) FROM"
                " (SELECT rowid FROM memories_fts WHERE memories_fts MATCH ? ORDER BY rowid DESC LIMIT ?)",
                (term.expression, sample),
            )
        )
        frequency = len(ids) if len(ids) < sample else max(sample * total / (newest - min(ids) + 1), sample)
        found.append(Postings(term, frozenset(ids), frequency, rarity(frequency, total)))
    return found


def count_all(store: Store) -> int:
    return int(store.value("SELECT total(total) FROM tallies"))


def rarity(frequency: float, total: int) -> float:
    """Inverse document frequency. Imagined memories keep a word rare when a store has only one or two."""
    return log((max(total, frequency) + _IMAGINED) / (frequency + 0.5))


def occurs(store: Store, term: Term, within: Filter) -> bool:
    condition, parameters = within.sql()
    sql = f"SELECT 1 FROM {_MATCHES} AND {condition} LIMIT 1"
    return bool(store.value(sql, [term.expression, *parameters]))


def bm25_scores(
    store: Store, postings: Sequence[Postings], within: Filter, limit: int, most_matches: int | None
) -> dict[int, float]:
    """The best by BM25, in order. To stay within `most_matches`, the commonest terms are left out."""
    present = sorted((found for found in postings if found.ids), key=lambda found: found.frequency)
    if not present:
        return {}
    chosen, oldest = present, 0
    if most_matches is not None:
        chosen, spent = [], 0.0
        for found in present:
            if (spent := spent + found.frequency) <= most_matches:
                chosen.append(found)
        if not chosen:
            # Every term is common, so only the newest memories can be afforded.
            chosen, oldest = present[:3], min(present[0].ids)
    condition, parameters = within.sql()
    return dict(
        store.rows(
            f"SELECT m.id, -bm25(memories_fts, 2, 1, 1, 1) FROM {_MATCHES} AND memories_fts.rowid >= ?"
            f" AND {condition} ORDER BY 2 DESC, 1 DESC LIMIT ?",
            [" OR ".join(found.term.expression for found in chosen), oldest, *parameters, limit],
        )
    )
