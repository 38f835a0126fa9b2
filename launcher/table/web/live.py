"""How phones learn the table's state: a WebSocket for each, at /live, or once, at /state.

A phone is sent `{"state": ...}` when it connects, and from then on `{"change": ...}`, as in `changes.py`. One task
makes each message, once for all phones. A phone whose connection is backed up holds nobody up: it misses the changes,
and is sent the whole state again when it has room. Every message also has `made`, by which a phone tells the newer of
two states, and `clock`, by which it stamps its taps, as its own may be wrong.
"""

import asyncio
import json
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from aiohttp import WSCloseCode, web

from launcher.table import clock
from launcher.table.match.table import Table
from launcher.table.strict_json import Json
from launcher.table.web.changes import change_between

MAX_MESSAGE_BYTES = 4096
MAX_PHONES = 50
BEAT_SECONDS = 5  # the page takes a longer silence for a lost connection
PING_SECONDS = 8  # a phone that does not answer within half of that is gone
REMEMBERED_STATES = 16
CATCH_UP_SECONDS = 0.5  # between looks at a connection that is backed up

to_text = json.JSONEncoder(separators=(",", ":")).encode


class Phone:
    def __init__(self, socket: web.WebSocketResponse, transport: asyncio.Transport) -> None:
        self.socket = socket
        self.in_step = False  # it has had every message since its last whole state
        self._transport = transport
        transport.set_write_buffer_limits(sys.maxsize)  # so that a send never waits; `has_room` is the limit

    @property
    def has_room(self) -> bool:
        return not self._transport.get_write_buffer_size()

    async def send(self, text: str) -> None:
        self.in_step = True
        with suppress(ConnectionError):  # its own task notices
            await self.socket.send_str(text)


class Live:
    """`view` must not alter a part that it has returned before."""

    def __init__(self, table: Table, view: Callable[[], Json]) -> None:
        self._table, self._view = table, view
        self._phones: set[Phone] = set()
        self._told: deque[tuple[str, Json]] = deque(maxlen=REMEMBERED_STATES)  # each with its `made`
        self._joined = asyncio.Event()
        self.routes = [web.get("/state", self._once), web.get("/live", self._connect)]

    async def news_for(self, request: web.Request) -> Json:
        """A message for the answer to a tap, which may arrive first. The header says what that phone was last told."""
        known = next((state for made, state in self._told if made == request.headers.get("State-Made")), None)
        state, times = await self._state()
        return times | ({"state": state} if known is None else {"change": change_between(known, state)})

    async def run(self) -> None:
        """Keep the phones up to date."""
        told, beat_at, loop = Json(), 0.0, asyncio.get_running_loop()
        with self._table.watch() as news:
            while True:
                while not self._phones:
                    self._joined.clear()
                    await self._joined.wait()
                news.clear()
                state, times = await self._state()
                beats = loop.time() >= beat_at
                if beats:
                    beat_at = loop.time() + BEAT_SECONDS
                change, told = change_between(told, state), state
                await self._tell(state, change if change or beats else None, times)
                in_step = all(phone.in_step for phone in self._phones)
                timer = loop.call_at(beat_at if in_step else loop.time() + CATCH_UP_SECONDS, news.set)
                await news.wait()
                timer.cancel()

    async def hang_up(self, _app: web.Application) -> None:
        await asyncio.gather(
            *(phone.socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for phone in self._phones)
        )

    async def _state(self) -> tuple[Json, Json]:
        """With its `made` and `clock`."""
        self._table.look()
        state, made = self._view(), time.monotonic_ns() // 1000
        await self._table.on_disk()  # so that a power cut takes back nothing that a phone has shown
        return state, {"made": made, "clock": clock.now()}

    async def _tell(self, state: Json, change: object, times: Json) -> None:
        """With no `change`, only the phones that are out of step need to hear."""
        change_text = None if change is None else to_text(times | {"change": change})
        state_text = None
        if change_text or not all(phone.in_step for phone in self._phones):
            self._told.append((to_text(times["made"]), state))
        for phone in list(self._phones):
            if not phone.has_room:
                phone.in_step &= not change_text
            elif not phone.in_step:
                await phone.send(state_text := state_text or to_text(times | {"state": state}))
            elif change_text:
                await phone.send(change_text)

    async def _once(self, _request: web.Request) -> web.Response:
        state, times = await self._state()
        return web.json_response(state | times, dumps=to_text)

    async def _connect(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._phones) >= MAX_PHONES:
            raise web.HTTPServiceUnavailable(text="Too many pages are open. Close some.")
        socket = web.WebSocketResponse(
            heartbeat=PING_SECONDS, timeout=1, max_msg_size=MAX_MESSAGE_BYTES, compress=False
        )
        await socket.prepare(request)
        if request.transport is None:  # it has gone already
            return socket
        self._phones.add(phone := Phone(socket, request.transport))
        self._joined.set()
        self._table.wake()
        try:
            async for _ in socket:  # a page says nothing here, but reading notices that it has gone
                pass
        finally:
            self._phones.remove(phone)
        return socket
