"""The launcher's sounds, for the phones that switch them on. The spoken lines are for the speaker alone."""

import asyncio
import hashlib
import sys
from typing import NamedTuple

from launcher.client import Event, Status
from launcher.protocol.cues import EVERY_CUE, WINDUP, Cue, CueReader, Signal
from launcher.sounds.pack import Pack
from launcher.sounds.sound import Sound, Track, sustained
from launcher.table import clock


class Cued(NamedTuple):
    cue: Cue
    at: float  # on the table's clock
    lot: int  # picks among the cue's sounds, so that every phone plays the same one
    revision: int  # of the pack: when it changes, a phone asks for the files' names again


class Soundtrack:
    def __init__(self, pack: Pack) -> None:
        self.newest: dict[Track, Cued] = {}  # a new sound cuts off the one on its own track
        self.files: dict[str, Sound] = {}  # by name; filled by `names`
        self.pack, self._reader = pack, CueReader()
        self._names: dict[Cue, list[str]] = {}
        self._named_revision: int | None = None
        self._naming = asyncio.Lock()

    def heard(self, event: Event) -> None:
        self._play_cues(self._reader.read(event.name, event.fields))

    def heard_status(self, status: Status) -> None:
        """No event tells how things stood when the table began to listen."""
        self._play_cues(self._reader.read("status", status.fields))

    def _play_cues(self, signals: list[Signal]) -> None:
        for signal in signals:
            if isinstance(signal, Cue):
                self.play(signal)

    def play(self, cue: Cue) -> None:
        """The end of a wind-up has no files, so a phone only stops what it plays."""
        lot = self.pack.pick_own(cue.name)[0] if cue in EVERY_CUE else 0
        self.newest[Track.of(cue.name)] = Cued(cue, clock.now(), lot, self.pack.revision)

    async def run(self) -> None:
        """Follow the family's own files, and name those that can't be played."""
        with self.pack.watched(lambda problem: print(problem, file=sys.stderr)):
            await asyncio.Future()

    async def names(self) -> dict[Cue, list[str]]:
        """The files of each cue. The built-in sounds are made only now, as that takes a small Pi a while."""
        async with self._naming:
            if self._named_revision != (revision := self.pack.revision):
                self._names, self.files = await asyncio.to_thread(self._name_all)
                self._named_revision = revision
        return self._names

    def _name_all(self) -> tuple[dict[Cue, list[str]], dict[str, Sound]]:
        """By content, so that a phone fetches a sound once, however many cues share it."""
        names: dict[Cue, list[str]] = {cue: [] for cue in EVERY_CUE}
        files = {}
        for cue in EVERY_CUE:
            for sound in self.pack.choices(cue):
                whole = sustained(sound) if cue == WINDUP else sound
                name = f"{hashlib.sha256(whole).hexdigest()[:16]}.wav"
                names[cue].append(name)
                files[name] = whole
        return names, files
