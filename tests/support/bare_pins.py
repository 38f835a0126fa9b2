"""Stand-ins for the clock, the motor's pins and the guard's socket, so that the guard's rules run in no time."""

import socket
from collections import deque
from math import inf

from launcher.config.reader import from_document
from launcher.daemon.core.pin_changes import MotorState

FORWARD, BACKWARD, ENABLE, STANDBY = 23, 24, 18, 25
MOTOR_BY_LEVELS = {
    (False, False): MotorState.COAST,
    (True, False): MotorState.FORWARD,
    (False, True): MotorState.REVERSE,
    (True, True): MotorState.BRAKE,
}


def wired(**pins):
    return from_document({"motor": {"forward": FORWARD, "backward": BACKWARD} | pins})


class Time:
    """Takes the place of the `time` module."""

    def __init__(self):
        self.now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        assert 0 <= seconds < inf
        self.now += seconds


class Pins:
    """A pin factory that notes each write, and what the motor's pins show after it."""

    def __init__(self, time):
        self.levels = {}
        self.writes = []
        self.motors = []  # (seconds, motor)
        self._time = time

    def pin(self, number):
        return Pin(self, number)

    def write(self, number, level):
        self.levels[number] = level
        self.writes.append((number, level))
        now = round(self._time.now, 6)
        motor = MOTOR_BY_LEVELS[self.levels.get(FORWARD, False), self.levels.get(BACKWARD, False)]
        if self.motors and self.motors[-1][0] == now:
            self.motors.pop()
        if motor is not (self.motors[-1][1] if self.motors else MotorState.COAST):
            self.motors.append((now, motor))


class Pin:
    def __init__(self, pins, number):
        self._pins, self._number = pins, number

    def output_with_state(self, level):
        self._pins.write(self._number, level)

    state = property(fset=output_with_state)


class Link:
    """One end of the socket between the daemon and the guard. The inbox may hold an error to raise."""

    def __init__(self, time):
        self.inbox = deque()
        self.sent = []
        self.timeout = None
        self.full = self.closed = self.shut = False
        self._time = time

    def send(self, message, flags=0):
        if self.full:
            assert flags == socket.MSG_DONTWAIT or self.timeout == 0, "This send would wait."
            raise BlockingIOError
        self.sent.append(message)

    def recv(self, size):
        if not self.inbox:
            assert self.timeout is not None, "This read would wait for ever."
            self._time.sleep(self.timeout)
            raise TimeoutError if self.timeout else BlockingIOError
        if isinstance(message := self.inbox.popleft(), OSError):
            raise message
        return message[:size]

    def settimeout(self, seconds):
        self.timeout = seconds

    def setblocking(self, blocks):
        self.timeout = None if blocks else 0

    def shutdown(self, how):
        self.shut = how == socket.SHUT_WR

    def close(self):
        self.closed = True
