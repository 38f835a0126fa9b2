"""Makes the spoken lines in launcher/sounds/voice from the words in launcher/protocol/cues.py.

The voice is Piper's en_US-ljspeech-medium: see launcher/sounds/voice/README.md. Piper says a line differently each
time. A take is kept only if Whisper, which is not told what to expect, hears every word of the finished file.

It needs ffmpeg, and a venv of its own:

    python3 -m venv .cache/voice && .cache/voice/bin/pip install piper-tts torch transformers
    .cache/voice/bin/python -m scripts.voice            # checks every line, and remakes those that fail
"""

import re
import sys
import tempfile
import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from transformers import Pipeline, pipeline

from launcher.protocol.cues import WORDS
from launcher.sounds.builtin import builtin_path
from launcher.sounds.recording import read_recording
from launcher.sounds.sound import Track, to_wav

MODEL = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RECOGNISER = "openai/whisper-base"
TAKES = 8
PACE = 1.1  # a little slow, for a noisy table
LONG_LINE = 10  # words: such a line goes at the normal pace, or it would hold up the game


def load_voice() -> PiperVoice:
    model, settings = (hf_hub_download("rhasspy/piper-voices", name) for name in (MODEL, f"{MODEL}.json"))
    return PiperVoice.load(model, settings)


def speak(voice: PiperVoice, words: str) -> bytes:
    """A WAV file, trimmed and levelled as a family's recording is."""
    pace = PACE if len(words.split()) < LONG_LINE else 1
    with tempfile.NamedTemporaryFile() as raw:
        with wave.open(raw.name, "wb") as file:
            voice.synthesize_wav(words, file, SynthesisConfig(length_scale=pace))
        return to_wav(read_recording(Path(raw.name), Track.OUTCOME.value).sound)


def hear(recogniser: Pipeline, wav: bytes) -> str:
    return plain(recogniser(wav, generate_kwargs={"language": "en"})["text"])


def plain(words: str) -> str:
    return " ".join(re.findall(r"[a-z']+", words.lower()))


def main() -> int:
    voice, failed = load_voice(), 0
    recogniser = pipeline("automatic-speech-recognition", RECOGNISER)
    for line, words in WORDS.items():
        path = builtin_path(line)
        for take in range(TAKES):
            wav = path.read_bytes() if take == 0 and path.exists() else speak(voice, words)
            if (heard := hear(recogniser, wav)) == plain(words):
                path.write_bytes(wav)
                print(f"{line}: heard {heard!r} in take {take + 1}", flush=True)
                break
        else:
            print(f"{line}: FAILED, last heard as {heard!r}. Try other words.", flush=True)
            failed += 1
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
