"""Driving the real app by keys, with no terminal. It waits for the app to come to rest, never for a time."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key
from textual.strip import Strip

_REST_ROUNDS = 3


def drawn_strips(app):
    """The screen's lines, with the screens behind a dialog, as they are drawn."""
    update = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    return [Strip.join(parts) for parts in update.strips]


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        return [strip.text for strip in drawn_strips(self.app)]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def notices(self):
        return [notice.message for notice in self.app._notifications]

    @property
    def rows(self):
        return self.app.tab.rows

    def pane(self, selector):
        """A document's words, however they were wrapped."""
        lines = self.app.screen.query_one(selector).page.lines
        return " ".join(" ".join(line.plain for line in lines).split())

    def send(self, *keys):
        """All at once, as a very fast typist would."""
        for key in keys:
            event = events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None)
            if key == "space":
                event = events.Key(key, " ")
            event.set_sender(self.app)
            self.app.post_message(event)

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            if len(key) > 1:
                await self.rest()
        await self.rest()

    async def type(self, text):
        await self.press(*text)

    async def click(self, text, **options):
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text), y), **options)
        await self.rest()

    async def rest(self):
        calm, deadline = 0, time.monotonic() + 120
        while calm < _REST_ROUNDS and self.app.is_running and not self.app._exit:
            assert time.monotonic() < deadline, "the app never came to rest"
            busy = await asyncio.wait_for(self._turn(), 120)
            calm = 0 if busy else calm + 1

    async def until(self, condition, seconds=60):
        await self.soon(condition, seconds)
        await self.rest()

    async def soon(self, condition, seconds=60):
        """Wait for text on screen, or for a function to be true. The limit only stops a hang."""
        deadline = time.monotonic() + seconds
        while not (condition in self.text if isinstance(condition, str) else condition()):
            assert time.monotonic() < deadline, f"it never happened:\n{self.text}"
            await asyncio.sleep(0.02)

    async def _turn(self):
        app, reached = self.app, asyncio.Event()
        if app.call_later(reached.set):
            while not (reached.is_set() or app._exit):
                await asyncio.sleep(0.001)
        if app.pending:
            await asyncio.wait(app.pending)
            return True
        await asyncio.sleep(0.002)
        if app._exit:
            return False
        screen = app.screen
        nodes = [app, *screen.walk_children(with_self=True)]
        drawing = screen._layout_required or screen._dirty_widgets or screen._callbacks
        if drawing:
            screen._on_timer_update()
        return bool(drawing or app.pending or any(node.message_queue_size for node in nodes))


@asynccontextmanager
async def driving(app, size=(140, 40), *, may_fail=False):
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(app, pilot)
        await driver.rest()
        yield driver
    if app.failures and not may_fail:
        raise app.failures[0]
