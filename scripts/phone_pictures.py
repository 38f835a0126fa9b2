"""Films the real table page on a simulated launcher, for the README and the manual.

Run `python -m scripts.phone_pictures` after `make test`, which installs Chromium and ffmpeg. The film is in real
time, so use a quiet computer. The script chooses what each press throws, and adds the ring that marks a tap.
"""

import subprocess
import tempfile
import time
from base64 import b64decode
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import sync_playwright

from launcher.testing import LiveDaemon, Mechanism
from tests.support.browser import launch_chromium
from tests.table.phone import Phone
from tests.table.running_table import RunningTable

FOLDER = Path(__file__).parents[1] / "docs/pictures"
NAMES = ["Ann", "Ben", "Gran"]
CONFIG = {"button": {"mode": "game", "suspense": 0.6}}
WIDTH, HEIGHT = 360, 660
RING = """([x, y]) => {
    const ring = document.documentElement.appendChild(document.createElement("div"));
    ring.style.cssText = `position: fixed; z-index: 99; left: ${x - 32}px; top: ${y - 32}px; width: 64px; height: 64px;
        box-sizing: border-box; border: 5px solid white; border-radius: 50%; box-shadow: 0 0 0 3px #222;
        pointer-events: none`;
    setTimeout(() => ring.remove(), 450);
}"""


def ffmpeg(*arguments, given=None):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], input=given, check=True)


def with_colours(count):
    """A filter that keeps a picture small."""
    return f"split[a][b];[a]palettegen={count}:stats_mode=full[p];[b][p]paletteuse=dither=none"


@contextmanager
def filming(phone, scratch):
    frames = []

    def keep(frame):
        frames.append((frame["metadata"]["timestamp"], b64decode(frame["data"])))
        phone.devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    phone.devtools.on("Page.screencastFrame", keep)
    phone.devtools.send("Page.startScreencast", {"format": "png", "maxWidth": WIDTH, "maxHeight": HEIGHT})
    yield
    phone.devtools.send("Page.stopScreencast")
    playlist = []
    for number, ((start, picture), (end, _)) in enumerate(pairwise([*sorted(frames), (time.time(), None)])):
        (scratch / f"{number}.png").write_bytes(picture)
        playlist.append(f"file {number}.png\nduration {end - start:.3f}\n")
    (scratch / "film.txt").write_text("".join(playlist) + f"file {number}.png\n")
    ffmpeg(
        "-f", "concat", "-i", scratch / "film.txt", "-vf", f"fps=10,{with_colours(96)}", FOLDER / "demo.gif"
    )


def photograph(phone, name):
    phone.page.wait_for_timeout(1200)
    ffmpeg("-i", "-", "-vf", with_colours(128), FOLDER / f"phone-{name}.png", given=phone.page.screenshot())


def tap_visibly(phone, name, then_wait):
    spot = phone.aim(name)
    phone.page.evaluate(RING, spot)
    phone.page.wait_for_timeout(300)
    phone.page.touchscreen.tap(*spot)
    phone.page.wait_for_timeout(1000 * then_wait)


def play(phone, table, launcher, scratch):
    def press(until):
        launcher.press()
        phone.shows(until)

    for number, name in enumerate(NAMES[:2], 1):
        phone.type(f"Player {number}", name)
    photograph(phone, "start")
    table.begin(NAMES, dealt=False)
    phone.tap("Deal")
    table.armed(4)
    press("Ben, press")
    photograph(phone, "deal")
    phone.tap("We dealt by hand")
    for winner, points in ((0, 87), (2, 142), (1, 46)):
        table.win_round(winner, points)
        table.tap("dealt_by_hand")
    phone.reload().shows("Play on!")

    launcher.fix_odds(0, 6, 3, 5)
    phone.page.emulate_media(reduced_motion="no-preference")
    with filming(phone, scratch):
        phone.page.wait_for_timeout(1000)
        tap_visibly(phone, "Hit 2: Ben", 1.5)
        tap_visibly(phone, "Press", 1.7)
        tap_visibly(phone, "Press", 2.8)
    phone.page.emulate_media(reduced_motion="reduce")

    phone.tap("Hit 2: Ann")
    phone.shows("Ann, press")
    press("once more")
    photograph(phone, "hit")
    launcher.jam(after=2)
    press("stuck")
    photograph(phone, "jam")
    launcher.clear_jam()
    phone.shows("is due")
    phone.tap("No more needed", "Somebody went out!")
    photograph(phone, "went-out")
    phone.tap("Gran", "Ben", "7", "Skip")
    photograph(phone, "count")
    phone.tap("Done: 27 points")
    table.tap("type_points", player=0, points=61, was=0)
    table.tap("score")
    photograph(phone, "scores")
    phone.page.click("[data-control=launcher]")
    photograph(phone, "launcher")


def main():
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as scratch,
        LiveDaemon(CONFIG, Mechanism(speed=8)) as launcher,
        closing(RunningTable(Path(scratch))) as table,
    ):
        table.start("--url", launcher.socket_url).online()
        phone = Phone(launch_chromium(playwright), scale=1.5).visit(table, WIDTH, HEIGHT)
        play(phone, table, launcher, Path(scratch))


if __name__ == "__main__":
    main()
