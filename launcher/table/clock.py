"""The clock that phones stamp their taps by, and that says whether a sound is late."""

import time


def now() -> float:
    return time.monotonic()
