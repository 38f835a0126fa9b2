"""Inside the guest: the installed service. Each check returns what it saw."""

import json
import os
import re
import select
import signal
import subprocess
import time
import tty
import zipfile
from contextlib import contextmanager
from pathlib import Path

from guest import SETTINGS, ask, cgroup, daemon, eventually, restarted, send, sh, unit
from wiring import deal_exactly, outliving, wired

HOLD_A_LINE = (
    "import gpiod; r = gpiod.request_lines('/dev/gpiochip0', {26: None}, 'doorbell'); print(); input()"
)
CHECKS = []
wiring = wired()


def check(function):
    CHECKS.append(function)
    return function


@contextmanager
def stopped():
    sh("systemctl stop launcher")
    try:
        yield
    finally:
        sh("systemctl start launcher")


def doctor(status, flags=""):
    checks = json.loads(sh(f"launcher doctor --json {flags}", "maker", status))["checks"]
    return {found["check"]: found for found in checks}


def other_config(text):
    Path("/run/other.toml").write_text(text)
    return "--config /run/other.toml"


@contextmanager
def launching():
    before = wiring.cards_out
    with send(cmd="deal", count=100):
        eventually(lambda: wiring.cards_out > before and wiring.forward.high, every=0.01)
        yield


@check
def the_hardening_is_on():
    for pid in daemon():
        status = dict(re.findall(r"(\w+):\s+(\S+)", Path(f"/proc/{pid}/status").read_text()))
        assert status["Uid"] == sh("id -u launcher") != "0"
        assert (status["NoNewPrivs"], status["Seccomp"], int(status["CapBnd"], 16)) == ("1", "2", 0), status
        assert os.statvfs(f"/proc/{pid}/root/etc").f_flag & os.ST_RDONLY
        assert not os.listdir(f"/proc/{pid}/root/home")
    # Even root, once in the unit's control group, opens only the devices that it lists.
    join = f"echo $$ >{cgroup()}/cgroup.procs"
    sh(f"true </dev/kmsg && {join} && true </dev/gpiochip0")
    assert "not permitted" in sh(f"{join} && true </dev/kmsg", status=None)
    # A USB adapter's driver may be loaded later. This kernel has none, so one that is allowed is merely missing.
    for name, major, said in (
        ("ttyUSB0", 188, "No such device"),
        ("ttyACM0", 166, "No such device"),
        ("lp0", 6, "not permitted"),
    ):
        assert said in sh(f"mknod /dev/{name} c {major} 0 && {join} && true </dev/{name}", status=None), name
        sh(f"rm /dev/{name}")


@check
def gpiod_counts_exactly():
    return deal_exactly([1, 2, 3, 7, 1, 12, 5, 1, 7, 21])


@check
def the_button_and_the_lid_work():
    before = wiring.cards_out
    wiring.do(lambda sim: sim.press(0.1))
    eventually(lambda: wiring.cards_out > before and ask(cmd="status")["state"] == "ready")
    assert wiring.cards_out == before + 2
    wiring.do(lambda sim: sim.set("lid", True))
    eventually(lambda: ask(cmd="status")["state"] == "lid_open")
    wiring.do(lambda sim: sim.set("lid", False))
    eventually(lambda: ask(cmd="status")["state"] == "ready")


@check
def the_serial_port_works():
    before, heard = wiring.cards_out, b""
    with open(os.open("/dev/ttyS2", os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as far_end:
        tty.setraw(far_end)
        far_end.write(b"\ndeal 3 id=cable\n")
        while not (reply := re.search(rb"(ok|error) id=cable.*\n", heard)):
            assert select.select([far_end], [], [], 30)[0], heard
            heard += far_end.read(1024)
    assert b"ok id=cable cmd=deal cards=3 " in reply[0], heard
    assert wiring.cards_out == before + 3


@check
def the_user_needs_no_sudo_and_a_stranger_is_refused():
    before = wiring.cards_out
    assert sh("launcher hit", "maker") == "2 cards."
    assert "socket   2 of 2" in sh("launcher history", "maker")
    refusal = sh("launcher hit --url unix:///run/launcher/launcher.sock", "stranger", 3)
    assert "No permission" in refusal
    assert wiring.cards_out == before + 2
    for command in ("hit", "setup"):
        assert "usermod -aG gpio" in sh(f"launcher {command}", "stranger", 2)


@check
def the_watchdog_restarts_a_frozen_idle_daemon():
    pid, _ = daemon()
    time.sleep(15)  # longer than WatchdogSec: one that is only idle must be left alone
    assert daemon()[0] == pid
    os.kill(pid, signal.SIGSTOP)
    frozen = time.monotonic()
    restarted(pid)
    took = time.monotonic() - frozen
    assert "Watchdog timeout" in sh("journalctl -u launcher")
    deal_exactly([2])
    return f"ready again after {took:.0f} s"


@check
def the_guard_leaves_the_motor_low_after_a_kill():
    pid, guard = daemon()
    with outliving(guard), launching():
        os.kill(pid, signal.SIGKILL)
        killed = time.monotonic()
        eventually(lambda: wiring.low, 0.1, every=0.001)
        took = time.monotonic() - killed
        eventually(lambda: not Path(f"/proc/{guard}").exists())
        assert wiring.low
    restarted(pid)
    return f"braked and low after {took * 1000:.0f} ms"


@check
def without_the_guard_that_check_would_fail():
    pid, guard = daemon()
    with outliving(guard), launching():
        os.kill(pid, signal.SIGSTOP)
        os.kill(guard, signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)
        time.sleep(0.5)
        assert wiring.forward.high
    restarted(pid)


@check
def the_unit_drives_the_motor_low_when_both_are_killed():
    pid, guard = daemon()
    wiring.sticky = True
    try:
        with launching():
            time.sleep(0.05)
            os.kill(pid, signal.SIGSTOP)
            os.kill(guard, signal.SIGKILL)
            os.kill(pid, signal.SIGKILL)
            killed = time.monotonic()
            time.sleep(0.05)
            assert wiring.forward.high, "the line fell by itself, so this shows nothing"
            eventually(lambda: wiring.low, every=0.01)
            took = time.monotonic() - killed
            assert unit("MainPID") == "0", "it was the next daemon, not ExecStopPost"
    finally:
        wiring.sticky = False
    restarted(pid)
    return f"low after {took:.1f} s"


@check
def pin_errors_name_the_group_the_holder_and_the_chips():
    plain = other_config(SETTINGS)
    said = [sh(f"launcher run {plain}", "stranger", 1), sh(f"launcher run {plain}", "maker", 1)]
    assert "usermod -aG gpio" in said[0]
    assert "in use by 'card-launcher'" in said[1]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with stopped(), subprocess.Popen(["python3", "-uc", HOLD_A_LINE], **pipes) as other:
        other.stdout.readline()
        said.append(sh(f"launcher run {plain}", "maker", 1))
        assert "counter.pin: GPIO 26 is in use by 'doorbell'" in said[2]
        assert "doorbell" in doctor(1)["pins"]["message"]
        other.communicate(b"\n")
    said.append(sh(f"launcher run {other_config('gpio.chip = 7')}", "maker", 1))
    assert "gpiochip0 (pinctrl-bcm2711)" in said[3]
    return "\n      ".join(["", *said])


@check
def the_doctor_finds_what_is_wrong_and_moves_nothing():
    pid, _ = daemon()
    wiring.do(lambda sim: sim.roller.refill(10000))
    moves = len(wiring.sim.history)
    found = doctor(0)
    assert {found[name]["status"] for name in ("chip", "pins", "serial", "service", "table", "daemon")} == {
        "ok"
    }
    assert daemon()[0] == pid
    wiring.do(lambda sim: sim.hand(True))
    at_a_terminal = sh("echo y | script -qec 'launcher doctor' /dev/null", "maker")
    wiring.do(lambda sim: sim.hand(False))
    assert "WARN  beam         The beam (GPIO 26) reads blocked." in at_a_terminal, at_a_terminal
    assert "The lid (GPIO 19) reads closed." in at_a_terminal, at_a_terminal
    assert "launcher.service is running" in at_a_terminal, at_a_terminal
    assert daemon()[0] != pid
    assert "console" in doctor(1, other_config('serial.port = "/dev/ttyS0"'))["serial"]["message"]
    assert "usermod -aG gpio" in sh("launcher doctor", "stranger", 1)
    assert len(wiring.sim.history) == moves


@check
def a_jam_can_be_replayed_and_reported_after_a_restart():
    wiring.do(lambda sim: sim.roller.refill(10000))
    wiring.do(lambda sim: sim.roller.snag(1, in_beam=True, holds=float("inf")))
    assert ask(cmd="deal", count=3)["code"] == "jam"
    wiring.do(lambda sim: sim.roller.refill(10000))
    sh("systemctl restart launcher")
    shown = sh("launcher trace --last", "maker")
    assert "jam" in shown, shown
    assert "The replay matches the record" in shown, shown
    sh("launcher report /tmp/report.zip", "maker")
    with zipfile.ZipFile("/tmp/report.zip") as report:
        assert any(name.endswith(".trace") for name in report.namelist()), report.namelist()
        return ", ".join(report.namelist())
