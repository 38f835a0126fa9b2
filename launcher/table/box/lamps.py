"""Live lamps for the button, the lid and the beam. Somebody has their hands in the toy, so nothing may throw."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from launcher.client import Event, LauncherError
from launcher.table.match.launcher_connection import RETRY_SECONDS
from launcher.table.match.table import Table

INPUTS = ("button", "lid", "beam")
LEASE_SECONDS = 60  # after a phone last showed them: its screen may go dark while both hands are busy
QUIET_SECONDS = 0.3  # with no change for so long, the lamps are checked against the status
REDRAW_SECONDS = 0.05  # a flickering beam must not flood the phones


@dataclass
class Lamp:
    lit: bool = False  # down, open or blocked
    works: bool = False  # it has changed, which eyes that are on the toy can miss

    def show(self, lit: bool) -> None:
        self.works |= lit != self.lit
        self.lit = lit


class Lamps:
    def __init__(self, table: Table) -> None:
        self.lamps: dict[str, Lamp] = {}  # empty until the button is claimed, and no job waits for it
        self._table, self._connection = table, table.connection
        self._leases: dict[object, float] = {}  # when each page's ends
        self._redraw_at = 0.0

    @property
    def showing(self) -> bool:
        return any(time.monotonic() < ends for ends in self._leases.values())

    def renew(self, phone: object) -> None:
        """That phone has them on its screen now."""
        now = time.monotonic()
        self._leases = {one: ends for one, ends in self._leases.items() if ends > now}
        self._leases[phone] = now + LEASE_SECONDS
        self._table.wake()

    def close(self, phone: object) -> None:
        self._leases.pop(phone, None)
        self._table.wake()

    async def run(self) -> None:
        await asyncio.gather(self._keep_match_paused(), self._serve())

    async def _keep_match_paused(self) -> None:
        """A claim does not hold back a job that waits for the button, so the table must ask for none."""
        table = self._table
        while True:
            await table.until(lambda: self.showing and table.sheet and table.sheet.next_throw())
            table.pause()

    async def _serve(self) -> None:
        while True:
            await self._table.until(lambda: self.showing and self._connection.status)
            try:
                async with self._connection.claim():
                    await self._follow()
            except LauncherError:
                await asyncio.sleep(RETRY_SECONDS)
            self.lamps = {}
            await self._connection.refresh()

    async def _follow(self) -> None:
        events = await self._connection.ask(lambda launcher: launcher.events(QUIET_SECONDS, pins=True))
        async with events:
            await self._stop_any_job()
            await self._read_status()
            while True:
                event = await anext(events, None)
                if not self.showing:  # they closed during the wait, so a job that has begun since may go on
                    return
                await (self._heard(event) if event else self._read_status())

    async def _heard(self, event: Event) -> None:
        if event.name == "state" and (event.presses_left or event.state in ("waiting", "launching")):
            await self._stop_any_job()
        elif lamp := self.lamps.get(event.pin or ""):
            lamp.show(event.value is True)
            loop = asyncio.get_running_loop()
            if loop.time() >= self._redraw_at:
                self._redraw_at = loop.time() + REDRAW_SECONDS
                loop.call_at(self._redraw_at, self._table.wake)

    async def _stop_any_job(self) -> None:
        with suppress(LauncherError):  # a launcher that is away has no job, and gets the claim as it returns
            await self._connection.ask(lambda launcher: launcher.stop())

    async def _read_status(self) -> None:
        await self._connection.refresh()
        status = self._connection.status
        if not (status and status.claimed):
            self.lamps = {}
        else:
            for name in INPUTS:
                self.lamps.setdefault(name, Lamp(name in status.active)).show(name in status.active)
        self._table.wake()
