"""Walks a phone through every screen. `python -m tests.table.screens FOLDER` saves a picture of each."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from launcher.testing import LiveDaemon
from tests.support.browser import launch_chromium
from tests.table.conftest import FAST, TIRELESS, Home
from tests.table.phone import Phone
from tests.table.running_table import RunningTable

NAMES = [
    "Ann",
    "Ben",
    "Grandma Rose",
    "Dee",
    "Grandma Ruth",
    "Maximiliana Rosewood",
    "Gus",
    "Hal",
    "Ivy",
    "Jo",
]
# It does not wait out the pause that follows another phone's tap.
CLICK = """async (name) => {
    const node = await finger.button(name, "button:not([disabled])");
    await node.onclick({currentTarget: node});
}"""


def walk(home, phone, players):
    """Yields the name of each screen while it is on show. It clicks with no finger, which is quicker."""
    table, page, names = home.table, phone.page, NAMES[:players]

    def go(*buttons):
        for name in buttons:
            page.evaluate(CLICK, name)

    def sheet(name, *buttons):
        go(*buttons)
        yield name
        while page.locator("[data-control=close]").count():
            go(page.inner_text("[data-control=close]"))

    table.begin(names, "1999" if players == 10 else "2020", dealt=False)
    phone.shows("deals")
    yield "shuffle"
    yield from sheet("dealer", "Dealer")
    go("Deal")
    phone.shows("Ann, press for 7")
    yield "deal"
    go("Pause")
    phone.shows("Ann is due 7")
    yield "paused"
    go("We dealt by hand")
    for winner, points in ((0, 187), (1, 96), (2, 312) if players > 2 else (1, 20)):
        table.win_round(winner, points)
        table.tap("dealt_by_hand")
    phone.shows("Round 4", "main")
    phone.shows("Play on!")
    yield "play"
    table.tap("force", card="allhit" if players == 10 else "hit4", player=0 if players == 10 else 1)
    home.press(0, 6)
    phone.shows("6 for", "#flight")
    yield "owed"
    yield from sheet("penalties", "Ann")
    yield from sheet("custom", "Ann", "Custom: Ann")
    home.launcher.load(2)
    home.press(5)
    phone.shows("Out of cards")
    yield "empty"
    yield from sheet("hopper", "Reloaded")
    go("Reloaded", "Skip the count")
    phone.shows("is due 3")
    yield "due"
    home.launcher.jam(after=0)
    phone.shows("The next press")
    home.launcher.press()
    phone.shows("A card is stuck")
    phone.shows("0 cards", "#flight")
    yield "jam"
    go("It's clear now")
    phone.shows("is due 3")
    yield "lost-count"
    go("No more needed", "Cancel", "Somebody went out!")
    yield "who"
    go("Ann")
    yield "hands"
    yield from sheet("last-card", "Last card hits")
    yield from sheet("keypad", "Ben", "7", "Skip", "Discard All")
    yield "counting"
    go("Ben", "Done: 57 points")
    if players > 2:
        yield from sheet("uncounted", "Give Ann 57 points")
    table.tap("score")
    phone.shows("deals")
    yield "standings"
    yield from sheet("scores", "Scores")
    yield from sheet("correct", "Scores", "Correct round 1")
    yield from sheet("menu", "Menu")
    for name in ("Players", "How to play", "The odds", "Invite a phone", "The simulator", "New match"):
        yield from sheet(name.lower().replace(" ", "-"), "Menu", name)
    yield from sheet("player", "Menu", "Players", "Change Ben")
    if table.match()["winner"] is None:
        table.tap("dealt_by_hand")
        table.win_round(0, 300)
    phone.shows("Ann wins!")
    yield "winner"


def save_pictures(folder):
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as state,
        LiveDaemon(TIRELESS, FAST) as launcher,
        closing(RunningTable(Path(state))) as table,
    ):
        table.start("--url", launcher.socket_url).online()
        browser = launch_chromium(playwright)
        Phone(browser).visit(table).page.screenshot(path=folder / "360x640-setup.png")
        for width, height, players in [(360, 640, 2), (360, 640, 10), (375, 553, 10), (390, 740, 3)]:
            phone = Phone(browser, scale=2 if players == 3 else 1).visit(table, width, height)
            for number, screen in enumerate(walk(Home(table, launcher), phone, players)):
                phone.page.locator("[aria-disabled]").first.wait_for(state="detached")
                phone.page.screenshot(path=folder / f"{width}x{height}-{players}-{number:02}-{screen}.png")
            phone.page.context.close()


if __name__ == "__main__":
    save_pictures(Path(sys.argv[1]))
