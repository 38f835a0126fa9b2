"""The screen's routes, which lie below /launcher, and its part of the page's state."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import asdict

from aiohttp import web
from aiohttp.typedefs import Handler

from launcher import __version__
from launcher.client import LauncherError
from launcher.common.errors import CurableError
from launcher.table.box import settings
from launcher.table.box.backup import BackupRoutes
from launcher.table.box.computer import Computer
from launcher.table.box.health import problems
from launcher.table.box.lamps import Lamps
from launcher.table.box.part import Part
from launcher.table.box.power import Power
from launcher.table.box.sound_routes import SoundRoutes
from launcher.table.box.speaker import Speaker
from launcher.table.box.trial_throw import TrialThrow
from launcher.table.box.wifi import Wifi
from launcher.table.match.table import Table
from launcher.table.strict_json import Json


class LauncherScreen:
    def __init__(self, table: Table, computer: Computer, token: Callable[[], str | None]) -> None:
        self._table, self._computer = table, computer
        self._power, self._lamps = Power(table, computer), Lamps(table)
        self._trial = TrialThrow(table, self._lamps)
        self.borrowers = (self._lamps, self._trial)  # of the button
        self.wifi = Wifi(table, token)
        self._reporting = asyncio.Lock()
        self._parts: list[Part] = [
            *self.borrowers,
            SoundRoutes(table),
            Speaker(table, computer),
            BackupRoutes(table),
            self.wifi,
        ]
        self.app = web.Application(middlewares=[_refusals_in_words])
        self.app.add_routes(
            [
                web.post("/set", self._set),
                web.post("/report", self._report),
                web.get("/switch-off", self._check_switch_off),
                web.post("/switch-off", self._switch_off),
                *(route for part in self._parts for route in part.routes),
            ]
        )

    async def run(self) -> None:
        await asyncio.gather(self._power.run(), *(part.run() for part in self._parts))

    def view(self) -> Json:
        table = self._table
        return {
            "version": __version__,
            "problems": [asdict(problem) for problem in problems(table, self._power.voltage)],
            "voltage": self._power.voltage,
            "settings": table.connection.status and settings.view(table.connection.status),
            "switching_off": self._power.switching_off,
        } | {key: value for part in self._parts for key, value in part.view().items()}

    async def _set(self, request: web.Request) -> web.Response:
        try:
            change = settings.read_change(json.loads(await request.read()))
        except (ValueError, RecursionError, web.RequestPayloadError):
            raise web.HTTPBadRequest(text="The page can't set that. Reload it.") from None
        await settings.save(change, self._table.connection)
        return web.Response(status=204)

    async def _report(self, _request: web.Request) -> web.Response:
        async with self._reporting:
            packed = await asyncio.to_thread(self._computer.report, self.view())
        saved_as = 'attachment; filename="launcher-report.zip"'
        return web.Response(
            body=packed, content_type="application/zip", headers={"Content-Disposition": saved_as}
        )

    async def _check_switch_off(self, _request: web.Request) -> web.Response:
        await self._power.check_switch_off()
        return web.Response(status=204)

    async def _switch_off(self, _request: web.Request) -> web.Response:
        await self._trial.cancel()
        await self._power.switch_off()
        return web.Response(status=204)


@web.middleware
async def _refusals_in_words(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except CurableError as refusal:
        raise web.HTTPConflict(text=str(refusal)) from None
    except LauncherError as error:
        raise web.HTTPConflict(text=error.message) from None
