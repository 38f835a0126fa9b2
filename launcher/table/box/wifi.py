"""The Wi-Fi part of the Launcher screen. It passes a phone's wishes on to the service that works the radio.

Nothing of it is in the page's state, so no network's name reaches a report.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from launcher.common.errors import CurableError
from launcher.common.system import home_name
from launcher.table import invite
from launcher.table.box.part import Part
from launcher.table.match.table import Table
from launcher.table.strict_json import Json
from launcher.table.wifi import requests

TELL_EVERY = 30  # seconds


class Wifi(Part):
    def __init__(self, table: Table, token: Callable[[], str | None]) -> None:
        self._table, self._token = table, token
        self.routes = [web.get("/wifi", self._show), web.post("/wifi/{cmd:join|forget}", self._change)]

    async def run(self) -> None:
        """The hotspot stays for as long as cards fly or people tap."""
        told = self._play_so_far
        while True:
            await asyncio.sleep(TELL_EVERY)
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
        return await self._show(request)  # the last thing that this phone may hear for a while

    async def _ask(self, **request: Any) -> Json:
        if self._table.connection.simulated:
            raise CurableError("This launcher is simulated, so it has no Wi-Fi to change.")
        return await asyncio.to_thread(requests.ask, requests.SOCKET, **request)
