"""A motor's switch that goes off or comes on late, and a sensor that reads the wrong way round."""

from itertools import pairwise

import pytest

from launcher.testing import Mechanism, Rig

ENDLESS = {"sim": {"cards": 10**6}}


def honest(rig, request):
    before = rig.cards_out
    reply = rig.ask(request)
    rig.wait(1)
    assert reply["cards"] == rig.cards_out - before or reply.get("uncertain"), reply
    return reply


def warnings(rig):
    return " ".join(rig.ask("status")["warnings"])


@pytest.mark.parametrize("lessons", [0, 5])
@pytest.mark.parametrize(
    "mechanism",
    [Mechanism(6, coast=0.5), Mechanism(10, coast=0.3), Mechanism(10, 0.35, 0.5), Mechanism(25, 0.7, 0.4)],
    ids=lambda mechanism: f"{mechanism.speed} a second, coast {mechanism.coast}",
)
def test_the_switch_goes_off_during_a_launch(mechanism, lessons):
    for early in range(-40, 200, 30):  # milliseconds before the last card would leave
        rig = Rig(ENDLESS, mechanism)
        for _ in range(lessons):
            rig.ask("deal 3")
        due = rig._sim.roller.distance_to(4) + mechanism.spin_up
        rig.later(due - early / 1000, lambda rig=rig: rig.switch_motor(False))
        honest(rig, "deal 4")


@pytest.mark.parametrize("shadow", [0.35, 0.55, 0.85])
def test_counter_blocked_is_the_wrong_way_round(shadow):
    rig = Rig(ENDLESS, Mechanism(20, shadow, 0.3))
    rig._sim.wires["beam"]._active_high ^= True
    rig._sim.wires["beam"].force(None)
    rig.restart()
    for wanted in (7, 1, 3, 2):
        honest(rig, f"deal {wanted}")
        rig.restart()
    assert "counter.blocked" in warnings(rig)
    rig.load(50)
    honest(rig, "deal 7")


@pytest.mark.parametrize("motor", [{}, {"backward": False}], ids=["bridge", "transistor"])
@pytest.mark.parametrize("mechanism", [Mechanism(), Mechanism(6, 0.4), Mechanism(12, 0.85, 0.3)])
def test_a_card_lies_in_the_beam_at_the_very_first_start(mechanism, motor):
    rig = Rig({"motor": motor}, mechanism)
    rig.load(100, in_beam=True)
    rig.restart()
    replies = [honest(rig, f"deal {wanted}") for wanted in (3, 7, 5, 2, 6, 4, 1, 3, 7)]
    assert ([reply for reply in replies[5:] if "doubt" in reply], warnings(rig)) == ([], "")


def test_such_a_card_is_the_whole_first_deal_of_a_feed_with_hardly_any_gap():
    rig = Rig(None, Mechanism(20, 0.9))
    rig.load(100, in_beam=True)
    rig.restart()
    assert [honest(rig, "deal 1")["type"] for _ in range(2)] == ["ok", "ok"]


def test_a_card_that_the_last_launch_left_in_the_beam_is_no_doubt_after_a_restart():
    rig = Rig(ENDLESS, Mechanism(12, 0.85, 0.3))
    rig.ask("deal 5")
    assert rig._sim.roller.blocked
    rig.restart()
    rig.load(20, in_beam=True)
    assert "uncertain" not in honest(rig, "deal 3")


def duty(rig):
    """The share of the next launch's pulses for which the motor is driven."""
    began = rig.now
    honest(rig, "deal 3")
    times = [(at, motor) for at, motor in rig.motor_history if at > began + 0.04][:20]
    spans = [(end - start, motor) for (start, motor), (end, _) in pairwise(times)]
    return sum(seconds for seconds, motor in spans[:18] if motor == "forward") / sum(s for s, _ in spans[:18])


@pytest.mark.parametrize("mishap", ["a jam comes free", "the switch comes on late"])
def test_extra_power_is_gone_by_the_next_launch(mishap):
    rig = Rig(ENDLESS | {"motor": {"speed": 0.5}}, Mechanism(30, coast=0.3))
    for _ in range(2):
        if mishap == "a jam comes free":
            rig.jam(after=1, frees=True)
        else:
            rig.switch_motor(False)
            rig.later(0.7, lambda: rig.switch_motor(True))
        assert honest(rig, "deal 3")["type"] == "ok"
        assert (duty(rig), warnings(rig)) == (pytest.approx(0.5, abs=0.03), "")
