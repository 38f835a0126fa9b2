"""Decides whether a launch's count is in doubt, and why.

A shadow's length has four explanations: one card, a pair, cards that overlap, or something that was no card. A gap's
has three: the usual wait, turns in which no card showed, or noise. Bayes' rule gives each its chance, from how much
this feed's cards differ and how often it has had such mishaps. `doubts` adds up the chances of those that would
make the count wrong.

Lengths are logs of a ratio: 0 is as expected, and `error` is their standard deviation.
"""

from enum import Enum, auto
from math import erf, exp, log, pi, sqrt
from typing import NamedTuple

from launcher.daemon.core.counting.launch import Launch
from launcher.protocol.codes import Code, Doubt

MOST_RISK = 1 / 50  # a count that is more likely wrong than this is in doubt
SHORTEST_PAIR, LONGEST_PAIR = 1.05, 1.9  # times the usual shadow
LONG_GAP = log(1.55)  # from card to card; a turn with no card makes it twice the usual
# Likelihoods, whatever the length.
ODD = 0.0002  # of a shadow or a gap that no card explains
LONG = 0.05  # of a long gap
DAZZLED = 0.0003  # the chance that light hides one card; it hides several more rarely


class Quality(Enum):
    """How far a launch can be learned from."""

    CLEAN = auto()  # nothing but a pair could have made its count wrong
    ODD = auto()  # a shadow or a gap did not fit, which may also be the model's fault
    SPOILED = auto()  # it gave up, met noise or was timed


class Reading(NamedTuple):
    """The chances of what one shadow or gap was. What is left over is the chance that it was as usual."""

    blocked: bool
    likelihood: float = 1.0
    pair: float = 0.0
    overlap: float = 0.0
    noise: float = 0.0
    long_gap: float = 0.0
    length: float = 0.0
    variance: float = 0.0  # of the length, apart from the cards' own spread
    turns: int = 0  # in which no card showed, if it was a long gap

    @property
    def usual(self) -> float:
        return 1 - self.pair - self.overlap - self.noise - self.long_gap


def as_usual(length: float, error: float, tails: float) -> float:
    """The likelihood of this length, if nothing went wrong."""
    height = (1 - 1 / (4 * tails)) / (error * sqrt(2 * pi))
    return float(height * (1 + (length / error) ** 2 / tails) ** (-(tails + 1) / 2))


def _tails(cards: float) -> float:
    """Lengths follow Student's distribution, whose tails are wide while few cards have shown the spread."""
    return min(2 * cards, 30)


def as_pair(length: float, error: float) -> float:
    """A pair's shadow is any length between the shortest and the longest, and then differs as one card's does."""
    middle, width = length + error**2, error * sqrt(2)
    within = (erf((middle - log(SHORTEST_PAIR)) / width) - erf((middle - log(LONGEST_PAIR)) / width)) / 2
    return within and within * exp(min(length + error**2 / 2, 9)) / (LONGEST_PAIR - SHORTEST_PAIR)


def read_shadow(length: float, variance: float, spread: float, cards: float, pair_share: float) -> Reading:
    error = sqrt(variance + spread**2)
    one, two = as_usual(length, error, _tails(cards)), as_pair(length, error)
    noise, overlap = ODD * (length < 0), ODD * (length > log(LONGEST_PAIR))
    total = (1 - pair_share) * one + pair_share * two + noise + overlap
    return Reading(
        True, total, pair_share * two / total, overlap / total, noise / total, 0.0, length, variance
    )


def read_gap(length: float, variance: float, spread: float, cards: float) -> Reading:
    usual = as_usual(length, sqrt(variance + spread**2), _tails(cards))
    noise, long_gap = ODD * (length < 0), LONG * (length > LONG_GAP)
    total = usual + noise + long_gap
    turns = max(1, round(exp(length)) - 1)
    return Reading(False, total, noise=noise / total, long_gap=long_gap / total, turns=turns)


def chance_dazzled(gap: Reading, miss_share: float) -> float:
    """Turns with no card look the same whether the roller missed them or light hid them. Only their rates differ."""
    if not gap.long_gap:
        return 0.0
    dazzled = DAZZLED / gap.turns**3
    return gap.long_gap * dazzled / (dazzled + miss_share**gap.turns)


def quality(launch: Launch) -> Quality:
    if launch.gave_up or launch.noisy or launch.timed:
        return Quality.SPOILED
    return Quality.CLEAN if set(doubts(launch)) <= {Doubt.PAIR} else Quality.ODD


def doubts(launch: Launch, remaining: int | None = None) -> tuple[Doubt, ...]:
    """The reasons for doubt, or none. `remaining` is what the hopper should still hold, if anybody knows."""
    # A dead sensor looks like an empty hopper. That is believed if it should be empty, or has just shown cards.
    dead_sensor = launch.fault is Code.EMPTY and (
        not launch.saw_change if remaining is None else remaining > 0
    )
    unseen = dead_sensor or launch.fault is Code.JAM or launch.stalled_in_shadow or launch.maybe_one_off
    certain = {
        Doubt.PAIR: launch.pairs > 0,
        Doubt.UNSEEN: unseen,
        Doubt.NOISE: launch.noisy or launch.unfamiliar,
        Doubt.TIMED: launch.timed,
        Doubt.INTERRUPTED: not launch.pins_obeyed,
    }
    chances = {reason: certain[reason] + launch.chances.get(reason, 0.0) for reason in Doubt}
    total = sum(chances.values())
    if total <= MOST_RISK:
        return ()
    return tuple(reason for reason, chance in chances.items() if chance >= min(MOST_RISK, total / 3))
