"""The Wi-Fi screen, in Chromium, through the real command and the keeper's socket, to a stand-in radio."""

import json
import threading

import pytest

from launcher.table.wifi import requests
from tests.table.wifi.stand_in import ADDRESS, OWN, Box

NAME, PASSWORD = '<img src=x>"Oma\'s" $(id)', " -p 'ü\"; `id` \\ "
LATIN_1 = "Caf\udce9"  # a name that is not UTF-8


@pytest.fixture
def box(table, tmp_path_factory):
    box, path = Box({NAME: PASSWORD, LATIN_1: ""}), tmp_path_factory.mktemp("wifi") / "s"
    box.wait(60)
    box.told_of_a_visit = threading.Event()
    box.keeper.visited = box.told_of_a_visit.set  # the stand-in's own visits keep to its clock
    with requests.listen(path, box.keeper) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        ours = f"import pathlib, launcher.table.wifi.requests as asks; asks.SOCKET = pathlib.Path({str(path)!r}); "
        table.start("--url", f"unix://{path}.none", network=True, before=ours)
        yield box
        server.shutdown()


def test_a_parent_mistypes_the_password_then_joins_and_forgets(table, box, phone):
    one = phone(table)
    one.tap("Launcher: 1 problem", "Wi-Fi")  # it has no daemon
    one.shows("on its own Wi-Fi", "dialog")
    one.tap("Type a name")
    one.type("Name", NAME.replace("'", "\u2019").upper() + " ")
    one.type("Password", "a wrong guess ")
    one.shows("ends with a space", "dialog")
    assert not one.breaches()
    one.page.locator("[data-control=meant-wifi]").click()
    one.double_tap("Join", gap=0)
    one.shows("put this phone on", "dialog")
    assert "already" not in one.page.inner_text("body")
    box.wait(5)
    one.shows("the password was wrong", "dialog")
    box.phones_follow = False
    one.tap(f"{NAME}, strong")
    one.type("Password", PASSWORD, enter=True)
    one.shows("within five minutes", "dialog")
    box.wait(5)
    one.shows("no phone opened the page there", "dialog")
    assert not one.breaches()
    box.phones_follow = True
    one.tap(f"{NAME}, strong")
    one.type("Password", PASSWORD, enter=True)
    one.shows(f"No luck? Open {ADDRESS}:", "dialog")
    assert not one.breaches()
    box.wait(5)
    assert box.saved == [(NAME, PASSWORD)]
    one.shows("in use", "dialog")
    assert one.page.locator("dialog img").count() == 0
    assert "`id`" not in one.page.evaluate("JSON.stringify([localStorage, sessionStorage, history.state])")
    one.tap(f"{NAME}, in use", "Forget it")
    one.shows("every phone will lose this page", "dialog")
    one.tap("Forget")
    one.shows("The launcher forgets", "body")
    box.wait(5)
    assert box.saved == []


def test_every_phone_is_told_of_a_change_and_any_request_is_a_visit(table, box, phone):
    other = phone(table)
    assert box.told_of_a_visit.wait(20)
    login = json.dumps({"name": NAME, "password": PASSWORD})
    assert table.request("/launcher/wifi/join", login, Cookie=f"launcher_table={table.token}").status == 200
    other.reload()
    table.kill()
    other.shows("The launcher is changing its Wi-Fi")


def test_the_pages_sheet_opens_the_page_on_the_hotspot_too_and_lacks_its_password(table, box):
    sheet = table.request("/code/sheet", method="POST", Cookie=f"launcher_table={table.token}").text
    assert [part in sheet for part in (OWN.name, "http://10.42.0.1:", table.token)] == [True] * 3
    assert OWN.password not in sheet


def test_only_a_phone_that_has_joined_is_heard_and_a_name_comes_back_whole(table, box):
    def post(body, **headers):
        return table.request("/launcher/wifi/join", json.dumps(body), **headers).status

    member = {"Cookie": f"launcher_table={table.token}"}
    assert (table.request("/launcher/wifi").status, post({"name": LATIN_1, "password": ""})) == (401, 401)
    assert [post(body, **member) for body in ([], {"name": 7}, {"name": "a", "password": 7})] == [
        400,
        409,
        409,
    ]
    listed = json.loads(table.request("/launcher/wifi", **member).text)["in_sight"]
    [name] = [network["name"] for network in listed if network["security"] == "open"]
    assert post({"name": name, "password": ""}, **member) == 200
    assert box.wait(5) == LATIN_1


def test_a_simulated_launcher_leaves_the_wifi_alone(table):
    table.start("--sim").online()
    reply = table.request("/launcher/wifi/join", json.dumps({"name": "Oma", "password": "long enough"}))
    assert (reply.status, "simulated" in reply.text) == (409, True)
