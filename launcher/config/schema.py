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
        "`auto` (gpiod), `gpiod`, `lgpio`, `rpigpio`, `mock`, or the entry-point name of any gpiozero pin factory.",
    )
    chip: int | None = key(None, v.chip, "The N of `/dev/gpiochipN`. Unset: found by its label.")


class Button(Record):
    pin: int = key(17, v.pin, "The button's pin. Its pull-up is on.")
    pressed: str = key(
        "low", v.one_of("low", "high"), "The level while pressed: `low` for a button to ground."
    )
    mode: str = key(
        CORE.mode.value,
        v.one_of(*Mode),
        "`plain`: a press draws at once. `game`: it winds up, and a hold deals a hand from a fresh deck.",
    )
    suspense: float = key(CORE.suspense, v.number(0, 3), "In game mode, the longest wind-up: 0 to 3 seconds.")
    hand: int = key(
        CORE.hand, v.number(1, MAX_CARDS, whole=True), "In game mode, the cards that a hold deals."
    )


class MotorPins(Record):
    forward: int = key(23, v.pin, "The pin that runs the motor forward, to throw cards.")
    backward: int | None = key(
        24,
        v.pin_or_false,
        "The H-bridge's other input. `false` for one transistor, which can't brake or reverse.",
    )
    enable: int | None = key(
        None, v.pin_or_false, "The driver's enable pin. It is high while the motor is driven or braked."
    )
    standby: int | None = key(
        None, v.pin_or_false, "The driver's standby or sleep pin. It is high at the same times."
    )
    speed: float = key(
        CORE.speed,
        v.number(0.2, 1),
        "The share of time that the motor is driven, 0.2 to 1. See [the cost](counting.md#a-lower-speed).",
    )


class CounterPin(Record):
    pin: int | None = key(
        27,
        v.pin_or_false,
        "The card sensor's pin. Its pull-up is on. `false` for [timed launches](counting.md#timed-launches).",
    )
    blocked: str = key("low", v.one_of("low", "high"), "The level while a card is in the beam.")


class Lid(Record):
    pin: int | None = key(
        None,
        v.pin_or_false,
        "The lid switch's pin. Its pull-up is on. Unset: an open lid does not stop the motor.",
    )
    closed: str = key(
        "low",
        v.one_of("low", "high"),
        "The level while closed. Only with `low` does a broken wire read as open.",
    )


class Led(Record):
    pin: int | None = key(None, v.pin_or_false, "The pin of an LED that lights when it is high.")


class Buzzer(Record):
    pin: int | None = key(None, v.pin_or_false, "The pin of an active buzzer that sounds when it is high.")


class Speaker(Record):
    pack: Path | None = key(
        None,
        v.path,
        "A folder of [your own sounds](sounds.md#your-own-sounds). Unset: the one that the table page fills.",
    )
    device: str | None = key(
        None,
        v.text,
        "An ALSA device, as `aplay -L` lists them. Unset: the one USB speaker, or else the system's.",
    )
    volume: int = key(100, v.number(0, 100, whole=True), "From 0 to 100. 0 is silent, the buzzer too.")
    voice: bool = key(True, v.flag, "Spoken lines on the speaker.")


class OddsTable(Record):
    profile: str = key("classic", v.one_of(*PROFILES), "`classic`, `gentle` or `wild`.")
    weights: dict[int, float] | None = key(
        None,
        v.weights,
        "Your own odds, named `custom`: a weight for each number of cards, such as `{ 0 = 6, 1 = 2, 5 = 1 }`.",
    )
    max_blanks: int | None = key(
        None,
        v.number(0, 1000, whole=True),
        "The most blanks in a row. Unset: the profile's limit, or none with your own weights.",
    )
    seed: int | None = key(None, v.number(-(2**63), 2**63, whole=True), "Makes the draws repeatable.")


class Timing(Record):
    patience: float = key(
        CORE.patience,
        v.number(0.05, 1.4),
        "Seconds without a change in the beam before the motor stops to retry.",
    )
    card_time: float | None = key(None, v.number(0.005, 2), "Seconds from one card to the next.")
    break_time: float | None = key(None, v.number(0.002, 2), "Seconds that a card blocks the beam.")
    spin_up: float | None = key(
        None, v.number(0.001, 1), "Seconds that a start loses: with no current limit, the time constant."
    )
    brake_time: float | None = key(
        None, v.number(0.001, 1), "The motor's time constant when braked, in seconds."
    )
    coast_time: float | None = key(None, v.number(0, 1), "Seconds from full speed to rest, with no brake.")
    ramp: float | None = key(
        None, v.number(0, 0.96), "The share of full speed that a current limit lasts to."
    )
    spread: float | None = key(
        None, v.number(0, 1), "How much shadows differ: a standard deviation, as a share."
    )
    delay: float | None = key(
        None, v.number(0, 0.1), "Seconds from a change of the motor's pins to its effect."
    )
    speed: float = key(
        1.0,
        v.number(0.2, 1),
        "The `motor.speed` at which the timings were measured.",
    )


class Serial(Record):
    port: str | None = key(None, v.text, "Such as `/dev/serial0`. Unset: serial is off.")
    baud: int = key(115200, v.number(300, 4000000, whole=True), "8 data bits, no parity, 1 stop bit.")


class Mqtt(Record):
    host: str | None = key(None, v.host, "The broker. Unset: MQTT is off.")
    port: int = key(1883, v.number(1, 65535, whole=True), "Brokers usually take TLS on 8883.")
    username: str | None = key(None, v.text, "The login's name.")
    password: str | None = key(None, v.secret, "The login's password. Never printed.")
    password_file: Path | None = key(None, v.path, "A file that holds the password instead.")
    tls: bool = key(False, v.flag, "Encrypt, and check the broker's certificate and name.")
    ca_file: Path | None = key(
        None, v.path, "The authority to trust instead of the system's. Turns `tls` on."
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
        "allow", v.one_of("allow", "button"), "`button`: every `hit` or `deal` waits for a person's press."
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
    speed: float = key(10.0, v.number(1, 300), "Cards a second of the mechanism behind `--sim`.")
    shadow: float = key(
        0.55, v.number(0.05, 1), "The share of the time from card to card for which the beam is blocked."
    )
    coast: float = key(0.05, v.number(0.01, 2), "Seconds from full speed to rest with no brake.")
    spread: float = key(0.04, v.number(0, 0.5), "The share by which each card's speed and shadow differ.")
    spin_up: float = key(0.05, v.number(0.001, 1), "The motor's time constant while driven, in seconds.")
    braking: float = key(0.035, v.number(0.001, 1), "The motor's time constant while braked, in seconds.")
    reverse_grip: float = key(
        1.0, v.number(0, 1), "The share of the roller's reverse that the next card follows."
    )
    chatter: float = key(0.001, v.number(0, 0.02), "Seconds for which the sensor chatters after each edge.")
    misses: float = key(0.0, v.number(0, 0.9), "The share of the roller's turns that pick up no card.")
    pickup: float = key(0.0, v.number(0, 1), "The share of a turn by which the pick-up point moves.")
    slip: float = key(0.0, v.number(0, 1), "The sigma of each card's log-normal speed.")
    light_stack: float = key(0.0, v.number(0, 0.9), "The share of the speed that the last card has lost.")
    pairs: float = key(0.0, v.number(0, 1), "The share of cards that take a second one along.")
    current_limit: float = key(1.0, v.number(0.01, 1), "The driver's limit, as a share of the stall current.")
    enter_delay: float = key(0.0, v.number(0, 0.02), "Seconds that the sensor takes to see a card come.")
    leave_delay: float = key(0.0, v.number(0, 0.02), "Seconds that the sensor takes to see a card go.")
    cards: int = key(
        112, v.number(0, 10**6, whole=True), "Cards in the simulated hopper at start and after `sim reload`."
    )


class Config(Record):
    version: int = key(FORMAT, v.number(1, 10**6, whole=True), "The format of this file.")
    name: str = key("launcher", v.name, "Names this launcher in MQTT topics and in Home Assistant.")
    state_dir: Path | None = key(
        None,
        v.path,
        "The state folder, for the journal and traces. Unset: systemd's, else `~/.local/state/launcher`.",
    )
    socket: Path | None = key(
        None,
        v.path,
        "The local socket. Unset: `launcher.sock` in systemd's runtime directory, "
        "else in `$XDG_RUNTIME_DIR/launcher`, else in the state folder.",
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
