"""The kernel of KL. All of it follows from the cumulant function log E e^(λh)."""

import math

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Nodes, Shape
from fdiv_core.solver.kernels.base import Kernel
from fdiv_core.solver.kernels.points import Points, Slopes, Tilt


class KullbackLeiblerKernel(Kernel):
    """With f*(s) = e^(s−1), the best c and both forms have closed forms."""

    def _ratio(self, s: Slopes) -> Array:
        return np.exp(s.u)

    def plain(self, loss: Loss, lam: Array, c: Array) -> Array:
        best = self.refined(loss, lam, c)
        log_mass = lam * (best - c) - 1
        return best + (np.expm1(log_mass) - log_mass) / lam

    def refined(self, loss: Loss, lam: Array, c: Array) -> Array:
        """log E e^(λh) / λ, whatever c is."""
        rates, position = np.unique(lam, return_inverse=True)
        origin, cumulant = _cumulant(loss, rates)
        if (small := np.abs(cumulant) < 0.1).any():
            few = rates[small]
            (surplus,) = loss.expect(
                lambda nodes: [nodes.mean_expm1(nodes.per_row(few) * nodes.offset)],
                Shape(origin[small], rate=few),
            )
            cumulant[small] = np.log1p(surplus)
        return (origin + cumulant / rates)[position]

    def mass(self, loss: Loss, lam: Array, c: Array) -> Array:
        return np.exp(lam * (self.exact_valley(loss, lam) - c))

    def exact_valley(self, loss: Loss, lam: Array) -> Array:
        return self.refined(loss, lam, lam) - 1 / lam

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        """The means on the valley: rescaling e^u to mass 1 is only a change of intercept."""
        means = _exponential_means(loss, points)
        extra = np.zeros_like(points.lam)
        if (lost := ~((means[0] > -0.99) & (means[0] < 1e4))).any():
            far = points.take(lost)
            origin, cumulant = _cumulant(loss, far.lam)
            extra[lost] = far.lam * (far.origin - origin) - cumulant - far.intercept
            means[:, lost] = _exponential_means(
                loss, far._replace(origin=origin, intercept=-cumulant)
            )
        surplus, first, second = means
        log_mass, mean = np.log1p(surplus), first / (1 + surplus)
        zero, cost = np.zeros_like(mean), mean - log_mass
        variance = second / (1 + surplus) - mean * mean
        return Tilt(zero, zero, cost, zero + 1, cost, variance, extra - log_mass)


def _cumulant(loss: Loss, lam: Array) -> tuple[Array, Array]:
    """An origin near the tilted mass, and log E e^(λ(h − origin))."""
    origin = np.full_like(lam, loss.centre)
    if loss.bounded:
        rarity = -loss.log_top_mass if loss.has_top_atom else loss.tail.edge
        origin[lam * (loss.h_max - loss.centre) > 1e3 + 2 * rarity] = loss.h_max
    logs = loss.log_expect(lambda nodes: nodes.per_row(lam) * nodes.offset, Shape(origin, rate=lam))
    return origin, logs


def _exponential_means(loss: Loss, points: Points) -> Array:
    """E[e^u − 1], E[u e^u] and E[u² e^u]."""

    def means(nodes: Nodes) -> list[Array]:
        u = Slopes(nodes, points, 1.0, pole=False).u
        if not -1e150 < u.min() <= u.max() < 300:
            u = np.clip(u, -1e150, 1e150)
            first = nodes.weighted_exp(u) * u
            return [nodes.mean_expm1(u), nodes.total(first), nodes.total(first * u, slack=math.inf)]
        surplus = np.expm1(u)  # one exponential serves all three
        first = surplus * u
        first += u
        mean = nodes.mean(surplus)
        # E[u e^u] alone would be all rounding noise where e^u is close to 0.
        return [mean, nodes.mean(first + surplus) - mean, nodes.mean(first * u, slack=math.inf)]

    return loss.expect(means, Shape(points.origin, rate=points.lam))
