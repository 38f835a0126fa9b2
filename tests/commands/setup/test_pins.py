"""Pins as a maker types them, and pins that have another job."""

import pytest

from launcher.commands.setup.pin_answers import free_pin, several_pins
from launcher.commands.shared import pin_functions


@pytest.mark.parametrize(
    "typed", ["pin 16", "Pin16", "header pin 16", "BOARD16", "16", "gpio 23", "GPIO pin 23"]
)
def test_pin_16_is_the_diagrams_header_pin(typed):
    assert free_pin(typed, (), {}) == 23


@pytest.mark.parametrize(
    ("typed", "pins"),
    [
        ("none", set()),
        ("7 29,31", {4, 5, 6}),
        ("pin 16, pin 18", {23, 24}),
        ("Pins 16 and 18", {23, 24}),
        ("7, J8:16, GPIO 5 6,", {4, 23, 5, 6}),
    ],
)
def test_several_pins(typed, pins):
    assert several_pins(typed) == pins


@pytest.mark.parametrize("typed", ["the relay", "7, pin", "pin 6", "7-11", "456"])
def test_a_list_that_is_not_all_pins_is_refused(typed):
    with pytest.raises(ValueError, match="pin"):
        several_pins(typed)


@pytest.mark.parametrize(
    ("devices", "pins"),
    [
        (["ttyAMA0"], set()),  # Bluetooth's
        (["serial0", "i2c-1"], {2, 3, 14, 15}),
        (["ttyAMA10", "serial0"], set()),
        (["ttyAMA10", "ttyAMA0", "spidev0.0"], {7, 8, 9, 10, 11, 14, 15}),
        (["fe203000.i2s"], {18, 19, 20, 21}),
    ],
)
def test_without_pinctrl_the_usual_pins_of_a_bus_that_is_on_are_spared(monkeypatch, tmp_path, devices, pins):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(pin_functions, "DEVICES", tmp_path)
    monkeypatch.setattr(pin_functions, "PLATFORM_DEVICES", tmp_path)
    monkeypatch.setattr(pin_functions, "I2C_DEVICES", tmp_path)
    for name in devices:
        (tmp_path / name).touch()
    assert set(pin_functions.other_functions()) == pins
