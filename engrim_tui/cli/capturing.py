"""Commands that read the agents' logs."""

from __future__ import annotations

import signal
import threading

from engrim_core.cleaning import one_line, shorten
from engrim_core.exchange import shapes
from engrim_core.search.turns import search_turns
from engrim_core.sessions.reading import recent_turns
from engrim_hooks.capture import consent, discovery
from engrim_hooks.capture.ingest import Tally
from engrim_hooks.capture.scanning import scan
from engrim_tui.cli.command import JSON, PROJECT, Call, Group, count, option, switch
from engrim_tui.cli.output import local_time, plural, print_json, progress_bar, say, warn

GROUP = Group("Capture")


@GROUP.command(
    "scan",
    option("paths", nargs="*", metavar="PATH", help="logs or folders (default: every agent's log folder)"),
    option("-p", "--project", help="file the sessions here, not under their own folders' projects"),
    JSON,
    example="scan",
    creates_store=True,
)
def scan_logs(call: Call) -> int:
    """Read logs now and queue what is worth keeping."""
    args = call.args
    logs = discovery.logs_at(args.paths) if args.paths else discovery.logs_in(discovery.known_folders())
    if not args.paths:
        consent.answer_past_logs(call.store, True)
    with progress_bar("Reading logs") as progress:
        tally, unread = scan(call.store, logs, call.project if args.project else None, progress)
    for _, reason in unread:
        warn(f"engrim-tui: {reason}")
    if args.json:
        counts = {name: value for name, value in tally._asdict().items() if name != "bytes_read"}
        print_json(counts | {"skipped_files": len(unread)})
    else:
        say(f"Read {plural(tally.files, 'log')}: {describe(tally)}.")
    return int(any(log.named for log, _ in unread))


@GROUP.command(
    "watch",
    switch("--new-only", help="leave what was said before the first run unread"),
    example="watch",
    creates_store=True,
)
def watch(call: Call) -> None:
    """Keep reading logs as they are written, without the app."""
    from engrim_hooks.capture.tailer import Activity, Tailer

    def report(activity: Activity) -> None:
        if activity.problem:
            warn(f"engrim-tui: {activity.problem}")
        elif activity.tally.candidates:
            warn(describe(activity.tally))

    if not call.args.new_only and consent.past_logs_answer(call.store) is None:
        consent.answer_past_logs(call.store, True)
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    tailer = Tailer(call.store.path, report)
    tailer.start()
    warn("Watching the agents' logs. Press Ctrl+C to stop.")
    # With no time-out, Windows would not deliver Ctrl+C.
    while not stopped.wait(1):
        pass
    tailer.stop()


@GROUP.command(
    "logs",
    option("-q", "--query", default="", help="only turns with any of these words"),
    option("-k", type=count, default=20, help="how many (default: 20)"),
    JSON,
    PROJECT,
    example="logs -q refund",
)
def logs(call: Call) -> None:
    """Show the latest turns that were read."""
    args, project_id = call.args, call.project.id
    if args.query.strip():
        turns = search_turns(call.store, project_id, args.query, args.k, every_word=False)
    else:
        turns = recent_turns(call.store, project_id, args.k)
    if args.json:
        return print_json([shapes.logged_turn(turn) for turn in turns])
    for turn, _, _ in reversed(turns):
        say(f"{local_time(turn.at)} {turn.role:9} {shorten(one_line(turn.text), 100)}")
    return None if turns else warn(f"No turns found in {call.project.name}.")


def describe(tally: Tally) -> str:
    skipped = f", {plural(tally.skipped_lines, 'bad line')} skipped" if tally.skipped_lines else ""
    return f"{plural(tally.turns, 'new turn')}, {plural(tally.candidates, 'candidate')}{skipped}"
