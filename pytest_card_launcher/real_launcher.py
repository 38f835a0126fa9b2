"""The launcher of --launcher-url, for the length of one test."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import pytest

from launcher.client import Launcher, LauncherError
from pytest_card_launcher.waveform import of_events


@contextmanager
def borrowed(url: str) -> Iterator[tuple[Launcher, Callable[[], str]]]:
    """Yield a client, and what draws the pins. Afterwards the test's job and claim end, and the odds go back."""
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Launcher.connect(url))
            odds = client.status().odds
        except (LauncherError, ValueError) as problem:  # a traceback would show the URL, with its password
            raise pytest.fail.Exception(str(problem), pytrace=False) from None
        events = client.events(timeout=0, pins=True)
        yield client, lambda: of_events(events)
        with suppress(LauncherError):  # the test may have closed the client
            if client.status().odds != odds:
                client.set_odds(odds)
