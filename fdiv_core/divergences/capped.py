"""Divergences with a largest value: total variation, Lin's measure and Vincze–Le Cam."""

import math
from decimal import Decimal
from functools import partial

import numpy as np
from scipy.special import xlog1py, xlogy

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.tilt import Slopes, Solution
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Growth, Nodes, Shape


class TotalVariation(Divergence):
    label = "Total variation"
    f_latex = r"\tfrac12 |t - 1|"
    conjugate_latex = r"\max(s, -\tfrac12),\ s \le \tfrac12"
    reverse_name = "tv"
    unit_slope = 0.0
    curvature = math.inf
    slope_at_zero = -0.5
    slope_at_infinity = 0.5
    largest_budget = 1.0
    growth = Growth()

    def f(self, t: Array) -> Array:
        return 0.5 * np.abs(t - 1)

    def f_prime(self, t: Array) -> Array:
        return 0.5 * np.sign(t - 1)

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        return np.maximum(s.u, -0.5), np.where(s.u < -0.5, -1.0, 0.0), np.zeros_like(s.u)

    def plain(self, loss: Loss, lam: Array, c: Array) -> Array:
        return _mean_with_floor(loss, c - 0.5 / lam)

    def exact_valley(self, loss: Loss, lam: Array) -> Array:
        return self.c_limit(loss, lam)

    def exact_optimum(self, loss: Loss, budget: float) -> Solution:
        """Move the lowest `budget` of the mass to h_max."""
        cut = min(loss.quantile(budget), math.nextafter(loss.h_max, -math.inf))
        reach = loss.h_max - cut
        dual = _mean_with_floor(loss, np.array([cut])).item() + budget * reach
        below, at_cut = loss.mass_around(cut)
        taken = min(max(budget - below, 0), at_cut)
        moved = min(below + taken, budget)
        lam = min(1 / reach, 1e308)
        ratio = partial(_step, cut, 1 - taken / at_cut if at_cut else 1.0)
        primal = dual - (budget - moved) * reach
        return Solution(lam, loss.h_max - 0.5 / lam, dual, primal, ratio, moved)


def _step(cut: float, at_cut: float, h: Array) -> Array:
    return np.where(h == cut, at_cut, (h > cut).astype(np.float64))


def _mean_with_floor(loss: Loss, level: Array) -> Array:
    """E max(h, level), measured from the bulk so that a distant level does not cancel."""
    origin = np.maximum(level, loss.centre)
    floor = level - origin

    def mean(nodes: Nodes) -> list[Array]:
        return [nodes.mean(np.maximum(nodes.offset, nodes.per_row(floor)))]

    return np.asarray(origin + loss.expect(mean, Shape(origin, kink=floor))[0])


class Lin(Divergence):
    """Lin's measure with weight θ. Jensen–Shannon is θ = ½."""

    f_latex = (
        r"\theta t \log \theta t - (\theta t + 1 - \theta) \log(\theta t + 1 - \theta)"
        r" - \theta \log \theta"
    )
    conjugate_latex = (
        r"(1 - \theta) \log \frac{1 - \theta}{1 - e^{s/\theta}} + \theta \log \theta,\ s < 0"
    )
    pole_order = 0.0

    def __init__(self, theta: float, label: str | None = None):
        self.theta = theta
        self.label = label or f"Lin θ = {theta:.12g}"
        self.f_latex += rf",\ \theta = {theta:g}"
        self.reverse_name = "js" if theta == 0.5 else f"lin:theta={1 - Decimal(repr(theta))}"
        self.unit_slope = theta * math.log(theta)
        self.curvature = theta * (1 - theta)
        self.largest_budget = -self.unit_slope - (1 - theta) * math.log1p(-theta)

    def f(self, t: Array) -> Array:
        return self.above_tangent(t) + self.unit_slope * (t - 1)

    def above_tangent(self, t: Array) -> Array:
        theta = self.theta
        mixture = theta * (t - 1)
        near_one = xlog1py(t, (1 - theta) * (t - 1) / (1 + mixture))
        first = np.where(t > 0.5, near_one, xlogy(t, t / (1 + mixture)))
        return theta * first - (1 - theta) * np.log1p(mixture)

    def f_prime(self, t: Array) -> Array:
        return -self.theta * np.log1p((1 - self.theta) / (self.theta * t))

    def _room(self, s: Slopes) -> Array:
        """(1 − e^(s/θ)) / (1 − θ), which is 1 at u = 0 and 0 at the pole."""
        return np.expm1(math.log(self.theta) * s.ratio) / (self.theta - 1)

    def _moment(self, s: Slopes, rise: Array) -> Array:
        drop = rise * (self.theta / (self.theta - 1))
        log_room = np.log1p(drop)
        if (near := ~(drop > -0.9)).any():
            np.log(self._room(s), out=log_room, where=near)
            if (lost := s.ratio < 1e-290).any():
                gradient = math.log(math.log(self.theta) / (self.theta - 1))
                log_room = np.where(lost, s.log_ratio + gradient, log_room)
        return (self.theta - 1) * log_room

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        rise, room = np.expm1(s.u / self.theta), self._room(s)
        surplus = np.maximum(rise / ((1 - self.theta) * room), -1)
        return self._moment(s, rise), surplus, (1 + surplus) / (self.curvature * room)

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return nodes.mean(self._moment(s, np.expm1(s.u / self.theta)))

    def _ratio(self, s: Slopes) -> Array:
        return np.exp(s.u / self.theta) / self._room(s)


class VinczeLeCam(Divergence):
    label = "Vincze–Le Cam"
    f_latex = r"\frac{2 - 2t}{t + 1}"
    conjugate_latex = (
        r"\begin{cases} -2 & s \le -4 \\ 2 - s - 4\sqrt{-s} & -4 \le s \le 0 \end{cases}"
    )
    reverse_name = "vincze_le_cam"
    unit_slope = -1.0
    curvature = 1.0
    slope_at_zero = -4.0
    curvature_at_zero = 8.0
    pole_steepness = 0.5
    largest_budget = 2.0

    def f(self, t: Array) -> Array:
        return (2 - 2 * t) / (t + 1)

    def f_prime(self, t: Array) -> Array:
        return -4 / (t + 1) ** 2

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        ratio = np.minimum(s.ratio, 4)
        root = np.sqrt(ratio)
        rise = np.maximum(s.u, -3) / (1 + root)  # 1 − root, without cancellation
        return rise * (2 + rise), 2 * rise / root, (ratio < 4) / (ratio * root)
