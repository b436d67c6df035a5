"""Failures that we expect. Each message is one line, fit to show, that names the cause and the remedy."""

from __future__ import annotations


class Refusal(Exception):
    """The request can't be carried out, and nothing was changed."""


class StoreBusy(Refusal):
    """Another process held the write lock for longer than we would wait."""


class EditConflict(Refusal):
    """Someone else changed the same field while it was being edited."""
