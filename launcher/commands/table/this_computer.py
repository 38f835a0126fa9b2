"""What the table page asks of the computer that it runs on, such as its voltage, a report, and switching off."""

import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from launcher.client.url import SocketAddress, read_url
from launcher.commands.doctor import system_checks
from launcher.commands.shared import service
from launcher.common.errors import CurableError
from launcher.config import Config
from launcher.config.paths import listening_socket
from launcher.sounds.aplay import choose_device
from launcher.table.box.computer import Voltage

LOGIND = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
COMMAND_SECONDS = 30
UPTIME = Path("/proc/uptime")
VOLTAGE_OF_FINDING = {
    "skip": Voltage.UNKNOWN,
    "ok": Voltage.GOOD,
    "warn": Voltage.WAS_LOW,
    "fail": Voltage.LOW,
}
SANDBOXED = (
    "Made by the table page. Its service sees no devices, so doctor.txt may miss the pins or the speaker."
)
BY_HAND = "Use the launcher's shutdown button, if it has one, or ask whoever built it."


@dataclass(frozen=True)
class ThisComputer:
    config: Config
    named_config: Path | None
    url: str | None  # of the launcher, unless it is the config's
    simulated: bool
    started: float = field(default_factory=time.monotonic)

    def seconds_on(self) -> float | None:
        if self.simulated:  # that box was switched on with the page
            return time.monotonic() - self.started
        if self._launcher_is_elsewhere or not UPTIME.exists():
            return None
        return float(UPTIME.read_text().split()[0])

    def voltage(self) -> Voltage:
        if self.simulated or self._launcher_is_elsewhere:
            return Voltage.UNKNOWN
        return VOLTAGE_OF_FINDING[system_checks.power().status]

    def has_speaker(self) -> bool:
        return bool(choose_device(self.config.sound.device))

    def report(self, page: dict[str, Any]) -> bytes:
        from launcher.commands.report.archive import gather  # it imports most of the daemon

        report = gather(self.named_config, self._socket)
        report.add_json("page.json", {"note": SANDBOXED} | page)
        return report.packed()

    def check_switch_off(self) -> None:
        """Somebody who only tries the page on a laptop must not lose their work to it."""
        if self.simulated:
            raise CurableError("This launcher is simulated, so there is nothing to switch off.")
        if self._launcher_is_elsewhere or not (service.installed() or self._daemon_answers):
            raise CurableError("The page finds no launcher on its own computer.", BY_HAND)
        # "challenge" would ask for a password. See org.freedesktop.login1(5).
        if _run("busctl", "call", *LOGIND, "CanPowerOff").stdout.strip() != 's "yes"':
            raise CurableError("This page has no right to switch the launcher off.", BY_HAND)

    def switch_off(self) -> None:
        self.check_switch_off()
        done = _run("systemctl", "--no-ask-password", "poweroff")
        if done.returncode not in (0, -signal.SIGTERM):  # the shutdown may end systemctl itself
            raise CurableError(f"The launcher would not switch off ({done.stderr.strip()}).", BY_HAND)

    @property
    def _socket(self) -> Path | None:
        address = read_url(self.url) if self.url else None
        return Path(address.path) if isinstance(address, SocketAddress) else None

    @property
    def _launcher_is_elsewhere(self) -> bool:
        return bool(self.url) and not self._socket

    @property
    def _daemon_answers(self) -> bool:
        return self._socket.is_socket() if self._socket else bool(listening_socket(self.config))


def _run(*command: str) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=COMMAND_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        raise CurableError("This computer has no systemd that answers, to switch it off.", BY_HAND) from None
