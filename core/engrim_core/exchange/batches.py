"""Long runs of writes that are one undo step, yet leave the store free for agents."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import apsw

from engrim_core.search.indexing import index_memories
from engrim_core.store import Store
from engrim_core.store.preparing import migrate
from engrim_core.store.revisions import Action

T = TypeVar("T")

_BATCH = 500
_EMBED_AT_ONCE = 5_000
_LONGEST_HOLD = 0.15
# SQLite keeps no queue for its lock: a waiting writer polls, and gets in only if it finds a gap.
_GAP_PER_HOLD = 0.3


def in_batches(action: Action, items: Iterable[T], write: Callable[[T], object]) -> None:
    """Call `write` for each item in short transactions. Items are read while the lock is free."""
    remaining = iter(items)
    batch: list[T] = []
    free_until = 0.0
    while batch := [*batch, *islice(remaining, _BATCH - len(batch))]:
        time.sleep(max(free_until - time.monotonic(), 0))
        with action.store.transaction():
            started = time.monotonic()
            batch.reverse()
            while batch and time.monotonic() - started < _LONGEST_HOLD:
                write(batch.pop())
            batch.reverse()
        ended = time.monotonic()
        free_until = ended + (ended - started) * _GAP_PER_HOLD
        if len(action.changed) >= _EMBED_AT_ONCE:
            _embed(action)
    _embed(action)


def _embed(action: Action) -> None:
    if action.store.exists:
        index_memories(action.store, action.changed)
    action.changed.clear()


@contextmanager
def rehearsing(store: Store, dry_run: bool) -> Iterator[Store]:
    """For a dry run, a throwaway copy of the store, so that its counts are those of the real thing."""
    if not dry_run:
        yield store
        return
    with Store(apsw.Connection(""), store.path) as copy:
        if store.exists:
            with copy.connection.backup("main", store.connection, "main") as backup:
                backup.step()
        else:
            migrate(copy)
        yield copy
