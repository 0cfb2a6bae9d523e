"""A sample whose largest values are replaced by a generalised Pareto tail fitted to them."""

import math

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss, Part
from fdiv_core.losses.catalogue import gpd
from fdiv_core.losses.law import Law
from fdiv_core.losses.mixture import Mixture
from fdiv_core.losses.sample import Sample
from fdiv_core.solver.roots import find_least

FEWEST_EXCEEDANCES = 10


@quietly
def fit_gpd(excess: Array, weights: Array) -> tuple[float, float]:
    """ξ and the scale of greatest likelihood, with ξ ≥ −1. SciPy's `fit` takes no weights.

    Given θ = ξ / scale, the best ξ is the mean of log(1 + θx), so the search is over θ alone.
    The one other candidate is on the edge: ξ = −1, which is uniform up to the largest excess.
    """
    top, weights = float(excess.max()), weights / weights.sum()
    share = excess / top
    log_share, log_rest = np.log(excess) - math.log(top), np.log1p(-share)

    def fit_at(position: float) -> tuple[float, float]:
        """ξ and log(scale / top), at the θ with log(1 + θ · top) = position."""
        if not position:
            return 0.0, float(np.log(weights @ share))
        if position < 600:
            xi = float(weights @ np.log1p(math.expm1(position) * share))
            return xi, float(np.log(xi / math.expm1(position)))
        xi = float(weights @ np.logaddexp(log_rest, position + log_share))
        return xi, math.log(xi) - position

    def misfit(position: float) -> float:
        """Minus the mean log likelihood, less that of the uniform distribution up to the top."""
        xi, log_scale = fit_at(position)
        return log_scale + xi + 1 if xi >= -1 else 1e100

    # The likelihood only falls once θx is large for the least excess too.
    end = math.asinh(20 - log_share.min())
    position = find_least(misfit, np.sinh(np.linspace(-3.8, end, 60)))
    if misfit(position) >= 0:
        return -1.0, top
    xi, log_scale = fit_at(position)
    return xi, math.exp(log_scale + math.log(top))


class Spliced(Mixture):
    """`body` with probability 1 − share, and above it a generalised Pareto tail with the rest."""

    def __init__(self, body: Sample, share: float, xi: float, scale: float, label: str):
        self.share, self.xi, self.scale, self.threshold = share, xi, scale, body.h_max
        self.upper = Law(gpd(xi), f"Generalised Pareto({xi:.3g})", self.threshold, scale)
        parts = [Part(math.log1p(-share), body), Part(math.log(share), self.upper)]
        super().__init__(parts, f"{label} with a fitted tail")


@quietly
def _find_breaks(values: Array, masses: Array, span: float) -> NDArray[np.intp]:
    """Where each group of these ascending values starts, after the first. A group ties.

    As excesses over the first value, those that are only rounding would make ξ enormous.
    """
    # A difference, such as 100.3 − 100, has the rounding error of its larger terms.
    size = np.abs(values[1:])
    is_apart = np.diff(values) > 1e-7 * np.minimum(size, span) + 4 * np.spacing(size)
    # Around 0, or in float32, only a leap shows it: several excesses lie far below all the rest.
    excess = (values[1:] - values[0])[: 1 - FEWEST_EXCEEDANCES]  # a fit needs those at the top
    are_several = masses[1 : excess.size].cumsum() > 1.5 * masses.min()
    leaps = are_several & (excess[1:] > 1e3 * excess[:-1])
    is_apart[: np.flatnonzero(leaps).max(initial=-1) + 1] = False
    return np.flatnonzero(is_apart) + 1


def with_fitted_tail(values: Array, masses: Array, share: float, sample: Loss) -> Spliced:
    """Fit a tail to about `share` of the mass at the top of a sample, from its `atoms`."""
    last = min(int(np.searchsorted(masses.cumsum(), 1 - share - 1e-12)), values.size - 1)
    breaks = _find_breaks(values[last:], masses[last:], values[-1] - values[0])
    if breaks.size < FEWEST_EXCEEDANCES:
        raise InputError(
            f"a tail fit needs {FEWEST_EXCEEDANCES} distinct values above its threshold, and the "
            f"top {100 * share:.3g}% has {breaks.size}"
        )
    start = last + breaks[0]
    threshold = float(values[start - 1])
    xi, scale = fit_gpd(values[start:] - threshold, masses[start:])
    body = Sample(values[:start], masses[:start] / masses[:start].sum(), own_cache=sample.own_cache)
    return Spliced(body, float(masses[start:].sum()), xi, scale, sample.label)
