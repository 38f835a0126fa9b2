"""Walks a phone through every screen.

`python -m tests.table.screens FOLDER PLAYERS [SIZE ...]` saves a picture of each, and prints what is wrong with it.
"""

import sys
import tempfile
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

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
    const node = name === "Launcher" ? document.querySelector("[data-control=launcher]") // its label counts problems
        : await finger.button(name, "button:not([disabled])");
    await node.onclick({currentTarget: node});
}"""


def click(phone, *buttons):
    """With no finger, which is quicker."""
    for name in buttons:
        phone.page.evaluate(CLICK, name)


def sheet(phone, name, *buttons):
    click(phone, *buttons)
    yield name
    while phone.page.locator("[data-control=close]").count():
        click(phone, phone.page.inner_text("[data-control=close]"))


def walk(home, phone, players):
    """Yields the name of each screen while it is on show."""
    yield from match_screens(home, phone, players)
    yield from menu_screens(phone)


def menu_screens(phone):
    """Those that are much the same in any match."""
    doors = {
        "Menu": ("Past matches", "How to play", "The odds", "Invite a phone", "The simulator"),
        "Launcher": (
            "Volume",
            "The button",
            "Speed",
            "Lamps",
            "Our sounds",
            "Wi-Fi",
            "Keep a copy",
            "Report",
            "Switch off",
        ),
    }
    for first, names in doors.items():
        yield from sheet(phone, first.lower(), first)
        for name in names:
            yield from sheet(phone, name.lower().replace(" ", "-"), first, name)
    yield from sheet(phone, "one-sound", "Launcher", "Our sounds", "Your press was heard")


def match_screens(home, phone, players):
    table, names = home.table, NAMES[:players]
    go = partial(click, phone)
    table.begin(names, "mega")
    table.tap("force", card="hit2", player=1)
    phone.shows("Ben, press 2 times")
    yield "stack"
    go("Cancel")
    home.press(5)
    while (undo := table.online()["undo"])["label"] != "New match":
        table.tap("undo_step", step=undo["step"])
    phone.shows("nobody's")
    yield "nobodys"
    table.begin(names, "1999" if players == 10 else "2020", dealt=False)
    phone.shows("deals")
    yield "shuffle"
    yield from sheet(phone, "dealer", "Dealer")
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
    yield from sheet(phone, "penalties", "Ann")
    yield from sheet(phone, "custom", "Ann", "Custom: Ann")
    home.launcher.load(2)
    home.press(5)
    phone.shows("Out of cards")
    yield "empty"
    yield from sheet(phone, "hopper", "Reloaded")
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
    yield from sheet(phone, "last-card", "Last card hits")
    yield from sheet(phone, "keypad", "Ben", "7", "Skip", "Discard All")
    yield "counting"
    go("Ben", "Done: 57 points")
    if players > 2:
        yield from sheet(phone, "uncounted", "Give Ann 57 points")
    table.tap("score")
    phone.shows("deals")
    yield "standings"
    yield from sheet(phone, "scores", "Scores")
    yield from sheet(phone, "correct", "Scores", "Correct round 1")
    yield from sheet(phone, "new-match", "Menu", "New match")
    yield from sheet(phone, "players", "Menu", "Players")
    yield from sheet(phone, "player", "Menu", "Players", "Change Ben")
    if table.match()["winner"] is None:
        table.tap("dealt_by_hand")
        table.win_round(0, 300)
    phone.shows("Ann wins!")
    yield "winner"


class Size(NamedTuple):
    """In CSS px, as a browser leaves them to the page. Zoom makes them fewer, and `text` is its own setting."""

    width: int
    height: int
    text: int = 16
    may_scroll: bool = False
    from_a_metre: bool = False


SIZES = {
    "phone": Size(360, 640),
    "short-phone": Size(375, 553),
    "narrow-phone": Size(320, 568, may_scroll=True),
    "zoomed": Size(195, 370, may_scroll=True),
    "large-text": Size(390, 740, text=32, may_scroll=True),
    "sideways": Size(844, 340),
    "small-sideways": Size(568, 300, may_scroll=True),
    "tablet": Size(1024, 700, from_a_metre=True),
    "upright-tablet": Size(768, 1000, from_a_metre=True),
}


def save_pictures(folder, players, sizes):
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as state,
        LiveDaemon(TIRELESS, FAST) as launcher,
        closing(RunningTable(Path(state))) as table,
    ):
        table.start("--url", launcher.socket_url, network=True).online()
        phone = Phone(launch_chromium(playwright)).visit(table)
        for number, screen in enumerate(chain(["setup"], walk(Home(table, launcher), phone, players))):
            for name in sizes:
                size = SIZES[name]
                phone.resize(size.width, size.height, size.text)
                phone.page.locator("[aria-disabled]").first.wait_for(state="detached")
                phone.page.screenshot(
                    path=folder / f"{name}-{players}-{number:02}-{screen}.png", full_page=size.text == 16
                )
                for fault in phone.faults(may_scroll=size.may_scroll, from_a_metre=size.from_a_metre):
                    print(f"{name}, {screen}: {fault}")


if __name__ == "__main__":
    save_pictures(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] or SIZES)
