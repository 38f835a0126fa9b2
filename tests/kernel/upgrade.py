"""Inside the guest: from the last release, as a package or a clone, to this version, and on to its removal."""

import hashlib
import os
import re
from pathlib import Path

from guest import (
    CLONE,
    CONFIG,
    NEWER_DEB,
    PYTHON,
    SERVICES,
    SETTINGS,
    ask,
    daemon,
    eventually,
    listening_ports,
    sh,
    unit,
)
from phone import Phone, printed_token
from walk import SUDO, type_in
from wiring import deal_exactly, wired

DEB = f"{CLONE}/dist/card-launcher_*_all.deb"
VERSION = re.search(r'__version__ = "(.*)"', Path(CLONE, "launcher/__init__.py").read_text())[1]
DATA = ("/etc/launcher", "/var/lib/launcher", "/var/lib/launcher-table", "/var/lib/launcher-sounds")
MIGRATED = Path("/var/lib/launcher-table/match.json")  # it is renamed once read, so its scores are checked
wiring = wired()


class Family:
    """What they have on the launcher, and must still have after each step."""

    def __init__(self):
        daemon()
        deal_exactly([2])
        self.first_job = ask(cmd="deal", count=1, id="first")
        self.token = printed_token()
        self.scores = Phone(self.token).score_a_round()
        sh("mkdir /etc/systemd/system/launcher.service.d")
        Path("/etc/systemd/system/launcher.service.d/mine.conf").write_text("[Service]\nRestartSec=3\n")

    def plays_on(self, version):
        daemon()
        status, cards_out = ask(cmd="status"), wiring.cards_out
        assert (status["version"], status["total_cards"]) == (version, cards_out), status
        assert ask(cmd="deal", count=1, id="first")["cards"] == self.first_job["cards"]
        assert (wiring.cards_out, CONFIG.read_text(), unit("RestartUSec")) == (cards_out, SETTINGS, "3s")
        phone = Phone(self.token)
        assert phone.state()["match"]["scores"] == self.scores
        self.scores = phone.score_a_round()
        deal_exactly([2])
        assert [unit("ActiveState", name) for name in SERVICES] == ["active"] * 3
        assert {path.owner() for path in Path("/var/lib/launcher-table").iterdir()} == {"launcher-table"}


def apt(request):
    screen = type_in(f"sudo apt --yes {request}", SUDO)
    assert not re.search("warning(?!.* downgrading)|Failed", screen), screen
    return screen


def checksums(*folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def nothing_runs():
    helpers = ("launcher-log", "launcher-wifi", "launcher-config.path", "launcher-config.service")
    assert {unit("LoadState", name) for name in (*SERVICES, *helpers)} == {"not-found"}
    assert {unit("ActiveState", name) for name in SERVICES} == {"inactive"}
    assert not listening_ports()
    assert wiring.low


def the_old_log_is_gone():
    assert unit("ActiveState", "launcher-log.socket") == "inactive"
    assert "Storage=persistent" not in sh("systemd-analyze cat-config systemd/journald.conf")
    assert "launcher" not in (failed := sh("systemctl --failed")), failed


def from_a_clone_to_the_package():
    family = Family()

    def the_package_takes_over_from_make_install_with_every_file_kept():
        found = Path("/etc/systemd/system").glob("launcher*")
        units = {path: path.read_text() for path in found if path.is_file()}
        before = checksums(*DATA).keys() - {MIGRATED}
        assert "Taking over" in apt(f"install {DEB}")
        family.plays_on(VERSION)
        assert not (lost := before - checksums(*DATA).keys()), lost
        for path, text in units.items():
            assert not path.exists()
            assert Path("/var/backups/card-launcher/systemd/system", path.name).read_text() == text
        for name in SERVICES:
            assert unit("FragmentPath", name) == f"/usr/lib/systemd/system/{name}.service"
        the_old_log_is_gone()
        assert sh("/usr/local/bin/launcher --version", "maker") == f"card-launcher {VERSION}"

    def the_clone_leaves_the_package_alone():
        assert "sudo apt remove" in sh(f"make -C {CLONE} install", status=2)
        sh(f"make -C {CLONE} uninstall")
        assert not Path("/opt/card-launcher").exists()
        assert [unit("UnitFileState", name) for name in SERVICES] == ["enabled"] * 3

    yield the_package_takes_over_from_make_install_with_every_file_kept
    yield the_clone_leaves_the_package_alone


def with_the_package():
    family = Family()

    def the_released_package_is_upgraded_with_every_file_kept_and_no_hotspot():
        before = checksums(*DATA).keys() - {MIGRATED}
        apt(f"install --reinstall {DEB}")
        family.plays_on(VERSION)
        assert not (lost := before - checksums(*DATA).keys()), lost
        assert (unit("ActiveState", "launcher-wifi"), unit("UnitFileState", "launcher-wifi")) == (
            "active",
            "disabled",
        )
        assert Phone().get("launcher/wifi")["hotspot"] is None
        assert "The table is at" in Path("/var/log/launcher/log").read_text()
        the_old_log_is_gone()

    def an_upgrade_restarts_all_three():
        before = {unit("MainPID", name) for name in SERVICES}
        apt(f"install {NEWER_DEB}")
        family.plays_on("99")
        assert not before & {unit("MainPID", name) for name in SERVICES}

    def going_back_leaves_nothing_of_the_newer_one():
        apt(f"install --allow-downgrades {DEB}")
        family.plays_on(VERSION)
        assert not list(Path("/usr/share/card-launcher/launcher").rglob("newer*"))

    def removing_keeps_the_data_and_installing_again_finds_it():
        sh("systemctl stop launcher launcher-table")
        before = checksums(*DATA)
        sh("systemctl start launcher-table")
        eventually(listening_ports, every=0.5)
        apt("remove card-launcher")
        nothing_runs()
        assert not (changed := checksums(*DATA).items() ^ before.items()), changed
        assert not any(map(os.path.lexists, ("/usr/share/card-launcher", "/usr/local/bin/launcher")))
        apt(f"install {DEB}")
        family.plays_on(VERSION)

    def a_purge_leaves_nothing():
        sh("launcher install --hotspot")
        apt("purge card-launcher")
        nothing_runs()
        left = sh("find /etc /usr/share /usr/lib/systemd /usr/local /var -name '*launcher*'")
        assert left == "/etc/systemd/system/launcher.service.d", left  # the family's own

    yield the_released_package_is_upgraded_with_every_file_kept_and_no_hotspot
    yield an_upgrade_restarts_all_three
    yield going_back_leaves_nothing_of_the_newer_one
    yield removing_keeps_the_data_and_installing_again_finds_it
    yield a_purge_leaves_nothing


def with_a_clone():
    family = Family()

    def make_install_upgrades_the_last_release_to_the_locked_versions():
        screen = type_in("make install", SUDO)
        assert f"?token={family.token}" in screen, screen
        family.plays_on(VERSION)
        the_old_log_is_gone()
        installed = set(sh(f"{PYTHON} -m pip freeze --all").lower().replace("_", "-").split())
        locked = set(Path(CLONE, "requirements.lock").read_text().splitlines()[1:])
        assert locked <= installed, locked - installed
        return f"{sh('systemctl --version').splitlines()[0]}, {sh(f'{PYTHON} -V')}"

    def the_doctor_pauses_the_service_with_no_password():
        assert "The beam (GPIO 26) reads" in type_in("launcher doctor")
        daemon()

    def uninstalling_keeps_the_data():
        sh("launcher install --uninstall")
        nothing_runs()
        assert f"In all: {wiring.cards_out} cards" in sh("launcher history", "maker")
        type_in("make uninstall", SUDO)
        left = sh("find /etc /opt /usr/local -name '*launcher*'").split()
        assert sorted(left) == ["/etc/launcher", "/etc/systemd/system/launcher.service.d"], left
        assert CONFIG.read_text() == SETTINGS

    yield make_install_upgrades_the_last_release_to_the_locked_versions
    yield the_doctor_pauses_the_service_with_no_password
    yield lgpio_counts_exactly
    yield install_refuses_what_could_not_work
    yield uninstalling_keeps_the_data


def lgpio_counts_exactly():
    sh(f"{PYTHON} -m pip install lgpio")
    # gpiozero wants a Pi's revision before it opens lgpio.
    Path("/run/cpuinfo").write_text("Revision : c03114\n")
    drop_in = Path("/run/systemd/system/launcher.service.d/pi.conf")
    drop_in.parent.mkdir()
    drop_in.write_text("[Service]\nBindReadOnlyPaths=/run/cpuinfo:/proc/cpuinfo\n")
    CONFIG.write_text(f'{SETTINGS}gpio.backend = "lgpio"\n')
    try:
        sh("systemctl daemon-reload && systemctl restart launcher")
        assert "_lgpio" in Path(f"/proc/{daemon()[0]}/maps").read_text()
        return deal_exactly([1, 2, 7, 12, 3])
    finally:
        drop_in.unlink()
        CONFIG.write_text(SETTINGS)
        sh("systemctl daemon-reload && systemctl restart launcher")


def install_refuses_what_could_not_work():
    assert "sudo" in sh("launcher install", "maker", 1)
    said = sh(f"PYTHONPATH={CLONE} launcher install", status=1)
    assert "can't see into /home" in said
    return said.splitlines()[0]
