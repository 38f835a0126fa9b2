"""Restarts, jams and an empty hopper, checked against the simulator's own count."""

import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from launcher.client import Launcher
from launcher.sim.mechanism import Mechanism
from tests.support.waiting import eventually

pytestmark = pytest.mark.launcher(mechanism=Mechanism(speed=30))


def begin(table, url, how):
    table.start("--url", url, slow_disk=True).online()
    table.tap("start", names=["Ann", "Ben"], edition="2020")
    table.tap(how)


def paused(table):
    """The next throw, once the table has heard how the last one ended."""
    table.online()
    eventually(lambda: '"job":null' in (table.folder / "table/match.json").read_text())
    return table.match(lambda match: not match["armed"])["throws"][0]


def test_a_hand_thrown_while_the_table_was_dead_is_not_dealt_again(table, launcher_daemon):
    begin(table, launcher_daemon.socket_url, "deal")
    table.armed(3)
    table.kill()
    launcher_daemon.press()
    eventually(lambda: launcher_daemon.cards_out == 7)
    table.start("--url", launcher_daemon.socket_url)
    throw = paused(table)
    assert (throw["player"], throw["got"], launcher_daemon.cards_out) == (1, 0, 7)

    table.tap("resume", id=throw["id"], count=7, due=throw["count"] - throw["got"])
    table.armed(2)
    table.process.terminate()
    assert table.process.wait(15) == 0
    with Launcher.connect(launcher_daemon.socket_url) as launcher:
        assert launcher.status().state == "ready"  # the button is an ordinary button again
    table.start("--url", launcher_daemon.socket_url)
    assert (paused(table), launcher_daemon.cards_out) == (throw, 7)


def test_a_press_at_cards_that_are_due_throws_them_and_pays_no_debt(table, launcher_daemon):
    launcher = launcher_daemon
    begin(table, launcher.socket_url, "deal")
    table.armed(3)
    launcher.load(3)
    launcher.press()
    table.match(lambda match: match["throws"][0]["got"] == 3 and not match["armed"])
    assert table.online()["launcher"]["trouble"] == "empty"
    launcher.load(6)
    table.armed(3)
    launcher.press()
    table.armed(2)
    assert launcher.cards_out == 7

    table.tap("dealt_by_hand")
    table.when(lambda state: state["launcher"]["state"] == "ready")
    table.tap("force", card="hit2", player=1)
    launcher.load(2)
    launcher.fix_odds(5)
    launcher.press()
    (throw,) = table.match(lambda match: match["throws"])["throws"]
    assert (throw["player"], throw["count"]) == (1, 3)
    launcher.load(50)
    table.armed(1)
    launcher.press()
    match = table.match(lambda match: not match["throws"])
    assert (match["owed"][0]["left"], launcher.cards_out) == (1, 12)


def test_a_child_who_drums_on_the_button_gets_only_the_deal(table, launcher_daemon):
    launcher = launcher_daemon
    launcher.fix_odds(*[3] * 50)
    table.start("--url", launcher.socket_url, slow_disk=True).online()
    table.begin(["Ann", "Ben", "Cy"], dealt=False)
    table.tap("deal")
    eventually(lambda: launcher.press() or launcher.cards_out > 14)
    table.armed(1)
    assert (launcher.cards_out, table.match()["notice"]) == (21, "")


def test_the_button_is_free_again_soon_after_the_table_dies(table, launcher_daemon):
    begin(table, launcher_daemon.socket_url, "deal")
    table.tap("pause")
    with Launcher.connect(launcher_daemon.socket_url) as launcher:
        paused(table)
        eventually(lambda: launcher.status().claimed)
        table.kill()
        eventually(lambda: not launcher.status().claimed, seconds=8)
    launcher_daemon.fix_odds(2)
    launcher_daemon.press()
    eventually(lambda: launcher_daemon.cards_out == 2)


def test_a_stop_pauses_the_deal_and_an_unwatched_table_leaves_the_button_alone(table, launcher_daemon):
    begin(table, launcher_daemon.socket_url, "deal")
    table.armed(3)
    with Launcher.connect(launcher_daemon.socket_url) as launcher:
        launcher.stop()
        assert paused(table)["got"] == 0
        table.process.terminate()
        table.process.wait(15)
        table.start("--url", launcher_daemon.socket_url)  # as on the next morning, with no phone
        launcher_daemon.wait(0.5)
        assert not launcher.status().claimed
        launcher_daemon.fix_odds(2, 3)
        for cards in (2, 5):
            eventually(lambda: launcher.status().state == "ready")
            launcher_daemon.press()
            eventually(lambda cards=cards: launcher_daemon.cards_out == cards)
        table.match(lambda match: "not part of the deal threw 5" in match["notice"])
        eventually(lambda: launcher.status().claimed)


def test_a_save_that_failed_is_tried_again_once_there_is_room(table, launcher_daemon):
    """A limit on the size of its files is as good as a full disk, and holds for root too."""
    begin(table, launcher_daemon.socket_url, "dealt_by_hand")
    limits = resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, (500, limits[1]))
    table.tap("force", card="hit4", player=1)
    table.when(lambda state: "not being saved" in state["warning"])
    resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, limits)
    table.when(lambda state: not state["warning"])
    assert "Hit 4 for Ben" in (table.folder / "table/match.json").read_text()


def test_the_deal_waits_its_turn_at_a_busy_launcher(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    table.tap("start", names=["Ann", "Ben"], edition="2020")
    with ThreadPoolExecutor() as pool, Launcher.connect(launcher_daemon.socket_url) as other:
        theirs = pool.submit(other.deal, 2, by="button")
        table.when(lambda state: state["launcher"]["state"] == "waiting")
        table.tap("deal")
        assert not table.online()["launcher"]["armed"]
        launcher_daemon.press()
        assert theirs.result(15).cards == 2
    table.armed(3)
    assert (table.match()["throws"][0]["got"], launcher_daemon.cards_out) == (0, 2)


def test_owed_presses_outlast_a_power_cut_and_the_daemon_may_come_back_last(table, site):
    site.start()
    begin(table, site.url, "dealt_by_hand")
    table.tap("force", card="hit4", player=1)
    table.kill()
    site.stop(signal.SIGKILL)
    table.start("--url", site.url)
    assert table.match()["owed"][0]["left"] == 4
    site.start()
    table.online()
    assert (site.status()["total_cards"], site.status()["state"]) == (0, "ready")
    table.tap("sim", action="press")
    table.match(lambda match: match["owed"][0]["left"] == 3)

    site.stop()
    site.start()
    eventually(lambda: table.request("/tap/odds", '{"odds": "gentle"}').status == 204)  # it is found again
    table.tap("sim", action="press")
    table.match(lambda match: match["owed"][0]["left"] == 2)


@pytest.mark.parametrize("journal_lost", [False, True])
def test_a_daemon_that_crashes_in_a_hand_leaves_the_count_to_people(table, site, journal_lost):
    site.start()
    begin(table, site.url, "deal")
    table.armed(3)
    site.stop(signal.SIGKILL)
    if journal_lost:
        shutil.rmtree(site.state)
    site.start()
    throw = paused(table)
    assert (throw["player"], throw["doubt"]) == (0, True)
    assert (site.status()["total_cards"], site.status()["state"]) == (0, "ready")
    table.tap("resume", id=throw["id"], count=0, due=throw["count"] - throw["got"])
    table.armed(2)
