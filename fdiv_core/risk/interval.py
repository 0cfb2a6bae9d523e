"""The budget that sampling error warrants, and the confidence interval for a mean that it gives."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Parameter
from fdiv_core.common.specs import short_repr, short_text
from fdiv_core.divergences.base import DivergenceLike, as_divergence
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.optimum import optimize
from fdiv_core.paper.ranking import curvature_budget
from fdiv_core.risk.tail_estimates import fitted_tail

COVERAGE = Parameter("confidence", "γ", "Confidence of the interval for the mean", 0, 1, share=True)


@dataclass(frozen=True)
class Interval:
    """The least and the largest mean within `budget` of a sample."""

    low: float
    high: float
    budget: float

    def __repr__(self) -> str:
        return short_repr(self, "low", "high", "budget")


def mean_interval(div: DivergenceLike, values: LossLike, confidence: float = 0.95) -> Interval:
    """A confidence interval for the mean of the law behind n independent values.

    The budget is f″(1) z / 2n, where z is the `confidence`-quantile of χ² with one degree of
    freedom. The coverage tends to `confidence` as n grows, provided that the variance is finite.
    Reverse KL gives the interval of empirical likelihood.

    >>> from fdiv_core import divergence
    >>> found = mean_interval(divergence("chi2"), [1, 3] * 50)
    >>> round(found.low, 3), round(found.high, 3), round(found.budget, 4)
    (1.804, 2.196, 0.0384)
    """
    div = as_divergence(div)
    z = float(stats.chi2.ppf(COVERAGE.check(confidence), 1))
    sample = as_loss(values, "values")
    if not isinstance(sample, Sample) or (sample.weights is not None and np.ptp(sample.weights)):
        raise InputError("Sampling error is known only for a sample of equally weighted values.")
    if sample.values.size < 2:
        raise InputError("Sampling error needs at least 2 values.")
    try:
        budget = curvature_budget(z / (2 * sample.values.size), div)
    except InputError:
        raise InputError(
            f"Sampling error gives no budget for {div.label}, whose f″(1) is not a positive "
            "number. Try χ² or reverse KL."
        ) from None
    low = 0.0 - optimize(div, Sample(-sample.values), budget).value
    return Interval(low, optimize(div, sample, budget).value, budget)


def why_too_narrow(sample: Loss, share: float = 0.1) -> str:
    """A warning if the tail that is fitted to this top `share` has no variance, and else ""."""
    try:
        index = fitted_tail(sample, share).tail.index
    except InputError:
        return ""
    if has_moment(2, index):
        return ""
    return (
        f"The interval is probably too narrow: the fitted tail has index {short_text(index, 4)}, "
        f"so it has {'no variance' if has_moment(1, index) else 'no mean, and no variance'}."
    )
