"""What the LED and the buzzer tell a player who has no screen."""

from collections import deque
from math import inf
from typing import assert_never

from launcher.config import Config
from launcher.daemon.pins.backends import Factory, Pin, open_output
from launcher.protocol.codes import State
from launcher.protocol.cues import LONGEST_WINDUP, WINDUP_OVER, Cue, CueName, CueReader, Fields, Line
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.render import event_fields

Rhythm = tuple[float, ...]  # seconds on, off, on, off ...

LED_STATES: dict[State, Rhythm] = {  # the LED repeats these for as long as the state lasts
    State.READY: (inf, 0),
    State.LAUNCHING: (inf, 0),
    State.WAITING: (0.08, 0.12, 0.08, 0.7),
    State.EMPTY: (1, 1),
    State.JAM: (0.12, 0.12),
    State.COOLING: (0.08, 2.5),
    State.LID_OPEN: (0, inf),
}
# In game mode these take the place of the steady light, which then always means that no card is coming or due.
LED_LAUNCHING = (0.04, 0.04)
LED_FRESH_DECK = (0.7, 0.12, 0.12, 0.12)
LED_OWED = (0.08, 0.12, 0.08, 0.12, 0.08, 0.12, 0.9, 0.12)
FAULTS = (State.EMPTY, State.JAM, State.COOLING, State.LID_OPEN)
READY_BEEPS = (0.05, 0.05, 0.05, 0.05, 0.05, 0.1)
REFUSED_BEEP = (0.7, 0.1)
RECOUNT_BEEPS = (0, 0.3, 0.45, 0.25, 0.45, 0.1)
SHAVE_AND_A_HAIRCUT = (0.16, 0.08, 0.06, 0.06, 0.06, 0.06, 0.16, 0.08, 0.16, 0.32, 0.12, 0.12, 0.3, 0.1)
# The odds are a trill, and then this many slow pulses.
ODDS_PULSES = {CueName.GENTLE: 1, CueName.CLASSIC: 2, CueName.WILD: 3, CueName.CUSTOM: 4}
LONGEST_WAIT = 2.0  # seconds: a signal that would start later is dropped


def _windup(on: float) -> Rhythm:
    """Pulses that come ever faster, and then keep their pace. They never end before the wind-up does."""
    gaps = [max(0.04, 0.2 * 0.82**n) for n in range(round(LONGEST_WINDUP / (on + 0.04)))]
    return tuple(seconds for gap in gaps for seconds in (on, gap))


WINDUP_TICKS, WINDUP_FLASHES = _windup(on=0.015), _windup(on=0.04)


def beeps(cue: Cue) -> Rhythm:
    match cue.name:
        case CueName.PRESS:
            return (0.02, 0.15)
        case CueName.BLANK:  # a heartbeat for each, ever faster; being uneven, it can't be taken for a jam
            beat = 0.07 * 0.84 ** (cue.level - 1)
            return (beat, beat, beat, 3 * beat) * cue.level
        case CueName.FEW:
            return (0.04, 0.04) * 3 + (0.3, 0.1)
        case CueName.PILE | CueName.WINNER:
            return SHAVE_AND_A_HAIRCUT
        case CueName.YOUR_PRESS:
            return (0.05, 0.05, 0.3, 0.1)
        case CueName.EMPTY:
            return (0.4, 0.2) * 3
        case CueName.JAM:
            return (0.06, 0.06) * 8
        case CueName.WINDUP:
            return WINDUP_TICKS
        case CueName.HELD:  # over before a person can let go, so it does not run into what follows
            return (0.15, 0.05)
        case CueName.DEALING:  # long, and a riffle
            return (0.5, 0.1) + (0.03, 0.05) * 5
        case CueName.DEALT:  # the same, backwards
            return (0.03, 0.05) * 5 + (0.5, 0.1)
        case CueName.OWED:
            return (0.08, 0.12) * 3 + (0.6, 0.1)
        case CueName.CLEARED:
            return (0.3, 0.08, 0.08, 0.08, 0.3, 0.3)
        case CueName.GENTLE | CueName.CLASSIC | CueName.WILD | CueName.CUSTOM:
            return (0.03, 0.03, 0.03, 0.03, 0.03, 0.4) + (0.25, 0.3) * ODDS_PULSES[cue.name]
        case _:
            assert_never(cue.name)


def flashes(cue: Cue) -> Rhythm:
    """The LED shows these once, and goes back to its state. For the other cues, the state says it all."""
    match cue.name:
        case CueName.PRESS:
            return (0, 0.08, 0.08, 0.08)
        case CueName.BLANK:
            lit = 0.3 * 0.75 ** (cue.level - 1)
            return (lit, lit / 2) * (cue.level + 1) + (lit, 0.4)
        case CueName.FEW | CueName.PILE:  # in time with the buzzer
            return beeps(cue)
        case CueName.WINDUP:
            return WINDUP_FLASHES
        case (
            CueName.YOUR_PRESS | CueName.EMPTY | CueName.JAM | CueName.OWED | CueName.DEALING | CueName.WINNER
        ):
            return ()
        case CueName.HELD | CueName.DEALT | CueName.CLEARED:
            # Dark first, or a lit LED would hide the start.
            return (0, 0.2, *beeps(cue))
        case CueName.GENTLE | CueName.CLASSIC | CueName.WILD | CueName.CUSTOM:
            return (0, 0.3, *beeps(cue))
        case _:
            assert_never(cue.name)


class Blinker:
    """One output pin. It repeats its resting rhythm, between those that it plays once."""

    def __init__(self, pin: Pin | None) -> None:
        self.deadline = inf
        self._pin = pin
        self._resting: Rhythm = (0, inf)
        self._steps: deque[tuple[bool, float]] = deque()
        self._playing = False

    def rest(self, rhythm: Rhythm, now: float, *, cut_in: bool = False) -> None:
        if rhythm != self._resting:
            self._resting = rhythm
            if cut_in or not self._playing:
                self._steps.clear()
                self._next(now)

    def play(self, rhythm: Rhythm, now: float, *, cut_in: bool = False) -> None:
        if self._pin is None or not rhythm:
            return
        if cut_in or not self._playing:
            self._steps, self._playing = _steps(rhythm), True
            self._next(now)
        elif sum(seconds for _, seconds in self._steps) < LONGEST_WAIT:
            self._steps += _steps(rhythm)

    def cut(self, now: float) -> None:
        self._steps.clear()
        self._next(now)

    def tick(self, now: float) -> None:
        if now >= self.deadline:
            self._next(now)

    def off(self) -> None:
        if self._pin is not None:
            self._pin.state = False

    def _next(self, now: float) -> None:
        if self._pin is None:
            return
        if not self._steps:
            self._steps, self._playing = _steps(self._resting), False
        self._pin.state, seconds = self._steps.popleft()
        self.deadline = now + seconds


def _steps(rhythm: Rhythm) -> deque[tuple[bool, float]]:
    return deque((index % 2 == 0, seconds) for index, seconds in enumerate(rhythm) if seconds)


class Indicators:
    """The LED and the buzzer, which follow the events."""

    def __init__(self, factory: Factory, config: Config, status: Fields, now: float) -> None:
        def blinker(key: str, pin: int | None) -> Blinker:
            return Blinker(None if pin is None else open_output(factory, key, pin))

        self._led = blinker("led.pin", config.led.pin)
        self._buzzer = blinker("buzzer.pin", config.buzzer.pin)
        self._cues = CueReader()
        self._last: CueName | None = None
        self._cues.read("status", status)
        self._led.rest(self._resting(State(status["state"])), now)
        self._beep(READY_BEEPS, now)

    @property
    def deadline(self) -> float:
        return min(self._led.deadline, self._buzzer.deadline)

    def show(self, event: ProtocolEvent, state: State, now: float) -> None:
        self.read(event.name, event_fields(event), state, now)

    def read(self, name: str, fields: Fields, state: State, now: float) -> None:
        signals = self._cues.read(name, fields)
        if name in ("state", "settings", "owed"):
            self._led.rest(self._resting(state), now, cut_in=state in FAULTS)
        # In game mode, a press with the lid open may be the start of a hold for the odds.
        refused = state is State.COOLING or (state is State.LID_OPEN and not self._cues.game_mode)
        for signal in signals:
            if isinstance(signal, Cue):
                self._play(signal, now)
                if signal.name is CueName.PRESS and refused:
                    self._beep(REFUSED_BEEP, now)
            elif signal is Line.RECOUNT and fields.get("code") not in FAULTS:  # it would blur the fault's
                self._beep(RECOUNT_BEEPS, now)
                self._led.play(RECOUNT_BEEPS, now)

    def tick(self, now: float) -> None:
        self._led.tick(now)
        self._buzzer.tick(now)

    def off(self) -> None:
        self._led.off()
        self._buzzer.off()

    def _beep(self, rhythm: Rhythm, now: float, *, cut_in: bool = False) -> None:
        if self._cues.volume:
            self._buzzer.play(rhythm, now, cut_in=cut_in)

    def _resting(self, state: State) -> Rhythm:
        if state is State.LAUNCHING and self._cues.game_mode:
            return LED_LAUNCHING
        if state is State.READY and self._cues.owed:
            return LED_OWED
        if state is State.READY and self._cues.fresh_deck:
            return LED_FRESH_DECK
        return LED_STATES[state]

    def _play(self, cue: Cue, now: float) -> None:
        if cue == WINDUP_OVER:
            self._buzzer.cut(now)
            self._led.cut(now)
            return
        # These come in the same instant as the signal before them, and so wait their turn.
        first_blank = cue.name is CueName.BLANK and self._last is not cue.name
        waits = first_blank or cue.name in (CueName.YOUR_PRESS, CueName.OWED)
        self._last = cue.name
        self._beep(beeps(cue), now, cut_in=not waits)
        self._led.play(flashes(cue), now, cut_in=not waits)
