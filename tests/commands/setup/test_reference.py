"""`launcher setup` on the reference build: few questions, and each wire checked."""

import io
import re
from dataclasses import replace
from pathlib import Path

import pytest

from launcher import config as configs
from launcher.commands.main import main
from launcher.commands.setup import scan
from launcher.commands.setup.reference import REFERENCE
from launcher.commands.shared.bench.simulated_maker import SimulatedMaker
from launcher.commands.shared.prompter import Prompter
from launcher.config.paths import sim_config
from launcher.config.schema import Button, CounterPin, Led, Lid, MotorPins
from launcher.sim.simulator import Simulator

ROOT = Path(__file__).parents[3]
TRANSCRIPT = ROOT / "docs/setup-transcript.txt"
YES = "y\n" * 12


@pytest.fixture
def rehearse(monkeypatch, capsys):
    """Says yes to everything, on a launcher that differs from the drawing in these parts."""
    monkeypatch.setattr(scan, "LONGEST_WATCH", 2)

    def run(typed=YES, **parts):
        sim = Simulator(replace(REFERENCE, **parts), seed=0)

        def wire_up(maker, _):
            maker._sim = sim
            return sim

        monkeypatch.setattr(SimulatedMaker, "wire_up", wire_up)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status = main(["setup", "--sim"])
        return status, " ".join(capsys.readouterr().out.split()), sim

    return run


def test_the_reference_build_is_the_one_in_the_hardware_pages():
    assert configs.load(ROOT / "hardware/configs/drv8833.toml") == REFERENCE


def test_the_manuals_transcript_is_what_a_rehearsal_with_the_checklists_answers_shows(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(YES))
    assert main(["setup", "--sim"]) == 0
    shown = capsys.readouterr().out.replace(str(sim_config()), "/home/you/.config/launcher/sim.toml")
    assert f"$ launcher setup --sim\n{shown}" == TRANSCRIPT.read_text(encoding="utf-8")
    assert configs.load(sim_config()).pins() == REFERENCE.pins()


@pytest.mark.parametrize("parts", [{}, {"motor": MotorPins(24, 23)}], ids=["as-drawn", "motor-reversed"])
def test_the_first_cards_fly_within_five_more_questions(rehearse, monkeypatch, parts):
    """Each Enter counts, and so does each question that the simulated maker would answer."""
    for needs_a_person in ("wait_for", "confirm_noticed"):
        monkeypatch.setattr(SimulatedMaker, needs_a_person, getattr(Prompter, needs_a_person))
    _, shown, sim = rehearse("y\n" * (1 + 5), **parts)
    assert re.search(r"[^.]*\?", shown)[0].strip() == "Is this the reference build?"
    assert "The beam counted 4 too" in shown
    assert sim.roller.cards_out == 4


@pytest.mark.parametrize(
    ("parts", "says"),
    [
        ({"button": Button(18)}, "The button is on pin 12, low while pressed. The drawing has it on pin 11"),
        ({"button": Button(22), "lid": Lid(17)}, "The lid switch is on pin 11"),
        ({"lid": Lid(22, "high")}, "Leave the lid closed."),
        ({"counter": CounterPin(27, "high")}, "Take the card away"),
    ],
    ids=["one-pin-off", "swapped", "other-lid-switch", "reflective-sensor"],
)
def test_an_input_that_is_not_as_drawn_is_found_and_saved_as_it_is(rehearse, parts, says):
    status, shown, sim = rehearse(**parts)
    saved = configs.load(sim_config())
    assert (status, saved.pins(), saved.lid, saved.counter) == (
        0,
        sim.wiring.pins(),
        sim.wiring.lid,
        sim.wiring.counter,
    )
    assert says in shown


def test_a_driver_or_an_led_on_the_wrong_pin_is_noticed(rehearse):
    status, shown, _ = rehearse(motor=MotorPins(20, 21), led=Led(16))
    assert status == 1
    assert "Check that it is on pin 32" in shown
    assert "No card reached the beam" in shown


def test_a_maker_with_no_shutdown_button_gets_no_line_for_it(rehearse, monkeypatch):
    work = SimulatedMaker._work
    monkeypatch.setattr(
        SimulatedMaker, "_work", lambda me, part, on: part == "shutdown" or work(me, part, on)
    )
    status, shown, _ = rehearse()
    assert status == 0
    assert "--boot-config" in shown
    assert "gpio-shutdown" not in shown
    assert "--shutdown-button" not in shown


def test_enter_means_the_reference_build_only_once_it_is_saved(rehearse):
    assert "Driver input 1" in rehearse("\n")[1]
    rehearse(motor=MotorPins(24, 23))
    _, shown, _ = rehearse("\n" + YES, motor=MotorPins(24, 23))
    assert "1/4" in shown
    assert "other way round" not in shown


def test_enter_accepts_the_page_and_the_wifi_but_never_runs_the_motor(rehearse):
    _, shown, sim = rehearse("y\n" + "\n" * 12)
    assert shown.endswith("--table --hotspot --sound")
    assert not sim.history
    assert "not proved" in shown


def test_a_second_setup_doubts_the_motor_only_if_its_pins_change_or_its_trial_fails(rehearse):
    rehearse()
    status, shown, _ = rehearse("\n" * 20)
    assert (status, "not proved" in shown, "not run this time" in shown) == (0, False, True)
    assert "not proved" in rehearse(motor=MotorPins(20, 21))[1]
    assert "not proved" in rehearse("n\n38\n40\n" + "\n" * 20)[1]


def test_a_rehearsal_says_once_why_its_pins_are_not_the_drawings(rehearse):
    assert rehearse("n\n" + "\n" * 7)[1].count("differ from the drawing on purpose") == 1
    rehearse()
    assert "on purpose" not in rehearse("n\n")[1]
