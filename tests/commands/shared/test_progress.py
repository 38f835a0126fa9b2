import os
import select
import termios

import pytest

from launcher.commands.shared import progress as module
from launcher.commands.shared.progress import progress


@pytest.fixture
def screen(monkeypatch):
    """Returns a function that puts stderr on a terminal, and gives the end at which that is read."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with open(theirs, "w") as terminal, open(ours, "rb", buffering=0) as shown:
        yield lambda: monkeypatch.setattr("sys.stderr", terminal) or shown


def test_slow_work_shows_on_a_terminal_and_is_cleared_away(screen, monkeypatch):
    monkeypatch.setattr(module, "EVERY", 0.01)
    shown, text = screen(), b""
    with progress("Packing"):
        while b"Packing ... 2 s" not in text:
            text += shown.read(100)
    while not text.endswith(b" \r"):
        text += shown.read(100)
    *_, last, blanks, _ = text.split(b"\r")
    assert blanks == b" " * len(last)


def test_quick_work_shows_nothing(screen, monkeypatch):
    monkeypatch.setattr(module, "EVERY", 60)
    shown = screen()
    with progress("Packing"):
        pass
    assert not select.select([shown], [], [], 0.05)[0]


def test_a_log_gets_no_progress(capfd, monkeypatch):
    monkeypatch.setattr(module, "EVERY", 0)
    with progress("Packing"):
        select.select([], [], [], 0.02)
    assert capfd.readouterr().err == ""
