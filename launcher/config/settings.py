"""What the controller needs to know about the build. The config schema explains each value."""

from dataclasses import field

from launcher.common.record import Record
from launcher.config.odds import PROFILES, Odds
from launcher.protocol.codes import Mode


class Settings(Record):
    h_bridge: bool = True
    speed: float = 1.0
    counted: bool = True  # there is a sensor
    blocked: str = "low"  # the sensor's level while a card is in the beam
    patience: float = 0.6
    # What calibration found; 0 for what it did not.
    calibrated_speed: float = 0.0  # 0 if that was `speed`
    card_time: float = 0.0  # scaled to `speed`
    break_time: float = 0.0
    coast_time: float = 0.0
    spin_up: float = 0.0
    brake_time: float = 0.0
    ramp: float = 0.0
    delay: float = 0.0
    spread: float = 0.0
    max_run: float = 60.0
    duty_run: float = 60.0
    duty_window: float = 120.0
    remote_needs_press: bool = False
    profiles: dict[str, Odds] = field(default_factory=PROFILES.copy)
    profile: str = "classic"
    odds_table: str = ""  # all of the config's [odds], to tell when it has changed
    volume: int = 100
    mode: Mode = Mode.PLAIN
    suspense: float = 1.5
    hand: int = 7
    has_lid: bool = False  # there is a lid switch

    def timing(self, speed: float) -> dict[str, float]:
        """The calibration's figures that hold at this speed, by their names in `Figures`."""
        calibrated = self.calibrated_speed or self.speed
        if speed != calibrated:
            return {"pitch": self.card_time} if self.card_time and speed == self.speed else {}
        figures = {
            "pitch": self.card_time * self.speed / calibrated,
            "shadow": self.card_time and self.break_time,
            "spin_up": self.spin_up,
            "brake_time": self.h_bridge and self.brake_time,
            "coast_time": self.coast_time,
            "ramp": self.ramp,
            "delay": self.delay,
        }
        return {name: value for name, value in figures.items() if value}

    def basis(self, speed: float) -> str:
        """The settings that learning at this speed rests on."""
        timing = " ".join(f"{name}={value:g}" for name, value in self.timing(speed).items())
        return f"h_bridge={self.h_bridge} blocked={self.blocked} speed={speed:g} {timing}".strip().lower()
