"""The inner search: at one λ, the c at which the tilted measure has mass 1.

Its unknown is called `height`. Raising it raises u = s − f′(1) at every loss, and so the mass.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from fdiv_core.common.errors import ConvergenceError
from fdiv_core.losses.base import Loss
from fdiv_core.solver.kernels import Kernel
from fdiv_core.solver.roots import RootSearch
from fdiv_core.solver.trials import Measure, Point, Search, Trial, divide

RESIDUAL = 1e-10  # of the two equations; the value's error is of the order of its square
ROUNDING = 2e-15
MOST_STEPS = 300
FAR_INTERCEPT = 1e4  # beyond this, u loses digits to cancellation
_EDGE = 41.0  # stopping this short of the pole costs the value less than its rounding


class Guess(NamedTuple):
    """Where an inner search starts: the loss from which u is measured, and the unknown's value."""

    origin: float
    height: float


class Balancer(ABC):
    """The search for the c at which E f*′(λ(h − c)) = 1, for one divergence and one loss."""

    def __init__(self, kernel: Kernel, loss: Loss):
        self.kernel, self.div, self.loss = kernel, kernel.div, loss
        self.slope = self.div.wall_slope

    @abstractmethod
    def first_guess(self, lam: float, budget: float) -> Guess:
        """A place to start at this λ when nothing is known yet."""

    @abstractmethod
    def guess_at(self, point: Point) -> Guess:
        """A place to start that is the given point."""

    @abstractmethod
    def carried(self, measure: Measure, guess: Guess, factor: float) -> Guess:
        """A guess that stays on the valley when λ is multiplied by `factor`."""

    @abstractmethod
    def c_at(self, point: Point) -> float:
        """The c of a point."""

    @abstractmethod
    def search(
        self, lam: float, guess: Guess, budget: float, early_stop: bool
    ) -> Search[tuple[Measure, Guess]]:
        """The measure of mass 1, and a better guess still.

        With `early_stop`, it stops once it is clear on which side of the budget the cost lies.
        """

    def noise(self, lam: float) -> float:
        """The rounding error in a mean of u."""
        return ROUNDING * min(lam * self.loss.deviation, max(abs(self.slope), 1.0))

    def failure(self) -> ConvergenceError:
        """The error to raise when a search does not converge."""
        remedy = "" if self.loss.bounded else ", or clip the loss"
        return ConvergenceError(
            f"The search for the optimum of {self.div.label} on {self.loss.label} did not "
            f"converge. Try less extreme parameters{remedy}."
        )

    def _accepted(
        self, trial: Trial, mean_u: float, budget: float, early_stop: bool
    ) -> Measure | None:
        """The trial's measure, if its surplus is too small to matter."""
        surplus = trial.surplus
        if surplus == 0:
            return Measure.of(trial)
        cost = trial.cost - surplus * mean_u
        doubt = abs(surplus) * (abs(mean_u) + abs(divide(surplus, trial.t_prime)))
        allowed = RESIDUAL * budget + self.noise(trial.point.lam)
        exact = abs(surplus) <= RESIDUAL and doubt <= allowed
        clear = (
            early_stop and abs(surplus) < 0.1 and doubt < 0.2 * min(abs(cost - budget), trial.cost)
        )
        return Measure.of(trial)._replace(cost=cost) if exact or clear else None


def _intercept_step(trial: Trial) -> float:
    """Newton's step in u, on the logarithm of the mass."""
    if not trial.surplus > -1:
        return math.nan
    return -divide((1 + trial.surplus) * math.log1p(trial.surplus), trial.t_prime)


def _straddle(ends: dict[bool, Trial]) -> Measure:
    """Mass 1 from two neighbouring floats, when the mass jumps between them."""
    light, heavy = ends[True], ends[False]
    share = light.surplus / (light.surplus - heavy.surplus)
    return Measure.of(light).mixed_with(Measure.of(heavy), share)


def _finite_or(value: float, otherwise: float) -> float:
    return value if math.isfinite(value) else otherwise


class InterceptBalancer(Balancer):
    """The search where f* is finite everywhere. Its unknown is the intercept of u."""

    def first_guess(self, lam: float, budget: float) -> Guess:
        return Guess(self.loss.centre, 0.0)

    def guess_at(self, point: Point) -> Guess:
        return Guess(point.origin, point.intercept)

    def carried(self, measure: Measure, guess: Guess, factor: float) -> Guess:
        lam, centre, h_max = (
            measure.trial.point.lam,
            _finite_or(measure.trial.centre, 0),
            self.loss.h_max,
        )
        top_u = guess.height + lam * (h_max - guess.origin)
        if factor > 2 and top_u - centre < 1e-2 * lam * (h_max - self.loss.centre):
            return Guess(h_max, top_u)  # ν* has gathered at h_max, and only narrows from here
        return self._rebased(lam * factor, guess.origin, centre + (guess.height - centre) * factor)

    def _rebased(self, lam: float, origin: float, intercept: float) -> Guess:
        """The same point with as little intercept as floats allow."""
        pivot = min(origin - intercept / lam, self.loss.h_max)
        if not math.isfinite(pivot):
            return Guess(self.loss.centre, 0.0)
        return Guess(pivot, intercept + lam * (pivot - origin))

    def c_at(self, point: Point) -> float:
        return point.origin - (point.intercept + self.slope) / point.lam

    def _roots(self, lam: float, intercept: float, reach: float) -> RootSearch:
        typical_u = min(reach, lam * self.loss.deviation)
        return RootSearch(-math.inf, math.inf, max(abs(self.slope), abs(intercept), typical_u))

    def search(
        self, lam: float, guess: Guess, budget: float, early_stop: bool
    ) -> Search[tuple[Measure, Guess]]:
        origin, intercept = guess
        # Under a steep f, u is as large as the budget wherever ν* has its mass.
        roots, ends = self._roots(lam, intercept, budget), {}
        for _ in range(MOST_STEPS):
            trial = yield Point(lam, origin, intercept, math.nan)
            intercept, step = trial.point.intercept, _intercept_step(trial)
            if measure := self._accepted(trial, trial.centre, budget, early_stop and abs(step) < 1):
                return measure, Guess(origin, intercept + _finite_or(step, 0))
            ends[trial.surplus < 0] = trial
            intercept = roots.advance(intercept, trial.surplus < 0, step)
            if abs(intercept) > FAR_INTERCEPT and roots.has_narrowed(1e-3):
                nearer = self._rebased(lam, origin, intercept)
                if abs(nearer.height) < abs(intercept) / 16:
                    origin, intercept = nearer
                    roots = self._roots(lam, intercept, abs(trial.point.intercept) * 1e-3)
            if roots.has_narrowed(4e-16, max(budget, self.noise(lam) / ROUNDING)):
                return _straddle(ends), Guess(origin, intercept)
        raise self.failure()


class PoleBalancer(Balancer):
    """The search where f′(∞) is finite. Its unknown is −log(λ · clearance / |slope|).

    The clearance is the distance from c to its least value, so the unknown grows as c nears it.
    """

    def _guess(self, height: float) -> Guess:
        return Guess(self.loss.h_max, min(max(_finite_or(height, 1), 0.0), _EDGE))

    def first_guess(self, lam: float, budget: float) -> Guess:
        reach = lam * (self.loss.h_max - self.loss.centre) / -self.slope
        if reach < 0.9 or not (budget and self.loss.has_top_atom):
            return self._guess(-math.log1p(-min(reach, 0.9)))
        # Most of the budget then goes on moving mass to the atom, at a price of |f′(1)|.
        ratio = 1 + min(budget / -self.slope, 0.5) * np.exp(min(-self.loss.log_top_mass, 100))
        return self._guess(
            -float(np.log((self.div.f_prime(ratio) - self.div.slope_at_infinity) / self.slope))
        )

    def guess_at(self, point: Point) -> Guess:
        return self._guess(-float(np.log(point.lam * point.clearance / -self.slope)))

    def carried(self, measure: Measure, guess: Guess, factor: float) -> Guess:
        if measure.pile:
            return guess
        trial = measure.trial
        rate = _finite_or(-divide(trial.centre, trial.point.lam * trial.point.clearance), 0)
        height = guess.height + rate * (factor - 1)
        return self._guess(max(height, guess.height * factor) if factor < 1 else height)

    def c_at(self, point: Point) -> float:
        wall = self.loss.h_max - self.div.slope_at_infinity / point.lam
        c = wall + point.clearance
        # Rounding must not put c on the pole, nor closer to it than the search was.
        return c if c - wall >= point.clearance else math.nextafter(c, math.inf)

    def _step(self, trial: Trial) -> float:
        gearing = trial.point.lam * trial.point.clearance  # du / d height
        if self.loss.has_top_atom:
            # The atom's share grows as e^(steepness · height): take Newton's step in that share.
            steepness = self.kernel.pole_steepness
            growth = -steepness * divide(trial.surplus, trial.t_prime * gearing)
            if growth > -0.999:
                return math.log1p(growth) / steepness
        return divide(_intercept_step(trial), gearing)

    def search(
        self, lam: float, guess: Guess, budget: float, early_stop: bool
    ) -> Search[tuple[Measure, Guess]]:
        h_max, height = guess
        roots, ends = RootSearch(0.0, _EDGE, 4.0), {}
        for _ in range(MOST_STEPS):
            top_u = self.slope * math.expm1(-height)
            origin, clearance = h_max - top_u / lam, -self.slope * math.exp(-height) / lam
            trial = yield Point(lam, origin, top_u - lam * (h_max - origin), clearance)
            if trial.surplus < 0 and height >= _EDGE:
                cost = trial.cost + self.slope * trial.surplus
                slope = trial.spread + trial.t_prime * trial.centre * trial.centre
                return Measure(((1.0, trial),), cost, slope, -trial.surplus), self._guess(height)
            step, mean_u = self._step(trial), trial.centre + top_u
            if measure := self._accepted(trial, mean_u, budget, early_stop and abs(step) < 1):
                return measure, self._guess(height + _finite_or(step, 0))
            ends[trial.surplus < 0] = trial
            height = roots.advance(height, trial.surplus < 0, step)
            if roots.has_narrowed(4e-16):
                return _straddle(ends), self._guess(height)
        raise self.failure()


def balancer_for(kernel: Kernel, loss: Loss) -> Balancer:
    """The inner search that suits this kernel's divergence."""
    return (PoleBalancer if kernel.div.has_wall else InterceptBalancer)(kernel, loss)
