"""The chance π(h > x) that a loss exceeds x, and its inverse, however far out in the tail."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.common.arrays import as_reals, float_if_scalar, quietly, require
from fdiv_core.losses.base import Loss
from fdiv_core.losses.chances import LARGEST, RARE, find_quantile
from fdiv_core.losses.law import Law
from fdiv_core.losses.mixture import Mixture
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.sample import Sample, tabulate_steps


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
    chance = loss.survival(at) if isinstance(loss, Sample) else np.exp(loss.log_survival(at))
    return float_if_scalar(np.where(at < loss.h_max, np.clip(chance, math.ulp(0.0), 1), 0.0))


@quietly
def upper_quantile(loss: Loss, log_chance: float, log_tied: float) -> float:
    """The least x with log π(h > x) ≤ log_chance.

    `log_tied` is larger by a rounding error. An atom whose chance is within it counts as a tie.
    """
    if isinstance(loss, Law):
        x = law_quantile(loss, -math.expm1(log_chance), log_chance)
        x = max(x, loss.loc - loss.scale * LARGEST)  # −∞ stands for anything below that
        return min(math.nextafter(x, math.inf), loss.h_max)
    if isinstance(loss, Mixture):
        return _find_mixed_quantile(loss, log_chance, log_tied)
    assert isinstance(loss, Sample)
    if log_tied > -RARE:  # a light atom at the bottom is lost in sums from the top
        return loss.quantile(-math.expm1(log_tied))
    values, _, from_here_up = tabulate_steps(loss)
    return float(values[np.count_nonzero(from_here_up[1:] > math.exp(log_tied))])


def _find_mixed_quantile(loss: Mixture, log_chance: float, log_tied: float) -> float:
    def search(log_above: float) -> float:
        if log_above > math.log(RARE):
            return loss.quantile(-math.expm1(log_above))
        return loss.find_least(lambda x: loss.log_survival(x) <= log_above)

    tied = search(log_tied)
    return tied if tied in loss.atoms()[0] else search(log_chance)


def law_quantile(law: Law, below: float, log_above: float) -> float:
    """The x with π(h ≤ x) = below and log π(h > x) = log_above. Each is exact at its own end."""
    return law.place(find_quantile(law.family, below, log_above)).item()
