"""A game owns the button."""

import pytest

from launcher.testing import Rig


@pytest.fixture
def rig(launcher_rig):
    launcher_rig.fix_odds(*[2] * 9)
    return launcher_rig


def heard(rig, name):
    return [event for event in rig.events if event["name"] == name]


def test_a_press_between_turns_is_reported_and_throws_nothing(rig):
    assert rig.ask("claim") == {"type": "ok", "cmd": "claim", "seconds": 10}
    rig.press(hold=0.4)
    assert [event["name"] for event in rig.events] == ["press", "release"]
    assert heard(rig, "release")[0]["held"] == pytest.approx(0.4)
    assert rig.ask("deal 3")["cards"] == rig.ask("hit")["cards"] + 1
    rig.wait(20)
    assert rig.cards_out == 5


def test_with_no_claim_there_is_no_release(rig):
    rig.press()
    assert (rig.cards_out, heard(rig, "release"), rig.ask("status")["claimed"]) == (2, [], False)


@pytest.mark.parametrize("end", [lambda rig: rig.wait(2), lambda rig: rig.ask("claim 0")])
def test_the_toy_is_a_toy_again(rig, end):
    rig.ask("claim 2")
    assert rig.ask("status")["claimed"]
    end(rig)
    assert not rig.ask("status")["claimed"]
    rig.press()
    assert rig.cards_out == 2


def test_a_repeat_renews_it(rig):
    for _ in range(5):
        rig.ask("claim 1")
        rig.wait(0.7)
        rig.press()
    assert rig.motor_history == []


@pytest.mark.parametrize(
    ("job", "config"), [("deal 3 by=button", ""), ("deal 3", 'safety.remote = "button"')]
)
def test_a_press_launches_a_job_that_was_waiting(job, config):
    rig = Rig(config)
    rig.ask("claim")
    rig.send(job)
    rig.press()
    assert rig.replies[-1]["cards"] == rig.cards_out == 3


def test_a_press_during_a_launch_is_not_kept_for_the_next(rig):
    rig.ask("claim")
    rig.send("hit 2 by=button")
    rig.press(settle=False)
    assert rig.motor == "forward"
    rig.press()
    rig.wait(1)
    assert (len(heard(rig, "press")), rig.cards_out, rig.ask("status")["state"]) == (2, 2, "waiting")


def test_presses_that_were_queued_are_dropped(rig):
    rig.send("deal 9")
    rig.press(settle=False)
    rig.ask("claim")
    rig.wait(5)
    assert rig.cards_out == 9


@pytest.mark.parametrize("then", ["deal 3 by=button", "claim 0"])
def test_a_press_that_began_just_before_a_request_launches_nothing(rig, then):
    rig.ask("claim")
    rig.send("sim press")
    rig.wait(0.005)  # down, and not yet debounced
    rig.send(then)
    rig.wait(1)
    assert (len(heard(rig, "press")), rig.motor_history) == (1, [])


def test_blanks_are_counted_until_a_card_leaves(launcher_rig):
    launcher_rig.fix_odds(0, 0, 0, 1, 0, 0)
    launcher_rig.press()
    for request in ("hit 4", "deal 1", "hit"):
        launcher_rig.ask(request)
    assert [event["blanks"] for event in heard(launcher_rig, "launched")] == [1, 2, 3, 0, 1, 0, 1]


@pytest.mark.parametrize("first", ["claim 2", "deal 7 by=button"])
def test_a_killed_programs_deal_ends_with_its_claim(rig, first):
    for request in sorted(["claim 2", "deal 7 by=button"], key=first.__ne__):
        rig.send(request)
    rig.wait(1.5)
    rig.ask("claim 2")
    rig.wait(1.99)
    assert rig.ask("status")["state"] == "waiting"
    rig.wait(0.02)
    assert [rig.replies[-1][key] for key in ("cmd", "code", "owed")] == ["deal", "timeout", 7]
    rig.press()
    assert rig.cards_out == 2


def test_a_claim_that_runs_out_in_a_launch_ends_the_job_after_it():
    rig = Rig()
    rig.fix_odds(30)
    rig.ask("claim 1")
    rig.press_in(0.8)
    reply = rig.ask("hit 2 by=button")
    assert (reply["code"], reply["cards"], reply["presses_left"], rig.now < 10) == ("timeout", 30, 1, True)


def test_a_job_outlasts_a_claim_that_is_given_back(rig):
    rig.ask("claim 1")
    rig.send("deal 3 by=button")
    rig.ask("claim 0")
    rig.wait(5)
    rig.press()
    assert rig.cards_out == 3


def test_a_job_that_needs_no_press_outlasts_a_claim(rig):
    rig.ask("claim 1")
    assert rig.ask("hit 9")["presses"] == [2] * 9
