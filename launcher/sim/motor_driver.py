"""The way to the motor's pins on a simulator, which has no guard."""

from collections import deque
from functools import partial
from math import inf

from launcher.config.schema import MotorPins
from launcher.daemon.core.messages import Drive
from launcher.daemon.core.pin_changes import Driven
from launcher.daemon.pins.bridge import Bridge
from launcher.sim.pins import SimFactory


class SimMotorDriver:
    """Commands and pulses reach the pins on the simulator's clock, so the loop has none to time."""

    alive = True
    deadline = inf

    def __init__(self, factory: SimFactory, pins: MotorPins) -> None:
        self.changes: deque[Driven] = deque()
        self._factory = factory
        self._bridge = Bridge(factory, pins, self.changes.append, factory.ticks)
        self._waiting = 0
        self._next_pulse = inf

    @property
    def obeyed(self) -> bool:
        return not self._waiting

    def drive(self, drive: Drive) -> None:
        self._waiting += 1
        self._factory.call_at(-inf, partial(self._obey, drive))

    def tick(self) -> None:
        self._bridge.tick()
        if self._next_pulse != self._bridge.deadline:
            self._next_pulse = self._bridge.deadline
            if self._next_pulse < inf:
                self._factory.call_at(self._next_pulse, self.tick)

    def close(self) -> None:
        self._bridge.off()

    def _obey(self, drive: Drive) -> None:
        self._waiting -= 1
        self._bridge.set(drive.motor, drive.speed)
        self.tick()
