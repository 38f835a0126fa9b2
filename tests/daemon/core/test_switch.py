"""Debouncing, with waits that are easy to reckon with."""

from math import inf

import pytest

from launcher.daemon.core.switch import Switch


@pytest.fixture
def switch():
    return Switch(False, on_after=8, off_after=16)


def edges(switch, *times, late=0):
    """The first makes the line active."""
    return [switch.edge(n % 2 == 0, at, at + late) for n, at in enumerate(times)]


def test_a_level_is_believed_once_it_has_lasted(switch):
    assert (switch.deadline, switch.since, switch.noisy) == (inf, -inf, False)
    assert (switch.edge(True, 100, 100), switch.edge(True, 104, 104), switch.deadline) == (False, False, 108)
    assert (switch.tick(107.9), switch.tick(108), switch.active, switch.since) == (False, True, True, 100)
    switch.edge(False, 200, 200)
    assert (switch.deadline, switch.tick(216), switch.active, switch.since) == (216, True, False, 200)


def test_the_next_edge_proves_a_level_however_late_both_come(switch):
    assert (edges(switch, 100, 108, late=50), switch.active) == ([False, True], True)


@pytest.mark.parametrize(("late", "deadline"), [(3, 111), (-3, 108)])
def test_after_a_late_edge_it_waits_as_long_for_a_twin(switch, late, deadline):
    edges(switch, 100, late=late)
    assert (switch.deadline, switch.tick(deadline - 0.1), switch.tick(deadline)) == (deadline, False, True)


@pytest.mark.parametrize(("active", "needed"), [(True, 8), (False, 16)])
@pytest.mark.parametrize(("back_at", "kept", "since"), [(107, 4, 100), (120, 0, 120)])
def test_time_at_the_old_level_counts_double_against_the_new(active, needed, back_at, kept, since):
    switch = Switch(not active, on_after=8, off_after=16)
    for level, at in (active, 100), (not active, 106), (active, back_at):
        switch.edge(level, at, at)
    assert switch.deadline == pytest.approx(back_at + needed - kept)
    assert (switch.tick(200), switch.since) == (True, since)


def test_a_level_that_was_read_is_believed_at_once(switch):
    edges(switch, 100, 106)
    assert (switch.believe(True, 107), switch.believe(True, 107)) == (True, False)
    assert (switch.active, switch.since, switch.deadline) == (True, -inf, inf)
    switch.edge(False, 107, 107)
    assert switch.deadline == 123


@pytest.mark.parametrize(
    ("times", "noisy"),
    [
        ([100 + n / 16 for n in range(20)], True),
        ([100 + n / 16 for n in range(19)], False),
        ([100 + n / 32 for n in range(33)], True),
        ([100 + n / 32 for n in range(32)], False),
        ([100 + n / 2 for n in range(20)], True),
        ([100 + n / 16 + (n > 9) / 2 for n in range(29)], False),
        ([100 + n / 16 + (n > 9) / 2 for n in range(30)], True),
    ],
)
def test_20_idle_edges_over_a_second_with_no_long_pause_are_noise(switch, times, noisy):
    edges(switch, *times)
    assert switch.noisy == noisy


def test_noise_is_remembered_for_5_s(switch):
    edges(switch, *[100 + n / 16 for n in range(-19, 1)])
    assert switch.deadline == 105
    switch.tick(104.9)
    assert switch.noisy
    switch.tick(105)
    assert (switch.noisy, switch.deadline) == (False, inf)


@pytest.mark.parametrize(
    ("count", "apart", "noisy"), [(19, 1 / 16, False), (20, 1 / 16, True), (50, 1 / 64, False)]
)
def test_a_real_change_begins_the_count_of_noise_anew(count, apart, noisy):
    switch = Switch(True, on_after=8, off_after=0.25)
    switch.edge(False, 99.625, 99.625)
    switch.tick(99.875)
    edges(switch, *[100 + n * apart for n in range(count)])
    assert switch.noisy == noisy


def test_the_chatter_of_one_change_does_not_count_towards_the_next(switch):
    assert edges(switch, 100, 107, 107.5, 110)[-1]
    assert switch.deadline == 126
