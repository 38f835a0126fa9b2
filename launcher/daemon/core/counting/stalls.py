"""How long the roller may turn with no change in the beam, before a try ends and before the launch gives up.

The hopper may be empty or jammed. But the sensor may also be dead, with cards flying out unseen. So time always
limits this blind running, and once the feed's speed is known, so does the number of cards that could have passed.
"""

from math import inf

from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.learned import Figures
from launcher.daemon.core.counting.learner import Learner
from launcher.daemon.core.counting.motion import KICK, Run, first_moment

TRIES = 3  # for each card
BLIND_TIME = 1.4  # for all tries together
BLIND_CARDS = 6.0  # the same limit as travel, beyond the cards that are still wanted
TRY_CARDS = 2.5  # one try's share of that; a stuck pair takes less
FRESH_CELLS = 0.6  # the feed may have been learned on cells that gave this share of fresh ones' speed
FEW_CARDS = 10  # a model that rests on fewer is not enough to give up by
DISTRUST_EVERY = 3  # of launches that fail in a row, every third ignores a record that is not proven


class Stalls:
    """Adds up the blind running since the beam last changed."""

    def __init__(self, patience: float, learner: Learner) -> None:
        self._patience = patience
        self._failures = 0  # launches in a row
        self._overdue = False  # there has been a stall since the last change, in whichever launch
        self.begin_launch(learner)

    def begin_launch(self, learner: Learner) -> None:
        self.tries = 0  # that have stalled since the last card
        self._learner = learner
        self._saw_change = False
        self._came_late = False  # a change came after a stall, so the motor may be slower than its model
        self._start_afresh()

    def beam_changed(self, *, card_left: bool) -> None:
        self._saw_change = True
        self._came_late |= self._overdue
        self._overdue = False
        if card_left:
            self.tries = 0
        self._start_afresh()

    def run_ended(self, run: Run, beam: Change, *, stalled: bool) -> None:
        self.blind_runs += beam.at < run.start
        self._seconds += max(0.0, run.cut - max(run.start, beam.at))
        if figures := self._figures():
            self._cards += figures.motion.travel([run], beam.at, inf) / figures.pitch
        self.tries += stalled
        self._overdue |= stalled

    def end_launch(self, cards: int, *, gave_up: bool) -> None:
        if gave_up:
            self._failures += 1
            self._overdue = True
        elif cards:
            self._failures = 0

    def give_up(self, cards_left: int) -> bool:
        too_far = self._cards >= BLIND_CARDS + cards_left - 0.5
        return self.tries >= TRIES or too_far or self._seconds >= BLIND_TIME - KICK

    def stalls_at(self, run: Run, beam: Change, cards_left: int) -> float:
        """When the run in progress has stalled, unless the beam changes first."""
        # A change in this run wipes the slate, even one that is only likely so far.
        seconds, cards = (0.0, 0.0) if beam.at > run.start else (self._seconds, self._cards)
        quiet_since = max(run.start, beam.at)
        time_left = min(self._patience * (1 + self.tries), BLIND_TIME) - seconds
        latest = quiet_since + min(self._patience, max(time_left, KICK))
        if not (figures := self._figures()):
            return latest
        motion = figures.motion
        before = motion.travel([run], -inf, beam.at)
        one_try = TRY_CARDS * (1 + self.tries) * self._learner.best.figures.pitch
        all_tries = (BLIND_CARDS + cards_left - cards) * figures.pitch
        if self.tries:  # leave some travel for the last try, which may be the one with full power
            one_try = min(one_try, all_tries / (TRIES - self.tries))

        def too_far_by(cut: float) -> float:
            travel, velocity = motion.driven(cut - run.start, run.speed)
            return travel - before - min(one_try, all_tries - motion.run_on(velocity))

        return first_moment(too_far_by, quiet_since, latest)

    def _start_afresh(self) -> None:
        self.blind_runs, self._seconds, self._cards = 0, 0.0, 0.0

    def _figures(self) -> Figures | None:
        """What to reckon blind travel by. With none, only time limits it."""
        learner = self._learner
        if self._came_late:
            return None
        if not self._trusts_model():
            return None if self._saw_change else learner.calibration
        figures = learner.best.figures
        # Until the beam has shown the speed, the cells may be fresh. A feed that misses needs the travel more.
        if self._saw_change or learner.misses.often:
            return figures
        share = min(1.0, learner.calibration.pitch / figures.pitch) if learner.calibration else FRESH_CELLS
        return figures._replace(pitch=figures.pitch * share, coast_time=figures.coast_time / share)

    def _trusts_model(self) -> bool:
        learner = self._learner
        if learner.best.trial:
            return False
        if learner.proven:
            return True
        enough_cards = learner.calibration is not None or learner.best.shadow_spread.cards >= FEW_CARDS
        return enough_cards and (self._failures + 1) % DISTRUST_EVERY != 0
