"""Every screen fits every size, and meets WCAG 2.2 AA. In Chromium, against the real command."""

from playwright.sync_api import expect

from tests.table.screens import walk


def test_every_screen_fits_a_phone(home, phone):
    one = phone(home.table)
    assert {screen: found for screen in walk(home, one, 10) if (found := one.faults())} == {}


def test_cards_of_the_family_s_own_fit_under_three_players(home, phone):
    home.table.begin()
    one = phone(home.table)
    for whom, title in {"everyone": "All", "others": "Others", "one": "Custom"}.items():
        home.table.tap("force", card="custom", player=0, house={"presses": 1, "whom": whom})
        one.shows(f"1{title}", "main")
        assert one.faults() == []
        expect(one.button("Custom: Ann")).to_be_in_viewport(ratio=1)


def test_names_that_begin_alike_can_be_told_apart_among_ten(home, phone):
    alike = [
        "Grandma Rose",
        "Grandma Ruth",
        "Great-Grandma Rosie",
        "Great-Grandma Ruthie",
        "WWWWWWWWWWWWWWWWWWW1",
        "WWWWWWWWWWWWWWWWWWW2",
    ]
    home.table.begin([*alike, *"ABCD"])
    home.table.win_round(0, 480)
    home.table.tap("dealt_by_hand")
    one = phone(home.table)
    whole = "(nodes) => nodes.filter((node) => node.scrollWidth <= node.clientWidth).map((node) => node.textContent)"
    read = ["".join(one.tile(name).locator("strong > span").evaluate_all(whole)).strip() for name in alike]
    assert [name.removeprefix("Grandma ") for name in read] == [
        "Rose",
        "Ruth",
        "Rosie",
        "Ruthie",
        "WW1",
        "WW2",
    ]
