"""Losses with finitely many values."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.common.arrays import Array, as_columns, quietly, require
from fdiv_core.common.errors import InputError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Loss, Tail
from fdiv_core.losses.cache import Cache, cache_for_data, cached
from fdiv_core.losses.nodes import Integrand, Nodes, Shape
from fdiv_core.losses.summary import spread_to_knots, thin_bulk
from fdiv_core.losses.transforms import Transform

# Temporaries of this many floats stay in the processor's cache, and memory stays level.
_BLOCK = 12_288
_PILOT_FROM = 50_000
_SKETCH_FROM = 400


class Sample(Loss):
    """Values with positive weights that sum to 1. `weights=None` means equal weights."""

    tail = Tail()
    is_clipped = False  # if so, its largest value is also that of the law behind it

    def __init__(
        self,
        values: Array,
        weights: Array | None = None,
        label: str | None = None,
        own_cache: Cache | None = None,
    ):
        self.own_cache = own_cache  # shared with its clipped copies and its sketch
        self.values = values
        self.weights = weights
        self.label = label or f"a sample of {values.size:,} value{'s' * (values.size > 1)}"
        self.h_min = float(values.min())
        self.h_max = float(values.max())
        # Without weights of its own, it makes a block of equal ones.
        self.nbytes += values.nbytes + (values[:_BLOCK] if weights is None else weights).nbytes

    def _clipped(self, level: float, label: str) -> Loss:
        clipped = Sample(np.minimum(self.values, level), self.weights, label, self.own_cache)
        clipped.is_clipped = True
        return clipped

    @quietly
    def transform(self, step: Transform) -> Loss:
        made = Sample(
            step.apply(self.values), self.weights, step.describe(self.label), self.own_cache
        )
        if not math.isfinite(made.h_max - made.h_min):
            raise InputError(f"{made.label} must stay below 1.8e308")
        return made

    def move(self, loc: float, scale: float) -> Loss:
        return Sample(loc + scale * self.values, self.weights, self.label, self.own_cache)

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        for start in range(0, self.values.size, _BLOCK):
            values = self.values[start : start + _BLOCK]
            if self.weights is None:
                yield values, self._equal_weights[: values.size]
            else:
                yield values, self.weights[start : start + _BLOCK]

    @cached_property
    def _equal_weights(self) -> Array:
        return np.full(min(self.values.size, _BLOCK), 1 / self.values.size)

    @cached_property
    def mean(self) -> float:
        mean = math.fsum(values @ weights for values, weights in self._blocks())
        return min(max(mean, self.h_min), self.h_max)

    @cached_property
    @quietly
    def _spreads(self) -> tuple[float, float]:
        unit = max(self.h_max - self.h_min, 1e-300)  # keeps squares in range
        absolute = squared = 0.0
        for values, weights in self._blocks():
            distance = np.abs(values - self.mean)
            distance *= 1 / unit
            absolute += float(distance @ weights)
            distance *= distance
            squared += float(distance @ weights)
        return unit * absolute, unit * math.sqrt(squared)

    @property
    def deviation(self) -> float:
        return self._spreads[0]

    @property
    def std(self) -> float:
        return self._spreads[1]

    def _mass(self, compare: np.ufunc, level: float) -> float:
        if self.weights is None:
            count = sum(np.count_nonzero(compare(values, level)) for values, _ in self._blocks())
            return int(count) / self.values.size
        return math.fsum(weights @ compare(values, level) for values, weights in self._blocks())

    def mass_around(self, level: float) -> tuple[float, float]:
        return self._mass(np.less, level), self._mass(np.equal, level)

    @cached_property
    def log_top_mass(self) -> float:
        mass = self._mass(np.equal, self.h_max)
        return math.log(mass) if mass < 0.5 else math.log1p(-self._mass(np.less, self.h_max))

    def quantile(self, probability: float) -> float:
        if self.weights is None:
            rank = min(max(math.ceil(probability * self.values.size), 1), self.values.size) - 1
            return self._ranked(rank)
        values, masses = self.atoms()
        return float(values[np.searchsorted(masses[:-1].cumsum(), probability)])

    def _ranked(self, rank: int) -> float:
        """The value of this rank. A stride brackets it first, to spare a copy of all the data."""
        values, below = self.values, 0
        if values.size >= _PILOT_FROM:
            stride = np.sort(values[:: values.size // 4096])
            near = rank * stride.size // values.size
            low, high = stride[max(near - 150, 0)], stride[min(near + 150, stride.size - 1)]
            between = np.concatenate([x[(x >= low) & (x <= high)] for x, _ in self._blocks()])
            skipped = round(self._mass(np.less, low) * values.size)
            if 0 <= rank - skipped < between.size:
                values, below = between, skipped
        return float(np.partition(values, rank - below)[rank - below])

    def cdf(self, x: Array) -> Array:
        values, up_to_here, _ = tabulate_steps(self)
        return up_to_here[np.searchsorted(values, x, side="right")]

    def survival(self, x: Array) -> Array:
        """π(h > x)."""
        values, _, from_here_up = tabulate_steps(self)
        return from_here_up[np.searchsorted(values, x, side="right")]

    @quietly
    def log_survival(self, x: Array) -> Array:
        return np.log(self.survival(x))

    def atoms(self) -> tuple[Array, Array]:
        if self.weights is None:
            values, counts = np.unique(self.values, return_counts=True)
            return values, counts / self.values.size
        values, positions = np.unique(self.values, return_inverse=True)
        return values, np.bincount(positions, self.weights).astype(np.float64)

    def log_density(self, h: Array) -> Array:
        return np.full_like(h, -np.inf)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        return rng.choice(self.values, count, p=self.weights)

    def sketch(self) -> Loss:
        return self._sketch

    @cached_property
    def _sketch(self) -> Loss:
        if self.values.size < _SKETCH_FROM:
            return self
        ascending = (np.sort(self.values), None) if self.weights is None else self.atoms()
        return Sample(*spread_to_knots(*ascending), self.label, self.own_cache)

    def pilot(self) -> Loss | None:
        if self.values.size < _PILOT_FROM:
            return None
        return Sample(*thin_bulk(self.values, self.weights, self.mean))

    def expect(self, integrand: Integrand, shape: Shape, combine: np.ufunc = np.add) -> Array:
        origin = shape.origin
        step = max(_BLOCK // self.values.size, 1)
        results = []
        for start in range(0, origin.size, step):
            rows = slice(start, start + step)
            parts = [
                integrand(
                    Nodes(
                        rows,
                        values - origin[rows, None],
                        weights,
                        partial(np.subtract, self.h_max, values),
                    )
                )
                for values, weights in self._blocks()
            ]
            results.append(combine.reduce(parts) if len(parts) > 1 else np.array(parts[0]))
        return np.concatenate(results, axis=1) if len(results) > 1 else results[0]


@cached
def tabulate_steps(sample: Sample) -> tuple[Array, Array, Array]:
    """Sort the values, and find the mass below each and from each up. The last entry is for +∞."""
    if sample.weights is None:
        below = np.arange(sample.values.size + 1) / sample.values.size
        return np.sort(sample.values), below, below[::-1]
    order = np.argsort(sample.values)
    # Summed from either end, so that a light atom there keeps its digits.
    below = np.r_[0, sample.weights[order]].cumsum(dtype=np.longdouble)
    above = np.r_[0, sample.weights[order[::-1]]].cumsum(dtype=np.longdouble)[::-1]
    return sample.values[order], (below / below[-1]).astype(float), (above / above[0]).astype(float)


def empirical(values: ArrayLike, weights: ArrayLike | None = None) -> Loss:
    """The loss that takes each of `values`, with equal or given weights.

    Weights are normalised. Masked values, and values of weight zero, are left out. Two pandas
    Series are paired by label.

    >>> empirical([1, 2, 100], weights=[1, 1, 0]).h_max
    2.0
    """
    return sample_of("values", values, weights)


@quietly
def sample_of(name: str, values: ArrayLike, weights: ArrayLike | None = None) -> Sample:
    """`empirical`, for values that an error should call `name`."""
    given = {name: values} if weights is None else {name: values, "weights": weights}
    columns, kept = as_columns(exact=name, **given)
    points = columns[name]
    require(name, points, np.isfinite(points), "finite")
    if weights is None:
        # Either way it is a copy, since the caller may go on to change its array.
        sample = Sample(points.copy() if kept.all() else points[kept])
    else:
        masses = columns["weights"]
        require("weights", masses, np.isfinite(masses) & (masses >= 0), "finite and ≥ 0")
        if not masses.any():
            raise InputError("weights must not all be zero")
        kept = masses > 0
        masses = masses[kept] / masses.max()
        sample = Sample(points[kept], np.maximum(masses / masses.sum(), math.ulp(0.0)))
    if math.isinf(sample.h_max - sample.h_min):
        raise InputError(f"{name} must span less than 1.8e308")
    sample.own_cache = cache_for_data(sample.values.nbytes * (1 if weights is None else 2))
    return sample
