"""The game's draws, made on a launcher that can run empty, jam or be busy."""

import time
from contextlib import suppress
from dataclasses import replace
from threading import Timer

from launcher.client import Launcher, LauncherError, Result, Unreachable, what_to_check
from launcher.commands.play.button_draw import POLL, ButtonDraw, Outcome, press_was_made
from launcher.commands.play.screen import CannotGoOn, GameScreen
from launcher.common.text import count
from launcher.game import Deal, Press, Round
from launcher.protocol import MAX_PRESSES

REMIND = 0.5  # seconds before asking why a launch has not ended
MAX_MENDS = 5  # of a simulated launcher, with no card in between
MAX_BLANKS = 500  # in a row: beyond any odds that can fire, and bots would press for ever
_MENDABLE = ("empty", "jam", "lid_open")  # on a simulated launcher


def _launches(asked: Press | Deal, outcome: Outcome) -> list[tuple[int, int]]:
    """The cards that came and that were wanted, for each launch that the job made. Only the last can be short."""
    if not press_was_made(outcome):
        return []
    owed, left = (outcome.owed, outcome.presses_left) if isinstance(outcome, LauncherError) else (0, 0)
    if isinstance(asked, Deal):
        made = 1
    elif asked.until_cards:
        made = min(max(len(outcome.presses), 1), asked.left)
    else:
        made = asked.left - left
    if not made:
        return []
    earlier = outcome.presses[: made - 1]
    last = outcome.cards - sum(earlier)
    return [*((cards, cards) for cards in earlier), (last, last + owed)]


def _one_job(owed: Press) -> Press:
    """As many of the presses as one job takes. A stack of hits may need two."""
    return replace(owed, left=min(owed.left, MAX_PRESSES))


class Draws:
    def __init__(self, launcher: Launcher, screen: GameScreen) -> None:
        self._launcher = launcher
        self._screen = screen
        status = launcher.status()
        self.simulated = status.simulated
        self._counted = status.counted
        self._trouble: LauncherError | None = None
        self.early: Outcome | None = None  # of a press at the prompt, which `serve` has yet to report
        self._stocked = False
        self._mends = 0
        self._blanks = 0

    def restock(self) -> None:
        """The game has loaded its pile: a simulated hopper gets as many cards before the next launch."""
        self._stocked = False

    def ask_or_press(self, table: Round, question: str) -> str:
        """Ask for a move. The button answers too, with "press"."""
        if not table.pile and len(table.discards) == 1:
            return self._screen.ask(question)  # the game has no card to give
        with suppress(LauncherError):  # the offer meets the same trouble, and tells
            self._stock(table)
        draw = _one_job(Press(table.turn, table.stack or 1))
        offer = ButtonDraw(self._launcher, self._screen, draw.left)
        try:
            typed = self._screen.ask(question, unless=offer.taken)
            self.early = offer.withdraw()
        finally:
            offer.abandon()
        return "press" if self.early else typed

    def serve(self, table: Round, *, by_button: bool = False) -> None:
        """Ask for one job. What it leaves undone stays with the round; the next call first sees to the cause."""
        launch = table.launch
        assert launch
        if isinstance(launch, Press):
            launch = _one_job(launch) if by_button else Press(launch.player)  # the game paces its own
        outcome = self.early or self._try(table, launch, by_button)
        self._trouble = outcome if isinstance(outcome, LauncherError) else None
        if self.early and self._trouble and self._trouble.code == "stopped" and not self._trouble.owed:
            self._trouble = None  # typing between two presses ended the offer, and the rest are asked for
        self.early = None
        made = _launches(launch, outcome)
        if made:
            self._warn_of_count(outcome)
        for cards, wanted in made:
            if table.launch:  # or the game has run out of cards to give
                self._report(table, cards, wanted)

    def _try(self, table: Round, launch: Press | Deal, by_button: bool) -> Outcome:
        if self._trouble:
            self._recover(self._trouble)
        try:
            self._stock(table)
            if by_button and isinstance(launch, Press):
                return self._wait_for_presses(launch)
            return self._launch(launch)
        except LauncherError as error:
            if error.code in ("bad_request", "id_reused"):
                raise  # trying again can't help
            return error

    def _stock(self, table: Round) -> None:
        if self.simulated and not self._stocked:
            self._launcher.sim("reload", len(table.pile))
            self._launcher.load(len(table.pile))
            self._stocked = True

    def _wait_for_presses(self, owed: Press) -> Result:
        """One job for them all: a quick press that fell between two jobs would be lost."""
        if owed.until_cards:
            return self._launcher.hit(until="cards", by="button", timeout=0)
        return self._launcher.hit(owed.left, by="button", timeout=0)

    def _launch(self, launch: Press | Deal) -> Result:
        reminder = Timer(REMIND, self._remind)
        reminder.start()
        try:
            return self._launcher.deal(launch.count) if isinstance(launch, Deal) else self._launcher.hit()
        finally:
            reminder.cancel()

    def _remind(self) -> None:
        """With `safety.remote = "button"` every launch waits for a person, who must be told."""
        with suppress(LauncherError):
            if self._launcher.status().state == "waiting":
                self._screen.warn("The launcher is waiting for its button.")

    def _warn_of_count(self, outcome: Outcome) -> None:
        if outcome.uncertain and self._counted:  # with no sensor every count is an estimate
            taken = f"The launcher is not sure, and the game takes it as {count(outcome.cards)}."
            self._screen.warn(f"{taken} {what_to_check(outcome.doubt)}")
        elif isinstance(outcome, Result) and (extra := outcome.cards - outcome.wanted) > 0:
            self._screen.warn(f"The launcher threw {count(extra)} too many. What flies, counts.")

    def _report(self, table: Round, cards: int, wanted: int) -> None:
        table.launched(cards, wanted)
        if cards:
            self._mends = self._blanks = 0
        elif not wanted:
            self._blanks += 1
        if self._blanks == MAX_BLANKS:
            raise CannotGoOn(f"{MAX_BLANKS} presses in a row gave no card. Check the odds: `launcher odds`.")

    def _recover(self, trouble: LauncherError) -> None:
        if trouble.code in ("busy", "cooling"):
            self._wait(trouble.code)
        elif self.simulated and trouble.code in _MENDABLE:
            self._mend(trouble)
        else:
            self._ask_for_help(trouble)

    def _wait(self, code: str) -> None:
        reason = "is busy with another job" if code == "busy" else "must cool down"
        self._screen.warn(f"The launcher {reason}. Waiting for it; Ctrl-C ends the match.")
        time.sleep(POLL)
        try:
            while self._launcher.status().state in ("launching", "waiting", "cooling"):
                time.sleep(POLL)
        except Unreachable as error:
            self._ask_for_help(error)

    def _mend(self, trouble: LauncherError) -> None:
        self._mends += 1
        if self._mends > MAX_MENDS:
            raise CannotGoOn(f"The simulated launcher still fails after {MAX_MENDS} tries. {trouble.message}")
        if trouble.code == "lid_open":
            self._screen.warn("The simulated launcher's lid was open. Closed it.")
            self._launcher.sim("close")
            return
        if trouble.code == "jam":
            self._screen.warn("The simulated launcher jammed. Cleared it.")
        self.restock()

    def _ask_for_help(self, trouble: LauncherError) -> None:
        self._screen.warn(trouble.message)
        next_step = "The match is waiting."
        if trouble.code == "unknown":
            next_step = "That launch does not count, and will be made again."
        elif trouble.code == "empty":
            next_step = "The cards may go back in any order."
        try:
            self._screen.confirm(f"{next_step} Stand clear, then Enter (or quit)")
        except EOFError:
            if isinstance(trouble, Unreachable):
                raise trouble from None
            raise CannotGoOn(
                f"Nobody is at the keyboard to see to the launcher ({trouble.code}). Do so, and play again."
            ) from None
