"""The Wi-Fi radio, worked through NetworkManager's D-Bus interface. No password touches a command line.

The numbers are from nm-dbus-types(5), and the settings from nm-settings-dbus(5).
"""

import hashlib
import os
import subprocess
import time
import uuid
from contextlib import suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from launcher.table.wifi.hotspot import ADDRESS, Hotspot
from launcher.table.wifi.networks import (
    Failure,
    Link,
    Network,
    Profile,
    RadioError,
    Security,
    State,
    name_from,
    ssid_from,
)

Settings = dict[str, dict[str, tuple[str, Any]]]  # each value with its D-Bus type

BUS_NAME = "org.freedesktop.NetworkManager"
MANAGER = "/org/freedesktop/NetworkManager"
SETTINGS = f"{MANAGER}/Settings"
NOTHING = "/"
WIFI, SECURITY = "802-11-wireless", "802-11-wireless-security"
PREFIX = "card-launcher-"
HOTSPOT_ID = f"{PREFIX}hotspot"

ETHERNET_DEVICE, WIFI_DEVICE = 1, 2
DISCONNECTED, ACTIVATED, FAILED = 30, 100, 120  # a device's states
CONNECTED = 2  # an active connection's state; the lower ones lead to it
TO_DISK, IN_MEMORY = 1, 2
PRIVACY, OFFERS_PSK, OFFERS_SAE = 0x1, 0x100, 0x400
PMF_DISABLED = 1
FAILURES = {
    5: Failure.NO_ADDRESS,
    7: Failure.WRONG_PASSWORD,  # it has asked for another, and nobody gave one
    8: Failure.WRONG_PASSWORD,
    53: Failure.NOT_FOUND,
}

CALL_SECONDS = 25
SCAN_SECONDS = 10
CONNECT_SECONDS = 90  # NetworkManager gives a router 25 s to answer, and 45 s to hand out an address
LOOK_EVERY = 0.5


class NetworkManager:
    """Each method may block, and may raise RadioError."""

    def __init__(self) -> None:
        self._bus = open_dbus_connection("SYSTEM")
        self._state_changes = MatchRule(type="signal", interface=f"{BUS_NAME}.Device", member="StateChanged")
        self._bus.send_and_get_reply(message_bus.AddMatch(self._state_changes))
        self._device, self._interface = NOTHING, ""

    def link(self) -> Link:
        """This also finds the radio that the other methods use."""
        devices = {path: self._read(path, ".Device") for path in self._call(MANAGER, "", "GetDevices")[0]}
        wired = any(
            (it["DeviceType"], it["State"]) == (ETHERNET_DEVICE, ACTIVATED) for it in devices.values()
        )
        radios = [
            p for p, it in devices.items() if it["DeviceType"] == WIFI_DEVICE and it["State"] >= DISCONNECTED
        ]
        if not radios:
            return Link(State.NO_RADIO, wired=wired)
        self._device = max(radios, key=lambda path: devices[path]["State"] == ACTIVATED)
        radio = devices[self._device]
        self._interface = radio["Interface"]
        if radio["State"] != ACTIVATED:
            return Link(State.OFFLINE, wired=wired)
        active = self._read(radio["ActiveConnection"], ".Connection.Active")
        state = State.HOTSPOT if active["Id"] == HOTSPOT_ID else State.CONNECTED
        addresses = self._read(radio["Ip4Config"], ".IP4Config")["AddressData"]
        return Link(state, active["Connection"], wired, addresses[0]["address"][1] if addresses else None)

    def phones(self) -> int:
        """How many are on the hotspot. NetworkManager does not know."""
        command = ["iw", "dev", self._interface, "station", "dump"]
        try:
            shown = subprocess.run(command, capture_output=True, check=True, timeout=CALL_SECONDS).stdout
        except (OSError, subprocess.SubprocessError) as problem:
            raise RadioError(f"Can't count the phones: {problem}") from None
        return sum(line.startswith(b"Station ") for line in shown.splitlines())

    def scan(self) -> list[Network]:
        """A busy radio gives what it found before."""
        return [network for network, _ in self._scan()]

    def glance(self) -> list[Network]:
        """Only what the radio hears now. On the hotspot, many hear nothing."""
        began = int(time.clock_gettime(time.CLOCK_BOOTTIME))
        return [network for network, seen_at in self._scan() if seen_at >= began]

    def _scan(self) -> list[tuple[Network, int]]:
        """Each with the second in which it was last seen. NetworkManager asks for the hidden ones that it knows."""
        before, ends = self._last_scan(), time.monotonic() + SCAN_SECONDS
        while self._last_scan() == before and time.monotonic() < ends:
            with suppress(RadioError):  # refused while it changes over from the hotspot
                self._call(self._device, ".Device.Wireless", "RequestScan", "a{sv}", {})
            time.sleep(1)
        found = []
        for path in self._call(self._device, ".Device.Wireless", "GetAllAccessPoints")[0]:
            with suppress(RadioError):  # it has just gone
                router = self._read(path, ".AccessPoint")
                if router["Ssid"]:
                    network = Network(name_from(router["Ssid"]), router["Strength"], _security(router))
                    found.append((network, router["LastSeen"]))
        return found

    def profiles(self) -> list[Profile]:
        """Ours, and those of the system's that NetworkManager joins by itself."""
        found = []
        for path, settings in self._all_settings().items():
            about, wifi = settings["connection"], settings.get(WIFI)
            ours = about["id"] == _our_id(about["uuid"])
            automatic = about.get("autoconnect", True)
            if wifi and wifi.get("mode", "infrastructure") == "infrastructure" and (ours or automatic):
                saved = automatic or not self._read(path, ".Settings.Connection")["Unsaved"]
                found.append(Profile(path, name_from(wifi["ssid"]), ours, saved))
        return found

    def add(self, name: str, password: str, security: Security) -> Profile:
        """In memory only, so that a power cut takes back an attempt that has not worked yet."""
        own = str(uuid.uuid4())
        settings = _settings(_our_id(own), own, name)
        settings[WIFI]["hidden"] = ("b", True)  # it is asked for by name, so no scan need have seen it
        settings["ipv4"] = {"method": ("s", "auto"), "may-fail": ("b", False)}  # the page needs IPv4
        if security is Security.WPA3:
            settings[SECURITY] = {"key-mgmt": ("s", "sae"), "psk": ("s", password)}
        elif security is Security.WPA:
            settings[SECURITY] = {"key-mgmt": ("s", "wpa-psk"), "psk": ("s", _wpa_key(name, password))}
        return Profile(self._add(settings), name, ours=True, saved=False)

    def save(self, profile: Profile) -> None:
        """Returns once it is on the card. An update that names no secret keeps the stored one."""
        settings = self._call(profile.path, ".Settings.Connection", "GetSettings")[0]
        settings["connection"]["autoconnect"] = ("b", True)
        self._call(profile.path, ".Settings.Connection", "Update2", "a{sa{sv}}ua{sv}", settings, TO_DISK, {})
        os.sync()  # NetworkManager does not sync a new file

    def delete(self, profile: Profile) -> None:
        self._call(profile.path, ".Settings.Connection", "Delete")
        if profile.saved:
            os.sync()

    def connect(self, path: str) -> Failure | None:
        """Leave whatever the radio is on for this profile, and wait for the outcome."""
        with self._bus.filter(self._state_changes, bufsize=100) as changes:
            [active] = self._call(MANAGER, "", "ActivateConnection", "ooo", path, self._device, NOTHING)
            changes.clear()
            ends = time.monotonic() + CONNECT_SECONDS
            with suppress(RadioError):  # one that has failed soon ceases to exist
                while (state := self._read(active, ".Connection.Active")["State"]) <= CONNECTED:
                    if state == CONNECTED:
                        return None
                    if time.monotonic() > ends:
                        break
                    time.sleep(LOOK_EVERY)
            self._last_scan()  # any call takes in the signals that are still on their way
            reasons = [reason for new, _, reason in (change.body for change in changes) if new == FAILED]
        return FAILURES.get(reasons[0], Failure.OTHER) if reasons else Failure.OTHER

    def start_hotspot(self, hotspot: Hotspot) -> Failure | None:
        self.stop_hotspot()
        settings = _settings(HOTSPOT_ID, str(uuid.uuid5(uuid.NAMESPACE_OID, HOTSPOT_ID)), hotspot.name)
        settings[WIFI] |= {"mode": ("s", "ap"), "band": ("s", "bg"), "channel": ("u", 6)}  # legal everywhere
        settings[SECURITY] = {
            "key-mgmt": ("s", "wpa-psk"),
            "psk": ("s", hotspot.password),
            "proto": ("as", ["rsn"]),
            "pairwise": ("as", ["ccmp"]),
            "group": ("as", ["ccmp"]),
            "pmf": ("i", PMF_DISABLED),  # or the radio of a Zero W or a 3 B makes no hotspot
        }
        address = {"address": ("s", ADDRESS), "prefix": ("u", 24)}
        settings["ipv4"] = {"method": ("s", "shared"), "address-data": ("aa{sv}", [address])}
        settings["ipv6"] = {"method": ("s", "disabled")}
        return self.connect(self._add(settings))

    def stop_hotspot(self) -> None:
        for path, settings in self._all_settings().items():
            if settings["connection"]["id"] == HOTSPOT_ID:
                self._call(path, ".Settings.Connection", "Delete")

    def _add(self, settings: Settings) -> str:
        return str(
            self._call(SETTINGS, ".Settings", "AddConnection2", "a{sa{sv}}ua{sv}", settings, IN_MEMORY, {})[0]
        )

    def _all_settings(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By each profile's path. They hold no secret."""
        found = {}
        for path in self._call(SETTINGS, ".Settings", "ListConnections")[0]:
            with suppress(RadioError):  # it has just gone, or is some user's own
                [settings] = self._call(path, ".Settings.Connection", "GetSettings")
                found[path] = {group: _untyped(values) for group, values in settings.items()}
        return found

    def _last_scan(self) -> int:
        return int(self._read(self._device, ".Device.Wireless")["LastScan"])

    def _read(self, path: str, interface: str) -> dict[str, Any]:
        properties = DBusAddress(path, BUS_NAME, "org.freedesktop.DBus.Properties")
        return _untyped(self._send(properties, "GetAll", "s", (BUS_NAME + interface,))[0])

    def _call(self, path: str, interface: str, method: str, types: str | None = None, *values: Any) -> Any:
        return self._send(DBusAddress(path, BUS_NAME, BUS_NAME + interface), method, types, values)

    def _send(self, to: Any, method: str, types: str | None, values: tuple[Any, ...]) -> Any:
        try:
            call = new_method_call(to, method, types, values)
            return unwrap_msg(self._bus.send_and_get_reply(call, timeout=CALL_SECONDS))
        except DBusErrorResponse as refusal:
            # Only the error's name, as its text may quote a setting.
            raise RadioError(f"NetworkManager refused {method}: {refusal.name}") from None
        except TimeoutError:
            raise RadioError(f"NetworkManager did not answer {method}.") from None


def _untyped(values: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, (_, value) in values.items()}


def _our_id(own_uuid: str) -> str:
    """It becomes a file's name, so the network's own name stays out of it."""
    return PREFIX + own_uuid[:8]


def _settings(profile_id: str, own_uuid: str, name: str) -> Settings:
    about = {
        "id": ("s", profile_id),
        "uuid": ("s", own_uuid),
        "type": ("s", WIFI),
        "autoconnect": ("b", False),
    }
    return {"connection": dict(about), WIFI: {"ssid": ("ay", ssid_from(name))}}


def _wpa_key(name: str, password: str) -> str:
    """wpa_supplicant refuses a control character, but takes the key that IEEE 802.11 derives from the password."""
    if password.isprintable():
        return password
    return hashlib.pbkdf2_hmac("sha1", password.encode(), ssid_from(name), 4096, 32).hex()


def _security(router: dict[str, Any]) -> Security:
    offers = router["WpaFlags"] | router["RsnFlags"]
    if offers & OFFERS_PSK:
        return Security.WPA
    if offers & OFFERS_SAE:
        return Security.WPA3
    return Security.UNSUPPORTED if router["Flags"] & PRIVACY else Security.OPEN
