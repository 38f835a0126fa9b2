"""The Wi-Fi screen, in Chromium, through the real command and the keeper's socket, to a stand-in radio."""

import json
import threading

import pytest

from launcher.table.wifi import requests
from tests.table.wifi.stand_in import ADDRESS, Box

NAME, PASSWORD = '<img src=x>"Oma\'s" $(id)', " -p 'ü\"; `id` \\ "
LATIN_1 = "Caf\udce9"  # a name that is not UTF-8


@pytest.fixture
def box(table, tmp_path_factory):
    box, path = Box({NAME: PASSWORD, LATIN_1: ""}), tmp_path_factory.mktemp("wifi") / "s"
    box.wait(60)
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
    one.type("Name", NAME)
    one.type("Password", "a wrong guess")
    assert not one.breaches()
    one.tap("Join")
    one.shows("put this phone on", "dialog")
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
    box.wait(5)
    assert box.saved == []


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
