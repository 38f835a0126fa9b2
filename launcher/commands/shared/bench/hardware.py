"""A launcher on the bench: its pins, its motor and its time, real or simulated, with no daemon."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from selectors import EVENT_READ
from typing import TYPE_CHECKING

from launcher.commands.shared.prompter import CannotContinue
from launcher.config import Config
from launcher.daemon.pins.backends import check_backend, open_factory
from launcher.daemon.pins.hardware import Hardware
from launcher.daemon.pins.lease import Guarded
from launcher.daemon.poller import Poller, Watch
from launcher.daemon.process import SWITCH_INTERVAL

if TYPE_CHECKING:
    from launcher.sim.simulator import Simulator

FROZEN = "The program stalled or lost its motor guard, so the motor is off. Run it again."


class Bench:
    """A launcher's hardware, and a way to wait on its clock."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.factory = hardware.factory
        self.motor = hardware.motor
        self.now = hardware.clock.now

    def sleep_until(self, deadline: float) -> None:
        """Return at that time, or sooner if something may have happened."""
        raise NotImplementedError

    def wake(self) -> None:
        """Ends a sleep. Safe from any thread."""

    def wait(self, seconds: float) -> None:
        ends = self.now() + seconds
        while self.now() < ends:
            self.sleep_until(min(ends, self.motor.deadline))
            if self.motor.tick():
                raise CannotContinue(FROZEN)


class RealBench(Bench):
    """A bench on real pins, with the guard."""

    def __init__(self, config: Config, stack: ExitStack) -> None:
        check_backend(config.gpio.backend)
        guard = Guarded(config)  # it forks, so it comes before any thread
        stack.callback(guard.close)
        self._poller = Poller()
        stack.callback(self._poller.close)
        factory = open_factory(config.gpio)
        stack.callback(factory.close)  # the service may want the lines next
        # Again, so that it closes before the factory: if the guard has died, it takes the pins through that.
        stack.callback(guard.close)
        guard.wait_ready(factory)
        super().__init__(Hardware(factory, guard))
        sys.setswitchinterval(SWITCH_INTERVAL)
        # The guard only ends a sleep. Whoever slept then tends the motor.
        Watch(self._poller, guard.link.fileno(), lambda _: None).set(EVENT_READ)

    def sleep_until(self, deadline: float) -> None:
        self._poller.sleep(deadline - self.now())
        self._poller.run_ready()

    def wake(self) -> None:
        self._poller.wake()


class SimBench(Bench):
    """A bench on the simulator.

    Time is virtual. `paced` slows it to real time, for somebody who is watching.
    """

    def __init__(self, config: Config, simulator: "Simulator", *, paced: bool = False) -> None:
        from launcher.sim.hardware import simulated

        super().__init__(simulated(config, simulator))
        self._simulator = simulator
        self._paced = paced

    def sleep_until(self, deadline: float) -> None:
        deadline = max(self.now(), min(deadline, self._simulator.next_at))
        if self._paced:
            time.sleep(deadline - self.now())
        self._simulator.advance(deadline)


@contextmanager
def open_bench(config: Config, simulator: "Simulator | None") -> Iterator[Bench]:
    """Drives the motor pins of `config` low, and touches no other. Afterwards, every pin is free."""
    with ExitStack() as stack:
        if simulator:
            bench = SimBench(config, simulator, paced=sys.stdout.isatty())
            stack.callback(bench.motor.close)
            yield bench
        else:
            yield RealBench(config, stack)
