import os
import re
import signal
import subprocess
from statistics import median

import pytest

from launcher.commands.scope.picture import Scope
from launcher.testing import Mechanism, Rig
from tests.support.wire import Wire


class Watched:
    """A scope on the rig, fed through the client, and so with the daemon's thinning."""

    def __init__(self, rig):
        self.rig = rig
        self.events = rig.client.events(timeout=0, pins=True)
        self.scope = Scope(rig.client.status(), 2)

    def after(self, seconds):
        self.rig.wait(seconds)
        for event in self.events:
            self.scope.take(event)
        lines = self.scope.frame(self.rig.now, 80)
        assert all(len(line) < 80 and line.isascii() for line in lines)
        return "\n".join(lines)


def lengths(screen, name):
    return [float(cell.lstrip("~")) for cell in re.search(rf"^{name}, ms(.*)", screen, re.M)[1].split()]


@pytest.mark.parametrize("speed", [5, 12, 30])
def test_a_good_feed_is_clean_and_its_lengths_are_the_mechanisms(speed):
    watched = Watched(Rig(mechanism=Mechanism(speed=speed, shadow=0.7)))
    watched.rig.ask("deal 20")
    screen = watched.after(0.3)
    assert "Clean" in screen
    assert "Last launch: 20 of 20 cards" in screen
    assert median(lengths(screen, "shadow")) == pytest.approx(700 / speed, rel=0.1)
    assert median(lengths(screen, "gap")) == pytest.approx(300 / speed, rel=0.2)
    waveform = screen.split("\n\n")[1]
    assert re.search(r"^motor +.*>+=", waveform, re.M)
    assert waveform in watched.after(30)


def test_a_sensor_that_chatters_within_bounds_is_never_blamed():
    for mechanism in (Mechanism(speed=5, chatter=0.005), Mechanism(speed=27, shadow=0.76, chatter=0.0047)):
        watched = Watched(Rig(mechanism=mechanism))
        watched.rig.send("deal 12")
        watched.after(0.5)
        assert all("Clean" in watched.after(0.05) for _ in range(30))


def test_it_starts_from_the_true_levels_and_follows_a_hand():
    rig = Rig()
    rig.hand_in_beam()
    rig.open_lid()
    watched = Watched(rig)
    screen = watched.after(1)
    assert re.search(r"^button _+\nbeam +#+\nlid +#+\n", screen, re.M)
    assert "Blocked and steady" in screen
    rig.hand_in_beam(False)
    assert "Clear and steady" in watched.after(5)


@pytest.mark.parametrize("storm", ["flicker", "toggle_beam"])
def test_stray_light_is_named_through_the_thinning_and_until_it_is_shaded(storm):
    watched = Watched(Rig())
    getattr(watched.rig, storm)()
    for _ in range(6):
        assert "Stray light" in (screen := watched.after(1.3))
    assert re.search(r"^beam +\|{70}", screen, re.M)
    getattr(watched.rig, storm)(0)
    screen = watched.after(5)
    assert "Clear and steady" in screen
    assert "Earlier: stray light." in screen
    assert not re.search(r"^shadow.*\d{3}", screen, re.M)


@pytest.mark.parametrize(
    ("config", "mechanism", "verdict"),
    [
        ("", Mechanism(speed=4, chatter=0.018), "Chatter"),
        ("", Mechanism(speed=55, chatter=0), "Too fast"),
        ("[counter]\npin = false", Mechanism(), "No sensor"),
    ],
)
def test_what_is_wrong_is_named(config, mechanism, verdict):
    watched = Watched(Rig(config, mechanism))
    watched.rig.ask("deal 10")
    assert verdict in watched.after(0.3)


def test_a_dead_sensor_is_not_called_steady(launcher_rig):
    watched = Watched(launcher_rig)
    launcher_rig.kill_sensor()
    launcher_rig.ask("deal 1")
    assert "the beam never changed" in watched.after(0.3)


@pytest.mark.parametrize("terminal", [True, False])
def test_the_command_draws_a_launch_and_ends_on_ctrl_c(site, cli, terminal):
    assert cli("scope").returncode == 3
    site.configure("[sim]\nspeed = 20\n[odds]\nseed = 1").start()
    reading, writing = os.openpty() if terminal else os.pipe()
    site.env["TERM"] = "xterm"
    scope = site.spawn("scope", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    with Wire(reading) as screen:
        while "Clear and steady" not in screen.line():
            pass
        site.wire().ask("deal 3")
        while "Last launch: 3 of 3 cards" not in screen.line():
            pass
        scope.send_signal(signal.SIGINT)
        assert (scope.wait(15), scope.stderr.read()) == (0, "")
        assert any("\x1b" in line for line in screen.heard) == terminal
