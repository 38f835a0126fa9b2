"""Recordings as people really make them. SoX, arecord and ffmpeg write the files."""

import math
import os
import struct
import subprocess
import time
from array import array
from random import Random

import pytest

from launcher.protocol.cues import Line
from launcher.sounds import recording
from launcher.sounds.builtin import builtin_sound
from launcher.sounds.recording import RecordingError, read_recording
from launcher.sounds.sound import FULL_SCALE, RATE, to_wav
from tests.support.audio import decibels, hertz, peak, share, tone_file

USUAL = pytest.approx(-18.2, abs=0.7)  # dB, under a highest peak of 0.5


def read(path):
    return read_recording(path, 0.5).sound


def ffmpeg(folder, words):
    subprocess.run(["ffmpeg", "-v", "error", *words.split()], cwd=folder, check=True)


def assert_is_the_tone(sound, slack=0.005):
    assert len(sound) / RATE == pytest.approx(0.3, abs=slack)
    assert share(sound[RATE // 20 : RATE // 4], 700) > 0.97
    assert decibels(sound[RATE // 20 : RATE // 4]) == USUAL


@pytest.mark.parametrize(
    "form",
    [
        "-r 2000 -b 8 -c 1",
        "-r 44100 -b 16 -c 2",
        "-r 48000 -b 24 -c 2",  # SoX writes this and the next two as WAVE_FORMAT_EXTENSIBLE
        "-r 384000 -b 32 -c 1",
        "-r 48000 -b 16 -c 7",
        "-r 44100 -b 24 -c 1 -t wavpcm",
        "-r 192000 -b 64 -c 1 -e float",
    ],
)
def test_any_plain_wav_keeps_its_pitch_and_length(tmp_path, form):
    assert_is_the_tone(read(tone_file(tmp_path / "a.wav", 700, 0.3, form)))


@pytest.mark.parametrize("channels", [1, 2])
def test_arecords_24_bits_in_4_bytes_are_not_noise(tmp_path, channels):
    samples = (round(2**19 * math.sin(math.tau * 700 * (n // channels) / 48000)) for n in range(96000))
    (tmp_path / "microphone").write_bytes(array("i", samples).tobytes())
    (tmp_path / "alsa.conf").write_text(
        f'pcm.default {{ type file; slave.pcm {{ type null }}; file "/dev/null"; infile "{tmp_path}/microphone" }}'
    )
    subprocess.run(
        f"arecord -q -f S24_LE -r 48000 -c {channels} -s 14400 a.wav".split(),
        env=os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")},
        cwd=tmp_path,
        check=True,
    )
    assert_is_the_tone(read(tmp_path / "a.wav"))


@pytest.mark.parametrize("name", ["a.m4a", "a.mp3", "a.ogg", "a.opus", "a.flac", "video.mp4", "video.webm"])
def test_a_phones_recording_plays_whatever_its_name_says(tmp_path, name):
    picture = "-f lavfi -i color=size=16x16:duration=0.3" if name.startswith("video") else ""
    ffmpeg(tmp_path, f"{picture} -f lavfi -i sine=700:duration=0.3 {name}")
    assert_is_the_tone(read((tmp_path / name).rename(tmp_path / "-y http:a.wav")), slack=0.03)


@pytest.mark.parametrize(
    "effects", ["vol 0.03", "gain 20", "pad 1.5", "remix 0 1"], ids=["quiet", "clipped", "late", "one side"]
)
def test_a_home_recording_starts_at_once_and_at_the_usual_level(tmp_path, effects):
    sound = read(tone_file(tmp_path / "a.wav", 700, 0.3, effects=effects))
    assert peak(sound[: RATE // 50]) > 0.1
    assert decibels(sound) == USUAL
    assert hertz(sound) == pytest.approx(700, rel=0.04)


def speech(tmp_path, lead=0, noise=0.0, offset=0.0, click_at=None):
    """A quiet speaker, whose peaks are about 15 dB below full scale."""
    dice = Random(1)
    samples = [0] * (lead * RATE) + [sample // 4 for sample in builtin_sound(Line.EMPTY)]
    samples = [round(sample + FULL_SCALE * (offset + dice.gauss(0, noise))) for sample in samples]
    if click_at is not None:
        samples[int(click_at * RATE) : int((click_at + 0.002) * RATE)] = [FULL_SCALE, -FULL_SCALE] * 24
    (tmp_path / "a.wav").write_bytes(to_wav(array("h", samples)))
    return read(tmp_path / "a.wav")


@pytest.mark.parametrize(
    "flaw", [{"noise": 0.001}, {"offset": 0.05}, {"click_at": 0.1}], ids=["room noise", "DC offset", "a tap"]
)
def test_speech_after_a_second_of_near_silence_does_not_come_late(tmp_path, flaw):
    assert len(speech(tmp_path, lead=1, **flaw)) == pytest.approx(len(speech(tmp_path)), abs=0.04 * RATE)


def test_one_click_does_not_make_speech_quieter(tmp_path):
    clean, clicked = speech(tmp_path), speech(tmp_path, click_at=0.5)
    assert decibels(clicked[: RATE // 3]) == pytest.approx(decibels(clean[: RATE // 3]), abs=1)
    assert peak(clicked) <= 0.5


def test_a_recording_that_is_only_a_tick_still_plays(tmp_path):
    sound = read(tone_file(tmp_path / "a.wav", 2000, 0.006, effects="pad 0.5 0.5"))
    assert peak(sound[: RATE // 50]) > 0.3


@pytest.mark.parametrize(
    "change",
    [
        lambda wav: wav[:12] + b"JUNK\3\0\0\0abc\0" + wav[12:],
        lambda wav: wav + b"LIST" + struct.pack("<I", 4000) + b"\x7f" * 4000,
        lambda wav: wav[:40] + b"\0\0\0\0" + wav[44:],
        lambda wav: wav[:40] + b"\xff\xff\xff\xff" + wav[44:],
        lambda wav: wav[:-7],
    ],
    ids=["odd chunk first", "tags last", "recorder cut off", "written to a pipe", "copy cut short"],
)
def test_an_untidy_wav_plays_like_a_clean_one(tmp_path, change):
    path = tone_file(tmp_path / "a.wav", 700, 0.3)
    path.write_bytes(change(path.read_bytes()))
    assert_is_the_tone(read(path))


def test_floats_that_are_no_numbers_are_silence(tmp_path):
    path = tone_file(tmp_path / "a.wav", 700, 0.3, "-r 44100 -b 32 -c 1 -e float")
    wav = path.read_bytes()
    path.write_bytes(wav[:-50000] + struct.pack("<2f", math.nan, math.inf) + wav[-49992:])
    assert_is_the_tone(read(path))


def test_a_huge_file_gives_its_first_seconds(tmp_path):
    path = tone_file(tmp_path / "a.wav", 700, 11, "-r 8000 -b 16 -c 1")
    path.write_bytes(path.read_bytes()[:40] + b"\xff" * 4 + path.read_bytes()[44:])
    os.truncate(path, 3 * 2**30)
    began, found = time.monotonic(), read_recording(path, 0.5)
    assert (len(found.sound), found.shortened) == (10 * RATE, True)
    assert time.monotonic() - began < 15


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("a.wav", "ffconcat version 1.0\nfile other.mp3\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp3\n#EXT-X-ENDLIST\n"),
    ],
    ids=["concat", "HLS"],
)
def test_a_playlist_is_not_followed(tmp_path, name, playlist):
    ffmpeg(tmp_path, "-f lavfi -i sine=700:duration=1 other.mp3")
    (tmp_path / name).write_text(playlist)
    with pytest.raises(RecordingError, match="no sound"):
        read(tmp_path / name)


@pytest.mark.parametrize(("limit", "value"), [("DECODE_SECONDS", 0), ("DECODE_MEMORY", 2**20)])
def test_ffmpeg_is_held_to_its_limits(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(recording, limit, value)
    with pytest.raises(RecordingError):
        read(tone_file(tmp_path / "a.wav", 700))


def test_ffmpeg_gives_way_to_the_daemon(tmp_path, monkeypatch):
    recorded = tone_file(tmp_path / "a.wav", 700)
    (tmp_path / "ffmpeg").write_text(f'#!/bin/sh\nnice > "{tmp_path}/niceness"\n')
    (tmp_path / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")  # with the real nice
    with pytest.raises(RecordingError):
        read(recorded)
    assert int((tmp_path / "niceness").read_text()) >= min(19, os.nice(0) + 10)
