"""The JSON of sessions and handoffs. Scripts rely on it: fields may be added, never changed."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

    from engrim_core.handoffs import Handoff
    from engrim_core.sessions.reading import Session
    from engrim_core.sessions.summaries import Summary


def handoff_record(handoff: Handoff) -> dict[str, Any]:
    return {
        "id": handoff.id,
        "state": handoff.state,
        "reason": handoff.reason,
        "origin": handoff.origin,
        "agent": handoff.agent,
        "session": handoff.session or None,
        "branch": handoff.branch,
        "ts": handoff.updated_at,
        "unreviewed": handoff.approved_by is None,
        "approved_by": handoff.approved_by,
        "accepted_by": handoff.accepted_by,
        "accepted_session": handoff.accepted_session,
        "goal": handoff.part("goal"),
        "last_asked": handoff.part("asked"),
        "next": handoff.part("next"),
        "tried": handoff.part("tried"),
        "questions": handoff.part("question"),
        "files": handoff.part("changed"),
    }


def session_record(
    session: Session, project: str, summary: Summary, handoff: Handoff | None
) -> dict[str, Any]:
    parts = summary._asdict()
    return {
        "id": session.id,
        "session": session.host_id,
        "agent": session.agent,
        "project": project,
        "branch": session.branch,
        "started_at": session.started_at,
        "last_at": session.last_at,
        "turns": session.turn_count,
        "title": parts.pop("title"),
        "summary": parts,
        "handoff": handoff and handoff_record(handoff),
    }
