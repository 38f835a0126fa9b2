"""Lets a command tidy up when it is killed, as it does after Ctrl-C."""

import signal
import threading
from contextlib import ExitStack

NAMES = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")  # no system has all four


def interrupt_on_signals() -> ExitStack:
    """Make a kill or a closed terminal raise KeyboardInterrupt: from now on, or until a `with` on it ends."""
    restore = ExitStack()
    if threading.current_thread() is not threading.main_thread():  # only that one may set handlers
        return restore
    known = [getattr(signal, name) for name in NAMES if hasattr(signal, name)]
    numbers = [number for number in known if signal.getsignal(number) is not signal.SIG_IGN]  # as under nohup

    def interrupt(*_: object) -> None:
        for number in numbers:  # a hangup often comes twice, and the second must not cut the tidying short
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in numbers:
        restore.callback(signal.signal, number, signal.signal(number, interrupt))
    return restore
