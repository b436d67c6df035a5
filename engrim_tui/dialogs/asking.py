"""Asking for a line of text, or for a yes or a no."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from engrim_tui.dialogs.dialog import Dialog
from engrim_tui.keys import bindings
from engrim_tui.widgets.text_box import Completer, TextBox
from engrim_tui.wording import MUTED, literal


class Question(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = bindings("open", "next_pane")

    def __init__(
        self,
        title: str,
        then: Callable[[str], Awaitable[None]],
        *,
        note: str = "",
        hint: str = "",
        complete: Completer | None = None,
    ) -> None:
        super().__init__(title, open="ok", back="cancel")
        self.box = TextBox("", hint=hint, complete=complete)
        self._then, self._note = then, note

    def body(self) -> ComposeResult:
        if self._note:
            yield Static(literal(self._note, MUTED))
        yield self.box

    def action_next_pane(self) -> None:
        self.box.accept_completion()

    async def action_open(self) -> None:
        answer = self.box.value.strip()
        await self.close()
        await self._then(answer)


class Confirmation(Dialog):
    """Esc gives no answer. Enter is no yes, since it may have been meant for what was there before."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("yes", "no")

    def __init__(
        self, title: str, text: str | Content, then: Callable[[bool], Awaitable[None]], yes: str, no: str
    ) -> None:
        super().__init__(title, yes=yes, no=no, back="close")
        self._text, self._then = literal(text) if isinstance(text, str) else text, then

    def body(self) -> ComposeResult:
        yield Static(self._text, id="message")

    async def action_yes(self) -> None:
        await self.close()
        await self._then(True)

    async def action_no(self) -> None:
        await self.close()
        await self._then(False)
