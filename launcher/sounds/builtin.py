"""The built-in pack: a file for each level of each cue, and one for each spoken line."""

import wave
from array import array
from functools import cache
from pathlib import Path

from launcher.protocol.cues import WINDUP_OVER, Line, Signal
from launcher.sounds.sound import Sound

CUES_FOLDER = Path(__file__).with_name("cues")  # made by scripts/synthesiser
VOICE_FOLDER = Path(__file__).with_name("voice")  # made by scripts/voice.py


def builtin_path(signal: Signal) -> Path:
    if isinstance(signal, Line):
        return VOICE_FOLDER / f"{signal}.wav"
    return CUES_FOLDER / f"{signal.name}-{signal.level}.wav"


@cache
def builtin_sound(signal: Signal) -> Sound:
    if signal == WINDUP_OVER:
        return array("h")
    with wave.open(str(builtin_path(signal))) as file:
        return array("h", file.readframes(file.getnframes()))
