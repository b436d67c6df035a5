"""One line across the screen."""

from __future__ import annotations

from collections.abc import Callable

from textual.content import Content
from textual.widget import Widget


class Bar(Widget):
    """`draw` is given the width. Call `refresh` when what it would return has changed."""

    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], Content], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._draw = draw

    def render(self) -> Content:
        return self._draw(self.size.width)
