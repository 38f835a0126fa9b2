import gc
import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.mosquitto import Mosquitto
from tests.support.process import Site

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# After `make test &` in a script SIGINT is ignored, and the commands that get a Ctrl-C would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

os.environ["PATH"] = f"{Path(__file__).parent / 'support/bin'}{os.pathsep}{os.environ['PATH']}"


def pytest_collection_modifyitems(items):
    """Files that start a browser or build the package go first, or one would still run when the rest are done."""
    long = {
        item.path for item in items if "chromium" in item.fixturenames or item.path.parent.name == "project"
    }
    items.sort(key=lambda item: item.path not in long)


@pytest.fixture(autouse=True, scope="module")
def garbage_between_files():
    """A full collection can stop this process for 0.8 s. A daemon whose pins live here would lose its lease."""
    gc.set_threshold(10_000, 10, 1_000_000)
    gc.collect()
    gc.freeze()  # so that the next one need not walk through what is left


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path_factory):
    """No test may find the developer's own config, journal or daemon."""
    home = tmp_path_factory.mktemp("h")
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(home))
    for name in (
        "LAUNCHER_CONFIG",
        "STATE_DIRECTORY",
        "RUNTIME_DIRECTORY",
        "NOTIFY_SOCKET",
        "JOURNAL_STREAM",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def site():
    with tempfile.TemporaryDirectory(prefix="launcher-") as folder:  # short: a socket's path has 107 bytes
        site = Site(Path(folder))
        yield site
        site.close()
        with suppress(FileNotFoundError):
            print(site.log)  # pytest shows it for a failure


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture(scope="module")
def chromium():
    """One for each file: while Playwright runs, no other test could start an event loop."""
    from playwright.sync_api import sync_playwright

    from tests.support.browser import launch_chromium

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)
