"""The page with launchers that restart, overheat or have no sensor, and the launcher's sounds on a phone."""

import signal
import wave

import pytest

from launcher.protocol.cues import Cue, CueName
from launcher.sounds.builtin import builtin_sound
from launcher.sounds.sound import RATE
from tests.support.audio import tone_file
from tests.support.waiting import eventually


def test_when_no_card_moves_the_page_asks_about_the_switch_and_the_batteries(home, phone):
    home.table.begin()
    one = phone(home.table)
    home.launcher.slip(60)
    home.press(3)
    one.shows("switch on, and are the batteries good")


@pytest.mark.launcher("[safety]\nmax_run = 1\nduty_run = 1\nduty_window = 60\n")
def test_a_press_that_ends_in_cooling_counts_and_one_that_is_refused_does_not(table, phone, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    table.begin()
    table.tap("force", card="hit4", player=1)
    one = phone(table)
    launcher_daemon.fix_odds(40, 40)
    launcher_daemon.press()
    one.shows("The motor is resting")
    launcher_daemon.press()
    launcher_daemon.wait(0.3)
    match = table.match(lambda match: match["presses"])
    assert 0 < match["cards"] == launcher_daemon.cards_out < 40
    assert (table.owed(), match["throws"][0]["count"]) == ([("Ben", 3)], 40 - match["cards"])


@pytest.mark.launcher("[counter]\npin = false\n")
def test_with_no_sensor_the_page_does_not_ask_for_a_count(table, phone, launcher_daemon):
    assert not table.start("--url", launcher_daemon.socket_url).online()["launcher"]["counted"]
    table.begin(dealt=False)
    one = phone(table)
    one.tap("Deal")
    one.shows("Ann, press for 7 cards")
    launcher_daemon.press()
    one.shows("Ben, press for 7 cards")
    table.tap("dealt_by_hand")
    table.tap("force", card="hit2", player=1)
    table.when(lambda state: state["launcher"]["state"] == "ready")
    launcher_daemon.fix_odds(2)
    launcher_daemon.press()
    one.shows("Ben, press once more")
    one.tap("Cancel")  # on the real clock, new buttons come to life by themselves
    one.shows("Play on!")


# Notes the length in seconds of each sound that the browser starts, and lets it play.
LISTEN = """window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
    if (this.buffer.getChannelData(0).some((sample) => Math.abs(sample) > 0.01)) heard.push(this.buffer.duration);
    start.call(this);
};
null"""


def test_a_phone_that_switches_sound_on_plays_the_pack(table, phone, launcher_daemon, tmp_path):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/jam.mp3").touch()
    with wave.open(str(tmp_path / "pack/few.wav"), "wb") as own:
        own.setparams((1, 2, RATE, 0, "NONE", ""))
        own.writeframes((b"\x00\x20" * 20 + b"\x00\xe0" * 20) * round(1.23 * RATE / 40))
    (tmp_path / "config.toml").write_text('[sound]\npack = "pack"\n')
    table.start("--url", launcher_daemon.socket_url, "--config", tmp_path / "config.toml", stopped_clock=True)
    table.online()
    table.begin()
    eventually(lambda: "jam.mp3 is empty" in (tmp_path / "err").read_text(), seconds=60)  # the pack is read
    loud, quiet = phone(table), phone(table)
    for one in (loud, quiet):
        one.page.evaluate(LISTEN)
    # The first file that it fetches ahead is gone, as when a recording has just taken its place.
    loud.page.route("**/sounds/*.wav", lambda route: route.fulfill(status=404, body="Gone."), times=1)
    loud.tap("Menu", "♪ Sound: off", "Close")

    def hears(cue):
        seconds = len(builtin_sound(cue)) / RATE if isinstance(cue, Cue) else cue
        loud.page.wait_for_function(
            "(seconds) => heard.some((one) => Math.abs(one - seconds) < 0.005)", arg=seconds
        )
        loud.page.evaluate("heard.length = 0")
        table.clock.advance(2)

    hears(Cue(CueName.YOUR_PRESS))  # a sample, to set the volume by
    for cards, cue in [(0, Cue(CueName.BLANK, 1)), (0, Cue(CueName.BLANK, 2)), (2, 1.23)]:
        launcher_daemon.fix_odds(cards)
        launcher_daemon.press()
        hears(cue)
    before = table.request("/sounds").text
    tone_file(tmp_path / "pack/pile.wav", 700, 0.77)
    eventually(lambda: table.request("/sounds").text != before, seconds=60)
    launcher_daemon.fix_odds(8)
    launcher_daemon.press()
    hears(0.77)  # with no restart and no reload
    loud.reload().page.evaluate(LISTEN)  # it remembers
    loud.tap("Scores")
    table.win_round(0, 500)
    hears(Cue(CueName.WINNER))
    quiet.shows("Ann wins!")
    assert quiet.page.evaluate("heard") == []
    assert table.request("/sounds/none.wav").status == 404


def test_a_hold_on_the_page_deals_a_hand_and_the_page_follows_the_round(table, phone):
    table.start("--sim", "--game", stopped_clock=True).online()
    table.begin(["Ann", "Ben"], dealt=False)
    one = phone(table)
    one.shows("hold the button for each hand")
    one.tap("Menu", "The simulator", "Hold the button")
    one.shows("Ben, hold the button")
    one.tap("Deal the rest")
    one.shows("Ben, press for 7 cards")
    one.tap("Press")
    one.shows("Hopper: 98 cards", "#answers")


def test_the_page_tells_of_the_cards_that_flew_as_the_real_daemon_was_killed(table, phone, site):
    site.start()
    table.start("--url", site.url).online()
    table.begin(dealt=False)
    one = phone(table)
    table.tap("deal")
    table.armed(4)
    table.tap("sim", action="press")
    table.when(lambda state: state["flight"]["cards"])
    site.stop(signal.SIGKILL)
    site.start()
    one.shows("Count them")


def test_a_table_that_is_stopped_gives_the_button_back_at_once(table, site):
    site.start()
    table.start("--url", site.url).online()
    table.begin(dealt=False)
    table.tap("deal")
    table.armed(4)
    table.process.terminate()
    assert table.process.wait(15) == 0
    assert (site.status()["state"], site.status()["claimed"]) == ("ready", False)


def test_a_tap_that_a_frozen_launcher_never_answers_is_refused_in_a_players_words(table, site):
    daemon = site.start()
    table.start("--url", site.url).online()
    daemon.send_signal(signal.SIGSTOP)
    refused = table.request("/tap/load", '{"count": 60}')
    daemon.send_signal(signal.SIGCONT)
    assert (refused.status, refused.text.partition(".")[0]) == (409, "The launcher is not answering")
