"""Joining with no code: soon after the box is switched on, open its lid and press the button three times.

Whoever can do that has the box in their hands. A page that is not in asks once a second, and is known by a cookie.
The presses let it in if it was the only one asking, from the first press to the third. Asking only listens to the
launcher: it claims nothing and stops nothing.
"""

import asyncio
import re
import secrets
from contextlib import suppress
from enum import StrEnum
from math import inf

from aiohttp import web

from launcher.client import Event, LauncherError
from launcher.table import clock
from launcher.table.box.computer import Computer
from launcher.table.match.table import Table
from launcher.table.web.access import JOIN_PATH, Access

OPEN_SECONDS = 300  # after the box was switched on
PRESSES = 3
ASKING_SECONDS = 20  # after a page last asked: its screen may go dark while both hands are on the box
FETCH_SECONDS = 300  # in which a phone that was let in must wake up and ask again
MAX_ASKERS = 8
LOOK_SECONDS = 1
ASKER_COOKIE = "launcher_asker"


class Answer(StrEnum):
    """What a phone that asks is told."""

    AGAIN = "again"  # it has only now got its cookie
    PRESS = "press"
    CROWDED = "crowded"
    TOO_LATE = "too_late"
    NOT_ANSWERING = "not_answering"
    CODE_ONLY = "code_only"
    IN = "in"


class Askers:
    """The phones that ask, and the presses made for the only one."""

    def __init__(self) -> None:
        self.presses = 0
        self._until: dict[str, float] = {}
        self._overflow_until = -inf  # those for whom there is no room still make a crowd

    def __bool__(self) -> bool:
        self._drop_the_silent()
        return bool(self._until)

    @property
    def only(self) -> str | None:
        alone = self and len(self._until) == 1 and clock.now() >= self._overflow_until
        return next(iter(self._until)) if alone else None

    def ask(self, asker: str) -> None:
        self._drop_the_silent()
        if asker not in self._until:
            self.presses = 0
        if asker in self._until or len(self._until) < MAX_ASKERS:
            self._until[asker] = clock.now() + ASKING_SECONDS
        else:
            self._overflow_until = clock.now() + ASKING_SECONDS

    def leave(self, asker: str) -> None:
        if self._until.pop(asker, None) is not None:
            self.presses = 0

    def press(self) -> str | None:
        """Returns the phone that this press lets in."""
        if not (asker := self.only):
            return None
        self.presses += 1
        if self.presses < PRESSES:
            return None
        self.leave(asker)
        return asker

    def _drop_the_silent(self) -> None:
        now = clock.now()
        for asker in [asker for asker, until in self._until.items() if until <= now]:
            self.leave(asker)


class Joining:
    def __init__(self, table: Table, access: Access, computer: Computer) -> None:
        self._table, self._access, self._computer = table, access, computer
        self._askers = Askers()
        self._asked = asyncio.Event()
        self._listening = asyncio.Event()
        self._let_in: dict[str, tuple[str | None, float]] = {}  # under which token, and until when
        self.routes = [web.post(JOIN_PATH, self._ask), web.delete(JOIN_PATH, self._leave)]

    async def _ask(self, request: web.Request) -> web.Response:
        asker = request.cookies.get(ASKER_COOKIE, "")
        if self._access.admits(request) or self._was_let_in(asker):
            reply = web.json_response({"answer": Answer.IN})
            self._access.welcome(reply, request)
            reply.del_cookie(ASKER_COOKIE, path=JOIN_PATH)
            return reply
        if obstacle := self._obstacle():
            return web.json_response({"answer": obstacle})
        # A browser that keeps no cookie must not pass for a crowd.
        if not re.fullmatch("[0-9a-f]{32}", asker):
            reply = web.json_response({"answer": Answer.AGAIN})
            reply.set_cookie(
                ASKER_COOKIE, secrets.token_hex(16), path=JOIN_PATH, httponly=True, samesite="Strict"
            )
            return reply
        self._askers.ask(asker)
        self._asked.set()
        try:  # nobody is told to press before a press would be heard
            await asyncio.wait_for(self._listening.wait(), 2 * LOOK_SECONDS)
        except TimeoutError:
            return web.json_response({"answer": Answer.NOT_ANSWERING})
        answer = Answer.CROWDED if self._askers and self._askers.only != asker else Answer.PRESS
        return web.json_response({"answer": answer, "presses_left": PRESSES - self._askers.presses})

    async def _leave(self, request: web.Request) -> web.Response:
        self._askers.leave(request.cookies.get(ASKER_COOKIE, ""))
        return web.Response(status=204)

    def _was_let_in(self, asker: str) -> bool:
        """A new code also shuts out a phone that has yet to fetch the old one."""
        token, until = self._let_in.get(asker, (None, -inf))
        return token == self._access.token and clock.now() < until

    def _obstacle(self) -> Answer | None:
        status, seconds_on = self._table.connection.status, self._computer.seconds_on()
        if seconds_on is None or (status and not status.has_lid):
            return Answer.CODE_ONLY
        if seconds_on > OPEN_SECONDS:
            return Answer.TOO_LATE
        return None if status else Answer.NOT_ANSWERING

    async def run(self) -> None:
        while True:
            await self._asked.wait()
            self._asked.clear()
            with suppress(LauncherError):  # the next time that a phone asks, it is tried again
                await self._listen()
            self._listening.clear()
            self._askers.presses = 0

    async def _listen(self) -> None:
        connection = self._table.connection
        async with await connection.ask(lambda launcher: launcher.events(LOOK_SECONDS)) as events:
            event: Event | None = None
            while self._askers:
                if event is None:  # at first, and when it is quiet: no event tells of a restarted launcher
                    lid_open = (await connection.ask(lambda launcher: launcher.status())).state == "lid_open"
                    self._listening.set()
                elif event.name == "state":
                    lid_open = event.state == "lid_open"
                # Holds with the lid open step through the odds. Three of those are not meant for a phone.
                if not lid_open or (event and event.name == "odds"):
                    self._askers.presses = 0
                elif event and event.name == "press" and not self._obstacle():
                    await self._pressed()
                event = await anext(events, None)

    async def _pressed(self) -> None:
        if not (asker := self._askers.press()):
            return
        now = clock.now()
        self._let_in = {one: kept for one, kept in self._let_in.items() if now < kept[1]}
        self._let_in[asker] = (self._access.token, now + FETCH_SECONDS)
        await self._access.note_newcomer()
        self._table.wake()
