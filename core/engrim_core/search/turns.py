"""Searching past conversations."""

from __future__ import annotations

from engrim_core.sessions.reading import LoggedTurn, select_logged
from engrim_core.store import Store
from engrim_core.words import words


def search_turns(
    store: Store, project_id: int, query: str, limit: int, *, every_word: bool
) -> list[LoggedTurn]:
    """The newest turns that have any of the query's words, or every one."""
    wanted = words(query)[:50]
    condition = (" AND " if every_word else " OR ").join("instr(lower(t.text), ?)" for _ in wanted) or "0"
    clauses = f"WHERE s.project_id = ? AND ({condition}) ORDER BY t.at DESC, t.id DESC LIMIT ?"
    return select_logged(store, clauses, (project_id, *wanted, limit))
