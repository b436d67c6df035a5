"""The system's clipboard, for terminals that ignore the escape code by which Textual copies."""

from __future__ import annotations

import shutil
import subprocess
from contextlib import suppress

_TOOLS = (
    (["pbcopy"], "utf-8"),
    (["wl-copy"], "utf-8"),
    (["xclip", "-selection", "clipboard"], "utf-8"),
    (["xsel", "--clipboard", "--input"], "utf-8"),
    (["clip.exe"], "utf-16"),
)


def copy_with_system_tool(text: str) -> None:
    for command, encoding in _TOOLS:
        if shutil.which(command[0]):
            with suppress(OSError, subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                subprocess.run(
                    command, input=text.encode(encoding), stdout=quiet, stderr=quiet, timeout=5, check=True
                )
                return
