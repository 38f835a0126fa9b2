"""Slips and faults that once lost cards or threw too many. In virtual time, against the mechanism's own count.

There are four players, so the hopper holds 83 after a whole deal.
"""

import pytest

from launcher.testing import Mechanism
from tests.table.virtual_table import ANN, BEN, CAT, DAN, GAME_MODE, NAMES, NO_LID

both_modes = pytest.mark.parametrize("mode", ["", GAME_MODE], ids=["plain", "game"])
simulated_or_not = pytest.mark.parametrize("real", [False, True], ids=["simulated", "real"])


@simulated_or_not
def test_dealt_by_hand_by_mistake_and_undone_leaves_83_in_the_hopper(virtual, real):
    home = virtual(real=real)
    home.begin("deal")
    assert home.cards_from(2) == 14
    home.tap("dealt_by_hand")
    home.undo()
    assert home.cards_from(3) == 15
    assert (home.launcher["remaining"], home.in_hopper, home.daemon.totals.remaining) == (83, 83, 83)


@pytest.mark.parametrize("slip", ["dealt_by_hand", "redeal"])
@pytest.mark.parametrize("hers", [True, False])
def test_the_5_that_cat_got_while_a_slip_freed_the_button_are_hers_or_asked_back(virtual, slip, hers):
    home = virtual()
    home.begin("deal")
    home.cards_from(2)
    home.tap(slip)
    assert home.draw(5) == 5
    home.undo()
    assert (home.nobodys, home.due()[0], home.launcher["remaining"]) == (5, (CAT, 7), 93)
    if hers:
        home.tap("take_cards", count=5, id=home.match["throws"][0]["id"])
    else:
        home.tap("put_back", count=5)
    assert (home.cards_from(), home.nobodys) == (2 if hers else 7, 0)
    home.cards_from(2)
    assert (home.match["stage"], home.launcher["remaining"], home.in_hopper) == ("play", 83, 83)


@pytest.mark.parametrize("way_out", ["undo", "leave"])
def test_gradmas_7_are_shown_as_nobodys_until_grandma_takes_them(virtual, way_out):
    home = virtual()
    home.begin("dealt_by_hand")
    home.tap("add_player", name="Gradma")
    assert home.cards_from() == 7
    home.undo() if way_out == "undo" else home.tap("remove_player", player=4)
    home.tap("add_player", name="Grandma")
    assert home.nobodys == 7
    home.tap("take_cards", count=7, id=home.match["throws"][0]["id"])
    assert (home.due(), home.nobodys, home.draw(0), home.launcher["remaining"]) == ([], 0, 0, 76)


def test_a_round_that_is_dealt_and_played_on_the_button_is_followed_and_scored(virtual):
    home = virtual(GAME_MODE)
    home.begin()
    home.load(111)
    for player in range(4):
        assert home.match["stage"] == ("deal" if player else "shuffle")
        assert [one["player"] for one in home.match["holds"]] == [*range(player, 4)] * bool(player)
        assert home.hold() == 7
    assert (home.match["stage"], home.draw(5)) == ("play", 5)
    home.tap("dealt_by_hand")
    assert (home.launcher["remaining"], home.in_hopper, home.nobodys) == (78, 78, 0)
    home.jam(after=2)
    home.draw(6)
    assert (home.launcher["trouble"], home.launcher["cure"]["title"]) == ("jam", "A card is stuck")
    home.clear_jam()
    home.settle()
    assert (home.due(), home.cards_from(), home.due()) == ([(None, 3)], 3, [])
    home.win_round(BEN, 40)
    assert (home.match["scores"], home.match["stage"]) == ([0, 40, 0, 0], "shuffle")


def test_trouble_shows_before_a_match_and_between_rounds(virtual):
    home = virtual(GAME_MODE)
    home.jam(after=2)
    home.hold()
    assert (home.match, home.launcher["trouble"]) == (None, "jam")
    home.begin()
    assert (home.launcher["trouble"], home.match["stage"], home.due()) == ("jam", "deal", [(ANN, 5)])


def drum(home, until):
    """Three presses a second, and then two more."""
    while not until():
        home.press_in(0)
        home.wait(1 / 3)
    for _ in range(2):
        home.press_in(0)
        home.wait(1 / 3)
    home.settle()


@both_modes
def test_hit_fire_at_three_presses_a_second_throws_only_its_draw_of_7(virtual, mode):
    home = virtual(mode, mechanism=Mechanism())
    home.begin("dealt_by_hand", edition="1999")
    home.tap("force", card="hitfire", player=BEN)
    home.fix_odds(0, 0, 7, 5, 5, 5, 5)
    drum(home, until=lambda: home.cards_out)
    assert (home.cards_out, home.owed(), home.daemon.claimed) == (7, [], False)
    assert home.draw(2) == 2


@both_modes
def test_drumming_through_a_deal_throws_only_the_deal(virtual, mode):
    home = virtual(mode, disk=lambda: 0.2)
    home.begin("deal")
    home.fix_odds(*[3] * 50)
    drum(home, until=lambda: home.cards_out > 28)
    assert (home.cards_out, home.nobodys, home.daemon.claimed) == (29, 0, False)


@both_modes
def test_two_quick_presses_for_a_hit_2_both_count_and_a_third_does_not(virtual, mode):
    home = virtual(mode)
    home.begin("dealt_by_hand")
    home.tap("force", card="hit2", player=BEN)
    home.fix_odds(2, 3, 5)
    drum(home, until=lambda: not home.owed())
    assert (home.cards_out, home.match["players"][BEN]["cards"]) == (5, 5)


@both_modes
def test_a_hopper_guessed_at_4_that_holds_3_needs_only_a_reload_and_a_press(virtual, mode):
    home = virtual(mode, real=True)
    home.begin("dealt_by_hand")
    home.load(3, tell=False)
    home.tap("load", count=4)
    home.phone_is_on = False
    assert home.draw(6) == 3
    home.wait(300)
    home.reload(50)
    assert (home.match["throws"][0]["doubt"], "Count the cards" in home.launcher["check"]) == (True, True)
    assert (home.cards_from(), home.due()) == (3, [])


@both_modes
def test_the_5_cards_of_a_hit_2_that_flew_as_the_daemon_was_killed_are_accounted_for(virtual, mode):
    home = virtual(mode, mechanism=Mechanism())
    home.begin("dealt_by_hand")
    home.tap("force", card="hit2", player=ANN)
    home.fix_odds(8)
    home.press_in(0)
    home.until(lambda: home.state()["flight"]["cards"] == 5)
    home.crash_daemon()
    home.wait(5)
    assert (home.owed(), home.match["players"][ANN]["cards"]) == ([(ANN, 1)], 5)
    assert home.launcher["check"] == "Ann: The launcher broke off after 5 cards. Count them."
    assert home.launcher["remaining"] is None


@pytest.mark.parametrize("waiting", ["hand", "test throw"])
def test_a_hand_that_waits_as_the_table_is_killed_ends_with_the_claim(virtual, waiting):
    home = virtual()
    home.begin("deal") if waiting == "hand" else home.do(home.trial.begin)
    home.until(lambda: home.daemon.waiting)
    home.kill_table()
    home.wait(3.1)
    assert (home.daemon.claimed, home.draw(2)) == (False, 2)


def test_a_test_throw_whose_phone_has_gone_leaves_an_ordinary_press(virtual):
    home = virtual()
    home.do(home.trial.begin)
    home.until(lambda: home.state()["test_throw"]["armed"])
    home.wait(3.2)
    assert (home.draw(1), home.state()["test_throw"]["outcome"]["cards"]) == (1, 0)


def throw_a_test(home):
    home.do(home.trial.begin)
    home.until(lambda: home.state()["test_throw"]["armed"])
    assert home.cards_from() == 5


def show_the_lamps(home):
    home.do(home.lamps.begin)
    home.until(lambda: home.state()["lamps"])
    assert home.draw(3) == 0
    home.do(home.lamps.end)
    home.wait(0.5)


@both_modes
@pytest.mark.parametrize("borrow", [throw_a_test, show_the_lamps])
def test_owed_cards_wait_through_a_test_throw_or_the_lamps(virtual, mode, borrow):
    home = virtual(mode)
    home.begin("dealt_by_hand")
    home.load(2)
    home.draw(8)
    home.load(50)
    borrow(home)
    assert (home.due(), home.cards_from(), home.due()) == ([(None, 6)], 6, [])


@pytest.mark.parametrize("lid", ["", NO_LID], ids=["lid", "no lid"])
@pytest.mark.parametrize("borrow", [throw_a_test, show_the_lamps])
def test_the_buttons_deal_waits_through_a_test_throw_or_the_lamps(virtual, lid, borrow):
    home = virtual(GAME_MODE + lid)
    home.begin()
    home.hold()
    borrow(home)
    assert [home.hold() for _ in NAMES[1:]] == [7, 7, 7]
    assert home.match["stage"] == "play"


@pytest.mark.parametrize("how", [None, "dealt_by_hand"], ids=["no match", "in play"])
def test_test_cards_that_go_back_are_back_in_the_count(virtual, how):
    home = virtual(real=True)
    if how:
        home.begin(how)
        home.load(83, tell=False)
    before = home.launcher["remaining"]
    throw_a_test(home)
    assert (home.nobodys, home.launcher["remaining"]) == (5, before - 5)
    home.reload(before)
    home.tap("put_back", count=5)
    assert (home.nobodys, home.launcher["remaining"], home.daemon.totals.remaining) == (0, before, before)


def test_a_parent_who_puts_the_test_cards_back_leaves_gradmas_7_alone(virtual):
    home = virtual()
    home.begin("dealt_by_hand")
    home.tap("add_player", name="Gradma")
    home.cards_from()
    home.undo()
    throw_a_test(home)
    home.tap("put_back", count=12, only_the_test=True)
    assert (home.nobodys, home.launcher["remaining"], home.state()["undo"]["label"]) == (
        7,
        76,
        "Put back 5 cards",
    )


def test_strays_outlast_a_daemon_that_has_lost_its_count(virtual):
    home = virtual(mechanism=Mechanism())
    home.begin()
    home.fix_odds(8)
    home.press_in(0)
    home.until(lambda: home.state()["flight"]["cards"] == 3)
    home.crash_daemon()
    home.wait(5)
    home.tap("deal")
    assert home.nobodys == 3


@pytest.mark.parametrize(
    ("how", "due", "word"), [("deal", 5, "Put the stuck card back"), (None, 4, "Keep the stuck card")]
)
def test_after_a_jam_the_page_says_whose_the_stuck_card_is(virtual, how, due, word):
    home = virtual(GAME_MODE)
    home.begin(how)
    home.jam(after=2)
    home.hold()
    home.clear_jam()
    home.settle()
    assert (home.due()[0], home.launcher["check"]) == ((ANN, due), f"Ann: {word}. Count the cards.")


def test_lamps_whose_phone_has_lost_the_wifi_give_the_button_back_within_seconds(virtual):
    home = virtual()
    home.do(home.lamps.begin)
    home.until(lambda: home.daemon.claimed)
    home.wait(4.5)
    assert (home.state()["lamps"], home.draw(2)) == (None, 2)


def test_seats_that_are_swapped_in_a_deal_are_dealt_in_the_new_order(virtual):
    home = virtual()
    home.begin("deal")
    home.cards_from()
    home.tap("reseat", was=[ANN, BEN, CAT, DAN], seating=[ANN, CAT, BEN, DAN])
    home.cards_from()
    assert home.due() == [(BEN, 7), (DAN, 7), (None, 1)]


@pytest.mark.parametrize("tap", ["put_back", "take_cards"])
def test_cards_that_were_seen_to_during_an_early_deal_are_not_asked_about_again(virtual, tap):
    home = virtual(GAME_MODE, real=True)
    home.begin("dealt_by_hand")
    home.tap("end_round")
    home.reload(111)
    assert [home.hold() for _ in NAMES] == [7] * 4
    home.draw(1)
    throw_a_test(home)
    if tap == "put_back":
        home.put_in_hopper(home.in_hopper + 5)
    home.tap(tap, count=5, **{"id": None} if tap == "take_cards" else {})
    home.win_round(BEN, 40)
    assert (home.nobodys, home.launcher["remaining"] in (None, home.in_hopper)) == (0, True)
