"""What we need to know about an agent. The defaults are the dialect that most hosts have copied."""

from __future__ import annotations

import json

from engrim_core.lean import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from typing import Any

    from engrim_core.pack.limits import Limit
    from engrim_core.records import Turn


class Event(NamedTuple):
    """A hook's payload, whichever host sent it."""

    session: str = ""
    cwd: str | None = None
    prompt: str = ""
    transcript: str | None = None
    fresh_context: bool = False  # the agent no longer has what it was told before
    stop_was_blocked: bool = False


class Host:
    name: str
    title: str
    limit: Limit | None = None

    def read_event(self, payload: dict[str, Any]) -> Event:
        workspace = mapping(payload, "workspace")
        return Event(
            session=text(payload, "session_id", "sessionId"),
            cwd=text(workspace, "project_dir", "current_dir") or text(payload, "cwd") or None,
            prompt=text(payload, "prompt"),
            transcript=text(payload, "transcript_path", "transcriptPath") or None,
            fresh_context=payload.get("source") in ("clear", "compact"),
            stop_was_blocked=payload.get("stop_hook_active") is True,
        )

    def reply(self, moment: str, context: str) -> str:
        """What to print at `start`, `prompt` or `stop`, so that `context` reaches the model."""
        if moment == "stop":
            return ""
        name = "SessionStart" if moment == "start" else "UserPromptSubmit"
        return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})

    def log_folders(self) -> list[str]:
        """Where this host keeps its session logs. They need not exist."""
        return []

    def is_log(self, path: str) -> bool:
        """Whether a file in those folders is worth opening."""
        return path.endswith(".jsonl")

    def log_reader(self) -> type[LogReader] | None:
        return None


class LogReader:
    """Turns a log's records, one at a time, into turns.

    `state` is saved with the cursor, so it holds JSON only. Its `session`, `cwd` and `branch` say
    where the turns belong.
    """

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Whether only this host would write such a record."""
        raise NotImplementedError

    def read(self, record: dict[str, Any]) -> list[Turn]:
        raise NotImplementedError

    def identity(self, turn: Turn) -> str:
        """What stays the same when the host copies the turn to another file, or rewrites its own."""
        return turn.host_id or f"{self.state.get('session')}/{turn.at}"


def text(record: dict[str, Any], *keys: str) -> str:
    """The first of `keys` that holds text. Hosts change their formats, so no type is taken on trust."""
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")


def mapping(record: dict[str, Any], key: str) -> dict[str, Any]:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def mappings(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
