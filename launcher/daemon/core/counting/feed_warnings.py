"""What `status` says about the beam and the feed."""

from launcher.daemon.core.counting.feeder import Feeder
from launcher.daemon.core.counting.learned import SLOW
from launcher.protocol.codes import WarningKind
from launcher.protocol.replies import StatusWarning, warning

REMEMBERED = 5  # launches
RESTLESS = warning(WarningKind.RESTLESS_BEAM)
EXTRA_CARDS = warning(WarningKind.EXTRA_CARDS)
INVERTED = warning(WarningKind.INVERTED_BEAM)
STICKING = warning(WarningKind.STICKING_CARDS)


def feed_warnings(feeder: Feeder, set_speed: float, now: float) -> list[StatusWarning]:
    warnings = []
    if now < feeder.counter.restless_until:
        warnings.append(RESTLESS)
    if feeder.polarity.maybe_inverted and feeder.learner.knows_feed:
        warnings.append(INVERTED)
    if feeder.launches_since_extra < REMEMBERED:
        warnings.append(EXTRA_CARDS)
    if (believed := feeder.learner.believed) and believed.pair_rate.often:
        warnings.append(STICKING)
    if feeder.power.too_low:
        warnings.append(warning(WarningKind.STALLED, f"It stalled at motor.speed {set_speed:g}."))
    elif (strength := feeder.gauge.last_strength or 1) < SLOW:
        warnings.append(
            warning(WarningKind.SLOW_FEED, f"The feed has slowed to {strength:.0%} of its speed.")
        )
    return warnings
