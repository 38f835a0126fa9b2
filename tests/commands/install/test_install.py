"""The units, and `launcher install` under a root of its own."""

import os
import re
import stat
import subprocess
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import pytest
import segno

from launcher.commands.install import installer
from launcher.commands.main import main
from launcher.config import ConfigError, reader
from launcher.table import invite
from launcher.table.wifi import hotspot

UNITS = "etc/systemd/system"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "root"


def install(root, *flags):
    return main(["install", "--root", str(root), *map(str, flags)])


def files(root):
    return {
        str(path.relative_to(root)): (path.lstat().st_ino, path.is_symlink() or path.read_bytes())
        for path in root.rglob("*")
        if not path.is_dir()
    }


def at_boot(root):
    return {link.name for link in (root / UNITS / "multi-user.target.wants").iterdir()}


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    "name", [name for name in (*installer.SERVICES, *installer.SHIPPED) if ".service" in name]
)
def test_systemd_verifies_the_unit_and_rates_its_exposure(root, name):
    install(root, "--table", "--sound")
    unit = root / UNITS / name
    status, said = run("systemd-analyze", "verify", unit)
    assert (status, [line for line in said.splitlines() if "launcher" in line]) == (0, [])
    _, said = run("systemd-analyze", "security", "--offline=true", unit)
    assert float(re.search(r"exposure level for \S+: ([\d.]+)", said)[1]) <= 2.5
    unit.write_text(unit.read_text().replace("ProtectHome", "ProtectHouse"))
    assert "ProtectHouse" in run("systemd-analyze", "verify", unit)[1]


def test_systemd_reads_the_users_file(root):
    install(root)
    status, said = run("systemd-sysusers", "--dry-run", f"--root={root}")
    assert status == 0
    assert "Creating user 'launcher'" in said
    assert "Creating user 'launcher-table'" in said


def test_the_daemon_gets_the_processor_before_the_sounds_and_the_page():
    daemon, page, sounds = (
        int(re.search(r"^CPUWeight=(\d+)", installer.shipped(unit), re.MULTILINE)[1])
        for unit in installer.SERVICES
    )
    assert daemon > sounds > page


def test_every_file_of_the_systemd_folder_is_installed():
    folder = Path(__file__).parents[3] / "systemd"
    assert {path.name for path in folder.iterdir()} == {
        *installer.SHIPPED,
        *installer.SERVICES,
        "launcher.networkmanager",
    }


def test_beside_the_package_it_only_switches_the_packages_units_on_and_off(root):
    (units := root / "usr/lib/systemd/system").mkdir(parents=True)
    for unit in installer.SERVICES:
        (units / unit).touch()
    before = files(root)
    install(root, "--sound")
    assert {
        path.name: str(path.readlink().parent) for path in root.glob("etc/systemd/**/*") if path.is_symlink()
    } == {
        "launcher.service": "/usr/lib/systemd/system",
        "launcher-sounds.service": "/usr/lib/systemd/system",
    }
    install(root, "--uninstall")
    assert files(root).keys() - before.keys() == {"etc/launcher/config.toml"}
    assert files(root).items() >= before.items()


def test_an_upgrade_leaves_off_a_page_that_was_switched_off(root):
    install(root, "--table")
    (link := root / UNITS / "multi-user.target.wants/launcher-table.service").unlink()
    (unit := root / UNITS / "launcher-table.service").write_text("an older release's")
    install(root)
    assert not link.is_symlink()
    assert "User=launcher-table" in unit.read_text()


def test_the_install_ends_with_the_pages_link_and_its_code(root, capsys):
    install(root, "--table")
    said = capsys.readouterr().out
    url = invite.join_url(invite.token(root / "var/lib/launcher-table"))
    segno.make_qr(url, error="m").terminal(compact=True, border=2)
    assert url in said
    assert said.endswith(capsys.readouterr().out)


def test_the_unit_runs_this_installation_and_waits_for_a_config(root, capsys):
    assert install(root) == 0
    unit = (root / UNITS / "launcher.service").read_text()
    assert f"ExecStart={installer.own_program()} run " in unit
    assert f"ExecStopPost=-{installer.own_program()} motor-off " in unit
    assert (root / UNITS / "multi-user.target.wants/launcher.service").readlink() == Path(
        f"/{UNITS}/launcher.service"
    )
    config = root / "etc/launcher/config.toml"
    assert (config.read_text(), stat.S_IMODE(config.stat().st_mode)) == ("", 0o660)
    assert str(config) in capsys.readouterr().out


def test_the_empty_config_of_a_new_install_keeps_nobody_from_the_simulator(root, monkeypatch):
    install(root)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(root))
    monkeypatch.setattr(reader, "SYSTEM_CONFIG", root / "etc/launcher/config.toml")
    monkeypatch.setattr(os, "access", lambda *_: False)  # as for a user outside group gpio
    assert reader.find() is None
    reader.SYSTEM_CONFIG.write_text("motor.forward = 20")
    assert reader.find() == reader.SYSTEM_CONFIG


def test_a_user_outside_gpio_is_told_to_join_it():
    with patch.object(Path, "open", side_effect=PermissionError), pytest.raises(ConfigError, match="usermod"):
        reader.load(reader.SYSTEM_CONFIG)


def test_a_dry_run_names_every_file_and_writes_none(root, capsys):
    assert install(root, "--table", "--dry-run") == 0
    assert not root.exists()
    said = capsys.readouterr().out
    install(root, "--table")
    assert all(str(root / name) in said for name in files(root) if name.startswith("etc"))


def test_a_second_install_changes_nothing(root):
    install(root)
    (root / "etc/launcher/config.toml").write_text("motor.forward = 20  # mine\n")
    before = files(root)
    assert install(root) == 0
    assert files(root) == before


def test_a_given_config_is_checked_and_copied_but_never_replaces_one(root, tmp_path, capsys):
    mine = tmp_path / "mine.toml"
    mine.write_text("motor.forwards = 20\n")
    assert (install(root, "--config", mine), root.exists()) == (2, False)
    mine.write_text("motor.forward = 20\n")
    assert install(root, "--config", mine) == 0
    mine.write_text("motor.forward = 21\n")
    assert install(root, "--config", mine) == 2
    assert "never replaced" in capsys.readouterr().err
    assert (root / "etc/launcher/config.toml").read_text() == "motor.forward = 20\n"


def test_the_printed_code_holds_the_tables_token_and_outlasts_an_upgrade(root):
    install(root, "--table")
    token = invite.token(root / "var/lib/launcher-table")
    install(root)
    assert f"?token={token}" in (root / "etc/launcher/table-code.svg").read_text()
    assert "--listen 0.0.0.0:8080" in (root / UNITS / "launcher-table.service").read_text()


def test_the_hotspot_brings_the_page_and_one_sheet_that_outlasts_an_upgrade(root, capsys):
    assert install(root, "--hotspot") == 0
    own, sheet = hotspot.load_or_make(root / "var/lib/launcher-wifi"), root / "etc/launcher/table-code.svg"
    token = invite.token(root / "var/lib/launcher-table")
    install(root)
    assert {"launcher-table.service", "launcher-wifi.service"} <= at_boot(root)
    for content in (f"WIFI:T:WPA;S:{own.name};P:{own.password};;", f"http://10.42.0.1:8080/?token={token}"):
        assert invite.code_svg(content) in sheet.read_text()
    words = " ".join(ElementTree.parse(sheet).getroot().itertext())
    assert all(text in words for text in (own.name, own.password, "stay connected"))
    assert own.password not in capsys.readouterr().out
    holders = [path for path in root.rglob("*") if path.is_file() and own.password in path.read_text()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in holders] == [0o600, 0o600]


def test_an_upgrade_never_switches_the_hotspot_on_and_stops_keeping_the_systems_log(root):
    (old := root / "etc/systemd/journald.conf.d/60-launcher.conf").parent.mkdir(parents=True)
    old.write_text("[Journal]\nStorage=persistent\n")
    install(root, "--table")
    install(root)
    assert at_boot(root) == {"launcher.service", "launcher-table.service"}
    assert not (root / "var/lib/launcher-wifi").exists()
    assert not old.exists()


def test_the_radio_saves_no_power_only_where_the_page_is_served(root):
    install(root)
    assert not (root / "etc/NetworkManager").exists()
    install(root, "--table")
    assert "wifi.powersave=2" in (root / "etc/NetworkManager/conf.d/60-launcher.conf").read_text()


def test_an_uninstall_keeps_only_what_is_the_users(root):
    install(root, "--table")
    assert install(root, "--uninstall") == install(root, "--uninstall") == 0
    assert set(files(root)) == {
        "etc/launcher/config.toml",
        "etc/launcher/table-code.svg",
        "var/lib/launcher-table/token.json",
    }


def test_an_empty_root_does_not_mean_this_system():
    with pytest.raises(SystemExit, match="2"):
        main(["install", "--root", "", "--dry-run"])


@pytest.mark.parametrize(
    ("program", "cause"),
    [("/home/pi/.venv/bin/launcher", "can't see into /home"), ("/opt/a$b/launcher", "quote")],
)
def test_a_program_that_the_service_could_not_run(program, cause):
    assert cause in installer.why_unrunnable(Path(program))
