"""Dropping turns, in a way that reading their log again does not bring them back."""

from __future__ import annotations

import json
from collections.abc import Sequence

from engrim_core.store import Store

_IDS = "(SELECT value FROM json_each(?))"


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
