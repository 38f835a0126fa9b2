"""The doctor's look at the serial port and the broker. It sends no request on either."""

import grp
import os
import socket
import struct
from contextlib import suppress
from pathlib import Path

from launcher.commands.doctor.findings import Finding, hidden_device, hidden_from_page
from launcher.commands.install import sandbox
from launcher.commands.shared import service
from launcher.config import Config, ConfigError
from launcher.config.values import system_name

CONSOLES = Path("/sys/class/tty/console/active")
PI_5_DEBUG_PORT = "ttyAMA10"
CREDENTIALS = struct.Struct("3i")  # process, user, group


def serial_port(config: Config, *, for_service: bool, daemon_url: str | None = None) -> Finding:
    """The port is not opened: that would reset an Arduino, and take bytes from a running daemon."""
    port = config.serial.port
    if not port:
        return Finding("serial", "skip", "serial.port is not set.")
    if hidden := hidden_device("serial"):
        return hidden
    device = Path(os.path.realpath(system_name(port)))
    if not device.is_char_device():
        cure = (
            "Plug it in, or mend serial.port. For the header's port: sudo raspi-config nonint do_serial_hw 0"
        )
        return Finding("serial", "fail", f"There is no serial port {port}.", cure)
    if way_out := _console_on(device.name):
        return Finding("serial", "fail", f"A console is using {port}, and would garble requests.", way_out)
    found = device.stat()
    if for_service and not sandbox.allows(found, os.R_OK | os.W_OK):
        cure = "Give it to group dialout, mode 0660, with a udev rule."
        return Finding("serial", "fail", f"The service has no permission on {port}.", cure)
    if not for_service and not os.access(device, os.R_OK | os.W_OK):
        group = "dialout"
        with suppress(KeyError):
            group = grp.getgrgid(found.st_gid).gr_name if found.st_gid else group
        cure = f"Run: sudo usermod -aG {group} $USER, then log in again."
        return Finding("serial", "fail", f"No permission on {port}.", cure)
    holders = _holders(device)
    holders.pop(_pid_of(daemon_url) or 0, None)
    if others := [name for pid, name in holders.items() if not _makes(pid, device)]:
        message = f"{port} is also open in {', '.join(others)}, which can take bytes out of a request."
        return Finding("serial", "fail", message, "Close that program.")
    if device.name == PI_5_DEBUG_PORT:
        cure = 'For the header\'s pins, set serial.port = "/dev/ttyAMA0".'
        return Finding("serial", "warn", f"{port} is the debug connector of a Pi 5.", cure)
    made = f" It is a virtual port, made by {', '.join(holders.values())}." if holders else ""
    unseen = "" if os.geteuid() == 0 else " With sudo, this also looks for other users' programs on it."
    return Finding("serial", "ok", f"{port} is there, with no console on it.{made}{unseen}")


def _console_on(name: str) -> str | None:
    """The cure, if the kernel or a login prompt has this port."""
    with suppress(OSError):
        if name in CONSOLES.read_text().split():
            return "Run: sudo raspi-config nonint do_serial_cons 1, then reboot."
    for getty in (f"serial-getty@{name}.service", f"getty@{name}.service"):
        if service.running(getty):
            return f"Run: sudo systemctl disable --now {getty}"
    return None


def _holders(device: Path) -> dict[int, str]:
    """The programs that have the port open, by process id. Only root can see those of other users."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if any(_target(fd) == str(device) for fd in (process / "fd").iterdir()):
                found[int(process.name)] = (
                    f"{(process / 'comm').read_text().strip()} (process {process.name})"
                )
    return found


def _target(link: Path) -> str | None:
    try:
        return os.readlink(link)
    except OSError:  # closed meanwhile
        return None


def _makes(pid: int, device: Path) -> bool:
    """The maker of a virtual port, such as socat, holds both its ends and reads only the other."""
    for info in Path(f"/proc/{pid}/fdinfo").glob("*"):
        with suppress(OSError):
            if device.parent == Path("/dev/pts") and f"tty-index:\t{device.name}\n" in info.read_text():
                return True
    return False


def _pid_of(daemon_url: str | None) -> int | None:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as link:
        if daemon_url:
            link.settimeout(1)
            link.connect(daemon_url.removeprefix("unix://"))
            peer = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size)
            return int(CREDENTIALS.unpack(peer)[0])
    return None


def broker_login(config: Config, *, daemon_runs: bool = False) -> Finding:
    if not config.mqtt.host:
        return Finding("broker", "skip", "mqtt.host is not set.")
    if hidden := hidden_from_page("broker", "the broker's password"):
        return hidden
    from launcher.commands.doctor.round_trip import round_trip

    try:
        return round_trip(config, daemon_runs=daemon_runs)
    except ConfigError as problem:
        return Finding.of("broker", "fail", problem)
