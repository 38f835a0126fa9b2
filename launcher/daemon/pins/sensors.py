"""The button, the beam and the lid, as a queue of timestamped edges.

Edge events can't be trusted alone. The kernel reports a short spike as a repeat of the present level,
and some chips lose an edge. So repeats are dropped, and the beam's and the lid's levels are read again.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

from launcher.config import Config
from launcher.daemon.core.pin_changes import Edge, Sensor
from launcher.daemon.pins.backends import Factory, opening_pin

MOST_EDGES = 8192
READ_EVERY = 0.005  # during a launch
LATEST_STAMP = 0.012  # some pin factories stamp an event when they deliver it
# The pauses between reads of a level that no event has announced. The first reads tell it from a spike.
# The others give a late event time to arrive; the lid's must leave it time to stop the motor in 20 ms.
# They are counted, not timed, as a pause of the whole process holds up the events too.
SPIKE_PAUSES = (0.0007, 0.0007)
PAUSES: dict[Sensor, tuple[float, ...]] = {
    "lid": (*SPIKE_PAUSES, 0.005, 0.005),
    "beam": (*SPIKE_PAUSES, *[0.005] * 6),
}


def sensor_pins(config: Config) -> dict[Sensor, tuple[str, int, bool]]:
    """Each connected sensor's config key, its pin, and the level at which it is active."""
    pins: dict[Sensor, tuple[str, int | None, bool]] = {
        "button": ("button.pin", config.button.pin, config.button.pressed == "high"),
        "beam": ("counter.pin", config.counter.pin, config.counter.blocked == "high"),
        "lid": ("lid.pin", config.lid.pin, config.lid.closed == "low"),
    }
    return {sensor: (key, pin, high) for sensor, (key, pin, high) in pins.items() if pin is not None}


class Stamps:
    """Turns one pin's opaque ticks into our clock's time, keeping the spacing of close edges exact."""

    def __init__(self, factory: Factory, clock: Callable[[], float]) -> None:
        self._factory = factory
        self._clock = clock
        self._ticks: Any = None
        self._at = self._seen = -inf

    def time_of(self, ticks: Any) -> float:
        now, at = self._clock(), inf
        if now - self._seen < 1:
            at = self._at + self._factory.ticks_diff(ticks, self._ticks)
        if not self._at <= at <= now + 0.1:
            age = self._factory.ticks_diff(self._factory.ticks(), ticks)
            # Some factories stamp edges from another clock than their ticks().
            at = max(self._at, now - age if 0 <= age < 3600 else now)
        self._ticks, self._at, self._seen = ticks, at, now
        return at


@dataclass
class Mismatch:
    """A pin's level differs from its last edge. That edge's event is lost, or still on its way."""

    since: float
    next_read: float = inf
    reads: int = 0

    @property
    def lasted(self) -> bool:
        """It was no spike."""
        return self.reads > len(SPIKE_PAUSES)


class InputPin:
    """One sensor's pin. Events come on the factory's thread, and reads on the loop's."""

    def __init__(self, sensor: Sensor, active_high: bool, stamps: Stamps, wake: Callable[[], None]) -> None:
        self.edges: deque[Edge] = deque()
        self.mismatch: Mismatch | None = None
        self._sensor = sensor
        self._active_high = active_high
        self._stamps = stamps
        self._wake = wake
        self._lock = threading.Lock()
        self._active: bool | None = None  # by the last edge in the queue
        self._missed_at = -inf
        self._overflowed = False

    def open(self, factory: Factory, number: int) -> bool:
        """Return whether the sensor is active."""
        self._pin = factory.pin(number)
        self._pin.input_with_pull("up")
        self._pin.edges = "both"
        self._pin.when_changed = self._on_event
        active = self._read()
        with self._lock:
            if self._active is None:
                self._active = active
        return active

    def read_again(self, clock: Callable[[], float]) -> None:
        active, now = self._read(), clock()
        with self._lock:
            mismatch, pauses = self.mismatch, PAUSES[self._sensor]
            if active == self._active and not (mismatch and mismatch.lasted):
                self.mismatch = None
                return
            mismatch = self.mismatch = mismatch or Mismatch(now)
            if mismatch.reads < len(pauses):
                mismatch.next_read = now + pauses[mismatch.reads]
                mismatch.reads += 1
                return
            self._queue_missed(mismatch.since)
            if active != self._active:  # it has changed back, and that had no event either
                self.mismatch = Mismatch(now, now + pauses[0], reads=1)

    def _read(self) -> bool:
        return bool(self._pin.state) == self._active_high

    def _on_event(self, ticks: Any, level: Any) -> None:
        active, at = bool(level) == self._active_high, self._stamps.time_of(ticks)
        with self._lock:
            if at < self._missed_at:  # a read has overtaken it
                return
            if len(self.edges) >= MOST_EDGES:
                self._overflowed = True
                return
            # Events keep their order. So one from after a mismatch began proves that an earlier one was lost.
            mismatch_since = self.mismatch.since if self.mismatch and self.mismatch.lasted else inf
            if active == self._active:
                if at <= mismatch_since:
                    return
                self._queue_missed(mismatch_since)
            elif at > mismatch_since + LATEST_STAMP:  # the level went there and back unannounced
                self._queue_missed(mismatch_since)
                self._queue_missed((mismatch_since + at) / 2)
            self.edges.append(Edge(self._sensor, active, at, missed=self._overflowed))
            self._active, self.mismatch, self._overflowed = active, None, False
        self._wake()

    def _queue_missed(self, at: float) -> None:
        self._active, self._missed_at, self.mismatch = not self._active, at, None
        self.edges.append(Edge(self._sensor, self._active, at, missed=True))


class Sensors:
    """The three inputs. `take` gives every change, never a level twice in a row, and `levels` follows it."""

    def __init__(
        self, factory: Factory, config: Config, clock: Callable[[], float], wake: Callable[[], None]
    ) -> None:
        self.levels: dict[Sensor, bool] = {"beam": False, "lid": False}
        self.next_read = -inf
        self._followed_up_at = -inf
        self._clock = clock
        pins: dict[Sensor, InputPin] = {}
        for sensor, (key, number, active_high) in sensor_pins(config).items():
            pins[sensor] = InputPin(sensor, active_high, Stamps(factory, clock), wake)
            with opening_pin(key, number):
                self.levels[sensor] = pins[sensor].open(factory, number)
        # The button is never read again: only a real edge may start a launch.
        self._button = pins["button"]
        self._checked = [pins[sensor] for sensor in PAUSES if sensor in pins]
        self._checked_edges = [pin.edges for pin in self._checked]

    @property
    def has_edges(self) -> bool:
        """Of the lid or the beam."""
        return any(self._checked_edges)

    @property
    def has_button_edges(self) -> bool:
        return bool(self._button.edges)

    def take(self) -> Edge | None:
        """The lid's come first and the button's last, so a storm on one pin can't delay a stop."""
        for pin in (*self._checked, self._button):
            if pin.edges:
                edge = pin.edges.popleft()
                self.levels[edge.sensor] = edge.active
                return edge
        return None

    @property
    def deadline(self) -> float:
        """When `tick` is due. It is inf unless an edge is known to be late or lost."""
        deadline = inf
        for pin in self._checked:
            if mismatch := pin.mismatch:
                deadline = min(deadline, mismatch.next_read)
        return deadline

    def read_again(self, now: float, *, at_once: bool = False) -> None:
        """Look for a level that no edge has announced, if `next_read` has come or `at_once` is set."""
        # Never just after a follow-up, or a new mismatch could follow each one without a break.
        if now >= self._followed_up_at + READ_EVERY and (at_once or now >= self.next_read):
            self.next_read = now + READ_EVERY
            for pin in self._checked:
                if not pin.mismatch:
                    pin.read_again(self._clock)

    def tick(self, now: float) -> None:
        """Follow up what `read_again` found. If no event comes, a `missed` edge goes into the queue."""
        for pin in self._checked:
            if (mismatch := pin.mismatch) and now >= mismatch.next_read:
                self._followed_up_at, self.next_read = now, now + READ_EVERY
                pin.read_again(self._clock)
