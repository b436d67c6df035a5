"""Judging each new turn once, and queueing what it yields."""

from __future__ import annotations

import re

from engrim_core.curation.acting import acting
from engrim_core.lean import TYPE_CHECKING
from engrim_core.projects import get_project
from engrim_core.records import SCANNER, Draft, Source
from engrim_core.review.relate import find_relation
from engrim_core.sessions.reading import select_sessions, select_turns
from engrim_core.store.sources import add_source

if TYPE_CHECKING:
    from engrim_core.store import Store

_CUES = {
    "decision": r"\bdecid(ed|imos)\b",
    "feedback": r"\b(never|always|nunca|sempre)\b",
    "gotcha": "turns out",
}


def propose_from_new_turns(store: Store) -> int:
    """Judge the turns that the scanner has not seen, and return how many candidates were queued."""
    queued = 0
    with acting(store, SCANNER, "propose") as action:
        for session in select_sessions(store, "WHERE judged_turn_id < last_turn_id"):
            project = get_project(store, session.project_id)
            new = select_turns(store, "WHERE session_id = ? AND id > ?", (session.id, session.judged_turn_id))
            for turn in new:
                for sentence in re.split(r"(?<=[.!?])\s+|\n", turn.text):
                    kind = next((k for k, cue in _CUES.items() if re.search(cue, sentence, re.I)), None)
                    relation = find_relation(store, project, sentence) if kind else None
                    if kind is None or (relation and relation.kind == "duplicates"):
                        continue
                    memory = action.create(
                        project.id,
                        Draft(sentence.rstrip("."), kind, origin_agent=session.agent),
                        "candidate",
                        score=0.9 if turn.role == "user" else 0.4,
                        created_at=turn.at,
                        relation_kind=relation and relation.kind,
                        relation_id=relation and relation.id,
                    )
                    source = Source(
                        session.agent, session.host_id, turn.host_id, turn.role, sentence, turn.at, turn.id
                    )
                    add_source(store, memory.id, source)
                    queued += 1
            store.execute("UPDATE sessions SET judged_turn_id = last_turn_id WHERE id = ?", (session.id,))
    return queued
