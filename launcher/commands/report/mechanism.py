"""A launcher's mechanism, as a config for the simulator."""

from dataclasses import asdict, fields
from math import sqrt

import tomlkit

from launcher.config import Config
from launcher.config.schema import SimSection, walk
from launcher.config.settings import Settings
from launcher.daemon.core.counting.learned import Learned

# Those that shape a launch. None of them holds text that a person chose, or reaches beyond the simulator.
SECTIONS = ("button", "motor", "counter", "lid", "led", "buzzer", "odds", "timing", "safety")
SLOWEST_SPIN_UP = 0.11
# The simulator draws each card's speed and shadow evenly from within its spread. This is the sigma of the two.
SIGMA_OF_SPREAD = sqrt(2 / 3)


def sim_toml(config: Config, learned: Learned | None) -> str:
    values, source = _mechanism(config.settings(), learned)
    document = tomlkit.document()
    document.add(tomlkit.comment("This launcher, simulated: launcher run --sim --config sim.toml"))
    document.add(tomlkit.comment(source))
    sim, readers = {}, {spec.name: spec.metadata["read"] for spec in fields(SimSection)}
    for key, value in values.items():
        try:
            sim[key] = readers[key](round(value, 4))
        except ValueError as expected:
            document.add(
                tomlkit.comment(f"{key} came out as {value:.4g}, but the simulator needs {expected}.")
            )
    for section in SECTIONS:
        defaults = {name: value for name, _, value in walk(getattr(Config(), section))}
        changed = {
            name: value for name, _, value in walk(getattr(config, section)) if value != defaults[name]
        }
        if changed:
            document.add(section, tomlkit.item({name: _as_toml(value) for name, value in changed.items()}))
    document.add("sim", tomlkit.item(sim))
    return tomlkit.dumps(document)


def _mechanism(settings: Settings, learned: Learned | None) -> tuple[dict[str, float], str]:
    """Keys of [sim], and where they come from."""
    if learned and learned.basis == settings.basis(settings.speed):
        figures, spread = learned.figures._asdict(), learned.shadow_spread.share
        figures["pairs"] = learned.pairs.share * learned.pairs.often
        source = "[sim] is from what it has learned."
    else:
        figures, spread = settings.timing(settings.speed), settings.spread
        source = "It has learned nothing with this config, so [sim] has only its calibration, if any."
    pitch = figures.get("pitch", 0)
    values = {
        "speed": pitch and 1 / pitch,
        "shadow": pitch and figures.get("shadow", 0) / pitch,
        "coast": figures.get("coast_time", 0),
        "spin_up": figures.get("spin_up", 0),
        "braking": settings.h_bridge and figures.get("brake_time", 0),
        "pairs": figures.get("pairs", 0),
        "spread": spread / SIGMA_OF_SPREAD,
    }
    values = {key: value for key, value in values.items() if value}
    if settings.speed < 1 and pitch:
        values |= _at_full_power(asdict(SimSection()) | values, settings)
        source += f" It holds best at motor.speed {settings.speed:g}."
    return values, source + " A braked roller tells little of coast." * settings.h_bridge


def _at_full_power(pulsed: dict[str, float], settings: Settings) -> dict[str, float]:
    """The figures of a motor that moves like `pulsed` once the simulator has pulsed it.

    This inverts the motor's equation, averaged over a pulse. An H-bridge brakes between pulses.
    """
    on, off = settings.speed, 1 - settings.speed
    brake = off / pulsed["braking"] if settings.h_bridge else 0.0
    drive = max(1 / pulsed["spin_up"] - brake, on / SLOWEST_SPIN_UP)
    share = drive / (drive + brake + off / pulsed["coast"])  # of full speed
    return {"speed": pulsed["speed"] / share, "coast": pulsed["coast"] / share, "spin_up": on / drive}


def _as_toml(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): each for key, each in value.items()}
    return False if value is None else value
