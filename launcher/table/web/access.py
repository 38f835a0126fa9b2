"""Who may come in. A page on another site must not reach the launcher through a player's browser."""

import asyncio
import ipaddress
import logging
import re
import secrets
from dataclasses import replace
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from launcher.common.system import home_name
from launcher.table import invite

log = logging.getLogger(__name__)

JOIN_PATH = "/join"
COOKIE = "launcher_table"
NEXT_COOKIE = "launcher_table_next"  # see `code_routes.py`
TOLD_COOKIE = "launcher_told"  # the last newcomer that this phone knows of. The page reads it and sets it.
NOT_IN = "This phone is not in yet. Scan the table's code."
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow
# Nobody outside the home can own these names. mDNS adds a number to a name that another machine has taken.
HOME_SUFFIX = r"(|(-\d+)?\.local|\.lan|\.home\.arpa)"
CONTENT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def keep_cookie(reply: web.StreamResponse, name: str, value: str, *, secret: bool = True) -> None:
    # Not Strict: a link that a camera app opens may count as coming from another site.
    reply.set_cookie(name, value, max_age=COOKIE_SECONDS, httponly=secret, samesite="Lax")


class Access:
    def __init__(self, host: str, code: invite.Code | None, folder: Path) -> None:
        """`host` is as given to --listen. There is no code on loopback. `folder` is where it is kept."""
        self.host, self.code, self._folder = host, code, folder
        self._saving = asyncio.Lock()
        self._open: dict[int, web.Request] = {}  # those that the token let in, and that are not over

    @property
    def token(self) -> str | None:
        return self.code.token if self.code else None

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_ours(request):
            raise web.HTTPForbidden(text="The table does not go by that name. Use the address it printed.")
        acts = request.method not in ("GET", "HEAD") or "Upgrade" in request.headers
        origin = request.headers.get("Origin")
        if (acts or origin) and origin != f"http://{request.host}":
            raise web.HTTPForbidden(text="Only the table's own page may do that.")
        if self._fits(request.query.get("token", "")):
            welcome = web.HTTPSeeOther("/")  # which takes the token out of the address bar
            self.welcome(welcome, request)
            raise welcome
        if request.path in ("/", JOIN_PATH) or request.path.startswith("/static/"):
            return await handler(request)
        if not self.admits(request):
            raise web.HTTPUnauthorized(text=NOT_IN)
        self._open[id(request)] = request
        try:
            return await handler(request)
        except ConnectionError:  # the phone left in the middle of its request, or was cut off
            raise web.HTTPBadRequest(text="That did not arrive whole.") from None
        finally:
            del self._open[id(request)]

    def admits(self, request: web.Request) -> bool:
        return not self.code or any(
            self._fits(request.cookies.get(name, "")) for name in (COOKIE, NEXT_COOKIE)
        )

    def welcome(self, reply: web.StreamResponse, request: web.Request) -> None:
        """Hand a phone the token. One that is new here need not hear of those who came before it."""
        if self.code:
            keep_cookie(reply, COOKIE, self.code.token)
            if not self.admits(request):
                keep_cookie(reply, TOLD_COOKIE, self.code.newcomer, secret=False)

    async def note_newcomer(self) -> None:
        """It is saved, so that a phone that is away tonight hears of it next week."""
        async with self._saving:
            assert self.code
            self.code = replace(self.code, newcomer=secrets.token_hex(4))
            try:
                await asyncio.to_thread(invite.save, self._folder, self.code)
            except invite.InviteError as error:
                log.warning("%s", error)

    async def change_code(self, code: invite.Code, asked_by: web.Request) -> None:
        """Saved first, or a restart would bring the old one back. Raises InviteError, with nothing changed."""
        async with self._saving:
            if not self.admits(asked_by):  # another phone was quicker
                raise web.HTTPUnauthorized(text=NOT_IN)
            await asyncio.to_thread(invite.save, self._folder, code)
            self.code = code
        for request in self._open.values():
            if request.transport and not self.admits(request):
                request.transport.abort()

    def _fits(self, key: str) -> bool:
        return bool(self.token and key.isascii() and secrets.compare_digest(key, self.token))

    def _is_ours(self, request: web.Request) -> bool:
        """Another site can point its own name at this machine, but it can't pose as an address."""
        try:
            name = (request.url.host or "").lower()
            if is_loopback(name) or not self.token:
                return is_loopback(name)
            machine = home_name().removesuffix(".local")
            if name != self.host.lower() and not re.fullmatch(re.escape(machine) + HOME_SUFFIX, name):
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        policy = CONTENT_POLICY
        # Some Safaris do not take 'self' to cover a WebSocket. A policy can't name an IPv6 address.
        if self._is_ours(request) and ":" not in (host := request.url.host or ""):
            policy += f"; connect-src 'self' ws://{host}:{request.url.port}"
        response.headers.setdefault("Cache-Control", "no-cache, private")
        response.headers.update(HEADERS | {"Content-Security-Policy": policy})
