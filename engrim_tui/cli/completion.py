"""Shell completion, written from the same parser that reads the command line."""

from __future__ import annotations

from engrim_tui.cli.command import Call, Group, option

GROUP = Group("Shell")


@GROUP.command(
    "completion",
    option("shell", choices=("bash", "zsh", "fish", "tcsh"), help="the shell to write it for"),
    example="completion bash > ~/.local/share/bash-completion/completions/engrim-tui",
)
def completion(call: Call) -> None:
    """Print a script that completes commands and options."""
    import shtab

    from engrim_tui.cli.parser import build_parser

    for name in ("engrim-tui", "engrim"):
        print(shtab.complete(build_parser(name, for_completion=True), call.args.shell))
