"""The page's own files. They hold no secret, so a phone gets them before it is let in."""

from pathlib import Path

from aiohttp import web

STATIC = Path(__file__).with_name("static")


class PageFiles:
    def __init__(self) -> None:
        self.routes = [web.get("/", self._page), web.static("/static", STATIC)]

    async def _page(self, _request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")
