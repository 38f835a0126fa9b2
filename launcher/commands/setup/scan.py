"""Watches the free pins, as inputs only, for the one that a maker is working."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress

from launcher.commands.shared.bench.hardware import Bench
from launcher.daemon.pins import PinError
from launcher.daemon.pins.backends import Pin, opening_pin

HEADER_PINS = range(2, 28)  # 0 and 1 belong to a HAT's EEPROM

READ_EVERY = 0.004
STEADY_READS = 5  # so many in a row make a level real: a hand is slower than bounce
QUIET_TIME = 0.5
LONGEST_WATCH = 30


class Scan:
    """A watch on all the free pins.

    Pulls every pin up, as the daemon will. So `spare` must hold all that a pull-up could switch on.
    """

    def __init__(self, bench: Bench, spare: Collection[int]) -> None:
        self.busy: list[int] = []
        self._bench = bench
        self._pins: dict[int, Pin] = {}
        self._kept: dict[int, Pin] = {}
        for number in HEADER_PINS:
            if number in spare:
                continue
            try:
                with opening_pin("setup", number):
                    pin = bench.factory.pin(number)
                    pin.input_with_pull("up")
            except PinError:
                self.busy.append(number)
            else:
                self._pins[number] = pin
        bench.wait(READ_EVERY * STEADY_READS)  # a long wire takes a moment to charge
        self.rest = self._levels(self._pins)

    @property
    def free(self) -> Collection[int]:
        return self._pins.keys()

    def keep(self, number: int) -> None:
        """This pin is found, and no longer a candidate."""
        self._kept[number] = self._pins.pop(number)

    def level(self, number: int) -> bool:
        return bool((self._pins | self._kept)[number].state)

    def pulses(
        self, begin: Callable[[], None], gives_up: Callable[[], bool], only: int | None = None
    ) -> Counter[int]:
        """How often each pin left its level and came back. Ends when the maker has, or after LONGEST_WATCH.

        `begin` tells them to start. It comes after the levels at rest are read, as a hand can be quick.
        """
        bench = self._bench
        pins = self._pins if only is None else {only: self._kept[only]}
        self.rest = self._levels(pins)
        begin()
        believed, streak = dict(self.rest), dict.fromkeys(pins, 0)
        pulses: Counter[int] = Counter()
        ends, last = bench.now() + LONGEST_WATCH, bench.now()
        while bench.now() < ends and (pulses or not gives_up()):
            bench.wait(READ_EVERY)
            for number, level in self._levels(pins).items():
                streak[number] = streak[number] + 1 if level != believed[number] else 0
                if streak[number] == STEADY_READS:
                    believed[number], streak[number], last = level, 0, bench.now()
                    if level == self.rest[number]:
                        pulses[number] += 1
            if (
                pulses
                and bench.now() - last >= QUIET_TIME
                and all(believed[n] == self.rest[n] for n in pulses)
            ):
                break
        return pulses

    def close(self) -> None:
        """A Pi keeps a pull after its line is released, so the pins not found get their boot pulls back."""
        for number, pin in self._pins.items():
            with suppress(Exception):  # each back end has errors of its own, and there is no cure to offer
                pin.input_with_pull("up" if number <= 8 else "down")
                pin.close()
        self._pins = {}

    @staticmethod
    def _levels(pins: dict[int, Pin]) -> dict[int, bool]:
        return {number: bool(pin.state) for number, pin in pins.items()}
