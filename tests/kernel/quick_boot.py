"""Inside the guest, as process 1: starts the two services with no systemd, which halves a boot between power cuts."""

import fcntl
import grp
import os
import pwd
import re
import shutil
import socket
import struct
import subprocess
import sys
import traceback
from pathlib import Path

from guest import SHARE
from wiring import PRIVATE

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
MOUNTS = """
mount -t proc proc /proc
mount -t tmpfs tmpfs /run
mount /share
chgrp gpio /dev/gpiochip0
chmod 660 /dev/gpiochip0
"""


def start_services():
    os.environ.update(PATH="/usr/sbin:/usr/bin", LANG="C.UTF-8")
    subprocess.run(["sh", "-ec", MOUNTS], check=True)
    os.dup2(os.open(SHARE / "report", os.O_WRONLY | os.O_APPEND), sys.stdout.fileno())
    _loopback_up()
    os.mkdir("/run/launcher")
    shutil.chown("/run/launcher", "launcher", "gpio")
    sys.path.insert(0, str(PRIVATE))
    import gpiozero  # noqa: F401  (once, for the daemon and the mechanism)

    from launcher.commands.main import main

    for name in ("launcher", "launcher-table"):
        if not os.fork():
            try:
                main(_enter_unit(name))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(1)


def _enter_unit(name):
    """Take the unit's user and folders. Return its command's arguments."""
    unit = dict(
        re.findall(r"^(\w+)=(.*)", Path(f"/usr/lib/systemd/system/{name}.service").read_text(), re.MULTILINE)
    )
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.environ["STATE_DIRECTORY"] = f"/var/lib/{unit['StateDirectory']}"
    if "RuntimeDirectory" in unit:
        os.environ["RUNTIME_DIRECTORY"] = f"/run/{unit['RuntimeDirectory']}"
    os.nice(int(unit["Nice"]))
    os.setgroups([grp.getgrnam(group).gr_gid for group in unit["SupplementaryGroups"].split()])
    os.setgid(grp.getgrnam(unit["Group"]).gr_gid)
    os.setuid(pwd.getpwnam(unit["User"]).pw_uid)
    return unit["ExecStart"].split()[1:]


def _loopback_up():
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
