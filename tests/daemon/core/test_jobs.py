"""Jobs, the button's queue, and ids, under virtual time."""

from math import inf

import pytest

from launcher.testing import Rig


@pytest.fixture
def rig(launcher_rig):
    return launcher_rig


def launches(rig):
    return [(event["source"], event["cards"]) for event in rig.events if event["name"] == "launched"]


def test_a_hit_reports_each_press_and_tells_everyone(rig):
    rig.fix_odds(0, 2)
    reply = rig.ask("hit times=2 id=a7")
    assert reply == {"type": "ok", "id": "a7", "cmd": "hit", "cards": 2, "wanted": 2, "presses": [0, 2]}
    assert [event["name"] for event in rig.events if event["name"] != "state"] == [
        "launched",
        "card",
        "card",
        "launched",
    ]
    assert all(event["id"] == "a7" for event in rig.events[:-1])


def test_a_blank_moves_nothing(rig):
    rig.fix_odds(0)
    assert (rig.ask("hit")["presses"], rig.motor_history) == ([0], [])


def test_until_cards_ends_at_the_first_that_fires_or_at_twenty(rig):
    rig.fix_odds(0, 0, 3, *[0] * 21)
    assert rig.ask("hit until=cards")["presses"] == [0, 0, 3]
    assert rig.ask("hit until=cards")["presses"] == [0] * 20


def test_a_fault_ends_a_hit_and_counts_the_press_that_it_cut_short(rig):
    rig.load(3)
    rig.fix_odds(2, 4, 1)
    reply = rig.ask("hit 3")
    assert (reply["code"], reply["cards"], reply["wanted"], reply["presses"]) == ("empty", 3, 6, [2, 1])


def test_a_second_job_is_busy_and_keeps_its_id(rig):
    rig.send("deal 3")
    assert rig.ask("deal 1 id=x")["code"] == "busy"
    assert rig.ask("status")["state"] == "launching"
    rig.settle()
    assert rig.ask("deal 2 id=x")["cards"] == 2


def test_three_presses_queue_and_run_before_any_request(rig):
    rig.fix_odds(1, 2, 3, 4)
    rig.send("deal 20")
    for _ in range(5):
        rig.press(settle=False)
    rig.wait_until(lambda: rig.replies)
    assert rig.ask("hit")["code"] == "busy"
    rig.settle()
    assert launches(rig) == [("socket", 20), ("button", 1), ("button", 2), ("button", 3)]


@pytest.mark.parametrize("ending", ["stop", "fault"])
def test_queued_presses_are_dropped(rig, ending):
    rig.load(5)
    rig.send("deal 20")
    rig.press(settle=False)
    if ending == "stop":
        rig.send("stop")
    rig.wait(10)
    assert len(launches(rig)) == 1


def test_by_button_takes_the_presses_it_needs_and_drops_the_rest(rig):
    rig.fix_odds(0, 9, 1)
    rig.send("hit 2 by=button")
    rig.wait(60)
    assert rig.motor_history == []
    for _ in range(4):
        rig.press(settle=False)
    rig.wait(10)
    assert (rig.replies[0]["presses"], rig.cards_out) == ([0, 9], 9)
    states = [(event["state"], event["presses_left"]) for event in rig.events if event["name"] == "state"]
    assert states == [("waiting", 2), ("waiting", 1), ("launching", 0), ("ready", 0)]


def test_the_timeout_runs_anew_for_each_press(rig):
    rig.fix_odds(1)
    rig.send("hit 2 by=button timeout=10")
    rig.wait(9)
    rig.press()
    rig.wait(9)
    assert not rig.replies
    rig.wait(2)
    assert (rig.replies[0]["code"], rig.replies[0]["presses"]) == ("timeout", [1])


def test_owed_presses_outlast_hours_and_a_reload(rig):
    rig.send("deal 7 by=button timeout=0")
    rig.wait(36000)
    rig.open_lid()
    rig.press()
    rig.close_lid()
    assert (rig.cards_out, rig.ask("status")["state"]) == (0, "waiting")
    rig.press()
    assert rig.replies[-1]["cards"] == rig.cards_out == 7


@pytest.mark.launcher(config='[safety]\nremote = "button"')
def test_safety_can_make_every_request_wait_for_a_person(rig):
    assert (rig.ask("deal 3")["code"], rig.motor_history) == ("timeout", [])
    assert rig.now == pytest.approx(120)


def test_stop_with_a_job_leaves_others_alone_and_bars_that_one(rig):
    rig.send("deal 5 id=mine")
    rig.ask("stop job=theirs")
    rig.settle()
    assert rig.replies[-1]["cards"] == 5
    assert (rig.ask("deal 2 id=theirs")["code"], rig.cards_out) == ("stopped", 5)
    rig.ask("stop job=mine")
    assert rig.ask("deal 5 id=mine")["type"] == "ok"


def test_a_repeat_gets_the_first_reply_during_and_after_the_job(rig):
    rig.fix_odds(3, 5)
    rig.send({"cmd": "hit", "id": 7})
    during = rig.ask("hit times=1 timeout=120.0 id=7")
    first = rig.replies[0]
    assert during == rig.ask({"cmd": "hit", "id": "7"}) == first | {"id": "7", "replayed": True}
    assert (first["id"], "replayed" in first, rig.cards_out) == (7, False, 3)


@pytest.mark.parametrize("other", ["hit 2", "hit by=button", "hit until=cards", "deal 1", "hit timeout=5"])
def test_the_same_id_with_other_arguments(rig, other):
    rig.fix_odds(1)
    rig.send("hit id=a")
    assert rig.ask(f"{other} id=a")["code"] == "id_reused"
    rig.settle()
    assert rig.ask(f"{other} id=a")["code"] == "id_reused"


def test_the_newest_thousand_ids_are_kept():
    rig = Rig({"odds": {"weights": {"0": 1}}})
    for n in range(1001):
        rig.ask(f"hit id={n}")
    assert rig.ask("hit id=1")["replayed"]
    assert "replayed" not in rig.ask("hit id=0")


def test_the_motor_waits_for_the_id_to_be_on_disk(rig):
    rig.disk_delay = 0.5
    assert "durable" not in rig.ask("deal 1 id=a")
    assert rig.motor_history[0] == (0.5, "forward")
    assert rig.ask("status")["durable"]


def test_a_stalled_disk_delays_an_id_by_a_second_and_a_press_not_at_all(rig):
    rig.disk_delay = inf
    assert rig.ask("deal 1 id=a")["durable"] is False
    assert rig.motor_history[0] == (1, "forward")
    assert not rig.ask("status")["durable"]
    assert rig.ask("deal 1 id=a")["replayed"]
    rig.fix_odds(1)
    pressed = rig.now
    rig.press()
    assert min(at for at, _ in rig.motor_history if at > pressed) - pressed < 0.02


def test_a_stalled_disk_never_delays_a_job_past_its_expiry(rig):
    rig.disk_delay = inf
    assert rig.ask("deal 1 id=a expires=0.25")["durable"] is False
    assert rig.motor_history[0] == (0.25, "forward")


def test_a_stop_while_the_id_is_being_written(rig):
    rig.disk_delay = 0.5
    rig.send("deal 1 id=a")
    rig.ask("stop")
    rig.wait(3)
    assert (rig.replies[-1]["code"], rig.motor_history) == ("stopped", [])


def test_the_hopper_count_follows_the_cards(rig):
    assert rig.ask("status")["remaining"] is None
    assert rig.ask("load 83")["remaining"] == 83
    rig.ask("deal 7")
    assert rig.ask("status")["remaining"] == 76


def test_each_status_has_a_fresh_prefix_that_counting_cannot_make_collide(rig):
    prefixes = [rig.ask("status")["id_prefix"] for _ in range(40)]
    assert len({f"{prefix}{n}" for prefix in prefixes for n in range(1, 200)}) == 40 * 199


def test_sim_requests_work_the_mechanism(rig):
    rig.fix_odds(2)
    rig.ask("sim press")
    rig.settle()
    assert rig.cards_out == 2
    rig.ask("sim open")
    assert rig.ask("status")["state"] == "lid_open"
    rig.ask("sim close")
    rig.ask("sim jam")
    assert rig.ask("deal 1")["code"] == "jam"
    rig.ask("sim reload 4")
    assert rig.ask("deal 5")["cards"] == 4
