"""The chance π(h > x) that a loss exceeds x, and its inverse, however far out in the tail."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from fdiv_core.common.arrays import Array, as_reals, float_if_scalar, quietly, require
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import cached
from fdiv_core.losses.law import Law
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.nodes import Shape
from fdiv_core.losses.sample import Sample
from fdiv_core.risk.spliced import Spliced

_LARGEST = 1e300  # in a family's own units; further out, the nodes of an integral overflow
_SMALLEST = 1e-307
_RARE = 1e-3  # below this, SciPy's chances and quantiles may have lost their digits


@quietly
def survival(loss: LossLike, x: ArrayLike) -> Any:
    """π(h > x) at each x. It is 0 only from h_max on, even where the true value underflows.

    >>> from fdiv_core import empirical
    >>> survival(empirical([1, 2, 2, 10]), [0, 2, 10])
    array([1.  , 0.25, 0.  ])
    """
    loss = as_loss(loss)
    at = as_reals("x", x)
    require("x", at, ~np.isnan(at), "a number")
    if isinstance(loss, Spliced):
        chance = (1 - loss.share) * survival(loss.body, at) + loss.share * survival(loss.upper, at)
    elif isinstance(loss, Sample):
        values, from_here_up = _steps(loss)
        chance = from_here_up[np.searchsorted(values, at, side="right")]
    else:
        assert isinstance(loss, Law)
        standard = np.minimum((at.ravel() - loss.loc) / loss.scale, _LARGEST)
        chance = np.exp(_log_survival(loss, standard)).reshape(at.shape)
    return float_if_scalar(np.where(at < loss.h_max, np.clip(chance, math.ulp(0.0), 1), 0.0))


@cached
def _steps(sample: Sample) -> tuple[Array, Array]:
    """The values, ascending, and the mass from each one up. A last 0 is the mass above them all."""
    if sample.weights is None:
        return np.sort(sample.values), np.arange(sample.values.size, -1, -1) / sample.values.size
    order = np.argsort(sample.values)
    # Summed from the top, so that a light atom there keeps its digits.
    masses = np.r_[0, sample.weights[order[::-1]]].cumsum(dtype=np.longdouble)[::-1]
    return sample.values[order], (masses / masses[0]).astype(np.float64)


def _log_survival(law: Law, x: Array) -> Array:
    """log π(X > x) for the law's family, before its loc, scale and clip."""
    logs = np.log1p(-law.family.cdf(x))
    rare = ~(logs > math.log(_RARE)) & (x < law.family.high)
    if rare.any():  # SciPy's survival functions underflow, and some lose their digits sooner
        logs[rare] = law.integrate_log_tail(x[rare])
    return logs


@quietly
def upper_quantile(loss: Loss, log_chance: float, log_tied: float) -> float:
    """The least x with log π(h > x) ≤ log_chance.

    `log_tied` is larger by a rounding error. An atom whose chance is within it counts as a tie.
    """
    if isinstance(loss, Spliced):
        if log_tied < (log_share := math.log(loss.share)):
            return upper_quantile(loss.upper, log_chance - log_share, log_tied - log_share)
        in_body = float(np.log1p(max(math.expm1(log_tied) / (1 - loss.share), -1)))
        return upper_quantile(loss.body, in_body, in_body)
    if isinstance(loss, Sample):
        if log_tied > -_RARE:  # a light atom at the bottom is lost in sums from the top
            return loss.quantile(-math.expm1(log_tied))
        values, from_here_up = _steps(loss)
        return float(values[np.count_nonzero(from_here_up[1:] > math.exp(log_tied))])
    assert isinstance(loss, Law)
    x = law_quantile(loss, -math.expm1(log_chance), log_chance)
    x = max(x, loss.loc - loss.scale * _LARGEST)  # −∞ stands for anything below that
    return min(math.nextafter(x, math.inf), loss.h_max)


@quietly
def law_quantile(law: Law, below: float, log_above: float) -> float:
    """The x with π(h ≤ x) = below and log π(h > x) = log_above. Each is exact at its own end.

    Close to either end, and to the centre of a symmetric law, x is searched for, since SciPy's
    quantiles can be far off there: one of Student's t at the level 1e-300 is +∞.
    """
    is_symmetric = law.family.low == -math.inf  # as the catalogue's laws on the whole line are
    if log_above < math.log(_RARE):
        x = _search(law, log_above, is_tail=True, sign=1)
    elif below < _RARE:
        x = _search(law, float(np.log(below)), is_tail=is_symmetric, sign=-1 if is_symmetric else 1)
    elif is_symmetric and 0 < abs(below - 0.5) < _RARE:
        x = _search(law, math.log(abs(below - 0.5)), is_tail=False, sign=1 if below > 0.5 else -1)
    else:
        x = float(law.family.quantile(below))
    return min(law.loc + law.scale * x, law.h_max)


def _log_mass_from_zero(law: Law, x: Array) -> Array:
    """log π(0 ≤ X < x) for the law's family, at one x."""
    if law.family.low >= 0:
        return np.log(law.family.cdf(x))
    return Law(law.family, law.label, ceiling=x.item()).log_expect(
        lambda nodes: np.where((nodes.offset >= 0) & (nodes.depth > 0), 0.0, -np.inf),
        Shape(np.zeros(1)),
    )


def _search(law: Law, log_mass: float, *, is_tail: bool, sign: int) -> float:
    """sign · x, rounded upwards, for the x > 0 with this mass above it, or from 0 up to it."""
    family = law.family
    log_mass_at = _log_survival if is_tail else _log_mass_from_zero

    def shortfall(log_x: float) -> float:
        """Positive if x is too small. In these logarithms, every tail is close to a line."""
        found = min(max(log_mass_at(law, np.exp([log_x])).item(), -_LARGEST), -1e-300)
        return math.log(log_mass / found if is_tail else found / log_mass)

    if is_tail:
        ends = float(family.quantile(1 - 2 * _RARE)), family.high
    else:  # it holds twice the largest mass that is asked for
        ends = max(family.low, 0.0), float(family.quantile(family.cdf(0.0) + 2 * _RARE))
    start, end = np.log(np.clip(ends, _SMALLEST, _LARGEST))
    if shortfall(end) > 0:
        return sign * family.high
    if shortfall(start) <= 0:
        return sign * ends[0]
    log_x = brentq(shortfall, start, end, xtol=1e-14, maxiter=500)
    return sign * math.exp(log_x + sign * (1e-14 + 1e-15 * abs(log_x)))
