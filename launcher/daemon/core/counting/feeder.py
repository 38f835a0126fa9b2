"""Runs the roller until enough cards have left, and leaves it at rest. One launch at a time."""

from dataclasses import replace
from enum import StrEnum
from math import inf

from launcher.config.settings import Settings
from launcher.daemon.core.counting import planner
from launcher.daemon.core.counting.battery_gauge import BatteryGauge
from launcher.daemon.core.counting.beam import LATEST_EDGE, Change
from launcher.daemon.core.counting.counter import Counter
from launcher.daemon.core.counting.doubt import Quality, quality
from launcher.daemon.core.counting.launch import Launch
from launcher.daemon.core.counting.learned import Learned
from launcher.daemon.core.counting.learner import Learner
from launcher.daemon.core.counting.motion import KICK, Run
from launcher.daemon.core.counting.planner import Plan
from launcher.daemon.core.counting.polarity import Polarity
from launcher.daemon.core.counting.power import Power
from launcher.daemon.core.counting.stalls import Stalls
from launcher.daemon.core.counting.timed import timed_feed
from launcher.daemon.core.counting.tracker import Tracker
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.protocol.codes import Code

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
        self.launch = Launch(0)
        self.launches_since_extra = inf  # since one threw more cards than were wanted
        self.power = Power(speed or settings.speed)
        self.counter = Counter(blocked)
        same_sensor = learned is not None and learned.blocked == settings.blocked
        self.polarity = Polarity(blocked, learned.maybe_inverted if learned and same_sensor else None)
        self.learner = Learner(settings, self.speed, learned)
        self.tracker = Tracker(self.learner)
        self.gauge = BatteryGauge(learned.best_pitches if learned else {}, self.learner)
        self._stalls = Stalls(settings.patience, self.learner)
        self._settings = settings
        self._saved = learned
        self._learners = {self.speed: self.learner}
        self._entered = self._now = -inf
        # Of the present launch
        self._ends = inf
        self._timed_feed = timed_feed(settings, self.learner, between_cards=False)
        self._runs: list[Run] = []  # those that have ended
        # Of the present run
        self._plan: Plan | None = None
        self._run_speed = self.speed
        self._powered = False  # by the pins, which may lag behind our orders
        self._power_ended = inf
        self._wait_for_rest = 0.0  # seconds from the cut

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
        record, inverted = self.learner.record, self.polarity.maybe_inverted
        if not record and inverted and self.launch.saw_change:  # with no basis, only that doubt comes back
            record = self.learner.best.record("", self.learner.misses)
        return record and replace(
            record,
            best_pitches=self.gauge.bests,
            blocked=self._settings.blocked,
            maybe_inverted=inverted,
        )

    @property
    def strength(self) -> float | None:
        """The feed's speed as a share of its best, once that is known for the next launch's speed."""
        learner = self._learners.get(self.power.usual)
        return self.gauge.strength(learner) if learner else None

    @property
    def motor(self) -> MotorState:
        if self.phase in DRIVING:
            return DRIVING[self.phase]
        brakes = self.phase is not Phase.IDLE and self._settings.h_bridge
        return MotorState.BRAKE if brakes and self._now < self._motor_changes_at else MotorState.COAST

    @property
    def motor_speed(self) -> float:
        return self._run_speed if self.phase in DRIVING and self._now >= self._entered + KICK else 1.0

    @property
    def deadline(self) -> float:
        beam = self.counter.beam
        if self.phase is Phase.IDLE:
            return beam.deadline
        deadline = min(beam.deadline, self._phase_ends())
        for timer in (beam.likely_at, self._motor_changes_at):
            if self._now < timer < deadline:
                deadline = timer
        return deadline

    def start(self, wanted: int, now: float) -> None:
        settings, self._now = self._settings, now
        self.power.begin_launch()
        if self.learner.speed != self.power.usual:
            self._learn_at(self.power.usual)
        self._timed_feed = timed_feed(settings, self.learner, between_cards=self.launch.timed)
        unreadable = settings.counted and self.counter.unreadable(now)
        self.launch = Launch(wanted, timed=unreadable or not settings.counted, noisy=unreadable)
        self._ends, self._runs = now + settings.max_run, []
        self.counter.begin(now)
        self.polarity.begin_launch(self.counter.beam.last.blocked)
        self.learner.begin_launch()
        self._stalls.begin_launch(self.learner)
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
        return max(0, self._timed_feed.cards([*self._runs, run.cut_by(now)]))

    def reloaded(self) -> None:
        """Somebody may have moved the cards."""
        if self.phase is Phase.IDLE:
            self.learner.pause()
            self.polarity.reloaded()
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
            if self._powered:
                self._amend_run(run._replace(start=driven.at, cut=max(driven.at, run.cut)))
            else:
                self._amend_run(run._replace(cut=max(run.start, driven.at)))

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
            self.polarity.moved_by_hand()
            return
        if self.launch.timed:
            return
        if self.phase is Phase.STALLED:
            self._enter(Phase.SETTLING)
        forward = self.counter.is_forward(change)
        if forward:
            self._moved_forward(change)
        elif self.phase in BACKWARD:
            self.tracker.forget_place()
            self.polarity.moved_back(change)
        else:  # it came before the launch, and reached us late
            self.polarity.moved_by_hand()
        self._stalls.beam_changed(card_left=forward and not change.blocked)
        self.launch.saw_change, self._plan = True, None

    def _moved_forward(self, change: Change) -> None:
        if self.tracker.runs_on(change):  # its switch has gone off, or it is a new motor
            self._wait_for_rest = max(self._wait_for_rest, planner.SLOWEST_COAST)
        if self._run_speed != self.learner.speed:  # what was learned holds for one speed only
            self.tracker.discard_length()
        self.polarity.moved_forward(self.tracker.run, change)
        self.tracker.take(change)
        self.launch.pairs = len(self.learner.pairs)
        self.launch.cards = self.counter.cards + self.launch.pairs
        if not change.blocked:
            self.power.card_left(self._run_speed)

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
    def _motor_changes_at(self) -> float:
        """Within a phase: the brake is let go, or the full power of a start gives way to the set speed."""
        if self.phase not in DRIVING:
            return self._cut_at + LONGEST_BRAKE
        return self._entered + KICK if self._run_speed < 1 else inf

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
            self._plan = self._plan or Plan(
                self._timed_feed.cut(runs, launch.wanted, self._ends), False, beam
            )
        elif self._plan is None or self._plan.beam != beam:
            self._plan = planner.plan(self.tracker, self._stalls, beam, self._cards_left)
        return self._plan

    # What comes next

    def _end_run(self) -> None:
        launch, tracker, beam = self.launch, self.tracker, self.counter.beam.last
        self._runs.append(tracker.run)
        self.polarity.run_ended()
        tracker.reckon_margin()
        launch.pins_obeyed &= self._power_ended < inf
        if self._now >= self._cut_at + LONGEST_SETTLE:
            launch.noisy = True
            if self.learner.believed:  # most of those changes came with the roller at rest, and were no cards
                launch.cards = min(launch.cards, max(launch.wanted, self._timed_feed.cards(self._runs)))
        if launch.timed:
            launch.cards = min(self._timed_feed.cards(self._runs), launch.wanted)
            return
        self._stalls.run_ended(tracker.run, beam, stalled=self.phase is Phase.STALLED)
        if self.phase is Phase.STALLED:
            launch.stalled_in_shadow |= beam.blocked
            tracker.discard_length()
            self.power.stalled(self._stalls.tries)
        if launch.cards < launch.wanted and self._stalls.give_up(launch.wanted - launch.cards):
            launch.fault = launch.fault or (Code.JAM if beam.blocked else Code.EMPTY)

    def _after_run(self) -> Phase:
        launch, beam = self.launch, self.counter.beam.last
        can_reverse = beam.blocked and self._settings.h_bridge and not launch.timed
        if launch.cards < launch.wanted:
            return Phase.REVERSING if can_reverse and self.phase is Phase.STALLED else Phase.FEEDING
        if not can_reverse or self._now >= self._ends or launch.fault:
            return Phase.IDLE
        test = self.learner.knows_feed_well and self.polarity.try_reverse()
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
            self._amend_run(self.tracker.run.cut_by(self._now))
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

    # At rest

    def _end_launch(self) -> None:
        launch, counter = self.launch, self.counter
        self._gather_evidence()
        found = quality(launch)
        clean = found is Quality.CLEAN
        # These two doubts say nothing against what the launch has taught, so they are no part of its quality.
        launch.unfamiliar = self.learner.seems_changed and launch.saw_change
        if self.polarity.maybe_inverted and self._shows_polarity(clean=clean):
            self.polarity.maybe_inverted = False
        launch.maybe_one_off = self.polarity.maybe_one_off(counter.beam.last.blocked)

        self.learner.end_launch(counter.cards, found)
        if clean and launch.cards and not self.learner.best.trial:
            self.gauge.measure(self.learner)
        self._stalls.end_launch(launch.cards, gave_up=launch.gave_up)
        self.launches_since_extra = (
            0 if clean and counter.cards > launch.wanted else self.launches_since_extra + 1
        )
        counter.end()

        if launch.timed or launch.gave_up:
            self.tracker.forget_place()
        elif launch.fault is Code.LID_OPEN:
            self.tracker.disturbed()
        if not clean:  # the best model may be another one now
            self.tracker.reckon_margin()

    def _gather_evidence(self) -> None:
        """What `doubt` judges the launch by."""
        launch = self.launch
        launch.noisy |= self._settings.counted and self.counter.noisy
        if launch.timed:
            return
        if not launch.gave_up:
            self.tracker.rests(self.counter.beam.last.blocked, self._now)
        launch.chances = self.learner.weigh_launch()

    def _shows_polarity(self, *, clean: bool) -> bool:
        """By a beam that stayed clear for long, or by a short first shadow. `Polarity` says why."""
        if not clean:
            return self.launch.fault is Code.EMPTY
        first = self.polarity.first_shadow
        return bool(self.learner.long_gaps or (first and self.tracker.was_part_of_a_shadow(*first)))

    def _learn_at(self, speed: float) -> None:
        learner = self._learners.pop(speed, None) or Learner(self._settings, speed, self._saved)
        learner.pause()
        self._learners = dict([*self._learners.items(), (speed, learner)][-SPEEDS_KEPT:])
        self.learner, self.tracker = learner, Tracker(learner)
