"""Taps about who is playing: a new match, and people who come, go and change seats."""

from dataclasses import dataclass, replace

from launcher.game.cards import EDITIONS
from launcher.game.match import MAX_NAME, MAX_PLAYERS, MIN_PLAYERS
from launcher.table.match.cards.account import Account
from launcher.table.match.cards.debts import Debts
from launcher.table.match.cards.opening import RoundStage
from launcher.table.match.scoresheet import Player, Scoresheet
from launcher.table.match.taps.base import SheetTap, Tap, TapRefused, seated
from launcher.table.names import isolated, length, tidy

MAX_NAMES = 30  # in one match, with those who have left


@dataclass(frozen=True)
class StartMatch(Tap):
    names: list[str]  # a blank one is an empty seat
    edition: str
    all_hit_spares_player: bool = False
    replace: bool = False
    follows: int | None = None  # the id of the only match that this one may replace

    def new_sheet(self, old: Scoresheet, cards: Account, at: int) -> Scoresheet:
        """The last player deals, so the first name plays first."""
        if old.players and not (self.replace or self.follows == old.id):
            raise TapRefused("Somebody has just started a match.")
        names = [name for name in self.names if tidy(name)]
        if not MIN_PLAYERS <= len(names) <= MAX_PLAYERS:
            raise TapRefused(f"Enter {MIN_PLAYERS} to {MAX_PLAYERS} names.")
        players: list[Player] = []
        for name in names:
            _enrol(_checked(name, players), players)
        if self.edition not in EDITIONS:
            raise TapRefused(f"Choose an edition: {', '.join(EDITIONS)}.")
        seating = list(range(len(players)))
        sheet = Scoresheet(at, players, seating, self.edition, self.all_hit_spares_player)
        sheet.dealer, sheet.house_cards, sheet.said = seating[-1], list(old.house_cards), old.said
        early = cards.early_deal  # hands that were dealt before the names were in
        opening = early.opening if early and not early.played else cards.gathered(at)
        sheet.begin_round(replace(opening, debts=Debts()))
        return sheet


@dataclass(frozen=True)
class AddPlayer(SheetTap):
    """The name of somebody who has left brings them back, with their score."""

    name: str

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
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
        return f"{isolated(name)} joins"


@dataclass(frozen=True)
class RemovePlayer(SheetTap):
    player: int

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        name = seated(sheet, self.player)
        if len(sheet.seating) == MIN_PLAYERS:
            raise TapRefused(f"The game needs {MIN_PLAYERS} players. Add somebody first.")
        if sheet.dealer == self.player:  # the next deal goes to the player on their left
            others = sheet.left_of(self.player)[:-1]
            sheet.dealer = others[0] if cards.stage is RoundStage.SHUFFLE else others[-1]
        sheet.seating.remove(self.player)
        return f"{name} leaves"


@dataclass(frozen=True)
class RenamePlayer(SheetTap):
    player: int
    name: str

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        old = seated(sheet, self.player)
        player = sheet.players[self.player]
        name = _checked(self.name, [other for other in sheet.players if other is not player])
        sheet.players[self.player] = replace(player, name=name)
        return f"{old} is now {isolated(name)}"


@dataclass(frozen=True)
class Reseat(SheetTap):
    seating: list[int]
    was: list[int]

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        if sorted(self.seating) != sorted(sheet.seating):
            raise TapRefused("Somebody has just come or gone. Look again.")
        if sheet.seating not in (self.was, self.seating):
            raise TapRefused("Somebody has just changed the seats. Look again.")
        sheet.seating = list(self.seating)
        return "Change seats"


def _enrol(name: str, players: list[Player]) -> None:
    identity = name.casefold()
    while any(identity == other.identity for other in players):  # who has since been renamed
        identity += "+"
    players.append(Player(name, identity))


def _checked(name: str, others: list[Player]) -> str:
    name = tidy(name)
    if not name:
        raise TapRefused("Type a name.")
    if length(name) > MAX_NAME:
        raise TapRefused(f"That name has {length(name)} letters. Keep it to {MAX_NAME}.")
    if name.casefold() in (other.name.casefold() for other in others):
        raise TapRefused(f"Two players are called {isolated(name)}. Add an initial.")
    return name
