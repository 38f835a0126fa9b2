"""Reckons where the cards are between the beam's changes, by what the learner knows."""

from math import exp, inf, sqrt

from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.learned import Figures
from launcher.daemon.core.counting.learner import Learner
from launcher.daemon.core.counting.motion import Run

EARLY_SCATTERS = 2.5  # a change that is this much too early shows a roller that runs on
PART_ERRORS = 2.0
EDGE_DELAY = 0.02  # how long after a change we may still not know of it
# The run-on is taken to be longer than reckoned: a card short is put right by another run, and one too many is not.
LEAST_MARGIN, MARGIN_ERRORS, MOST_MARGIN = 1.05, 2.0, 1.5


class Tracker:
    """The roller's runs since the beam last changed, and so the place of the next card."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._runs: list[Run] = []  # since the last change
        self._last: Change | None = None  # None if the cards have moved in some other way since
        self._known_since = inf
        self._whole = False  # the present shadow or gap began with `_last`, and has followed the roller since
        self.reckon_margin()

    @property
    def run(self) -> Run:
        return self._runs[-1]

    def reckon_margin(self) -> None:
        """Done between runs, as neither the start nor the brake can wait for it."""
        best = self.learner.best
        run_on = best.error_of(_run_on) / _run_on(best.figures)
        self._margin = min(LEAST_MARGIN + MARGIN_ERRORS * run_on, MOST_MARGIN)

    def begin_run(self, run: Run) -> None:
        self._runs.append(run)
        self._known_since = min(self._known_since, run.start)

    def amend_run(self, run: Run) -> None:
        self._runs[-1] = run

    def forget_place(self) -> None:
        """At rest: the cards have been moved by hand or in reverse, or have not followed the roller."""
        self._runs, self._last, self._known_since, self._whole = [], None, inf, False

    def disturbed(self) -> None:
        """At rest: a hand has been near the cards. One that is in the beam was not taken out, or we would know."""
        if self._last and self._last.blocked:
            self._whole = False
        else:
            self.forget_place()

    def discard_length(self) -> None:
        """The present shadow or gap tells nothing of the mechanism: it met a stall or extra power, or lost an edge."""
        self._whole = False

    def take(self, change: Change) -> None:
        """A change that the forward roller made."""
        if self._whole and self._last and self._last.blocked != change.blocked:
            self.learner.learn(self._runs, self._last, change)
            if not self.learner.knows_feed_well:  # the margin still changes with each card
                self.reckon_margin()
        else:
            self.learner.learn_partial(self._runs, self._last or Change(not change.blocked, -inf), change)
        self._last, self._runs, self._whole = change, self._runs[-1:], True

    def rests(self, blocked: bool, now: float) -> None:
        """At the end of a launch, the shadow or the gap that it rests in may be too long already."""
        if self._runs:
            self.learner.learn_partial(self._runs, self._last or Change(blocked, -inf), Change(blocked, now))

    def was_part_of_a_shadow(self, run: Run, ended: Change) -> bool:
        """From the start of that run to this change is clearly less than a shadow."""
        best = self.learner.best

        def length(figures: Figures) -> float:
            return (figures.motion.travel([run], -inf, ended.at) + figures.gap) / figures.pitch

        error = best.error_of(length) / length(best.figures) + best.gap_spread.share
        return self.learner.knows_feed and length(best.figures) < exp(-PART_ERRORS * error)

    def place(self, beam: Change, at: float) -> float:
        """In cards, from the moment that the last one left. The next one leaves at 1."""
        motion, pitch = self.learner.best.motion, self.learner.best.figures.pitch
        low, high = self._span(beam)
        place = low if beam.at >= self._known_since else (low + high) / 2
        if earlier := self._runs[:-1]:
            place = min(place + motion.travel(earlier, beam.at, inf) / pitch, high)
        return place + motion.travel(self._runs[-1:], beam.at, at) / pitch

    def resting_place(self, beam: Change, cut: float) -> float:
        """The furthest that the cards would go, with the power cut at that time."""
        best, run = self.learner.best, self.run
        motion, pitch = best.motion, best.figures.pitch
        _, velocity = motion.driven(cut - run.start, run.speed)
        # Had they passed the beam's next change, we would have heard.
        place = min(self.place(beam, cut + motion.delay), self._span(beam)[1] + EDGE_DELAY * velocity / pitch)
        return place + self._margin * motion.run_on(velocity) / pitch

    def scatter(self, cards: float) -> float:
        """By how many cards the place may be off, after that many have passed unseen."""
        return sqrt(cards) * max(self.learner.best.shadow_spread.share, self.learner.best.gap_spread.share)

    def runs_on(self, change: Change) -> bool:
        """This change came after the cut, and sooner than a roller that stops as usual would have made it."""
        before = self._last or Change(not change.blocked, -inf)
        allowed = self.scatter(1) * (EARLY_SCATTERS if self.learner.knows_feed_well else 1)
        return change.at > self.run.cut and self.place(before, change.at) + allowed < self._span(before)[1]

    def rests_deep_in_beam(self, beam: Change, now: float) -> bool:
        """In the last third of its shadow, where a nudge would make it leave."""
        return (
            beam.blocked and self.learner.knows_feed and self.place(beam, now) > (self._span(beam)[0] + 2) / 3
        )

    def _span(self, beam: Change) -> tuple[float, float]:
        """The places at which the beam reads as it does."""
        figures = self.learner.best.figures
        enters = figures.gap / figures.pitch
        return (enters, 1.0) if beam.blocked else (0.0, enters)


def _run_on(figures: Figures) -> float:
    """In cards, after a cut at full speed."""
    return figures.motion.run_on(1) / figures.pitch
