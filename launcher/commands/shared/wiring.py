"""Which of a config's pins the launcher drives."""

from launcher.config import Config


def output_pins(config: Config) -> dict[str, int]:
    """By config key."""
    return {key: pin for key, pin in config.pins().items() if key.startswith(("motor.", "buzzer.", "led."))}
