"""Commands that bring memories in and take them out."""

from __future__ import annotations

import sys

from engrim_core.records import CLI, STATUSES
from engrim_core.store.memories import Filter
from engrim_tui.cli.command import DRY_RUN, GLOBALLY, JSON, PROJECT, Call, Group, option
from engrim_tui.cli.output import progress_bar

GROUP = Group("In and out")


@GROUP.command(
    "import",
    option("path", metavar="PATH", help="a file"),
    DRY_RUN,
    JSON,
    PROJECT,
    GLOBALLY,
    example="import memories.jsonl",
    creates_store=True,
)
def import_(call: Call) -> None:
    """Add the memories in a file."""
    from engrim_core.exchange.importing import Choices, import_path

    with progress_bar("importing") as progress:
        choices = Choices(dry_run=call.args.dry_run, progress=progress)
        report = import_path(call.store, CLI, call.project, call.args.path, choices)
    for skipped in report.problems:
        print(f"{skipped.where}: {skipped.reason}", file=sys.stderr)
    print(f"Added {report.count('added')}, skipped {len(report.skipped)}.")


@GROUP.command(
    "export",
    option("--format", choices=("jsonl", "markdown"), default="jsonl", help="(default: jsonl)"),
    option("--status", action="append", choices=STATUSES, help="only these (default: all, the trash too)"),
    option("-p", "--project", help="only this label or folder (default: every project)"),
    GLOBALLY,
    example="export -p . > shop.jsonl",
)
def export(call: Call) -> None:
    """Write memories as JSON Lines or Markdown, which `import` reads back."""
    from engrim_core.exchange.exporting import export_records, json_line
    from engrim_core.exchange.markdown_export import markdown_parts

    args = call.args
    within = Filter((call.project.id,) if args.project or args.globally else None, tuple(args.status or ()))
    records = export_records(call.store, within)
    sys.stdout.writelines(markdown_parts(records) if args.format == "markdown" else map(json_line, records))
