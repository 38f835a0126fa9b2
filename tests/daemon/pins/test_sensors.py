"""Edge events that repeat, get lost or drown in noise, under virtual time."""

from itertools import pairwise
from math import inf
from random import Random

import pytest

from launcher.daemon.core.pin_changes import Driven, Edge
from launcher.testing import Mechanism, Rig
from tests.support.builds import random_build

NOISES = {
    "none": lambda rig: None,
    "repeats": lambda rig: rig.repeat_levels(),
    "motor spikes": lambda rig: rig.spikes(),
    "a toggling beam": lambda rig: rig.toggle_beam(10000),
    "spikes at 1 kHz": lambda rig: spikes(rig, "lid", 0.0001, 0.001, 0.1),
    "half the time": lambda rig: spikes(rig, "lid", 0.0005, 0.001, 0.1),
}


def spikes(rig, line, length, every, lasting):
    for n in range(round(lasting / every)):
        rig._sim.later(n * every, lambda: rig._sim.spike(line, length))


def inputs(rig, kind):
    """A list that fills with the core's inputs of this kind."""
    seen = []
    rig._machine.observers.append(lambda _, given, __: isinstance(given, kind) and seen.append(given))
    return seen


def last_driven(rig):
    spans = pairwise([*rig.motor_history, (inf, None)])
    return max((end for (_, motor), (end, _) in spans if motor in ("forward", "reverse")), default=None)


def names(rig):
    return [event["name"] for event in rig.events]


def test_repeats_of_a_level_reach_neither_the_queue_nor_the_count(launcher_rig):
    edges = inputs(launcher_rig, Edge)
    launcher_rig.repeat_levels()
    launcher_rig.wait(0.1)
    assert edges == []
    reply = launcher_rig.ask("deal 5")
    assert (reply["cards"], launcher_rig.cards_out, "uncertain" in reply) == (5, 5, False)
    assert all(one.active != other.active and not one.missed for one, other in pairwise(edges))


@pytest.mark.parametrize("speed", [1, 0.6])
@pytest.mark.parametrize("lost", [0, 1], ids=["heard", "lost"])
@pytest.mark.parametrize("noise", NOISES)
def test_no_noise_delays_the_lids_stop_beyond_20_ms(noise, lost, speed):
    for moment in range(0, 5, 2):
        rig = Rig({"motor": {"speed": speed}}, Mechanism(coast=0.3), seed=moment)
        rig.send("deal 50")
        rig.wait(0.2 + moment * 0.0011)
        opened = rig.now
        NOISES[noise](rig)
        rig.lose_edges("lid", lost)
        rig.open_lid()
        rig.settle()
        assert opened - 0.01 < last_driven(rig) <= opened + 0.02
        assert rig.replies[-1]["code"] == "lid_open"


@pytest.mark.parametrize("start", ["deal 3", "hit", "press"])
def test_the_lids_edge_is_lost_before_a_launch(launcher_rig, start):
    rig = launcher_rig
    rig.fix_odds(3)
    rig.lose_edges("lid")
    rig.open_lid()
    if start == "press":
        rig.press()
    else:
        assert rig.ask(start)["code"] == "lid_open"
    assert (rig.motor_history, rig.ask("status")["state"]) == ([], "lid_open")


@pytest.mark.parametrize("chatter", [0, 0.004, 0.012])
@pytest.mark.parametrize("hold", [0.016, 0.1])
def test_the_lid_opens_8_ms_into_a_press_and_its_edge_is_lost(hold, chatter):
    for seed, opens in enumerate([0.002, 0.008, 0.008, 0.011, 0.014]):
        rig = Rig(seed=seed)
        rig.fix_odds(3)
        rig.lose_edges("lid")
        rig.press_in(0, hold=hold, chatter=chatter)
        rig.wait(opens)
        rig.open_lid()
        rig.wait(1)
        assert rig.motor_history == []


def test_a_contact_that_drops_out_during_one_press(launcher_rig):
    launcher_rig.fix_odds(*[0] * 4)
    for at in (0.2, 0.4, 0.6):
        launcher_rig._sim.later(at, lambda: launcher_rig._sim.spike("button", 0.03))
    launcher_rig.press(hold=0.8)
    assert names(launcher_rig).count("launched") == 1


@pytest.mark.parametrize("hold", [0.04, 0.08, 0.11])
def test_six_brisk_presses_a_second_each_count(launcher_rig, hold):
    launcher_rig.fix_odds(*[0] * 12)
    for n in range(12):
        launcher_rig.press_in(n / 6, hold=hold, chatter=0.005)
    launcher_rig.wait(3)
    assert names(launcher_rig).count("launched") == 12


def test_the_lids_edge_is_lost_while_an_id_is_being_saved(launcher_rig):
    launcher_rig.disk_delay = 0.5
    launcher_rig.send("deal 3 id=a")
    launcher_rig.lose_edges("lid")
    launcher_rig.open_lid()
    launcher_rig.wait(1)
    assert (launcher_rig.replies[-1]["code"], launcher_rig.motor_history) == ("lid_open", [])


@pytest.mark.parametrize("start", ["deal 2", "press"])
def test_the_lids_closing_edge_is_lost(launcher_rig, start):
    rig = launcher_rig
    rig.fix_odds(2)
    rig.lose_edges("lid", after=1)
    rig.open_lid()
    rig.close_lid()
    rig.press() if start == "press" else rig.ask(start)
    assert rig.cards_out == 2


def test_requests_keep_their_order_while_a_level_is_read_again(launcher_rig):
    rig = launcher_rig
    rig.open_lid()
    rig.lose_edges("lid")
    rig.close_lid()
    for request in ("deal 50", "status", "stop"):
        rig.send(request)
    rig.wait(1)
    assert [reply["cmd"] for reply in rig.replies] == ["status", "stop", "deal"]
    assert (rig.replies[-1]["code"], rig.cards_out) == ("stopped", 0)


@pytest.mark.parametrize("speed", [5, 25, 35])
@pytest.mark.parametrize(
    ("after", "count"), [(2, 1), (3, 1), (4, 2), (5, 2)], ids=["front", "back", "shadow", "gap"]
)
def test_a_lost_beam_edge_is_made_up_and_marked(speed, after, count):
    rig = Rig(mechanism=Mechanism(speed, chatter=0))
    edges = inputs(rig, Edge)
    rig.lose_edges("beam", count, after=after)
    rig.send("deal 20")
    rig.wait_until(lambda: rig.cards_out == 4)
    assert [edge.active for edge in edges[:8]] == [True, False] * 4
    assert [n for n, edge in enumerate(edges) if edge.missed] == list(range(after, after + count))
    assert [edge.at for edge in edges] == sorted(edge.at for edge in edges)


def test_a_beam_that_is_always_ahead_of_its_events_holds_up_no_request(launcher_rig):
    launcher_rig.lag(hearing=0.01)
    launcher_rig.toggle_beam(100)
    launcher_rig.wait(0.1)
    launcher_rig.ask("status")
    assert launcher_rig.now < 0.13


def test_the_lid_does_not_wait_behind_a_storm_on_the_beam(launcher_rig):
    rig = launcher_rig
    rig.send("deal 50")
    rig.wait(0.2)
    edges = inputs(rig, Edge)
    rig.toggle_beam(20000)
    rig._sim.advance(rig.now + 0.5)  # the loop has fallen this far behind
    rig.toggle_beam(0)
    rig._machine.observers.append(lambda *_: rig._sim.advance(rig.now + 0.0001))  # and each step takes time
    opened = rig.now
    rig.open_lid()
    assert opened < last_driven(rig) < opened + 0.02
    rig._sim.spike("beam")
    rig.wait(0.1)
    assert [edge.missed for edge in edges].count(True) == 1  # the queue was full, and says so


def test_an_edge_that_is_only_late_is_never_made_up():
    rng = Random(1)
    for seed in range(25):
        rig = Rig(mechanism=random_build(rng).mechanism, seed=seed)
        edges = inputs(rig, Edge)
        rig.lag(hearing=0.01, jitter=seed % 2)
        rig.repeat_levels("beam", hz=300)
        rig.send("deal 30")
        rig.wait(rng.uniform(0.3, 0.5))
        rig.open_lid()
        rig.settle()
        assert {edge.sensor for edge in edges} == {"beam", "lid"}
        assert not any(edge.missed for edge in edges), seed


def test_levels_are_not_read_while_idle_or_waiting_for_a_press(launcher_rig):
    launcher_rig.ask("deal 2")
    launcher_rig.wait(10)
    assert launcher_rig._machine.deadline == inf
    launcher_rig.send("deal 1 by=button")
    launcher_rig.wait(10)
    assert launcher_rig._machine.deadline > launcher_rig.now + 0.1


def test_the_core_hears_of_each_change_of_the_motor(launcher_rig):
    changes = inputs(launcher_rig, Driven)
    launcher_rig.jam(after=1, frees=True)
    launcher_rig.ask("deal 3")
    assert [(change.at, change.motor) for change in changes if change.at > 0] == launcher_rig.motor_history[
        1:
    ]


def test_the_button_dips_and_then_has_spikes(launcher_rig):
    launcher_rig._sim.spike("button", 0.0015)
    launcher_rig.wait(0.0016)
    spikes(launcher_rig, "button", 0.0001, 0.001, 0.02)
    launcher_rig.wait(1)
    assert (names(launcher_rig), launcher_rig.ask("status")["warnings"]) == ([], [])


@pytest.mark.parametrize(("length", "every"), [(0.0001, 0.001), (0.0005, 0.001), (0.01, 0.02)])
def test_a_button_that_stays_noisy_is_no_press_and_gives_a_warning(launcher_rig, length, every):
    spikes(launcher_rig, "button", length, every, 2)
    launcher_rig.wait(2)
    [warning] = launcher_rig.ask("status")["warnings"]
    assert ("button" in warning, names(launcher_rig)) == (True, [])
    launcher_rig.wait(6)
    assert launcher_rig.ask("status")["warnings"] == []


def test_a_press_is_heard_on_a_noisy_button(launcher_rig):
    spikes(launcher_rig, "button", 0.0001, 0.001, 1)
    launcher_rig.press()
    assert names(launcher_rig).count("press") == 1


def test_a_child_drumming_on_a_bouncy_button_gives_no_warning(launcher_rig):
    launcher_rig.fix_odds(*[0] * 30)
    for _ in range(30):
        launcher_rig.press(chatter=0.015, settle=False)
    assert (names(launcher_rig).count("press"), launcher_rig.ask("status")["warnings"]) == (30, [])


def test_with_no_sensor_no_beam_pin_is_opened():
    rig = Rig({"counter": {"pin": False}, "led": {"pin": 27}})
    edges = inputs(rig, Edge)
    assert rig.ask("status")["counted"] is False
    rig.ask("deal 2")
    assert (edges, rig.cards_out > 0) == ([], True)
