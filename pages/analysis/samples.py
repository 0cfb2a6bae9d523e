"""What the Data page shows of a sample: its tail, and who bears the worst case."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.parameters import Parameter
from fdiv_core.losses.cache import cached
from fdiv_core.reading import Reading
from fdiv_core.risk.spliced import Spliced, with_fitted_tail

TOP = Parameter(
    "top", "top", "Share of the mass that the tail is fitted to", 1e-6, 0.9, closed=True
)
EXAMPLE_NAME = "synthetic_claims.csv"

_POINTS = 240
_FITTED_AT_MOST = 20_000  # distinct values, beyond which neighbours are merged

budget_for = cached(risk.budget_for)
drivers = cached(risk.drivers)


@cache
def example_file() -> bytes:
    """2,000 made-up claims: a lognormal times a Pareto(2.4)."""
    rng = np.random.RandomState(7)  # its stream is frozen, and links name this file
    losses = 900 * rng.lognormal(0, 0.45, 2000) * (1 + rng.pareto(2.4, 2000))
    rows = (f"{rank},{loss:.2f}" for rank, loss in enumerate(losses, 1))
    return "\n".join(["# Synthetic data, from fdiv explorer", "id,loss", *rows, ""]).encode()


@cached
def _atoms(loss: fd.Loss) -> tuple[Array, Array]:
    return loss.atoms()


@cached
def risk_levels(loss: fd.Loss, confidence: float) -> tuple[float, float]:
    return risk.value_at_risk(loss, confidence), risk.conditional_value_at_risk(loss, confidence)


@dataclass(frozen=True, eq=False)
class UpperTail:
    """At some of the distinct values, which crowd towards the largest."""

    values: Array
    survival: Array  # π(h ≥ value)
    share: Array  # π(h > threshold), for each threshold of the Hill estimate
    index: Array
    error: Array  # of `index`, for independent draws


@cached
@quietly
def upper_tail(loss: fd.Loss) -> UpperTail:
    values, masses = (x[::-1] for x in _atoms(loss))
    survival = masses.cumsum()
    ranks = np.unique(np.geomspace(1, values.size, _POINTS).round().astype(np.intp) - 1)
    # Hill's estimate is 1 over the mean of log(h / threshold) above a positive threshold.
    usable = ranks[(ranks >= 2) & (values[ranks] > 0) & (survival[ranks - 1] <= 0.5)]
    top = slice(usable.max(initial=0))
    share = survival[usable - 1]
    index = 1 / (
        (masses[top] * np.log(values[top])).cumsum()[usable - 1] / share - np.log(values[usable])
    )
    effective = share**2 / (masses[top] ** 2).cumsum()[usable - 1]
    kept = (index > 0) & (index < np.inf)
    error = index / np.sqrt(effective)
    return UpperTail(values[ranks], survival[ranks], share[kept], index[kept], error[kept])


def _merged(values: Array, masses: Array, share: float) -> tuple[Array, Array]:
    """Each run of neighbours at its mean. Runs shorten towards the top."""
    if values.size <= _FITTED_AT_MOST:
        return values, masses
    from_top = values.size - np.geomspace(1, values.size, _FITTED_AT_MOST).astype(np.intp)
    starts = np.unique(np.r_[0, from_top, np.searchsorted(masses.cumsum(), 1 - share)])
    starts = starts[starts < values.size]
    totals = np.add.reduceat(masses, starts)
    return np.add.reduceat(masses * values, starts) / totals, totals


@cached
def fitted(loss: fd.Loss, share: float) -> Spliced:
    return with_fitted_tail(*_merged(*_atoms(loss), share), share)


def row_weights(reading: Reading, best: fd.Optimum) -> tuple[Array, Array]:
    """Each row's weight under π, and under the worst case."""
    given = np.ones(reading.values.size) if reading.weights is None else reading.weights
    given = given / given.max()
    prior = given / given.sum()
    ratio = best.nu.density(reading.values) if best.nu else math.nan
    return prior, np.where(prior > 0, prior * ratio, 0)


def heaviest(weights: Array, count: int) -> list[int]:
    """The positions of the largest positive weights, the largest first."""
    top = np.argpartition(weights, -min(count, weights.size))[-count:]
    return [int(k) for k in top[np.lexsort((top, -weights[top]))] if weights[k] > 0]
