"""Inside the guest: the box on a real NetworkManager, with a router and a phone on virtual radios."""

import io
import json
import re
import signal
import subprocess
import threading
import time
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from guest import PLAYING, SETTINGS, as_service, ask, eventually, nothing_is_written, say, sh, unit
from neighbours import phone_radio, router
from phone import Phone
from wiring import Line, chip_folder

NAME, PASSWORD = 'Oma\'s "Café" $(id);\\ 🂡', "-p 'ü\"; `id` \\ %s #"
WRONG = "not the password"
SHEET = Path("/etc/launcher/table-code.svg").read_text()
HOTSPOT = re.search(r">(Card launcher \w+)<", SHEET)[1], re.search(r">Password: ([\w-]+)<", SHEET)[1]
PROFILES = Path("/etc/NetworkManager/system-connections")
RETRY = 180  # seconds between two looks for the known networks
command_lines = set()


def watch_processes():
    while True:
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                command_lines.add(path.read_bytes())
        time.sleep(1)


def address():
    """The box's own."""
    shown = subprocess.check_output(["ip", "-4", "address", "show", "wlan0"], text=True)
    return (found := re.search(r"inet ([\d.]+)", shown)) and found[1]


def on_hotspot():
    return address() == "10.42.0.1"


def at_home():
    return (address() or "").startswith("192.168.7.")


def seconds_until(condition, most):
    began = time.monotonic()
    eventually(condition, most, every=1)
    return round(time.monotonic() - began)


def phone_on(name, password):
    phone_radio.join(name, password)
    return Phone(page=f"http://{address()}:8080", through=phone_radio.in_use)


def shown():
    """The Wi-Fi screen, for a look that needs no radio."""
    return Phone().get("launcher/wifi")


def change(phone, name, password, follower=router):
    """Return why it failed, if it did. The follower keeps trying the page on the router's network."""
    phone.post("launcher/wifi/join", json.dumps({"name": name, "password": password}).encode())
    looking = Phone()

    def done():
        if at_home():
            page = f"http://{address()}:8080/"
            with suppress(OSError), follower.in_use():
                urlopen(page, timeout=2).close()
        return looking.get("launcher/wifi")["change"]["done"]

    eventually(done, 420, every=2)
    return shown()["change"]["failure"]


def forget(name):
    try:
        return Phone().post("launcher/wifi/forget", json.dumps({"name": name}).encode()).status
    except HTTPError as refusal:
        return refusal.code


def saved():
    return {path.name: path.read_bytes() for path in PROFILES.iterdir()}


def with_no_known_network_it_makes_its_own():
    router.on(NAME, PASSWORD)
    assert ask(cmd="status")["type"] == "ok"
    eventually(on_hotspot, 90, every=1)
    took = time.monotonic()
    assert "off" in sh("iw dev wlan0 get power_save")
    found = {
        each["check"]: each for each in json.loads(sh("launcher doctor --json", "maker", None))["checks"]
    }
    assert (found["hotspot"]["status"], "country" in found["wifi"]["message"]) == ("ok", True), found
    return f"{took:.0f} s after power-on"


def the_sheet_gets_a_phone_to_the_page():
    assert "http://10.42.0.1:8080/" in SHEET
    phone = phone_on(*HOTSPOT)
    phone.score_a_round()
    screen = phone.get("launcher/wifi")
    assert (screen["state"], [seen["name"] for seen in screen["in_sight"]]) == ("hotspot", [NAME]), screen


def three_presses_let_in_a_phone_with_no_code():
    """No wire holds the lid's line low, so it is open."""
    button = Line(chip_folder(), tomllib.loads(SETTINGS)["button"]["pin"])
    newcomer = Phone("an-old-code", f"http://{address()}:8080", phone_radio.in_use)

    def answer():
        return json.load(newcomer.post("join", b""))["answer"]

    eventually(lambda: answer() == "press", every=1)
    for _ in range(3):
        assert answer() == "press"
        for high in (False, True):
            button.pull(high)
            time.sleep(0.3)
    eventually(lambda: answer() == "in", every=1)
    assert newcomer.state()["match"]["scores"]


def a_wrong_password_and_a_missing_network_bring_the_hotspot_back():
    took = []
    for name, password, why in ((NAME, WRONG, "wrong_password"), ("Nowhere", WRONG, "not_found")):
        phone, began = phone_on(*HOTSPOT), time.monotonic()
        assert change(phone, name, password) == why, shown()
        eventually(on_hotspot, every=1)
        took.append(round(time.monotonic() - began))
    assert phone_on(*HOTSPOT).get("launcher/wifi")["change"]["failure"] == "not_found"
    assert not saved()
    return f"after {took[0]} s and {took[1]} s"


def a_network_that_keeps_its_guests_apart_brings_the_hotspot_back():
    router.on(NAME, PASSWORD, guests_apart=True)
    phone_radio.join(NAME, PASSWORD)
    assert change(Phone(), NAME, PASSWORD, follower=phone_radio) == "no_visitor"
    eventually(on_hotspot, every=1)
    assert not saved()


def the_right_password_puts_it_on_the_router():
    router.on(NAME, PASSWORD)
    body = json.dumps({"name": NAME, "password": PASSWORD}).encode()
    _, by_number = json.load(phone_on(*HOTSPOT).post("launcher/wifi/join", body))["links"]
    eventually(at_home, every=1)
    phone_radio.join(NAME, PASSWORD)
    assert not saved()
    page, token = by_number.split("/?token=")
    phone = Phone(token, page, phone_radio.in_use)
    eventually(lambda: phone.get("launcher/wifi")["current"] == NAME, every=1)
    assert len(saved()) == 1


def a_wrong_password_brings_back_the_network_that_worked():
    before = saved()
    assert change(phone_on(NAME, PASSWORD), NAME, WRONG) == "wrong_password"
    eventually(at_home, every=1)
    assert saved() == before
    phone_radio.off()


def no_password_is_in_a_log_a_report_a_process_list_or_the_pages_reach():
    with zipfile.ZipFile(io.BytesIO(Phone().post("launcher/report", b"").read())) as report:
        places = {name: report.read(name).decode() for name in report.namelist()}
    assert "could not be joined" in places["log.txt"]
    assert "FAIL " not in places["doctor.txt"], places["doctor.txt"]
    places["journal"] = subprocess.check_output(["journalctl", "--all"], text=True, errors="replace")
    places["processes"] = b" ".join(command_lines.copy()).decode(errors="replace")
    places["page"] = json.dumps([shown(), Phone().state()])
    for place, text in places.items():
        for secret in ("`id`", WRONG, HOTSPOT[1]):
            assert secret not in text, (place, secret)
    for path in (*PROFILES.iterdir(), "/var/lib/launcher-wifi/hotspot.json", "/etc/launcher/table-code.svg"):
        as_service("launcher-table", f"cat {path}", 1)


def the_page_can_touch_no_network_but_its_own():
    sh("nmcli connection add type wifi con-name imager ssid Imager")
    before = saved()
    eventually(lambda: "Imager" in shown()["known"], every=1)
    assert forget("Imager") == 409
    for request in ("connection delete imager", "connection add type wifi ssid Mine", "radio wifi off"):
        assert re.search("privileges|authorized", as_service("launcher-table", f"nmcli {request}", None))
    assert saved() == before
    refusal = sh(
        "python3 -c 'import os; print(os.access(\"/run/launcher-wifi/wifi.sock\", os.W_OK))'", "maker"
    )
    assert refusal == "False"


def an_idle_box_writes_nothing_at_home():
    return nothing_is_written()


def an_idle_box_writes_nothing_among_strangers():
    router.on("Next door", WRONG)
    away = seconds_until(on_hotspot, 100)
    return f"{nothing_is_written()}, on a hotspot that came after {away} s"


def it_returns_to_a_router_that_has_restarted():
    router.on(NAME, PASSWORD, hidden=True)
    Phone().score_a_round()  # a game that no phone plays on the hotspot does not hold it
    return f"after {seconds_until(at_home, RETRY + 60)} s"


def it_stays_for_a_game_on_its_hotspot_while_the_phones_sleep():
    router.off()
    eventually(on_hotspot, 100, every=1)
    phone_on(*HOTSPOT).score_a_round()
    time.sleep(10)
    phone_radio.off()
    router.on(NAME, PASSWORD)
    for _ in range((RETRY + 30) // 2):
        assert on_hotspot()
        time.sleep(2)
    assert change(phone_on(*HOTSPOT), NAME, None) is None
    assert at_home()
    assert unit("NRestarts", "launcher-wifi") == "0"


def the_power_is_cut_in_the_middle_of_a_change():
    router.processes[0].send_signal(signal.SIGSTOP)  # so that the attempt outlasts the host's delay
    Phone().post("launcher/wifi/join", json.dumps({"name": NAME, "password": WRONG}).encode())
    eventually(lambda: sh("nmcli --get-values NAME connection").count("card-launcher-") == 2, every=0.5)
    sh("sync")  # the worst case: all that the attempt has written is on the card
    say(PLAYING, end="")
    time.sleep(600)


def after_the_cut_it_is_on_the_network_that_worked():
    router.on(NAME, PASSWORD)
    eventually(at_home, 100, every=1)
    assert phone_on(NAME, PASSWORD).state()["match"]["scores"]
    phone_radio.off()
    assert len(saved()) == 2, saved()  # that one, and Imager's


def it_joins_a_hidden_an_open_and_a_wpa3_network():
    for name, password, kind in (("Hidden", PASSWORD, "wpa2"), ("Open", "", "open"), ("New", WRONG, "wpa3")):
        router.on(name, password, kind, hidden=name == "Hidden")
        if name != "Hidden":
            eventually(lambda name=name: name in [seen["name"] for seen in shown()["in_sight"]], 90, every=3)
        assert change(Phone(), name, password) is None, name
        assert at_home()


def it_forgets_a_network_of_its_own():
    before = len(saved())
    assert forget(NAME) == 200
    eventually(lambda: NAME not in shown()["known"], every=1)
    assert len(saved()) == before - 1


def disabling_the_unit_ends_the_hotspot():
    router.off()
    eventually(on_hotspot, 100, every=1)
    sh("systemctl disable launcher-wifi")
    eventually(lambda: not address(), every=1)


def first_visit():
    threading.Thread(target=watch_processes, daemon=True).start()
    yield with_no_known_network_it_makes_its_own
    yield the_sheet_gets_a_phone_to_the_page
    yield three_presses_let_in_a_phone_with_no_code
    yield a_wrong_password_and_a_missing_network_bring_the_hotspot_back
    yield a_network_that_keeps_its_guests_apart_brings_the_hotspot_back
    yield the_right_password_puts_it_on_the_router
    yield a_wrong_password_brings_back_the_network_that_worked
    yield no_password_is_in_a_log_a_report_a_process_list_or_the_pages_reach
    yield the_page_can_touch_no_network_but_its_own
    yield an_idle_box_writes_nothing_at_home
    yield an_idle_box_writes_nothing_among_strangers
    yield it_returns_to_a_router_that_has_restarted
    yield it_stays_for_a_game_on_its_hotspot_while_the_phones_sleep
    yield the_power_is_cut_in_the_middle_of_a_change


def after_the_cut():
    yield after_the_cut_it_is_on_the_network_that_worked
    yield it_joins_a_hidden_an_open_and_a_wpa3_network
    yield it_forgets_a_network_of_its_own
    yield disabling_the_unit_ends_the_hotspot
