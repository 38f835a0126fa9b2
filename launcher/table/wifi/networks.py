"""What the Wi-Fi's parts tell each other."""

import re
from dataclasses import dataclass
from enum import StrEnum

from launcher.common.errors import CurableError

NAME_BYTES = 32
PASSWORD_BYTES = range(8, 64)


class RadioError(Exception):
    """NetworkManager is away, or has refused."""


class Security(StrEnum):
    OPEN = "open"
    WPA = "wpa"  # also a router that offers WPA2 and WPA3 side by side
    WPA3 = "wpa3"
    UNSUPPORTED = "unsupported"  # WEP, or a login with a user name


class Failure(StrEnum):
    WRONG_PASSWORD = "wrong_password"
    NOT_FOUND = "not_found"
    NO_ADDRESS = "no_address"
    NO_VISITOR = "no_visitor"  # it joined, but no phone reached it there
    OTHER = "other"


class State(StrEnum):
    NO_RADIO = "no_radio"
    OFFLINE = "offline"
    CONNECTED = "connected"
    HOTSPOT = "hotspot"


@dataclass(frozen=True)
class Network:
    """One that a scan has found."""

    name: str
    strength: int  # percent
    security: Security


@dataclass(frozen=True)
class Profile:
    """A known network, as NetworkManager keeps it."""

    path: str
    name: str
    ours: bool  # added from the page; no other is ever changed or deleted
    saved: bool = True


@dataclass(frozen=True)
class Link:
    state: State
    profile: str | None = None  # the path of the one that is connected
    wired: bool = False
    address: str | None = None  # the box's own, on that network


# A name is any bytes. Those that are not UTF-8 travel as lone surrogates, so that a picked name comes back whole.
def name_from(ssid: bytes) -> str:
    return ssid.decode(errors="surrogateescape")


def ssid_from(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def check_login(name: str, password: str) -> None:
    """Raises CurableError for what no router could accept. An empty password is an open network's."""
    try:
        ssid, secret = ssid_from(name), password.encode()
    except UnicodeEncodeError:
        raise CurableError("That has half of a character in it.", "Type it again.") from None
    if not ssid:
        raise CurableError("The network needs a name.", "Pick one, or type it.")
    if len(ssid) > NAME_BYTES:
        raise CurableError("That name is too long for a Wi-Fi.", "Check it on the router's label.")
    if secret and len(secret) not in PASSWORD_BYTES and not re.fullmatch("[0-9a-fA-F]{64}", password):
        raise CurableError("A Wi-Fi password has 8 to 63 characters.", "Check it on the router's label.")
