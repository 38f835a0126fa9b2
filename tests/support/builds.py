"""Draws launchers at random from the whole range in which counting must hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import exp
from random import Random

from launcher.sim.mechanism import Mechanism

SHORTEST_GAP, SHORTEST_SHADOW = 0.004, 0.012  # at the pin and at full speed, once the chatter is over
AT_EACH_END = 0.15  # the ends of a range are where counting fails first
RAREST = 4  # sigmas of slip, at which a card must still be long enough to see

Feed = Callable[[Mechanism, Random], Mechanism]  # gives a steady mechanism the faults of one kind of feed


@dataclass(frozen=True)
class Build:
    """A mechanism, and the conditions that it runs in."""

    mechanism: Mechanism
    tired: float  # for the control `tire_cells`
    hearing: float  # these three are for the control `lag`
    driving: float
    jitter: bool


def steady(mechanism: Mechanism, rng: Random) -> Mechanism:
    """Every card comes on time and alone."""
    return mechanism


def uneven(mechanism: Mechanism, rng: Random) -> Mechanism:
    """Each of these in half of the builds: an eccentric wheel, missed pick-ups, a current limit, a slow sensor."""
    if rng.random() < 0.5:
        mechanism = replace(mechanism, speed=_pick(rng, 4, 14), shadow=_pick(rng, 0.25, 0.65))
    if rng.random() < 0.5:
        mechanism = replace(mechanism, misses=_pick(rng, 0, 0.2), pickup=_pick(rng, 0, 0.25))
    if rng.random() < 0.5:
        load = mechanism.spin_up / (mechanism.spin_up + mechanism.coast)  # a limit near this never starts it
        mechanism = replace(mechanism, current_limit=min(1.0, max(_pick(rng, 1 / 3, 0.6), 2 * load)))
    if rng.random() < 0.5:
        delay = _pick(rng, 0, 0.002)
        enter, leave = rng.choice(((delay, 0.0), (0.0, delay)))
        mechanism = replace(mechanism, enter_delay=enter, leave_delay=leave)
    return mechanism


def slipping(mechanism: Mechanism, rng: Random) -> Mechanism:
    return replace(mechanism, spread=0, slip=_pick(rng, 0, 0.2), light_stack=_pick(rng, 0, 0.25))


def with_pairs(mechanism: Mechanism, rng: Random) -> Mechanism:
    return replace(mechanism, spread=0, slip=0.05, pairs=0.04)


def random_build(rng: Random, feed: Feed = steady) -> Build:
    delay = _pick(rng, 0, 0.01)
    hearing = delay * _pick(rng, 0, 1)
    while not _can_be_seen(mechanism := feed(_random_mechanism(rng), rng)):
        pass
    return Build(mechanism, _pick(rng, 0, 0.25), hearing, delay - hearing, rng.random() < 0.5)


def _random_mechanism(rng: Random) -> Mechanism:
    while True:
        speed, spread, chatter = _pick(rng, 5, 35), _pick(rng, 0, 0.08), _pick(rng, 0, 0.005)
        fastest = speed * (1 + spread)  # even that card must leave a gap and a shadow that are long enough
        least_shadow = max(0.35, (chatter + SHORTEST_SHADOW) * fastest / (1 - spread))
        most_shadow = min(0.9, (1 - (chatter + SHORTEST_GAP) * fastest) / (1 + spread))
        if least_shadow <= most_shadow:
            break
    spin_up = _pick(rng, 0.03, 0.11)
    return Mechanism(
        speed=speed,
        shadow=_pick(rng, least_shadow, most_shadow),
        coast=_pick(rng, 0.05, 0.5),
        spread=spread,
        spin_up=spin_up,
        braking=_pick(rng, 0.025, min(0.065, spin_up)),
        reverse_grip=rng.choice((1.0, 0.5, 0.0)),
        chatter=chatter,
    )


def _can_be_seen(m: Mechanism) -> bool:
    """Whether the fastest card still leaves the least gap and the least shadow."""
    fastest = m.speed * (1 + m.spread) * exp(RAREST * m.slip)
    gap = (1 - m.shadow * (1 + m.spread) - m.pickup) / fastest - m.leave_delay
    shadow = m.shadow * (1 - m.spread) / fastest - m.enter_delay
    return min(gap - SHORTEST_GAP, shadow - SHORTEST_SHADOW) > m.chatter - 1e-9


def _pick(rng: Random, low: float, high: float) -> float:
    weights = (AT_EACH_END, AT_EACH_END, 1 - 2 * AT_EACH_END)
    return rng.choices((low, high, rng.uniform(low, high)), weights)[0]
