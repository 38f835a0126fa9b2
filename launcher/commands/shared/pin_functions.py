"""Which header pins have another use. The kernel may call them free, but a claim breaks that use until a reboot."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

from launcher.daemon.pins import PinError

DEVICES = Path("/dev")
PLATFORM_DEVICES = Path("/sys/bus/platform/devices")
I2C_DEVICES = Path("/sys/bus/i2c/devices")  # /dev has a bus only if the module i2c-dev is loaded too
# As in "18: a0    pd | lo // GPIO18 = PCM_CLK" and "25: op dh pd | hi // GPIO25 = output"
PINCTRL_LINE = re.compile(r"^ ?(\d+): +(a\d|op) .*\| (hi|lo|--) // (?:.* = )?(.*)$", re.MULTILINE)


def other_functions() -> dict[int, str]:
    """The name of each such pin's use, by GPIO number."""
    return _of_buses() | _from_pinctrl()


def use_of(pin: int, chip: int | None) -> str | None:
    """What the running system does with this pin: its other function, or else the driver that holds it."""
    from launcher.daemon.pins.chips import find_chip, holder

    if use := other_functions().get(pin):
        return use
    with suppress(PinError, OSError):  # with no chip, nothing holds it
        if user := holder(find_chip(chip), pin):
            return f"in use by {user}"
    return None


def _from_pinctrl() -> dict[int, str]:
    """Raspberry Pi OS has this tool, which reads the chip's own registers. Group gpio may run it."""
    try:
        listing = subprocess.run(
            ["pinctrl", "get", "0-27"], capture_output=True, text=True, timeout=10
        ).stdout
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return {}
    # An output that is low has no use: config.txt holds the motor's pins so.
    return {
        int(pin): "an output that is high" if function == "op" else name.strip()
        for pin, function, level, name in PINCTRL_LINE.findall(listing)
        if function != "op" or level == "hi"
    }


def _of_buses() -> dict[int, str]:
    """Without pinctrl, the usual pins of the buses that are on."""
    # A Pi 5 has ttyAMA10, which is its debug connector and its serial0.
    serial = "ttyAMA0" if (DEVICES / "ttyAMA10").exists() else "serial0"
    buses = (
        ("I2C", (I2C_DEVICES / "i2c-1").exists(), (2, 3)),
        ("SPI", (DEVICES / "spidev0.0").exists(), (7, 8, 9, 10, 11)),
        ("the serial port", (DEVICES / serial).exists(), (14, 15)),
        ("I2S sound", any(PLATFORM_DEVICES.glob("*.i2s")), (18, 19, 20, 21)),
    )
    return {pin: name for name, is_on, pins in buses if is_on for pin in pins}
