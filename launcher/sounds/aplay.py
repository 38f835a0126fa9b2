"""One `aplay` that stays open and reads samples from a pipe. Starting one for each cue would take too long."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import termios
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from launcher.common.errors import UsageError
from launcher.sounds.mixer import CHUNK
from launcher.sounds.sound import RATE, Sound, SoundError

BUFFER = 0.03  # seconds of sound that the card holds: the longest that a new cue waits
QUEUED_SOUND = 0.2  # seconds of sound that may wait in the pipe; the rest is dropped
STALLED = 2.0  # seconds of sound dropped in a row, after which aplay is given up
BYTES_A_SECOND = 2 * RATE
ALSA_CARDS = Path("/proc/asound")
SPEAKER_CONTROLS = ("Master", "PCM", "Speaker", "Headphone", "Headset")

NO_SPEAKER = (
    "Plug in a speaker, and check that you are in group audio. To choose a speaker, set sound.device to a "
    "name from: aplay -L"
)
USE_PLUGHW = "In sound.device, write plughw: in place of hw:, so that ALSA converts the sound."


class DeviceBusy(SoundError):
    pass


def require_aplay() -> None:
    if not shutil.which("aplay"):
        raise UsageError("There is no aplay to play the sounds.", "Run: sudo apt install alsa-utils")


def usb_speakers() -> list[str]:
    """The devices of the USB cards that can play. A microphone is none."""
    try:
        cards = re.findall(
            r"^0*(\d+)-00: USB Audio :.*: playback", (ALSA_CARDS / "pcm").read_text(), re.MULTILINE
        )
        return [f"plughw:CARD={(ALSA_CARDS / f'card{card}/id').read_text().strip()}" for card in cards]
    except OSError:  # there is no ALSA, or a card has just been pulled out
        return []


def choose_device(configured: str | None) -> str | None:
    """The config's, or else the one USB speaker. None is ALSA's default, which on a Pi is HDMI or the jack."""
    if configured:
        return configured
    speakers = usb_speakers()
    return speakers[0] if len(speakers) == 1 else None


def turn_up(device: str | None) -> None:
    """ALSA starts a USB speaker that it has not seen before at -20 dB. Our own volume is to be the only one."""
    named = re.search(r"(?:CARD=|hw:)(?!CARD=)([^,]+)", device or "")
    if not named:
        return
    # amixer skips the names that a card lacks. A microphone's loop to the speaker stays as it is.
    orders = "".join(f"sset {name} playback 100% unmute\n" for name in SPEAKER_CONTROLS)
    with suppress(OSError, subprocess.TimeoutExpired):  # then it is only quieter
        for card in (path.parent for path in ALSA_CARDS.glob("card*/usbid")):
            number = card.name.removeprefix("card")
            if named[1] in (number, (card / "id").read_text().strip()):
                command = ["amixer", "-q", "-c", number, "--stdin"]
                subprocess.run(command, input=orders.encode(), capture_output=True, timeout=5)


class Aplay:
    def __init__(self, device: str | None, on_failure: Callable[[SoundError], None]) -> None:
        """If it ends before `close`, `on_failure` is called from another thread."""
        self._device = device
        self._on_failure = on_failure
        self._closing = False
        self._stalled = False
        self._dropped = 0  # samples, since the last that it took
        sample_format = f"S16_{sys.byteorder[0].upper()}E"
        command = ["aplay", "-q", "-t", "raw", "-f", sample_format, "-c", "1", "-r", str(RATE)]
        command += [f"--period-time={CHUNK * 10**6 // RATE}", f"--buffer-time={round(BUFFER * 10**6)}"]
        try:
            self._process = subprocess.Popen(
                command + (["-D", device] if device else []),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=os.environ | {"LC_ALL": "C"},  # its errors are matched in English
                process_group=0,  # Ctrl-C is for us, and we then close it
            )
        except OSError as problem:
            raise SoundError(
                f"Can't start aplay ({problem.strerror}).", "Run: sudo apt install --reinstall alsa-utils"
            ) from None
        assert self._process.stdin
        self._pipe = self._process.stdin
        os.set_blocking(self._pipe.fileno(), False)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        with suppress(BrokenPipeError):  # it sets the card up only once it has read something
            self._pipe.write(bytes(round(BUFFER * BYTES_A_SECOND)))

    @property
    def running(self) -> bool:
        return self._watcher.is_alive()

    @property
    def keeps_up(self) -> bool:
        return not self._dropped

    def write(self, chunk: Sound) -> None:
        """Never waits. What the card can't take in time is dropped.

        Silence is dropped sooner. So a card whose clock is slower than ours catches up between sounds.
        """
        unread = int.from_bytes(fcntl.ioctl(self._pipe, termios.FIONREAD, bytes(4)), sys.byteorder)
        if unread < (QUEUED_SOUND if any(chunk) else BUFFER) * BYTES_A_SECOND:
            self._dropped = 0
            with suppress(BrokenPipeError):
                self._pipe.write(chunk.tobytes())  # all or nothing, as it is below PIPE_BUF
            return
        self._dropped += len(chunk)
        if self._dropped > STALLED * RATE:
            self._stalled = True
            self._process.kill()

    def close(self) -> None:
        self._closing = True
        self.finish(seconds=1)

    def finish(self, seconds: float) -> None:
        """Let it play what it has. Unlike `close`, this still reports a failure."""
        self._pipe.close()
        self._watcher.join(seconds)
        if self.running:
            self._stalled = True
            self._process.kill()
            self._watcher.join(1)

    def _watch(self) -> None:
        assert self._process.stderr
        with self._process.stderr as errors:
            # aplay says so each time that the card runs dry. Unread, that would fill the pipe.
            said = deque((line for line in errors if b"underrun" not in line), maxlen=5)
        status = self._process.wait()
        if not self._closing and (status or not self._pipe.closed):
            self._on_failure(self._explain(b"".join(said).decode(errors="replace"), status))

    def _explain(self, said: str, status: int) -> SoundError:
        speaker = self._device or "the default speaker"
        if self._stalled:
            return SoundError(
                f"Can't play on {speaker}: it takes no sound.", "Unplug it, and plug it in again."
            )
        reasons = re.findall(r"^aplay: \w+:\d+: (.+)", said, re.MULTILINE) or said.strip().splitlines()
        cause = (
            f"Can't play on {speaker} ({reasons[-1] if reasons else f'aplay ended with status {status}'})."
        )
        if "busy" in said:
            return DeviceBusy(
                cause, "Stop the other program that plays on it, such as launcher-sounds.service."
            )
        return SoundError(cause, USE_PLUGHW if "non available" in said else NO_SPEAKER)


def try_device(device: str | None) -> None:
    """Play a moment of silence, or raise why that fails."""
    failures: list[SoundError] = []
    Aplay(device, failures.append).finish(seconds=5)
    if failures:
        raise failures[0]
