"""What waits for a person: scanner candidates, and agents' unreviewed writes."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.sessions.reading import last_activity
from engrim_core.store.memories import find_memory, get_memories, latest_version, marks
from engrim_core.store.sources import sources_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engrim_core.records import Memory, Relation, Source
    from engrim_core.store import Store

_WAITING = "(status = 'candidate' OR (status = 'active' AND approved_at IS NULL))"


class Queue(NamedTuple):
    """Ids, best first."""

    likely: list[int]
    folded: list[int]  # old or less likely


class QueueItem(NamedTuple):
    memory: Memory
    score: float  # from 0 to 1
    sources: list[Source]
    relation: Relation | None  # as things stand now
    related: Memory | None


class Backlog(NamedTuple):
    to_review: int  # what should be looked at before the context is cleared
    safe_to_clear: bool | None  # None when no log has been read
    last_activity: str | None
    message: str


def load_queue(store: Store, projects: tuple[int, ...] | None) -> Queue:
    scope = "" if projects is None else f"AND project_id IN ({marks(projects)})"
    rows = store.rows(
        f"SELECT id, coalesce(score, 1) FROM memories WHERE {_WAITING} {scope} ORDER BY 2 DESC, id DESC",
        projects or (),
    )
    return Queue([i for i, score in rows if score >= 0.5], [i for i, score in rows if score < 0.5])


def queue_items(store: Store, ids: Sequence[int]) -> list[QueueItem]:
    return [_item(store, memory) for memory in get_memories(store, ids)]


def backlog(store: Store, projects: tuple[int, ...] | None) -> Backlog:
    waiting = len(load_queue(store, projects).likely)
    latest = last_activity(store, projects)
    if waiting:
        return Backlog(waiting, False if latest else None, latest, f"{waiting} to review")
    if latest is None:
        return Backlog(0, None, None, "no log read yet")
    return Backlog(0, True, latest, "none found to review")


def _item(store: Store, memory: Memory) -> QueueItem:
    related = find_memory(store, memory.relation.id) if memory.relation else None
    related = related and latest_version(store, related)
    if related and (related.status not in ("active", "candidate") or related.id == memory.id):
        related = None
    relation = memory.relation._replace(id=related.id) if memory.relation and related else None
    score = 1.0 if memory.score is None else memory.score
    return QueueItem(memory, score, sources_of(store, memory.id), relation, related)
