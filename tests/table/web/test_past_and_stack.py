"""Past matches, and Mega Hit's stack, on a phone. In Chromium, against the real command."""

import json
from datetime import UTC, datetime

from playwright.sync_api import expect

MARKUP = "<img src=x>&amp;"


def test_a_stack_is_passed_on_with_one_tap_at_a_table_of_any_size(home, phone):
    table = home.table
    table.begin(["Ann", "Ben", "Cy", "Dee", "Eve"], "mega")
    one = phone(table)
    one.tap("Ben", "Hit 2: Ben")
    one.shows("Or pass on the Hit 2")
    expect(one.button("Hit 1: Dee")).to_have_count(0)  # she is no neighbour
    assert one.faults() == []
    one.tap("Other card", "Ann", "Missed UNO: Ann")
    home.press(0, 0)
    one.shows("Or pass on the Hit 2")
    one.double_tap("Hit 1: Cy")
    one.shows("Cy, press 3 times")
    one.tap("Attack-Attack: Eve")
    one.shows("the stack of 3 hits")
    assert table.owed() == [("Eve", 5)]
    home.press(0)
    one.shows("Eve, press 4 more times")
    expect(one.page.get_by_text("pass")).to_have_count(0)

    table.begin(["Ann", "Ben"], "mega")
    one.shows("Play on!")
    one.tap("Hit 2: Ben", "Hit 2: Ann")
    assert table.owed() == [("Ann", 4)]


def test_a_family_looks_back_removes_a_match_and_plays_one_again(table, phone, launcher_daemon):
    one = phone(table.start("--url", launcher_daemon.socket_url, stopped_clock=True))
    one.tap("Menu", "Past matches")
    one.shows("No match has been won yet", "dialog")
    for number in range(11):
        table.begin([f"Guest {number}", MARKUP, "Cy"], "mega")
        table.win_round(0, 500 + number)
    one.shows("11 matches", "dialog")  # it keeps up while it is open
    assert (one.faults(), one.page.locator("dialog img").count()) == ([], 0)
    one.tap("More names")
    one.shows(f"{MARKUP}0 of 11", "dialog")
    one.tap("Older")
    one.shows("Guest 0 won", "dialog")
    one.tap("Newer", "Remove: Guest 9 won, No date")
    one.shows("10 matches", "dialog")
    one.tap("Put back: Guest 9 won, No date")
    one.shows("11 matches", "dialog")

    one.tap("Play again: Guest 8 won, No date")
    one.sheet_is_closed()
    assert (list(table.scores()), table.match()["edition"]) == (["Guest 8", MARKUP, "Cy"], "mega")

    table.tap("dealt_by_hand")
    one.shows("Play on!")
    one.tap("Menu", "Past matches", "Play again: Guest 7 won, No date")
    one.shows("This ends the match in play", "dialog")
    expect(one.page.get_by_label("Player 1", exact=True)).to_have_value("Guest 7")


def test_a_win_has_the_date_of_the_phone_in_its_own_time_zone(home, phone):
    table = home.table
    table.begin()
    table.tap("end_round")
    table.tap("went_out", player=0)
    for player in (1, 2):
        table.tap("type_points", player=player, points=250, was=0)
        table.tap("finish_hand", player=player, points=250)
    one = phone(table)
    evening = datetime(2031, 12, 25, 3, tzinfo=UTC).timestamp() * 1000  # still the 24th in Chicago
    one.page.evaluate(
        "(now) => { window.Date = class extends Date { constructor(at = now) { super(at); } }; }", evening
    )
    session = one.page.context.new_cdp_session(one.page)
    session.send("Emulation.setTimezoneOverride", {"timezoneId": "America/Chicago"})
    one.tap("Give Ann 500 points", "Menu")
    one.page.route("**/past?*", lambda route: route.abort(), times=1)
    one.tap("Past matches", "Try again")
    one.shows("24 Dec 2031 · 1 round · 2020 deck", "dialog")
    session.detach()


def test_any_page_that_is_asked_for_gets_an_answer(home):
    assert home.table.request("/past?matches=x").status == 400
    for page in (-1, 10**30):
        assert json.loads(home.table.request(f"/past?matches={page}").text)["matches"]["page"] == 0
