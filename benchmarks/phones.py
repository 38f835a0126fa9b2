"""What a person with a phone waits for, in Chromium, over a link with a delay."""

import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.delayed_link import DelayedLink
from tests.support.browser import launch_chromium

# `shown(test)` gives the time of the first change of the page after which its text passes the test.
WATCHER = """
window.shown = (test) => new Promise((done, fail) => {
  setTimeout(() => fail(new Error(`The page still says: ${document.body.innerText}`)), 15000);
  const watcher = new MutationObserver(() => {
    if (!test(document.body?.innerText ?? "")) return;
    watcher.disconnect();
    done(Date.now());
  });
  watcher.observe(document, { childList: true, subtree: true, characterData: true });
});
window.loaded = shown((text) => /Player\\s*1/.test(text)).then((at) => at - performance.timeOrigin);
"""
TAP = """async ([name, fields]) => {
  const at = Date.now();
  const reply = await fetch(`/tap/${name}`, { method: "POST", body: JSON.stringify(fields) });
  if (!reply.ok) throw new Error(await reply.text());
  return at;
}"""
EXPECT_NEWS = (
    "() => { const before = document.body.innerText; window.news = shown((text) => text !== before); }"
)


class Phone:
    """It has a cache of its own, which is empty at first."""

    def __init__(self, browser, url):
        self._url = url
        self._context = browser.new_context(viewport={"width": 390, "height": 844})
        self._context.add_init_script(WATCHER)
        self.page = self._context.new_page()

    def load(self):
        """Return the seconds from asking for the page until it shows the match."""
        self.page.goto("about:blank")
        self.page.goto(self._url, wait_until="commit")
        return self.page.evaluate("loaded") / 1000

    def close(self):
        self._context.close()


@contextmanager
def phones_at(url):
    """Yield a function that makes one."""
    with DelayedLink(url) as link, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        yield lambda: Phone(browser, link.url)


def load_times(new_phone, rounds):
    """Of first loads, and of later ones."""
    first, later = [], []
    for _ in range(rounds):
        phone = new_phone()
        first.append(phone.load())
        time.sleep(0.3)
        later.append(phone.load())
        phone.close()
    return first, later


def tap_times(new_phone, pages, rounds):
    """One phone ends the round and takes that back, and the other watches. `pages` has the match in play."""
    tapper, watcher, times = new_phone(), new_phone(), []
    for phone in (tapper, watcher):
        phone.load()
    for number in range(2 * rounds):
        tap = ("undo_step", {"step": pages.state()["undo"]["step"]}) if number % 2 else ("end_round", {})
        time.sleep(0.4)
        watcher.page.evaluate(EXPECT_NEWS)
        tapped = tapper.page.evaluate(TAP, tap)
        times.append((watcher.page.evaluate("news") - tapped) / 1000)
    for phone in (tapper, watcher):
        phone.close()
    return times
