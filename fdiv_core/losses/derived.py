"""Families that are made from another: its part above a point, and a power of its distance."""

import math
from dataclasses import dataclass

import numpy as np

from fdiv_core.common.arrays import Array, quietly, softplus
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.chances import find_log_chance_above, find_quantile
from fdiv_core.losses.ends import End
from fdiv_core.losses.family import Family, Position

_RARE_PART = 1e-5  # in a rarer part, the whole family's chances have too few digits


@dataclass(frozen=True)
class _WholePosition:
    """A point of an upper part, as the whole family sees it."""

    own: Position
    cut_off: float  # the length of the support below the part

    @property
    def x(self) -> Array:
        return self.own.x

    @property
    def log_x(self) -> Array:
        return self.own.log_x

    @property
    def log_rise(self) -> Array:
        return np.logaddexp(math.log(self.cut_off), self.own.log_rise)

    @property
    def log_room(self) -> Array:
        return self.own.log_room


class UpperPart(Family):
    """The distribution of X, given that X > low. That has the chance e^log_mass."""

    mean = None

    @quietly
    def __init__(self, whole: Family, low: float, log_mass: float):
        self._whole, self._log_mass, self._mass = whole, log_mass, math.exp(log_mass)
        self.low, self.high = low, whole.high
        self.corners = tuple(x for x in whole.corners if x > low)
        log_density = whole.log_density_at(np.array([low])).item()
        self.lower = End.of(max(log_density - log_mass, -1e300), -1)
        self.upper = whole.upper + End.of(-log_mass, 0)

    def log_density(self, at: Position) -> Array:
        seen = _WholePosition(at, self.low - self._whole.low)
        return self._whole.log_density(seen) - self._log_mass

    def cdf(self, x: Array | float) -> Array:
        return 1 - self.survival(x)

    def survival(self, x: Array | float) -> Array:
        x = np.maximum(x, self.low)
        if self._mass > _RARE_PART:
            return np.minimum(self._whole.survival(x) / self._mass, 1)
        logs = find_log_chance_above(self._whole, np.ravel(x)).reshape(np.shape(x))
        return np.exp(np.minimum(logs - self._log_mass, 0))

    def quantile(self, probability: Array | float) -> Array:
        return self.upper_quantile(1 - probability)

    @quietly
    def upper_quantile(self, probability: Array | float) -> Array:
        if self._mass > _RARE_PART:
            return np.maximum(self._whole.upper_quantile(probability * self._mass), self.low)
        logs = np.log(probability) + self._log_mass
        found = [find_quantile(self._whole, 1.0, x) for x in np.ravel(logs).tolist()]
        return np.maximum(np.reshape(found, np.shape(logs)), self.low)

    def _least_width(self, median: float) -> float:
        return min(self._whole.bulk[1], self.high - self.low) if self._mass > 0.5 else 0.0


@dataclass
class _RootPosition:
    """A point y = (x − centre)^power, as the family of x sees it."""

    own: Position
    raised: "Raised"

    @cached_property
    def log_root(self) -> Array:
        """log(x − centre)."""
        return self.own.log_x / self.raised.power

    def _take_log_difference(self, log_larger: Array | float, log_growth: Array) -> Array:
        """The log of a difference of two roots, whose powers are in the ratio 1 + e^log_growth."""
        power = self.raised.power
        share = np.log(-np.expm1(-softplus(log_growth) / power))
        return log_larger + np.where(log_growth < -40, log_growth - math.log(power), share)

    @cached_property
    def x(self) -> Array:
        return self.raised.centre + np.exp(self.log_root)

    @cached_property
    def log_x(self) -> Array:
        base = self.raised.base
        if base.low == 0 or base.high == 0:
            return self.log_rise if base.low == 0 else self.log_room
        return np.where(self.x < np.inf, np.log(np.abs(self.x)), self.log_root)

    @cached_property
    def log_rise(self) -> Array:
        if not self.raised.low:
            return self.log_root
        log_growth = self.own.log_rise - math.log(self.raised.low)
        return self._take_log_difference(self.log_root, log_growth)

    @cached_property
    def log_room(self) -> Array:
        if self.raised.high == math.inf:
            return self.own.log_room
        log_top = math.log(self.raised.base.high - self.raised.centre)
        return self._take_log_difference(log_top, self.own.log_room - self.own.log_x)


class Raised(Family):
    """The distribution of (X − centre)^power, where X follows `base` and is above the centre."""

    mean = None

    @quietly
    def __init__(self, base: Family, centre: float, power: float):
        self.base, self.centre, self.power = base, centre, power
        self.low, self.high = self._raise(np.array([base.low, base.high])).tolist()
        self.corners = tuple(self._raise(np.array(base.corners)).tolist())
        self.lower, self.upper = (
            self._map_end(base.lower, base.low),
            self._map_end(base.upper, base.high),
        )

    def _map_end(self, end: End, x: float) -> End:
        if x == self.centre:
            return end.raise_to(self.power)
        if x == math.inf:
            return end.measure_from(self.centre).raise_to(self.power)
        slope = self.power * np.power(x - self.centre, self.power - 1)
        return end.stretch(1 / float(np.clip(slope, 1e-300, 1e300)))

    def _raise(self, x: Array) -> Array:
        return np.maximum(x - self.centre, 0) ** self.power

    def _take_root(self, y: Array | float) -> Array:
        return self.centre + np.maximum(y, 0) ** (1 / self.power)

    def log_density(self, at: Position) -> Array:
        root = _RootPosition(at, self)
        return self.base.log_density(root) + (1 - self.power) * root.log_root - math.log(self.power)

    def cdf(self, x: Array | float) -> Array:
        return self.base.cdf(self._take_root(x))

    def survival(self, x: Array | float) -> Array:
        return self.base.survival(self._take_root(x))

    def quantile(self, probability: Array | float) -> Array:
        return self._raise(self.base.quantile(probability))

    def upper_quantile(self, probability: Array | float) -> Array:
        return self._raise(self.base.upper_quantile(probability))

    @cached_property
    @quietly
    def bulk(self) -> tuple[float, float]:
        median, width = self.base.bulk
        middle, above = self._raise(np.array([median, min(median + width / 2, self.base.high)]))
        below = self._raise(np.array(max(median - width / 2, self.base.low)))
        return float(middle), float(np.clip(above - below, 1e-300, 1e300))
