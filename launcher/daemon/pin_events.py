"""`pin` events, for the channels that asked."""

from collections import defaultdict
from math import inf

from launcher.daemon.core.messages import Drive, Input, Output
from launcher.daemon.core.pin_changes import Edge
from launcher.daemon.exchange import Channel
from launcher.protocol.events import PinChanged, PinName
from launcher.protocol.requests import EventLevel

# For each pin. The fastest feed makes 60 edges a second, and one noisy pin must fit a serial line.
INTERVAL = 0.01
BURST = 20


class Throttle:
    """One channel's pin events. Of those that it can't take now, each pin's newest is kept."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._newest: dict[PinName, PinChanged] = {}
        self._next_at: defaultdict[PinName, float] = defaultdict(lambda: -inf)

    @property
    def deadline(self) -> float:
        if not self._newest or self._channel.backed_up:  # a channel that drains wakes the loop by itself
            return inf
        return min(self._next_at[pin] for pin in self._newest)

    def offer(self, change: PinChanged, now: float) -> None:
        if unsent := self._newest.get(change.pin):
            change = PinChanged(change.pin, change.value, change.at, unsent.skipped + 1)
        self._newest[change.pin] = change
        self.send_due(now)

    def send_due(self, now: float) -> None:
        for pin in list(self._newest):
            if now >= self._next_at[pin] and not self._channel.backed_up:
                self._next_at[pin] = max(self._next_at[pin], now - BURST * INTERVAL) + INTERVAL
                self._channel.send(self._newest.pop(pin))


class PinEvents:
    """An observer of the machine. It serves a channel for as long as that channel's `events` is `PINS`."""

    def __init__(self) -> None:
        self.throttles: dict[Channel, Throttle] = {}

    @property
    def deadline(self) -> float:
        return min(throttle.deadline for throttle in self.throttles.values()) if self.throttles else inf

    def tick(self, now: float) -> None:
        for channel, throttle in list(self.throttles.items()):
            if channel.events is EventLevel.PINS:
                throttle.send_due(now)
            else:
                del self.throttles[channel]

    def observe(self, now: float, given: Input, outputs: list[Output]) -> None:
        for channel, throttle in self.throttles.items():
            if channel.events is EventLevel.PINS:
                if isinstance(given, Edge):
                    throttle.offer(PinChanged(given.sensor, given.active, given.at), now)
                if outputs and isinstance(outputs[0], Drive):
                    throttle.offer(PinChanged("motor", outputs[0].motor.value, now), now)
