import json
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from launcher.commands.main import main
from launcher.commands.shared import state_folder
from tests.support.flight import RecordedRig
from tests.support.waiting import eventually

QUICK = "[sim]\nspeed = 20\n[timing]\npatience = 0.1\n[odds]\nseed = 1"
FORMATS = Path(__file__).parents[2] / "formats"


def files(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


@pytest.fixture
def trace(tmp_path):
    rig = RecordedRig("[odds]\nweights = { 1 = 1 }")
    rig.job("deal 2 id=a")
    rig.wait(3600)
    rig.press(settle=False)
    rig.wait_until(lambda: rig.cards_out == 3)
    rig.open_lid()
    rig.settle()
    (path := tmp_path / "bug.trace").write_bytes(rig.last().data)
    return path


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main(["trace", *map(str, words)])
        return subprocess.CompletedProcess(words, status, *capsys.readouterr())

    return run


def test_a_jam_made_with_no_flag_set_is_shown_and_replayed_after_a_restart(site, cli):
    site.configure(QUICK).start()
    wire = site.wire()
    for request in ["hit 2"] * 6 + ["sim jam"]:
        wire.ask(request)
    assert "code=jam" in wire.ask("deal 3 id=stuck")
    eventually(lambda: "Kept a trace" in site.log)
    site.stop(signal.SIGKILL)
    site.start()
    assert site.wire().ask("deal 1 id=fine").startswith("ok")

    shown = site.cli("trace", "--last")
    assert shown.returncode == 0
    assert "The replay matches the record in all" in shown.stdout
    when = re.search(r"^(\S+ \S+)  launched id=stuck .*code=jam", shown.stdout, re.M)[1]
    assert abs(time.mktime(time.strptime(when, "%Y-%m-%d %H:%M:%S")) - time.time()) < 120
    assert re.search(r"^beam .*#+.*\n^lid +_+\n^motor +_*[>|].*<", shown.stdout, re.M)
    assert "socket: deal id=stuck" in shown.stdout.splitlines()[0]
    assert "id=fine" not in shown.stdout
    assert "id=fine" in cli("trace", "--launch").stdout

    [path] = re.findall(r"jam.*id=stuck\n +launcher trace (\S+)", cli("history").stdout)
    rows = json.loads(cli("history", "--json").stdout)["launches"]
    assert [(row["id"], row["trace"]) for row in rows if "trace" in row] == [("stuck", path)]
    assert os.stat(path).st_mode & 0o777 == 0o640
    assert "socket: hit" in cli("trace", path).stdout


def test_with_no_fault_the_newest_launch_is_shown_and_nothing_is_written_until_the_end(site, cli):
    site.configure(QUICK).start()
    assert "no trace yet" in cli("trace", "--last").stderr
    site.wire().ask("deal 2 id=only")
    before = files(site.state)
    copy = site.folder / "copy.trace"
    assert "ok id=only" in cli("trace", "--last", "--save", copy).stdout
    assert files(site.state) == before
    assert not (site.state / "traces").exists()
    site.stop()
    for source in (copy, "--last"):
        assert "ok id=only" in cli("trace", source).stdout
    assert not list(site.folder.glob("*.rec"))


def test_a_folder_that_cannot_be_written_costs_only_the_trace(site, cli):
    site.state.mkdir()
    (site.state / "traces").write_text("in the way")
    site.configure(QUICK).start()
    wire = site.wire()
    wire.ask("sim reload 0")
    assert "code=empty" in wire.ask("deal 1")
    eventually(lambda: "Can't keep a trace" in site.log)
    wire.ask("sim reload")
    assert wire.ask("deal 1").startswith("ok")
    assert cli("history").returncode == 0


def test_a_jam_on_a_full_disk_is_not_hidden_behind_an_older_fault(site, cli):
    site.configure(QUICK).start()
    wire = site.wire()
    for request in ("sim reload 0", "deal 1 id=older", "sim reload"):
        wire.ask(request)
    eventually(lambda: "Kept a trace" in site.log)
    _, most = resource.prlimit(site.daemon.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(site.daemon.pid, resource.RLIMIT_FSIZE, (0, most))
    wire.ask("sim jam")
    assert "code=jam" in wire.ask("deal 1")
    before_restart = cli("trace", "--last").stdout
    site.stop()
    site.start()
    for shown in (before_restart, cli("trace", "--last").stdout):
        assert "id=older" in shown
        assert "A newer fault went unsaved" in shown
    for request in ("sim reload 0", "deal 1 id=saved"):
        site.wire().ask(request)
    assert "unsaved" not in cli("trace", "--last").stdout


def test_a_save_that_fails_leaves_no_file_and_spares_an_old_one(site, trace):
    site.command = ["prlimit", "--fsize=1000", *site.command]
    (site.folder / "old.trace").write_text("old")
    before = files(site.folder)
    for name in ("new.trace", "old.trace"):
        saved = site.cli("trace", trace, "--save", name)
        assert (saved.returncode, "Can't write" in saved.stderr) == (1, True)
    assert files(site.folder) == before


@pytest.mark.parametrize(
    ("content", "times"),
    [(b"\n", 60_000_000), (b"\r\n", 18_000_000), (b"[[],", 9_000_000), (None, 2**30)],
    ids=["line-ends", "fewer-line-ends", "one-line", "a-gigabyte"],
)
def test_a_huge_trace_is_refused_in_little_memory(site, content, times):
    (site.state / "traces").mkdir(parents=True)
    with (site.state / "traces/last.trace").open("wb") as file:
        file.write(content * times) if content else file.truncate(times)
    site.command = ["prlimit", "--as=450000000", *site.command]
    shown = site.cli("trace", "--last")
    assert shown.returncode == 2
    assert re.search("last.trace is (not a trace|over 36 MiB)", shown.stderr)
    if not content:
        assert "over 36 MiB" in site.cli("report", "r.zip").stdout


def test_last_finds_the_services_traces(site, run, monkeypatch):
    site.configure(QUICK).start()
    site.wire().ask("deal 1 id=served")
    monkeypatch.setattr("launcher.config.paths.SYSTEM_SOCKET", site.socket)
    monkeypatch.setattr(state_folder, "SYSTEM_STATE", site.state)
    assert "ok id=served" in run("--last").stdout
    site.stop()
    assert "ok id=served" in run("--last").stdout


def test_record_takes_every_step_and_spares_a_file_that_exists(site, cli):
    path = site.folder / "bug.trace"
    site.configure(QUICK).start("--record", path)
    wire = site.wire()
    for request in ("deal 2 id=a", "hit 4", "sim press", "sim open", "hit"):
        wire.ask(request)
    site.stop()
    result = cli("trace", path)
    assert result.returncode == 0
    for text in (
        "socket: deal id=a count=2",
        "motor forward",
        "button down",
        "lid open",
        "shutdown",
        "matches",
    ):
        assert text in result.stdout
    assert "--config has no effect" in result.stderr
    assert "exists" in site.cli("run", "--sim", "--record", path).stderr


def test_a_difference_is_named_and_damage_is_refused(run, trace):
    text = trace.read_text()
    changed = text[:-9].replace('"cmd":"deal","cards":2', '"cmd":"deal","cards":3', 1)
    trace.write_text(changed, "utf-16", newline="\r\n")
    result = run(trace, "--quiet")
    assert result.returncode == 1
    for shown in (
        "recorded only: ok id=a cmd=deal cards=3",
        "replayed only: ok id=a cmd=deal cards=2",
        "differs",
        "ends early",
    ):
        assert shown in result.stdout
    for old, new in [
        ('"Edge"', '"Hedge"'),
        ('"trace": 4', '"trace": 5'),
        ('"custom": {', '"other": {'),
        ('"sensor":"beam"', '"sensor":"nose"'),
        ('"now":', '"now":NaN,"was":'),
        (text, ""),
        (text, "[]"),
    ]:
        trace.write_text(text.replace(old, new, 1))
        assert run(trace).returncode == 2, new


def test_another_releases_trace_is_shown_whole_but_not_replayed(run, trace):
    *timeline, _verdict = run(trace).stdout.splitlines()
    header, steps = trace.read_text().split("\n", 1)
    trace.write_text(json.dumps(json.loads(header) | {"version": "0.0.1"}) + "\n" + steps)
    result = run(trace)
    assert (result.returncode, result.stdout.splitlines()[:-1]) == (0, timeline)
    assert "not replayed" in result.stdout


def test_a_format_1_trace_opens_whole(run, tmp_path):
    result = run(FORMATS / "trace-1.jsonl", "--vcd", tmp_path / "old.vcd")
    assert result.returncode == 0
    assert "not replayed" in result.stdout
    assert "ok id=a cmd=deal cards=1 wanted=1" in result.stdout
    assert re.search(r"^motor +_*>+=+", result.stdout, re.M)


def test_sigrok_reads_the_dump_and_measures_the_same_times(run, trace):
    dump = trace.with_suffix(".vcd")
    shown = run(trace, "--vcd", dump).stdout
    assert "Pauses of more than" in shown
    command = ["sigrok-cli", "-I", "vcd:downsample=1000", "-i", dump, "-O", "csv:label=channel:header=false"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    names, *rows = [line.split(",") for line in lines if not line.startswith("META")]
    wires = {
        name.removeprefix("launcher."): "".join(column) for name, *column in zip(names, *rows, strict=True)
    }
    assert wires.keys() == {"button", "beam", "lid", "motor_forward", "motor_reverse", "motor_brake"}
    assert len(re.findall("1{10,}", wires["beam"])) >= 3
    assert (wires["lid"][0], wires["lid"][-1], wires["button"].count("01")) == ("0", "1", 1)
    forward, brake = (float(re.search(rf"(\S+) +motor {word}", shown)[1]) for word in ("forward", "brake"))
    assert len(re.search("1+", wires["motor_forward"])[0]) == pytest.approx(1000 * (brake - forward), abs=1.2)
    assert run(trace, "--vcd", trace).returncode == 2
