"""Setup's steps for the outputs: naming their pins, and trying the LED and the buzzer."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from launcher.commands.setup.pin_answers import free_pin, free_pin_or_none, named
from launcher.commands.shared.bench.hardware import Bench
from launcher.commands.shared.prompter import Indicator, Prompter
from launcher.commands.shared.wiring import output_pins
from launcher.config import Config
from launcher.config.schema import Buzzer, Led
from launcher.config.values import HEADER
from launcher.daemon.pins.backends import open_output

QUESTIONS = {
    "motor.forward": "Driver input 1 (AIN1, IN1 or the MOSFET's gate; 16 on the drawing)",
    "motor.backward": "Driver input 2 (AIN2 or IN2; 18 on the drawing; none for one MOSFET)",
    "motor.enable": "Enable pin (PWMA or ENA)",
    "motor.standby": "Sleep pin (SLP or STBY)",
    "led.pin": "LED (32 on the drawing)",
    "buzzer.pin": "Buzzer (33 on the drawing)",
}
EXPLANATIONS = {
    "motor.enable": "Some drivers have an enable pin, which lets the motor run, or a sleep pin, which wakes the "
    "driver. Answer none if yours has no such pin, or if it is wired to 3.3 V, as SLP is on the drawing."
}
PULLED_UP_AT_BOOT = range(9)
TRIALS: dict[Indicator, tuple[str, str]] = {
    "led": ("Is the LED lit?", "its long leg is on the pin's side"),
    "buzzer": ("Did it beep?", "it is an active buzzer"),
}
BEEP = 0.3


def name_outputs(
    prompter: Prompter, config: Config, stated: Mapping[str, Any], other_uses: Mapping[int, str]
) -> Config:
    """An output can't be found without driving it. `stated` is what the config file itself says."""
    prompter.say(
        "Setup drives only the pins that you name here. "
        "Name each by its place on the Pi's header, from 1 to 40, as on the wiring drawing."
    )
    while True:
        pins: dict[str, int | None] = {}
        for key, question in QUESTIONS.items():
            if key in EXPLANATIONS:
                prompter.say(EXPLANATIONS[key])
            read = free_pin if key == "motor.forward" else free_pin_or_none
            free = partial(read, taken=pins.values(), other_uses=other_uses)
            pins[key] = prompter.ask(question, free, _default(prompter, key, config, stated))
        forward, backward, enable, standby, led, buzzer = pins.values()
        assert forward is not None
        motor = replace(config.motor, forward=forward, backward=backward, enable=enable, standby=standby)
        config = replace(config, motor=motor, led=Led(led), buzzer=Buzzer(buzzer))
        for key, pin in output_pins(config).items():
            prompter.say(f"  {key:15} {named(pin)}")
            if key.startswith("motor.") and pin in PULLED_UP_AT_BOOT:
                prompter.say(f"Warning: {named(pin)} is high while the Pi boots, and may run the motor.")
        if prompter.confirm("Is that how it is wired?", default=True):
            return config


def _default(prompter: Prompter, key: str, config: Config, stated: Mapping[str, Any]) -> str | None:
    """What was saved comes first. The motor's pins are never guessed."""
    if key in stated or "motor.forward" in stated:
        pin = config.pins().get(key)
        return "none" if pin is None else str(HEADER[pin])
    return prompter.suggest_pin(key) or (None if key in ("motor.forward", "motor.backward") else "none")


def hold_indicators_low(bench: Bench, config: Config) -> None:
    """Like the motor's pins. One that is in use is refused before any work is done."""
    for key, pin in output_pins(config).items():
        if not key.startswith("motor."):
            open_output(bench.factory, key, pin)


def try_indicators(prompter: Prompter, bench: Bench, config: Config, *, retry: bool) -> None:
    """Only when the inputs have turned up elsewhere is it sure that a high pin shorts no switch."""
    if config.led.pin is None and config.buzzer.pin is None:
        prompter.say("There are none. Most presses throw no cards, and will give no sign.")
    for indicator, (question, cure) in TRIALS.items():
        number = config.pins().get(f"{indicator}.pin")
        while number is not None and not _is_noticed(prompter, bench, indicator, number, question):
            prompter.say(f"Check that it is on {named(number)}, and that {cure}. Cards launch without it.")
            if not (retry and prompter.try_again()):
                break


def _is_noticed(prompter: Prompter, bench: Bench, indicator: Indicator, number: int, question: str) -> bool:
    pin = open_output(bench.factory, f"{indicator}.pin", number)
    try:
        pin.state = True
        prompter.indicator_is_on(indicator)
        if indicator == "buzzer":
            bench.wait(BEEP)
            pin.state = False
        return prompter.confirm_noticed(question)
    finally:
        pin.state = False
