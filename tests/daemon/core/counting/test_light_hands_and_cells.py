"""Light, hands and tired cells: each count is right or in doubt, and nothing that is learned does lasting harm."""

from dataclasses import replace
from random import Random

import pytest

from launcher.daemon.core.counting.learned import Learned
from launcher.testing import Mechanism, Rig

MECHANISMS = [Mechanism(), Mechanism(6, 0.4), Mechanism(22, 0.7, 0.3, spin_up=0.08)]
each_mechanism = pytest.mark.parametrize("mechanism", MECHANISMS, ids=["usual", "slow", "heavy"])


def taught(mechanism=None, config=None, seed=0, tired=0):
    rig = Rig(config, mechanism, seed)
    rig.tire_cells(tired)
    for wanted in (7, 3, 5, 2, 6, 4):
        rig.ask(f"deal {wanted}")
    rig.load(100)
    return rig


def honest(rig, wanted):
    before = rig.cards_out
    reply = rig.ask(f"deal {wanted}")
    rig.wait(1)
    assert reply["cards"] == rig.cards_out - before or reply.get("doubt"), reply
    return reply


def warnings(rig):
    return rig.ask("status")["warning_kinds"]


def learned(rig):
    return rig._machine.controller.learned


def deals_by_the_third_try(rig):
    return any(rig.ask("deal 3")["type"] == "ok" for _ in range(3))


def for_a_while(rig, begins, lasts, begin, end):
    rig.later(begins, begin)
    rig.later(begins + lasts, end)


def test_one_launch_under_a_32_hz_flicker_and_a_restart():
    rig = taught()
    before = learned(rig)
    rig.toggle_beam(64)
    assert "noise" in rig.ask("deal 7")["doubt"]
    rig.toggle_beam(0)
    assert learned(rig) == before
    rig.restart()
    assert honest(rig, 7) == {"type": "ok", "cmd": "deal", "cards": 7, "wanted": 7}


@each_mechanism
@pytest.mark.parametrize("mishap", ["passing sunlight", "a hand crosses the beam"])
def test_the_beam_is_held_for_a_moment(mechanism, mishap):
    rig, rng = taught(mechanism), Random(1)
    memory = rig._machine.controller.memory(rig.now)
    for _ in range(12):
        rig._boot(memory=memory)
        rig.load(100)
        when = rng.uniform(0, 6 / mechanism.speed), rng.uniform(0.1, 0.6)
        if mishap == "passing sunlight":
            for_a_while(rig, *when, rig.kill_sensor, rig.mend_sensor)
        else:
            for_a_while(rig, *when, rig.hand_in_beam, lambda: rig.hand_in_beam(False))
        honest(rig, 7)


@each_mechanism
@pytest.mark.parametrize("mishap", ["the sensor sticks at blocked", "cards begin to overlap"])
def test_after_the_second_card(mechanism, mishap):
    rig = taught(mechanism)
    if mishap == "cards begin to overlap":
        rig.overlap(after=2)
    else:
        rig.later(2.5 / mechanism.speed + mechanism.spin_up, lambda: rig.kill_sensor(blocked=True))
    reply = rig.ask("deal 8")
    assert (reply["code"], "unseen" in reply["doubt"]) == ("jam", True)


@pytest.mark.parametrize("hz", [24, 28, 34, 50])
def test_fingers_flutter_in_the_slot_while_an_empty_launcher_runs(hz):
    rig = taught()
    rig.load(0, tell=False)
    for_a_while(rig, 0.05, 14.5 / hz, lambda: rig.toggle_beam(hz), lambda: rig.toggle_beam(0))
    rig.ask("deal 7")
    rig.wait(3)
    rig.load(100)
    for _ in range(6):
        honest(rig, 4)
        assert "slow_feed" not in warnings(rig)


@pytest.mark.parametrize("restart", [False, True])
def test_the_cells_are_35_percent_slow_and_the_speed_is_set_to_0_9_and_back(restart):
    rig = taught()
    rig.tire_cells(0.35)
    for speed in (1, 0.9, 1):
        rig.ask(f"set speed={speed}")
        for _ in range(4):
            honest(rig, 5)
        assert warnings(rig) == ["slow_feed"]
        if restart:
            rig.restart()


@each_mechanism
@pytest.mark.parametrize("motor", [{}, {"backward": False}], ids=["bridge", "transistor"])
def test_it_learned_on_slow_cells_and_the_sensor_dies_on_fresh_ones(mechanism, motor):
    rig = taught(mechanism, {"motor": motor}, tired=0.4)
    rig.tire_cells(0)
    rig.kill_sensor()
    before = rig.cards_out
    assert rig.ask("deal 1")["doubt"] == ["unseen"]
    assert 1 <= rig.cards_out - before <= 8


@each_mechanism
@pytest.mark.parametrize("blocked", [False, True])
def test_the_sensor_dies_partway_through_a_deal(mechanism, blocked):
    rig = taught(mechanism)
    rig.restart()
    before = rig.cards_out
    rig.send("deal 3")
    rig.wait_until(lambda: rig.cards_out > before)
    rig.later(0.02, lambda: rig.kill_sensor(blocked=blocked))
    rig.settle()
    assert 3 <= rig.cards_out - before <= 3 + 7


@pytest.mark.parametrize("mechanism", [MECHANISMS[2], Mechanism(25, slip=0.15)], ids=["heavy", "slipping"])
def test_a_dead_sensor_throws_no_pile_at_the_third_try(mechanism):
    rig = taught(mechanism)
    rig.restart()
    rig.kill_sensor()
    for _ in range(4):
        before = rig.cards_out
        rig.ask("deal 1")
        assert 1 <= rig.cards_out - before <= 8


@pytest.mark.parametrize("motor", [{}, {"backward": False}], ids=["bridge", "transistor"])
def test_the_limit_on_unseen_cards_leaves_a_jam_its_three_tries(motor):
    rig = taught(config={"motor": motor})
    rig.jam()
    since = rig.now
    assert rig.ask("deal 1")["code"] == "jam"
    assert sum(at >= since and state == "forward" for at, state in rig.motor_history) == 3


def test_flicker_that_outlasts_the_roller_is_not_counted_as_cards():
    rig = taught()
    rig.load(0)
    rig.toggle_beam(30)
    reply = rig.ask("deal 7")
    assert (reply["cards"] <= 8, "noise" in reply["doubt"]) == (True, True)


def test_a_hand_stays_in_the_beam_for_press_after_press():
    rig = taught()
    rig.hand_in_beam()
    for _ in range(4):
        before = rig.cards_out
        assert rig.ask("deal 1")["code"] == "jam"
        assert rig.cards_out - before <= 5


def test_a_card_sticks_at_speed_0_7_and_only_that_card_gets_extra_power():
    rig = taught(config={"motor": {"speed": 0.7}})
    rig.jam(after=1, frees=True)
    before = rig.cards_out
    rig.send("deal 8")
    rig.wait_until(lambda: rig.cards_out == before + 3)
    since = rig.now
    rig.settle()
    pulses = [(at, motor) for at, motor in rig.motor_history if at > since][:21]
    driven = sum(pulses[n + 1][0] - at for n, (at, motor) in enumerate(pulses[:-1]) if motor == "forward")
    assert driven / (pulses[-1][0] - pulses[0][0]) == pytest.approx(0.7, abs=0.03)
    assert (rig.cards_out - before, warnings(rig)) == (8, [])


def test_a_feed_that_slips_is_not_taken_for_tired_cells():
    rig = taught(Mechanism(spread=0, slip=0.2))
    rig.load(1000, tell=False)
    for _ in range(40):
        honest(rig, 6)
        assert warnings(rig) == []


def test_a_feed_that_sticks_is_warned_of_until_it_is_cured():
    rig = taught(Mechanism(pairs=0.1))
    rig.load(1000, tell=False)
    for _ in range(12):
        rig.ask("deal 8")
    rig.restart()
    assert warnings(rig) == ["sticking_cards"]
    rig.rebuild(Mechanism())
    for _ in range(8):
        rig.ask("deal 25")
    assert warnings(rig) == []


@pytest.mark.parametrize(
    ("figures", "best_pitch"),
    [
        ({"pitch": 0.025, "shadow": 0.0125, "brake_time": 5, "coast_time": 3}, 0.025),
        ({"pitch": 0.004, "shadow": 0.002, "spin_up": 0.001}, 0.004),
        ({"pitch": 2, "shadow": 1.5}, 2),
        ({"pitch": 0.07, "shadow": 0.04}, 0.07),
        ({}, 0.05),
    ],
)
def test_a_spoiled_record_of_format_1_heals(figures, best_pitch):
    rig = taught()
    row = {k: v for k, v in learned(rig).to_row().items() if k not in ("pairs", "misses", "best_pitches")}
    row |= {"format": 1, "figures": row["figures"] | figures, "pair_share": 0.007, "best_pitch": best_pitch}
    rig._boot(memory=replace(rig._machine.controller.memory(rig.now), learned=Learned.from_row(row)))
    assert deals_by_the_third_try(rig)
    for _ in range(9):
        assert honest(rig, 5)["type"] == "ok"
    rig.restart()
    assert (learned(rig).figures.pitch, warnings(rig)) == (pytest.approx(0.1, rel=0.05), [])


@pytest.mark.parametrize("seed", range(12))
def test_after_any_run_of_mishaps_a_sound_mechanism_deals_and_no_false_warning_lasts(seed):
    rng = Random(seed)
    config = {"motor": rng.choice([{}, {"backward": False}])}
    rig = (taught if seed % 4 else lambda m, c, s: Rig(c, m, s))(rng.choice(MECHANISMS), config, seed)
    mishaps = [
        (lambda: rig.toggle_beam(2 ** rng.uniform(2, 8)), lambda: rig.toggle_beam(0)),
        (lambda: rig.toggle_beam(rng.uniform(20, 80)), lambda: rig.toggle_beam(0)),
        (lambda: rig.flicker(rng.uniform(10, 120)), lambda: rig.flicker(0)),
        (lambda: rig.kill_sensor(blocked=rng.random() < 0.5), rig.mend_sensor),
        (rig.hand_in_beam, lambda: rig.hand_in_beam(False)),
        (lambda: rig.switch_motor(False), lambda: rig.switch_motor(True)),
    ]
    for _ in range(rng.randint(1, 6)):
        lasts = 2 ** rng.uniform(-4, 2)
        rig.load(rng.choice([0, 100, 100]))
        for_a_while(rig, rng.choice([0, rng.uniform(0, 0.5)]), lasts, *rng.choice(mishaps))
        rig.ask(f"deal {rng.randint(1, 8)}")
        rig.wait(lasts + 3)
        if rng.random() < 0.3:
            rig.restart()
    rig.load(112)
    assert deals_by_the_third_try(rig)
    for _ in range(12):
        assert rig.ask("deal 5")["type"] == "ok"
    assert warnings(rig) == []
