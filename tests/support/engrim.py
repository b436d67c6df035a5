"""A store in engrim's format, with rows of our own."""

import json
import sqlite3
from contextlib import closing

_SCHEMA = """
CREATE TABLE memories (
    id INTEGER PRIMARY KEY, ts, project, type, summary, detail, status, tags, links, source
);
CREATE TABLE engrim_meta (project, key, value);
CREATE TABLE log (id INTEGER PRIMARY KEY, ts, project, session, role, content, raw, msg_uuid);
ALTER TABLE memories ADD COLUMN origin_agent;
PRAGMA journal_mode = WAL;
"""
_DEFAULTS = {
    "ts": "2026-01-02T03:04:05-03:00",
    "project": "/home/dev/shop",
    "type": "fact",
    "status": "active",
}


def write_engrim_store(path, *memories):
    """Make the store if it is missing, and add a row for each dict."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists()
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        if is_new:
            database.executescript(_SCHEMA)
        for memory in memories:
            row = _DEFAULTS | memory
            values = [json.dumps(value) if isinstance(value, list) else value for value in row.values()]
            database.execute(
                f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values
            )
    return path
