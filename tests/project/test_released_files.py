"""Each release wrote the files in its folder of formats/. They stand for what users have: never edit them."""

import json
import re
import shutil
import tomllib
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from launcher import config
from launcher.commands.conform.message import Message
from launcher.table import invite
from launcher.table.match.match_file import MatchFile
from tests.table.match.test_released import only
from tests.table.running_table import RunningTable

RELEASES = [Path(__file__).parents[1] / "formats" / commit for commit in ("b1799d6", "f08c991", "6b3410c")]
FIRST, SECOND, THIRD = RELEASES
each_release = pytest.mark.parametrize("files", RELEASES, ids=lambda files: files.name)


@each_release
def test_the_journal_gives_the_same_replies_totals_and_history(site, files):
    then = json.loads((files / "journal.json").read_text())
    site.state.mkdir()
    shutil.copy(files / "journal.db", site.state)
    site.start()
    wire = site.wire()
    for request, reply in then["replies"].items():
        now = Message(wire.ask(request).encode())
        assert (now.flaw, now.items() >= Message(reply.encode()).items()) == (None, True), now
    status = site.status()
    assert (status["total_cards"], status["remaining"]) == (then["total_cards"], then["remaining"])
    history = [json.loads(line) for line in then["history"]]
    assert (
        only([json.loads(line) for line in site.cli("history", "--json").stdout.splitlines()], history)
        == history
    )


def test_the_trace_is_shown_whole(site):
    *steps, _verdict = (FIRST / "trace.txt").read_text().splitlines()
    result = site.cli("trace", FIRST / "trace.jsonl")
    assert result.returncode == 0
    assert "\n".join(steps) in result.stdout


def test_the_match_opens_whole(tmp_path):
    """tests/table/match/test_released.py opens one from each stage of a match."""
    shutil.copy(FIRST / "match.json", tmp_path)
    file = MatchFile(tmp_path)
    file.save(file.load())
    history, pending = file.load()
    sheet = history.sheet
    assert ([player.name for player in sheet.players], sheet.scores()) == (["Ann", "Bén", "Cy"], [0, 83, 0])
    assert [(debt.player, debt.left, debt.drawn) for debt in sheet.owed()] == [(1, 2, [4]), (2, 3, [])]
    assert (sheet.throws[0].count, sheet.house_cards[0].presses, sheet.counting) == (3, 3, True)
    assert (pending.job, pending.throw, history.serial) == ("table-1", sheet.throws[0].id, 2)


@each_release
def test_the_token_is_kept(tmp_path, files):
    shutil.copy(files / "token.json", tmp_path)
    assert invite.token(tmp_path) == json.loads((files / "token.json").read_text())["token"]


def test_the_calibrated_config_opens():
    timing = config.load(FIRST / "config.toml").timing
    assert all([timing.card_time, timing.break_time, timing.coast_time, timing.settle])


def test_the_second_releases_config_keeps_every_value(site):
    shutil.copy(SECOND / "config.toml", site.config)
    then = tomllib.loads(site.config.read_text())
    now = json.loads(site.cli("check", "--json").stdout)
    for section in ("odds", "motor", "lid", "timing"):
        assert only(now[section], then[section]) == then[section]


def test_the_second_releases_trace_is_shown_whole(site):
    steps = re.findall(r"(?m)^ *-?\d+\.\d{4}  .*", (SECOND / "trace.txt").read_text())
    result = site.cli("trace", SECOND / "trace.jsonl")
    assert (result.returncode, len(steps) > 100) == (0, True)
    assert "\n".join(steps) in result.stdout


def test_a_report_still_gives_its_traces_and_its_mechanism(site, launcher_rig):
    with zipfile.ZipFile(SECOND / "report.zip") as report:
        report.extractall(site.folder / "report")
    [jam] = site.folder.glob("report/traces/*-jam.trace")
    assert "error id=jammed cmd=deal code=jam cards=0 wanted=3" in site.cli("trace", jam).stdout
    launcher_rig.replay(jam)
    assert "jam" in [reply.get("code") for reply in launcher_rig.replies]
    for name in ("config.toml", "sim.toml"):
        shutil.copy(site.folder / "report" / name, site.config)
        assert site.cli("check").returncode == 0


def test_the_tables_match_and_routes(site, tmp_path):
    """table.json has the taps that made match.json, the state that was served, and a body for every route."""
    then = json.loads((SECOND / "table.json").read_text())
    (tmp_path / "table").mkdir()
    for name in ("match.json", "token.json"):
        shutil.copy(SECOND / name, tmp_path / "table")
    site.start()
    with closing(RunningTable(tmp_path)) as table:
        state = table.start("--url", site.url, network=True).online()
        assert table.token == json.loads((SECOND / "token.json").read_text())["token"]
        assert state.keys() >= then["state"].keys()
        assert state["launcher"].keys() >= then["state"]["launcher"].keys()
        match = then["state"]["match"]
        assert only(state["match"], match) == match
        for name, fields in then["steps"]:
            table.tap(name, **fields | {"replace": True} if name == "start" else fields)
        assert only(table.match(), match, ("id", "tap", "serial")) == match
        for name, body in then["taps"]:
            reply = table.request(f"/tap/{name}", json.dumps(body), Cookie=f"launcher_table={table.token}")
            assert reply.status in (204, 409), (name, body)  # done, or understood and refused
