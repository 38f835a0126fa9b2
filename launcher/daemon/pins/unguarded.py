"""The motor without a guard, for mock pins."""

from collections import deque

from launcher.config.schema import MotorPins
from launcher.daemon.core.messages import Drive
from launcher.daemon.core.pin_changes import Driven
from launcher.daemon.pins.backends import Factory
from launcher.daemon.pins.bridge import Bridge


class Unguarded:
    """Stands in for the guard when the pins are mocks that die with this process."""

    alive = obeyed = True

    def __init__(self, factory: Factory, pins: MotorPins) -> None:
        self.changes: deque[Driven] = deque()
        self._bridge = Bridge(factory, pins, self.changes.append)

    @property
    def deadline(self) -> float:
        return self._bridge.deadline

    def drive(self, drive: Drive) -> None:
        self._bridge.set(drive.motor, drive.speed)
        self.tick()

    def tick(self) -> None:
        self._bridge.tick()

    def close(self) -> None:
        self._bridge.off()
