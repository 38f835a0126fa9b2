"""A family's own sounds as a page shows them: list, listen, add, rename and remove.

Each refusal is a `SoundError` in a parent's words. All but `slots` can take seconds on a small Pi, so
call them from a thread.
"""

import errno
import hashlib
import logging
import os
import re
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from launcher.common.files import write_atomically
from launcher.protocol.cues import LEVELS, MEANINGS, WORDS, Cue, Line, Signal
from launcher.protocol.cures import ASK_THE_MAKER
from launcher.sounds.builtin import builtin_sound
from launcher.sounds.pack import MAX_MINUTES, Pack, name_of
from launcher.sounds.recording import MAX_SECONDS, RecordingError, read_recording, require_ffmpeg
from launcher.sounds.sound import RATE, Sound, SoundError, Track, to_wav

log = logging.getLogger(__name__)

MAX_MEGABYTES = 25  # ten seconds of a phone's video
MAX_BYTES = MAX_MEGABYTES * 10**6
LIMITS = f"A recording may last {MAX_SECONDS} seconds, and its file may have {MAX_MEGABYTES} MB."
MAX_TITLE = 50  # characters, which at four bytes each still fit a file's name
# The name of a file that we made. Its title is optional, and up to 0.2.0 it had no "added".
OUR_STEM = re.compile(r"[a-z-]+ (?:added )?(?P<when>\d{15,20})(?: \((?P<title>.*)\))?")
SIGNALS: dict[str, Signal] = {
    name_of(signal): signal for signal in (*(Cue(name, LEVELS[name][0]) for name in MEANINGS), *Line)
}


@dataclass(frozen=True)
class OwnSound:
    id: str
    title: str  # empty if it has none
    seconds: float


@dataclass(frozen=True)
class Slot:
    """A cue or a line, with the family's sounds for it. With none, the built-in one plays."""

    name: str
    label: str
    spoken: bool
    sounds: list[OwnSound]


class Library:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def slots(self) -> list[Slot]:
        return [
            Slot(
                name=str(name),
                label=WORDS[signal] if isinstance(signal, Line) else MEANINGS[signal.name],
                spoken=isinstance(signal, Line),
                sounds=[_describe(path, sound) for path, sound in self._pack.own(name).items()],
            )
            for name, signal in SIGNALS.items()
        ]

    def listen(self, slot: str, sound_id: str | None = None) -> bytes:
        """A WAV file of one of the slot's sounds. With no id, of its built-in one."""
        return to_wav(self._find(slot, sound_id)[1] if sound_id else builtin_sound(_signal(slot)))

    def add(self, slot: str, upload: bytes, title: str = "") -> OwnSound:
        """Only the sound and the title are kept: no picture, and no tag that tells where it was made."""
        name = name_of(_signal(slot))
        if len(upload) > MAX_BYTES:
            raise SoundError("That file is too large.", LIMITS)
        if self._pack.full:
            raise SoundError(f"Your sounds already last {MAX_MINUTES} minutes in all.", "Remove some first.")
        with self._writing():
            sound = _read_upload(upload, Track.of(name))
            path = self.store(name, title, to_wav(sound))
        return _describe(path, sound)

    def store(self, name: str, title: str, wav: bytes) -> Path:
        """Keep a WAV file as it is. Raises OSError."""
        if (folder := self._pack.folder) is None:
            raise SoundError("This launcher has no place for your own sounds.", ASK_THE_MAKER)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{_stem(name, title)}.wav"
        write_atomically(path, wav, mode=0o644)  # the speaker's service is another user
        return path

    def rename(self, slot: str, sound_id: str, title: str) -> None:
        path = self._find(slot, sound_id)[0]
        name, ours = self._pack.named_files().get(path, slot), OUR_STEM.fullmatch(path.stem)
        with self._writing():
            path.rename(path.with_stem(_stem(name, title, ours["when"] if ours else None)))

    def remove(self, slot: str, sound_id: str) -> None:
        with self._writing():
            self._find(slot, sound_id)[0].unlink(missing_ok=True)

    def _find(self, slot: str, sound_id: str) -> tuple[Path, Sound]:
        for path, sound in self._pack.own(slot).items():
            if _id(path) == sound_id:
                return path, sound
        raise SoundError("That recording is no longer there.")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as problem:
            log.warning("The sounds in %s can't be changed (%s).", self._pack.folder, problem.strerror)
            if problem.errno == errno.ENOSPC:
                raise SoundError("The launcher's memory card is full.", ASK_THE_MAKER) from None
            raise SoundError("This launcher's sounds can't be changed from a phone.", ASK_THE_MAKER) from None
        self._pack.read_folder()


def _read_upload(upload: bytes, track: Track) -> Sound:
    try:
        require_ffmpeg()
    except SoundError as problem:
        log.warning("%s", problem)
        raise SoundError("The program that reads recordings is missing.", ASK_THE_MAKER) from None
    with tempfile.NamedTemporaryFile() as file:  # an M4A can't be read from a pipe, as its index comes last
        file.write(upload)
        file.flush()
        try:
            recording = read_recording(Path(file.name), track.value)
        except RecordingError as problem:
            raise SoundError(f"That file {problem.cause}", problem.cure) from None
    if recording.shortened:
        raise SoundError("That recording is too long.", LIMITS)
    return recording.sound


def _signal(slot: str) -> Signal:
    if slot not in SIGNALS:
        raise SoundError("The launcher has no such sound.")
    return SIGNALS[slot]


def title_of(path: Path) -> str:
    ours = OUR_STEM.fullmatch(path.stem)
    return _tidy(unquote(ours["title"] or "") if ours else path.stem)


def _stem(name: str, title: str, when: str | None = None) -> str:
    """The pack reads a name's first words, so "added" keeps a title from being taken for part of them."""
    safe = re.sub("[/%]", lambda found: quote(found[0], safe=""), _tidy(title))
    return f"{name} added {when or time.time_ns()}" + (f" ({safe})" if safe else "")


def _tidy(title: str) -> str:
    """On one line, and with nothing that a file's name or a log can't hold."""
    line = unicodedata.normalize("NFC", " ".join(title.split()))
    return "".join(letter for letter in line if unicodedata.category(letter) not in ("Cc", "Cs"))[
        :MAX_TITLE
    ].strip()


def _describe(path: Path, sound: Sound) -> OwnSound:
    return OwnSound(_id(path), title_of(path), len(sound) / RATE)


def _id(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
