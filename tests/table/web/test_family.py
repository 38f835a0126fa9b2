"""Three phones play seeded matches, with all the slips and mishaps of family.py, on a slow disk.

TABLE_SEEDS=0-199 plays those seeds to the end, in each mode. Without it, one seed plays one round in game mode.
"""

import os
import random
import threading
import time
from contextlib import closing

import pytest

from launcher.client import Launcher
from launcher.daemon.journal import database as journal_file
from launcher.testing import LiveDaemon
from tests.table.conftest import FAST, TIRELESS
from tests.table.family import NAMES, Family
from tests.table.running_table import RunningTable

# The config for each mode of the button.
MODES = {
    "plain": "",
    "game": '[button]\nmode = "game"\nsuspense = 0.2\n',
}
WANTED = os.environ.get("TABLE_SEEDS")
FIRST, _, LAST = (WANTED or "0").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)


@pytest.fixture(scope="module")
def journal_busy():
    """Puts the daemon's journal on a disk as slow as the table's. The event is set while it is written."""
    busy, write = threading.Event(), journal_file.write

    def slow_write(*arguments):
        busy.set()
        time.sleep(0.02 * 10 ** random.random() ** 4)
        write(*arguments)
        busy.clear()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(journal_file, "write", slow_write)
        yield busy


@pytest.fixture(scope="module", params=MODES if WANTED else ["game"])
def house(request, tmp_path_factory, journal_busy):
    with (
        LiveDaemon(TIRELESS + MODES[request.param], FAST) as launcher,
        Launcher.connect(launcher.socket_url) as client,
        closing(RunningTable(tmp_path_factory.mktemp("family"))) as table,
    ):
        table.start("--url", launcher.socket_url, stopped_clock=True, slow_disk=True).online()
        yield table, launcher, client


@pytest.mark.parametrize("seed", SEEDS)
def test_everybody_has_the_cards_and_the_scores_that_were_meant(house, journal_busy, phone, seed):
    table, launcher, client = house
    table.clock.advance(10)
    phones = [phone(table) for _ in range(3)]
    family = Family(table, launcher, client, journal_busy, phones, seed)
    table.begin(NAMES[:3], family.edition, dealt=False)
    try:
        while max(family.scores.values(), default=0) < (500 if WANTED else 1):
            family.deal()
            family.play()
            family.count()
    finally:
        print(*family.diary, table.when(bool)["match"], sep="\n")  # pytest shows it for a failure
    ((leader, score),) = family.scores.most_common(1)
    for one in phones:
        one.shows(f"{leader} wins!" if score >= 500 else "deals")
        one.shows(str(score), f'main [data-player="{leader}"] .score')
