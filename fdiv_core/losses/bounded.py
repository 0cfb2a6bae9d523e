"""One of SciPy's continuous distributions with a bounded support, whose ends are measured.

Every bound on such a loss is finite, so no measurement decides that.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.panels import Panels
from fdiv_core.losses.ends import End, Order, Term
from fdiv_core.losses.family import Family, Position

_NEAR = (1e-100, 2.0**-26, 2.0**-13)  # shares of the width; the nearest that has its digits is used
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
        if not given.pdf(np.add.outer(self.corners, [-1e-6 * width, 1e-6 * width])).all():
            raise InputError(f"{label} has a gap in its support. Give its pieces to fd.mixture")

    def _measure_end(self, end: float, inwards: float) -> _NearEnd:
        """Find the power of the distance that the density follows, as near as floats can tell."""
        at_end, beside = self._given.logpdf([end, end + _NEAR[1] * inwards])
        if abs(at_end - beside) < 0.5:
            return _NearEnd(End.of(at_end, -1))
        for share in _NEAR:
            x = end + inwards * share * np.array([1, 4, 16])
            log_distance, logs = np.log(np.abs(x - end)), self._given.logpdf(x)
            index, further = 1 + np.diff(logs) / np.diff(log_distance)
            is_noisy = share == _NEAR[1] and index > 2.5  # as 1 + cos x is near its zero
            if is_noisy or not (abs(index - further) < 0.02 * index and index != 1):
                continue
            if index < 1:  # much mass lies nearer still, and the power must give just that
                mass = self.cdf(x[0]) if inwards > 0 else self.survival(x[0])
                index = np.exp(logs[0] + log_distance[0]) / mass if mass else index
            simple = float(Fraction(index).limit_denominator(100))
            index = simple if abs(simple - index) < 1e-6 * index else float(index)
            constant = logs[0] - (index - 1) * log_distance[0]
            return _NearEnd(End.of(constant, -index), log_distance[0], logs[0])
        return _NearEnd(End((Term(Order(rate=math.inf), -1),)))  # it vanishes faster than a power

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
