"""The web server: the page's files, a WebSocket of state for each phone, and taps as POST requests."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from aiohttp import WSCloseCode, web
from aiohttp.http import HttpProcessingError

from launcher.client import LauncherError
from launcher.sounds.sound import to_wav
from launcher.table import invite
from launcher.table.box.computer import Computer
from launcher.table.box.screen import LauncherScreen
from launcher.table.match import clock
from launcher.table.match.odds_sender import send_unsent_odds
from launcher.table.match.strict_json import Json
from launcher.table.match.table import Table
from launcher.table.match.tap_dispatcher import TapDispatcher, read_tap
from launcher.table.match.taps.base import TapRefused
from launcher.table.match.thrower import Thrower
from launcher.table.web.access import Access, is_loopback
from launcher.table.web.view import cue_key, view

STATIC = Path(__file__).with_name("static")
MAX_TAP_BYTES = 4096
MAX_HEADER_BYTES = 32768  # a browser also sends the cookies of whatever else this machine serves
MAX_PHONES = 50
BEAT_SECONDS = 5  # the page takes a longer silence for a lost connection


class WebApp:
    def __init__(self, table: Table, access: Access, screen: LauncherScreen) -> None:
        self.table, self.access, self.screen = table, access, screen
        self.taps = TapDispatcher(table)
        self.phones: set[web.WebSocketResponse] = set()
        self.app = web.Application(middlewares=[access.check], client_max_size=MAX_TAP_BYTES)
        self.app.on_response_prepare.append(access.add_headers)
        self.app.on_shutdown.append(self.hang_up)
        self.app.add_subapp("/launcher", screen.app)
        self.app.add_routes(
            [
                web.get("/", self.page),
                web.static("/static", STATIC),
                web.get("/state", self.state),
                web.get("/live", self.live),
                web.get("/invite.svg", self.code),
                web.get("/sounds", self.sounds),
                web.get("/sounds/{name}", self.sound),
                web.post("/tap/{name}", self.tap),
            ]
        )

    async def page(self, _request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def state(self, _request: web.Request) -> web.Response:
        return web.json_response(_timed(await self._state()))

    async def _state(self) -> Json:
        """A phone gets it by two ways. `made` tells it which is newer."""
        self.table.look()
        state = view(self.table) | {
            "shared": bool(self.access.token),
            "launcher_screen": self.screen.view(),
            "streak": asdict(self.taps.streak),
            "made": time.monotonic(),
        }
        await self.table.on_disk()  # so that a power cut takes back nothing that a phone has shown
        return state

    async def live(self, request: web.Request) -> web.WebSocketResponse:
        if len(self.phones) >= MAX_PHONES:
            raise web.HTTPServiceUnavailable(text="Too many pages are open. Close some.")
        phone = web.WebSocketResponse(heartbeat=20, timeout=1, max_msg_size=MAX_TAP_BYTES, compress=False)
        await phone.prepare(request)
        self.phones.add(phone)
        telling = asyncio.create_task(self._tell(phone))
        try:
            async for _ in phone:  # a page says nothing here, but reading notices that it has gone
                pass
        finally:
            telling.cancel()
            self.phones.remove(phone)
        return phone

    async def _tell(self, phone: web.WebSocketResponse) -> None:
        """A slow phone skips to the newest state, and holds nobody up."""
        loop_time, told, told_at = asyncio.get_running_loop().time, Json(), 0.0
        with self.table.watch() as news, suppress(ConnectionError):
            while True:
                news.clear()
                state = await self._state()
                content = state | {"made": None}
                if content != told or loop_time() >= told_at + BEAT_SECONDS:
                    await phone.send_json(_timed(state))
                    told, told_at = content, loop_time()
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(told_at + BEAT_SECONDS):
                        await news.wait()

    async def hang_up(self, _app: web.Application) -> None:
        await asyncio.gather(
            *(phone.close(code=WSCloseCode.GOING_AWAY, drain=False) for phone in self.phones)
        )

    async def code(self, request: web.Request) -> web.Response:
        if not self.access.token:
            raise web.HTTPNotFound(text="This table is open to this computer only.")
        host = request.url.host or ""  # what works for this phone will work for the next
        url = invite.join_url(self.access.token, None if is_loopback(host) else host, request.url.port or 80)
        return web.Response(text=invite.code_svg(url), content_type="image/svg+xml")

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
            return web.json_response(answer._asdict() | {"state": _timed(await self._state())})
        await self.table.on_disk()
        return web.Response(status=204)


def _timed(state: Json) -> Json:
    """Phones stamp their taps by the table's clock, as their own may be wrong."""
    return state | {"clock": clock.now()}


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
    screen = LauncherScreen(table, computer)
    runner = web.AppRunner(
        WebApp(table, access, screen).app,
        logger=logger,
        access_log=None,  # it would hold tokens
        max_field_size=MAX_HEADER_BYTES,
        shutdown_timeout=1,
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, access.host, port).start()
        thrower = Thrower(table)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(part.run())
                for part in (table.connection, table.soundtrack, thrower, screen)
            ]
            tasks += map(group.create_task, (table.keep_saved(), send_unsent_odds(table)))
            yield runner.addresses[0][1]
            for site in runner.sites:
                await site.stop()
            await thrower.finish()
            for task in tasks:
                task.cancel()
    finally:
        await runner.cleanup()
        await table.on_disk()
