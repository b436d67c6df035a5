"""SQLite's work, counted in steps: unlike time, it is the same on every run."""

from contextlib import contextmanager


@contextmanager
def counting_steps(store):
    """Yields a list that gains an item for every ten steps."""
    steps = []
    store.connection.set_progress_handler(lambda: bool(steps.append(1)), 10)
    try:
        yield steps
    finally:
        store.connection.set_progress_handler(None)
