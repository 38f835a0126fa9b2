"""The family's own sounds, over HTTP."""

import asyncio
from dataclasses import asdict

from aiohttp import web

from launcher.sounds.library import LIMITS, MAX_BYTES, MAX_TITLE, Library
from launcher.table.box.part import Part
from launcher.table.box.upload import receive
from launcher.table.match.table import Table
from launcher.table.names import tidy
from launcher.table.strict_json import Json


class SoundRoutes(Part):
    def __init__(self, table: Table) -> None:
        self._table, self._library = table, Library(table.soundtrack.pack)
        self._adding = asyncio.Lock()  # a Pi Zero has the memory for one upload, and the time for one ffmpeg
        self.routes = [
            web.get("/sounds", self.slots),
            web.get("/sounds/{slot}", self.listen),
            web.post("/sounds/{slot}", self.add),
            web.get("/sounds/{slot}/{id}", self.listen),
            web.patch("/sounds/{slot}/{id}", self.rename),
            web.delete("/sounds/{slot}/{id}", self.remove),
        ]

    def view(self) -> Json:
        return {"sounds_revision": self._table.soundtrack.pack.revision}

    async def slots(self, _request: web.Request) -> web.Response:
        slots = [asdict(slot) for slot in self._library.slots()]
        return web.json_response(
            {"slots": slots, "limits": LIMITS, "max_bytes": MAX_BYTES, "max_title": MAX_TITLE}
        )

    async def listen(self, request: web.Request) -> web.Response:
        named = request.match_info
        wav = await asyncio.to_thread(self._library.listen, named["slot"], named.get("id"))
        return web.Response(body=wav, content_type="audio/wav")

    async def add(self, request: web.Request) -> web.Response:
        async with self._adding:
            upload = await receive(request, MAX_BYTES, LIMITS)
            sound = await asyncio.to_thread(
                self._library.add, request.match_info["slot"], upload, _title(request)
            )
        self._table.wake()
        return web.json_response(asdict(sound))

    async def rename(self, request: web.Request) -> web.Response:
        named = request.match_info
        await asyncio.to_thread(self._library.rename, named["slot"], named["id"], _title(request))
        self._table.wake()
        return web.Response(status=204)

    async def remove(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(self._library.remove, request.match_info["slot"], request.match_info["id"])
        self._table.wake()
        return web.Response(status=204)


def _title(request: web.Request) -> str:
    return tidy(request.query.get("title", ""))
