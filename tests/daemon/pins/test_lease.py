"""The daemon's end of the guard, in virtual time. The guard is a script, and its process a mock."""

import signal
from functools import partial
from math import inf
from unittest.mock import Mock, call

import pytest

from launcher.daemon.core.messages import Drive, Lapse
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins import PinError, bridge, guard, lease
from tests.support.bare_pins import Link, Pins, Time, wired

PID = 2**30  # more than any real process has
RUN, REST = Drive(MotorState.FORWARD, 3, 0.5), Drive(MotorState.COAST, 3)
BRAKED = [MotorState.BRAKE, MotorState.COAST]


class Daemon:
    def __init__(self, monkeypatch):
        self.time = Time()
        self.pins, self.link, self.guard_end = Pins(self.time), Link(self.time), Link(self.time)
        self.os = Mock(**{"fork.return_value": PID, "waitpid.return_value": (PID, signal.SIGKILL)})
        self.run_guard = Mock(side_effect=SystemExit)
        monkeypatch.setattr(bridge, "time", self.time)
        monkeypatch.setattr(guard, "run_guard", self.run_guard)
        monkeypatch.setattr(lease.socket, "socketpair", lambda type: (self.link, self.guard_end))
        for name, stand_in in {
            "time": self.time,
            "select": self,
            "os": self.os,
            "gc": self.os.gc,
            "Bridge": partial(bridge.Bridge, clock=self.time.monotonic),
        }.items():
            monkeypatch.setattr(lease, name, stand_in)

    def start(self, *greeting):
        self.motor = lease.Guarded(wired())
        self.link.inbox += greeting
        self.motor.wait_ready(self.pins)

    def hear(self, *messages):
        self.link.inbox += messages
        return self.motor.tick()

    def tend_when_due(self):
        self.time.now = self.motor.deadline
        return self.motor.tick()

    def guard_left_cleanly(self):
        self.os.waitpid.return_value = (PID, 0)

    @property
    def shown(self):
        return [motor for _, motor in self.pins.motors]

    def select(self, readers, _writers, _errors, timeout):
        if not self.link.inbox:
            self.time.sleep(timeout)
        return readers * bool(self.link.inbox), [], []


@pytest.fixture
def unstarted(monkeypatch):
    return Daemon(monkeypatch)


@pytest.fixture
def daemon(unstarted):
    unstarted.start(guard.READY)
    return unstarted


def test_each_process_keeps_only_its_own_end_so_that_it_sees_the_other_die(daemon):
    assert (daemon.link.closed, daemon.guard_end.closed) == (False, True)
    assert daemon.os.mock_calls == [call.gc.freeze(), call.fork()]
    daemon.guard_end.closed, daemon.os.fork.return_value = False, 0
    with pytest.raises(SystemExit):
        lease.Guarded(wired())
    assert (daemon.link.closed, daemon.guard_end.closed) == (True, False)


@pytest.mark.parametrize(
    ("greeting", "said", "waited"),
    [([], "The motor guard did not start", 30), ([guard.FAILED + b"Pin in use."], "^Pin in use", 0)],
)
def test_a_guard_that_does_not_start_stops_the_daemon(unstarted, greeting, said, waited):
    with pytest.raises(PinError, match=said):
        unstarted.start(*greeting)
    assert unstarted.time.now == waited
    unstarted.motor.close()
    assert unstarted.pins.writes == []


def test_an_idle_daemon_sends_nothing_and_never_waits(daemon):
    assert (daemon.motor.alive, daemon.motor.obeyed, daemon.motor.deadline) == (True, True, inf)
    assert (daemon.hear(), daemon.link.sent, daemon.time.now) == (None, [], 0)


def test_the_lease_is_250_ms_and_is_renewed_every_50(daemon):
    daemon.motor.drive(RUN)
    for _ in range(8):
        assert daemon.hear(guard.DONE) is None
        assert daemon.tend_when_due() is None
    forward = guard.MOTORS.index(MotorState.FORWARD)
    assert [guard.COMMAND.unpack(sent) for sent in daemon.link.sent] == [
        (forward, 0.5, 3, pytest.approx(0.25 + n * 0.05)) for n in range(9)
    ]


def test_an_order_is_obeyed_once_the_guard_has_answered_it(daemon):
    daemon.motor.drive(RUN)
    daemon.motor.drive(REST)
    daemon.hear(guard.DONE)
    assert (daemon.motor.obeyed, daemon.motor.deadline) == (False, 0.05)
    daemon.hear(guard.DONE)
    assert (daemon.motor.obeyed, daemon.motor.deadline) == (True, inf)


def test_the_guards_reports_are_passed_on(daemon):
    change = guard.CHANGED + guard.CHANGE.pack(guard.MOTORS.index(MotorState.BRAKE), 1.5)
    assert daemon.hear(change, guard.LAPSED + b"12", change) == Lapse(12)
    assert (list(daemon.motor.changes), daemon.motor.alive) == ([Driven(MotorState.BRAKE, 1.5)] * 2, True)


@pytest.mark.parametrize("answered", [0, 3])
def test_a_frozen_guard_is_replaced_after_five_missed_renewals(daemon, answered, caplog):
    daemon.motor.drive(RUN)
    for _ in range(answered):  # late answers, but in time
        assert [daemon.tend_when_due() for _ in range(4)] == [None] * 4
        daemon.hear(*[guard.DONE] * 5)
        daemon.tend_when_due()
    daemon.link.full = True
    assert [daemon.tend_when_due() for _ in range(5)] == [None] * 4 + [Lapse(3)]
    assert daemon.shown == BRAKED
    assert "guard is gone (it does not answer)" in caplog.text


@pytest.mark.parametrize(
    ("last", "reason"),
    [(b"", "it has ended"), (ConnectionResetError(), "it has ended"), (guard.FAILED + b"no pin", "no pin")],
)
def test_the_guard_dies_and_the_daemon_brakes_for_70_ms(daemon, last, reason, caplog):
    daemon.motor.drive(RUN)
    assert daemon.hear(guard.DONE, last) == Lapse(3)
    assert daemon.os.mock_calls[-2:] == [call.kill(PID, signal.SIGKILL), call.waitpid(PID, 0)]
    assert daemon.pins.motors == [(0, MotorState.BRAKE), (0.07, MotorState.COAST)]
    assert [change.motor for change in daemon.motor.changes] == [MotorState.COAST, *BRAKED]
    assert f"guard is gone ({reason})" in caplog.text


def test_a_guard_that_is_gone_gets_no_order_and_no_second_kill(daemon):
    daemon.motor.drive(RUN)
    daemon.hear(b"")
    daemon.motor.drive(RUN)
    assert (daemon.motor.alive, daemon.motor.obeyed, daemon.motor.deadline) == (False, True, inf)
    assert daemon.hear(b"") is None
    daemon.motor.close()
    assert (len(daemon.link.sent), daemon.os.kill.call_count) == (1, 1)


def test_a_guard_that_is_killed_while_idle_stops_no_job(daemon):
    assert daemon.hear(b"") == Lapse(0)


@pytest.mark.parametrize(
    ("clean", "order", "answered", "takes_pins"),
    [
        (True, REST, True, False),
        (True, REST, False, True),
        (True, RUN, True, True),
        (False, REST, True, True),
    ],
)
def test_the_pins_are_driven_low_unless_the_guard_surely_left_them_so(
    daemon, clean, order, answered, takes_pins
):
    if clean:
        daemon.guard_left_cleanly()
    daemon.motor.drive(order)
    daemon.hear(*[guard.DONE] * answered, b"")
    assert (bool(daemon.pins.writes), daemon.shown) == (takes_pins, [])


@pytest.mark.parametrize(("farewell", "waited"), [([guard.DONE, guard.DONE, b""], 0), ([guard.DONE], 0.25)])
def test_closing_gives_the_guard_one_lease_to_stop_the_motor_itself(daemon, farewell, waited):
    daemon.guard_left_cleanly()
    daemon.time.now = 5
    daemon.link.inbox += farewell
    daemon.motor.close()
    assert (daemon.link.shut, daemon.motor.alive, daemon.time.now - 5) == (True, False, waited)
    assert not daemon.link.inbox


def test_closing_is_held_up_past_the_lease(daemon, monkeypatch):
    daemon.link.inbox.append(guard.DONE)
    monkeypatch.setattr(daemon.link, "recv", lambda _: (daemon.time.sleep(1), daemon.link.inbox.pop())[1])
    daemon.motor.close()
    assert (daemon.motor.alive, daemon.time.now) == (False, 1)
