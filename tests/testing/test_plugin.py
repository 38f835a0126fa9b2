"""The plugin in somebody else's project, run by the real pytest."""

import re
import subprocess
import sys

import pytest

from launcher.client import Launcher
from launcher.testing import Mechanism


@pytest.fixture
def project(tmp_path):
    def run(*flags, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        command = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:hypothesispytest", *flags]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        return done.stdout + done.stderr

    return run


def test_a_project_with_its_own_launcher_py_is_left_alone(project):
    tests = """
import launcher, pytest
def test_mine():
    assert launcher.MINE
    with pytest.raises(ImportError):
        import RPi.GPIO
def test_fixture(launcher_rig): ...
"""
    out = project(launcher="MINE = True", test_mine=tests)
    assert "1 passed, 1 error" in out
    assert "launcher.py hides card-launcher's package" in out


def test_it_can_be_switched_off(project):
    test = "import pytest\n@pytest.mark.launcher(seed=1)\ndef test(launcher_rig): ..."
    assert "'launcher' not found in `markers`" in project(
        "--strict-markers", "-p", "no:launcher", test_it=test
    )


ON_RPI_GPIO = """
import RPi.GPIO as GPIO
GPIO.setmode(GPIO.BCM)
GPIO.setup(23, GPIO.OUT)
GPIO.setup(17, GPIO.IN, GPIO.PUD_UP)
pwm = GPIO.PWM(23, 100)
GPIO.add_event_detect(17, GPIO.FALLING, lambda _: pwm.start(90), bouncetime=20)
"""
ON_GPIOZERO = """
from gpiozero import Button, Motor
motor, button = Motor(23, 24), Button(17)
button.when_pressed = motor.forward
"""
ON_LGPIO = f"""
from gpiozero import Device
from gpiozero.pins.lgpio import LGPIOFactory
Device.pin_factory = LGPIOFactory()
{ON_GPIOZERO}"""
TWICE = """
import pytest, firmware
@pytest.mark.parametrize("again", range(2))
def test(launcher_pins, again):
    assert (launcher_pins.motor, launcher_pins.cards_out) == ("coast", 0)
    launcher_pins.press()
    launcher_pins.wait(0.2)
    assert launcher_pins.cards_out
"""


@pytest.mark.parametrize(
    ("firmware", "importer"),
    [(ON_RPI_GPIO, "test_a"), (ON_LGPIO, "test_a"), (ON_GPIOZERO, "conftest")],
    ids=["RPi.GPIO", "LGPIOFactory", "conftest"],
)
def test_pins_that_a_module_opens_at_its_top_work_afresh_in_each_test(project, firmware, importer):
    out = project("-W", "error", firmware=firmware, test_b=TWICE, **{importer: "import firmware"})
    assert "2 passed" in out, out


CLUMSY = """
import pytest
from gpiozero import LED, Motor
def test_no_fixture():
    LED(5)
@pytest.fixture
def motor():
    return Motor(23, 24)
@pytest.fixture(scope="module")
def led():
    return LED(5)
@pytest.mark.parametrize("again", range(2))
def test_own_fixtures_come_first(motor, led, launcher_pins, again):
    motor.forward(), led.on()
    assert launcher_pins.motor == "forward" and launcher_pins.level(5)
@pytest.mark.parametrize("again", range(2))
@pytest.mark.parametrize("name", ["on_gpiozero", "on_rpi_gpio"])
def test_imported_late(launcher_pins, name, again):
    __import__(name)
    launcher_pins.press()
    assert launcher_pins.motor == "forward"
def test_wrong_pins(launcher_pins):
    Motor(20, 21).forward()
    assert launcher_pins.cards_out
def test_too_slow(motor, launcher_pins):
    motor.forward(0.2)
    launcher_pins.wait(0.35)
    assert launcher_pins.cards_out
@pytest.mark.launcher(confg="")
def test_typo(launcher_rig): ...
def test_two_mechanisms(launcher_client, launcher_pins): ...
"""


def test_a_beginner_s_slips_work_or_are_named(project):
    no_real_pins = """
import gpiozero, os
default = gpiozero.Device._default_pin_factory
def only_by_name():
    if "GPIOZERO_PIN_FACTORY" not in os.environ:
        raise gpiozero.BadPinFactory
    return default()
gpiozero.Device._default_pin_factory = only_by_name
"""
    files = {"on_gpiozero": ON_GPIOZERO, "on_rpi_gpio": ON_RPI_GPIO, "conftest": no_real_pins}
    out = project("--tb=short", test_it=CLUMSY, **files)
    assert re.search("3 failed, 6 passed.* 2 errors", out), out
    assert out.count("add launcher_pins to the test's arguments") == 1
    assert re.search(r"motor.forward 23, .*\nThe motor got no signal", out)
    assert re.search(r"'0\.[3-9]\d* s.*\n(.*\n){4}.*PWM duty", out), "the waveform lasts while the motor runs"
    assert "but not 'confg'" in out
    assert "launcher_pins has no daemon" in out


GAME = """
import pytest
def test_deal(launcher_client):
    launcher_client.set_odds("wild")
    assert launcher_client.deal(2).cards == 2
def test_jam(launcher_client, launcher_rig):
    launcher_rig.jam()
    with pytest.raises(Exception, match="jam"):
        launcher_client.deal(1)
def test_wrong(launcher_client):
    assert launcher_client.deal(1).cards == 5
"""


def assert_one_card_is_drawn(out):
    assert re.search(r"^motor .*>.*=", out, re.MULTILINE), out
    # A shadow that ends. The next card may come to rest in the beam, so the row can begin or end blocked.
    assert re.search(r"^beam +[#|_]*#\|*_[#|_]*$", out, re.MULTILINE), out


def test_a_game_s_tests_run_on_the_rig_and_a_failure_shows_the_pins(project):
    out = project(test_game=GAME)
    assert "1 failed, 2 passed" in out
    assert "Real cards" not in out
    assert out.count("Cards that really left: 1.") == 1
    assert_one_card_is_drawn(out)


class TestOnALauncher:
    @pytest.fixture
    def launcher_broker(self, broker):
        return broker.address

    @pytest.mark.launcher(mechanism=Mechanism(speed=20))
    @pytest.mark.parametrize("transport", ["socket_url", "serial_url", "mqtt_url"])
    def test_the_same_tests_run_there(self, project, launcher_daemon, transport):
        out = project("--launcher-url", getattr(launcher_daemon, transport), test_game=GAME)
        assert out.startswith("Real cards will fly")
        assert "1 failed, 1 passed, 1 skipped" in out
        assert "needs the simulator's controls, for launcher_rig" in out
        assert_one_card_is_drawn(out)
        with Launcher.connect(launcher_daemon.socket_url) as client:
            assert (launcher_daemon.cards_out, client.status().odds) == (3, "classic")

    def test_one_that_is_away_is_named_without_its_password(self, project, broker):
        broker.stop()
        out = project("-l", f"--launcher-url=mqtt://ann:sesame@{broker.address}/x", test_game=GAME)
        assert "No launcher at mqtt://" in out
        assert "sesame" not in out


def test_a_bad_url_is_refused_before_any_test(project):
    out = project("--launcher-url=", test_game=GAME)
    assert out.startswith("ERROR: --launcher-url: The URL must look like")
