"""A learning problem whose true risks are known: locate Y, under the loss min(|Y − θ|, cap)."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.lazy import cached_property
from fdiv_core.common.parameters import Parameter
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.cache import cached
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.losses.nodes import Growth, Nodes, Shape
from fdiv_core.losses.sample import Sample
from fdiv_core.pac_bayes import moments
from fdiv_core.pac_bayes.assumptions import COUNT, NotApplicable

PREDICTORS = 41
REACH = 3.0  # of the grid, in interquartile ranges about the median
LEAST_LOG_PRIOR = -60  # of a weight, relative to the largest
REPEAT = Parameter(
    "repeat", "s", "Chance that an observation repeats the last", 0, 0.999, True, share=True
)
_CAP = Parameter("cap", "M", "Clip level of the loss", 1e-60, closed=True)
_SIZE = replace(COUNT, high=10**7)
_SEED = Parameter("seed", "", "Seed of the draws", 0, 2**53, closed=True, whole=True)
_POWERS = (2.0, 3.0, 5.0, 11.0, 101.0)
_ACCURACY = 1e-9  # of a true risk, relative to itself


@dataclass(frozen=True, eq=False)
class Task:
    """Predict a draw Y of `noise` by one of 41 fixed values θ, at the loss min(|Y − θ|, cap)."""

    noise: Loss
    cap: float

    @cached_property
    def unit(self) -> float:
        """The interquartile range of the noise, or its spread if that range is 0."""
        unit = (self.noise.quantile(0.75) - self.noise.quantile(0.25)) or self.noise.spread
        if not 1e-9 * abs(self.noise.quantile(0.5)) < unit < 1e60 or unit < 1e-60:
            raise ConvergenceError("The noise is too narrow or too wide to learn from.")
        return unit

    @cached_property
    def grid(self) -> Array:
        """The predictors θ, evenly spaced about the median of the noise."""
        return self.noise.quantile(0.5) + self.unit * np.linspace(-REACH, REACH, PREDICTORS)

    @property
    def largest_loss(self) -> float:
        """The most that any predictor can lose, which may be +∞."""
        return float(
            min(self.cap, max(self.noise.h_max - self.grid[0], self.grid[-1] - self.noise.h_min))
        )

    @property
    def index(self) -> float:
        """The loss has moments below this order."""
        tail = self.noise.tail
        return math.inf if self.cap < math.inf else min(tail.index, tail.lower_index)

    @property
    def sub_gaussian_scale(self) -> float:
        """A σ for which every predictor's loss is sub-Gaussian, or +∞ if none is known."""
        return min(self.largest_loss / 2, self.noise.tail.gaussian_scale)

    @quietly
    def _moment(self, order: float, about: Array) -> Array:
        """E |ℓ − about|^order for each predictor."""
        if not has_moment(order, self.index):
            return np.full(PREDICTORS, np.inf)
        reaches = [about] + [np.full(PREDICTORS, self.cap)] * (self.cap < math.inf)
        bends = [np.zeros(PREDICTORS), *(side * x for x in reaches if x.any() for side in (-1, 1))]

        def logs(nodes: Nodes) -> Array:
            distance = np.abs(np.minimum(np.abs(nodes.offset), self.cap) - nodes.per_row(about))
            return order * np.where(distance < np.inf, np.log(distance), nodes.log_offset)

        growth = Growth() if self.cap < math.inf else Growth(order, order)
        return np.exp(self.noise.log_expect(logs, Shape(self.grid, growth=growth, bends=bends)))

    @cached_property
    def true_risks(self) -> Array:
        """R = E ℓ for each predictor."""
        return np.minimum(self._moment(1, np.zeros(PREDICTORS)), self.largest_loss)

    def true_risk_of(self, posteriors: Array) -> Array:
        """E_ν R for each posterior ν. Rounding does not take it above the largest risk."""
        return np.minimum(posteriors @ self.true_risks, self.true_risks.max())

    @cached
    def central(self, order: float) -> Array:
        """E |ℓ − R|^order for each predictor, and at least what the error of R itself gives.

        Under a tiny cap the loss is all but constant. Its true moments would then underflow, or
        leave a certificate no margin over the rounding of R. Only a constant noise needs none.
        """
        least = (_ACCURACY * self.true_risks) ** order * (self.noise.h_min < self.noise.h_max)
        return np.maximum(self._moment(order, self.true_risks), least)

    @property
    def power(self) -> float:
        """The first p, from χ²'s upwards, for whose order q = p/(p − 1) the loss has a moment."""
        usable = (p for p in _POWERS if has_moment(p / (p - 1), self.index))
        return next(usable, _POWERS[-1])

    @cached
    def raw_moment(self, order: float) -> float:
        """The largest E ℓ^order of any predictor."""
        self._require_moment(order)
        return float(self._moment(order, np.zeros(PREDICTORS)).max())

    def _require_moment(self, order: float) -> None:
        if not has_moment(order, self.index):
            raise NotApplicable(
                f"It needs a moment of order {order:.4g}, and the loss has moments only below "
                f"order {self.index:.4g}."
            )

    def gap_moment(self, order: float, n: int, repeat: float) -> Array:
        """A bound on E |R − r|^order for each predictor. Lyapunov's inequality fills the gaps."""
        needed = order if order <= 2 else 4.0
        self._require_moment(order)
        if order > 4 + 1e-9:
            raise NotApplicable(
                f"It needs the gap's moment of order {order:.4g}: none above 4 is worked out."
            )
        if not has_moment(needed, self.index):
            raise NotApplicable(
                f"Its moment of order {order:.4g} is bounded through the fourth, which is infinite."
            )
        if order > 2:
            return moments.fourth(self.central(2), self.central(4), n, repeat) ** (order / 4)
        through_variance = moments.second(self.central(2), n, repeat) ** (order / 2)
        return np.minimum(
            through_variance, moments.low_order(order, self.central(order), n, repeat)
        )

    def prior(self, centre: float, width: float) -> Array:
        """A normal bell over the predictors, in multiples of `unit`. No weight is 0."""
        logs = -0.5 * ((np.linspace(-REACH, REACH, PREDICTORS) - centre) / width) ** 2
        weights = np.exp(np.maximum(logs - logs.max(), LEAST_LOG_PRIOR))
        return weights / weights.sum()

    def draw(self, n: int, repeat: float, seed: tuple[int, ...]) -> Array:
        """n observations, each of which repeats the one before with probability `repeat`.

        A longer draw with the same seed starts with the shorter one.
        """
        values = self.noise.draw(n, np.random.default_rng([*seed, 0]))
        if not repeat:
            return values
        fresh = np.random.default_rng([*seed, 1]).random(n) >= repeat
        return values[np.maximum.accumulate(np.arange(n) * fresh)]

    def empirical_risks(self, data: Array) -> Array:
        """r, the mean loss of each predictor on `data`."""
        step = self.grid[1] - self.grid[0]
        sums = (
            self._sums_by_nearest(data, step) if self.cap < step / 2 else self._sums_by_rank(data)
        )
        return np.clip(sums / data.size, 0, self.largest_loss)

    def _sums_by_nearest(self, data: Array, step: float) -> Array:
        """Under a small cap, all but the predictor nearest to an observation lose the cap."""
        nearest = np.searchsorted(self.grid[:-1] + step / 2, data)
        own = np.minimum(np.abs(data - self.grid[nearest]), self.cap)
        others = data.size - np.bincount(nearest, minlength=PREDICTORS)
        return np.bincount(nearest, own, PREDICTORS) + self.cap * others

    def _sums_by_rank(self, data: Array) -> Array:
        """From running totals of the sorted data. Under a small cap these would cancel."""
        grid, cap = self.grid - self.grid[0], min(self.cap, 1e300)
        data = np.sort(np.clip(data - self.grid[0], -cap, grid[-1] + cap))
        totals = np.r_[0, data.cumsum()]

        def above(levels: Array) -> Array:
            """Σ (y − level)₊."""
            below = np.searchsorted(data, levels)
            return totals[-1] - totals[below] - (data.size - below) * levels

        def beneath(levels: Array) -> Array:
            below = np.searchsorted(data, levels)
            return below * levels - totals[below]

        return above(grid) + beneath(grid) - above(grid + cap) - beneath(grid - cap)


@cached
def task_for(noise: Loss, cap: float) -> Task:
    """The `Task` for this noise and cap. It is cached, so its integrals are computed once."""
    return Task(noise, cap)


@dataclass(frozen=True, eq=False)
class Problem:
    """Each predictor θ, with its true risk, and its empirical risk on one data set."""

    predictors: Array
    true_risks: Array
    risks: Array

    def __repr__(self) -> str:
        first, last = self.predictors[[0, -1]]
        return f"<Problem: {self.predictors.size} predictors from {first:.4g} to {last:.4g}>"


@quietly
def location_problem(
    noise: LossLike, n: int, *, cap: float = math.inf, repeat: float = 0, seed: ArrayLike = 0
) -> Problem:
    """A problem to try certificates on: predict Y by a number θ, at the loss min(|Y − θ|, cap).

    The data are n draws of `noise`, each of which repeats the last with probability `repeat`.
    `seed` is a whole number, or a list of them.

    >>> location_problem("normal", 100).true_risks.min().round(6).item()  # √(2/π)
    0.797885
    """
    noise = as_loss(noise, "noise")
    task = task_for(noise.sketch() if isinstance(noise, Sample) else noise, _CAP.check(cap))
    seeds = tuple(int(x) for x in _SEED.check_all(seed).flat)
    data = task.draw(int(_SIZE.check(n)), REPEAT.check(repeat), seeds)
    return Problem(task.grid.copy(), task.true_risks.copy(), task.empirical_risks(data))
