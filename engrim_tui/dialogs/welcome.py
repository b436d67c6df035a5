"""What is asked on a first run."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from textual.content import Content

from engrim_hooks.capture import consent, discovery
from engrim_hooks.hosts import agent_title
from engrim_tui.cli.output import plural
from engrim_tui.dialogs.asking import Confirmation
from engrim_tui.wording import MUTED, literal

if TYPE_CHECKING:
    from engrim_tui.app import EngrimApp


async def welcome(app: EngrimApp) -> None:
    if await app.read(consent.past_logs_answer) is None:
        await offer_past_logs(app, quietly=True)


async def offer_past_logs(app: EngrimApp, *, quietly: bool = False) -> None:
    folders = app.background.folders or discovery.known_folders()
    logs = await asyncio.to_thread(discovery.logs_in, folders)
    if not logs:
        return None if quietly else app.notify("No agent's logs were found on this machine.")
    lines = [Content("These agents have logs on this machine:"), Content()]
    for agent in dict.fromkeys(log.agent for log in logs):
        sizes = [log.size for log in logs if log.agent == agent]
        lines.append(
            literal(f"  {agent_title(agent):16}", "bold")
            + f"{plural(len(sizes), 'log')}, {_size(sum(sizes))}"
        )
        lines += [literal(f"  {folder.path}", MUTED) for folder in folders if folder.host.name == agent][:1]
    about = (
        "Reading them finds what you have already decided. It all stays on this machine, and no agent "
        "is told anything until you approve it. New turns are read either way."
    )

    async def answer(wanted: bool) -> None:
        await app.write(lambda store: consent.answer_past_logs(store, wanted))
        if wanted and app.background.tailer:
            app.background.tailer.rescan()
            await app.action_show("review")

    while len(app.screen_stack) > 1:
        await asyncio.sleep(0.2)  # a `y` that is meant for another dialog must not answer this one
    text = Content("\n").join([*lines, Content(), Content(about)])
    await app.push_screen(Confirmation("Read past logs?", text, answer, "read them", "only new turns"))
    return None


def _size(count: int) -> str:
    return f"{count / 1e6:,.0f} MB" if count >= 1e6 else f"{max(count // 1000, 1)} kB"
