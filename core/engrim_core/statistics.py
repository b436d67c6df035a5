"""How much the store holds."""

from __future__ import annotations

from typing import Any

from engrim_core.health.figures import activity_figures
from engrim_core.pack import build_pack
from engrim_core.projects.catalogue import list_projects
from engrim_core.records import Project
from engrim_core.store import Store
from engrim_core.store.memories import marks


def store_statistics(
    store: Store, project: Project, budget: int | None = None, *, everywhere: bool = False
) -> dict[str, Any]:
    """Counts for the whole store, with one project's pack and, unless `everywhere`, its activity."""
    pack = build_pack(store, project, budget)
    summaries = store.value(
        f"SELECT total(length(summary)) FROM memories"
        f" WHERE status = 'active' AND project_id IN ({marks(pack.scope)})",
        pack.scope,
    )
    return {
        "project": project.name,
        "projects": len(list_projects(store)),
        "by_status": dict(store.rows("SELECT status, sum(total) FROM tallies WHERE total GROUP BY 1")),
        "by_type": dict(store.rows("SELECT type, count(*) FROM memories WHERE status = 'active' GROUP BY 1")),
        "log_turns": int(store.value("SELECT total(turn_count) FROM sessions")),
        "pack": {
            "loaded": len(pack.memories),
            "total": pack.total,
            "chars": len(pack.text),
            "budget": pack.budget,
            "tokens": pack.tokens,
            "share": sum(len(memory.summary) for memory in pack.memories) / summaries if summaries else 0.0,
        },
        **activity_figures(store, None if everywhere else pack.scope),
    }
