"""The one line that we keep of a tool call: which file changed, or which command ran."""

from __future__ import annotations

from engrim_core.records import Turn


def changed(path: str) -> list[Turn]:
    return [Turn("assistant", f"[changed] {path}", "action")] if path else []


def ran(command: str) -> list[Turn]:
    """Only the first line: the rest of a long command is usually the body of a file."""
    first, _, rest = command.strip().partition("\n")
    return [Turn("assistant", f"[ran] {first}{' …' if rest else ''}", "action")] if first else []
