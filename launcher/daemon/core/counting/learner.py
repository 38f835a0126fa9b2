"""Learns the mechanism at one speed, and notices when it has changed.

Each launch begins with the best model so far and two rivals to it: one for other batteries, and one for another
motor or a moved sensor. The rivals start with a handicap. Whichever explains the beam best is the one to go by, and
all vote on each shadow. So a run of long shadows is taken for tired cells, and a single one for a pair.

What a launch teaches is on trust until it ends. If it was not clean, the learner goes back to what it believed
before. A model that supposes a changed mechanism is on trial: it is believed once several clean launches have agreed.
"""

from dataclasses import replace
from math import exp
from typing import NamedTuple

from launcher.config.settings import Settings
from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.doubt import Quality, Reading, chance_dazzled
from launcher.daemon.core.counting.learned import Figures, Learned
from launcher.daemon.core.counting.model import ENOUGH_CARDS, Model
from launcher.daemon.core.counting.motion import Run
from launcher.daemon.core.counting.pairs_and_misses import MissRate
from launcher.daemon.core.counting.starting_models import after_rebuild, starting_models
from launcher.protocol.codes import Doubt


class Handicaps(NamedTuple):
    """How far behind the best model each rival starts, in units of `Model.misfit`."""

    other_cells: float
    rebuilt: float


IN_PLAY, AFTER_A_PAUSE = Handicaps(11.0, 20.0), Handicaps(2.0, 12.0)  # a restart or a reload is such a pause
OTHER_CELLS = 0.16  # by about this share, other batteries change the speed
RULED_OUT = 26.0  # a model that is this far behind is dropped ...
SETTLED = 10.0  # ... or this far, once two shadows of a launch have been as expected
OLD_RIVALS = 2
FIRST_SHADOWS = 3
# A shadow counts as two if it is this likely a pair (more, while the feed is new), by this share of the vote.
PAIR, FIRST_PAIR, SURE = 0.55, 0.72, 0.8
TRIAL = 3  # clean launches that a changed mechanism must explain best


class Learner:
    """The rival models of one mechanism. `best` is the one to go by, and `believed` the one to fall back on."""

    best: Model
    _models: list[Model]
    _knows_shadow: bool
    _knows_gap: bool
    _shadows_to_skip: int

    def __init__(self, settings: Settings, speed: float, learned: Learned | None = None) -> None:
        self.speed = speed
        self.basis = settings.basis(speed)
        self._settings = settings
        self._starting_models = starting_models(settings, speed, timing := settings.timing(speed))
        self.calibration: Figures | None = self._starting_models[0].figures if "shadow" in timing else None
        self.record = learned if learned and learned.basis == self.basis else None  # `believed`, for the disk
        self.believed = Model.of(self.record) if self.record else None
        self.misses = self.record.misses if self.record else MissRate()
        self._handicaps = AFTER_A_PAUSE
        self._lost = False  # the last launch did not fit, so the mechanism may be any from the range
        self._last_was_clean = True
        self._return_to_believed()
        self.begin_launch()

    @property
    def knows_feed(self) -> bool:
        """Until it has seen a shadow and a gap, it has nothing to plan by."""
        return self._knows_shadow and self._knows_gap

    @property
    def knows_feed_well(self) -> bool:
        """As after a calibration."""
        return self.calibration is not None or self.best.shadow_spread.cards >= ENOUGH_CARDS

    @property
    def proven(self) -> bool:
        """Enough cards have borne the record out. One of format 1, which may be spoiled, starts with none."""
        return self.record is not None and self.record.misses.turns >= ENOUGH_CARDS

    def pause(self) -> None:
        """Somebody has had their hands in the launcher."""
        self._handicaps = AFTER_A_PAUSE

    # During a launch

    def begin_launch(self) -> None:
        self.pairs: set[int] = set()  # which of this launch's readings count as two cards
        self._best_before_launch = self.best
        self._partial_readings: list[Reading] = []
        for model in self._models:
            model.readings, model.misses_often = (), self.misses.often

    def learn(self, runs: list[Run], first: Change, second: Change) -> None:
        """Take the whole shadow or gap between two changes of the beam."""
        if not self.best.readings:  # the rivals have waited until now, so as not to delay the motor
            self._add_rivals()
        # The first shadows have little to be judged by, so one model skips each and lets the next ones tell.
        skipper = self.best.skipping_a_shadow() if first.blocked and self._shadows_to_skip else None
        misfit_before = self.best.misfit
        for model in self._models:
            model.learn(runs, first, second)
        if skipper:
            if not self._knows_shadow:  # with no length to expect, a pair fits no better than one card
                skipper.misfit += max(0.0, self.best.misfit - misfit_before)
            self._models.append(skipper)
            self._shadows_to_skip -= 1
        if first.blocked:
            self._knows_shadow, self._handicaps = True, IN_PLAY
        else:
            self._knows_gap = True
        self._rank_models()
        self._vote_on_pairs()

    def learn_partial(self, runs: list[Run], first: Change, second: Change) -> None:
        """Take a shadow or a gap whose true length is unknown, but at least this. A rest ends it, or a change."""
        if self.knows_feed:
            self._partial_readings.append(self.best.read_partial(runs, first, second))

    def _add_rivals(self) -> None:
        best = self.best
        old = [
            model for model in self._models if model is not best and model.kalman.differs_from(best.kalman)
        ]
        self._models = [best, *(self._rivals(old) if self.knows_feed else old)]

    def _rivals(self, old: list[Model]) -> list[Model]:
        best, handicaps = self.best, AFTER_A_PAUSE if self._lost else self._handicaps
        other_cells, rebuilt = best.misfit + handicaps.other_cells, best.misfit + handicaps.rebuilt
        # An old rival stays only while it is ahead of a new one.
        ahead = [model for model in old if model.misfit < (rebuilt if model.trial else other_cells)]
        rivals = sorted(ahead, key=lambda model: model.misfit)[:OLD_RIVALS]
        rivals.append(replace(best.at_another_speed(OTHER_CELLS), misfit=other_cells))
        if best.trial and self.believed:
            rivals.append(replace(self.believed, misfit=other_cells))
        others = starting_models(self._settings, self.speed, {}) if self._lost else [after_rebuild(best)]
        return rivals + [replace(model, misfit=rebuilt + model.misfit, trial=TRIAL) for model in others]

    def _rank_models(self) -> None:
        best = self.best = min(self._models, key=lambda model: model.misfit)
        usual = [reading.usual > 0.5 for reading in best.readings if reading.blocked]
        limit = SETTLED if self.knows_feed_well and usual[-2:] == [True, True] else RULED_OUT
        self._models = [model for model in self._models if model.misfit < best.misfit + limit]

    def _vote_on_pairs(self) -> None:
        likely = PAIR if self.knows_feed_well else FIRST_PAIR
        for n, reading in enumerate(self.best.readings):
            if reading.pair <= likely:
                continue
            if sum(vote for vote, model in self._votes() if model.readings[n].pair > likely) > SURE:
                self.pairs.add(n)

    def _votes(self) -> list[tuple[float, Model]]:
        """Each model, with its share of the vote."""
        weights = [exp((self.best.misfit - model.misfit) / 2) for model in self._models]
        total = sum(weights)
        return [(weight / total, model) for weight, model in zip(weights, self._models, strict=True)]

    # At its end

    @property
    def seems_changed(self) -> bool:
        """This launch is the first that fits another mechanism better than the known one."""
        return self.best.trial == TRIAL

    @property
    def long_gaps(self) -> list[Reading]:
        return [reading for reading in self._readings if reading.long_gap > 0.5]

    def weigh_launch(self) -> dict[Doubt, float]:
        """Learn what its shadows say of pairs. Return the chance that the count is wrong, for each reason."""
        pair = self.best.weigh_pairs() + self._other_signs_of_pairs()
        for model in self._models:
            if model.trial == self.best.trial:  # the same cards
                model.pair_rate, model.shadow_spread = self.best.pair_rate, self.best.shadow_spread
        # A lone long shadow may be a pair, even if a rival explains it by tired cells. Only a second one tells.
        shadows = [reading for reading in self._best_before_launch.readings if reading.blocked]
        if self.best is not self._best_before_launch and self.best.shadows == 1 and shadows:
            pair = max(pair, shadows[0].pair)
        readings = [(1.0, reading) for reading in self._partial_readings]
        readings += [(vote, reading) for vote, model in self._votes() for reading in model.readings]
        unseen = sum(
            vote * (each.overlap + chance_dazzled(each, self.misses.share)) for vote, each in readings
        )
        noise = sum(vote * each.noise for vote, each in readings)
        return {Doubt.PAIR: pair, Doubt.UNSEEN: unseen, Doubt.NOISE: noise}

    def end_launch(self, cards: int, quality: Quality) -> None:
        """Keep what the launch has taught, or take it back."""
        clean = quality is Quality.CLEAN
        odd_readings = sum(reading.noise + reading.overlap > 0.5 for reading in self._readings)
        if quality is not Quality.SPOILED and not odd_readings:
            # A long gap in doubt counts as one missed turn, so that a feed which has begun to miss is believed.
            self.misses = self.misses.after(cards, sum(gap.turns if clean else 1 for gap in self.long_gaps))
        if self.best.readings:
            self._lost = self.seems_changed or odd_readings + len(self.pairs) > 1
            if clean:
                self._keep()
            elif quality is Quality.SPOILED or self._last_was_clean:
                self._take_back()
            else:
                self._put_on_trial()
        self._last_was_clean = clean

    @property
    def _readings(self) -> list[Reading]:
        return [*self._partial_readings, *self.best.readings]

    def _other_signs_of_pairs(self) -> float:
        """From shadows that were seen only in part, and from rivals that suspect more than the best model does."""
        suspected = self.best.suspected_pairs
        by_rivals = sum(vote * max(0.0, model.suspected_pairs - suspected) for vote, model in self._votes())
        return by_rivals + sum(reading.pair for reading in self._partial_readings)

    def _keep(self) -> None:
        if self.best.trial:
            launches_left = self.best.trial - 1
            for model in self._models:
                model.trial = min(model.trial, launches_left)
        if self.knows_feed and not self.best.trial:
            self.believed = replace(self.best, misfit=0.0, readings=())
            self.record = self.best.record(self.basis, self.misses)

    def _take_back(self) -> None:
        """What it taught stays on as a rival. If the mechanism really has changed, the next launches will agree."""
        taught = self.best
        trial = TRIAL if self.seems_changed and (self.believed or self.calibration) else TRIAL - 1
        self._return_to_believed()
        self._models.append(replace(taught, misfit=self.best.misfit + AFTER_A_PAUSE.rebuilt - 1, trial=trial))

    def _put_on_trial(self) -> None:
        """After two odd launches in a row, the fault may be in what is believed. Learn on, but save nothing yet."""
        for model in self._models:
            model.trial = TRIAL - 1

    def _return_to_believed(self) -> None:
        self._models = [
            replace(model) for model in ([self.believed] if self.believed else self._starting_models)
        ]
        self.best = self._models[0]
        self._knows_shadow = self._knows_gap = bool(self.believed or self.calibration)
        self._shadows_to_skip = 0 if self.knows_feed else FIRST_SHADOWS
