"""The program's entry. An agent's call goes straight to `engrim_hooks`, before any other import."""

from __future__ import annotations

import sys


def main() -> int:
    from engrim_hooks import entry

    arguments = sys.argv[1:]
    if (status := entry.answer_agent(arguments)) is not None:
        return status
    from engrim_tui import cli

    return cli.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
