"""One class for each verb. Their fields are named as the keys on the wire."""

from enum import StrEnum
from typing import Any, ClassVar, Literal

from launcher.common.record import Record
from launcher.protocol import Id
from launcher.protocol.codes import Mode, Source


class EventLevel(StrEnum):
    """Which events a channel gets."""

    ON = "on"
    OFF = "off"
    PINS = "pins"


class SimAction(StrEnum):
    PRESS = "press"
    HOLD = "hold"
    OPEN = "open"
    CLOSE = "close"
    JAM = "jam"
    RELOAD = "reload"


class Origin(Record):
    """Who asked, and so where the reply goes and in which form."""

    source: Source
    channel: int = 0  # its number in the daemon's exchange, or 0 if nobody waits for the reply
    json: bool = True


class BaseRequest(Record, kw_only=True):
    verb: ClassVar[str]
    idempotent: ClassVar[bool] = False  # then the client sends it again if its reply is late
    origin: Origin
    id: Id | None = None


class Hit(BaseRequest, kw_only=True):
    verb = "hit"
    times: int = 1
    until: Literal["cards"] | None = None
    by: Literal["button"] | None = None
    timeout: float = 120
    expires: float | None = None  # on the status's `clock`


class DealCards(BaseRequest, kw_only=True):
    verb = "deal"
    count: int
    by: Literal["button"] | None = None
    timeout: float = 120
    expires: float | None = None  # on the status's `clock`


class Stop(BaseRequest, kw_only=True):
    verb = "stop"
    idempotent = True
    job: Id | None = None


class Load(BaseRequest, kw_only=True):
    verb = "load"
    idempotent = True
    count: int


class Claim(BaseRequest, kw_only=True):
    verb = "claim"
    idempotent = True
    seconds: float = 10


class Set(BaseRequest, kw_only=True):
    verb = "set"
    idempotent = True
    lasting: ClassVar = ("odds", "volume", "mode", "speed")  # the launcher's own, which `save` keeps
    odds: str | None = None
    volume: int | None = None
    mode: Mode | None = None
    speed: float | None = None
    events: EventLevel | None = None
    save: bool | None = None

    @property
    def values(self) -> dict[str, Any]:
        """The lasting ones that it gives."""
        return {key: value for key in self.lasting if (value := getattr(self, key)) is not None}


class GetStatus(BaseRequest, kw_only=True):
    verb = "status"
    idempotent = True


class Sim(BaseRequest, kw_only=True):
    verb = "sim"
    action: SimAction
    count: int | None = None


class Help(BaseRequest, kw_only=True):
    verb = "help"
    idempotent = True


Request = Hit | DealCards | Stop | Load | Claim | Set | GetStatus | Sim | Help
