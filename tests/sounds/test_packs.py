"""The built-in sounds, and a family's folder as people really fill it. SoX writes the well-formed files."""

import io
import os
import wave
from array import array
from itertools import pairwise
from random import Random

import pytest

from launcher.protocol.cues import EVERY_CUE, LEVELS, WORDS, Cue, CueName, Line
from launcher.sounds import pack as packs
from launcher.sounds.pack import Pack
from launcher.sounds.recording import Recording
from launcher.sounds.sound import RATE, Track, to_wav
from tests.support.audio import decibels, hertz, peak, share, tone_file

BUILTIN = Pack()
PRESS, BLANK = Cue(CueName.PRESS), Cue(CueName.BLANK)


def builtin(name, level=1):
    return BUILTIN.pick(Cue(CueName(name), level))


def read(folder):
    pack = Pack(folder)
    return pack, list(map(str, pack.read_folder()))


@pytest.mark.parametrize("cue", EVERY_CUE, ids=lambda cue: f"{cue.name}-{cue.level}")
def test_a_builtin_sound_is_prompt_audible_and_clean(cue):
    sound = BUILTIN.pick(cue)
    assert 0 < peak(sound) <= Track.of(cue.name).value
    assert -21 < decibels(sound) < -12
    assert peak(sound[: RATE // 100]) > 0.05, "it begins within 10 ms"
    assert sound[0] == sound[-1] == 0, "or it would click"
    assert abs(sum(sound)) / len(sound) < 30, "no direct current"


@pytest.mark.parametrize("line", Line)
def test_a_line_is_short_and_as_loud_as_the_sounds(line):
    sound = BUILTIN.pick(line)
    assert 0.15 * len(WORDS[line].split()) < len(sound) / RATE < 3
    assert peak(sound) <= Track.of(line).value
    assert -21 < decibels(sound) < -12


def test_the_tracks_together_cannot_clip():
    assert sum(track.value for track in Track) < 1


def test_every_cue_and_level_sounds_different():
    assert len({BUILTIN.pick(cue).tobytes() for cue in EVERY_CUE}) == len(EVERY_CUE)


def test_a_sound_becomes_a_plain_wav_file():
    with wave.open(io.BytesIO(to_wav(builtin("winner")))) as file:
        assert file.getparams()[:3] == (1, 2, RATE)
        assert array("h", file.readframes(10**6)) == builtin("winner")


@pytest.mark.parametrize(
    ("name", "cues"),
    [
        ("press.wav", "press"),
        ("PRESS.WAV", "press"),
        ("press 2.wav", "press"),
        ("Press2.Wav", "press"),
        ("press.wav.wav", "press"),
        ("03 - Blank (Grandpa).wav", "blank"),
        ("jam copy.wave", "jam"),
        ("your press.wav", "your-press"),
        ("your_press-1.wav", "your-press"),
        ("YourPress.wav", "your-press"),
        ("cards.wav", "few pile"),
        ("cards-few.wav", "few"),
        ("a pile.wav", "pile"),
        ("Winner/Zoë sings.wav", "winner"),
        ("our sounds/empty.wav", "empty"),
    ],
)
def test_a_file_is_named_for_its_cue_and_the_rest_stay_built_in(tmp_path, monkeypatch, name, cues):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    monkeypatch.setattr(packs, "read_recording", lambda *_: Recording(array("h", [1]), shortened=False))
    pack, problems = read(tmp_path)
    assert problems == []
    firsts = [Cue(name, levels[0]) for name, levels in LEVELS.items()]
    assert [cue.name for cue in firsts if pack.pick(cue) != BUILTIN.pick(cue)] == cues.split()


def test_a_file_for_the_pile_comes_before_one_for_any_cards(tmp_path):
    tone_file(tmp_path / "cards.wav", 500)
    tone_file(tmp_path / "pile.wav", 900)
    pack, _ = read(tmp_path)
    assert [round(hertz(pack.pick(cue)), -2) for cue in (Cue(CueName.FEW), Cue(CueName.PILE, 9))] == [
        500,
        900,
    ]


@pytest.mark.parametrize("name", ["few", "cards"])
def test_no_recording_plays_twice_before_the_others_have(tmp_path, name):
    pitches = [500, 700, 900]
    for pitch in pitches:
        tone_file(tmp_path / f"{name} {pitch}.wav", pitch)
    pack, _ = read(tmp_path)
    cues = [Cue(CueName.FEW), Cue(CueName.PILE, 8) if name == "cards" else Cue(CueName.FEW, 5)]
    picks = [round(hertz(pack.pick(cues[n % 2])), -2) for n in range(150)]
    rounds = {tuple(picks[n : n + 3]) for n in range(0, 150, 3)}
    assert all(sorted(each) == pitches for each in rounds)
    assert len(rounds) > 2, "in a random order"
    assert all(a != b for a, b in pairwise(picks))


def test_a_pack_can_replace_any_line(tmp_path):
    tone_file(tmp_path / "Say jam (Dad).wav", 700)
    pack, _ = read(tmp_path)
    assert [each for each in (*EVERY_CUE, *Line) if pack.pick(each) != BUILTIN.pick(each)] == [Line.JAM]
    assert [packs._cue_name(name) for name in packs.NAMES] == packs.NAMES


def test_a_file_that_comes_changes_or_goes_is_taken_up_and_the_others_are_not_read_again(tmp_path):
    tone_file(tmp_path / "blank.wav", 500)
    pack, _ = read(tmp_path)
    blank = pack.pick(BLANK)
    for pitch in (700, 900):
        tone_file(tmp_path / "press.wav", pitch)
        pack.read_folder()
        assert share(pack.pick(PRESS), pitch) > 0.9
    (tmp_path / "press.wav").unlink()
    pack.read_folder()
    assert pack.pick(PRESS) == builtin("press")
    assert pack.pick(BLANK) is blank


def test_without_ffmpeg_it_says_so_once_and_reads_the_pack_when_it_comes(tmp_path, monkeypatch):
    for name in ("press.wav", "blank.wav"):
        tone_file(tmp_path / name, 700)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        pack, [problem] = read(tmp_path)
    assert "sudo apt install ffmpeg" in problem
    assert (pack.read_folder(), len(pack.sounds)) == ([], 2)


def test_what_a_computer_leaves_in_a_folder_is_passed_over(tmp_path):
    tone_file(tmp_path / "press.wav", 700)
    (tmp_path / "__MACOSX").mkdir()
    for name in ("._press.wav", ".DS_Store", "Thumbs.db", "notes.txt", "__MACOSX/press.wav"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    pack, problems = read(tmp_path)
    assert (list(pack.sounds), problems) == ([tmp_path / "press.wav"], [])


@pytest.mark.parametrize(
    ("name", "make", "cause", "cure"),
    [
        ("press.mp3", lambda path: path.write_bytes(b"ID3\4" + bytes(500)), "no sound", "Save it again"),
        ("press.xyz", lambda path: path.write_bytes(Random(1).randbytes(99)), "no sound", "Save it again"),
        ("IMG_0042.MOV", lambda path: path.touch(), "no cue", "press, blank, few, pile"),
        ("press.wav", lambda path: path.touch(), "empty", "record it again"),
        ("press.wav", lambda path: tone_file(path, 700, effects="vol 0"), "silent", "Record it again"),
        ("press.wav", lambda path: path.symlink_to("gone"), "No such file", "Copy it again"),
        ("press.wav", os.mkfifo, "not a file", "Remove it"),
        ("ours/jam", lambda path: path.mkdir(parents=True), "too deep", "Move its files"),
        ("pressure.wav", lambda path: tone_file(path, 700), "no cue", "press, blank, few, pile"),
    ],
)
def test_a_file_that_cannot_be_played_is_named_with_the_cure(tmp_path, name, make, cause, cure):
    make(tmp_path / name)
    tone_file(tmp_path / "blank.wav", 700)
    pack, [problem] = read(tmp_path)
    assert problem.startswith(f"{tmp_path / name} ")
    assert cause in problem.removeprefix(str(tmp_path))
    assert cure in problem
    assert pack.pick(PRESS) == builtin("press")
    assert share(pack.pick(BLANK), 700) > 0.9


def test_an_odd_name_stays_one_line_of_text(tmp_path):
    (tmp_path / os.fsdecode(b"press\n\xff.wav")).touch()
    assert read(tmp_path)[1] == [f"{tmp_path}/press??.wav is empty. Copy or record it again."]


@pytest.mark.parametrize(("folder", "cause"), [("gone", "No such file"), (".", "holds no recordings")])
def test_a_folder_with_nothing_to_play_is_named(tmp_path, folder, cause):
    pack, [problem] = read(tmp_path / folder)
    assert cause in problem
    assert pack.pick(PRESS) == builtin("press")
    assert Pack(tmp_path / folder, optional=True).read_folder() == []


def test_a_pack_past_its_limit_still_has_a_sound_for_each_cue(tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "MAX_MINUTES", 0.25 / 60)
    for name in ("press 1", "press 2", "press 3", "press 4", "jam"):
        tone_file(tmp_path / f"{name}.wav", 700, 0.1)
    pack, [problem] = read(tmp_path)
    assert "2 of its files are left out" in problem
    assert share(pack.pick(Cue(CueName.JAM)), 700) > 0.9
