"""A small synthesiser: oscillators, noise, a filter and a mixer.

A curve is worked out only every 4 ms, which no ear can tell from every sample.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, chain, count, cycle, islice, pairwise
from math import exp, pi, sin, tau
from operator import add
from random import Random

from launcher.sounds.sound import RATE

Samples = list[float]
Curve = Callable[[float], float]  # a value for each second since the note began
Timbre = tuple[float, ...]  # the strength of each harmonic

CURVE_STEP = RATE // 250
CYCLE = 2048  # samples in a stored cycle: a power of two, so that a mask wraps the phase


def glide(*points: tuple[float, float]) -> Curve:
    """Straight lines through (seconds, value), and level after the last."""
    lines = list(pairwise(points))

    def at(seconds: float) -> float:
        for (start, first), (end, last) in lines:
            if seconds < end:
                return first + (last - first) * (seconds - start) / (end - start)
        return points[-1][1]

    return at


def steady(value: float) -> Curve:
    return lambda _: value


def struck(seconds: float) -> Curve:
    """Loud at once, and dying away to nothing."""
    return lambda t: exp(-3.5 * t / seconds) * max(0, 1 - (t / seconds) ** 4) if t else 0


def blown(seconds: float, attack: float = 0.015, release: float = 0.04) -> Curve:
    return glide((0, 0), (attack, 1), (seconds - release, 0.85), (seconds, 0))


def wobble(curve: Curve, hertz: float, depth: Curve) -> Curve:
    return lambda t: curve(t) + depth(t) * sin(tau * hertz * t)


def tone(seconds: float, timbre: Timbre, pitch: Curve, loudness: Curve) -> Samples:
    """`pitch` is a MIDI note number: 60 is middle C, and 12 more is an octave."""
    shape, mask = _one_cycle(timbre), CYCLE - 1
    phases = accumulate(_follow(lambda t: 440 * 2 ** ((pitch(t) - 69) / 12) * CYCLE / RATE, seconds))
    gains = _follow(loudness, seconds)
    return [shape[int(phase) & mask] * gain for phase, gain in zip(phases, gains, strict=True)]


def noise(seconds: float, loudness: Curve) -> Samples:
    return [sample * gain for sample, gain in zip(cycle(_hiss()), _follow(loudness, seconds))]


def resonate(samples: Samples, hertz: Curve, damping: float = 0.3) -> Samples:
    """Stress a band, as a mouth or a trumpet's mute does. This state-variable filter is stable up to 4 kHz."""
    low = band = 0.0
    result = []
    tunings = _follow(lambda t: 2 * sin(pi * hertz(t) / RATE), len(samples) / RATE)
    for sample, tuning in zip(samples, tunings, strict=True):
        low += tuning * band
        band += tuning * (sample - low - damping * band)
        result.append(band)
    return result


def mix(*parts: tuple[float, Samples]) -> Samples:
    """Each part comes with the second at which it starts."""
    track: Samples = []
    for seconds, samples in parts:
        start = round(seconds * RATE)
        track += [0.0] * (start - len(track))
        shared = min(len(track) - start, len(samples))
        track[start : start + shared] = map(add, track[start : start + shared], samples)
        track += samples[shared:]
    return track


def peak(samples: Samples) -> float:
    return max(max(samples), -min(samples))


def at_peak(height: float, samples: Samples) -> Samples:
    gain = height / peak(samples)
    return [sample * gain for sample in samples]


def _follow(curve: Curve, seconds: float) -> Iterator[float]:
    """The curve's value at each sample."""
    length = round(seconds * RATE)
    values = [curve(n / RATE) for n in range(0, length + CURVE_STEP, CURVE_STEP)]
    lines = (islice(count(a, (b - a) / CURVE_STEP), CURVE_STEP) for a, b in pairwise(values))
    return islice(chain.from_iterable(lines), length)


@cache
def _one_cycle(timbre: Timbre) -> Samples:
    sine = [sin(tau * n / CYCLE) for n in range(CYCLE)]
    # Harmonics that all start together make one sharp spike, which is quiet for its height. So stagger them.
    harmonics = [
        (0.0, [sine[(k * n + k * k * CYCLE // 32) % CYCLE] * strength for n in range(CYCLE)])
        for k, strength in enumerate(timbre, 1)
        if strength
    ]
    return at_peak(1, mix(*harmonics))


@cache
def _hiss() -> Samples:
    dice = Random(1)  # so that the pack is the same everywhere
    return [2 * dice.random() - 1 for _ in range(RATE // 2)]
