"""Listing, hearing, adding and removing a family's sounds, as the table page does."""

import errno
import stat
import subprocess

import pytest

from launcher.protocol.cues import Cue, CueName, Line
from launcher.sounds.library import MAX_BYTES, MAX_TITLE, Library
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


def made_by_ffmpeg(path, source):
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, path], check=True)
    return path.read_bytes()


@pytest.mark.parametrize(("name", "rate"), [("a.m4a", 44100), ("a.m4a", 48000), ("a.aac", 8000)])
def test_an_m4a_of_exactly_10_seconds(tmp_path, pack, name, rate):
    added = Library(pack).add("press", made_by_ffmpeg(tmp_path / name, f"sine=700:r={rate}:d=10"))
    assert added.seconds == pytest.approx(10, abs=0.15)
    assert pack.read_folder() == []


@pytest.mark.parametrize("noise", ["white:a=0.0006", "pink:a=0.002", "brown:a=0.002", "pink:a=0.01"])
def test_4_seconds_of_room_noise(tmp_path, pack, noise):
    with pytest.raises(SoundError, match="is silent"):
        Library(pack).add("press", made_by_ffmpeg(tmp_path / "a.wav", f"anoisesrc=d=4:seed=1:c={noise}"))


def test_a_whisper_in_a_quiet_room_is_not_silent(tmp_path, pack):
    whisper = tone_file(tmp_path / "a.wav", 700, 0.3, effects="gain -52 pad 0.5 0.5").read_bytes()
    assert Library(pack).add("press", whisper).seconds == pytest.approx(0.8, abs=0.05)


def test_14_seconds_whose_sound_starts_at_11(tmp_path, pack):
    with pytest.raises(SoundError, match="too long"):
        Library(pack).add("press", tone_file(tmp_path / "a.wav", 700, 3, effects="pad 11").read_bytes())


def test_a_recording_keeps_a_name_that_a_person_can_recognise(tmp_path, pack):
    library = Library(pack)
    sound = library.add("blank", tone_file(tmp_path / "phone", 700).read_bytes(), "Grandpa's groan")
    assert sound.title == "Grandpa's groan"
    for typed, kept in [
        ("../jam (50%2F50).mp3", "../jam (50%2F50).mp3"),
        (" two\nlines\0", "two lines"),
        ("🎉" * 300, "🎉" * MAX_TITLE),
        ("", ""),
    ]:
        library.rename("blank", sound.id, typed)
        [[slot, [sound]]] = own(library).items()
        assert (slot, sound.title, len([*pack.folder.iterdir()])) == ("blank", kept, 1)


def test_older_recordings_are_listed_and_can_be_named(tmp_path, pack):
    pack.folder.mkdir()
    for name in ("press 1760000000000000000.wav", "cards (Dad).wav"):  # by 0.2.0's page, and by hand
        tone_file(pack.folder / name, 700)
    pack.read_folder()
    library = Library(pack)
    assert [own(library)[slot][0].title for slot in ("press", "few")] == ["", "cards (Dad)"]
    library.rename("few", own(library)["few"][0].id, "Pile of Dad's")
    assert [own(library)[slot][0].title for slot in ("few", "pile")] == ["Pile of Dad's"] * 2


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
