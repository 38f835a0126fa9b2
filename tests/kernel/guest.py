"""Inside the guest: commands as its users, the service's state, and the report."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

CLONE = "/home/maker/card-launcher"
RELEASED_CLONE = "/home/maker/released"
NEWER_DEB = "/srv/newer.deb"
PASSWORD = "only-in-this-guest"
PYTHON = "/opt/card-launcher/bin/python"
CONFIG = Path("/etc/launcher/config.toml")
SOCKET = "/run/launcher/launcher.sock"
SERVICES = ("launcher", "launcher-table", "launcher-sounds")
# Not the default pins, so that a service which ignored its config would move nothing.
SETTINGS = """
button.pin = 16
counter.pin = 26
lid.pin = 19
led.pin = 12
motor = { forward = 20, backward = 21 }
odds.weights = { 2 = 1 }
serial.port = "/dev/ttyS1"
safety = { duty_run = 3000, duty_window = 3600 }
sound.device = "default"
sim.cards = 10000
"""
IDLE = 330  # seconds; longer than the five minutes after which journald and NetworkManager like to write
SHARE = Path("/share")  # a folder of the host's, which a power cut does not touch
# The last line of a boot's report.
DONE, PLAYING, GOING_OFF = "done\n", "playing\n", "      The power should go off now.\n"


def say(text, end="\n"):
    print(text, end=end, flush=True)
    os.fsync(sys.stdout.fileno())  # or the host would not see it until the end


def sh(command, user="root", status=0):
    """Run it in a new login of that user. Return all that it printed."""
    done = subprocess.run(
        ["runuser", "-u", user, "--", "sh", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
    assert "Traceback" not in done.stdout, done.stdout
    assert status in (None, done.returncode), f"{command}: exit {done.returncode}\n{done.stdout}"
    return done.stdout.strip()


def as_service(name, command, status=0):
    """With the user, the groups and the view of the files that this running service has."""
    pid = unit("MainPID", name)
    ids = dict(re.findall(r"(\w+):\t(.*)", Path(f"/proc/{pid}/status").read_text()))
    user = f"--reuid={ids['Uid'].split()[0]} --regid={ids['Gid'].split()[0]}"
    groups = ",".join(ids["Groups"].split())
    return sh(f"nsenter --target {pid} --mount setpriv {user} --groups={groups} {command}", status=status)


def eventually(condition, seconds=60, every=0.05):
    ends = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < ends, f"still waiting after {seconds} s"
        time.sleep(every)
    return result


def unit(key, name="launcher"):
    command = ["systemctl", "show", *name.split(), "--value", f"--property={key}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def daemon():
    """Wait until the service is up. Return its process and its guard's."""
    eventually(lambda: unit("SubState") == "running", every=0.5)
    pid = int(unit("MainPID"))
    others = set(map(int, (cgroup() / "cgroup.procs").read_text().split())) - {pid}
    assert len(others) == 1, others
    return pid, others.pop()


def restarted(old):
    eventually(lambda: int(unit("MainPID")) not in (0, old), every=0.5)
    return daemon()


def cgroup(name="launcher"):
    return Path("/sys/fs/cgroup" + unit("ControlGroup", name))


def listening_ports():
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [int(local[-4:], 16) for _, local, _, state, *_ in sockets if state == "0A"]


def sectors_written():
    """The count of requests also has each sync, with or without data."""
    sh("sync")
    return int(Path("/sys/block/vda/stat").read_text().split()[6])


def nothing_is_written():
    time.sleep(20)
    sh("sync; sleep 10; touch /run/idle")
    before = sectors_written()
    time.sleep(IDLE)
    assert sectors_written() == before, sh("find / -xdev -newer /run/idle -o -anewer /run/idle -type f")
    sh("touch /var/lib/control")
    assert sectors_written() > before
    return f"in {IDLE} s"


def goes_off(title, action):
    """The shutdown ends this process too, so it is the host that sees whether it worked."""
    say(f"      {title}\n{GOING_OFF}", end="")
    said = action()
    time.sleep(120)
    raise AssertionError(f"it is still on: {said}")


def send(**request):
    link = socket.socket(socket.AF_UNIX)
    link.settimeout(60)
    link.connect(SOCKET)
    link.sendall(json.dumps(request).encode() + b"\n")
    return link


def ask(**request):
    with send(**request) as link, link.makefile() as lines:
        bodies = (json.loads(line) for line in lines if line.startswith("{"))  # an early event is in words
        return next(body for body in bodies if body["type"] != "event")
