"""Finding memories and past turns."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.store.memories import get_memories, list_memories
from engrim_core.words import words

if TYPE_CHECKING:
    from collections.abc import Mapping

    from engrim_core.records import Memory
    from engrim_core.store import Store
    from engrim_core.store.memories import Filter


class Hit(NamedTuple):
    memory: Memory
    score: float
    signals: Mapping[str, float]  # what made the score, by name


def search(store: Store, query: str, within: Filter, limit: int = 8) -> list[Hit]:
    """The best matches for any text, best first. A blank query lists the newest."""
    if not query.strip():
        return [Hit(memory, 0.0, {}) for memory in list_memories(store, within, limit=limit)]
    scores = _keyword_scores(store, query, within, limit)
    return [Hit(m, scores[m.id], {"bm25": scores[m.id]}) for m in get_memories(store, list(scores))]


def matching_ids(store: Store, query: str, within: Filter) -> list[int]:
    """Every match, best first, for a list that pages or a bulk action."""
    return list(_keyword_scores(store, query, within, -1))


def matched_spans(text: str, query: str) -> list[tuple[int, int]]:
    """Where `text` has the query's words, for highlighting."""
    lowered = text.lower()
    return [(at, at + len(word)) for word in words(query) if (at := lowered.find(word)) >= 0]


def related_memories(store: Store, memory: Memory, within: Filter, limit: int = 5) -> list[Memory]:
    hits = search(store, memory.summary, within, limit + 1)
    return [hit.memory for hit in hits if hit.memory.id != memory.id][:limit]


def _keyword_scores(store: Store, query: str, within: Filter, limit: int) -> dict[int, float]:
    match = " OR ".join(f'"{word}"' for word in words(query)[:50])
    if not match:
        return {}
    condition, parameters = within.sql()
    return dict(
        store.rows(
            "SELECT m.id, -bm25(memories_fts, 2, 1, 1, 1) FROM memories_fts JOIN memories AS m"
            f" ON m.id = memories_fts.rowid WHERE memories_fts MATCH ? AND {condition}"
            " ORDER BY 2 DESC LIMIT ?",
            [match, *parameters, limit],
        )
    )
