"""The screen and the keyboard."""

import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Thread
from typing import Any, TextIO, TypeVar

from rich.console import Console, RenderableType
from rich.text import Text

from launcher.common.errors import CurableError

T = TypeVar("T")


class Quit(Exception):
    """Somebody typed `quit`."""


class CannotGoOn(CurableError):
    """The match ends early. The message names the cause and the next step."""


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's thread, this one does not hold up the program's end."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


class GameScreen:
    def __init__(self, output: TextIO, keyboard: TextIO, *, pace: float = 0, quiet: bool = False) -> None:
        # Markup and emoji codes are off, so that names and custom cards stay text.
        self._console = Console(file=output, markup=False, emoji=False, highlight=False)
        self._keyboard = keyboard
        self._reading: Future[str] | None = None  # a read that outlived its question
        self._pace = pace
        self._story: deque[RenderableType] = deque(maxlen=12)
        self.quiet = quiet  # the match is not told; trouble still is

    def tell(self, line: RenderableType) -> None:
        """Something for the whole table."""
        if not self.quiet:
            self._story.append(line)
            self._console.print(line)

    def show(self, lines: RenderableType) -> None:
        """Something for the person at the keyboard, which `hide` wipes."""
        self._console.print(lines)

    def warn(self, message: str) -> None:
        self._console.print(Text(message, "bold yellow"), soft_wrap=True)

    def hide(self) -> None:
        """Take a hand off the screen, and keep the latest moves on it."""
        if self._console.is_terminal:
            self._console.clear()
            for line in self._story:
                self._console.print(line)

    def pause(self) -> None:
        if self._pace:
            time.sleep(self._pace)

    def ask(self, question: str, unless: Future[Any] | None = None) -> str:
        """One line, in lower case; empty if `unless` is done first. Raises Quit, or EOFError when nobody is there."""
        prompt = f"{question} " if question.endswith("?") else f"{question}> "
        self._console.print(Text(prompt, "bold"), end="", soft_wrap=True)
        if unless or self._reading:
            reading = self._reading = self._reading or in_background(self._keyboard.readline)
            wait([reading, unless or reading], return_when=FIRST_COMPLETED)
            if not reading.done():
                self._forget_typing()
                self._console.print()
                return ""
            line, self._reading = reading.result(), None
        else:
            line = self._keyboard.readline()
        if not line or not self._keyboard.isatty():
            self._console.print()
        if not line:
            raise EOFError
        answer = " ".join(line.casefold().split())
        if answer in ("quit", "exit"):
            raise Quit
        return answer

    def confirm(self, question: str) -> None:
        """Wait for a fresh Enter: one typed ahead must not start a motor under somebody's fingers."""
        if self._reading and self._reading.done() and self._keyboard.isatty():
            self._reading = None
        self._forget_typing()
        self.ask(question)

    def _forget_typing(self) -> None:
        if sys.platform != "win32" and self._keyboard.isatty():
            import termios

            termios.tcflush(self._keyboard, termios.TCIFLUSH)
