"""One intention counts once: tells a fresh tap from a repeated, late or outdated one. Pure: it is told the time.

Most taps name what they were aimed at, and can't be taken twice. The windows of time are for the few that
add something, such as a card.
"""

from collections import deque
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from launcher.table.match.taps.base import Tap, TapRefused
from launcher.table.match.taps.debts import Force

LATE_SECONDS = 5  # the page waits a little longer, so a tap that it has given up on never counts
SLOW_SECONDS = 1.5
REMEMBERED = 100


@dataclass(frozen=True)
class Stamp:
    """What a phone knew when it was tapped."""

    phone: str
    seen: int  # the history's serial
    at: float  # on the table's clock
    again: bool = False  # the person was told that it is a repeat, and says that it is not
    today: str | None = None  # the phone's own date, as 2027-01-31

    def __post_init__(self) -> None:
        if self.today is not None and date.fromisoformat(self.today).isoformat() != self.today:
            raise ValueError("no date")


class _Taken(NamedTuple):
    tap: Tap
    stamp: Stamp
    serial: int
    label: str


class RepeatFilter:
    def __init__(self, serial: int) -> None:
        """What happened up to `serial` is not remembered, so a phone must have seen it."""
        self.screen_changed = serial  # when the match, the round or its stage last did
        self.last_press = 0
        self._taken: deque[_Taken] = deque(maxlen=REMEMBERED)

    def taken(self, tap: Tap, stamp: Stamp, serial: int, label: str) -> None:
        self._taken.appendleft(_Taken(tap, stamp, serial, label))

    def repeated(self, tap: Tap, stamp: Stamp) -> str | None:
        """The label of the tap that this one repeats, if any."""
        taken_back = False
        for earlier in self._taken:
            if earlier.serial < self.screen_changed <= stamp.seen:
                break
            if earlier.tap != tap:
                taken_back |= earlier.tap.takes_back and earlier.serial <= stamp.seen
                continue
            if stamp == earlier.stamp:  # a browser may send a request twice
                return earlier.label
            own = stamp.phone == earlier.stamp.phone
            window = tap.double_tap_seconds if own else tap.together_seconds
            close = abs(stamp.at - earlier.stamp.at) < window and not (taken_back or stamp.again)
            # On a slow link, one person's second 7 leaves before the first one shows.
            unseen = earlier.serial > stamp.seen and not (own and window < tap.together_seconds)
            if close or unseen:
                return earlier.label
        return None

    def check_fresh(self, tap: Tap, stamp: Stamp, now: float, *, about_the_match: bool) -> None:
        age = abs(now - stamp.at)
        if not age <= LATE_SECONDS:
            raise TapRefused("That tap took too long to arrive, and did not count.")
        if about_the_match and stamp.seen < self.screen_changed:
            raise TapRefused("The game had moved on, so that tap did not count. Look again.")
        if isinstance(tap, Force) and age > SLOW_SECONDS and stamp.seen < self.last_press:
            raise TapRefused("Somebody pressed before that tap arrived. Tap again if presses are still owed.")
