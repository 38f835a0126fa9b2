"""One call in progress. Its steps are a generator, which yields wherever it has to wait for a reply."""

from collections.abc import Generator
from math import inf
from typing import Generic, TypeAlias, TypeVar

from launcher.common.record import Record
from launcher.protocol import Fields

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside a call's steps when its caller gives up."""


class Question:
    """A request, and its reply once that has come."""

    def __init__(self, request: Fields) -> None:
        self.request = request
        self.reply: Fields | None = None
        self.fresh = False  # a job whose id was not used before this call

    def is_answered_by(self, reply: Fields) -> bool:
        # A request that can't be read is refused without its verb.
        cmd = self.request["cmd"]
        return str(reply.get("id")) == str(self.request["id"]) and reply.get("cmd", cmd) == cmd


class Wait(Record):
    question: Question
    until: float


Steps: TypeAlias = Generator[Wait, None, T]


class Call(Generic[T]):
    """Only the session moves it on. Any thread may read `done`, and then `result`."""

    _value: T

    def __init__(self, steps: Steps[T]) -> None:
        self.done = False
        self._steps = steps
        self._wait: Wait | None = None
        self._error: Exception | None = None

    @property
    def deadline(self) -> float:
        return self._wait.until if self._wait else inf

    @property
    def answered(self) -> bool:
        return bool(self._wait and self._wait.question.reply)

    def resume(self, error: Exception | None = None) -> None:
        try:
            self._wait = self._steps.throw(error) if error else next(self._steps)
        except StopIteration as end:
            self._value, self.done = end.value, True
        except Exception as problem:
            self._error, self.done = problem, True

    def result(self) -> T:
        if self._error:
            raise self._error
        return self._value
