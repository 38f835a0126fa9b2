"""The family's matches as JSON, for a copy that another SD card can take back.

It has the past matches, and the scoresheet of a match that nobody has won yet. Serials mean nothing in another file,
and the cards will have been gathered in by then, so the Undo steps and the round's cards are left out.
"""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto

from launcher.game.cards import EDITIONS
from launcher.table.match.cards.debts import Debts, Luck
from launcher.table.match.cards.opening import Opening, RoundStage
from launcher.table.match.match import Match, Step
from launcher.table.match.past import PastMatch, Result
from launcher.table.match.scoresheet import Scoresheet
from launcher.table.match.store.match_file import BAD_DATA, check_playable
from launcher.table.match.store.rows import changed, changes, from_json, to_json
from launcher.table.match.table import Table
from launcher.table.strict_json import Json, exactly

MAX_NAME_LENGTH = 200  # far more than the page takes, where a flag is one letter
MAX_NUMBER = 10**9


@dataclass(frozen=True)
class Matches:
    past: list[PastMatch]  # oldest first
    in_play: Scoresheet | None  # of its opening, only the luck is kept


class InPlay(Enum):
    """What became of the copy's unfinished match."""

    NOTHING_NEW = auto()
    TAKEN = auto()
    LEFT = auto()  # the table has one with scores of its own


def matches_of(table: Table) -> Matches:
    in_play = None
    if _is_on(table.sheet):
        luck = table.account.gathered(0).debts.luck
        in_play = replace(table.sheet, id=0, opening=Opening(debts=Debts(luck=luck)), said=[])
    return Matches(table.past.shown()[::-1], in_play)


def write_matches(matches: Matches) -> Json:
    return {
        "past": [{"date": one.date, "result": to_json(one.result)} for one in matches.past],
        "in_play": matches.in_play and changes(Scoresheet(), matches.in_play),
    }


def read_matches(data: Json) -> Matches:
    """Raises ValueError unless the page can show all of it, and the match can be played on."""
    try:
        past = [_read_past(one) for one in exactly(data["past"], list)]
        return Matches(past, None if data["in_play"] is None else _read_sheet(data["in_play"]))
    except BAD_DATA as error:
        raise ValueError(f"no matches: {error!r}") from None


def take_back(table: Table, matches: Matches) -> tuple[int, InPlay]:
    """Add what the table lacks, in one save. Returns how many past matches that is."""
    here, missing = Counter(map(_identity, table.past.shown())), []
    for one in matches.past:
        here[key := _identity(one)] -= 1  # two matches of one day can end alike
        if here[key] < 0:
            missing.append(one)
    if missing:
        table.past.take_in(missing)
    in_play = _take_in_play(table, matches.in_play)
    table.changed()
    return len(missing), in_play


def _take_in_play(table: Table, copy: Scoresheet | None) -> InPlay:
    """It is a step, so Undo brings back what was there."""
    ours, at = table.sheet, table.match.next_serial
    if not copy or (copy.players == ours.players and _points(copy) == _points(ours)[: len(copy.rounds)]):
        return InPlay.NOTHING_NEW
    if _is_on(ours) and ours.rounds:
        return InPlay.LEFT
    sheet = replace(copy.draft(), id=at)
    count, stage = (
        sheet.count if sheet.counting else None,
        RoundStage.PLAY if sheet.counting else RoundStage.SHUFFLE,
    )
    sheet.begin_round(
        replace(table.account.gathered(at), debts=Debts(luck=copy.opening.debts.luck), stage=stage)
    )
    if count:  # the points that were typed for the last round
        count.hands = [replace(hand, counted_at=at) for hand in count.hands]
        sheet.count, sheet.counting = count, True
        sheet.said = [sheet.seats(at)]
    table.match.say("Take a copy back", sheet)
    return InPlay.TAKEN


def _is_on(sheet: Scoresheet) -> bool:
    return bool(sheet.players) and sheet.winner() is None


def _points(sheet: Scoresheet) -> list[tuple[int | None, int]]:
    return [(count.winner, count.points) for count in sheet.rounds]


def _identity(match: PastMatch) -> object:
    return match.date, match.result.rounds, *match.result.names, *match.result.scores


def _read_past(data: Json) -> PastMatch:
    result, day = from_json(data["result"], Result), data["date"]
    _check(result.names, [*result.scores, result.rounds])
    if result.edition not in EDITIONS or not 0 < result.seated <= len(result.names):
        raise ValueError("no such match can be played")
    return PastMatch(0, result, date=None if day is None else date.fromisoformat(day).isoformat())


def _read_sheet(parts: Json) -> Scoresheet:
    sheet = changed(Scoresheet(), parts)
    luck: Luck = sheet.opening.debts.luck
    sheet.opening, sheet.said = Opening(debts=Debts(luck=luck)), []
    check_playable(Match([Step(0, "", sheet)]))
    counts = [*sheet.rounds, *filter(None, [sheet.count])]
    _check(
        [player.name for player in sheet.players],
        [luck.presses, luck.cards, luck.biggest, *luck.presses_of.values(), *luck.cards_of.values()]
        + [number for count in counts for number in (count.points, *map(sheet.hand_points, count.hands))],
    )
    named = {sheet.counted_for, *(player for count in counts for player in (count.dealer, count.winner))}
    known = named <= {None, *range(len(sheet.players))}
    if not (_is_on(sheet) and known and luck.presses_of.keys() == luck.cards_of.keys()):
        raise ValueError("the match can't be played on")
    return sheet


def _check(names: list[str], numbers: list[int]) -> None:
    if not all(len(name.encode()) > 0 and len(name) <= MAX_NAME_LENGTH for name in names):
        raise ValueError("a name is empty or too long")
    if not all(0 <= number <= MAX_NUMBER for number in numbers):
        raise ValueError("a number is out of range")
