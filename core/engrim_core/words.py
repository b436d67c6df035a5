"""Splitting text into the words that search and comparison share."""

from __future__ import annotations

import re

from engrim_core.lean import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def index_terms(summary: str, detail: str | None, tags: Sequence[str]) -> str:
    """Words for the index that SQLite's tokenizer would not find by itself: the parts of camelCase names."""
    text = " ".join([summary, detail or "", *tags])
    names = re.findall(r"\b\w*?[a-z][A-Z]\w*", text)
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name in names)
