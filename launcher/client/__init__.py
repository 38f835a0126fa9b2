"""Talk to a launcher over its local socket, a serial line or MQTT. Public: the names in `__all__`.

Read `blocking.py` first: `Launcher` has every call, and `asynchronous.py` has the same for asyncio. Both hand a call
to `session.py`, which holds all the rules about ids, repeats, stops and claims, and does no I/O. A driver
(`driver.py`) gives the session its time, and carries its lines over the link that the URL names (`link.py`).
What comes back is in `results.py`.
"""

from typing import TYPE_CHECKING, Any

from launcher.client.blocking import Events, Launcher
from launcher.client.results import Event, LauncherError, Result, Status, Unreachable
from launcher.protocol.codes import what_to_check

if TYPE_CHECKING:
    from launcher.client.asynchronous import AsyncEvents, AsyncLauncher

__all__ = [
    "AsyncEvents",
    "AsyncLauncher",
    "Event",
    "Events",
    "Launcher",
    "LauncherError",
    "Result",
    "Status",
    "Unreachable",
    "what_to_check",
]


def __getattr__(name: str) -> Any:
    # Importing asyncio would slow every command down, `launcher stop` among them.
    if name not in ("AsyncEvents", "AsyncLauncher"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from launcher.client import asynchronous

    return getattr(asynchronous, name)
