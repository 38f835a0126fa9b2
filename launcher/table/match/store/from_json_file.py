"""The way up from `match.json`, whose last format was 3.

There, each step is a whole scoresheet with the cards worked in. Those become the step's `Opening`. What flew after
a step becomes things that happened, so that an Undo to that step reads them again.
"""

from dataclasses import replace

from launcher.game.round import HAND
from launcher.table.match.cards.debts import Debt, Debts, Luck
from launcher.table.match.cards.dues import FIRST_CARD, Due, Purpose, draw_key, hand_key
from launcher.table.match.cards.happened import Cause, Launch, RoundId
from launcher.table.match.cards.hopper import Hopper
from launcher.table.match.cards.opening import Opening, RoundStage
from launcher.table.match.match import Match, Step
from launcher.table.match.scoresheet import HouseCard, Player, RoundCount, Scoresheet
from launcher.table.match.store.older_json import from_format_1, from_format_2
from launcher.table.match.store.rows import LauncherNotes, PendingThrow, from_json
from launcher.table.strict_json import Json, exactly

LAST_FORMAT = 3
SOME_DOUBT = ("unseen",)  # the reasons were not kept

Owner = tuple[str, RoundId | None]  # of an account of cards: the key of its `Due`, and for a deal the round


def migrate(data: Json) -> tuple[Match, LauncherNotes]:
    """Raises ValueError, LookupError or TypeError for a damaged file."""
    if data["format"] == 1:
        data = from_format_1(data)
    if data["format"] == 2:
        data = from_format_2(data)
    if data["format"] != LAST_FORMAT:
        raise ValueError("no such format")
    migration = _Migration(data)
    return migration.match(), migration.notes()


class _Migration:
    def __init__(self, data: Json) -> None:
        self._data, self._thrown = data, exactly(data["thrown"], dict)
        self._steps: list[tuple[Json, Json | None]] = []
        match = None
        for step in data["steps"]:
            match = None if step["changes"] is None else (match or {}) | step["changes"]
            self._steps.append((step, match))
        matches = [one for one in (*(match for _, match in self._steps), data["match"]) if one]
        self._owners = {throw["account"]: _owner(throw, one) for one in matches for throw in one["throws"]}
        self._rounds: dict[int, RoundCount] = {}  # by the id of their JSON, which steps share

    def match(self) -> Match:
        data, serial = self._data, exactly(self._data["serial"], int)
        first_undone = len(self._steps) - exactly(data["undone"], int)
        if not 0 < first_undone <= len(self._steps):
            raise ValueError("more is undone than was done")
        steps, undone = [], 0
        for place, (step, match) in enumerate(self._steps):
            label, at = exactly(step["label"], str), exactly(step["serial"], int)
            if not (place and match and label == f"Odds: {match.get('odds')}"):  # a setting is no step
                steps.append(Step(at, label, self._sheet(match, at)))
                undone += place >= first_undone
        return Match(steps, undone, self._sheet(data["match"], serial), self._happened(), serial)

    def notes(self) -> LauncherNotes:
        data, notes = self._data, LauncherNotes()
        if job := data["job"]:
            due, round = self._owner_of(job["account"])
            notes.pending = from_json(
                {"job": job["id"], "boot_id": job["boot_id"], "count": job["count"]}, PendingThrow
            )
            notes.pending = notes.pending and replace(notes.pending, due=due, round=round)
        if data["odds_unsent"]:
            notes.odds = from_json((data["match"] or {}).get("odds") or data["first_odds"], str | None)
        return notes

    def _owner_of(self, account: str) -> Owner:
        if account in self._owners:
            return self._owners[account]
        if account.startswith("throw "):
            return draw_key(int(account.removeprefix("throw "))), None
        match, scored, _, whose = account.split("/", 3)
        return hand_key(whose) if whose else FIRST_CARD, RoundId(int(match), int(scored))

    def _happened(self) -> list[Launch]:
        launches = []
        for press in self._data["presses"]:
            at, cards, wanted = (exactly(press[key], int) for key in ("serial", "cards", "wanted"))
            launches.append(
                Launch(at, Cause.DRAW, cards, wanted, doubt=SOME_DOUBT * bool(press.get("doubt")))
            )
        for account, thrown in self._thrown.items():
            if cards := exactly(thrown["cards"], int):
                due, round = self._owner_of(account)
                launches.append(Launch(exactly(thrown["serial"], int), Cause.DUE, cards, cards, round, due))
        return sorted(launches, key=lambda launch: launch.at)

    def _sheet(self, match: Json | None, at: int) -> Scoresheet:
        if match is None:
            return Scoresheet(opening=Opening(at))
        sheet = Scoresheet(
            exactly(match["id"], int),
            [from_json({key: one[key] for key in ("name", "identity")}, Player) for one in match["players"]],
            from_json(match["seating"], list[int]),
            exactly(match["edition"], str),
            exactly(match.get("all_hit_spares_player", False), bool),
            exactly(match["dealer"], int),
            count=from_json(match["tally"], RoundCount | None),
            counting=exactly(match["counting"], bool),
            counted_for=from_json(match.get("counted_for"), int | None),
            house_cards=from_json(match["house_cards"], list[HouseCard]),
        )
        for count in match["rounds"]:
            if id(count) not in self._rounds:
                self._rounds[id(count)] = from_json(count, RoundCount)
                sheet.add_up(self._rounds[id(count)])
            sheet.rounds.append(self._rounds[id(count)])
        if sheet.count:
            sheet.add_up(sheet.count)
            for hand in sheet.count.hands:
                hand.counted_at = at
        stage, dues = RoundStage(match["stage"]), self._dues(match, sheet, at)
        hopper = Hopper(out=None if dues else 0)
        sheet.opening = Opening(at, hopper, _debts(match), stage, dues, exactly(match.get("strays", 0), int))
        sheet.said = [sheet.seats(at)]
        return sheet

    def _dues(self, match: Json, sheet: Scoresheet, at: int) -> tuple[Due, ...]:
        dues, playing = {}, match["stage"] == RoundStage.PLAY
        for account, thrown in self._thrown.items():  # a deal that was undone has its cards, but no throws
            if account.startswith(f"{sheet.id}/{len(sheet.rounds)}/{match.get('shuffle', 0)}/"):
                key = self._owner_of(account)[0]
                dues[key] = Due(key, flown=thrown["cards"] * (thrown["serial"] <= at))
        if match["stage"] != RoundStage.SHUFFLE:  # formats 1 and 2 kept no hand that was complete
            for player in sheet.seating:
                key = hand_key(sheet.players[player].identity)
                dues[key] = Due(key, Purpose.HAND, player, HAND, correction=HAND, played=playing)
        for throw in match["throws"]:
            thrown = self._thrown.get(throw["account"], {"cards": 0, "doubts": 0, "serial": 0})
            named = {"purpose": throw["what"], "player": throw["player"], "count": throw["count"]}
            named |= {
                "correction": throw["correction"],
                "hit": throw.get("tap"),
                "earlier": throw.get("earlier", 0),
            }
            due = from_json(
                named | {"key": self._owner_of(throw["account"])[0], "flown": thrown["cards"]}, Due
            )
            if throw.get("waived"):
                due.still_lacks(0)
            due.played, due.in_doubt = playing, thrown["doubts"] > throw["doubts_settled"]
            if thrown["serial"] > at:
                due.flown = 0
            elif playing and not match.get("notice"):  # any extra cards have been seen to
                due.correction -= max(0, due.got - due.count)
            dues[due.key] = due
        return tuple(dues.values())


def _owner(throw: Json, match: Json) -> Owner:
    if throw["what"] == Purpose.MISSING:
        return draw_key(throw["id"]), None
    key = FIRST_CARD if throw["player"] is None else hand_key(match["players"][throw["player"]]["identity"])
    return key, RoundId(match["id"], len(match["rounds"]))


def _debts(match: Json) -> Debts:
    renamed = {"tap": "hit", "card": "penalty", "by": "under"}
    debts = [
        from_json({renamed.get(key, key): value for key, value in one.items()}, Debt) for one in match["owed"]
    ]
    luck = from_json({key: match[key] for key in ("presses", "cards", "biggest")}, Luck)
    for number, player in enumerate(match["players"]):
        luck.presses_of[number], luck.cards_of[number] = (
            exactly(player[key], int) for key in ("presses", "cards")
        )
    return Debts(debts, luck)
