"""Folding several memories into one."""

from __future__ import annotations

from collections.abc import Sequence

from engrim_core.curation.acting import acting, load_all, reporting_progress, require_person, retire
from engrim_core.curation.settling import activate
from engrim_core.errors import Refusal
from engrim_core.records import Actor, Memory
from engrim_core.store import Store
from engrim_core.store.memories import get_memory
from engrim_core.words import words


def merge(store: Store, actor: Actor, keep: int, others: Sequence[int]) -> Memory:
    """`keep` gains the others' tags, links and sources, and whatever they said that it does not."""
    require_person(actor, "merge")
    with acting(store, actor, "merge") as action:
        kept = get_memory(store, keep)
        absorbed = [memory for memory in load_all(store, others) if memory.id != keep]
        if not absorbed:
            raise Refusal("merging takes two memories or more: name another")
        kept = action.update(
            kept,
            detail=_joined_detail(kept, absorbed),
            tags=(*kept.tags, *(tag for memory in absorbed for tag in memory.tags)),
            links=(*kept.links, *(link for memory in absorbed for link in memory.links)),
        )
        kept = activate(action, kept)
        for memory in reporting_progress(store, absorbed):
            retire(action, memory, kept, merged=True)
    return get_memory(store, keep)


def _joined_detail(kept: Memory, absorbed: list[Memory]) -> str | None:
    paragraphs = [kept.detail] if kept.detail else []
    for text in (text for memory in absorbed for text in (memory.summary, memory.detail) if text):
        already_said = " ".join(words(" ".join([kept.summary, *paragraphs])))
        if f" {' '.join(words(text))} " not in f" {already_said} ":
            paragraphs.append(text)
    return "\n\n".join(paragraphs) or None
