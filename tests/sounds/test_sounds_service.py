"""The sounds' unit, its installation, and the doctor's checks."""

import json
import subprocess
from pathlib import Path

import pytest

from launcher.commands.doctor import sound_checks
from launcher.commands.main import main
from launcher.commands.shared import service
from launcher.config.schema import Config, Speaker
from launcher.sounds import aplay
from tests.support.audio import tone_file

ROOT = Path(__file__).parents[2]


def test_the_unit_is_installed_on_request_kept_by_an_upgrade_and_removed(tmp_path):
    def install(*flags):
        assert main(["install", "--root", str(tmp_path), *flags]) == 0
        return sorted(path.name for path in tmp_path.glob("etc/systemd/system/*.wants/launcher-*"))

    unit = tmp_path / "etc/systemd/system/launcher-sounds.service"
    assert install() == []
    assert install("--sound") == [unit.name]
    unit.write_text("an older release's")
    assert install("--table") == [unit.name, "launcher-table.service"]
    assert " sounds --config /etc/launcher/config.toml" in unit.read_text()
    assert install("--uninstall") == []
    assert not unit.exists()


@pytest.mark.parametrize(("words", "flags"), [("SOUND=1", "--sound"), ("SOUND=1 TABLE=1", "--table --sound")])
def test_make_passes_the_wish_on(words, flags):
    said = subprocess.check_output(["make", "-ns", "install", *words.split()], cwd=ROOT, text=True)
    assert said.split() == ["scripts/install", *flags.split()]


def doctor(site, config):
    site.configure(f"[sound]\n{config}")
    checks = json.loads(site.cli("doctor", "--sim", "--json").stdout)["checks"]
    return [check for check in checks if check["check"].startswith("sound")]


def test_the_doctor_tries_the_speaker_in_silence_and_names_each_bad_file(site):
    (site.folder / "ours").mkdir()
    tone_file(site.folder / "ours/press.wav", 700)
    (site.folder / "ours/jam.wav").touch()
    speaker, pack, jam = doctor(site, f'pack = "ours"\ndevice = "file:{site.folder}/played.raw,raw"')
    assert (speaker["status"], pack["status"], jam["status"]) == ("ok", "ok", "warn")
    assert (jam["message"], jam["cure"]) == (
        f"{site.folder}/ours/jam.wav is empty.",
        "Copy or record it again.",
    )
    assert set((site.folder / "played.raw").read_bytes()) == {0}


def test_the_doctor_fails_a_speaker_that_is_not_there(site):
    [found] = doctor(site, 'device = "plughw:CARD=NoSuchCard"')
    assert found["status"] == "fail"
    assert "plughw:CARD=NoSuchCard" in found["message"]
    assert "aplay -L" in found["cure"]


def test_a_launcher_with_no_speaker_is_healthy(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "UNITS", tmp_path)
    monkeypatch.setattr(aplay, "ALSA_CARDS", tmp_path)
    assert [found.status for found in sound_checks.sound(Config(), for_service=False)] == ["skip"]


@pytest.mark.parametrize(("state", "verdict"), [("active", "ok"), ("inactive", "fail")])
def test_a_busy_speaker_is_fine_while_the_service_runs(tmp_path, monkeypatch, state, verdict):
    for name, script in {
        "aplay": "echo 'aplay: main:831: audio open error: Device or resource busy' >&2; exit 1",
        "systemctl": f"echo ActiveState={state}",
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    [found] = sound_checks.sound(Config(sound=Speaker(device="plughw:1")), for_service=True)
    assert found.status == verdict


def test_a_pack_that_the_service_cannot_see(tmp_path):
    tone_file(tmp_path / "press.wav", 700).chmod(0o600)
    *_, found = sound_checks.sound(Config(sound=Speaker(pack=tmp_path)), for_service=True)
    assert found.status == "fail"
    assert "/etc/launcher/sounds" in found.cure
