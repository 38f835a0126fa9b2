"""A maker's gpiozero code on `launcher_pins`. Waits are in the mechanism's time, which a busy machine can't skew."""

import os
import re
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path

import pytest
from gpiozero import (
    LED,
    Button,
    Buzzer,
    Device,
    DigitalInputDevice,
    Motor,
    OutputDevice,
    PinPWMError,
    PWMOutputDevice,
)

from launcher.testing import LivePins, Mechanism
from launcher.testing.pins import explain
from tests.support.waiting import eventually

COUNTER = Path(__file__).parents[2] / "examples/counter/counter.py"

pytestmark = pytest.mark.launcher(mechanism=Mechanism(speed=30, chatter=0))


def motors(pins):
    return [motor for _, motor in pins.motor_history]


def card_time(pins):
    """From the last card but one to the last."""
    left = [at for at, blocked in pins.pin_history["beam"] if not blocked]
    return left[-1] - left[-2]


@pytest.mark.parametrize("pwm", [True, False])
def test_the_beam_shows_each_card_that_the_motor_throws(launcher_pins, pwm):
    motor, beam, left = Motor(23, 24, pwm=pwm), DigitalInputDevice(27, pull_up=True), []
    beam.when_deactivated = lambda: left.append(1)
    motor.forward()
    eventually(lambda: len(left) >= 3)
    motor.stop()
    launcher_pins.wait(0.1)
    assert len(left) == launcher_pins.cards_out
    motor.backward()
    assert motors(launcher_pins) == ["forward", "coast", "reverse"]


def test_pwm_slows_the_feed_and_its_pulses_are_no_change_of_the_motor(launcher_pins):
    motor = Motor(23, 24)
    motor.forward(0.7)
    while launcher_pins.cards_out < 4:
        motor.forward(0.7)  # saying it again must not restart the pulse
        assert launcher_pins.motor == "forward"
        launcher_pins.wait(0.001)
    assert card_time(launcher_pins) > 1.25 / 30
    assert motors(launcher_pins) == ["forward"]


def test_pulses_of_the_brake_are_still_forward(launcher_pins):
    devices = OutputDevice(23, initial_value=True), PWMOutputDevice(24, initial_value=0.1, frequency=10000)
    eventually(lambda: launcher_pins.cards_out)
    assert launcher_pins.motor == "forward"
    devices[1].on()
    assert launcher_pins.motor == "brake"


@pytest.mark.launcher(config="[motor]\nforward = 5\nbackward = 6\nenable = 12")
def test_the_marker_says_how_it_is_wired(launcher_pins):
    with Motor(5, 6) as motor:
        motor.forward()
        assert launcher_pins.motor == "coast"
    with Motor(5, 6, enable=12) as motor:
        motor.forward()
        assert launcher_pins.motor == "forward"
    assert launcher_pins.motor == "coast"


def test_a_button_lights_an_led_and_a_hold_sounds_a_buzzer(launcher_pins):
    button, led, buzzer = Button(17, hold_time=0.02), LED(5), Buzzer(6)
    button.when_pressed, button.when_released, button.when_held = led.on, led.off, buzzer.on
    button.pin.drive_low()
    assert (button.is_pressed, launcher_pins.level(5)) == (True, True)
    eventually(lambda: launcher_pins.level(6))
    button.pin.drive_high()
    assert [lit for _, lit in launcher_pins.pin_history["GPIO5"]] == [True, False]


def test_a_button_of_your_own_works_as_on_mock_pins(launcher_pins):
    button = Button(4)
    assert not button.is_pressed
    button.pin.drive_low()
    assert button.wait_for_press(5)


@pytest.mark.parametrize(
    ("bounce_time", "fewest", "most"), [(None, 2, 99), (0.02, 1, 1), (0.1, 1, 1), (0.4, 0, 0)]
)
def test_a_bounce_time_hides_all_that_is_shorter_as_on_lgpio(launcher_pins, bounce_time, fewest, most):
    button, presses = Button(17, bounce_time=bounce_time), []
    button.when_pressed = lambda: presses.append(1)
    launcher_pins.press(chatter=0.01)
    assert fewest <= len(presses) <= most


def test_cards_fly_while_a_callback_blocks_and_other_callbacks_wait(launcher_pins):
    motor, button, beam = Motor(23, 24), Button(17), DigitalInputDevice(27, pull_up=True)
    go_on, left = threading.Event(), []
    button.when_pressed = lambda: (motor.forward(), go_on.wait(30))
    beam.when_deactivated = lambda: left.append(1)
    launcher_pins.press()
    eventually(lambda: launcher_pins.cards_out >= 2)
    assert left == []
    go_on.set()
    eventually(lambda: len(left) >= 2)


def test_an_error_in_a_callback_is_shown_and_later_ones_run(launcher_pins, monkeypatch):
    shown = []
    monkeypatch.setattr(threading, "excepthook", lambda details: shown.append(details.exc_type))
    button = Button(17)
    button.when_pressed = button.when_released = lambda: 1 / 0
    launcher_pins.press()
    eventually(lambda: shown == [ZeroDivisionError] * 2)


def test_the_mechanism_has_its_faults(launcher_pins):
    launcher_pins.jam(after=1)
    motor, beam, lid = Motor(23, 24), DigitalInputDevice(27, pull_up=True), Button(22)
    motor.forward()
    launcher_pins.wait(0.3)
    assert (launcher_pins.cards_out, beam.is_active, lid.is_pressed) == (1, True, True)
    launcher_pins.load(2)
    launcher_pins.open_lid()
    launcher_pins.wait(0.2)
    assert (launcher_pins.cards_out, beam.is_active, lid.is_pressed) == (3, False, False)


def test_a_motor_that_is_switched_off_throws_nothing(launcher_pins):
    launcher_pins.switch_motor(False)
    motor = Motor(23, 24)
    motor.forward(0.9)
    launcher_pins.wait(0.15)
    assert (launcher_pins.motor, launcher_pins.cards_out) == ("forward", 0)
    launcher_pins.switch_motor(True)
    eventually(lambda: launcher_pins.cards_out)


def test_a_careless_test_leaves_nothing_behind():
    before = Device.pin_factory, set(threading.enumerate()), sys.modules.get("RPi")
    for _ in range(2):
        with LivePins() as pins:
            assert (pins.motor, pins.level(5), pins.cards_out) == ("coast", False, 0)
            motor, button, led = Motor(23, 24), Button(17), LED(5)
            motor.source = iter(lambda: 0.9, None)
            led.blink()
            eventually(lambda: pins.cards_out)
        assert [device.closed for device in (motor, button, led)] == [True] * 3
        assert (Device.pin_factory, sys.modules.get("RPi")) == (before[0], before[2])
        assert set(threading.enumerate()) <= before[1]


def test_a_plain_script_gets_it_from_the_environment(tmp_path):
    (tmp_path / "wiring.toml").write_text("[sim]\nchatter = 0\ncards = 3")
    env = {"GPIOZERO_PIN_FACTORY": "card_launcher", "LAUNCHER_CONFIG": str(tmp_path / "wiring.toml")}
    done = subprocess.run([sys.executable, COUNTER], env=os.environ | env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (
        "Counted 3 cards.\n",
        "Cards that left the simulated launcher: 3.\n",
    )


def run_script(tmp_path, text, *flags):
    """What it is told at its end."""
    (script := tmp_path / "mine.py").write_text(f"from time import sleep\nfrom gpiozero import *\n{text}")
    command = [sys.executable, "-m", "launcher.testing", *flags, script]
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stderr


def test_a_plain_script_on_the_wrong_pins_is_told_the_wiring(tmp_path):
    told = run_script(tmp_path, "Motor(20, 21).forward()")
    assert "motor.forward 23" in told
    assert "The motor got no signal." in told


def test_a_script_with_a_bounce_time_sees_the_press_on_the_pin_factory_that_it_names(tmp_path):
    script = """from gpiozero.pins.lgpio import LGPIOFactory
Device.pin_factory = LGPIOFactory()
button, motor, beam = Button(17, bounce_time=0.1), Motor(23, 24), Button(27)
assert button.wait_for_press(20)
motor.forward()
beam.wait_for_press()
beam.wait_for_release()
sleep(0.2)
motor.stop()
"""
    assert re.fullmatch(r"Cards that left .*: [1-9]\d*\.\n", run_script(tmp_path, script, "--press", "0.3"))


def test_a_script_that_crashes_is_not_told_to_check_its_wiring(tmp_path):
    told = run_script(tmp_path, "raise ModuleNotFoundError(name='lgpio')")
    assert "wiring" not in told
    assert told.endswith("lgpio needs real pins.\n")


@pytest.mark.parametrize("name", ["native.NativeFactory", "pigpio.PiGPIOFactory", "rpigpio.RPiGPIOFactory"])
def test_every_pin_factory_leads_to_the_mechanism(launcher_pins, name):
    module, factory = name.split(".")
    factory = getattr(import_module(f"gpiozero.pins.{module}"), factory)()
    with OutputDevice(23, initial_value=True, pin_factory=factory):
        assert launcher_pins.motor == "forward"


def test_a_press_that_a_long_bounce_time_hid_is_named_as_the_cause(launcher_pins):
    with Button(17, bounce_time=0.3):
        launcher_pins.press(hold=0.02)
    assert "bounce time of 0.3 s hid it" in explain(launcher_pins)[-1]


@pytest.mark.parametrize(
    ("options", "levels", "blamed"),
    [
        ({"active_high": False}, [], True),
        ({"active_high": False}, [0, 1], True),
        ({}, [1, 0, 1], True),
        ({}, [1], False),
        ({}, [1, 0], False),
        ({"initial_value": True}, [0], False),
    ],
)
def test_a_script_for_an_active_low_relay_is_told_the_likely_cause_last(
    launcher_pins, options, levels, blamed
):
    with OutputDevice(23, **options) as relay:
        for level in levels:
            relay.pin.state = level
    assert ("active-low relay" in "".join(explain(launcher_pins)[-1:])) == blamed


def test_pwm_that_a_pi_refuses_is_refused(launcher_pins):
    with pytest.raises(PinPWMError, match="bad PWM frequency"):
        PWMOutputDevice(23, frequency=20000)


def test_a_script_that_waits_on_the_wrong_pin_until_ctrl_c_is_told_the_buttons(tmp_path):
    told = run_script(tmp_path, "Button(11).wait_for_press(0.2)\nraise KeyboardInterrupt", "--press", "0.1")
    assert re.fullmatch(r"Nothing listened .* place on the header.* Use 17\.", told.splitlines()[-1])


@pytest.mark.parametrize("library", ["gpiozero", "RPi.GPIO"])
@pytest.mark.parametrize(("pin", "blamed"), [(17, False), (5, True), (27, True)])
def test_a_press_that_nothing_listened_to_is_named_as_the_cause(launcher_pins, library, pin, blamed):
    if library == "gpiozero":
        Button(pin).close()
    else:
        gpio = import_module(library)
        gpio.setmode(gpio.BCM)
        gpio.setup(pin, gpio.IN)
        gpio.cleanup()
    launcher_pins.press(hold=0.02)
    assert ("Nothing listened" in explain(launcher_pins)[-1]) == blamed
