"""What unrelated texts score with one model."""

from __future__ import annotations

from engrim_core.models.static import StaticModel


def calibrate(model: StaticModel) -> dict[str, float]:
    return {}
