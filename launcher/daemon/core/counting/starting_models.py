"""Where learning starts: from the config's `[timing]`, or from any mechanism in the range."""

from dataclasses import replace

from launcher.config.settings import Settings
from launcher.daemon.core.counting.kalman import Kalman
from launcher.daemon.core.counting.learned import Figures, Spread
from launcher.daemon.core.counting.model import ENOUGH_CARDS, Model
from launcher.daemon.core.counting.pairs_and_misses import PairRate

USUAL = Figures(
    pitch=0.1, shadow=0.055, spin_up=0.06, brake_time=0.04, coast_time=0.15, ramp=0.3, delay=0.004
)
UNKNOWN = Figures(
    pitch=0.25, shadow=0.3, spin_up=0.45, brake_time=0.4, coast_time=0.7, ramp=0.25, delay=0.003
)
MEASURED = Figures(
    pitch=0.02, shadow=0.02, spin_up=0.08, brake_time=0.1, coast_time=0.08, ramp=0.1, delay=0.002
)
UNKNOWN_SPEED = 0.8
BEARINGS = 4.0  # the `brake_time` of a motor with no brake
# Motors differ too much for one model. Each of these has a handicap: a quick motor is not taken on trust, and a
# current limit must not explain away a pair among the first cards.
Motors = list[tuple[float, dict[str, float]]]
QUICK = {"spin_up": 0.018, "ramp": 0.3, "coast_time": 0.06}
LIMITED = {"spin_up": 0.17, "ramp": 0.85, "coast_time": 0.35}
BRAKED: Motors = [(0, {}), (1.2, QUICK | {"brake_time": 0.02}), (7, LIMITED)]
COASTING: Motors = [*((0, {"coast_time": coast}) for coast in (0.06, 0.16, 0.4)), (1.2, QUICK), (7, LIMITED)]
USUAL_SHADOW_SPREAD, USUAL_GAP_SPREAD, USUAL_ROUGHNESS = Spread(0.07, 4), Spread(0.08, 4), Spread(0.04, 4)


def starting_models(settings: Settings, speed: float, timing: dict[str, float]) -> list[Model]:
    pitch = timing.get("pitch", USUAL.pitch / speed)
    usual = USUAL._replace(pitch=pitch, shadow=pitch * USUAL.shadow / USUAL.pitch)
    errors, motors = UNKNOWN, BRAKED
    if not settings.h_bridge:
        usual = usual._replace(brake_time=BEARINGS)
        errors, motors = errors._replace(brake_time=1.0, coast_time=0.4), COASTING
    if "spin_up" in timing:
        motors = [(0, {})]
    elif "shadow" in timing:  # the first release calibrated no `spin_up`, and took the motor to be quick
        motors = [(0, QUICK), (0, {}), (7, LIMITED)]
    errors = errors._replace(**{name: getattr(MEASURED, name) for name in timing})
    models = [
        replace(_model(usual._replace(**motor | timing), errors), misfit=handicap)
        for handicap, motor in motors
    ]
    if "shadow" not in timing:
        return [model.at_another_speed(UNKNOWN_SPEED) for model in models]
    spread = Spread(settings.spread, ENOUGH_CARDS) if settings.spread else USUAL_SHADOW_SPREAD
    pair_rate = PairRate.of(spread.share, spread.cards if settings.spread else 0)
    return [replace(model, shadow_spread=spread, pair_rate=pair_rate) for model in models]


def after_rebuild(model: Model) -> Model:
    """It starts from the same figures, but holds to none of them."""
    errors = Figures(*map(max, UNKNOWN, model.kalman.errors))
    return _model(model.figures, errors).at_another_speed(UNKNOWN_SPEED)


def _model(figures: Figures, errors: Figures) -> Model:
    return Model(Kalman.of(figures, errors), USUAL_SHADOW_SPREAD, USUAL_GAP_SPREAD, USUAL_ROUGHNESS)
