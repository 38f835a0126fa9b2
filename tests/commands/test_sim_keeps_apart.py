"""A simulator never writes what a real launcher has stored, and keeps its own things over a restart."""

import json
import os
import signal
from contextlib import closing
from urllib.request import urlopen

import pytest

from launcher.config.paths import user_config
from tests.support.waiting import eventually
from tests.table.running_table import RunningTable

MOCK_PINS = '[gpio]\nbackend = "mock"\n[timing]\npatience = 0.05\n[sim]\nspeed = 30'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def unchanged(files):
    assert files
    return all(path.read_bytes() == data for path, data in files.items())


@pytest.fixture
def table(tmp_path):
    with closing(RunningTable(tmp_path)) as table:
        yield table


def test_run_and_then_run_sim_with_one_state_folder(site, cli):
    def launches(*flags):
        return [launch["id"] for launch in json.loads(cli("history", "--json", *flags).stdout)["launches"]]

    site.configure(MOCK_PINS).start(sim=False)
    for request in ("load 50", "set volume=40 save=true", "deal 1 id=real"):
        site.wire().ask(request)
    site.stop()
    real = contents(site.folder / "state")
    assert {path.suffix for path in real} == {".db", ".trace"}

    site.start()
    assert (site.status()["remaining"], site.status()["volume"]) == (None, 100)
    for request in ("set volume=60 save=true", "deal 7 id=rehearsed"):
        site.wire().ask(request)
    assert launches() == ["rehearsed"]
    site.stop()
    assert unchanged(real)
    assert (launches(), launches("--sim")) == (["real"], ["rehearsed"])
    assert "id=rehearsed" in cli("trace", "--sim").stdout

    site.start()
    assert (site.status()["total_cards"], site.status()["volume"]) == (7, 60)
    site.stop()
    site.start(sim=False)
    assert (site.status()["total_cards"], site.status()["volume"]) == (0, 40)


def test_table_and_then_table_sim_with_one_state_folder(table, tmp_path):
    (pack := tmp_path / "pack").mkdir()
    (config := tmp_path / "config.toml").write_text('socket = "none.sock"\nsound.pack = "pack"')
    table.start("--config", config).begin(("Ann", "Ben"))
    table.match()
    with urlopen(f"{table.url.rstrip('/')}/launcher/sounds/press") as built_in:
        (pack / "press.wav").write_bytes(recording := built_in.read())
    table.process.terminate()
    table.process.wait()
    real = contents(tmp_path / "table") | contents(pack)

    table.start("--sim", "--config", config, network=True).online()
    cookie = {"Cookie": f"launcher_table={table.token}"}
    table.begin(("Cy", "Dan"))
    [own] = eventually(lambda: recordings(table, cookie))
    assert table.request(f"/launcher/sounds/press/{own['id']}", method="DELETE", **cookie).status == 204
    assert table.request("/launcher/sounds/jam", recording, **cookie).status == 200
    table.process.terminate()
    table.process.wait()
    assert unchanged(real)
    assert (os.listdir(pack), (tmp_path / "table/token.json").exists()) == (["press.wav"], False)


def recordings(table, cookie):
    slots = json.loads(table.request("/launcher/sounds", **cookie).text)["slots"]
    return [sound for slot in slots for sound in slot["sounds"]]


def test_table_sim_is_restarted(table):
    table.start("--sim").online()
    assert table.request("/launcher/set", json.dumps({"volume": 40, "speed_percent": 80})).status == 204
    table.tap("load", count=57)
    table.process.send_signal(signal.SIGTERM)
    table.process.wait()
    state = table.start("--sim", "--game").online()
    settings = state["launcher_screen"]["settings"]
    assert (settings["volume"], settings["speed_percent"], settings["mode"]) == (40, 80, "game")
    assert state["launcher"]["remaining"] == 57


@pytest.mark.parametrize("verb", ["setup", "calibrate"])
def test_a_rehearsal_is_given_the_config_of_a_real_launcher(site, cli, verb):
    before = site.configure("[motor]\nforward = 20").config.read_text()
    assert "These come from a simulation, and" in cli(verb, "--sim", "--yes").stdout
    assert site.config.read_text() == before


def test_a_rehearsal_is_given_the_place_where_a_real_launcher_looks(site, cli):
    site.config = user_config()
    assert "These come from a simulation, and" in cli("calibrate", "--sim", "--yes").stdout
    assert not user_config().exists()


def test_a_rehearsal_goes_on_in_the_file_that_it_made(site, cli):
    site.config = site.folder / "rehearsal.toml"
    for verb in ("setup", "calibrate"):
        assert f"Saved {site.config}" in cli(verb, "--sim", "--yes").stdout
