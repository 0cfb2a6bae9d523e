"""The optimum in a risk analyst's terms."""

import math

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.parameters import Parameter
from fdiv_core.divergences.base import DivergenceLike, as_divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.law import Law
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.nodes import Growth, Shape
from fdiv_core.losses.sample import Sample
from fdiv_core.optimum import Optimum, optimize
from fdiv_core.risk.events import LEVEL
from fdiv_core.risk.survival import law_quantile, upper_quantile
from fdiv_core.solver.roots import RootSearch

CONFIDENCE = Parameter(
    "confidence", "β", "Level of the value at risk and its relatives", 0, 1, share=True
)
_MEAN = Parameter("mean", "m", "A mean to reach")


def entropic_budget(confidence: float) -> float:
    """The KL budget whose optimum is the entropic value at risk: −ln(1 − β)."""
    return -math.log1p(-confidence)


def value_at_risk(loss: LossLike, level: float) -> float:
    """The least x with π(h ≤ x) ≥ level.

    >>> value_at_risk(range(1, 21), 0.95)
    19.0
    """
    loss = as_loss(loss)
    level = LEVEL.check(level)
    if isinstance(loss, Law):
        return law_quantile(loss, level, math.log1p(-level))
    # Rounding must not make 95% of 20 values more than 19.
    slack = min(1e-12 * level, 1e-6 * (1 - level) + math.ulp(level))
    return upper_quantile(loss, math.log1p(-level), math.log1p(slack - level))


@quietly
def conditional_value_at_risk(loss: LossLike, level: float) -> float:
    """The mean of the worst 1 − level of the mass, which may take part of an atom.

    >>> round(conditional_value_at_risk(range(1, 21), 0.9), 9)
    19.5
    """
    loss, level = as_loss(loss), LEVEL.check(level)
    start = value_at_risk(loss, level)
    if start == loss.h_max or loss.mean == math.inf:
        return loss.h_max
    if math.isfinite(start - loss.mean) and start < loss.mean - loss.spread:
        # The excess over so low a start would cancel it, so take the rest away from the mean.
        removed = level * (loss.mean - start) + _shortfall(loss, start)
        return loss.mean + removed / (1 - level)
    value = start + loss.upper_norm(1, np.array([max(start, -1e300)])).item() / (1 - level)
    if not -start < 1e6 * (abs(value) + loss.spread):
        raise ConvergenceError("The lower tail is too heavy for so low a level. Try a higher one.")
    return min(max(value, loss.mean), loss.h_max)


def _shortfall(loss: Loss, level: float) -> float:
    """E (level − h)₊."""
    ending = loss.clip(level) if isinstance(loss, Law) else loss  # so that its integral ends there
    logs = ending.log_expect(
        lambda nodes: np.where(nodes.offset < 0, nodes.log_offset, -np.inf),
        Shape(np.array([level]), growth=Growth(lower=1)),
    )
    return math.exp(logs.item())


@quietly
def budget_for(div: DivergenceLike, loss: LossLike, mean: float) -> float | None:
    """The least budget that lets the mean of the loss reach `mean`, or None if no budget does.

    It is 0 if every positive budget gives +∞.

    >>> round(budget_for("chi2", [1, 2, 3, 10], 5), 9)
    0.08
    """
    div, loss = as_divergence(div), as_loss(loss)
    mean = _MEAN.check(mean)
    if mean <= loss.mean or not div.need.met_by(loss):
        return 0.0
    if mean >= loss.h_max:
        most = div.saturating_budget(loss.log_top_mass)
        return most if mean == loss.h_max and most < math.inf else None
    sketch = loss.sketch() if isinstance(loss, Sample) else loss
    start = None if sketch is loss else budget_for(div, sketch, mean)
    floor = loss.mean if math.isfinite(loss.mean) else mean - loss.spread
    x, rise = math.log(start or min(0.1, div.largest_budget / 4)), mean - floor
    roots = RootSearch(-700, 700, 2.0)
    for _ in range(200):
        best = optimize(div, loss, budget := math.exp(x))
        reached = best.value - floor
        if abs(best.value - mean) <= 1e-11 * min(rise, loss.h_max - mean) or roots.has_narrowed(
            1e-13, 1
        ):
            return budget
        # Newton's step between logarithms: the optimum's slope in the budget is 1/λ*.
        step = math.log(rise / reached) * reached * best.lam / budget if reached > 0 else math.nan
        x = roots.advance(x, best.value < mean, step)
    raise ConvergenceError("The budget for this mean is beyond the range of a float.")


def row_weights(values: Array, weights: Array | None, best: Optimum) -> tuple[Array, Array]:
    """The weight of each row of a sample under π, and under the worst case ν* of `best`."""
    given = np.ones(values.size) if weights is None else weights / weights.max()
    prior = given / given.sum()
    ratio = best.nu.density(values) if best.nu else math.nan
    return prior, np.where(prior > 0, prior * ratio, 0)
