"""The cues that the launcher's real events give."""

import pytest

from launcher.protocol.cues import EVERY_CUE, MEANINGS, WINDUP_OVER, WORDS, Cue, CueName, CueReader, Line
from launcher.testing import Rig
from tests.support.game_events import GAME, WINDUP, launched, owed, settings, state, status


def signals(events):
    reader = CueReader()
    return [signal for event in events for signal in reader.read(event["name"], event)]


def cues(events, lines=False):
    found = [each for each in signals(events) if lines or isinstance(each, Cue)]
    assert set(found) <= {*EVERY_CUE, *Line, WINDUP_OVER}
    names = (each if isinstance(each, Line) else f"{each.name} {each.level}" for each in found)
    return ", ".join(name.removesuffix(" 1").replace("windup 0", "hush") for name in names)


def test_blanks_rise_until_cards_come():
    rig = Rig()
    rig.fix_odds(0, 0, 0, 4, 0)
    for _ in range(5):
        rig.press()
    assert cues(rig.events) == "press, blank, press, blank 2, press, blank 3, press, few 4, press, blank"


@pytest.mark.parametrize(("cards", "cue"), [(1, "few"), (7, "few 7"), (8, "pile 8"), (30, "pile 12")])
def test_cards_are_a_few_or_a_pile(cards, cue):
    rig = Rig()
    rig.ask(f"deal {cards}")
    assert cues(rig.events) == cue


def test_a_very_long_run_of_blanks_stays_at_the_top():
    rig = Rig()
    rig.fix_odds(*[0] * 9)
    rig.ask("hit 9")
    assert cues(rig.events).endswith("blank 6, blank 7, blank 7, blank 7")


def test_a_fault_is_not_celebrated_though_cards_came():
    rig = Rig()
    rig.load(2)
    rig.ask("deal 5")
    rig.load(20)
    rig.jam()
    rig.ask("deal 5")
    assert cues(rig.events) == "empty, jam"


def test_a_stopped_launch_has_no_cue():
    rig = Rig()
    rig.send("deal 20")
    rig.wait(0.6)
    rig.ask("stop")
    rig.wait(1)
    assert rig.cards_out > 0
    assert cues(rig.events) == ""


def test_the_player_is_called_again_after_cards_but_not_after_a_blank():
    rig = Rig()
    rig.fix_odds(0, 0, 2, 0)
    rig.ask("hit")
    rig.send("hit 3 by=button")
    for _ in range(3):
        rig.press()
    assert cues(rig.events) == "blank, your-press, press, blank 2, press, few 2, your-press, press, blank"


def test_the_daemon_knows_best_how_many_blanks_came_before_we_listened():
    assert cues([launched(0, 0, blanks=3)]) == "blank 3"


@pytest.mark.parametrize("fault", ["empty", "jam"])
def test_a_blank_in_a_fault_gets_the_faults_signal_and_not_the_lucky_one(fault):
    rig = Rig()
    rig.jam() if fault == "jam" else rig.load(0)
    rig.fix_odds(3, 0)
    rig.press()
    rig.wait(3)
    assert rig.ask("status")["state"] == fault
    rig.press()
    assert cues(rig.events) == f"press, {fault}, press, {fault}"


def test_every_cue_has_a_meaning_and_every_line_its_words():
    assert (list(MEANINGS), list(WORDS)) == (list(CueName), list(Line))


ODDS = [{"name": "odds", "odds": name} for name in ("gentle", "classic", "wild", "wild", "custom")]
PRESS, CARD = {"name": "press"}, {"name": "card", "n": 1}
SHORT, FRESH = launched(2, 8, code="empty"), settings(dealing=True)
RELOAD = [state("lid_open"), state("ready")]
LOW = status(warning_kinds=["slow_feed"])


@pytest.mark.parametrize(
    ("events", "heard"),
    [
        ([*WINDUP, CARD, CARD, launched(2, 2), state("ready")], "windup, hush, few 2"),
        ([*WINDUP, launched(0, 0), state("ready")], "windup, hush, blank"),
        ([*WINDUP, state("ready")], "windup, hush"),
        ([*WINDUP, state("lid_open")], "windup, hush"),
        ([*WINDUP, status()], "windup, hush"),
        ([*WINDUP, PRESS, ODDS[0], settings(volume=5), status(state="launching")], "windup"),
        ([state("empty"), *WINDUP, launched(0, 0), state("empty")], "windup, hush, empty, say-empty"),
        (
            [state("waiting"), *WINDUP, launched(0, 0, source="socket"), state("waiting")],
            "your-press, windup, hush, blank",
        ),
        ([state("lid_open"), FRESH, state("ready")], "dealing, say-dealing"),
        ([FRESH, *RELOAD], "dealing, say-dealing"),
        ([state("ready"), FRESH, GAME], ""),  # a lull in a round, and its end
        ([state("ready"), settings(mode="plain"), FRESH], "dealing, say-dealing"),
        ([status(dealing=True), status(dealing=True)], "dealing, say-dealing"),
        ([state("lid_open"), FRESH, state("waiting")], "your-press"),
        ([FRESH, launched(7, 7, kind="hand"), launched(7, 7, kind="hand", source="mqtt")], "dealt, few 7"),
        ([FRESH, owed(5), *RELOAD], "owed, say-owed"),
        (ODDS, ", ".join(f"odds-{name}, say-{name}" for name in ("gentle", "classic", "wild", "custom"))),
        ([SHORT, owed(6), state("empty"), *RELOAD], "empty, say-empty, owed, say-owed"),
        ([SHORT, owed(6), state("empty"), owed(0), *RELOAD], "empty, say-empty"),
        ([SHORT, state("empty"), *RELOAD], "empty, say-empty"),
        ([status(owed=2), *RELOAD], "owed, say-owed"),
        ([owed(1), state("jam"), owed(0), state("ready")], "cleared, say-cleared"),
        ([owed(2), state("waiting"), launched(1, 1), state("ready")], "your-press, few, owed, say-owed"),
        ([launched(2, 8, code="stopped"), state("ready")], ""),
        ([state("jam"), state("lid_open"), state("ready"), state("ready")], "cleared, say-cleared"),
        ([state("jam"), state("lid_open"), state("jam")], ""),
        ([state("jam"), state("launching"), launched(2, 2), state("ready")], "few 2"),
        ([launched(0, 3, code="empty", moved=False)], "empty, say-empty, say-motor"),
        ([launched(0, 3, code="jam", moved=False)], "jam, say-jam, say-motor"),
        ([launched(3, 3, doubt=["pair", "noise"])], "few 3, say-recount, say-pair"),
        ([launched(3, 3, doubt=["noise"])], "few 3, say-recount, say-noise"),
        ([launched(1, 3, code="jam", doubt=["unseen"])], "jam, say-jam, say-recount, say-unseen"),
        ([launched(1, 3, code="interrupted", doubt=["interrupted"])], "say-recount"),
        ([status(counted=False), launched(3, 3, doubt=["timed"])], "few 3"),
        ([state("cooling"), PRESS], "press, say-cooling"),
        ([LOW, launched(3, 3), LOW], "say-batteries, few 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_heard_in_game_mode(events, heard):
    assert cues([GAME, *events], lines=True) == heard


def test_plain_mode_gains_only_words():
    assert cues([ODDS[0], state("jam"), state("ready")], lines=True) == "say-gentle, say-cleared"


def test_tired_batteries_are_spoken_of():
    rig = Rig()
    for slower in (0, 0, 0, 0.15, 0.3, 0.35, 0.35, 0.35):
        rig.tire_cells(slower)
        rig.load(50)
        rig.ask("deal 8")
    assert signals([rig.ask("status") | {"name": "status"}]) == [Line.BATTERIES]
