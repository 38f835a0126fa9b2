"""The one form that every sound takes: mono, 16 bits, 24 kHz."""

import io
import wave
from array import array
from collections.abc import Sequence
from enum import Enum
from typing import TypeAlias

from launcher.common.errors import CurableError
from launcher.protocol.cues import LONGEST_WINDUP, CueName

RATE = 24000  # half the rate of most USB speakers, so ALSA converts it cheaply
FULL_SCALE = 32767

Sound: TypeAlias = "array[int]"


class SoundError(CurableError):
    """A file or a device that can't play."""


class Track(Enum):
    """Each track plays one sound at a time. The value is its peak: together they stay below full scale."""

    BUTTON = 0.33
    OUTCOME = 0.66

    @classmethod
    def of(cls, name: str) -> "Track":
        """The track of a cue or a line."""
        return cls.BUTTON if name in (CueName.PRESS, CueName.YOUR_PRESS) else cls.OUTCOME


def to_sound(samples: Sequence[float], gain: float) -> Sound:
    """`gain` must bring every sample within -1 to 1. Both ends are faded, or they would click."""
    scale = gain * FULL_SCALE
    sound = array("h", [int(sample * scale) for sample in samples])
    edge = min(RATE // 1000, len(sound) // 2)
    sound[:edge] = fade_out(sound[:edge][::-1])[::-1]
    edge = min(RATE // 200, len(sound) // 2)
    sound[len(sound) - edge :] = fade_out(sound[len(sound) - edge :])
    return sound


def fade_out(sound: Sound) -> Sound:
    length = len(sound)
    return array("h", [sample * (length - n) // length for n, sample in enumerate(sound, 1)])


def sustained(sound: Sound) -> Sound:
    """A wind-up's sound, with its last second repeated: if it ended, the launcher would sound safe."""
    tail, length = sound[-RATE:], LONGEST_WINDUP * RATE
    return (sound + tail * (length // len(tail)))[:length]


def to_wav(sound: Sound) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, sound.itemsize, RATE, len(sound), "NONE", ""))
        writer.writeframes(sound.tobytes())
    return file.getvalue()
