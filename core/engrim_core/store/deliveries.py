"""Which memory went to which agent's session."""

from __future__ import annotations

import json

from engrim_core import clock
from engrim_core.errors import Refusal
from engrim_core.lean import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engrim_core.store import Store


class Recipient(NamedTuple):
    agent: str
    session: str  # the host's own id; empty when it gives none


def record_delivery(
    store: Store, recipient: Recipient, channel: str, ids: Sequence[int], *, fresh_context: bool = False
) -> None:
    """Note a delivery, if the store can be written. `fresh_context` says that earlier ones were dropped."""
    if not store.exists or not (ids or fresh_context):
        return
    try:
        with store.transaction():
            if fresh_context:
                store.execute(
                    "UPDATE deliveries SET in_context = 0 WHERE session = ? AND in_context",
                    (recipient.session,),
                )
            store.execute(
                "INSERT INTO deliveries (memory_id, agent, session, channel, at)"
                " SELECT id, ?, ?, ?, ? FROM memories WHERE id IN (SELECT value FROM json_each(?))",
                (*recipient, channel, clock.now(), json.dumps(list(ids))),
            )
    except Refusal:
        # The agent's answer matters more than our record of it.
        return


def already_delivered(store: Store, recipient: Recipient) -> set[int]:
    """What is still in that session's context."""
    if not recipient.session:
        return set()
    return set(
        store.column(
            "SELECT memory_id FROM deliveries WHERE session = ? AND in_context", (recipient.session,)
        )
    )
