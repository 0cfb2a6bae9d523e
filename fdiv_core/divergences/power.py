"""Divergences whose conjugate is a power or a logarithm of r = s / f′(1)."""

import math
from decimal import Decimal

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.far_cost import LOG_RATIO_COST, CostTerm, FarCost
from fdiv_core.divergences.needs import BoundedLoss, Need, PowerMoment
from fdiv_core.losses.nodes import Growth

_NAMED_REVERSES = {2.0: "reverse_chi2", 0.5: "hellinger", -1.0: "chi2"}


def _write_exponent(value: float) -> str:
    """Write an exponent in LaTeX, to four digits. One of 1 is left out."""
    return "" if f"{value:.4g}" == "1" else f"^{{{value:.4g}}}"


class Power(Divergence):
    """f(t) = t^p − 1, or 1 − t^p for 0 < p < 1. Its conjugate has the power q = p/(p − 1)."""

    slope_at_infinity = 0.0  # these two hold for p < 1
    need: Need = BoundedLoss()

    def __init__(self, p: float, label: str | None = None):
        self.p = p
        self.q = q = p / (p - 1)
        self.label = label or f"Power p = {p:.12g}"
        self.sign = -1.0 if 0 < p < 1 else 1.0
        self.unit_slope = self.sign * p
        self.reverse_name = _NAMED_REVERSES.get(p, f"power:p={1 - Decimal(repr(p))}")
        self.curvature = self.sign * p * (p - 1)
        self.f_latex = f"1 - t^{{{p:g}}}" if 0 < p < 1 else f"t^{{{p:g}}} - 1"
        if p > 1:
            self.slope_at_zero, self.slope_at_infinity = 0.0, math.inf
            self.curvature_at_zero = 2.0 if p == 2 else None
            self.refinable = p <= 2
            self.need = PowerMoment(q, "a finite variance" if p == 2 else "")
            self.growth = Growth(upper=q)
        elif p > 0:
            self.conjugate_domain = r",\ s < 0"
            self.largest_budget = 1.0
            self.pole_order = q
        else:
            self.conjugate_domain = r",\ s \le 0"
            self.growth = Growth(lower=q, pole=True)

    def f(self, t: Array) -> Array:
        return self.sign * np.expm1(self.p * np.log(t))

    def above_tangent(self, t: Array) -> Array:
        return (t - 1) ** 2 if self.p == 2 else super().above_tangent(t)

    def f_prime(self, t: Array) -> Array:
        return self.unit_slope * t ** (self.p - 1)

    def _conjugate(self, s: Array) -> Array:
        return self.unit_slope + self.sign * (self.p - 1) * np.expm1(self.q * self._log_ratio(s))

    def _conjugate_prime(self, s: Array) -> Array:
        return np.exp(self._log_ratio(s) / (self.p - 1))

    def write_conjugate(self, s: str, minus_s: str) -> list[str]:
        p, exponent = self.p, _write_exponent(abs(self.q))
        if 0 < p < 1:
            return [f"{(1 - p) * p**-self.q:.4g}/({minus_s}){exponent}", "- 1"]
        factor = "" if p == 2 else rf"{abs(p - 1):g}\,"
        if p > 1:
            return ["1", f"+ {factor}({s}_+/{p:g}){exponent}"]
        divisor = "" if p == -1 else f"/{-p:g}"
        return ["1", f"- {factor}({minus_s}{divisor}){exponent}"]

    def _log_ratio(self, s: Array) -> Array:
        return np.log(np.maximum(s / self.unit_slope, 0))

    def log_cost_per_mass(self, log_ratio: Array) -> Array:
        exponent = (self.p - 1) * log_ratio
        cost = self.sign * (np.expm1(exponent) - (self.p - 1))
        return np.where(cost < np.inf, np.log(cost), exponent)

    def _find_far_cost(self, side: int) -> FarCost:
        p = self.p if side > 0 else 1 - self.p  # the reverse of a power is the power 1 − p
        terms = CostTerm(self.sign, power=p - 1), CostTerm(-self.sign * p)
        return FarCost(terms if p > 1 else terms[::-1])

    def saturating_budget(self, log_mass: float) -> float:
        if self.p < 0:
            return math.inf if log_mass else 0.0
        return float(self.sign * np.expm1((1 - self.p) * log_mass))


class ReverseKullbackLeibler(Divergence):
    """f(t) = −log t, which gives KL with ν and π swapped."""

    label = "Reverse KL"
    f_latex = r"-\log t"
    conjugate_domain = r",\ s < 0"
    reverse_name = "kl"
    unit_slope = -1.0
    curvature = 1.0
    pole_order = 0.0
    slope_at_infinity = 0.0
    need = BoundedLoss()

    def f(self, t: Array) -> Array:
        return -np.log(t)

    def f_prime(self, t: Array) -> Array:
        return -1 / t

    def _conjugate(self, s: Array) -> Array:
        return -1 - np.log(-s)

    def _conjugate_prime(self, s: Array) -> Array:
        return 1 / np.abs(s)

    def write_conjugate(self, s: str, minus_s: str) -> list[str]:
        return ["-1", rf"- \log({minus_s})"]

    def _find_far_cost(self, side: int) -> FarCost:
        return super()._find_far_cost(side) if side > 0 else LOG_RATIO_COST


class Exponential(Divergence):
    """Section 5's f(t) = e^t − e."""

    label = "Exponential divergence"
    f_latex = r"e^t - e"
    conjugate_latex = r"\begin{cases} e - 1 & s \le 1 \\ s \log s - s + e & s > 1 \end{cases}"
    reverse_name = "custom:f=t*exp(1/t) - e*t"
    unit_slope = math.e
    curvature = math.e
    slope_at_zero = 1.0
    curvature_at_zero = 1.0
    slope_at_infinity = math.inf
    need = PowerMoment(1.0, "a finite mean of h log h")
    growth = Growth(upper=1.0, logarithmic=True)

    def f(self, t: Array) -> Array:
        return math.e * np.expm1(t - 1)

    def f_prime(self, t: Array) -> Array:
        return np.exp(t)

    def _conjugate(self, s: Array) -> Array:
        return np.maximum(s, 1) * (self._conjugate_prime(s) - 1) + math.e

    def _conjugate_prime(self, s: Array) -> Array:
        return np.log(np.maximum(s, 1))

    def log_cost_per_mass(self, log_ratio: Array) -> Array:
        return np.exp(log_ratio) - log_ratio

    def _find_far_cost(self, side: int) -> FarCost:
        if side < 0:
            return super()._find_far_cost(side)
        return FarCost((CostTerm(1.0, power=-1, rate=1),))

    def saturating_budget(self, log_mass: float) -> float:
        if log_mass < -7:
            return math.inf
        return super().saturating_budget(log_mass)
