"""The installed service, as the bench commands see it: its config, its state, and pausing it."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from launcher import config as configs
from launcher.common.interrupts import interrupt_on_signals
from launcher.config.paths import SYSTEM_CONFIG, user_config
from launcher.daemon.pins import PinError

UNIT = "launcher.service"
TABLE_UNIT = "launcher-table.service"
SOUNDS_UNIT = "launcher-sounds.service"
WIFI_UNIT = "launcher-wifi.service"  # the hotspot is on while this starts at boot
UNITS = Path("/etc/systemd/system")
PACKAGE_UNITS = Path("/usr/lib/systemd/system")
AT_BOOT = "multi-user.target.wants"
# One that is failing and restarting takes the pins again every few seconds.
RUNNING = ("active", "activating", "reloading")


class ServiceError(PinError):
    """The service has the pins, or did not take them back."""


def installed(unit: str = UNIT) -> bool:
    """The package brings every unit, so there the page and the sounds count once they are switched on."""
    if unit == WIFI_UNIT:  # the page uses it too, with no hotspot
        return (UNITS / AT_BOOT / unit).exists()
    places = [UNITS, PACKAGE_UNITS if unit == UNIT else UNITS / AT_BOOT]
    return any((place / unit).exists() for place in places)


def owns(config: Path) -> bool:
    return installed() and os.path.realpath(config) == os.path.realpath(SYSTEM_CONFIG)


def awaits_setup() -> bool:
    """The unit does not start while its config is empty or missing."""
    return not (os.path.exists(SYSTEM_CONFIG) and SYSTEM_CONFIG.stat().st_size)


def config_path(given: Path | None) -> Path:
    """The config that a bench command works on. It need not exist yet, and a new service's is empty."""
    if installed() and not given and not os.environ.get("LAUNCHER_CONFIG"):
        return SYSTEM_CONFIG
    return configs.find(given) or user_config()


def properties(unit: str = UNIT) -> dict[str, str]:
    """What systemd says of a unit. Empty where systemd does not run."""
    command = ["systemctl", "show", unit, "--property=ActiveState,SubState,UnitFileState,ExecMainStatus"]
    try:
        shown = subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return {}
    return dict(line.split("=", 1) for line in shown.splitlines() if "=" in line)


def running(unit: str = UNIT) -> bool:
    return properties(unit).get("ActiveState") in RUNNING


@contextmanager
def paused(confirm: Callable[[str], bool]) -> Iterator[None]:
    """Have the service's pins for the length of the block, which must let go of them before it ends.

    `confirm` is asked a yes-or-no question; a no to stopping the service is a ServiceError.
    If the service was not running and the block saved its config, it is asked whether to start it.
    """
    if not running():
        before = _config_saved_at()
        yield
        if installed() and _config_saved_at() != before and confirm(f"Start {UNIT} with this config?"):
            _systemctl("start")
        return
    if not confirm(f"{UNIT} is using the pins. Pause it until this is done?"):
        raise ServiceError(f"{UNIT} has the pins.", f"Let it be paused, or run: systemctl stop {UNIT}")
    with interrupt_on_signals():  # so that a dropped SSH connection starts it again too
        try:
            _systemctl("stop")
            yield
        except BaseException:
            try:
                if not running():
                    _systemctl("start")
            except ServiceError as problem:  # the first error is the one to raise
                with suppress(OSError):
                    print(f"launcher: {problem}", file=sys.stderr)
            raise
        _systemctl("start")


def _config_saved_at() -> int | None:
    try:
        return SYSTEM_CONFIG.stat().st_mtime_ns
    except OSError:
        return None


def _systemctl(verb: str) -> None:
    """polkit lets group gpio do this. It asks for no password, as the terminal may be gone."""
    command = ["systemctl", verb, UNIT, "--no-ask-password"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        cause = done.returncode and (done.stderr.strip() or "it failed").splitlines()[0].rstrip(".")
    except OSError as problem:
        cause = f"systemctl: {problem.strerror}"
    if cause:
        raise ServiceError(f"Can't {verb} {UNIT} ({cause}).", f"Run: sudo systemctl {verb} {UNIT}")
