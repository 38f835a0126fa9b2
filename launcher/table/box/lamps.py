"""Live lamps for the button, the lid and the beam. Somebody has their hands in the toy, so nothing may throw."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass

from aiohttp import web

from launcher.client import Event, LauncherError
from launcher.common.errors import CurableError
from launcher.table.box.part import Part
from launcher.table.match.countdown import Countdown
from launcher.table.match.table import Table
from launcher.table.match.thrower import Thrower
from launcher.table.strict_json import Json

INPUTS = ("button", "lid", "beam")
LEASE_SECONDS = 4  # a phone that shows them asks again every second
QUIET_SECONDS = 0.3  # with no change for so long, the lamps are checked against the status
REDRAW_SECONDS = 0.05  # a flickering beam must not flood the phones


@dataclass
class Lamp:
    lit: bool = False  # down, open or blocked
    works: bool = False  # it has changed, which eyes that are on the toy can miss

    def show(self, lit: bool) -> None:
        self.works |= lit != self.lit
        self.lit = lit


class Lamps(Part):
    """They borrow the button. POST switches them on, PUT keeps them on, and DELETE from any phone ends them."""

    def __init__(self, table: Table) -> None:
        self._lamps: dict[str, Lamp] = {}  # empty until the button is claimed, and the roller at rest
        self._table, self._connection = table, table.connection
        self._lease = Countdown(LEASE_SECONDS, table.wake)
        self._redraw_at = 0.0
        self.routes = [web.route(method, "/lamps", self._asked) for method in ("POST", "PUT", "DELETE")]

    @property
    def wants_button(self) -> bool:
        return self._lease.running

    def view(self) -> Json:
        return {
            "lamps": {name: asdict(lamp) for name, lamp in self._lamps.items()} if self.wants_button else None
        }

    def begin(self) -> None:
        self._lease.restart()
        self._table.wake()

    def end(self) -> None:
        self._lease.end()

    async def _asked(self, request: web.Request) -> web.Response:
        if request.method != "PUT":
            (self.begin if request.method == "POST" else self.end)()
        elif not self._lease.renew():
            raise CurableError("The lamps are off.")
        return web.Response(status=204)

    async def use_button(self, thrower: Thrower, is_mine: Callable[[], bool]) -> None:
        events = await self._connection.ask(lambda launcher: launcher.events(QUIET_SECONDS, pins=True))
        try:
            async with events:
                event = None
                while is_mine():
                    await (self._heard(event) if event else self._read_status())
                    event = await anext(events, None)
        finally:
            self._lamps = {}

    async def _heard(self, event: Event) -> None:
        if event.name == "state":
            await self._read_status()
        elif lamp := self._lamps.get(event.pin or ""):
            lamp.show(event.value is True)
            loop = asyncio.get_running_loop()
            if loop.time() >= self._redraw_at:
                self._redraw_at = loop.time() + REDRAW_SECONDS
                loop.call_at(self._redraw_at, self._table.wake)

    async def _read_status(self) -> None:
        await self._connection.refresh()
        status = self._connection.status
        if not (status and status.claimed):
            self._lamps = {}
        elif status.job is None and status.state == "launching" and not self._lamps:
            pass  # the button's own launch. A `stop` would make the launcher forget its missing cards.
        else:
            if status.job is not None or status.presses_left or status.state in ("waiting", "launching"):
                with suppress(LauncherError):  # a claim holds back no other program's job
                    await self._connection.ask(lambda launcher: launcher.stop(status.job))
            for name in INPUTS:
                self._lamps.setdefault(name, Lamp(name in status.active)).show(name in status.active)
        self._table.wake()
