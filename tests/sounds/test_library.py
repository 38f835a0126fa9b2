"""Listing, hearing, adding and removing a family's sounds, as the table page does."""

import errno
import stat

import pytest

from launcher.protocol.cues import Cue, CueName, Line
from launcher.sounds.library import MAX_BYTES, Library
from launcher.sounds.pack import Pack
from launcher.sounds.sound import SoundError, to_wav
from tests.support.audio import share, tone_file


@pytest.fixture
def pack(tmp_path):
    return Pack(tmp_path / "sounds", optional=True)


def own(library):
    return {slot.name: slot.sounds for slot in library.slots() if slot.sounds}


def test_every_cue_and_line_is_listed_and_can_be_heard(pack):
    library = Library(pack)
    assert [slot.name for slot in library.slots()] == [*CueName, *Line]
    assert all(slot.label and library.listen(slot.name).startswith(b"RIFF") for slot in library.slots())


@pytest.mark.parametrize(("slot", "signal"), [("your-press", Cue(CueName.YOUR_PRESS)), ("say-jam", Line.JAM)])
def test_a_recording_is_added_heard_and_removed(tmp_path, pack, slot, signal):
    library = Library(pack)
    added = library.add(slot, tone_file(tmp_path / "phone", 700, 0.3).read_bytes())
    assert own(library) == {slot: [added]}
    assert share(pack.pick(signal), 700) > 0.95
    assert library.listen(slot, added.id) == to_wav(pack.pick(signal))
    [stored] = pack.folder.iterdir()
    assert stat.S_IMODE(stored.stat().st_mode) == 0o644
    library.remove(slot, added.id)
    assert (own(library), list(pack.folder.iterdir())) == ({}, [])
    with pytest.raises(SoundError, match="no longer there"):
        library.remove(slot, added.id)


@pytest.mark.parametrize(
    ("slot", "make", "words"),
    [
        ("press", lambda path: bytes(MAX_BYTES + 1), "too large.*25 MB"),
        ("press", lambda path: tone_file(path, 700, 10.5).read_bytes(), "too long.*10 seconds"),
        ("press", lambda path: b"Dear diary", "That file holds no sound"),
        ("press", lambda path: b"", "That file is empty"),
        ("../press", lambda path: tone_file(path, 700).read_bytes(), "no such sound"),
    ],
)
def test_a_refusal_is_in_words_and_stores_nothing(tmp_path, pack, slot, make, words):
    with pytest.raises(SoundError, match=words):
        Library(pack).add(slot, make(tmp_path / "phone"))
    assert {path.name for path in tmp_path.iterdir()} <= {"phone"}


def refusal(pack, upload):
    with pytest.raises(SoundError, match="whoever built it") as refused:
        Library(pack).add("press", upload)
    return str(refused.value)


def test_a_folder_that_cannot_be_written_is_named_to_the_maker_and_not_to_the_parent(tmp_path, pack, caplog):
    pack.folder.touch()
    assert str(pack.folder) not in refusal(pack, tone_file(tmp_path / "phone", 700).read_bytes())
    assert str(pack.folder) in caplog.text


def test_a_full_disk_is_called_a_memory_card(tmp_path, pack, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("launcher.sounds.library.write_atomically", full)
    assert "memory card is full" in refusal(pack, tone_file(tmp_path / "phone", 700).read_bytes())


def test_with_no_ffmpeg_only_the_maker_is_given_a_command(tmp_path, pack, monkeypatch, caplog):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "sudo" not in refusal(pack, b"RIFF")
    assert "apt install ffmpeg" in caplog.text
