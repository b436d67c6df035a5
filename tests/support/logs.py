"""Session logs, written as the hosts write them."""

import json
import uuid
from pathlib import Path

from engrim_core import clock


class Log:
    def __init__(self, path, cwd, session):
        self.path, self.cwd, self.session = Path(path), str(cwd), session
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def append(self, *records):
        """Each record is a dict, or the exact bytes to write."""
        with self.path.open("ab") as file:
            for record in records:
                file.write(record if isinstance(record, bytes) else encode(record))
        return self

    def user(self, text, **fields):
        return self.append(self.record("user", text, **fields))

    def assistant(self, text, **fields):
        return self.append(self.record("assistant", text, **fields))


class ClaudeLog(Log):
    def __init__(self, cwd, session=None, path=None):
        session = session or str(uuid.uuid4())
        super().__init__(path or Path.home() / ".claude/projects/slug" / f"{session}.jsonl", cwd, session)

    def record(self, role, content, **fields):
        if role == "assistant" and isinstance(content, str):
            content = [{"type": "text", "text": content}]
        return {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "parentUuid": None,
            "timestamp": clock.now(),
            "sessionId": self.session,
            "cwd": self.cwd,
            "isSidechain": False,
            "message": {"role": role, "content": content},
            **fields,
        }


class CodexLog(Log):
    def __init__(self, cwd, session=None, path=None):
        session = session or str(uuid.uuid4())
        default = Path.home() / ".codex/sessions/2026/01/02" / f"rollout-{session}.jsonl"
        super().__init__(path or default, cwd, session)
        self.append(
            {"timestamp": clock.now(), "type": "session_meta", "payload": {"id": session, "cwd": self.cwd}}
        )

    def record(self, role, text, **fields):
        kind = "UserMessage" if role == "user" else "AgentMessage"
        item = {"type": kind, "id": str(uuid.uuid4()), "content": [{"type": "text", "text": text}]}
        payload = {"type": "item_completed", "item": item}
        return {"timestamp": clock.now(), "type": "event_msg", "payload": payload, **fields}


def encode(record):
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
