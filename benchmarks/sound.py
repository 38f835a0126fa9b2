"""How soon `launcher sounds` is heard. Alone: `python -m benchmarks.sound`.

The real aplay plays on ALSA's file device, into a pipe that is read here. That device holds back one buffer of
sound, as a card does. The clock starts before the request that causes the event, so each sample is an upper bound.
"""

import os
import select
import tempfile
import time
from array import array
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median

from launcher.protocol.cues import Cue, CueName
from launcher.sounds.pack import Pack
from tests.support.audio import tone_file
from tests.support.process import Site
from tests.support.speaker import Speaker


def latency(trials):
    """Return samples of request to sound, out of silence and over another sound."""
    quiet, busy, rng = [], [], Random(1)
    with tempfile.TemporaryDirectory(prefix="launcher-") as folder, closing(Site(Path(folder))) as site:
        # Two steady tones, so that a peak above the blank's alone tells that the other has begun.
        (site.folder / "ours").mkdir()
        tone_file(site.folder / "ours/your-press.wav", 3100, 0.05)
        tone_file(site.folder / "ours/blank.wav", 1000, 0.5)
        pack = Pack(site.folder / "ours")
        pack.read_folder()
        blank = max(pack.pick(Cue(CueName.BLANK)))
        speaker = Speaker(site, "[odds]\nweights = { 0 = 1 }", pack="ours")
        os.mkfifo(speaker.file)
        with open(os.open(speaker.file, os.O_RDWR), "rb", buffering=0) as card:
            site.start()
            speaker.start()
            line = site.wire()
            _skip(card, 2)
            for _ in range(trials):
                quiet.append(_time_a_cue(line, card, under=0))
                line.ask("hit")
                _skip(card, rng.uniform(0.15, 0.25))
                busy.append(_time_a_cue(line, card, under=blank))
                _skip(card, 0.6)
    return quiet, busy


def _time_a_cue(line, card, under):
    sent = time.monotonic()
    line.write("hit by=button\n")
    while select.select([card], [], [], 5)[0]:
        came, samples = time.monotonic(), array("h", card.read(65536))
        if max(samples) > under + 500:
            line.ask("stop")
            return came - sent
    raise TimeoutError("the cue never came")


def _skip(card, seconds):
    time.sleep(seconds)
    while select.select([card], [], [], 0)[0]:
        card.read(65536)


def main():
    for name, samples in zip(("out of silence", "over another sound"), latency(50), strict=True):
        print(
            f"Event to sound, {name}: median {median(samples) * 1000:.0f} ms, worst {max(samples) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    main()
