import threading
from dataclasses import replace
from random import Random

import pytest

from launcher.commands.trace.timeline import Timeline
from launcher.daemon.trace import buffer, writer
from launcher.daemon.trace.folder import KEPT, TraceFolder
from launcher.daemon.trace.reader import Trace
from launcher.daemon.trace.writer import Recording
from launcher.testing import Rig
from launcher.testing.replay import what_is_missing
from tests.support.builds import random_build
from tests.support.flight import RecordedRig, assert_replays
from tests.support.waiting import eventually


def kinds(rig):
    return [kind for kind, _ in rig.kept]


def texts(trace):
    return [line.text.strip() for line in Timeline(trace).lines]


def test_every_input_and_setting_is_read_back_as_it_was():
    heard = []
    rig = RecordedRig("[motor]\nspeed = 0.8\n[odds]\nweights = { 1 = 1 }\nmax_blanks = 2")
    rig._machine.observers.append(lambda now, given, outputs: heard.append((now, given)))
    rig.press()
    for request in ("load 9", "claim 5", "set odds=wild", "stop job=x", "deal 2 id=7 timeout=3"):
        rig.job(request)
    trace = rig.last()
    assert trace.start.settings == rig._config.settings()
    assert len(trace.steps) > 20
    for step, (now, given) in zip(trace.steps, heard, strict=False):
        if hasattr(given, "origin"):
            given = replace(given, origin=step.given.origin)
        assert (step.now, step.given) == (now, given)


def test_a_fault_late_in_a_run_is_kept_with_the_launches_before_it_and_replays():
    rig = RecordedRig("[odds]\nweights = { 0 = 1, 1 = 1, 2 = 1 }")
    rig.job("deal 2 id=early")
    rig.job("deal 1 id=unasked")
    rig.job("set odds=gentle")
    for _ in range(8):
        rig.job("hit 2")
    assert not rig.kept
    assert rig.job("deal 2 id=early")["replayed"]
    rig.jam(after=1)
    assert rig.job("deal 3")["code"] == "jam"
    assert kinds(rig) == ["jam"]
    assert_replays(trace := rig.kept[0][1])
    assert sum(text.startswith("socket: hit") for text in texts(trace)) == buffer.HELD_SEGMENTS - 1
    assert [ticket.id for ticket in trace.start.memory.tickets] == ["early"]
    assert trace.start.settings.profile == "gentle"
    assert trace.start.memory.learned.figures.pitch == pytest.approx(0.1, rel=0.2)


def test_a_kept_trace_plays_on_the_rig_with_its_claim(tmp_path):
    rig = RecordedRig("[odds]\nweights = { 1 = 1 }")
    rig.job("claim 300")
    for _ in range(buffer.HELD_SEGMENTS):
        rig.job("deal 1")
    rig.press()
    rig.jam()
    rig.job("deal 2")
    (path := tmp_path / "kept.trace").write_bytes(rig.kept[0][1].data)
    other = Rig()
    other.replay(path)
    launches = [(event["source"], event.get("code")) for event in other.events if event["name"] == "launched"]
    assert launches == [("socket", None)] * (buffer.HELD_SEGMENTS - 1) + [("socket", "jam")]


def test_a_stop_a_blank_and_a_refusal_are_no_faults():
    rig = RecordedRig("[safety]\nduty_run = 1")
    rig.fix_odds(0)
    rig.job("hit")
    rig.send("deal 20")
    rig.wait(1.2)
    rig.job("stop")
    rig.wait(1)
    assert rig.job("deal 1")["code"] == "cooling"
    assert not rig.kept


def test_of_doubtful_counts_in_a_row_only_the_first_are_kept():
    rig = RecordedRig()
    for doubtful in [True] * 5 + [False, True]:
        if doubtful:
            rig.stick_together(after=5)
        assert rig.job("deal 8" if doubtful else "deal 1").get("uncertain", False) == doubtful
    assert kinds(rig) == ["uncertain"] * (buffer.DOUBTS_IN_A_ROW + 1)


def test_with_no_sensor_no_launch_is_kept_for_being_timed():
    rig = RecordedRig("[counter]\npin = false\n[timing]\ncard_time = 0.1")
    assert all(rig.job("deal 2")["uncertain"] for _ in range(5))
    assert not rig.kept
    assert_replays(rig.last())


def test_an_idle_storm_keeps_nothing_pushes_no_launch_out_and_stays_bounded():
    rig = RecordedRig()
    rig.job("deal 2 id=before")
    rig.toggle_beam(1000)
    rig.wait(5)
    assert not rig.kept
    assert len(rig.buffer._open.steps) <= buffer.SEGMENT_STEPS
    assert_replays(trace := rig.last())
    assert "socket: deal id=before count=2" in texts(trace)
    rig.toggle_beam(0)
    rig.job("deal 1 id=after")
    assert_replays(trace := rig.last())
    assert "socket: deal id=after count=1" in texts(trace)


def test_launches_with_no_rest_stay_bounded_and_say_that_they_begin_in_mid_job(monkeypatch):
    monkeypatch.setattr(buffer, "SEGMENT_STEPS", 20)
    rig = RecordedRig("[odds]\nweights = { 1 = 1 }")
    rig.job("hit 20 id=a")
    assert 0 < sum(len(step.launches) for step in rig.last().steps) < 15
    assert rig.last().start.mid_job
    assert what_is_missing(rig.last()) == "begins in the middle of a job"


@pytest.mark.parametrize("seed", range(8))
def test_a_trace_from_mid_run_replays_with_the_same_counts(seed):
    rng = Random(seed)
    rig = RecordedRig("motor.backward = false" * (seed % 2), random_build(rng).mechanism, seed)
    for _ in range(9):
        rig.job(rng.choice(["hit 2", "deal 1", "deal 7"]))
    assert_replays(rig.last())


def test_a_flood_in_one_launch_is_thinned_and_the_fault_is_still_shown():
    rig = RecordedRig()
    rig.jam(after=1)
    rig.send("deal 3")
    rig.wait(0.05)
    for _ in range(buffer.MOST_STEPS + 2000):
        rig.send("load 9")
    rig.settle()
    rig.wait(0.2)
    trace = rig.kept[0][1]
    assert len(trace.steps) < buffer.MOST_STEPS + 200
    assert [step.after_gap for step in trace.steps].count(True) == 1
    assert Timeline(trace).launches[-1].outcome["code"] == "jam"


def test_each_kind_of_fault_has_its_own_places_whatever_the_clock_says(tmp_path):
    folder = TraceFolder(tmp_path)
    jam = folder.add_fault("jam", 2e9, b"jam")
    for number in range(KEPT + 3):
        folder.add_fault("empty", 1e9 - number, b"%d" % number)
    assert [fault.path.read_bytes() for fault in folder.faults()[1:]] == [
        b"%d" % n for n in range(3, KEPT + 3)
    ]
    assert folder.faults()[0].path == jam


def test_a_full_recording_keeps_the_newest_steps_and_replays(tmp_path):
    path, most = tmp_path / "run.trace", 300_000
    recording = Recording(path, lambda: 0, most)
    rig = RecordedRig(follow=recording.add)
    for number in range(80):
        rig.job(f"deal 1 id=n{number}")
        for _ in range(20):
            rig.send("load 50")
    recording.close()
    assert path.stat().st_size <= most
    assert [each.name for each in tmp_path.iterdir()] == ["run.trace"]
    assert_replays(trace := Trace.open(path))
    assert "ok id=n79 cmd=deal cards=1 wanted=1" in texts(trace)
    assert "ok id=n20 cmd=deal cards=1 wanted=1" not in texts(trace)


def test_a_recording_on_a_stalled_disk_drops_steps_and_marks_the_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RECORDED_STEPS", 50)
    disk_works = threading.Event()
    recording = Recording(tmp_path / "run.trace", disk_works.wait)
    rig = RecordedRig(follow=recording.add)
    rig.job("deal 9 id=stalled")
    disk_works.set()
    eventually(lambda: b"gap" in (tmp_path / "run.trace").read_bytes())
    rig.job("deal 1 id=later")
    recording.close()
    trace = Trace.open(tmp_path / "run.trace")
    assert what_is_missing(trace).startswith("lacks steps")
    assert "ok id=later cmd=deal cards=1 wanted=1" in texts(trace)
