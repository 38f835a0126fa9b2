"""The real commands at a real terminal, with the guard, on pins that have a simulated mechanism behind them."""

import os
import shutil
from dataclasses import replace

from launcher import config as configs
from launcher.commands.shared.bench.simulated_maker import ODD_BUILD
from launcher.config.schema import SimSection
from tests.support.maker import Maker
from tests.support.waiting import eventually
from tests.support.world import World

# A Pi's listing. The other pins are left out.
PINCTRL = """\
 4: op -- pu | hi // GPIO4 = output
 5: ip    pu | hi // GPIO5 = input
18: a0    pd | lo // GPIO18 = PCM_CLK
20: op dl pd | lo // GPIO20 = output
"""


def looked_at(world, times=12):
    """Wait until setup has read its pins this many more times. A brisk hand can be missed on a loaded machine."""
    reads = []

    def obey(link, what, pin, *rest):
        reads.extend([pin] * (pin == ODD_BUILD.counter.pin))
        World._obey(world, link, what, pin, *rest)

    world.do(lambda _: setattr(world, "_obey", obey))
    eventually(lambda: len(reads) >= times)


def test_from_a_dead_sensor_and_no_config_to_a_playable_button_and_then_an_exact_deal(site):
    """Other pins than the diagram's, an inverted sensor, a reversed motor, and three pins that have a job."""
    site.config.unlink()
    world = site.world = World(site.folder, replace(ODD_BUILD, sim=SimSection(speed=6, cards=500)))
    world._holders[3] = world._listener  # as the shutdown overlay does
    (site.folder / "pinctrl").write_text(f"#!/bin/sh\necho '{PINCTRL}'\n")
    (site.folder / "pinctrl").chmod(0o755)
    (site.folder / "setsid").symlink_to(shutil.which("setsid"))
    site.env = world.env | {"PATH": str(site.folder), "XDG_RUNTIME_DIR": str(site.folder)}  # no systemctl
    site.socket = site.folder / "launcher/launcher.sock"
    maker = Maker(world, hold=lambda: looked_at(world))

    def setup(answers):
        command = [*site.command, "setup", "--backend", "outside", "--config", site.config]
        status, screen = maker.run(command, answers, env=os.environ | site.env)
        assert status == 0, screen
        return " ".join(screen.split())

    world.do(lambda sim: sim.kill_sensor(False))
    first_input = iter(["GPIO18", "pin 38"])
    screen = setup(
        {
            "Driver input 1": lambda: next(first_input),
            "Driver input 2": "pin 40",
            "Now: Slide a card": "",
            "Try again": "n",
        }
    )
    assert "pin 12 is PCM_CLK" in screen
    assert "Left alone: pin 5 (in use), pin 7 (an output that is high), pin 12 (PCM_CLK)." in screen
    assert not {4, 18} & set(world.claimed)
    assert {pin for _, pin, _ in world.writes} == {16, 19, 20, 21}

    site.start()
    assert site.status()["counted"] is False
    before, events = world.cards_out, site.wire()
    events.ask("set events=on")
    for _ in range(20):  # most presses are blanks
        world.do(lambda sim: sim.press(0.1))
        if "cards=0" not in (
            launched := next(line for line in iter(events.line, None) if "launched" in line)
        ):
            break
    assert "uncertain=true" in launched
    assert world.cards_out > before
    site.stop()

    world.do(lambda sim: sim.kill_sensor(None))
    screen = setup({"Calibrate now": "n"})
    assert "Press the button" not in screen
    assert configs.load(site.config).pins() == ODD_BUILD.pins()
    site.start()
    before = world.cards_out
    assert site.cli("deal", 7).stdout == "7 cards.\n"
    assert world.cards_out - before == 7
