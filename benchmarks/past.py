"""`python -m benchmarks.past`: what a thousand past matches cost, through the real command and Chromium."""

import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median

from playwright.sync_api import sync_playwright

from launcher.table.match.past import PastMatch, PastMatches, Result
from launcher.table.match.store.match_file import MatchFile
from launcher.testing import LiveDaemon
from tests.support.browser import launch_chromium
from tests.table.phone import Phone
from tests.table.running_table import RunningTable

TRIALS = 20
NAMES = [f"Player {number}" for number in range(200)]
OPEN_THE_SCREEN = """async () => {
    const click = async (name) => {
        const node = await finger.button(name, "button");
        node.onclick({currentTarget: node});
    };
    await click("Menu");
    const began = performance.now();
    await click("Past matches");
    await finger.until(() => document.querySelector(".past li"), "list");
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    const seconds = (performance.now() - began) / 1000;
    await click("Back");
    await click("Close");
    await new Promise((done) => setTimeout(done, 200)); // for the browser's history to follow
    return seconds;
}"""


def save(folder, count):
    """Matches of ten players, drawn from 200 names."""
    dice = Random(count)
    results = (
        Result(dice.sample(NAMES, 10), [510, *dice.choices(range(500), k=9)], 10, 0, 9, "2020")
        for _ in range(count)
    )
    with closing(MatchFile(folder)) as file:
        match, notes = file.load()
        file.past = PastMatches(PastMatch(n, one, date="2027-01-02") for n, one in enumerate(results, 1))
        file.past.begin_file([])
        file.note(match, notes)
        file.write()


def measure(folder, count, browser):
    seconds = {}

    def timed(name, work, *arguments, **fields):
        began = time.perf_counter()
        work(*arguments, **fields)
        seconds.setdefault(name, []).append(time.perf_counter() - began)

    save(folder / "table", count)
    for _ in range(5):
        with closing(MatchFile(folder / "table")) as file:
            timed("Reading the file, at start", file.load)
    with LiveDaemon() as launcher, closing(RunningTable(folder)) as table:
        table.start("--url", launcher.socket_url).online()
        for _ in range(TRIALS):
            table.begin(NAMES[:10])
            timed("An ordinary tap", table.tap, "end_round")
            table.tap("went_out", player=0)
            table.tap("type_points", player=1, points=500, was=0)
            timed("The tap that wins", table.tap, "score")
            timed("`GET /state`, just after it", table.request, "/state")
            timed("`GET /past`, just after it", table.request, "/past")
            timed("Removing a match", table.tap, "remove_past", number=1)
            table.tap("restore_past", number=1)
            timed("Undo of the win", table.tap, "undo_step", step=table.when(bool)["undo"]["step"])
        page = Phone(browser).visit(table).page
        seconds["Opening the screen"] = [page.evaluate(OPEN_THE_SCREEN) for _ in range(TRIALS)]
        page.close()
    return {name: median(samples) for name, samples in seconds.items()}


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        few, many = (measure(Path(folder, str(count)), count, browser) for count in (10, 1000))
    print("| Median | 10 past matches | 1,000 |\n|---|---|---|")
    for name in few:
        print(f"| {name} | {few[name] * 1000:.1f} ms | {many[name] * 1000:.1f} ms |")


if __name__ == "__main__":
    main()
