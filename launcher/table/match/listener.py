"""Turns what the launcher tells into things that happened.

Events tell it as it happens. They can be missed, when the table or the link is down or the daemon dies, so the table
keeps a bookmark of what the launcher's totals must be. Where a status differs from it, the difference happened too.
"""

from dataclasses import replace

from launcher.client import Event, Status
from launcher.game.round import HAND
from launcher.protocol.codes import Code, Doubt
from launcher.table.match.cards.happened import Cause, HopperCounted, Launch, LidOpened, PulledOut, RoundId
from launcher.table.match.store.rows import Bookmark, PendingThrow
from launcher.table.match.table import LastLaunch, Table

HOLD_SECONDS = 2  # of the button, which ends a pause
OF_KIND = {None: Cause.DRAW, "draw": Cause.DRAW, "hand": Cause.HOLD, "owed": Cause.OWED}


class Listener:
    def __init__(self, table: Table) -> None:
        self.is_last_forced_press = False  # the launch that is under way pays off a debt
        self._table, self._connection = table, table.connection
        self._flying: Event | None = None  # the newest card of a launch that has not ended
        self._flying_in: str | None = None  # the boot of the launcher that threw it
        self._held = False  # the newest press was a hold
        self._lid_is_open = False
        self._owed: int | None = None  # by the events alone, which a status can overtake
        self._card_is_stuck = False

    # Events

    def heard(self, event: Event) -> None:
        table = self._table
        table.soundtrack.heard(event)
        match event.name:
            case "press" | "hold":
                self._held = event.name == "hold"
                table.drumming.renew()
                table.attended.restart()
            case "release" if (event.held or 0) >= HOLD_SECONDS and not table.notes.pending:
                table.resume()
            case "windup":
                self._launch_begun(event, cards_come=False)
            case "card":
                self._card(event)
            case "launched":
                self._launched(event)
            case "state":
                self._state(event)
            case "owed":
                self._owed_is(event.cards or 0)
            case "hopper":
                self._loaded(event.remaining or 0)

    def _launch_begun(self, event: Event, *, cards_come: bool) -> None:
        account = self._table.account
        if event.id is None and (owed := account.owed()) and not self._owed:
            ends_it = cards_come and owed[0].penalty.effect.until_cards
            self.is_last_forced_press |= ends_it or (len(owed), owed[0].left) == (1, 1)

    def _card(self, event: Event) -> None:
        table, status = self._table, self._connection.status
        if not self._flying or event.n == 1:
            table.flight = LastLaunch(table.flight.serial + 1)
        table.flight.cards, self._flying = event.n or 0, event
        self._flying_in = status.boot_id if status else None
        self._launch_begun(event, cards_come=True)

    def _state(self, event: Event) -> None:
        table, status = self._table, self._connection.status
        if event.state == "launching":  # in plain mode, a blank press never gets this far
            self._launch_begun(event, cards_come=bool(status and status.mode == "plain"))
        elif not self._flying:
            self.is_last_forced_press = False
        if event.state == "lid_open" and not self._lid_is_open:
            self._mark(remaining=None)
            table.record(LidOpened(table.match.next_serial))
        self._lid_is_open = event.state == "lid_open"

    def _launched(self, event: Event) -> None:
        cards, wanted, code = event.cards or 0, event.wanted or 0, event.code or ""
        if (pending := self._table.notes.pending) and event.id == pending.job:
            self.throw_ended(pending, cards, event.doubt or [], code)
            return
        if code == Code.COOLING and not cards and not self._flying:  # the press was refused
            return
        cause = OF_KIND[event.kind] if event.source == "button" else Cause.PROGRAM
        if event.source == "button" and event.kind:
            self._owed = max(0, wanted - cards) if code else 0
            self._card_is_stuck = bool(self._owed) and (self._card_is_stuck or code == Code.JAM)
        self._count(cards)
        self._record(cause, cards, wanted, event.doubt or [], code)
        if code == Code.STOPPED:
            self._table.pause()

    def throw_ended(self, pending: PendingThrow, cards: int, doubt: list[str], code: str) -> None:
        """By its event, or failing that by its reply. After a crash, the reply has fewer cards than were seen."""
        table = self._table
        table.notes.pending = None
        self._count(cards)
        if self._flying and self._flying.id == pending.job:
            cards = max(cards, self._flying.n or 0)
        if cards or doubt or code in (Code.JAM, Code.EMPTY):
            table.drumming.restart()
            cause = Cause.DUE if pending.due else Cause.TEST
            self._record(cause, cards, pending.count, doubt, code, pending)
        else:
            table.changed()
        if Doubt.INTERRUPTED in doubt:
            table.pause()

    def _record(
        self,
        cause: Cause,
        cards: int,
        wanted: int,
        doubt: list[str],
        code: str,
        job: PendingThrow | None = None,
    ) -> None:
        table, no_sensor = self._table, not self._connection.has_sensor
        sheet, owed, made_up = table.sheet, table.account.owed(), table.account.last_of_the_button
        round = job.round if job else None
        if cause is Cause.HOLD:  # during the count, somebody may already be dealing the next round
            round = RoundId(sheet.id, len(sheet.rounds) + sheet.counting)
        reasons = tuple(reason for reason in doubt if not (no_sensor and reason == Doubt.TIMED))
        at, left = table.match.next_serial, table.account.hopper.count
        launch = Launch(at, cause, cards, wanted, round, doubt=reasons, fault=code, no_sensor=no_sensor)
        table.record(replace(launch, due=job.due, in_hopper=left if round else None) if job else launch)
        if wanted and table.account.hopper.ran_out:
            cards = left or 0
        serial = table.flight.serial + (not self._flying)
        table.flight, self._flying = (
            LastLaunch(serial, cards, wanted, done=True, dealt=cause is not Cause.DRAW),
            None,
        )
        if cause is Cause.DRAW:
            table.repeats.last_press = at
            table.flight.who = sheet.name(owed[0].player) if owed else None
            if owed and not owed[0].left and (owed[0].penalty.effect.until_cards or not table.account.owed()):
                table.drumming.restart()
        elif cause is Cause.OWED and not (code or owed) and made_up and made_up.hit is not None:
            table.drumming.restart()  # that was the end of a debt
        self.is_last_forced_press = False

    def _owed_is(self, cards: int) -> None:
        """Fewer may be owed with no launch: a stuck card was pulled out, or the launcher has forgotten them."""
        table, before, self._owed = self._table, self._owed, cards
        if before and cards < before:
            if self._card_is_stuck and cards == before - 1:
                table.record(PulledOut(table.match.next_serial))
            elif not table.telling.locked():
                table.pause()
            self._card_is_stuck = False

    def _loaded(self, cards: int) -> None:
        table, mark = self._table, self._table.notes.bookmark
        # A launch that is under way takes its cards off the count as it ends.
        before_launch = cards + (self._flying.n or 0 if self._flying else 0)
        if mark and mark.told == cards:
            self._mark(remaining=before_launch, told=None)
            table.changed()
        else:
            self._mark(remaining=before_launch)
            table.record(HopperCounted(table.match.next_serial, before_launch))

    # The bookmark

    def _mark(self, **changes: int | None) -> None:
        if mark := self._table.notes.bookmark:
            self._table.notes.bookmark = replace(mark, **changes)  # type: ignore[arg-type]

    def _count(self, cards: int) -> None:
        if mark := self._table.notes.bookmark:
            self._table.notes.bookmark = mark.after(cards)

    def heard_status(self, status: Status) -> None:
        table = self._table
        table.soundtrack.heard_status(status)
        self._lid_is_open = status.state == "lid_open"
        mark, pending = table.notes.bookmark, table.notes.pending
        restarted = bool(mark and mark.boot_id != status.boot_id)
        if pending and status.job != pending.job:
            return  # the thrower finds out first what came of it
        if status.state == "launching":  # its cards are not in the totals yet
            return
        self.is_last_forced_press = False
        if mark:
            self._catch_up(mark, status, restarted=restarted)
        elif status.remaining is not None and table.account.hopper.count is None:
            table.record(HopperCounted(table.match.next_serial, status.remaining, typed=False))
        if status.owed != self._owed:
            self._card_is_stuck = False
            self._owed_is(status.owed)
        self._card_is_stuck |= bool(status.owed) and status.state == "jam"
        now = Bookmark(status.boot_id, status.total_cards, status.remaining, mark.told if mark else None)
        if now != table.notes.bookmark:
            table.notes.bookmark = now
            table.changed()

    def _catch_up(self, mark: Bookmark, status: Status, *, restarted: bool) -> None:
        table, flying = self._table, self._flying
        missed = unheard = max(0, status.total_cards - mark.total_cards)
        if flying and restarted and self._flying_in != status.boot_id:
            # The daemon died in a launch, and only the table saw its cards.
            cards = flying.n or 0
            cause = Cause.OWED if self._owed else Cause.HOLD if self._held else Cause.DRAW
            wanted = {Cause.OWED: self._owed or 0, Cause.HOLD: max(cards, HAND)}.get(cause, cards)
            self._record(
                Cause.PROGRAM if flying.id else cause, cards, wanted, [Doubt.INTERRUPTED], Code.INTERRUPTED
            )
            table.pause()
            unheard = max(0, missed - cards)
        if unheard:
            self._record(Cause.UNHEARD, unheard, unheard, [], "")
            table.pause()
        elif self._flying and status.state != "lid_open":
            self._flying = None
        told = None if mark.told is None else mark.told - missed
        if status.remaining != mark.after(missed).remaining and (told is None or status.remaining != told):
            table.record(HopperCounted(table.match.next_serial, status.remaining, typed=False))
