"""A gpiozero pin factory on the kernel's GPIO character device: kernel timestamps, no polling, no PWM."""

import errno
import os
import selectors
import threading
import time
from typing import Any

import gpiod
from gpiod.line import Bias, Direction, Edge, Value
from gpiozero.exc import PinInvalidFunction, PinSetInput
from gpiozero.pins.pi import PiFactory, PiPin

from launcher.daemon.pins.chips import CONSUMER, find_chip, holder, in_use

ANY_40_PIN_BOARD = 0xA02082  # every such header has the same pins, so the real revision is not needed
BIAS = {"up": Bias.PULL_UP, "down": Bias.PULL_DOWN, "floating": Bias.DISABLED}
EDGES = {"both": Edge.BOTH, "rising": Edge.RISING, "falling": Edge.FALLING, "none": Edge.NONE}
KERNEL_BUFFER = 1024  # the default, 16 edges, is 16 ms of motor noise


class GpiodFactory(PiFactory):  # type: ignore[misc]
    def __init__(self, chip: int | None = None) -> None:
        super().__init__()
        self.path = find_chip(chip)
        self.pin_class = GpiodPin
        self.lock = threading.RLock()  # a line must not be released while its edges are being read
        self._selector = selectors.EpollSelector()
        self._reader: threading.Thread | None = None

    def close(self) -> None:
        """Also ends the thread, so that this process can fork another guard."""
        super().close()
        if self._reader:
            stop = os.eventfd(1)
            self._selector.register(stop, selectors.EVENT_READ)
            self._reader.join()
            self._reader = None
            self._selector.unregister(stop)
            os.close(stop)

    def _get_revision(self) -> int:
        return ANY_40_PIN_BOARD

    @staticmethod
    def ticks() -> float:
        return time.monotonic()

    @staticmethod
    def ticks_diff(later: float, earlier: float) -> float:
        return later - earlier

    def watch(self, fd: int, pin: "GpiodPin") -> None:
        self._selector.register(fd, selectors.EVENT_READ, pin)
        if self._reader is None:
            self._reader = threading.Thread(target=self._read_edges, name="edges", daemon=True)
            self._reader.start()

    def unwatch(self, fd: int) -> None:
        self._selector.unregister(fd)

    def _read_edges(self) -> None:
        while True:
            for key, _ in self._selector.select():
                if key.data is None:
                    return
                with self.lock:
                    if self._selector.get_map().get(key.fd) is key:
                        key.data.deliver()


class GpiodPin(PiPin):  # type: ignore[misc]
    """Takes its line only when first used, so that an output never passes through being an input."""

    def __init__(self, factory: GpiodFactory, info: Any) -> None:
        super().__init__(factory, info)
        self._request: gpiod.LineRequest | None = None
        self._function = "input"
        self._pull = info.pull or "floating"
        self._edges = "both"

    def output_with_state(self, state: bool) -> None:
        self._function = "output"
        self._claim(gpiod.LineSettings(direction=Direction.OUTPUT, output_value=Value(int(state))))

    def input_with_pull(self, pull: str) -> None:
        self._function, self._pull = "input", pull
        self._claim(self._as_input())

    def close(self) -> None:
        with self.factory.lock:
            self.when_changed = None
            if self._request:
                self._request.release()
                self._request = None

    def deliver(self) -> None:
        for event in self._line.read_edge_events():
            if self._when_changed is not None:
                self._call_when_changed(event.timestamp_ns / 1e9, event.event_type is event.Type.RISING_EDGE)

    @property
    def _line(self) -> gpiod.LineRequest:
        return self._request or self._claim(self._as_input())

    def _as_input(self) -> gpiod.LineSettings:
        edges = Edge.NONE if self._when_changed is None else EDGES[self._edges]
        return gpiod.LineSettings(direction=Direction.INPUT, bias=BIAS[self._pull], edge_detection=edges)

    def _claim(self, settings: gpiod.LineSettings) -> gpiod.LineRequest:
        if self._request:
            self._request.reconfigure_lines({self._number: settings})
            return self._request
        try:
            self._request = gpiod.request_lines(
                str(self.factory.path), {self._number: settings}, CONSUMER, KERNEL_BUFFER
            )
        except OSError as problem:
            if problem.errno != errno.EBUSY:
                raise
            raise in_use(self._number, holder(self.factory.path, self._number)) from None
        return self._request

    def _get_function(self) -> str:
        return self._function

    def _set_function(self, value: str) -> None:
        if value == "output":
            self.output_with_state(False)
        elif value == "input":
            self.input_with_pull(self._pull)
        else:
            raise PinInvalidFunction(f"{self!r} can only be an input or an output")

    def _get_state(self) -> bool:
        return self._line.get_value(self._number) is Value.ACTIVE

    def _set_state(self, value: bool) -> None:
        if self._function != "output":
            raise PinSetInput(f"{self!r} is an input")
        self._line.set_value(self._number, Value.ACTIVE if value else Value.INACTIVE)

    def _get_pull(self) -> str:
        return str(self._pull)

    def _set_pull(self, value: str) -> None:
        self.input_with_pull(value)

    def _get_edges(self) -> str:
        return self._edges

    def _set_edges(self, value: str) -> None:
        self._edges = value
        if self._when_changed is not None:
            self._claim(self._as_input())

    def _enable_event_detect(self) -> None:
        while self._line.wait_edge_events(0):  # left from an earlier callback's time
            self._line.read_edge_events()
        self.factory.watch(self._claim(self._as_input()).fd, self)

    def _disable_event_detect(self) -> None:
        with self.factory.lock:
            self.factory.unwatch(self._line.fd)
