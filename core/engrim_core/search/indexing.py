"""Keeping each memory's vector in step with its text."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engrim_core.store import Store


def index_memories(store: Store, ids: Sequence[int]) -> None:
    """Called after every committed change. Triggers keep the keyword index."""
