"""A copy of the family's things, as a zip: `launcher-copy.json`, and a WAV file for each recording.

docs/parents.md describes it. Members have plain names of ours, and titles are in the JSON, because programs that
pack a folder again disagree on other letters. Nothing is ever unpacked under a name that the zip gives.
"""

import io
import json
import wave
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal

from launcher import __version__
from launcher.common.errors import CurableError
from launcher.sounds.pack import MAX_MINUTES, NAMES
from launcher.sounds.recording import MAX_SECONDS
from launcher.sounds.sound import RATE
from launcher.table.match.export import Matches, read_matches, write_matches
from launcher.table.strict_json import exactly, read, strict_converter

FORMAT = 1
CONTENTS = "launcher-copy.json"
MAX_MEGABYTES = 64  # packed or unpacked. A full sound pack has 43.
MAX_BYTES = MAX_MEGABYTES * 10**6
MAX_CONTENTS_BYTES = 4 * 10**6  # some 20,000 matches. Reading JSON can take 25 times its size.
MAX_RECORDINGS = 2000
MAX_MEMBERS = 3 * MAX_RECORDINGS  # a Mac adds one for each file
MAX_WAV_BYTES = 2 * RATE * MAX_SECONDS + 1000
MAX_SOUND_SECONDS = MAX_MINUTES * 60 + MAX_SECONDS  # a pack takes recordings until it is full
MEMBER_MARK = b"PK\x01\x02"  # begins each entry of a zip's directory
LIMITS = f"A copy may have {MAX_MEGABYTES} MB."
UNCHANGED = "Nothing was changed."

_converter = strict_converter()


class Foreign(CurableError):
    def __init__(self) -> None:
        super().__init__(
            "That is not a copy of a launcher's things.",
            f"{UNCHANGED} Choose the zip file whose name begins with launcher-copy.",
        )


class Damaged(CurableError):
    def __init__(self) -> None:
        super().__init__("That copy is damaged.", f"{UNCHANGED} Try another copy.")


class TooRecent(CurableError):
    def __init__(self) -> None:
        super().__init__(
            "That copy is from a newer version.", f"{UNCHANGED} Ask whoever built the launcher to upgrade it."
        )


class TooLarge(CurableError):
    def __init__(self) -> None:
        super().__init__("That copy holds more than a launcher can keep.", UNCHANGED)


@dataclass(frozen=True)
class Settings:
    volume: int
    mode: Literal["plain", "game"]
    odds: str
    speed_percent: int | None  # None is as fast as the maker allows, which may differ on the next launcher


@dataclass(frozen=True)
class Recording:
    name: str  # of its cue or line
    title: str
    wav: bytes


@dataclass(frozen=True)
class Backup:
    matches: Matches
    recordings: list[Recording]
    settings: Settings | None  # None if the launcher was not answering


@dataclass(frozen=True)
class _Listed:
    name: str
    title: str
    file: str


def pack(backup: Backup) -> bytes:
    """Raises CurableError sooner than make a copy that would be refused."""
    files = {f"recordings/{one.name}-{n}.wav": one for n, one in enumerate(backup.recordings, 1)}
    contents = {
        "format": FORMAT,
        "version": __version__,
        "settings": backup.settings and asdict(backup.settings),
        "recordings": [asdict(_Listed(one.name, one.title, file)) for file, one in files.items()],
        "matches": write_matches(backup.matches),
    }
    text = json.dumps(contents, separators=(",", ":")).encode()
    if len(text) > MAX_CONTENTS_BYTES:
        raise CurableError("There are too many matches for one copy.", "Remove some past matches.")
    if is_too_much(backup.recordings):
        raise CurableError("There are too many recordings for one copy.", "Remove some.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(CONTENTS, text, zipfile.ZIP_DEFLATED, compresslevel=3)
        for file, one in files.items():
            archive.writestr(file, one.wav)  # sound hardly shrinks, and a small Pi would take long to try
    return packed.getvalue()


def unpack(data: bytes) -> Backup:
    """Raises one of this file's errors. What it returns has been checked whole."""
    if not data.startswith(b"PK"):
        raise Foreign
    if data.count(MEMBER_MARK) > MAX_MEMBERS:  # before zipfile makes an object of each
        raise Foreign
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read_archive(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, RuntimeError, OverflowError):
        raise Damaged from None


def _read_archive(archive: zipfile.ZipFile) -> Backup:
    """One that was unpacked and packed again may have a folder round it, and files that its system added."""
    members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    found = [path for path in members if path.rpartition("/")[2] == CONTENTS]
    if len(found) != 1:
        raise Foreign

    def member(file: str, max_bytes: int) -> bytes:
        info = members[found[0].removesuffix(CONTENTS) + file]
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile sets no bound on what the other methods unpack.
            raise CurableError(
                "That copy was packed again with a password, or in an unusual way.",
                f"{UNCHANGED} Unpack it, and pack it as a plain zip.",
            )
        if info.file_size > max_bytes:
            raise TooLarge
        with archive.open(info) as opened:
            return opened.read(max_bytes + 1)

    contents = exactly(json.loads(member(CONTENTS, MAX_CONTENTS_BYTES)), dict)
    if exactly(contents["format"], int) > FORMAT:
        raise TooRecent
    settings = None if contents["settings"] is None else read(_converter, contents["settings"], Settings)
    if contents["format"] < 1 or (settings and not 0 <= settings.volume <= 100):
        raise Damaged
    if len(exactly(contents["recordings"], list)) > MAX_RECORDINGS:
        raise TooLarge
    recordings, room = [], MAX_BYTES
    for listed in read(_converter, contents["recordings"], list[_Listed]):
        wav = member(listed.file, min(MAX_WAV_BYTES, room))
        if listed.name not in NAMES or not seconds_of(wav):
            raise Damaged
        recordings.append(Recording(listed.name, listed.title, wav))
        room -= len(wav)
    return Backup(read_matches(contents["matches"]), recordings, settings)


def is_too_much(recordings: list[Recording]) -> bool:
    return (
        len(recordings) > MAX_RECORDINGS or sum(seconds_of(one.wav) for one in recordings) > MAX_SOUND_SECONDS
    )


def seconds_of(wav: bytes) -> float:
    """0 unless it is a whole WAV file in the one form that our sounds take."""
    with suppress(wave.Error, EOFError, RuntimeError), wave.open(io.BytesIO(wav)) as reader:
        frames: int = reader.getnframes()
        ours = reader.getparams()[:3] == (1, 2, RATE) and frames <= MAX_SECONDS * RATE
        if ours and len(wav) <= MAX_WAV_BYTES and len(reader.readframes(frames)) == 2 * frames:
            return frames / RATE
    return 0
