"""The JSON that commands and MCP tools give. Scripts rely on it: fields may be added, never changed."""

from __future__ import annotations

import json

from engrim_core import clock
from engrim_core.cleaning import shorten
from engrim_core.lean import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from engrim_core.curation.history import Revision
    from engrim_core.pack import Pack
    from engrim_core.projects.catalogue import ProjectSummary
    from engrim_core.records import Memory, Project, Source
    from engrim_core.review.queue import QueueItem
    from engrim_core.sessions.reading import LoggedTurn

_SHORTEST_SUMMARY = 20


def record(memory: Memory) -> dict[str, Any]:
    """`tags` and `links` are strings that hold JSON, as engrim gives them."""
    return {
        "id": memory.id,
        "ts": clock.with_offset(memory.created_at),
        "project": memory.project,
        "type": memory.type,
        "summary": memory.summary,
        "detail": memory.detail,
        "status": memory.status,
        "tags": json.dumps(memory.tags, ensure_ascii=False),
        "links": json.dumps(memory.links, ensure_ascii=False),
        "source": memory.source,
        "origin_agent": memory.origin_agent,
        "unreviewed": memory.unreviewed,
        "pinned": memory.pinned,
        **({"stale": memory.reason} if memory.stale else {}),
    }


def full_record(memory: Memory, sources: list[Source], supersedes: list[Memory]) -> dict[str, Any]:
    return {
        **record(memory),
        "uid": memory.uid,
        "excluded": memory.excluded,
        "approved_at": memory.approved_at,
        "approved_by": memory.approved_by,
        "updated_at": memory.updated_at,
        "supersedes": [old.id for old in supersedes],
        "replaced_by": memory.replaced_by,
        "reason": memory.reason,
        "sources": [source(item) for item in sources],
    }


def pack_within_budget(project: Project, pack: Pack, size: Callable[[object], int]) -> dict[str, Any]:
    """The pack as records. They are longer than its lines, so fewer may fit. Details fill any room left."""
    records: list[dict[str, Any]] = []
    result = {"project": project.name, "loaded": pack.total, "total_active": pack.total, "chars": pack.budget}
    if pack.handoff_text and size(result | {"handoff": pack.handoff_text, "records": []}) <= pack.budget:
        result["handoff"] = pack.handoff_text
    room = pack.budget - size(result | {"records": []})
    for memory in pack.memories:
        brief = record(memory) | {"detail": None}
        if (excess := size(brief) + len(", ") - room) > 0:
            if records or excess > len(memory.summary) - _SHORTEST_SUMMARY:
                break
            brief["summary"] = shorten(memory.summary, len(memory.summary) - excess)
        room -= size(brief) + len(", ")
        records.append(brief)
    for brief, memory in zip(records, pack.memories, strict=False):
        if (extra := size(memory.detail) - size(None)) <= room:
            brief["detail"] = memory.detail
            room -= extra
    result |= {"loaded": len(records), "records": records}
    return result | {"chars": size(result)}


def source(item: Source) -> dict[str, Any]:
    return {
        "agent": item.agent,
        "session": item.session,
        "turn": item.turn,
        "quote": item.quote,
        "role": item.role,
        "ts": item.said_at,
    }


def candidate(item: QueueItem) -> dict[str, Any]:
    memory = item.memory
    return {
        "id": memory.id,
        "type": memory.type,
        "summary": memory.summary,
        "score": round(item.score, 3),
        "relation": item.relation and item.relation._asdict(),
        "sources": [source(each) for each in item.sources],
        "detail": memory.detail,
        "tags": list(memory.tags),
        "status": memory.status,
        "unreviewed": memory.unreviewed,
        "stale": memory.reason if memory.stale else None,
        "origin_agent": memory.origin_agent,
        "project": memory.project,
        "ts": clock.with_offset(memory.seen_at),
    }


def logged_turn(logged: LoggedTurn) -> dict[str, Any]:
    turn = logged.turn
    return {
        "ts": turn.at,
        "role": turn.role,
        "content": turn.text,
        "kind": turn.kind,
        "agent": logged.agent,
        "session": logged.session,
        "turn": turn.host_id,
    }


def revision(item: Revision) -> dict[str, Any]:
    return {
        "revision": item.id,
        "action": item.verb,
        "actor": item.actor.name,
        "actor_kind": item.actor.kind,
        "ts": item.at,
        "project": item.memory.project,
        "before": item.before,
        "after": item.after,
    }


def project_summary(summary: ProjectSummary) -> dict[str, Any]:
    return {
        "project": summary.project.name,
        "records": summary.records,
        "active": summary.active,
        "last": summary.last and clock.with_offset(summary.last),
        "waiting": summary.waiting,
    }
