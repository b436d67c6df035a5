"""Keeping the queue still while someone works through it."""

from __future__ import annotations

from collections.abc import Sequence

from engrim_core.review.queue import Queue


def steadied(queue: Queue, shown: Sequence[int]) -> Queue:
    """What is `shown` keeps its order and stays unfolded; what is new comes in at its rank.

    Each approval teaches the ranking something, and a person who has read ahead would act on the wrong item.
    """
    waiting, known = {*queue.likely, *queue.folded}, set(shown)
    in_order = (each for each in shown if each in waiting)
    places = [*queue.likely, *(each for each in queue.folded if each in known)]
    return queue._replace(
        likely=[next(in_order) if each in known else each for each in places],
        folded=[each for each in queue.folded if each not in known],
    )
