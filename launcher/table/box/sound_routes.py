"""The family's own sounds, over HTTP. An upload is a bare body, so its file's name never reaches us."""

import asyncio
from dataclasses import asdict

from aiohttp import web

from launcher.sounds.library import LIMITS, MAX_BYTES, Library
from launcher.sounds.sound import SoundError
from launcher.table.box.part import Part
from launcher.table.match.strict_json import Json
from launcher.table.match.table import Table

STALLED_SECONDS = 20  # with no byte of an upload


class SoundRoutes(Part):
    def __init__(self, table: Table) -> None:
        self._table, self._library = table, Library(table.soundtrack.pack)
        self._adding = asyncio.Lock()  # a Pi Zero has the memory for one upload, and the time for one ffmpeg
        self.routes = [
            web.get("/sounds", self.slots),
            web.get("/sounds/{slot}", self.listen),
            web.post("/sounds/{slot}", self.add),
            web.get("/sounds/{slot}/{id}", self.listen),
            web.delete("/sounds/{slot}/{id}", self.remove),
        ]

    def view(self) -> Json:
        return {"sounds_edition": self._table.soundtrack.pack.revision}

    async def slots(self, _request: web.Request) -> web.Response:
        slots = [asdict(slot) for slot in self._library.slots()]
        return web.json_response({"slots": slots, "limits": LIMITS, "max_bytes": MAX_BYTES})

    async def listen(self, request: web.Request) -> web.Response:
        named = request.match_info
        wav = await asyncio.to_thread(self._library.listen, named["slot"], named.get("id"))
        return web.Response(body=wav, content_type="audio/wav")

    async def add(self, request: web.Request) -> web.Response:
        _check_size(request.content_length or 0)
        async with self._adding:
            upload = await _receive(request)
            sound = await asyncio.to_thread(self._library.add, request.match_info["slot"], upload)
        self._table.wake()
        return web.json_response(asdict(sound))

    async def remove(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(self._library.remove, request.match_info["slot"], request.match_info["id"])
        self._table.wake()
        return web.Response(status=204)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise SoundError("That file is too large.", LIMITS)


async def _receive(request: web.Request) -> bytes:
    """`request.read` would hold it to the limit for a tap."""
    upload = bytearray()
    try:
        while chunk := await asyncio.wait_for(request.content.readany(), STALLED_SECONDS):
            upload += chunk
            _check_size(len(upload))
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise SoundError(
            "The recording did not arrive whole.", "Check the Wi-Fi, and add it again."
        ) from None
    return bytes(upload)
