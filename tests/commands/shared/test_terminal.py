"""Text that is fitted to a terminal."""

import io
import os
import termios

from launcher.commands.shared.terminal import wrapped


def test_a_terminal_gets_whole_words_and_whole_commands():
    text = "It reads its config only at start. For the service, run: sudo systemctl restart launcher"
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (24, 40))
    with open(master), open(slave, "w") as terminal:
        assert wrapped(text, "WARN  ", terminal).split("\n") == [
            "WARN  It reads its config only at",
            "      start. For the service, run:",
            "      sudo systemctl restart launcher",
        ]
    assert wrapped(text, "WARN  ", io.StringIO()) == f"WARN  {text}"
