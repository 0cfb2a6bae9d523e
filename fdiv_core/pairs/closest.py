"""The distribution of a given shape that is closest to π."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.deadline import check_time
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.specs import short_repr
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.divergences.distance import measure_distance
from fdiv_core.losses.base import Loss, Part
from fdiv_core.losses.law import Law
from fdiv_core.losses.mixture import Mixture
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.pair import Pair

_STRETCHES = (1, 0.25, 4, 0.01, 100)  # of a start, in case its own width costs +∞
_MOST_FOR_RUNS = 6
_CLOSE_SECOND = 1.02  # a rough minimum within this factor of the best is refined too


@dataclass(frozen=True)
class Closest:
    """The result of `closest`: ν is loc + scale · X, where X has the shape, and D_f is `value`."""

    loc: float
    scale: float
    value: float
    nu: Loss = field(compare=False)

    def __repr__(self) -> str:
        return short_repr(self, "loc", "scale", "value")


class _Start(NamedTuple):
    """A place for the shape: its point `pivot` lies at `at`, and it is stretched by `scale`."""

    pivot: float
    at: float
    scale: float
    freedom: int = 2  # a search changes both; with 1, only the scale; with 0, nothing


def _find_middle(loss: Loss) -> tuple[float, float]:
    """Find the median, and the width of the middle 80%."""
    low, median, high = (loss.quantile(p) for p in (0.1, 0.5, 0.9))
    return median, high - low or loss.spread


def _list_targets(pi: Loss) -> Iterator[Loss]:
    """List the whole of π, each of its parts, and if they are few, each run of neighbours."""
    yield pi
    parts = sorted((x for x in pi.parts if isinstance(x.loss, Law)), key=lambda x: x.loss.centre)
    for first, end in combinations(range(len(parts) + 1), 2):
        run = parts[first:end]
        if len(run) < len(pi.parts) and (len(run) == 1 or len(parts) <= _MOST_FOR_RUNS):
            total = np.logaddexp.reduce([part.log_share for part in run])
            yield Mixture([Part(log_share - total, loss) for log_share, loss in run], pi.label)


def _list_starts(shape: Loss, pi: Loss) -> Iterator[_Start]:
    """Start on each target, and again with its ends held on the shape's."""
    median, width = _find_middle(shape)
    for target in _list_targets(pi):
        centre, extent = _find_middle(target)
        yield _Start(median, centre, extent / width)
        # The best place is often where two ends meet, beside places that cost +∞.
        ends = [(shape.h_min, target.h_min), (shape.h_max, target.h_max)]
        ends = [pair for pair in ends if np.isfinite(pair).all()]
        yield from (_Start(*pair, extent / width, 1) for pair in ends)
        if len(ends) == 2:
            yield _Start(*ends[0], (target.h_max - target.h_min) / (shape.h_max - shape.h_min), 0)
        # Or it must reach beyond an end, to cover π.
        for own, end in ends:
            yield _Start(own, end + 0.1 * (end - centre), extent / width)


class _Search:
    """Looks for the least divergence near one start."""

    def __init__(self, div: Divergence, shape: Loss, pi: Loss, start: _Start):
        self._div, self._shape, self._pi, self._start = div, shape, pi, start
        self.step = np.zeros(start.freedom)  # the log of a stretch, and a move in widths
        self.value = math.inf

    def place(self, step: Array) -> tuple[float, float]:
        """Find the loc and the scale that a step from the start leads to."""
        pivot, at, scale, _ = self._start
        log_stretch, move = np.append(step, [0, 0])[:2]
        stretched = scale * float(np.exp(log_stretch))
        return at + float(move) * scale * self._shape.spread - stretched * pivot, stretched

    def measure(self, step: Array, tolerance: float) -> float:
        """Measure the divergence after a step. A place that has no answer counts as +∞."""
        loc, scale = self.place(step)
        if not 1e-300 < scale < 1e300:
            return math.inf
        try:
            pair = Pair(self._shape.move(loc, scale), self._pi)
            return measure_distance(self._div, pair, tolerance).value
        except ConvergenceError:
            check_time()
            return math.inf

    def is_beside(self, other: "_Search") -> bool:
        """Say whether another search, with the same freedom, has come to the same place."""
        (loc, scale), (other_loc, other_scale) = self.place(self.step), other.place(other.step)
        is_near = abs(loc - other_loc) < 0.1 * scale * self._shape.spread
        return is_near and 0.9 < scale / other_scale < 1.1 and self.step.size == other.step.size

    def begin(self) -> None:
        """Take the first stretch of the start that has a finite divergence."""
        for stretch in _STRETCHES:
            self.step[:1] = math.log(stretch)
            self.value = self.measure(self.step, 1e-4)
            if self.value < math.inf or not self.step.size:
                return

    def descend(self, size: float, precision: float, tolerance: float) -> None:
        """Run Nelder and Mead's search, which copes with +∞, from steps of this `size`."""
        if self.step.size and self.value < math.inf:
            simplex = np.vstack([self.step, self.step + size * np.eye(self.step.size)])
            options = {"initial_simplex": simplex, "xatol": precision, "fatol": math.inf}
            self.step = minimize(
                self.measure, self.step, (tolerance,), "Nelder-Mead", options=options
            ).x
        self.value = self.measure(self.step, tolerance)


@quietly
def closest(div: DivergenceLike, shape: LossLike, pi: LossLike) -> Closest:
    """Move and stretch `shape` to the ν with the least D_f(ν, π).

    There may be several local minima. The search starts on each part of a mixture π, on runs of
    them and on the whole, and returns the best that it finds.

    >>> two_bumps = "0.4*normal:loc=-3+0.6*normal:loc=3"
    >>> fits = [closest(name, "normal", two_bumps) for name in ("kl", "reverse_kl")]
    >>> [(round(fit.loc, 3), round(fit.scale, 3)) for fit in fits]
    [(2.988, 1.019), (0.6, 3.105)]
    """
    div, shape, pi = as_divergence(div), as_loss(shape, "shape"), as_loss(pi, "pi")
    for name, loss in (("shape", shape), ("pi", pi)):
        if not any(isinstance(part, Law) for _, part in loss.parts):
            raise InputError(f"{name} must have a density, but {loss.label} has only atoms")
    searches = [_Search(div, shape, pi, start) for start in _list_starts(shape, pi)]
    for search in searches:
        search.begin()
        search.descend(0.3, 0.03, 1e-4)
    least = min(search.value for search in searches)
    if least == math.inf:
        why = measure_distance(div, Pair(shape.move(*searches[0].place(np.zeros(0))), pi)).explain()
        raise InputError(
            f"{div.label} is +∞ wherever {shape.label} was tried against {pi.label}. {why}"
        )
    refined: list[_Search] = []
    for search in sorted(searches, key=lambda search: search.value):
        is_new = not any(search.is_beside(other) for other in refined)
        if is_new and search.value <= _CLOSE_SECOND * least + 1e-3:
            search.descend(0.02, 3e-5, 1e-10)
            refined.append(search)
    best = min(refined, key=lambda search: search.value)
    loc, scale = best.place(best.step)
    return Closest(loc, scale, best.value, shape.move(loc, scale))
