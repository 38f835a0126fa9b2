"""The simulator as hardware for a machine, with the `sim` verb to work it."""

from collections.abc import Callable
from math import inf
from typing import assert_never

from launcher.config import Config
from launcher.daemon.core.gestures import HOLD
from launcher.daemon.pins.hardware import Hardware
from launcher.protocol.codes import Code
from launcher.protocol.replies import Answer, Error, Ok
from launcher.protocol.requests import Sim, SimAction
from launcher.sim.clock import SimClock
from launcher.sim.motor_driver import SimMotorDriver
from launcher.sim.simulator import Simulator

SIM_TAKES = 0.05  # long enough for the controller to have believed the simulated lid or beam
MAX_UNANSWERED = 32
LONG_PRESS = HOLD + 0.3  # a person lets go a moment after the signal


def simulated(
    config: Config, simulator: Simulator, *, fast: bool = False, max_stall: float = inf
) -> Hardware:
    """By default no stall ends a launch: a host program may hog the interpreter, and the mechanism waits too."""
    motor = SimMotorDriver(simulator.factory, config.motor)
    return Hardware(simulator.factory, motor, SimClock(simulator, fast=fast), max_stall, SimVerb(simulator))


class SimVerb:
    def __init__(self, simulator: Simulator) -> None:
        self._sim = simulator
        self._unanswered = 0

    def __call__(self, request: Sim, answer: Callable[[Answer], None]) -> None:
        if self._unanswered >= MAX_UNANSWERED:
            answer(Error(Code.BUSY, "The simulated hand is still busy. Wait for its replies."))
            return

        def done() -> None:
            self._unanswered -= 1
            answer(Ok())

        self._unanswered += 1
        self._sim.later(self._act(request), done)

    def _act(self, request: Sim) -> float:
        """Return the seconds that it takes."""
        sim = self._sim
        match request.action:
            case SimAction.PRESS:
                return sim.press()
            case SimAction.HOLD:
                return sim.press(LONG_PRESS)
            case SimAction.OPEN | SimAction.CLOSE:
                sim.set("lid", request.action is SimAction.OPEN)
            case SimAction.JAM:
                sim.roller.snag(0, in_beam=True, holds=inf)
            case SimAction.RELOAD:
                sim.roller.refill(sim.wiring.sim.cards if request.count is None else request.count)
            case _:
                assert_never(request.action)
        return SIM_TAKES
