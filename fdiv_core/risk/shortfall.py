"""The largest expected shortfall that a budget allows."""

import math

import numpy as np
from scipy.optimize import minimize_scalar

from fdiv_core.common.arrays import quietly
from fdiv_core.common.parameters import BUDGET
from fdiv_core.divergences.base import DivergenceLike, as_divergence
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.optimum import optimize
from fdiv_core.risk.events import LEVEL
from fdiv_core.risk.measures import conditional_value_at_risk, value_at_risk


def _merge_below(sample: Sample, level: float) -> Sample:
    """Move all the values up to `level` onto it, as one. No excess over it can tell."""
    is_above = sample.values > level
    weights = (
        np.full(is_above.size, 1 / is_above.size) if sample.weights is None else sample.weights
    )
    values = np.append(sample.values[is_above], level)
    return Sample(values, np.append(weights[is_above], weights[~is_above].sum()), sample.label)


@quietly
def worst_shortfall(div: DivergenceLike, loss: LossLike, budget: float, level: float) -> float:
    """Find the largest expected shortfall at `level` under any ν with D_f(ν, π) ≤ budget.

    The expected shortfall, or conditional value at risk, is the mean of the worst 1 − level of the
    losses. Its worst case is the least value over t of t + W(t)/(1 − level), where W(t) is the
    worst mean of (h − t)₊. Every t gives an upper bound, so the search can only err upwards.

    >>> round(worst_shortfall("chi2", range(1, 21), 0.01, 0.8), 4)
    18.8905
    """
    div, loss = as_divergence(div), as_loss(loss)
    budget, level = BUDGET.check(budget), LEVEL.check(level)
    nominal = conditional_value_at_risk(loss, level)
    if budget == 0 or nominal == loss.h_max:
        return nominal
    # The best t is the value at risk of the worst ν, which is at least that of π.
    low = middle = value_at_risk(loss, level)
    loss = _merge_below(loss, low) if isinstance(loss, Sample) else loss
    found: dict[float, float] = {}

    def bound_at(t: float) -> float:
        if t not in found:
            found[t] = t + optimize(div, loss.excess(t), budget).value / (1 - level)
        return found[t]

    if bound_at(low) == math.inf:
        return math.inf
    step = (nominal - low) or loss.spread
    while bound_at(high := min(middle + step, loss.h_max)) < bound_at(middle):
        low, middle, step = middle, high, 1.5 * step
    if low < high:
        options = {"xatol": 1e-9}
        minimize_scalar(lambda x: bound_at(low + x * (high - low)), bounds=(0, 1), options=options)
    # On a sample the least value may lie in a corner, at one of the values.
    atoms = loss.atoms()[0]
    after = int(np.searchsorted(atoms, min(found, key=bound_at)))
    for t in atoms[max(after - 1, 0) : after + 1].tolist():
        bound_at(t)
    return min(*found.values(), loss.h_max)
