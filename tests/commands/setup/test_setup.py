"""launcher setup, on simulated launchers whose wiring it is never told."""

import io
import os
import re
from dataclasses import replace
from functools import partial

import pytest

from launcher import config as configs
from launcher.commands.main import main
from launcher.commands.setup import scan
from launcher.commands.shared.bench import simulated_maker
from launcher.commands.shared.bench.dealer import Dealer
from launcher.commands.shared.bench.hardware import open_bench
from launcher.commands.shared.bench.simulated_maker import ODD_BUILD, SimulatedMaker
from launcher.commands.shared.prompter import CannotContinue
from launcher.config import Config
from launcher.config.paths import user_config
from launcher.config.schema import Button, Buzzer, Led, Lid, MotorPins
from launcher.config.values import HEADER
from launcher.daemon.core.pin_changes import MotorState
from launcher.sim import simulator

# Answers for --sim, up to the question whether to run the motor.
DEFAULTS = "\n" * 10


def wiring_of(config):
    others = [getattr(config, part) for part in ("motor", "counter", "lid", "led", "buzzer")]
    return [config.button.pin, config.button.pressed, *others]


class Workbench:
    """Runs `setup --sim` on a chosen build, which is not called the reference one. It keeps the simulator."""

    def __init__(self, monkeypatch, capsys, path):
        self.path, self._patch, self._capsys = path, monkeypatch, capsys

    def run(self, build=ODD_BUILD, *, typed=None, mishap=lambda sim: None):
        bench = self

        class Watched(Simulator):
            def __init__(self, *args, **options):
                super().__init__(*args, **options)
                bench.sim, bench.raised = self, set()
                mishap(self)

            def output_changed(self, pin, level):
                bench.raised.update([pin] * level)
                super().output_changed(pin, level)

        self._patch.setattr(simulator, "Simulator", Watched)
        self._patch.setattr(simulated_maker, "Simulator", Watched)
        self._patch.setattr(simulated_maker, "ODD_BUILD", build)
        self._patch.setattr("sys.stdin", io.StringIO(f"n\n{typed}"))
        status = main(["setup", "--sim", "--config", str(self.path), *["--yes"] * (typed is None)])
        self.shown = " ".join("".join(self._capsys.readouterr()).split())
        return status


Simulator = simulator.Simulator


@pytest.fixture
def bench(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(scan, "LONGEST_WATCH", 3)
    return Workbench(monkeypatch, capsys, tmp_path / "new" / "config.toml")


@pytest.mark.parametrize(
    "build",
    [
        ODD_BUILD,
        Config(lid=Lid(22), led=Led(12), buzzer=Buzzer(13)),
        Config(motor=MotorPins(24, 23, enable=18, standby=25), button=Button(2, "high"), lid=Lid(14, "high")),
        Config(motor=MotorPins(17, None), button=Button(24)),
    ],
    ids=["odd", "reference", "tb6612-reversed", "bare-mosfet"],
)
def test_it_finds_any_wiring_and_touches_only_named_outputs(bench, build):
    assert bench.run(build) == 0
    assert wiring_of(configs.load(bench.path)) == wiring_of(build)
    assert "version = 1" in bench.path.read_text()
    outputs = {pin for key, pin in build.pins().items() if key.startswith(("motor", "led", "buzzer"))}
    pins = {number: bench.sim.factory.pin(number) for number in range(28)}
    assert {number for number, pin in pins.items() if pin.function == "output"} == outputs == bench.raised
    assert not any(pins[number].state for number in outputs)
    assert {number for number in range(9, 28) if pins[number].pull == "up"} <= set(
        build.pins().values()
    ) - outputs


def test_no_output_or_spared_pin_is_ever_pulled_up(bench, monkeypatch):
    pulled = set()
    monkeypatch.setattr(
        "launcher.sim.pins.SimPin._set_pull", lambda pin, pull: pulled.update([pin._number] * (pull == "up"))
    )
    assert bench.run(typed="\n" * 7 + "GPIO4, pin 22\n\n\ny\n\ny\n") == 0
    assert pulled - {2, 3} == set(range(4, 28)) - {4, 25, 16, 19, 20, 21}


def test_the_motor_runs_only_after_a_yes(bench):
    assert bench.run(typed=DEFAULTS + "\ny\n") == 0
    assert not bench.sim.history
    assert "motor is not proved" in bench.shown
    assert configs.load(bench.path).counter == ODD_BUILD.counter


@pytest.mark.parametrize("answers", range(13))
def test_the_end_of_input_is_never_a_yes(bench, answers):
    assert bench.run(typed="y\n" * answers) == 1
    assert "input ended" in bench.shown
    assert not bench.path.parent.exists()
    assert bool(bench.sim.history) == (answers > 10)


def test_a_bad_answer_is_explained_and_asked_again(bench):
    assert bench.run(typed="none\n41\nBOARD1\n gpio20 \r\n38\n" + "\n" * 9 + "y\n\ny\n") == 0
    for cure in ("from 3 to 40", "power or ground", "named pin 38 already"):
        assert cure in bench.shown
    assert configs.load(bench.path).motor == ODD_BUILD.motor


@pytest.mark.parametrize(
    ("mishap", "says"),
    [
        (lambda sim: sim.roller.refill(0), "No card reached the beam"),
        (lambda sim: sim.roller.snag(1, in_beam=True, holds=float("inf")), "Pull out the card"),
    ],
)
def test_a_motor_that_is_not_proved_is_a_failure_with_a_cure(bench, mishap, says):
    assert bench.run(mishap=mishap) == 1
    assert says in bench.shown
    assert "motor is not proved" in bench.shown
    assert bench.sim.motor is MotorState.COAST
    assert bench.sim.history[-1][0] - bench.sim.history[0][0] < 7


def test_an_open_lid_keeps_the_motor_still(bench, monkeypatch):
    monkeypatch.setattr(SimulatedMaker, "confirm_noticed", lambda self, _: bench.sim.set("lid", True) or True)
    assert bench.run() == 1
    assert "lid is open" in bench.shown
    assert not bench.sim.history


def dead_sensor(sim):
    sim.kill_sensor(False)


def cards_for(bench, config, counts):
    """What really leaves that launcher for each of these deals, with its daemon's own logic."""
    sim = Simulator(ODD_BUILD, bench.sim.roller.mechanism, seed=5)
    with open_bench(config, sim) as pins:
        dealer = Dealer(pins, config, config.settings())
        for count in counts:
            before = sim.roller.cards_out
            dealer.deal(count)
            yield sim.roller.cards_out - before


@pytest.mark.parametrize(
    "mechanism",
    [
        "speed = 5\nspin_up = 0.11\nbraking = 0.06",
        "speed = 12",
        "speed = 35\nspin_up = 0.03\nbraking = 0.025",
    ],
    ids=["slow", "usual", "fast"],
)
def test_with_a_dead_sensor_it_times_the_cards(bench, mechanism):
    bench.path.parent.mkdir()
    bench.path.write_text(f"[sim]\n{mechanism}\n[timing]\ncard_time = 0.5\nbreak_time = 0.3\n")
    assert bench.run(mishap=dead_sensor) == 0
    assert "sensor's power and aim" in bench.shown
    config = configs.load(bench.path)
    assert (config.counter.pin, config.motor, config.timing.break_time) == (None, ODD_BUILD.motor, None)
    assert all(abs(cards - 7) <= 1 for cards in cards_for(bench, config, [7] * 5))


def test_a_maker_who_wants_to_aim_a_dead_sensor_keeps_its_pin_and_the_motor_stays_still(bench):
    assert bench.run(typed=DEFAULTS + "n\n\ny\n", mishap=dead_sensor) == 1
    assert "card sensor was not seen to work on pin 31" in bench.shown
    assert not bench.sim.history
    assert configs.load(bench.path).counter.pin == 6


def test_a_broken_button_loses_nothing_else(bench, monkeypatch):
    def broken(self, part, instruction, works=SimulatedMaker.ask_to_work):
        if part != "button":
            works(self, part, instruction)

    monkeypatch.setattr(SimulatedMaker, "ask_to_work", broken)
    assert bench.run() == 1
    assert "button was not seen to work on pin 29" in bench.shown
    assert wiring_of(configs.load(bench.path)) == wiring_of(ODD_BUILD)


def test_a_stall_in_the_last_step_loses_nothing_else(bench, monkeypatch):
    def stall(*_):
        raise CannotContinue("The program stalled.")

    monkeypatch.setattr(Dealer, "deal", stall)
    assert bench.run() == 1
    assert "stalled" in bench.shown
    assert configs.load(bench.path).counter == ODD_BUILD.counter


def test_a_card_that_counts_twice_is_no_working_sensor(bench, monkeypatch):
    def dark_ink(self, part, instruction, works=SimulatedMaker.ask_to_work):
        works(self, part, instruction)
        if part == "card":
            bench.sim.later(0.55, partial(bench.sim.hand, False))
            bench.sim.later(0.65, partial(bench.sim.hand, True))

    monkeypatch.setattr(SimulatedMaker, "ask_to_work", dark_ink)
    assert bench.run() == 0
    assert "counted as 2" in bench.shown
    assert configs.load(bench.path).counter.pin is None


@pytest.mark.parametrize(
    "mishap",
    [lambda sim: sim.roller.double(2, 1.0), lambda sim: sim.roller.overlap(0)],
    ids=["pair", "overlap"],
)
def test_when_the_beam_miscounts_moving_cards_it_offers_timed_launches(bench, mishap):
    assert bench.run(mishap=mishap) == 0
    assert "Overlap:" in bench.shown
    config = configs.load(bench.path)
    assert (config.counter.pin, config.motor) == (None, ODD_BUILD.motor)
    assert config.timing.card_time


def test_a_lower_speed_is_tried_before_it_is_saved(bench):
    bench.path.parent.mkdir()
    bench.path.write_text("[timing]\ncard_time = 0.1\n")
    assert bench.run(typed=DEFAULTS + "y\n0.1\n80%\n\n\ny\n") == 0
    assert "must be a number from 0.2 to 1" in bench.shown
    assert bench.shown.count("The beam counted") == 2
    config = configs.load(bench.path)
    assert (config.motor, config.timing.card_time) == (replace(ODD_BUILD.motor, speed=0.8), None)


def test_a_speed_at_which_the_roller_stalls_is_not_proved(bench):
    assert bench.run(typed=DEFAULTS + "y\n0.3\ny\n") == 1
    assert "stalls" in bench.shown


def test_a_card_that_rests_in_the_beam_after_a_try_is_no_trouble(bench, monkeypatch):
    def reload(self, instruction):
        if "runs again" in instruction:
            bench.sim.roller.refill(50, in_beam=True)

    monkeypatch.setattr(SimulatedMaker, "wait_for", reload)
    assert bench.run(typed=DEFAULTS + "y\n0.9\n\ny\n") == 0
    assert bench.shown.count("The beam counted") == 2


def test_it_ends_by_offering_to_calibrate(bench):
    assert bench.run(typed=DEFAULTS + "y\n\ny\nn\n") == 0
    assert configs.load(bench.path).timing.card_time is None
    assert bench.run(typed=DEFAULTS + "y\n\ny\n" + "y\n" * 3) == 0
    assert configs.load(bench.path).timing.card_time == pytest.approx(0.1, rel=0.1)


def test_when_two_pins_change_the_person_chooses(bench):
    def shadow(sim):
        sim.later(0.5, partial(sim.hand, True))
        sim.later(0.7, partial(sim.hand, False))

    assert bench.run(typed="\n" * 8 + "7\n29\n\n\ny\n\ny\n", mishap=shadow) == 0
    assert "Several pins changed" in bench.shown
    assert wiring_of(configs.load(bench.path)) == wiring_of(ODD_BUILD)


def test_a_second_run_keeps_the_rest_and_drops_what_no_longer_fits(bench):
    bench.path.parent.mkdir()
    bench.path.write_text(
        '# den\nname = "den"\n[motor]\nforward = 9 # grey wire\nbackward = false\nstandby = 10\n'
        '[timing]\ncard_time = 0.7\n[safety]\nremote = "button"\n[sim]\ncards = 112\n'
    )
    before = bench.path.read_text()
    rewired = "38\n40\nnone\nnone\n36\n35\n" + "\n" * 4
    assert bench.run(typed=rewired + "y\n\n\n\n") == 1  # a simulation replaces a file only on a typed yes
    assert "Run launcher setup again when you are ready" in bench.shown
    assert bench.path.read_text() == before
    assert bench.run(typed=rewired + "y\n\n\ny\nn\n") == 0
    config = configs.load(bench.path)
    assert (config.name, config.motor) == ("den", ODD_BUILD.motor)
    assert config.timing.card_time != 0.7
    assert bench.path.read_text().startswith('# den\nname = "den"\n[motor]\nforward = 21 # grey wire\n')


def test_a_simulation_writes_no_config_that_a_real_launcher_finds(capsys):
    assert main(["setup", "--sim", "--yes"]) == 0
    assert os.listdir(user_config().parent) == ["sim.toml"]
    assert f"calibrate --sim --config {user_config().with_name('sim.toml')}" in capsys.readouterr().out


def test_the_led_on_the_shutdown_buttons_pin_is_refused_with_the_reason(bench):
    assert bench.run(typed="\n" * 4 + "pin 5\n" + "\n" * 6 + "y\n\ny\n") == 0
    assert "pin 5 is the shutdown button's, and is high while the Pi boots" in bench.shown
    assert configs.load(bench.path).led == ODD_BUILD.led


@pytest.mark.parametrize(("led", "button"), [(12, 17), (17, 9)], ids=["as-drawn", "led-on-the-buttons-pin"])
def test_a_rehearsal_with_the_diagrams_pins_works(bench, led, button):
    assert bench.run(typed=f"pin 16\npin 18\n\n\n{HEADER[led]}\npin 33\n" + "\n" * 4 + "y\n\ny\n") == 0
    drawn = Config(button=Button(button), lid=Lid(22), led=Led(led), buzzer=Buzzer(13))
    assert wiring_of(configs.load(bench.path)) == wiring_of(drawn)
    assert "The beam counted 4 too" in bench.shown
    assert "says no" not in bench.shown


def test_check_reads_the_simulation_that_setup_saved(capsys):
    assert main(["setup", "--sim", "--yes"]) == main(["check"]) == 0
    assert "run: launcher check --sim" in capsys.readouterr().out
    assert main(["check", "--sim"]) == 0
    said = capsys.readouterr().out
    assert "sim.toml is valid" in said
    assert f"forward = {ODD_BUILD.motor.forward}" in said


def test_doctor_checks_the_simulation_that_setup_saved(capsys):
    assert main(["setup", "--sim", "--yes"]) == main(["doctor", "--sim"]) == 0
    said = capsys.readouterr().out
    assert "sim.toml is valid" in said
    assert "The beam (GPIO 6) reads clear" in said


def test_real_pins_need_a_real_person(capsys):
    assert main(["setup", "--yes"]) == 2
    assert "--yes needs --sim" in capsys.readouterr().err


def test_a_config_that_cannot_be_saved_is_refused_before_any_work(bench, monkeypatch):
    bench.path.parent.mkdir()
    bench.path.write_text("# the service's\n")
    bench.path.chmod(0o660)

    def not_ours(*_):  # root passes every real check of permissions
        raise PermissionError

    monkeypatch.setattr(os, "fchown", not_ours)
    assert bench.run() == 2
    assert bench.shown == f"launcher: No permission to change {bench.path}. Run this with sudo."
    assert os.listdir(bench.path.parent) == ["config.toml"]


def test_a_new_build_gets_game_mode_and_keeps_its_button_keys_next_time(bench):
    assert bench.run() == 0
    assert configs.load(bench.path).button.mode == "game"
    bench.path.write_text(bench.path.read_text().replace('mode = "game"', 'mode = "plain"\nhand = 5'))
    assert bench.run(typed=DEFAULTS + "y\n\ny\nn\n") == 0
    button = configs.load(bench.path).button
    assert (button.mode, button.hand, "game mode" in bench.shown) == ("plain", 5, False)


@pytest.mark.parametrize(("answer", "mode"), [("\n", "plain"), ("y\n", "game")])
def test_a_config_with_no_mode_is_offered_game_mode(bench, answer, mode):
    bench.run()
    bench.path.write_text(bench.path.read_text().replace('mode = "game"', ""))
    assert bench.run(typed=DEFAULTS + "y\n\n" + answer + "y\nn\n") == 0
    assert configs.load(bench.path).button.mode == mode


def test_the_questions_use_the_headers_numbers_alone_and_say_what_slp_is(bench):
    assert bench.run(typed="16\n18\n\n\n32\n33\n" + "\n" * 4 + "y\n\ny\n") == 0
    config = configs.load(bench.path)
    assert (config.motor, config.led.pin, config.buzzer.pin) == (MotorPins(23, 24), 12, 13)
    assert not re.search(r"GPIO|BCM", bench.shown)
    assert set(re.findall(r"pin (\d+)", bench.shown)) == {"5", "11", "13", "15", "16", "18", "32", "33"}
    assert bench.shown.index("wakes the driver") < bench.shown.index("Sleep pin (SLP")


def test_setup_run_again_offers_the_pins_that_it_saved(bench):
    assert bench.run(typed="29\nnone\n22\n\nnone\n37\n" + "\n" * 4 + "y\n\ny\n") == 0
    saved = configs.load(bench.path).pins()
    assert bench.run(typed=DEFAULTS + "y\n\ny\n") == 0
    assert re.findall(r"\) \[(\w+)\]:", bench.shown) == ["29", "none", "22", "none", "none", "37"]
    assert configs.load(bench.path).pins() == saved


def test_enter_enter_at_the_offer_to_calibrate_still_reaches_the_last_offers(bench):
    assert bench.run(typed=DEFAULTS + "y\n\ny\n" + "\n\n") == 0
    assert "Put them in" in bench.shown
