"""Remark 7: f continued to t < 0 by its Taylor polynomial of degree 2.

That adds (f′(0) − s)₊² / 2f″(0) to f*(s), which removes its kink and can only loosen the bound.
The matching ν may then be negative.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.bounds import bound, check_arguments
from fdiv_core.common.arrays import Array, float_if_scalar, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.tilt import Points, Slopes, Tilt
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.nodes import Growth, Nodes, Shape
from fdiv_core.optimum import optimize_each
from fdiv_core.solver import solve


class Extended(Divergence):
    def __init__(self, div: Divergence):
        if div.curvature_at_zero is None:
            raise InputError(f"div must have finite f′(0) and 0 < f″(0) < ∞; {div.label} does not")
        self._div, self._bend = div, div.curvature_at_zero
        self.label = f"{div.label}, extended"
        self.unit_slope, self.curvature = div.unit_slope, div.typical_curvature
        self.slope_at_infinity, self.pole_steepness = div.slope_at_infinity, div.pole_steepness
        self.need, self.growth, self.pole_order = div.need, div.growth, div.pole_order

    @property
    def typical_slope(self) -> float:
        return self._div.typical_slope

    @quietly
    def f(self, t: Array) -> Array:
        below = np.minimum(t, 0)
        return self._div.f(t - below) + below * (self._div.slope_at_zero + below * self._bend / 2)

    def f_prime(self, t: Array) -> Array:
        return np.where(t > 0, self._div.f_prime(t), self._div.slope_at_zero + t * self._bend)

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        moment, surplus, stiffness = self._div.response(s)
        short = np.maximum(self._div.slope_at_zero - self.unit_slope - s.u, 0) / self._bend
        return (
            moment + self._bend * short**2 / 2,
            surplus - short,
            stiffness + (short > 0) / self._bend,
        )

    def saturating_budget(self, log_mass: float) -> float:
        return math.inf

    def lam_limit(self, loss: Loss) -> float:
        return self._div.lam_limit(loss)

    def shortfall(self, loss: Loss, lam: Array, kink: Array) -> Array:
        """E d^k / f″(0) for k = 0, 1, 2, where d = λ(kink − h)₊."""

        def means(nodes: Nodes) -> list[Array]:
            logs = nodes.log_offset + np.log(nodes.per_row(lam))
            powers = (np.where(nodes.offset < 0, k * logs, -np.inf) for k in range(3))
            return [nodes.total(nodes.weighted_exp(power)) for power in powers]

        shape = Shape(kink, np.zeros_like(kink), flat_below=False, growth=Growth(lower=2))
        return loss.expect(means, shape) / self._bend

    @quietly
    def tilt(self, loss: Loss, points: Points) -> Tilt:
        plain = self._div.tilt(loss, points)
        start = self._div.slope_at_zero - self.unit_slope
        kink = points.origin + (start - points.lift) / points.lam
        mass, first, second = self.shortfall(loss, points.lam, kink)
        arm = points.lam * (kink - loss.h_max) if self.has_wall else start
        centre = np.nan_to_num(plain.centre)
        stiffness = plain.stiffness + mass
        torque = plain.stiffness * centre + arm * mass - first
        inertia = plain.stiffness * centre**2 + np.nan_to_num(plain.spread)
        inertia += arm * (arm * mass - 2 * first) + second
        return Tilt(
            plain.moment + second / 2,
            plain.surplus - first,
            plain.cost - start * first + second / 2,
            stiffness,
            torque / stiffness,
            inertia - torque**2 / stiffness,
            plain.extra_lift,
        )


@quietly
def extended_bound(
    div: Divergence, loss: Loss, budget: ArrayLike, lam: ArrayLike, c: ArrayLike
) -> Any:
    """The plain form under the extension."""
    extended, plain = Extended(div), np.asarray(bound(div, loss, budget, lam, c))
    _, lams, cs = check_arguments(budget, lam, c)
    if not has_moment(2, loss.tail.lower_index):
        return float_if_scalar(np.full_like(plain, np.inf))
    squares = extended.shortfall(loss, lams.ravel(), np.ravel(cs + div.slope_at_zero / lams))[2]
    return float_if_scalar(plain + squares.reshape(lams.shape) / (2 * lams))


@quietly
def extended_optima(div: Divergence, loss: Loss, budgets: Sequence[float]) -> Array:
    """The least of `extended_bound` at each positive budget."""
    extended = Extended(div)
    if not (div.need.met_by(loss) and has_moment(2, loss.tail.lower_index)):
        return np.full(len(budgets), np.inf)
    if loss.h_min == loss.h_max:
        return np.full(len(budgets), loss.h_max)
    return np.array([found.dual for found in solve(extended, loss, budgets)])


def extension_costs(div: Divergence, loss: Loss, budgets: Sequence[float]) -> Array:
    """How far Remark 7's optimum lies above the true one, without the quadrature's noise."""
    values = np.array([best.value for best in optimize_each(div, loss, budgets)])
    costs = extended_optima(div, loss, budgets) - values
    return np.where(costs > 1e-7 * (np.abs(values - loss.centre) + loss.deviation), costs, 0)
