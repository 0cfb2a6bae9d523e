"""The kernels of total variation, Lin's measure and Vincze–Le Cam."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.capped import Lin
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Nodes, Shape
from fdiv_core.solver.kernels.base import Kernel
from fdiv_core.solver.kernels.points import Slopes, Solution


class TotalVariationKernel(Kernel):
    """Here φ = max(u, −½), and the optimum has a closed form."""

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
        return np.maximum(s.u, -0.5), np.where(s.u < -0.5, -1.0, 0.0), np.zeros_like(s.u)

    def plain(self, loss: Loss, lam: Array, c: Array) -> Array:
        return _mean_with_floor(loss, c - 0.5 / lam)

    def exact_valley(self, loss: Loss, lam: Array) -> Array:
        return self.div.c_limit(loss, lam)

    def exact_optima(self, loss: Loss, budgets: Sequence[float]) -> list[Solution]:
        """Move the lowest share of the mass, as large as the budget, to h_max."""
        highest = math.nextafter(loss.h_max, -math.inf)
        cuts = [min(loss.quantile(budget), highest) for budget in budgets]
        means = _mean_with_floor(loss, np.array(cuts)).tolist()
        return [_moved_to_top(loss, *case) for case in zip(budgets, cuts, means, strict=True)]


def _moved_to_top(loss: Loss, budget: float, cut: float, floored_mean: float) -> Solution:
    """The optimum that moves the mass below `cut`, given E max(h, cut)."""
    reach = loss.h_max - cut
    dual = floored_mean + budget * reach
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


class LinKernel(Kernel):
    """Here φ = −(1 − θ) log((1 − e^(s/θ)) / (1 − θ)), which has a pole at s = 0."""

    div: Lin

    def _room(self, s: Slopes) -> Array:
        """(1 − e^(s/θ)) / (1 − θ), which is 1 at u = 0 and 0 at the pole."""
        return np.expm1(math.log(self.div.theta) * s.ratio) / (self.div.theta - 1)

    def _moment(self, s: Slopes, rise: Array) -> Array:
        drop = rise * (self.div.theta / (self.div.theta - 1))
        log_room = np.log1p(drop)
        if (near := ~(drop > -0.9)).any():
            np.log(self._room(s), out=log_room, where=near)
            if (lost := s.ratio < 1e-290).any():
                gradient = math.log(math.log(self.div.theta) / (self.div.theta - 1))
                log_room = np.where(lost, s.log_ratio + gradient, log_room)
        return (self.div.theta - 1) * log_room

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
        rise, room = np.expm1(s.u / self.div.theta), self._room(s)
        surplus = np.maximum(rise / ((1 - self.div.theta) * room), -1)
        return self._moment(s, rise), surplus, (1 + surplus) / (self.div.curvature * room)

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return nodes.mean(self._moment(s, np.expm1(s.u / self.div.theta)))

    def _ratio(self, s: Slopes) -> Array:
        return np.exp(s.u / self.div.theta) / self._room(s)


class VinczeLeCamKernel(Kernel):
    """Here t = 2/√(−s) − 1 for −4 ≤ s ≤ 0, and t = 0 below that."""

    @property
    def pole_steepness(self) -> float:
        return 0.5

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
        ratio = np.minimum(s.ratio, 4)
        root = np.sqrt(ratio)
        rise = np.maximum(s.u, -3) / (1 + root)  # 1 − root, without cancellation
        return rise * (2 + rise), 2 * rise / root, (ratio < 4) / (ratio * root)
