"""The optimum in a risk analyst's terms."""

import math
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.parameters import Parameter
from fdiv_core.common.specs import short_text
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.law import Law
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.sample import Sample, empirical
from fdiv_core.optimum import Optimum, optimize
from fdiv_core.risk.events import LEVEL
from fdiv_core.risk.spliced import Spliced
from fdiv_core.solver.roots import RootSearch

CONFIDENCE = Parameter(
    "confidence", "β", "Level of the value at risk and its relatives", 0, 1, share=True
)
_MEAN = Parameter("mean", "m", "A mean to reach")

_FEW = 5
_DRIVEN_FROM = 0.25


def entropic_budget(confidence: float) -> float:
    """The KL budget whose optimum is the entropic value at risk: −ln(1 − β)."""
    return -math.log1p(-confidence)


def value_at_risk(loss: LossLike, level: float) -> float:
    """The least x with π(h ≤ x) ≥ level.

    >>> value_at_risk(empirical(range(1, 21)), 0.95)
    19.0
    """
    loss = as_loss(loss)
    level = LEVEL.check(level)
    lenient = level * (1 - 1e-12)  # rounding must not make 95% of 20 values more than 19
    is_smooth = isinstance(loss, Law) or (isinstance(loss, Spliced) and lenient > 1 - loss.share)
    return loss.quantile(level if is_smooth else lenient)


def conditional_value_at_risk(loss: LossLike, level: float) -> float:
    """The mean of the worst 1 − level of the mass, which may take part of an atom.

    >>> round(conditional_value_at_risk(empirical(range(1, 21)), 0.9), 9)
    19.5
    """
    start = value_at_risk(loss := as_loss(loss), level)
    excess = loss.upper_norm(1, np.array([start])).item() if start < loss.h_max else 0.0
    return min(start + excess / (1 - LEVEL.check(level)), loss.h_max)


@quietly
def budget_for(div: DivergenceLike, loss: LossLike, mean: float) -> float | None:
    """The least budget that lets the mean of the loss reach `mean`, or None if no budget does.

    It is 0 if every positive budget gives +∞.

    >>> from fdiv_core import divergence
    >>> round(budget_for(divergence("chi2"), empirical([1, 2, 3, 10]), 5), 9)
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


class Drivers(NamedTuple):
    """The few largest values of a sample, and the bound without them."""

    number: int
    value: float
    without: float

    def __str__(self) -> str:
        one, fall = self.number == 1, (short_text(x, 4) for x in (self.value, self.without))
        return (
            f"The largest {'value drives' if one else f'{self.number} values drive'} this answer, "
            f"which falls from {' to '.join(fall)} without {'it' if one else 'them'}. A new sample "
            "could differ as much."
        )


def drivers(div: Divergence, loss: Loss, budget: float, value: float) -> Drivers | None:
    """The few values that make up over a quarter of the bound's height above the mean, if any."""
    if not isinstance(loss, Sample) or loss.values.size < 2 or value <= loss.mean:
        return None
    count = min(max(loss.values.size // 20, 1), _FEW)
    rest = np.ones(loss.values.size, dtype=bool)
    rest[np.argpartition(loss.values, -count)[-count:]] = False
    trimmed = empirical(loss.values[rest], None if loss.weights is None else loss.weights[rest])
    without = optimize(div, trimmed, budget).value
    driven = value - without > _DRIVEN_FROM * (value - loss.mean)
    return Drivers(count, value, without) if driven else None
