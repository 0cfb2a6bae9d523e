"""Weighted points on which an integrand is evaluated, for several cases ("rows") at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array
from fdiv_core.common.lazy import cached_property

Rows = NDArray[np.intp] | slice

_SAFE_EXPONENT = 600.0
_LOSES_THE_ONE = 40.0  # from here on, e^x − 1 is e^x to every digit


@dataclass(frozen=True)
class Growth:
    """The powers that an integrand follows at the ends of the support, so that none is cut off."""

    upper: float = 0.0  # of h, as h → +∞
    lower: float = 0.0  # of |h|, as h → −∞
    edge: float = 0.0  # of h_max − h, as h → h_max
    logarithmic: bool = False  # a factor log h comes with the upper power
    pole: bool = False  # it may be singular just above h_max


@dataclass(frozen=True)
class Shape:
    """What quadrature must know about an integrand. Arrays have one entry for each row."""

    origin: Array  # distances are measured from here
    kink: Array | None = None  # it is not smooth at h = origin + kink
    flat_below: bool = True  # and constant below that
    rate: Array | None = None  # it follows e^(rate · h)
    growth: Growth = Growth()
    bends: Sequence[Array] = ()  # further offsets from the origin at which it is not smooth


class Nodes:
    """Values of h with their weights. Arrays broadcast to (rows, nodes); means are by row.

    h is given as distances, because h itself has too few digits near the points that matter.
    `slack` multiplies quadrature's tolerance; it is infinite for a mean that only steers a solver.
    """

    def __init__(self, rows: Rows, offset: Array, weight: Array, depth: Callable[[], Array]):
        self.rows = rows
        self.offset = offset  # h − origin
        self.weight = weight
        self._depth = depth
        self._drop = 0.0  # from the largest loss of a mixture down to that of this part

    def place_in_mixture(self, log_share: float, drop: float) -> None:
        """Make these nodes one part of a mixture, whose largest loss is `drop` above theirs."""
        self.log_weight = self.log_weight + log_share
        self.weight = self.weight * math.exp(log_share)
        self._drop = drop

    @cached_property
    def depth(self) -> Array:
        """h_max − h."""
        return self._depth() + self._drop if self._drop else self._depth()

    @cached_property
    def log_depth(self) -> Array:
        """log(h_max − h)."""
        return np.log(self.depth)

    @cached_property
    def log_offset(self) -> Array:
        """log |h − origin|."""
        return np.log(np.abs(self.offset))

    @cached_property
    def log_weight(self) -> Array:
        """The logarithm of each node's weight."""
        return np.log(self.weight)

    def per_row(self, values: Array) -> Array:
        """One value for each of the caller's rows, as a column for the rows at hand."""
        return values[self.rows, None]

    def mean(self, values: Array, *, slack: float = 1.0) -> Array:
        """E[values], for each row."""
        return values @ self.weight

    def mean_expm1(self, exponent: Array, *, slack: float = 1.0) -> Array:
        """E[e^x − 1]: exact for tiny x, and finite when only a tiny weight tames e^x."""
        if not exponent.max() > _SAFE_EXPONENT:
            return self.mean(np.expm1(exponent), slack=slack)
        small = self.weight * np.expm1(np.minimum(exponent, _LOSES_THE_ONE))
        terms = np.where(exponent > _LOSES_THE_ONE, self.weighted_exp(exponent), small)
        return self.total(terms, slack=slack)

    def weighted_exp(self, exponent: Array) -> Array:
        """weight · e^x, for `total`."""
        return np.exp(self.log_weight + exponent)

    def total(self, terms: Array, *, slack: float = 1.0) -> Array:
        """The sum of terms that already carry their weights."""
        return np.asarray(terms.sum(axis=-1))

    def log_mean_exp(self, exponent: Array) -> Array:
        """log E e^exponent for each row, without overflow."""
        logs = self.log_weight + exponent
        peak = logs.max(axis=-1)
        total = self._total_below_peak(np.exp(logs - peak[:, None]), peak)
        return np.where(np.isfinite(peak), peak + np.log(total), peak)

    def _total_below_peak(self, terms: Array, peak: Array) -> Array:
        return self.total(terms)


Integrand = Callable[[Nodes], Sequence[Array]]
