"""The manual's programs print what it shows them printing. They run in virtual time."""

import re
import runpy
import shlex
from contextlib import nullcontext
from pathlib import Path

import pytest

from launcher.client import Launcher

ROOT = Path(__file__).parents[2]
PROGRAMS = {
    path.name: path
    for folder in ("first_game", "recipes")
    for path in ROOT.glob(f"examples/{folder}/*.py")
    if not path.name.startswith("test_")
}
TRANSCRIPTS = {
    command.split()[0]: (shlex.split(command), output)
    for page in ROOT.glob("docs/*.md")
    for command, output in re.findall(r"```console\n\$ python ([^\n]*)\n(.*?)```", page.read_text(), re.DOTALL)
}


def presses(*cards, hold=0.25):
    def scene(rig):
        rig.fix_odds(*cards)
        for turn in range(len(cards)):
            rig.press_in(10 * turn + 5, hold=hold)

    return scene


def the_hopper_runs_out(rig):
    rig.load(2)
    rig.later(10, lambda: rig.load(112))
    presses(0, 0)(rig)


def a_pair_sticks_together(rig):
    rig.client.deal(30)  # so that it knows one card's shadow
    rig.stick_together(after=2)


# What happens at the table while each program runs, and how many cards really leave.
SCENES = {
    "one_press.py": (lambda rig: rig.fix_odds(3), 3),
    "take_turns.py": (presses(0, 5), 5),
    "ten_and_out.py": (presses(4, 0, 6), 10),
    "deal_hands.py": (presses(0, 0), 14),
    "finish_a_deal.py": (the_hopper_runs_out, 7),
    "check_the_count.py": (a_pair_sticks_together, 5),
    "commentator.py": (presses(0, 8), 8),
    "tap_or_hold.py": (presses(0, hold=2.2), 3),
    "sudden_death.py": (lambda rig: rig.fix_odds(0, 0, 0, 12), 12),
    "only_once.py": (lambda rig: None, 7),
}


def test_each_program_has_a_transcript():
    assert PROGRAMS.keys() == TRANSCRIPTS.keys()


@pytest.mark.parametrize("name", sorted(PROGRAMS))
@pytest.mark.launcher(config='button.mode = "game"')  # as after `make run`
def test_a_program_prints_what_the_manual_shows(name, launcher_rig, monkeypatch, capsys):
    (words, shown), (scene, cards) = TRANSCRIPTS[name], SCENES[name]
    monkeypatch.setattr("sys.argv", words)
    monkeypatch.setattr(Launcher, "connect", {"$URL": nullcontext(launcher_rig.client)}.get)
    scene(launcher_rig)
    before = launcher_rig.cards_out
    runpy.run_path(str(PROGRAMS[name]), run_name="__main__")
    assert capsys.readouterr().out == shown
    assert launcher_rig.cards_out - before == cards
