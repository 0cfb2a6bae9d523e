"""The Kullback–Leibler divergence."""

import math

import numpy as np
from scipy.special import xlogy

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.far_cost import LOG_RATIO_COST, FarCost
from fdiv_core.divergences.needs import ExponentialMoment
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Growth


class KullbackLeibler(Divergence):
    """f(t) = t log t, whose conjugate is f*(s) = e^(s−1)."""

    label = "KL"
    f_latex = r"t \log t"
    unit_slope = 1.0
    curvature = 1.0
    slope_at_infinity = math.inf
    refinable = True
    reverse_name = "reverse_kl"
    need = ExponentialMoment()
    growth = Growth()

    def f(self, t: Array) -> Array:
        return np.asarray(xlogy(t, t))

    def f_prime(self, t: Array) -> Array:
        return 1 + np.log(t)

    def _conjugate(self, s: Array) -> Array:
        return np.exp(s - 1)

    def _conjugate_prime(self, s: Array) -> Array:
        return np.exp(s - 1)

    def write_conjugate(self, s: str, minus_s: str) -> list[str]:
        return [f"e^{{{s}-1}}"]

    def log_cost_per_mass(self, log_ratio: Array) -> Array:
        return np.log(log_ratio - 1)

    def _find_far_cost(self, side: int) -> FarCost:
        return LOG_RATIO_COST if side > 0 else super()._find_far_cost(side)

    def saturating_budget(self, log_mass: float) -> float:
        return -log_mass

    def lam_limit(self, loss: Loss) -> float:
        return loss.tail.rate
