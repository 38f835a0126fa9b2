"""Everything that the page draws, as JSON. Every phone gets the same."""

from dataclasses import asdict
from functools import cache

from launcher.game.cards import EDITIONS, Card
from launcher.game.effects import describe
from launcher.game.rules import MAX_PRESSES, Action, Rules
from launcher.protocol.cues import Cue
from launcher.table.match.deck import faces, penalties
from launcher.table.match.match_format import to_json
from launcher.table.match.scoresheet import Hand, RoundCount, Scoresheet, Throw
from launcher.table.match.strict_json import Json
from launcher.table.match.table import Table
from launcher.table.match.undo_history import HistoryStep

SHOWN_AS_STORED = (
    *("id", "players", "seating", "edition", "all_hit_spares_player", "dealer", "stage", "counting"),
    *("house_cards", "presses", "cards", "biggest"),
)


def view(table: Table) -> Json:
    history, sheet = table.history, table.sheet
    spares = bool(sheet and sheet.all_hit_spares_player)
    return {
        "serial": history.serial,
        "match": sheet and _match(sheet) | {"armed": _is_armed(table)},
        "undo": _step(history.to_undo),
        "redo": _step(history.to_redo),
        "launcher": _launcher(table),
        "flight": asdict(table.flight),
        "cues": [
            {"cue": cue_key(cue), "voice": voice.name, "at": at, "lot": lot, "edition": edition}
            for voice, (cue, at, lot, edition) in table.soundtrack.newest.items()
        ],
        "warning": table.file.warning,
        "editions": [_edition(Rules(name, all_hit_spares_player=spares)) for name in EDITIONS],
        "max_presses": MAX_PRESSES,
    }


def cue_key(cue: Cue) -> str:
    return f"{cue.name} {cue.level}"


def _step(step: HistoryStep | None) -> Json | None:
    return {"step": step.serial, "label": step.label} if step else None


@cache
def _edition(rules: Rules) -> Json:
    """What each card does comes from the game's own table. The page adds only the looks."""
    return {
        "name": rules.edition,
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


def _match(sheet: Scoresheet) -> Json:
    stored = to_json(sheet)
    return {key: stored[key] for key in SHOWN_AS_STORED} | {
        "owed": to_json(sheet.owed()),
        "throws": [_throw(sheet, throw) for throw in sheet.due()],
        "holding": sheet.holding(),
        "notice": sheet.to_read(),
        "rounds": [_count(sheet, past) for past in sheet.rounds],
        "tally": _count(sheet, sheet.count) if sheet.count and sheet.counting else None,
        "target": Rules.target,
        "scores": sheet.scores(),
        "winner": sheet.winner(),
        "winning_round": sheet.winning_round(),
        "luckiest": sheet.luckiest(),
    }


def _throw(sheet: Scoresheet, throw: Throw) -> Json:
    return dict(to_json(throw)) | {"got": sheet.got(throw), "doubt": sheet.in_doubt(throw)}


def _is_armed(table: Table) -> bool:
    """Whether the next throw needs nothing of people but a press."""
    return bool(table.sheet and table.sheet.next_throw() and not table.connection.trouble)


def _count(sheet: Scoresheet, count: RoundCount) -> Json:
    """`hands` goes by player number, and `playing` lists those who were in the round."""
    hands = [count.hand_of(player) or Hand(player) for player in range(len(sheet.players))]
    return {
        "winner": count.winner,
        "playing": [hand.player for hand in count.hands],
        "hands": [to_json(hand) | {"points": sheet.hand_points(hand)} for hand in hands],
        "points": sheet.round_points(count),
    }


def _launcher(table: Table) -> Json:
    connection, pending = table.connection, table.pending
    status, trouble, cure = connection.status, connection.trouble, connection.cure
    waiting = status and pending and status.job == pending.job and table.wants(pending)
    by_itself = status and table.left_to_the_button and not (status.claimed or status.state == "launching")
    return {
        "state": connection.state,
        "trouble": trouble,
        "remaining": connection.remaining,
        "cure": cure and {"title": cure.title, "advice": cure.advice},
        "dealing": connection.dealing,
        "owed": connection.owed,
        "check": table.check,
        "odds": status.odds if status else None,
        "profiles": status.profiles if status else [],
        "simulated": connection.simulated,
        "counted": connection.has_sensor,
        "armed": bool((waiting or by_itself) and not trouble),  # only now does a press deal
    }
