"""What the control loop does about its own freezing, and about a guard that has stepped in or gone."""

from collections import deque
from math import inf

import pytest

from launcher.daemon import machine
from launcher.daemon.core.messages import Lapse
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins.hardware import Hardware
from launcher.protocol.codes import Code, Source
from launcher.protocol.replies import Reply
from launcher.protocol.requests import DealCards, Origin
from launcher.sim.clock import SimClock
from launcher.sim.simulator import Simulator
from tests.support.bare_pins import Time, wired


class Loop:
    """It is also the motor: one that obeys at once, and has no lease that could run out."""

    alive, deadline, lapse = True, inf, None

    def __init__(self, monkeypatch):
        self.time, self.sim = Time(), Simulator(wired())
        self.changes, self.orders, self.sent = deque(), [], []
        monkeypatch.setattr(machine, "time", self.time)
        hardware = Hardware(self.sim.factory, self, SimClock(self.sim))
        self.machine = machine.Machine(wired(), hardware, self.sent.append, save=lambda _: None)
        self.heard = []
        self.machine.observers.append(lambda _now, given, _outputs: self.heard.append(given))

    def drive(self, drive):
        self.orders.append(drive.motor)
        self.changes.append(Driven(drive.motor, self.sim.now))

    def tick(self):
        lapse, self.lapse = self.lapse, None
        return lapse

    def deal(self, **arguments):
        self.machine.step(DealCards(origin=Origin(Source.SOCKET), count=5, **arguments))
        self.machine.tick()

    def turn_after(self, seconds):
        self.time.sleep(seconds)
        self.sim.advance(self.time.now)
        self.machine.tick()

    def outcome(self):
        for _ in range(24):
            self.turn_after(0.05)
        return [message.answer for message in self.sent if isinstance(message, Reply)][-1]


@pytest.fixture
def loop(monkeypatch):
    return Loop(monkeypatch)


def test_the_loop_freezes_mid_launch_and_no_guard_says_so(loop):
    loop.deal()
    loop.turn_after(0.301)
    assert loop.orders == [MotorState.FORWARD, MotorState.BRAKE]
    outcome = loop.outcome()
    assert (outcome.error.code, outcome.uncertain) == (Code.INTERRUPTED, True)


def test_the_loop_freezes_while_the_id_is_being_saved(loop):
    loop.deal(id="a")
    loop.turn_after(60)
    assert (loop.outcome().error.code, loop.orders) == (Code.INTERRUPTED, [])


def test_a_pause_of_300_ms_ends_no_launch(loop):
    loop.deal()
    loop.turn_after(0.3)
    loop.turn_after(0.29)
    assert loop.orders == [MotorState.FORWARD]


def test_a_loop_that_slept_while_it_waited_for_a_press_was_not_frozen(loop):
    loop.turn_after(60)
    loop.deal(by="button")
    loop.turn_after(60)
    assert loop.machine.controller.waiting
    assert not any(isinstance(given, Lapse) for given in loop.heard)


@pytest.mark.parametrize("alive", [True, False])
def test_the_guard_steps_in_and_only_a_living_one_takes_another_job(loop, alive):
    loop.deal()
    loop.deadline, loop.lapse, loop.alive = 0, Lapse(1), alive
    loop.heard.clear()
    loop.changes.append(Driven(MotorState.COAST, 0))
    loop.machine.tick()
    assert loop.heard[:2] == [Driven(MotorState.COAST, 0), Lapse(1)]
    assert loop.outcome().error.code is Code.INTERRUPTED
    loop.deal()
    assert loop.orders.count(MotorState.FORWARD) == 1 + alive


def test_in_a_launch_the_loop_never_sleeps_so_long_that_it_would_seem_frozen(loop):
    loop.turn_after(1)
    assert loop.machine.deadline > 1.1
    loop.deal()
    assert loop.machine.deadline == pytest.approx(1.005)
