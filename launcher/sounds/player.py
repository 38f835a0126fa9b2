"""Feeds the mixer's stream to `aplay` in real time, and finds a new or a lost speaker."""

import threading
import time
from array import array
from collections.abc import Callable
from math import inf
from typing import Self

from launcher.protocol.cues import Line, Signal
from launcher.sounds.aplay import BUFFER, Aplay, choose_device, turn_up
from launcher.sounds.mixer import CHUNK, Mixer
from launcher.sounds.pack import Pack
from launcher.sounds.sound import RATE, Sound, SoundError

AWAKE = 600  # seconds of silence that follow a sound: some speakers swallow the start of one after a pause
LOOK_EVERY = 0.5  # seconds between two looks for a speaker
PROVEN = 2.0  # seconds that aplay must last before a speaker counts as found
ALSA_SETTLES = (
    3.0  # seconds in which ALSA may still put a speaker that was just plugged in to its stored level
)


class Player:
    def __init__(self, pack: Pack, device: str | None, say: Callable[[str], None]) -> None:
        """`say` is told which speaker was chosen, and when it is lost or back. It is called from other threads."""
        self.volume = 100
        self._pack, self._device, self._say = pack, device, say
        self._mixer = Mixer()
        self._changed = threading.Condition()
        self._closed = False
        self._awake_until = -inf
        self._aplay: Aplay | None = None
        self._chosen = device
        self._started = self._looked = -inf
        self._turn_up_at: list[float] = []
        self._trouble: str | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._start_aplay(choose_device(self._device))
        self.wake()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()
        if self._aplay:
            self._aplay.close()

    def wake(self) -> None:
        """Keep the speaker fed for a while, as a game is on."""
        with self._changed:
            self._awake_until = time.monotonic() + AWAKE
            self._changed.notify()

    def play(self, signal: Signal, sound: "Sound | None" = None) -> float:
        """Returns at once, with the sound's length in seconds. With no `sound`, the pack picks one."""
        sound = sound or self._pack.pick(signal)
        with self._changed:
            if isinstance(signal, Line):
                self._mixer.say(signal, sound)
            else:
                self._mixer.start(signal.name, sound)
        self.wake()
        return len(sound) / RATE

    def _run(self) -> None:
        """We keep time ourselves. A pipe would take over a second of sound, and a new cue would wait behind it."""
        runs_dry_at = -inf
        while True:
            with self._changed:
                self._changed.wait_for(lambda: time.monotonic() < self._awake_until or self._closed)
                if self._closed:
                    return
                chunk = self._mixer.next_chunk()
            self._write(_at_volume(self.volume, chunk))
            now = time.monotonic()
            runs_dry_at = max(runs_dry_at, now) + CHUNK / RATE
            room_at = runs_dry_at - BUFFER + CHUNK / RATE
            if room_at > now:
                time.sleep(room_at - now)

    def _write(self, chunk: Sound) -> None:
        now, lost = time.monotonic(), not (self._aplay and self._aplay.running)
        if now - self._looked > LOOK_EVERY:
            self._looked = now
            if (device := choose_device(self._device)) != self._chosen:
                self._start_aplay(device)
        if lost and any(chunk) and now - self._started > LOOK_EVERY:  # silence is not worth a process
            self._start_aplay(self._chosen)
        if self._turn_up_at and now >= self._turn_up_at[0]:
            del self._turn_up_at[0]
            threading.Thread(target=turn_up, args=[self._chosen], daemon=True).start()
        if self._aplay and self._aplay.running:
            self._aplay.write(chunk)
            if self._trouble and now - self._started > PROVEN and self._aplay.keeps_up:
                self._trouble = None
                self._say("The speaker works again.")

    def _start_aplay(self, device: str | None) -> None:
        if self._aplay:
            self._aplay.close()
        if device and device != self._chosen:
            self._say(f"The sounds go to the USB speaker {device}.")
        self._aplay, self._chosen, self._started = None, device, time.monotonic()
        self._turn_up_at = [self._started, self._started + ALSA_SETTLES]
        try:
            self._aplay = Aplay(device, self._failed)
        except SoundError as problem:
            self._failed(problem)

    def _failed(self, problem: SoundError) -> None:
        if problem.cause != self._trouble:
            self._trouble = problem.cause
            self._say(f"{problem}\nIt is tried again at each sound.")


def _at_volume(volume: int, chunk: Sound) -> Sound:
    """The gain is the square of the volume, which to the ear makes even steps: 50 is 12 dB down."""
    if volume >= 100 or not any(chunk):
        return chunk
    gain = (volume / 100) ** 2
    return array("h", [int(sample * gain) for sample in chunk])
