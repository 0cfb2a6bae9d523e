"""The budget that sampling error warrants, and the confidence interval for a mean that it gives."""

import math
from dataclasses import dataclass
from decimal import ROUND_FLOOR

import numpy as np
from scipy import stats

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import CLIP, Parameter
from fdiv_core.common.specs import exact_text, limit_text, short_repr, short_text, significant
from fdiv_core.divergences.base import DivergenceLike, as_divergence
from fdiv_core.losses.cache import cache_for_data
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.optimum import optimize
from fdiv_core.paper.ranking import curvature_budget
from fdiv_core.risk.tail_estimates import fitted_tail

COVERAGE = Parameter("confidence", "γ", "Confidence of the interval for the mean", 0, 1, share=True)
FLOOR = Parameter("floor", "m", "Floor: the loss becomes max(h, m)")

_AT_A_LIMIT = 3  # if so many values tie for the largest, the loss stops there
_STEADY_VARIANCE = 30  # a variance that rests on so many values is not in doubt


@dataclass(frozen=True)
class Interval:
    """The least and the largest mean within `budget` of a sample."""

    low: float
    high: float
    budget: float

    def __repr__(self) -> str:
        return short_repr(self, "low", "high", "budget")


class HeavyTail(InputError):
    """The sample shows no variance. The arguments of `mean_interval` in `remedy` settle that."""

    def __init__(self, cause: str, remedy: dict[str, float]):
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def advise(self, spelling: str) -> str:
        """The message, with each argument in a `spelling` such as "{}={}"."""
        arguments = (spelling.format(name, exact_text(x)) for name, x in self.remedy.items())
        return f"{self.cause} For the mean of the clipped loss, pass {' and '.join(arguments)}."

    def __str__(self) -> str:
        return self.advise("{}={}")


def mean_interval(
    div: DivergenceLike,
    values: LossLike,
    confidence: float = 0.95,
    *,
    clip: float | None = None,
    floor: float | None = None,
) -> Interval:
    """A confidence interval for the mean of the distribution behind n independent values.

    The budget is f″(1) z / 2n, where z is the `confidence`-quantile of χ² with one degree of
    freedom. The coverage tends to `confidence` as n grows, provided that the variance is finite.
    Reverse KL gives the interval of empirical likelihood.

    A sample whose tail shows no variance is refused. With `clip` or `floor`, the interval is for
    the mean of the loss once it is kept below the one and above the other.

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
    high = math.inf if clip is None else CLIP.check(clip)
    low = -math.inf if floor is None else FLOOR.check(floor)
    if low >= high:
        raise InputError(f"floor must be below clip, got {low:g} and {high:g}")
    kept = np.clip(sample.values, low, high)
    # Each has its own cache, so that no shared one keeps the data.
    losses, gains = (Sample(x, own_cache=cache_for_data(x.nbytes)) for x in (kept, -kept))
    losses.is_clipped = sample.is_clipped or high < sample.h_max
    gains.is_clipped = low > sample.h_min
    _check_variance(losses, gains)
    least = 0.0 - optimize(div, gains, budget).value
    return Interval(least, optimize(div, losses, budget).value, budget)


def _check_variance(losses: Sample, gains: Sample) -> None:
    """Raise unless the sample shows a variance that is positive and finite."""
    if losses.h_max - losses.h_min <= 4 * math.ulp(losses.h_max):
        raise InputError(
            f"Every value is {short_text(losses.h_max, 7)}, so the sample cannot show how much "
            "the loss varies. An interval needs values that differ."
        )
    squares = ((losses.values - losses.mean) / losses.std) ** 2
    if squares.sum() ** 2 > _STEADY_VARIANCE * (squares @ squares):
        return
    tails, remedy = [], {}
    for side, sample, name, sign in (("upper", losses, "clip", 1), ("lower", gains, "floor", -1)):
        if index := _find_heavy_index(sample):
            about = limit_text(index, 2, ROUND_FLOOR)
            tails.append(f"its {side} tail has an index of about {about}")
            remedy[name] = sign * _suggest_clip(sample) + 0.0
    if remedy:
        raise HeavyTail(
            f"The sample shows no finite variance: {' and '.join(tails)}, and a variance needs "
            "more than 2. An interval for its mean would be too narrow.",
            remedy,
        )


def _find_heavy_index(sample: Sample) -> float | None:
    """The index of the upper tail, if it is too heavy for a variance."""
    size = sample.values.size
    if sample.is_clipped or np.count_nonzero(sample.values == sample.h_max) >= _AT_A_LIMIT:
        return None
    # The top 10%, and at least 100 values, but none of a tie at the median, such as of zeros.
    upper_half = int(np.count_nonzero(sample.values > sample.quantile(0.5)))
    count = min(max(upper_half // 5, 100), upper_half - 1)
    try:
        fit = fitted_tail(sample, count / size)
    except InputError:  # there are too few distinct values to show a tail
        return None
    # A short tail must also lie three standard errors from an exponential one, whose ξ is 0.
    return 1 / fit.xi if fit.xi >= max(0.5, 3 / math.sqrt(fit.share * size)) else None


def _suggest_clip(sample: Sample) -> float:
    """A round level that 1% to 2% of the distinct values exceed, and at least 5 of them."""
    values = sample.atoms()[0]
    above = max(values.size // 100, 5)
    least, most = values[-2 * above - 1], values[-above - 1]
    rounded = (significant(most, digits, ROUND_FLOOR) for digits in range(1, 18))
    return next(x for x in rounded if x > least)
