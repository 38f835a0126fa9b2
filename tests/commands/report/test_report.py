import json
import zipfile
from dataclasses import replace
from random import Random

import pytest

from launcher import config as configs
from launcher.commands.main import main
from launcher.commands.report import system
from launcher.commands.report.mechanism import sim_toml
from launcher.commands.report.secrets import Secrets
from launcher.config.reader import from_document
from launcher.config.toml_file import parse_toml
from launcher.daemon.trace.reader import Trace
from launcher.table import invite
from launcher.testing import Mechanism, Rig
from tests.support.builds import random_build
from tests.support.flight import assert_replays

SECRET = "tiger9lily"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rebuilt(text):
    return Mechanism.from_config(from_document(parse_toml(text)).sim)


def test_a_report_holds_everything_but_the_secrets(site, broker, tmp_path):
    (site.folder / "login").write_text(f"{SECRET}\n")
    mqtt = f'host = "127.0.0.1"\nport = {broker.port}\nusername = "me"\npassword_file = "login"'
    site.configure(
        f'odds.seed = 1\n[sim]\nspeed = 25\n[timing]\npatience = 0.1\n[mqtt]\n{mqtt}\n# password = "old-one"'
    )
    (site.folder / "state/table").mkdir(parents=True)
    token = invite.token(site.folder / "state/table")
    journalctl = tmp_path / "journalctl"
    journalctl.write_text(f"#!/bin/sh\necho 'ready {SECRET} old-one {token} mqtt://you:ot/her@far.invalid'")
    journalctl.chmod(0o755)
    site.env["PATH"] = str(tmp_path)
    site.start()
    wire = site.wire()
    for request in (f"deal 9 id=x{SECRET}", f"deal 9 id=x{SECRET}", "sim jam", "deal 1"):
        wire.ask(request)

    assert site.cli("report", "out.zip").returncode == 0
    packed = members(site.folder / "out.zip")
    for name, text in packed.items():
        assert not [secret for secret in (SECRET, "old-one", token, "ot/her") if secret in text], name
    about = json.loads(packed["about.json"])
    assert (about["report"], about["missing"], about["status"]["state"]) == (2, [], "jam")
    assert {"card-launcher", "python", "gpiozero"} <= about["versions"].keys()
    assert about["board"]["kernel"]
    assert parse_toml(packed["config.toml"])["timing"]["patience"] == 0.1
    assert "Its state is jam" in packed["doctor.txt"]
    assert packed["log.txt"] == "ready *** *** *** mqtt://***@far.invalid\n"
    assert [row.get("code") for row in json.loads(packed["history.json"])["launches"]] == [None, "jam"]
    [jam] = [text for name, text in packed.items() if name.endswith("-jam.trace")]
    assert_replays(Trace("jam", jam.encode()))
    assert "traces/last.trace" in packed
    assert rebuilt(packed["sim.toml"]).speed == pytest.approx(25, rel=0.1)


@pytest.mark.parametrize(
    "lines",
    [
        f"password = {SECRET}",
        f'password = "{SECRET}',
        f"password = \u201c{SECRET}\u201d",
        f'pasword = "{SECRET}"',
        f'password = """\n{SECRET}\n"""',
        f'password_file = "{SECRET}"\nusername = "me"\nhost = "127.0.0.1"\nport = 0',
        f'password_file = ["{SECRET}"]',
        f'host = "mqtt://me:{SECRET}@broker.invalid"',
        f'host = "me:{SECRET}@broker.invalid"',
        f'port = "mqtt://me:{SECRET}{"x" * 60}@broker.invalid"',
        f'password = "{SECRET}"\n[motor]\nforward = = 3',
    ],
)
def test_a_broken_config_and_no_daemon_still_give_a_report_with_no_secret(site, lines, monkeypatch, capsys):
    def doctor(path, sim):
        main(["doctor", "--config", str(path)])
        return capsys.readouterr().out

    monkeypatch.setattr(system, "doctor", doctor)  # the same command, without a process for each case
    site.configure(f"[timing]\npatience = 0.3\n[mqtt]\n{lines}")
    assert main(["report", str(site.folder / "r.zip"), "--config", str(site.config)]) == 0
    packed = members(site.folder / "r.zip") | {"screen": capsys.readouterr().out}
    assert [name for name, text in packed.items() if SECRET in text] == []
    assert "FAIL  config" in packed["doctor.txt"]
    assert "The config is broken" in packed["config.toml"]
    assert parse_toml(packed["config.toml"])["state_dir"] == str(site.folder / "state")
    assert parse_toml(packed["sim.toml"])["timing"] == {"patience": 0.3}


def test_it_works_on_a_new_machine_and_spares_other_files(site):
    site.config.unlink()
    assert site.cli("report", "r.zip").returncode == 0
    assert "Can't read" in members(site.folder / "r.zip")["config.toml"]
    site.configure()
    assert main(["report", str(site.config)]) == 2
    assert configs.load(site.config).state_dir == site.folder / "state"


def test_a_short_password_spoils_no_word_and_a_port_is_no_password(tmp_path):
    (config := tmp_path / "c.toml").write_text('password = "pi"')
    text = Secrets([config], []).hide("pins of pi at mqtt://host:1883/launcher, http://h:8080/?token=abc")
    assert text == "pins of *** at mqtt://host:1883/launcher, http://h:8080/?token=***"


def taught(config, mechanism, seed=1):
    rig = Rig(config, mechanism, seed)
    for cards in (7, 2, 7, 1, 7):
        rig.ask(f"deal {cards}")
        rig.wait(0.5)
    return rig._config, rig._machine.controller.learned


@pytest.mark.parametrize("driver", ["", "[motor]\nbackward = false"])
def test_the_mechanism_is_rebuilt_from_what_was_learned(driver):
    for seed in range(4):
        real = random_build(Random(seed)).mechanism
        text = sim_toml(*taught(driver, real, seed))
        found = rebuilt(text)
        assert parse_toml(text).get("motor") == parse_toml(driver).get("motor")
        assert found.speed == pytest.approx(real.speed, rel=0.1)
        assert found.shadow == pytest.approx(real.shadow, abs=0.06)


@pytest.mark.parametrize("driver", ["", "backward = false"])
@pytest.mark.parametrize("speed", [0.7, 0.5])
def test_a_slowed_launcher_is_rebuilt_as_fast_as_it_runs(driver, speed):
    def seconds(rig):
        began = rig.now
        rig.ask("deal 20")
        return rig.now - began

    text, real = f"[motor]\nspeed = {speed}\n{driver}", Mechanism(20, coast=0.2, spin_up=0.06, braking=0.04)
    copy = Rig(sim_toml(*taught(text, real)))
    assert seconds(copy) == pytest.approx(seconds(Rig(text, real)), rel=0.1)


def test_what_was_learned_at_another_speed_is_not_used():
    _, learned = taught("", Mechanism())
    assert parse_toml(sim_toml(from_document({"motor": {"speed": 0.7}}), learned))["sim"] == {}


def test_the_mechanism_is_rebuilt_from_a_calibration(site, cli):
    real = "speed = 17\nshadow = 0.7\ncoast = 0.3\nspin_up = 0.08\nbraking = 0.05"
    site.configure(f"[sim]\n{real}")
    assert cli("calibrate", "--sim", "--yes").returncode == 0
    text = sim_toml(replace(configs.load(site.config), sim=configs.Config().sim), None)
    found = rebuilt(text)
    assert "only its calibration" in text
    assert (found.speed, found.shadow) == pytest.approx((17, 0.7), rel=0.05)
    assert (found.coast, found.spin_up, found.braking) == pytest.approx((0.3, 0.08, 0.05), rel=0.35)
    rig = Rig(text)
    assert rig.ask("deal 7")["cards"] == rig.cards_out == 7
