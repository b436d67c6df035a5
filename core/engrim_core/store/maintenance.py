"""Work on the file as a whole."""

from __future__ import annotations

from engrim_core.errors import StoreBusy
from engrim_core.store import Store


def rebuild_indexes(store: Store) -> None:
    _tell_each_index(store, "rebuild")


def scrub(store: Store) -> None:
    """Deleted text lingers in index segments, free pages and the WAL until each is rewritten."""
    _tell_each_index(store, "optimize")
    store.execute("VACUUM")
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreBusy(
            "it is erased, but a process that is reading the store keeps a copy in the WAL file: "
            "close the other programs that use it"
        )


def _tell_each_index(store: Store, command: str) -> None:
    for index in store.column("SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE%USING fts5 %'"):
        store.execute(f"INSERT INTO {index} ({index}) VALUES (?)", (command,))
