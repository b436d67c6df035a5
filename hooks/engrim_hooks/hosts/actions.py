"""The one line that we keep of a tool call: which file changed, or which command ran."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING
from engrim_core.records import Turn
from engrim_hooks.hosts.base import text

if TYPE_CHECKING:
    from typing import Any

# Hosts give the same few tools different names.
_SHELLS = ("bash", "powershell", "shell", "run_shell_command", "run_command", "run_terminal_cmd")
_EDITORS = (
    *("edit", "multiedit", "write", "create", "replace", "strreplace", "write_file", "write_to_file"),
    *("replace_file_content", "multi_replace_file_content"),
)


def of_tool(name: str, arguments: dict[str, Any]) -> list[Turn]:
    if name.lower() in _SHELLS:
        return ran(text(arguments, "command", "CommandLine"))
    if name.lower() in _EDITORS:
        return changed(text(arguments, "file_path", "filePath", "path", "TargetFile"))
    return []


def changed(path: str) -> list[Turn]:
    return [Turn("assistant", f"[changed] {path}", "action")] if path else []


def ran(command: str) -> list[Turn]:
    """Only the first line: the rest of a long command is usually the body of a file."""
    first, _, rest = command.strip().partition("\n")
    return [Turn("assistant", f"[ran] {first}{' …' if rest else ''}", "action")] if first else []
