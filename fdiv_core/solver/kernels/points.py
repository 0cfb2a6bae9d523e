"""A point (λ, c), and the measure f*′(λ(h − c)) dπ that it picks out.

Everything is centred on the slope f′(1), where that density is 1. With u = s − f′(1) and
φ(u) = f*(s) − f′(1), the plain bound is h₁ + (E φ(u) + ρ)/λ, where h₁ = c + f′(1)/λ is the loss at
which u = 0. Unlike c + E f*(s)/λ, this does not cancel as the budget shrinks and c runs off.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.nodes import Nodes


class Points(NamedTuple):
    """u = lam · (h − origin) + intercept, one entry for each point."""

    lam: Array
    origin: Array
    intercept: Array
    clearance: Array  # c − its least value, with all its digits; read only if f′(∞) is finite

    def take(self, rows: Array | slice) -> "Points":
        """The points that `rows` selects."""
        return Points(*(field[rows] for field in self))  # type: ignore[index]


class Tilt(NamedTuple):
    """Means under π at each point, with t = f*′(s)."""

    moment: Array  # E φ(u)
    surplus: Array  # E t − 1
    cost: Array  # E[f(t) − f′(1)(t − 1)], which is D_f when the surplus is 0
    t_prime: Array  # E t′
    centre: Array  # the t′-weighted mean of u, or of λ(h − h_max) if f′(∞) is finite
    spread: Array  # E t′ (u − its weighted mean)²: d cost / d log λ along the valley
    extra_intercept: Array  # the means are those of the point with this much more intercept


class Solution(NamedTuple):
    """An optimum between the budgets 0 and saturation."""

    lam: float
    c: float
    dual: float
    primal: float
    ratio: Callable[[Array], Array]  # dν*/dπ, before the pile
    pile: float  # further mass at h_max
    escapes: bool = False  # no ν reaches the value, which needs ever less mass ever further out


class Slopes:
    """s = λ(h − c) at some nodes, in the forms that keep their digits.

    Where f′(∞) is finite, s and `unit_slope` are measured from it.
    """

    def __init__(self, nodes: Nodes, points: Points, unit_slope: float, pole: bool):
        self.nodes = nodes
        self._points = points
        self._unit_slope = unit_slope
        self._pole = pole
        self.lam = nodes.per_row(points.lam)
        self.u = nodes.offset * self.lam
        self.u += nodes.per_row(points.intercept)

    @cached_property
    def ratio(self) -> Array:
        """s / f′(1), exact near the pole."""
        room = self.nodes.depth + self.nodes.per_row(self._points.clearance)
        room *= self.lam / -self._unit_slope
        return room

    @cached_property
    def log_ratio(self) -> Array:
        """log(s / f′(1)), and −∞ where that ratio is not positive."""
        relative = self.u / self._unit_slope
        logs = np.log1p(np.maximum(relative, -1))
        if relative.max() == np.inf:
            exact = self.nodes.log_offset + np.log(self.lam / abs(self._unit_slope))
            logs = np.where(relative == np.inf, exact, logs)
        if self._pole:
            near = relative < -0.99
            np.log(self.ratio, out=logs, where=near)
            on_edge = self.nodes.per_row(self._points.clearance) == 0
            if on_edge.any():
                exact = self.nodes.log_depth + np.log(self.lam / -self._unit_slope)
                logs = np.where(near & on_edge, exact, logs)
        return logs
