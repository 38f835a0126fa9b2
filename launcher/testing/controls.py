"""What a test can do to the simulated mechanism, whoever drives it, in virtual or real time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any, TypeVar, get_args

from launcher.config import Config, ConfigError
from launcher.config.reader import from_document
from launcher.config.toml_file import parse_toml
from launcher.daemon.core.pin_changes import Sensor
from launcher.daemon.pins.sensors import sensor_pins
from launcher.protocol import MAX_HOPPER
from launcher.sim.hardware import SIM_TAKES
from launcher.sim.mechanism import Mechanism, check_number
from launcher.sim.simulator import HOLD, Flicker, Simulator, with_lid

T = TypeVar("T")
ConfigSource = str | dict[str, Any] | None

MAX_NOISE = 20000


class Controls:
    """In each mishap, `after` is how many good cards leave first."""

    def __init__(self, config: ConfigSource, mechanism: Mechanism | None, seed: int) -> None:
        if not isinstance(mechanism, Mechanism | None):
            raise TypeError(
                f"mechanism is {mechanism!r}. Give one such as launcher.testing.Mechanism(speed=30)."
            )
        document = _document(config)
        read = from_document(document)
        if document.get("lid", {}).get("pin") is not False:
            read = with_lid(read)
        if read.odds.seed is None:
            read = replace(read, odds=replace(read.odds, seed=seed))
        self._config: Config = read
        self._sim = Simulator(read, mechanism, seed)

    def wait(self, seconds: float) -> None:
        """Let the mechanism's time pass."""
        raise NotImplementedError

    def _do(self, action: Callable[[], T]) -> T:
        """Run `action` where the simulator lives."""
        raise NotImplementedError

    def _tell_loaded(self, cards: int) -> None:
        """Send `load` to the controller, if there is one."""

    # What to assert on

    @property
    def cards_out(self) -> int:
        """The cards that really left, by the mechanism's own count."""
        return self._do(lambda: self._sim.roller.cards_out)

    @property
    def motor(self) -> str:
        """What the motor pins say now: "forward", "reverse", "brake" or "coast" (both low)."""
        return self._do(lambda: self._sim.motor.value)

    @property
    def motor_history(self) -> list[tuple[float, str]]:
        """The last 10,000 changes of the motor pins, as (seconds, motor)."""
        return self._do(lambda: [(at, motor.value) for at, motor in self._sim.history])

    @property
    def pin_history(self) -> dict[str, list[tuple[float, bool]]]:
        """The last 10,000 changes of each pin but the motor's, as (seconds, active).

        The keys are "button", "beam", "lid", and for each output that has been high a name such as "GPIO5".
        """
        sensors = {pin: (sensor, high) for sensor, (_, pin, high) in sensor_pins(self._config).items()}
        motor = [pin for key, pin in self._config.pins().items() if key.startswith("motor.")]
        changes = self._do(
            lambda: {pin._number: list(pin.changes) for pin in self._sim.factory.pins.values()}
        )
        history = {}
        for pin, levels in changes.items():
            name, high = sensors.get(pin, (f"GPIO{pin}", True))
            if levels and pin not in motor:
                history[name] = [(at, level == high) for at, level in levels]
        return history

    def level(self, pin: int) -> bool:
        """Whether this BCM pin is high, such as the LED's."""
        return self._do(lambda: bool(self._sim.factory.pin(pin).state))

    # What a person does

    def press(self, *, hold: float = HOLD, chatter: float = 0.0) -> None:
        """Press the button and let go. Its contacts chatter for `chatter` seconds each way."""
        _check_press(hold, chatter)
        self.wait(self._do(partial(self._sim.press, hold, chatter)))

    def press_in(self, seconds: float, *, hold: float = HOLD, chatter: float = 0.0) -> None:
        """Have the button pressed that much later, while the test is busy in another call."""

        def press() -> None:
            self._sim.press(hold, chatter)

        check_number("seconds", seconds, 0, inf)
        _check_press(hold, chatter)
        self._do(partial(self._sim.later, seconds, press))

    def load(self, cards: int, *, tell: bool = True, in_beam: bool = False) -> None:
        """Replace the stack, and with it any stuck card. With `tell`, also send the controller a `load`."""
        if not 0 <= cards <= (MAX_HOPPER if tell else inf):
            raise ValueError(f"Load 0 to {MAX_HOPPER} cards, or any number with tell=False.")
        self._do(partial(self._sim.roller.refill, cards, in_beam=in_beam))
        if tell:
            self._tell_loaded(cards)
        self.wait(SIM_TAKES)

    def open_lid(self) -> None:
        self._change(partial(self._sim.set, "lid", True))

    def close_lid(self) -> None:
        self._change(partial(self._sim.set, "lid", False))

    def hand_in_beam(self, present: bool = True) -> None:
        self._change(partial(self._sim.hand, present))

    def clear_jam(self) -> None:
        """Put the stuck card back on the stack."""
        self._change(lambda: self._sim.roller.refill(self._sim.roller.hopper))

    def switch_motor(self, on: bool) -> None:
        """Work the motor's own switch. While it is off, the driver neither drives nor brakes."""
        self._do(partial(self._sim.switch_motor, on))

    def rebuild(self, mechanism: Mechanism) -> None:
        """From now on the launcher is this one, as with a new motor or a moved sensor."""
        self._do(partial(self._sim.roller.rebuild, mechanism))

    # Mishaps

    def jam(self, after: int = 0, *, frees: int = False) -> None:
        """A card sticks in the beam: for good, or until the roller has reversed `frees` times (True is once)."""
        _check_after(after)
        self._do(partial(self._sim.roller.snag, after, in_beam=True, holds=frees or inf))

    def slip(self, seconds: float, after: int = 0) -> None:
        """The roller turns for this long without moving the card, which has not reached the beam."""
        _check_after(after)
        check_number("seconds", seconds, 0)
        self._do(partial(self._sim.roller.snag, after, in_beam=False, slack=seconds))

    def miss_pickup(self, after: int = 0, *, turns: int = 1) -> None:
        """The roller makes this many turns without picking up a card."""
        check_number("turns", turns, 0, unit="turns")
        _check_after(after)
        self._do(partial(self._sim.roller.miss, after, turns))

    def stick_together(self, after: int = 0, *, longer: float = 1.8) -> None:
        """Two cards leave as one, with a break `longer` times the usual."""
        _check_after(after)
        self._do(partial(self._sim.roller.double, after, longer))

    def overlap(self, after: int = 0, *, cards: float = inf) -> None:
        """This many cards leave with no gap, so the beam never clears between them. `cards=0` ends it."""
        check_number("cards", cards, 0, unit="cards")
        _check_after(after)
        self._do(partial(self._sim.roller.overlap, after, cards))

    def tire_cells(self, slower: float = 0.25) -> None:
        """From now on the roller runs this share slower than on fresh cells. 0 is a fresh set."""
        check_number("slower", slower, 0, 1, "a share")
        self._do(partial(self._sim.roller.tire, slower))

    def fade(self, per_card: float) -> None:
        """The batteries lose this share of their strength with each card."""
        self._do(partial(setattr, self._sim.roller, "fade", per_card))

    def bounce(self) -> None:
        """Every beam edge bounces for up to 1 ms."""
        self._do(partial(setattr, self._sim, "bounce", True))

    def spikes(self, *lines: Sensor) -> None:
        """The motor puts spikes of up to 0.2 ms on these inputs, or on all three."""
        self._do(partial(self._sim.spikes, *_sensors(*lines)))

    def flicker(self, hz: float = 100, *, reads: Flicker = "opposite") -> None:
        """A lamp puts 2 ms pulses on the beam, even while the motor rests. 0 Hz ends it.

        During a pulse the beam reads "blocked", "clear", or the "opposite" of the truth.
        """
        check_number("hz", hz, 0, 250, "pulses a second")
        _check_choice("reads", reads, get_args(Flicker))
        self._do(partial(self._sim.flicker, hz, reads))

    def toggle_beam(self, hz: float = 1000) -> None:
        """The beam changes `hz` times a second, whatever passes. 0 ends it."""
        check_number("hz", hz, 0, MAX_NOISE, "changes a second")
        self._do(partial(self._sim.toggle_beam, hz))

    def repeat_levels(self, *lines: Sensor, hz: float = 1000) -> None:
        """These inputs, or all three, send edge events that only repeat their level. 0 Hz ends it."""
        check_number("hz", hz, 0, MAX_NOISE, "events a second")
        self._do(partial(self._sim.repeat_levels, *_sensors(*lines), hz=hz))

    def lose_edges(self, line: Sensor, count: int = 1, *, after: int = 0) -> None:
        """After `after` real changes of this input, `count` of them change its level but send no event."""
        _sensors(line)
        self._do(partial(self._sim.wires[line].lose, count, after))

    def relay_on_low(self) -> None:
        """The driver is a relay that runs the motor while its pin is low, and so from now on."""
        self._do(self._sim.run_on_low)

    def kill_sensor(self, *, blocked: bool = False) -> None:
        """The sensor reads clear, or blocked, whatever passes."""
        self._change(partial(self._sim.kill_sensor, blocked))

    def mend_sensor(self) -> None:
        """Undo `kill_sensor`."""
        self._change(partial(self._sim.kill_sensor, None))

    def lag(self, *, hearing: float = 0.0, driving: float = 0.0, jitter: bool = False) -> None:
        """A slow controller: edges reach it, and its orders the motor, this many seconds late.

        With `jitter`, each edge is late by a different amount, up to `hearing`.
        """
        self._do(partial(self._sim.lag, hearing, driving, jitter))

    def _change(self, action: Callable[[], None]) -> None:
        self._do(action)
        self.wait(SIM_TAKES)


def _document(config: ConfigSource) -> dict[str, Any]:
    cure = 'Give TOML text such as "motor.speed = 0.8", or a dict. For a file, give Path(FILE).read_text().'
    if not config or isinstance(config, dict):
        return config or {}
    if not isinstance(config, str):
        raise ConfigError(f"config is a {type(config).__name__}.", cure)
    try:
        return parse_toml(config)
    except ValueError as problem:
        raise ConfigError(f"config is not valid TOML: {problem}.", cure) from None


def _check_after(after: int) -> None:
    check_number("after", after, 0, unit="cards")


def _check_press(hold: float, chatter: float) -> None:
    check_number("hold", hold, 0)
    check_number("chatter", chatter, 0)


def _sensors(*lines: Sensor) -> tuple[Sensor, ...]:
    """These inputs, or all of them if none is named."""
    for line in lines:
        _check_choice("An input", line, get_args(Sensor))
    return lines or get_args(Sensor)


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(choices)}.")
