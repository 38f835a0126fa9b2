"""Every control works. In Chromium, against the real command."""

import re

from playwright.sync_api import expect

from launcher.table.web.page_files import STATIC
from tests.support.waiting import eventually

MARKUP = "<img src=x>&amp;"
SCRIPTS = {path.name: path.read_text() for path in STATIC.glob("*.js")}
WORKED_ELSEWHERE = {"code.js", "past.js", "stack.js"}  # in test_launcher_screen.py and test_past_and_stack.py


def test_controls_are_made_in_one_place_and_named():
    """Or the next test could not know of them."""
    others = {name: text for name, text in SCRIPTS.items() if name != "controls.js"}
    for name, text in others.items():
        assert not re.search(
            r'h\("(a|button|details|form|input|select|textarea)\b|\bon(click|submit)\b', text
        ), name
        assert not re.search(r'\b(button|field|choice)\((?!"[a-z-]+",)', text), name
    assert not re.search(
        r"<(a|button|details|form|input|select|textarea)\b", (STATIC / "index.html").read_text()
    )


def test_every_control_works(table, phone, launcher_daemon):
    one = phone(table.start("--url", launcher_daemon.socket_url, network=True, stopped_clock=True))
    assert "token" not in one.page.url
    table.online()

    def tap(buttons, shown, part="#prompt"):
        for name in buttons.split(" > "):
            one.tap_at(one.aim(name))  # quicker than a touch that goes through the browser
        one.shows(shown, part)

    for seat, name in enumerate(["Ann", "ann", MARKUP], 1):
        one.type(f"Player {seat}", name)
    tap("1999 > All but its player > Start the match", "Two players are called", "#toast")
    one.type("Player 2", "Ben")
    expect(one.page.locator("#toast")).to_be_hidden()
    one.reload()
    tap("Start the match", f"{MARKUP} deals")
    assert one.page.locator("main img, #prompt img").count() == 0
    tap("Dealer > Ben", "Ben deals")

    tap("Menu > Players", "In their seats", "dialog")
    one.tap(f"Change {MARKUP}")
    one.type("Name", "Cy")
    tap("Rename > Move Cy up", "Ann✎↑↓CCy✎↑↓BBen", "dialog")
    tap("Move Ann down", "Cy✎↑↓AAnn✎↑↓BBen", "dialog")
    one.type("New player", "Dee")
    tap("Add > Change Dee > Dee leaves the table", "Dee is back", "dialog")
    tap("Dee is back", "Dee✎", "dialog")
    tap("Back > How to play", "Trade Hands, 30 points: swaps hands", "dialog")
    tap("Back > Invite a phone", "point the camera", "dialog")
    eventually(lambda: one.page.locator("img.code").evaluate("image => image.naturalWidth"))
    tap("Back > ♪ Sound: off", "Sound: on", "dialog")
    tap("♪ Sound: on > The odds > wild", "Fires rarely", "dialog")
    tap("Back > The simulator > Jam it > Deal > Deal again", "Ben deals")

    tap("Deal", "Dee, press for 7 cards")
    tap("Pause", "Dee is due 7 cards")
    table.when(lambda state: state["launcher"]["state"] == "ready")
    tap("Fewer > Fewer > More > Throw 6", "Dee is due 6 more cardsThe next press")
    tap("Menu > The simulator > Jam it > Press", "A card is stuck")
    tap("It's clear now", "Dee is due")
    tap("No more needed", "Cy, press for 7 cards")
    tap("Pause > Fewer > Fewer > Fewer > Fewer > Fewer > Fewer > Throw 1", "The next press throws them")
    tap("Press", "Ann, press for 7 cards")
    tap("Undo: Throw 1 for Cy", "Cy is due 6 more cardsThe next press")
    tap("Press", "Ann, press for 7 cards")
    tap("Redo: Throw 1 for Cy", "Count Cy's cards")
    tap("Somebody takes them > Ann", "Ann is due 1 more card")
    tap(
        "Undo: Keep 6 cards for Ann > Somebody takes them > They are extra: keep them in play",
        "Ann, press for 7",
    )
    tap("Undo: Keep 6 cards > Put back", "Ann, press for 7 cards")
    while table.online()["undo"]["label"] != "The deal":
        table.tap("undo_step", step=table.online()["undo"]["step"])
    tap("Undo: The deal", "Cards have already flown for Cy")
    tap("We gathered them in > Deal", "Dee, press for 7 cards")
    tap("Menu > Deal again", "Ben deals")
    tap("We dealt by hand", "Hopper: 83 cards", "#answers")

    tap("Odds: wild > gentle > Close", "Odds: gentle", "#answers")
    one.tap("Hopper: 83 cards")
    one.type("Cards in the hopper now", "60")
    tap("Set the gauge", "Hopper: 60 cards", "#answers")
    one.tap("Menu", "We reloaded")
    one.type("Cards in the hopper now", "50", enter=True)
    one.shows("Hopper: 50 cards", "#answers")
    launcher_daemon.fix_odds(0)
    one.tap("Menu", "The simulator", "Hold the button")
    tap("Menu > The simulator > Open the lid", "The lid is open")
    tap("Close the lid", "Play on!")
    tap("Menu > The simulator > Reload and unjam", "Hopper: 112 cards", "#answers")
    launcher_daemon.load(0)
    launcher_daemon.fix_odds(2)
    tap("Press", "Out of cards")
    tap("Reloaded > Skip the count", "Whoever pressed is due 2 cards")
    one.shows("The next press throws them")
    tap("Press", "Play on!")

    tap("Ann > All Hit: Ann", "Ben, press onceAll Hit, going left")
    tap("Other way", "Cy, press onceAll Hit, going right")
    tap("Already pressed", "Dee, press once")
    tap("Cancel", "Play on!")
    tap("Ben > Custom: Ben > Everyone > Play it", "Dee, press once")
    tap("Undo: Custom by Ben", "Play on!")
    tap("Redo: Custom by Ben", "Dee, press once")
    tap("Cy > All 1: Cy", "owes 2", 'main [data-player="Cy"]')
    assert len(table.owed()) == 8
    one.tap("Cy")
    one.double_tap("Hit-Fire: Cy", gap=0)
    tap("It's another one", "owes 4+", 'main [data-player="Cy"]')
    tap("Menu > Deal again > We dealt by hand", "Play on!")

    tap("Somebody went out!", "Who went out?")
    tap("Back to the game", "Play on!")
    tap("Somebody went out! > Ben > Ben > Ann", "went out", 'main [data-player="Ann"]')
    tap("Last card hits > Dee > Hit 2: Dee", "Dee, press 2 times")
    tap("Already pressed > Ben > Wild > 9 > Take back 9", "Done: 50 points", "dialog")
    one.type("Points", "400")
    tap("Done: 450 points > Give Ann 450 points", "No cards are counted for Cy, Dee", "dialog")
    one.tap("Count them")
    one.sheet_is_closed()
    tap("Give Ann 450 points > Give 450 anyway", "+450", 'main [data-player="Ann"]')
    table.tap("dealt_by_hand")
    one.shows("Round 2", "main")
    tap("Scores > Correct round 1 > Cy > Wild > Done: 50 points > Back > Close", "Ann wins!")
    tap(
        "Play again > Close > Menu > Past matches > Back > New match > Start the match > We dealt by hand",
        "Round 1 · 1999 deck",
        "main",
    )

    stranger = phone(table, url=table.url.partition("?")[0])
    stranger.shows("This phone is not in yet")
    assert not stranger.breaches()
    # Which of the two it says depends on how long this computer has been on.
    expect(stranger.page.locator("#prompt")).to_contain_text(re.compile("[Ss]can the (table's|printed) code"))
    assert "Ann" not in stranger.page.inner_text("body")

    table.kill()
    one.shows("Looking for the table")
    table.start("--url", f"unix://{table.folder}/none.sock", network=True, stopped_clock=True)
    one.shows("The launcher is not answering")
    tap("Play on without it", "Play on!")

    named = re.findall(
        r'\b(?:button|field|choice)\("([a-z-]+)"',
        "".join(SCRIPTS[name] for name in SCRIPTS.keys() - WORKED_ELSEWHERE),
    )
    assert one.worked == set(named), "Work each new control in this test."


def test_the_gauge_of_a_real_launcher_is_set_from_the_page(table, phone, site):
    site.on_outside_pins()
    site.start()
    table.start("--url", site.url).online()
    table.begin()
    one = phone(table)
    one.tap("Hopper: 90 cards")
    one.type("Cards in the hopper now", "4.5", enter=True)
    one.shows("in digits", "#toast")
    one.type("Cards in the hopper now", "60")
    one.tap("Set the gauge")
    one.sheet_is_closed()
    assert site.status()["remaining"] == 60
    expect(one.button("Press")).to_have_count(0)
