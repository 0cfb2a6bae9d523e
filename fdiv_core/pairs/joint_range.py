"""All the values that two divergences can have at once (Harremoës and Vajda, 2011)."""

import numpy as np
from scipy.spatial import ConvexHull

from fdiv_core.common.arrays import Array, quietly, softplus
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.distance import find_charges
from fdiv_core.losses.cache import cached
from fdiv_core.losses.pair import Logs

# The log odds of the coins. The infinite ones give the rays along which a divergence is +∞.
_LOG_ODDS = np.r_[-np.inf, np.sinh(np.linspace(-7, 7, 241)), np.inf]
_FURTHEST = 1e4  # windows away, a ray is cut off


def _measure_coins(div: Divergence) -> Array:
    """Measure the divergence between each pair of coins."""
    nu, pi = (x.ravel() for x in np.meshgrid(_LOG_ODDS, _LOG_ODDS))
    heads, tails = (Logs(-softplus(side * nu), -softplus(side * pi)) for side in (-1, 1))
    return find_charges(div, heads)[0] + find_charges(div, tails)[0]


@cached
@quietly
def outline_joint_range(across: Divergence, up: Divergence, width: float, height: float) -> Array:
    """Outline the pairs of values that two divergences can take, as rows of x and of y.

    The range is the convex hull of their values on coins. The outline is for a window of this width
    and height, and may run far beyond it.
    """
    window = np.array([[width], [height]])
    points = np.array([_measure_coins(across), _measure_coins(up)]) / window
    # A projective map brings the points at infinity into a triangle, and keeps straight lines.
    near = np.where(np.isinf(points), 1.0, points / (1 + points.sum(axis=0)))
    near = near[:, near.sum(axis=0) <= 1 + 1e-9]  # where both are +∞, the direction is not known
    order = ConvexHull(near.T, qhull_options="QJ").vertices
    corners = near[:, np.append(order, order[0])]
    return window * corners / np.maximum(1 - corners.sum(axis=0), 1 / _FURTHEST)
