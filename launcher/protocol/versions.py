"""A front end works with a daemon of its own release or a later one."""

import re

from launcher import __version__


def needs_upgrade(daemon_version: str) -> bool:
    return _release(daemon_version) < _release(__version__)


def upgrade_advice(daemon_version: str) -> str:
    return (
        f"The launcher's daemon is version {daemon_version}, which is older than this program ({__version__}). "
        "Upgrade card-launcher there, and restart the daemon. Until then, only stop works."
    )


def _release(version: str) -> list[int]:
    """The third number is for mends, which add nothing to the protocol."""
    return [int(number) for number in re.findall(r"[0-9]+", version)[:2]]
