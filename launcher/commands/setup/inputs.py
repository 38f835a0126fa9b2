"""Setup's steps for the inputs: finding the button, the lid switch and the card sensor as a maker works them."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

from launcher.commands.setup.pin_answers import named, read_pin, several_pins
from launcher.commands.setup.reference import REFERENCE
from launcher.commands.setup.scan import Scan
from launcher.commands.shared.prompter import Part, Prompter
from launcher.commands.shared.wiring import SHUTDOWN_PIN
from launcher.config.schema import Button, CounterPin, Lid
from launcher.config.values import HEADER

INSTRUCTIONS: dict[Part, str] = {
    "button": "Press the button, and let go.",
    "lid": "Open the lid, and close it again.",
    "card": "Slide a card into the beam by hand, and out again.",
}
CURES: dict[Part, str] = {
    "button": "Check both wires of the button. The drawing has them on pins 11 and 14.",
    "lid": "Check both wires of the lid switch. The drawing has them on pins 15 and 14.",
    "card": "Check the sensor's power and aim. Infrared can shine through a card: mask the emitter to a pinhole.",
}
WITHOUT_SENSOR = "You can play without the sensor: launches are then timed, and their counts are estimates."
WHOLE_CARD = "Pass one whole card through the beam, slowly and without stopping."


def ask_what_to_spare(prompter: Prompter) -> set[int]:
    prompter.say("To find the inputs, setup turns on the weak pull-up of every free pin.")
    return prompter.ask("Pins that it must leave alone, such as a relay's or a HAT's", several_pins, "none")


class InputFinder:
    """The steps that find each input's pin.

    A part that is not found gets the pin that the maker names, and a line in `failures`. In the `reference`
    build, a part that behaves as it is drawn needs no question.
    """

    def __init__(self, prompter: Prompter, scan: Scan, stated: Mapping[str, Any], *, reference: bool) -> None:
        self.failures: list[str] = []
        self._prompter = prompter
        self._scan = scan
        self._stated = stated
        self._reference = reference

    def button(self) -> Button:
        pin, _ = self._find("button")
        if pin is None:
            return Button(self._name("button", "button.pin"), self._stated.get("button.pressed", "low"))
        button = Button(pin, _level(not self._scan.rest[pin]))
        self._tell("button", pin, REFERENCE.button.pin, f"{button.pressed} while pressed")
        return button

    def lid(self) -> Lid:
        prompter, pin = self._prompter, None
        if self._is_wired("lid switch", "lid.pin"):
            pin, _ = self._find("lid")
            if pin is None and not prompter.confirm("Go on without a lid switch?"):
                return Lid(self._name("lid switch", "lid.pin"), self._stated.get("lid.closed", "low"))
        if pin is None:
            prompter.say("No lid switch: opening the lid will not stop the motor.")
            return Lid()
        lid = Lid(pin, _level(self._scan.rest[pin]))
        if not (self._reference and lid == REFERENCE.lid):
            prompter.wait_for(
                "Leave the lid closed."
            )  # a polarity is read only while they vouch for the state
            lid = Lid(pin, _level(self._scan.level(pin)))
        self._tell("lid switch", pin, REFERENCE.lid.pin, f"{lid.closed} while closed")
        if lid.closed == "high":
            prompter.say("Warning: with this switch, a broken wire reads as a closed lid.")
        return lid

    def card_sensor(self) -> tuple[CounterPin, bool]:
        """Also whether it can be relied on to stop the motor. With no pin, launches are to be timed."""
        prompter = self._prompter
        if not self._is_wired("card sensor", "counter.pin"):
            return CounterPin(None), False
        pin, shadows = self._find("card", WHOLE_CARD if self._reference else None)
        found = None
        if pin is not None:
            found = CounterPin(pin, _level(not self._scan.rest[pin]))
            counts = self._reference and found == REFERENCE.counter and shadows == 1
            if not counts:
                found, counts = self._prove(pin)
            if counts:
                self._tell("card sensor", pin, REFERENCE.counter.pin, f"{found.blocked} when blocked")
                prompter.say("One card, one count.")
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

    def shutdown_button(self) -> bool | None:
        """Whether there is one. None if its pin can't be watched."""
        if SHUTDOWN_PIN not in self._scan.free:
            return None
        self._scan.keep(SHUTDOWN_PIN)
        instruction = "Press the shutdown button. If you fitted none, press Enter."
        if seen := bool(self._watch("shutdown", instruction, only=SHUTDOWN_PIN)):
            self._tell("shutdown button", SHUTDOWN_PIN, SHUTDOWN_PIN, "low while pressed")
        else:
            self._prompter.say(f"No shutdown button was seen on {named(SHUTDOWN_PIN)}.")
        return seen

    def _tell(self, name: str, pin: int, drawn: int | None, polarity: str) -> None:
        self._prompter.say(f"The {name} is on {named(pin)}, {polarity}.")
        if self._reference and drawn is not None and drawn != pin:
            self._prompter.say(f"The drawing has it on {named(drawn)}, but it works where it is.")

    def _is_wired(self, name: str, key: str) -> bool:
        prompter = self._prompter
        if self._reference:
            return True
        return prompter.suggest_pin(key) != "none" and prompter.confirm(f"Is a {name} wired?", default=True)

    def _watch(self, part: Part, instruction: str, only: int | None = None) -> Counter[int]:
        begin = partial(self._prompter.ask_to_work, part, instruction)
        return self._scan.pulses(begin, self._prompter.gives_up, only)

    def _find(self, part: Part, instruction: str | None = None) -> tuple[int | None, int]:
        """The part's pin, and how often it changed and came back."""
        prompter = self._prompter
        while not (pulses := self._watch(part, instruction or INSTRUCTIONS[part])):
            prompter.say(f"No free pin changed and came back. {CURES[part]}")
            if not prompter.try_again():
                return None, 0
        moved = sorted(pulses, key=HEADER.__getitem__)

        def one_of_them(answer: str) -> int:
            if read_pin(answer) not in moved:
                raise ValueError("one of the pins that changed")
            return read_pin(answer)

        pin = moved[0]
        if len(moved) > 1:
            prompter.say(f"Several pins changed: {', '.join(map(named, moved))}.")
            pin = prompter.ask("Which is the right one?", one_of_them)
        self._scan.keep(pin)
        return pin, pulses[pin]

    def _prove(self, pin: int) -> tuple[CounterPin, bool]:
        """The sensor's polarity, and whether it counts one card as one."""
        prompter = self._prompter
        while True:
            prompter.wait_for("Take the card away, so that the beam is clear.")
            counter = CounterPin(pin, _level(not self._scan.level(pin)))
            shadows = self._watch("card", WHOLE_CARD, only=pin)[pin]
            if shadows == 1:
                return counter, True
            cure = "Dark ink can look like a gap: aim a reflective sensor at the card's white border."
            prompter.say(f"That card counted as {shadows}. {cure if shadows else CURES['card']}")
            if not prompter.try_again():
                return counter, False

    def _name(self, name: str, key: str) -> int:
        def watched(answer: str) -> int:
            if (pin := read_pin(answer)) not in self._scan.free:
                raise ValueError(f"a free pin: {named(pin)} has another use")
            return pin

        likely = self._stated.get(key) or REFERENCE.pins()[key]
        default = self._prompter.suggest_pin(key) or (
            str(HEADER[likely]) if likely in self._scan.free else None
        )
        pin = self._prompter.ask(f"Which pin is the {name} meant to be on?", watched, default)
        self._scan.keep(pin)
        self.failures.append(f"The {name} was not seen to work on {named(pin)}.")
        return pin


def _level(high: bool) -> str:
    return "high" if high else "low"
