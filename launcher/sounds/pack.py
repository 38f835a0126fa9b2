"""A sound pack: a family's folder of recordings, with the built-in sound for any cue or line that has none."""

import os
import random
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from launcher.common.text import masked
from launcher.protocol.cues import WINDUP_OVER, CueName, Line, Signal
from launcher.sounds.builtin import builtin_sound
from launcher.sounds.recording import MAX_SECONDS, RecordingError, read_recording, require_ffmpeg
from launcher.sounds.sound import RATE, Sound, SoundError, Track

MAX_MINUTES = 15  # 43 MB of memory
LOOK_EVERY = 0.5  # seconds between two looks at the folder
CARDS = "cards"  # stands in for whichever of "few" and "pile" has no file
NAMES = [*CueName, CARDS, *Line]  # what a file can be named for
NOT_MEANT = (".txt", ".md", ".db", ".ini")  # notes, and what Windows leaves in a folder

Version = tuple[int, int, int] | None  # of a file, which is read again when this changes


@dataclass(frozen=True)
class PackFile:
    """A file in the folder, as it was last read."""

    name: str  # one of NAMES
    version: Version
    sound: "Sound | None"
    problem: SoundError | None


class Pack:
    """Any thread may pick from it while another reads the folder."""

    def __init__(self, folder: Path | None = None, *, optional: bool = False) -> None:
        """An `optional` folder may be missing or empty without a word."""
        self.folder = folder
        self.revision = 0  # goes up with each change of its files
        self.was_read = threading.Event()
        self.optional = optional
        self._files: dict[Path, PackFile] = {}  # replaced and never changed, so that picking needs no lock
        self._reading = threading.Lock()
        self._played: dict[str, list[Path]] = {name: [] for name in NAMES}  # in this round, newest last

    # Playing

    @property
    def sounds(self) -> dict[Path, Sound]:
        """All of the family's sounds, by file."""
        return {path: file.sound for path, file in self._files.items() if file.sound}

    def own(self, name: str) -> dict[Path, Sound]:
        """The family's sounds for a cue or a line, by file."""
        found = {path: file.sound for path, file in self._files.items() if file.name == name and file.sound}
        return (
            self.own(CARDS)
            if not found and name in (CueName.FEW, CueName.PILE)
            else dict(sorted(found.items()))
        )

    def choices(self, signal: Signal) -> list[Sound]:
        """Never empty. The family's own sounds are the same at every level."""
        return list(self.own(name_of(signal)).values()) or [builtin_sound(signal)]

    def pick_own(self, name: str) -> tuple[int, "Sound | None"]:
        """One of the family's sounds at random, and its place in `own`. None plays again until all have."""
        if not (own := self.own(name)):
            return 0, None
        played = self._played[CARDS if own.keys() == self.own(CARDS).keys() else name]
        fresh = [path for path in own if path not in played]
        if not fresh:
            fresh = [path for path in own if path != played[-1]] or list(own)
            played.clear()
        played.append(random.choice(fresh))
        return list(own).index(played[-1]), own[played[-1]]

    def pick(self, signal: Signal) -> Sound:
        return (signal != WINDUP_OVER and self.pick_own(name_of(signal))[1]) or builtin_sound(signal)

    # Reading

    @contextmanager
    def watched(self, say: Callable[[str], None]) -> Iterator[None]:
        """Follow the folder from another thread, which tells `say` of each new problem. Leaving never waits."""
        left = threading.Event()

        def watch() -> None:
            told: list[str] = []
            while not left.is_set():
                problems = [str(problem) for problem in self.read_folder()]
                for problem in problems:
                    if problem not in told:
                        say(problem)
                told = problems
                self.was_read.set()
                left.wait(LOOK_EVERY)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            left.set()

    def named_files(self) -> dict[Path, str]:
        """What each file in the folder is named for, whether or not it has been read."""
        return _sort_files(self.folder, self.optional)[0] if self.folder else {}

    def read_folder(self) -> list[SoundError]:
        """Take up the files that came, changed or went. Returns all that is wrong now."""
        if self.folder is None:
            return []
        with self._reading:
            names, problems = _sort_files(self.folder, self.optional)
            self._publish({path: file for path, file in self._files.items() if path in names})
            try:
                self._read_files(names)
            except SoundError as problem:
                problems.append(problem)
            return problems + [file.problem for file in self._files.values() if file.problem]

    @property
    def full(self) -> bool:
        return sum(map(len, self.sounds.values())) >= MAX_MINUTES * 60 * RATE

    def _read_files(self, names: dict[Path, str]) -> None:
        versions = {path: _version(path) for path in names}
        unread = [
            path for path in names if path not in self._files or self._files[path].version != versions[path]
        ]
        for done, path in enumerate(unread):
            require_ffmpeg()
            if self.full and path not in self._files:
                raise SoundError(
                    f"The pack holds over {MAX_MINUTES} minutes, so {len(unread) - done} of its files are left out.",
                    "Remove or shorten some.",
                )
            self._publish(self._files | {path: _read_file(path, names[path], versions[path])})

    def _publish(self, files: dict[Path, PackFile]) -> None:
        if files != self._files:
            self._files = files
            self.revision += 1


def name_of(signal: Signal) -> str:
    return signal if isinstance(signal, Line) else signal.name


def _read_file(path: Path, name: str, version: Version) -> PackFile:
    try:
        recording = read_recording(path, Track.of(name).value)
    except RecordingError as problem:
        return PackFile(name, version, None, _problem(path, problem.cause, problem.cure))
    long = _problem(path, f"is long, so only its first {MAX_SECONDS} seconds play.", "Trim it.")
    return PackFile(name, version, recording.sound, long if recording.shortened else None)


def _version(path: Path) -> Version:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_ctime_ns


def _sort_files(folder: Path, optional: bool) -> tuple[dict[Path, str], list[SoundError]]:
    """What each file is named for, and the problems. The cues take turns, so that each soon has a sound."""
    try:
        files = [(path, name) for path, name in _files(folder) if path.suffix.lower() not in NOT_MEANT]
    except OSError as problem:
        cause = f"can't be read ({problem.strerror}), so the built-in sounds play."
        cure = "Set sound.pack to a folder of recordings that everyone may read."
        return {}, [] if optional and isinstance(problem, FileNotFoundError) else [
            _problem(folder, cause, cure)
        ]
    found: dict[str, list[tuple[Path, str]]] = {name: [] for name in NAMES}
    problems = []
    for path, name in files:
        if os.path.isdir(path):
            problems.append(
                _problem(path, "is a folder that is closed, or too deep.", f"Move its files to {folder}.")
            )
        elif name:
            found[name].append((path, name))
        else:
            problems.append(
                _problem(path, "is named for no cue.", f"Start its name with one of: {', '.join(NAMES)}.")
            )
    if not (files or optional):
        cause = "holds no recordings, so the built-in sounds play."
        problems.append(_problem(folder, cause, "Add some, such as press.wav."))
    return dict(file for turn in zip_longest(*found.values()) for file in turn if file), problems


def _files(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """The files in the folder, and those one level down, where the subfolder may name the cue."""
    for path in _visible(folder):
        if os.path.isdir(path) and os.access(path, os.R_OK):
            yield from ((file, _cue_name(path.name) or _cue_name(file.stem)) for file in _visible(path))
        else:
            yield path, _cue_name(path.stem)


def _visible(folder: Path) -> list[Path]:
    """macOS leaves a "._" file beside each file that it copies, or in __MACOSX."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _cue_name(text: str) -> str | None:
    """From the first words: "Press 2", "your_press", "03 blank (Dad)", "cards-pile", "Wind up"."""
    words = "-".join(re.findall(r"[^\W\d_]+", text.lower())) + "-"
    words = re.sub(r"^(cards-)?(a-)?(?=few-|pile-)", "", words)
    words = words.replace("yourpress", "your-press").replace("wind-up", "windup")
    return next((name for name in NAMES if words.startswith(f"{name}-")), None)


def _problem(path: Path, cause: str, cure: str | None) -> SoundError:
    return SoundError(f"{masked(str(path))} {cause}", cure)  # a name may hold a line end
