"""The simulated maker behind --sim. They know the wires they soldered, and work the mechanism by hand."""

from dataclasses import replace
from functools import partial

from launcher.commands.shared.prompter import Indicator, Part, Prompter
from launcher.commands.shared.wiring import SHUTDOWN_PIN, output_pins
from launcher.config import Config
from launcher.config.schema import Button, Buzzer, CounterPin, Led, Lid, MotorPins
from launcher.config.values import HEADER
from launcher.sim.simulator import Simulator

# Nothing here is as in the reference build, so that setup has something to find.
ODD_BUILD = Config(
    button=Button(pin=5),
    motor=MotorPins(forward=21, backward=20),
    counter=CounterPin(pin=6, blocked="high"),
    lid=Lid(pin=26),
    led=Led(pin=16),
    buzzer=Buzzer(pin=19),
)
DIAGRAM = Config(lid=Lid(pin=22))
REACTS, HOLDS = 0.4, 0.4
DOINGS = {
    "button": "presses the button",
    "lid": "opens and closes the lid",
    "card": "slides a card through",
    "shutdown": "presses the shutdown button",
}


class SimulatedMaker(Prompter):
    """Answers what takes a maker's hands or eyes. The person at the keyboard answers the rest."""

    def __init__(self, simulator: Simulator, *, yes: bool = False) -> None:
        super().__init__(yes=yes)
        self._sim = simulator
        self._counted = 0
        self._noticed = False

    def wire_up(self, named: Config) -> Simulator:
        """The launcher that has these outputs. If they aren't the suggested ones, its inputs are the diagram's."""
        if _outputs(named) != _outputs(self._sim.wiring):
            taken = set(output_pins(named).values())
            spare = (pin for pin in range(9, 28) if pin not in {*taken, *DIAGRAM.pins().values()})
            button, counter, lid = (
                next(spare) if pin is None or pin in taken else pin
                for pin in (DIAGRAM.button.pin, DIAGRAM.counter.pin, DIAGRAM.lid.pin)
            )
            wiring = replace(named, button=Button(button), counter=CounterPin(counter), lid=Lid(lid))
            self._sim = Simulator(wiring, seed=0)
        return self._sim

    def wait_for(self, instruction: str) -> None:
        self.say(instruction)

    def recommend(self, question: str) -> bool:
        """A rehearsal switches nothing on, so even a piped one shows what a terminal would."""
        return self.offer(question, default=True)

    def suggest_pin(self, key: str) -> str | None:
        pins = self._sim.wiring.pins()
        if "motor.backward" in pins:  # nobody knows which way round a motor is until it turns
            pins["motor.forward"], pins["motor.backward"] = sorted(
                (pins["motor.forward"], pins["motor.backward"])
            )
        return str(HEADER[pins[key]]) if key in pins else "none"

    def ask_to_work(self, part: Part, instruction: str) -> None:
        super().ask_to_work(part, instruction)
        sim = self._sim
        self.say(f"(The simulated maker {DOINGS[part]}.)")
        sim.later(REACTS, partial(self._work, part, True))
        sim.later(REACTS + HOLDS, partial(self._work, part, False))

    def _work(self, part: Part, active: bool) -> None:
        if part == "card":
            self._sim.hand(active)
        elif part == "shutdown":
            self._sim.factory.pin(SHUTDOWN_PIN).set_level(not active)
        else:
            self._sim.set(part, active, chatter=0.01)

    def indicator_is_on(self, indicator: Indicator) -> None:
        number = self._sim.wiring.pins().get(f"{indicator}.pin")
        pin = None if number is None else self._sim.factory.pin(number)
        self._noticed = pin is not None and pin.function == "output" and bool(pin.state)

    def confirm_noticed(self, question: str) -> bool:
        self.say(f"{question} (The simulated maker says {'yes' if self._noticed else 'no'}.)")
        return self._noticed

    def count_cards(self, question: str) -> int:
        cards, self._counted = self._sim.roller.cards_out - self._counted, self._sim.roller.cards_out
        self.say(f"{question} (The simulated maker counts {cards}.)")
        return cards

    def try_again(self) -> bool:
        return False  # they can't mend anything


def _outputs(config: Config) -> tuple[object, ...]:
    """Whichever way round the motor is."""
    motor = config.motor
    return {motor.forward, motor.backward}, motor.enable, motor.standby, config.led, config.buzzer
