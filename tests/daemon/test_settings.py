"""`set`, `save=true` and `launcher set`: what is in effect, and what outlasts a restart."""

import json
import sqlite3
from contextlib import closing
from math import inf

import pytest

from launcher.client import LauncherError
from launcher.testing import Rig


def values(status):
    return status["odds"], status["volume"], status["mode"], status["speed"]


def test_only_what_was_saved_outlasts_a_restart():
    rig = Rig()
    rig.client.set(volume=30, mode="game", save=True)
    rig.client.set(volume=10, odds="wild", speed=0.8)
    assert values(rig.ask("status")) == ("wild", 10, "game", 0.8)
    rig.client.set(speed=0.7, save=True)
    rig.client.set(speed=0.7)
    assert [event["speed"] for event in rig.events if event["name"] == "settings"] == [1, 0.8, 0.7]
    rig.restart()
    assert values(rig.ask("status")) == ("classic", 30, "game", 0.7)


@pytest.mark.parametrize("bad", ["speed=0.9", "odds=none", "mode=party", "volume=101", "save=perhaps"])
def test_one_bad_value_changes_nothing(bad):
    rig = Rig({"motor": {"speed": 0.8}})
    good = "mode=game" if "volume" in bad else "volume=5"
    assert rig.ask(f"set {good} {bad}")["code"] == "bad_request"
    assert (values(rig.ask("status")), rig.events) == (("classic", 100, "plain", 0.8), [])


def test_a_save_that_misses_the_disk_says_so():
    rig = Rig()
    rig.disk_delay = 0.3
    assert ("durable" in rig.ask("set volume=1 save=true"), rig.now >= 0.3) == (False, True)
    rig.disk_delay = inf
    assert rig.ask("set volume=2 save=true")["durable"] is False


def test_a_lower_speed_is_slower_counts_right_and_is_not_learned_twice():
    rig, took = Rig(), []
    for speed in (1, 0.6):
        rig.client.set(speed=speed, save=True)
        assert rig.client.status().strength is None
        for _ in range(5):
            began = rig.now
            rig.client.deal(7)
        took.append(rig.now - began)
    rig.restart()
    status = rig.client.status()
    assert took[1] > 1.2 * took[0]
    assert (status.total_cards, status.warnings, status.strength > 0.9) == (rig.cards_out, [], True)


def test_a_saved_volume_of_0_silences_the_buzzer_from_the_start():
    rig = Rig({"buzzer": {"pin": 13}})
    rig.wait(1)
    rig.client.set(volume=0, save=True)
    beeps = [at for at, on in rig.pin_history["GPIO13"] if on]
    rig.restart()
    rig.press()
    assert [at for at, on in rig.pin_history["GPIO13"] if on] == beeps != []


def test_the_command_saves_until_that_key_changes_in_the_config(site):
    site.start()
    assert site.cli("set", "volume=40", "Odds=Wild", "--save").stdout == "Saved odds=wild, volume=40.\n"
    assert json.loads(site.cli("set", "mode=game", "--json").stdout)["mode"] == "game"
    assert [site.cli("set", bad).returncode for bad in ("volume", "volume=loud", "id=3")] == [2, 2, 2]
    assert "# Saved: volume = 40. It is used instead of sound.volume" in site.cli("check").stdout
    site.stop()
    site.configure("[odds]\nseed = 4")
    assert json.loads(site.cli("check", "--json").stdout)["saved"] == {"volume": 40}
    for config in ("[odds]\nseed = 4", ""):  # the old config does not bring the saved odds back
        site.configure(config).start()
        assert values(site.status()) == ("classic", 40, "plain", 1)
        site.stop()

    with closing(sqlite3.connect(site.state / "journal.db")) as db, db:
        db.execute("UPDATE records SET record = replace(record, '40', '400')")
    assert "Saved" not in site.cli("check").stdout


@pytest.mark.parametrize(
    ("job", "draws", "hopper", "left"),
    [
        ({"count": 7}, (), 3, (4, 0)),
        ({"times": 4}, (2, 5), 3, (4, 2)),
        ({"until": "cards"}, (0, 5), 0, (5, 0)),
        ({"until": "cards", "by": "button", "timeout": 1}, (), 9, (0, 1)),
        ({"count": 5, "by": "button", "timeout": 1}, (), 9, (5, 0)),
    ],
)
def test_an_error_says_what_is_left_of_its_job(job, draws, hopper, left):
    rig = Rig()
    rig.load(hopper)
    rig.fix_odds(*draws)
    with pytest.raises(LauncherError) as raised:
        (rig.client.deal if "count" in job else rig.client.hit)(**job)
    error = raised.value
    assert (error.owed, error.presses_left) == (error.fields["owed"], error.fields["presses_left"]) == left


def test_a_press_that_a_hot_motor_refused_is_still_left():
    rig = Rig({"safety": {"duty_run": 1, "duty_window": 100}})
    rig.fix_odds(15, 15)
    reply = rig.ask("hit 3")
    assert (reply["code"], reply["owed"], reply["presses_left"]) == ("cooling", 0, 2)


def test_all_of_a_refused_job_is_left():
    rig = Rig({"lid": {"pin": 22}})
    rig.open_lid()
    for job, left in ((rig.client.deal, (3, 0)), (rig.client.hit, (0, 3))):
        with pytest.raises(LauncherError) as raised:
            job(3)
        assert (raised.value.owed, raised.value.presses_left) == left


def test_what_is_left_is_replayed_after_a_restart(site):
    site.start()
    first = site.wire().ask("hit 2 by=button timeout=0.05 id=a")
    site.stop()
    site.start()
    assert site.wire().ask("hit 2 by=button timeout=0.05 id=a") == f"{first} replayed=true"
    assert " owed=0 presses_left=2 " in first
