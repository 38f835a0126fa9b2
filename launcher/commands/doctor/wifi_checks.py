"""The doctor's look at the Wi-Fi, for a launcher that serves the page."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress

from launcher.commands.doctor.findings import Finding
from launcher.commands.shared import hotspot_needs, service

SET_COUNTRY = "Run: sudo raspi-config nonint do_wifi_country GB, with your own country's code."


def wifi() -> Iterator[Finding]:
    has_hotspot = service.installed(service.WIFI_UNIT)
    if not (has_hotspot or service.installed(service.TABLE_UNIT)):
        return
    if lack := hotspot_needs.missing():
        if has_hotspot:
            yield Finding.of("wifi", "fail", lack)
        elif not hotspot_needs.find("NetworkManager"):
            yield Finding("wifi", "skip", "The page can't change the Wi-Fi, as there is no NetworkManager.")
        return
    country = _country()
    if _is_blocked():
        cure = "Run: sudo nmcli radio wifi on" if country not in (None, "00") else SET_COUNTRY
        yield Finding("wifi", "fail" if has_hotspot else "warn", "The Wi-Fi radio is switched off.", cure)
    elif country == "00":
        yield Finding(
            "wifi", "warn", "No Wi-Fi country is set, so some networks can't be joined.", SET_COUNTRY
        )
    else:
        known = f", for the country {country}" if country else ""
        yield Finding(
            "wifi", "ok", f"The radio is on{known}. The hotspot is {'ready' if has_hotspot else 'off'}."
        )


def _is_blocked() -> bool:
    switches = list(hotspot_needs.RADIOS.glob("*/rfkill*/state"))
    return bool(switches) and all(switch.read_text().strip() != "1" for switch in switches)


def _country() -> str | None:
    """The system's own comes first; a Pi's radio then names one of its own. None in the page's unit."""
    with suppress(OSError, subprocess.TimeoutExpired):
        command = [hotspot_needs.find("iw") or "iw", "reg", "get"]
        shown = subprocess.run(command, capture_output=True, text=True, timeout=5).stdout
        if found := re.search(r"^country (\w\w):", shown, re.MULTILINE):
            return found[1]
    return None
