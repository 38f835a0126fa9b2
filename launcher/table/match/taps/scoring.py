"""Taps that count the hands and score a round. With `round`, a tap corrects that scored round in place."""

from dataclasses import dataclass

from launcher.common import text
from launcher.table.match.deck import Face, faces
from launcher.table.match.scoresheet import Hand, Ids, Progress, RoundCount, RoundStage, Scoresheet
from launcher.table.match.taps.base import SheetTap, TapRefused


@dataclass(frozen=True)
class EndRound(SheetTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        if sheet.stage is not RoundStage.PLAY:
            raise TapRefused("No round is being played.")
        sheet.count = sheet.count or RoundCount(sheet.dealer, [Hand(player) for player in sheet.seating])
        if not sheet.counting and sheet.count.winner is not None:  # this time it may be somebody else
            sheet.counted_for, sheet.count.winner = sheet.count.winner, None
        sheet.counting = True
        return "Somebody went out"


@dataclass(frozen=True)
class KeepPlaying(SheetTap):
    """The count is kept, but the hands may change, so each must be looked at again."""

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        if sheet.count:
            sheet.counting = False
            for hand in sheet.count.hands:
                sheet.count_again(hand.player)
        return "Back to the game"


@dataclass(frozen=True, kw_only=True)
class CountTap(SheetTap):
    player: int
    round: int | None = None

    def _count(self, sheet: Scoresheet) -> RoundCount:
        if self.round is not None:
            if not 1 <= self.round <= len(sheet.rounds):
                raise TapRefused("There is no such round.")
            return sheet.rounds[self.round - 1]
        return _open_count(sheet)

    def _hand(self, sheet: Scoresheet) -> Hand:
        hand = self._count(sheet).hand_of(self.player)
        if hand is None:
            raise TapRefused("That player was not in this round.")
        return hand

    def _losing_hand(self, sheet: Scoresheet) -> Hand:
        """The hand, which from now on is being counted."""
        hand, count = self._hand(sheet), self._count(sheet)
        if self.player == count.winner:
            raise TapRefused(f"{sheet.name(self.player)} went out, and has no cards.")
        if count is sheet.count:
            hand.progress = Progress.COUNTING
        return hand

    def _label(self, sheet: Scoresheet, words: str) -> str:
        words = words.format(sheet.name(self.player))
        return words if self.round is None else f"Round {self.round}: {words}"


@dataclass(frozen=True, kw_only=True)
class WentOut(CountTap):
    first: bool = False  # it answers "Who went out?", and is not meant to correct another answer

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        count, player = self._count(sheet), self._hand(sheet).player
        if self.first and count.winner is not None and count.winner != player:
            raise TapRefused(f"Somebody has just said that {sheet.name(count.winner)} went out. Look again.")
        count.winner = player
        if count is sheet.count:
            if sheet.counted_for not in (None, player):  # play went on, so those are not the hands any more
                count.hands = [Hand(hand.player) for hand in count.hands]
            sheet.counted_for = None
        return self._label(sheet, "{} went out")


@dataclass(frozen=True, kw_only=True)
class BeginHand(CountTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> None:
        self._losing_hand(sheet)


@dataclass(frozen=True, kw_only=True)
class CardTap(CountTap):
    card: str
    double_tap_seconds = 0.35  # a hand may well hold two of a kind
    together_seconds = 2

    def _face(self, sheet: Scoresheet) -> Face:
        if self.card not in faces(sheet.edition):
            raise TapRefused(f"The {sheet.edition} edition has no such card.")
        return faces(sheet.edition)[self.card]


@dataclass(frozen=True, kw_only=True)
class AddCard(CardTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        hand, face = self._losing_hand(sheet), self._face(sheet)
        if sum(other.cards.count(self.card) for other in self._count(sheet).losing()) >= face.copies:
            raise TapRefused(f"The deck has only {face.copies} of that card. Check the hands.")
        hand.cards.append(self.card)
        return self._label(sheet, f"{{}}'s {face.title}")


@dataclass(frozen=True, kw_only=True)
class RemoveCard(CardTap):
    takes_back = True

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        hand, face = self._losing_hand(sheet), self._face(sheet)
        if self.card not in hand.cards:
            raise TapRefused(f"That hand has no {face.title} any more.")
        hand.cards.remove(self.card)
        return self._label(sheet, f"Take back {{}}'s {face.title}")


@dataclass(frozen=True, kw_only=True)
class TypePoints(CountTap):
    """Points on top of the cards that were tapped. `was` is the number that they replace."""

    points: int
    was: int

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        hand = self._losing_hand(sheet)
        if hand.typed not in (self.was, self.points):
            raise TapRefused(f"Somebody else has typed {hand.typed} for this hand. Type again to change it.")
        hand.typed = _possible(sheet, self.points)
        return self._label(sheet, f"{{}}'s {text.count(self.points, 'point')}")


@dataclass(frozen=True, kw_only=True)
class FinishHand(CountTap):
    points: int  # as the phone showed them
    unchanged: bool = False  # it was only looked at

    def apply(self, sheet: Scoresheet, ids: Ids) -> str | None:
        hand = self._losing_hand(sheet)
        if (points := sheet.hand_points(hand)) != self.points:
            raise TapRefused(f"This hand now counts {points}, not {self.points}. Check it.")
        hand.progress = Progress.COUNTED if points else Progress.UNCOUNTED
        if self.unchanged:
            return None
        return self._label(sheet, "{} is counted" if points else "Stop counting {}")


@dataclass(frozen=True)
class ScoreRound(SheetTap):
    points: int | None = None  # as the phone showed them; with None, the hands are taken as they stand
    winner: int | None = None

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        count = _open_count(sheet)
        if count.winner is None:
            raise TapRefused("Tap who went out first.")
        if self.winner not in (None, count.winner):
            raise TapRefused(f"Somebody has just said that {sheet.name(count.winner)} went out. Look again.")
        points = sheet.round_points(count)
        self._check_ready(sheet, count, points)
        sheet.rounds.append(count)
        sheet.dealer = sheet.left_of(sheet.dealer)[0]
        sheet.clear_round()
        return f"{text.count(points, 'point')} for {sheet.name(count.winner)}"

    def _check_ready(self, sheet: Scoresheet, count: RoundCount, points: int) -> None:
        if owed := sheet.owed():
            name = sheet.name(owed[0].player)
            raise TapRefused(f"{name} still has to press, and those cards count. Press, or cancel it.")
        if sheet.due():
            raise TapRefused('Cards are still due, and they count. Throw them, or tap "No more needed".')
        if not points:
            raise TapRefused("Count the cards left in each hand first.")
        if self.points is None:
            return
        for hand in count.losing():
            if hand.progress is Progress.COUNTING:
                raise TapRefused(f"{sheet.name(hand.player)}'s hand is still being counted.")
        if points != self.points:
            raise TapRefused(f"The hands now count {points}, not {self.points}. Check them.")


def _open_count(sheet: Scoresheet) -> RoundCount:
    if not sheet.counting or sheet.count is None:
        raise TapRefused("No round is being counted.")
    return sheet.count


def _possible(sheet: Scoresheet, points: int) -> int:
    most = sum(face.points * face.copies for face in faces(sheet.edition).values())
    if not 0 <= points <= most:
        raise TapRefused(f"Type a number from 0 to {most}: that is the whole deck.")
    return points
