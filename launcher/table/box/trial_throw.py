"""The test throw: a few cards that wait for a press of the real button."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from launcher.client import LauncherError, what_to_check
from launcher.common.errors import CurableError
from launcher.protocol.cures import FAULTS, NOT_ANSWERING, cure_for
from launcher.table.box.lamps import Lamps
from launcher.table.match.table import Table

CARDS = 5
WAIT_SECONDS = 30  # the launcher ends it then, even if the table has died


class Stage(StrEnum):
    NONE = "none"
    ASKED = "asked"
    OVER = "over"


@dataclass(frozen=True)
class Progress:
    stage: Stage = Stage.NONE
    cards: int = 0
    wanted: int = CARDS
    fault: str = ""  # and its cure, if it ended badly
    uncertain: bool = False
    check: str = ""  # if it is uncertain


class TrialThrow:
    """It gives way to the lamps, and to a match that has cards to throw."""

    def __init__(self, table: Table, lamps: Lamps) -> None:
        self.progress = Progress()
        self._table, self._lamps = table, lamps
        self._wanted = False
        self._job: str | None = None

    @property
    def armed(self) -> bool:
        """Whether the next press throws it. Until then a press is an ordinary one."""
        status = self._table.connection.status
        return bool(status and self._job and status.job == self._job and status.state == "waiting")

    def begin(self) -> None:
        """Raises CurableError."""
        if obstacle := self._obstacle():
            raise CurableError(obstacle)
        if self.progress.stage is not Stage.ASKED:
            self.progress, self._wanted = Progress(Stage.ASKED), True
            self._table.wake()

    async def cancel(self) -> None:
        """Returns once no press can throw it."""
        self._wanted = False
        self._table.wake()
        await self._table.until(lambda: self.progress.stage is not Stage.ASKED)

    async def run(self) -> None:
        while True:
            await self._table.until(lambda: self.progress.stage is Stage.ASKED)
            self.progress = await self._throw()
            self._table.wake()

    def _obstacle(self) -> str | None:
        sheet = self._table.sheet
        if self._lamps.showing:
            return "The lamps are on, so somebody may have a hand inside. Close them first."
        if sheet and sheet.next_throw():
            return "The match is about to throw cards. Let it finish, or pause it."
        return None

    async def _throw(self) -> Progress:
        connection = self._table.connection
        self._job = job = f"test-{secrets.token_hex(8)}"
        stopper = asyncio.create_task(self._stop_when_unwanted(job))
        try:
            result = await connection.ask(
                lambda launcher: launcher.deal(CARDS, by="button", timeout=WAIT_SECONDS, id=job)
            )
        except LauncherError as error:
            return Progress(Stage.OVER, error.cards, CARDS, _in_words(error), error.uncertain)
        finally:
            stopper.cancel()
        check = what_to_check(result.doubt) if result.uncertain else ""
        return Progress(Stage.OVER, result.cards, uncertain=result.uncertain, check=check)

    async def _stop_when_unwanted(self, job: str) -> None:
        await self._table.until(lambda: not self._wanted or self._obstacle())
        with suppress(LauncherError):  # then the client gives the job up, and stops it as the link returns
            await self._table.connection.ask(lambda launcher: launcher.stop(job))


def _in_words(error: LauncherError) -> str:
    if error.code == "stopped":
        return "It was cancelled."
    cure = cure_for(error.code, moved=error.moved) if error.code in FAULTS else NOT_ANSWERING
    return f"{cure.title}. {cure.advice}"
