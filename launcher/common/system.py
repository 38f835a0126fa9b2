"""What this computer's system can do."""

import socket
import sys
from importlib.util import find_spec
from pathlib import Path

BOARD = Path("/proc/device-tree/model")  # holds a Pi's name, such as "Raspberry Pi Zero 2 W Rev 1.0"
PAGE_PORT = 8080  # the table page's


def is_unix() -> bool:
    """The daemon needs Unix sockets, file locks and ttys, which Windows lacks."""
    try:
        has_modules = all(find_spec(name) for name in ("fcntl", "termios"))
    except ImportError:
        return False
    return has_modules and hasattr(socket, "AF_UNIX") and sys.platform != "win32"


def home_name() -> str:
    """The name that Raspberry Pi OS announces by mDNS."""
    return socket.gethostname().partition(".")[0].lower() + ".local"
