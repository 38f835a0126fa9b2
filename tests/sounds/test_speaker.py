"""Which speaker plays, and how loud. The real aplay plays into files that stand in for the cards."""

import json
import os
import socket
import threading
import time
from contextlib import suppress

import pytest

from launcher.commands.doctor import sound_checks
from launcher.config.schema import Config
from launcher.protocol.cues import Cue, CueName
from launcher.sounds import aplay, player
from launcher.sounds.pack import Pack
from launcher.sounds.player import Player
from launcher.sounds.sound import RATE
from tests.support.audio import peak, tone_file
from tests.support.game_events import WINDUP, launched, settings, state
from tests.support.speaker import Speaker, seconds_of
from tests.support.waiting import eventually

PRESS = Cue(CueName.PRESS)
JACK = "Headphones", "bcm2835 Headphones : bcm2835 Headphones : playback 8"
MICROPHONE = "Mic", "USB Audio : USB Audio : capture 1"
USB = "UACDemoV10", "USB Audio : USB Audio : playback 1"
HEADSET = "Headset", "USB Audio : USB Audio : playback 1 : capture 1"


class Cards:
    """Stands in for /proc/asound, and for ALSA's devices."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "alsa.conf").write_text(
            f'pcm.default {{ type file; slave.pcm {{ type null }}; file "{folder}/default" }}\n'
            "pcm.plughw { @args [ CARD ]; @args.CARD { type string }; type file; slave.pcm { type null }\n"
            f'  file {{ @func concat; strings [ "{folder}/" $CARD ] }} }}'
        )

    def plug(self, *cards):
        for number, (name, _) in enumerate(cards):
            (self.folder / f"card{number}").mkdir(exist_ok=True)
            (self.folder / f"card{number}/id").write_text(f"{name}\n")
        (self.folder / "pcm").write_text("".join(f"{n:02}-00: {pcm}\n" for n, (_, pcm) in enumerate(cards)))

    def played(self, name):
        return (self.folder / name).read_bytes() if (self.folder / name).exists() else b""


@pytest.fixture
def cards(tmp_path, monkeypatch):
    monkeypatch.setattr(aplay, "ALSA_CARDS", tmp_path)
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    return Cards(tmp_path)


@pytest.mark.parametrize("device", [None, "plughw:1,0"])
def test_volume_100_is_the_usb_speakers_full_level(cards, tmp_path, monkeypatch, device):
    (amixer := tmp_path / "amixer").write_text(f'#!/bin/sh\n{{ echo "$@"; cat; }} >>{tmp_path}/orders\n')
    amixer.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    cards.plug(JACK, USB)
    (tmp_path / "card1/usbid").touch()
    aplay.turn_up("plughw:CARD=Headphones")
    assert not cards.played("orders")
    with Player(Pack(), device, print):
        eventually(lambda: b"sset PCM playback 100% unmute" in cards.played("orders"))
    assert cards.played("orders").startswith(b"-q -c 1 ")


def test_a_usb_speaker_that_is_plugged_in_later_is_chosen_over_the_jack(cards):
    cards.plug(JACK, MICROPHONE)
    said = []
    with Player(Pack(), None, said.append) as playing:
        eventually(lambda: cards.played("default"))
        cards.plug(JACK, MICROPHONE, USB)
        eventually(lambda: cards.played("UACDemoV10"))
        playing.play(PRESS)
        eventually(lambda: Pack().pick(PRESS).tobytes() in cards.played("UACDemoV10"))
    assert not any(cards.played("default"))
    assert said == ["The sounds go to the USB speaker plughw:CARD=UACDemoV10."]


@pytest.mark.parametrize(
    ("plugged", "status", "words"),
    [
        ([JACK, USB, MICROPHONE], "ok", "go to the USB speaker plughw:CARD=UACDemoV10"),
        ([JACK, USB, HEADSET], "warn", "one of: plughw:CARD=UACDemoV10, plughw:CARD=Headset"),
        ([JACK], "warn", "no USB speaker"),
    ],
)
def test_the_doctor_says_which_card_will_play(cards, monkeypatch, plugged, status, words):
    monkeypatch.setattr(sound_checks.service, "installed", lambda unit: True)
    cards.plug(*plugged)
    found = next(sound_checks.sound(Config(), for_service=False))
    assert found.status == status
    assert words in f"{found.message} {found.cure}"


def test_the_stream_is_fed_between_sounds_so_that_no_start_is_swallowed_and_rests_after_the_game(
    cards, monkeypatch
):
    monkeypatch.setattr(player, "AWAKE", 1.5)
    with Player(Pack(), None, print) as playing:
        playing.play(PRESS)
        eventually(lambda: len(cards.played("default").partition(Pack().pick(PRESS).tobytes())[2]) > RATE)
        time.sleep(1.3)
        rested = cards.played("default")
        time.sleep(0.2)
        assert cards.played("default") == rested


class Relay:
    """Stands between `launcher sounds` and a daemon, so that a test can add events and fields of the status."""

    def __init__(self, site, **status):
        self.status, self.url = status, f"unix://{site.folder}/relay"
        self._daemon = socket.socket(socket.AF_UNIX)
        self._daemon.connect(site.url.removeprefix("unix://"))
        self._server = socket.create_server(f"{site.folder}/relay", family=socket.AF_UNIX)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError), self._server, self._daemon, self._daemon.makefile("rb") as replies:
            self._client, _ = self._server.accept()
            with self._client, self._client.makefile("rb") as requests:
                for request in filter(bytes.strip, requests):
                    self._daemon.sendall(request)
                    reply = json.loads(replies.readline())
                    self._write(reply | self.status if "boot_id" in reply else reply)

    def _write(self, message):
        self._client.sendall(json.dumps(message).encode() + b"\n")

    def send(self, *events):
        for event in events:
            self._write({"type": "event"} | event)


def game(site, keys="", **status):
    (site.folder / "ours").mkdir()
    for name, pitch in {"windup": 500, "few": 900, "jam": 1300, "say-jam": 1700}.items():
        tone_file(site.folder / "ours" / f"{name}.wav", pitch)
    speaker = Speaker(site, pack="ours", keys=keys)
    site.start()
    relay = Relay(site, **status)
    return speaker.start("--url", relay.url), relay


def test_the_volume_follows_the_status_and_then_the_settings_event(site):
    speaker, relay = game(site, "volume = 10", volume=50)

    def loudest():
        relay.send(launched(2, 2))
        return peak(speaker.until_silent())

    half = loudest()
    for volume in (0, 100):
        relay.status["volume"] = volume
        relay.send(settings(volume=volume))
        if not volume:
            relay.send(launched(2, 2))
            eventually(lambda: len(speaker.played()) > RATE // 2)
            assert not any(speaker.played())
    assert loudest() == pytest.approx(4 * half, rel=0.02)


def test_the_windup_sounds_until_a_stop_ends_it_and_the_voice_can_be_off(site):
    speaker, relay = game(site, "voice = false", mode="game", state="launching")
    relay.send(*WINDUP)
    eventually(lambda: seconds_of(500, speaker.played()) > 0.4)
    relay.send(state("ready"))
    assert seconds_of(500, speaker.until_silent()) < 5
    relay.send(launched(1, 3, code="jam"))
    assert not seconds_of(1700, speaker.until_silent())
