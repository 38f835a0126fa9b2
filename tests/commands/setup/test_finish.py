"""The end of `launcher setup`, and the lines that it puts in config.txt."""

import io
import os
import select
import sys
from pathlib import Path

import pytest

from launcher.commands.install import boot_config
from launcher.commands.main import main
from launcher.commands.setup.finish import Finish
from launcher.commands.shared import hotspot_needs, pin_functions, service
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
    first = boot_config.edited(stock, USUAL, shutdown=True)
    assert first.startswith(stock + newline)
    assert first.split(newline)[-6:-2] == ["[all]", "gpio=23,24=op,dl", "dtparam=strict_gpiod", SHUTDOWN]
    assert boot_config.edited(first, USUAL, shutdown=True) == first
    assert boot_config.edited(first, OTHER, shutdown=True) == first.replace("23,24", "5,20")


def test_what_the_owner_added_below_stays_for_every_model():
    text = boot_config.edited(boot_config.edited(STOCK, USUAL) + "dtparam=spi=on\n", OTHER)
    assert text.startswith(f"{STOCK}\n[all]\ndtparam=spi=on\n")
    assert "23,24" not in text


def test_lines_that_were_copied_from_the_docs_are_enough_but_not_under_one_model():
    copied = f"{STOCK}\n[all]\ngpio=18,23,24,25=op,dl\ndtparam=strict_gpiod\n{SHUTDOWN}\n"
    assert boot_config.edited(copied, USUAL) == copied
    assert boot_config.needed(copied, OTHER) == ["gpio=5,20=op,dl"]
    assert len(boot_config.needed(copied.replace("[all]", "[pi4]"), USUAL, shutdown=True)) == 3


@pytest.fixture
def install(tmp_path):
    """Installs under a root that has this config.txt, and returns the exit status and the file's new text."""

    def run(*flags, text=None, config="motor.forward = 23"):
        path, own = tmp_path / "boot/firmware/config.txt", tmp_path / "etc/launcher/config.toml"
        for folder in path.parent, own.parent, tmp_path / "etc/default":
            folder.mkdir(parents=True, exist_ok=True)
        own.write_text(config)
        if text is not None:
            boot_config.write(path, text)
        return main(["install", "--root", str(tmp_path), *flags]), boot_config.read(path)

    return run


def test_the_shutdown_line_comes_when_asked_for_and_outlasts_upgrades_and_new_wiring(install):
    assert SHUTDOWN not in install("--boot-config", text=STOCK)[1]
    assert SHUTDOWN in install("--shutdown-button")[1]
    assert SHUTDOWN in install()[1]
    assert SHUTDOWN in install("--boot-config", config="motor.forward = 20")[1]
    assert SHUTDOWN not in install("--no-shutdown-button")[1]


@pytest.mark.parametrize(
    "clash", [{"text": STOCK.replace("#dtparam", "dtparam")}, {"text": STOCK, "config": "button.pin = 3"}]
)
def test_no_shutdown_button_on_a_pin_that_something_else_pulls_low(install, clash, capsys):
    assert install("--shutdown-button", **clash) == (1, clash["text"])
    assert "needs pin 5" in capsys.readouterr().err


def test_on_plain_debian_the_lines_outlast_a_new_config_txt(install, tmp_path):
    generated = "# Set boot-time parameters in /etc/default/raspi-firmware-custom.\narm_64bit=1\n"
    _, text = install("--boot-config", text=boot_config.edited(generated, USUAL, shutdown=True))
    lasting = (tmp_path / "etc/default/raspi-firmware-custom").read_text()
    assert {"gpio=23,24=op,dl", "dtparam=strict_gpiod", SHUTDOWN} <= set(lasting.splitlines())
    assert text == generated + lasting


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
    for devices in ("DEVICES", "PLATFORM_DEVICES", "I2C_DEVICES"):
        monkeypatch.setattr(pin_functions, devices, tmp_path)
    monkeypatch.setattr("launcher.daemon.pins.chips.DEVICES", tmp_path)
    monkeypatch.setattr(hotspot_needs, "RADIOS", tmp_path / "radios")
    boot_config.write(boot_config.PATH, STOCK)

    def run(typed):
        log.write_text("")
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        Finish(Prompter()).run(USUAL)
        return log.read_text()

    return run


def test_one_sudo_does_all_that_was_agreed_and_a_piped_enter_opens_no_port(answer):
    assert answer("y\ny\ny\ny\n") == "install --boot-config --shutdown-button --table --sound\n"
    assert answer("\n\n\n\n") == "install --boot-config\n"
    assert answer("n\nn\nn\nn\n") == answer("") == ""


def test_what_is_in_place_is_not_offered_again(answer, capsys):
    boot_config.write(boot_config.PATH, boot_config.edited(STOCK, USUAL, shutdown=True))
    (links := service.UNITS / service.AT_BOOT).mkdir()
    for unit in (service.TABLE_UNIT, service.SOUNDS_UNIT, service.WIFI_UNIT):
        (links / unit).touch()
    assert answer("y\ny\ny\n") == capsys.readouterr().out == ""


def test_a_hat_that_switches_i2c_on_from_its_own_overlay_keeps_its_clock_pin(answer, tmp_path, capsys):
    boot_config.write(boot_config.PATH, "dtoverlay=hifiberry-dacplus\n")
    (tmp_path / "i2c-1").touch()
    assert answer("y\nn\nn\n") == "install --boot-config\n"
    assert "no shutdown button on pin 5, which is I2C" in capsys.readouterr().out


def test_a_pin_that_a_driver_holds_gets_no_shutdown_button(answer, monkeypatch, capsys):
    monkeypatch.setattr("launcher.daemon.pins.chips.find_chip", lambda _: Path("chip"))
    monkeypatch.setattr("launcher.daemon.pins.chips.holder", lambda _, pin: {3: "fan"}.get(pin))
    assert answer("y\nn\nn\n") == "install --boot-config\n"
    assert "in use by fan" in capsys.readouterr().out


def test_an_earlier_shutdown_line_that_silences_a_hat_goes_only_if_the_maker_agrees(answer, tmp_path):
    boot_config.write(boot_config.PATH, boot_config.edited(STOCK, USUAL, shutdown=True))
    (tmp_path / "i2c-1").touch()
    assert answer("\nn\nn\n") == ""
    assert answer("y\ny\nn\nn\n") == "install --boot-config --no-shutdown-button\n"


def test_its_own_wifi_is_offered_with_the_page_where_it_can_work_and_a_piped_enter_declines(
    answer, monkeypatch, capsys
):
    assert answer("n\nn\ny\ny\n") == "install --table --sound\n"
    assert "no Wi-Fi radio" in " ".join(capsys.readouterr().out.split())
    monkeypatch.setattr(hotspot_needs, "missing", lambda: None)
    assert answer("n\nn\ny\ny\nn\n") == "install --table --hotspot\n"
    assert answer("n\nn\ny\n\nn\n") == "install --table\n"
    assert answer("n\nn\nn\ny\n") == "install --sound\n"


def test_a_wrong_password_leaves_the_command_to_run_later(answer, monkeypatch):
    monkeypatch.setenv("STATUS", "1")
    with pytest.raises(CurableError, match=r"pins are saved.*sudo launcher install --table$"):
        answer("n\nn\ny\nn\n")


@pytest.mark.parametrize(("typed", "accepted"), [(b"\n", True), (b"n\n", False)])
def test_at_a_terminal_enter_accepts_a_recommendation_unless_it_was_typed_ahead(monkeypatch, typed, accepted):
    keyboard, terminal = os.openpty()

    class Screen(io.StringIO):
        def write(self, text):
            if text.endswith("[Y/n] "):
                os.write(keyboard, typed)

    with open(terminal) as stdin, open(keyboard):
        monkeypatch.setattr(sys, "stdin", stdin)
        os.write(keyboard, b"\n")
        assert select.select([stdin], [], [], 5)[0]
        assert Prompter(screen=Screen()).recommend("Switch on the table page?") is accepted
