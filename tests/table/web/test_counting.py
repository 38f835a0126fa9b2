"""A round counts the hands of those who played it. In Chromium, against the real command."""

from playwright.sync_api import expect

ANN = 0


def test_dan_leaves_before_his_hand_is_counted_and_eve_joins_during_the_count(home, phone):
    table = home.table
    table.begin(["Ann", "Ben", "Dan"])
    one = phone(table)
    one.tap("Somebody went out!", "Ann", "Menu", "Players", "Change Dan", "Dan leaves the table")
    one.type("New player", "Eve", enter=True)
    one.tap("Back", "Close")
    one.shows("Count the cards")
    expect(one.tile("Eve")).to_have_count(0)
    one.tap("Ben", "7", "Done: 7 points", "Give Ann 7 points")
    one.shows("No cards are counted for Dan.", "dialog")
    one.tap("Count them", "Dan", "Wild", "Done: 50 points", "Give Ann 57 points")
    assert table.scores() == {"Ann": 57, "Ben": 0, "Eve": 0}


def test_after_a_return_to_the_game_the_page_says_how_to_finish_a_counted_hand(home, phone):
    home.table.begin(["Ann", "Ben"])
    one = phone(home.table)
    one.tap("Somebody went out!", "Ann", "Ben", "7", "Done: 7 points")
    one.tap("Back to the game", "Somebody went out!", "Ann")
    one.shows('A hand says "counting…" until somebody opens it and taps Done.')
    one.tap("Ben", "Done: 7 points")
    one.shows("Everyone can count their own")
    one.shows("Give Ann 7 points", "#dock")


def test_the_old_winners_hand_is_asked_for_when_a_scored_round_is_corrected(home, phone):
    table = home.table
    table.begin(["Ann", "Ben"])
    table.win_round(ANN, 30)
    one = phone(table)
    one.tap("Scores", "Correct round 1", "Ann", "Ben")
    one.shows("Ann's hand", "#sheet-title")
    one.tap("Back")
    one.shows("No cards are counted for Ann.", "dialog")
    one.tap("Ann")
    one.type("Points", "12", enter=True)
    assert table.scores() == {"Ann": 0, "Ben": 12}
    expect(one.page.locator("dialog .warn")).to_have_count(0)
