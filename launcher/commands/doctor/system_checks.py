"""The doctor's look at the service and at the Pi's power."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from launcher.commands.doctor.findings import Finding
from launcher.commands.install import sandbox
from launcher.commands.shared import service
from launcher.commands.shared.service import SOUNDS_UNIT, TABLE_UNIT, UNIT, WIFI_UNIT
from launcher.common.system import BOARD
from launcher.config import Config
from launcher.config.paths import SYSTEM_CONFIG, user_config

MONITORS = Path("/sys/class/hwmon")
LOW_NOW, LOW_SINCE_BOOT = 1 << 0, 1 << 16  # of vcgencmd get_throttled


def services(config: Config | None) -> Iterator[Finding]:
    """`config` is the service's, if that is the one being checked."""
    if not service.installed():
        cure = "To start the launcher at boot, install the package, as docs/install.md says."
        yield Finding("service", "skip", f"Not installed. {cure}")
        return
    yield _unit("service", UNIT)
    if service.installed(TABLE_UNIT):
        yield _unit("table", TABLE_UNIT)
    if service.installed(SOUNDS_UNIT):
        yield _unit("sound unit", SOUNDS_UNIT)
    if service.installed(WIFI_UNIT):
        yield _unit("hotspot", WIFI_UNIT)
    if config is None:
        return
    if cause := sandbox.out_of_reach(SYSTEM_CONFIG):
        yield Finding("service", "fail", f"It can't read its config: {cause}.", "Run: sudo launcher install")
    if trouble := sandbox.unusable_setting(config):
        yield Finding.of("service", "fail", trouble)
    if service.installed(TABLE_UNIT) and sandbox.password_in_pages_sight(config):
        cure = f"Keep the file that holds it in {SYSTEM_CONFIG.parent}, which the page can't see into."
        yield Finding("service", "fail", "The page's service can read the MQTT password.", cure)
    if os.path.exists(own := user_config()):
        message = f"launcher run, check and motor-off read {own}, not the service's config."
        yield Finding("service", "warn", message, "Delete that file, unless you want both.")


def _unit(check: str, unit: str) -> Finding:
    shown = service.properties(unit)
    state = shown.get("ActiveState")
    if state is None:
        return Finding(check, "skip", "systemd is not running.")
    if state == "failed" or shown.get("SubState", "").startswith("auto-restart"):
        cure = f"See why with: journalctl -u {unit} -n 20. Then: systemctl restart {unit}"
        return Finding(check, "fail", f"{unit} failed, with status {shown.get('ExecMainStatus')}.", cure)
    if state not in service.RUNNING:
        cure = f"Run: systemctl start {unit}"
        if unit == UNIT and service.awaits_setup():
            cure = "Run: launcher setup"
        return Finding(check, "fail", f"{unit} is not running.", cure)
    if shown.get("UnitFileState") != "enabled":
        return Finding(check, "warn", f"{unit} won't start at boot.", f"Run: sudo systemctl enable {unit}")
    return Finding(check, "ok", f"{unit} is running, and starts at boot.")


def power() -> Finding:
    with suppress(OSError):
        if b"Zero" in BOARD.read_bytes():  # its flags read 0, whatever the voltage
            return Finding(
                "power", "skip", "A Pi Zero can't detect low voltage, so its supply is not checked."
            )
    flags = _firmware_flags()
    if flags is None:
        return Finding("power", "skip", "This machine has no Pi's under-voltage flag.")
    cure = "Use a stronger supply and a short cable, and never power the motor from the Pi."
    if flags & LOW_NOW:
        return Finding("power", "fail", "The Pi's voltage is too low.", cure)
    if flags & LOW_SINCE_BOOT:
        return Finding("power", "warn", "The Pi's voltage has been too low since it booted.", cure)
    return Finding("power", "ok", "The Pi reports no under-voltage.")


def _firmware_flags() -> int | None:
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        said = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=5)
        return int(said.stdout.partition("throttled=")[2], 16)
    # vcgencmd needs group video. The kernel's alarm is open to all, but knows only the present.
    for monitor in MONITORS.glob("*"):
        with suppress(OSError, ValueError):
            if (monitor / "name").read_text().strip() == "rpi_volt":
                return LOW_NOW * int((monitor / "in0_lcrit_alarm").read_text())
    return None
