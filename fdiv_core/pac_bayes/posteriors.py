"""Theorem 1's ν* with h = −r, for many data sets at once: `risks` has a row for each.

The prior is positive throughout.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp, softmax

from fdiv_core.common.arrays import Array
from fdiv_core.common.deadline import check_time
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.solver.roots import bisected

_LOG_LAM_SPAN = (-7.0, 17.0)  # in units of the risks' range, and of f's curvature


def divergences(div: Divergence, posteriors: Array, prior: Array) -> Array:
    """D_f(ν, π) of each posterior ν from the prior π."""
    terms = prior * div.above_tangent(posteriors / prior)
    # An overflow counts as +∞, which can only raise a certificate.
    return np.where(np.isnan(terms), np.inf, np.maximum(terms, 0)).sum(axis=-1)


def _regrets(risks: Array) -> Array:
    return risks - risks.min(axis=-1, keepdims=True)


def _on_the_best(regrets: Array, prior: Array) -> Array:
    weights = prior * (regrets == 0)
    return weights / weights.sum(axis=-1, keepdims=True)


def gibbs(risks: Array, prior: Array, lam: Array) -> Array:
    """The Gibbs posterior, which is proportional to π e^(−λr)."""
    return np.asarray(softmax(np.log(prior) - lam[..., None] * _regrets(risks), axis=-1))


def power_posterior(q: float, risks: Array, prior: Array, level: float) -> Array:
    """π (c − r)₊^(q−1), where c gives (c − r)₊ the q-norm `level`."""
    regrets, log_prior = _regrets(risks), np.log(prior)
    if not level:
        return _on_the_best(regrets, prior)
    regrets = regrets / level

    def logs(c: Array, order: float) -> Array:
        return log_prior + order * np.log(np.maximum(c[:, None] - regrets, 0))

    low = np.zeros(len(risks))  # of log c
    high = -np.log((prior * (regrets == 0)).sum(axis=-1)) / q
    low, _ = bisected(lambda x: logsumexp(logs(np.exp(x), q), axis=-1) < 0, low, high, 62)
    return np.asarray(softmax(logs(np.exp(low), q - 1), axis=-1))


def tilted(div: Divergence, risks: Array, prior: Array, lam: Array, steps: int) -> Array:
    """π f*′(λ(−r − c)), with the c of mass 1. What it lacks of that goes to the least risk."""
    if isinstance(div, KullbackLeibler):
        return gibbs(risks, prior, lam)
    regrets = _regrets(risks)
    drops, best = lam[..., None] * regrets, _on_the_best(regrets, prior)

    def weights(log_ratio: Array) -> Array:
        """The unknown is the density at the least risk, which lies between 1 and 1/π."""
        slopes = div.f_prime(np.exp(log_ratio))[..., None] - drops
        return prior * div.conjugate_prime(slopes)

    low = np.full(lam.shape, 1e-12)
    high = low - np.log(np.maximum((prior * (regrets == 0)).sum(axis=-1), 1e-100))
    low, _ = bisected(lambda x: weights(x).sum(axis=-1) <= 1, low, high, steps)
    others = np.where(regrets > 0, np.nan_to_num(weights(low), posinf=1), 0)
    others /= np.maximum(others.sum(axis=-1, keepdims=True), 1)
    return others + best * np.maximum(1 - others.sum(axis=-1, keepdims=True), 0)


def searched(
    div: Divergence, risks: Array, prior: Array, value: Callable[[Array, Array], Array]
) -> Array:
    """The ν* whose `value` is least, by grids over log λ that close in on the best point.

    A batch gets coarser grids. Its certificates are as valid, and about 10⁻³ less tight.
    """
    points, rounds, steps = (33, 5, 40) if risks.size <= 4000 else (7, 13, 40)
    if len(risks) > 1:
        points, rounds, steps = 9, 3, 16
    rows = np.arange(len(risks))
    spread = np.ptp(risks, axis=-1, keepdims=True)
    unit = min(div.typical_curvature, 1e100) if div.curvature < np.inf else 1.0
    unit_lam = unit / np.where(spread > 0, spread, 1.0)
    centre, reach = np.full((len(risks), 1), sum(_LOG_LAM_SPAN) / 2), np.ptp(_LOG_LAM_SPAN) / 2
    ends = np.stack(np.broadcast_arrays(prior, _on_the_best(_regrets(risks), prior)), axis=1)
    for _ in range(rounds):
        check_time()
        grid = centre + reach * np.linspace(-1, 1, points)
        candidates = tilted(div, risks[:, None], prior, unit_lam * np.exp(grid), steps)
        candidates = np.concatenate([candidates, ends], axis=1)
        values = value(
            (candidates * risks[:, None]).sum(axis=-1), divergences(div, candidates, prior)
        )
        centre = grid[rows, values[:, :points].argmin(axis=1), None]
        reach *= 2 / (points - 1)
    return candidates[rows, values.argmin(axis=1)]
