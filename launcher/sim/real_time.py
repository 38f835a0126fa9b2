"""Runs a simulator in real time for code that has no loop of ours, and may use it from any thread."""

import queue
import threading
import time
from collections.abc import Callable
from math import inf
from typing import TypeVar

from launcher.sim.clock import SimClock
from launcher.sim.simulator import Simulator

T = TypeVar("T")

BLOCKING = 0.02  # a callback that takes longer than this is waiting for something
LAST_CALLBACK = 2.0  # seconds that it gets to end


class RealTime:
    """One thread moves the mechanism. Another runs the program's callbacks one at a time, as lgpio and
    RPi.GPIO do: while a callback waits, cards go on leaving, and no other callback hears of them."""

    def __init__(self, sim: Simulator) -> None:
        self.sim = sim
        self.clock = SimClock(sim)
        self._changed = threading.Condition()
        self._entered = self._stopped = False
        self._wakes_at = inf
        self._callbacks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._callback_began = inf
        self._threads = [
            threading.Thread(target=self._move, name="launcher-mechanism", daemon=True),
            threading.Thread(target=self._call_back, name="launcher-callbacks", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def do(self, action: Callable[[], T]) -> T:
        """Run `action` with the mechanism up to date."""
        with self._changed:
            # The garbage collector may close a device, and so come back here, in the middle of a step.
            if self._entered or self._stopped:
                return action()
            self._entered = True
            try:
                self.clock.woke()
                return action()
            finally:
                self._entered = False
                self.clock.until(inf, launching=False)
                if self.sim.next_at < self._wakes_at:
                    self._changed.notify()

    def call_soon(self, callback: Callable[[], object]) -> None:
        self._callbacks.put(callback)

    def call(self, callback: Callable[[], object]) -> None:
        """An error in it is shown as a thread's would be, and later callbacks still run."""
        try:
            callback()
        except BaseException as problem:
            if not self._stopped:  # after that, it has only lost its pins
                details = (type(problem), problem, problem.__traceback__, threading.current_thread())
                threading.excepthook(threading.ExceptHookArgs(details))

    def wait(self, seconds: float) -> None:
        """Let the mechanism's time pass, and the callbacks hear of it unless one is blocking."""
        passed, heard = threading.Event(), threading.Event()
        self.do(lambda: self.sim.later(seconds, passed.set))
        while not (self._stopped or passed.wait(0.5)):
            pass
        self.call_soon(heard.set)
        while not (self._stopped or self._blocking or heard.wait(BLOCKING)):
            pass

    def stop(self) -> None:
        """The mechanism stands still, and no further callback begins."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self.call_soon(lambda: None)

    def join(self) -> None:
        for thread in self._threads:
            thread.join(LAST_CALLBACK)

    @property
    def _blocking(self) -> bool:
        return time.monotonic() - self._callback_began > BLOCKING

    def _move(self) -> None:
        with self._changed:
            while not self._stopped:
                self._wakes_at = self.do(lambda: self.sim.next_at)
                self._changed.wait(min(self.clock.until(inf, launching=False), threading.TIMEOUT_MAX))

    def _call_back(self) -> None:
        for callback in iter(self._callbacks.get, None):
            if self._stopped:
                return
            self._callback_began = time.monotonic()
            self.call(callback)
            self._callback_began = inf
