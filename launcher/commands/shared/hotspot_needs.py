"""What the launcher's own Wi-Fi needs of this computer."""

import shutil
from pathlib import Path

from launcher.common.errors import CurableError, UsageError

SEARCH = "/usr/sbin:/usr/bin"  # an ordinary user's PATH lacks the first
PACKAGES = {
    "NetworkManager": "network-manager",
    "wpa_supplicant": "wpasupplicant",
    "dnsmasq": "dnsmasq-base",
    "iw": "iw",
}
RADIOS = Path("/sys/class/ieee80211")


def find(program: str) -> str | None:
    return shutil.which(program, path=SEARCH)


def missing_programs() -> CurableError | None:
    if lacking := {program: package for program, package in PACKAGES.items() if not find(program)}:
        return UsageError(
            f"The hotspot needs {', '.join(lacking)}.", f"Run: sudo apt install {' '.join(lacking.values())}"
        )
    return None


def missing() -> CurableError | None:
    """None where a hotspot can work."""
    if not any(RADIOS.glob("*")):
        return CurableError("This computer has no Wi-Fi radio.", "Plug in a USB one.")
    return missing_programs()
