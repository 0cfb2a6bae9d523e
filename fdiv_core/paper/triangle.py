"""Laws on three outcomes. Each is a row of three probabilities, and so a point of a triangle."""

import numpy as np

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.divergences.base import Divergence
from fdiv_core.solver.roots import bisected

_RAYS = 360
_HALVINGS = 55


def _directions(pi: Array, through: Array) -> Array:
    """Rays from π, in order around it. They are evenly spread over a small ball."""
    pair = pi[0] + pi[1]
    first = np.array([1, -1, 0]) * np.sqrt(pi[0] * pi[1] / pair)
    second = np.array([-pi[0] / pair, -pi[1] / pair, 1]) * np.sqrt(pi[2] * pair)
    ratios = np.vstack([through, np.eye(3)]) / pi - 1
    given = np.arctan2(ratios @ second, ratios @ first)
    angles = np.unique(np.r_[np.linspace(-np.pi, np.pi, _RAYS + 1), given])
    return np.outer(np.cos(angles), first) + np.outer(np.sin(angles), second)


@quietly
def ball_edge(div: Divergence, pi: Array, budget: float, through: Array) -> Array:
    """Laws in order around the edge of the ball {ν : D_f(ν, π) ≤ budget}, for a π with no zero.

    The ball is convex and holds π, so each ray from π leaves it once. One ray goes `through` the
    given distribution.
    """
    directions = _directions(pi, through)
    to_the_side = np.where(directions < 0, -pi / directions, np.inf).min(axis=1)

    def is_inside(reach: Array) -> Mask:
        laws = np.maximum(pi + reach[:, None] * directions, 0)
        return div.above_tangent((laws / pi).ravel()).reshape(laws.shape) @ pi < budget

    reach, _ = bisected(is_inside, np.zeros_like(to_the_side), to_the_side, _HALVINGS)
    return np.maximum(pi + reach[:, None] * directions, 0)


@quietly
def equal_mean_line(losses: Array, mean: float) -> Array:
    """The laws with this mean loss lie on a line. These are its points on the triangle's sides."""
    shares = (mean - losses) / (np.roll(losses, -1) - losses)
    corners, met = np.eye(3), (shares >= 0) & (shares <= 1)
    return (corners + shares[:, None] * (np.roll(corners, -1, axis=0) - corners))[met]
