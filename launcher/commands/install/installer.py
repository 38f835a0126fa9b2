"""The steps that set up the system service, and those that remove it. Each is safe to repeat."""

import grp
import os
import pwd
import re
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from launcher import config as configs
from launcher.commands.install import boot_config
from launcher.commands.install.sandbox import out_of_reach
from launcher.commands.shared.pin_functions import use_of
from launcher.commands.shared.service import (
    AT_BOOT,
    PACKAGE_UNITS,
    SOUNDS_UNIT,
    TABLE_UNIT,
    UNIT,
    UNITS,
    WIFI_UNIT,
)
from launcher.commands.shared.wiring import SHUTDOWN_PIN
from launcher.common.errors import CurableError
from launcher.common.files import write_atomically
from launcher.config.paths import SYSTEM_CONFIG, TABLE_STATE
from launcher.table.wifi import hotspot

PACKAGE = Path(__file__).parents[2]
USUAL_PROGRAM = "/opt/card-launcher/bin/launcher"
SERVICES = (UNIT, TABLE_UNIT, SOUNDS_UNIT)
LOG_UNIT = "launcher-log.service"
CONFIG_WATCH = "launcher-config.path"
# The other files of systemd/, and where each goes below /etc. The .deb has them below /usr.
SHIPPED = {
    "launcher.sysusers": "sysusers.d/launcher.conf",
    "launcher.tmpfiles": "tmpfiles.d/launcher.conf",
    "launcher.polkit": "polkit-1/rules.d/60-launcher.rules",
    "60-launcher.rules": "udev/rules.d/60-launcher.rules",
    LOG_UNIT: f"systemd/system/{LOG_UNIT}",
    WIFI_UNIT: f"systemd/system/{WIFI_UNIT}",
    CONFIG_WATCH: f"systemd/system/{CONFIG_WATCH}",
    "launcher-config.service": "systemd/system/launcher-config.service",
}
# What 0.2.0 put below /etc. The first kept the whole system's log on the card.
RETIRED = (
    "systemd/journald.conf.d/60-launcher.conf",
    "systemd/system/launcher-log.socket",
    "systemd/system/launcher-log@.service",
)
POWER_SAVING = Path("/etc/NetworkManager/conf.d/60-launcher.conf")
TABLE_CODE = SYSTEM_CONFIG.with_name("table-code.svg")
SYSTEMD_RUNS = Path("/run/systemd/system")  # sd_booted(3)


@dataclass(frozen=True)
class InstallStep:
    says: str
    do: Callable[[], object]


def shipped(name: str) -> str:
    """A file of systemd/: inside the package if that came from a wheel, else beside it in the checkout."""
    folder = PACKAGE / "systemd"
    return ((folder if folder.is_dir() else PACKAGE.with_name("systemd")) / name).read_text()


def own_program() -> Path:
    """The `launcher` command of this installation, also under `python -m launcher`."""
    started = Path(os.path.realpath(sys.argv[0]))
    if started.name == "launcher" and started.is_file():
        return started
    return Path(sysconfig.get_path("scripts")) / "launcher"


def why_unrunnable(program: Path) -> str | None:
    """Why the service could not run this program, if so."""
    if re.search(r"""[$"'\\\x00-\x1f]""", str(program)):
        return f"systemd can't run {str(program)!r}: its path has a quote, a backslash or a $."
    for needed in (program, Path(sys.executable), PACKAGE / "__init__.py"):
        if cause := out_of_reach(needed):
            return f"The service could not run {needed}: {cause}."
    return None


def outside_gpio(name: str) -> bool:
    with suppress(KeyError):
        group = grp.getgrnam("gpio")
        return name not in group.gr_mem and pwd.getpwnam(name).pw_gid != group.gr_gid
    return True


class Installer:
    """Under any root but /, it only writes files: the users and services here are not that system's.

    Where the .deb is installed, the units and the rules are dpkg's, and this only switches services on and off.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self.is_this_system = root == Path("/")
        self.systemd_runs = self.is_this_system and SYSTEMD_RUNS.is_dir()  # not so in a chroot
        self.has_deb = self.at(PACKAGE_UNITS / UNIT).exists()

    def at(self, path: Path) -> Path:
        return self._root / path.relative_to("/")

    @property
    def configured(self) -> bool:
        try:
            return self.at(SYSTEM_CONFIG).stat().st_size > 0
        except FileNotFoundError:
            return False

    def wants(self, unit: str) -> bool:
        """Whether the unit starts at boot."""
        return self.at(UNITS / AT_BOOT / unit).is_symlink()

    def install(
        self, program: Path, config: str, wanted: list[str], newcomer: str | None
    ) -> Iterator[InstallStep]:
        """Switch on the `wanted` units.

        `config` is the text for a service that has none yet. `newcomer` is a user to put in gpio.
        """
        if not self.has_deb:
            yield from self._copy_files(program, wanted)
        if not self.configured:
            yield from self._write(SYSTEM_CONFIG, config, 0o660)
        if TABLE_UNIT in wanted:
            yield from self._write(POWER_SAVING, shipped("launcher.networkmanager"))
            yield InstallStep(f"write {self.at(TABLE_CODE)}", partial(self._save_code, WIFI_UNIT in wanted))
        for unit in wanted:
            if not self.wants(unit):
                link, folder = self.at(UNITS / AT_BOOT / unit), PACKAGE_UNITS if self.has_deb else UNITS
                yield InstallStep(f"link {link}", partial(_link, link, folder / unit))
        if self.is_this_system:
            yield _run("systemd-sysusers", "launcher.conf")
            yield _run("systemd-tmpfiles", "--create", "launcher.conf")
            if newcomer:
                yield _run("usermod", "--append", "--groups", "gpio", newcomer)
        if self.systemd_runs:
            if not self.has_deb:
                yield _run("udevadm", "control", "--reload")
                yield _run("udevadm", "trigger", "--settle", "--subsystem-match=gpio")
            yield _run("systemctl", "daemon-reload")
            yield _run("systemctl", "try-restart", WIFI_UNIT)  # which the page may have started
            yield _run("systemctl", "restart", *wanted)

    def edit_boot_config(self, shutdown_button: bool | None) -> Iterator[InstallStep]:
        """With None, the shutdown button's line stays as it is."""
        own, files = self.at(SYSTEM_CONFIG), boot_config.files(self.at)
        if not self.configured:
            raise CurableError(f"{own} names no pins yet, for config.txt to hold low.", "Run: launcher setup")
        if not files:
            cure = "Leave out --boot-config: it is for a Raspberry Pi."
            raise CurableError(f"There is no {self.at(boot_config.PATH)}.", cure)
        config, shutdown = configs.load(own), boot_config.keeps_shutdown(files)
        if shutdown_button and not any(map(boot_config.has_shutdown, files.values())):
            use = boot_config.shutdown_pin_use(files, config)
            if use := use or (self.is_this_system and use_of(SHUTDOWN_PIN, config.gpio.chip)) or None:
                cure = "Leave out --shutdown-button, or free that pin and reboot."
                raise CurableError(f"The shutdown button needs pin 5 of the header, which is {use}.", cure)
        shutdown = shutdown if shutdown_button is None else shutdown_button
        for path, text in boot_config.changed(files, config, shutdown=shutdown).items():
            yield InstallStep(f"edit {path}", partial(boot_config.write, path, text))

    def uninstall(self) -> Iterator[InstallStep]:
        """The users stay, as the journal and the match are theirs."""
        folder = PACKAGE_UNITS if self.has_deb else UNITS
        units = [
            unit for unit in (*SERVICES, WIFI_UNIT, LOG_UNIT, CONFIG_WATCH) if self.at(folder / unit).exists()
        ]
        if self.systemd_runs and units:
            yield _run("systemctl", "stop", *units)
        paths = [POWER_SAVING, *(UNITS / AT_BOOT / unit for unit in (*SERVICES, WIFI_UNIT))]
        if not self.has_deb:
            paths += [UNITS / unit for unit in SERVICES] + [Path("/etc", place) for place in SHIPPED.values()]
        yield from self._remove(paths)
        if self.systemd_runs and units:
            yield _run("systemctl", "daemon-reload")

    def _copy_files(self, program: Path, wanted: list[str]) -> Iterator[InstallStep]:
        command = str(program).replace("%", "%%")
        command = f'"{command}"' if " " in command else command
        if self.systemd_runs and self.at(UNITS / "launcher-log.socket").exists():
            yield _run("systemctl", "stop", "launcher-log.socket")
        yield from self._remove([Path("/etc", place) for place in RETIRED])
        for name, place in SHIPPED.items():
            yield from self._write(Path("/etc", place), shipped(name).replace(USUAL_PROGRAM, command))
        for unit in SERVICES:
            if unit in wanted or self.at(UNITS / unit).exists():
                yield from self._write(UNITS / unit, shipped(unit).replace(USUAL_PROGRAM, command))

    def _remove(self, places: list[Path]) -> Iterator[InstallStep]:
        for path in map(self.at, places):
            if os.path.lexists(path):
                yield InstallStep(f"remove {path}", path.unlink)

    def _write(self, place: Path, text: str, mode: int = 0o644) -> Iterator[InstallStep]:
        path = self.at(place)
        with suppress(OSError):
            if path.read_bytes() == text.encode():
                return
        yield InstallStep(f"write {path}", partial(_replace, path, text, mode))

    def table_token(self) -> str:
        from launcher.table import invite

        # systemd hands the folder over to the unit's user when it starts.
        return invite.token(self.at(TABLE_STATE))

    def own_wifi(self) -> hotspot.Hotspot:
        return hotspot.load_or_make(self.at(hotspot.FOLDER))

    def _save_code(self, with_hotspot: bool) -> None:
        from launcher.table import hotspot_sheet, invite

        if with_hotspot:
            own = self.own_wifi()
            _replace(
                self.at(TABLE_CODE), hotspot_sheet.draw(own.name, own.password, self.table_token()), 0o600
            )
        else:
            invite.write_printable(self.at(TABLE_CODE), self.table_token())


def _replace(path: Path, text: str, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode(), mode=mode)


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)


def _run(*words: object) -> InstallStep:
    command = list(map(str, words))
    line = " ".join(command)

    def run() -> None:
        search = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"  # plain su leaves these out
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": search})
        if done.returncode:
            cause = (done.stderr.strip() or f"exit status {done.returncode}").splitlines()[0]
            cure = "Run launcher doctor." if "restart" in command else "Mend that, then install again."
            raise CurableError(f"{line} failed: {cause}\n{cure}")

    return InstallStep(f"run {line}", run)
