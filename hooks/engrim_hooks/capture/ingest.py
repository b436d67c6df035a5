"""Bringing the store up to date with one log. The tailer, `scan` and the Stop hook all come here."""

from __future__ import annotations

import os

from engrim_core.errors import Refusal
from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.projects import project_of_folder, resolve_project
from engrim_core.review.proposing import propose_from_new_turns
from engrim_core.sessions.cursors import Cursor, load_cursor, save_cursor
from engrim_core.sessions.recording import SessionInfo, prepare_turns, record_turns
from engrim_hooks.capture import lines
from engrim_hooks.hosts import HOST_NAMES, get_host

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import IO

    from engrim_core.records import Project, Turn
    from engrim_core.store import Store
    from engrim_hooks.hosts.base import Host, LogReader

# A batch is one transaction, so these bound both what a kill loses and how long other writers wait.
_BATCH_TURNS = 200
_BATCH_BYTES = 4 * 1024 * 1024
_LINES_TO_RECOGNISE = 500


class UnknownFormat(Refusal):
    """The file is not a log of any agent that we know."""


class Tally(NamedTuple):
    files: int = 0
    turns: int = 0
    candidates: int = 0
    skipped_lines: int = 0
    bytes_read: int = 0

    def plus(self, other: Tally) -> Tally:
        return Tally._make(mine + theirs for mine, theirs in zip(self, other, strict=True))


class Hints(NamedTuple):
    """What the caller knows about a log."""

    agent: str | None = None  # the likely host; the content decides
    project: Project | None = None  # overrides the log's own folder
    cwd: str | None = None  # for a log that names no folder, or one that is not here
    session: str | None = None  # for a log that names no session
    since: str | None = None  # pass over turns from before this time


NO_HINTS = Hints()


def read_log(store: Store, path: str, hints: Hints = NO_HINTS) -> Tally:
    tally = Tally()
    for batch in read_in_batches(store, path, hints):
        tally = tally.plus(batch)
    return tally._replace(files=1)


def read_in_batches(store: Store, path: str, hints: Hints = NO_HINTS) -> Generator[Tally, None, None]:
    """Read what is new, and yield after each commit. The caller may stop at any yield."""
    path = os.path.realpath(path)
    try:
        stamp = file_stamp(path)
        cursor = load_cursor(store, path)
        if is_current(cursor, stamp, hints.since):
            return
        with lines.open_log(path) as file:
            cursor = _resume(file, cursor, hints.since) or _begin(file, path, hints)
            if cursor:
                yield from _LogReading(store, path, file, cursor, hints).batches(stamp)
    except OSError as error:
        raise Refusal(f"can't read {path}: {error.strerror}") from error


def file_stamp(path: str) -> str:
    status = os.stat(path)
    if not os.path.isfile(path):
        raise OSError(0, "it is not a regular file")
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ino}"


def is_current(cursor: Cursor | None, stamp: str, since: str | None = None) -> bool:
    """Whether the log can be left unopened."""
    return cursor is not None and cursor.stamp == stamp and not _has_gap(cursor, since)


def _has_gap(cursor: Cursor, since: str | None) -> bool:
    """Whether turns that are wanted now were passed over last time."""
    return bool(cursor.state.get("passed_over_before", "") > (since or ""))


def _resume(file: IO[bytes], cursor: Cursor | None, since: str | None) -> Cursor | None:
    """The cursor, if it still holds. Otherwise we start over, and known turns are dropped as repeats."""
    if cursor is None or _has_gap(cursor, since) or cursor.agent not in HOST_NAMES:
        return None
    return cursor if lines.checksum(file, cursor.offset) == cursor.checksum else None


def _begin(file: IO[bytes], path: str, hints: Hints) -> Cursor | None:
    """Tell the host from the content. None while the file has no whole line."""
    names = sorted(HOST_NAMES, key=lambda name: name != hints.agent)
    count = 0
    for count, (record, _) in enumerate(lines.records(file, 0), start=1):
        for name in names if record else ():
            reader = get_host(name).log_reader()
            if reader and record and reader.recognises(record):
                return Cursor(name, 0, "", 0, {})
        if count >= _LINES_TO_RECOGNISE and not hints.agent:
            break
    file.seek(0)
    start = file.read(64).removeprefix(b"\xef\xbb\xbf").strip()
    if count == 0 and start[:1] in (b"", b"{"):
        return None
    raise UnknownFormat(f"{path} is not a session log of any agent that we know ({', '.join(HOST_NAMES)})")


class _LogReading:
    def __init__(self, store: Store, path: str, file: IO[bytes], cursor: Cursor, hints: Hints) -> None:
        self.store, self.path, self.file, self.cursor, self.hints = store, path, file, cursor, hints
        self.reader = _reader_of(get_host(cursor.agent))(cursor.state)
        self.project = hints.project
        self.pending: list[tuple[str, Turn]] = []
        self.session = self._session()
        self.skipped = 0

    def batches(self, stamp: str) -> Iterator[Tally]:
        offset = self.cursor.offset
        for record, end in lines.records(self.file, offset):
            turns = self.reader.read(record) if record else []
            self.skipped += record is None
            if turns and self.pending and self._session()[:2] != self.session[:2]:
                yield self._commit(offset)
            self._keep(turns)
            offset = end
            if len(self.pending) >= _BATCH_TURNS or offset - self.cursor.offset >= _BATCH_BYTES:
                yield self._commit(offset)
        yield self._commit(offset, stamp)

    def _keep(self, turns: list[Turn]) -> None:
        for turn in turns:
            if self.hints.since and turn.at and turn.at < self.hints.since:
                self.reader.state["passed_over_before"] = self.hints.since
            else:
                self.pending.append((self.reader.identity(turn), turn))
                self.session = self._session()

    def _session(self) -> SessionInfo:
        state = self.reader.state
        name = state.get("session") or self.hints.session or os.path.basename(self.path).partition(".")[0]
        cwd = state.get("cwd")
        if self.hints.cwd and not (cwd and os.path.isdir(cwd)):
            cwd = self.hints.cwd
        return SessionInfo(self.cursor.agent, name, cwd, state.get("branch"))

    def _commit(self, offset: int, stamp: str = "") -> Tally:
        prepared = prepare_turns(self.session, self.pending)
        project = self._project() if prepared else None
        cursor = self.cursor._replace(offset=offset, stamp=stamp, checksum=lines.checksum(self.file, offset))
        with self.store.transaction():
            added = record_turns(self.store, project, self.session, prepared) if project else 0
            save_cursor(self.store, self.path, cursor)
        tally = Tally(0, added, propose_from_new_turns(self.store), self.skipped, offset - self.cursor.offset)
        self.cursor, self.pending, self.skipped = cursor, [], 0
        return tally

    def _project(self) -> Project:
        if self.project is None:
            cwd = self.session.cwd
            self.project = project_of_folder(self.store, cwd) if cwd else resolve_project(self.store)
        return self.project


def _reader_of(host: Host) -> type[LogReader]:
    reader = host.log_reader()
    if reader is None:
        raise UnknownFormat(f"{host.title} keeps no log that we can read")
    return reader
