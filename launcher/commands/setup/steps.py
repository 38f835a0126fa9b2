"""The order of `launcher setup`'s steps, from unknown wires to a card, and what they change in the config."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from launcher.commands.setup import inputs, motor, outputs
from launcher.commands.setup.pin_answers import named
from launcher.commands.setup.reference import REFERENCE, has_reference_outputs, with_reference_outputs
from launcher.commands.setup.scan import LONGEST_WATCH, Scan
from launcher.commands.shared.bench.config_file import ConfigFile, KeyChanges
from launcher.commands.shared.bench.hardware import Bench, open_bench
from launcher.commands.shared.pin_functions import other_functions
from launcher.commands.shared.prompter import CannotContinue, NoAnswer, Prompter
from launcher.commands.shared.wiring import output_pins
from launcher.config import Config
from launcher.config.schema import FALSE_IF_NO_PIN, Gpio, Timing, walk
from launcher.config.values import HEADER
from launcher.daemon.pins import PinError

if TYPE_CHECKING:
    from launcher.sim.simulator import Simulator

WIRING = ("button.pin", "button.pressed", "motor.", "counter.", "lid.", "led.", "buzzer.")
AT_REST = "Push back any card that rests in the beam, close the lid, and keep off the button."
STEPS = ("Outputs", "Button and lid", "Card sensor", "LED and buzzer", "Motor")


class Setup:
    """One run of `launcher setup`.

    `config` starts as the file's, on the back end that `gpio` names, and gains what each step finds.
    """

    def __init__(self, prompter: Prompter, file: ConfigFile, gpio: Gpio) -> None:
        self.config = replace(file.config, gpio=gpio)
        self.failures: list[str] = []
        self.motor_proved = self.is_reference = self._motor_tried = False
        self.has_shutdown_button: bool | None = None
        self._prompter = prompter
        self._before = file.config
        self._stated = file.stated()
        self._is_new = self._stated.keys() <= {"version"}
        if self._is_new:
            self._use_game_mode()

    @property
    def motor_left_as_saved(self) -> bool:
        """This run has neither tried nor changed it, and so casts no doubt on it."""
        saved = "motor.forward" in self._stated and self.config.motor == self._before.motor
        return saved and not self._motor_tried

    def ask_which_build(self) -> None:
        """Enter means yes only where it was yes before: a wrong yes would drive pins on a guess."""
        self._prompter.say(
            "The reference build is the one in the wiring drawing: a DRV8833 driver on pins 16 and 18, "
            "an LED on pin 32, a buzzer on pin 33, and a break beam."
        )
        was = has_reference_outputs(self.config)
        self.is_reference = self._prompter.confirm("Is this the reference build?", default=was)

    def run(self, simulate: Callable[[Config], "Simulator"] | None, *, try_shutdown_button: bool) -> None:
        """Every pin is free again when this ends. For a rehearsal, `simulate` is given the named outputs."""
        prompter = self._prompter
        ours = {pin for key, pin in self.config.pins().items() if key in self._stated}
        other_uses = (
            {} if simulate else {pin: use for pin, use in other_functions().items() if pin not in ours}
        )
        if self.is_reference and (taken := other_uses.keys() & REFERENCE.pins().values()):
            prompter.say(
                f"On this Pi, {named(min(taken))} is {other_uses[min(taken)]}. So setup asks for each pin."
            )
            self.is_reference = False
        spared, only_sensor = dict(other_uses), False
        if self.is_reference:
            prompter.wait_for(f"Switch motor power off. {AT_REST} Ctrl-C leaves the config as it is.")
            self.config = with_reference_outputs(self.config)
        else:
            prompter.wait_for("Switch motor power off until step 5. Ctrl-C leaves the config as it is.")
            only_sensor = self.config.counter.pin is None and prompter.confirm(
                "This config has no card sensor. Keep the rest of its wiring, and skip to the sensor?",
                default=True,
            )
            if not only_sensor:
                self._heading("Outputs")
                self.config = outputs.name_outputs(prompter, self.config, self._stated, other_uses)
            spared = dict.fromkeys(inputs.ask_what_to_spare(prompter), "as you asked") | spared
        with open_bench(self.config, simulate(self.config) if simulate else None) as bench:
            outputs.hold_indicators_low(bench, self.config)
            sensor_works = self._find_inputs(bench, spared, only_sensor, try_shutdown_button)
            self._drop_stale_timing()
            try:
                if not only_sensor:
                    self._heading("LED and buzzer")
                    outputs.try_indicators(prompter, bench, self.config, retry=not self.is_reference)
                self._try_motor(bench, sensor_works)
            except NoAnswer:
                raise
            except (CannotContinue, PinError) as problem:
                self.failures.append(str(problem))

    def offer_game_mode(self) -> None:
        """For a working launcher whose config names no mode. A new one has game mode already."""
        if self._is_new or self.failures or "button.mode" in self._stated:
            return
        self._prompter.say(
            "In game mode a press winds up first, missing cards are made up, and a hold deals."
        )
        if self._prompter.offer("Switch on game mode?"):
            self._use_game_mode()

    def changes(self) -> KeyChanges:
        new, before = self.config, {key: value for key, _, value in walk(self._before)}
        changes = {
            key: value for key, _, value in walk(new) if key.startswith(WIRING) or value != before[key]
        }
        if new.lid.pin is None:
            changes["lid.closed"] = None
        if new.counter.pin is None:
            changes["counter.blocked"] = None
        for key in FALSE_IF_NO_PIN:
            if changes[key] is None:
                changes[key] = False
        if new.timing != self._before.timing:
            for spec in fields(Timing):
                value = getattr(new.timing, spec.name)
                changes[f"timing.{spec.name}"] = None if value == spec.default else value
        return changes

    def _use_game_mode(self) -> None:
        self.config = replace(self.config, button=replace(self.config.button, mode="game"))

    def _heading(self, step: str) -> None:
        steps = STEPS[1:] if self.is_reference else STEPS
        self._prompter.heading(f"{steps.index(step) + 1}/{len(steps)}  {step}")

    def _find_inputs(
        self, bench: Bench, spared: Mapping[int, str], only_sensor: bool, shutdown_button: bool
    ) -> bool:
        prompter, config = self._prompter, self.config
        known = set((config.pins() if only_sensor else output_pins(config)).values())
        self._heading("Card sensor" if only_sensor else "Button and lid")
        prompter.say(
            f"Setup waits {LONGEST_WATCH} seconds for each part. If it does not react, Enter ends the wait."
        )
        if not self.is_reference:
            prompter.wait_for(AT_REST)
        with closing(Scan(bench, {*known, *spared})) as scan:
            reasons = dict.fromkeys(scan.busy, "in use") | dict(spared)
            if skipped := sorted(reasons.keys() - known, key=HEADER.__getitem__):
                prompter.say(f"Left alone: {', '.join(f'{named(pin)} ({reasons[pin]})' for pin in skipped)}.")
            finder = inputs.InputFinder(prompter, scan, self._stated, reference=self.is_reference)
            if not only_sensor:
                found = finder.button()
                button = replace(config.button, pin=found.pin, pressed=found.pressed)
                config = replace(config, button=button, lid=finder.lid())
                if self.is_reference and shutdown_button:
                    self.has_shutdown_button = finder.shutdown_button()
                self._heading("Card sensor")
            counter, works = finder.card_sensor()
        self.config = replace(config, counter=counter)
        self.failures += finder.failures
        return works

    def _drop_stale_timing(self) -> None:
        """Timings hold for one kind of driver, and those found by hand are too rough to use with a sensor."""
        old, new = self._before, self.config
        other_driver = (old.motor.backward is None) != (new.motor.backward is None)
        if other_driver or (old.counter.pin is None and new.counter.pin is not None):
            self.config = replace(new, timing=Timing())

    def _try_motor(self, bench: Bench, sensor_works: bool) -> None:
        prompter = self._prompter
        self._heading("Motor")
        if self.config.counter.pin is not None and not sensor_works:
            prompter.say("The motor is not run, as the sensor could not stop it.")
        elif motor.may_run(prompter, self.config):
            self._motor_tried = True
            trial = motor.MotorTrial(prompter, bench, self.config)
            try:
                self.motor_proved = trial.run(offer_speed=not self.is_reference)
            finally:
                self.config = trial.config
            if not self.motor_proved:
                self.failures.append("The motor's trial failed.")
