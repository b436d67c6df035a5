"""Keeping out of an automatic handoff whatever a person has not agreed that agents be told.

A handoff quotes its session, and so does the review queue. This is decided at each reading, because a
sentence may be queued, rejected or superseded after the handoff was made.
"""

from __future__ import annotations

import json

from engrim_core.lean import TYPE_CHECKING
from engrim_core.words import words

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engrim_core.handoffs import Handoff, Note
    from engrim_core.records import Turn
    from engrim_core.store import Store

# How many of each status are compared, which bounds the start hook's work.
_NEWEST = {"candidate": 30, "rejected": 20, "superseded": 10, "deleted": 10}
_LONGEST_RESCORED = 2_500
_STEM = 5
_ECHO = 0.6  # the share of a memory's words that makes a sentence an echo of it
_LIGHT = """
    the and for with that this from into are was were will would should must not never always use using used
    our you your all any instead going decided have has its let lets now than then rather because
    que com para por uma dos das nos nas nao não nunca sempre usar vamos decidimos vez porque
    to of in on we is it do be as at an or by de em no na os da um
"""
_LIGHT_WORDS = frozenset(_LIGHT.split())


def as_told(store: Store, handoff: Handoff) -> Handoff:
    """The handoff without the notes that quote or echo a memory which is not in use."""
    turn_ids = {note.turn_id for note in handoff.notes if note.turn_id}
    if not turn_ids:
        return handoff
    quoted = store.rows(
        "SELECT turn_id, quote, summary, status = 'active' AND NOT excluded FROM sources"
        " JOIN memories AS m ON m.id = memory_id WHERE turn_id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(turn_ids)),),
    )
    newest = []
    for status, most in _NEWEST.items():
        newest += store.column(
            "SELECT summary FROM memories WHERE project_id = ? AND status = ?"
            " ORDER BY created_at DESC LIMIT ?",
            (handoff.project_id, status, most),
        )
    unused = [_stems(summary) for summary in {*newest, *(row[2] for row in quoted if not row[3])}]
    quotes = [(turn_id, _stems(quote)) for turn_id, quote, *_ in quoted]

    def is_free(note: Note) -> bool:
        own = _stems(note.text)
        # A quote speaks through its memory alone, whose wording a person may have changed.
        return not (_is_quoted(note, quotes) or any(_echoes(own, memory) for memory in unused))

    return handoff._replace(notes=[note for note in handoff.notes if not note.turn_id or is_free(note)])


def without_repeated_finds(notes: list[Note], turns: Sequence[Turn]) -> list[Note]:
    """When the user repeats a rejected decision, it is not queued again and no quote marks the turn."""
    from engrim_core.review.finding import find_in

    noted = {note.turn_id for note in notes}
    repeated = [
        (turn.id, _stems(find.quote))
        for turn in {turn.id: turn for turn in turns if turn.id in noted and turn.role == "user"}.values()
        if len(turn.text) <= _LONGEST_RESCORED
        for find in find_in(turn)
    ]
    return [note for note in notes if not _is_quoted(note, repeated)]


def _is_quoted(note: Note, quotes: Sequence[tuple[int, set[str]]]) -> bool:
    own = _stems(note.text)
    return any(turn_id == note.turn_id and (_echoes(own, q) or _echoes(q, own)) for turn_id, q in quotes)


def _echoes(sentence: set[str], original: set[str]) -> bool:
    return bool(original) and len(sentence & original) >= _ECHO * len(original)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words(text) if len(word) > 1 and word not in _LIGHT_WORDS}
