"""What the page's service sees of the config. tests/kernel/rights.py looks from inside the running unit."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from launcher import config as configs
from launcher.commands.doctor.link_checks import broker_login
from launcher.commands.install import sandbox
from launcher.commands.main import main
from launcher.config import Config
from launcher.config.schema import Mqtt

SECRET = "hunter2-hunter2"
CONFIG = f"""
name = "Sam\u2019s \\"den\\""
socket = "/run/launcher/den.sock"
motor.backward = false
counter.pin = false
sound.pack = "/etc/launcher/sounds"
odds.weights = {{ 0 = 6, 3 = 1.5 }}
[mqtt]  # the password was {SECRET}
host = "broker"
username = "den"
"""


def unit(root, name):
    return dict(re.findall(r"^(\w+)=(.*)", (root / "etc/systemd/system" / name).read_text(), re.MULTILINE))


@pytest.fixture
def pages_view(tmp_path):
    """Does what the installed units say, under a root, and returns the folder that the page takes for /etc/launcher."""
    assert main(["install", "--root", str(tmp_path), "--table"]) == 0
    page, copier = unit(tmp_path, "launcher-table.service"), unit(tmp_path, "launcher-config.service")
    assert {"launcher-config.service", "launcher-config.path"} <= {*page["Wants"].split()}
    assert "launcher-config.service" in page["After"].split()
    assert unit(tmp_path, "launcher-config.path")["PathChanged"] == "/etc/launcher/config.toml"
    source, _, target = page["BindReadOnlyPaths"].split()[0].partition(":")
    assert target == "/etc/launcher"

    def after_editing(text):
        (tmp_path / "etc/launcher/config.toml").write_bytes(text.encode())
        for folder in copier["RuntimeDirectory"].split():
            (tmp_path / "run" / folder).mkdir(parents=True, exist_ok=True)
        program, *words = shlex.split(copier["ExecStart"])
        assert Path(program).is_file()
        assert main([f"{tmp_path}{word}" if word.startswith("/") else word for word in words]) == 0
        seen = Path(f"{tmp_path}{source}")
        assert not any(SECRET.encode() in path.read_bytes() for path in seen.rglob("*") if path.is_file())
        return seen

    return after_editing


@pytest.mark.parametrize("login", [f'password = "{SECRET}"', f'password_file = "{SECRET}"'])
def test_the_config_has_mqtt_password(pages_view, tmp_path, login):
    seen = configs.load(pages_view(CONFIG + login) / "config.toml")
    real = configs.load(tmp_path / "etc/launcher/config.toml")
    assert seen == replace(real, mqtt=replace(real.mqtt, password=None, password_file=None))


@pytest.mark.parametrize("slip", [f"password = {SECRET}", f'pasword = "{SECRET}"', "[led]\npin = 17"])
def test_a_broken_config_leaks_nothing_and_the_page_still_finds_the_launcher(pages_view, capsys, slip):
    seen = configs.load(pages_view(CONFIG + slip) / "config.toml")
    assert seen.socket == Path("/run/launcher/den.sock")
    said = capsys.readouterr().err
    assert ("config.toml" in said, SECRET in said) == (True, False)


def test_a_config_that_awaits_setup_does_so_for_the_page_too(pages_view):
    assert (pages_view("") / "config.toml").read_text() == ""


def test_the_copy_never_replaces_the_config(site):
    before = site.config.read_text()
    assert (site.cli("check", "--copy-to", "config.toml").returncode, site.config.read_text()) == (2, before)


def test_the_pages_report_does_not_blame_the_broker_for_the_missing_password(monkeypatch):
    monkeypatch.setenv("LAUNCHER_DEVICES_HIDDEN", "1")
    assert broker_login(Config(mqtt=Mqtt(host="127.0.0.1", username="den"))).status == "skip"


@pytest.mark.parametrize(("place", "in_sight"), [("etc/pw", False), ("etc/sounds/pw", True), ("pw", True)])
def test_the_doctor_knows_a_password_file_outside_the_hidden_folder(tmp_path, monkeypatch, place, in_sight):
    monkeypatch.setattr(sandbox, "SYSTEM_CONFIG", tmp_path / "etc/config.toml")
    monkeypatch.setattr(sandbox, "out_of_reach", lambda _: None)  # it would refuse any temporary folder
    (file := tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    file.chmod(0o640)
    assert sandbox.password_in_pages_sight(Config(mqtt=Mqtt(password_file=file))) is in_sight
