"""A maker at a real terminal, who reads what a command asks, answers, and works the simulated mechanism.

It needs only the standard library, as the kernel test's guest uses it too.
"""

import os
import re
import select
import subprocess
import time
from contextlib import suppress
from functools import partial

QUESTION = re.compile(r"(?:\]|[\])?]:|ready\.) $")
CHORES = {
    "Now: Press the button": "button",
    "Now: Open the lid": "lid",
    "Now: Slide a card": "card",
    "Now: Pass one whole card": "card",
}
OUTPUTS = {
    "Driver input 1": "motor.forward",
    "Driver input 2": "motor.backward",
    "Enable pin": "motor.enable",
    "Sleep pin": "motor.standby",
    "LED (": "led.pin",
    "Buzzer (": "buzzer.pin",
}
AGREED = (
    "Is that how",
    "wired?",
    "LED lit",
    "Did it beep",
    "timed launches",
    "skip to the sensor",
    "Run the motor",
    "Launch about",
    "Save ",
    ".service",
)
DEFAULTS = ("Press Enter", "leave alone", "Motor speed", "reference build", "shutdown button")


class Maker:
    """`world` has `sim`, `do(action)` and `cards_out`. `hold()` returns once a level has been seen."""

    def __init__(self, world, hold, patience=60):
        self._world, self._hold, self._patience = world, hold, patience
        self._counted = 0
        self._usual = {
            **{asked: partial(self._header_pin, key) for asked, key in OUTPUTS.items()},
            "How many cards": self._count,
            **dict.fromkeys(AGREED, "y"),
            **dict.fromkeys(DEFAULTS, ""),
        }

    def run(self, command, answers=None, **options):
        """Return the exit status and the screen. `answers` has what to type for a question with those words.

        A key of CHORES among them means that the maker presses Enter after that chore.
        """
        answers = [*(answers or {}).items(), *self._usual.items()]
        self._counted = self._world.cards_out
        keyboard, terminal = os.openpty()
        process = subprocess.Popen(
            ["setsid", "--ctty", *map(str, command)],
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            **options,
        )
        os.close(terminal)
        screen, handled = b"", 0
        try:
            while news := self._read(keyboard, screen):
                screen += news
                *lines, last = screen[handled:].split(b"\n")
                for line in lines:
                    handled += len(line) + 1
                    if b"Push back any card" in line:
                        self._world.do(lambda sim: sim.roller.refill(sim.roller.hopper))
                    for words, part in CHORES.items():
                        if words.encode() in line:
                            self._work(part)
                            if words in dict(answers):
                                os.write(keyboard, b"\n")
                if QUESTION.search(question := last.decode(errors="replace")):
                    handled = len(screen)
                    answer = next((answer for words, answer in answers if words in question), None)
                    assert answer is not None, f"no answer for the last question:\n{_text(screen)}"
                    os.write(keyboard, f"{answer() if callable(answer) else answer}\n".encode())
            assert b"Traceback" not in screen, _text(screen)
            return process.wait(self._patience), _text(screen)
        finally:
            process.kill()
            process.wait()
            os.close(keyboard)

    def _read(self, keyboard, screen):
        assert select.select([keyboard], [], [], self._patience)[0], f"nothing more came:\n{_text(screen)}"
        with suppress(OSError):  # Linux reports the other end's closing as an error
            return os.read(keyboard, 65536)
        return b""

    def _header_pin(self, key):
        from launcher.config.values import HEADER  # in the guest, it is there only after the install

        pin = self._world.sim.wiring.pins().get(key)
        return "none" if pin is None else f"pin {HEADER[pin]}"

    def _count(self):
        before, self._counted = self._counted, self._world.cards_out
        return self._counted - before

    def _work(self, part):
        def move(active, sim):
            return sim.hand(active) if part == "card" else sim.set(part, active)

        time.sleep(0.05)
        for active in (True, False):
            self._world.do(partial(move, active))
            self._hold()


def _text(screen):
    return screen.decode(errors="replace").replace("\r\n", "\n")
