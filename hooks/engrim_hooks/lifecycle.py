"""What we do when a session starts, a prompt is sent, or a turn stops."""

from __future__ import annotations

from engrim_core.errors import Refusal
from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.projects import resolve_project
from engrim_core.store import open_store
from engrim_core.store.deliveries import Recipient, already_delivered, record_delivery
from engrim_hooks.hosts import DEFAULT_HOST, get_host

if TYPE_CHECKING:
    from typing import Any

    from engrim_core.store import Store
    from engrim_hooks.arguments import Call
    from engrim_hooks.hosts.base import Event, Host

_MOMENTS = {"assist": "prompt", "log": "stop", "statusline": "status"}
_EVENTS = {"prompt": "prompt", "stop": "stop"}
# Seconds to wait for another writer. A stop that gives up loses nothing: the log is read next time.
_PATIENCE = {"start": 0.05, "prompt": 0.02, "status": 0.02, "stop": 1.0}


class Outcome(NamedTuple):
    reply: str = ""
    notice: str = ""  # for stderr
    status: int = 0


def respond(call: Call, payload: dict[str, Any]) -> Outcome:
    host = get_host(call.agent or DEFAULT_HOST)
    moment = _MOMENTS.get(call.command) or _EVENTS.get(call.event or "", "start")
    event = host.read_event(payload)
    try:
        with open_store(call.db, create=moment == "stop", patience=_PATIENCE[moment]) as store:
            return _HANDLERS[moment](store, call, host, event)
    except Refusal as refusal:
        return Outcome("" if moment == "status" else host.reply(moment, ""), f"engrim-tui: {refusal}\n")


def _start(store: Store, call: Call, host: Host, event: Event) -> Outcome:
    from engrim_core.pack import build_pack

    pack = build_pack(store, resolve_project(store, call.project, event.cwd), call.budget, host.limit)
    ids = [memory.id for memory in pack.memories]
    record_delivery(
        store, Recipient(host.name, event.session), "pack", ids, fresh_context=event.fresh_context
    )
    return Outcome(host.reply("start", pack.text))


def _prompt(store: Store, call: Call, host: Host, event: Event) -> Outcome:
    from engrim_core.search.prompt import context_for_prompt

    recipient = Recipient(host.name, event.session)
    context = context_for_prompt(
        store,
        resolve_project(store, call.project, event.cwd),
        event.prompt,
        limit=5 if call.limit is None else call.limit,
        budget=call.budget,
        already_given=already_delivered(store, recipient),
    )
    record_delivery(store, recipient, "prompt", context.ids)
    return Outcome(host.reply("prompt", context.text))


def _stop(store: Store, call: Call, host: Host, event: Event) -> Outcome:
    from engrim_core.projects import chosen_label
    from engrim_hooks.capture.ingest import Hints, read_log

    if event.transcript:
        project = resolve_project(store, call.project, event.cwd) if chosen_label(call.project) else None
        read_log(store, event.transcript, Hints(host.name, project, event.cwd, call.session or event.session))
    return Outcome(host.reply("stop", ""))


def _status(store: Store, call: Call, host: Host, event: Event) -> Outcome:
    from engrim_core.review.queue import backlog
    from engrim_core.store.memories import count_memories

    scope = (resolve_project(store, call.project, event.cwd).id,)
    return Outcome(f"🧠 engrim · {count_memories(store, scope)} curated · {backlog(store, scope).message}\n")


_HANDLERS = {"start": _start, "prompt": _prompt, "stop": _stop, "status": _status}
