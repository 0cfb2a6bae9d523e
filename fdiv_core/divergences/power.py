"""Divergences whose conjugate is a power or a logarithm of r = s / f′(1)."""

import math
from decimal import Decimal

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.needs import PowerMoment
from fdiv_core.divergences.tilt import Points, Slopes, Tilt
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Growth, Nodes

_NAMED_REVERSES = {2.0: "reverse_chi2", 0.5: "hellinger", -1.0: "chi2"}


class Power(Divergence):
    """f(t) = t^p − 1, or 1 − t^p for 0 < p < 1. Its conjugate has the power q = p/(p − 1)."""

    def __init__(self, p: float, label: str | None = None):
        self.p = p
        self.q = q = p / (p - 1)
        self.label = label or f"Power p = {p:.12g}"
        self.sign = -1.0 if 0 < p < 1 else 1.0
        self.unit_slope = self.sign * p
        self.reverse_name = _NAMED_REVERSES.get(p, f"power:p={1 - Decimal(repr(p))}")
        self.pole_steepness = 1 / (1 - p)
        self.curvature = self.sign * p * (p - 1)
        self.f_latex = f"1 - t^{{{p:g}}}" if 0 < p < 1 else f"t^{{{p:g}}} - 1"
        if p > 1:
            self.conjugate_latex = rf"1 + {_factor(p - 1)}(s_+/{p:g})^{{{q:.4g}}}"
            self.slope_at_zero, self.slope_at_infinity = 0.0, math.inf
            self.curvature_at_zero = 2.0 if p == 2 else None
            self.refinable = p <= 2
            self.need = PowerMoment(q, "a finite variance" if p == 2 else "")
            self.growth = Growth(upper=q)
        elif p > 0:
            self.conjugate_latex = rf"-1 + {_factor(1 - p)}(-s/{p:g})^{{{q:.4g}}},\ s < 0"
            self.largest_budget = 1.0
            self.pole_order = q
        else:
            self.conjugate_latex = rf"1 - {_factor(1 - p)}(-s{_over(-p)})^{{{q:.4g}}},\ s \le 0"
            self.growth = Growth(lower=q, pole=True)

    def f(self, t: Array) -> Array:
        return self.sign * np.expm1(self.p * np.log(t))

    def above_tangent(self, t: Array) -> Array:
        return (t - 1) ** 2 if self.p == 2 else super().above_tangent(t)

    def f_prime(self, t: Array) -> Array:
        return self.unit_slope * t ** (self.p - 1)

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        return (
            self.sign * (self.p - 1) * np.expm1(self.q * s.log_ratio),
            np.expm1(s.log_ratio / (self.p - 1)),
            np.exp(self._log_stiffness(s)) / self.curvature,
        )

    def _log_stiffness(self, s: Slopes) -> Array:
        """log r^(q−2), and −∞ where f* is flat."""
        logs = (self.q - 2) * s.log_ratio
        return np.where(s.log_ratio == -np.inf, -np.inf, logs) if self.p >= 2 else logs

    def _ratio(self, s: Slopes) -> Array:
        return np.exp(s.log_ratio / (self.p - 1))

    def _cost_per_mass(self, log_ratio: Array) -> Array:
        return self.sign * np.exp((self.p - 1) * log_ratio) - self.unit_slope

    def saturating_budget(self, log_mass: float) -> float:
        if self.p < 0:
            return math.inf if log_mass else 0.0
        return float(self.sign * np.expm1((1 - self.p) * log_mass))

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return self.sign * (self.p - 1) * nodes.mean_expm1(self.q * s.log_ratio)

    def _moment_and_surplus(self, s: Slopes, nodes: Nodes) -> list[Array]:
        """E r^q − 1 and E r^(q−1) − 1."""
        return [
            nodes.mean_expm1(self.q * s.log_ratio),
            nodes.mean_expm1(s.log_ratio / (self.p - 1)),
        ]

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        top, surplus, bottom = self._expect(
            loss,
            points,
            lambda s, nodes: [
                *self._moment_and_surplus(s, nodes),
                nodes.mean_expm1(self._log_stiffness(s), slack=math.inf),
            ],
        )
        moment = self.sign * (self.p - 1) * top
        cost = self.sign * top - self.unit_slope * surplus
        return self._tilt_from_powers(points, moment, surplus, cost, (bottom, surplus, top))

    def norm_and_entropy(self, loss: Loss, c: Array) -> tuple[Array, Array]:
        """N = (E (h − c)₊^(q−1))^(p−1), and E ((h − c)₊ / N)^q − 1."""
        return self._balanced(loss, c)[1:]

    def _balanced(self, loss: Loss, c: Array) -> tuple[Array, Array, Array]:
        """c + N, N and the entropy, each with all its digits even when c is far from the loss."""
        norm = loss.upper_norm(self.q - 1, c)
        pivot, entropy = c + norm, np.zeros_like(norm)
        if (live := (norm > 1e-300) & (norm < np.inf)).any():
            points = self.points(loss, self.p / norm[live], c[live])
            top, surplus = self._expect(loss, points, self._moment_and_surplus)
            log_mass = np.log1p(surplus)
            entropy[live] = np.maximum(top - np.expm1(self.p * log_mass), 0)
            rest = np.expm1((self.p - 1) * log_mass) - points.lift / self.p
            pivot[live] = points.origin + norm[live] * rest
        return pivot, norm, entropy

    def refined(self, loss: Loss, lam: Array, c: Array) -> Array:
        """Evaluated at the λ that gives mass 1 and then rescaled, since (11) as written cancels."""
        levels, position = np.unique(c, return_inverse=True)
        pivot, norm, entropy = (x[position] for x in self._balanced(loss, levels))
        log_size = self.q * np.log(lam * norm / self.p) + np.log(entropy) - np.log(lam)
        return pivot + (self.p - 1) * np.where(entropy > 0, np.exp(log_size), 0)


def _over(value: float) -> str:
    return "" if value == 1 else f"/{value:g}"


def _factor(value: float) -> str:
    return "" if value == 1 else rf"{value:g}\,"


class ReverseKullbackLeibler(Divergence):
    label = "Reverse KL"
    f_latex = r"-\log t"
    conjugate_latex = r"-1 - \log(-s),\ s < 0"
    reverse_name = "kl"
    unit_slope = -1.0
    curvature = 1.0
    pole_order = 0.0

    def f(self, t: Array) -> Array:
        return -np.log(t)

    def f_prime(self, t: Array) -> Array:
        return -1 / t

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        return -s.log_ratio, np.expm1(-s.log_ratio), np.exp(-2 * s.log_ratio)

    def _ratio(self, s: Slopes) -> Array:
        return 1 / s.ratio

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return -nodes.mean(s.log_ratio)

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        moment, surplus, bottom = self._expect(
            loss,
            points,
            lambda s, nodes: [
                self._mean_moment(s, nodes),
                nodes.mean_expm1(-s.log_ratio),
                nodes.mean_expm1(-2 * s.log_ratio, slack=math.inf),
            ],
        )
        powers = (bottom, surplus, np.zeros_like(moment))
        return self._tilt_from_powers(points, moment, surplus, surplus - moment, powers)


class Exponential(Divergence):
    """Section 5's f(t) = e^t − e."""

    label = "Exponential"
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

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        surplus = np.maximum(s.log_ratio, -1)
        slope = np.exp(1 + surplus)
        return surplus * slope, surplus, (surplus > -1) / slope

    def saturating_budget(self, log_mass: float) -> float:
        if log_mass < -7:
            return math.inf
        return super().saturating_budget(log_mass)

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        surplus = np.maximum(s.log_ratio, -1)
        return math.e * nodes.total(nodes.weighted_exp(surplus) * surplus)

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        def means(s: Slopes, nodes: Nodes) -> list[Array]:
            surplus = np.maximum(s.log_ratio, -1)
            return [
                self._mean_moment(s, nodes),
                nodes.mean(surplus),
                nodes.mean_expm1(surplus),
                nodes.mean_expm1(-surplus, slack=math.inf),
                nodes.mean((surplus == -1).astype(np.float64), slack=math.inf),
            ]

        moment, surplus, up, down, flat = self._expect(loss, points, means)
        powers = (down - math.e * flat, -flat, up - flat / math.e)
        return self._tilt_from_powers(points, moment, surplus, math.e * (up - surplus), powers)
