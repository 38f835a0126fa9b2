"""The web server: it puts the routes together, makes the state for phones, and takes their taps."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from launcher.client import LauncherError
from launcher.sounds.sound import to_wav
from launcher.table.box.computer import Computer
from launcher.table.box.screen import LauncherScreen
from launcher.table.match.running import running
from launcher.table.match.table import Table
from launcher.table.match.tap_dispatcher import TapDispatcher, read_tap
from launcher.table.match.taps.base import TapRefused
from launcher.table.strict_json import Json
from launcher.table.web.access import Access, is_loopback
from launcher.table.web.code_routes import CodeRoutes
from launcher.table.web.joining import Joining
from launcher.table.web.live import Live
from launcher.table.web.page_files import PageFiles
from launcher.table.web.past_view import PastPages
from launcher.table.web.view import View, cue_key

MAX_TAP_BYTES = 4096
MAX_HEADER_BYTES = 32768  # a browser also sends the cookies of whatever else this machine serves


class WebApp:
    def __init__(self, table: Table, access: Access, screen: LauncherScreen, joining: Joining) -> None:
        self.table, self.access, self.screen = table, access, screen
        self.taps, self.view = TapDispatcher(table), View(table)
        self.files = PageFiles()
        self.live = Live(table, self._state)
        self.app = web.Application(
            middlewares=[self._note_visit, access.check], client_max_size=MAX_TAP_BYTES
        )
        self.app.on_response_prepare.append(access.add_headers)
        self.app.on_shutdown.append(self.live.hang_up)
        self.app.add_subapp("/launcher", screen.app)
        self.app.add_routes(
            [
                *self.files.routes,
                *self.live.routes,
                *PastPages(table).routes,
                *CodeRoutes(access, screen.wifi.hotspot_name).routes,
                *joining.routes,
                web.get("/sounds", self.sounds),
                web.get("/sounds/{name}", self.sound),
                web.post("/tap/{name}", self.tap),
            ]
        )

    @web.middleware
    async def _note_visit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not is_loopback(request.remote or ""):
            self.screen.wifi.visited()
        return await handler(request)

    def _state(self) -> Json:
        return self.view() | {
            "shared": bool(self.access.code),
            "newcomer": self.access.code.newcomer if self.access.code else "",
            "launcher_screen": self.screen.view(),
            "script": self.files.script_path,
            "streak": asdict(self.taps.streak),
        }

    async def sounds(self, _request: web.Request) -> web.Response:
        names = await self.table.soundtrack.names()
        return web.json_response({cue_key(cue): files for cue, files in names.items()})

    async def sound(self, request: web.Request) -> web.Response:
        await self.table.soundtrack.names()
        sound = self.table.soundtrack.files.get(request.match_info["name"])
        if sound is None:
            raise web.HTTPNotFound(text="The sound pack has no such file.")
        return web.Response(body=to_wav(sound), content_type="audio/wav")

    async def tap(self, request: web.Request) -> web.Response:
        try:
            tap, stamp = read_tap(request.match_info["name"], json.loads(await request.read()))
        except (ValueError, RecursionError, web.RequestPayloadError):
            raise web.HTTPBadRequest(text="The table did not understand that. Reload the page.") from None
        try:
            answer = await self.taps.take(tap, stamp)
        except TapRefused as refusal:
            raise web.HTTPConflict(text=str(refusal)) from None
        except LauncherError as error:
            raise web.HTTPConflict(text=error.message) from None
        if stamp:
            return web.json_response(answer._asdict() | await self.live.news_for(request))
        await self.table.on_disk()
        return web.Response(status=204)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs a request that it can't parse, with the line at fault, which may hold the token."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )


@asynccontextmanager
async def serving(table: Table, access: Access, port: int, computer: Computer) -> AsyncIterator[int]:
    """Run the table for the length of the block, and yield the port. Raises OSError if it can't listen."""
    logger = logging.getLogger(__name__)
    logger.addFilter(_is_our_fault)
    screen, joining = LauncherScreen(table, computer, lambda: access.token), Joining(table, access, computer)
    web_app = WebApp(table, access, screen, joining)
    runner = web.AppRunner(
        web_app.app,
        logger=logger,
        access_log=None,  # it would hold tokens
        max_field_size=MAX_HEADER_BYTES,
        shutdown_timeout=1,
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, access.host, port).start()
        async with running(table, screen.borrowers), asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(part.run()) for part in (table.soundtrack, screen, joining, web_app.live)
            ]
            yield runner.addresses[0][1]
            for site in runner.sites:
                await site.stop()
            for task in tasks:
                task.cancel()
    finally:
        await runner.cleanup()
        await table.on_disk()
