"""`launcher doctor`, and pausing the service, with stand-ins for systemctl and vcgencmd."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from launcher.commands.doctor import link_checks, system_checks
from launcher.commands.install.installer import shipped
from launcher.commands.main import main
from launcher.commands.shared import service
from launcher.config import load
from tests.support.mosquitto import Mosquitto, Spy, free_port
from tests.support.waiting import eventually
from tests.support.wire import Wire

SYSTEMCTL = """
[ "$2" = launcher.service ] || exit 0
case $1 in
    show) echo "ActiveState=$(cat $BIN/state)"; echo UnitFileState=enabled; echo ExecMainStatus=2 ;;
    stop) echo inactive >$BIN/state ;;
    start) echo active >$BIN/state ;;
esac
"""


class System:
    """A machine whose programs are shell scripts."""

    def __init__(self, folder):
        self.folder = folder
        self.program("systemctl", SYSTEMCTL)
        self.program("vcgencmd", "echo throttled=0x0")
        self.service("inactive")

    def program(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\nBIN={self.folder}\n{script}\n")
        (self.folder / name).chmod(0o755)

    def service(self, state):
        (self.folder / "state").write_text(state)

    def install(self):
        (self.folder / service.UNIT).touch()


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    (folder := tmp_path / "system").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setattr(service, "UNITS", folder)
    monkeypatch.setattr(service, "SYSTEM_CONFIG", folder / "config.toml")
    monkeypatch.setattr(link_checks, "CONSOLES", folder / "consoles")
    return System(folder)


def examine(cli, *flags):
    result = cli("doctor", "--json", *flags)
    report = json.loads(result.stdout)
    failed = [found for found in report["checks"] if found["status"] == "fail"]
    assert all(found["cure"] for found in failed)
    assert report["ok"] == (not failed) == (result.returncode == 0)
    return result.returncode, {found["check"]: found for found in report["checks"]}


def test_a_simulated_launcher_is_healthy(site):
    result = site.cli("doctor", "--sim")
    assert result.returncode == 0
    for text in (str(site.config), "The beam (GPIO 27) reads clear.", "No check failed."):
        assert text in result.stdout


def test_a_card_in_the_beam_is_no_failure_and_nothing_is_driven(site):
    world = site.on_outside_pins("[led]\npin = 12")
    assert examine(site.cli)[0] == 0
    world.do(lambda sim: sim.hand(True))
    status, found = examine(site.cli)
    assert (status, found["beam"]["status"], found["button"]["status"]) == (0, "warn", "ok")
    assert "counter.blocked" in found["beam"]["cure"]
    assert world.writes == []


def test_a_jam_and_a_config_that_the_daemon_has_not_read_are_warnings(site, cli):
    def warnings():
        checks = json.loads(cli("doctor", "--sim", "--json").stdout)["checks"]
        return " ".join(f"{each['message']} {each['cure']}" for each in checks if each["status"] == "warn")

    text = "odds.weights = { 0 = 1, 2 = 0.5 }\ntiming.patience = 0.1\nsim.speed = 25\n"
    site.configure(text).start()
    wire = site.wire()
    assert [wire.ask(request).split()[0] for request in ("set odds=wild", "deal 1")] == ["ok", "ok"]
    assert warnings() == ""
    site.configure(f"{text}motor.speed = 0.7")
    assert "systemctl restart launcher" in warnings()
    wire.ask("sim jam")
    wire.ask("deal 3")
    assert "Its state is jam. A card is stuck" in warnings()


def test_no_sensor_is_a_warning(site, cli):
    site.configure("counter.pin = false")
    status, found = examine(cli, "--sim")
    assert (status, found["beam"]["status"]) == (0, "warn")
    assert "launcher setup" in found["beam"]["cure"]


def test_a_running_daemon_keeps_its_pins_and_its_warnings_are_shown(site):
    world = site.on_outside_pins(f'[serial]\nport = "{site.folder}/absent"')
    site.start()
    status, found = examine(site.cli)
    assert (status, found["sensors"]["status"], found["serial"]["status"]) == (1, "skip", "fail")
    assert "is not open" in found["daemon"]["message"]
    assert world.motors == []


def test_the_pages_report_does_not_take_hidden_devices_for_missing_ones(site):
    name, value = re.search(r"^Environment=(\w+)=(.*)", shipped(service.TABLE_UNIT), re.MULTILINE).groups()
    site.env[name] = value
    status, found = examine(
        site.configure('serial.port = "/dev/absent"\nsound.device = "plughw:CARD=Absent"').cli
    )
    assert (status, {found[check]["status"] for check in ("chip", "serial", "sound")}) == (0, {"skip"})


def test_a_broken_config_exits_2(site, cli):
    site.configure("[motor]\nforwards = 3")
    status, found = examine(cli, "--sim")
    assert status == 2
    assert "motor.forward?" in found["config"]["cure"]


def test_a_console_on_the_serial_port(site, system):
    with Wire.pty() as pty:
        config = load(site.configure(f'[serial]\nport = "{pty.device}"').config)
        assert link_checks.serial_port(config, for_service=False).status == "ok"
        link_checks.CONSOLES.write_text(f"tty1 {Path(pty.device).name}\n")
        assert "raspi-config" in link_checks.serial_port(config, for_service=False).cure
        link_checks.CONSOLES.write_text("tty1\n")
        system.program("systemctl", "echo ActiveState=active")
        assert "disable --now serial-getty@" in link_checks.serial_port(config, for_service=False).cure


def test_the_broker_login(site, tmp_path):
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "cards", "right"], check=True)
    with (
        Mosquitto(tmp_path, "allow_anonymous true", f"password_file {passwords}") as broker,
        Spy(broker) as spy,
    ):
        for port, password, text in (
            (broker.port, "right", "accepts the login"),
            (broker.port, "wrong", "refused the login"),
            (free_port(), "right", "Can't reach"),
        ):
            site.configure(
                f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\nusername = "cards"\npassword = "{password}"'
            )
            assert text in link_checks.broker_login(load(site.config)).message
        assert [json.loads(payload)["type"] for _, payload, _ in eventually(lambda: spy.messages)] == [
            "hello"
        ]


@pytest.mark.parametrize(
    ("state", "status", "cure"),
    [("active", "ok", ""), ("failed", "fail", "journalctl"), ("inactive", "fail", "setup")],
)
def test_the_state_of_the_service(system, state, status, cure):
    assert [found.status for found in system_checks.services(None)] == ["skip"]
    system.install()
    system.service(state)
    [found] = system_checks.services(None)
    assert found.status == status
    assert cure in (found.cure or "")


@pytest.mark.parametrize(
    ("flags", "status"), [("0x0", "ok"), ("0x50000", "warn"), ("0x50005", "fail"), ("0x8", "ok")]
)
def test_the_under_voltage_flag(system, flags, status):
    system.program("vcgencmd", f"echo throttled={flags}")
    assert system_checks.power().status == status


def test_a_zero_is_not_vouched_for(monkeypatch, tmp_path):
    monkeypatch.setattr(system_checks, "BOARD", tmp_path / "model")
    system_checks.BOARD.write_text("Raspberry Pi Zero 2 W Rev 1.0\0")
    assert system_checks.power().status == "skip"
    system_checks.BOARD.write_text("Raspberry Pi 3 Model A Plus Rev 1.0\0")
    assert system_checks.power().status == "ok"


def test_the_kernels_alarm_serves_where_vcgencmd_is_refused(system, monkeypatch, tmp_path):
    system.program("vcgencmd", "echo VCHI initialization failed; exit 255")
    monkeypatch.setattr(system_checks, "MONITORS", tmp_path)
    assert system_checks.power().status == "skip"
    (tmp_path / "hwmon1").mkdir()
    (tmp_path / "hwmon1/name").write_text("rpi_volt\n")
    (tmp_path / "hwmon1/in0_lcrit_alarm").write_text("1\n")
    assert system_checks.power().status == "fail"


def test_once_installed_the_services_config_is_used(system, capsys):
    system.install()
    service.SYSTEM_CONFIG.write_text('counter.pin = 26\nsocket = "l.sock"\n')
    assert main(["doctor", "--sim"]) == 0
    said = capsys.readouterr().out
    assert f"{service.SYSTEM_CONFIG} is valid" in said
    assert "GPIO 26" in said


def test_the_service_is_paused_only_after_a_yes_and_always_comes_back(system):
    def fail_while_paused():
        with service.paused(lambda _: True):
            assert not service.running()
            raise KeyboardInterrupt

    system.service("active")
    with pytest.raises(service.ServiceError, match="systemctl stop"), service.paused(lambda _: False):
        pass
    assert service.running()
    with pytest.raises(KeyboardInterrupt):
        fail_while_paused()
    assert service.running()
