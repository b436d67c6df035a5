"""Whether a statement repeats or reverses something that is already remembered."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING
from engrim_core.projects import reading_scope
from engrim_core.records import Relation
from engrim_core.search import search
from engrim_core.store.memories import Filter
from engrim_core.words import words

if TYPE_CHECKING:
    from engrim_core.records import Project
    from engrim_core.store import Store


def find_relation(store: Store, project: Project, summary: str) -> Relation | None:
    """The active memory that `summary` duplicates or would supersede, if there is one."""
    for hit in search(store, summary, Filter(reading_scope(project)), 5):
        new, old = words(summary), words(hit.memory.summary)
        if new == old:
            return Relation("duplicates", hit.memory.id)
        if len(set(new) & set(old)) > 0.7 * len(set(old)):
            return Relation("supersedes", hit.memory.id)
    return None
