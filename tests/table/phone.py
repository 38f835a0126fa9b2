"""A Chromium page at phone size, worked as a person would."""

from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support import npm
from tests.table import stopped_clock

FINGER = Path(__file__).with_name("finger.js")
SCREEN_FAULTS = Path(__file__).with_name("screen_faults.js")
AXE = Path(__file__).parents[1] / "support/axe"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


class Phone:
    def __init__(self, browser, scale=1):
        context = browser.new_context(
            is_mobile=True, has_touch=True, device_scale_factor=scale, reduced_motion="reduce"
        )
        self.page = page = context.new_page()
        self.complaints, self.worked, self.clock = [], set(), None
        self.devtools, self.text_size = context.new_cdp_session(page), 16
        complain = self.complaints.append
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: complain(error))
        page.on("console", lambda line: "Content Security" in line.text and complain(line.text))
        page.on("request", lambda sent: urlsplit(sent.url).hostname != "127.0.0.1" and complain(sent))
        page.add_init_script(path=FINGER)
        page.add_init_script(path=SCREEN_FAULTS)
        page.add_init_script(path=stopped_clock.IN_THE_PAGE)

    def visit(self, table, width=360, height=640, url=None):
        self.clock = table.clock
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.evaluate("(name) => window.name = name", "stopped clock" if self.clock else "")
        self.page.goto(url or table.url)
        if self.clock:
            self.clock.pages.append(self.page)
        return self._loaded()

    def reload(self):
        self.page.reload()
        return self._loaded()

    def resize(self, width, height, text_size=16):
        """`text_size` is the browser's own setting."""
        self._set_text_size(text_size)
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def _set_text_size(self, px):
        if px != self.text_size:
            self.devtools.send("Page.setFontSizes", {"fontSizes": {"standard": px}})
            self.text_size = px

    def faults(self, *, may_scroll=False, from_a_metre=False):
        """What is wrong with the layout of the screen on show."""
        return self.page.evaluate("screenFaults", {"mayScroll": may_scroll, "fromAMetre": from_a_metre})

    def breaches(self):
        """What axe-core finds on the screen on show, against WCAG 2.2 AA."""
        if not self.page.evaluate("'axe' in window"):
            npm.install(AXE)
            self.page.evaluate((AXE / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8") + "; 0")
        return self.page.evaluate(
            """async (runOnly) => (await axe.run({ runOnly, resultTypes: ["violations"], preload: false })).violations
                .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))""",
            WCAG_22_AA,
        )

    def _loaded(self):
        self.page.evaluate("finger.until(() => !document.body.textContent.includes('Looking for'), 'table')")
        return self

    def put_away(self):
        """Make it as good as new."""
        self.page.unroute_all()
        self._set_text_size(16)
        self.page.context.set_offline(False)
        self.page.context.clear_cookies()
        if self.clock:
            self.clock.pages.remove(self.page)
        if self.page.url.startswith("http"):  # a test that failed may have left it with no storage
            self.page.evaluate(
                "localStorage.clear(); sessionStorage.clear(); Storage.prototype.setItem = null"
            )
        self.page.goto("about:blank")
        self.complaints.clear()
        self.worked.clear()

    def _finger(self, action, *arguments):
        return self.page.evaluate("([action, values]) => finger[action](...values)", [action, arguments])

    def aim(self, name):
        """Where a button is."""
        if self.clock:
            x, y, control, seconds = self._finger("reach", name)
            self.clock.advance(seconds, ahead=self.page)
        else:
            x, y, control = self._finger("aim", name)
        self.worked.add(control)
        return x, y

    def tap(self, *names, wait=True):
        for name in names:
            self.page.touchscreen.tap(*self.aim(name))
            if wait:
                self.settle()

    def tap_at(self, spot, *, wait=True):
        """Tap whatever is at the spot now, and not what was there when the finger set off."""
        self._finger("tapAt", *spot, 1)
        if wait:
            self.settle()

    def double_tap(self, name, gap=0.08):
        """With a gap, the page has changed by the second tap. With none, the table has yet to answer."""
        spot = self.aim(name)
        if gap:
            self.tap_at(spot)
            self.clock.advance(gap)
        self._finger("tapAt", *spot, 1 if gap else 2)
        self.settle()

    def catch_up(self):
        self._finger("catchUp")

    def settle(self):
        """Wait until every tap has been answered."""
        self._finger("settle")

    def word(self):
        return self._finger("word")

    def type(self, label, text, *, enter=False):
        box = self.page.get_by_label(label, exact=True)
        self.worked.add(box.get_attribute("data-control"))
        box.fill(text)
        if enter:
            box.press("Enter")
            self.settle()

    def shows(self, text, part="#prompt"):
        self._finger("shows", text, part)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tile(self, name):
        return self.page.locator(f'main [data-player="{name}"]')

    def sheet_is_closed(self):
        expect(self.page.locator("dialog")).to_be_hidden()

    def link(self, *, up):
        self.page.context.set_offline(not up)
        self.page.evaluate("(up) => finger.until(() => document.body.matches('.lost') !== up, 'change')", up)


def together(name, first, second, gap, other=None):
    """Two people reach for a button, or the second for an `other`, `gap` seconds apart. Under 0.1 s, they race."""
    spots = [first.aim(name), second.aim(other or name)]
    first.tap_at(spots[0], wait=gap >= 0.1)
    if gap >= 0.1:
        second.catch_up()
    first.clock.advance(gap)
    second.tap_at(spots[1])
    first.settle()
