"""How heavy the tail behind a sample looks."""

from dataclasses import dataclass

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Parameter
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import cached
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.sample import Sample
from fdiv_core.losses.transforms import Excess, Transform
from fdiv_core.risk.spliced import Spliced, with_fitted_tail

SHARE = Parameter(
    "share", "u", "Share of the sample that the tail is fitted to", 1e-6, 0.9, True, share=True
)

_POINTS = 240
_FITTED_AT_MOST = 20_000  # distinct values, beyond which neighbours are merged


@cached
def _distinct(loss: Loss) -> tuple[Array, Array]:
    return loss.atoms()


@dataclass(frozen=True, eq=False)
class UpperTail:
    """At some of the distinct values, which crowd towards the largest."""

    values: Array
    share: Array  # π(h > threshold), for each threshold of the Hill estimate
    index: Array
    error: Array  # of `index`: α/√k, for k independent rows above the threshold


def _rows_above(loss: Loss, thresholds: Array, shares: Array) -> Array:
    """How many rows lie above each threshold. With weights w, they count as (Σ w)² / Σ w²."""
    assert isinstance(loss, Sample)
    if loss.weights is None:
        return shares * loss.values.size
    order = np.argsort(-loss.values)
    counts = np.searchsorted(-loss.values[order], -thresholds)
    return shares**2 / (loss.weights[order] ** 2).cumsum()[counts - 1]


@cached
@quietly
def upper_tail(loss: Loss) -> UpperTail:
    """Hill's estimate of a sample's tail index."""
    values, masses = (x[::-1] for x in _distinct(loss))
    survival = masses.cumsum()
    ranks = np.unique(np.geomspace(1, values.size, _POINTS).round().astype(np.intp) - 1)
    # Hill's estimate is 1 over the mean of log(h / threshold) above a positive threshold.
    usable = ranks[(ranks >= 2) & (values[ranks] > 0) & (survival[ranks - 1] <= 0.5)]
    top = slice(usable.max(initial=0))
    share = survival[usable - 1]
    index = 1 / (
        (masses[top] * np.log(values[top])).cumsum()[usable - 1] / share - np.log(values[usable])
    )
    kept = (index > 0) & (index < np.inf)
    error = index / np.sqrt(_rows_above(loss, values[usable], share))
    return UpperTail(values[ranks], share[kept], index[kept], error[kept])


def _merged(values: Array, masses: Array, share: float) -> tuple[Array, Array]:
    """Each run of neighbours at its mean. Runs shorten towards the top."""
    if values.size <= _FITTED_AT_MOST:
        return values, masses
    from_top = values.size - np.geomspace(1, values.size, _FITTED_AT_MOST).astype(np.intp)
    starts = np.unique(np.r_[0, from_top, np.searchsorted(masses.cumsum(), 1 - share)])
    starts = starts[starts < values.size]
    totals = np.add.reduceat(masses, starts)
    return np.add.reduceat(masses * values, starts) / totals, totals


def fitted_tail(loss: LossLike, share: float = 0.1) -> Spliced:
    """The sample, with a generalised Pareto distribution in place of about its top `share`.

    The result is a `Loss`. Its `xi`, `scale`, `threshold` and `share` describe the fit.
    """
    loss = as_loss(loss)
    if not isinstance(loss, Sample):
        raise InputError(f"a tail is fitted to a sample, got {loss.label}")
    return _fitted(loss, SHARE.check(share))


@cached
def _fitted(loss: Loss, share: float) -> Spliced:
    return with_fitted_tail(*_merged(*_distinct(loss), share), share, loss)


@cached
def make_loss(outcome: Loss, step: Transform | None, fitted_share: float | None) -> Loss:
    """Make the loss of an outcome, with a tail that is fitted to a share of it if that is given.

    An excess has the outcome's own tail, which is fitted first, since few rows may exceed the
    level. Any other function makes a new tail, which is fitted afterwards.
    """
    if fitted_share is None:
        return outcome.transform(step) if step else outcome
    if isinstance(step, Excess):
        return fitted_tail(outcome, fitted_share).transform(step)
    return fitted_tail(make_loss(outcome, step, None), fitted_share)
