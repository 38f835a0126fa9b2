"""Downloading a copy of the family's things, and taking one back.

Taking one back removes nothing. The whole file is checked first, and then each thing that is missing here is added
in one step. So a power cut loses nothing, and taking the same copy again finishes the job.
"""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from launcher.client import LauncherError
from launcher.common.errors import CurableError
from launcher.common.text import count
from launcher.protocol.cures import ASK_THE_MAKER
from launcher.sounds.library import Library, title_of
from launcher.sounds.pack import MAX_MINUTES, Pack
from launcher.sounds.sound import to_wav
from launcher.table.box import backup_file, settings
from launcher.table.box.backup_file import UNCHANGED, Backup, Recording, Settings
from launcher.table.box.part import Part
from launcher.table.box.upload import receive
from launcher.table.match.export import InPlay, matches_of, take_back
from launcher.table.match.table import Table
from launcher.table.names import tidy
from launcher.table.strict_json import Json

log = logging.getLogger(__name__)

BAD_CARD = "The launcher's SD card is full or failing."
OF_MATCH_IN_PLAY = {
    InPlay.NOTHING_NEW: [],
    InPlay.TAKEN: ["The match that was being played is back."],
    InPlay.LEFT: [
        "The copy's unfinished match was left out, as another is being played here. "
        "To have it, start a new match, and take the copy back again."
    ],
}


class BackupRoutes(Part):
    def __init__(self, table: Table) -> None:
        self._table, self._pack = table, table.soundtrack.pack
        self._busy = asyncio.Lock()  # a Pi Zero has the memory for one copy
        self.routes = [web.post("/backup", self._download), web.post("/restore", self._take_back)]

    def view(self) -> Json:
        return {"backup_megabytes": backup_file.MAX_MEGABYTES}

    async def _download(self, _request: web.Request) -> web.Response:
        async with self._busy:
            try:
                recordings = await asyncio.to_thread(_recordings_in, self._pack)
            except OSError as error:
                log.warning("A recording can't be copied: %s", error.strerror)
                raise CurableError("A recording can't be read, so no copy was made.", ASK_THE_MAKER) from None
            backup = Backup(matches_of(self._table), recordings, await self._settings())
            packed = await asyncio.to_thread(backup_file.pack, backup)
        saved_as = 'attachment; filename="launcher-copy.zip"'  # the page adds the date: a Pi has no clock
        return web.Response(
            body=packed, content_type="application/zip", headers={"Content-Disposition": saved_as}
        )

    async def _settings(self) -> Settings | None:
        try:
            status = await self._table.connection.ask(lambda launcher: launcher.status())
        except LauncherError:
            return None
        slowed = status.speed < status.max_speed
        return Settings(
            status.volume, status.mode, status.odds, round(status.speed * 100) if slowed else None
        )

    async def _take_back(self, request: web.Request) -> web.Response:
        async with self._busy:
            backup = await asyncio.to_thread(
                backup_file.unpack, await receive(request, backup_file.MAX_BYTES, backup_file.LIMITS)
            )
            if self._table.file.failing:
                raise CurableError(BAD_CARD, f"{UNCHANGED} {ASK_THE_MAKER}")
            recordings = await asyncio.to_thread(self._store_missing, backup.recordings)
            matches, in_play = take_back(self._table, backup.matches)
            await self._table.on_disk()
            said = [_in_words(matches, recordings, in_play), *OF_MATCH_IN_PLAY[in_play]]
            if self._table.file.failing:
                said.append(f"{BAD_CARD} The matches are not saved yet, so keep the copy.")
            said += await self._apply(backup.settings)
        return web.json_response({"said": said})

    def _store_missing(self, recordings: list[Recording]) -> int:
        """All of them or none. Returns how many they were."""
        stored: list[Path] = []
        try:
            library = Library(self._pack)
            for one in self._missing(recordings):
                stored.append(library.store(one.name, tidy(one.title), one.wav))
        except OSError as error:
            log.warning("A copy's recordings can't be stored: %s", error.strerror)
            for path in stored:
                with suppress(OSError):
                    path.unlink()
            raise CurableError(BAD_CARD, f"{UNCHANGED} {ASK_THE_MAKER}") from None
        return len(stored)

    def _missing(self, recordings: list[Recording]) -> list[Recording]:
        here = _recordings_in(self._pack)
        known = {(one.name, one.wav) for one in here}
        missing = [one for one in recordings if (one.name, one.wav) not in known]
        if missing and backup_file.is_too_much([*here, *missing]):
            raise CurableError(
                f"With that copy, your sounds would last over {MAX_MINUTES} minutes.",
                f"{UNCHANGED} Remove some first.",
            )
        return missing

    async def _apply(self, wanted: Settings | None) -> list[str]:
        """The maker of this launcher has the last word on its odds and its speed."""
        if not wanted:
            return ["The copy holds no settings."]
        connection, said = self._table.connection, []
        try:
            status = await connection.ask(lambda launcher: launcher.status())
            speeds = settings.speeds(status)
            speed = speeds.get(wanted.speed_percent or max(speeds))
            odds = wanted.odds if wanted.odds in status.profiles else None
            saved = await connection.ask(
                lambda launcher: launcher.set(
                    odds=odds, volume=wanted.volume, mode=wanted.mode, speed=speed, save=True
                )
            )
        except LauncherError:
            return ["The settings are not back, as the launcher does not answer. Try again once it does."]
        said.append("The settings are back." if saved else settings.NOT_SAVED)
        if odds is None:
            said.append("This launcher lacks the copy's odds, so it keeps its own.")
        if speed is None:
            said.append("This launcher does not offer the copy's speed, so it keeps its own.")
        return said


def _recordings_in(pack: Pack) -> list[Recording]:
    """One that the page added is copied as it is. Any other is copied as it plays, with no picture and no tags."""
    found, was_read = [], False
    for path, name in sorted(pack.named_files().items()):
        wav = b""
        with suppress(FileNotFoundError):  # it has just been removed
            if path.is_file() and path.stat().st_size <= backup_file.MAX_WAV_BYTES:
                wav = path.read_bytes()
        if not backup_file.seconds_of(wav):
            if not was_read:  # a small Pi may still be reading them, minutes after it was switched on
                pack.read_folder()
                was_read = True
            wav = to_wav(sound) if (sound := pack.sounds.get(path)) else b""
        if wav:
            found.append(Recording(name, title_of(path), wav))
    return found


def _in_words(matches: int, recordings: int, in_play: InPlay) -> str:
    if not (matches or recordings) and in_play is not InPlay.TAKEN:
        return "It held no match or recording that was not here already."
    return f"Added {matches} past match{'' if matches == 1 else 'es'} and {count(recordings, 'recording')}."
