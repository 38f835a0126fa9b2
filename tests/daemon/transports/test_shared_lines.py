"""A full socket, and other programs on the serial port."""

import errno
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from launcher.commands.doctor.link_checks import serial_port
from launcher.config import load
from tests.support.waiting import eventually
from tests.support.wire import Wire

DOCS = Path(__file__).parents[3] / "docs/protocol.md"
# Root may open a port that is locked, so this gives up being root first.
OPEN_AS_A_USER = """
import os, sys
if os.geteuid() == 0:
    os.setuid(65534)
try:
    os.open(sys.argv[1], os.O_RDONLY | os.O_NOCTTY)
except OSError as problem:
    sys.exit(problem.errno)
"""


def test_idle_clients_fill_the_socket(site):
    world = site.on_outside_pins()
    site.start()
    caller = site.wire()
    idle = [site.wire() for _ in range(200)]
    assert "code=busy" in idle[127].reply()
    caller.send("deal 112")
    eventually(lambda: world.cards_out)
    assert site.cli("stop").returncode == 0
    assert "code=stopped" in caller.reply()
    assert idle[0].ask("load 1") == "ok cmd=load remaining=1"


def test_another_program_reads_the_serial_port_too(site):
    def opening():
        return subprocess.run([sys.executable, "-c", OPEN_AS_A_USER, pty.device]).returncode

    def finding():
        return serial_port(load(site.config), for_service=False, daemon_url=site.url)

    with Wire.pty() as pty, ExitStack() as stack:
        os.chmod(pty.device, 0o666)
        with open(pty.device, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NOCTTY)) as port:
            earlier = subprocess.Popen(["sleep", "60"], stdin=port)
        stack.callback(earlier.kill)
        site.configure(f'[serial]\nport = "{pty.device}"').start()
        assert opening() == errno.EBUSY
        assert (finding().status, re.findall(r"\w+ \(process \d+\)", finding().message)) == (
            "fail",
            [f"sleep (process {earlier.pid})"],
        )
        earlier.kill()
        earlier.wait()
        assert finding().status == "ok"
        site.stop()
        assert opening() == 0


def test_the_terminal_command_in_the_docs_shows_no_staircase(launcher_daemon):
    *command, _port = shlex.split(re.search(r"picocom --[^`\n]*", DOCS.read_text())[0])
    device = launcher_daemon.serial_url.removeprefix("serial://")
    with Wire.pty() as screen, open(os.open(screen.device, os.O_RDWR | os.O_NOCTTY), "r+b", 0) as tty:
        terminal = subprocess.Popen([*command, device], stdin=tty, stdout=tty, stderr=tty)
        try:
            while "Terminal ready" not in screen.line():
                pass
            screen.write("deal 3\x7f2\r")
            shown = [screen.line()]
            while not shown[-1].startswith("ok"):
                shown.append(screen.line())
        finally:
            terminal.kill()
            terminal.wait()
    assert (shown[0], shown[-1]) == ("deal 3\b2\r", "ok cmd=deal cards=2 wanted=2\r")
    assert all(line.endswith("\r") for line in shown)
