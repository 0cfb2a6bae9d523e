"""Power means of |h − c| when c is so far from the loss that h − c has lost the digits of h.

They are written in r = (h − c) / (centre − c), whose logarithm keeps every digit of h − centre.
"""

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Growth, Nodes, Shape

_FAR = 1e3


def is_far(loss: Loss, c: Array, power_mean: Array) -> Mask:
    """Where c is far from the loss, and a power mean of |h − c| is close to that distance."""
    distance = np.abs(loss.centre - c)
    return (distance > _FAR * loss.deviation) & (np.abs(power_mean - distance) < distance / _FAR)


def log_ratios(nodes: Nodes, distance: Array) -> Array:
    """log r, and −∞ where r ≤ 0. The nodes are those of `shape_from`; `distance` is centre − c."""
    relative = nodes.offset / nodes.per_row(distance)
    huge = (
        nodes.log_offset - np.log(np.abs(nodes.per_row(distance)))
        if relative.max() == np.inf
        else 0
    )
    return np.where(relative == np.inf, huge, np.log1p(np.maximum(relative, -1)))


def shape_from(loss: Loss, distance: Array, order: float) -> Shape:
    """What quadrature must know of r^order. All of the c lie on one side of the loss."""
    origin = np.full_like(distance, loss.centre)
    if distance[0] > 0:
        return Shape(origin, kink=-distance, growth=Growth(upper=order))
    return Shape(origin, growth=Growth(lower=max(order, 0), pole=True))


def log_power_mean(loss: Loss, order: float, distance: Array) -> Array:
    """log (E r₊^order)^(1/order), which is E log r for order 0."""

    def mean(nodes: Nodes) -> list[Array]:
        logs = log_ratios(nodes, distance)
        return [nodes.mean_expm1(order * logs) if order else nodes.mean(logs)]

    (found,) = loss.expect(mean, shape_from(loss, distance, order))
    return np.log1p(found) / order if order else found
