"""The built-in simulated launcher, for front ends that are given no URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from pathlib import Path

from launcher.config import Config
from launcher.sim.embedded import serving, socket_folder
from launcher.sim.simulator import Simulator, with_lid


@contextmanager
def built_in(*, seed: int | None = None, fast: bool = False, state: Path | None = None) -> Iterator[str]:
    """Yield its URL. It keeps a journal only in `state`.

    With `fast`, launches take virtual time, so the motor would seem to overheat: it never does.
    """
    config = with_lid(Config())
    config = replace(
        config, odds=replace(config.odds, seed=seed), safety=replace(config.safety, duty_run=inf)
    )
    simulator = Simulator(config, seed=seed)
    with socket_folder() as folder, serving(config, simulator, folder / "socket", state=state, fast=fast):
        yield f"unix://{folder / 'socket'}"
