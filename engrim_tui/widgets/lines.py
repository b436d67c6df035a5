"""What the list and the document share: drawing only the lines in view, and the keys that move."""

from __future__ import annotations

from typing import ClassVar

from rich.segment import Segment
from textual.binding import BindingType
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from engrim_tui.keys import bindings

_FAR = 10**9


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = bindings(
        "down", "up", "next_page", "previous_page", "first", "last"
    )
    ALLOW_SELECT = False

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self.auto_links = False
        self.label(title)

    def label(self, title: str | Content, subtitle: str | Content = "") -> None:
        """Write on the border, literally."""
        top, bottom = (Content(text) if isinstance(text, str) else text for text in (title, subtitle))
        self.border_title, self.border_subtitle = top or None, bottom or None

    @property
    def line_width(self) -> int:
        return self.scrollable_content_region.width

    @property
    def page_size(self) -> int:
        return max(self.size.height - 1, 1)

    def strip(self, line: Content, base: Style | None = None) -> Strip:
        pieces = line.truncate(self.line_width, pad=True).render(base or self.visual_style, end="")
        return Strip([Segment(text, style.rich_style) for text, style in pieces])

    def step(self, distance: int) -> None:
        self.scroll_to(y=self.scroll_y + distance, animate=False)

    def action_down(self) -> None:
        self.step(1)

    def action_up(self) -> None:
        self.step(-1)

    def action_next_page(self) -> None:
        self.step(self.page_size)

    def action_previous_page(self) -> None:
        self.step(-self.page_size)

    def action_first(self) -> None:
        self.step(-_FAR)

    def action_last(self) -> None:
        self.step(_FAR)
