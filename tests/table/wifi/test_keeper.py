"""Which network the box is on, against a stand-in for NetworkManager."""

import json
import logging
from contextlib import suppress

import pytest

from launcher.common.errors import CurableError
from launcher.table.wifi import hotspot
from tests.table.wifi.stand_in import OWN, Box, PowerCut

HOME, OMA = {"Home": "home password"}, {"Oma": "oma's password"}
MINUTE = 60


def at_omas():
    box = Box(OMA, known=HOME)
    assert box.wait(MINUTE) == "hotspot"
    return box


def test_with_no_known_network_there_is_a_hotspot_within_a_minute_and_the_last_list_is_kept():
    box = Box(OMA, known=HOME)
    assert box.wait(30) is None
    assert box.wait(30) == "hotspot"
    box.keeper.view()
    box.wait(MINUTE)
    assert [network["name"] for network in box.keeper.view()["in_sight"]] == ["Oma"]


def test_there_is_no_hotspot_unasked_at_home_or_on_a_cable():
    boxes = [Box(hotspot=None), Box(HOME, known=HOME), Box()]
    boxes[2].wired = True
    for box in boxes:
        box.wait(10 * MINUTE)
        assert box.hotspot_starts == 0


def test_a_hotspot_with_nowhere_to_return_to_is_never_interrupted_until_it_is_switched_off():
    box = Box(OMA)
    box.wait(60 * MINUTE)
    assert box.hotspot_starts == 1
    box.hotspot = None
    assert box.wait(10) is None


def test_a_hotspot_that_hears_only_strangers_stays_up_and_keeps_its_list_new():
    box = at_omas()
    box.scans_on_hotspot, box.routers = True, {"Opa": ""}
    box.wait(60 * MINUTE)
    assert (box.hotspot_starts, [seen["name"] for seen in box.keeper.view()["in_sight"]]) == (1, ["Opa"])


def test_a_phone_that_comes_during_a_look_keeps_the_hotspot():
    box = at_omas()

    def a_phone_comes():
        box.visitors = 1
        return []

    box.glance = a_phone_comes
    box.wait(10 * MINUTE)
    assert (box.visitors, box.hotspot_starts) == (1, 1)


@pytest.mark.parametrize("scans_on_hotspot", [False, True])
@pytest.mark.parametrize("neighbours", [{}, OMA])
def test_the_router_restarts_while_people_play_at_home(scans_on_hotspot, neighbours):
    box = Box(HOME, known=HOME)
    box.routers, box.scans_on_hotspot = neighbours, scans_on_hotspot
    assert box.wait(10 * MINUTE) == "hotspot"
    box.routers = neighbours | HOME
    for _ in range(4):
        box.keeper.playing()
        box.wait(MINUTE)
    assert box.on == "Home"


def test_it_stays_for_a_phone_and_for_a_game_whose_phones_sleep_and_returns_afterwards():
    box = at_omas()
    box.visitors, box.routers = 1, HOME
    assert box.wait(60 * MINUTE) == "hotspot"
    box.visitors = 0
    for _ in range(6):
        box.keeper.playing()
        box.wait(10 * MINUTE)
    assert (box.on, box.hotspot_starts) == ("hotspot", 1)
    assert box.wait(30 * MINUTE) == "Home"


@pytest.mark.parametrize(("name", "why"), [("Oma", "wrong_password"), ("Opa", "not_found")])
@pytest.mark.parametrize(("routers", "before"), [(OMA, "hotspot"), (OMA | HOME, "Home")])
def test_a_failed_change_brings_back_what_worked_and_says_why(name, why, routers, before):
    box = Box(routers, known=HOME)
    box.wait(MINUTE)
    assert (box.join(name, "a wrong guess"), box.on, len(box.stored)) == (why, before, 1)


@pytest.mark.parametrize(("routers", "before"), [(OMA, "hotspot"), (OMA | HOME, "Home")])
def test_a_network_on_which_no_phone_reaches_the_box_is_given_up_after_five_minutes(routers, before):
    box = Box(routers, known=HOME)
    box.wait(MINUTE)
    box.keeper.visited()  # by the old network, at the same address
    box.phones_follow, began = False, box.now
    assert (box.join(*OMA, *OMA.values()), box.on, len(box.stored)) == ("no_visitor", before, 1)
    assert 5 * MINUTE < box.now - began < 6 * MINUTE


def test_a_new_password_replaces_our_own_and_leaves_the_systems_alone():
    box = Box(HOME, known=HOME)
    for password in ("second password", "third password"):
        box.routers = {"Home": password}
        assert box.join("Home", password) is None
    assert box.saved == [("Home", "home password"), ("Home", "third password")]
    box.keeper.forget("Home")
    box.wait(5)
    assert box.saved == [*HOME.items()]
    with pytest.raises(CurableError, match="only a network that was added"):
        box.keeper.forget("Home")


def test_a_known_network_needs_no_password():
    box = at_omas()
    box.routers = HOME
    assert (box.join("Home", None), box.on) == (None, "Home")


def test_with_no_hotspot_the_network_in_use_is_not_forgotten():
    box = Box(OMA, hotspot=None)
    box.join(*OMA, *OMA.values())
    with pytest.raises(CurableError, match="Join another network first"):
        box.keeper.forget("Oma")


@pytest.mark.parametrize("password", ["a wrong guess", *OMA.values()])
@pytest.mark.parametrize("calls", range(10))
def test_a_power_cut_at_any_moment_of_a_change(password, calls):
    box = Box(OMA)
    box.join(*OMA, *OMA.values())
    box.calls_left = calls
    with suppress(PowerCut):
        box.join("Oma", password)
    box.switch_on()
    assert (box.on, set(box.saved)) == ("Oma", {*OMA.items()})


def test_networkmanager_goes_away_in_a_change_and_comes_back():
    box = Box(HOME | OMA, known=HOME)

    def connect_and_go(_path):
        box.away = True
        box.link()

    box.connect = connect_and_go
    assert box.join(*OMA, *OMA.values()) == "other"
    del box.connect
    box.away = False
    assert (box.wait(MINUTE), len(box.stored)) == ("Home", 1)


@pytest.mark.parametrize(
    ("name", "password", "said"),
    [
        ("", "long enough", "needs a name"),
        ("ü" * 17, "long enough", "too long"),
        ("Oma", "short", "8 to 63"),
        ("Oma", "z" * 64, "8 to 63"),
        ("Oma", "half a \ud83d", "half of a character"),
        ("Oma", "", "needs a password"),
        ("Opa", None, "does not know"),
    ],
)
def test_what_could_not_work_is_refused_before_the_radio_moves(name, password, said):
    box = at_omas()
    with pytest.raises(CurableError, match=said):
        box.keeper.join(name, password)
    assert (box.wait(10), box.hotspot_starts) == ("hotspot", 1)


def test_two_phones_ask_at_once():
    box = at_omas()
    box.keeper.join(*OMA, *OMA.values())
    with pytest.raises(CurableError, match="already"):
        box.keeper.join("Opa", "another password")
    assert box.wait(5) == "Oma"


def test_no_password_is_shown_and_the_log_names_no_network_and_rests_while_idle(caplog):
    caplog.set_level(logging.INFO)
    box = at_omas()
    box.join("Oma", "a wrong guess")
    shown = json.dumps(box.keeper.view()) + repr(OWN)
    assert not [secret for secret in ("guess", OWN.password) if secret in shown + caplog.text]
    assert "wrong_password" in caplog.text
    assert "Oma" not in caplog.text
    caplog.clear()
    box.wait(60 * MINUTE)
    assert box.hotspot_starts > 10
    assert caplog.text == ""


def test_each_box_has_a_password_of_its_own_and_keeps_it(tmp_path):
    first, other = (hotspot.load_or_make(tmp_path / name) for name in "ab")
    assert first.password != other.password
    assert hotspot.load_or_make(tmp_path / "a") == first


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2, "name": "a", "password": "long enough"}'])
def test_a_damaged_or_newer_hotspot_file_is_left_alone(tmp_path, text):
    (path := tmp_path / "hotspot.json").write_text(text)
    with pytest.raises(CurableError, match="Delete it"):
        hotspot.load_or_make(tmp_path)
    assert path.read_text() == text
