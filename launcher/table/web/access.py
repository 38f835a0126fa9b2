"""Who may come in. A page on another site must not reach the launcher through a player's browser."""

import ipaddress
import re
import secrets
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler

from launcher.common.system import home_name

COOKIE = "launcher_table"
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow
# Nobody outside the home can own these names. mDNS adds a number to a name that another machine has taken.
HOME_SUFFIX = r"(|(-\d+)?\.local|\.lan|\.home\.arpa)"
CONTENT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    host: str  # as given to --listen
    token: str | None  # None on loopback

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_ours(request):
            raise web.HTTPForbidden(text="The table does not go by that name. Use the address it printed.")
        acts = request.method not in ("GET", "HEAD") or "Upgrade" in request.headers
        origin = request.headers.get("Origin")
        if (acts or origin) and origin != f"http://{request.host}":
            raise web.HTTPForbidden(text="Only the table's own page may do that.")
        if self._fits(offered := request.query.get("token", "")):
            welcome = web.HTTPSeeOther("/")  # which takes the token out of the address bar
            # Not Strict: a link that a camera app opens may count as coming from another site.
            welcome.set_cookie(COOKIE, offered, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")
            raise welcome
        is_public = request.path == "/" or request.path.startswith("/static/")
        if self.token and not is_public and not self._fits(request.cookies.get(COOKIE, "")):
            raise web.HTTPUnauthorized(text="This phone is not in yet. Scan the table's code.")
        return await handler(request)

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
        response.headers.update(HEADERS | {"Content-Security-Policy": policy})
