"""What the launcher learns, keeps over a restart, and learns again when its mechanism changes."""

import json
from dataclasses import replace
from random import Random

import pytest

from launcher.daemon.core.counting.learned import Learned
from launcher.testing import Mechanism, Rig

ENDLESS = {"sim": {"cards": 10**6}}
TRANSISTOR = ENDLESS | {"motor": {"backward": False}}
HEAVY = Mechanism(28, 0.55, 0.35, spin_up=0.08, braking=0.06)
each_mechanism = pytest.mark.parametrize(
    "mechanism", [Mechanism(5, 0.4), Mechanism(), HEAVY], ids=["slow", "usual", "heavy"]
)


def play(rig, deals, seed=0):
    """Return which deals were exact and certain."""
    return [exact and certain for exact, certain in deal_at_random(rig, deals, seed)]


def deal_at_random(rig, deals, seed):
    """Return whether each was exact, and whether it was certain. No reply may be wrong with confidence."""
    rng, results = Random(seed), []
    for _ in range(deals):
        wanted, before = rng.randint(1, 8), rig.cards_out
        reply = rig.ask(f"deal {wanted}")
        rig.wait(1)
        assert reply["cards"] == rig.cards_out - before or reply.get("uncertain"), reply
        results.append((rig.cards_out - before == wanted, reply.keys() == {"type", "cmd", "cards", "wanted"}))
    return results


def taught(config=ENDLESS, mechanism=None):
    rig = Rig(config, mechanism)
    play(rig, 8)
    return rig


def warnings(rig):
    return " ".join(rig.ask("status")["warnings"])


def test_one_transistor_overshoots_at_first_and_not_after_a_restart():
    rig = Rig(TRANSISTOR, HEAVY)
    assert not all(play(rig, 8))
    rig.restart()
    assert all(play(rig, 8))


@pytest.mark.parametrize("config", [ENDLESS, TRANSISTOR], ids=["bridge", "transistor"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(Mechanism(), HEAVY, id="a faster, heavier motor"),
        pytest.param(replace(HEAVY, speed=35), Mechanism(4.5), id="a far slower motor"),
        pytest.param(
            Mechanism(15), Mechanism(15, coast=0.5, braking=0.05), id="one that only runs on longer"
        ),
        pytest.param(Mechanism(shadow=0.45), Mechanism(shadow=0.75), id="a sensor moved, to longer shadows"),
        pytest.param(Mechanism(shadow=0.8), Mechanism(shadow=0.35), id="a sensor moved, to shorter shadows"),
    ],
)
@pytest.mark.parametrize("restart", [True, False], ids=["restarted", "running"])
def test_a_changed_mechanism_is_learned_again_with_no_confident_miscount(config, old, new, restart):
    rig = taught(config, old)
    rig.rebuild(new)
    if restart:
        rig.restart()
    exact, certain = zip(*deal_at_random(rig, 12, seed=1)[6:], strict=True)
    assert all(exact)
    assert certain.count(False) <= 1  # even a known feed has a doubt now and then


@each_mechanism
@pytest.mark.parametrize("restart", [True, False], ids=["restarted", "running"])
@pytest.mark.parametrize("wanted", [2, 7])
def test_tired_or_fresh_batteries_are_not_taken_for_pairs(mechanism, restart, wanted):
    rig = taught(mechanism=mechanism)
    for tired in (0.25, 0):
        rig.tire_cells(tired)
        if restart:
            rig.restart()
        before = rig.cards_out
        assert rig.ask(f"deal {wanted}")["cards"] == rig.cards_out - before == wanted
        assert all(play(rig, 3))


def test_the_best_speed_is_remembered_so_batteries_that_tire_overnight_are_told():
    rig = taught()
    rig.tire_cells(0.35)
    rig.restart()
    play(rig, 3)
    assert "batteries" in warnings(rig)
    rig.tire_cells(0)
    play(rig, 3)
    assert warnings(rig) == ""


@pytest.mark.parametrize("limit", [1 / 3, 0.5])
def test_a_current_limit_is_not_taken_for_tired_batteries(limit):
    rig = Rig(ENDLESS, Mechanism(20, coast=0.5, spin_up=0.09, current_limit=limit))
    for seed in range(8):
        assert (play(rig, 2, seed)[-1], warnings(rig)) == (True, "")


@pytest.mark.parametrize("change", [{"motor": {"speed": 0.8}}, TRANSISTOR, {"timing": {"card_time": 0.2}}])
def test_a_record_from_another_config_is_not_used(change):
    memory = taught()._machine.controller.memory(0)
    for config, kept in ((ENDLESS, True), (ENDLESS | change, False)):
        rig = Rig(config)
        rig._boot(memory=memory)
        assert (rig._machine.controller.learned is not None) == kept


@each_mechanism
@pytest.mark.parametrize("after", [0, 2, 5])
def test_a_pair_counts_as_two_so_that_a_deal_of_seven_gives_seven(mechanism, after):
    rig = taught(mechanism=mechanism)
    rig.load(50)
    rig.events.clear()
    before = rig.cards_out
    rig.stick_together(after, longer=1.4)
    reply = rig.ask("deal 7")
    assert (reply["cards"], reply["uncertain"]) == (rig.cards_out - before, True)
    # The heavy roller's power is cut before its sixth card has left.
    assert reply["cards"] == 7 or (mechanism is HEAVY and after == 5)
    assert [event["n"] for event in rig.events if event["name"] == "card"] == [*range(1, reply["cards"] + 1)]
    assert rig.ask("status")["remaining"] == 50 - reply["cards"]
    assert any(play(rig, 3))


def test_a_pair_as_the_last_card_is_one_too_many_and_says_so():
    rig = taught()
    rig.stick_together(2, longer=1.4)
    reply = rig.ask("deal 3")
    assert (reply["type"], reply["cards"], reply["doubt"]) == ("ok", 4, ["pair"])
    assert warnings(rig) == ""


def test_a_pair_with_only_a_slightly_longer_shadow_is_counted_in_a_steady_feed():
    rig = taught(mechanism=Mechanism(spread=0))
    before = rig.cards_out
    rig.stick_together(3, longer=1.3)
    assert (rig.ask("deal 7")["cards"], rig.cards_out - before) == (7, 7)


@each_mechanism
@pytest.mark.parametrize("turns", [1, 2, 4])
def test_a_missed_pickup_is_no_fault_and_only_a_doubt_in_a_feed_that_never_misses(mechanism, turns):
    for misses in (0, 0.2):
        rig = taught(mechanism=replace(mechanism, misses=misses))
        rig.miss_pickup(1, turns=turns)
        before = rig.cards_out
        reply = rig.ask("deal 3")
        assert (reply["type"], reply["cards"], rig.cards_out - before) == ("ok", 3, 3)
        if not misses or turns == 1:
            assert reply.get("doubt") == (None if misses else ["unseen"])


def test_a_dead_sensor_throws_8_cards_at_most_once_the_feed_is_known():
    rig = taught(mechanism=HEAVY)
    rig.restart()
    rig.kill_sensor()
    before = rig.cards_out
    assert rig.ask("deal 1")["uncertain"]
    assert 1 <= rig.cards_out - before <= 8


def test_the_record_reads_back_whole():
    record = taught()._machine.controller.learned
    text = json.dumps(record.to_row())
    assert Learned.from_row(json.loads(text)) == record


@pytest.mark.parametrize(
    "damage",
    [{"format": 3}, {"figures": {}}, {"pairs": {"chances": [1]}}, {"roughness": {"share": 0.1, "cards": 0}}],
)
def test_a_damaged_or_later_record_is_refused(damage):
    with pytest.raises((ValueError, TypeError)):
        Learned.from_row(taught()._machine.controller.learned.to_row() | damage)


@each_mechanism
@pytest.mark.parametrize("after", [0, 1, 2])
def test_a_pair_among_the_first_cards_ever_is_told_by_the_later_ones(mechanism, after):
    rig = Rig(mechanism=mechanism)
    rig.stick_together(after)
    assert rig.ask("deal 6")["uncertain"]


def test_a_pair_that_rests_in_the_beam_while_the_lid_is_open_is_still_doubted():
    rig = taught()
    rig.load(50)
    rig.stick_together()
    rig.later(0.1, rig.open_lid)
    assert rig.ask("deal 3")["cards"] == 0
    rig.close_lid()
    assert rig.ask("deal 3")["uncertain"]


@pytest.mark.parametrize("seed", range(3))
def test_a_moved_sensor_is_learned_from_single_cards_and_not_taken_for_endless_pairs(seed):
    rig = Rig(ENDLESS, seed=seed)
    play(rig, 8)
    rig.rebuild(Mechanism(shadow=0.85))
    replies = [rig.ask("deal 1") for _ in range(20)]
    assert [reply for reply in replies[12:] if "uncertain" in reply] == []
