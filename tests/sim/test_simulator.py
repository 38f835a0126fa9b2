"""The simulated mechanism and its mishaps, seen from its pins with no controller."""

from dataclasses import astuple
from itertools import pairwise
from math import log, nan
from random import Random
from statistics import fmean, stdev

import pytest

from launcher.config import Config, ConfigError
from launcher.config.reader import from_document
from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.pins.bridge import Bridge
from launcher.sim.simulator import Simulator
from launcher.testing import Mechanism, Rig
from tests.support.builds import random_build, slipping, uneven, with_pairs

CLEAN = Mechanism(spread=0, chatter=0)


class Probe:
    """Drives the motor's pins, and keeps the beam's events as (time, blocked)."""

    def __init__(self, mechanism=CLEAN):
        self.sim = Simulator(Config(), mechanism, seed=1)
        self.events = []
        self.pin = self.sim.factory.pin(Config().counter.pin)
        self.pin.when_changed = self._heard
        self._bridge = Bridge(self.sim.factory, Config().motor)

    def _heard(self, at, level):
        self.events.append((at, not level))

    def run(self, motor, seconds):
        self._bridge.set(motor)
        self.sim.advance(self.sim.now + seconds)

    @property
    def levels(self):
        return [blocked for _, blocked in self.events]

    @property
    def spans(self):
        return [later - earlier for (earlier, _), (later, _) in pairwise(self.events)]


@pytest.mark.parametrize("chatter", [0.001, 0.005])
def test_each_edge_chatters_in_short_pulses_and_ends_on_the_true_level(chatter):
    clean, noisy = Probe(), Probe(Mechanism(spread=0, chatter=chatter))
    for probe in (clean, noisy):
        probe.run(MotorState.FORWARD, 2.02)
    for at, blocked in clean.events:
        burst = [event for event in noisy.events if at <= event[0] < at + 0.02]
        assert len(burst) >= 3
        assert burst[0][1] == burst[-1][1] == blocked
        assert burst[-1][0] <= at + chatter + 1e-9
        assert all(0.0002 - 1e-9 <= b - a <= 0.0018 for (a, _), (b, _) in pairwise(burst))


def test_reverse_moves_the_next_card_fully_by_half_or_not_at_all():
    cleared = {}
    for grip in (1, 0.5, 0):
        probe = Probe(Mechanism(spread=0, chatter=0, reverse_grip=grip))
        probe.sim.roller.refill(5, in_beam=True)
        probe.run(MotorState.REVERSE, 1)
        cleared[grip] = [at for at, blocked in probe.events if not blocked]
        assert probe.sim.roller.cards_out == 0
    assert cleared[1] < cleared[0.5]
    assert (len(cleared[1]), cleared[0]) == (1, [])


def test_overlapping_cards_leave_without_clearing_the_beam():
    probe = Probe()
    probe.sim.roller.overlap(after=1, cards=3)
    probe.run(MotorState.FORWARD, 0.57)
    assert (probe.sim.roller.cards_out, probe.levels) == (5, [True, False] * 3)
    assert probe.spans[2] == pytest.approx(0.255, abs=0.005)


@pytest.mark.parametrize("hz", [100, 120])
def test_a_lamp_flickers_while_the_motor_rests(hz):
    probe = Probe()
    probe.sim.flicker(hz)
    probe.run(MotorState.COAST, 1)
    probe.sim.flicker(0)
    probe.run(MotorState.COAST, 1)
    assert probe.levels == [True, False] * hz
    assert probe.spans[:2] == pytest.approx([0.002, 1 / hz - 0.002])


def test_a_lamp_that_only_lights_the_sensor_shows_only_in_a_shadow():
    probe = Probe()
    probe.sim.flicker(100, "clear")
    probe.run(MotorState.COAST, 0.1)
    assert probe.events == []
    probe.sim.hand(True)
    probe.run(MotorState.COAST, 0.1)
    assert probe.levels.count(False) == 10


def test_a_toggling_beam_shows_no_card():
    probe = Probe()
    probe.sim.toggle_beam(1000)
    probe.run(MotorState.FORWARD, 0.5)
    assert probe.spans == pytest.approx([0.001] * len(probe.spans))
    assert (len(probe.spans) >= 499, probe.sim.roller.cards_out) == (True, 4)


def test_events_repeat_a_level():
    probe = Probe()
    probe.sim.repeat_levels("beam", hz=1000)
    probe.run(MotorState.COAST, 0.0105)
    assert probe.levels == [False] * 10


def test_a_lost_edge_still_changes_the_level():
    probe = Probe(Mechanism())
    probe.sim.wires["beam"].lose(1, after=0)
    probe.sim.hand(True)
    probe.run(MotorState.COAST, 0.1)
    assert (probe.events, probe.pin.state) == ([], False)
    probe.sim.hand(False)
    assert probe.levels == [False]


def test_a_late_event_follows_its_level_and_keeps_its_time():
    probe = Probe()
    probe.sim.lag(0.01, 0, jitter=False)
    probe.sim.hand(True)
    assert (probe.events, probe.pin.state) == ([], False)
    probe.run(MotorState.COAST, 0.011)
    assert probe.events == [(0, True)]


def test_a_relay_that_is_on_when_low_throws_cards_unasked(launcher_rig):
    launcher_rig.relay_on_low()
    launcher_rig.wait(1)
    assert (launcher_rig.cards_out, launcher_rig.motor_history) == (9, [])


def test_a_dead_sensor_can_be_mended(launcher_rig):
    launcher_rig.kill_sensor(blocked=True)
    assert not launcher_rig.level(Config().counter.pin)
    launcher_rig.mend_sensor()
    assert launcher_rig.level(Config().counter.pin)


@pytest.mark.parametrize("feed", [uneven, slipping, with_pairs])
def test_every_feed_keeps_the_least_gap_and_shadow_at_the_pin(feed):
    for seed in range(100):
        mechanism = random_build(Random(seed), feed).mechanism
        for card in map(Simulator(Config(), mechanism, seed=1).roller.card, range(20)):
            assert card.gap - mechanism.leave_delay >= mechanism.chatter + 0.004 - 1e-9
            assert card.shadow - mechanism.enter_delay >= mechanism.chatter + 0.012 - 1e-9


def test_misses_slip_and_pairs_come_at_their_rates():
    mechanism = Mechanism(shadow=0.3, spread=0, misses=0.2, slip=0.05, pairs=0.04)
    cards = list(map(Simulator(Config(), mechanism, seed=1).roller.card, range(5000)))
    assert fmean(card.gap > 0.12 for card in cards) == pytest.approx(0.2, abs=0.02)
    assert fmean(card.sheets for card in cards) == pytest.approx(1.04, abs=0.01)
    assert stdev(log(card.shadow) for card in cards if card.sheets == 1) == pytest.approx(0.05, rel=0.05)


@pytest.mark.parametrize(("delay", "longer"), [("enter_delay", -0.002), ("leave_delay", 0.002)])
def test_the_sensors_delay_moves_one_edge(delay, longer):
    shadows = []
    for seconds in (0, 0.002):
        rig = Rig(mechanism=Mechanism(chatter=0, **{delay: seconds}))
        rig.ask("deal 1")
        (came, _), (went, _) = rig.pin_history["beam"][-2:]
        shadows.append(went - came)
    assert shadows[1] - shadows[0] == pytest.approx(longer)


def test_random_builds_reach_both_ends_of_each_range_and_keep_their_gaps():
    rng = Random(1)
    builds = [random_build(rng) for _ in range(1000)]
    columns = zip(*(astuple(build.mechanism)[:8] for build in builds), strict=True)
    assert [(min(column), max(column)) for column in columns] == [
        *[(5, 35), (0.35, 0.9), (0.05, 0.5), (0, 0.08)],
        *[(0.03, 0.11), (0.025, 0.065), (0, 1), (0, 0.005)],
    ]
    assert max(build.tired for build in builds) == 0.25
    assert max(build.hearing + build.driving for build in builds) == pytest.approx(0.01)
    for mechanism in (build.mechanism for build in builds[:200]):
        assert mechanism.braking <= mechanism.spin_up
        roller = Simulator(Config(), mechanism, seed=1).roller
        for card in map(roller.card, range(30)):
            assert card.gap >= mechanism.chatter + 0.004 - 1e-9
            assert card.pitch - card.gap >= mechanism.chatter + 0.012 - 1e-9


def test_the_config_sets_every_figure():
    figures = {"speed": 35, "shadow": 0.8, "coast": 0.4, "spread": 0.08}
    figures |= {"spin_up": 0.1, "braking": 0.06, "reverse_grip": 0, "chatter": 0.003}
    assert Simulator(from_document({"sim": figures})).roller.mechanism == Mechanism(*figures.values())
    with pytest.raises(ConfigError, match=r"sim\.speed is 301, but must be a number from 1 to 300"):
        from_document({"sim": {"speed": 301}})


@pytest.mark.parametrize(
    ("name", "value"),
    [("speed", 0), ("shadow", 55), ("coast", -1), ("spin_up", 50), ("braking", nan), ("chatter", "1")],
)
def test_a_figure_that_makes_no_sense_is_refused(name, value):
    with pytest.raises(ValueError, match=f"{name} is {value!r}, but must be a number from"):
        Mechanism(**{name: value})


@pytest.mark.parametrize(
    "control",
    [
        lambda rig: rig.flicker(-1),
        lambda rig: rig.flicker(reads="dark"),
        lambda rig: rig.tire_cells(25),
        lambda rig: rig.lose_edges("door"),
        lambda rig: rig.repeat_levels("motor"),
    ],
)
def test_a_control_refuses_what_makes_no_sense(control):
    with pytest.raises(ValueError, match="but must be"):
        control(Rig())
