"""Back goes one step back on every screen, and nothing typed is lost. In Chromium, against the real command."""

from playwright.sync_api import expect

ANN, BEN = range(2)
# Chrome and Safari skip the entries of a page that adds one in answer to Back, and so leave the site.
COUNT_NEW_ENTRIES = """() => {
    const push = history.pushState.bind(history);
    window.newEntries = 0;
    history.pushState = (...values) => (newEntries++, push(...values));
}"""


def go_back(one):
    one.page.evaluate("newEntries = 0")
    one.page.go_back()
    one.settle()
    assert one.page.evaluate("newEntries") == 0


def at_the_table(home, phone):
    home.table.begin()
    one = phone(home.table)
    one.page.evaluate(COUNT_NEW_ENTRIES)
    return one


def box(one, label):
    return expect(one.page.get_by_label(label, exact=True))


def test_back_at_count_the_cards_and_at_who_went_out_is_one_step(home, phone):
    one = at_the_table(home, phone)
    one.tap("Somebody went out!", "Ann", "Ben")
    one.type("Points", "45")
    go_back(one)
    expect(one.tile("Ben")).to_contain_text("45")
    go_back(one)
    one.shows("Who went out?")
    assert home.table.match()["tally"]["winner"] == ANN, "the other phones count on"
    one.tap("Ann")
    expect(one.tile("Ben")).to_contain_text("45")
    go_back(one)
    go_back(one)
    one.shows("Play on!")
    one.tap("Somebody went out!", "Ann")
    expect(one.tile("Ben")).to_contain_text("45")

    one.tap("Back to the game")
    one.page.go_back()
    assert not one.page.url.startswith("http"), "no entry is left over to trap anybody"
    one.page.go_forward()


def test_back_in_new_match_and_in_any_other_sheet_keeps_the_typing(home, phone):
    one = at_the_table(home, phone)
    one.tap("Menu", "New match", "2010")
    one.type("Player 4", "Dee")
    go_back(one)
    one.tap("Players")
    one.type("New player", "Eve")
    one.tap("Change Ben")
    one.type("Name", "Benjamin")
    for title in ("Players", "Menu"):
        go_back(one)
        one.shows(title, "#sheet-title")
    go_back(one)
    one.sheet_is_closed()

    one.reload().tap("Menu", "Players", "Change Cy")
    box(one, "Name").to_have_value("Cy")
    one.tap("Back", "Change Ben")
    box(one, "Name").to_have_value("Benjamin")
    one.tap("Back")
    box(one, "New player").to_have_value("Eve")
    one.tap("Back", "New match", "Start the match")
    assert (list(home.table.scores()), home.table.match()["edition"]) == (["Ann", "Ben", "Cy", "Dee"], "2010")


def test_points_being_typed_are_kept_when_another_phone_goes_back_to_the_game(home, phone):
    one, table = at_the_table(home, phone), home.table
    one.tap("Somebody went out!", "Ann", "Ben")
    one.type("Points", "45")
    one.settle()
    table.tap("keep_playing")
    one.shows("Play on!")
    table.tap("end_round")
    table.tap("went_out", player=ANN)
    one.shows("45", 'main [data-player="Ben"]')
    one.tap("Ben")
    box(one, "Points").to_have_value("45")
    one.tap("Done: 45 points")
    assert table.match()["tally"]["hands"][BEN]["points"] == 45


def test_back_in_a_deal_returns_to_the_shuffle_and_remembers_the_hands(home, phone):
    one = at_the_table(home, phone)
    one.tap("Menu", "Deal again", "Deal")
    one.shows("Ann, press for 7")
    home.launcher.press()
    one.shows("Ben, press for 7")
    go_back(one)
    one.shows("Cards have already flown for Ann")
