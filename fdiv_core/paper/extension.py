"""Remark 7: f continued to t < 0 by its Taylor polynomial of degree 2.

That adds (f′(0) − s)₊² / 2f″(0) to f*(s), which removes its kink and can only loosen the bound.
The matching ν may then be negative.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fdiv_core.bounds import bound, check_arguments
from fdiv_core.common.arrays import Array, float_if_scalar, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import BUDGET
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.nodes import Growth, Nodes, Shape
from fdiv_core.optimum import optimize_each
from fdiv_core.solver import solve
from fdiv_core.solver.kernels import KERNELS, Kernel, kernel_for
from fdiv_core.solver.kernels.points import Points, Tilt


class Extended(Divergence):
    """`div` with f(t) = f(0) + f′(0) t + f″(0) t²/2 for t < 0."""

    def __init__(self, div: Divergence):
        if div.curvature_at_zero is None:
            raise InputError(f"div must have finite f′(0) and 0 < f″(0) < ∞; {div.label} does not")
        self.original, self.bend = div, div.curvature_at_zero
        self.label = f"{div.label}, extended"
        self.unit_slope, self.curvature = div.unit_slope, div.typical_curvature
        self.slope_at_infinity = div.slope_at_infinity
        self.need, self.growth, self.pole_order = div.need, div.growth, div.pole_order

    @quietly
    def f(self, t: Array) -> Array:
        below = np.minimum(t, 0)
        return self.original.f(t - below) + below * (
            self.original.slope_at_zero + below * self.bend / 2
        )

    def f_prime(self, t: Array) -> Array:
        return np.where(
            t > 0, self.original.f_prime(t), self.original.slope_at_zero + t * self.bend
        )

    def below_zero(self, s: Array) -> Array:
        """How far the ratio t = f*′(s) lies below 0: (f′(0) − s)₊ / f″(0)."""
        return np.maximum(self.original.slope_at_zero - s, 0) / self.bend

    def _conjugate(self, s: Array) -> Array:
        return self.original.conjugate(s) + self.bend * self.below_zero(s) ** 2 / 2

    def _conjugate_prime(self, s: Array) -> Array:
        return self.original.conjugate_prime(s) - self.below_zero(s)

    def saturating_budget(self, log_mass: float) -> float:
        return math.inf

    def lam_limit(self, loss: Loss) -> float:
        return self.original.lam_limit(loss)


class _ExtendedKernel(Kernel):
    """The means of the original divergence, plus those of the added parabola."""

    div: Extended

    def __init__(self, div: Extended):
        super().__init__(div)
        self._inner = kernel_for(div.original)

    @property
    def typical_slope(self) -> float:
        return self._inner.typical_slope

    @property
    def pole_steepness(self) -> float:
        return self._inner.pole_steepness

    def shortfall(self, loss: Loss, lam: Array, kink: Array) -> Array:
        """E d^k / f″(0) for k = 0, 1, 2, where d = λ(kink − h)₊."""

        def means(nodes: Nodes) -> list[Array]:
            logs = nodes.log_offset + np.log(nodes.per_row(lam))
            powers = (np.where(nodes.offset < 0, k * logs, -np.inf) for k in range(3))
            return [nodes.total(nodes.weighted_exp(power)) for power in powers]

        shape = Shape(kink, np.zeros_like(kink), flat_below=False, growth=Growth(lower=2))
        return loss.expect(means, shape) / self.div.bend

    @quietly
    def tilt(self, loss: Loss, points: Points) -> Tilt:
        plain = self._inner.tilt(loss, points)
        start = self._inner.div.slope_at_zero - self.div.unit_slope
        kink = points.origin + (start - points.intercept) / points.lam
        mass, first, second = self.shortfall(loss, points.lam, kink)
        distance = points.lam * (kink - loss.h_max) if self.div.has_wall else start
        centre = np.nan_to_num(plain.centre)
        t_prime = plain.t_prime + mass
        first_moment = plain.t_prime * centre + distance * mass - first
        second_moment = plain.t_prime * centre**2 + np.nan_to_num(plain.spread)
        second_moment += distance * (distance * mass - 2 * first) + second
        return Tilt(
            plain.moment + second / 2,
            plain.surplus - first,
            plain.cost - start * first + second / 2,
            t_prime,
            first_moment / t_prime,
            second_moment - first_moment**2 / t_prime,
            plain.extra_intercept,
        )


KERNELS[Extended] = _ExtendedKernel


@quietly
def extended_bound(
    div: DivergenceLike, loss: LossLike, budget: Any, lam: Any = None, c: Any = None
) -> Any:
    """The plain form once f is continued to t < 0, at the point (λ, c) or else at its best.

    >>> round(extended_bound("chi2", [1, 2, 3, 10], 2), 9)  # the mean, plus √(budget · variance)
    9.0
    """
    div, loss = as_divergence(div), as_loss(loss)
    if lam is None and c is None:
        return extended_optima(div, loss, [BUDGET.check(budget)]).item()
    if lam is None or c is None:
        raise InputError("lam and c go together; leave both out for the least bound")
    extended, plain = _ExtendedKernel(Extended(div)), np.asarray(bound(div, loss, budget, lam, c))
    _, lams, cs = check_arguments(budget, lam, c)
    if not has_moment(2, loss.tail.lower_index):
        return float_if_scalar(np.full_like(plain, np.inf))
    squares = extended.shortfall(loss, lams.ravel(), np.ravel(cs + div.slope_at_zero / lams))[2]
    return float_if_scalar(plain + squares.reshape(lams.shape) / (2 * lams))


@quietly
def extended_optima(div: Divergence, loss: Loss, budgets: Sequence[float]) -> Array:
    """The least of `extended_bound` at each budget."""
    extended, given = Extended(div), np.array(budgets, dtype=float)
    if loss.h_min == loss.h_max:
        return np.full(given.size, loss.h_max)
    values = np.where(given == 0, loss.mean, np.inf)
    if div.need.met_by(loss) and has_moment(2, loss.tail.lower_index):
        unknown = (given > 0) & (given < np.inf)
        values[unknown] = [found.dual for found in solve(extended, loss, given[unknown].tolist())]
    return values


def extension_costs(div: Divergence, loss: Loss, budgets: Sequence[float]) -> Array:
    """How far Remark 7's optimum lies above the true one, without the quadrature's noise."""
    values = np.array([best.value for best in optimize_each(div, loss, budgets)])
    costs = extended_optima(div, loss, budgets) - values
    return np.where(costs > 1e-7 * (np.abs(values - loss.centre) + loss.deviation), costs, 0)
