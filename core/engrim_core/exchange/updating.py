"""Two copies of one memory differ: which value of each field is the later?

Clocks are asked last. A value that one side has had and left behind is the older, whatever they say.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

from engrim_core.exchange.incoming import Incoming
from engrim_core.records import Draft, Memory
from engrim_core.store import Store
from engrim_core.store.revisions import read_fields

IMPORT, SYNC, MERGE = ARRIVALS = ("import", "sync", "merge store")
_WORDING = ("summary", "detail", "type")


class Past(NamedTuple):
    values: dict[str, list[Any]]  # those that each field has left behind
    edited_at: dict[str, str]  # when it was last changed in that store itself
    copied_at: str  # how fresh the memory was when it came there


class Outcome(NamedTuple):
    fields: dict[str, Any]  # to take from their copy
    clash: bool  # both sides reworded it


def past_of(store: Store, memory: Memory) -> Past:
    """An import that was undone never happened, so that doing it again has the same effect."""
    first = store.value("SELECT after FROM revisions WHERE memory_id = ? AND before ISNULL", (memory.id,))
    past = Past(defaultdict(list), {}, read_fields(first or "{}").get("updated_at", ""))
    undone: list[dict[str, Any]] = []
    for verb, state, at, before, after in store.rows(
        "SELECT verb, state, at, before, after FROM revisions AS r JOIN actions AS a ON a.id = action_id"
        " WHERE memory_id = ? AND before NOTNULL ORDER BY r.id",
        (memory.id,),
    ):
        if verb in ARRIVALS and state != "done":
            undone.append(read_fields(after))
        elif (fields := read_fields(before)) not in undone or verb != "undo":
            for name, value in fields.items():
                past.values[name].append(value)
                if verb not in ARRIVALS:
                    past.edited_at[name] = at
    return past


def reconcile(ours: Memory, our_past: Past, theirs: Incoming, their_past: Past | None) -> Outcome:
    """`their_past` is None for a record from a file, which tells only when it last changed."""
    offered = {**theirs.draft._asdict(), **theirs.fields}
    offered = {
        name: offered[name] for name in (*Draft._fields, "status", "pinned", "excluded") if name in offered
    }
    their_time = theirs.fields.get("updated_at") or "~"
    taken, clash = {}, False
    for name, value in offered.items():
        if value == getattr(ours, name):
            continue
        our_edit = our_past.edited_at.get(name, "")
        we_moved_on = value in our_past.values[name]
        if their_past is None:
            later = not we_moved_on and their_time >= (our_edit or our_past.copied_at)
            both_edited = not later and not we_moved_on and bool(our_edit)
        else:
            they_moved_on = getattr(ours, name) in their_past.values[name]
            later = their_past.edited_at.get(name, their_time) > (our_edit or our_past.copied_at)
            later = they_moved_on if they_moved_on != we_moved_on else later
            both_edited = bool(our_edit) and not they_moved_on and not we_moved_on
        if both_edited and name in _WORDING:
            clash = True
        elif later:
            taken[name] = value
    return Outcome(_with_consequences(taken, ours, theirs), clash)


def _with_consequences(taken: dict[str, Any], ours: Memory, theirs: Incoming) -> dict[str, Any]:
    if "status" in taken:
        taken |= {"merged": theirs.fields.get("merged", False), "reason": theirs.fields.get("reason")}
        taken["replaced_by"] = None
    same_words = all(taken.get(name, getattr(ours, name)) == getattr(theirs.draft, name) for name in _WORDING)
    if not ours.approved_at and theirs.fields.get("approved_at") and same_words:
        taken |= {name: theirs.fields.get(name) for name in ("approved_at", "approved_by")}
    return taken
