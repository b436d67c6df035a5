"""Dropping turns, in a way that reading their log again does not bring them back."""

from __future__ import annotations

import json
from collections.abc import Sequence

from engrim_core import clock
from engrim_core.store import Store
from engrim_core.store.memories import marks

_IDS = "(SELECT value FROM json_each(?))"
_PRUNED_AT_ONCE = 2_000
_LONGEST_KEEP = 20_000


def prune_turns(
    store: Store, projects: tuple[int, ...] | None, keep_days: int | None, *, dry_run: bool = False
) -> int:
    """Drop older turns and shrink the file. 0 days keeps no turn, and None keeps them all."""
    ids: list[int] = []
    if keep_days is not None:
        before = clock.ago(min(keep_days, _LONGEST_KEEP) * clock.DAY) if keep_days else "9999"
        scope = "" if projects is None else f"AND project_id IN ({marks(projects)})"
        ids = store.column(
            f"SELECT t.id FROM turns AS t JOIN sessions AS s ON s.id = session_id WHERE at < ? {scope}",
            (before, *(projects or ())),
        )
    if store.exists and not dry_run:
        for start in range(0, len(ids), _PRUNED_AT_ONCE):
            forget_turns(store, ids[start : start + _PRUNED_AT_ONCE])
        store.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    return len(ids)


def forget_turns(store: Store, turn_ids: Sequence[int]) -> int:
    listed = (json.dumps(list(turn_ids)),)
    with store.transaction():
        store.execute(
            f"INSERT OR IGNORE INTO forgotten_turns SELECT fingerprint FROM turns WHERE id IN {_IDS}", listed
        )
        store.execute(f"UPDATE sources SET turn_id = NULL WHERE turn_id IN {_IDS}", listed)
        store.execute(
            f"""UPDATE sessions SET turn_count = turn_count - gone.total
                FROM (SELECT session_id, count(*) AS total FROM turns WHERE id IN {_IDS} GROUP BY 1) AS gone
                WHERE sessions.id = gone.session_id""",
            listed,
        )
        return store.execute(f"DELETE FROM turns WHERE id IN {_IDS}", listed)
