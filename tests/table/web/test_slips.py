"""What families get wrong, and what the page makes of it. In Chromium, against the real command."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.waiting import eventually
from tests.table.phone import together

ANN, BEN, CY = range(3)


@pytest.fixture
def table(home):
    return home.table


def counting(table):
    table.begin()
    table.tap("end_round")
    table.tap("went_out", player=ANN)


# No tap loses anything


def test_undoing_a_round_and_going_back_to_the_game_loses_no_score(table, phone):
    table.begin()
    table.win_round(ANN, 45)
    one = phone(table)
    one.tap("Undo: 45 points for Ann", "Back to the game")
    one.shows("Play on!")
    one.tap("Somebody went out!", "Ann", "Ben", "Done: 45 points", "Give Ann 45 points", "Give 45 anyway")
    assert table.scores()["Ann"] == 45


def test_any_past_round_is_corrected_in_place(table, phone):
    table.begin()
    for winner, points in [(ANN, 40), (CY, 10)]:
        table.win_round(winner, points)
        table.tap("dealt_by_hand")
    table.tap("force", card="hit4", player=BEN)
    one = phone(table)
    one.tap("Scores", "Correct round 1", "Ben")
    one.type("Points", "64", enter=True)
    one.shows("Round 1: Ann +64", "dialog")
    assert (table.scores(), table.owed()) == ({"Ann": 64, "Ben": 0, "Cy": 10}, [("Ben", 4)])


def test_a_count_outlasts_a_last_hit_and_a_return_to_the_game(home, table, phone):
    counting(table)
    one, two = phone(table), phone(table)
    one.tap("Ben", "Skip", "Done: 20 points")
    two.tap("Back to the game", "Undo: Back to the game", "Last card hits", "Ben", "Hit 2: Ben")
    one.shows("Ben, press 2 times")
    one.shows("The last cards come first", "#dock")
    home.press(0, 1)
    one.shows("Still counting Ben", "#dock")
    one.tap("Ben", "3", "Done: 23 points")
    two.shows("Give Ann 23 points", "#dock")


def test_typed_points_and_tapped_cards_add_up_and_phones_erase_nothing(table, phone):
    counting(table)
    one, two = phone(table), phone(table)
    one.sheet_is_closed()  # nobody starts on a hand that they did not choose
    one.tap("Ben")
    one.type("Points", "45")
    one.tap("Skip")
    one.shows("Done: 65 points", "dialog")
    expect(two.tile("Ben")).to_contain_text("counting")
    two.tap("Ben")
    two.type("Points", "30", enter=True)
    one.tap("Done: 65 points")
    one.shows("Somebody else has typed 30", "#toast")
    one.tap("Done: 65 points")
    expect(two.tile("Ben")).to_contain_text("counted65")


def test_only_the_button_starts_a_match_and_a_leftover_form_goes_away(table, phone):
    table.begin()
    table.win_round(ANN, 500)
    one, two = phone(table), phone(table)
    for each in (one, two):
        each.tap("Play again")
    for seat in (3, 4):
        one.type(f"Player {seat}", "Cy" * (seat == 3), enter=True)
    assert table.scores()["Ann"] == 500
    old = table.match()["id"]
    one.tap("2010", "Start the match")
    two.sheet_is_closed()
    two.shows("Round 1 · 2010 deck", "main")
    late = json.dumps({"names": ["A", "B"], "edition": "2020", "follows": old})
    assert table.request("/tap/start", late).status == 409
    one.tap("Undo: New match")
    two.shows("Ann wins!")


def test_a_reload_keeps_what_was_typed(table, phone):
    counting(table)
    one = phone(table)
    one.tap("Ben", "7")
    one.type("Points", "12")
    one.reload().shows("Done: 19 points", "dialog")
    one.page.go_back()
    expect(one.tile("Ben")).to_contain_text("19")
    one.tap("Menu", "Players")
    one.type("New player", "Dee")
    one.reload().tap("Add", "Close", "Menu", "New match", "2010")
    one.type("Player 5", "Eve")
    one.reload().tap("Start the match")
    assert (list(table.scores()), table.match()["edition"]) == (["Ann", "Ben", "Cy", "Dee", "Eve"], "2010")
    one.reload().sheet_is_closed()


# One intention counts once


def test_two_phones_or_a_double_tap_make_one_debt_and_a_real_second_is_easy(table, phone):
    table.begin()
    one, two = phone(table), phone(table)
    together("Hit 2: Ben", one, two, 0.05)
    together("Hit 2: Cy", one, two, 1)
    one.double_tap("Hit 2: Ann")
    assert table.owed() == [("Ben", 2), ("Cy", 2), ("Ann", 2)]
    one.shows("Counted once: Hit 2 for Ann", "#toast")
    one.tap("It's another one")
    expect(two.tile("Ann")).to_contain_text("owes 4")
    together("Already pressed", one, two, 0.4)
    assert table.owed() == [("Cy", 2), ("Ann", 2), ("Ann", 2)]
    table.clock.advance(2)
    two.tap("Hit 2: Ben")
    assert table.owed()[-1] == ("Ben", 2)


def test_two_taps_on_other_way_or_undo_count_once(table, phone):
    table.begin(["Ann", "Ben", "Cy", "Dee"], "1999")
    table.tap("force", card="allhit", player=ANN)
    one, two = phone(table), phone(table)
    together("Other way", one, two, 0.3)
    two.shows("Dee, press onceAll Hit, going right")
    together("Undo: Going right", one, two, 0.3)
    two.shows("Ben, press onceAll Hit, going left")


def test_no_tap_lands_on_the_next_screen(table, phone):
    counting(table)
    for player in (BEN, CY):
        table.tap("type_points", player=player, points=10, was=0)
        table.tap("finish_hand", player=player, points=10)
    one, two = phone(table), phone(table)
    spot = two.aim("Give Ann 20 points")
    one.double_tap("Give Ann 20 points", gap=0.25)
    two.catch_up()
    table.clock.advance(0.75)
    two.tap_at(spot)
    assert (table.scores()["Ann"], table.match()["stage"]) == (20, "shuffle")


def test_a_tap_on_dead_wifi_shows_as_pending_and_never_brings_back_a_paid_debt(home, table, phone):
    table.begin()
    one, held = phone(table), []
    one.page.route("**/tap/*", lambda route: held.append(route))
    one.tap("Hit 2: Ben", wait=False)
    expect(one.button("Hit 2: Ben")).to_have_attribute("aria-busy", "true")
    assert one.page.evaluate("getComputedStyle(document.body, '::after').content") == '"Sending…"'
    home.press(0, 1)  # he pays, though the page never asked
    eventually(lambda: one.page.wait_for_timeout(5) or held)
    table.clock.advance(12)
    held[0].continue_()
    one.shows("too long to arrive", "#toast")
    assert table.owed() == []


# A button that has changed


def waited(phone):
    return "only just changed" in phone.word()


def test_a_second_it_is_clear_now_does_not_drop_the_missing_cards(home, table, phone):
    table.begin()
    one, two = phone(table), phone(table)
    home.launcher.jam(after=3)
    home.press(8)
    two.shows("A card is stuck")
    x, y = two.aim("It's clear now")
    one.tap("It's clear now")
    two.shows("Whoever pressed is due")
    table.clock.advance(1)
    two.tap_at((x + 30, y))
    assert waited(two)
    assert table.match()["throws"]


def test_undo_that_was_aimed_at_a_card_does_not_undo_its_cancel(table, phone):
    table.begin()
    table.tap("force", card="hit4", player=BEN)
    one, two = phone(table), phone(table)
    together("Cancel", one, two, 1, other="Undo: Hit 4 for Ben")
    assert (waited(two), table.owed()) == (True, [])


@pytest.mark.parametrize(("gap", "word"), [(0.05, "Nothing is owed"), (0.25, "only just changed")])
def test_already_pressed_for_a_cancelled_debt_leaves_the_next_alone(table, phone, gap, word):
    table.begin()
    for card in ("hit2", "hit4"):
        table.tap("force", card=card, player=BEN)
    one, two, held = phone(table), phone(table), []
    if gap < 0.1:  # the tap has left its phone, so only the table can tell
        two.page.route("**/tap/*", lambda route: held.append(route))
        two.tap("Already pressed", wait=False)
        one.tap("Cancel")
        eventually(lambda: two.page.wait_for_timeout(5) or held)[0].continue_()
        two.settle()
    else:
        together("Cancel", one, two, gap, other="Already pressed")
    assert word in two.word()
    assert table.owed() == [("Ben", 4)]


def test_a_new_custom_card_moves_no_other_and_holds_none_up(table, phone):
    table.begin()
    one, two = phone(table), phone(table)
    one.tap("Custom: Ann", "More")
    together("Play it", one, two, 0.25, other="Missed UNO: Cy")
    assert [debt["card"] for debt in table.match()["owed"]] == ["custom", "uno"]


def test_a_button_that_news_has_moved_waits_and_so_does_the_place_it_left(table, phone):
    table.begin()
    table.tap("force", card="hit2", player=BEN)
    one = phone(table)
    spot = one.aim("Hit 4: Ben")
    table.tap("reseat", seating=[BEN, CY, ANN], was=[ANN, BEN, CY])
    one.catch_up()
    one.tap_at(spot)
    assert (waited(one), table.owed()) == (True, [("Ben", 2)])
    spot = one.aim("Somebody went out!")
    table.tap("end_round")  # which leaves a button there that can't be worked yet
    one.catch_up()
    one.tap_at(spot)
    assert waited(one)


def test_a_tap_where_a_button_has_shrunk_away_gets_a_word(table, phone):
    table.begin()
    table.tap("remove_player", player=CY)
    one, two = phone(table), phone(table)
    before = one.button("Hit 4: Ann").bounding_box()
    two.tap("Undo: Cy leaves")
    one.catch_up()
    after = one.button("Hit 4: Ann").bounding_box()
    assert after["height"] < before["height"]
    one.tap_at((after["x"] + after["width"] / 2, after["y"] + after["height"] + 2))
    assert (waited(one), table.owed()) == (True, [])


def test_the_keypad_holds_up_no_key_and_its_word_stays(table, phone):
    counting(table)
    one = phone(table)
    one.tap("Ben")
    keys = {name: one.aim(name) for name in "279"}
    for name, gap in [("2", 0), ("7", 0.4), ("7", 0.2), ("9", 0.2), ("9", 0.2)]:
        table.clock.advance(gap)
        one.tap_at(keys[name])
    assert table.match()["tally"]["hands"][BEN]["cards"] == ["2", "7", "9"]
    for card in "79":
        one.shows(f"Counted once: Ben's {card}", "#toast")
        one.tap("There are two")
    one.shows("Done: 34 points", "dialog")


@pytest.mark.parametrize("way_out", ["Close", "Done: 7 points"])
def test_a_hand_that_is_only_looked_at_leaves_redo_alone(table, phone, way_out):
    counting(table)
    one = phone(table)
    one.tap("Ben", "7", "Done: 7 points", "Back to the game", "Undo: Back to the game", "Ben", way_out)
    expect(one.tile("Ben")).to_contain_text("✓ counted")
    one.tap("Redo: Back to the game")
    one.shows("Play on!")


def test_a_draw_that_jams_twice_is_counted_up_to_the_whole_draw(home, table, phone):
    table.begin()
    one, out = phone(table), home.launcher.cards_out
    home.launcher.jam(after=3)
    home.press(8)
    one.tap("It's clear now")
    table.armed(1)
    home.launcher.jam(after=0)
    home.launcher.press()
    one.tap("It's clear now")
    one.shows("Count the cards")
    throw = table.match()["throws"][0]
    table.tap(
        "resume", id=throw["id"], count=8 - (home.launcher.cards_out - out), due=throw["count"] - throw["got"]
    )
    table.armed(1)
    home.launcher.press()
    one.shows("Play on!")
    assert home.launcher.cards_out - out == 8


# What is shown is what is scored


def test_what_is_typed_across_a_lost_link_is_what_counts(table, phone):
    counting(table)
    one, two = phone(table), phone(table)
    two.tap("Cy", "5", "Done: 5 points")
    one.tap("Ben")
    one.type("Points", "4.5")
    expect(one.button("Check the number")).to_be_disabled()
    one.type("Points", "1")
    expect(two.button("Still counting Ben")).to_be_disabled()
    one.link(up=False)
    one.page.keyboard.type("25")
    one.tap("Done: 125 points")
    one.shows("did not count", "#toast")
    one.link(up=True)
    one.tap("Done: 125 points")
    two.tap("Give Ann 130 points")
    assert table.scores()["Ann"] == 130


def test_one_of_anything_is_singular_and_an_initial_is_a_whole_letter(home, table, phone):
    flag, accented = "\U0001f1ec\U0001f1e7", "\u1ecd\u0300"
    table.begin([f"{flag} Al", f"{accented}la"])
    home.press(1)
    table.win_round(ANN, 1)
    one = phone(table)
    one.tap("Scores")
    one.shows("1press1card flown1biggest blast", "dialog")
    one.tap("Close", f"Undo: 1 point for {flag} Al")
    expect(one.page.locator("main .avatar")).to_have_text([flag, accented.upper()])


# One instruction at a time


def test_a_jam_hides_the_presses_and_its_cards_hold_up_the_score(home, table, phone):
    counting(table)
    table.tap("type_points", player=BEN, points=10, was=0)
    table.tap("force", card="hit4", player=CY)
    one = phone(table, 375, 553)
    home.launcher.jam(after=1)
    home.press(3)
    one.shows("A card is stuck")
    assert "press" not in one.page.inner_text("#stage")
    one.tap("Ben")
    expect(one.page.locator("dialog").get_by_text("A card is stuck")).to_be_in_viewport()
    one.page.go_back()
    one.sheet_is_closed()
    table.tap("already_pressed", tap=table.match()["owed"][0]["tap"], player=CY)
    assert "still due" in table.request("/tap/score", "{}").text
    one.tap("It's clear now")
    one.shows("Cy is due")
    expect(one.button("The last cards come first")).to_be_disabled()


def test_an_alarm_ends_with_its_cause(home, table, phone):
    table.begin(dealt=False)
    one = phone(table)
    home.launcher.open_lid()
    one.tap("Deal")
    one.shows("The lid is open")
    home.launcher.close_lid()
    expect(one.page.locator("body")).not_to_contain_text("lid")
    one.shows("Ann")


def test_back_closes_one_sheet_at_a_time_and_keeps_what_was_typed(table, phone):
    counting(table)
    one = phone(table)
    one.tap("Menu", "Players")
    one.page.go_back()
    one.shows("Menu", "#sheet-title")
    one.page.keyboard.press("Escape")
    one.sheet_is_closed()
    one.tap("Ben")
    one.type("Points", "12")
    one.page.go_back()
    expect(one.tile("Ben")).to_contain_text("12")


# People come and go


def test_scores_are_kept_as_people_come_and_go(table, phone):
    table.begin()
    table.win_round(BEN, 80)
    table.tap("dealt_by_hand")
    one = phone(table)
    one.tap("Menu", "Players")
    one.type("New player", "Dee", enter=True)
    one.tap("Change Ben")
    one.type("Name", "Benny", enter=True)
    one.tap("Move Benny up", "Change Cy", "Cy leaves the table", "Back", "Close")
    one.shows("Dee is due 7 cards")
    assert list(table.scores().items()) == [("Benny", 80), ("Ann", 0), ("Dee", 0)]
