"""The least divergence that raises an event's probability from P to Q.

It is P φ(Q/P) + (1 − P) φ((1 − Q)/(1 − P)), where φ is f without its tangent at 1. For a rare
event the first ratio may overflow and the second may round to 1, so both ends need care.
"""

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence

_NEAR_ONE = 1e-3
_LOG_HUGE = 230.0
_ULP = float(np.finfo(np.float64).eps)

# Gauss–Legendre in s, for the points s⁴ of (0, 1). They crowd towards 0, where f′ may have a cusp.
_ROOTS, _MASSES = np.polynomial.legendre.leggauss(12)
_NODES, _WEIGHTS = ((_ROOTS + 1) / 2) ** 4, 2 * _MASSES * ((_ROOTS + 1) / 2) ** 3


class EventCost:
    """That divergence, for one f. Call it under `quietly`, with arrays of one dimension."""

    def __init__(self, div: Divergence):
        self._div = div
        # Within a rounding of 1, φ′ goes on as a power of t − 1: 0 at a corner, 1 if f is smooth.
        near, far = np.abs(self._slope(1 + _ULP * np.array([[-1.0, 1.0], [-2.0, 2.0]])))
        self._power_below, self._power_above = np.fmax(np.fmin(np.log2(far / near), 1), 0)

    def __call__(self, log_ratio: Array, chance: Array, rest: Array, moved: Array) -> Array:
        """The arguments are log(Q/P), Q, 1 − Q and Q − P, each with all its digits."""
        ratio, rest_before = np.exp(log_ratio), rest + moved
        per_mass = self._height(ratio, np.expm1(log_ratio), self._power_above) / ratio
        inside = chance * per_mass
        huge = (log_ratio > _LOG_HUGE) | ~np.isfinite(per_mass)
        if huge.any():
            logs = np.log(chance[huge]) + self._div.log_cost_per_mass(log_ratio[huge])
            inside[huge] = np.exp(logs)
        outside = self._height(rest / rest_before, -moved / rest_before, self._power_below)
        return np.maximum(inside + rest_before * outside, 0)

    def _slope(self, t: Array) -> Array:
        return self._div.f_prime(t) - self._div.unit_slope

    def _height(self, t: Array, step: Array, power: float) -> Array:
        """φ(t), where step = t − 1. Near 1, f is mostly rounding, so its slope is integrated."""
        height = self._div.above_tangent(t)
        near = (np.abs(step) < _NEAR_ONE) & (step != 0)
        if near.any():
            step = step[near]
            wanted = step[:, None] * _NODES
            at = 1 + np.copysign(np.maximum(np.abs(wanted), _ULP), wanted)
            slopes = self._slope(at) * (wanted / (at - 1)) ** power
            # The rule would miss a corner of f close to 1, so it may only mend the rounding.
            size = abs(self._div.unit_slope) + self._div.typical_curvature + np.abs(slopes[:, -1])
            rough, rounding = height[near], 32 * _ULP * size
            height[near] = np.clip(step * (slopes @ _WEIGHTS), rough - rounding, rough + rounding)
        return height
