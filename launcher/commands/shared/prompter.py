"""Questions and instructions for the maker at the keyboard."""

import select
import sys
import textwrap
from collections.abc import Callable
from typing import Literal, TextIO, TypeVar

from launcher.common.errors import CurableError
from launcher.common.text import escaped
from launcher.config import values

T = TypeVar("T")
Part = Literal["button", "lid", "card", "shutdown"]  # what the maker can work by hand
Indicator = Literal["led", "buzzer"]

YES, NO = ("y", "yes"), ("n", "no")
TRIES = 5  # so that an endless pipe of wrong answers ends
LONGEST_ANSWER = 200
GAVE_UP = f"No usable answer in {TRIES} tries. Nothing was saved; run the command again."


class CannotContinue(CurableError):
    """The work can't go on. The message names the cause and the next step."""


class NoAnswer(CannotContinue):
    """The input ended, or made no sense."""


class Prompter:
    """A dialogue in the terminal.

    With `yes`, as for --yes, nothing is read: it agrees to everything and takes each default.
    """

    def __init__(self, *, yes: bool = False, screen: TextIO | None = None) -> None:
        self._yes = yes
        self._screen = screen
        self._hands_were_busy = False

    def say(self, text: str) -> None:
        self._print(textwrap.fill(text, 80, break_long_words=False, break_on_hyphens=False))

    def heading(self, text: str) -> None:
        self._print(f"\n{text}\n{'-' * len(text)}")

    def ask(self, question: str, read: Callable[[str], T], default: str | None = None) -> T:
        """`read` raises ValueError with what it expected."""
        for _ in range(TRIES):
            answer = self._line(f"{question}{f' [{default}]' * bool(default)}: ", default)
            try:
                return read(default if default and answer.lower() in ("", *YES) else answer)
            except ValueError as expected:
                self.say(f"That must be {expected}.")
        raise NoAnswer(GAVE_UP)

    def confirm(self, question: str, *, default: bool = False) -> bool:
        for _ in range(TRIES):
            answer = self._line(f"{question} [{'Y/n' if default else 'y/N'}] ", "yes").lower()
            if not answer or answer in YES + NO:
                return answer in YES if answer else default
            self.say("Answer y or n.")
        raise NoAnswer(GAVE_UP)

    def offer(self, question: str, *, default: bool = False) -> bool:
        """As `confirm`, for something that the command can do without: no answer is a no."""
        try:
            return self.confirm(question, default=default)
        except NoAnswer:
            return False

    def recommend(self, question: str) -> bool:
        """An offer that Enter accepts, but only from somebody who has seen it: not piped in, or typed ahead."""
        _discard_typed()
        return self.offer(question, default=_at_terminal())

    def try_again(self) -> bool:
        return not self._yes and self.confirm("Try again?", default=True)

    # These need a maker's hands or eyes. SimulatedMaker overrides them.

    def wait_for(self, instruction: str) -> None:
        self.say(instruction)
        self._line("Press Enter when ready. ", "")

    def suggest_pin(self, key: str) -> str | None:
        """A default for the question about this config key."""
        return None

    def ask_to_work(self, part: Part, instruction: str) -> None:
        """Returns at once, so that the caller can watch the pins."""
        _discard_typed()
        self.say(f"Now: {instruction}")
        self._hands_were_busy = True

    def gives_up(self) -> bool:
        """Whether Enter was pressed since `ask_to_work`."""
        return _at_terminal() and bool(select.select([sys.stdin], [], [], 0)[0])

    def indicator_is_on(self, indicator: Indicator) -> None:
        """Call while it is on, before `confirm_noticed`."""

    def confirm_noticed(self, question: str) -> bool:
        return self.confirm(question)

    def count_cards(self, question: str) -> int | None:
        """The cards that came out since the last count. None with `yes`, when nobody counts."""
        return None if self._yes else int(self.ask(question, values.number(0, 200, whole=True)))

    def _print(self, text: str, end: str = "\n") -> None:
        print(text, end=end, file=self._screen, flush=True)

    def _line(self, prompt: str, agreed: str | None) -> str:
        if self._hands_were_busy:
            _discard_typed()  # an Enter hit meanwhile answers nothing
        self._hands_were_busy = False
        self._print(prompt, end="")
        if self._yes and agreed is not None:
            self._print(agreed)
            return agreed
        try:
            line = sys.stdin.readline(LONGEST_ANSWER) if sys.stdin else ""
        except UnicodeDecodeError:
            line = "?"
        except KeyboardInterrupt:
            self._print("")
            raise
        if not line:
            self._print("")
            raise NoAnswer(
                "The input ended before that was answered, so nothing was saved. Use a terminal, or see --help."
            )
        if len(line) == LONGEST_ANSWER:
            raise NoAnswer(
                f"That answer is over {LONGEST_ANSWER} characters. Nothing was saved; run the command again."
            )
        answer = line.strip("\ufeff \t\r\n")
        if not sys.stdin.isatty():
            self._print(escaped(answer))
        return answer


def _at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def _discard_typed() -> None:
    if _at_terminal():
        import termios  # Windows has none, and its commands only ask questions

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
