"""A loss that is drawn from one of several others, each with its own share."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Loss, Part, Tail, has_moment
from fdiv_core.losses.cache import cache_for_data
from fdiv_core.losses.nodes import Integrand, Nodes, Shape
from fdiv_core.losses.transforms import Transform

_TRIED_AT_ONCE = 256


class Mixture(Loss):
    """Parts whose shares sum to 1. A part that is a mixture itself gives its own parts."""

    def __init__(self, parts: Iterable[Part], label: str):
        self._parts = [
            Part(outer.log_share + inner.log_share, inner.loss)
            for outer in parts
            for inner in outer.loss.parts
        ]
        self.label = label
        self._log_shares = np.array([part.log_share for part in self._parts])
        self._shares = np.exp(self._log_shares)
        self._losses = losses = [part.loss for part in self._parts]
        self.h_min = min(x.h_min for x in losses)
        self.h_max = max(x.h_max for x in losses)
        self.tail = Tail(
            min(x.tail.index for x in losses),
            min(x.tail.rate for x in losses),
            min(x.tail.lower_index for x in losses),
            min(x.tail.edge for x in losses if x.h_max == self.h_max),
        )
        self.nbytes = sum(x.nbytes for x in losses)
        # No sample's cache may keep another sample alive.
        caches = {x.own_cache for x in losses} - {None}
        self.own_cache = (
            cache_for_data(self.nbytes) if len(caches) > 1 else next(iter(caches), None)
        )

    @property
    def parts(self) -> Sequence[Part]:
        return self._parts

    def _change_parts(self, change: Callable[[Loss], Loss], label: str) -> "Mixture":
        return Mixture([Part(x.log_share, change(x.loss)) for x in self._parts], label)

    def _add_logs(self, logs: Sequence[Array]) -> Array:
        """Find the log of Σ share · e^log."""
        return np.logaddexp.reduce(list(map(np.add, self._log_shares, logs)))

    def _clipped(self, level: float, label: str) -> Loss:
        return self._change_parts(lambda part: part.clip(level), label)

    def transform(self, step: Transform) -> Loss:
        return self._change_parts(lambda part: part.transform(step), step.describe(self.label))

    def move(self, loc: float, scale: float) -> Loss:
        return self._change_parts(lambda part: part.move(loc, scale), self.label)

    def sketch(self) -> Loss:
        return self._sketch

    @cached_property
    def _sketch(self) -> Loss:
        return self._change_parts(lambda part: part.sketch(), self.label)

    @cached_property
    def mean(self) -> float:
        means = [x.mean for x in self._losses]
        for infinity in (math.inf, -math.inf):
            if infinity in means:
                return infinity
        return min(max(float(self._shares @ means), self.h_min), self.h_max)

    @cached_property
    def log_top_mass(self) -> float:
        logs = [x.log_top_mass if x.h_max == self.h_max else -math.inf for x in self._losses]
        return min(float(np.logaddexp.reduce(self._log_shares + logs)), 0.0)

    @cached_property
    def deviation(self) -> float:
        if math.isfinite(self.mean):
            return 2 * self.sketch().upper_norm(1, np.array([self.mean])).item()
        centre = self.centre
        return float(self._shares @ [x.deviation + abs(x.centre - centre) for x in self._losses])

    @cached_property
    def std(self) -> float:
        if not has_moment(2, min(self.tail.index, self.tail.lower_index)):
            return math.inf
        spreads = [math.hypot(x.std, x.mean - self.mean) for x in self._losses]
        return math.hypot(*np.exp(self._log_shares / 2) * spreads)

    def quantile(self, probability: float) -> float:
        if probability >= 1:
            return self.h_max
        ordered = sorted(self._parts, key=lambda part: (part.loss.h_min, part.loss.h_max))
        if any(a.loss.h_max > b.loss.h_min for a, b in pairwise(ordered)):
            return self.find_least(lambda x: self.cdf(x) >= probability)
        for log_share, loss in ordered:  # no two overlap, so it is the quantile of one of them
            if probability <= (share := math.exp(log_share)):
                return loss.quantile(probability / share) if share else loss.h_min
            probability -= share
        return self.h_max

    @quietly
    def find_least(self, holds: Callable[[Array], Mask]) -> float:
        """Find the least x from which on something holds, as it must at the largest loss.

        The search runs over the floats in their order, so it is exact at atoms and across gaps.
        """
        low, high = _rank_of(self.h_min) - 1, _rank_of(self.h_max)
        while high - low > 1:
            ranks = range(low, high, -((low - high) // _TRIED_AT_ONCE))[1:]
            failed = int(np.argmax(np.append(holds(_floats_of(ranks)), True)))
            low, high = [low, *ranks, high][failed : failed + 2]
        return _floats_of([high]).item()

    def cdf(self, x: Array) -> Array:
        return self._shares @ [loss.cdf(x) for loss in self._losses]

    def log_survival(self, x: Array) -> Array:
        return self._add_logs([loss.log_survival(x) for loss in self._losses])

    def atoms(self) -> tuple[Array, Array]:
        found = [loss.atoms() for loss in self._losses]
        values, positions = np.unique(np.concatenate([x[0] for x in found]), return_inverse=True)
        masses = np.concatenate(
            [x[1] * share for x, share in zip(found, self._shares, strict=True)]
        )
        return values, np.bincount(positions, masses).astype(np.float64)

    def mass_around(self, level: float) -> tuple[float, float]:
        below, at = self._shares @ [loss.mass_around(level) for loss in self._losses]
        return float(below), float(at)

    def log_density(self, h: Array) -> Array:
        return self._add_logs([loss.log_density(h) for loss in self._losses])

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        counts = rng.multinomial(count, self._shares / self._shares.sum())
        draws = [loss.draw(int(n), rng) for loss, n in zip(self._losses, counts, strict=True)]
        return rng.permutation(np.concatenate(draws))

    @quietly
    def expect(self, integrand: Integrand, shape: Shape, combine: np.ufunc = np.add) -> Array:
        means = []
        for log_share, loss in self._parts:
            drop = self.h_max - loss.h_max if loss.h_max < self.h_max else 0.0
            # A singularity at the largest loss is out of the reach of a part that ends below it.
            own = replace(shape, growth=replace(shape.growth, edge=0.0)) if drop else shape
            means.append(loss.expect(partial(_weigh, integrand, log_share, drop), own, combine))
        return combine.reduce(means)


def _weigh(integrand: Integrand, log_share: float, drop: float, nodes: Nodes) -> Sequence[Array]:
    nodes.place_in_mixture(log_share, drop)
    return integrand(nodes)


def _rank_of(x: float) -> int:
    """Count the floats from 0 to x, with the sign of x."""
    count = int(np.float64(abs(x)).view(np.int64))
    return -count if x < 0 else count


def _floats_of(ranks: Sequence[int]) -> Array:
    signed = np.array(ranks, dtype=np.int64)
    return np.sign(signed) * np.abs(signed).view(np.float64)
