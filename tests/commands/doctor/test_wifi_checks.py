"""The doctor's look at the Wi-Fi, on stand-ins for sysfs and iw."""

import pytest

from launcher.commands.doctor import wifi_checks
from launcher.commands.shared import hotspot_needs, service


@pytest.mark.parametrize(
    ("country", "radio_on", "lacking", "status", "said"),
    [
        ("DE", True, None, "ok", "country DE"),
        ("00", True, None, "warn", "do_wifi_country"),
        ("00", False, None, "fail", "do_wifi_country"),
        ("DE", False, None, "fail", "radio wifi on"),
        ("DE", True, "dnsmasq", "fail", "apt install dnsmasq-base"),
    ],
)
def test_it_names_what_keeps_the_hotspot_off(tmp_path, monkeypatch, country, radio_on, lacking, status, said):
    (switch := tmp_path / "radios/phy0/rfkill0").mkdir(parents=True)
    (switch / "state").write_text(f"{int(radio_on)}\n")
    for program in hotspot_needs.PACKAGES.keys() - {lacking}:
        (tmp_path / program).touch(0o755)
    (tmp_path / "iw").write_text(
        f"#!/bin/sh\nprintf 'global\\ncountry {country}: DFS\\nphy#0\\ncountry 99: DFS\\n'"
    )
    monkeypatch.setattr(hotspot_needs, "RADIOS", tmp_path / "radios")
    monkeypatch.setattr(hotspot_needs, "SEARCH", str(tmp_path))
    monkeypatch.setattr(service, "installed", lambda _unit: True)
    [found] = wifi_checks.wifi()
    assert found.status == status
    assert said in f"{found.message} {found.cure}"
