"""What is known of one launch."""

from dataclasses import dataclass, field

from launcher.protocol.codes import Code, Doubt


@dataclass(slots=True)
class Launch:
    """One launch so far. Once the feeder is idle again, this is its result. `doubt.py` judges it."""

    wanted: int
    timed: bool = False  # by the motor's time, as there is no beam to count with
    cards: int = 0  # the best count
    pairs: int = 0  # each adds a card to those that the counter saw
    fault: Code | None = None
    saw_change: bool = False
    stalled_in_shadow: bool = False  # the roller went on turning, and the beam stayed blocked
    noisy: bool = False  # the beam had stray pulses, lost an edge, changed too fast, or never came to rest
    pins_obeyed: bool = True  # the motor's pins were seen to go off after each run
    unfamiliar: bool = False  # it fits another mechanism, or a flickering lamp, better than the known one
    maybe_one_off: bool = False  # so it is, if the sensor reads the wrong way round
    chances: dict[Doubt, float] = field(default_factory=dict)  # of a wrong count, by its shadows and gaps

    @property
    def gave_up(self) -> bool:
        return self.fault in (Code.JAM, Code.EMPTY)
