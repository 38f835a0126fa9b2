import io
import subprocess
from contextlib import chdir, redirect_stderr, redirect_stdout

import pytest

from launcher.commands.main import main
from launcher.common.interrupts import interrupt_on_signals


@pytest.fixture
def cli(site, monkeypatch):
    """As `site.cli`, but in this process, which saves starting Python.

    Use `site.cli` where the process matters: for signals, limits, `site.env` or real pins.
    """
    monkeypatch.setattr("sys.stdin", io.StringIO())

    def run(*words):
        with (
            chdir(site.folder),
            interrupt_on_signals(),  # to put back the handlers that a command replaces
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
        ):
            try:
                status = main([*map(str, words), "--config", str(site.config)])
            except SystemExit as leaving:
                status = leaving.code
        return subprocess.CompletedProcess(words, status, out.getvalue(), err.getvalue())

    return run
