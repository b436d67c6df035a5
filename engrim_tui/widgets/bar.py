"""One line across the screen."""

from __future__ import annotations

from collections.abc import Callable

from textual.content import Content
from textual.widget import Widget


class Bar(Widget):
    """`draw` is given the width. Call `update` when what it returns may have changed."""

    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], Content], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._draw = draw
        self._shown = Content()

    def update(self) -> None:
        if not self._draw(self.size.width).is_same(self._shown):
            self.refresh()

    def render(self) -> Content:
        self._shown = self._draw(self.size.width)
        return self._shown
