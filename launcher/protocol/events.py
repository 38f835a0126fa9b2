"""One class for each event."""

from dataclasses import field
from typing import ClassVar, Literal

from launcher.common.record import Record
from launcher.protocol import Id
from launcher.protocol.codes import Code, Doubt, LaunchKind, Mode, Source, State

PinName = Literal["button", "beam", "lid", "motor"]


class BaseEvent(Record):
    name: ClassVar[str]
    id: Id | None = field(default=None, kw_only=True)  # the running job's


class Pressed(BaseEvent):
    name = "press"


class Released(BaseEvent):
    name = "release"
    held: float  # seconds


class Held(BaseEvent):
    name = "hold"


class WindupBegan(BaseEvent):
    name = "windup"


class CardOut(BaseEvent):
    name = "card"
    n: int


class Launched(BaseEvent):
    name = "launched"
    source: Source
    cards: int
    wanted: int
    code: Code | None = None
    doubt: tuple[Doubt, ...] = ()
    blanks: int = 0  # presses in a row that threw nothing, this one included
    moved: bool = True  # as in an `Error`
    kind: LaunchKind | None = None  # in game mode

    @property
    def uncertain(self) -> bool:
        return bool(self.doubt)


class OwedChanged(BaseEvent):
    name = "owed"
    cards: int  # that the button's next press makes up


class StateChanged(BaseEvent):
    name = "state"
    state: State
    presses_left: int


class HopperLoaded(BaseEvent):
    name = "hopper"
    remaining: int


class OddsChanged(BaseEvent):
    name = "odds"
    odds: str


class SettingsChanged(BaseEvent):
    name = "settings"
    volume: int
    mode: Mode
    speed: float
    dealing: bool


class PinChanged(BaseEvent):
    """`value` is true for button down, beam blocked and lid open. The motor's is the name of its drive."""

    name = "pin"
    pin: PinName
    value: bool | str
    at: float
    skipped: int = 0  # this pin's changes that were thinned out since its last event


ProtocolEvent = (
    Pressed
    | Released
    | Held
    | WindupBegan
    | CardOut
    | Launched
    | OwedChanged
    | StateChanged
    | HopperLoaded
    | OddsChanged
    | SettingsChanged
    | PinChanged
)
