"""Game mode, through the pins."""

from math import inf

import pytest

from launcher.testing import Rig

HOLD = 2.2


def game(lid=22, **button):
    return Rig({"button": {"mode": "game", **button}, "lid": {"pin": lid}, "odds": {"seed": 1}})


def begin_round(rig):
    """Leaves one card out, and no event or motor history."""
    rig.ask("deal 1")
    rig.wait(1)
    rig.events.clear()
    rig._sim.history.clear()
    return rig


@pytest.fixture
def rig():
    return game()


@pytest.fixture
def playing():
    return begin_round(game())


def heard(rig, name):
    return [event for event in rig.events if event["name"] == name]


def launches(rig):
    return [(event["kind"], event["cards"]) for event in heard(rig, "launched")]


def round_of(rig):
    status = rig.client.status()
    return status.owed, status.dealing


def run_out(rig, cards=2, of=8):
    rig.load(cards, tell=False)
    rig.fix_odds(of)
    rig.press()


def reload(rig):
    rig.open_lid()
    rig.load(100, tell=False)
    rig.close_lid()


def owed_events(rig):
    return [event["cards"] for event in heard(rig, "owed")]


def presses(rig, times, apart):
    for n in range(times):
        rig.press_in(n * apart)
    rig.wait(times * apart)
    rig.settle()


# Presses


def test_in_a_round_the_wind_up_begins_as_the_button_goes_down(playing):
    playing.press_in(0, hold=1)
    playing.wait(0.03)
    assert (playing.client.status().state, len(heard(playing, "windup"))) == ("launching", 1)


@pytest.mark.parametrize("seconds", [2.3, 15])
def test_a_child_who_leans_on_the_button_in_a_round_gets_one_draw(playing, seconds):
    playing.fix_odds(3, 5)
    playing.press(hold=seconds)
    assert (launches(playing), heard(playing, "hold"), round_of(playing)) == ([("draw", 3)], [], (0, False))


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("apart", [0.15, 0.3, 1])
@pytest.mark.parametrize("draws", [(0, 0), (0, 3), (4, 0), (4, 3)])
def test_hit_2_with_two_brisk_presses_is_two_draws(fresh, apart, draws):
    rig = game() if fresh else begin_round(game())
    rig.fix_odds(*draws)
    presses(rig, 2, apart)
    assert launches(rig) == [("draw", cards) for cards in draws]


@pytest.mark.parametrize("fresh", [False, True])
def test_a_second_press_ends_the_wind_up_and_gets_none(fresh):
    rig = game(suspense=3) if fresh else begin_round(game(suspense=3))
    rig.fix_odds(9, 2)
    rig.press(settle=False)
    assert rig.motor_history == []
    rig.press_in(0)
    rig.wait(0.03)
    assert rig.motor == "forward"
    rig.settle()
    assert (launches(rig), len(heard(rig, "windup"))) == ([("draw", 9), ("draw", 2)], 1)


def test_three_presses_queue(playing):
    playing.fix_odds(30, 1, 0, 2, 3, 4)
    presses(playing, 6, 0.15)
    assert [cards for _, cards in launches(playing)] == [30, 1, 0, 2]


@pytest.mark.parametrize("end", [Rig.open_lid, lambda rig: rig.ask("stop"), Rig.jam])
def test_the_lid_a_stop_and_a_fault_drop_queued_presses(playing, end):
    playing.fix_odds(30, 1, 1)
    for _ in range(3):
        playing.press(settle=False)
    end(playing)
    playing.close_lid()
    playing.wait(10)
    assert len(launches(playing)) == 1


def test_a_wind_up_is_usually_short_sometimes_long_and_the_same_whatever_is_drawn():
    def wind_ups(draw):
        rig, seen = begin_round(game()), []
        for _ in range(60):
            rig.fix_odds(draw)
            rig.events.clear()
            rig.press_in(0)
            rig.wait_until(lambda: heard(rig, "windup"))
            began, told = rig.now, (rig.events[:], rig.client.status().presses_left)
            rig.wait_until(lambda: rig.motor != "coast" or heard(rig, "launched"))
            seen.append((round(rig.now - began, 4), told))
            rig.settle()
        return seen

    blanks = wind_ups(0)
    assert wind_ups(1) == blanks
    lengths = sorted(seconds for seconds, _ in blanks)
    assert 0 < lengths[30] < 0.75 < 1 < lengths[-1] <= 1.5


def test_a_seed_draws_the_same_cards_in_both_modes():
    rigs = game(), game(mode="plain"), game(suspense=0)
    for rig in rigs * 20:
        rig.press()
    winding, plain, at_once = ([event["wanted"] for event in heard(rig, "launched")] for rig in rigs)
    assert winding == plain == at_once
    assert (any(plain), [len(heard(rig, "windup")) for rig in rigs]) == (True, [20, 0, 0])
    assert not any("kind" in event for event in rigs[1].events)


@pytest.mark.parametrize("end", [Rig.open_lid, lambda rig: rig.ask("stop"), Rig.restart])
@pytest.mark.parametrize("waiting", [False, True])
def test_nothing_flies_after_a_wind_up_was_ended(rig, end, waiting):
    rig.fix_odds(5)
    if waiting:
        rig.send("hit 2 by=button")
    rig.press(settle=False)
    assert heard(rig, "windup")
    end(rig)
    rig.close_lid()
    rig.wait(5)
    assert [(reply["owed"], reply["presses_left"]) for reply in rig.replies if reply["cmd"] == "hit"] == [
        (0, 2)
    ] * waiting
    assert (rig.motor_history, round_of(rig)) == ([], (0, True))


# Owed cards


@pytest.mark.parametrize("fault", ["empty", "jam", "lid_open"])
def test_missing_cards_are_made_up_with_no_draw(rig, fault):
    rig.fix_odds(8, 0)
    if fault == "lid_open":
        rig.press(settle=False)
        rig.wait_until(lambda: rig.cards_out == 2)
    else:
        rig.load(2, tell=False) if fault == "empty" else rig.jam(after=2)
        rig.press()
    reload(rig)
    rig.settle()
    first = rig.cards_out
    owed = 8 - first - (fault == "jam")  # the stuck card is the player's
    assert (heard(rig, "launched")[0]["code"], round_of(rig)) == (fault, (owed, False))
    rig.press()
    rig.press()
    assert launches(rig) == [("draw", first), ("owed", owed), ("draw", 0)]
    assert (rig.cards_out, len(heard(rig, "windup"))) == (first + owed, 2)


def test_pressing_again_before_anybody_reloads_forgives_nothing(rig):
    run_out(rig)
    rig.press()
    rig.press()
    reload(rig)
    rig.press()
    assert rig.cards_out == 8


def test_a_count_in_doubt_is_owed_too(playing):
    playing.kill_sensor()
    playing.fix_odds(4)
    playing.press()
    assert (heard(playing, "launched")[-1]["uncertain"], round_of(playing)) == (True, (4, False))


def switch_is_off(rig):
    rig.switch_motor(False)
    return lambda: rig.switch_motor(True), 5


def first_card_jams(rig):
    rig.jam()
    return rig.clear_jam, 4  # the stuck one is the player's


def hopper_ran_out_exactly(rig):
    rig.load(2, tell=False)
    rig.ask("deal 2")
    return lambda: reload(rig), 5


@pytest.mark.parametrize("mishap", [switch_is_off, first_card_jams, hopper_ran_out_exactly])
def test_the_cards_come_at_the_next_press_after_a_launch_in_which_nothing_moved(playing, mishap):
    cure, cards = mishap(playing)
    playing.fix_odds(5)
    playing.press()
    assert round_of(playing) == (5, False)
    cure()
    before = playing.cards_out
    playing.press()
    assert (launches(playing)[-1], playing.cards_out - before) == (("owed", cards), cards)
    assert owed_events(playing) == sorted({5, cards, 0}, reverse=True)


@pytest.mark.parametrize("lid", [False, True])
def test_nothing_is_owed_once_a_draws_stuck_last_card_is_pulled_out(playing, lid):
    playing.jam(after=2)
    playing.fix_odds(3, 0)
    playing.press()
    playing.press()  # it stays stuck
    reload(playing) if lid else playing.clear_jam()
    assert (owed_events(playing), round_of(playing)) == ([1, 0], (0, False))
    playing.press()
    assert launches(playing) == [("draw", 2), ("owed", 0), ("draw", 0)]


def test_only_the_stuck_card_is_taken_off(playing):
    playing.jam(after=2)
    playing.fix_odds(6)
    playing.press()
    playing.clear_jam()
    playing.hand_in_beam()
    playing.hand_in_beam(False)
    assert owed_events(playing) == [4, 3]


def test_a_stuck_card_that_the_roller_frees_is_counted_once(playing):
    playing.jam(after=2, frees=3)
    playing.fix_odds(6)
    playing.press()
    playing.press()
    assert (owed_events(playing), playing.cards_out) == ([4, 0], 1 + 6)


def test_a_hold_in_a_round_throws_what_is_owed_and_nothing_else(playing):
    run_out(playing)
    reload(playing)
    playing.press(hold=HOLD)
    assert launches(playing) == [("draw", 2), ("owed", 6)]


def test_a_press_during_a_draws_missing_cards_counts(playing):
    run_out(playing)
    reload(playing)
    playing.fix_odds(1)
    presses(playing, 2, 0.15)
    assert launches(playing) == [("draw", 2), ("owed", 6), ("draw", 1)]


def test_owed_cards_wait_while_somebody_looks_for_batteries(playing):
    run_out(playing)
    playing.wait(3600)
    playing.load(50)
    for harmless in ("stop job=other", "claim 1", "claim 0", "hit by=button timeout=1", "deal 2", "hit"):
        playing.ask(harmless)
    playing.send("deal 3 by=button id=a")
    playing.ask("stop job=a")
    playing.press()
    assert (owed_events(playing), launches(playing)[-1]) == ([6, 0], ("owed", 6))


def test_owed_cards_wait_for_game_mode_to_return(playing):
    run_out(playing)
    reload(playing)
    playing.ask("set mode=plain")
    playing.fix_odds(1)
    playing.press()
    playing.ask("set mode=game")
    assert (owed_events(playing), playing.cards_out) == ([6, 0, 6], 1 + 2 + 1)


@pytest.mark.parametrize(("forget", "fresh"), [(Rig.restart, True), (lambda rig: rig.ask("stop"), False)])
def test_a_restart_and_a_stop_forget_owed_cards(playing, forget, fresh):
    run_out(playing)
    forget(playing)
    assert (owed_events(playing), round_of(playing)) == ([6, 0], (0, fresh))


def test_a_launch_that_is_stopped_owes_nothing(playing):
    playing.fix_odds(20)
    playing.press(settle=False)
    playing.wait_until(lambda: playing.cards_out > 3)
    playing.ask("stop")
    playing.settle()
    assert (owed_events(playing), round_of(playing)) == ([], (0, False))


# The fresh deck


def test_on_a_fresh_deck_a_short_press_is_a_draw_as_it_comes_up(rig):
    rig.fix_odds(0, 3)
    rig.press_in(0, hold=1.9)
    rig.wait(1.89)
    assert (rig.client.status().state, heard(rig, "windup")) == ("ready", [])
    rig.wait(3)
    assert (launches(rig), round_of(rig)) == ([("draw", 0)], (0, True))
    rig.press()
    assert (rig.cards_out, [event["dealing"] for event in heard(rig, "settings")]) == (3, [False])


@pytest.mark.parametrize("seconds", [2, HOLD, 15])
def test_each_hold_on_a_fresh_deck_deals_a_hand_as_it_comes_up(seconds):
    rig = game(hand=5)
    for hands in range(12):
        rig.press_in(0, hold=seconds)
        rig.wait(seconds)
        assert rig.cards_out == 5 * hands
        rig.wait(2)
    assert (launches(rig), round_of(rig), heard(rig, "windup")) == ([("hand", 5)] * 12, (0, True), [])


@pytest.mark.parametrize("seconds", [0.06, HOLD])
def test_a_press_during_a_hand_is_dropped(rig, seconds):
    rig.press(hold=HOLD, settle=False)
    rig.press(hold=seconds)
    assert launches(rig) == [("hand", 7)]


@pytest.mark.parametrize(("drawn", "then"), [(0, ("hand", 7)), (3, ("draw", 1))])
def test_a_hold_straight_after_a_tap_deals_only_if_the_deck_stays_fresh(rig, drawn, then):
    rig.fix_odds(drawn, 1)
    rig.press(settle=False)
    rig.press(hold=HOLD)
    assert launches(rig) == [("draw", drawn), then]


@pytest.mark.parametrize("seconds", [0.06, HOLD])
def test_the_rest_of_a_hand_is_owed_and_the_deck_stays_fresh(rig, seconds):
    rig.load(3, tell=False)
    rig.press(hold=HOLD)
    reload(rig)
    assert round_of(rig) == (4, True)
    rig.press(hold=seconds, settle=False)
    rig.press()
    assert (launches(rig), round_of(rig)) == ([("hand", 3), ("owed", 4)], (0, True))


@pytest.mark.parametrize(
    ("seconds", "then", "fresh"), [(HOLD, ("hand", 7), True), (0.06, ("owed", 8), False)]
)
def test_somebody_pressed_before_the_cards_were_in(rig, seconds, then, fresh):
    run_out(rig, cards=0)
    reload(rig)
    assert round_of(rig) == (8, True)
    rig.press(hold=seconds)
    assert (launches(rig)[-1], owed_events(rig), round_of(rig)) == (then, [8, 0], (0, fresh))


def test_closing_the_lid_makes_the_deck_fresh_and_time_does_not(playing):
    playing.wait(600)
    playing.open_lid()
    assert round_of(playing) == (0, False)
    playing.close_lid()
    assert [event["dealing"] for event in heard(playing, "settings")] == [True]


@pytest.mark.parametrize("open_for", [0.01, 2])
def test_a_lid_that_cuts_a_draw_short_leaves_the_round_running(playing, open_for):
    playing.fix_odds(20)
    playing.press(settle=False)
    playing.wait_until(lambda: playing.cards_out > 3)
    playing._sim.set("lid", True)
    playing.wait(open_for)
    playing.close_lid()
    playing.settle()
    assert (round_of(playing), heard(playing, "settings")) == ((21 - playing.cards_out, False), [])


def test_with_no_lid_switch_the_deck_is_fresh_after_a_minute_with_no_press():
    rig = begin_round(game(lid=False))
    rig.fix_odds(0, 2)
    for _ in range(2):
        rig.wait(55)
        rig.press_in(0)
        rig.wait(4)
    rig.wait(55.9)
    assert heard(rig, "settings") == []
    rig.wait(0.3)
    assert [event["dealing"] for event in heard(rig, "settings")] == [True]
    rig.wait(100)
    rig.ask("deal 1")
    rig.wait(59)
    assert round_of(rig) == (0, False)


def test_a_draw_in_plain_mode_uses_the_deck_too():
    rig = game(mode="plain")
    rig.fix_odds(1)
    assert round_of(rig) == (0, False)
    rig.press()
    rig.ask("set mode=game")
    assert round_of(rig) == (0, False)


def test_a_hold_with_the_lid_open_goes_round_the_odds_and_saves_them(rig):
    rig.open_lid()
    rig.press()
    for _ in range(4):
        rig.press(hold=HOLD)
    rig.close_lid()
    rig.restart()
    assert [event["odds"] for event in heard(rig, "odds")] == ["gentle", "wild", "classic", "gentle"]
    assert (rig.client.status().odds, rig.motor_history) == ("gentle", [])


SPOILERS = {
    "the lid opens": Rig.open_lid,
    "the lid opens and shuts": lambda rig: (rig.open_lid(), rig.close_lid()),
    "a claim": lambda rig: (rig.ask("claim 1"), rig.ask("claim 0")),
    "a stop": lambda rig: rig.ask("stop"),
    "a job": lambda rig: (rig.wait(0.02), rig.send("hit by=button timeout=5")),
    "a restart": Rig.restart,
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
@pytest.mark.parametrize(("hold", "after"), [(1, 0.005), (1, 0.5), (3, 2.5)])
def test_a_void_gesture_does_nothing(rig, spoil, hold, after):
    rig.press_in(0, hold=hold)
    rig.wait(after)
    spoil(rig)
    rig.wait(10)
    assert {event["name"] for event in rig.events} <= {"press", "hold", "state"}
    assert rig.motor_history == []


def test_something_lying_on_the_button_of_an_open_launcher_does_nothing(rig):
    rig.open_lid()
    rig.press(hold=10.1)
    assert {event["name"] for event in rig.events} <= {"press", "hold", "state"}


# Jobs that wait for the button


@pytest.mark.parametrize("claim", ["claim", "claim 0"])
@pytest.mark.parametrize(
    ("job", "drawn"), [("hit", [0]), ("hit 3", [0, 0, 9]), ("hit until=cards", [0, 0, 9])]
)
def test_a_waiting_job_counts_quick_presses_and_leaves_none_behind(rig, claim, job, drawn):
    rig.ask(claim)
    rig.fix_odds(0, 0, 9, 1, 1)
    rig.send(f"{job} by=button")
    presses(rig, len(drawn) + 1, 0.15)
    rig.wait(5)
    assert (rig.replies[-1]["presses"], launches(rig)) == (drawn, [("draw", cards) for cards in drawn])


def test_a_waiting_job_takes_its_press_at_once_and_knows_no_holds(rig):
    rig.fix_odds(2)
    for job, windups in (("deal 2 by=button", 0), ("hit by=button", 1)):
        before = rig.cards_out
        rig.send(job)
        rig.press_in(0, hold=3)
        rig.wait(2.9)
        assert (rig.cards_out - before, len(heard(rig, "windup"))) == (2, windups)
        rig.wait(3)
    assert (launches(rig), round_of(rig)) == ([("hand", 2), ("draw", 2)], (0, False))


def test_a_programs_job_that_is_cut_short_is_not_the_buttons_to_make_up(rig):
    rig.load(2, tell=False)
    assert (rig.ask("deal 5")["owed"], round_of(rig)) == (3, (0, False))


def test_an_idle_launcher_sleeps(rig):
    rig.press()
    rig.wait(5)
    assert rig._machine.controller.deadline == inf
