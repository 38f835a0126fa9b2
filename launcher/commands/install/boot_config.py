"""The launcher's lines in the Pi's config.txt. They stand between two marks, and no other line is ever changed.

The marks also remember whether the maker has a shutdown button: its line is added only when they say so, and
then stays until they say otherwise.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from launcher.commands.shared.wiring import SHUTDOWN_PIN
from launcher.common.files import write_atomically
from launcher.config import Config

PATH = Path("/boot/firmware/config.txt")
DEBIAN_PATH = Path("/etc/default/raspi-firmware-custom")
BEGIN, END = "# card-launcher: written by launcher setup", "# card-launcher: end"
OURS = re.compile(rf"^{BEGIN}\r?\n(.*?)^{END}\r?$\n?", re.MULTILINE | re.DOTALL)
SHUTDOWN = "dtoverlay=gpio-shutdown"
HELD_LOW = re.compile(r"gpio=([\d,]+)=op,dl")
I2C_IS_ON = re.compile(r"dtparam=(.*,)?i2c(_arm)?(=(on|true|yes|1))?(,.*)?")


def read(path: Path) -> str:
    return path.read_bytes().decode("latin-1")  # which gives every byte back as it was


def write(path: Path, text: str) -> None:
    write_atomically(path, text.encode("latin-1"), mode=0o644, keep_access=True)


def files(at: Callable[[Path], Path] = Path) -> dict[Path, str]:
    """The files that the lines go in, each with its text. There are none on a computer that is no Pi.

    Plain Debian writes config.txt afresh for each new kernel, and names the file that it appends. There the lines
    go in that file, to last, and in config.txt too, to count from the next boot.
    """
    if not (path := at(PATH)).is_file():
        return {}
    text = read(path)
    if str(DEBIAN_PATH) not in text:
        return {path: text}
    lasting = at(DEBIAN_PATH)
    return {lasting: read(lasting) if lasting.exists() else "", path: text}


def changed(texts: Mapping[Path, str], config: Config, *, shutdown: bool) -> dict[Path, str]:
    """The new text of each file that needs one."""
    new = {path: edited(text, config, shutdown=shutdown) for path, text in texts.items()}
    return {path: text for path, text in new.items() if text != texts[path]}


def has_shutdown(text: str) -> bool:
    """Whoever wrote the line, and for whichever model."""
    return any(line.startswith(SHUTDOWN) for line in _settings(text))


def keeps_shutdown(texts: Mapping[Path, str]) -> bool:
    """Whether our own lines have the shutdown button's."""
    return any(has_shutdown(block) for text in texts.values() for block in OURS.findall(text))


def shutdown_pin_use(texts: Mapping[Path, str], config: Config) -> str | None:
    """What else the next boot will do with the pin. A HAT's overlay can hide a use, so ask the running system too."""
    if any(I2C_IS_ON.fullmatch(line) for text in texts.values() for line in _settings(text)):
        return "I2C"
    return next((f"the config's {key}" for key, pin in config.pins().items() if pin == SHUTDOWN_PIN), None)


def purpose(line: str) -> str:
    if line.startswith(SHUTDOWN):
        return "makes the shutdown button work"
    return "keeps the motor still at boot" if HELD_LOW.fullmatch(line) else "stops the motor after a crash"


def needed(text: str, config: Config, *, shutdown: bool = False) -> list[str]:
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
    # Any other switch on that pin would shut the Pi down.
    if shutdown and SHUTDOWN_PIN not in pins.values() and not any(map(has_shutdown, theirs)):
        lines.append(f"{SHUTDOWN},gpio_pin={SHUTDOWN_PIN}")
    return lines


def edited(text: str, config: Config, *, shutdown: bool = False) -> str:
    """With the needed lines at its end, in place of those for an earlier wiring."""
    lines = needed(text, config, shutdown=shutdown)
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
