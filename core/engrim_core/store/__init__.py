"""The SQLite file and its tables. All SQL lives in core."""

from engrim_core.store.connection import Store, open_store

__all__ = ["Store", "open_store"]
