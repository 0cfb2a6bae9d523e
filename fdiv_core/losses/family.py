"""What the core must know about a continuous distribution in standard form (loc 0, scale 1)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Tail
from fdiv_core.losses.ends import LINEAR, LOG, End


class Position(Protocol):
    """A point x of the support, in the forms that keep their digits."""

    @property
    def x(self) -> Array:
        """The point itself."""

    @property
    def log_x(self) -> Array:
        """log |x|."""

    @property
    def log_rise(self) -> Array:
        """The log of the distance from the lower end of the support to x."""

    @property
    def log_room(self) -> Array:
        """The log of the distance from x to the upper end of the support."""


@dataclass(frozen=True)
class _PlainPosition:
    x: Array
    log_x: Array
    log_rise: Array
    log_room: Array


class Family(ABC):
    """A distribution on [low, high], whose `lower` and `upper` ends decide what is finite.

    Its chances and quantiles may lose their digits far out, where chances.py takes over.
    """

    low: float
    high: float
    lower: End
    upper: End
    mean: float | None  # if it has a closed form
    corners: tuple[float, ...] = ()  # the points inside at which its density is not smooth
    gaussian_scale = math.inf  # see `Tail`
    is_symmetric = False  # about 0

    @abstractmethod
    def log_density(self, at: Position) -> Array:
        """The log density, even at points such as e^100000, which only a logarithm can hold."""

    @abstractmethod
    def cdf(self, x: Array | float) -> Array:
        """π(X ≤ x)."""

    @abstractmethod
    def survival(self, x: Array | float) -> Array:
        """π(X > x)."""

    @abstractmethod
    def quantile(self, probability: Array | float) -> Array:
        """The x at which π(X ≤ x) equals `probability`."""

    @abstractmethod
    def upper_quantile(self, probability: Array | float) -> Array:
        """The x at which π(X > x) equals `probability`."""

    def log_density_at(self, x: Array) -> Array:
        """The log density at ordinary points of the support."""
        logs = np.log(np.abs(x)), np.log(x - self.low), np.log(self.high - x)
        return self.log_density(_PlainPosition(x, *logs))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """Make independent draws."""
        return self.quantile(rng.random(count))

    @cached_property
    def mirror(self) -> "Family":
        """The distribution of −X."""
        return self if self.is_symmetric else _Mirrored(self)

    @cached_property
    def tail(self) -> Tail:
        """What the ends say about moments."""
        lower_index = self.lower.index if self.low == -math.inf else math.inf
        if self.high < math.inf:
            return Tail(lower_index=lower_index, edge=self.upper.index)
        return Tail(self.upper.index, self.upper.rate, lower_index, 0.0, self.gaussian_scale)

    def find_tilted_mode(self, rate: Array) -> Array | None:
        """Find roughly the mode of e^(rate · x) π(dx), if it runs off as the rate grows."""
        lead = self.upper.leading
        if self.high < math.inf or not lead or lead.order < LINEAR or lead.order.rate:
            return None
        if (power := lead.order.power) > 1:
            return np.exp((np.log(rate / power) - lead.log_size) / (power - 1))
        shape = self.upper.coefficient_of(LOG)
        return shape / np.maximum(self.tail.rate - rate, 0) if shape > 1 else None

    @cached_property
    @quietly
    def bulk(self) -> tuple[float, float]:
        """The median, and the width of the bulk."""
        low, median, high = self.quantile(np.array([0.25, 0.5, 0.75]))
        width = max(high - low, self._least_width(median), 1e-300)
        if not math.isfinite(width):
            raise ConvergenceError("The loss's quartiles overflow. Try less extreme parameters.")
        return float(median), float(width)

    def _least_width(self, median: float) -> float:
        """A very skewed distribution, such as gamma(0.01), has its quartiles far below its mean."""
        if self.mean is None or not math.isfinite(self.mean) or self.tail.rate == 0:
            return 0.0
        return abs(self.mean - median)


@dataclass(frozen=True, eq=False)
class Named(Family):
    """A family whose chances, quantiles and draws are SciPy's."""

    scipy_law: Any
    shapes: tuple[float, ...]
    formula: Callable[[Position], Array]  # of the log density
    mean: float | None
    lower: End
    upper: End
    low: float = 0.0
    high: float = math.inf
    gaussian_scale: float = math.inf
    corners: tuple[float, ...] = ()
    is_symmetric: bool = False

    def log_density(self, at: Position) -> Array:
        return self.formula(at)

    def cdf(self, x: Array | float) -> Array:
        return np.asarray(self.scipy_law.cdf(x, *self.shapes))

    def survival(self, x: Array | float) -> Array:
        return np.asarray(self.scipy_law.sf(x, *self.shapes))

    def quantile(self, probability: Array | float) -> Array:
        return np.asarray(self.scipy_law.ppf(probability, *self.shapes))

    def upper_quantile(self, probability: Array | float) -> Array:
        return np.asarray(self.scipy_law.isf(probability, *self.shapes))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        return np.asarray(self.scipy_law.rvs(*self.shapes, size=count, random_state=rng))


@dataclass(frozen=True)
class _MirroredPosition:
    of: Position

    @property
    def x(self) -> Array:
        return -self.of.x

    @property
    def log_x(self) -> Array:
        return self.of.log_x

    @property
    def log_rise(self) -> Array:
        return self.of.log_room

    @property
    def log_room(self) -> Array:
        return self.of.log_rise


class _Mirrored(Family):
    def __init__(self, of: Family):
        self.mirror = of
        self.low, self.high = -of.high, -of.low
        self.lower, self.upper = of.upper, of.lower
        self.corners = tuple(-x for x in reversed(of.corners))
        # An infinite mean is left to `Law`, which knows which end causes it.
        self.mean = -of.mean if of.mean is not None and math.isfinite(of.mean) else None

    def log_density(self, at: Position) -> Array:
        return self.mirror.log_density(_MirroredPosition(at))

    def cdf(self, x: Array | float) -> Array:
        return self.mirror.survival(-x)

    def survival(self, x: Array | float) -> Array:
        return self.mirror.cdf(-x)

    def quantile(self, probability: Array | float) -> Array:
        return -self.mirror.upper_quantile(probability)

    def upper_quantile(self, probability: Array | float) -> Array:
        return -self.mirror.quantile(probability)

    @cached_property
    def bulk(self) -> tuple[float, float]:
        median, width = self.mirror.bulk
        return -median, width
