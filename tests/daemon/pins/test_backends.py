"""The back ends for real pins, as far as they go with no chip. `make test-kernel` runs gpiod and lgpio for real."""

import errno
import os
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import gpiod
import pytest

from launcher.config import Config
from launcher.daemon.pins import PinError, chips
from launcher.daemon.pins.backends import open_factory
from launcher.daemon.pins.bridge import Bridge
from tests.support.waiting import eventually


@pytest.fixture
def plug_in(monkeypatch, tmp_path):
    """Make chips by number: each has a label, or an error for whoever opens it."""
    found = {}

    def open_chip(path):
        if isinstance(label := found[path], OSError):
            raise label
        held = SimpleNamespace(used=True, consumer="doorbell")
        chip = SimpleNamespace(get_info=lambda: SimpleNamespace(label=label), get_line_info=lambda _: held)
        return nullcontext(chip)

    def plug_in(labels):
        for number, label in labels.items():
            (path := tmp_path / f"gpiochip{number}").touch()
            found[str(path)] = label

    monkeypatch.setattr(chips, "DEVICES", tmp_path)
    monkeypatch.setattr(gpiod, "Chip", open_chip)
    return plug_in


@pytest.mark.parametrize("label", ["pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835"])
def test_the_header_is_found_by_its_label_unless_a_chip_is_named(plug_in, label):
    plug_in({0: "gpio-brcmstb", 15: label})
    assert (chips.find_chip().name, chips.find_chip(0).name) == ("gpiochip15", "gpiochip0")


def test_no_chip_at_all_suggests_the_simulator(site):
    nowhere = (
        "from launcher.daemon.pins import chips; chips.DEVICES = chips.Path.cwd(); import launcher.__main__"
    )
    site.command = [sys.executable, "-c", nowhere]
    result = site.cli("run")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "add --sim" in result.stderr


@pytest.mark.parametrize("number", [None, 7])
def test_no_such_chip_names_the_chips_found(plug_in, number):
    plug_in({0: "raspberrypi-exp-gpio", 1: "ftdi-cbus"})
    with pytest.raises(PinError, match=r"gpiochip0 \(raspberrypi-exp-gpio\), gpiochip1 \(ftdi-cbus\)"):
        chips.find_chip(number)


def test_no_permission_on_the_chip_names_the_group(plug_in, monkeypatch, tmp_path):
    plug_in({0: PermissionError()})
    if not os.geteuid():
        os.chown(tmp_path / "gpiochip0", -1, 997)
    monkeypatch.setattr(chips.grp, "getgrgid", lambda _: SimpleNamespace(gr_name="pins"))
    with pytest.raises(PinError, match="usermod -aG pins"):
        chips.find_chip()


def test_a_pin_in_use_names_its_holder(plug_in, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "busy")

    plug_in({0: "pinctrl-bcm2835"})
    monkeypatch.setattr(gpiod, "request_lines", busy)
    with pytest.raises(PinError, match=r"motor\.forward: GPIO 23 is in use by 'doorbell'"):
        Bridge(open_factory(Config().gpio), Config().motor)


def test_a_motor_line_is_claimed_as_a_low_output_and_never_floats(plug_in, monkeypatch):
    claims = []
    plug_in({0: "pinctrl-bcm2835"})
    monkeypatch.setattr(gpiod, "request_lines", lambda _path, lines, *_: claims.extend(lines.items()))
    Bridge(open_factory(Config().gpio), Config().motor)
    low = gpiod.LineSettings(direction=gpiod.line.Direction.OUTPUT, output_value=gpiod.line.Value.INACTIVE)
    assert claims == [(23, low), (24, low)]


ON_FAKE_RPI = """
import os, sys, fake_rpi, gpiozero.pins.local
from launcher.commands.main import main
GPIO = fake_rpi.RPi.GPIO
sys.modules |= {"RPi": fake_rpi.RPi, "RPi.GPIO": GPIO}
gpiozero.pins.local.get_pi_revision = lambda: 0xA02082
fake_rpi.toggle_print(False)
GPIO.set_input(17, 1)
GPIO.set_input(27, 1)
GPIO.output = lambda pin, level: os.write(2, f"output {pin} {level:d}\\n".encode())
%s
raise SystemExit(main())
"""


def test_rpi_gpio_drives_the_motor_through_the_guard(site):
    site.command = [sys.executable, "-c", ON_FAKE_RPI % ""]
    site.configure('[gpio]\nbackend = "rpigpio"\n[timing]\npatience = 0.05').start(sim=False)
    assert site.guard
    assert site.wire().ask({"cmd": "deal", "count": 1})["code"] == "empty"  # fake-rpi makes no edges
    assert site.stop() == 0
    writes = eventually(
        lambda: [line.split()[1:] for line in site.log.splitlines() if line.startswith("output")]
    )
    assert writes[0] == ["23", "1"]
    assert dict(writes) == {"23": "0", "24": "0"}


def test_rpi_gpio_on_a_kernel_where_it_cannot_watch_pins(site):
    broken = (
        "def fail(*_, **__): raise RuntimeError('Failed to add edge detection')\nGPIO.add_event_detect = fail"
    )
    site.command = [sys.executable, "-c", ON_FAKE_RPI % broken]
    result = site.configure('[gpio]\nbackend = "rpigpio"').cli("run")
    assert result.returncode == 1
    assert "Linux 6.6" in result.stderr


@pytest.mark.parametrize(
    ("backend", "module", "package"), [("lgpio", "lgpio", "lgpio"), ("rpigpio", "RPi", "RPi.GPIO")]
)
def test_a_missing_extra_names_its_package_and_nothing_falls_back(site, backend, module, package):
    site.command = [
        sys.executable,
        "-c",
        f"import sys; sys.modules[{module!r}] = None; import launcher.__main__",
    ]
    result = site.configure(f'[gpio]\nbackend = "{backend}"').cli("run")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert f"pip install {package}" in result.stderr


def test_an_unknown_back_end_lists_the_known_ones(site):
    result = site.configure('[gpio]\nbackend = "pigeon"').cli("run")
    assert result.returncode == 2
    assert "lgpio" in result.stderr
    assert "card_launcher" not in result.stderr


def test_the_back_end_for_scripts_is_refused_for_the_simulator(site):
    result = site.configure('[gpio]\nbackend = "card_launcher"').cli("run")
    assert result.returncode == 2
    assert "add --sim" in result.stderr
