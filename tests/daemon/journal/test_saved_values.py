"""What was saved stays saved, and the commands go by it."""

import json
import resource
import shutil
import signal
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from launcher.daemon.journal import database
from tests.support.waiting import eventually
from tests.table.running_table import RunningTable

QUICK = "[sim]\nspeed = 30"
DEAL = {"cmd": "deal", "count": 2, "id": "a"}


def with_timing(**seconds):
    """The command, with other waits in the journal's thread."""
    code = f"from launcher.daemon import journal; vars(journal).update({seconds}); import launcher.__main__"
    return [sys.executable, "-c", code]


@contextmanager
def full_disk(process):
    """Past this size a write fails. The log is a smaller file."""
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    yield
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def assert_all_is_kept(site):
    site.start()
    status = site.status()
    assert (status["speed"], status["total_cards"], status["warnings"]) == (0.8, 2, [])
    assert site.wire().ask(DEAL)["replayed"]


@pytest.mark.parametrize("saved", ["game", "plain"])
def test_a_mode_is_saved_then_run_game_then_run(site, saved):
    site.start()
    site.wire().ask(f"set mode={saved} save=true")
    modes = []
    for flags in (["--game"], []):
        site.stop()
        site.start(*flags)
        site.wire().ask("set volume=40 save=true")
        modes.append(site.status()["mode"])
    assert modes == ["game", saved]


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL], ids=lambda end: end.name)
def test_the_disk_fills_and_space_is_freed(site, end):
    site.command = with_timing(RETRY_AFTER=1000 if end is signal.SIGTERM else 0.05)
    site.configure(QUICK).start()
    with full_disk(site.daemon):
        assert "durable=false" in site.wire().ask("set speed=0.8 save=true")
        assert site.wire().ask(DEAL)["durable"] is False
    if end is signal.SIGKILL:
        eventually(lambda: site.status()["durable"] and not site.status()["warnings"])
    site.stop(end)
    assert_all_is_kept(site)
    assert len(json.loads(site.cli("history", "--json").stdout)["launches"]) == 1


def test_the_disk_is_full_and_a_parent_saves_a_speed(site, tmp_path):
    site.start()
    with closing(RunningTable(tmp_path)) as table:
        table.start("--url", site.url).online()
        with full_disk(site.daemon):
            refusal = table.request("/launcher/set", json.dumps({"speed_percent": 80}))
        assert (refusal.status, "not saved" in refusal.text, site.status()["speed"]) == (409, True, 0.8)
        assert table.request("/launcher/set", json.dumps({"speed_percent": 80})).status == 204


@pytest.mark.parametrize("before", ["a reader", "a kill"])
def test_sigkill_after_a_quiet_time_and_the_wal_is_damaged(site, before):
    site.command = with_timing(REST_AFTER=1000 if before == "a kill" else 0.05)
    site.configure(QUICK).start()
    path = site.state / database.NAME
    wal = Path(f"{path}-wal")
    with closing(sqlite3.connect(path)) as reader:
        if before == "a reader":  # as `history` is, for a moment
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM tally").fetchall()
        assert "durable" not in site.wire().ask("set speed=0.8 save=true")
        assert "durable" not in site.wire().ask(DEAL)
    if before == "a kill":
        site.stop(signal.SIGKILL)
        site.command = with_timing(REST_AFTER=0.05)
        site.start()
    eventually(lambda: not wal.stat().st_size)
    site.stop(signal.SIGKILL)
    wal.write_bytes(b"damage" * 1000)
    assert_all_is_kept(site)


def test_a_journal_of_format_1_becomes_format_2_with_all_its_rows(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[2] / "formats/6b3410c/journal.db", tmp_path))
    before = database.read_memory(path), database.read_history(path, 99)
    with closing(database.open_to_write(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    assert before[0].tickets
    assert (database.read_memory(path), database.read_history(path, 99)) == before


def test_odds_after_set_odds_save(site):
    def charted():
        return json.loads(site.cli("odds", "--json").stdout)["profile"]

    site.start()
    site.wire().ask("set odds=wild speed=0.8 save=true")
    site.wire().ask("set odds=gentle")
    assert charted() == "gentle"
    site.stop()
    assert charted() == "wild"
    site.configure("[odds]\nseed = 1")  # a change of the config wins
    assert charted() == "classic"
