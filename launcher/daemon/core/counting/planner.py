"""When to cut the power, when to give up, and how long to wait for rest."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from launcher.config.settings import Settings
from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.learned import Figures
from launcher.daemon.core.counting.learner import Learner
from launcher.daemon.core.counting.motion import KICK, Motion, Run
from launcher.daemon.core.counting.tracker import Tracker

AIM = 0.6  # come to rest at most this share of a card past the last one ...
LEAST_AIM = 0.1  # ... or less far, if the cards come unevenly ...
SCATTERS = 2.7
AIM_FURTHER = 0.4  # ... and ever further after runs that changed nothing
AIMED_RUNS = 5  # after this many of those, the aim is no good: run until the beam changes
BLIND_TIME = 1.4  # driven with no change in the beam, retries included: the sensor may be dead
BLIND_CARDS = 7.0  # the same limit as travel, once the feed is known
FRESH_CELLS = 0.6  # the feed may have been learned on cells that gave this share of fresh ones' speed
FEW_CARDS = 10  # a guess that rests on fewer is not enough to give up by
STALL_CARDS = 2.5  # one try's share of that; a stuck pair takes less
# The heaviest roller that we expect is at rest after this long.
SLOWEST_BRAKE, SLOWEST_COAST = 0.16, 0.56
# A roller that has lost its brake shows that by its next card, which is watched for this long past the time to rest.
WATCH = 0.105
# For a timed launch with nothing better to go by.
USUAL_CARD_TIME = 0.1
USUAL_BRAKED, USUAL_COASTING = Motion(0.05, 0.04, 0.07), Motion(0.05, 30, 0.07)


@dataclass(frozen=True, slots=True)
class Plan:
    cut: float
    stalled: bool  # by then the beam should have changed
    beam: Change  # as it was when the plan was made


@dataclass(frozen=True, slots=True)
class BlindRuns:
    """The runs that have ended since the beam last changed."""

    runs: int = 0
    seconds: float = 0.0
    cards: float = 0.0  # that may have passed, by `blind_figures`

    def after(self, run: Run, figures: Figures | None, beam: Change) -> "BlindRuns":
        return BlindRuns(
            self.runs + (beam.at < run.start),
            self.seconds + max(0.0, run.cut - max(run.start, beam.at)),
            self.cards + (figures.motion.travel([run], beam.at, inf) / figures.pitch if figures else 0),
        )

    def too_long(self, cards_left: int) -> bool:
        return self.cards >= _blind_cards(cards_left) - 0.5 or self.seconds >= BLIND_TIME - KICK


@dataclass(frozen=True, slots=True)
class TimedFeed:
    """What a timed launch goes by."""

    motion: Motion
    card_time: float
    lead: float  # travel beyond the whole cards, so that the roller stops between two

    def cards(self, runs: list[Run]) -> int:
        return round((self.motion.travel(runs, -inf, inf) - self.lead) / self.card_time)

    def cut(self, runs: list[Run], cards: int, latest: float) -> float:
        *earlier, run = runs
        goal = cards * self.card_time + self.lead - self.motion.travel(earlier, -inf, inf)
        return _first_moment(lambda cut: _to_rest(self.motion, run, -inf, cut) >= goal, run.start, latest)


def pace(settings: Settings, learner: Learner, *, between_cards: bool) -> TimedFeed:
    if learner.knows_feed:
        motion, card_time = learner.best.motion, learner.best.figures.pitch
    else:
        motion = USUAL_BRAKED if settings.h_bridge else USUAL_COASTING
        card_time = (settings.card_time or USUAL_CARD_TIME / settings.speed) * settings.speed / learner.speed
    return TimedFeed(motion, card_time, 0.0 if between_cards else 0.35 * card_time)


def blind_figures(learner: Learner, *, saw_change: bool, distrust: bool) -> Figures | None:
    """What to reckon blind travel by. With none, only time limits it."""
    # A beam that changes, but not as expected, may have a slower motor.
    if saw_change and not learner.confirmed:
        return None
    unsure = learner.best.shadow_spread.cards < FEW_CARDS and not learner.calibration
    if distrust or unsure or learner.best.trial:
        return None if saw_change else learner.calibration
    figures = learner.best.figures
    # Until the beam has shown the speed, the cells may be fresh. A feed that misses needs the travel more.
    if saw_change or learner.misses.often:
        return figures
    share = min(1.0, learner.calibration.pitch / figures.pitch) if learner.calibration else FRESH_CELLS
    return figures._replace(pitch=figures.pitch * share, coast_time=figures.coast_time / share)


def plan(
    patience: float,
    tracker: Tracker,
    beam: Change,
    cards_left: int,
    blind: BlindRuns,
    tries: int,
    figures: Figures | None,
) -> Plan:
    """For the run in progress. `figures` are the `blind_figures`."""
    run, quiet_since = tracker.run, max(tracker.run.start, beam.at)
    if beam.at > run.start:
        blind = BlindRuns()
    time_left = min(patience * (1 + tries), BLIND_TIME) - blind.seconds
    stall = quiet_since + min(patience, max(time_left, KICK))
    if figures:
        motion = figures.motion
        one_try = STALL_CARDS * (1 + tries) * max(figures.pitch, tracker.learner.best.figures.pitch)
        all_tries = (_blind_cards(cards_left) - blind.cards) * figures.pitch

        def too_far(cut: float) -> bool:
            return (
                motion.travel([run], beam.at, cut) >= one_try
                or _to_rest(motion, run, beam.at, cut) >= all_tries
            )

        stall = _first_moment(too_far, quiet_since, stall)
    cut = stall
    if tracker.learner.knows_feed and blind.runs < AIMED_RUNS:
        past = min(max(1 - SCATTERS * tracker.scatter(cards_left + 1), LEAST_AIM), AIM)
        aim = cards_left + past + AIM_FURTHER * max(0, blind.runs - 1) ** 2
        cut = _first_moment(lambda cut: tracker.resting_place(beam, cut) >= aim, quiet_since, stall)
    return Plan(cut, cut == stall, beam)


def wait_for_rest(settings: Settings, motion: Motion, velocity: float) -> float:
    """Seconds from a cut at this velocity. What is learned can only lengthen it: an uneven feed hides a long coast."""
    slowest = SLOWEST_BRAKE if settings.h_bridge else SLOWEST_COAST
    return max(slowest, motion.time_to_rest(velocity) + WATCH)


def _blind_cards(cards_left: int) -> float:
    return BLIND_CARDS + cards_left - 1


def _to_rest(motion: Motion, run: Run, since: float, cut: float) -> float:
    return motion.travel([Run(run.start, run.speed, cut)], since, inf)


def _first_moment(holds: Callable[[float], bool], start: float, end: float) -> float:
    """When a condition that goes on holding begins to, to within half a millisecond; `end` at the latest."""
    if not holds(end):
        return end
    while end - start > 0.0005:
        middle = (start + end) / 2
        start, end = (start, middle) if holds(middle) else (middle, end)
    return end
