"""A draw that a player may take by the button, for as long as they have typed nothing."""

import secrets
from concurrent.futures import wait
from contextlib import suppress
from threading import Event

from launcher.client import Launcher, LauncherError, Result
from launcher.commands.play.screen import GameScreen, in_background

POLL = 0.25  # seconds between looks at a launcher that is not ready

Outcome = Result | LauncherError


def press_was_made(outcome: Outcome) -> bool:
    """Whether a press was made, even if its cards fell short."""
    return isinstance(outcome, Result) or bool(outcome.cards or outcome.owed or outcome.presses)


class ButtonDraw:
    """A `hit` that waits for the button. So the press gets its wind-up, and suits `safety.remote`."""

    def __init__(self, launcher: Launcher, screen: GameScreen, presses: int) -> None:
        self._presses = presses
        self._launcher = launcher
        self._screen = screen
        self._job: str | None = None
        self._withdrawn = Event()
        self.taken = in_background(self._wait_for_a_press)

    def withdraw(self) -> Outcome | None:
        """End the offer. A press that came first runs to its end, and its outcome is returned."""
        self._withdrawn.set()
        while not self.taken.done():
            with suppress(LauncherError):
                if self._job and self._launcher.status().state != "launching":
                    self._launcher.stop(self._job)
            wait([self.taken], POLL)
        return self.taken.result()

    def abandon(self) -> None:
        """Ask for no more presses. Closing the client stops the one that waits."""
        self._withdrawn.set()

    def _wait_for_a_press(self) -> Outcome | None:
        told = None
        while not self._withdrawn.is_set():
            self._job = f"play-{secrets.token_hex(8)}"
            try:
                return self._launcher.hit(self._presses, by="button", timeout=0, id=self._job)
            except LauncherError as error:
                if press_was_made(error):
                    return error
                if error.code != told and not self._withdrawn.is_set():
                    self._screen.warn(f"\n{error.message}")
                told = error.code
            self._withdrawn.wait(POLL)
        return None
