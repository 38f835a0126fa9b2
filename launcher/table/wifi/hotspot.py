"""The name and the password of the box's own Wi-Fi. They are made once, so that the printed sheet stays right."""

import json
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from launcher.common.errors import CurableError
from launcher.common.files import write_atomically

FOLDER = Path("/var/lib/launcher-wifi")
ADDRESS = "10.42.0.1"
FORMAT = 1
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another on paper


@dataclass(frozen=True)
class Hotspot:
    name: str
    password: str = field(repr=False)


def load_or_make(folder: Path) -> Hotspot:
    path = folder / "hotspot.json"
    try:
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            name, password = f"Card launcher {_letters().upper()}", "-".join(_letters() for _ in range(3))
            fresh = {"format": FORMAT, "name": name, "password": password}
            write_atomically(path, json.dumps(fresh).encode(), replace=False)
        data = path.read_bytes()
    except OSError as error:
        raise CurableError(f"Can't keep {path}: {error.strerror}.", "Check its folder.") from None
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        saved = json.loads(data)
        name, password = saved["name"], saved["password"]
        if saved["format"] == FORMAT and re.fullmatch("[ -~]{1,32}\n[ -~]{8,63}", name + "\n" + password):
            return Hotspot(name, password)
    raise CurableError(
        f"{path} is damaged or from a newer version.",
        "Delete it, run sudo launcher install --hotspot, and print the new sheet.",
    )


def _letters() -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(4))
