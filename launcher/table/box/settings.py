"""The settings that a parent may change. No pin and no safety limit is among them."""

from dataclasses import asdict, dataclass
from typing import Literal

from launcher.client import Status
from launcher.common.errors import CurableError
from launcher.protocol import MAX_VOLUME
from launcher.table.match.launcher_connection import LauncherConnection
from launcher.table.strict_json import Json, exactly, read, strict_converter

SLOWER = (90, 80, 70)  # in percent. Any slower, and the feed barely runs.
NOT_SAVED = (
    "That is set, but not saved, so switching off may undo it. "
    "The launcher's SD card may be full or failing: tell whoever built it."
)

_converter = strict_converter()


@dataclass(frozen=True)
class Change:
    volume: int | None = None
    mode: Literal["plain", "game"] | None = None
    speed_percent: int | None = None


def read_change(body: object) -> Change:
    """Raises ValueError for what our page would never send."""
    change = read(_converter, exactly(body, dict), Change)
    if change == Change() or not 0 <= (change.volume or 0) <= MAX_VOLUME:
        raise ValueError(f"no such setting: {asdict(change)}")
    return change


async def save(change: Change, connection: LauncherConnection) -> None:
    """The launcher keeps it. Raises CurableError or LauncherError."""
    speed = None
    if change.speed_percent is not None and connection.status:
        speed = speeds(connection.status).get(change.speed_percent)
        if speed is None:
            raise CurableError("The page does not offer that speed for this launcher.")
    saved = await connection.ask(
        lambda launcher: launcher.set(volume=change.volume, mode=change.mode, speed=speed, save=True)
    )
    if not saved:
        raise CurableError(NOT_SAVED)


def view(status: Status) -> Json:
    return {
        "volume": status.volume,
        "mode": status.mode,
        "speed_percent": round(status.speed * 100),
        "speeds": list(speeds(status)),
        "shares": status.shares,
        "strength": status.strength,
        "has_lid": status.has_lid,
    }


def speeds(status: Status) -> dict[int, float]:
    """The speeds on offer, by their percent: the config's own, and the slower ones."""
    fastest = round(status.max_speed * 100)
    return {fastest: status.max_speed} | {percent: percent / 100 for percent in SLOWER if percent < fastest}
