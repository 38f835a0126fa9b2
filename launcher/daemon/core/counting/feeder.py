"""Runs the roller until enough cards have left, and leaves it at rest. One launch at a time."""

from dataclasses import replace
from enum import StrEnum
from math import inf

from launcher.config.settings import Settings
from launcher.daemon.core.counting import planner
from launcher.daemon.core.counting.beam import LATEST_EDGE, Change
from launcher.daemon.core.counting.counter import Counter
from launcher.daemon.core.counting.doubt import doubts
from launcher.daemon.core.counting.gauge import Gauge
from launcher.daemon.core.counting.launch import Launch
from launcher.daemon.core.counting.learned import SLOW, Figures, Learned
from launcher.daemon.core.counting.learner import Learner
from launcher.daemon.core.counting.motion import KICK, Run
from launcher.daemon.core.counting.planner import BlindRuns, Plan
from launcher.daemon.core.counting.power import Power
from launcher.daemon.core.counting.tracker import Tracker
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.protocol.codes import Code, Doubt

TRIES = 3  # for each card
DISTRUST_EVERY = 3  # of launches that fail in a row, every third ignores a record that is not proven
WELL_KNOWN = 0.05  # a pitch's error, for the gauge to take it
SPEEDS_KEPT = 4  # what was learned at this many speeds is kept until a restart
LONGEST_REVERSE = 0.5
LONGEST_BRAKE = 0.28
LONGEST_SETTLE = 2.0  # a beam that is still changing after this can't be believed
PINS_OVERDUE = 0.4  # by now the lease has run out, whatever became of our order


class Phase(StrEnum):
    IDLE = "idle"
    FEEDING = "feeding"
    SETTLING = "settling"
    STALLED = "stalled"  # settling, with no change in the beam where one was due
    REVERSING = "reversing"
    SETTLING_BACK = "settling_back"


# Every way on, with its reason. A test holds the diagram in docs/counting.md to this table.
TRANSITIONS = {
    (Phase.IDLE, Phase.FEEDING): "a launch",
    (Phase.FEEDING, Phase.SETTLING): "enough cards are on their way, or halted",
    (Phase.FEEDING, Phase.STALLED): "the beam doesn't change",
    (Phase.SETTLING, Phase.FEEDING): "cards are missing",
    (Phase.SETTLING, Phase.REVERSING): "the next card is nearly out",
    (Phase.SETTLING, Phase.IDLE): "counted, or halted",
    (Phase.STALLED, Phase.SETTLING): "it changes after all",
    (Phase.STALLED, Phase.FEEDING): "another try",
    (Phase.STALLED, Phase.REVERSING): "a card is stuck",
    (Phase.STALLED, Phase.IDLE): "jam, empty, or halted",
    (Phase.REVERSING, Phase.SETTLING_BACK): "the beam is clear, time is up, or halted",
    (Phase.SETTLING_BACK, Phase.FEEDING): "cards are missing",
    (Phase.SETTLING_BACK, Phase.IDLE): "counted, or halted",
}
BACKWARD = (Phase.REVERSING, Phase.SETTLING_BACK)
DRIVING = {Phase.FEEDING: MotorState.FORWARD, Phase.REVERSING: MotorState.REVERSE}


class Feeder:
    """The phases of a launch. It ends one, or changes direction, only once the roller has had time to rest."""

    def __init__(
        self, settings: Settings, blocked: bool, learned: Learned | None = None, speed: float | None = None
    ) -> None:
        self.phase = Phase.IDLE
        self.power = Power(speed or settings.speed)
        self.learner = Learner(settings, self.speed, learned)
        seen_before = learned and learned.blocked == settings.blocked
        self.counter = Counter(blocked, learned.maybe_inverted if learned and seen_before else blocked)
        self.tracker = Tracker(self.learner)
        self.launch = Launch(0)
        self.launches_since_extra = inf  # since one threw more cards than were wanted
        self._settings = settings
        self._entered = self._now = -inf
        self._plan: Plan | None = None
        self._powered = False  # by the pins, which may lag behind our orders
        self._power_ended = inf
        self._wait_for_rest = 0.0  # seconds from the last cut
        self._saved = learned
        self._learners = {self.speed: self.learner}
        self._gauge = Gauge(learned.best_pitches if learned else {})
        if self.learner.calibration:
            self._gauge.begin_at(self.learner.basis, self.learner.calibration.pitch)
        self.last_strength = self.strength  # at whichever speed it was last measured
        self._gauged_at = self.speed
        self._failures = 0  # launches in a row
        # While the sensor may read the wrong way round: the first run ever, and the change that ended its shadow.
        self._is_first_run = blocked and not seen_before
        self._first_shadow: tuple[Run, Change] | None = None
        self._tried_reverse = False
        # Of the present launch
        self._ends = inf
        self._pace = planner.pace(settings, self.learner, between_cards=False)
        self._runs: list[Run] = []  # those that have ended
        self._blind = BlindRuns()
        self._stalls = 0  # since the last card
        self._run_speed = self.speed

    @property
    def speed(self) -> float:
        """The one that is set, for the next launch."""
        return self.power.set

    @speed.setter
    def speed(self, speed: float) -> None:
        if speed != self.speed:
            self.power = Power(speed)

    @property
    def learned(self) -> Learned | None:
        record, inverted = self.learner.record, self.counter.maybe_inverted
        if not record and inverted and self.launch.saw_change:  # with no basis, only that doubt comes back
            record = self.learner.best.record("", self.learner.misses)
        return record and replace(
            record,
            best_pitches=dict(self._gauge.bests),
            blocked=self._settings.blocked,
            maybe_inverted=inverted,
        )

    @property
    def strength(self) -> float | None:
        """The feed's speed as a share of its best, once that is known for the next launch's speed."""
        if not (learner := self._learners.get(self.power.usual)):
            return None
        figures = learner.believed.figures if learner.believed else learner.calibration
        return self._gauge.strength(learner.basis, figures.pitch) if figures else None

    @property
    def motor(self) -> MotorState:
        if self.phase in DRIVING:
            return DRIVING[self.phase]
        brakes = self.phase is not Phase.IDLE and self._settings.h_bridge
        return MotorState.BRAKE if brakes and self._now < self._cut_at + LONGEST_BRAKE else MotorState.COAST

    @property
    def motor_speed(self) -> float:
        return self._run_speed if self.phase in DRIVING and self._now >= self._entered + KICK else 1.0

    @property
    def deadline(self) -> float:
        beam = self.counter.beam
        if self.phase is Phase.IDLE:
            return beam.deadline
        timers = [beam.likely_at]
        if self.phase not in DRIVING:
            timers.append(self._cut_at + LONGEST_BRAKE)
        elif self._run_speed < 1:
            timers.append(self._entered + KICK)
        return min(beam.deadline, self._phase_ends(), *(at for at in timers if at > self._now))

    def start(self, wanted: int, now: float) -> None:
        settings, self._now = self._settings, now
        self.power.begin_launch()
        if self.learner.speed != self.power.usual:
            self._learn_at(self.power.usual)
        self._pace = planner.pace(settings, self.learner, between_cards=self.launch.timed)
        unreadable = settings.counted and self.counter.unreadable(now)
        self.launch = Launch(wanted, timed=unreadable or not settings.counted, noisy=unreadable)
        self._ends, self._runs, self._blind, self._stalls = now + settings.max_run, [], BlindRuns(), 0
        self.counter.begin(now)
        self.learner.begin_launch()
        self._enter(Phase.FEEDING)

    def halt(self, fault: Code, now: float) -> None:
        self._now = now
        self.launch.fault = self.launch.fault or fault
        if self.phase in DRIVING:
            self._cut()

    def cards_out(self, now: float) -> int:
        """So far in this launch. For a timed launch it is an estimate."""
        launch = self.launch
        if not launch.timed or self.phase not in (Phase.FEEDING, Phase.SETTLING):
            return launch.cards
        run = self.tracker.run
        return max(0, self._pace.cards([*self._runs, replace(run, cut=min(run.cut, now))]))

    def reloaded(self) -> None:
        """Somebody may have moved the cards."""
        if self.phase is Phase.IDLE:
            self.learner.pause()
            self.counter.handled = True
            self.tracker.disturbed()
            self.launch.timed = False

    def edge(self, edge: Edge, now: float) -> None:
        self._now = now
        self._take(self.counter.beam.edge(edge.active, edge.at, now))
        if self.phase is Phase.IDLE:
            return
        if edge.missed:
            self.launch.noisy = True
            self.tracker.discard_length()
        if not self.launch.timed and self.counter.unreadable(now):
            self.launch.timed, self.launch.noisy, self._plan = True, True, None
        self._follow_beam()

    def driven(self, driven: Driven) -> None:
        was_powered, self._powered = self._powered, driven.motor.driving
        if was_powered == self._powered or self.phase is Phase.IDLE:
            return
        self._power_ended, self._plan = inf if self._powered else driven.at, None
        if self.phase not in BACKWARD:
            run = self.tracker.run
            start = driven.at if self._powered else run.start
            self._amend_run(
                replace(run, start=start, cut=max(start, run.cut if self._powered else driven.at))
            )

    def tick(self, now: float) -> None:
        self._now = now
        self._take(self.counter.beam.tick(now))
        self._follow_beam()
        if self.phase is Phase.IDLE or now < self._phase_ends():
            return
        if self.phase in (Phase.SETTLING, Phase.STALLED):
            self._end_run()
            self._continue_with(self._after_run())
        elif self.phase is Phase.SETTLING_BACK:
            self._continue_with(Phase.FEEDING if self.launch.cards < self.launch.wanted else Phase.IDLE)
        elif now >= self._ends:
            self.halt(Code.COOLING, now)
        elif self.phase is Phase.FEEDING and self._planned().stalled:
            self._enter(Phase.STALLED)
        else:
            self._cut()

    # From the beam

    def _take(self, change: Change | None) -> None:
        if change is None:
            return
        self.counter.take(change)
        if self.phase is Phase.IDLE:
            self.tracker.forget_place()
            self._is_first_run = False
            return
        launch = self.launch
        if launch.timed:
            return
        if self.phase is Phase.STALLED:
            self._enter(Phase.SETTLING)
        if self.counter.is_forward(change):
            if self.tracker.runs_on(change):  # its switch has gone off, or it is a new motor
                self._wait_for_rest = max(self._wait_for_rest, planner.SLOWEST_COAST)
            if self._run_speed != self.learner.speed:  # what was learned holds for one speed only
                self.tracker.discard_length()
            if self._is_first_run:
                self._first_shadow = self.tracker.run, change
            self.tracker.take(change)
            launch.pairs = len(self.learner.pairs)
            launch.cards = self.counter.cards + launch.pairs
            if not change.blocked:
                self._stalls = 0
                self.power.card_left(self._run_speed)
        elif self.phase in BACKWARD:
            self.tracker.forget_place()
            self.counter.maybe_inverted &= change.blocked  # only a card can be pulled out of the beam
        self._blind, self._is_first_run, launch.saw_change = BlindRuns(), False, True
        self._plan = None

    def _follow_beam(self) -> None:
        if self.phase is Phase.FEEDING:
            freed = self._run_speed > self.power.now and self._run_speed > self.learner.speed
            if not self.launch.timed and (self._cards_left <= 0 or freed):
                self._cut()
        elif self.phase is Phase.REVERSING and not self.counter.beam.likely(self._now).blocked:
            self._cut()

    # When a phase ends

    @property
    def _cards_left(self) -> int:
        return self.launch.wanted - self.launch.pairs - self.counter.likely_cards(self._now)

    @property
    def _blind_figures(self) -> Figures | None:
        learner = self.learner
        proven = learner.believed is not None and self._gauge.proven(
            learner.basis, learner.believed.figures.pitch
        )
        distrust = self._failures % DISTRUST_EVERY == DISTRUST_EVERY - 1 and (
            bool(learner.calibration) or not proven
        )
        return planner.blind_figures(learner, saw_change=self.launch.saw_change, distrust=distrust)

    @property
    def _cut_at(self) -> float:
        return min(self._power_ended, self._entered + PINS_OVERDUE)

    def _phase_ends(self) -> float:
        if self.phase is Phase.FEEDING:
            return min(self._planned().cut, self._ends)
        if self.phase is Phase.REVERSING:
            return min(self._entered + LONGEST_REVERSE, self._ends)
        cut, beam = self._cut_at, self.counter.beam
        rests = cut + self._wait_for_rest
        if not self.launch.timed:
            rests += max(0.0, beam.lag - LATEST_EDGE)  # the next edge may be as late as the last one was
            # After a late change, the roller turns for longer than we thought.
            rests = max(rests, cut + 1.5 * (beam.last.at - cut))
            if beam.likely_at <= max(rests, self._now):
                rests = max(rests, beam.deadline)
        return min(rests, cut + LONGEST_SETTLE)

    def _planned(self) -> Plan:
        beam, launch = self.counter.beam.likely(self._now), self.launch
        if launch.timed:
            runs = [*self._runs, self.tracker.run]
            self._plan = self._plan or Plan(self._pace.cut(runs, launch.wanted, self._ends), False, beam)
        elif self._plan is None or self._plan.beam != beam:
            self._plan = planner.plan(
                self._settings.patience,
                self.tracker,
                beam,
                self._cards_left,
                self._blind,
                self._stalls,
                self._blind_figures,
            )
        return self._plan

    # What comes next

    def _end_run(self) -> None:
        launch, tracker, beam = self.launch, self.tracker, self.counter.beam.last
        self._runs.append(tracker.run)
        self._is_first_run = False
        tracker.reckon_margin()
        self._blind = self._blind.after(tracker.run, self._blind_figures, beam)
        launch.pins_obeyed &= self._power_ended < inf
        if self._now >= self._cut_at + LONGEST_SETTLE:
            launch.noisy = True
            if self.learner.believed:  # most of those changes came with the roller at rest, and were no cards
                launch.cards = min(launch.cards, max(launch.wanted, self._pace.cards(self._runs)))
        if launch.timed:
            launch.cards = min(self._pace.cards(self._runs), launch.wanted)
            return
        if self.phase is Phase.STALLED:
            self._stalls += 1
            launch.stalled_in_shadow |= beam.blocked
            tracker.discard_length()
            self.power.stalled(self._stalls)
        gives_up = self._stalls >= TRIES or self._blind.too_long(launch.wanted - launch.cards)
        if launch.cards < launch.wanted and gives_up:
            launch.fault = launch.fault or (Code.JAM if beam.blocked else Code.EMPTY)

    def _after_run(self) -> Phase:
        launch, beam = self.launch, self.counter.beam.last
        can_reverse = beam.blocked and self._settings.h_bridge and not launch.timed
        if launch.cards < launch.wanted:
            return Phase.REVERSING if can_reverse and self.phase is Phase.STALLED else Phase.FEEDING
        if not can_reverse or self._now >= self._ends or launch.fault:
            return Phase.IDLE
        # If the sensor may read the wrong way round, one try at pulling the card back can show that it does not.
        test = self.counter.maybe_inverted and self.learner.knows_feed_well and not self._tried_reverse
        self._tried_reverse |= test
        return Phase.REVERSING if test or self.tracker.rests_deep_in_beam(beam, self._now) else Phase.IDLE

    def _continue_with(self, phase: Phase) -> None:
        launch = self.launch
        if phase is not Phase.IDLE and self._now >= self._ends:
            launch.fault = launch.fault or Code.COOLING
        self._enter(Phase.IDLE if launch.fault else phase)

    def _cut(self) -> None:
        self._enter(Phase.SETTLING if self.phase is Phase.FEEDING else Phase.SETTLING_BACK)

    def _enter(self, phase: Phase) -> None:
        assert (self.phase, phase) in TRANSITIONS
        self.phase, self._entered, self._plan = phase, self._now, None
        if phase in DRIVING:
            self._power_ended, self._run_speed = inf, self.power.now
        if phase is Phase.FEEDING:
            self.counter.forward(self._now)
            self.tracker.begin_run(Run(self._now, self._run_speed))
        elif phase in (Phase.SETTLING, Phase.STALLED):
            self._amend_run(replace(self.tracker.run, cut=min(self.tracker.run.cut, self._now)))
        elif phase is Phase.REVERSING:
            self.counter.reverse()
        elif phase is Phase.SETTLING_BACK:
            self._wait_for_rest = planner.wait_for_rest(self._settings, self.learner.best.motion, 1)
        else:
            self._end_launch()

    def _amend_run(self, run: Run) -> None:
        self.tracker.amend_run(run)
        if run.cut < inf:
            motion = self.learner.best.motion
            _, velocity = motion.driven(run.cut - run.start, run.speed)
            self._wait_for_rest = planner.wait_for_rest(self._settings, motion, velocity)

    def _end_launch(self) -> None:
        launch, tracker, learner, counter = self.launch, self.tracker, self.learner, self.counter
        failed = launch.fault in (Code.JAM, Code.EMPTY)
        if not launch.timed:
            if not failed:
                tracker.rests(counter.beam.last.blocked, self._now)
            launch.chances = learner.chances()
        launch.noisy |= self._settings.counted and counter.noisy
        # These two doubts say nothing against what the launch has taught, so they are added afterwards.
        clean = not failed and set(doubts(launch)) <= {Doubt.PAIR}
        launch.unfamiliar = learner.seems_changed and launch.saw_change
        missed = learner.misses.missed
        learner.end_launch(counter.cards, clean=clean, failed=failed or launch.noisy or launch.timed)
        if counter.maybe_inverted:
            # Only an empty hopper or a missed pick-up leaves the beam clear for long. And the first card of a
            # stack takes a whole gap to reach the beam, so anything shorter was a card that lay in it.
            long_gap = launch.fault is Code.EMPTY or (clean and learner.misses.missed > missed)
            lay_in_beam = clean and self._first_shadow and tracker.was_part_of_a_shadow(*self._first_shadow)
            counter.maybe_inverted = not (long_gap or lay_in_beam)
        launch.maybe_one_off = counter.maybe_one_off
        counter.end()
        if clean and launch.cards and not learner.best.trial:
            self._read_gauge()
        learner.confirmed &= not failed
        self._failures = self._failures + 1 if failed else 0 if launch.cards else self._failures
        self.launches_since_extra = (
            0 if counter.cards > launch.wanted and clean else self.launches_since_extra + 1
        )
        if launch.timed or failed:
            tracker.forget_place()
        elif launch.fault is Code.LID_OPEN:
            tracker.disturbed()
        if not clean:
            tracker.reckon_margin()

    # What is kept for each speed

    def _learn_at(self, speed: float) -> None:
        learner = self._learners.pop(speed, None) or Learner(self._settings, speed, self._saved)
        learner.pause()
        self._learners = dict([*self._learners.items(), (speed, learner)][-SPEEDS_KEPT:])
        self.learner, self.tracker = learner, Tracker(learner)
        if learner.calibration:
            self._gauge.begin_at(learner.basis, learner.calibration.pitch)

    def _read_gauge(self) -> None:
        learner, record = self.learner, self.learner.record
        if not record or record.errors.pitch > WELL_KNOWN:
            return
        pitch = record.figures.pitch
        # Cells that are tired at one speed are no better at a lower one, so that one's best is yet to come.
        if self.last_strength and self.last_strength < SLOW and learner.speed < self._gauged_at:
            self._gauge.begin_at(learner.basis, pitch * self.last_strength)
        self._gauged_at = learner.speed
        self._gauge.measured(learner.basis, pitch * (1 + record.errors.pitch))
        self.last_strength = self._gauge.strength(learner.basis, pitch)
