"""Past matches: the result of every match that has been won, and the tally of wins. Pure: no I/O, no clock.

Nobody files a match. After each change, `follow` is shown the scoresheet, and makes that match's entry agree with it.
So an Undo, a Redo, a correction and a new name need no code of their own.
"""

import datetime
import heapq
from collections.abc import Iterable
from dataclasses import dataclass, replace

from launcher.table.match.scoresheet import Scoresheet


@dataclass(frozen=True)
class Result:
    names: list[str]  # in the order of their seats, and then those who had left
    scores: list[int]
    seated: int
    winner: int  # a place in `names`
    rounds: int
    edition: str
    all_hit_spares_player: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.winner < len(self.names) == len(self.scores):
            raise ValueError("the names, the scores and the winner don't fit")


@dataclass(frozen=True)
class PastMatch:
    number: int  # from 1, in the order of winning
    result: Result
    match: int | None = None  # the id of its scoresheet, if that is in the same file
    date: str | None = None  # by the phone that tapped the win, as the Pi has no clock
    removed: bool = False  # by somebody, who may put it back
    undone: bool = False  # nobody has won after all. A Redo brings the entry back as it was.

    def __post_init__(self) -> None:
        if self.date is not None:
            datetime.date.fromisoformat(self.date)


@dataclass
class Wins:
    name: str
    won: int = 0
    played: int = 0


def result_of(sheet: Scoresheet) -> Result | None:
    """None until somebody has won. Somebody who left without playing a round is not in it."""
    winner, rounds = sheet.winner(), sheet.winning_round()
    if winner is None or rounds is None:
        return None
    played = {hand.player for count in sheet.rounds for hand in count.hands}
    players, scores = [*sheet.seating, *sorted(played - set(sheet.seating))], sheet.scores()
    return Result(
        [sheet.players[player].name for player in players],
        [scores[player] for player in players],
        len(sheet.seating),
        players.index(winner),
        rounds,
        sheet.edition,
        sheet.all_hit_spares_player,
    )


class PastMatches:
    def __init__(self, entries: Iterable[PastMatch] = ()) -> None:
        """`entries` come oldest first."""
        self.entries = {entry.number: entry for entry in entries}
        self.changes = 0  # since the table started
        self._numbers = {entry.match: entry.number for entry in self.entries.values()}
        self._unsaved: dict[int, PastMatch] = {}
        self._followed: Scoresheet | None = None
        self._shown: list[PastMatch] | None = None
        self._wins: list[Wins] | None = None

    def shown(self) -> list[PastMatch]:
        """Newest first. It is the same list until something changes."""
        if self._shown is None:
            self._shown = [one for one in reversed(self.entries.values()) if not (one.removed or one.undone)]
        return self._shown

    def wins(self) -> list[Wins]:
        """For each name, most wins first, and then who played last. Capitals make no difference."""
        if self._wins is None:
            tally: dict[str, Wins] = {}
            for entry in self.shown():
                for place, name in enumerate(entry.result.names):
                    wins = tally.get(key := name.casefold()) or tally.setdefault(key, Wins(name))
                    wins.played += 1
                    wins.won += place == entry.result.winner
            self._wins = sorted(tally.values(), key=lambda wins: -wins.won)
        return self._wins

    def follow(self, sheet: Scoresheet, today: str | None = None) -> None:
        """Make the entry of this sheet's match agree with it."""
        if sheet is self._followed or not sheet.players:
            return
        self._followed = sheet
        old, result = self.entries.get(self._numbers.get(sheet.id, 0)), result_of(sheet)
        if result is None:
            if old:
                self._put(replace(old, undone=True))
        elif old and (result == old.result or not old.undone):
            self._put(replace(old, result=result, undone=False))
        else:
            number = old.number if old else next(reversed(self.entries), 0) + 1
            self._put(PastMatch(number, result, sheet.id, today))

    def set_removed(self, number: int, removed: bool) -> None:
        """Raises KeyError if there is no such match."""
        self._put(replace(self.entries[number], removed=removed))

    def begin_file(self, sheets: Iterable[Scoresheet]) -> None:
        """For a new file, whose undo history has `sheets`, oldest first: every entry is to be saved in it.

        Ids start again in a new file, so an old entry stays tied to its id only if that is still the same match.
        """
        last = {sheet.id: sheet for sheet in sheets}
        for entry in list(self.entries.values()):
            same = entry.match in last and result_of(last[entry.match]) == entry.result
            self.entries[entry.number] = entry if same else replace(entry, match=None)
        self._numbers = {entry.match: entry.number for entry in self.entries.values()}
        self._unsaved = dict(self.entries)
        for sheet in last.values():
            self.follow(sheet)

    def take_in(self, others: list[PastMatch]) -> None:
        """Add matches from another file, oldest first. They go in by date, so all are numbered afresh."""
        merged = list(heapq.merge(others, self.entries.values(), key=lambda entry: entry.date or ""))
        self.entries = {}
        for number, entry in enumerate(merged, 1):
            self._put(replace(entry, number=number))

    def take_unsaved(self) -> list[PastMatch]:
        unsaved, self._unsaved = self._unsaved, {}
        return list(unsaved.values())

    def _put(self, entry: PastMatch) -> None:
        if entry != self.entries.get(entry.number):
            self.entries[entry.number] = self._unsaved[entry.number] = entry
            self._numbers[entry.match] = entry.number
            self._shown = self._wins = None
            self.changes += 1
