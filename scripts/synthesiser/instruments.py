"""The cartoon band that plays the built-in pack. A note is a MIDI number.

A small speaker gives little below 300 Hz, so whatever is low is also rich in harmonics.
"""

from functools import cache
from math import exp, pi, sin

from scripts.synthesiser.synth import (
    Samples,
    at_peak,
    blown,
    glide,
    mix,
    noise,
    resonate,
    steady,
    struck,
    tone,
    wobble,
)

PURE = (1.0,)
FLUTE = (1.0, 0.12, 0.06)
WOOD = (1.0, 0.0, 0.3)
REED = (1.0, 0.25, 0.7, 0.15, 0.4, 0.0, 0.2)
BRASS = (1.0, 0.85, 0.7, 0.5, 0.35, 0.22, 0.14, 0.08)
BUZZ = tuple(k**-0.7 for k in range(1, 21))  # for notes below 74: above that, its top would alias


def bubble(note: float) -> Samples:
    return tone(
        0.09, FLUTE, glide((0, note), (0.07, note + 15)), glide((0, 0), (0.004, 1), (0.04, 0.8), (0.09, 0))
    )


@cache
def xylophone(note: int) -> Samples:
    knock = tone(0.03, PURE, steady(note + 24), struck(0.03))
    return at_peak(0.8, mix((0, tone(0.17, WOOD, steady(note), struck(0.17))), (0, at_peak(0.4, knock))))


@cache
def bell(note: int) -> Samples:
    shimmer = tone(0.2, PURE, steady(note + 17.6), struck(0.2))  # 2.76 times the pitch, as in a metal bar
    return at_peak(0.6, mix((0, tone(0.5, FLUTE, steady(note), struck(0.5))), (0, at_peak(0.35, shimmer))))


@cache
def bassoon(note: int) -> Samples:
    return tone(0.1, REED, glide((0, note - 0.7), (0.02, note)), blown(0.1, 0.008, 0.06))


def question(note: int, seconds: float, tremble: float) -> Samples:
    """A note that bends up, and is left hanging."""
    pitch = wobble(glide((0, note), (seconds, note + 3)), 13, glide((0, 0), (seconds, tremble)))
    return tone(seconds, REED, pitch, blown(seconds, release=0.08))


@cache
def ratchet() -> Samples:
    """One tooth of it."""
    return at_peak(0.8, mix((0, noise(0.03, struck(0.03))), (0, tone(0.05, BUZZ, steady(50), struck(0.05)))))


def drum_roll(seconds: float) -> Samples:
    """It swells. Repeating one stroke would be cheaper, but the ear hears that as a buzz."""
    strokes = noise(
        seconds, lambda t: (0.2 + t / seconds) * (0.3 + sin(63 * t) ** 4) * min(1, 40 * (seconds - t))
    )
    return at_peak(0.5, resonate(strokes, steady(2200), damping=0.9))


def whistle(seconds: float, *slide: tuple[float, float]) -> Samples:
    return at_peak(0.6, tone(seconds, FLUTE, wobble(glide(*slide), 8, steady(0.3)), blown(seconds)))


@cache
def trumpet(note: int, seconds: float) -> Samples:
    pitch = wobble(glide((0, note - 0.8), (0.03, note)), 6, glide((0, 0), (0.2, 0), (0.6, 0.25)))
    return tone(seconds, BRASS, pitch, blown(seconds, release=seconds / 3))


def trombone(note: int, seconds: float, wahs: int = 1) -> Samples:
    """With a plunger over its bell, which opens `wahs` times."""
    pitch = glide((0, note - 1), (0.06, note), (seconds * 0.6, note), (seconds, note - 0.4 * wahs))
    blow = tone(seconds, BUZZ, wobble(pitch, 6, steady(0.08 * wahs)), blown(seconds, 0.025, 0.06))
    return at_peak(
        0.9, resonate(blow, lambda t: 450 + 1000 * sin(pi * wahs * t / seconds) ** 2, damping=0.45)
    )


@cache
def cymbal() -> Samples:
    return at_peak(0.5, resonate(noise(0.6, struck(0.6)), steady(3900), damping=0.8))


@cache
def crash() -> Samples:
    """Something heavy lands in the kitchen."""
    thump = tone(0.22, BRASS, glide((0, 64), (0.2, 43)), struck(0.22))
    pans = [(0.07 * n, at_peak(0.55, bell(note))) for n, note in enumerate((79, 84, 77), 1)]
    return at_peak(1, mix((0, thump), (0, cymbal()), *pans))


@cache
def boing(note: int) -> Samples:
    pitch = wobble(glide((0, note - 7), (0.08, note), (0.5, note + 5)), 15, lambda t: 4 * exp(-3.5 * t))
    spring = tone(0.5, BUZZ, pitch, glide((0, 0), (0.006, 1), (0.25, 0.6), (0.5, 0)))
    return at_peak(0.9, resonate(spring, glide((0, 500), (0.12, 900), (0.5, 2300)), damping=0.4))


@cache
def honk(note: int, seconds: float) -> Samples:
    """A clown's horn: two reeds that disagree."""
    reeds = [
        (0, tone(seconds, BUZZ, glide((0, n - 3), (0.03, n), (seconds, n - 1)), blown(seconds, 0.01, 0.03)))
        for n in (note, note + 0.6)
    ]
    return at_peak(0.9, resonate(mix(*reeds), glide((0, 900), (0.05, 1500), (seconds, 1100)), damping=0.5))


@cache
def raspberry() -> Samples:
    """A whoopee cushion: it flaps, sags, splutters, and ends on a hopeful squeak."""
    sag = glide((0, 50), (0.08, 46), (0.45, 42), (0.7, 34), (0.8, 36), (0.95, 55))
    pitch = wobble(wobble(sag, 17, steady(1.2)), 7.3, steady(1.0))
    air = glide((0, 0), (0.01, 1), (0.55, 0.9), (0.75, 0.7), (0.9, 0.8), (0.95, 0))
    flutter = glide((0, 0.15), (0.4, 0.35), (0.7, 0.95), (0.85, 0.2))
    lips = tone(0.95, BUZZ, pitch, lambda t: air(t) * (1 - flutter(t) * sin(66 * t) ** 2))
    spit = [sample * (1 + hiss) for sample, hiss in zip(lips, noise(0.95, steady(0.9)), strict=True)]
    return at_peak(1, resonate(spit, glide((0, 750), (0.7, 430), (0.95, 1100)), damping=0.7))


@cache
def squeak() -> Samples:
    return at_peak(0.6, tone(0.12, WOOD, glide((0, 86), (0.06, 95), (0.12, 92)), blown(0.12)))


def syllable(note: float, seconds: float, vowel: tuple[int, int], bend: float) -> Samples:
    """A small voice. `vowel` is the mouth's two resonances, in hertz."""
    pitch = glide((0, note - 1), (seconds / 4, note + 1), (seconds, note + bend))
    throat = tone(seconds, BUZZ[:12], pitch, blown(seconds, 0.02, seconds / 2))
    breath = mix((0, throat), (0, noise(0.04, glide((0, 0), (0.01, 0.4), (0.04, 0)))))
    return at_peak(0.85, mix(*[(0, resonate(breath, steady(hertz), damping=0.25)) for hertz in vowel]))
