"""What a report says of the computer. Whatever can't be had is named in its place."""

import platform
import re
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from launcher import __version__
from launcher.commands.shared import service
from launcher.common.system import BOARD
from launcher.protocol import Fields

LOG = Path("/var/log/launcher/log")  # launcher-log.service writes it
LOG_LINES = 500
COMMAND_TIMEOUT = 60


def versions() -> Fields:
    found = {"card-launcher": __version__, "python": platform.python_version()}
    with suppress(metadata.PackageNotFoundError):
        for requirement in metadata.requires("card-launcher") or ():
            if not re.search("extra == .(dev|bench)", requirement):
                name = re.split(r"[^\w.-]", requirement)[0]
                with suppress(metadata.PackageNotFoundError):
                    found[name] = metadata.version(name)
    return found


def board() -> Fields:
    model, system = "unknown: there is no device tree", platform.system()
    with suppress(OSError):
        model = BOARD.read_text(errors="replace").strip("\0\n")
    with suppress(OSError):
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return {"model": model, "machine": platform.machine(), "system": system, "kernel": platform.release()}


def doctor(config: Path | None, *, sim: bool) -> str:
    """In a process of its own, so that a check that hangs or crashes can't cost the report."""
    flags = ["--sim"] * sim + (["--config", str(config)] if config else [])
    # -P keeps Python from importing a checkout that is in the working folder.
    return _output([sys.executable, "-P", "-m", "launcher", "doctor", *flags])


def log_tail() -> str:
    if LOG.parent.exists():
        try:
            files = [path for path in (LOG.with_suffix(".old"), LOG) if path.exists()]
            lines = [line for path in files for line in path.read_bytes().splitlines(keepends=True)]
        except OSError as problem:
            return f"Can't read {LOG}: {problem.strerror}. Group gpio can.\n"
        return b"".join(lines[-LOG_LINES:]).decode(errors="replace")
    # A unit that the installer did not set up has no such file.
    words = ["--unit", service.UNIT, "--lines", str(LOG_LINES), "--output", "short-iso-precise"]
    return _output(["journalctl", *words, "--no-hostname", "--no-pager"])


def _output(command: list[str]) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=COMMAND_TIMEOUT)
    except OSError as problem:
        return f"Can't run {command[0]}: {problem.strerror}.\n"
    except subprocess.TimeoutExpired as late:
        return f"{(late.stdout or b'').decode(errors='replace')}\nStopped after {COMMAND_TIMEOUT} s.\n"
    return (done.stdout + done.stderr).decode(errors="replace")
