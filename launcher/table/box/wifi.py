"""The Wi-Fi part of the Launcher screen. It passes a phone's wishes on to the service that works the radio.

No network's name is in the page's state, so none reaches a report.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from launcher.common.errors import CurableError
from launcher.common.system import home_name
from launcher.table import clock, invite
from launcher.table.box.part import Part
from launcher.table.match.table import Table
from launcher.table.strict_json import Json
from launcher.table.wifi import requests

# The fewest seconds between two messages to that service.
PLAY_EVERY = 30
VISIT_EVERY = 2


class Wifi(Part):
    def __init__(self, table: Table, token: Callable[[], str | None]) -> None:
        self._table, self._token = table, token
        self._visited = asyncio.Event()
        self._changed_at: float | None = None
        self.routes = [web.get("/wifi", self._show), web.post("/wifi/{cmd:join|forget}", self._change)]

    def view(self) -> Json:
        return {"wifi_changed_at": self._changed_at}

    def visited(self) -> None:
        """A request has come from another machine."""
        self._visited.set()

    async def hotspot_name(self) -> str | None:
        with suppress(CurableError):
            name: str | None = (await self._ask(cmd="view"))["hotspot"]
            return name
        return None

    async def run(self) -> None:
        await asyncio.gather(self._tell_of_visits(), self._tell_of_play())

    async def _tell_of_visits(self) -> None:
        """A new network is kept only after a visit.

        A visit during the pause is dropped. Reported later, one by the old network could pass for one by the new.
        """
        while await self._visited.wait():
            with suppress(CurableError):
                await self._ask(cmd="visited")
            await asyncio.sleep(VISIT_EVERY)
            self._visited.clear()

    async def _tell_of_play(self) -> None:
        """The hotspot stays for as long as cards fly or people tap."""
        told = self._play_so_far
        while True:
            await asyncio.sleep(PLAY_EVERY)
            if told != (told := self._play_so_far):
                with suppress(CurableError):
                    await self._ask(cmd="playing")

    @property
    def _play_so_far(self) -> tuple[int, int]:
        return self._table.match.serial, self._table.flight.serial

    async def _show(self, request: web.Request) -> web.Response:
        """The first link is by the machine's name, which is the same on any network. A cookie does not follow there."""
        view = await self._ask(cmd="view")
        hosts = [home_name(), view["change"] and view["change"]["address"]]
        links = [invite.join_url(self._token() or "", host, request.url.port or 80) for host in hosts if host]
        return web.json_response(view | {"links": links})

    async def _change(self, request: web.Request) -> web.Response:
        try:
            fields = json.loads(await request.read())
            name, password = fields["name"], fields.get("password")
        except (ValueError, TypeError, KeyError, RecursionError, web.RequestPayloadError):
            raise web.HTTPBadRequest(text="The launcher did not understand that. Reload the page.") from None
        await self._ask(cmd=request.match_info["cmd"], name=name, password=password)
        self._changed_at = clock.now()
        self._table.wake()
        return await self._show(request)  # with the links, before the phone loses the page

    async def _ask(self, **request: Any) -> Json:
        if self._table.connection.simulated:
            raise CurableError("This launcher is simulated, so it has no Wi-Fi to change.")
        return await asyncio.to_thread(requests.ask, requests.SOCKET, **request)
