"""The guard's own rules, in virtual time and with no process. test_guard.py has the real thing."""

import os
import select
import signal
from collections import deque
from functools import partial
from math import inf
from unittest.mock import Mock

import pytest

from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.pins import bridge, guard
from tests.support.bare_pins import Link, Pins, Time, wired

FORWARD, REVERSE, BRAKE, COAST = MotorState.FORWARD, MotorState.REVERSE, MotorState.BRAKE, MotorState.COAST
DAEMON_DIES = b""


def order(motor, *, until, job=1, speed=1.0):
    return guard.COMMAND.pack(guard.MOTORS.index(motor), speed, job, until)


class Guard:
    """`run` takes pairs of a time and what reaches the guard then: a message or a signal."""

    def __init__(self, monkeypatch):
        self.time = Time()
        self.pins, self.link = Pins(self.time), Link(self.time)
        self.os, self.signal, self.path = Mock(), Mock(), Mock()
        self.open_factory = Mock(return_value=self.pins)
        self.wakes = 0
        monkeypatch.setattr(bridge, "time", self.time)
        for name, stand_in in {
            "time": self.time,
            "select": self,
            "os": self.os,
            "signal": self.signal,
            "Path": self.path,
            "open_factory": self.open_factory,
            "Bridge": partial(bridge.Bridge, clock=self.time.monotonic),
        }.items():
            monkeypatch.setattr(guard, name, stand_in)

    def run(self, *script, fails=False):
        self._script = deque([*script, (10, DAEMON_DIES)])
        guard.run_guard(self.link, wired())
        self.os._exit.assert_called_once_with(0)
        assert len(self.told(guard.FAILED)) == fails  # the guard catches a failed assertion too
        return self.pins.motors

    def told(self, kind):
        return [message[1:] for message in self.link.sent if message.startswith(kind)]

    def select(self, readers, _writers, _errors, timeout):
        self.wakes += 1
        assert self.wakes < 200, "The guard spins."
        at, arrives = self._script[0]
        if at > self.time.now + (inf if timeout is None else timeout):
            self.time.sleep(timeout)
            return [], [], []
        self.time.now = max(self.time.now, self._script.popleft()[0])
        if isinstance(arrives, bytes):
            self.link.inbox.append(arrives)
            return [self.link], [], []
        assert arrives in [call.args[0] for call in self.signal.signal.call_args_list], "It would kill us."
        [wake_fd] = self.signal.set_wakeup_fd.call_args.args
        assert not os.get_blocking(wake_fd)
        os.write(wake_fd, bytes([arrives]))
        return select.select(readers[1:], [], [], 0)


@pytest.fixture
def it(monkeypatch):
    return Guard(monkeypatch)


def test_the_lease_runs_out_and_the_guard_brakes_for_70_ms(it):
    assert it.run((1, order(FORWARD, until=1.25, job=7))) == [(1, FORWARD), (1.25, BRAKE), (1.32, COAST)]
    changes = [guard.CHANGE.unpack(message) for message in it.told(guard.CHANGED)]
    assert [(at, guard.MOTORS[motor]) for motor, at in changes] == it.pins.motors
    assert b"".join(message[:1] for message in it.link.sent) == b"rcdccl"
    assert it.told(guard.LAPSED) == [b"7"]
    assert it.wakes == 3  # so it sleeps while the motor is off


@pytest.mark.parametrize("motor", [FORWARD, REVERSE, BRAKE])
def test_a_daemon_thaws_and_renews_the_lease_of_a_job_that_has_lapsed(it, motor):
    motors = it.run(
        (0, order(FORWARD, until=0.25)),
        (2, order(motor, until=2.25)),
        (3, order(FORWARD, until=3.25, job=2)),
        (3.1, order(COAST, until=3.35, job=2)),
    )
    assert motors == [(0, FORWARD), (0.25, BRAKE), (0.32, COAST), (3, FORWARD), (3.1, COAST)]
    assert (it.told(guard.LAPSED), len(it.told(guard.DONE))) == ([b"1"], 4)


def test_renewals_keep_the_motor_running(it):
    renewals = [(n / 8, order(FORWARD, until=n / 8 + 0.25)) for n in range(9)]
    assert it.run(*renewals) == [(0, FORWARD), (1.25, BRAKE), (1.32, COAST)]


def test_an_order_that_waited_past_its_lease_moves_nothing(it):
    it.run((1, order(FORWARD, until=0.9)))
    assert not any(level for _, level in it.pins.writes)
    assert it.told(guard.LAPSED) == [b"1"]


def test_a_late_order_to_coast_is_no_lapse(it):
    assert it.run((1, order(COAST, until=0.9)), (2, order(FORWARD, until=2.25)))[0] == (2, FORWARD)


@pytest.mark.parametrize("end", [DAEMON_DIES, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT])
def test_the_guard_stops_the_motor_before_it_ends(it, end):
    assert it.run((0, order(REVERSE, until=0.25)), (0.1, end)) == [(0, REVERSE), (0.1, BRAKE), (0.17, COAST)]
    assert it.time.now == pytest.approx(0.17)


def test_a_garbled_order_stops_the_motor(it):
    motors = it.run((0, order(FORWARD, until=0.25)), (0.1, b"?"), fails=True)
    assert motors[1:] == [(0.1, BRAKE), (0.17, COAST)]


def test_the_pulses_end_with_the_lease(it):
    motors = it.run((0, order(FORWARD, until=0.02, speed=0.4)))
    assert [at for at, _ in motors] == [0, 0.0025, 0.00625, 0.00875, 0.0125, 0.015, 0.01875, 0.02, 0.09]
    assert [motor for _, motor in motors] == [FORWARD, BRAKE] * 4 + [COAST]


def test_the_guard_is_held_up_past_the_end_of_the_lease(it, monkeypatch):
    monkeypatch.setattr(
        it.link, "send", lambda message, *_: (it.link.sent.append(message), it.time.sleep(0.125))
    )
    assert it.run((1, order(FORWARD, until=1.1875)))[:2] == [(1, FORWARD), (1.25, BRAKE)]


def test_a_daemon_that_reads_nothing_does_not_hold_up_the_guard(it, monkeypatch):
    monkeypatch.setattr(
        it.link, "recv", lambda size: (setattr(it.link, "full", True), it.link.inbox.pop())[1]
    )
    assert it.run((0, order(FORWARD, until=0.25))) == [(0, FORWARD), (0.25, BRAKE), (0.32, COAST)]


def test_the_guard_leaves_the_daemons_process_group_and_takes_a_name(it):
    it.run()
    it.os.setsid.assert_called_once()
    it.path.return_value.write_text.assert_called_once_with("launcher-guard")


def test_pins_that_will_not_open_are_reported_in_one_message(it):
    it.open_factory.side_effect = RuntimeError("x" * 2000)
    it.run(fails=True)
    assert it.link.sent == [guard.FAILED + b"x" * 1000]
