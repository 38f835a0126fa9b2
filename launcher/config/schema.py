"""Every config key, once: its default, how it is read, and its line in docs/config.md."""

import json
from collections.abc import Iterator
from dataclasses import Field, asdict, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from launcher.common.record import Record
from launcher.config import values as v
from launcher.config.odds import PROFILES, Odds
from launcher.config.settings import Settings
from launcher.protocol import MAX_CARDS
from launcher.protocol.codes import Mode

FORMAT = 1
CORE = Settings()
FALSE_IF_NO_PIN = ("motor.backward", "counter.pin")  # left out of a file, these would mean the default pin


def key(default: Any, read: v.Reader, doc: str) -> Any:
    return field(default=default, metadata={"read": read, "doc": doc})


class Gpio(Record):
    backend: str = key(
        "auto",
        v.backend,
        "The library that works the pins: `auto` (gpiod), `gpiod`, `mock`, or [another](install.md#other-back-ends).",
    )
    chip: int | None = key(
        None, v.chip, "The N of `/dev/gpiochipN`. Unset: the launcher finds the Pi's chip itself."
    )


class Button(Record):
    pin: int = key(17, v.pin, "The button's pin. The Pi pulls it up.")
    pressed: str = key(
        "low",
        v.one_of("low", "high"),
        "The pin's level during a press. It is `low` if the button goes to ground.",
    )
    mode: str = key(
        CORE.mode.value,
        v.one_of(*Mode),
        "With `plain`, a press throws at once. With `game`, the button [runs a whole round](button.md).",
    )
    suspense: float = key(
        CORE.suspense,
        v.number(0, 3),
        "In game mode, the longest wait between a press and its cards: 0 to 3 seconds.",
    )
    hand: int = key(
        CORE.hand, v.number(1, MAX_CARDS, whole=True), "In game mode, how many cards a hold deals."
    )


class MotorPins(Record):
    forward: int = key(23, v.pin, "The pin that runs the motor forward, to throw cards.")
    backward: int | None = key(
        24,
        v.pin_or_false,
        "The pin that runs it backward. Write `false` if the driver is one transistor, which can't brake or reverse.",
    )
    enable: int | None = key(
        None,
        v.pin_or_false,
        "The driver's enable pin, if it has one. It is high while the motor is driven or braked.",
    )
    standby: int | None = key(
        None,
        v.pin_or_false,
        "The driver's standby or sleep pin, if it has one. It works as `motor.enable` does.",
    )
    speed: float = key(
        CORE.speed,
        v.number(0.2, 1),
        "The motor's power, from 0.2 to 1. A lower one [drains the batteries faster](counting.md#a-lower-speed).",
    )


class CounterPin(Record):
    pin: int | None = key(
        27,
        v.pin_or_false,
        "The card sensor's pin. The Pi pulls it up. Write `false` for [timed launches](counting.md#timed-launches).",
    )
    blocked: str = key("low", v.one_of("low", "high"), "The pin's level while a card is in the beam.")


class Lid(Record):
    pin: int | None = key(
        None,
        v.pin_or_false,
        "The lid switch's pin. The Pi pulls it up. Unset: an open lid does not stop the motor.",
    )
    closed: str = key(
        "low",
        v.one_of("low", "high"),
        "The pin's level while the lid is closed. `low` is safer, because a broken wire then stops the motor.",
    )


class Led(Record):
    pin: int | None = key(None, v.pin_or_false, "The pin of an LED that lights when it is high.")


class Buzzer(Record):
    pin: int | None = key(None, v.pin_or_false, "The pin of an active buzzer that sounds when it is high.")


class Speaker(Record):
    pack: Path | None = key(
        None,
        v.path,
        "A folder of [your own sounds](sounds.md#your-own-sounds). Unset: the folder that phones add recordings to.",
    )
    device: str | None = key(
        None,
        v.text,
        "An ALSA device, as `aplay -L` lists them. "
        "Unset: the USB speaker if there is just one, and otherwise ALSA's default.",
    )
    volume: int = key(100, v.number(0, 100, whole=True), "From 0 to 100. At 0, the buzzer is silent too.")
    voice: bool = key(True, v.flag, "Whether the speaker talks, as well as making sounds.")


class OddsTable(Record):
    profile: str = key("classic", v.one_of(*PROFILES), "`classic`, `gentle` or `wild`.")
    weights: dict[int, float] | None = key(
        None,
        v.weights,
        "Your own odds, named `custom`. With `{ 0 = 6, 1 = 2, 5 = 1 }`, six presses in nine throw nothing, "
        "two throw one card, and one throws five.",
    )
    max_blanks: int | None = key(
        None,
        v.number(0, 1000, whole=True),
        "The most blanks in a row. Unset: the profile's limit, or none with your own weights.",
    )
    seed: int | None = key(
        None,
        v.number(-(2**63), 2**63, whole=True),
        "Any whole number. With it, the presses throw the same after each start.",
    )


class Timing(Record):
    patience: float = key(
        CORE.patience,
        v.number(0.05, 1.4),
        "If the beam doesn't change for this many seconds, the motor stops and tries again.",
    )
    card_time: float | None = key(None, v.number(0.005, 2), "Seconds from one card to the next.")
    break_time: float | None = key(None, v.number(0.002, 2), "Seconds that a card blocks the beam.")
    spin_up: float | None = key(
        None,
        v.number(0.001, 1),
        "Seconds that the motor loses in getting up to speed. With no current limit, this is its time constant.",
    )
    brake_time: float | None = key(
        None, v.number(0.001, 1), "The motor's time constant when braked, in seconds."
    )
    coast_time: float | None = key(None, v.number(0, 1), "Seconds from full speed to rest, with no brake.")
    ramp: float | None = key(
        None,
        v.number(0, 0.96),
        "The driver limits the motor's current until it reaches this share of full speed.",
    )
    spread: float | None = key(
        None,
        v.number(0, 1),
        "How much `break_time` differs from card to card: its standard deviation, as a share of it.",
    )
    delay: float | None = key(None, v.number(0, 0.1), "Seconds before the motor feels a change of its pins.")
    speed: float = key(
        1.0,
        v.number(0.2, 1),
        "The `motor.speed` at which the timings were measured.",
    )


class Serial(Record):
    port: str | None = key(
        None, v.text, "The port to take requests on, such as `/dev/serial0`. Unset: serial is off."
    )
    baud: int = key(
        115200, v.number(300, 4000000, whole=True), "Its speed. It has 8 data bits, no parity and 1 stop bit."
    )


class Mqtt(Record):
    host: str | None = key(None, v.host, "The broker's name or address. Unset: MQTT is off.")
    port: int = key(1883, v.number(1, 65535, whole=True), "The broker's port. For TLS, it is usually 8883.")
    username: str | None = key(None, v.text, "The user name to log in with.")
    password: str | None = key(None, v.secret, "The password to log in with. No command prints it.")
    password_file: Path | None = key(None, v.path, "A file that holds the password instead.")
    tls: bool = key(False, v.flag, "Encrypt, and check the broker's certificate and name.")
    ca_file: Path | None = key(
        None,
        v.path,
        "The certificate of an authority to trust instead of the system's. Setting it turns `tls` on.",
    )
    topic: str | None = key(None, v.topic, "Replaces the prefix `launcher/NAME`.")
    discovery: bool = key(True, v.flag, "Announce the launcher to Home Assistant.")
    discovery_prefix: str = key("homeassistant", v.topic, "Home Assistant's discovery prefix.")
    client_id: str | None = key(
        None,
        v.text,
        "The client id, which no other client of the broker may have. Unset: one that differs for each launcher.",
    )


class Safety(Record):
    remote: str = key(
        "allow",
        v.one_of("allow", "button"),
        "With `button`, no program can throw cards until a person presses. With `allow`, it can.",
    )
    max_run: float = key(CORE.max_run, v.number(1, 300), "The longest launch, in seconds.")
    duty_run: float = key(
        CORE.duty_run,
        v.number(1, 3600),
        "The motor must cool once it has run this many seconds within `safety.duty_window`.",
    )
    duty_window: float = key(
        CORE.duty_window, v.number(2, 3600), "The seconds over which the motor's running time is added up."
    )


class SimSection(Record):
    speed: float = key(10.0, v.number(1, 300), "How many cards a second the simulated mechanism throws.")
    shadow: float = key(
        0.55, v.number(0.05, 1), "The share of the time from card to card for which the beam is blocked."
    )
    coast: float = key(0.05, v.number(0.01, 2), "Seconds from full speed to rest with no brake.")
    spread: float = key(0.04, v.number(0, 0.5), "How much the cards' speeds and shadows differ, as a share.")
    spin_up: float = key(0.05, v.number(0.001, 1), "The motor's time constant while driven, in seconds.")
    braking: float = key(0.035, v.number(0.001, 1), "The motor's time constant while braked, in seconds.")
    reverse_grip: float = key(
        1.0, v.number(0, 1), "How far the next card follows a reversing roller: 1 is all the way."
    )
    chatter: float = key(0.001, v.number(0, 0.02), "Seconds for which the sensor chatters after each edge.")
    misses: float = key(0.0, v.number(0, 0.9), "The share of the roller's turns that pick up no card.")
    pickup: float = key(
        0.0, v.number(0, 1), "How much early or late the roller may catch a card, as a share of a turn."
    )
    slip: float = key(
        0.0, v.number(0, 1), "How unevenly cards slip. Their speeds are log-normal, with this sigma."
    )
    light_stack: float = key(
        0.0, v.number(0, 0.9), "Cards slow down as the stack gets lighter. The last is slower by this share."
    )
    pairs: float = key(0.0, v.number(0, 1), "The share of cards that take a second one along.")
    current_limit: float = key(
        1.0, v.number(0.01, 1), "The driver's current limit, as a share of the stall current."
    )
    enter_delay: float = key(0.0, v.number(0, 0.02), "Seconds that the sensor takes to see a card come.")
    leave_delay: float = key(0.0, v.number(0, 0.02), "Seconds that the sensor takes to see a card go.")
    cards: int = key(
        112, v.number(0, 10**6, whole=True), "Cards in the simulated hopper at start and after `sim reload`."
    )


class Config(Record):
    version: int = key(FORMAT, v.number(1, 10**6, whole=True), "The version of this file's format.")
    name: str = key("launcher", v.name, "Names this launcher in MQTT topics and in Home Assistant.")
    state_dir: Path | None = key(
        None,
        v.path,
        "Where the daemon keeps its records. "
        "Unset: `/var/lib/launcher` for the service, and otherwise `~/.local/state/launcher`.",
    )
    socket: Path | None = key(
        None,
        v.path,
        "The local socket's path. Unset: `launcher.sock`, in `/run/launcher` for the service, "
        "and otherwise in `$XDG_RUNTIME_DIR/launcher` or, failing that, in `state_dir`.",
    )
    gpio: Gpio = field(default_factory=Gpio)
    button: Button = field(default_factory=Button)
    motor: MotorPins = field(default_factory=MotorPins)
    counter: CounterPin = field(default_factory=CounterPin)
    lid: Lid = field(default_factory=Lid)
    led: Led = field(default_factory=Led)
    buzzer: Buzzer = field(default_factory=Buzzer)
    sound: Speaker = field(default_factory=Speaker)
    odds: OddsTable = field(default_factory=OddsTable)
    timing: Timing = field(default_factory=Timing)
    serial: Serial = field(default_factory=Serial)
    mqtt: Mqtt = field(default_factory=Mqtt)
    safety: Safety = field(default_factory=Safety)
    sim: SimSection = field(default_factory=SimSection)

    @property
    def topic(self) -> str:
        return self.mqtt.topic or f"launcher/{self.name}"

    def pins(self) -> dict[str, int]:
        return {
            name: value
            for name, spec, value in walk(self)
            if spec.metadata["read"] in (v.pin, v.pin_or_false) and value is not None
        }

    @property
    def _speed_has_changed(self) -> bool:
        return bool(self.timing.break_time) and self.timing.speed != self.motor.speed

    def _timing_warnings(self) -> list[str]:
        timing, speed, timed = self.timing, self.motor.speed, self.counter.pin is None
        if not timing.card_time and timing.speed not in (1, speed):
            return ["timing.speed does not slow the motor. Put speed under [motor]."]
        if timed and not timing.card_time:
            return ["With no sensor and no timing.card_time, launches are a guess. Run launcher setup."]
        if timed and timing.speed != speed:
            changed = f"motor.speed is {speed:g}, but [timing] was measured at {timing.speed:g}"
            return [f"{changed}, so launches are a guess. Run launcher setup."]
        return []

    def warnings(self) -> list[str]:
        return self._timing_warnings() + self.pin_warnings()

    def pin_warnings(self) -> list[str]:
        return [
            f"{name} is on GPIO {pin}, which is pulled up at boot and may run the motor. Use GPIO 9 or above."
            for name, pin in self.pins().items()
            if name.startswith("motor.") and pin <= 8
        ]

    def settings(self) -> Settings:
        odds, timing, safety = self.odds, self.timing, self.safety
        profiles, profile = dict(PROFILES), odds.profile
        if odds.weights:
            profile = "custom"
            profiles[profile] = Odds(odds.weights)
        if odds.max_blanks is not None:
            profiles[profile] = replace(profiles[profile], max_blanks=odds.max_blanks)
        return Settings(
            h_bridge=self.motor.backward is not None,
            speed=self.motor.speed,
            counted=self.counter.pin is not None,
            blocked=self.counter.blocked,
            patience=timing.patience,
            calibrated_speed=timing.speed if self._speed_has_changed else 0.0,
            card_time=(timing.card_time or 0.0) * timing.speed / self.motor.speed,
            break_time=timing.break_time or 0.0,
            coast_time=timing.coast_time or 0.0,
            spin_up=timing.spin_up or 0.0,
            brake_time=timing.brake_time or 0.0,
            ramp=timing.ramp or 0.0,
            delay=timing.delay or 0.0,
            spread=timing.spread or 0.0,
            max_run=safety.max_run,
            duty_run=safety.duty_run,
            duty_window=safety.duty_window,
            remote_needs_press=safety.remote == "button",
            profiles=profiles,
            profile=profile,
            odds_table=json.dumps(asdict(odds), sort_keys=True),
            volume=self.sound.volume,
            mode=Mode(self.button.mode),
            suspense=self.button.suspense,
            hand=self.button.hand,
            has_lid=self.lid.pin is not None,
        )


def walk(section: Any, prefix: str = "") -> Iterator[tuple[str, Field[Any], Any]]:
    """Every key's dotted name, declaration and value."""
    for spec in fields(section):
        value = getattr(section, spec.name)
        if is_dataclass(value):
            yield from walk(value, f"{prefix}{spec.name}.")
        else:
            yield prefix + spec.name, spec, value
