"""Small stand-ins for large samples. No reported number comes from them."""

from itertools import pairwise

import numpy as np

from fdiv_core.common.arrays import Array

_KNOTS_PER_RULE = 96
_PILOT_SIZE = 2048


def spread_to_knots(values: Array, masses: Array | None) -> tuple[Array, Array]:
    """Share each of the ascending `values` between the knots on either side, keeping the mean.

    The result dominates the sample in convex order, so its plain bound is never the lower of the
    two. Knots are even in probability, geometric in rank from either end, and even in value.
    """
    last = values.size - 1
    from_end = np.geomspace(1, values.size, _KNOTS_PER_RULE).astype(np.intp) - 1
    even = np.linspace(0, 1, _KNOTS_PER_RULE)
    by_value = np.searchsorted(values, values[0] + even[::2] * (values[-1] - values[0]))
    by_mass = even * last if masses is None else np.searchsorted(masses.cumsum(), even)
    ranks = np.r_[from_end[::3], last - from_end, by_value, by_mass].astype(np.intp)
    knots = np.unique(values[ranks.clip(0, last)])

    starts = np.searchsorted(values, knots)
    blocks = [slice(*ends) for ends in pairwise([*starts, None])]
    shared = np.zeros(knots.size + 1)
    for k, (block, width) in enumerate(zip(blocks, [*np.diff(knots), 1.0], strict=True)):
        above = values[block] - knots[k]
        mass = above.size / values.size if masses is None else masses[block].sum()
        moved = (above.sum() / values.size if masses is None else above @ masses[block]) / width
        shared[k : k + 2] += mass - moved, moved
    return knots[shared[:-1] > 0], shared[:-1][shared[:-1] > 0]


def thin_bulk(values: Array, weights: Array | None, mean: float) -> tuple[Array, Array]:
    """The largest values as they are, and a stride through the rest. Nothing is sorted."""
    stride = values.size // _PILOT_SIZE
    strided = values[::stride]
    rank = strided.size - 1 - max(2 * _PILOT_SIZE // stride, 2)
    threshold = np.partition(strided, rank)[rank]
    top = np.flatnonzero(values > threshold)
    bulk = np.flatnonzero(strided <= threshold) * stride
    if weights is None:
        top_mass, bulk_mass = np.full(top.size, 1 / values.size), np.ones(bulk.size)
    else:
        top_mass, bulk_mass = weights[top], weights[bulk]
    bulk_total = max(1 - top_mass.sum(), 1e-12)
    bulk_mass = bulk_mass / bulk_mass.sum() * bulk_total
    # The stride misses the bulk's mean by a few percent, which would cost the solver a pass.
    drift = (mean - top_mass @ values[top] - bulk_mass @ values[bulk]) / bulk_total
    return np.r_[values[bulk] + drift, values[top]], np.r_[bulk_mass, top_mass]
