"""Decides whose press it is: a waiting job's, a claim's or the launcher's own. It queues those that may launch."""

from collections import deque
from math import inf
from typing import NamedTuple

from launcher.daemon.core.gestures import UndecidedPress
from launcher.daemon.core.job import Job
from launcher.daemon.core.switch import Switch
from launcher.protocol.codes import WarningKind
from launcher.protocol.events import Pressed, ProtocolEvent, Released
from launcher.protocol.replies import StatusWarning, warning

QUEUED_PRESSES = 3
STALE = 1.0  # a press or a release that reaches us later than this was made while we were frozen
LONGEST_ODDS_HOLD = 10.0  # an open launcher whose button is down for longer has something lying on it
NOISY_BUTTON = warning(WarningKind.NOISY_BUTTON)


class Press(NamedTuple):
    """One that waits for its launch."""

    hurried: bool  # it came during a wind-up or a launch, and so gets no wind-up
    held: bool = False


class Button:
    """A press counts as the button goes down, unless a hold would mean something else: see `gestures.py`."""

    def __init__(self, down: bool, lid: Switch) -> None:
        # A press outlasts 15 ms of chatter, and a release the 30 ms for which a worn contact drops out.
        self.switch = Switch(down, on_after=0.015, off_after=0.036)
        self.queued: deque[Press] = deque()
        self.undecided: UndecidedPress | None = None
        self.claimed = False
        self._claim_ends = -inf
        self._called_off_at = -inf
        self._lid = lid
        self._pressed_at: float | None = None

    @property
    def warnings(self) -> list[StatusWarning]:
        return [NOISY_BUTTON] if self.switch.noisy else []

    @property
    def deadline(self) -> float:
        return min(
            self.switch.deadline,
            self.undecided.deadline if self.undecided else inf,
            self._claim_ends if self.claimed else inf,
        )

    def went_down(self, now: float, job: Job | None, *, game_mode: bool, fresh: bool) -> list[ProtocolEvent]:
        at = self.switch.since
        if now - at > STALE:
            return []
        self._pressed_at = at
        if self._counts(at, job, game_mode):
            hurried = bool(job and job.launch_begun)
            own = not (job and job.needs_press)
            if game_mode and own and (fresh or self._lid.active):
                self.undecided = UndecidedPress(at, hurried)
            else:
                self._queue(Press(hurried))
            if job:
                job.end_windup()
        return [Pressed(id=job.request.id if job else None)]

    def came_up(self, now: float, job: Job | None) -> tuple[list[ProtocolEvent], bool]:
        """Also return whether that was a hold for the next odds."""
        at, pressed_at, self._pressed_at = self.switch.since, self._pressed_at, None
        press, self.undecided, next_odds = self.undecided, None, False
        if press and now - at <= STALE:
            if self._lid.active:
                next_odds = press.is_hold(at) and round(at - press.down_at, 3) <= LONGEST_ODDS_HOLD
            else:
                self._queue(Press(press.hurried, press.is_hold(at)))
        if self.claimed and pressed_at is not None:
            return [Released(at - pressed_at, id=job.request.id if job else None)], next_odds
        return [], next_odds

    def became_a_hold(self, now: float) -> bool:
        if self.undecided is None or now < self.undecided.deadline:
            return False
        self.undecided.announced = True
        return True

    def round_began(self) -> None:
        """The deck is no longer fresh, so a button that is down can only mean a draw."""
        if self.undecided and not self._lid.active:
            self._queue(Press(self.undecided.hurried))
            self.undecided = None

    def call_off(self, now: float) -> None:
        """Drop the queue. In game mode a button that is down means nothing, even if that is not believed yet."""
        self.queued.clear()
        self.undecided, self._called_off_at = None, now

    def claim(self, seconds: float, now: float) -> None:
        if seconds and not self.claimed:
            self.call_off(now)
        if seconds or self.claimed:
            self._claim_ends = now + seconds
        self.claimed = seconds > 0

    def claim_ran_out(self, now: float) -> bool:
        """True once, for a claim that was neither renewed nor given back."""
        ran_out = self.claimed and now >= self._claim_ends
        self.claimed &= not ran_out
        return ran_out

    def _counts(self, at: float, job: Job | None, game_mode: bool) -> bool:
        # The lid's `since` is when it last moved: a press from before it shut was made with the lid open.
        if at < self._lid.since or (job and job.is_hand):
            return False
        claimed = at < self._claim_ends
        if not (job and job.needs_press):
            return not claimed and (at >= self._called_off_at if game_mode else not self._lid.active)
        if self._lid.active or not job.wants_a_press:
            return False
        if game_mode:
            return not claimed or at >= job.accepted_at
        return not claimed or (job.waiting and at >= job.idle_since and not self.queued)

    def _queue(self, press: Press) -> None:
        if len(self.queued) < QUEUED_PRESSES:
            self.queued.append(press)
