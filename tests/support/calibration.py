"""The real `launcher calibrate`, on a simulated mechanism."""

import io
import tempfile
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import cache
from pathlib import Path

import tomlkit

from launcher.commands.main import main


@cache
def calibrated(mechanism, h_bridge=True, speed=1.0):
    """The config afterwards, with a hopper that never empties."""
    motor = {"speed": speed} | ({} if h_bridge else {"backward": False})
    config = {"motor": motor, "sim": {"cards": 10**6} | asdict(mechanism), "odds": {"seed": 1}}
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        path = Path(folder, "config.toml")
        path.write_text(tomlkit.dumps(config))
        assert main(["calibrate", "--sim", "--yes", "--config", str(path)]) == 0, f"refused {mechanism}"
        return path.read_text()
