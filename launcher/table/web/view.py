"""Everything that the page draws, as JSON. Every phone gets the same."""

from dataclasses import asdict
from functools import cache

from launcher.client import what_to_check
from launcher.common import text
from launcher.game.cards import EDITION_SIGNS, EDITIONS, Card
from launcher.game.effects import describe
from launcher.game.match import MAX_NAME
from launcher.game.rules import Action, Rules
from launcher.protocol import MAX_PRESSES
from launcher.protocol.codes import Code, Doubt
from launcher.protocol.cues import Cue
from launcher.table.match.cards.account import Account
from launcher.table.match.cards.debts import Debt
from launcher.table.match.cards.dues import Due
from launcher.table.match.cards.happened import Cause
from launcher.table.match.deck import DECK_SIZE, faces, penalties
from launcher.table.match.match import Step
from launcher.table.match.scoresheet import Hand, RoundCount, Scoresheet
from launcher.table.match.table import Table
from launcher.table.strict_json import Json
from launcher.table.web.past_view import LatestMatches


class View:
    """Call it for the state. What only a tap can change is built once, and comes back as the same objects."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._past = LatestMatches(table.past)
        self._sheet = Scoresheet()
        self._of_sheet: Json = {"rounds": []}

    def __call__(self) -> Json:
        table, sheet = self._table, self._table.sheet
        return {
            "serial": table.match.serial,
            "match": self._said(sheet) | _cards(table) if sheet.players else None,
            "nobodys": _nobodys(table.account),
            "undo": _step(table.match.to_undo),
            "redo": _step(table.match.to_redo),
            "past": self._past(),
            "past_changes": table.past.changes,
            "launcher": _launcher(table),
            "flight": dict(vars(table.flight)),
            "cues": [
                {"cue": cue_key(cue), "voice": voice.name, "at": at, "lot": lot, "revision": revision}
                for voice, (cue, at, lot, revision) in table.soundtrack.newest.items()
            ],
            "warning": table.file.warning,
            "editions": _editions(sheet.all_hit_spares_player),
            "deck_size": DECK_SIZE,
            "max_presses": MAX_PRESSES,
            "max_name": MAX_NAME,
        }

    def _said(self, sheet: Scoresheet) -> Json:
        old, rounds = self._sheet, self._of_sheet["rounds"]
        if sheet is old:
            return self._of_sheet
        if sheet.rounds != old.rounds or len(sheet.players) != len(old.players):
            kept = zip(old.rounds, rounds, strict=True) if len(sheet.players) == len(old.players) else ()
            shown = {id(count): built for count, built in kept}
            rounds = [shown.get(id(count)) or _count(sheet, count, {}) for count in sheet.rounds]
        self._sheet, self._of_sheet = sheet, _sheet(sheet) | {"rounds": rounds}
        return self._of_sheet


def cue_key(cue: Cue) -> str:
    return f"{cue.name} {cue.level}"


def _step(step: Step | None) -> Json | None:
    return {"step": step.serial, "label": step.label} if step else None


@cache
def _editions(all_hit_spares_player: bool) -> list[Json]:
    return [_edition(Rules(name, all_hit_spares_player=all_hit_spares_player)) for name in EDITIONS]


def _edition(rules: Rules) -> Json:
    """What each card does comes from the game's own table. The page adds only the looks."""
    signs = EDITION_SIGNS[rules.edition]
    return {
        "name": rules.edition,
        "title": signs.title,
        "note": f"This deck {signs.note}.{' Its hits stack.' * rules.hits_stack}",
        "stacks": rules.hits_stack,
        "faces": [
            {
                "name": name,
                "title": face.title,
                "points": face.points,
                "does": describe(Card(face.kind), rules),
            }
            for name, face in faces(rules.edition).items()
        ],
        "penalties": [
            {
                "name": penalty,
                "title": penalty.caption,
                "presses": penalty.effect.presses,
                "until_cards": penalty.effect.until_cards,
                "everyone": penalty.effect.action is Action.EVERYONE,
            }
            for penalty in penalties(rules.edition)
        ],
    }


def _sheet(sheet: Scoresheet) -> Json:
    return {
        "id": sheet.id,
        "seating": sheet.seating,
        "edition": sheet.edition,
        "all_hit_spares_player": sheet.all_hit_spares_player,
        "dealer": sheet.dealer,
        "counting": sheet.counting,
        "house_cards": [asdict(card) for card in sheet.house_cards],
        "target": Rules.target,
        "scores": sheet.scores(),
        "winner": sheet.winner(),
        "winning_round": sheet.winning_round(),
    }


def _cards(table: Table) -> Json:
    """The part of the match that a launch can change."""
    sheet, account, luck = table.sheet, table.account, table.account.debts.luck
    return {
        "stage": account.stage,
        "players": [
            {
                "name": one.name,
                "presses": luck.presses_of.get(number, 0),
                "cards": luck.cards_of.get(number, 0),
            }
            for number, one in enumerate(sheet.players)
        ],
        "owed": [_debt(debt) for debt in account.owed()],
        "throws": [_due(due) for due in account.due()],
        "holds": [_due(due) for due in account.to_hold()],
        "holding": account.holding(),
        # The next throw needs nothing of people but a press.
        "armed": bool(table.next_due and not table.connection.trouble),
        "tally": _count(sheet, sheet.count, account.grew_at) if sheet.count and sheet.counting else None,
        "presses": luck.presses,
        "cards": luck.cards,
        "biggest": luck.biggest,
        "luckiest": luck.luckiest(sheet.seating),
    }


def _debt(debt: Debt) -> Json:
    return {
        "tap": debt.hit,
        "card": debt.penalty,
        "player": debt.player,
        "left": debt.left,
        "drawn": list(debt.drawn),
        "whom": debt.whom,
        "rightwards": debt.rightwards,
        "stack": debt.stack,
    }


def _due(due: Due) -> Json:
    return {
        "id": due.key,
        "what": due.purpose,
        "player": due.player,
        "count": due.count,
        "got": due.got,
        "earlier": due.earlier,
        "doubt": due.in_doubt,
    }


def _nobodys(account: Account) -> Json | None:
    if not (cards := account.nobodys()):
        return None
    over = account.too_many()
    return {
        "count": cards,
        "of_the_test": account.test_cards,
        "spare_hands": account.spare_hands,
        "too_many": over and _due(over),
    }


def _count(sheet: Scoresheet, count: RoundCount, grew_at: dict[int, int]) -> Json:
    """`hands` goes by player number, and `playing` lists those who were in the round."""
    hands = [count.hand_of(player) or Hand(player) for player in range(len(sheet.players))]
    return {
        "winner": count.winner,
        "playing": [hand.player for hand in count.hands],
        "hands": [
            {
                "cards": hand.cards,
                "typed": hand.typed,
                "progress": hand.progress_given(grew_at),
                "points": sheet.hand_points(hand),
            }
            for hand in hands
        ],
        "points": count.points,
    }


def _launcher(table: Table) -> Json:
    connection, pending, hopper = table.connection, table.notes.pending, table.account.hopper
    status, trouble, cure, due = connection.status, connection.trouble, connection.cure, table.next_due
    waiting = (
        status
        and pending
        and due
        and (status.job, due.key, due.short) == (pending.job, pending.due, pending.count)
    )
    by_itself = status and table.left_to_the_button and not status.claimed
    return {
        "state": connection.state,
        "trouble": trouble,
        "cure": cure and {"title": cure.title, "advice": cure.advice, "steps": list(cure.steps)},
        "remaining": 0 if hopper.ran_out else hopper.count,
        "about": hopper.about,
        "dealing": connection.dealing,
        "owed": connection.owed,
        "check": _what_to_check(table),
        "odds": status.odds if status else None,
        "profiles": status.profiles if status else [],
        "simulated": connection.simulated,
        "counted": connection.has_sensor,
        # Only now does a press deal.
        "armed": bool((waiting or by_itself) and not trouble and connection.state != "launching"),
    }


def _what_to_check(table: Table) -> str:
    if not table.account.doubted:
        return ""
    launch, player = table.account.doubted
    whose = "" if player is None else f"{table.sheet.name(player)}: "
    if Doubt.INTERRUPTED in launch.doubt:
        return f"{whose}The launcher broke off after {text.count(launch.cards, 'card')}. Count them."
    if launch.fault == Code.JAM:  # only in game mode does the button take a stuck card off what it owes
        status = table.connection.status
        kept = status and status.mode == "game" and launch.cause is not Cause.DUE
        return f"{whose}{'Keep the stuck card' if kept else 'Put the stuck card back'}. {what_to_check(())}"
    return whose + what_to_check(launch.doubt)
