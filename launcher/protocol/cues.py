"""The moments of a game that are worth a sound, a flash or a word, worked out from the launcher's events.

The LED, the buzzer, `launcher sounds` and the table page all take their cues from here.
"""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from launcher.common.record import Record
from launcher.protocol.codes import DOUBT_WORDS, Doubt

Fields = Mapping[str, Any]


class CueName(StrEnum):
    """A moment that gets a sound and a rhythm. The value names its files in a sound pack."""

    PRESS = "press"
    BLANK = "blank"
    FEW = "few"
    PILE = "pile"
    YOUR_PRESS = "your-press"
    EMPTY = "empty"
    JAM = "jam"
    WINNER = "winner"  # no event gives this one: only the table knows who won
    # The rest come only in game mode.
    WINDUP = "windup"
    HELD = "held"
    DEALING = "dealing"
    DEALT = "dealt"
    OWED = "owed"
    CLEARED = "cleared"
    GENTLE = "odds-gentle"
    CLASSIC = "odds-classic"
    WILD = "odds-wild"
    CUSTOM = "odds-custom"


MEANINGS = {
    CueName.PRESS: "Your press was heard",
    CueName.BLANK: "No cards for you",
    CueName.FEW: "Up to 7 cards came",
    CueName.PILE: "8 or more cards came",
    CueName.YOUR_PRESS: "A game is waiting for your press",
    CueName.EMPTY: "The cards ran out",
    CueName.JAM: "A card is stuck",
    CueName.WINNER: "Somebody won at the table page",
    CueName.WINDUP: "Winding up: cards may come",
    CueName.HELD: "That was a hold: let go",
    CueName.DEALING: "A fresh deck: hold for your hand",
    CueName.DEALT: "A hand was dealt",
    CueName.OWED: "Press for your missing cards",
    CueName.CLEARED: "The jam is cleared",
    CueName.GENTLE: "The odds are now gentle",
    CueName.CLASSIC: "The odds are now classic",
    CueName.WILD: "The odds are now wild",
    CueName.CUSTOM: "The odds are now your own",
}


class Line(StrEnum):
    """Something that the speaker says, in either mode. The value names its files in a sound pack."""

    EMPTY = "say-empty"
    JAM = "say-jam"
    MOTOR = "say-motor"
    CLEARED = "say-cleared"
    OWED = "say-owed"
    RECOUNT = "say-recount"
    PAIR = "say-pair"
    UNSEEN = "say-unseen"
    NOISE = "say-noise"
    COOLING = "say-cooling"
    BATTERIES = "say-batteries"
    DEALING = "say-dealing"
    GENTLE = "say-gentle"
    CLASSIC = "say-classic"
    WILD = "say-wild"
    CUSTOM = "say-custom"


# The other reasons leave a player nothing to check but the count.
DOUBT_LINES = {Doubt.PAIR: Line.PAIR, Doubt.UNSEEN: Line.UNSEEN, Doubt.NOISE: Line.NOISE}
WORDS = {  # after a change, run scripts/voice.py
    Line.EMPTY: "Out of cards.",
    Line.JAM: "A card is stuck.",
    Line.MOTOR: "Is my motor switched on?",
    Line.CLEARED: "All clear. Thank you!",
    Line.OWED: "Press for your missing cards.",
    Line.RECOUNT: "Please count your cards.",
    **{line: DOUBT_WORDS[reason] for reason, line in DOUBT_LINES.items()},
    Line.COOLING: "My motor needs a rest.",
    Line.BATTERIES: "Low batteries.",
    Line.DEALING: "New game? Hold the button for your cards.",
    Line.GENTLE: "Gentle game.",
    Line.CLASSIC: "Classic game.",
    Line.WILD: "Wild game!",
    Line.CUSTOM: "Your own game.",
}

SMALLEST_PILE = 8
LEVELS = {name: range(1, 2) for name in CueName} | {
    CueName.BLANK: range(1, 8),  # the wild odds allow seven in a row
    CueName.FEW: range(1, SMALLEST_PILE),
    CueName.PILE: range(SMALLEST_PILE, 13),
}


class Cue(Record):
    """A cue and its level: the blanks in a row, or the cards that came, up to the highest in `LEVELS`."""

    name: CueName
    level: int = 1


Signal = Cue | Line

EVERY_CUE = tuple(Cue(name, level) for name, levels in LEVELS.items() for level in levels)
WINDUP = Cue(CueName.WINDUP)
WINDUP_OVER = Cue(CueName.WINDUP, level=0)  # has no sound or rhythm, and only cuts off the wind-up's
LONGEST_WINDUP = 10  # seconds after which its signals end anyway, as the launcher must have gone away
FAULTS = {"empty": (Cue(CueName.EMPTY), Line.EMPTY), "jam": (Cue(CueName.JAM), Line.JAM)}
ODDS = {
    "gentle": (CueName.GENTLE, Line.GENTLE),
    "classic": (CueName.CLASSIC, Line.CLASSIC),
    "wild": (CueName.WILD, Line.WILD),
    "custom": (CueName.CUSTOM, Line.CUSTOM),
}
TIRED_BATTERIES = {"slow_feed", "stalled"}  # kinds of warning
BATTERY_REMINDER = 100  # launches from one "Low batteries" to the next


class CueReader:
    """Turns events into signals. Give it every event, in order.

    Give it the reply to `status` too, as an event named "status": at the start, and now and then after it.
    No event tells how things stood at the start, or that the batteries are low.
    The daemon's own LED and buzzer give only the fields that they need.
    """

    def __init__(self, volume: int = 100) -> None:
        self.volume = volume
        self.game_mode = False
        self.fresh_deck = False  # a hold deals a hand
        self.owed = 0  # the cards that the next press makes up
        self._odds: str | None = None
        self._state: str | None = None  # the last one but `launching`
        self._fault: str | None = None  # the empty hopper or the jam that is still there
        self._counted = True  # with no sensor every count is uncertain, which is not worth saying
        self._winding = False
        self._after_blank = False
        self._in_request = False  # a request has launched, and the state has not moved on since
        self._battery_reminder_in = 0

    def read(self, name: str, fields: Fields) -> list[Signal]:
        """`name` and `fields` are the event's, as in the protocol."""
        signals = self._signals(name, fields)
        if name != "status":
            self._after_blank = name == "launched" and _is_blank(fields)
        if name == "windup":
            self._winding = True
        elif self._winding:
            if name not in ("card", "launched") and fields.get("state", "launching") == "launching":
                return []  # anything else would pass for the outcome
            self._winding = False
            return [WINDUP_OVER, *signals]
        return signals

    def _signals(self, name: str, fields: Fields) -> list[Signal]:
        match name:
            case "press":
                return (
                    [Cue(CueName.PRESS), Line.COOLING] if self._state == "cooling" else [Cue(CueName.PRESS)]
                )
            case "hold":
                return [Cue(CueName.HELD)]
            case "windup":
                return [WINDUP]
            case "launched":
                return self._launched(fields)
            case "state":
                return self._state_changed(fields.get("state"))
            case "odds" if fields.get("odds") != self._odds:
                self._odds = fields.get("odds")
                return self._announce(*ODDS.get(self._odds or "", ODDS["custom"]))
            case "owed":
                self.owed = fields["cards"]
                return []
            case "settings":
                was_game_mode = self.game_mode
                self._settings(fields)
                return [] if was_game_mode or self._state != "ready" else self._call_to_deal()
            case "status":
                return self._status(fields)
            case _:
                return []

    def _announce(self, name: CueName, line: Line) -> list[Signal]:
        """Plain mode has only the words."""
        return [Cue(name), line] if self.game_mode else [line]

    def _call_to_deal(self) -> list[Signal]:
        """Only for a deck that somebody has just made ready. A lull in a round can make it fresh too."""
        return [Cue(CueName.DEALING), Line.DEALING] if self.fresh_deck and not self.owed else []

    def _launched(self, fields: Fields) -> list[Signal]:
        code, cards = fields.get("code"), fields["cards"]
        self._battery_reminder_in -= 1
        self._in_request = fields["source"] != "button"
        if _is_blank(fields):
            return [*FAULTS[self._fault]] if self._fault else [_capped(CueName.BLANK, fields["blanks"])]
        self._fault = code if code in FAULTS else None
        if self._fault:
            advice = [Line.MOTOR] if fields.get("moved") is False else self._what_to_check(fields)
            return [*FAULTS[self._fault], *advice]
        if code or not cards:  # a launch that was stopped is nothing to celebrate
            return self._what_to_check(fields)
        if (fields["source"], fields.get("kind")) == ("button", "hand"):
            return [Cue(CueName.DEALT), *self._what_to_check(fields)]
        show = _capped(CueName.PILE if cards >= SMALLEST_PILE else CueName.FEW, cards)
        return [show, *self._what_to_check(fields)]

    def _what_to_check(self, launched: Fields) -> list[Signal]:
        """One reason is as much as a table will listen to."""
        if not (launched.get("doubt") and self._counted):
            return []
        return [Line.RECOUNT, *[DOUBT_LINES[why] for why in launched["doubt"] if why in DOUBT_LINES][:1]]

    def _state_changed(self, state: str | None) -> list[Signal]:
        if state == "launching":
            return []
        before, self._state = self._state, state
        after_request, self._in_request = self._in_request, False
        signals: list[Signal] = []
        if state == "ready":
            if self._fault == "jam":
                signals += self._announce(CueName.CLEARED, Line.CLEARED)
            elif before == "lid_open":
                signals += self._call_to_deal()
            if self.owed and not after_request:  # a program's player would take the call for their own
                signals += self._announce(CueName.OWED, Line.OWED)
        elif state == "waiting":
            # The same player is still at the button after a blank, and a call would spoil the suspense.
            signals += [] if before == "waiting" and self._after_blank else [Cue(CueName.YOUR_PRESS)]
        if state != "lid_open":  # which hides a jam, until the lid shuts
            self._fault = state if state in FAULTS else None
        return signals

    def _settings(self, fields: Fields) -> None:
        self.volume = fields["volume"]
        self.game_mode = fields.get("mode") == "game"
        self.fresh_deck = bool(fields.get("dealing"))

    def _status(self, fields: Fields) -> list[Signal]:
        self._settings(fields)
        self.owed = fields.get("owed", 0)
        self._counted = fields.get("counted", True)
        self._odds = self._odds or fields.get("odds")
        ready = fields.get("state") == "ready"
        signals: list[Signal] = []
        if self._state is None:
            self._state = fields.get("state")
            self._fault = self._state if self._state in FAULTS else None
            signals += self._call_to_deal() if ready else []
        low = not TIRED_BATTERIES.isdisjoint(fields.get("warning_kinds", ()))
        if low and ready and self._battery_reminder_in <= 0:
            self._battery_reminder_in = BATTERY_REMINDER
            signals.append(Line.BATTERIES)
        return signals


def _is_blank(launched: Fields) -> bool:
    return not (launched.get("code") or launched["cards"] or launched["wanted"])


def _capped(name: CueName, level: int) -> Cue:
    return Cue(name, min(level, LEVELS[name][-1]))
