"""Each release wrote the files in its folder of formats/. They stand for what users have: never edit them."""

import json
import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest

from launcher import config
from launcher.commands.conform.message import Message
from launcher.table import invite
from tests.support.formats import only

RELEASES = [Path(__file__).parents[1] / "formats" / commit for commit in ("b1799d6", "f08c991", "6b3410c")]
FIRST, SECOND, THIRD = RELEASES
each_release = pytest.mark.parametrize("files", RELEASES, ids=lambda files: files.name)
later_releases = pytest.mark.parametrize("files", [SECOND, THIRD], ids=lambda files: files.name)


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


@each_release
def test_the_token_is_kept(tmp_path, files):
    shutil.copy(files / "token.json", tmp_path)
    assert invite.token(tmp_path) == json.loads((files / "token.json").read_text())["token"]


def test_the_calibrated_config_opens():
    timing = config.load(FIRST / "config.toml").timing
    assert all([timing.card_time, timing.break_time, timing.coast_time])


@later_releases
def test_the_config_keeps_every_value(site, files):
    shutil.copy(files / "config.toml", site.config)
    then = tomllib.loads(site.config.read_text())
    now = json.loads(site.cli("check", "--json").stdout)
    then["timing"].pop("settle", None)  # it has no effect any more
    for section in then.keys() & {"odds", "motor", "lid", "button", "timing"}:
        assert only(now[section], then[section]) == then[section]


@later_releases
def test_a_later_trace_is_shown_whole(site, files):
    steps = re.findall(r"(?m)^ *-?\d+\.\d{4}  .*", (files / "trace.txt").read_text())
    result = site.cli("trace", files / "trace.jsonl")
    assert (result.returncode, len(steps) > 50) == (0, True)
    assert "\n".join(steps) in result.stdout


@later_releases
def test_a_report_still_gives_its_traces_and_its_mechanism(site, launcher_rig, files):
    with zipfile.ZipFile(files / "report.zip") as report:
        report.extractall(site.folder / "report")
    [jam] = site.folder.glob("report/traces/*-jam.trace")
    assert "error id=jammed cmd=deal code=jam cards=0 wanted=3" in site.cli("trace", jam).stdout
    launcher_rig.replay(jam)
    assert "jam" in [reply.get("code") for reply in launcher_rig.replies]
    for name in ("config.toml", "sim.toml"):
        shutil.copy(site.folder / "report" / name, site.config)
        assert site.cli("check").returncode == 0


def test_what_was_saved_and_learned_is_still_in_effect(site):
    shutil.copy(THIRD / "config.toml", site.config)
    site.state.mkdir(parents=True)
    shutil.copy(THIRD / "journal.db", site.state)
    site.start()
    status, saved = site.status(), json.loads((THIRD / "journal.json").read_text())["saved"]
    assert only(status, saved) == saved
    assert status["strength"] == pytest.approx(1, abs=0.1)  # unknown, on a launcher that has learned nothing
