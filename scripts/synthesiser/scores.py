"""A short score for each cue."""

from collections.abc import Callable
from functools import cache
from typing import assert_never

from launcher.protocol.cues import LEVELS, Cue, CueName
from launcher.sounds.sound import RATE, Sound, Track, to_sound
from scripts.synthesiser import instruments as band
from scripts.synthesiser.synth import Samples, at_peak, blown, glide, mix, peak, tone, wobble

PENTATONIC = (60, 62, 64, 67, 69, 72, 74, 76, 79, 81, 84, 86)  # no two of these clash
HEE, HA, UH, OH = (650, 3000), (1100, 1800), (800, 1400), (560, 950)


def synthesise(cue: Cue) -> Sound:
    samples = _score(cue)
    height = Track.of(cue.name).value
    if cue.name is CueName.BLANK:
        height *= 0.55 + 0.45 * cue.level / LEVELS[cue.name][-1]
    return to_sound(samples, height / peak(samples))


def _score(cue: Cue) -> Samples:
    match cue.name:
        case CueName.PRESS:
            return band.bubble(72)
        case CueName.BLANK:
            return _blank(cue.level)
        case CueName.FEW:
            return _few(cue.level)
        case CueName.PILE:
            return _pile(cue.level)
        case CueName.YOUR_PRESS:
            return _your_press()
        case CueName.EMPTY:
            return _empty()
        case CueName.JAM:
            return _jam()
        case CueName.WINNER:
            return _winner()
        case CueName.WINDUP:
            return _windup()
        case CueName.HELD:
            return mix((0, band.bubble(72)), (0.09, band.bell(84)))
        case CueName.DEALING:
            return _riffle(PENTATONIC[:8])
        case CueName.DEALT:
            return mix((0, _riffle(PENTATONIC[:3:-1])), (0.4, band.trumpet(72, 0.3)))
        case CueName.OWED:
            return mix((0, band.bassoon(67)), (0.14, band.question(69, 0.3, tremble=0.2)))
        case CueName.CLEARED:
            return mix((0, band.bubble(67)), (0.1, band.bell(79)), (0.2, band.bell(84)))
        case CueName.GENTLE:
            return mix((0, band.bell(76)), (0.18, band.bell(72)))
        case CueName.CLASSIC:
            return mix((0, band.trumpet(67, 0.12)), (0.15, band.trumpet(72, 0.3)))
        case CueName.WILD:
            return mix((0, band.crash()), (0.1, band.boing(62)))
        case CueName.CUSTOM:
            return mix(*[(0.11 * n, band.xylophone(note)) for n, note in enumerate((72, 79, 76, 84))])
        case _:
            assert_never(cue.name)


def _windup() -> Samples:
    """A spring is wound ever faster, under a note that climbs and trembles.

    It is the same every time, so it can't give the end away. Its last second is level, and can be repeated.
    """
    climb = glide((0, 55), (0.6, 63), (1.5, 71), (3, 77))
    swell, envelope = glide((0, 0.45), (1.5, 0.8), (3, 1)), blown(4, release=0.01)
    note = tone(
        4, band.REED, wobble(climb, 12, glide((0, 0.1), (3, 0.8))), lambda t: 0.6 * swell(t) * envelope(t)
    )
    gap = glide((0, 0.14), (1.5, 0.07), (3, 0.05))
    teeth, at = [], 0.0
    while at < 3.95:
        teeth.append((at, at_peak(0.6 * swell(at), band.ratchet())))
        at += gap(at)
    return mix((0, note), *teeth)


def _riffle(notes: tuple[int, ...]) -> Samples:
    return mix(*[(0.045 * n, band.xylophone(note)) for n, note in enumerate(notes)])


def _blank(in_a_row: int) -> Samples:
    """Something creeps closer: higher, faster and shakier each time, and from the third with a drum roll.

    The usual odds allow only three in a row, so the first steps are the largest.
    """
    note = (59, 63, 67, 70, 73, 76, 79)[in_a_row - 1]
    pace = 0.19 / in_a_row**0.6
    steps, hold = in_a_row + 1, 0.16 + 0.05 * in_a_row
    parts = [(n * pace, band.bassoon(note + n % 2)) for n in range(steps)]
    parts.append((steps * pace, band.question(note + 2, hold, tremble=0.2 * in_a_row)))
    if in_a_row >= 3:
        parts.append((0, band.drum_roll(steps * pace + hold)))
    return mix(*parts)


def _few(cards: int) -> Samples:
    """A note for each card, up to a bright "ta-da". Most launches end here, so the larger ones differ in their tail."""
    run = [(0.075 * n, band.xylophone(note)) for n, note in enumerate(PENTATONIC[10 - cards : 10])]
    end = 0.075 * cards + 0.03
    chime = [(end, band.bell(84)), (end, band.bell(79)), (end + 0.09, band.bell(88))]
    tails: dict[int, Callable[[], Samples]] = {
        4: band.squeak,
        5: _honks,
        6: lambda: band.boing(62),
        7: _wheee,
    }
    tail = [(end + 0.3, tails[cards]())] if cards in tails else []
    return mix(*run, *chime, *tail)


def _wheee() -> Samples:
    return band.syllable(74, 0.5, HEE, bend=9)


def _pile(cards: int) -> Samples:
    """The cards go up, fall and land. Each card more adds to the joke."""
    parts = [(0.04 * n, band.xylophone(note)) for n, note in enumerate(PENTATONIC[-cards:])]
    jokes = {
        8: [_fall(), band.boing(55)],
        9: [_fall(), band.boing(55), _honks()],
        10: [_fall(), _whoopee()],
        11: [_fall(), band.boing(55), _sad_trombone()],
        12: [_fall(), _whoopee(), _giggle()],
    }[cards]
    start = 0.04 * cards
    for joke in jokes:
        parts.append((start, joke))
        start += len(joke) / RATE - (0.4 if joke is _fall() else -0.05)  # the crash still rings
    return mix(*parts)


@cache
def _fall() -> Samples:
    return mix((0, band.whistle(0.55, (0, 86), (0.12, 95), (0.55, 72))), (0.56, band.crash()))


@cache
def _honks() -> Samples:
    return mix((0, band.honk(65, 0.13)), (0.18, band.honk(65, 0.2)))


@cache
def _sad_trombone() -> Samples:
    steps = [(0.27 * n, band.trombone(58 - n, 0.25)) for n in range(3)]
    return mix(*steps, (0.81, band.trombone(55, 0.75, wahs=4)))


@cache
def _whoopee() -> Samples:
    """The silences are the joke: one before, and one just as it seems to be over."""
    return mix((0.38, band.raspberry()), (1.55, band.squeak()))


@cache
def _giggle() -> Samples:
    hees = [(0.08 + 0.11 * n, band.syllable(79 - n, 0.085, HEE, bend=-2)) for n in range(4)]
    has = [(0.56 + 0.14 * n, band.syllable(77 - 1.5 * n, 0.11, HA, bend=-3)) for n in range(3)]
    return mix(*hees, *has, (0.98, band.syllable(74, 0.3, HA, bend=-7)))


def _your_press() -> Samples:
    """Yoo-hoo!"""
    return mix((0, band.whistle(0.17, (0, 84), (0.05, 91))), (0.21, band.whistle(0.28, (0, 89), (0.05, 88))))


def _empty() -> Samples:
    """The last drops run out. Uh-oh."""
    drops = [(0.1 * n + 0.015 * n * n, at_peak(0.7, band.bubble(72 - 4 * n))) for n in range(4)]
    return mix(
        *drops, (0.7, band.syllable(69, 0.15, UH, bend=1)), (0.92, band.syllable(64, 0.4, OH, bend=-3))
    )


def _jam() -> Samples:
    """Gears grind to a halt, and a horn complains."""
    teeth = [(0.035 * n + 0.003 * n * n, band.ratchet()) for n in range(9)]
    return mix(*teeth, (0.6, band.honk(53, 0.2)), (0.85, band.honk(50, 0.45)))


def _winner() -> Samples:
    call = [(0, 67, 0.11), (0.13, 72, 0.11), (0.26, 76, 0.11), (0.39, 79, 0.26), (0.68, 76, 0.11)]
    chords = [
        (0.81, (72, 76, 79), 0.36),
        (1.22, (72, 77, 81), 0.15),
        (1.4, (74, 79, 83), 0.15),
        (1.58, (76, 79, 84), 1.1),
    ]
    parts = [(at, at_peak(1.3, band.trumpet(note, seconds))) for at, note, seconds in call]
    for at, notes, seconds in chords:
        parts.append((at, at_peak(1.4, mix(*[(0, band.trumpet(note, seconds)) for note in notes]))))
    parts += [(1.8 + 0.09 * n, band.bell(note)) for n, note in enumerate((79, 84, 88, 91, 88, 91))]
    return mix(*parts, (0.81, band.drum_roll(0.77)), (1.58, band.cymbal()))
