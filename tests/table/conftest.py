import os
from contextlib import ExitStack, closing
from typing import NamedTuple

import pytest

from launcher.client import Launcher
from launcher.testing import LiveDaemon, Mechanism
from tests.support.waiting import eventually
from tests.table.phone import Phone
from tests.table.running_table import RunningTable
from tests.table.virtual_table import TIRELESS, VirtualTable

FAST = Mechanism(speed=20)


@pytest.fixture
def table(tmp_path):
    """A table of the test's own, not yet started."""
    with closing(RunningTable(tmp_path)) as table:
        yield table


@pytest.fixture
def virtual(tmp_path):
    """Makes a `VirtualTable`, given the launcher's config."""
    with ExitStack() as stack:
        yield lambda *config, **how: stack.enter_context(closing(VirtualTable(tmp_path, *config, **how)))


class Home(NamedTuple):
    table: RunningTable
    launcher: LiveDaemon

    def launcher_status(self):
        with Launcher.connect(self.launcher.socket_url) as client:
            return client.status()

    def press(self, *cards):
        """Press the real button once for each number, which is what that press throws."""
        for count in cards:
            eventually(lambda: not self.launcher_status().claimed)
            before = self.table.match()["presses"]
            self.launcher.fix_odds(count)
            self.launcher.press()
            self.table.match(lambda match, before=before: match["presses"] > before)


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    with (
        LiveDaemon(TIRELESS, FAST) as launcher,
        closing(RunningTable(tmp_path_factory.mktemp("home"))) as table,
    ):
        own = os.environ | dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(table.folder))
        table.start("--url", launcher.socket_url, stopped_clock=True, env=own).online()
        yield Home(table, launcher)


@pytest.fixture
def home(shared_home):
    """A table and a simulated launcher that a file's tests share. Each test begins a match of its own."""
    shared_home.table.clock.advance(10)  # so that no tap seems to repeat one from the test before
    shared_home.table.tap("sim", action="close")
    shared_home.table.tap("sim", action="reload")
    return shared_home


@pytest.fixture(scope="module")
def spare_phones():
    """A new one takes most of a second to start."""
    return []


@pytest.fixture
def phone(chromium, spare_phones):
    """Opens a table on one more phone. None may meet a script error, or reach for anything but the table."""
    phones = []

    def open_page(table, *size, url=None):
        phones.append(spare_phones.pop() if spare_phones else Phone(chromium))
        return phones[-1].visit(table, *size, url=url)

    yield open_page
    complaints = [complaint for one in phones for complaint in one.complaints]
    for one in phones:
        one.put_away()
    spare_phones += phones
    assert not complaints
