"""The LED, the buzzer and the motor driver's pins, level by level."""

from itertools import combinations, pairwise, permutations

import pytest

from launcher.config.schema import Buzzer, Config, Led, MotorPins
from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.pins.bridge import Bridge
from launcher.daemon.pins.indicators import Indicators
from launcher.protocol.codes import State
from launcher.sim.agenda import Agenda
from launcher.sim.pins import SimFactory
from launcher.sim.simulator import BRIDGE
from launcher.testing import Rig
from tests.support.game_events import GAME, WINDUP, launched, owed, settings, state

LED, BUZZER = 12, 13


def pulses(rig, pin, seconds=3):
    """How long each stretch of high lasts, to 10 ms."""
    levels = [False]
    for _ in range(seconds * 100):
        levels.append(rig.level(pin))
        rig.wait(0.01)
    changes = [n for n, (a, b) in enumerate(pairwise([*levels, False])) if a != b]
    return tuple(end - start for start, end in zip(changes[::2], changes[1::2], strict=True))


def signal_for(outcome, pin):
    rig = Rig({"led": {"pin": LED}, "buzzer": {"pin": BUZZER}})
    if outcome != "start":
        rig.wait(2)
        rig.fix_odds({"blank": 0, "pile": 12}.get(outcome, 1))
        {"empty": lambda: rig.load(0), "jam": rig.jam}.get(outcome, lambda: None)()
        rig.ask("status" if outcome == "waiting" else "hit")
        if outcome == "waiting":
            rig.send("hit by=button")
    return pulses(rig, pin)


@pytest.mark.parametrize("pin", [LED, BUZZER])
def test_a_player_can_tell_the_outcomes_apart(pin):
    signals = [
        signal_for(outcome, pin) for outcome in ("start", "blank", "few", "pile", "empty", "jam", "waiting")
    ]
    assert all(signals)
    assert len(set(signals)) == len(signals)


def settled(*draws):
    rig = Rig({"led": {"pin": LED}, "buzzer": {"pin": BUZZER}})
    rig.wait(2)
    rig.fix_odds(*draws)
    return rig


@pytest.mark.parametrize("pin", [LED, BUZZER])
def test_each_blank_in_a_row_has_more_and_faster_pulses_until_cards_come(pin):
    rig, signals = settled(0, 0, 0, 0, 0, 0, 0, 3, 0), []
    for _ in range(9):
        rig.ask("hit")
        signals.append(pulses(rig, pin))
    for before, after in pairwise(signals[:7]):
        assert len(after) > len(before)
        assert after[1] <= before[1] + 1  # a reading may be 10 ms out
    assert signals[6][0] < signals[0][0] / 2
    assert signals[8] == pytest.approx(signals[0], abs=1)


@pytest.mark.parametrize("pin", [LED, BUZZER])
def test_a_pile_gets_a_longer_celebration_and_then_all_is_calm(pin):
    few, pile = signal_for("few", pin), signal_for("pile", pin)
    assert 4 <= len(few) < len(pile)
    rig = settled(12)
    rig.ask("hit")
    rig.wait(2)
    assert pulses(rig, pin) == ((300,) if pin == LED else ())


@pytest.mark.parametrize(
    ("fault", "pin", "lengths"),
    [
        ("empty", BUZZER, [40] * 3),
        ("jam", BUZZER, [6] * 8),
        ("empty", LED, [100] * 2),
        ("jam", LED, [12] * 12),
    ],
)
def test_the_signal_for_a_fault(fault, pin, lengths):
    assert list(signal_for(fault, pin)[:12]) == pytest.approx(lengths, abs=1)


def test_an_open_lid_darkens_the_led_in_the_middle_of_a_celebration():
    rig = settled(12)
    rig.ask("hit")
    rig.open_lid()
    assert pulses(rig, LED) == ()


def test_the_next_player_is_called_after_the_celebration():
    rig = settled(12)
    rig.ask("hit")
    rig.send("hit by=button")
    both = signal_for("pile", BUZZER) + signal_for("waiting", BUZZER)
    assert pulses(rig, BUZZER) == pytest.approx(both, abs=1)


@pytest.mark.parametrize("pin", [LED, BUZZER])
def test_twenty_blanks_at_once_are_one_signal(pin):
    rig = settled(*[0] * 20)
    rig.ask("hit 20")
    rig.wait(1.5)
    assert pulses(rig, pin) == ((300,) if pin == LED else ())


@pytest.mark.parametrize("lid_open", [False, True])
def test_every_press_is_acknowledged_at_once(lid_open):
    rig = Rig({"led": {"pin": LED}, "buzzer": {"pin": BUZZER}})
    rig.wait(2)
    if lid_open:
        rig.open_lid()
    assert (rig.level(LED), rig.level(BUZZER)) == (not lid_open, False)
    rig._sim.press()
    rig.wait(0.02)
    assert (rig.level(LED), rig.level(BUZZER)) == (False, True)
    rig.wait(5)
    assert (rig.level(LED), rig.level(BUZZER)) == (not lid_open, False)


@pytest.mark.parametrize(("before", "after"), list(permutations(MotorState, 2)))
def test_no_change_of_the_bridge_passes_through_forward_or_drives_it_disabled(before, after):
    levels, seen = dict.fromkeys([23, 24, 18, 25], False), []

    def changed(pin, level):
        levels[pin] = level
        seen.append(BRIDGE[levels[23], levels[24]])
        assert seen[-1] is MotorState.COAST or (levels[18] and levels[25])

    bridge = Bridge(SimFactory(Agenda(), changed), MotorPins(enable=18, standby=25))
    bridge.set(before)
    seen.clear()
    bridge.set(after)
    assert seen[-1] is after
    assert MotorState.FORWARD not in seen or MotorState.FORWARD in (before, after)
    assert levels[18] == levels[25] == (after is not MotorState.COAST)


def test_other_pins_and_polarities():
    rig = Rig(
        {
            "button": {"pin": 5, "pressed": "high"},
            "counter": {"pin": 6, "blocked": "high"},
            "lid": {"pin": 16, "closed": "high"},
            "motor": {"forward": 20, "backward": 21, "enable": 17},
        }
    )
    assert (rig.level(5), rig.level(6), rig.level(16), rig.level(Config().motor.forward)) == (
        False,
        False,
        True,
        False,
    )
    rig.fix_odds(4)
    rig.press()
    assert rig.cards_out == rig.ask("status")["total_cards"] == 4


def game_signal(pin, *events, seconds=3):
    """The pin's level every 10 ms after these events. Those that end a launch are left to the test."""
    levels, now = {}, 5.0
    config = Config(led=Led(pin=LED), buzzer=Buzzer(pin=BUZZER))
    indicators, shown = (
        Indicators(
            SimFactory(Agenda(), levels.__setitem__),
            config,
            {"state": "ready", "volume": config.sound.volume},
            0,
        ),
        State.READY,
    )
    while indicators.deadline < now:
        indicators.tick(indicators.deadline)
    for event in (GAME, *events):
        shown = State(event.get("state", shown))
        indicators.read(event["name"], event, shown, now)
    seen = ""
    for step in range(round(seconds * 100)):
        while indicators.deadline <= now + step / 100:
            indicators.tick(indicators.deadline)
        seen += "#" if levels.get(pin) else "."
    return seen


@pytest.mark.parametrize("pin", [LED, BUZZER])
def test_with_no_speaker_a_player_can_tell_game_modes_signals_apart(pin):
    moments = [
        [],
        [state("lid_open"), settings(dealing=True), state("ready")],
        [launched(7, 7, kind="hand")],
        [launched(3, 3, doubt=["pair"])],
        *(
            [state("lid_open"), {"name": "odds", "odds": odds}]
            for odds in ("gentle", "classic", "wild", "custom")
        ),
        [owed(6), state("lid_open"), state("ready")],
        [state("jam"), state("ready")],
        [launched(0, 0)],
        [launched(3, 3)],
        [launched(0, 3, code="empty"), state("empty")],
        [launched(0, 3, code="jam"), state("jam")],
        WINDUP,
    ]
    for one, other in combinations([game_signal(pin, *events) for events in moments], 2):
        assert sum(a != b for a, b in zip(one, other, strict=True)) >= 10, "by 100 ms at least"


@pytest.mark.parametrize("pin", [LED, BUZZER])
def test_the_windup_quickens_and_never_rests_until_it_is_ended(pin):
    seen = game_signal(pin, *WINDUP, {"name": "press"}, seconds=6)
    assert seen[100:200].count("#.") > seen[:100].count("#.") > 3
    assert "." * 25 not in seen
    assert "#" * 10 not in seen
    assert len(set(game_signal(pin, *WINDUP, state("ready")))) == 1


def test_the_led_does_not_look_ready_while_game_mode_throws_deals_or_owes():
    for events in ([*WINDUP, {"name": "card", "n": 1}], [settings(dealing=True)], [owed(3)]):
        assert set(game_signal(LED, *events, seconds=20)[-200:]) == {"#", "."}


def test_the_led_is_steady_again_once_nothing_is_owed():
    assert set(game_signal(LED, owed(3), owed(0))) == {"#"}


def test_volume_0_silences_the_buzzer():
    assert "#" not in game_signal(BUZZER, settings(volume=0), {"name": "press"}, launched(9, 9))
    rig = Rig({"buzzer": {"pin": BUZZER}, "sound": {"volume": 0}})
    assert pulses(rig, BUZZER) == ()
