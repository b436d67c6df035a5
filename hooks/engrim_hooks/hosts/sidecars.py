"""The small files that a host keeps beside its logs. One that is missing or damaged reads as empty."""

from __future__ import annotations

import json

from engrim_core import files
from engrim_core.lean import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any


def read_text(path: str) -> str:
    try:
        return files.read_text(path)
    except OSError:
        return ""


def read_json(path: str) -> dict[str, Any]:
    return parse_json(read_text(path))


def parse_json(source: object) -> dict[str, Any]:
    try:
        value = json.loads(source, strict=False) if isinstance(source, str) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
