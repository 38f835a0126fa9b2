"""Each write to the motor's pins, in order."""

from itertools import permutations
from math import inf

import pytest

from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins import bridge
from launcher.daemon.pins.bridge import Pulses
from tests.support.bare_pins import BACKWARD, ENABLE, FORWARD, MOTOR_BY_LEVELS, STANDBY, Pins, Time, wired


class Board:
    def __init__(self, monkeypatch, **pins):
        self.time, self.reports = Time(), []
        self.pins = Pins(self.time)
        monkeypatch.setattr(bridge, "time", self.time)
        self.bridge = bridge.Bridge(self.pins, wired(**pins).motor, self.reports.append, self.time.monotonic)

    def writes_of(self, *order):
        self.pins.writes.clear()
        self.bridge.set(*order)
        return self.pins.writes


def test_opening_drives_every_pin_low(monkeypatch):
    board = Board(monkeypatch, enable=ENABLE, standby=STANDBY)
    assert board.pins.levels == dict.fromkeys([FORWARD, BACKWARD, ENABLE, STANDBY], False)
    assert (board.writes_of(MotorState.COAST), board.reports) == ([], [])


@pytest.mark.parametrize(("before", "after"), list(permutations(MotorState, 2)))
def test_no_change_passes_through_forward_on_its_way(monkeypatch, before, after):
    board = Board(monkeypatch)
    board.bridge.set(before)
    levels, shown = board.pins.levels.copy(), []
    for pin, level in board.writes_of(after):
        levels[pin] = level
        shown.append(MOTOR_BY_LEVELS[levels[FORWARD], levels[BACKWARD]])
    assert (shown[-1], board.reports[-1]) == (after, Driven(after, 0))
    assert MotorState.FORWARD not in shown or after is MotorState.FORWARD


def test_the_driver_is_awake_from_before_the_first_order_until_after_the_last(monkeypatch):
    board = Board(monkeypatch, enable=ENABLE, standby=STANDBY)
    assert not any(level for _, level in board.writes_of(MotorState.COAST, 0.5))
    assert board.writes_of(MotorState.FORWARD)[:3] == [(ENABLE, True), (STANDBY, True), (FORWARD, True)]
    assert board.writes_of(MotorState.FORWARD, 0.5) == []
    assert board.writes_of(MotorState.BRAKE) == [(BACKWARD, True), (FORWARD, True)]
    assert board.writes_of(MotorState.COAST)[2:] == [(ENABLE, False), (STANDBY, False)]
    assert [report.motor for report in board.reports] == [
        MotorState.FORWARD,
        MotorState.BRAKE,
        MotorState.COAST,
    ]


@pytest.mark.parametrize("order", [MotorState.BRAKE, MotorState.REVERSE])
def test_a_transistor_is_never_switched_on_to_brake_or_reverse(monkeypatch, order):
    board = Board(monkeypatch, backward=False)
    board.bridge.set(MotorState.FORWARD)
    assert (board.writes_of(order), board.reports[-1].motor) == ([(FORWARD, False)], MotorState.COAST)


@pytest.mark.parametrize(
    ("backward", "motor", "braked"),
    [(BACKWARD, MotorState.FORWARD, 0.07), (BACKWARD, MotorState.COAST, 0), (False, MotorState.FORWARD, 0)],
)
def test_off_brakes_only_a_running_h_bridge(monkeypatch, backward, motor, braked):
    board = Board(monkeypatch, backward=backward)
    board.bridge.set(motor)
    board.bridge.off()
    assert (board.time.now, any(board.pins.levels.values())) == (braked, False)


@pytest.mark.parametrize("order", [(MotorState.FORWARD,), (MotorState.BRAKE, 0.5), (MotorState.COAST, 0.5)])
def test_only_a_slowed_drive_is_pulsed(monkeypatch, order):
    board = Board(monkeypatch)
    board.bridge.set(*order)
    assert board.bridge.deadline == inf


def test_a_renewal_between_two_pulses_begins_none(monkeypatch):
    board = Board(monkeypatch)
    board.time.now = 1.001
    board.bridge.set(MotorState.FORWARD, 0.5)
    board.time.now = board.bridge.deadline
    board.bridge.tick()
    board.time.sleep(0.002)
    board.bridge.set(MotorState.FORWARD, 0.5)
    board.bridge.tick()
    assert board.pins.motors == [(1.001, MotorState.FORWARD), (1.004125, MotorState.BRAKE)]
    assert board.bridge.deadline == pytest.approx(1.001 + 1 / 160)


@pytest.mark.parametrize(("stalls_on", "made_up"), [(True, -0.02), (False, 0.02)])
def test_a_stall_is_made_up_for_by_20_ms_at_most(stalls_on, made_up):
    pulses, driven = Pulses(0.5, 0), 0
    if not stalls_on:
        pulses.update(pulses.deadline)
    pulses.update(now := 0.2)
    while now < 0.3999:
        assert pulses.deadline - now < 1 / 159
        driven, now = driven + pulses.on * (pulses.deadline - now), pulses.deadline
        pulses.update(now)
    assert driven == pytest.approx(0.1 + made_up)
