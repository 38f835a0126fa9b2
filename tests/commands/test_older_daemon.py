"""Beside a daemon of an earlier release, commands ask for its upgrade, and those that stop the motor still work."""

import pytest

from launcher import __version__
from tests.support.speaker import Speaker

ADVICE = "Upgrade card-launcher there"


@pytest.fixture(autouse=True)
def older_daemon(site, launcher_daemon, monkeypatch):
    monkeypatch.setattr("launcher.daemon.dispatch.__version__", "0.2.0")
    site.socket.symlink_to(launcher_daemon.socket_url.removeprefix("unix://"))
    site.configure('[gpio]\nbackend = "mock"')


def test_each_command_says_so_once(cli, launcher_daemon):
    for words in (["status"], ["deal", 1], ["watch"], ["scope"], ["doctor", "--sim"]):
        done = cli(*words)
        assert (done.returncode, (done.stdout + done.stderr).count(ADVICE)) == (1, 1), words
    assert launcher_daemon.cards_out == 0


def test_the_motor_can_still_be_stopped(site, cli):
    assert cli("stop").stdout == "Stopped.\n"
    assert site.cli("motor-off").stdout.startswith("The motor is off")


def test_the_sounds_wait_for_the_upgrade(site, monkeypatch):
    speaker = Speaker(site, "").start(wait_for=ADVICE)
    monkeypatch.setattr("launcher.daemon.dispatch.__version__", __version__)
    speaker.says("Playing")
    assert speaker.log.count(ADVICE) == 1
