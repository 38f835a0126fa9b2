"""`launcher conform` passes on our daemon, and each of its checks fails on a launcher with the matching fault."""

import os
import re
import signal
import subprocess
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from launcher.client import Launcher
from launcher.client.link import link_for
from launcher.client.url import read_url
from launcher.commands.conform import launch_checks, mqtt_checks, runner
from launcher.commands.conform.message import Message
from launcher.commands.conform.probe import Probe
from launcher.commands.main import main
from launcher.daemon.core.controller import Controller
from launcher.daemon.dispatch import Dispatcher
from launcher.daemon.transports.mqtt.late_commands import ReturnAddress
from launcher.daemon.transports.mqtt.session import Session
from launcher.testing import LiveDaemon
from tests.commands.conform.rig_link import RigLink
from tests.support.waiting import eventually

FAST = {"sim": {"speed": 30}, "timing": {"patience": 0.1}}
CHECKS = {check.__name__: check for check in runner.CHECKS}
MOVING = {check.__name__ for check in launch_checks.CHECKS}
RESPONSE = mqtt_checks.a_response_topic_gets_the_reply_too
HOLD = "in_game_mode_a_hold_on_a_fresh_deck_deals_a_hand"
RACE = "stop_ends_a_launch"  # skips if a busy machine is slower than the deal

pytestmark = pytest.mark.launcher(FAST)


@pytest.fixture(autouse=True)
def keep_sigterm():
    before = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, before)


def read_junit(path):
    suite = ElementTree.parse(path).find("testsuite")
    cases = {case.get("name"): case[0].tag if len(case) else "passed" for case in suite.iter("testcase")}
    assert int(suite.get("tests")) == len(cases)
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        assert int(suite.get(total)) == list(cases.values()).count(tag)
    return cases


def those(cases, outcome):
    return {name for name, found in cases.items() if found == outcome}


def conform(tmp_path, url, *flags):
    status = main(["conform", "--url", url, "--junit", str(tmp_path / "out" / "j.xml"), *flags])
    return status, read_junit(tmp_path / "out" / "j.xml")


def test_the_daemon_conforms_on_every_transport_and_is_left_as_found(site, broker):
    with ExitStack() as stack:
        runs = []
        for url in ("socket_url", "serial_url", "mqtt_url"):
            daemon = stack.enter_context(LiveDaemon(FAST, broker=broker.address))
            client = stack.enter_context(Launcher.connect(daemon.socket_url))
            client.set_odds("wild")
            client.load(90)
            flags = ["--url", getattr(daemon, url), "--yes", "--junit", url, "--timeout", 15]
            runs.append((url, daemon, client, site.spawn("conform", *flags, stdout=subprocess.PIPE)))
        for url, daemon, client, process in runs:
            out = process.communicate(timeout=120)[0]
            assert process.returncode == 0, out
            assert those(read_junit(site.folder / url), "passed") | {RACE} == set(CHECKS) | (
                {RESPONSE.__name__} if url == "mqtt_url" else set()
            ), out
            status = client.status()
            assert (status.state, status.odds, status.remaining) == ("ready", "wild", 90 - daemon.cards_out)
            assert 7 <= daemon.cards_out <= launch_checks.MOST_CARDS


def test_a_launcher_that_is_no_simulator_conforms(site):
    world = site.on_outside_pins("[sim]\nspeed = 20")
    site.start()
    done = site.cli("conform", "--yes", "--junit", "j.xml", "--timeout", 15)
    assert done.returncode == 0, done.stdout
    assert those(read_junit(site.folder / "j.xml"), "skipped") - {RACE} == {
        "load_sets_remaining",
        "a_press_releases_a_waiting_deal",
        "a_claimed_press_launches_only_for_a_waiting_job",
        "in_game_mode_a_press_winds_up_and_draws",
        "in_game_mode_a_hold_on_a_fresh_deck_deals_a_hand",
        "in_game_mode_missing_cards_are_owed",
        "an_open_lid_refuses_a_launch",
        "a_launch_in_which_the_beam_never_changes_says_so",
    }
    status = site.status()
    assert (status["remaining"], status["total_cards"]) == (None, world.cards_out)


def test_without_a_terminal_nothing_moves(launcher_daemon, tmp_path, monkeypatch, capsys):
    jobs = []
    monkeypatch.setattr(Controller, "_accept", lambda _, request: jobs.append(request))
    status, cases = conform(tmp_path, launcher_daemon.socket_url)
    assert (status, those(cases, "skipped"), jobs, launcher_daemon.motor_history) == (0, MOVING, [], [])
    assert "--yes" in capsys.readouterr().out
    with Launcher.connect(launcher_daemon.socket_url) as client:
        assert (client.status().remaining, client.status().state) == (None, "ready")


@pytest.mark.parametrize(("typed", "moves"), [("Y\n", True), ("n\n", False), ("\n", False), ("\x04", False)])
def test_it_asks_on_a_terminal(launcher_daemon, tmp_path, monkeypatch, capsys, typed, moves):
    monkeypatch.setattr(runner, "CHECKS", [launch_checks.an_id_launches_once])
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        keys.write(typed.encode())
        status, cases = conform(tmp_path, launcher_daemon.socket_url)
    assert (status, list(cases.values())) == (0, ["passed" if moves else "skipped"])
    assert launcher_daemon.cards_out == moves
    assert "[y/N]" in capsys.readouterr().err


def test_a_misbehaving_launcher_fails_the_command(launcher_daemon, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(runner, "CHECKS", [CHECKS["stop_at_rest_is_ok"], CHECKS["the_odds_can_be_set"]])
    status = Dispatcher.status
    monkeypatch.setattr(Dispatcher, "status", lambda self: replace(status(self), odds="classic"))
    code, cases = conform(tmp_path, launcher_daemon.socket_url)
    assert (code, those(cases, "failure")) == (1, {"the_odds_can_be_set"})
    assert "FAIL  the odds can be set: Expected odds='gentle'" in capsys.readouterr().out


def test_an_empty_hopper_is_an_error_and_ends_the_launching(launcher_daemon, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "CHECKS", launch_checks.CHECKS)
    launcher_daemon.load(1)
    status, cases = conform(tmp_path, launcher_daemon.socket_url, "--yes")
    assert (status, those(cases, "error"), those(cases, "failure")) == (1, {"a_deal_is_counted"}, set())
    assert len(those(cases, "skipped")) == len(MOVING) - 2


def test_somebody_elses_job_is_left_alone(launcher_daemon, tmp_path, capsys):
    with probing(launcher_daemon) as other:
        other.send("hit", by="button")
        assert other.status()["state"] == "waiting"
        assert conform(tmp_path, launcher_daemon.socket_url, "--yes") == (1, {"the_run_finishes": "error"})
        assert other.status()["state"] == "waiting"
    assert "busy" in capsys.readouterr().err


def test_bad_arguments_and_no_launcher(launcher_daemon, tmp_path, capsys):
    assert conform(tmp_path, f"unix://{tmp_path}/none") == (3, {"the_launcher_answers": "error"})
    assert main(["conform", "--url", "ftp://x"]) == 2
    assert main(["conform", "--url", launcher_daemon.socket_url, "--yes", "--junit", str(tmp_path)]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 3
    assert launcher_daemon.motor_history == []


@pytest.mark.launcher({"sim": {"speed": 3}})
def test_a_killed_run_stops_its_job(launcher_daemon, site):
    process = site.spawn("conform", "--url", launcher_daemon.socket_url, "--yes", "--junit", "j.xml")
    with Launcher.connect(launcher_daemon.socket_url) as client, client.events(30) as events:
        eventually(lambda: launcher_daemon.motor == "forward")
        process.terminate()
        assert next(event for event in events if event.name == "launched").code == "stopped"
    assert process.wait(15) == 130
    assert those(read_junit(site.folder / "j.xml"), "error") == {"the_run_finishes"}


# A launcher with one fault: our daemon, with the lines to or from it rewritten.


class Faulty:
    def __init__(self, link, way, pattern, instead):
        self.link, self.way = link, way
        self.rewrite = lambda line: re.sub(pattern.encode(), instead.encode(), line)
        self.close = link.close

    def start(self, on_line, *more):
        def heard(line):
            for part in (self.rewrite(line) if self.way == "says" else line).splitlines():
                on_line(part)

        self.link.start(heard, *more)

    def send(self, line):
        self.link.send(self.rewrite(line) if self.way == "hears" else line)


@contextmanager
def probing(daemon, tell=print):
    probe = Probe(link_for(daemon.socket_url), "socket", 15, tell)
    probe.open()
    with closing(probe):
        yield probe


# An event comes in words or in JSON, by how many of the probe's polls went before it.
IS = '(=|": "?)'

# Each row: the check, whether to garble what the launcher "hears" or "says", a pattern, its replacement,
# and words from the check's complaint.
FAULTS = [
    ("status_has_every_field", "says", '"durable": true, ', "", "durable is missing"),
    ("status_has_every_field", "says", '"total_cards": 0', '"total_cards": "0"', "total_cards has a wrong"),
    ("each_status_has_a_fresh_id_prefix", "says", '"id_prefix": "[^"]*"', '"id_prefix": "a"', "came twice"),
    (
        "a_reply_has_the_form_of_its_request",
        "hears",
        r"^status id=(\d+)",
        r'{"cmd":"status","id":\1}',
        "form",
    ),
    ("ids_are_echoed", "says", r'"id": (\d+)', r'"id": "\1"', "Expected id="),
    ("case_and_spaces_do_not_matter", "hears", "STATUS", "unknown", "type='ok'"),
    ("lines_end_in_cr_lf_or_both", "hears", "\r(?!\n)", " ", "type='ok'"),
    ("blank_lines_and_echoes_get_no_reply", "hears", "^event", "unknown", "was answered"),
    ("help_lists_the_verbs", "says", "deal", "", "deal missing"),
    ("bad_requests_are_refused", "hears", " colour=red", "", "bad_request"),
    ("a_request_over_512_bytes_is_refused_whole", "hears", "^(x.{512})", "\\1\n", "2 replies"),
    ("stop_at_rest_is_ok", "says", "(.*cmd=stop)", "\\1\n\\1", "Nobody asked"),
    ("stop_at_rest_is_ok", "says", "(.*cmd=stop)", "login:\x1b[2J\n\\1", r"'login:\x1b[2J'"),
    ("the_odds_can_be_set", "hears", "odds=wild", "odds=gentle", "odds='wild'"),
    ("settings_are_set_shown_and_announced", "hears", "volume=101", "volume=100", "bad_request"),
    ("settings_are_set_shown_and_announced", "says", f"(settings.*mode{IS})game", r"\1plain", "mode='game'"),
    ("the_status_has_what_a_parents_screen_needs", "says", r'kinds": \[', 'kinds": ["mqtt"', "needs a kind"),
    ("an_error_says_what_is_owed", "says", "owed=3", "owed=2", "owed=3"),
    ("load_sets_remaining", "says", '"remaining": 0', '"remaining": null', "remaining=0"),
    ("sim_works_only_on_a_simulator", "says", '"simulated": true', '"simulated": false', "bad_request"),
    ("bad_launches_are_refused", "hears", "deal 1.5", "deal 1", "bad_request"),
    ("a_deal_is_counted", "says", "cmd=deal cards=3", "cmd=deal cards=4", "launched said [3]"),
    ("a_deal_is_counted", "says", rf".*\bn{IS}2.*", "", "Cards [1, 3]"),
    ("a_hit_reports_each_press", "hears", '"times": 2', '"times": 1', "two presses"),
    ("until_cards_ends_at_the_first_cards", "hears", "until=cards", "times=2", "Only the last"),
    ("an_id_launches_once", "says", ', "replayed": true', "", "replayed=True"),
    ("a_second_job_is_busy_and_keeps_its_id", "hears", "^deal 1 timeout", "stop\n\\g<0>", "busy"),
    ("a_repeat_waits_for_the_running_job", "says", " replayed=true", "", "should say replayed"),
    ("stop_with_a_job_stops_only_that_job", "hears", r"stop job=\d+", "stop", "state='waiting'"),
    ("waiting_for_the_button_times_out", "says", "code=timeout", "code=stopped", "code='timeout'"),
    ("a_job_begins_only_before_it_expires", "hears", r" expires=\S+", "", "began, with the clock"),
    ("a_job_begins_only_before_it_expires", "hears", r" expires=6\d\d\b\S*", "", "expires=6"),
    ("a_job_begins_only_before_it_expires", "says", " replayed=true", "", "replayed=True"),
    ("stop_ends_a_launch", "hears", "^stop id=(.*)", r"stop job=other id=\1", "type='error'"),
    ("events_can_be_muted", "hears", "(set events=off.*)", "\\1\nset events=on id=x", "events=off"),
    ("a_press_releases_a_waiting_deal", "says", f"source{IS}socket", r"source\1serial", "source='socket'"),
    ("in_game_mode_a_press_winds_up_and_draws", "says", f"kind{IS}draw", r"kind\1hand", "kind='draw'"),
    (HOLD, "says", '"dealing": true', '"dealing": false', "dealing=True"),
    (HOLD, "says", f"kind{IS}hand", r"kind\1draw", "kind='hand'"),
    ("in_game_mode_missing_cards_are_owed", "says", '"owed": 6', '"owed": 0', "owed=6"),
    ("in_game_mode_missing_cards_are_owed", "says", f"(name{IS}owed.*)6", r"\g<1>5", "cards=6"),
    ("a_deal_is_counted", "says", "cmd=deal cards=3", r"\g<0> uncertain=true", "doubt is missing"),
    (
        "a_deal_is_counted",
        "says",
        "cmd=deal cards=3",
        r"\g<0> uncertain=true doubt=luck",
        "doubt has a wrong",
    ),
    ("an_open_lid_refuses_a_launch", "hears", "sim open", "sim close", "state='lid_open'"),
    ("a_claim_is_shown_and_can_be_ended", "hears", "^claim 300", "claim 30", "seconds=300"),
    ("a_claim_is_shown_and_can_be_ended", "says", '"claimed": true', '"claimed": false', "claimed=True"),
    ("a_launch_in_which_the_beam_never_changes_says_so", "says", " moved=false m", " m", "moved=False"),
    ("a_claim_runs_out", "hears", "^claim 1 .*", "\\g<0>\nclaim 99", "claimed=False"),
    (
        "counted_tells_a_count_from_an_estimate",
        "says",
        '"counted": true',
        '"counted": false',
        "uncertain=True",
    ),
    ("launched_counts_the_blanks", "says", f"blanks{IS}0", r"blanks\g<1>1", "blanks went ["),
    ("pin_events_come_only_when_asked", "says", f".*pin{IS}beam.*", "", "no pin event said ('beam'"),
    ("pin_events_come_only_when_asked", "hears", "events=on", "events=pins", "came with events=on"),
    ("a_claimed_press_launches_only_for_a_waiting_job", "says", r"held=\S+", "held=60", "was brief"),
    (
        "a_claimed_press_launches_only_for_a_waiting_job",
        "says",
        "event name=release.*",
        "event name=launched source=button cards=0 wanted=0\n\\g<0>",
        "press launched",
    ),
]


def test_every_check_has_a_fault_to_find():
    assert {fault[0] for fault in FAULTS} == set(CHECKS)


@pytest.mark.parametrize(
    ("name", "way", "pattern", "instead", "complaint"), FAULTS, ids=[f[0] for f in FAULTS]
)
def test_a_fault_fails_its_check(launcher_rig, monkeypatch, name, way, pattern, instead, complaint):
    launcher_rig.wait(5)  # so that a time in the past exists
    launcher_rig.fix_odds(1, 1)
    probe = Probe(Faulty(RigLink(launcher_rig, monkeypatch), way, pattern, instead), "socket", 15, print)
    probe.open()
    verdict = runner.attempt(probe, CHECKS[name])
    assert verdict.outcome == "failed"
    assert complaint in verdict.detail
    assert (probe.synchronise()["state"], launcher_rig.motor) == ("ready", "coast")


def test_a_daemon_of_an_earlier_release_is_to_be_upgraded(launcher_daemon, monkeypatch, capsys):
    monkeypatch.setattr("launcher.daemon.dispatch.__version__", "0.2.0")
    assert main(["conform", "--yes", "--url", launcher_daemon.socket_url]) == 1
    assert "Upgrade" in capsys.readouterr().err
    assert launcher_daemon.cards_out == 0


@pytest.mark.parametrize(
    ("address", "outcome"),
    [
        (lambda asked: None, "skipped"),
        (lambda asked: ReturnAddress(asked.ResponseTopic, asked.CorrelationData), "failed"),
        (
            lambda asked: (
                ReturnAddress(asked.ResponseTopic, None) if "/reply/" in asked.ResponseTopic else None
            ),
            "failed",
        ),
    ],
    ids=["none", "any topic", "no correlation data"],
)
def test_a_launcher_with_no_response_topic_or_a_faulty_one(broker, monkeypatch, address, outcome):
    def faulty(_channel, message):
        return address(message.properties) if hasattr(message.properties, "ResponseTopic") else None

    monkeypatch.setattr(Session, "_return_address", faulty)
    with LiveDaemon(broker=broker.address) as daemon:
        probe = Probe(link_for(daemon.mqtt_url), "mqtt", 15, print)
        probe.broker = read_url(daemon.mqtt_url)
        probe.open()
        with closing(probe):
            assert runner.attempt(probe, RESPONSE).outcome == outcome


def test_somebody_elses_claim_is_left_alone(launcher_daemon):
    with probing(launcher_daemon) as probe:
        probe.ok("claim 300")
        assert runner.attempt(probe, CHECKS["a_claim_is_shown_and_can_be_ended"]).outcome == "skipped"
        assert probe.status()["claimed"]


def test_a_launcher_that_forgets_ids_fails(launcher_daemon, monkeypatch):
    monkeypatch.setattr("launcher.daemon.core.ledger.KEPT_IDS", 0)
    with probing(launcher_daemon) as probe:
        assert runner.attempt(probe, launch_checks.an_id_launches_once).outcome == "failed"
    assert launcher_daemon.cards_out == 2


def test_a_launcher_that_falls_silent_ends_the_run(launcher_daemon):
    with probing(launcher_daemon) as probe:
        probe.close()
        probe._timeout = 0.05
        outcomes = [verdict.outcome for verdict in runner.run(probe, consent=True)]
    assert outcomes == ["error"] + ["skipped"] * (len(CHECKS) - 1)


@pytest.mark.launcher(FAST | {"safety": {"remote": "button"}})
@pytest.mark.parametrize("simulated", [True, False])
def test_where_jobs_wait_for_the_button_somebody_presses_it(launcher_daemon, simulated):
    asked = []
    with probing(launcher_daemon, tell=lambda text: (asked.append(text), launcher_daemon.press())) as probe:
        probe.simulated = simulated
        assert runner.attempt(probe, launch_checks.a_deal_is_counted).outcome == "passed"
    assert bool(asked) != simulated


@pytest.mark.parametrize(
    "line", [b"", b"\xff", b"{", b'{"type": []}', b'ok cmd="\\x"', b'{"type":"ok","cmd":{}}']
)
def test_garbage_is_a_flaw(line):
    assert Message(line).flaw
