"""The controller alone, in virtual time. A test scripts each edge, and the pins and the disk obey at once."""

from random import Random

from launcher.config.settings import Settings
from launcher.daemon.core.controller import Controller
from launcher.daemon.core.messages import Drive, Memory, Save, Saved, Tick
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.protocol.codes import Source
from launcher.protocol.replies import Reply
from launcher.protocol.requests import DealCards, Origin

ORIGIN = Origin(Source.SOCKET)
# A motor with next to no inertia, at 10 cards a second.
CALIBRATED = {
    "card_time": 0.1,
    "break_time": 0.05,
    "spin_up": 0.001,
    "brake_time": 0.001,
    "coast_time": 0.001,
}


class Core:
    def __init__(self, *active, memory=None, **settings):
        levels = {sensor: sensor in active for sensor in ("button", "beam", "lid")}
        self.controller = Controller(Settings(**settings), Random(0), levels, memory or Memory())
        self.now = 0.0
        self.outputs = []
        self.motor = MotorState.COAST
        self.motors = []  # each order, as (milliseconds, motor)
        self.pins_obey = self.disk_answers = True
        self.answered_at = None  # milliseconds

    def all(self, kind):
        return [output for output in self.outputs if isinstance(output, kind)]

    @property
    def answer(self):
        return self.all(Reply)[-1].answer

    @property
    def result(self):
        """The last answer's cards, error code and `uncertain`."""
        return self.answer.cards, self.answer.error and self.answer.error.code, self.answer.uncertain

    def give(self, given):
        outputs = self.controller.handle(given, self.now)
        self.outputs += outputs
        for output in outputs:
            match output:
                case Drive(motor) if motor is not self.motor:
                    assert output is outputs[0]
                    self.motor = motor
                    self.motors.append((round(self.now * 1000), motor))
                    if self.pins_obey:
                        self.give(Driven(motor, self.now))
                case Save(serial) if self.disk_answers:
                    self.give(Saved(serial))
                case Reply():
                    self.answered_at = round(self.now * 1000)

    def ask(self, verb, **arguments):
        self.give(verb(origin=ORIGIN, **arguments))

    def deal(self, count=1, **arguments):
        self.ask(DealCards, count=count, **arguments)

    def wait(self, seconds, until=lambda: False):
        ends = self.now + seconds
        for _ in range(500):
            if until():
                return
            if self.controller.deadline > ends:
                self.now = ends
                return
            self.now = max(self.now, self.controller.deadline)
            self.give(Tick())
        raise AssertionError("The controller's deadline does not move on.")

    def finish(self):
        self.wait(100, until=lambda: not self.controller.motor_in_use)
        return self.result

    def edge(self, sensor, active, *, late=0.0, **flags):
        self.give(Edge(sensor, active, self.now - late, **flags))

    def hold(self, sensor, active, seconds=0.05):
        self.edge(sensor, active)
        self.wait(seconds)

    def press(self):
        self.hold("button", True)
        self.hold("button", False)

    def card(self, gap=0.05, shadow=0.05):
        self.wait(gap)
        self.hold("beam", True, shadow)
        self.edge("beam", False)

    def pulses(self, count, length=0.001, every=0.01):
        for _ in range(count):
            self.hold("beam", True, length)
            self.hold("beam", False, every - length)

    def throw(self, cards=1, **arguments):
        """A deal that goes well."""
        self.deal(cards, **arguments)
        for _ in range(cards):
            self.card()
        return self.finish()
