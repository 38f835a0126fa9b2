"""`launcher sounds` beside a real daemon, through the real aplay on ALSA's file device."""

import os
import shutil
import signal
import time

import pytest

from launcher.protocol.cues import Cue, CueName
from launcher.sounds.aplay import QUEUED_SOUND
from launcher.sounds.library import Library
from launcher.sounds.pack import Pack
from launcher.sounds.sound import RATE
from tests.support.audio import peak, tone_file
from tests.support.speaker import Speaker, seconds_of
from tests.support.waiting import eventually

ONLY_BLANKS = "[odds]\nweights = { 0 = 1 }\n[sim]\nspeed = 30"
PITCHES = {
    "press": 500,
    "blank": 900,
    "few": 1300,
    "pile": 1700,
    "your press": 2100,
    "empty": 2500,
    "jam": 2900,
    "say empty": 3700,
    "say motor": 4100,
}


def with_tones(site, names=("blank", "few"), **seconds):
    (site.folder / "ours").mkdir()
    for name in names:
        tone_file(site.folder / "ours" / f"{name}.wav", PITCHES[name], seconds.get(name, 0.1))
    return Speaker(site, ONLY_BLANKS, pack="ours")


def heard(sound):
    return {name for name, pitch in PITCHES.items() if seconds_of(pitch, sound)}


def test_the_builtin_sounds_reach_the_card_sample_for_sample_and_in_real_time(site):
    speaker = Speaker(site, ONLY_BLANKS)
    site.start()
    speaker.start()
    line = site.wire()
    for request, cue in (("hit", Cue(CueName.BLANK, 1)), ("hit", Cue(CueName.BLANK, 2))):
        asked, expected = time.monotonic(), Pack().pick(cue)
        line.ask(request)
        eventually(lambda expected=expected: expected.tobytes() in speaker.played().tobytes())
        assert time.monotonic() - asked > len(expected) / RATE - 0.05
        speaker.until_silent()
    aplay = speaker.aplay
    speaker.process.terminate()
    assert speaker.process.wait(15) == 0
    assert not os.path.exists(f"/proc/{aplay}")
    assert speaker.log == "Playing the launcher's sounds.\n"


def test_a_familys_sounds_follow_the_game(site):
    speaker = with_tones(site, PITCHES)
    (site.folder / "ours/Winner.WAV").write_bytes(b"ID3\4" + bytes(99))
    site.start()
    speaker.start("--url", site.url)
    speaker.says(f"{site.folder}/ours/Winner.WAV holds no sound")  # once the whole folder is read
    line = site.wire()
    for requests, expected in (
        (["sim press"], {"press", "blank"}),
        (["deal 2"], {"few"}),
        (["deal 8"], {"pile"}),
        (["hit by=button timeout=0.01"], {"your press"}),
        (["sim reload 0", "deal 1"], {"empty", "say empty", "say motor"}),
    ):
        for request in requests:
            line.ask(request)
        for name in expected:
            speaker.hears(PITCHES[name])
        sound = speaker.until_silent()
        assert heard(sound) == expected
        assert peak(sound) < 1


def test_a_file_added_to_the_default_folder_or_removed_needs_no_restart(site):
    speaker = Speaker(site, ONLY_BLANKS)
    site.env["XDG_STATE_HOME"] = str(site.folder)
    site.start()
    speaker.start()
    line, library = site.wire(), Library(Pack(site.folder / "launcher/sounds"))

    def blank_is_ours():
        line.ask("hit")
        return seconds_of(3300, speaker.until_silent())

    added = library.add("blank", tone_file(site.folder / "phone.wav", 3300).read_bytes())
    eventually(blank_is_ours)
    library.remove("blank", added.id)
    eventually(lambda: not blank_is_ours())
    assert speaker.log == "Playing the launcher's sounds.\n"


def test_while_a_ten_minute_pack_loads_it_plays_and_sigterm_stops_it_at_once(site):
    speaker = with_tones(site)
    site.start()
    speaker.start()
    long = tone_file(site.folder / "long.wav", 700, 10)
    for number in range(60):
        os.link(long, site.folder / "ours" / f"winner {number}.wav")
    eventually(lambda: speaker.child("ffmpeg"))
    site.wire().ask("hit")
    speaker.hears(PITCHES["blank"])
    eventually(lambda: speaker.child("ffmpeg"))
    speaker.process.terminate()
    assert speaker.process.wait(3) == 0


def test_a_storm_of_cues_does_not_queue(site):
    speaker = with_tones(site, blank=8)
    site.start()
    speaker.start()
    line, began = site.wire(), time.monotonic()
    for _ in range(10):
        line.ask("hit 20")
    line.ask("deal 1")
    took = time.monotonic() - began
    speaker.hears(PITCHES["few"])
    assert 0 < seconds_of(PITCHES["blank"], speaker.until_silent()) < took + 2


def test_it_waits_for_the_daemon_and_outlasts_its_restart(site):
    speaker = with_tones(site).start(wait_for="The sounds begin once it answers.")
    site.start()
    speaker.says("Playing")
    site.stop(signal.SIGKILL)
    site.start()
    line = site.wire()
    eventually(lambda: line.ask("hit") and time.sleep(0.05) is None and any(speaker.played()))
    assert heard(speaker.until_silent()) == {"blank"}


def test_a_missing_sound_card_is_named_once_and_used_when_it_comes(site):
    speaker = with_tones(site, blank=0.7, few=2)
    site.configure(f'{ONLY_BLANKS}\n[sound]\npack = "ours"')
    alsa = site.folder / "alsa.conf"
    alsa.write_text("")  # no devices, whatever this machine has
    site.env["ALSA_CONFIG_PATH"] = str(alsa)
    site.start()
    speaker.start().says("Can't play on the default speaker (audio open error")
    assert "Plug in a speaker" in speaker.log
    line = site.wire()
    line.ask("hit")
    time.sleep(0.8)  # long enough for another try
    alsa.write_text(f'pcm.default {{ type file; slave.pcm {{ type null }}; file "{speaker.file}" }}')
    line.ask("deal 1")
    speaker.hears(PITCHES["few"])
    assert speaker.log.count("Can't play") == 1
    eventually(lambda: line.ask("hit") and time.sleep(0.1) is None and "works again" in speaker.log)


def test_a_card_that_hangs_gets_no_backlog_and_is_opened_again(site):
    speaker = with_tones(site, blank=8)
    site.start()
    speaker.start()
    line, first = site.wire(), eventually(lambda: speaker.aplay)
    os.kill(first, signal.SIGSTOP)
    line.ask("hit")
    time.sleep(0.6)
    line.ask("deal 1")
    time.sleep(0.4)
    os.kill(first, signal.SIGCONT)
    eventually(lambda: any(speaker.played()))
    line.ask("deal 1")
    speaker.hears(PITCHES["few"])
    assert seconds_of(PITCHES["blank"], speaker.until_silent()) <= QUEUED_SOUND + 0.02

    os.kill(first, signal.SIGSTOP)
    line.ask("hit")
    speaker.says("it takes no sound")
    eventually(lambda: speaker.aplay not in (None, first))
    speaker.process.terminate()
    assert speaker.process.wait(15) == 0


def test_without_aplay_it_says_what_to_install(site):
    site.env["PATH"] = str(site.folder)
    done = site.cli("sounds")
    assert done.returncode == 2
    assert "sudo apt install alsa-utils" in done.stderr


def test_the_demo_plays_each_of_a_familys_files_once_with_no_launcher(site):
    speaker = with_tones(site, ("press", "blank", "few"))
    tone_file(site.folder / "ours" / "blank 2.wav", 3300, 0.1)
    speaker.start("--demo", wait_for="few: ")
    for pitch in (PITCHES["press"], PITCHES["blank"], 3300):
        speaker.hears(pitch)
    named = [os.path.basename(line) for line in speaker.log.splitlines()]
    assert named[:4] == ["press.wav", "blank 2.wav", "blank.wav", "few.wav"]


@pytest.mark.parametrize(
    ("said", "cure"),
    [
        ("aplay: main:831: audio open error: Device or resource busy", "Stop the other program"),
        ("aplay: set_params:1358: Channels count non available", "write plughw: in place of hw:"),
    ],
)
def test_what_only_a_real_card_says_gets_its_own_cure(site, said, cure):
    (site.folder / "aplay").write_text(f"#!{shutil.which('sh')}\necho '{said}' >&2\nexit 1\n")
    (site.folder / "aplay").chmod(0o755)
    site.env["PATH"] = str(site.folder)
    done = site.cli("sounds", "--demo")
    assert done.returncode == 2
    assert cure in done.stderr
