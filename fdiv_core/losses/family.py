"""What the core must know about a continuous law in standard form (loc 0, scale 1)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Tail


class Position(Protocol):
    """A point x of the support, in the forms that keep their digits."""

    @property
    def x(self) -> Array:
        """The point itself."""

    @property
    def log_x(self) -> Array:
        """log |x|."""

    @property
    def log_room(self) -> Array:
        """The log of the distance from x to the upper end of the support."""


@dataclass(frozen=True)
class Family:
    """A law on [low, high]. SciPy gives its distribution function, its quantiles and its draws.

    `log_density` is written by hand, because quadrature needs it at points such as e^100000, which
    only a logarithm can hold. `mean` and `tail` are exact, since finiteness is decided from them.
    """

    scipy_law: Any
    shapes: tuple[float, ...]
    log_density: Callable[[Position], Array]
    mean: float
    tail: Tail
    low: float = 0.0
    high: float = math.inf
    lower_edge: float = 1.0  # π(x < low + d) is at most of order d^lower_edge
    mode_tilted_by: Callable[[Array], Array] | None = None  # roughly, the mode of e^(λx) π(dx)

    def cdf(self, x: Array | float) -> Array:
        """π(X ≤ x)."""
        return np.asarray(self.scipy_law.cdf(x, *self.shapes))

    def quantile(self, probability: Array | float) -> Array:
        """The x at which π(X ≤ x) equals `probability`."""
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
