"""Learns the mechanism at one speed, and notices when it has changed.

Each launch begins with the best guess so far and two rivals to it: one for other batteries, and one for another
motor or a moved sensor. The rivals start with a handicap. Whichever explains the beam best is the one to go by, and
all vote on each shadow. So a run of long shadows is taken for tired cells, and a single one for a pair.

What a launch teaches is on trust until it ends. If it was not clean, the learner goes back to what it believed
before. A guess that supposes a changed mechanism is believed, and saved, once several clean launches have agreed.
"""

from dataclasses import replace
from math import exp
from typing import NamedTuple

from launcher.config.settings import Settings
from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.doubt import Reading, chance_dazzled
from launcher.daemon.core.counting.first_guesses import after_rebuild, first_guesses
from launcher.daemon.core.counting.guess import ENOUGH_CARDS, Guess
from launcher.daemon.core.counting.learned import Figures, Learned
from launcher.daemon.core.counting.motion import Run
from launcher.daemon.core.counting.rates import MissRate
from launcher.protocol.codes import Doubt


class Handicaps(NamedTuple):
    """How far behind the best guess each rival starts, in units of `Guess.misfit`."""

    other_cells: float
    rebuilt: float


IN_PLAY, AFTER_A_PAUSE = Handicaps(11.0, 20.0), Handicaps(2.0, 12.0)  # a restart or a reload is such a pause
OTHER_CELLS = 0.16  # by about this share, other batteries change the speed
RULED_OUT = 26.0  # a guess that is this far behind is dropped ...
SETTLED = 10.0  # ... or this far, once two shadows of a launch have been as expected
OLD_RIVALS = 2
FIRST_SHADOWS = 3
# A shadow counts as two if it is this likely a pair (more, while the feed is new), by this share of the vote.
PAIR, FIRST_PAIR, SURE = 0.55, 0.72, 0.8
TRIAL = 3  # clean launches that a changed mechanism must explain best


class Learner:
    """The rival guesses at one mechanism, of which `best` is the one to go by."""

    best: Guess
    _guesses: list[Guess]
    _unseen_levels: set[bool]  # True until it has seen a shadow, and False until it has seen a gap
    _shadows_to_skip: int

    def __init__(self, settings: Settings, speed: float, learned: Learned | None = None) -> None:
        self.speed = speed
        self.basis = settings.basis(speed)
        self.pairs: set[int] = set()  # which of this launch's readings count as two cards
        self.confirmed = False  # a shadow has been as long as expected, since the start or the last stall
        self._settings = settings
        self._first_guesses = first_guesses(settings, speed, timing := settings.timing(speed))
        self.calibration: Figures | None = self._first_guesses[0].figures if "shadow" in timing else None
        learned = learned if learned and learned.basis == self.basis else None
        self.believed = Guess.of(learned) if learned else None
        self.misses = learned.misses if learned else MissRate()
        self.record = learned  # of `believed`
        self._handicaps = AFTER_A_PAUSE
        self._lost = False  # the last launch did not fit, so the mechanism may be any from the range
        self._unclean_in_a_row = 0  # launches that were not `clean`
        self._return_to_believed()
        self.begin_launch()

    @property
    def knows_feed(self) -> bool:
        return not self._unseen_levels

    @property
    def knows_feed_well(self) -> bool:
        """As after a calibration."""
        return self.calibration is not None or self.best.shadow_spread.cards >= ENOUGH_CARDS

    @property
    def seems_changed(self) -> bool:
        """This launch is the first that fits another mechanism better than the known one."""
        return self.best.trial == TRIAL

    def pause(self) -> None:
        """Somebody has had their hands in the launcher."""
        self._handicaps = AFTER_A_PAUSE

    def begin_launch(self) -> None:
        """The rivals wait for the launch's first shadow or gap, so that they don't delay the motor."""
        self._has_rivals, self.pairs = False, set()
        self._best_before_launch = self.best  # the best before this launch
        self._partial_readings: list[Reading] = []
        for guess in self._guesses:
            guess.readings = ()

    def learn(self, runs: list[Run], first: Change, second: Change) -> None:
        """Take the whole shadow or gap between two changes of the beam."""
        if not self._has_rivals:
            self._add_rivals()
        # The first shadows have little to be judged by, so one guess skips each and lets the next ones tell.
        skipping = [self.best.skipping_a_shadow()] if first.blocked and self._shadows_to_skip > 0 else []
        self._shadows_to_skip -= first.blocked
        before = self.best.misfit
        for guess in self._guesses:
            guess.learn(runs, first, second)
        # With no length to expect, a pair fits no better than one card.
        if skipping and True in self._unseen_levels:
            skipping[0].misfit += max(0.0, self.best.misfit - before)
        self._guesses += skipping
        best = self.best = min(self._guesses, key=lambda guess: guess.misfit)
        usual = [reading.usual > 0.5 for reading in best.readings if reading.blocked]
        limit = SETTLED if self.knows_feed_well and usual[-2:] == [True, True] else RULED_OUT
        self._guesses = [guess for guess in self._guesses if guess.misfit < best.misfit + limit]
        self._unseen_levels.discard(first.blocked)
        likely = PAIR if self.knows_feed_well else FIRST_PAIR
        for n, reading in enumerate(best.readings):
            if (
                reading.pair > likely
                and sum(w for w, each in self._votes() if each.readings[n].pair > likely) > SURE
            ):
                self.pairs.add(n)
        if first.blocked:
            self._handicaps = IN_PLAY
            self.confirmed |= usual[-1]

    def learn_partial(self, runs: list[Run], first: Change, second: Change) -> None:
        """Take a shadow or a gap whose true length is unknown, but at least this. A rest ends it, or a change."""
        if not self.knows_feed:
            return
        reading = self.best.read_partial(runs, first, second)
        if first.blocked and not second.blocked:  # a card has left, and was as likely a pair as any other
            reading = reading._replace(pair=max(reading.pair, self.best.pair_share))
        elif first.blocked:  # nothing has left, unless cards overlap
            reading = reading._replace(
                pair=0.0, overlap=reading.overlap + reading.pair * (reading.pair > 0.2)
            )
        self._partial_readings.append(reading)

    def chances(self) -> dict[Doubt, float]:
        """That this launch's count is wrong, for each reason. Ask once, at its end."""
        readings = [(1.0, reading) for reading in self._partial_readings]
        readings += [(weight, reading) for weight, guess in self._votes() for reading in guess.readings]
        # A lone long shadow may be a pair or tired cells. Only a second one tells.
        lone = [reading.pair for reading in self._best_before_launch.readings if reading.blocked]
        shadows = sum(reading.blocked for reading in self.best.readings)
        # The best guess weighs its shadows together. A rival adds only what it suspects beyond that one.
        suspected = sum(each.pair for each in self.best.readings)
        pair = self.best.weigh_pairs(worn=self.misses.often) + sum(
            each.pair for each in self._partial_readings
        )
        for weight, guess in self._votes():
            pair += weight * max(0.0, sum(each.pair for each in guess.readings) - suspected)
        for guess in self._guesses:
            if guess.trial == self.best.trial:  # the same cards
                guess.pairs, guess.shadow_spread = self.best.pairs, self.best.shadow_spread
        miss_share = self.misses.share
        return {
            Doubt.PAIR: max([pair, *lone * (shadows == 1 and self._best_before_launch is not self.best)]),
            Doubt.UNSEEN: sum(w * (each.overlap + chance_dazzled(each, miss_share)) for w, each in readings),
            Doubt.NOISE: sum(w * each.noise for w, each in readings),
        }

    def end_launch(self, cards: int, *, clean: bool, failed: bool) -> None:
        """It was `clean` if nothing but a pair, or a changed mechanism, could have made its count wrong."""
        best, readings = self.best, [*self._partial_readings, *self.best.readings]
        odd = sum(reading.noise + reading.overlap > 0.5 for reading in readings)
        if not (failed or odd):
            # A long gap in doubt counts as one missed turn, so that a feed which has begun to miss is believed.
            missed = [reading.turns if clean else 1 for reading in readings if reading.long_gap > 0.5]
            self.misses = self.misses.after(cards, sum(missed))
        self._unclean_in_a_row = 0 if clean else self._unclean_in_a_row + 1
        if not self._has_rivals:
            return
        self._lost = self.seems_changed or odd + len(self.pairs) > 1
        if not clean and (failed or self._unclean_in_a_row == 1):
            trial = TRIAL if self.seems_changed and (self.believed or self.calibration) else TRIAL - 1
            self._return_to_believed()
            # If the mechanism really has changed, the next launches will agree with this one.
            self._guesses.append(
                replace(best, misfit=self.best.misfit + AFTER_A_PAUSE.rebuilt - 1, trial=trial)
            )
            return
        if not clean:  # again, so the fault may be in what is believed: learn on, but save nothing yet
            for guess in self._guesses:
                guess.trial = TRIAL - 1
            return
        if best.trial:
            left = best.trial - 1
            for guess in self._guesses:
                guess.trial = min(guess.trial, left)
        if self.knows_feed and not best.trial:
            self.believed = replace(best, misfit=0.0)
            self.record = best.record(self.basis, self.misses)

    def _return_to_believed(self) -> None:
        self._guesses = [
            replace(guess) for guess in ([self.believed] if self.believed else self._first_guesses)
        ]
        self.best = self._guesses[0]
        # Until it has seen a shadow and a gap, it has nothing to plan by.
        self._unseen_levels = set() if self.believed or self.calibration else {True, False}
        self._shadows_to_skip = FIRST_SHADOWS if self._unseen_levels else 0

    def _add_rivals(self) -> None:
        best = self.best
        rivals = [guess for guess in self._guesses if guess.estimate.differs_from(best.estimate)]
        self._guesses = [best, *(self._rivals(best, rivals) if self.knows_feed else rivals)]
        self._has_rivals = True

    def _rivals(self, best: Guess, old: list[Guess]) -> list[Guess]:
        handicaps = AFTER_A_PAUSE if self._lost else self._handicaps
        # An old rival stays only while it is ahead of a new one.
        ahead = [guess for guess in old if guess.misfit < best.misfit + handicaps[guess.trial > 0]]
        rivals = sorted(ahead, key=lambda guess: guess.misfit)[:OLD_RIVALS]
        rivals.append(replace(best.at_another_speed(OTHER_CELLS), misfit=best.misfit + handicaps.other_cells))
        if best.trial and self.believed:
            rivals.append(replace(self.believed, misfit=best.misfit + handicaps.other_cells, readings=()))
        others = first_guesses(self._settings, self.speed, {}) if self._lost else [after_rebuild(best)]
        rebuilt = best.misfit + handicaps.rebuilt
        return rivals + [replace(guess, misfit=rebuilt + guess.misfit, trial=TRIAL) for guess in others]

    def _votes(self) -> list[tuple[float, Guess]]:
        """Each guess, with its share of the vote."""
        weights = [exp((self.best.misfit - guess.misfit) / 2) for guess in self._guesses]
        total = sum(weights)
        return [(weight / total, guess) for weight, guess in zip(weights, self._guesses, strict=True)]
