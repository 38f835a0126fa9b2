"""The doctor's look at the pins. It claims the three inputs for a moment, and never an output."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from launcher.commands.doctor.findings import Finding, Severity
from launcher.config import Config
from launcher.config.schema import Gpio
from launcher.daemon.core.pin_changes import Sensor
from launcher.daemon.pins import PinError, PinPermissionError
from launcher.daemon.pins.backends import Factory, open_factory
from launcher.daemon.pins.sensors import MOST_EDGES, Sensors, sensor_pins

ON_KERNEL_CHIP = ("auto", "gpiod", "lgpio")
OUR_NAMES = ("card-launcher", "lg")  # as which gpiod and lgpio hold our lines
SETTLING = 0.05  # for a pull-up to charge a long wire
WATCHING = 0.25
AT_REST: dict[Sensor, str] = {"button": "released", "beam": "clear", "lid": "closed"}
WHEN_ACTIVE: dict[Sensor, tuple[Severity, str, str]] = {
    "button": ("fail", "pressed", "If nobody is pressing it, check its wires and button.pressed."),
    "beam": (
        "warn",
        "blocked",
        "A card may rest there between launches. If none does, check the sensor's aim and power, and counter.blocked.",
    ),
    "lid": ("warn", "open", "Close it. If it is closed, check the switch's wires and lid.closed."),
}


def chip_and_lines(config: Config, *, daemon_runs: bool) -> Iterator[Finding]:
    """Asks the kernel, and claims nothing."""
    gpio = config.gpio
    try:
        if gpio.backend not in ("auto", "gpiod"):
            yield _backend(gpio)
        if gpio.backend not in ON_KERNEL_CHIP:
            return
        from launcher.daemon.pins.chips import find_chip, holder, in_use

        path = find_chip(gpio.chip)
    except ImportError:
        yield Finding("chip", "fail", "GPIO needs Linux and the gpiod package.", "Elsewhere, add --sim.")
        return
    except PinError as problem:
        yield Finding.of(
            "permissions" if isinstance(problem, PinPermissionError) else "chip", "fail", problem
        )
        return
    yield Finding("chip", "ok", f"The header is on {path}.")
    yield Finding("permissions", "ok", f"You may use {path}.")
    troubles = []
    for key, pin in config.pins().items():
        try:
            user = holder(path, pin)
        except (OSError, ValueError):
            troubles.append(
                Finding("pins", "fail", f"{key}: {path} has no line {pin}.", "Check that pin, and gpio.chip.")
            )
            continue
        if user and not (daemon_runs and user in OUR_NAMES):
            taken = in_use(pin, user)
            troubles.append(Finding("pins", "fail", f"{key}: {taken.cause}", taken.cure))
    yield from troubles
    if not troubles:
        pins = ", ".join(map(str, sorted(config.pins().values())))
        yield Finding("pins", "ok", f"No other program has GPIO {pins}.")


def _backend(gpio: Gpio) -> Finding:
    open_factory(gpio).close()
    if gpio.backend == "mock":
        return Finding("backend", "warn", "Mock pins reach no motor.", "Remove gpio.backend from the config.")
    return Finding("backend", "ok", f"The {gpio.backend} back end starts.")


def sensors_at_rest(factory: Factory, config: Config) -> list[Finding]:
    """Closes the factory. A blocked beam never fails: cards do rest there."""
    try:
        sensors = Sensors(factory, config, time.monotonic, lambda: None)
        time.sleep(SETTLING)
        settled = time.monotonic()
        time.sleep(WATCHING)
        edges = list(islice(iter(sensors.take, None), MOST_EDGES))
    finally:
        factory.close()
    levels = sensors.levels | {edge.sensor: edge.active for edge in edges}
    changes = Counter(edge.sensor for edge in edges if edge.at >= settled)
    found = []
    for sensor, (_, pin, _) in sensor_pins(config).items():
        name = f"The {sensor} (GPIO {pin})"
        if changes[sensor] > 1:
            cure = "If nobody touched it, look for a loose wire or a missing ground, and shade the sensor."
            found.append(Finding(sensor, "fail", f"{name} changed {changes[sensor]} times at rest.", cure))
        elif levels[sensor]:
            severity, state, cure = WHEN_ACTIVE[sensor]
            found.append(Finding(sensor, severity, f"{name} reads {state}.", cure))
        else:
            found.append(Finding(sensor, "ok", f"{name} reads {AT_REST[sensor]}."))
    if config.counter.pin is None:
        message = "There is no card sensor, so launches are timed and their counts are estimates."
        found.append(Finding("beam", "warn", message, "Once the sensor works, run: launcher setup"))
    return found
