"""Setup's steps for the outputs: naming their pins, and trying the LED and the buzzer."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from launcher.commands.setup.pin_answers import free_pin, free_pin_or_none, named
from launcher.commands.shared.bench.hardware import Bench
from launcher.commands.shared.prompter import Indicator, Prompter
from launcher.commands.shared.wiring import output_pins
from launcher.config import Config
from launcher.config.schema import Buzzer, Led
from launcher.daemon.pins.backends import open_output

QUESTIONS = {
    "motor.forward": "Driver input 1 (AIN1, IN1 or the MOSFET's gate; pin 16 in the diagram)",
    "motor.backward": "Driver input 2 (AIN2 or IN2; pin 18 in the diagram; none for one MOSFET)",
    "motor.enable": "Enable pin (PWMA or ENA; none if absent or tied high)",
    "motor.standby": "Sleep pin (SLP or STBY; none if absent or tied high)",
    "led.pin": "LED (pin 32 in the diagram)",
    "buzzer.pin": "Buzzer (pin 33 in the diagram)",
}
IN_THE_DIAGRAM = {"motor.forward": 16, "motor.backward": 18, "led.pin": 32, "buzzer.pin": 33}  # on the header
BEEP = 0.3


def name_outputs(
    prompter: Prompter, config: Config, stated: Mapping[str, Any], other_uses: Mapping[int, str]
) -> Config:
    """An output can't be found without driving it. `stated` is what the config file itself says."""
    prompter.heading("1/5  Outputs")
    prompter.say(
        'Setup drives only the pins that you name here. Type "pin 16" for a place on the header, '
        'as in the diagram. A bare number, such as "23", is a GPIO number.'
    )
    while True:
        pins: dict[str, int | None] = {}
        for key, question in QUESTIONS.items():
            default = prompter.suggest_pin(key)
            if default is None and key in stated:
                default = "none" if stated[key] is None else f"GPIO{stated[key]}"
            elif default is None and key not in ("motor.forward", "motor.backward"):
                default = "none"
            pins[key] = prompter.ask(
                question, partial(_read_pin, prompter, key, pins.values(), other_uses), default
            )
        forward, backward, enable, standby, led, buzzer = pins.values()
        assert forward is not None
        motor = replace(config.motor, forward=forward, backward=backward, enable=enable, standby=standby)
        config = replace(config, motor=motor, led=Led(led), buzzer=Buzzer(buzzer))
        for key, pin in output_pins(config).items():
            prompter.say(f"  {key:15} {named(pin)}")
        for warning in config.pin_warnings():
            prompter.say(f"Warning: {warning}")
        if prompter.confirm("Is that how it is wired?", default=True):
            return config


def _read_pin(
    prompter: Prompter, key: str, taken: Collection[int | None], other_uses: Mapping[int, str], answer: str
) -> int | None:
    """The question's own number, typed bare, most likely means that place on the header."""
    if key in IN_THE_DIAGRAM and answer == str(IN_THE_DIAGRAM[key]):
        prompter.say(
            f'Warning: "{answer}" means GPIO{answer}. For the pin in the diagram, type "pin {answer}".'
        )
    return (free_pin if key == "motor.forward" else free_pin_or_none)(answer, taken, other_uses)


def hold_indicators_low(bench: Bench, config: Config) -> None:
    """Like the motor's pins. One that is in use is refused before any work is done."""
    for key, pin in output_pins(config).items():
        if not key.startswith("motor."):
            open_output(bench.factory, key, pin)


def try_indicators(prompter: Prompter, bench: Bench, config: Config) -> None:
    """Only when the inputs have turned up elsewhere is it sure that a high pin shorts no switch."""
    prompter.heading("4/5  LED and buzzer")
    led, buzzer = config.led.pin, config.buzzer.pin
    if led is None and buzzer is None:
        prompter.say("There are none. Most presses throw no cards, and will give no sign.")
    if led is not None:
        _try(prompter, bench, "led", led, "Is the LED lit?", "its long leg is on the pin's side")
    if buzzer is not None:
        _try(prompter, bench, "buzzer", buzzer, "Did it beep?", "it is an active buzzer")


def _try(
    prompter: Prompter, bench: Bench, indicator: Indicator, number: int, question: str, cure: str
) -> None:
    pin = open_output(bench.factory, f"{indicator}.pin", number)
    while True:
        try:
            pin.state = True
            prompter.indicator_is_on(indicator)
            if indicator == "buzzer":
                bench.wait(BEEP)
                pin.state = False
            if prompter.confirm_noticed(question):
                return
        finally:
            pin.state = False
        prompter.say(f"Check that it is on {named(number)}, and that {cure}. Cards launch without it.")
        if not prompter.try_again():
            return
