"""The test throw: a few cards that wait for a press of the real button. Once they fly, they are nobody's."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from aiohttp import web

from launcher.client import LauncherError, Result, what_to_check
from launcher.common.errors import CurableError
from launcher.protocol.codes import Code
from launcher.protocol.cures import FAULTS, NOT_ANSWERING, cure_for
from launcher.table.box.lamps import Lamps
from launcher.table.box.part import Part
from launcher.table.match.countdown import Countdown
from launcher.table.match.table import Table
from launcher.table.match.thrower import Thrower
from launcher.table.strict_json import Json

CARDS = 5
LEASE_SECONDS = 3  # a phone that shows it asks again every second
CANCELLED = "It was cancelled."


@dataclass(frozen=True)
class Outcome:
    cards: int = 0
    fault: str = ""  # and its cure, if it ended badly
    check: str = ""  # if the count is in doubt


class TrialThrow(Part):
    """It borrows the button. POST asks for it, PUT keeps it waiting, and DELETE from any phone ends it."""

    def __init__(self, table: Table, lamps: Lamps) -> None:
        self._table, self._connection, self._lamps = table, table.connection, lamps
        self._lease = Countdown(LEASE_SECONDS, table.wake)
        self._outcome: Outcome | None = None
        self._throwing = False
        self.routes = [web.route(method, "/test-throw", self._asked) for method in ("POST", "PUT", "DELETE")]

    @property
    def wants_button(self) -> bool:
        return self._lease.running

    def view(self) -> Json:
        status, pending = self._connection.status, self._table.notes.pending
        armed = (
            self._throwing and status and pending and (status.job, status.state) == (pending.job, "waiting")
        )
        asked = self.wants_button or self._throwing
        outcome = None if asked or not self._outcome else asdict(self._outcome)
        return {"test_throw": {"asked": asked, "armed": bool(armed), "wanted": CARDS, "outcome": outcome}}

    def begin(self) -> None:
        """Raises CurableError."""
        early_deal = self._table.account.early_deal
        if self._lamps.wants_button:
            raise CurableError("The lamps are on, so somebody may have a hand inside. Close them first.")
        if not self._connection.status:
            raise CurableError(f"{NOT_ANSWERING.title}. {NOT_ANSWERING.advice}")
        if (
            self._connection.dealing and early_deal and not early_deal.played
        ):  # with a match, the table would go on
            raise CurableError("The button is dealing, and a test would end that. Test after the first draw.")
        self._outcome = Outcome(fault=CANCELLED)  # unless it comes to more
        self._lease.restart()
        self._table.wake()

    async def cancel(self) -> None:
        """Returns once no press can throw it."""
        self._lease.end()
        await self._table.until(lambda: not self._throwing)

    async def _asked(self, request: web.Request) -> web.Response:
        if request.method == "POST":
            self.begin()
        elif request.method == "DELETE":
            await self.cancel()
        elif not self._lease.renew():
            raise CurableError("No test is waiting.")
        return web.Response(status=204)

    async def run(self) -> None:
        while True:
            await self._table.until(lambda: self.wants_button and self._lamps.wants_button)
            self._lease.end()

    async def use_button(self, thrower: Thrower, is_mine: Callable[[], bool]) -> None:
        await self._table.until(lambda: not is_mine() or self._connection.state != "launching")
        if not (is_mine() and await thrower.catch_up()):
            return
        self._throwing = True
        try:
            if reply := await thrower.throw(CARDS, is_mine):
                self._outcome = _outcome(reply)
        finally:
            self._throwing = False
            self._lease.end()
            self._table.wake()


def _outcome(reply: Result | LauncherError) -> Outcome:
    check = what_to_check(reply.doubt) if reply.uncertain else ""
    if isinstance(reply, Result):
        return Outcome(reply.cards, check=check)
    if reply.code == Code.STOPPED:
        return Outcome(reply.cards, CANCELLED, check)
    cure = cure_for(reply.code, moved=reply.moved) if reply.code in FAULTS else NOT_ANSWERING
    return Outcome(reply.cards, f"{cure.title}. {cure.advice}", check)
