"""Taps about who is playing: a new match, and people who come, go and change seats."""

import unicodedata
from dataclasses import dataclass

from launcher.game.cards import EDITIONS
from launcher.game.match import MAX_NAME, MAX_PLAYERS, MIN_PLAYERS
from launcher.table.match.scoresheet import Hand, Ids, PlayerRecord, RoundStage, Scoresheet
from launcher.table.match.taps.base import SheetTap, Tap, TapRefused, seated

MAX_NAMES = 30  # in one match, with those who have left


@dataclass(frozen=True)
class StartMatch(Tap):
    names: list[str]  # a blank one is an empty seat
    edition: str
    all_hit_spares_player: bool = False
    replace: bool = False
    follows: int | None = None  # the id of the only match that this one may replace

    def new_sheet(self, old: Scoresheet | None, ids: Ids) -> Scoresheet:
        """The last player deals, so the first name plays first."""
        if old and not (self.replace or self.follows == old.id):
            raise TapRefused("Somebody has just started a match.")
        names = [name for name in self.names if _tidy(name)]
        if not MIN_PLAYERS <= len(names) <= MAX_PLAYERS:
            raise TapRefused(f"Enter {MIN_PLAYERS} to {MAX_PLAYERS} names.")
        players: list[PlayerRecord] = []
        for name in names:
            _enrol(_checked(name, players), players)
        if self.edition not in EDITIONS:
            raise TapRefused(f"Choose an edition: {', '.join(EDITIONS)}.")
        seating = list(range(len(players)))
        sheet = Scoresheet(next(ids), players, seating, self.edition, self.all_hit_spares_player)
        sheet.dealer, sheet.house_cards = seating[-1], list(old.house_cards) if old else []
        return sheet


@dataclass(frozen=True)
class AddPlayer(SheetTap):
    """The name of somebody who has left brings them back, with their score."""

    name: str

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        name = _checked(self.name, [sheet.players[player] for player in sheet.seating])
        if len(sheet.seating) == MAX_PLAYERS:
            raise TapRefused(f"The table is full: {MAX_PLAYERS} can play.")
        known = [player.name.casefold() for player in sheet.players]
        if name.casefold() not in known:
            if len(known) == MAX_NAMES:
                raise TapRefused(f"One match holds {MAX_NAMES} names. Start a new match.")
            known.append(name.casefold())
            _enrol(name, sheet.players)
        player = known.index(name.casefold())
        sheet.seating.append(player)
        if sheet.stage is not RoundStage.SHUFFLE:
            sheet.deal_in(player, ids)
        if sheet.count and not sheet.count.hand_of(player):
            sheet.count.hands.append(Hand(player))
        return f"{name} joins"


@dataclass(frozen=True)
class RemovePlayer(SheetTap):
    player: int

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        name = seated(sheet, self.player)
        if len(sheet.seating) == MIN_PLAYERS:
            raise TapRefused(f"The game needs {MIN_PLAYERS} players. Add somebody first.")
        if sheet.dealer == self.player:  # the next deal goes to the player on their left
            others = sheet.left_of(self.player)[:-1]
            sheet.dealer = others[0] if sheet.stage is RoundStage.SHUFFLE else others[-1]
        sheet.seating.remove(self.player)
        sheet.debts = [debt for debt in sheet.debts if debt.player != self.player]
        # What was counted of their hand, or won by them, still stands.
        count = sheet.count
        hand = count.hand_of(self.player) if count else None
        if count and hand and not sheet.hand_points(hand) and count.winner != self.player:
            count.hands.remove(hand)
        return f"{name} leaves"


@dataclass(frozen=True)
class RenamePlayer(SheetTap):
    player: int
    name: str

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        old = seated(sheet, self.player)
        player = sheet.players[self.player]
        player.name = _checked(self.name, [other for other in sheet.players if other is not player])
        return f"{old} is now {player.name}"


@dataclass(frozen=True)
class Reseat(SheetTap):
    seating: list[int]
    was: list[int]

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        if sorted(self.seating) != sorted(sheet.seating):
            raise TapRefused("Somebody has just come or gone. Look again.")
        if sheet.seating not in (self.was, self.seating):
            raise TapRefused("Somebody has just changed the seats. Look again.")
        sheet.seating = list(self.seating)
        return "Change seats"


def _enrol(name: str, players: list[PlayerRecord]) -> None:
    identity = name.casefold()
    while any(identity == other.identity for other in players):  # who has since been renamed
        identity += "+"
    players.append(PlayerRecord(name, identity))


def _checked(name: str, others: list[PlayerRecord]) -> str:
    name = _tidy(name)
    if not name:
        raise TapRefused("Type a name.")
    if len(name) > MAX_NAME:
        raise TapRefused(f"Keep each name to {MAX_NAME} letters.")
    if name.casefold() in (other.name.casefold() for other in others):
        raise TapRefused(f"Two players are called {name}. Add an initial.")
    return name


def _tidy(name: str) -> str:
    """Drop what can't be seen or would turn the text around it, but keep what joins emoji and letters."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    seen = (c for c in name if c in "\u200c\u200d" or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return "".join(seen).strip(" \u200c\u200d")
