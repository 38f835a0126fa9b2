"""From raw edges to changes and stray pulses. Times here are in milliseconds."""

from math import inf

import pytest

from launcher.daemon.core.counting.beam import Beam, Change


def heard(*times, blocked=False, late=0):
    """The beam after these edges, each of which turns the level over, and the changes that they proved."""
    beam, changes = Beam(blocked), []
    for n, at in enumerate(times):
        if change := beam.edge(blocked == bool(n % 2), at / 1000, (at + late) / 1000):
            changes.append((change.blocked, round(change.at * 1000, 3)))
    return beam, changes


@pytest.mark.parametrize(
    ("blocked", "times", "changes"),
    [
        (False, [100, 105.9], []),
        (False, [100, 106.1], [(True, 100)]),
        (False, [0, 6], [(True, 0)]),
        (True, [100, 102.1], []),
        (True, [100, 102.3], [(False, 100)]),
        (False, [100, 106.1, 108.2], [(True, 100)]),
        (False, [100, 106.1, 108.4], [(True, 100), (False, 106.1)]),
        (False, [100, 104, 105, 107.9], []),
        (False, [100, 104, 105, 108.1], [(True, 100)]),
        (False, [100, 101, 200, 205.9], []),
        (False, [100, 101, 200, 206.1], [(True, 200)]),
    ],
)
def test_a_shadow_needs_6_ms_and_a_gap_2_point_2_less_any_time_back(blocked, times, changes):
    assert heard(*times, blocked=blocked, late=50)[1] == changes


@pytest.mark.parametrize(
    ("times", "onset"),
    [
        ([100, 101, 102.8], 100),
        ([100, 101, 103], 103),
        ([100, 100.2, 101], 101),
        ([100, 100.3, 101], 100),
        ([100, 100.2, 100.3], 100),
        ([100 + n * 1.4 for n in range(9)], 100),
        ([100 + n * 1.6 for n in range(9)], 112.8),
    ],
)
def test_a_change_dates_from_the_first_edge_of_its_chatter(times, onset):
    assert heard(*times, 200)[1] == [(True, onset)]


def test_a_change_that_follows_another_at_once_has_its_own_time():
    assert heard(100, 105, 105.1, 106.5, 200)[1] == [(True, 100), (False, 106.5)]
    beam, changes = heard(100, 101.5, 101.8, 103, blocked=True)
    assert (changes, beam.likely_at, beam.likely(1)) == (
        [(False, 100)],
        pytest.approx(0.109),
        Change(True, 0.103),
    )


@pytest.mark.parametrize(("late", "likely_at"), [(0, 106), (5, 111), (-5, 106)])
def test_a_change_is_likely_in_time_to_brake_and_sure_12_ms_later(late, likely_at):
    beam, _ = heard(100, late=late)
    assert (beam.likely_at, beam.deadline) == pytest.approx((likely_at / 1000, (likely_at + 12) / 1000))
    assert (beam.likely(beam.likely_at - 1e-4).blocked, beam.likely(beam.likely_at)) == (
        False,
        Change(True, 0.1),
    )
    assert (beam.edge(True, 0.104, 0.104), beam.tick(beam.deadline - 1e-4)) == (None, None)
    assert (beam.tick(beam.deadline), beam.deadline) == (Change(True, 0.1), inf)


@pytest.mark.parametrize(
    ("at", "now", "misled"), [(0.005, 0.006, True), (0.005, 0.005, False), (0.006, 0.009, False)]
)
def test_once_a_late_edge_has_undone_a_likely_change_it_brakes_by_sure_ones(at, now, misled):
    beam, _ = heard(0)
    beam.edge(False, at, now)
    beam.edge(True, 1, 1)
    assert beam.likely(1.01).blocked != misled


def test_an_edge_that_is_stamped_before_a_sure_change_takes_no_time_back():
    beam, _ = heard(100)
    beam.tick(1)
    beam.edge(False, 0.104, 0.104)
    assert beam.likely_at == pytest.approx(0.1082)


@pytest.mark.parametrize(
    ("times", "strays"),
    [
        ([100, 101], [(100, 1)]),
        ([100, 100.2], []),
        ([100, 100.3], [(100, 0.3)]),
        ([100, 100.2, 101.3, 101.5], []),
        ([100, 100.2, 101.1, 101.3], [(101.1, 0.2)]),
        ([100, 101, 105.9, 200], []),
        ([100, 101, 106.1, 200], [(100, 1)]),
        ([100, 101, 103, 104, 105.9, 200], []),
        ([100, 105.9, 105.95, 200], []),
    ],
)
def test_a_stray_is_a_pulse_that_is_neither_a_lone_spike_nor_a_changes_chatter(times, strays):
    assert [
        (round(at * 1000, 3), round(length * 1000, 3)) for at, length in heard(*times)[0].strays
    ] == strays


@pytest.mark.parametrize(("at", "strays"), [(105.9, 0), (106.1, 1)])
def test_chatter_lasts_6_ms_after_a_change(at, strays):
    assert len(heard(100, at, at + 1, blocked=True)[0].strays) == strays


def test_the_newest_1024_strays_are_kept():
    beam, _ = heard(*[n * 10 + end for n in range(1030) for end in (0, 1)])
    assert (len(beam.strays), [stray.at for stray in beam.strays_since(10.28)]) == (1024, [10.29, 10.28])
