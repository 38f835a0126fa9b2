"""Every card counted, over the whole range of builds. `python -m benchmarks.counting` runs many more of them."""

from random import Random

import pytest

from benchmarks import counting
from launcher.testing import Mechanism, Rig
from tests.support.builds import random_build, uneven, with_pairs
from tests.support.calibration import calibrated

ENDLESS = {"sim": {"cards": 10**6}}
# For each row of the benchmark, the most deals in a hundred that may be misreported, uncertain and inexact.
# They are the targets, with room for the luck of a slice this small.
ALLOWED = [(0, 2, 0.7), (0, 2, 2), (0, 35, 1.5), (0, 100, 1.5), (3, 100, 14), (5, 100, 20)]


def any_rig(seed, *, h_bridge=True, calibrate=False):
    rng = Random(seed)
    build = random_build(rng)
    config = ENDLESS | {"motor": {} if h_bridge else {"backward": False}}
    return counting.rig_of(build, calibrated(build.mechanism, h_bridge) if calibrate else config, seed), rng


@pytest.mark.parametrize(
    ("name", "allowed"), list(zip(counting.ROWS, ALLOWED, strict=True)), ids=counting.ROWS
)
def test_a_slice_of_the_benchmark(name, allowed):
    row = counting.ROWS[name]
    score = sum((counting.score_build(row, seed, deals=12) for seed in range(6)), counting.Score())
    for fault, most in zip(("misreported", "uncertain", "inexact"), allowed, strict=True):
        assert 100 * score.share(fault) <= most, fault
    assert score.faults["failed"] == score.faults["replied while moving"] == 0
    assert not row.h_bridge or score.share("late reply") <= 0.05
    assert row.feed is not with_pairs or score.counted_as_two(1.3) >= 0.8


def test_missed_pickups_hide_a_long_coast_and_the_roller_is_still_waited_for():
    score = counting.score_build(counting.Row(uneven, h_bridge=False), seed=492, deals=6)
    assert score.faults["misreported"] == score.faults["replied while moving"] == 0


def test_a_quick_motor_with_spikes_on_a_beam_that_is_heard_unevenly():
    for seed in range(20):
        rng = Random(seed)

        def pick(low, high, rng=rng):
            return rng.choice([low, high, rng.uniform(low, high)])

        mechanism = Mechanism(pick(3, 30), pick(0.4, 0.7), pick(0.02, 0.1), spin_up=0.015, braking=0.005)
        rig = Rig(ENDLESS, mechanism, seed)
        rig.lag(hearing=pick(0, 0.01), jitter=True)
        rig.spikes("beam")
        for wanted in (1, 2, 7, 1):
            before = rig.cards_out
            assert rig.ask(f"deal {wanted}") == {
                "type": "ok",
                "cmd": "deal",
                "cards": wanted,
                "wanted": wanted,
            }, seed
            assert rig.cards_out - before == wanted, seed


@pytest.mark.parametrize("calibrate", [False, True])
@pytest.mark.parametrize("h_bridge", [True, False])
def test_a_stop_at_any_moment_reports_what_really_left(h_bridge, calibrate):
    uncertain = 0
    for seed in range(5 if calibrate else 20):
        rig, rng = any_rig(seed, h_bridge=h_bridge, calibrate=calibrate)
        for _ in range(20 if calibrate else 5):
            before = rig.cards_out
            rig.send("deal 112")
            rig.wait(rng.uniform(0, 0.4))
            rig.send("stop")
            rig.wait(1)
            reply = rig.replies[-1]
            assert (reply["code"], reply["cards"]) == ("stopped", rig.cards_out - before), seed
            uncertain += "uncertain" in reply
    assert uncertain <= 3  # of 100, many of them a mechanism's first launch ever


@pytest.mark.parametrize("mishap", ["slip", "jam"])
def test_a_retry_at_any_moment_is_counted_right(mishap):
    extra = 0
    for seed in range(30):
        rig, rng = any_rig(seed)
        before = rig.ask("deal 2")["cards"]
        if mishap == "slip":
            rig.slip(rng.uniform(0.3, 0.65), after=rng.randrange(3))
        else:
            rig.jam(after=rng.randrange(3), frees=rng.choice([1, 2]))
        reply = rig.ask("deal 3")
        rig.wait(1)
        assert reply["cards"] == rig.cards_out - before, seed
        assert reply["type"] == "ok" or rig._sim.roller.mechanism.reverse_grip == 0, seed
        extra += reply["cards"] > 3
    assert extra <= 1


def test_it_never_reverses_or_starts_forward_while_the_roller_turns():
    for seed in range(30):
        rig, _ = any_rig(seed)
        roller, drive, speeds = rig._sim.roller, rig._sim.roller.drive, []

        def spy(motor, roller=roller, drive=drive, speeds=speeds):
            speeds += [roller.velocity] * motor.driving
            drive(motor)

        roller.drive = spy
        rig.jam(after=1, frees=1)
        rig.ask("deal 3")
        assert len(speeds) >= 3
        assert set(speeds) == {0}, seed


def test_a_single_transistor_reports_its_overshoot_until_it_has_learned():
    rig = Rig({"motor": {"backward": False}}, Mechanism(30, coast=0.3))
    assert rig.ask("status")["warnings"] == []
    reply = rig.ask("deal 3")
    assert (reply["type"], reply["cards"], "uncertain" in reply) == ("ok", rig.cards_out, False)
    assert rig.cards_out > 3
    assert {motor for _, motor in rig.motor_history} == {"forward", "coast"}
    assert "Extra cards" in rig.ask("status")["warnings"][0]
    for _ in range(25):
        rig.ask("deal 2")
    assert rig.ask("status")["warnings"] == []  # it has learnt how far the roller coasts


@pytest.mark.parametrize("late", [0.02, 0.04, 0.08])
def test_a_controller_that_hears_too_late_throws_too_many_but_says_so(late):
    rig = Rig(mechanism=Mechanism(speed=30, chatter=0.005))
    rig.lag(hearing=late, driving=0.02)
    reply = rig.ask("deal 1")
    assert reply["cards"] == rig.cards_out or reply["uncertain"]
    assert rig.cards_out > 1


def test_a_roller_that_coasts_for_longer_than_any_we_expect_is_waited_for():
    rig = Rig({"motor": {"backward": False}}, Mechanism(20, coast=1.2))
    reply = rig.ask("deal 4")
    rig.wait(2)
    assert reply["cards"] == rig.cards_out > 10


def test_it_follows_the_cells_as_they_tire_and_when_they_are_changed():
    rig = Rig(calibrated(Mechanism(25, coast=0.3), h_bridge=False))
    rig.load(10**4, tell=False)
    for tired in (0, 0.1, 0.2, 0.25, 0.25):
        rig.tire_cells(tired)
        assert [rig.ask("deal 8")["cards"] for _ in range(3)] == [8, 8, 8]
    began = rig.now
    rig.ask("deal 8")
    assert [motor for at, motor in rig.motor_history if at >= began] == ["forward", "coast"]  # no topping up
    rig.tire_cells(0)
    assert [rig.ask("deal 8")["cards"] for _ in range(4)][1:] == [8, 8, 8]
    assert rig.ask("status")["total_cards"] == rig.cards_out
