"""Fits text to the terminal, and tells whether keys can be read from it."""

import os
import re
import sys
from typing import TextIO

NARROWEST = 20

SHELL_COMMAND = re.compile(r"\bsudo [^,\n]*|(?<=[Rr]un: )[^,\n]*")


def columns(stream: TextIO) -> int:
    """The terminal's width, or 0 for a pipe."""
    try:
        return os.get_terminal_size(stream.fileno()).columns
    except (OSError, ValueError, AttributeError):
        return 0


def wrapped(text: str, label: str = "", stream: TextIO | None = None) -> str:
    """`label`, then `text` broken between words to fit the terminal. A pipe gets whole lines."""
    width = columns(stream or sys.stdout)
    if width < len(label) + NARROWEST:
        return label + text
    import textwrap

    wrapper = textwrap.TextWrapper(width - 1 - len(label), break_long_words=False, break_on_hyphens=False)
    # A command stays on one line, to be copied.
    text = SHELL_COMMAND.sub(lambda command: command[0].replace(" ", "\0"), text)
    lines = [line.replace("\0", " ") for part in text.split("\n") for line in wrapper.wrap(part)]
    return label + f"\n{' ' * len(label)}".join(lines)


def owns_terminal() -> bool:
    """False in the background, where reading a key would suspend the process."""
    try:
        return os.isatty(1) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
