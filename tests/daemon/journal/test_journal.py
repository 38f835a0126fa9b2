"""What the journal keeps, and what happens when its disk or its file is no good."""

import json
import os
import queue
import resource
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from launcher.daemon.core.messages import Memory, Save, Ticket, Totals
from launcher.daemon.journal import database
from launcher.daemon.journal.writer import Journal
from launcher.protocol.codes import Source
from launcher.protocol.events import Launched
from launcher.protocol.replies import Outcome
from launcher.testing import Rig
from tests.support.waiting import eventually

DEAL = {"cmd": "deal", "count": 2, "id": "a"}


@pytest.fixture
def file(site):
    site.configure("[sim]\nspeed = 30")
    site.state.mkdir()
    return site.state / "journal.db"


def assert_works_but_warns(site, cause):
    wire = site.wire()
    reply = wire.ask(DEAL)
    assert (reply["cards"], reply["durable"]) == (2, False)
    assert wire.ask(DEAL)["replayed"]
    status = site.status()
    assert not status["durable"]
    assert cause in "".join(status["warnings"])
    eventually(lambda: cause in site.log)


def test_ids_totals_hopper_and_history_outlast_a_kill(site, file):
    site.start()
    wire, before = site.wire(), site.status()
    wire.ask("load 50")
    wire.ask("stop job=barred")
    first = wire.ask(DEAL)
    site.stop(signal.SIGKILL)
    history = json.loads(site.cli("history", "--json").stdout)
    assert history["launches"] == [
        {"time": pytest.approx(time.time(), abs=60), "id": "a", "source": "socket", "cards": 2, "wanted": 2}
    ]
    site.start()
    wire, after = site.wire(), site.status()
    assert wire.ask(DEAL) == first | {"replayed": True}
    assert wire.ask(DEAL | {"count": 3})["code"] == "id_reused"
    assert wire.ask(DEAL | {"id": "barred"})["code"] == "stopped"
    assert (after["total_cards"], after["remaining"], after["durable"]) == (2, 48, True)
    assert after["boot_id"] != before["boot_id"]


def test_a_job_that_waited_for_the_button_does_not_come_back(site, file):
    site.start()
    site.wire().send(DEAL | {"by": "button"})
    eventually(lambda: file.exists() and database.read_memory(file).tickets)
    site.stop(signal.SIGKILL)
    site.start()
    assert site.status()["state"] == "ready"
    assert site.wire().ask(DEAL | {"by": "button"})["code"] == "interrupted"


def test_an_idle_daemon_writes_nothing(site, file):
    site.start()
    site.wire().ask(DEAL)

    def files():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in site.state.iterdir()}

    before = files()
    for _ in range(10):
        site.status()
        site.wire().ask(DEAL)
        time.sleep(0.1)
    assert files() == before


def test_the_state_directory_is_full_and_then_has_room(site, file):
    site.start()
    # Past this size a write fails, as on a full disk. The log is a smaller file.
    limit = Path(f"{file}-wal").stat().st_size
    resource.prlimit(site.daemon.pid, resource.RLIMIT_FSIZE, (min(limit, 4096), resource.RLIM_INFINITY))
    assert_works_but_warns(site, "Can't write the journal")
    resource.prlimit(site.daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "durable" not in site.wire().ask(DEAL | {"id": "b"})
    assert site.status()["warnings"] == []
    assert [ticket.id for ticket in database.read_memory(file).tickets] == ["a", "b"]


def test_the_state_directory_is_read_only(site):
    # Root may write anywhere, except in /proc.
    site.config.write_text(site.config.read_text().replace('"state"', '"/proc/self/launcher"'))
    site.start()
    assert_works_but_warns(site, "Can't write the journal")


def test_the_state_directory_is_stalled(site, file):
    site.command = [site.command[0], Path(__file__).parents[2] / "support/slow_disk.py"]
    site.env["DISK_DELAY"] = "1000"
    site.start()
    assert_works_but_warns(site, "slow or stalled")


def test_the_state_directory_is_stalled_at_start(site, file, monkeypatch):
    os.mkfifo(file)  # opening it never returns
    site.start()
    assert_works_but_warns(site, "Can't read the journal")


@pytest.mark.parametrize("damage", ["noise", "cut", "foreign"])
def test_a_damaged_file_is_kept_aside(site, file, damage):
    with closing(database.open_to_write(file) if damage == "cut" else sqlite3.connect(file)) as db:
        db.execute("CREATE TABLE recipes (name)")
    if damage != "foreign":
        file.write_bytes(file.read_bytes()[:5000] if damage == "cut" else b"not a database" * 99)
    damaged = file.read_bytes()
    site.start()
    assert "durable" not in site.wire().ask(DEAL)
    assert "journal.db.damaged-1" in site.status()["warnings"][0]
    assert "damaged" in site.log
    assert Path(f"{file}.damaged-1").read_bytes() == damaged


def test_a_newer_journal_is_left_alone(site, file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 3")
    newer = file.read_bytes()
    site.start()
    assert_works_but_warns(site, "format 3")
    site.stop()
    assert (file.read_bytes(), site.cli("history").returncode) == (newer, 1)


def test_a_format_1_journal_opens_whole(site, file):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(Path(__file__).parents[2].joinpath("formats/journal-1.sql").read_text())
    site.start()
    assert (site.status()["total_cards"], site.status()["remaining"]) == (2, 48)
    assert site.wire().ask(DEAL) == {
        "type": "ok",
        "cmd": "deal",
        "id": "a",
        "cards": 2,
        "wanted": 2,
        "replayed": True,
    }
    assert "socket   2 of 2   id=a" in site.cli("history").stdout


def test_a_slow_processor_is_not_taken_for_a_stalled_disk(tmp_path, monkeypatch):
    def read_slowly(_path):
        ends = time.thread_time() + 0.3
        while time.thread_time() < ends:
            pass
        return Memory(Totals(5))

    monkeypatch.setattr(database, "read_memory", read_slowly)
    monkeypatch.setattr("launcher.daemon.journal.writer.OPEN_WAIT", 0.1)
    monkeypatch.setattr(time, "monotonic", time.process_time)  # so that a busy machine adds no idle time
    with closing(Journal(tmp_path, print)) as journal:
        assert (journal.recall().totals.cards, journal.warnings) == (5, [])


def test_the_journal_is_bounded(tmp_path):
    done = queue.SimpleQueue()
    journal = Journal(tmp_path, done.put)
    journal.recall()
    for n in range(1, 2501):
        journal.save(
            Save(n, Totals(n), Ticket(str(n), "hit", Outcome(1, 1)), Launched(Source.MQTT, 1, 1, id=n))
        )
        while n % 100 == 0 and done.get(timeout=15).serial < n:
            pass
    journal.close()
    assert [ticket.id for ticket in database.read_memory(journal.path).tickets] == [
        str(n) for n in range(1501, 2501)
    ]
    assert [launch.id for _, launch in database.read_history(journal.path, 9999)] == list(range(501, 2501))


def test_a_daemon_that_freezes_while_an_id_is_being_saved_does_not_launch_when_it_thaws(site):
    site.command = [site.command[0], Path(__file__).parents[2] / "support/slow_disk.py"]
    site.env["DISK_DELAY"] = "1000"
    world = site.on_outside_pins()
    site.start()
    wire = site.wire()
    wire.send("deal 3 id=late")
    assert "state=launching" in wire.line()
    site.daemon.send_signal(signal.SIGSTOP)
    time.sleep(1.2)
    site.daemon.send_signal(signal.SIGCONT)
    while not (line := wire.line()).startswith(("ok", "error")):
        pass
    assert ("code=interrupted" in line, world.motors) == (True, [])


def test_a_slow_disk_never_makes_a_fresh_deal_replayed(site):
    site.command = [site.command[0], Path(__file__).parents[2] / "support/slow_disk.py"]
    site.env["DISK_DELAY"] = "0.6"
    site.start()
    assert site.cli("deal", 7).stdout == "7 cards.\n"
    wire = site.wire()
    wire.send("deal 1 id=a")
    while "name=launched" not in wire.line():
        pass
    wire.send("deal 1 id=a")  # while the first reply waits for the disk
    assert ["replayed" in wire.reply() for _ in range(2)] == [False, True]


@pytest.mark.parametrize("stored", ["as written", '{"format": 3}', "{", None])
def test_what_was_learned_comes_back_and_a_bad_record_loses_nothing_else(tmp_path, stored):
    rig = Rig()
    rig.ask("deal 5")
    learned, path = rig._machine.controller.learned, tmp_path / database.NAME
    with closing(database.open_to_write(path)) as db:
        database.write(db, Save(1, Totals(5, 1), learned=learned), [], [])
        with db:
            if stored != "as written":
                db.execute(*("UPDATE records SET record = ?", [stored]) if stored else ["DROP TABLE records"])
    memory = database.read_memory(path)
    assert (memory.totals.cards, memory.learned) == (5, learned if stored == "as written" else None)
