"""A family's chances and quantiles far out in a tail, where SciPy's may have lost their digits."""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.losses.family import Family
from fdiv_core.losses.nodes import Nodes, Shape
from fdiv_core.losses.rule import Rule

LARGEST = 1e300  # in a family's own units; further out, the nodes of an integral overflow
RARE = 1e-3  # below this, SciPy's chances and quantiles may have lost their digits
_SMALLEST = 1e-307


def _integrate_log_mass(family: Family, starts: Array, end: float) -> Array:
    """Integrate log π(start < X < end) for each of the `starts`."""

    def log_mass(nodes: Nodes) -> list[Array]:
        return [nodes.log_mean_exp(np.where(nodes.offset >= 0, 0.0, -np.inf))]

    rule = Rule(family, 0.0, 1.0, end, end, None, 1e-10, "the loss")
    return rule.integrate(log_mass, Shape(starts, kink=np.zeros_like(starts)), 1)[0][0]


@quietly
def find_log_chance_above(family: Family, x: Array) -> Array:
    """Find log π(X > x) at each of a vector of points."""
    logs = np.log1p(-family.cdf(x))
    rare = ~(logs > math.log(RARE)) & (x < family.high)
    if rare.any():
        logs[rare] = _integrate_log_mass(family, x[rare], family.high)
    return logs


@quietly
def find_quantile(family: Family, below: float, log_above: float) -> float:
    """Find the x with π(X ≤ x) = below and log π(X > x) = log_above. Each is exact at its own end.

    Close to either end, and to the centre of a symmetric family, x is searched for and rounded
    upwards. SciPy's quantiles can be far off there: one of Student's t at the level 1e-300 is +∞.
    """
    if log_above < math.log(RARE):
        return _search_tail(family, log_above, rounding=1)
    if below < RARE:
        return -_search_tail(family.mirror, float(np.log(below)), rounding=-1)
    if family.is_symmetric and 0 < abs(below - 0.5) < RARE:
        side = 1 if below > 0.5 else -1
        return side * _search_centre(family, math.log(abs(below - 0.5)), rounding=side)
    return float(family.quantile(below))


def _compare_logs(found: Array, log_mass: float) -> float:
    """Positive if the log of a mass is below `log_mass`. In these logs, tails are nearly lines."""
    return math.log(min(max(found.item(), -LARGEST), -1e-300) / max(log_mass, -LARGEST))


def _search_tail(family: Family, log_mass: float, rounding: int) -> float:
    """Search for the x that has this mass above it."""

    def shortfall(x: float) -> float:
        return -_compare_logs(find_log_chance_above(family, np.array([x])), log_mass)

    return _find_zero(shortfall, float(family.upper_quantile(2 * RARE)), family.high, rounding)


def _search_centre(family: Family, log_mass: float, rounding: int) -> float:
    """Search for the x that has this mass between 0 and it."""

    def shortfall(x: float) -> float:
        return _compare_logs(_integrate_log_mass(family, np.zeros(1), x), log_mass)

    return _find_zero(shortfall, 0.0, float(family.quantile(0.5 + 2 * RARE)), rounding)


def _find_zero(
    shortfall: Callable[[float], float], low: float, high: float, rounding: int
) -> float:
    """Find the zero of a falling function by a search in log |x|, and round it up or down."""
    if low < 0 < high:
        low, high = (0.0, high) if shortfall(0.0) > 0 else (low, 0.0)
    sign = 1 if high > 0 else -1
    start, end = np.log(np.clip(np.abs([low, high]), _SMALLEST, LARGEST))

    def shortfall_at(log_x: float) -> float:
        return shortfall(sign * math.exp(log_x))

    if shortfall_at(end) > 0:
        return high
    if shortfall_at(start) <= 0:
        return low
    log_x = brentq(shortfall_at, start, end, xtol=1e-14, maxiter=500)
    return sign * math.exp(log_x + sign * rounding * (1e-14 + 1e-15 * abs(log_x)))
