"""A Kalman filter over the mechanism's figures: their likeliest values, and how their errors hang together."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import exp, log, sqrt
from operator import mul
from typing import Self

from launcher.daemon.core.counting.learned import Figures

Vector = Sequence[float]

LOWEST = Figures(0.004, 0.002, 0.001, 0.001, 0.001, 0.0, 0.0)
HIGHEST = Figures(4.0, 4.0, 1.0, 30.0, 3.0, 0.96, 0.1)
LONGEST_SHADOW = log(0.99)  # of the pitch
NUDGE = 0.5  # a slope is taken over this share of the figure's error


def _scaled(figures: Figures) -> list[float]:
    """On these scales, a measurement depends on each figure about evenly."""
    return [*map(log, figures[:5]), figures.ramp**2, figures.delay]


UNSCALE: tuple[Callable[[float], float], ...] = (exp, exp, exp, exp, exp, sqrt, float)
BOUNDS = list(zip(_scaled(LOWEST), _scaled(HIGHEST), strict=True))


def _bounded(values: Vector) -> list[float]:
    values = [min(max(value, low), high) for value, (low, high) in zip(values, BOUNDS, strict=True)]
    values[0] = max(values[0], values[1] - LONGEST_SHADOW)
    return values


class Kalman:
    """The figures on the filter's own scales, with their covariance. Each step makes a new one."""

    def __init__(self, values: Vector, covariance: Sequence[Vector]) -> None:
        self.values, self.covariance = values, covariance
        self.figures = Figures(*[unscale(value) for unscale, value in zip(UNSCALE, values, strict=True)])
        self.motion = self.figures.motion

    @classmethod
    def of(cls, figures: Figures, errors: Figures) -> Self:
        return cls(_bounded(_scaled(figures)), [[0.0] * len(errors)] * len(errors)).loosened(errors)

    @cached_property
    def errors(self) -> Figures:
        return Figures(*(sqrt(max(0.0, row[n])) for n, row in enumerate(self.covariance)))

    def differs_from(self, other: Self) -> bool:
        """By more than that one's errors."""
        return any(
            abs(a - b) > error for a, b, error in zip(self.values, other.values, other.errors, strict=True)
        )

    def loosened(self, errors: Figures) -> Self:
        """Each figure may have changed by about this much, on its own."""
        rows = [[*row[:n], row[n] + errors[n] ** 2, *row[n + 1 :]] for n, row in enumerate(self.covariance)]
        return type(self)(self.values, rows)

    def loosened_along(self, direction: Vector, error: float) -> Self:
        """The figures may have changed together."""
        rows = [
            [cell + error**2 * down * across for cell, across in zip(row, direction, strict=True)]
            for row, down in zip(self.covariance, direction, strict=True)
        ]
        return type(self)(self.values, rows)

    def slopes(self, quantity: Callable[[Figures], float]) -> tuple[float, list[float]]:
        """A quantity's value, and how it changes with each figure."""
        value, figures, slopes = quantity(self.figures), list(self.figures), []
        for index, (scaled, (low, high)) in enumerate(zip(self.values, BOUNDS, strict=True)):
            step = NUDGE * sqrt(max(self.covariance[index][index], 1e-10))
            step = step if scaled + step < high else -step
            nudged = figures.copy()
            nudged[index] = UNSCALE[index](max(scaled + step, low))
            slopes.append((quantity(Figures(*nudged)) - value) / step)
        return value, slopes

    def variance(self, slopes: Vector) -> float:
        """Of a quantity that depends on the figures with these slopes."""
        return max(0.0, _dot(slopes, [_dot(row, slopes) for row in self.covariance]))

    def corrected(self, slopes: Vector, miss: float, variance: float, drift: Sequence[Vector]) -> Self:
        """After a measurement that should have been 0 and was `miss`, with this variance in all.

        `drift` is the covariance of how the figures may change before the next one.
        """
        pulls = [_dot(row, slopes) for row in self.covariance]
        gains = [pull / variance for pull in pulls]
        values = [value - gain * miss for value, gain in zip(self.values, gains, strict=True)]
        covariance = [
            [cell + more - gain * pull for cell, more, pull in zip(row, drifts, pulls, strict=True)]
            for row, drifts, gain in zip(self.covariance, drift, gains, strict=True)
        ]
        return type(self)(_bounded(values), covariance)


def _dot(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one, other)))
