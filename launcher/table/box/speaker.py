"""Whether the box has a speaker that plays, so that the page can say where a sound will be heard."""

import asyncio
from enum import StrEnum

from launcher.sounds.presence import is_played
from launcher.table.box.computer import Computer
from launcher.table.box.part import Part
from launcher.table.match.table import Table
from launcher.table.strict_json import Json

LOOK_EVERY = 1  # seconds


class Found(StrEnum):
    NONE = "none"  # `launcher sounds` does not run
    UNPLUGGED = "unplugged"  # it runs, and plays on whatever the Pi's own outputs lead to
    PLAYING = "playing"


class Speaker(Part):
    def __init__(self, table: Table, computer: Computer) -> None:
        self._table, self._computer = table, computer
        self._found = Found.NONE

    def view(self) -> Json:
        return {"speaker": self._found}

    async def run(self) -> None:
        while True:
            if (found := await asyncio.to_thread(self._look)) is not self._found:
                self._found = found
                self._table.wake()
            await asyncio.sleep(LOOK_EVERY)
            await self._table.until(lambda: self._table.watched.running)

    def _look(self) -> Found:
        if not is_played(self._table.soundtrack.pack):
            return Found.NONE
        return Found.PLAYING if self._computer.has_speaker() else Found.UNPLUGGED
