"""One match in WebKit, the engine of every iPhone browser. `make test-webkit` runs it; `make test` does not."""

import json
import os
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from launcher.protocol.cues import Cue, CueName
from launcher.sounds.builtin import builtin_sound
from launcher.sounds.sound import RATE
from tests.support.waiting import eventually
from tests.table.match.test_launcher import LISTEN
from tests.table.phone import FINGER, SCREEN_FAULTS

ENTER = "\ue007"  # as WebDriver spells it
WATCH = """window.complaints = [];
for (const name of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(name, (e) => complaints.push(`${name} ${e.message ?? e.reason ?? e.blockedURI}`));"""


class WebKit:
    """As much of WebDriver as a match needs."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/session"
        browser = next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
        options = {"webkitgtk:browserOptions": {"binary": str(browser), "args": ["--automation"]}}
        self.url += "/" + self.ask("", capabilities={"alwaysMatch": options})["sessionId"]

    def ask(self, path, **body):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(self.url + path, json.dumps(body).encode(), timeout=60) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def run(self, script, *arguments):
        return self.ask("/execute/sync", script=script, args=arguments)

    def tap(self, *names):
        for name in names:
            x, y, _ = self.run("return finger.aim(arguments[0])", name)
            moves = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
            moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
            self.ask("/actions", actions=[{"type": "pointer", "id": "finger", "actions": moves}])
            self.run("return finger.settle()")

    def type(self, label, text):
        (box,) = self.ask("/element", using="css selector", value=f'[aria-label="{label}"]').values()
        self.ask(f"/element/{box}/value", text=text)

    def shows(self, text, part="#prompt"):
        self.run("return finger.shows(...arguments)", text, part)
        assert self.run("return screenFaults()") == []

    def resize(self, width, height, room):
        """The window's size, of which its toolbar takes some."""
        self.ask("/window/rect", width=width, height=height)
        self.run(
            "return finger.until(() => document.documentElement.dataset.room === arguments[0], arguments[0])",
            room,
        )


@pytest.fixture
def webkit():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    driver = subprocess.Popen(command, start_new_session=True)

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        eventually(listening)
        yield WebKit(port)
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        driver.wait()


def test_a_match_in_webkit(table, launcher_daemon, webkit):
    table.start("--url", launcher_daemon.socket_url, network=True).online()
    webkit.ask("/window/rect", width=375, height=680)
    webkit.ask("/url", url=table.url)
    webkit.run(FINGER.read_text() + SCREEN_FAULTS.read_text() + WATCH + LISTEN)
    webkit.shows("Game night!")
    for seat, name in enumerate(["Ann", "Ben"], 1):
        webkit.type(f"Player {seat}", name + ENTER)
    webkit.tap("Start the match", "Menu", "♪ Sound: off", "Close", "Deal")
    for headline in ("Ann, press for 7 cards", "Ben, press for 7 cards", "Press for the first card"):
        webkit.shows(headline)
        launcher_daemon.press()
    webkit.shows("Play on!")
    webkit.tap("Hit 2: Ben")
    launcher_daemon.fix_odds(0, 3)
    for headline in ("Ben, press 2 times", "Ben, press once more"):
        webkit.shows(headline)
        launcher_daemon.press()
    webkit.shows("3 for Ben", "#flight")
    webkit.resize(844, 390, "sideways tall")
    webkit.tap("Somebody went out!", "Ann", "Ben")
    webkit.type("Points", "45")
    for text, part in [("45", "main"), ("Who went out?", "#prompt"), ("Play on!", "#prompt")]:
        webkit.ask("/back")
        webkit.shows(text, part)
    webkit.resize(1024, 750, "sideways tall large")
    webkit.tap("Somebody went out!", "Ann", "Ben", "Skip")
    webkit.shows("Done: 65 points", "dialog")
    webkit.tap(
        "Done: 65 points",
        "Give Ann 65 points",
        "Undo: 65 points for Ann",
        "Redo: 65 points for Ann",
        "Scores",
    )
    webkit.run("history.back()")
    webkit.tap("We dealt by hand", "Somebody went out!", "Ann", "Ben")
    webkit.type("Points", "435" + ENTER)
    webkit.tap("Give Ann 435 points")
    webkit.shows("Ann wins!")
    assert (table.scores(), launcher_daemon.cards_out) == ({"Ann": 500, "Ben": 0}, 18)
    assert webkit.run("return complaints") == []
    fanfare = pytest.approx(len(builtin_sound(Cue(CueName.WINNER))) / RATE, abs=0.005)
    eventually(lambda: fanfare in webkit.run("return heard"))
