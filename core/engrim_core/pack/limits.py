"""How much text a host will pass on whole. Hosts count in different units."""

from __future__ import annotations

from engrim_core.lean import NamedTuple


class Limit(NamedTuple):
    host: str
    size: int
    unit: str  # characters, bytes or UTF-16 units

    def measure(self, text: str) -> int:
        if text.isascii():
            return len(text)
        if self.unit == "bytes":
            return len(text.encode())
        if self.unit == "UTF-16 units":
            return len(text.encode("utf-16-le")) // 2
        return len(text)

    def describe(self) -> str:
        return f"{self.host}'s limit of {self.size:,} {self.unit}"
