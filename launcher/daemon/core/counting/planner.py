"""When to cut the power, and how long to wait for rest."""

from typing import NamedTuple

from launcher.config.settings import Settings
from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.motion import Motion, first_moment
from launcher.daemon.core.counting.stalls import Stalls
from launcher.daemon.core.counting.tracker import Tracker

AIM = 0.6  # come to rest at most this share of a card past the last one ...
LEAST_AIM = 0.1  # ... or less far, if the cards come unevenly ...
SCATTERS = 2.7
AIM_FURTHER = 0.4  # ... and ever further after runs that changed nothing
AIMED_RUNS = 5  # after this many of those, the aim is no good: run until the beam changes
# The heaviest roller that we expect is at rest after this long.
SLOWEST_BRAKE, SLOWEST_COAST = 0.16, 0.56
# A roller that has lost its brake shows that by its next card, which is watched for this long past the time to rest.
WATCH = 0.105


class Plan(NamedTuple):
    cut: float
    stalled: bool  # by then the beam should have changed
    beam: Change  # as it was when the plan was made


def plan(tracker: Tracker, stalls: Stalls, beam: Change, cards_left: int) -> Plan:
    """For the run in progress."""
    run = tracker.run
    cut = stall = stalls.stalls_at(run, beam, cards_left)
    blind_runs = 0 if beam.at > run.start else stalls.blind_runs
    if tracker.learner.knows_feed and blind_runs < AIMED_RUNS:
        past = min(max(1 - SCATTERS * tracker.scatter(cards_left + 1), LEAST_AIM), AIM)
        aim = cards_left + past + AIM_FURTHER * max(0, blind_runs - 1) ** 2
        pitch = tracker.learner.best.figures.pitch
        cut = first_moment(
            lambda cut: (tracker.resting_place(beam, cut) - aim) * pitch, max(run.start, beam.at), stall
        )
    return Plan(cut, cut == stall, beam)


def wait_for_rest(settings: Settings, motion: Motion, velocity: float) -> float:
    """Seconds from a cut at this velocity. What is learned can only lengthen it: an uneven feed hides a long coast."""
    slowest = SLOWEST_BRAKE if settings.h_bridge else SLOWEST_COAST
    return max(slowest, motion.time_to_rest(velocity) + WATCH)
