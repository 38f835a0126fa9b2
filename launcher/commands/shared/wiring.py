"""Which of a config's pins the launcher drives, and the one pin that no config names."""

from launcher.config import Config

SHUTDOWN_PIN = 3  # the only one that also starts a Pi again


def output_pins(config: Config) -> dict[str, int]:
    """By config key."""
    return {key: pin for key, pin in config.pins().items() if key.startswith(("motor.", "buzzer.", "led."))}
