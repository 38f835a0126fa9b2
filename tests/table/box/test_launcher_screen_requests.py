"""What the Launcher screen's routes refuse, and what outlasts a phone or the table."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from launcher.client import Launcher
from launcher.commands.doctor import system_checks
from launcher.commands.table.this_computer import ThisComputer
from launcher.common.errors import CurableError
from launcher.config import Config
from launcher.sounds.library import MAX_BYTES
from launcher.table.box import power, settings
from launcher.table.box.computer import Voltage
from launcher.table.box.health import problems
from launcher.table.box.power import Power
from tests.support.audio import tone_file
from tests.support.waiting import eventually
from tests.table.stand_in_logind import StandInLogind

ROUTES = [
    ("POST", "set"),
    ("POST", "test-throw"),
    ("DELETE", "test-throw"),
    ("POST", "lamps"),
    ("PUT", "lamps"),
    ("POST", "report"),
    ("GET", "switch-off"),
    ("POST", "switch-off"),
    ("GET", "sounds"),
    ("GET", "sounds/press"),
    ("POST", "sounds/press"),
    ("DELETE", "sounds/press/0"),
]


@pytest.fixture(autouse=True)
def logind(tmp_path, monkeypatch):
    """No test here can reach the real one."""
    return StandInLogind(tmp_path, monkeypatch)


def screen(table, test=bool):
    return table.when(lambda state: test(state["launcher_screen"]))["launcher_screen"]


def test_all_of_it_needs_the_token_and_the_pages_own_origin(table, logind):
    table.start("--sim", network=True).online()
    cookie = f"launcher_table={table.token}"
    for method, path in ROUTES:
        assert table.request(f"/launcher/{path}", method=method).status == 401
        if method != "GET":
            assert table.request(f"/launcher/{path}", method=method, Cookie=cookie, Origin=None).status == 403
    refused = table.request("/launcher/switch-off", "", Cookie=cookie)
    assert (refused.status, logind.switched_off) == (409, False)
    assert "simulated" in refused.text


def test_without_the_right_switch_off_says_why_and_the_page_goes_on(table, site, logind):
    site.on_outside_pins()
    site.start()
    table.start("--url", site.url).online()
    for answer in ("no", "challenge", "na"):
        logind.answers(answer)
        assert "no right to switch" in table.request("/launcher/switch-off", "").text
    assert not logind.switched_off
    logind.answers("yes")
    logind.obeys(False)
    assert "would not switch off (Access denied)" in table.request("/launcher/switch-off", "").text
    assert not screen(table)["switching_off"]


@pytest.mark.parametrize(
    ("url", "simulated", "reason"),
    [
        (None, True, "simulated"),
        (None, False, "own computer"),
        ("serial:///dev/ttyUSB0", False, "own computer"),
        ("mqtt://127.0.0.1/launcher/toy", False, "own computer"),
    ],
)
def test_a_laptop_that_only_shows_the_page_is_never_switched_off(logind, url, simulated, reason):
    with pytest.raises(CurableError, match=reason):
        ThisComputer(Config(), None, url, simulated).switch_off()
    assert not logind.switched_off


def test_a_dip_in_the_voltage_is_remembered(tmp_path, monkeypatch):
    monitor = tmp_path / "hwmon1"
    monitor.mkdir()
    (monitor / "name").write_text("rpi_volt\n")
    monkeypatch.setattr(system_checks, "MONITORS", tmp_path)
    monkeypatch.setattr(system_checks, "BOARD", tmp_path / "model")
    monkeypatch.setattr(power, "LOOK_EVERY", 0)
    seen, alarms = [], ["1", "0"]

    def changed():
        seen.append(watched.voltage)
        if not alarms:
            raise TimeoutError
        (monitor / "in0_lcrit_alarm").write_text(alarms.pop(0))

    watched = Power(SimpleNamespace(wake=changed), ThisComputer(Config(), None, None, simulated=False))
    (monitor / "in0_lcrit_alarm").write_text("0")
    (tmp_path / "model").write_text("Raspberry Pi Zero 2 W")
    asyncio.run(watched.run())
    assert watched.voltage is Voltage.UNKNOWN

    (tmp_path / "model").write_text("Raspberry Pi 3 Model A Plus")
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(watched.run(), 15))
    assert seen == [Voltage.GOOD, Voltage.LOW, Voltage.WAS_LOW]


def test_the_pis_voltage_dipped_once_at_boot(virtual, tmp_path):
    table, firmware = virtual().table, tmp_path / "bin/vcgencmd"

    def told(flags):
        firmware.write_text(f"#!/bin/sh\necho throttled={flags}\n")
        firmware.chmod(0o755)
        return [one.title for one in problems(table, ThisComputer(Config(), None, None, False).voltage())]

    assert told("0x50000") == ["The power supply dipped earlier"]
    assert told("0x50005") == ["The power supply is too weak"]


def test_tired_batteries_show_on_the_gauge_and_in_a_parents_words(virtual):
    table = virtual()

    def after_throws(slower, times):
        table.tire_cells(slower)
        table.cards_from(times, draws=[8] * times)
        table.settle()
        strength = settings.view(table.table.connection.status)["strength"]
        return strength, [(one.title, one.remedy) for one in problems(table.table, Voltage.GOOD)]

    assert after_throws(0, 4) == (pytest.approx(1, abs=0.05), [])
    assert after_throws(0.3, 2) == (pytest.approx(0.7, abs=0.08), [("The batteries are low", "test_throw")])
    assert after_throws(0, 2) == (pytest.approx(1, abs=0.05), [])


def test_a_jam_has_one_cure_on_every_screen(virtual, monkeypatch):
    monkeypatch.setattr("launcher.table.box.trial_throw.LEASE_SECONDS", 60)  # as with the page open
    table = virtual()
    table.begin("dealt_by_hand")
    table.do(table.trial.begin)
    table.until(lambda: table.state()["test_throw"]["armed"])
    table.jam(after=1)
    table.press()
    table.until(lambda: table.launcher["cure"] and table.state()["test_throw"]["outcome"])
    cure = "Switch the motor off. Pull out the card. Switch the motor on again."
    assert " ".join(table.launcher["cure"]["steps"]) == cure
    assert " ".join(problems(table.table, Voltage.GOOD)[0].steps) == cure
    assert table.state()["test_throw"]["outcome"]["fault"] == f"A card is stuck. {cure}"


def test_an_upload_is_refused_before_it_is_sent_and_names_no_path(home, tmp_path):
    table = home.table
    head = f"Host: 127.0.0.1:{table.port}\r\nOrigin: http://127.0.0.1:{table.port}"
    with socket.create_connection(("127.0.0.1", table.port), timeout=15) as line:
        line.sendall(
            f"POST /launcher/sounds/press HTTP/1.1\r\n{head}\r\nContent-Length: {MAX_BYTES + 1}\r\n\r\n".encode()
        )
        assert line.recv(100).startswith(b"HTTP/1.1 409")
    with_no_length = (bytes(10**6) for _ in range(MAX_BYTES // 10**6 + 1))
    assert "too large" in table.request("/launcher/sounds/press", with_no_length).text
    wav = tone_file(tmp_path / "tone.wav", 500).read_bytes()
    assert table.request("/launcher/sounds/..%2Fpress", wav).text == "The launcher has no such sound."
    assert "no longer there" in table.request("/launcher/sounds/press/..%2Fx", method="DELETE").text


def test_a_recording_that_is_slow_to_read_holds_up_no_tap(table, tmp_path):
    reading, go_on = tmp_path / "reading", tmp_path / "go-on"
    (tmp_path / "bin/ffmpeg").write_text(
        f"#!/bin/sh\ntouch {reading}\nuntil [ -e {go_on} ]; do sleep 0.02; done\n"
    )
    (tmp_path / "bin/ffmpeg").chmod(0o755)
    table.start("--sim").online()
    with ThreadPoolExecutor() as phones:
        adding = phones.submit(table.request, "/launcher/sounds/press", b"RIFF")
        try:
            eventually(reading.exists)
            table.begin()
            table.tap("sim", action="press")
            table.match(lambda match: match["presses"])
            assert not adding.done()
        finally:
            go_on.touch()


def test_a_test_throw_ends_with_the_table(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    assert table.request("/launcher/test-throw", "").status == 204
    table.when(lambda state: state["launcher"]["state"] == "waiting")
    table.process.terminate()
    assert table.process.wait(15) == 0
    launcher_daemon.fix_odds(0)
    launcher_daemon.press()
    launcher_daemon.wait(0.3)
    assert not [motor for _, motor in launcher_daemon.motor_history if motor == "forward"]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, 400),
        ([], 400),
        ({"volume": 101}, 400),
        ({"volume": True}, 400),
        ({"mode": "turbo"}, 400),
        ({"duty_run": 600}, 400),
        ({"volume": 20, "forward": 4}, 400),
        ({"speed_percent": 60}, 409),
        ({"speed_percent": 110}, 409),
    ],
)
def test_only_what_the_page_offers_can_be_set(home, change, status):
    before = screen(home.table)["settings"]
    assert home.table.request("/launcher/set", json.dumps(change)).status == status
    assert screen(home.table)["settings"] == before


@pytest.mark.launcher("[motor]\nspeed = 0.854\n")
def test_a_parent_can_return_to_the_speed_that_the_maker_chose(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    assert screen(table)["settings"]["speeds"] == [85, 80, 70]
    with Launcher.connect(launcher_daemon.socket_url) as client:
        for percent, speed in ((70, 0.7), (85, 0.854)):
            assert table.request("/launcher/set", json.dumps({"speed_percent": percent})).status == 204
            assert client.status().speed == speed


@pytest.mark.launcher('[button]\nmode = "game"\n')
def test_phones_get_the_cues_of_a_launcher_that_started_in_game_mode(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    table.tap("odds", odds="wild")
    table.when(lambda state: "odds-wild 1" in [cued["cue"] for cued in state["cues"]])
