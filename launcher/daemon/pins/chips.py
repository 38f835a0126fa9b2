"""Finds the GPIO chip behind the Pi's header, and explains why a chip or a line can't be had."""

import grp
from contextlib import suppress
from pathlib import Path

import gpiod

from launcher.daemon.pins import PinError, PinPermissionError

# The header's chip is number 0, 4 or above 10, by model and kernel. Only its label is stable.
LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
DEVICES = Path("/dev")
CONSUMER = "card-launcher"  # the name under which the kernel lists our lines


def find_chip(number: int | None = None) -> Path:
    paths = sorted(DEVICES.glob("gpiochip*"))
    if not paths:
        raise PinError("This machine has no GPIO chip.", "To try the launcher without hardware, add --sim.")
    labels: dict[Path, str] = {}
    denied: list[Path] = []
    broken: list[Path] = []
    for path in paths:
        try:
            with gpiod.Chip(str(path)) as chip:
                labels[path] = chip.get_info().label
        except PermissionError:
            denied.append(path)
        except OSError as problem:
            labels[path] = f"unusable: {problem.strerror}"
            broken.append(path)
    if number is None:
        wanted = [path for path, label in labels.items() if label in LABELS] + denied
    else:
        wanted = [path for path in paths if path.name == f"gpiochip{number}" and path not in broken]
    if not wanted:
        found = ", ".join(f"{path.name} ({labels.get(path, 'no permission')})" for path in paths)
        cause = "No chip is a Pi's header" if number is None else f"There is no gpiochip{number}"
        raise PinError(f"{cause}. Found: {found}.", "Set gpio.chip to one of them, or add --sim.")
    if wanted[0] in denied:
        raise PinPermissionError(f"No permission on {wanted[0]}.", _way_in(wanted[0]))
    return wanted[0]


def holder(chip_path: Path, pin: int) -> str | None:
    """Who has this line, if anybody."""
    with gpiod.Chip(str(chip_path)) as chip:
        line = chip.get_line_info(pin)
    return (line.consumer or "the kernel") if line.used else None


def in_use(pin: int, user: str | None) -> PinError:
    cure = "Stop that, or choose another pin."
    if user == CONSUMER:
        cure = "Stop the other launcher command, or the service: systemctl stop launcher"
    return PinError(f"GPIO {pin} is in use by {repr(user) if user else 'another program'}.", cure)


def _way_in(path: Path) -> str:
    with suppress(KeyError):
        if gid := path.stat().st_gid:
            return f"Run: sudo usermod -aG {grp.getgrgid(gid).gr_name} $USER, then log in again."
    return "To give it to group gpio and put you in that, run: sudo launcher install, then log in again."
