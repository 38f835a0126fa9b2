"""What the daemon tells systemd."""

import os
import signal
import socket

import pytest

from launcher.daemon.systemd import Notifier
from launcher.daemon.transports.mqtt import late_commands


def test_a_loop_that_wakes_for_the_mqtt_heartbeat_need_not_wake_for_the_watchdog(tmp_path, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", systemd.getsockname())
        monkeypatch.setenv("WATCHDOG_USEC", "10000000")
        notifier = Notifier()
        assert systemd.recv(99) == b"READY=1"
        now = notifier.deadline - 5
        for _ in range(3):
            now += late_commands.PERIOD
            assert now < notifier.deadline
            notifier.tick(now)
            notifier.tick(now + 0.01)
            assert systemd.recv(99) == b"WATCHDOG=1"
            with pytest.raises(BlockingIOError):
                systemd.recv(99)


def test_the_control_loop_feeds_the_watchdog(site):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(site.folder / "notify"))
        systemd.settimeout(15)
        site.env |= {"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "300000"}
        site.start()
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        site.daemon.send_signal(signal.SIGSTOP)
        os.waitpid(site.daemon.pid, os.WUNTRACED)
        systemd.settimeout(0.5)
        with pytest.raises(TimeoutError):
            [systemd.recv(99) for _ in range(20)]
        site.daemon.send_signal(signal.SIGCONT)
        assert site.stop() == 0
        while (word := systemd.recv(99)) == b"WATCHDOG=1":
            pass
        assert word == b"STOPPING=1"
