"""The kernels whose conjugate is a power or a logarithm of r = s / f′(1)."""

import math

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.divergences.power import Power
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Nodes
from fdiv_core.solver.kernels.base import Kernel
from fdiv_core.solver.kernels.far import is_far, log_power_mean, log_ratios, shape_from
from fdiv_core.solver.kernels.points import Points, Slopes, Tilt


class PowerKernel(Kernel):
    """For the power divergences, φ = |p − 1| (r^q − 1) up to its sign, and t = r^(q−1)."""

    div: Power

    @property
    def pole_steepness(self) -> float:
        return 1 / (1 - self.div.p)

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

    def norm_and_log_entropy(self, loss: Loss, c: Array) -> tuple[Array, Array]:
        """N = (E (h − c)₊^(q−1))^(p−1), and the logarithm of the entropy E ((h − c)₊ / N)^q − 1."""
        return self._balanced(loss, c)[1:]

    def _balanced(self, loss: Loss, c: Array) -> tuple[Array, Array, Array]:
        """c + N, N and the log of the entropy, each with all its digits."""
        p, norm = self.div.p, loss.upper_norm(self.div.q - 1, c)
        pivot, log_entropy = c + norm, np.full_like(norm, -np.inf)
        far = is_far(loss, c, norm) & (c < loss.centre)
        if far.any():
            pivot[far], log_entropy[far] = self._from_afar(loss, loss.centre - c[far])
        least = max(1e-300 * min(loss.spread, 1), 1e-307)  # anything less counts as 0
        if (live := (norm > least) & (norm < np.inf) & ~far).any():
            points = self.points(loss, p / norm[live], c[live])
            top, surplus = self._expect(loss, points, self._moment_and_surplus)
            log_mass = np.log1p(surplus)
            log_entropy[live] = np.log(np.maximum(top - np.expm1(p * log_mass), 0))
            rest = np.expm1((p - 1) * log_mass) - points.intercept / p
            pivot[live] = points.origin + norm[live] * rest
        return pivot, norm, log_entropy

    def _from_afar(self, loss: Loss, distance: Array) -> tuple[Array, Array]:
        """c + N and the log of the entropy, which is D_f of t = ((h − c)₊ / N)^(q−1)."""
        p, q = self.div.p, self.div.q
        if 0 < loss.deviation < 1e-290 * distance.max():
            raise ConvergenceError("c is too far from the loss for a float. Try a c nearer to it.")
        log_norm = log_power_mean(loss, q - 1, distance)

        def log_cost(nodes: Nodes) -> Array:
            log_t = (q - 1) * (log_ratios(nodes, distance) - nodes.per_row(log_norm))
            return _log_above_tangent(p, log_t)

        log_entropy = loss.log_expect(log_cost, shape_from(loss, distance, q))
        return loss.centre + distance * np.expm1(log_norm), log_entropy

    def refined(self, loss: Loss, lam: Array, c: Array) -> Array:
        """c + N + (p − 1) (λN/p)^q · entropy / λ, which is (11) without its cancellation."""
        p, q = self.div.p, self.div.q
        levels, position = np.unique(c, return_inverse=True)
        pivot, norm, log_entropy = (x[position] for x in self._balanced(loss, levels))
        log_size = q * np.log(norm / p) + (q - 1) * np.log(lam) + log_entropy
        return pivot + (p - 1) * np.where(log_entropy > -np.inf, np.exp(log_size), 0)


def _log_above_tangent(p: float, log_t: Array) -> Array:
    """log(t^p − 1 − p(t − 1)) for 1 < p ≤ 2, by Taylor's series where t is close to 1."""
    x = np.maximum(log_t, -50)
    series = [np.expm1((k - 1) * math.log(p)) * p / math.factorial(k) for k in range(9, 1, -1)]
    near = 2 * np.log(np.abs(x)) + np.log(np.polyval(series, x))
    beyond = x + np.log(np.expm1((p - 1) * x) + (p - 1) * np.expm1(-x))
    return np.select([np.abs(x) < 0.02, (p - 1) * x < 50], [near, beyond], p * x)


class ReverseKullbackLeiblerKernel(Kernel):
    """For reverse KL, φ = −log r and t = 1/r."""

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
