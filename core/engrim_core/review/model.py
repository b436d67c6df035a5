"""The trained weights: one table of bytes, looked up by the hash of a feature. It holds no text."""

from __future__ import annotations

import json
import os
from binascii import crc32
from functools import cache

from engrim_core.lean import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterable

    from engrim_core.review.features import Features

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.bin")
TABLE_SIZE = 2**18
KINDS = ("decision", "feedback", "gotcha")

_MASK = TABLE_SIZE - 1


class Model(NamedTuple):
    table: bytes  # signed
    unit: float  # what one step of a byte is worth
    thresholds: dict[str, float]  # for each role, the log-odds from which a turn is proposed

    def weigh(self, features: Features, head: str) -> float:
        """Log-odds. `head` is a role, to ask whether to keep; or one of `KINDS`, to ask what it is."""
        weight = memoryview(self.table).cast("b").__getitem__
        wording = sum(map(weight, slots(features.wording, head)))
        return self.unit * (features.scale * wording + sum(map(weight, slots(features.form, head))))

    def to_bytes(self) -> bytes:
        return json.dumps({"unit": self.unit, "thresholds": self.thresholds}).encode() + b"\n" + self.table


def slots(names: Iterable[str], head: str) -> list[int]:
    seed = crc32(head.encode())
    return [crc32(name.encode("utf-8", "replace"), seed) & _MASK for name in names]


@cache
def shipped_model() -> Model:
    with open(WEIGHTS_FILE, "rb") as file:
        header = json.loads(file.readline())
        return Model(file.read(), header["unit"], header["thresholds"])
