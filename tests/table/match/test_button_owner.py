"""What the next press does, through pauses, restarts and the button's own game mode. In virtual time."""

import pytest

from launcher.testing import Mechanism
from tests.table.virtual_table import ANN, BEN, CAT, GAME_MODE, NO_LID, NO_SENSOR

both_modes = pytest.mark.parametrize("mode", ["", GAME_MODE], ids=["plain", "game"])


# Pauses


def test_a_pause_keeps_the_button_only_while_a_page_is_open(virtual):
    home = virtual()
    home.begin("deal")
    home.tap("pause")
    assert home.draw(2) == 0
    home.phone_is_on = False
    home.wait(8)
    assert (home.draw(2), home.nobodys) == (2, 2)


def test_after_a_stop_the_deal_waits_and_a_hold_of_the_button_is_enough_to_go_on(virtual):
    home = virtual()
    home.begin("deal")
    home.ask("stop")
    assert (home.draw(2), home.hold(), home.cards_from()) == (0, 0, 7)


def test_a_deal_goes_on_with_every_phone_dark_but_not_next_morning(virtual):
    home = virtual()
    home.begin("deal")
    home.phone_is_on = False
    home.wait(60)
    assert home.cards_from() == 7
    home.wait(301)
    assert home.draw(1) == 1


def test_the_deal_waits_its_turn_at_a_busy_launcher(virtual):
    home = virtual()
    home.begin()
    home.send("deal 2 by=button")
    home.tap("deal")
    assert (home.launcher["armed"], home.cards_from(), home.nobodys) == (False, 2, 2)
    assert home.cards_from() == 7


# Restarts


def test_a_hand_thrown_just_after_the_table_died_is_not_dealt_again(virtual):
    home = virtual()
    home.begin("deal")
    home.kill_table()
    assert home.cards_from() == 7
    home.start_table()
    home.settle()
    assert (home.due()[0], home.match["armed"], home.launcher["remaining"]) == ((BEN, 7), False, 105)


def test_cards_that_flew_in_a_deal_while_the_table_was_down_are_nobodys(virtual):
    home = virtual()
    home.begin("deal")
    home.kill_table()
    home.wait(4)
    home.draw(4)
    home.start_table()
    home.settle()
    assert (home.nobodys, home.due()[0], home.launcher["remaining"]) == (4, (ANN, 7), 108)


def test_a_reload_while_the_table_was_down_leaves_the_count_unknown(virtual):
    home = virtual()
    home.begin("dealt_by_hand")
    home.kill_table()
    home.reload(30)
    home.start_table()
    assert home.launcher["remaining"] is None


def test_a_daemon_that_crashes_in_a_hand_leaves_the_last_word_to_people(virtual):
    home = virtual(mechanism=Mechanism())
    home.begin("deal")
    home.press_in(0)
    home.until(lambda: home.state()["flight"]["cards"] == 3)
    home.crash_daemon()
    home.wait(8)
    assert (home.due()[0], home.match["throws"][0]["doubt"], home.match["armed"]) == ((ANN, 4), True, False)
    home.resume(3)
    assert (home.cards_from(), home.due()[0]) == (3, (BEN, 7))


def test_a_deal_outlasts_an_orderly_restart_of_the_daemon_with_no_tap(virtual):
    home = virtual()
    home.begin("deal")
    home.restart()
    home.wait(3)
    assert home.cards_from() == 7


def test_the_odds_are_the_launchers_and_no_step_of_the_match(virtual):
    home = virtual()
    home.begin("dealt_by_hand")
    home.tap("odds", odds="wild")
    assert home.state()["undo"]["label"] == "Dealt by hand"
    home.undo()
    home.restart()
    home.wait(3)
    assert home.launcher["odds"] == "wild"


# Missing cards


def ben_is_six_short(home):
    home.begin("dealt_by_hand")
    home.tap("force", card="hit2", player=BEN)
    home.load(2)
    home.draw(8)
    home.reload(50)
    assert (home.due(), home.launcher["armed"]) == ([(BEN, 6)], True)


def the_next_press_is_a_draw(home):
    assert (home.due(), home.owed(), home.daemon.owed, home.nobodys) == ([], [(BEN, 1)], 0, 0)
    assert (home.draw(1), home.owed()) == (1, [])


@both_modes
@pytest.mark.parametrize("watched", [True, False])
def test_missing_cards_come_once_and_pay_no_debt(virtual, mode, watched):
    home = virtual(mode)
    ben_is_six_short(home)
    home.phone_is_on = watched
    home.wait(10)
    assert home.cards_from() == 6
    the_next_press_is_a_draw(home)
    assert home.match["players"][BEN]["cards"] == 9


@both_modes
@pytest.mark.parametrize("cards", [0, 4])
def test_people_overrule_the_number_of_missing_cards(virtual, mode, cards):
    home = virtual(mode)
    ben_is_six_short(home)
    home.tap("pause")
    home.resume(cards)
    assert not cards or home.cards_from() == cards
    the_next_press_is_a_draw(home)


def test_a_new_deal_leaves_nothing_owed_from_the_last(virtual):
    home = virtual(GAME_MODE)
    ben_is_six_short(home)
    home.tap("redeal")
    assert home.daemon.owed == 0


def test_cards_that_the_button_owes_need_no_tap_after_the_table_restarts(virtual):
    home = virtual(GAME_MODE)
    ben_is_six_short(home)
    home.kill_table()
    home.start_table()
    assert home.cards_from() == 6
    the_next_press_is_a_draw(home)


@pytest.mark.parametrize("how", ["deal", "dealt_by_hand"])
def test_with_no_sensor_the_page_stops_counting_where_the_gauge_runs_out(virtual, how):
    home = virtual(NO_SENSOR)
    home.begin(how)
    home.load(2)
    home.draw(7)
    assert (home.launcher["trouble"], home.launcher["remaining"]) == ("empty", 0)
    assert (home.state()["flight"]["cards"], home.due()[0][1], home.match["throws"][0]["doubt"]) == (
        2,
        5,
        True,
    )


# Rounds on the button


def test_the_next_round_may_be_dealt_on_the_button_while_this_one_is_counted(virtual):
    home = virtual(GAME_MODE)
    home.begin("dealt_by_hand", names=["Ann", "Ben"])
    home.tap("end_round")
    home.reload(111)
    home.hold()
    assert home.nobodys == 0
    home.win_round(ANN, 30)
    assert (home.match["stage"], [one["player"] for one in home.match["holds"]]) == ("deal", [ANN])


def test_hands_that_were_dealt_for_the_next_round_outlast_a_score_that_is_undone_and_made_again(virtual):
    home = virtual()
    home.begin("dealt_by_hand")
    home.win_round(ANN, 30)
    home.tap("deal")
    home.cards_from()
    home.undo()
    home.undo()
    home.tap("type_points", player=BEN, points=35, was=30)
    home.tap("score")
    home.tap("deal")
    assert (home.due()[0], home.nobodys, home.launcher["remaining"]) == ((CAT, 7), 0, 105)


@pytest.mark.parametrize("lid", ["", NO_LID], ids=["lid", "no lid"])
def test_a_round_that_nobody_scored_gives_way_to_the_next_deal_on_the_button(virtual, lid):
    home = virtual(GAME_MODE + lid)
    home.begin(names=["Ann", "Ben"])
    home.hold(), home.hold(), home.draw(3)
    home.load(111, tell=False) if lid else home.reload(111)
    home.wait(61)
    home.hold()
    assert (home.nobodys, home.state()["nobodys"]["spare_hands"]) == (7, 1)
    home.hold()
    assert (home.nobodys, home.match["stage"], home.launcher["remaining"]) == (0, "play", None)
