"""Taps that count the hands and score a round. With `round`, a tap corrects that scored round in place."""

from dataclasses import dataclass

from launcher.common import text
from launcher.table.match.cards.account import Account
from launcher.table.match.cards.opening import RoundStage
from launcher.table.match.deck import Face, faces
from launcher.table.match.scoresheet import Hand, Progress, RoundCount, Scoresheet
from launcher.table.match.taps.base import SheetTap, TapRefused


@dataclass(frozen=True)
class EndRound(SheetTap):
    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        if cards.stage is not RoundStage.PLAY and not cards.by_button:
            raise TapRefused("No round is being played.")
        if not sheet.counting:
            count = sheet.count = sheet.count or RoundCount(sheet.dealer, [])
            # The round counts those who played it, whoever comes or goes from here on.
            count.hands = [count.hand_of(player) or Hand(player) for player in sheet.seating]
            if count.winner is not None:  # this time it may be somebody else
                sheet.counted_for, count.winner = count.winner, None
            sheet.counting = True
        return "Somebody went out"


@dataclass(frozen=True)
class KeepPlaying(SheetTap):
    """The count is kept, but the hands may change, so each must be looked at again."""

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        if sheet.count:
            sheet.counting = False
            for hand in sheet.count.hands:
                if hand.progress is Progress.COUNTED:
                    hand.progress = Progress.COUNTING
        return "Back to the game"


@dataclass(frozen=True, kw_only=True)
class CountTap(SheetTap):
    player: int
    round: int | None = None

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str | None:
        if self.round is not None:
            if not 1 <= self.round <= len(sheet.rounds):
                raise TapRefused("There is no such round.")
            sheet.unshare_round(self.round)
        label = self._change(sheet, at)
        sheet.add_up(self._count(sheet))
        return label

    def _change(self, sheet: Scoresheet, at: int) -> str | None:
        raise NotImplementedError

    def _count(self, sheet: Scoresheet) -> RoundCount:
        return _open_count(sheet) if self.round is None else sheet.rounds[self.round - 1]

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

    def _change(self, sheet: Scoresheet, at: int) -> str:
        count, player = self._count(sheet), self._hand(sheet).player
        if self.first and count.winner is not None and count.winner != player:
            raise TapRefused(f"Somebody has just said that {sheet.name(count.winner)} went out. Look again.")
        if (
            count.winner not in (None, player)
            and (old := count.hand_of(count.winner))
            and not sheet.hand_points(old)
        ):
            old.progress = Progress.UNCOUNTED
        count.winner = player
        if count is sheet.count:
            if sheet.counted_for not in (None, player):  # play went on, so those are not the hands any more
                count.hands = [Hand(hand.player) for hand in count.hands]
            sheet.counted_for = None
        return self._label(sheet, "{} went out")


@dataclass(frozen=True, kw_only=True)
class BeginHand(CountTap):
    def _change(self, sheet: Scoresheet, at: int) -> None:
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
    def _change(self, sheet: Scoresheet, at: int) -> str:
        hand, face = self._losing_hand(sheet), self._face(sheet)
        if sum(other.cards.count(self.card) for other in self._count(sheet).losing()) >= face.copies:
            raise TapRefused(f"The deck has only {face.copies} of that card. Check the hands.")
        hand.cards.append(self.card)
        return self._label(sheet, f"{{}}'s {face.title}")


@dataclass(frozen=True, kw_only=True)
class RemoveCard(CardTap):
    takes_back = True

    def _change(self, sheet: Scoresheet, at: int) -> str:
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

    def _change(self, sheet: Scoresheet, at: int) -> str:
        hand = self._losing_hand(sheet)
        if hand.typed not in (self.was, self.points):
            raise TapRefused(f"Somebody else has typed {hand.typed} for this hand. Type again to change it.")
        hand.typed = _possible(sheet, self.points)
        return self._label(sheet, f"{{}}'s {text.count(self.points, 'point')}")


@dataclass(frozen=True, kw_only=True)
class FinishHand(CountTap):
    points: int  # as the phone showed them
    unchanged: bool = False  # it was only looked at

    def _change(self, sheet: Scoresheet, at: int) -> str | None:
        hand = self._losing_hand(sheet)
        if (points := sheet.hand_points(hand)) != self.points:
            raise TapRefused(f"This hand now counts {points}, not {self.points}. Check it.")
        hand.progress = Progress.COUNTED if points else Progress.UNCOUNTED
        hand.counted_at = at
        if self.unchanged:
            return None
        return self._label(sheet, "{} is counted" if points else "Stop counting {}")


@dataclass(frozen=True)
class ScoreRound(SheetTap):
    points: int | None = None  # as the phone showed them; with None, the hands are taken as they stand
    winner: int | None = None

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        count = _open_count(sheet)
        if count.winner is None:
            raise TapRefused("Tap who went out first.")
        if self.winner not in (None, count.winner):
            raise TapRefused(f"Somebody has just said that {sheet.name(count.winner)} went out. Look again.")
        points = count.points
        self._check_ready(sheet, cards, count)
        sheet.rounds.append(count)
        sheet.dealer = sheet.left_of(sheet.dealer)[0]
        sheet.begin_round(cards.early_deal.opening if cards.early_deal else cards.gathered(at))
        return f"{text.count(points, 'point')} for {sheet.name(count.winner)}"

    def _check_ready(self, sheet: Scoresheet, cards: Account, count: RoundCount) -> None:
        points = count.points
        if owed := cards.owed():
            name = sheet.name(owed[0].player)
            raise TapRefused(f"{name} still has to press, and those cards count. Press, or cancel it.")
        if cards.due():
            raise TapRefused('Cards are still due, and they count. Throw them, or tap "No more needed".')
        if not points:
            raise TapRefused("Count the cards left in each hand first.")
        if self.points is None:
            return
        for hand in count.losing():
            if hand.progress_given(cards.grew_at) is Progress.COUNTING:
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
