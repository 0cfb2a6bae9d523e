"""One of SciPy's continuous distributions with a bounded support, whose ends are measured.

Every bound on such a loss is finite, so no measurement decides that.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.panels import Panels
from fdiv_core.losses.ends import End, Order, Term
from fdiv_core.losses.family import Family, Position

_NEAR = 2.0**-26  # of the width. Nearer to an end, x has too few digits for a singular density
_MOST_CORNERS = 200


class _NearEnd(NamedTuple):
    """Within e^log_reach of an end, the density follows the power of the distance in `end`."""

    end: End
    log_reach: float = -math.inf
    log_density: float = 0.0  # at that distance

    def extend(self, logs: Array, log_distance: Array) -> Array:
        """Put the power in the place of the log densities that are too near to the end."""
        beyond = log_distance - self.log_reach
        return np.where(beyond < 0, self.log_density + (self.end.index - 1) * beyond, logs)


class Bounded(Family):
    """It takes a frozen distribution of SciPy's older kind, or one of its newer classes."""

    mean = None

    @quietly
    def __init__(self, given: Any, label: str):
        self._given, self._is_older = given, hasattr(given, "ppf")
        self.low, self.high = map(float, given.support())
        width = self.high - self.low
        self._near_low = self._measure_end(self.low, width)
        self._near_high = self._measure_end(self.high, -width)
        self.lower, self.upper = self._near_low.end, self._near_high.end
        self.corners = _find_corners(given.pdf, self._list_knots(), label)

    def _measure_end(self, end: float, inwards: float) -> _NearEnd:
        if math.isfinite(at_end := float(self._given.logpdf(end))):
            return _NearEnd(End.of(at_end, -1))
        x = end + inwards * _NEAR * np.array([1, 4, 16])
        log_distance, logs = np.log(np.abs(x - end)), self._given.logpdf(x)
        nearer, further = 1 + np.diff(logs) / np.diff(log_distance)
        if not (0 < nearer < 1.01 * further):  # it vanishes faster than any power
            return _NearEnd(End((Term(Order(rate=math.inf), -1),)))
        index = round(float(nearer), 5) or float(nearer)
        constant = logs[0] - (index - 1) * log_distance[0]
        return _NearEnd(End.of(constant, -index), log_distance[0], logs[0])

    def _list_knots(self) -> Array:
        """Cut the support at points that are not round, so that no corner lies on one."""
        shares = np.linspace(1e-4 * math.e, 1 - 1e-4 * math.pi, 17)
        even = self.low + shares * (self.high - self.low)
        return np.union1d(even, np.clip(self.quantile(shares), even[0], even[-1]))

    def log_density(self, at: Position) -> Array:
        logs = np.fmax(self._given.logpdf(np.clip(at.x, self.low, self.high)), -np.inf)  # no NaN
        return self._near_high.extend(self._near_low.extend(logs, at.log_rise), at.log_room)

    def cdf(self, x: Array | float) -> Array:
        return np.asarray(self._given.cdf(x))

    def survival(self, x: Array | float) -> Array:
        return np.asarray((self._given.sf if self._is_older else self._given.ccdf)(x))

    def quantile(self, probability: Array | float) -> Array:
        return np.asarray((self._given.ppf if self._is_older else self._given.icdf)(probability))

    def upper_quantile(self, probability: Array | float) -> Array:
        return np.asarray((self._given.isf if self._is_older else self._given.iccdf)(probability))


def _find_corners(density: Callable[[Array], Array], knots: Array, label: str) -> tuple[float, ...]:
    """Find where a density kinks or jumps: there a panel stays rough, however often it is split."""
    panels = Panels(np.zeros(knots.size - 1, np.intp), knots[:-1], knots[1:])
    peak = 0.0
    rough_ones: list[tuple[float, float]] = []
    for depth in range(14):
        values = density(panels.nodes)
        peak = peak or float(values.max())
        rough = panels.integrate(values)[1] > 1e-11 * peak * (panels.end - panels.start)
        if np.count_nonzero(rough) > _MOST_CORNERS:
            raise InputError(f"{label} has a density with over {_MOST_CORNERS} kinks or jumps")
        if not rough.any():
            break
        if depth >= 4:
            rough_ones += zip(panels.start[rough], panels.end[rough], strict=True)
        panels = panels.split(rough)
    corners: list[float] = []
    for start, end in reversed(rough_ones):  # the narrowest first
        if not any(start <= x <= end for x in corners):
            corners.append(float(start + end) / 2)
    return tuple(sorted(corners))
