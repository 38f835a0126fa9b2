"""Turns cues into one stream of samples. Only words wait their turn, so the sound can't fall behind the game."""

from array import array
from collections import deque
from dataclasses import dataclass
from itertools import zip_longest

from launcher.protocol.cues import CueName, Line
from launcher.sounds.sound import RATE, Sound, Track, fade_out, sustained

CHUNK = RATE // 100
FADE = RATE // 400  # of a sound that is cut off
TOGETHER = RATE // 10
WAITING_LINES = 3  # any more, and the oldest is dropped


@dataclass
class Playing:
    name: CueName | Line
    sound: Sound
    position: int = 0

    def take(self, samples: int) -> Sound:
        start, self.position = self.position, self.position + samples
        return self.sound[start : self.position]


class Mixer:
    def __init__(self) -> None:
        self._playing: dict[Track, Playing] = {}
        self._lines: deque[Playing] = deque(maxlen=WAITING_LINES)

    def say(self, line: Line, sound: Sound) -> None:
        """It follows the outcome's sound and the lines before it, unless a new outcome comes first."""
        if all(waiting.name is not line for waiting in self._lines):
            self._lines.append(Playing(line, sound))

    def start(self, name: CueName, sound: Sound) -> None:
        """It begins with the next chunk, and cuts off the sound in its own track."""
        track = Track.of(name)
        if name is CueName.WINDUP and sound:
            sound = sustained(sound)
        if name is CueName.BLANK and self._cards_just_came():
            # A press that was made during a launch is answered as that ends. Its blank must not spoil the show.
            track, gain = Track.BUTTON, Track.BUTTON.value / track.value
            sound = array("h", [int(sample * gain) for sample in sound])
        if track is Track.OUTCOME:
            self._lines.clear()
        if earlier := self._playing.get(track):
            sound = fade_out(earlier.take(FADE)) + sound
        self._playing[track] = Playing(name, sound)

    def next_chunk(self) -> Sound:
        """Silence, if nothing plays."""
        if self._lines and Track.OUTCOME not in self._playing:
            self._playing[Track.OUTCOME] = self._lines.popleft()
        parts = [playing.take(CHUNK) for playing in self._playing.values()]
        self._playing = {
            track: each for track, each in self._playing.items() if each.position < len(each.sound)
        }
        chunk = parts[0] if len(parts) == 1 else array("h", map(sum, zip_longest(*parts, fillvalue=0)))
        return chunk + array("h", [0]) * (CHUNK - len(chunk))

    def _cards_just_came(self) -> bool:
        outcome = self._playing.get(Track.OUTCOME)
        return bool(outcome and outcome.name in (CueName.FEW, CueName.PILE) and outcome.position < TOGETHER)
