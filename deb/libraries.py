"""Where the package gets each library that pyproject.toml names: from Debian 13, or from a wheel of its own."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
LOCK = ROOT / "requirements.lock"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

FROM_DEBIAN = {
    "aiohttp": "python3-aiohttp",
    "cattrs": "python3-cattr",
    "gpiod": "python3-libgpiod",
    "jeepney": "python3-jeepney",
    "paho-mqtt": "python3-paho-mqtt",
    "pyserial": "python3-serial",
    "rich": "python3-rich",
    "segno": "python3-segno",
    "tomlkit": "python3-tomlkit",
}
# Debian 13 lacks these, or has them too old. They must be pure Python. With each, the packages that it needs.
BUNDLED = {
    "gpiozero": ["python3-colorzero"],
    "pyvcd": ["python3 (>= 3.12)"],  # before that it needs typing-extensions
}
SYSTEM = ["alsa-utils", "dbus", "init-system-helpers (>= 1.52)", "passwd", "polkitd", "systemd", "udev"]


def requirements() -> dict[str, str]:
    """The oldest version allowed of each library that the launcher and its page use."""
    found = {}
    for line in [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["table"]]:
        parts = re.fullmatch(r"([\w.-]+)>=([\d.]+)", line.partition(";")[0].replace(" ", ""))
        if not parts:
            raise SystemExit(f"pyproject.toml: write {line!r} as NAME>=VERSION, which dpkg can say too.")
        found[parts[1].lower()] = parts[2]
    return found


def depends() -> list[str]:
    """The control file's Depends."""
    found = list(SYSTEM)
    for name, oldest in requirements().items():
        if name in BUNDLED:
            found += BUNDLED[name]
        elif name in FROM_DEBIAN:
            found.append(f"{FROM_DEBIAN[name]} (>= {oldest})")
        else:
            raise SystemExit(f"deb/libraries.py does not say where {name} comes from. Add it there.")
    return sorted(found)
