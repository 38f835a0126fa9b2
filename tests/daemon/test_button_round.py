"""A whole round for four with only the button, the lid and the hopper. No client speaks to the launcher."""

from itertools import pairwise

import pytest

from launcher.client import Launcher
from launcher.daemon.pins.indicators import LED_FRESH_DECK, LED_OWED, LED_STATES, beeps
from launcher.game import Bot, Deal, Match, Play
from launcher.protocol.codes import State
from launcher.protocol.cues import DOUBT_LINES, Cue, CueName, CueReader, Line
from tests.support.flight import RecordedRig, as_trace, assert_replays

LED, BUZZER, HOLD = 12, 13, 2.3
CONFIG = {
    "button": {"mode": "game"},
    "lid": {"pin": 22},
    "led": {"pin": LED},
    "buzzer": {"pin": BUZZER},
    "odds": {"seed": 3},
}
PRESS, HELD = Cue(CueName.PRESS), Cue(CueName.HELD)
WINDING = [PRESS, Cue(CueName.WINDUP), Cue(CueName.WINDUP, 0)]
EMPTY, JAM = [Cue(CueName.EMPTY), Line.EMPTY], [Cue(CueName.JAM), Line.JAM]
UNSEEN = [Line.RECOUNT, DOUBT_LINES["unseen"]]  # cards that overlap look like a jam
OWED = [Cue(CueName.OWED), Line.OWED]
STEADY, DARK = LED_STATES[State.READY], LED_STATES[State.LID_OPEN]


def came(cards):
    return Cue(CueName.PILE if cards >= 8 else CueName.FEW, min(cards, 12))


class Family:
    """Works the rig, and checks the cards, the speaker's signals, the buzzer and the LED after each thing it does."""

    def __init__(self, rig):
        self.rig, self.speaker, self.blanks = rig, CueReader(), 0
        self.speaker.read(
            "status", {"state": "ready", "mode": "game", "odds": "classic", "dealing": True, "volume": 100}
        )

    def does(self, action, *, cards=0, hears=(), then=STEADY):
        rig = self.rig
        before, began = rig.cards_out, rig.now
        rig.events.clear()
        action()
        rig.wait(3.5)
        rested = rig.now
        rig.wait(4)
        assert rig.cards_out - before == cards
        assert [signal for event in rig.events for signal in self.speaker.read(event["name"], event)] == list(
            hears
        )
        history = rig.pin_history
        # The buzzer plays the last cue whole. An earlier one may be cut off by the next.
        heard, cues = (
            pulses(history[f"GPIO{BUZZER}"], began),
            [each for each in hears if isinstance(each, Cue)],
        )
        last = list(beeps(cues[-1])[::2]) if cues else []
        assert heard[len(heard) - len(last) if cues else 0 :] == pytest.approx(last, abs=1e-3)
        if then in (STEADY, DARK):
            changed_at, lit = history[f"GPIO{LED}"][-1]
            assert (changed_at < rested, lit) == (True, then == STEADY)
        else:
            assert {round(each, 2) for each in pulses(history[f"GPIO{LED}"], rested)} == set(then[::2])
        if cards:
            self.blanks = 0

    def hold(self):
        self.rig.press(hold=HOLD)

    def draws(self, cards):
        self.rig.fix_odds(cards)
        self.blanks += not cards
        outcome = came(cards) if cards else Cue(CueName.BLANK, self.blanks)
        fresh = not cards and self.rig.cards_out == 4 * 7
        self.does(
            self.rig.press, cards=cards, hears=[*WINDING, outcome], then=LED_FRESH_DECK if fresh else STEADY
        )
        return cards, cards

    def runs_out(self):
        rig = self.rig
        rig.load(2, tell=False)
        rig.fix_odds(8)
        self.does(rig.press, cards=2, hears=WINDING + EMPTY, then=LED_STATES[State.EMPTY])
        self.does(rig.open_lid, then=DARK)
        rig.load(200, tell=False)
        self.does(rig.close_lid, hears=OWED, then=LED_OWED)
        return 2, 8

    def jams(self):
        rig = self.rig
        rig.jam(after=3)
        rig.fix_odds(5)
        self.does(rig.press, cards=3, hears=WINDING + JAM + UNSEEN, then=LED_STATES[State.JAM])
        self.does(rig.clear_jam, hears=[Cue(CueName.CLEARED), Line.CLEARED, *OWED], then=LED_OWED)
        return 4, 5  # with the stuck card

    def forgets_the_switch(self):
        rig = self.rig
        rig.switch_motor(False)
        rig.fix_odds(4)
        self.does(rig.press, hears=[*WINDING, *EMPTY, Line.MOTOR], then=LED_STATES[State.EMPTY])
        rig.switch_motor(True)
        return 0, 4

    def changes_the_odds(self):
        self.does(self.rig.open_lid, then=DARK)
        self.does(self.hold, hears=[PRESS, HELD, Cue(CueName.GENTLE), Line.GENTLE], then=DARK)
        self.does(self.rig.close_lid, hears=[Cue(CueName.DEALING), Line.DEALING], then=LED_FRESH_DECK)
        return self.draws(1)


def pulses(changes, since):
    """How long each whole stretch of high lasted."""
    changes = [(at, level) for at, level in changes if at >= since]
    return [end - at for (at, level), (end, _) in pairwise(changes) if level]


def test_a_round_for_four():
    rig = RecordedRig(CONFIG)
    family, table, bot = Family(rig), Match(list("ABCD"), seed=5).deal(), Bot(5)
    rig.wait(1)
    for _ in table.hands:
        family.does(family.hold, cards=7, hears=[PRESS, HELD, Cue(CueName.DEALT)], then=LED_FRESH_DECK)

    mishaps = [family.runs_out, family.jams, family.forgets_the_switch, family.changes_the_odds]
    usual, presses = [0, 0, 3, 0, 9, 0, 0, 0, 2, 1], 0
    while table.winner is None:
        if isinstance(launch := table.launch, Deal):
            family.does(rig.press, cards=launch.count, hears=[PRESS, came(launch.count)])
            table.launched(launch.count)
            assert_replays(rig.last())
        elif launch:
            presses += 1
            mishap = mishaps.pop(0) if mishaps and presses % 4 == 0 else None
            table.launched(*mishap() if mishap else family.draws(usual[presses % len(usual)]))
        else:
            table.make(move := bot.move(table))
            for reaction in bot.react(table, move, range(4)) if isinstance(move, Play) else ():
                table.make(reaction)

    drawn = sum(event.number for event in table.log if event.name in ("pressed", "dealt"))
    assert (mishaps, rig.replies, rig.cards_out) == ([], [], 4 * 7 + drawn - 1)  # one was pulled out
    rig.restart()
    rig.wait(1)
    family.does(rig.open_lid, then=DARK)
    family.does(family.hold, hears=[PRESS, HELD, Cue(CueName.WILD), Line.WILD], then=DARK)  # after gentle


@pytest.mark.launcher(CONFIG)
def test_the_odds_of_a_hold_reach_the_disk(launcher_daemon):
    launcher_daemon.open_lid()
    launcher_daemon.press(hold=HOLD)
    launcher_daemon.restart()
    with Launcher.connect(launcher_daemon.socket_url) as client:
        assert client.status().odds == "gentle"


def test_a_trace_starts_from_the_values_and_the_round_in_effect():
    rig = RecordedRig({"lid": {"pin": 22}})
    rig.ask("set mode=game speed=0.7 volume=20")
    rig.load(3, tell=False)
    rig.press(hold=HOLD)
    rig.load(100, tell=False)
    for hold in (0.1, HOLD, HOLD, HOLD, HOLD):
        rig.wait(0.5)
        rig.press(hold=hold)
    rig.wait(0.5)
    trace = rig.last()
    deck, speed = trace.start.deck, trace.start.memory.preferences["speed"].value
    assert (deck.fresh, deck.owed, deck.owed_to_hand, speed) == (True, 4, True, 0.7)
    assert_replays(trace)


def test_a_trace_does_not_begin_in_the_middle_of_a_press():
    def blank(rig):
        rig.fix_odds(0, 2)
        rig.press(settle=False)
        return rig

    rehearsal, rig = blank(RecordedRig(CONFIG)), blank(RecordedRig(CONFIG))
    rehearsal.settle()
    rig.press_in(rehearsal.now - rig.now - 0.005)  # down as the blank ends, and believed after it
    rig.wait(5)
    assert rig.cards_out == 2
    assert_replays(as_trace(rig.buffer.last_launches()[-1:]))
