"""What this computer's system can do."""

import socket
import sys
from importlib.util import find_spec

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
