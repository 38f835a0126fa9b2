"""The launcher's lines in the Pi's config.txt. They stand between two marks, and no other line is ever changed."""

import re
from pathlib import Path

from launcher.common.files import write_atomically
from launcher.config import Config

PATH = Path("/boot/firmware/config.txt")
BEGIN, END = "# card-launcher: written by launcher setup", "# card-launcher: end"
OURS = re.compile(rf"^{BEGIN}\r?\n(.*?)^{END}\r?$\n?", re.MULTILINE | re.DOTALL)
SHUTDOWN_PIN = 3
HELD_LOW = re.compile(r"gpio=([\d,]+)=op,dl")
I2C_IS_ON = re.compile(r"dtparam=(.*,)?i2c(_arm)?(=(on|true|yes|1))?(,.*)?")


def read(path: Path) -> str:
    return path.read_bytes().decode("latin-1")  # which gives every byte back as it was


def write(path: Path, text: str) -> None:
    write_atomically(path, text.encode("latin-1"), keep_access=True)


def needed(text: str, config: Config) -> list[str]:
    """The lines that this launcher wants, less those that the owner has written."""
    theirs = _for_every_model(OURS.sub("", text))
    held = {pin for line in theirs if (found := HELD_LOW.fullmatch(line)) for pin in found[1].split(",")}
    pins = config.pins()
    motor = [str(pin) for pin in sorted(pin for key, pin in pins.items() if key.startswith("motor."))]
    lines = []
    if not held.issuperset(motor):
        lines.append(f"gpio={','.join(motor)}=op,dl")
    if not any(re.match(r"dtparam=strict_gpiod\b", line) for line in theirs):
        lines.append("dtparam=strict_gpiod")
    # Whatever else pulled that pin low would switch the Pi off.
    pin_is_taken = SHUTDOWN_PIN in pins.values() or any(map(I2C_IS_ON.fullmatch, _settings(text)))
    if not pin_is_taken and not any(line.startswith("dtoverlay=gpio-shutdown") for line in theirs):
        lines.append(f"dtoverlay=gpio-shutdown,gpio_pin={SHUTDOWN_PIN}")
    return lines


def edited(text: str, config: Config) -> str:
    """With the needed lines at its end, in place of those for an earlier wiring."""
    lines = needed(text, config)
    block = [BEGIN, "[all]", *lines, END] if lines else []
    if [line for found in OURS.finditer(text) for line in found[0].splitlines()] == block:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    # What the owner put below our lines was under our [all], and must stay so.
    rest = OURS.sub(lambda found: f"[all]{newline}" if text[found.end() :].strip() else "", text)
    if rest and not rest.endswith("\n"):
        rest += newline
    return rest + "".join(line + newline for line in block)


def _settings(text: str) -> list[str]:
    return [line.partition("#")[0].strip() for line in text.split("\n")]


def _for_every_model(text: str) -> list[str]:
    found, section = [], "[all]"
    for line in _settings(text):
        if line.startswith("["):
            section = line.lower()
        elif section == "[all]":
            found.append(line)
    return found
