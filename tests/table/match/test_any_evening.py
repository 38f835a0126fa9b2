"""Seeded evenings at which anything may happen at any moment. See anything_goes.py.

TABLE_SEEDS=0-1999 plays those seeds. Without it, a few are played.
"""

import os

import pytest

from tests.table.match.anything_goes import play_an_evening

USUAL = [
    *range(8),
    3000,  # the lid is opened while the link is down, and an Undo changes the count
    3515,  # cards are put back between early hands and the start of their match
    4805,  # the whole deck is loaded after a deal that was undone
    6380,  # the lid is opened in the first launch after a restart
]
FIRST, _, LAST = os.environ.get("TABLE_SEEDS", "").partition("-")


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1) if FIRST else USUAL)
def test_every_card_is_somebodys_or_shown_as_nobodys_and_nobody_is_dealt_twice(tmp_path, seed):
    play_an_evening(tmp_path, seed)
