"""How phones learn the table's state: a WebSocket for each, at /live, or once, at /state."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiohttp import WSCloseCode, web

from launcher.table.match import clock
from launcher.table.match.strict_json import Json
from launcher.table.match.table import Table

MAX_MESSAGE_BYTES = 4096
MAX_PHONES = 50
BEAT_SECONDS = 5  # the page takes a longer silence for a lost connection


class Live:
    def __init__(self, table: Table, state: Callable[[], Awaitable[Json]]) -> None:
        self._table, self._state = table, state
        self._phones: set[web.WebSocketResponse] = set()
        self.routes = [web.get("/state", self._once), web.get("/live", self._connect)]

    async def now(self) -> Json:
        return _timed(await self._state())

    async def _once(self, _request: web.Request) -> web.Response:
        return web.json_response(await self.now())

    async def _connect(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._phones) >= MAX_PHONES:
            raise web.HTTPServiceUnavailable(text="Too many pages are open. Close some.")
        phone = web.WebSocketResponse(heartbeat=20, timeout=1, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await phone.prepare(request)
        self._phones.add(phone)
        telling = asyncio.create_task(self._tell(phone))
        try:
            async for _ in phone:  # a page says nothing here, but reading notices that it has gone
                pass
        finally:
            telling.cancel()
            self._phones.remove(phone)
        return phone

    async def _tell(self, phone: web.WebSocketResponse) -> None:
        """A slow phone skips to the newest state, and holds nobody up."""
        loop_time, told, told_at = asyncio.get_running_loop().time, Json(), 0.0
        with self._table.watch() as news, suppress(ConnectionError):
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
            *(phone.close(code=WSCloseCode.GOING_AWAY, drain=False) for phone in self._phones)
        )


def _timed(state: Json) -> Json:
    """Phones stamp their taps by the table's clock, as their own may be wrong."""
    return state | {"clock": clock.now()}
