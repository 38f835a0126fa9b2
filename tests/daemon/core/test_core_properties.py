"""The controller under any order of edges, requests and delays. No mechanism: the edges need make no sense."""

from collections import Counter
from math import inf
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from launcher.config.odds import Odds
from launcher.config.settings import Settings
from launcher.daemon.core.controller import Controller
from launcher.daemon.core.messages import Drive, Lapse, Memory, Save, Saved, Shutdown, Tick
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.protocol.codes import Mode, Source
from launcher.protocol.events import Launched, OwedChanged, Pressed, WindupBegan
from launcher.protocol.replies import Reply
from launcher.protocol.requests import Claim, DealCards, Hit, Load, Origin, Stop

MAX_RUN, DUTY_RUN, DUTY_WINDOW = 2.0, 3.0, 10.0
EPSILON = 1e-6
IDS = st.sampled_from([None, None, "a", "b", "c", 7, "7"])
PAUSES = st.sampled_from([0, 0.0002, 0.001, 0.004, 0.02, 0.05, 0.3, 0.7, 2.0])


class Launcher(RuleBasedStateMachine):
    mode = Mode.PLAIN

    @initialize(
        h_bridge=st.booleans(), seed=st.integers(0, 9), blocked=st.booleans(), calibrated=st.booleans()
    )
    def switch_on(self, h_bridge, seed, blocked, calibrated):
        timing = {"card_time": 0.04, "break_time": 0.02, "coast_time": 0.1} if calibrated else {}
        odds = {"classic": Odds({0: 1, 1: 1, 4: 1})}
        timing |= {"spin_up": 0.05, "brake_time": 0.04} if calibrated and seed % 2 else {}
        limits = {"max_run": MAX_RUN, "duty_run": DUTY_RUN, "duty_window": DUTY_WINDOW}
        self.levels = {"button": False, "beam": blocked, "lid": False}
        self.core = Controller(
            Settings(h_bridge, counted=seed != 4, profiles=odds, mode=self.mode, **limits, **timing),
            Random(seed),
            self.levels,
            Memory(),
        )
        self.now = 0.0
        self.motor, self.motor_since, self.launch_began = MotorState.COAST, 0.0, None
        self.runs = []
        self.lid_at = self.beam_at = -inf
        self.asked, self.answered = [], Counter()
        self.presses = self.button_launches = 0
        self.jobs_of_id = {}
        self.first_store, self.serial, self.on_disk = {}, 0, 0
        self.halted = 0

    def give(self, given):
        job = self.core.job
        if isinstance(given, Shutdown | Lapse) or (isinstance(given, Stop) and not given.job):
            self.halted = job.number if job else self.halted
        outputs = self.core.handle(given, self.now)
        self.watch(given, outputs)
        for output in outputs:
            if isinstance(output, Save):
                self.serial = output.serial
                if output.ticket:
                    self.first_store.setdefault(output.ticket.id, (output.serial, self.now))
            elif isinstance(output, Reply):
                self.answered[output.origin.channel] += 1
            elif isinstance(output, Pressed):
                self.presses += not self.core.claimed
            elif isinstance(output, Launched):
                self.launch_began = None
                self.button_launches += output.source == "button"
        assert not any(isinstance(output, Drive) for output in outputs[1:])
        if outputs and isinstance(outputs[0], Drive):
            self.drive(outputs[0])
            self.give(Driven(outputs[0].motor, self.now))

    def watch(self, given, outputs):
        pass

    def drive(self, drive):
        assert not (self.motor.driving and drive.motor.driving), "no change of direction without a rest"
        if self.motor.driving:
            self.runs.append((self.motor_since, self.now))
        self.motor, self.motor_since = drive.motor, self.now
        if not drive.motor.driving:
            return
        job = self.core.job
        assert job.number == drive.job > self.halted
        if job.request.origin.source == "button":
            assert self.button_launches < self.presses
        else:
            assert not self.answered[job.request.origin.channel]
        if job.key:
            assert self.jobs_of_id.setdefault(job.key, job.number) == job.number, "an id launched twice"
            serial, sent = self.first_store[job.key]
            assert self.on_disk >= serial or not job.durable
            assert self.on_disk >= serial or self.now >= sent + 1
        if self.launch_began is None:
            self.launch_began = self.now
            recent = sum(max(0, end - max(start, self.now - DUTY_WINDOW)) for start, end in self.runs)
            assert recent <= DUTY_RUN + EPSILON

    @rule(seconds=PAUSES)
    def wait(self, seconds):
        until = self.now + seconds
        for _ in range(10000):
            if self.core.deadline > until:
                break
            self.now = max(self.now, self.core.deadline)
            self.motor_is_safe()
            self.give(Tick())
        else:
            raise AssertionError("the deadline does not move on")
        self.now = until

    @rule(
        sensor=st.sampled_from(["beam", "beam", "button", "lid"]),
        pause=PAUSES,
        same=st.sampled_from([0, 0, 0, 1]),
    )
    def edge(self, sensor, pause, same=0):
        self.levels[sensor] ^= not same
        self.lid_at = self.now if sensor == "lid" else self.lid_at
        self.beam_at = self.now if sensor == "beam" else self.beam_at
        self.give(Edge(sensor, self.levels[sensor], self.now))
        self.wait(pause)

    @rule(sensor=st.sampled_from(["beam", "button", "lid"]), times=st.integers(1, 6), pause=PAUSES)
    def pulses(self, sensor, times, pause):
        for _ in range(2 * times):
            self.edge(sensor, min(pause, 0.3))

    @rule(
        id=IDS,
        many=st.sampled_from([1, 3, 20]),
        deal=st.booleans(),
        by=st.sampled_from([None, None, "button"]),
    )
    def ask_for_cards(self, id, many, deal, by):
        self.ask(DealCards if deal else Hit, id=id, by=by, timeout=3, **{"count" if deal else "times": many})

    @rule(job=IDS)
    def stop(self, job):
        self.ask(Stop, job=job)

    @rule(count=st.integers(0, 5))
    def load(self, count):
        self.ask(Load, count=count)

    @rule(seconds=st.sampled_from([0, 1]))
    def claim(self, seconds):
        self.ask(Claim, seconds=seconds)

    @rule(ok=st.booleans(), behind=st.integers(0, 2))
    def disk_answers(self, ok, behind):
        if self.serial - behind > self.on_disk:
            self.on_disk = self.serial - behind
            self.give(Saved(self.on_disk, ok))

    @rule()
    def lease_runs_out(self):
        if self.core.job:
            self.give(Lapse(self.core.job.number))

    def ask(self, verb, **arguments):
        self.asked.append(len(self.asked) + 1)
        self.give(verb(origin=Origin(Source.SOCKET, self.asked[-1]), **arguments))

    @invariant()
    def motor_is_safe(self):
        if self.motor is not MotorState.COAST:
            assert self.core.job
        if self.motor is MotorState.BRAKE:
            assert self.now - self.motor_since <= 0.3
        if self.motor.driving:
            assert not (self.levels["lid"] and self.now - self.lid_at > 0.005)
            assert self.core.job.number > self.halted
            assert self.now - self.launch_began <= MAX_RUN + EPSILON
            timed = self.core._feeder.launch.timed
            assert timed or self.now - max(self.motor_since, self.beam_at) <= 0.6 + EPSILON

    @invariant()
    def nothing_is_answered_twice(self):
        assert set(self.answered.values()) <= {1}

    def teardown(self):
        if hasattr(self, "core"):
            self.give(Shutdown())
            self.wait(3)
            assert sorted(self.answered.elements()) == self.asked
            assert (self.motor, self.core.at_rest) == (MotorState.COAST, True)


class ChildInGameMode(Launcher):
    """All of the above, and an account of its own: each launch for the button uses up one press that was good."""

    mode = Mode.GAME

    def __init__(self):
        super().__init__()
        self.good = self.missing = self.announced = 0
        self.paid_for = None  # a job's number
        self.wound_at = None

    @rule(
        seconds=st.sampled_from([0.06, 0.06, 1.99, 2.2, 11]),
        meanwhile=st.sampled_from([None, None, "stop", "claim", "lid"]),
        pause=PAUSES,
    )
    def press(self, seconds, meanwhile, pause):
        for sensor in ("button", "lid"):
            if self.levels[sensor]:
                self.edge(sensor, 0.05)
        self.edge("button", seconds)
        if meanwhile == "lid":
            self.pulses("lid", 1, 0.05)
        elif meanwhile:
            self.stop(None) if meanwhile == "stop" else self.claim(1)
        self.edge("button", 0.04 + pause)

    @rule(cards=st.integers(1, 4))
    def cards_pass(self, cards):
        self.pulses("beam", cards, 0.02)

    def watch(self, given, outputs):
        core, stop = self.core, isinstance(given, Stop) and not given.job
        self.good += any(isinstance(output, Pressed) for output in outputs)
        if stop or core.claimed or core.state == "lid_open":
            self.good = 0
        if stop:
            self.missing = 0
        for output in outputs:
            if isinstance(output, WindupBegan):
                self.wound_at = self.now
            elif isinstance(output, OwedChanged):
                assert output.cards != self.announced
                self.announced = output.cards
            elif isinstance(output, Launched) and output.source == "button":
                assert output.kind != "hand" or output.wanted == 7
                self.missing = max(0, output.wanted - output.cards)
        assert self.announced == core.owed <= self.missing
        job = core.job
        if job and job.request.origin.source == "button" and job.number != self.paid_for:
            assert self.good, "no press asked for this"
            self.good, self.paid_for = self.good - 1, job.number
        if not job:  # only a launch makes a press wait
            self.good = min(self.good, core.button.switch.active)
        if job and job.launch_begun and not core.motor_in_use:
            assert (core.state, self.now <= self.wound_at + 1.5) == ("launching", True)


TestLauncher, TestChildInGameMode = Launcher.TestCase, ChildInGameMode.TestCase
TestLauncher.settings = TestChildInGameMode.settings = settings(max_examples=100, stateful_step_count=50)
