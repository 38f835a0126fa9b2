"""Line transports in the field: a pty and the local socket, on a live daemon."""

import json
import os
import select
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from tests.support.waiting import eventually
from tests.support.wire import Wire

QUICK = "[sim]\nspeed = 30\n"


@pytest.fixture
def pty(site):
    with Wire.pty() as wire:
        (site.folder / "tty").symlink_to(wire.device)
        site.configure(f'{QUICK}[serial]\nport = "{site.folder}/tty"')
        yield wire


@pytest.fixture(params=["serial", "socket"])
def line(request, launcher_daemon):
    serial = request.param == "serial"
    with (
        Wire.to_device(launcher_daemon.serial_url)
        if serial
        else Wire.to_socket(launcher_daemon.socket_url) as wire
    ):
        yield wire


def resident(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_replies_and_events_take_the_form_of_the_request(launcher_daemon, line):
    launcher_daemon.fix_odds(0, 1, 0)
    assert line.ask("hit times=2 id=a7") == "ok id=a7 cmd=hit cards=1 wanted=1 presses=0,1"
    assert "event name=card id=a7 n=1" in line.heard
    assert line.ask({"cmd": "load", "count": 5, "id": 3}) == {
        "type": "ok",
        "id": 3,
        "cmd": "load",
        "remaining": 5,
    }
    launcher_daemon.press()
    events = [json.loads(line.line()) for _ in range(3)]
    assert events[-1] == {
        "type": "event",
        "name": "launched",
        "source": "button",
        "cards": 0,
        "wanted": 0,
        "blanks": 1,
    }


def test_events_reach_every_line_that_has_not_muted_them(launcher_daemon, line):
    with Wire.to_socket(launcher_daemon.socket_url) as other:
        other.ask("status")
        assert line.ask("set events=off") == "ok cmd=set events=off"
        line.ask("deal 1")
        assert (len(line.heard), other.line()) == (2, "event name=state state=launching presses_left=0")
        line.ask("set events=on")
        line.ask("deal 1")
        assert "event name=card n=1" in line.heard


def test_any_line_end_will_do(line):
    line.write("\r\n\nload 1\rload 2\r\n  \nload 3\n")
    assert [line.reply() for _ in range(3)] == [f"ok cmd=load remaining={n}" for n in (1, 2, 3)]


@pytest.mark.launcher(config=QUICK)
def test_a_line_arrives_a_byte_at_a_time_and_stops_for_2_s(launcher_daemon):
    with Wire.to_device(launcher_daemon.serial_url) as line:
        for byte in "deal 1":
            line.write(byte)
            time.sleep(0.01)
        assert line.line(2) is None
        assert line.ask("0") == "ok cmd=deal cards=10 wanted=10"


def test_boot_messages_and_binary_noise(launcher_daemon, line):
    line.write(b"[    0.000000] Booting Linux\r\n[  OK  ] Started hit.service\r\nraspberrypi login: \r\n")
    line.write(Random(1).randbytes(1000) + b"\n")
    line.send("load 9")
    while (reply := line.reply()) != "ok cmd=load remaining=9":
        assert "bad_request" in str(reply)
    assert launcher_daemon.motor_history == []


def test_an_overlong_line_is_refused_at_once_and_its_tail_is_no_request(launcher_daemon):
    with Wire.to_socket(launcher_daemon.socket_url) as line:
        line.write("x" * 600)
        assert "over 512 bytes" in line.reply()
        line.write(" " * 2**20 + "deal 3\n")
        assert line.ask("load 9") == "ok cmd=load remaining=9"
    assert launcher_daemon.motor_history == []


def test_the_far_end_echoes_everything(line):
    line.write('fly\n{"cmd": "status"}\nhelp\ndeal 1\n')
    while (heard := line.line(0.5)) is not None or len(line.heard) < 8:
        if heard:
            line.send(heard)
        assert len(line.heard) <= 8  # four replies, and the deal's four events
    assert line.ask("load 1") == "ok cmd=load remaining=1"


def test_a_client_that_has_finished_sending_still_gets_its_reply(launcher_daemon):
    with Wire.to_socket(launcher_daemon.socket_url) as line, socket.socket(fileno=os.dup(line.fd)) as link:
        line.write("deal 1\ndeal 1")
        link.shutdown(socket.SHUT_WR)
        assert line.reply() == "ok cmd=deal cards=1 wanted=1"
        assert list(iter(line.line, None)) == ["event name=state state=ready presses_left=0"]


def test_nobody_reads_the_serial_line_or_a_socket(site, pty):
    site.start()
    deaf = site.wire()

    def chatter(rounds):
        for _ in range(rounds):
            pty.write("status\n" * 500)
            deaf.write("status\n" * 500)
        deaf.send(f"load {rounds}")
        eventually(lambda: site.status()["remaining"] == rounds)

    chatter(5)
    before = resident(site.daemon.pid)
    chatter(20)  # 4 MB of replies
    assert resident(site.daemon.pid) - before < 2**20
    assert site.wire().ask("deal 7") == "ok cmd=deal cards=7 wanted=7"
    while deaf.reply() != "ok cmd=load remaining=20":  # the newest reply has survived, and only whole lines
        assert deaf.heard[-1].startswith("ok cmd=")


def test_nobody_reads_the_log(site):
    unread, log = os.pipe()
    site.configure("[odds]\nweights = { 0 = 1 }").start(stderr=log)
    wire = site.wire()
    for _ in range(150):  # twice what the pipe holds
        wire.ask("hit 20")
    assert wire.ask("deal 1").startswith("ok")
    os.close(unread)
    os.close(log)


def test_the_serial_device_is_absent_then_plugged_in_then_unplugged_and_back(site):
    device = site.folder / "tty"
    site.configure(f'{QUICK}[serial]\nport = "{device}"').start()
    for _ in range(2):
        eventually(lambda: "Serial port" in "".join(site.status()["warnings"]))
        assert site.wire().ask("deal 1").startswith("ok")
        with Wire.pty() as wire:
            wire.write("deal 50\n")  # waiting in the port, from before it was opened
            device.symlink_to(wire.device)
            eventually(lambda: not site.status()["warnings"], seconds=3 + 3)
            assert "Unknown verb '0'" in wire.ask("0")
            wire.write("deal 1")  # half a line, to be forgotten
            site.status()
            device.unlink()
    assert site.status()["total_cards"] == 2


@pytest.mark.parametrize("stop", [False, True])
def test_2000_requests_a_second_arrive_during_a_launch(site, stop):
    world = site.on_outside_pins()
    site.start()
    flood, caller, done = site.wire(), site.wire(), threading.Event()
    caller.send({"cmd": "deal", "count": 100 if stop else 12})
    eventually(lambda: world.cards_out)

    def pour():
        while not done.wait(0.01):
            flood.write('status\ndeal 0\n{"cmd": "load", "count": 200}\nset odds=wild\n' * 6)
            while select.select([flood.fd], [], [], 0)[0]:
                os.read(flood.fd, 2**20)

    pourer = threading.Thread(target=pour)
    pourer.start()
    try:
        if stop:
            eventually(lambda: world.cards_out >= 5)
            site.wire().ask("stop")
        reply = caller.reply()
    finally:
        done.set()
        pourer.join()
    assert reply["cards"] == world.cards_out
    assert reply.get("code") == "stopped" if stop else reply["cards"] == 12


def test_one_client_too_many_is_told_so(launcher_daemon):
    wires = []
    try:
        for _ in range(128):
            wires.append(Wire.to_socket(launcher_daemon.socket_url))
        wires[-1].ask("status")
        with Wire.to_socket(launcher_daemon.socket_url) as extra:
            assert "code=busy" in extra.reply()
    finally:
        for wire in wires:
            with suppress(OSError):
                wire.close()


def test_sim_needs_a_simulator(site):
    site.on_outside_pins()
    site.start()
    assert "code=bad_request" in site.wire().ask("sim press")
    assert site.socket.stat().st_mode & 0o777 == 0o660


def test_a_board_answers_each_line_that_it_does_not_know(site, pty):
    site.start()
    for _ in range(2):
        refusals = 0
        pty.send("Unknown command")
        while "bad_request" in (pty.line(15 if refusals < 30 else 0.3) or ""):
            refusals += 1
            assert refusals <= 30
            pty.send("Unknown command")
        eventually(lambda: "no request" in "".join(site.status()["warnings"]))
        assert pty.ask("deal 1") == "ok cmd=deal cards=1 wanted=1"
        pty.ask("set events=off")
        assert site.status()["warnings"] == []
    assert site.log.count("no request") == 1
