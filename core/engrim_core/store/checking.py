"""Whether the store's file is sound, and what it holds."""

from __future__ import annotations

from typing import Any

from engrim_core.records import RETIRED
from engrim_core.store import Store
from engrim_core.store.memories import count_memories


def check_store(store: Store) -> dict[str, Any]:
    by_type = dict(store.rows("SELECT type, count(*) FROM memories WHERE status = 'active' GROUP BY 1"))
    return {
        "exists": store.exists,
        "read_only": store.connection.readonly("main"),
        "integrity": store.value("PRAGMA integrity_check(1)"),
        "journal_mode": store.value("PRAGMA journal_mode") if store.exists else None,
        "active_records": sum(by_type.values()),
        "total_records": sum(count_memories(store, None, status) for status in ("active", *RETIRED)),
        "by_type": by_type,
        "log_turns": int(store.value("SELECT total(turn_count) FROM sessions")),
    }
