"""A launch in which the beam never changes, as when the motor's switch is off."""

import json

import pytest

from launcher.client import LauncherError


@pytest.mark.parametrize(("in_beam", "code"), [(False, "empty"), (True, "jam")])
def test_the_motors_switch_is_off(launcher_rig, in_beam, code):
    launcher_rig.load(20, in_beam=in_beam)
    launcher_rig.tire_cells(1)
    with pytest.raises(LauncherError, match=r"motor's switch.*batteries") as error:
        launcher_rig.client.deal(3)
    assert (error.value.code, error.value.moved, launcher_rig.cards_out) == (code, False, 0)
    assert [event["moved"] for event in launcher_rig.events if event["name"] == "launched"] == [False]


def test_a_hopper_that_runs_out_has_moved(launcher_rig):
    launcher_rig.load(2)
    reply = launcher_rig.ask("deal 3")
    assert (reply["code"], "moved" in reply, "switch" in reply["message"]) == ("empty", False, False)


def test_it_outlasts_a_restart(site):
    site.configure("[sim]\ncards = 0\n[timing]\npatience = 0.05").start()
    assert "motor's switch" in site.cli("deal", 3, "--id", "a").stderr
    site.stop()
    site.start()
    assert " moved=false " in site.wire().ask("deal 3 id=a")
    assert json.loads(site.cli("history", "--json").stdout)["launches"][0]["moved"] is False
