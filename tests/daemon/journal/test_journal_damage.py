"""A journal that has lost its file or a byte."""

import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from launcher.daemon.core.messages import Save, Ticket, Totals
from launcher.daemon.journal import database
from launcher.daemon.journal.rows import from_text, launch_row, outcome_row, read_launch, read_outcome
from launcher.daemon.journal.writer import TROUBLE
from launcher.protocol.codes import Code, Doubt, Source
from launcher.protocol.events import Launched
from launcher.protocol.render import answer_fields, to_json
from launcher.protocol.replies import Error, Outcome

TICKET = Ticket("a7", "hit 2", Outcome(3, 5, (0, 3), Error(Code.JAM, "Stuck."), (Doubt.UNSEEN,)))
LAUNCH = Launched(Source.MQTT, 3, 5, Code.JAM, (Doubt.UNSEEN,), id="a7")


@pytest.fixture
def file(site):
    path = site.state / "journal.db"
    with closing(database.open_to_write(path)) as db:
        database.write(db, Save(1, Totals(3, 1)), [TICKET], [database.dated(LAUNCH)])
    return path


def change(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))


@pytest.mark.parametrize("lose", [lambda file: file.write_bytes(b""), Path.unlink], ids=["empty", "missing"])
def test_the_file_is_empty_and_its_wal_is_not(site, file, lose):
    site.start()
    site.wire().ask("deal 1 id=b")
    site.stop(signal.SIGKILL)
    lose(file)
    log = Path(f"{file}-wal").read_bytes()
    assert "damaged" in site.cli("history").stderr
    site.start()
    assert "journal.db.damaged-1" in site.status()["warnings"][0]
    assert Path(f"{file}.damaged-1-wal").read_bytes() == log != b""
    assert site.wire().ask("deal 1 id=c") == "ok id=c cmd=deal cards=1 wanted=1"


@pytest.mark.parametrize("size", [1, 2, 100, 4096])
def test_a_file_that_is_cut_short_is_damaged(file, size):
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(TROUBLE) as caught:
        database.read_memory(file)
    assert database.is_damage(caught.value)


def test_one_byte_of_a_stored_reply_is_changed(site, file):
    change(file, b'"jam", "cards": 3', b'"jam", "cards": 8')
    site.start()
    assert "The journal was damaged" in site.status()["warnings"][0]
    assert site.wire().ask("deal 1 id=a7").startswith("ok")


def test_one_byte_of_a_history_row_is_changed(site, file):
    change(file, b'"mqtt"', b'"mq\xfft"')
    done = site.cli("history")
    assert (done.returncode, "It is damaged. For a new one" in done.stderr) == (1, True)
    site.start()
    assert site.wire().ask("deal 1").startswith("ok")


def test_any_changed_byte_is_harmless_or_called_damage(file, tmp_path):
    def contents(path):
        return database.read_memory(path).tickets, database.read_history(path, 9)

    good, whole, random, copy = file.read_bytes(), contents(file), Random(1), tmp_path / "copy.db"
    with closing(sqlite3.connect(shutil.copy(file, copy))) as db:
        texts = db.execute("SELECT id || terms || reply, launch FROM tickets, history").fetchone()
    in_rows = {good.index(text.encode()) + n for text in texts for n in range(len(text))}
    for at in [n for n, byte in enumerate(good) if byte]:
        copy.write_bytes(good[:at] + bytes([good[at] ^ 1 << random.randrange(8)]) + good[at + 1 :])
        try:
            assert contents(copy) == whole or at not in in_rows
        except TROUBLE as problem:
            assert database.is_damage(problem) or at not in in_rows  # noqa: PT017


def test_a_changed_row_of_the_first_release_is_refused_or_still_prints():
    outcome, launch = (
        to_json(outcome_row(TICKET.outcome)),
        to_json({"time": 1798164000.5} | launch_row(LAUNCH)),
    )
    refused = 0
    for text in (outcome, launch):
        for changed in (text[:at] + new + text[at + 1 :] for at in range(len(text)) for new in 'e9.-"x '):
            try:
                row = from_text(changed)
                found = read_outcome(row) if text is outcome else read_launch(row)
            except database.BAD_ROW:
                refused += 1
                continue
            assert type(found.cards) is type(found.wanted) is int
            assert to_json(answer_fields(found) if text is outcome else launch_row(found))
    assert refused > 1000
