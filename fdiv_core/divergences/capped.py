"""Divergences with a largest value: total variation, Lin's measure and Vincze–Le Cam."""

import math
from decimal import Decimal

import numpy as np
from scipy.special import xlog1py, xlogy

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.needs import BoundedLoss
from fdiv_core.losses.nodes import Growth


class TotalVariation(Divergence):
    """f(t) = |t − 1|/2, so that D_f is the share of the mass that ν has moved."""

    label = "Total variation"
    f_latex = r"\tfrac12 |t - 1|"
    conjugate_domain = r",\ s \le \tfrac12"
    reverse_name = "tv"
    unit_slope = 0.0
    curvature = math.inf
    slope_at_zero = -0.5
    slope_at_infinity = 0.5
    largest_budget = 1.0
    need = BoundedLoss()
    growth = Growth()

    def f(self, t: Array) -> Array:
        return 0.5 * np.abs(t - 1)

    def f_prime(self, t: Array) -> Array:
        return 0.5 * np.sign(t - 1)

    def _conjugate(self, s: Array) -> Array:
        return np.maximum(s, -0.5)

    def _conjugate_prime(self, s: Array) -> Array:
        return np.where(s < -0.5, 0.0, 1.0)

    def write_conjugate(self, s: str, minus_s: str) -> list[str]:
        return [rf"\max({s}, -\tfrac12)"]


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
    slope_at_infinity = 0.0
    need = BoundedLoss()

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

    def _conjugate(self, s: Array) -> Array:
        return self.unit_slope - (1 - self.theta) * np.log(self._room(s))

    def _conjugate_prime(self, s: Array) -> Array:
        return np.exp((s - self.unit_slope) / self.theta) / self._room(s)

    def _room(self, s: Array) -> Array:
        return np.abs(np.expm1(s / self.theta)) / (1 - self.theta)


class VinczeLeCam(Divergence):
    """f(t) = (2 − 2t)/(t + 1), which gives the same D_f as (t − 1)²/(t + 1)."""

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
    slope_at_infinity = 0.0
    need = BoundedLoss()
    largest_budget = 2.0

    def f(self, t: Array) -> Array:
        return (2 - 2 * t) / (t + 1)

    def f_prime(self, t: Array) -> Array:
        return -4 / (t + 1) ** 2

    def _conjugate(self, s: Array) -> Array:
        return (np.sqrt(-np.maximum(s, -4)) - 2) ** 2 - 2

    def _conjugate_prime(self, s: Array) -> Array:
        return np.maximum(2 / np.sqrt(np.abs(s)) - 1, 0)
