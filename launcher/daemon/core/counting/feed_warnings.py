"""What `status` says about the beam and the feed."""

from launcher.daemon.core.counting.feeder import Feeder
from launcher.daemon.core.counting.learned import SLOW
from launcher.protocol.codes import WarningKind
from launcher.protocol.replies import StatusWarning

REMEMBERED = 5  # launches
RESTLESS = StatusWarning(
    WarningKind.RESTLESS_BEAM,
    "The beam is restless, so counts are in doubt. Shade the sensor from lamps and check its wires; launcher scope "
    "shows it. If cards fly by themselves, the motor's driver is on while its pin is low: cut the motor's power.",
)
EXTRA_CARDS = StatusWarning(
    WarningKind.EXTRA_CARDS,
    "Extra cards came out, and were counted. The launcher is learning when to stop its motor.",
)
INVERTED = StatusWarning(
    WarningKind.INVERTED_BEAM,
    "The beam read blocked before any card was thrown, so a count may be one off. If a card is in the slot, take "
    "it out. If none is, counter.blocked in the config is the wrong way round.",
)
STICKING = StatusWarning(
    WarningKind.STICKING_CARDS,
    "Cards often stick together, so counts are often in doubt. Fan the deck, take out cards that are bent or sticky, "
    "and wipe the roller with a damp cloth while the motor is switched off.",
)


def feed_warnings(feeder: Feeder, set_speed: float, now: float) -> list[StatusWarning]:
    warnings = []
    if now < feeder.counter.restless_until:
        warnings.append(RESTLESS)
    if feeder.counter.maybe_inverted and feeder.learner.knows_feed:
        warnings.append(INVERTED)
    if feeder.launches_since_extra < REMEMBERED:
        warnings.append(EXTRA_CARDS)
    if (believed := feeder.learner.believed) and believed.pairs.often:
        warnings.append(STICKING)
    if feeder.power.too_low:
        text = (
            f"The roller stalled at motor.speed {set_speed:g}, so it gets more power. "
            "Change the batteries, or raise motor.speed."
        )
        warnings.append(StatusWarning(WarningKind.STALLED, text))
    elif (strength := feeder.last_strength or 1) < SLOW:
        text = (
            f"The feed has slowed to {strength:.0%} of its speed. Change the batteries or clean the roller. "
            "If the motor is new, run launcher calibrate."
        )
        warnings.append(StatusWarning(WarningKind.SLOW_FEED, text))
    return warnings
