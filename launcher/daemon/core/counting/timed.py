"""A launch with no beam to count by: the motor runs for as long as its cards should take."""

from math import inf
from typing import NamedTuple

from launcher.config.settings import Settings
from launcher.daemon.core.counting.learner import Learner
from launcher.daemon.core.counting.motion import Motion, Run, first_moment

# With nothing better to go by
USUAL_CARD_TIME = 0.1
USUAL_BRAKED, USUAL_COASTING = Motion(0.05, 0.04, 0.07), Motion(0.05, 30, 0.07)


class TimedFeed(NamedTuple):
    motion: Motion
    card_time: float
    lead: float  # travel beyond the whole cards, so that the roller stops between two

    def cards(self, runs: list[Run]) -> int:
        return round((self.motion.travel(runs, -inf, inf) - self.lead) / self.card_time)

    def cut(self, runs: list[Run], cards: int, latest: float) -> float:
        """When to end the last of these runs, for this many cards in all."""
        *earlier, run = runs
        goal = cards * self.card_time + self.lead - self.motion.travel(earlier, -inf, inf)
        return first_moment(
            lambda cut: self.motion.travel([run._replace(cut=cut)], -inf, inf) - goal, run.start, latest
        )


def timed_feed(settings: Settings, learner: Learner, *, between_cards: bool) -> TimedFeed:
    if learner.knows_feed:
        motion, card_time = learner.best.motion, learner.best.figures.pitch
    else:
        motion = USUAL_BRAKED if settings.h_bridge else USUAL_COASTING
        card_time = (settings.card_time or USUAL_CARD_TIME / settings.speed) * settings.speed / learner.speed
    return TimedFeed(motion, card_time, 0.0 if between_cards else 0.35 * card_time)
