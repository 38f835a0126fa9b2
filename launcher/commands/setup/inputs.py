"""Setup's steps for the inputs: finding the button, the lid switch and the card sensor as a maker works them."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

from launcher.commands.setup.pin_answers import named, several_pins
from launcher.commands.setup.scan import Scan
from launcher.commands.shared.prompter import Part, Prompter
from launcher.config import values
from launcher.config.schema import Button, CounterPin, Lid

INSTRUCTIONS: dict[Part, str] = {
    "button": "Press the button, and let go.",
    "lid": "Open the lid, and close it again.",
    "card": "Slide a card into the beam by hand, and out again.",
}
CURES: dict[Part, str] = {
    "button": "Check that the button joins a GPIO pin to ground.",
    "lid": "Check that the lid switch joins a GPIO pin to ground.",
    "card": "Check the sensor's power and aim. Infrared can shine through a card: mask the emitter to a pinhole.",
}
WITHOUT_SENSOR = "You can play without the sensor: launches are then timed, and their counts are estimates."
IN_THE_DIAGRAM = {"button.pin": 17, "lid.pin": 22, "counter.pin": 27}


def ask_what_to_spare(prompter: Prompter) -> set[int]:
    prompter.say("To find the inputs, setup turns on the weak pull-up of every free pin.")
    return prompter.ask("Pins that it must leave alone, such as a relay's or a HAT's", several_pins, "none")


class InputFinder:
    """The steps that find each input's pin.

    A part that is not found gets the pin that the maker names, and a line in `failures`.
    """

    def __init__(self, prompter: Prompter, scan: Scan, stated: Mapping[str, Any]) -> None:
        self.failures: list[str] = []
        self._prompter = prompter
        self._scan = scan
        self._stated = stated

    def button(self) -> Button:
        pin = self._find("button")
        if pin is None:
            return Button(self._name("button", "button.pin"), self._stated.get("button.pressed", "low"))
        button = Button(pin, _level(not self._scan.rest[pin]))
        self._prompter.say(f"The button is on {named(pin)}, {button.pressed} while pressed.")
        return button

    def lid(self) -> Lid:
        prompter, pin = self._prompter, None
        if self._is_wired("lid switch", "lid.pin"):
            pin = self._find("lid")
            if pin is None and not prompter.confirm("Go on without a lid switch?"):
                return Lid(self._name("lid switch", "lid.pin"), self._stated.get("lid.closed", "low"))
        if pin is None:
            prompter.say("No lid switch: opening the lid will not stop the motor.")
            return Lid()
        prompter.wait_for("Leave the lid closed.")  # a polarity is read only while they vouch for the state
        lid = Lid(pin, _level(self._scan.level(pin)))
        prompter.say(f"The lid switch is on {named(pin)}, {lid.closed} while closed.")
        if lid.closed == "high":
            prompter.say("Warning: with this switch, a broken wire reads as a closed lid.")
        return lid

    def card_sensor(self) -> tuple[CounterPin, bool]:
        """Also whether it can be relied on to stop the motor. With no pin, launches are to be timed."""
        prompter = self._prompter
        if not self._is_wired("card sensor", "counter.pin"):
            return CounterPin(None), False
        pin, found = self._find("card"), None
        if pin is not None:
            found, counts = self._prove(pin)
            if counts:
                return found, True
        prompter.say(f"{WITHOUT_SENSOR} To aim the sensor with launcher scope instead, say no.")
        if prompter.confirm("Use timed launches for now?", default=True):
            return CounterPin(None), False
        if found:
            self.failures.append("The card sensor does not count each card once.")
            return found, False
        return CounterPin(
            self._name("card sensor", "counter.pin"), self._stated.get("counter.blocked", "low")
        ), False

    def _is_wired(self, name: str, key: str) -> bool:
        prompter = self._prompter
        return prompter.suggest_pin(key) != "none" and prompter.confirm(f"Is a {name} wired?", default=True)

    def _watch(self, part: Part, instruction: str, only: int | None = None) -> Counter[int]:
        begin = partial(self._prompter.ask_to_work, part, instruction)
        return self._scan.pulses(begin, self._prompter.gives_up, only)

    def _find(self, part: Part) -> int | None:
        prompter = self._prompter
        while not (moved := sorted(self._watch(part, INSTRUCTIONS[part]))):
            prompter.say(f"No free pin changed and came back. {CURES[part]}")
            if not prompter.try_again():
                return None

        def one_of_them(answer: str) -> int:
            if values.pin(answer) not in moved:
                raise ValueError("one of the pins that changed")
            return values.pin(answer)

        pin = moved[0]
        if len(moved) > 1:
            prompter.say(f"Several pins changed: {', '.join(map(named, moved))}.")
            pin = prompter.ask("Which is the right one?", one_of_them)
        self._scan.keep(pin)
        return pin

    def _prove(self, pin: int) -> tuple[CounterPin, bool]:
        """The sensor's polarity, and whether it counts one card as one."""
        prompter = self._prompter
        instruction = "Pass one whole card through the beam, slowly and without stopping."
        while True:
            prompter.wait_for("Take the card away, so that the beam is clear.")
            counter = CounterPin(pin, _level(not self._scan.level(pin)))
            shadows = self._watch("card", instruction, only=pin)[pin]
            if shadows == 1:
                prompter.say(
                    f"One card, one count. The sensor is on {named(pin)}, {counter.blocked} when blocked."
                )
                return counter, True
            cure = "Dark ink can look like a gap: aim a reflective sensor at the card's white border."
            prompter.say(f"That card counted as {shadows}. {cure if shadows else CURES['card']}")
            if not prompter.try_again():
                return counter, False

    def _name(self, name: str, key: str) -> int:
        def watched(answer: str) -> int:
            if (pin := values.pin(answer)) not in self._scan.free:
                raise ValueError(f"a free pin: GPIO{pin} has another use")
            return pin

        likely = self._stated.get(key) or IN_THE_DIAGRAM[key]
        default = self._prompter.suggest_pin(key) or (f"GPIO{likely}" if likely in self._scan.free else None)
        pin = self._prompter.ask(f"Which pin is the {name} meant to be on?", watched, default)
        self._scan.keep(pin)
        self.failures.append(f"The {name} was not seen to work on {named(pin)}.")
        return pin


def _level(high: bool) -> str:
    return "high" if high else "low"
