"""Reads a family's recording, of any usual format, as a sound at the launcher's loudness. ffmpeg decodes it."""

import shutil
import stat
import subprocess
import sys
from array import array
from dataclasses import dataclass
from math import hypot, sqrt, tanh
from pathlib import Path

from launcher.common.errors import CurableError
from launcher.sounds.sound import RATE, Sound, SoundError, to_sound

MAX_SECONDS = 10
PADDING = 0.3  # seconds that an encoder may add, as it fills whole frames. They are cut with no word.
DECODE_SECONDS = 60  # a Pi Zero is slow to start ffmpeg
DECODE_MEMORY = 256 * 2**20
# Left to itself, ffmpeg would also follow a playlist to other files and to URLs.
FORMATS = "wav,w64,mp3,aac,mov,ogg,flac,aiff,caf,amr,asf,matroska,avi"
FILTERS = (
    f"aformat=flt:{RATE}:mono",
    # One float that is no number would silence the high-pass for good. It also needs the layout kept.
    "aeval='if(isnan(val(0))+isinf(val(0)),0,val(0))':channel_layout=same",
    "highpass=80",  # takes out a DC offset and rumble, which a small speaker can't play
    f"atrim=end_sample={round((MAX_SECONDS + PADDING + 0.1) * RATE)}",
)
# ffmpeg takes arecord's S24_LE, which is 24 bits in 4 bytes, for an old editor's floats with the same header.
MISTAKEN_FOR = b"(pcm_f24le (native) ->"
AS_24_IN_32 = ("-codec:a", "pcm_s32le")

BLOCK = RATE // 100  # loudness is measured over this many samples at a time
CLICK = 3  # a noise that is over within this many blocks says nothing of the loudness, or of the start
LEAD_IN = 10  # blocks
LOUDNESS = 0.25  # the RMS of the audible blocks, as a share of the highest peak allowed
SILENT = 0.0001  # an RMS of -80 dB
QUIET = (
    0.005  # -46 dB. Below this, a recording is silent too unless something stands out from its room's noise.
)
STANDS_OUT = 5  # times that noise
MAX_GAIN = 30  # any more, and a near-silent recording becomes a loud hiss


class RecordingError(CurableError):
    """A file that can't be played. Its cause is worded to follow the file's name."""


@dataclass(frozen=True)
class Recording:
    sound: Sound
    shortened: bool


def require_ffmpeg() -> None:
    if not shutil.which("ffmpeg"):
        raise SoundError("There is no ffmpeg to read your own sounds.", "Run: sudo apt install ffmpeg")


def read_recording(path: Path, height: float) -> Recording:
    """Its first `MAX_SECONDS`, from where the sound begins, with no peak above `height`."""
    samples = _decode(path)
    shortened = len(samples) > (MAX_SECONDS + PADDING) * RATE
    del samples[MAX_SECONDS * RATE :]
    levels = [hypot(*samples[at : at + BLOCK]) / sqrt(BLOCK) for at in range(0, len(samples), BLOCK)]
    ranked = sorted(levels) or [0.0]
    loud = max(ranked[-CLICK - 1 :][0], ranked[-1] / 30)
    room_noise = ranked[len(ranked) // 10]
    if ranked[-1] < SILENT or loud < min(QUIET, STANDS_OUT * room_noise):
        if shortened:
            raise RecordingError(
                f"is too long, and nothing is heard in its first {MAX_SECONDS} seconds.", "Trim it."
            )
        raise RecordingError("is silent.", "Record it again, closer to the microphone.")
    audible = [min(level, loud) for level in levels if level > loud / 10]
    gain = min(LOUDNESS * sqrt(len(audible)) / hypot(*audible), MAX_GAIN / height)
    start = _first_block(levels, above=min(max(loud / 50, 3 * room_noise), loud / 3)) * BLOCK
    # tanh rounds off a peak that is too high, and leaves the rest nearly as it is.
    return Recording(to_sound([tanh(sample * gain) for sample in samples[start:]], height), shortened)


def _first_block(levels: list[float], above: float) -> int:
    """Where the first lasting sound begins, with any short one just before it, such as the P of "Press"."""
    loud = [n for n, level in enumerate(levels) if level > above]
    lasting = next((n for n in loud if min(levels[n : n + CLICK + 1]) > above), loud[0])
    return next(n for n in loud if n >= lasting - LEAD_IN)


def _decode(path: Path) -> "array[float]":
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
            raise RecordingError("is not a file.", "Remove it.")
        with path.open("rb") as file:
            if not file.read(1):
                raise RecordingError("is empty.", "Copy or record it again.")
    except OSError as problem:
        raise RecordingError(
            f"can't be read ({problem.strerror}).", "Copy it again, readable by everyone."
        ) from None
    done = _ffmpeg(path)
    if MISTAKEN_FOR in done.stderr:
        done = _ffmpeg(path, AS_24_IN_32, (f"aformat=flt,volume={2**8}", *FILTERS))
    if done.returncode or not done.stdout:
        raise RecordingError("holds no sound that can be read.", "Save it again as WAV, MP3, M4A or Ogg.")
    return array("f", done.stdout[: len(done.stdout) // 4 * 4])


def _ffmpeg(
    path: Path, decoder: tuple[str, ...] = (), filters: tuple[str, ...] = FILTERS
) -> "subprocess.CompletedProcess[bytes]":
    limits = ["prlimit", f"--data={DECODE_MEMORY}", f"--cpu={DECODE_SECONDS}", "--core=0", "nice", "-n", "15"]
    quietly = ["-nostdin", "-nostats", "-hide_banner", "-threads", "1", "-filter_threads", "1"]
    allowed = ["-protocol_whitelist", "file", "-format_whitelist", FORMATS]
    source = [*decoder, "-i", f"file:{path}", "-map", "0:a:0", "-af", ",".join(filters)]
    output = ["-f", f"f32{sys.byteorder[0]}e", "pipe:"]
    command = [*limits, "ffmpeg", *quietly, *allowed, *source, *output]
    try:
        return subprocess.run(command, capture_output=True, timeout=DECODE_SECONDS, process_group=0)
    except subprocess.TimeoutExpired:
        raise RecordingError("takes too long to read.", "Trim it, and save it again as WAV.") from None
    except OSError as problem:
        raise RecordingError(f"can't be given to ffmpeg ({problem.strerror}).", "Copy it again.") from None
