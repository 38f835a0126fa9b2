"""Every screen fits every size, and meets WCAG 2.2 AA. In Chromium, against the real command."""

import pytest
from playwright.sync_api import expect

from tests.table.screens import SIZES, match_screens, walk


def faults_at(one, name):
    size = SIZES[name]
    one.resize(size.width, size.height, size.text)
    return one.faults(may_scroll=size.may_scroll, from_a_metre=size.from_a_metre)


def test_every_screen_of_a_match_of_ten_fits_every_size(home, phone):
    one, found = phone(home.table), {}
    tightest = ["narrow-phone", "short-phone", "sideways"]
    for screen in match_screens(home, one, 10):
        in_a_sheet = one.page.is_visible("dialog")
        for size in tightest if in_a_sheet else [*tightest, "phone", "tablet", "upright-tablet"]:
            found[screen, size] = faults_at(one, size)
        tightest.reverse()  # the next sheet begins at this size
    assert len(found) > 100
    assert {where: faults for where, faults in found.items() if faults} == {}


def test_every_screen_meets_wcag_and_fits_under_zoom(home, phone):
    one, found, sizes = phone(home.table), {}, ["phone", "zoomed"]
    for screen in walk(home, one, 3):
        found[screen] = one.breaches() + [fault for size in sizes for fault in faults_at(one, size)]
        sizes.reverse()
    assert len(found) > 40
    assert {screen: faults for screen, faults in found.items() if faults} == {}


def test_the_checks_can_fail(home, phone):
    home.table.begin()
    one = phone(home.table)
    one.page.locator("#dock button").evaluate("(node) => node.style.cssText = 'color: gold; font-size: 9px'")
    assert {fault.partition(":")[0] for fault in one.faults()} == {"faint", "small print"}
    assert [breach.partition(":")[0] for breach in one.breaches()] == ["color-contrast"]


FOUR = ["Ann", "Ben", "Cy", "Dee"]


def px(locator):
    return locator.evaluate("(node) => parseFloat(getComputedStyle(node).fontSize)")


@pytest.mark.parametrize("size", ["zoomed", "large-text"])
def test_at_200_percent_everything_can_be_read_and_reached(home, phone, size):
    home.table.begin(FOUR)
    one = phone(home.table, 390, 740)
    usual = px(one.tile("Dee").locator(".tag")) / 390
    assert faults_at(one, size) == []
    assert px(one.tile("Dee").locator(".tag")) / SIZES[size].width > 1.7 * usual
    one.tap(
        "Dee", "Hit 2: Dee", "Already pressed", "Somebody went out!", "Ann", "Dee", "Wild", "Done: 50 points"
    )
    one.tap("Give Ann 50 points", "Give 50 anyway")
    assert home.table.scores()["Ann"] == 50


def test_a_phone_held_sideways_and_a_tablet_in_mid_table_use_their_room(home, phone):
    home.table.begin(FOUR)
    one = phone(home.table)
    for size in ("sideways", "tablet", "upright-tablet"):
        assert faults_at(one, size) == []
        for name in FOUR:
            expect(one.tile(name)).to_be_in_viewport(ratio=1)
        players = one.page.locator("main .tiles").bounding_box()
        assert players["x"] + players["width"] > 0.95 * SIZES[size].width
        assert one.page.locator("#stage").bounding_box()["x"] < 0.05 * SIZES[size].width


# What a screen reader is given to say: new words in a live region that no open sheet shuts off.
LISTEN = """() => {
    window.spoken = [];
    new MutationObserver((changes) => {
        const elements = changes.map(({ target }) => (target.closest ? target : target.parentElement));
        const regions = new Set(elements.map((node) => node?.closest("[role=status], [aria-live]") ?? null));
        const reachable = document.querySelector("dialog[open]") ?? document;
        for (const region of regions) if (reachable.contains(region)) spoken.push(region.textContent);
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


def test_a_screen_reader_hears_each_new_instruction(home, phone):
    home.table.begin(FOUR)
    one = phone(home.table)
    one.page.evaluate(LISTEN)

    def hears(words):
        one.page.evaluate(
            "(words) => finger.until(() => spoken.some((said) => said.includes(words)), words)", words
        )
        one.page.evaluate("spoken.length = 0")

    home.table.tap("force", card="hit2", player=1)
    hears("Ben, press 2 times")
    home.press(3)
    hears("3 for Ben")
    one.tap("Menu")
    home.press(0)
    hears("Play on!")
    one.tap("Close", "Cy", "Hit 4: Cy")
    one.sheet_is_closed()
    one.page.evaluate("spoken.length = 0")  # what the sheet began to say was cut off as it closed
    hears("Cy, press 4 times")


def test_a_keyboard_is_never_left_without_a_place(home, phone):
    home.table.begin(FOUR)
    one = phone(home.table)
    for name, then in [("Menu", "#sheet-title"), ("Players", "#sheet-title"), ("Back", "#sheet-title"),
                       ("Close", "[data-control=menu]"), ("Somebody went out!", "#main")]:  # fmt: skip
        one.aim(name)
        one.button(name).press("Enter")
        expect(one.page.locator(then)).to_be_focused()


def test_each_deck_shows_a_card_that_no_other_has(home, phone):
    home.table.begin()
    one = phone(home.table)
    one.tap("Menu", "New match")
    cards = one.page.locator("[data-control=edition] .card").all_text_contents()
    assert sorted(cards) == ["Hit 1", "Hit 4", "None of these", "Trade Hands"]


def test_cards_of_the_family_s_own_fit_under_three_players(home, phone):
    home.table.begin()
    one = phone(home.table)
    for whom, title in {"everyone": "All", "others": "Others", "one": "Custom"}.items():
        home.table.tap("force", card="custom", player=0, house={"presses": 1, "whom": whom})
        one.shows(title, "main [data-control=house-card]")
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


# The width of each step's picture, as the browser has loaded it.
PICTURES = """(steps) => Promise.all(steps.map(async (step) => {
    const [, src] = getComputedStyle(step, "::before").backgroundImage.match(/"(.*)"/) ?? [];
    const image = Object.assign(new Image(), { src });
    return Boolean(src) && image.decode().then(() => image.naturalWidth > 0);
}))"""


def test_the_longest_cure_has_its_pictures_and_fits(table, phone, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    table.begin(FOUR)
    one = phone(table)
    launcher_daemon.switch_motor(False)
    launcher_daemon.fix_odds(2)
    launcher_daemon.press()
    one.shows("or no power")
    assert one.page.locator("#prompt li").evaluate_all(PICTURES) == [False, False, True, True]
    assert {size: found for size in SIZES if (found := faults_at(one, size))} == {}
