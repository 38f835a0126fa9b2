"""The Launcher screen, worked as a parent would: in Chromium at a phone's size, against the real commands."""

import json
import os
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from launcher import __version__
from launcher.client import Launcher, LauncherError
from launcher.sounds.library import MAX_BYTES
from launcher.table import invite
from launcher.table.box.trial_throw import CARDS
from launcher.table.web.page_files import STATIC
from tests.support.audio import tone_file
from tests.support.speaker import Speaker, seconds_of
from tests.support.waiting import eventually
from tests.table.stand_in_logind import StandInLogind
from tests.table.web.test_joining import Box

# Wi-Fi needs a service of its own, and is tested with that.
SCRIPTS = "".join(path.read_text() for path in STATIC.glob("launcher-screen/*.js") if path.stem != "wifi")
HEAR_SOUNDS = """() => {
    const start = AudioBufferSourceNode.prototype.start;
    window.heard = [];
    AudioBufferSourceNode.prototype.start = function () { heard.push(this.buffer.duration); start.call(this); };
}"""


@pytest.fixture(autouse=True, scope="module")
def logind(tmp_path_factory):
    """No table here can reach the real one, not even the table that the tests share."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield StandInLogind(tmp_path_factory.mktemp("logind"), monkeypatch)


class Parent:
    """A phone on which each screen is checked as it is read. With SCREENS=FOLDER, it is also given to axe and saved."""

    def __init__(self, phone):
        self.phone, self.page = phone, phone.page

    def tap(self, buttons, shown=None, part="dialog"):
        self.phone.tap(*buttons.split(" > "))
        if shown:
            self.reads(shown, part)

    def reads(self, text, part="dialog"):
        self.phone.shows(text, part)
        if folder := os.environ.get("SCREENS"):
            self.page.screenshot(path=Path(folder, re.sub(r"\W+", "-", text)[:40] + ".png"))
            assert self.phone.breaches() == [], text
        assert self.phone.faults() == [], text

    def picks(self, button, file):
        with self.page.expect_file_chooser() as chooser:
            self.tap(button)
        chooser.value.set_files(file)

    def adds(self, file, word):
        self.picks("Add a recording", file)
        self.reads(word, "#toast")
        self.phone.word()


def test_a_parent_does_everything_and_finds_it_so_after_both_services_restart(
    table, phone, site, logind, tmp_path
):
    def start():
        site.start()
        table.start("--config", site.config, network=True, stopped_clock=True).online()

    def press():
        world.do(lambda sim: sim.press())

    (tmp_path / "ours").mkdir()
    speaker = Speaker(site, pack=tmp_path / "ours")
    sound = "[sound]" + site.config.read_text().partition("[sound]")[2]
    world = site.on_outside_pins(f"[motor]\nspeed = 0.9\n{sound}")
    start()
    speaker.start()
    me = Parent(phone(table, 320, 568))
    me.reads("Game night!", "#prompt")
    me.tap("Launcher", "All is wellBatteries: known after a few throws")

    me.tap("Test throw", f"Press the button for {CARDS} cards")
    me.tap("Cancel the test", "It was cancelled")
    me.tap("Test again", "Press the button for")
    assert not world.started_since(0)
    press()
    me.reads(f"{CARDS} cards came out")
    assert world.cards_out == CARDS
    me.tap(f"I put {CARDS} cards back")

    me.tap("Back > Lamps", "While this is on the screen, the button throws nothing")
    me.reads("Switch the motor off")
    press()
    me.reads("Button: up✓ It works")
    world.do(lambda sim: sim.set("lid", True))
    me.reads("Lid: open")
    world.do(lambda sim: sim.set("lid", False))
    me.reads("Lid: closed")
    me.tap("Back")
    eventually(lambda: not site.status()["claimed"])
    assert world.cards_out == CARDS

    me.reads("Sounds play on the speaker")
    assert me.page.locator("meter").evaluate("gauge => gauge.value") > 0.85
    me.tap("Our sounds", "What it says")
    me.tap("Your press was heard", "A recording may last 10 seconds, and its file may have 25 MB")
    me.adds(tone_file(tmp_path / "first.wav", 500, 0.5), "Added. It plays on the speaker")
    me.reads("first0.5 seconds")
    second = tone_file(tmp_path / "second.wav", 1700, 0.3).read_bytes()
    me.adds({"name": "../../jam.wav", "mimeType": "audio/wav", "buffer": second}, "Added")
    me.reads("../../jam0.3 seconds")
    me.tap("Change ../../jam", "Its name")
    me.phone.type("Its name, in up to 50 letters", "<b>Grandpa</b>")
    me.tap("Save the name", "<b>Grandpa</b>0.3 seconds")
    me.page.evaluate(HEAR_SOUNDS)
    me.tap("Listen to <b>Grandpa</b>")
    me.page.evaluate("finger.until(() => heard.some((seconds) => Math.abs(seconds - 0.3) < 0.05), 'sound')")
    me.tap("Change first > Remove", "can't be undone")
    me.tap("Keep it > Remove > Remove it", "your own▶ Listen<b>Grandpa</b>0.3 seconds")
    assert [path.name.split()[0] for path in (tmp_path / "ours").iterdir()] == ["press"]
    me.tap("Back > Back > Lamps", "the button throws nothing.")
    speaker.forget()
    eventually(lambda: press() or seconds_of(1700, speaker.until_silent()))

    me.tap("Back > Volume > 40", "The speaker is at 40%")
    me.tap("Back > The odds > gentle", "never more than 4 cards")
    expect(me.page.locator(".bars > div")).to_have_count(4)
    me.tap("Back > The button > game", "Hold the button for two seconds")
    me.tap("Back > Speed", "three times the charge")
    assert me.page.locator("[data-control=speed]").all_inner_texts() == ["90%", "80%", "70%"]
    me.tap("80%", "The motor is at 80%")
    me.tap("Test throw", "Press the button for")
    me.tap("Back")
    eventually(lambda: site.status()["state"] == "ready")

    me.tap("Back > Report", "It holds no password")
    with me.page.expect_download(timeout=90_000) as download:
        me.tap("Download a report")
    assert download.value.suggested_filename.endswith(".zip")
    with zipfile.ZipFile(download.value.path()) as report:
        assert json.loads(report.read("about.json"))["status"]["volume"] == 40
        assert {"page.json", "traces/last.trace"} <= set(report.namelist())
        assert not [name for name in report.namelist() if table.token.encode() in report.read(name)]

    me.tap("Back > Keep a copy", "It holds no password and no code")
    with me.page.expect_download() as copy:
        me.tap("Download a copy")
    assert re.fullmatch(r"launcher-copy-\d{4}-\d\d-\d\d\.zip", copy.value.suggested_filename)
    next((tmp_path / "ours").iterdir()).unlink()
    me.picks("Take a copy back", download.value.path())
    me.tap("Take it back", "That is not a copy")
    me.tap("Not now")
    me.picks("Take a copy back", copy.value.path())
    me.tap("Take it back", "Added 0 past matches and 1 recording")
    me.tap("Back")

    site.stop()
    me.tap("Back", "The launcher is not answering")
    me.tap("Close")
    me.reads("1", "#top .badge")
    me.tap("Launcher: 1 problem > Switch off: The launcher is not answering", "It can't switch off")
    table.kill()
    start()
    me.phone.reload()
    me.tap("Launcher", "Volume40%The oddsgentleThe buttongameSpeed80%")
    status = site.status()
    assert [status[key] for key in ("volume", "odds", "mode", "speed")] == [40, "gentle", "game", 0.8]
    me.tap("Our sounds", "Your press was heard1 of ours")

    me.tap("Back > Switch off", "Switch off?")
    me.tap("Stay on")
    assert not logind.switched_off
    me.tap("Switch off > Yes, switch off", "leave the plug in", "#prompt")
    assert logind.switched_off
    table.kill()
    me.reads("Leave the plug in for a little longer30 more seconds", "#prompt")
    table.clock.advance(30)
    me.reads("You can pull the plug nowSwitch the motor off", "#prompt")

    assert world.cards_out == CARDS
    named = set(re.findall(r'\b(?:button|choice)\("([a-z-]+)"', SCRIPTS))
    assert named - me.phone.worked == {"test-press", "end-lamps", "lamps-on"}, (
        "Work each new control in this test."
    )


def test_the_lamps_hold_back_a_deal_a_test_throw_and_another_game(home, phone):
    table, launcher = home
    table.begin(dealt=False)
    me, other = Parent(phone(table)), Parent(phone(table))
    other.tap("Launcher > Test throw", "Press the button for")
    me.reads("Test throw: press for", "#prompt")
    me.tap("Launcher > Lamps", "the button throws nothing.")
    other.reads("It was cancelled")
    other.tap("Test again", "Close them first", "#toast")
    other.tap("Back > Close > Deal", "The lamps are on", "#prompt")
    before = launcher.cards_out
    with Launcher.connect(launcher.socket_url) as game, pytest.raises(LauncherError, match="stopped"):
        game.deal(3, by="button", timeout=15)
    for _ in range(4):  # more than the odds' longest run of blanks
        launcher.press()
    launcher.hand_in_beam()
    me.reads("Button: up✓ It works")
    me.reads("Beam: blocked")
    launcher.hand_in_beam(False)
    assert launcher.cards_out == before

    other.tap("End the lamps", "Ann, press for 7 cards", "#prompt")
    me.reads("The lamps are off")
    me.tap("Switch the lamps on", "the button throws nothing.")
    me.page.goto("about:blank")  # as when the tab is closed
    other.reads("Ann, press for 7 cards", "#prompt")
    assert launcher.cards_out == before
    me.phone.visit(table)
    me.tap("Launcher > Test throw", "Press the button for")
    me.page.goto("about:blank")
    other.reads("Ann, press for 7 cards", "#prompt")
    table.tap("dealt_by_hand")
    me.phone.visit(table)


def test_a_badge_leads_to_what_is_wrong_and_its_cure(home, phone):
    table, launcher = home
    table.begin(dealt=False)
    me = Parent(phone(table))
    launcher.switch_motor(False)
    launcher.fix_odds(2)
    launcher.press()
    me.reads("1", "#top .badge")
    me.tap("Launcher: 1 problem", "Is the motor's switch on")
    launcher.switch_motor(True)
    me.tap("Test throw: Out of cards, or no power", "Press the button for")
    me.tap("Press (simulated)", "cards came out")
    me.tap("Back", "All is well")
    me.tap("Switch off", "This launcher is simulated")


def test_no_speaker_is_set_up_and_a_recording_is_added(table, phone, tmp_path):
    me, sent = Parent(phone(table.start("--sim", stopped_clock=True), 320, 568)), []
    me.tap("Launcher", "No speaker is set up, so sounds play on phones")
    me.reads(f"Version {__version__}")
    me.tap("Volume", "No speaker is set up")
    me.tap("Back > Our sounds > Your press was heard")
    me.adds(tone_file(tmp_path / "Gran.wav", 500), "Added. No speaker is set up, so it plays on phones")
    me.tap("Back > Out of cards.", "phones don't speak, so it won't be heard yet")

    me.page.on("request", lambda request: request.method == "POST" and sent.append(request))
    with (tmp_path / "film.mp4").open("wb") as film:
        film.truncate(MAX_BYTES + 1)
    me.adds(tmp_path / "film.mp4", "That file is too large. A recording may last 10 seconds")
    assert not sent
    me.adds({"name": "note.mp3", "mimeType": "audio/mpeg", "buffer": b"Dear Santa"}, "holds no sound")
    me.reads("Built inIn use")


# A browser holds back a new socket for seconds once some have been refused, and a busy Pi is slow too.
SLOW_SOCKETS = """() => {
    const Quick = WebSocket;
    window.WebSocket = class {
        constructor(url) {
            const onmessage = (message) => this.onmessage?.(message), onclose = () => this.onclose?.();
            this.timer = setTimeout(() => (this.real = Object.assign(new Quick(url), { onmessage, onclose })), 1500);
        }
        close() {
            clearTimeout(this.timer);
            this.real?.close();
        }
    };
}"""


def test_a_phone_joins_by_the_button_and_is_shut_out_by_a_new_code(table, launcher_daemon, phone):
    box = Box(table, launcher_daemon)
    me, guest = (
        Parent(phone(table, 320, 568)),
        Parent(phone(table, 320, 568, url=table.url.partition("?")[0])),
    )
    guest.reads("open the lid and press the button three times", "#prompt")
    guest.page.evaluate(SLOW_SOCKETS)
    box.press_with_the_lid_open()
    guest.reads("Game night!", "#prompt")
    me.reads("A new phone has joined", "main")
    assert "A new phone" not in guest.page.inner_text("main")
    me.tap("Make a new code", "printed sheet will stop working")
    me.tap("Keep the old one > It's ours")
    assert "A new phone" not in me.phone.reload().page.inner_text("main")

    box.has_been_on(3600)
    me.tap("Menu > Invite a phone > Make a new code > Make it", "This is the new code")
    with me.page.expect_download() as sheet:
        me.tap("Save it to print")
    assert invite.token(table.folder / "table") in sheet.value.path().read_text()
    guest.reads("The code has changed. Scan the code on a phone that is in", "#prompt")
    me.tap("Close")
    me.reads("Game night!", "#prompt")
    guest.page.goto(table.url)  # from the printed sheet
    guest.reads("The code has changed", "#prompt")
