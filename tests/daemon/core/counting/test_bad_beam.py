"""A beam that can't be believed: each reply is right, or says that it is uncertain."""

import pytest

from launcher.testing import Mechanism, Rig
from tests.support.calibration import calibrated as calibration

SLOW, USUAL = Mechanism(5, shadow=0.4), Mechanism()
HEAVY = Mechanism(30, shadow=0.7, coast=0.4, spin_up=0.1, braking=0.06, chatter=0.004)
each_mechanism = pytest.mark.parametrize("mechanism", [SLOW, USUAL, HEAVY], ids=["slow", "usual", "heavy"])
each_driver = pytest.mark.parametrize("h_bridge", [True, False], ids=["bridge", "transistor"])


def warnings(rig):
    return " ".join(rig.ask("status")["warnings"])


@each_mechanism
@pytest.mark.parametrize("reads", ["opposite", "blocked", "clear"])
@pytest.mark.parametrize("hz", [100, 120])
def test_a_lamp_flickers_on_the_beam(mechanism, reads, hz):
    rig = Rig(mechanism=mechanism)
    rig.flicker(hz, reads=reads)
    reply = rig.ask("deal 7")
    assert reply["type"] == "ok"
    assert reply["cards"] == rig.cards_out or reply["uncertain"]
    assert 6 <= rig.cards_out <= 9


def test_status_warns_for_as_long_as_the_beam_is_restless(launcher_rig):
    rig = launcher_rig
    rig.flicker()
    rig.wait(0.3)
    assert "restless" in warnings(rig)
    rig.wait(10)
    assert "restless" in warnings(rig)
    rig.flicker(0)
    rig.wait(2.1)
    assert warnings(rig) == ""
    assert rig.ask("deal 3") == {"type": "ok", "cmd": "deal", "cards": 3, "wanted": 3}


@each_mechanism
@pytest.mark.parametrize(  # it begins before the launch, with it, or during it
    ("hz", "begins"), [(100, -1), (100, 0), (100, 0.15), (1000, -1), (1000, 0.15), (2000, 0), (10000, 0.15)]
)
def test_the_beam_toggles_and_the_launch_is_timed(mechanism, begins, hz):
    rig = Rig(calibration(mechanism))
    rig.later(max(0, begins), lambda: rig.toggle_beam(hz))
    rig.wait(0.2 * (begins < 0))
    reply = rig.ask("deal 7")
    assert (reply["type"], reply["uncertain"]) == ("ok", True)
    if hz > 100 or begins < 0:  # else it looks like cards for a moment
        assert (reply["cards"], abs(rig.cards_out - 7) <= 1) == (7, True)
    assert rig.cards_out <= 8
    rig.wait(0.2)
    assert "restless" in warnings(rig)


def test_a_timed_launch_goes_by_what_earlier_launches_showed():
    rig = Rig(mechanism=Mechanism(25))
    rig.ask("deal 7")
    rig.toggle_beam()
    reply = rig.ask("deal 7")
    assert (reply["type"], reply["cards"], reply["doubt"]) == ("ok", 7, ["noise", "timed"])
    assert 13 <= rig.cards_out <= 15
    rig.toggle_beam(0)
    rig.wait(0.2)
    assert "uncertain" not in rig.ask("deal 2")


def test_fingers_waved_through_the_beam_do_not_spoil_the_next_launch(launcher_rig):
    for present in (True, False) * 8:
        launcher_rig.hand_in_beam(present)
    assert launcher_rig.ask("deal 3") == {"type": "ok", "cmd": "deal", "cards": 3, "wanted": 3}


@each_mechanism
@each_driver
def test_the_cards_overlap_so_the_beam_never_clears(mechanism, h_bridge):
    rig = Rig({"motor": {} if h_bridge else {"backward": False}, "sim": {"cards": 500}}, mechanism)
    rig.overlap()
    reply = rig.ask("deal 3")
    assert (reply["code"], reply["cards"], reply["uncertain"]) == ("jam", 0, True)
    assert "overlap" in reply["message"]


@each_mechanism
@pytest.mark.parametrize("cards", [2, 3, 6])
def test_some_cards_overlap_and_then_the_gaps_come_back(mechanism, cards):
    rig = Rig({"motor": {"backward": False}}, mechanism)
    rig.overlap(after=3, cards=cards)
    reply = rig.ask("deal 8")
    assert (reply["cards"] <= rig.cards_out, reply["uncertain"]) == (True, True)


@pytest.mark.parametrize("halt", [lambda rig: rig.send("stop"), Rig.open_lid], ids=["stop", "lid"])
def test_a_launch_is_cut_short_while_cards_overlap(launcher_rig, halt):
    rig = launcher_rig
    rig.ask("deal 8")
    rig.overlap(after=1, cards=4)
    rig.send("deal 8")
    rig.wait(0.45)
    halt(rig)
    rig.wait(1)
    assert (rig.replies[-1]["cards"], rig.cards_out - 8, rig.replies[-1]["uncertain"]) == (1, 4, True)


@each_mechanism
@pytest.mark.parametrize("after", [0, 1, 2])
@pytest.mark.parametrize("known_from", ["earlier launches", "a calibration"])
def test_two_cards_stick_together_among_the_first_three(mechanism, after, known_from):
    rig = Rig(calibration(mechanism) if known_from == "a calibration" else None, mechanism)
    for _ in range(2 * (known_from == "earlier launches")):
        assert "uncertain" not in rig.ask("deal 5")
    rig.stick_together(after)
    assert rig.ask(f"deal {after + 1}")["uncertain"]
    assert any("uncertain" not in rig.ask("deal 4") for _ in range(3))


@each_mechanism
@each_driver
@pytest.mark.parametrize(("blocked", "code"), [(False, "empty"), (True, "jam")])
def test_the_sensor_is_dead_and_a_calibrated_launcher_throws_8_cards_at_most(
    mechanism, h_bridge, blocked, code
):
    rig = Rig(calibration(mechanism, h_bridge))
    rig.kill_sensor(blocked=blocked)
    for _ in range(3):
        before = rig.cards_out
        reply = rig.ask("deal 1")
        assert (reply["code"], reply["uncertain"]) == (code, True)
        assert 1 <= rig.cards_out - before <= 8


def test_a_hopper_that_is_known_to_be_empty_leaves_no_doubt(launcher_rig):
    launcher_rig.load(0)
    assert "uncertain" not in launcher_rig.ask("deal 1")


@each_mechanism
@pytest.mark.parametrize("after", range(0, 24, 3))
def test_an_edge_of_the_beam_is_lost(mechanism, after):
    rig = Rig(mechanism=Mechanism(**vars(mechanism) | {"chatter": 0}))
    rig.lose_edges("beam", after=after)
    reply = rig.ask("deal 12")
    assert reply["uncertain"]


@each_mechanism
@pytest.mark.parametrize("calibrated", [False, True])
def test_the_guard_stalls_for_120_ms_at_the_last_card(mechanism, calibrated):
    rig = Rig(calibration(mechanism) if calibrated else None, mechanism)
    rig.send("deal 4")
    rig.wait_until(lambda: rig._sim.roller.cards_out == 2 + (mechanism is not HEAVY))
    rig.wait(0.9 / mechanism.speed * (mechanism is not HEAVY))
    rig.stall_guard(0.12)
    rig.settle()
    replied_at = rig.now
    rig.wait(1)
    assert rig.replies[-1]["cards"] == rig.cards_out >= (4 if mechanism is SLOW else 5)
    assert rig._sim.roller.rested_at <= replied_at


def test_a_relay_that_is_on_when_its_pin_is_low_runs_the_motor_from_start(launcher_rig):
    launcher_rig.relay_on_low()
    launcher_rig.wait(1)
    assert launcher_rig.cards_out > 5
    assert "on while its pin is low" in warnings(launcher_rig)


def test_cards_too_fast_to_be_sure_of_are_uncertain():
    rig = Rig(mechanism=Mechanism(70, chatter=0))
    assert rig.ask("deal 8")["uncertain"]
