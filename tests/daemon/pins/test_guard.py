"""The motor after the daemon's or the guard's death, on pins whose levels outlive both.

The limits here allow for a busy machine. benchmarks/kill.py measures the real figures.
"""

import os
import signal
import time
from itertools import pairwise
from statistics import median

import pytest

from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.trace.reader import Trace
from launcher.testing import Mechanism
from tests.support.waiting import eventually

SLACK = 0.4
LONG_DEAL = {"cmd": "deal", "count": 100, "id": "long"}


@pytest.fixture
def world(site):
    return site.on_outside_pins("[motor]\nenable = 18")


@pytest.fixture
def caller(site, world):
    """A line that has asked for a long deal, which is under way."""
    site.start(start_new_session=True)
    wire = site.wire()
    wire.send(LONG_DEAL)
    eventually(lambda: world.cards_out >= 2)
    return wire


def assert_off_within(world, limit, since):
    eventually(lambda: world.all_low)
    assert world.first(MotorState.COAST, after=since) - since < limit + SLACK
    assert not world.started_since(world.first(MotorState.BRAKE, MotorState.COAST, after=since))


def assert_repeat_moves_nothing(site, world):
    since = time.monotonic()
    site.start()
    reply = site.wire().ask(LONG_DEAL)
    assert (reply["code"], reply["replayed"]) == ("interrupted", True)
    assert reply["cards"] <= world.cards_out
    assert not world.started_since(since)


def test_a_third_party_factory_counts_exactly_through_the_guard(site, world):
    site.start()
    assert site.wire().ask("deal 3") == "ok cmd=deal cards=3 wanted=3"
    assert world.cards_out == 3
    eventually(lambda: world.all_low)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_mid_launch(site, world, caller, how):
    since = time.monotonic()
    assert site.stop(how) == 0
    assert_off_within(world, 0.1, since)
    reply = caller.reply()
    assert (reply["code"], reply["cards"]) == ("interrupted", world.cards_out)
    assert not site.socket.exists()


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigkill_mid_launch(site, world, caller, kill):
    since = time.monotonic()
    kill(site.daemon.pid, signal.SIGKILL)
    assert_off_within(world, 0.1, since)
    assert_repeat_moves_nothing(site, world)
    assert site.status()["remaining"] is None
    assert "interrupted uncertain id=long" in site.cli("history").stdout


def test_the_daemon_freezes_mid_launch(site, world, caller):
    since = time.monotonic()
    site.daemon.send_signal(signal.SIGSTOP)
    assert_off_within(world, 0.5, since)
    frozen = time.monotonic()
    time.sleep(world.do(lambda sim: sim.press()))  # nor may a press that was made meanwhile start it
    site.daemon.send_signal(signal.SIGCONT)
    reply = caller.reply()
    assert (reply["code"], reply["cards"]) == ("interrupted", world.cards_out)
    assert site.status()["state"] == "ready"
    assert not world.started_since(frozen)
    assert caller.ask("deal 1") == "ok cmd=deal cards=1 wanted=1"
    site.stop(signal.SIGKILL)
    assert_repeat_moves_nothing(site, world)


@pytest.mark.parametrize(
    ("how", "limit"), [(signal.SIGKILL, 0.1), (signal.SIGTERM, 0.1), (signal.SIGSTOP, 0.5)]
)
def test_the_guard_is_killed_or_frozen_mid_launch(site, world, caller, how, limit):
    guard, since = site.guard, time.monotonic()
    os.kill(guard, how)
    assert_off_within(world, limit, since)
    assert caller.reply()["code"] == "interrupted"
    assert site.daemon.wait(15) == 1
    assert "guard is gone" in site.log
    assert not os.path.exists(f"/proc/{guard}")


def test_a_stop_is_not_answered_before_the_pins_show_it(site, world, caller):
    stopper = site.wire()
    stopper.ask("set events=off")
    os.kill(site.guard, signal.SIGSTOP)
    stopper.ask("stop")
    answered = time.monotonic()
    eventually(lambda: world.all_low)
    assert world.first(MotorState.BRAKE, MotorState.COAST, after=0) < answered


def test_the_guard_is_killed_while_idle(site, world):
    site.start()
    os.kill(site.guard, signal.SIGKILL)
    assert site.daemon.wait(15) == 1
    assert world.motors == []


def test_an_exception_mid_launch(site, world):
    site.command = [site.command[0], "-c", FAULTY]
    site.start()
    reply = site.wire().ask(LONG_DEAL)
    assert (reply["code"], reply["uncertain"]) == ("interrupted", True)
    eventually(lambda: world.all_low)
    assert site.daemon.wait(15) == 1
    assert world.cards_out < 10
    assert "ZeroDivisionError" in site.log


FAULTY = """
from launcher.commands.main import main
from launcher.daemon.core.counting.model import Model
Model.learn = lambda *_: 1 / 0
raise SystemExit(main())
"""


def test_a_second_daemon_with_the_same_config(site, world):
    site.start()
    writes, socket = len(world.writes), site.socket.stat().st_ino
    second = site.cli("run")
    assert second.returncode == 1
    assert "already running" in second.stderr
    assert (len(world.writes), site.socket.stat().st_ino) == (writes, socket)
    assert site.wire().ask("deal 1").startswith("ok")


@pytest.mark.parametrize("damage", ["", "[odds]\nprofil = 3", "[mqtt\nhost = = ", "[button]\npin = 23"])
def test_motor_off_after_both_were_killed_even_with_a_broken_config(site, world, caller, damage):
    guard = site.guard
    for pid in (site.daemon.pid, guard):
        os.kill(pid, signal.SIGSTOP)
    for pid in (guard, site.daemon.pid):
        os.kill(pid, signal.SIGKILL)
    site.daemon.wait()
    assert world.motor is MotorState.FORWARD  # so these pins can fail the other tests
    site.config.write_text(f"{site.config.read_text()}\n{damage}\n")
    assert site.cli("motor-off").returncode == 0
    eventually(lambda: world.all_low)


def test_motor_off_stops_a_running_daemon(site, world, caller):
    assert site.cli("motor-off").returncode == 0
    assert caller.reply()["code"] == "stopped"


@pytest.mark.parametrize(
    "slip", ["[motor]\nforward = twelve", "[moter]\nforward = 12", "[motor]\nfoward = 12"]
)
def test_motor_off_never_guesses_a_pin(site, world, slip):
    site.config.write_text(site.config.read_text().replace("[motor]", slip))
    result = site.cli("motor-off")
    assert (result.returncode, world.writes) == (2, [])
    assert "cut its power" in result.stderr


def test_a_pin_in_use_stops_the_start(site, world):
    site.start()
    site.config.write_text(site.config.read_text().replace("l.sock", "m.sock").replace('"state"', '"other"'))
    second = site.cli("run")
    assert second.returncode == 1
    assert "motor.forward" in second.stderr


def test_after_a_crash_the_guard_brakes_for_most_of_its_100_ms(site, world, caller):
    since = time.monotonic()
    site.daemon.kill()
    eventually(lambda: world.all_low)
    braked = world.first(MotorState.BRAKE, after=since)
    assert 0.06 < world.first(MotorState.COAST, after=braked) - braked < 0.1 + SLACK


def test_the_core_hears_when_the_pins_of_a_stalled_guard_really_changed(site, world):
    site.start("--record", trace := site.folder / "run.trace")
    wire = site.wire()
    wire.send(LONG_DEAL)
    eventually(lambda: world.cards_out >= 2)
    guard = site.guard
    os.kill(guard, signal.SIGSTOP)
    site.wire().send("stop")
    time.sleep(0.05)
    resumed = time.monotonic()
    os.kill(guard, signal.SIGCONT)
    wire.reply()
    site.stop()
    heard = [step.given for step in Trace.open(trace).steps if isinstance(step.given, Driven)]
    assert [change.motor for change in heard] == ["forward", "brake", "coast"]
    assert resumed < world.first(MotorState.BRAKE, after=0) <= heard[1].at < resumed + SLACK


@pytest.mark.parametrize("pins", ["", "backward = false"], ids=["H-bridge", "transistor"])
class TestAtReducedSpeed:
    @pytest.fixture
    def world(self, site, pins):
        return site.on_outside_pins(f"[motor]\nspeed = 0.7\n{pins}", Mechanism(speed=20, coast=0.2))

    @pytest.fixture
    def pulsing(self, world, caller):
        eventually(lambda: len(world.motors) > 20)
        return caller

    def test_the_guard_pulses_the_pins_until_the_lid_opens(self, world, pulsing, pins):
        eventually(lambda: len(world.motors) > 200)
        pulses = world.motors[10:200]
        assert {motor for _, motor in pulses} == {
            MotorState.FORWARD,
            MotorState.COAST if pins else MotorState.BRAKE,
        }
        spans = [(motor, end - start) for (start, motor), (end, _) in pairwise(pulses)]
        driven = sum(seconds for motor, seconds in spans if motor is MotorState.FORWARD)
        assert driven / (pulses[-1][0] - pulses[0][0]) == pytest.approx(0.7, abs=0.15)
        assert 1 / 200 < median(b - a for (a, _), (b, _) in pairwise(pulses[::2])) < 1 / 100
        since = time.monotonic()
        world.do(lambda sim: (sim.wires["lid"].lose(1, after=0), sim.set("lid", True)))
        assert pulsing.reply()["code"] == "lid_open"
        assert_pulses_end_within(world, 0.02, since)

    @pytest.mark.parametrize(
        ("whom", "how", "limit"),
        [
            ("daemon", signal.SIGKILL, 0.1),
            ("daemon", signal.SIGSTOP, 0.25),
            ("guard", signal.SIGKILL, 0.1),
            ("guard", signal.SIGSTOP, 0.5),
        ],
    )
    def test_a_kill_or_a_freeze_ends_the_pulses(self, site, world, pulsing, whom, how, limit):
        pid = site.daemon.pid if whom == "daemon" else site.guard
        since = time.monotonic()
        os.kill(pid, how)
        if whom == "guard":
            assert site.daemon.wait(15) == 1
        assert_pulses_end_within(world, limit, since)


def assert_pulses_end_within(world, limit, since):
    eventually(lambda: world.all_low and time.monotonic() > world.motors[-1][0] + 0.15)
    last_pulse = max(n for n, (_, motor) in enumerate(world.motors) if motor is MotorState.FORWARD)
    assert world.motors[last_pulse + 1][0] - since < limit + SLACK
