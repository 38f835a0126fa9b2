"""The code that lets a phone in: showing it, a sheet to print, and making a new one.

A new code takes two requests. The first hands it to the phone, in a cookie of its own. The second brings that cookie
back, and only then does the old code end. So a lost reply never shuts out the phone that asked, which may be the
only way in for all the others.
"""

import logging
import secrets
from collections.abc import Awaitable, Callable

from aiohttp import web

from launcher.protocol.cures import ASK_THE_MAKER
from launcher.table import hotspot_sheet, invite
from launcher.table.web.access import NEXT_COOKIE, Access, is_loopback, keep_cookie

log = logging.getLogger(__name__)


class CodeRoutes:
    def __init__(self, access: Access, hotspot_name: Callable[[], Awaitable[str | None]]) -> None:
        self._access, self._hotspot_name = access, hotspot_name
        self._next = invite.Code()
        self.routes = [
            web.get("/invite.svg", self._show),
            web.post("/code/sheet", self._sheet),
            web.post("/code/next", self._hand_out_next),
            web.post("/code/change", self._change),
        ]

    def _token(self) -> str:
        if not self._access.token:
            raise web.HTTPNotFound(text="This table is open to this computer only.")
        return self._access.token

    async def _show(self, request: web.Request) -> web.Response:
        host = request.url.host or ""  # what works for this phone will work for the next
        url = invite.join_url(self._token(), None if is_loopback(host) else host, request.url.port or 80)
        return web.Response(text=invite.code_svg(url), content_type="image/svg+xml")

    async def _sheet(self, request: web.Request) -> web.Response:
        token, port = self._token(), request.url.port or 80
        if name := await self._hotspot_name():
            sheet = hotspot_sheet.draw(name, None, token, port)
        else:
            sheet = invite.printable(token, port)
        saved_as = 'attachment; filename="launcher-code.svg"'
        return web.Response(
            text=sheet, content_type="image/svg+xml", headers={"Content-Disposition": saved_as}
        )

    async def _hand_out_next(self, request: web.Request) -> web.Response:
        self._token()
        self._next = invite.Code()  # never one that another phone has seen
        reply = web.Response(status=204)
        self._access.welcome(reply, request)  # the cookie that is overwritten may be the one that let it in
        keep_cookie(reply, NEXT_COOKIE, self._next.token)
        return reply

    async def _change(self, request: web.Request) -> web.Response:
        held = request.cookies.get(NEXT_COOKIE, "")
        if not (held.isascii() and secrets.compare_digest(held, self._next.token)):
            raise web.HTTPConflict(text="Another phone is making a new code too. Try again.")
        try:
            await self._access.change_code(self._next, request)
        except invite.InviteError as error:
            log.warning("%s", error)
            raise web.HTTPConflict(
                text=f"The launcher can't save a new code, so the old one still works. {ASK_THE_MAKER}"
            ) from None
        self._next = invite.Code()
        reply = web.Response(status=204)
        self._access.welcome(reply, request)
        return reply
