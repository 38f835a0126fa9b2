"""What goes wrong with the button, the beam, the cards and the lid, under virtual time."""

from itertools import pairwise

import pytest

from launcher.testing import Mechanism, Rig

FAST = Mechanism(speed=30, shadow=0.7)
SLOW = Mechanism(speed=3, shadow=0.7)


@pytest.fixture(params=[SLOW, Mechanism(), FAST], ids=["slow", "usual", "fast"])
def rig(request):
    return Rig(mechanism=request.param)


def events(rig, name):
    return [event for event in rig.events if event["name"] == name]


def motors(rig, since=0):
    return [motor for at, motor in rig.motor_history if at >= since]


def seconds(rig, *wanted, since=0):
    spans = pairwise([*rig.motor_history, (rig.now, None)])
    return sum(max(0, end - max(start, since)) for (start, motor), (end, _) in spans if motor in wanted)


def assert_exact(rig, count, *, or_doubt=None):
    before = rig.cards_out
    reply = rig.ask(f"deal {count}")
    assert (reply["type"], reply["cards"]) == ("ok", count)
    assert reply.get("doubt") in (None, [or_doubt])
    assert rig.motor == "coast"
    rig.wait(1)
    assert rig.cards_out - before == count


@pytest.mark.parametrize("seed", range(25))
def test_the_button_chatters(seed):
    rig = Rig(seed=seed)
    rig.fix_odds(1, 1)
    rig.press(hold=0.08, chatter=0.015)
    assert (len(events(rig, "press")), rig.cards_out) == (1, 1)


def test_two_presses_150_ms_apart(rig):
    rig.fix_odds(2, 3)
    rig.press(hold=0.075, chatter=0.015, settle=False)
    assert rig.now == pytest.approx(0.15)
    rig.press(hold=0.075, chatter=0.015)
    assert [event["cards"] for event in events(rig, "launched")] == [2, 3]


def test_the_button_is_held_for_5_s(rig):
    rig.spikes()
    rig.fix_odds(4, 4)
    rig.press(hold=5)
    assert (len(events(rig, "press")), rig.cards_out) == (1, 4)


def test_the_button_is_already_down_at_start(site):
    world = site.on_outside_pins("[odds]\nweights = { 1 = 1 }")
    world.do(lambda sim: sim.set("button", True))
    site.start()
    wire = site.wire()
    world.do(lambda sim: sim.set("button", False))
    assert wire.line(0.3) is None
    world.do(lambda sim: sim.press(0.2))
    assert wire.line() == "event name=press"


def test_motor_noise_on_every_input(rig):
    rig.spikes()
    assert_exact(rig, 9)
    assert not events(rig, "press")
    assert [event["n"] for event in events(rig, "card")] == list(range(1, 10))
    assert [event["state"] for event in events(rig, "state")] == ["launching", "ready"]


def test_a_press_is_heard_through_motor_noise(rig):
    rig.spikes()
    rig.fix_odds(1)
    rig.send("deal 7")
    rig.press()
    assert rig.cards_out == 8


def test_a_beam_edge_bounces(rig):
    rig.bounce()
    assert_exact(rig, 7)


def test_the_next_card_is_nearly_out_and_reversing_clears_the_beam():
    rig = Rig(mechanism=Mechanism(speed=12, shadow=0.85, coast=0.5, braking=0.05))
    rig.ask("deal 5")
    rig.send("deal 2")
    rig.wait_until(lambda: rig.cards_out == 6)
    rig.wait(0.07)
    rig.stall_guard(0.05)
    rig.settle()
    assert motors(rig)[-5:] == ["forward", "brake", "reverse", "brake", "coast"]
    assert len(events(rig, "card")) == rig.ask("status")["total_cards"] == rig.cards_out == 7


def test_a_hand_breaks_the_beam_while_idle(launcher_rig):
    launcher_rig.hand_in_beam()
    assert launcher_rig.ask("status")["state"] == "ready"
    launcher_rig.hand_in_beam(False)
    assert (launcher_rig.motor_history, launcher_rig.events) == ([], [])
    assert launcher_rig.ask("status")["total_cards"] == 0
    assert_exact(launcher_rig, 1)


def test_a_card_sits_in_the_beam_before_a_launch(rig):
    rig.load(20, in_beam=True)
    assert rig.ask("status")["state"] == "ready"
    assert_exact(rig, 1)


def test_the_roller_pushes_one_more_card_out_after_a_stop():
    rig = Rig(mechanism=Mechanism(spread=0))
    rig.send("deal 7")
    rig.wait(0.245)  # the second card leaves at 0.25 s
    assert (rig.cards_out, rig.ask("stop")["type"], rig.motor) == (1, "ok", "brake")
    rig.wait(0.3)
    assert (rig.replies[-1]["code"], rig.replies[-1]["cards"], rig.cards_out) == ("stopped", 2, 2)
    assert motors(rig) == ["forward", "brake", "coast"]


def test_a_stop_pulls_no_card_back(rig):
    rig.jam()
    rig.send("deal 1")
    rig.wait(0.4)
    rig.ask("stop")
    rig.wait(0.3)
    assert motors(rig) == ["forward", "brake", "coast"]


@pytest.mark.parametrize("slip", [0.55 + n / 500 for n in range(30)])
def test_a_card_arrives_just_as_the_wait_for_it_ends(slip):
    rig = Rig(mechanism=FAST)
    rig.slip(slip, after=1)
    assert_exact(rig, 2, or_doubt="unseen")


@pytest.mark.parametrize("reversals", [1, 2])
def test_a_card_sticks_and_reversing_frees_it(rig, reversals):
    rig.jam(after=2, frees=reversals)
    assert_exact(rig, 5, or_doubt="unseen")
    assert motors(rig).count("reverse") == reversals


@pytest.mark.parametrize("frees", [False, 99], ids=["immovable", "sticks again"])
def test_a_card_sticks_for_good(rig, frees):
    rig.jam(after=2, frees=frees)
    rig.send("deal 5")
    rig.wait_until(lambda: rig.cards_out == 2)
    rig.wait(5)
    [reply] = rig.replies
    assert (reply["code"], reply["cards"], reply["wanted"], rig.motor) == ("jam", 2, 5, "coast")
    assert motors(rig).count("forward") == 3
    assert rig.ask("status")["state"] == "jam"
    rig.clear_jam()
    assert rig.ask("status")["state"] == "ready"
    assert rig.cards_out == 2
    assert_exact(rig, 3, or_doubt="pair")


def test_two_cards_leave_stuck_together(rig):
    rig.stick_together(after=4, longer=1.7)
    reply = rig.ask("deal 7")
    assert (reply["cards"], reply["uncertain"], rig.cards_out) == (7, True, 7)
    assert_exact(rig, 7, or_doubt="pair")


def test_a_pair_is_noticed_as_the_last_card_and_across_presses(launcher_rig):
    launcher_rig.fix_odds(3, 2)
    launcher_rig.stick_together(after=4)
    assert launcher_rig.ask("hit 2")["uncertain"]


@pytest.mark.parametrize(("blocked", "code"), [(False, "empty"), (True, "jam")])
def test_the_sensor_is_dead_while_cards_leave(rig, blocked, code):
    rig.load(100)
    rig.kill_sensor(blocked=blocked)
    reply = rig.ask("deal 2")
    assert (reply["code"], reply["cards"], reply["uncertain"]) == (code, 0, True)
    assert "sensor" in reply["message"]
    assert rig.cards_out > 0
    assert seconds(rig, "forward") <= 1.5


def test_the_hopper_runs_out(rig):
    rig.load(3)
    rig.send("deal 7")
    rig.wait_until(lambda: rig.cards_out == 3)
    last_card = rig.now
    rig.settle()
    [reply] = rig.replies
    assert (reply["code"], reply["cards"], reply["wanted"], "uncertain" in reply) == ("empty", 3, 7, False)
    assert seconds(rig, "forward", since=last_card) <= 1.5
    assert rig.ask("status")["state"] == "empty"
    rig.load(10, tell=False)
    rig.fix_odds(2)
    rig.press()
    status = rig.ask("status")
    assert (rig.cards_out, status["state"], status["remaining"]) == (5, "ready", None)


def test_the_lid_opens_mid_launch(rig):
    rig.spikes()
    rig.load(100)
    rig.send("deal 50")
    rig.press(settle=False)
    rig.wait(0.4)
    opened = rig.now
    rig.open_lid()
    rig.wait(0.25)
    assert seconds(rig, "forward", "reverse", since=opened) <= 0.02
    [reply] = rig.replies
    assert (reply["code"], reply["cards"], rig.motor) == ("lid_open", rig.cards_out, "coast")
    assert rig.ask("hit")["code"] == "lid_open"
    rig.press()
    shut = rig.now
    rig.close_lid()
    rig.wait(5)
    status = rig.ask("status")
    assert (motors(rig, shut), status["state"], status["remaining"]) == ([], "ready", None)


def test_a_client_deals_from_an_empty_hopper_in_a_loop(launcher_rig):
    rig = launcher_rig
    rig.load(0)
    while (code := rig.ask("deal 1")["code"]) == "empty":
        assert rig.now < 100
    assert code == "cooling"
    assert 60 <= seconds(rig, "forward", "reverse") <= 61.5
    hot = rig.now
    rig.load(10)
    rig.fix_odds(1)
    rig.press()
    assert (motors(rig, hot + 0.01), events(rig, "launched")[-1]["code"]) == ([], "cooling")
    rig.wait_until(lambda: events(rig, "state")[-1]["state"] == "ready")
    assert seconds(rig, "forward", "reverse", since=rig.now - 120) == pytest.approx(60)
    assert_exact(rig, 1)


def test_a_slow_deal_of_the_whole_deck_is_not_cut_short():
    assert_exact(Rig(mechanism=SLOW), 112)


def test_no_launch_outlasts_max_run():
    rig = Rig({"safety": {"max_run": 2}})
    reply = rig.ask("deal 112")
    assert (reply["code"], reply["cards"]) == ("cooling", rig.cards_out)
    assert seconds(rig, "forward") == pytest.approx(2)


def test_fading_batteries_stay_exact_and_bring_a_warning(launcher_rig):
    assert_exact(launcher_rig, 20)
    assert launcher_rig.ask("status")["warnings"] == []
    launcher_rig.fade(0.01)
    assert_exact(launcher_rig, 70, or_doubt="pair")
    assert "slowed" in launcher_rig.ask("status")["warnings"][0]
