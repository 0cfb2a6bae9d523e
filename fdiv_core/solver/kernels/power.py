"""The kernels whose conjugate is a power or a logarithm of r = s / f′(1)."""

import math

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.power import Power
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Nodes
from fdiv_core.solver.kernels.base import Kernel
from fdiv_core.solver.kernels.points import Points, Slopes, Tilt


class PowerKernel(Kernel):
    """For the power divergences, φ = |p − 1| (r^q − 1) up to its sign, and t = r^(q−1)."""

    div: Power

    @property
    def pole_steepness(self) -> float:
        return 1 / (1 - self.div.p)

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
        return (
            self.div.sign * (self.div.p - 1) * np.expm1(self.div.q * s.log_ratio),
            np.expm1(s.log_ratio / (self.div.p - 1)),
            np.exp(self._log_t_prime(s)) / self.div.curvature,
        )

    def _log_t_prime(self, s: Slopes) -> Array:
        """log r^(q−2), and −∞ where f* is flat."""
        logs = (self.div.q - 2) * s.log_ratio
        return np.where(s.log_ratio == -np.inf, -np.inf, logs) if self.div.p >= 2 else logs

    def _ratio(self, s: Slopes) -> Array:
        return np.exp(s.log_ratio / (self.div.p - 1))

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return self.div.sign * (self.div.p - 1) * nodes.mean_expm1(self.div.q * s.log_ratio)

    def _moment_and_surplus(self, s: Slopes, nodes: Nodes) -> list[Array]:
        """E r^q − 1 and E r^(q−1) − 1."""
        return [
            nodes.mean_expm1(self.div.q * s.log_ratio),
            nodes.mean_expm1(s.log_ratio / (self.div.p - 1)),
        ]

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        top, surplus, bottom = self._expect(
            loss,
            points,
            lambda s, nodes: [
                *self._moment_and_surplus(s, nodes),
                nodes.mean_expm1(self._log_t_prime(s), slack=math.inf),
            ],
        )
        moment = self.div.sign * (self.div.p - 1) * top
        cost = self.div.sign * top - self.div.unit_slope * surplus
        return self._tilt_from_powers(points, moment, surplus, cost, (bottom, surplus, top))

    def norm_and_entropy(self, loss: Loss, c: Array) -> tuple[Array, Array]:
        """N = (E (h − c)₊^(q−1))^(p−1), and E ((h − c)₊ / N)^q − 1."""
        return self._balanced(loss, c)[1:]

    def _balanced(self, loss: Loss, c: Array) -> tuple[Array, Array, Array]:
        """c + N, N and the entropy, each with all its digits even when c is far from the loss."""
        norm = loss.upper_norm(self.div.q - 1, c)
        pivot, entropy = c + norm, np.zeros_like(norm)
        if (live := (norm > 1e-300) & (norm < np.inf)).any():
            points = self.points(loss, self.div.p / norm[live], c[live])
            top, surplus = self._expect(loss, points, self._moment_and_surplus)
            log_mass = np.log1p(surplus)
            entropy[live] = np.maximum(top - np.expm1(self.div.p * log_mass), 0)
            rest = np.expm1((self.div.p - 1) * log_mass) - points.intercept / self.div.p
            pivot[live] = points.origin + norm[live] * rest
        return pivot, norm, entropy

    def refined(self, loss: Loss, lam: Array, c: Array) -> Array:
        """Evaluated at the λ that gives mass 1 and then rescaled, since (11) as written cancels."""
        levels, position = np.unique(c, return_inverse=True)
        pivot, norm, entropy = (x[position] for x in self._balanced(loss, levels))
        log_size = self.div.q * np.log(lam * norm / self.div.p) + np.log(entropy) - np.log(lam)
        return pivot + (self.div.p - 1) * np.where(entropy > 0, np.exp(log_size), 0)


class ReverseKullbackLeiblerKernel(Kernel):
    """For reverse KL, φ = −log r and t = 1/r."""

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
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


class ExponentialKernel(Kernel):
    """For f(t) = e^t − e, φ = e r log r and t = 1 + log r, as long as that t is positive."""

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
        surplus = np.maximum(s.log_ratio, -1)
        slope = np.exp(1 + surplus)
        return surplus * slope, surplus, (surplus > -1) / slope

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
