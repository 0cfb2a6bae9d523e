"""The named laws in standard form (loc 0, scale 1).

SciPy gives each one's distribution function and quantiles. The log densities are written here
because quadrature needs them at points such as e^100000, which only a logarithm can hold.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy import special, stats

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Tail

INF = math.inf
_LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)


class Position(Protocol):
    """A point x of the support, in the forms that keep their digits."""

    @property
    def x(self) -> Array: ...

    @property
    def log_x(self) -> Array:
        """log |x|."""

    @property
    def log_room(self) -> Array:
        """The log of the distance from x to the upper end of the support."""


@dataclass(frozen=True)
class Family:
    scipy_law: Any
    shapes: tuple[float, ...]
    log_density: Callable[[Position], Array]
    mean: float
    tail: Tail
    low: float = 0.0
    high: float = INF
    lower_edge: float = 1.0  # π(x < low + d) is at most of order d^lower_edge
    mode_tilted_by: Callable[[Array], Array] | None = None  # roughly, the mode of e^(λx) π(dx)

    def cdf(self, x: Array | float) -> Array:
        return np.asarray(self.scipy_law.cdf(x, *self.shapes))

    def quantile(self, probability: Array | float) -> Array:
        return np.asarray(self.scipy_law.ppf(probability, *self.shapes))

    @cached_property
    @quietly
    def bulk(self) -> tuple[float, float]:
        """The median, and the width of the bulk."""
        low, median, high = self.quantile(np.array([0.25, 0.5, 0.75]))
        # A very skewed law, such as gamma(0.01), has its quartiles far below its mean.
        width = max(high - low, abs(self.mean - median) if self.tail.rate > 0 else 0, 1e-300)
        if not math.isfinite(width):
            raise ConvergenceError("The loss's quartiles overflow. Try less extreme parameters.")
        return float(median), float(width)


def _power_tail(index: float) -> Tail:
    return Tail(index=index, rate=0)


def _softplus(x: Array) -> Array:
    """log(1 + e^x), several times quicker than `np.logaddexp`."""
    return np.asarray(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))))


def pareto(alpha: float) -> Family:
    return Family(
        stats.pareto,
        (alpha,),
        lambda at: math.log(alpha) - (alpha + 1) * at.log_x,
        alpha / (alpha - 1) if alpha > 1 else INF,
        _power_tail(alpha),
        low=1.0,
    )


def gpd(xi: float) -> Family:
    if xi == 0:
        return exponential()

    def log_density(at: Position) -> Array:
        if xi > 0:
            return -(1 + 1 / xi) * _softplus(math.log(xi) + at.log_x)
        log_base = np.where(xi * at.x > -0.5, np.log1p(xi * at.x), math.log(-xi) + at.log_room)
        return -(1 + 1 / xi) * log_base

    tail, high = (_power_tail(1 / xi), INF) if xi > 0 else (Tail(edge=-1 / xi), -1 / xi)
    mean = 1 / (1 - xi) if xi < 1 else INF
    return Family(stats.genpareto, (xi,), log_density, mean, tail, high=high)


def student_t(df: float) -> Family:
    constant = math.log(special.poch(df / 2, 0.5)) - 0.5 * math.log(df * math.pi)
    return Family(
        stats.t,
        (df,),
        lambda at: constant - (df + 1) / 2 * _softplus(2 * at.log_x - math.log(df)),
        0.0 if df > 1 else INF,
        Tail(index=df, rate=0, lower_index=df),
        low=-INF,
    )


def lognormal(sigma: float) -> Family:
    return Family(
        stats.lognorm,
        (sigma,),
        lambda at: -0.5 * (at.log_x / sigma) ** 2 - at.log_x - (math.log(sigma) + _LOG_ROOT_2PI),
        float(np.exp(sigma * sigma / 2)),
        Tail(rate=0),
    )


def weibull(shape: float) -> Family:
    return Family(
        stats.weibull_min,
        (shape,),
        lambda at: math.log(shape) + (shape - 1) * at.log_x - np.exp(shape * at.log_x),
        float(special.gamma(1 + 1 / shape)),
        Tail(rate=0 if shape < 1 else 1 if shape == 1 else INF),
        lower_edge=shape,
        mode_tilted_by=(lambda rate: (rate / shape) ** (1 / (shape - 1))) if shape > 1 else None,
    )


def frechet(alpha: float) -> Family:
    return Family(
        stats.invweibull,
        (alpha,),
        lambda at: math.log(alpha) - (alpha + 1) * at.log_x - np.exp(-alpha * at.log_x),
        float(special.gamma((alpha - 1) / alpha)) if alpha > 1 else INF,
        _power_tail(alpha),
    )


def loglogistic(alpha: float) -> Family:
    return Family(
        stats.fisk,
        (alpha,),
        lambda at: math.log(alpha) + (alpha - 1) * at.log_x - 2 * _softplus(alpha * at.log_x),
        math.pi / alpha / math.sin(math.pi * min(1, alpha - 1) / alpha) if alpha > 1 else INF,
        _power_tail(alpha),
        lower_edge=alpha,
    )


def normal() -> Family:
    return Family(
        stats.norm,
        (),
        lambda at: -0.5 * at.x**2 - _LOG_ROOT_2PI,
        0.0,
        Tail(gaussian_scale=1.0),
        low=-INF,
        mode_tilted_by=lambda rate: rate,
    )


def exponential() -> Family:
    return Family(stats.expon, (), lambda at: -at.x, 1.0, Tail(rate=1))


def gamma(shape: float) -> Family:
    return Family(
        stats.gamma,
        (shape,),
        lambda at: (shape - 1) * at.log_x - at.x - math.lgamma(shape),
        shape,
        Tail(rate=1),
        lower_edge=shape,
        mode_tilted_by=lambda rate: shape / np.maximum(1 - rate, 0),
    )


def uniform() -> Family:
    return Family(stats.uniform, (), lambda at: np.zeros_like(at.x), 0.5, Tail(edge=1), high=1.0)


def beta(a: float, b: float) -> Family:
    constant = float(special.betaln(a, b))
    return Family(
        stats.beta,
        (a, b),
        lambda at: (a - 1) * at.log_x + (b - 1) * at.log_room - constant,
        a / (a + b),
        Tail(edge=b),
        high=1.0,
        lower_edge=a,
    )
