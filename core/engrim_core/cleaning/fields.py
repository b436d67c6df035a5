"""The gate, applied to each field of a memory."""

from __future__ import annotations

from engrim_core.cleaning import clean_line, clean_text, one_line, shorten, strip_controls
from engrim_core.errors import Refusal
from engrim_core.lean import TYPE_CHECKING
from engrim_core.records import STATUSES, TYPES, Draft

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

MAX_SUMMARY = 1_000
MAX_DETAIL = 1_000_000
MAX_TAG = 100
MAX_LINK = 2_000
MAX_ITEMS = 100


class _Cleaned(Draft):
    """A draft that has passed the gate, and need not pass again. Any changed copy is a plain `Draft`."""

    __slots__ = ()

    def _replace(self, **changes: Any) -> Draft:  # type: ignore[override]
        return Draft(*self)._replace(**changes)


def clean_draft(draft: Draft) -> Draft:
    """A draft that is fit to store. A summary too long for its line is kept whole in the detail."""
    if isinstance(draft, _Cleaned):
        return draft
    _check_size(len(draft.summary) + len(draft.detail or ""))
    summary = clean_line(draft.summary)
    if not summary:
        raise Refusal("the summary is empty: say in one line what should be remembered")
    detail = clean_text(draft.detail or "")
    if len(summary) > MAX_SUMMARY:
        detail = f"{clean_text(draft.summary)}\n\n{detail}".strip()
    return _Cleaned(
        summary=shorten(summary, MAX_SUMMARY),
        type=check_type(draft.type),
        detail=detail or None,
        tags=clean_tags(draft.tags),
        links=_clean_list(draft.links, MAX_LINK, "links"),
        source=clean_label(draft.source or "", MAX_LINK) or None,
        origin_agent=clean_label(draft.origin_agent or "") or None,
    )


def clean_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return _clean_list(tags, MAX_TAG, "tags")


def clean_label(text: str, limit: int = MAX_TAG) -> str:
    return shorten(clean_line(text), limit)


def split_list(text: str) -> tuple[str, ...]:
    """`a, b` as people type a list."""
    return tuple(item.strip() for item in text.split(",") if item.strip())


def check_type(name: str) -> str:
    lowered = name.strip().lower()
    return _check_choice("type", "feedback" if lowered == "rule" else lowered, TYPES)


def check_status(name: str, choices: tuple[str, ...] = STATUSES) -> str:
    return _check_choice("status", name.strip().lower(), choices)


def _check_choice(what: str, name: str, choices: tuple[str, ...]) -> str:
    if name not in choices:
        shown = shorten(one_line(strip_controls(name)), 40)
        raise Refusal(f"unknown {what} '{shown}': use one of {', '.join(choices)}")
    return name


def _check_size(characters: int) -> None:
    if characters > MAX_DETAIL:
        raise Refusal(f"the memory has {characters:,} characters and the limit is {MAX_DETAIL:,}: split it")


def _clean_list(items: Iterable[str], limit: int, what: str) -> tuple[str, ...]:
    unique: dict[str, str] = {}
    for item in items:
        if cleaned := clean_label(item, limit):
            unique.setdefault(cleaned.casefold() if what == "tags" else cleaned, cleaned)
        if len(unique) > MAX_ITEMS:
            raise Refusal(f"a memory can have {MAX_ITEMS} {what} at most: drop some")
    return tuple(unique.values())
