"""Launches with no sensor, and launches at a lower `motor.speed`."""

from itertools import pairwise

import pytest

from launcher.testing import Mechanism, Rig
from tests.support.calibration import calibrated

NO_SENSOR = {"counter": {"pin": False}}
EASY = Mechanism(30, coast=0.3)


@pytest.mark.parametrize("motor", [{}, {"backward": False}], ids=["bridge", "transistor"])
@pytest.mark.parametrize("speed", [5, 10, 15])
def test_with_no_sensor_launches_are_timed_from_card_time(motor, speed):
    rig = Rig(NO_SENSOR | {"motor": motor, "timing": {"card_time": 1 / speed}}, Mechanism(speed))
    for wanted in (1, 7, 3, 1):
        before = rig.cards_out
        reply = rig.ask(f"deal {wanted}")
        assert (reply["type"], reply["cards"], reply["doubt"]) == ("ok", wanted, ["timed"])
        assert abs(rig.cards_out - before - wanted) <= 1
    assert abs(rig.cards_out - 12) <= 1
    status = rig.ask("status")
    assert (status["counted"], status["total_cards"], status["warnings"]) == (False, 12, [])
    assert not [event for event in rig.events if event["name"] == "card"]


def test_with_no_sensor_and_no_timing_the_button_still_plays():
    rig = Rig(NO_SENSOR)
    rig.fix_odds(0, 4)
    rig.press()
    rig.press()
    blank, cards = (event for event in rig.events if event["name"] == "launched")
    assert ("uncertain" in blank, cards["cards"], cards["uncertain"], rig.cards_out) == (False, 4, True, 4)


@pytest.mark.parametrize(
    ("halt", "code"), [(lambda rig: rig.send("stop"), "stopped"), (Rig.open_lid, "lid_open")]
)
def test_a_timed_launch_that_is_cut_short_estimates_what_left(halt, code):
    rig = Rig(NO_SENSOR)
    rig.send("deal 50")
    rig.wait(1)
    halt(rig)
    rig.wait(1)
    reply = rig.replies[-1]
    assert (reply["code"], reply["uncertain"]) == (code, True)
    assert reply["cards"] == pytest.approx(rig.cards_out, abs=1)
    assert rig.cards_out <= 10


def test_no_timed_launch_outlasts_max_run():
    rig = Rig(NO_SENSOR | {"safety": {"max_run": 2}})
    assert rig.ask("deal 112")["code"] == "cooling"
    assert rig.motor_history[1] == (pytest.approx(2), "brake")


@pytest.mark.parametrize(("motor", "between"), [({}, "brake"), ({"backward": False}, "coast")])
@pytest.mark.parametrize("speed", [0.4, 0.7])
def test_a_lower_speed_begins_with_a_kick_and_counts_right(motor, between, speed):
    rig = Rig({"motor": motor | {"speed": speed}}, EASY)
    reply = rig.ask("deal 12")
    assert (reply["cards"], "uncertain" in reply) == (rig.cards_out, False)
    kick, *spans = [(end - start, motor) for (start, motor), (end, _) in pairwise(rig.motor_history)][:41]
    assert (kick[0] >= 0.03, kick[1], {motor for _, motor in spans}) == (
        True,
        "forward",
        {"forward", between},
    )
    driven = sum(seconds for seconds, motor in spans if motor == "forward")
    assert driven / sum(seconds for seconds, _ in spans) == pytest.approx(speed, abs=0.02)


def test_a_build_that_is_too_fast_to_count_is_exact_at_a_lower_speed():
    fast = Mechanism(70, shadow=0.8, coast=0.3)
    assert Rig(mechanism=fast).ask("deal 8")["uncertain"]
    rig = Rig(calibrated(fast, speed=0.55))
    for wanted in (8, 1, 3):
        reply = rig.ask(f"deal {wanted}")
        assert (reply["cards"], "noise" in reply.get("doubt", ())) == (wanted, False)
    assert rig.cards_out == 12


@pytest.mark.parametrize("speed", [0.2, 0.35, 0.5])
def test_a_roller_that_stalls_at_that_speed_gets_more_power_and_a_warning(speed):
    rig = Rig({"motor": {"speed": speed}})
    for _ in range(2):
        assert rig.ask("deal 3")["cards"] == 3
    assert rig.cards_out == 6
    assert f"stalled at motor.speed {speed}" in rig.ask("status")["warnings"][0]


def test_an_empty_hopper_does_not_raise_the_speed_for_good():
    rig = Rig({"motor": {"speed": 0.7}}, EASY)
    rig.load(0)
    assert rig.ask("deal 1")["code"] == "empty"
    rig.load(10)
    assert (rig.ask("deal 2")["cards"], rig.ask("status")["warnings"]) == (2, [])


def test_a_calibration_made_at_another_speed_is_not_used():
    rig = Rig(calibrated(EASY, speed=0.4).replace("speed = 0.4", "speed = 1", 1))
    assert rig.ask("deal 8") == {"type": "ok", "cmd": "deal", "cards": 8, "wanted": 8}
    assert (rig.cards_out, rig.ask("status")["warnings"]) == (8, [])


def test_a_load_near_the_end_of_a_timed_launch():
    rig = Rig({"counter": {"pin": False}})
    rig.send("deal 20")
    rig.wait_until(lambda: rig.cards_out == 17)
    rig.ask("load 30")
    rig.settle()
    assert 25 <= rig.ask("status")["remaining"] <= 29
