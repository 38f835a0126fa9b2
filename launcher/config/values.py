"""Reads single values the way people type them. Each reader raises ValueError with what it expected."""

import os
import re
from collections.abc import Callable
from math import isfinite
from pathlib import Path
from typing import Any

from launcher.common.errors import UsageError
from launcher.protocol import MAX_CARDS

Reader = Callable[[Any], Any]

# The header position of GPIO 0, 1, 2 ... 27.
HEADER = (
    27, 28, 3, 5, 7, 29, 31, 26, 24, 21, 19, 23, 32, 33, 8, 10, 36, 11, 12, 35, 38, 40, 15, 16, 18, 22, 37, 13,
)  # fmt: skip
PIN_NAME = re.compile(
    r"(?:(?:gpio|bcm)(?: pin)?|(board|j8:|(?:header |physical |board )?pin))? *([0-9]{1,2})", re.IGNORECASE
)
URL_WITH_LOGIN = re.compile(r"://.*@")
IPV6 = re.compile(r"[0-9a-f.]*(:[0-9a-f.]*){2,}(%\S+)?", re.IGNORECASE)


class ConfigError(UsageError):
    """A config that can't be read, or can't work."""


def pin(value: Any) -> int:
    found = PIN_NAME.fullmatch(str(value).strip()) if type(value) in (int, str) else None
    if found:
        number = int(found[2])
        if found[1]:  # a place on the header
            if number not in HEADER:
                raise ValueError("a GPIO pin; that header position is power, ground or absent")
            return HEADER.index(number)
        if number < len(HEADER):
            return number
    raise ValueError('a BCM pin number from 0 to 27, or a name like "GPIO17" or "pin 11"')


def pin_or_false(value: Any) -> int | None:
    return None if str(value).strip().lower() == "false" else pin(value)


def number(low: float, high: float, *, whole: bool = False) -> Reader:
    def read(value: Any) -> float:
        try:
            found = float(value) if type(value) in (int, float, str) else None
        except (ValueError, OverflowError):
            found = None
        if found is None or not isfinite(found) or not low <= found <= high or (whole and found % 1):
            raise ValueError(f"a {'whole ' * whole}number from {low} to {high}")
        if whole:
            return value if type(value) is int else int(found)
        return found

    return read


def one_of(*choices: str) -> Reader:
    def read(value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in choices:
            raise ValueError("one of " + ", ".join(f'"{choice}"' for choice in choices))
        return value.strip().lower()

    return read


def flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false", "yes", "no", "on", "off"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on")


def secret(value: Any) -> str:
    if type(value) not in (str, int):
        raise ValueError("text in quotes")
    return str(value)


def text(value: Any) -> str:
    found = secret(value).strip()
    if URL_WITH_LOGIN.search(found):  # it would be printed with the value
        raise ValueError("free of a login, which belongs in mqtt.username and mqtt.password")
    if not found or not found.replace("\u200d", "").isprintable() or len(found) > 255:  # that joins emoji
        raise ValueError("1 to 255 printable characters in quotes")
    return found


def path(value: Any) -> Path:
    return Path(os.path.expanduser(system_name(text(value))))


def system_name(name: str) -> str:
    """A file's or a device's name, in a form that the system takes. One that this locale can't spell is in UTF-8."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode())
    return name


def host(value: Any) -> str:
    found = secret(value).strip()
    if re.search(r"[/ @?=;,]|\.\.|^\.|[^.]{64}", found) or (":" in found and not IPV6.fullmatch(found)):
        raise ValueError(
            'a bare host name or address, such as "localhost"; port, username and password have their own keys'
        )
    return text(found)


def topic(value: Any) -> str:
    found = text(value).rstrip("/")
    if not found or re.search(r"[+#]|^\$", found):
        raise ValueError("an MQTT topic without +, # or a leading $")
    return found


def name(value: Any) -> str:
    if re.search(r"[+#/]", text(value)):
        raise ValueError("a name without +, # or /, as it is part of the MQTT topics")
    return text(value)


def backend(value: Any) -> str:
    found = text(value)
    return found.lower() if found.lower() in ("auto", "gpiod", "lgpio", "rpigpio", "mock") else found


def chip(value: Any) -> int:
    found = re.fullmatch(r"(?:(?:/dev/)?gpiochip)?([0-9]{1,4})", str(value).strip())
    if not found:
        raise ValueError("the N of /dev/gpiochipN")
    return int(found[1])


def weights(value: Any) -> dict[int, float]:
    expected = (
        f"a table of cards (0 to {MAX_CARDS}, each once) = weight (0 or more), such as {{ 0 = 6, 2 = 1 }}"
    )
    try:
        table = {number(0, MAX_CARDS, whole=True)(k): number(0, 10**9)(v) for k, v in value.items()}
    except (AttributeError, ValueError):
        raise ValueError(expected) from None
    if len(table) != len(value):
        raise ValueError(expected)
    if not any(table.values()):
        raise ValueError("a table with at least one weight above zero")
    return dict(sorted(table.items()))
