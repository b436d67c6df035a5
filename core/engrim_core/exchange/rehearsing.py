"""Dry runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from engrim_core.store import Store
from engrim_core.store.preparing import migrate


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
