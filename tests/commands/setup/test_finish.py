"""The end of `launcher setup`, and the lines that it puts in config.txt."""

import io
import os
import sys

import pytest

from launcher.commands.install import boot_config
from launcher.commands.main import main
from launcher.commands.setup.finish import finish
from launcher.commands.shared import service
from launcher.commands.shared.prompter import Prompter
from launcher.common.errors import CurableError
from launcher.config.reader import from_document

# It ends in a section for one model, and with no newline.
STOCK = "# Caf\xe9\n#dtparam=i2c_arm=on\ndtparam=audio=on\n[cm5]\ndtoverlay=dwc2,dr_mode=host"
SHUTDOWN = "dtoverlay=gpio-shutdown,gpio_pin=3"
USUAL = from_document({})
OTHER = from_document({"motor": {"forward": 20, "backward": False, "standby": 5}})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_lines_are_added_once_for_every_model_and_follow_the_wiring(newline):
    stock = STOCK.replace("\n", newline)
    first = boot_config.edited(stock, USUAL)
    assert first.startswith(stock + newline)
    assert first.split(newline)[-6:-2] == ["[all]", "gpio=23,24=op,dl", "dtparam=strict_gpiod", SHUTDOWN]
    assert boot_config.edited(first, USUAL) == first
    assert boot_config.edited(first, OTHER) == first.replace("23,24", "5,20")


def test_what_the_owner_added_below_stays_for_every_model():
    text = boot_config.edited(boot_config.edited(STOCK, USUAL) + "dtparam=spi=on\n", OTHER)
    assert text.startswith(f"{STOCK}\n[all]\ndtparam=spi=on\n")
    assert "23,24" not in text


def test_lines_that_were_copied_from_the_docs_are_enough_but_not_under_one_model():
    copied = f"{STOCK}\n[all]\ngpio=18,23,24,25=op,dl\ndtparam=strict_gpiod\n{SHUTDOWN}\n"
    assert boot_config.edited(copied, USUAL) == copied
    assert boot_config.needed(copied, OTHER) == ["gpio=5,20=op,dl"]
    assert len(boot_config.needed(copied.replace("[all]", "[pi4]"), USUAL)) == 3


def test_no_shutdown_button_on_a_pin_that_something_else_pulls_low():
    assert SHUTDOWN not in boot_config.needed(STOCK.replace("#dtparam", "dtparam"), USUAL)
    assert SHUTDOWN not in boot_config.needed(STOCK, from_document({"button": {"pin": 3}}))


def test_install_edits_config_txt_byte_for_byte_and_only_once_the_pins_are_named(tmp_path, capsys):
    command = ["install", "--root", str(tmp_path), "--boot-config"]
    assert main(command) == 1
    assert "launcher setup" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
    for name, text in {
        "etc/launcher/config.toml": "motor.forward = 20",
        "boot/firmware/config.txt": STOCK,
    }.items():
        (path := tmp_path / name).parent.mkdir(parents=True)
        path.write_text(text, "latin-1")
    assert main(command) == 0
    assert path.read_bytes().startswith(STOCK.encode("latin-1"))
    assert b"\ngpio=20,24=op,dl\n" in path.read_bytes()


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Finishes as an ordinary user with these answers. Returns what was run through sudo."""
    log = tmp_path / "log"
    for name, script in {"sudo": f'shift; echo "$@" >>{log}; exit ${{STATUS:-0}}', "aplay": ""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(service, "UNITS", tmp_path)
    monkeypatch.setattr(boot_config, "PATH", tmp_path / "config.txt")
    boot_config.write(boot_config.PATH, STOCK)

    def run(typed):
        log.write_text("")
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        finish(Prompter(), USUAL)
        return log.read_text()

    return run


def test_one_sudo_does_all_that_was_agreed_and_enter_opens_no_port(answer):
    assert answer("y\ny\ny\n") == "install --boot-config --table --sound\n"
    assert answer("\n\n\n") == "install --boot-config\n"
    assert answer("n\nn\nn\n") == answer("") == ""


def test_what_is_in_place_is_not_offered_again(answer, capsys):
    boot_config.write(boot_config.PATH, boot_config.edited(STOCK, USUAL))
    (links := service.UNITS / service.AT_BOOT).mkdir()
    for unit in (service.TABLE_UNIT, service.SOUNDS_UNIT):
        (links / unit).touch()
    assert answer("y\ny\ny\n") == capsys.readouterr().out == ""


def test_a_wrong_password_leaves_the_command_to_run_later(answer, monkeypatch):
    monkeypatch.setenv("STATUS", "1")
    with pytest.raises(CurableError, match=r"pins are saved.*sudo launcher install --table$"):
        answer("n\ny\nn\n")
