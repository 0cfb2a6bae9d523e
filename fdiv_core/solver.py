"""The search for (λ*, c*); docs/numerics.md explains the method.

Theorem 1 gives two monotone equations. The inner search finds the c at which the tilted measure
has mass 1, and the outer search finds the λ at which it spends the budget. Each search is a
generator that yields the points it wants evaluated, so `_run` can serve many in one pass.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from fdiv_core.arrays import Array, quietly
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.tilt import Points, Solution
from fdiv_core.errors import ConvergenceError
from fdiv_core.losses.base import Loss
from fdiv_core.roots import RootSearch

_RESIDUAL = 1e-10  # of the two equations; the value's error is of the order of its square
_ROUNDING = 2e-15
_LARGEST_GAP = 2e-8
_MOST_STEPS = 300
# λ(c − h_max) / |f′(1)| stays above e^-41. That costs the value at most c − h_max, below rounding.
_EDGE = -41.0
_LOG_LARGEST_FLOAT = 700.0
_FAR_LIFT = 1e4

_Result = TypeVar("_Result")


class _Point(NamedTuple):
    """One row of `Points`."""

    lam: float
    origin: float
    lift: float
    clearance: float


class _Trial(NamedTuple):
    """One row of `Tilt`, with the point it belongs to."""

    point: _Point
    moment: float
    surplus: float
    cost: float
    stiffness: float
    centre: float
    spread: float


class _Measure(NamedTuple):
    """A mixture of tilted measures, plus a pile of mass at h_max."""

    parts: tuple[tuple[float, _Trial], ...]
    pile: float
    cost: float  # its divergence, once any surplus of mass is removed
    cost_slope: float  # d cost / d log λ

    def mixed_with(self, other: "_Measure", share: float) -> "_Measure":
        parts = [(w * (1 - share), trial) for w, trial in self.parts]
        parts += [(w * share, trial) for w, trial in other.parts]
        pile, cost, slope = (
            (1 - share) * a + share * b for a, b in zip(self[1:], other[1:], strict=True)
        )
        return _Measure(tuple(parts), pile, cost, slope)


_Search = Generator[_Point, _Trial, _Result]


def _divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


def _log(x: float) -> float:
    return math.log(x) if x > 0 else math.nan


@dataclass
class _Problem:
    """The inner unknown, `height`, raises u everywhere, and so the mass.

    It is the lift itself, or −log(λ(c − h_max) / |f′(1)|) where f* has a pole.
    """

    div: Divergence
    loss: Loss

    def __post_init__(self) -> None:
        self.pole = self.div.has_pole
        self.slope = self.div.unit_slope
        self.deviation = self.loss.deviation
        self.largest_cost = self.div.saturating_budget(self.loss.log_top_mass)

    @cached_property
    def tail_norm(self) -> float:
        level = np.array([self.loss.centre])
        return max(self.loss.sketch().upper_norm(self.div.growth.upper, level).item(), 1e-300)

    def point(self, lam: float, origin: float, height: float) -> _Point:
        if not self.pole:
            return _Point(lam, origin, height, math.nan)
        top_u, h_max = self.slope * math.expm1(-height), self.loss.h_max
        origin = h_max - top_u / lam
        clearance = -self.slope * math.exp(-height) / lam
        return _Point(lam, origin, top_u - lam * (h_max - origin), clearance)

    def first_height(self, lam: float) -> float:
        if not self.pole:
            return 0.0
        top_u = lam * (self.loss.h_max - self.loss.centre)
        return -math.log1p(max(top_u / self.slope, -0.9))

    def noise(self, lam: float) -> float:
        """The rounding error in a mean of u."""
        return _ROUNDING * min(lam * self.deviation, max(abs(self.slope), 1.0))

    def balance(
        self, lam: float, origin: float, height: float, budget: float, hasty: bool
    ) -> _Search[tuple[_Measure, float]]:
        """Find the height that gives mass 1. Returns the measure, and a better height still.

        A hasty search stops as soon as it is clear on which side of the budget the cost lies.
        """
        search = self._height_search(height)
        ends: dict[bool, _Trial] = {}
        for _ in range(_MOST_STEPS):
            trial = yield self.point(lam, origin, height)
            surplus, mean_u, gearing = trial.surplus, trial.centre, 1.0
            if self.pole:
                gearing = lam * trial.point.clearance  # du / d height
                mean_u += self.slope * math.expm1(-height)
                if surplus < 0 and height >= -_EDGE:
                    slope = trial.spread + trial.stiffness * trial.centre * trial.centre
                    cost = trial.cost + self.slope * surplus
                    return _Measure(((1.0, trial),), -surplus, cost, slope), height
            else:
                height = trial.point.lift

            mass = 1 + surplus
            step = math.nan
            if mass > 0:
                step = -_divide(mass * math.log1p(surplus), trial.stiffness * gearing)
            if self.pole and self.loss.has_top_atom:
                # The atom's share grows as e^(steepness · height): Newton's step in that share.
                steepness = self.div.pole_steepness
                growth = -steepness * _divide(surplus, trial.stiffness * gearing)
                step = math.log1p(growth) / steepness if growth > -0.999 else step
            doubt = abs(surplus) * (abs(mean_u) + abs(_divide(surplus, trial.stiffness)))
            measure = _Measure(((1.0, trial),), 0.0, trial.cost - surplus * mean_u, trial.spread)
            exact = abs(surplus) <= _RESIDUAL and doubt <= _RESIDUAL * budget + self.noise(lam)
            clear = abs(surplus) < 0.1 and doubt < 0.2 * min(abs(measure.cost - budget), trial.cost)
            if exact or surplus == 0 or (hasty and clear and abs(step) < 1):
                if math.isnan(measure.cost):
                    measure = measure._replace(cost=trial.cost)
                return measure, height + (step if math.isfinite(step) else 0.0)

            ends[surplus < 0] = trial
            height = search.advance(height, surplus < 0, step)
            if not self.pole and abs(height) > _FAR_LIFT and search.has_narrowed(1e-3):
                origin, height = self._rebase(lam, origin, height)
                search = self._height_search(height)
            if search.has_narrowed(
                4e-16, 0.0 if self.pole else min(lam * self.deviation, abs(self.slope))
            ):
                return self._straddle(ends[True], ends[False]), height
        raise self.failure()

    def _height_search(self, height: float) -> RootSearch:
        if self.pole:
            return RootSearch(0.0, -_EDGE, 4.0)
        return RootSearch(-math.inf, math.inf, max(abs(self.slope), abs(height)))

    def _straddle(self, light: _Trial, heavy: _Trial) -> _Measure:
        """Mass 1 from two neighbouring floats, when the mass jumps between them."""
        first, second = (_Measure(((1.0, t),), 0.0, t.cost, t.spread) for t in (light, heavy))
        return first.mixed_with(second, light.surplus / (light.surplus - heavy.surplus))

    def first_lam(self, budget: float) -> float:
        """λ* for a small budget, lowered if that would overload the tail or the atom at h_max."""
        div, loss = self.div, self.loss
        std = loss.std if math.isfinite(loss.std) else self.deviation
        lam = math.sqrt(2 * div.curvature) * math.sqrt(budget) / max(std, 1e-300)
        if loss.bounded and loss.h_max > loss.centre:
            odds = np.exp(math.log(budget) - math.log(div.curvature) - loss.log_top_mass)
            if odds > 4:
                top_u = float(div.f_prime(np.array(odds))) - self.slope
                lam = min(lam, (1 + budget) * top_u / (loss.h_max - loss.centre))
        if not loss.bounded and (order := div.growth.upper) > 2:
            lam = min(lam, self.slope * budget ** (1 / order) / self.tail_norm)
        return min(max(lam, 1e-300), 0.5 * div.lam_limit(loss), 1e300)

    def spend(self, budget: float, start: _Point | None, hasty: bool) -> _Search[_Measure]:
        """Find the λ whose measure costs the budget."""
        lam = start.lam if start else self.first_lam(budget)
        origin, height = self.loss.centre, self.first_height(lam)
        if start and self.pole:
            height = -math.log(-lam * start.clearance / self.slope)
        elif start:
            origin, height = start.origin, start.lift

        # x = log(λ / unit). Where λ has a limit, x = 0 stands for it, so x resolves its approach.
        limit = self.div.lam_limit(self.loss)
        unit = limit if math.isfinite(limit) else lam
        log_unit = math.log(unit)
        highest = _LOG_LARGEST_FLOAT - max(log_unit + max(math.log(self.deviation) + 40, 0), 0)
        search = RootSearch(max(-_LOG_LARGEST_FLOAT - log_unit, -_LOG_LARGEST_FLOAT), highest, 2.0)
        x = math.log(lam / unit)
        if math.isfinite(limit):
            search.advance(0.0, False, math.nan)

        ends: dict[bool, _Measure] = {}
        for _ in range(_MOST_STEPS):
            if self.pole:
                height = min(max(height, 0.0), -_EDGE)
            measure, height = yield from self.balance(lam, origin, height, budget, hasty)
            if abs(measure.cost - budget) <= _RESIDUAL * budget + self.noise(lam):
                if not hasty or abs(measure.parts[0][1].surplus + measure.pile) <= _RESIDUAL:
                    return measure
                hasty = False
                continue
            is_below = measure.cost < budget
            ends[is_below] = measure
            next_x = search.advance(x, is_below, self._newton_step(measure, budget))
            if search.has_narrowed(4e-16, 1.0) and len(ends) == 2:
                cheap, dear = ends[True], ends[False]
                return cheap.mixed_with(dear, (budget - cheap.cost) / (dear.cost - cheap.cost))
            if next_x == x or unit * math.exp(next_x) >= limit:
                if hasty:
                    hasty = False
                    continue
                return measure  # λ has left the floats; the gap says whether that matters
            next_lam = unit * math.exp(next_x)
            origin, height = self._follow_valley(measure, height, next_lam / lam)
            x, lam = next_x, next_lam
        raise self.failure()

    def _newton_step(self, measure: _Measure, budget: float) -> float:
        """On the log odds of the cost, which is close to linear in log λ at both ends."""
        cost, most = measure.cost, self.largest_cost
        room = 1 - cost / most
        miss = _log(_divide(budget, cost)) + _log(room / (1 - budget / most))
        return _divide(miss * cost * room, measure.cost_slope)

    def _follow_valley(
        self, measure: _Measure, height: float, factor: float
    ) -> tuple[float, float]:
        """The origin and the height to try once λ is multiplied by `factor`."""
        trial = measure.parts[-1][1]
        lam, origin, _, clearance = trial.point
        centre = trial.centre if math.isfinite(trial.centre) else 0.0
        if self.pole:
            if not measure.pile:
                rise = -centre / (lam * clearance) * (factor - 1)
                height = max(height + rise, height * factor) if factor < 1 else height + rise
            return origin, height if math.isfinite(height) else 1.0
        h_max = self.loss.h_max
        top_u = height + lam * (h_max - origin)
        if factor > 2 and top_u - centre < 1e-2 * lam * (h_max - self.loss.centre):
            return h_max, top_u  # ν* has gathered at h_max, and only narrows from here
        return self._rebase(lam * factor, origin, centre + (height - centre) * factor)

    def _rebase(self, lam: float, origin: float, lift: float) -> tuple[float, float]:
        """The same point with as little lift as floats allow, so that u does not cancel."""
        pivot = min(origin - lift / lam, self.loss.h_max)
        if not math.isfinite(pivot):
            return self.loss.centre, 0.0
        return pivot, lift + lam * (pivot - origin)

    def c_at(self, point: _Point) -> float:
        if not self.pole:
            return point.origin - (point.lift + self.slope) / point.lam
        c = self.loss.h_max + point.clearance
        # Rounding must not put c on a pole, nor closer to it than the search was.
        return c if c - self.loss.h_max >= point.clearance else math.nextafter(c, math.inf)

    def solution(self, measure: _Measure, budget: float) -> Solution:
        """The dual value at the best point, and the mean of a feasible ν."""

        def dual_at(trial: _Trial) -> float:
            lam, origin, lift, _ = trial.point
            rounding = _ROUNDING * max(abs(lift) - _FAR_LIFT, 0)  # keeps it an upper bound
            return origin + (trial.moment - lift + budget + rounding) / lam

        best = min((trial for _, trial in measure.parts), key=dual_at)
        lam, base = best.point.lam, best.point.origin
        mass, excess = measure.pile, measure.pile and measure.pile * (self.loss.h_max - base)
        for share, trial in measure.parts:
            weight = 1 + trial.surplus
            pivot = trial.point.origin - base - trial.point.lift / trial.point.lam
            mass += share * weight
            excess += share * (weight * pivot + (trial.cost + trial.moment) / trial.point.lam)
        primal = base + _divide(excess, mass)
        if measure.cost > budget + self.noise(lam):
            # Mixing with π brings the cost within the budget; a price of 1/λ stands in for a
            # mean of −∞.
            finite = math.isfinite(self.loss.mean)
            stake = primal - self.loss.mean if finite else measure.cost / lam
            primal -= stake * (1 - budget / measure.cost)

        c = self.c_at(best.point)
        if measure.pile and self.div.finite_on_limit(self.loss):
            c = self.loss.h_max
        parts = [(share / mass, trial.point) for share, trial in measure.parts]
        ratio = partial(_mixed_ratio, self.div, self.loss.h_max, parts)
        return Solution(lam, c, dual_at(best), primal, ratio, measure.pile / mass)

    def optimum(self, budget: float, start: _Point | None) -> _Search[tuple[Solution, _Point]]:
        for hasty in (True, False):
            try:
                measure = yield from self.spend(budget, start if hasty else None, hasty)
            except ConvergenceError:
                continue
            found = self.solution(measure, budget)
            size = abs(found.dual - self.loss.centre) + self.deviation
            allowed = _LARGEST_GAP * size + 4 * math.ulp(found.dual)
            if math.isfinite(found.dual) and abs(found.dual - found.primal) <= allowed:
                return found, measure.parts[0][1].point
        raise self.failure()

    def failure(self) -> ConvergenceError:
        return ConvergenceError(
            f"The search for the optimum of {self.div.label} on {self.loss.label} did not "
            "converge. Try less extreme parameters, or clip the loss."
        )

    def run(self, searches: Sequence[_Search[_Result]]) -> list[_Result]:
        results: dict[int, _Result] = {}
        wanted = {index: next(search) for index, search in enumerate(searches)}
        while wanted:
            tilt = self.div.tilt(self.loss, Points(*np.array(list(wanted.values())).T))
            asked, wanted = wanted, {}
            rows = np.array(tilt).T.tolist()
            for (index, point), (*means, extra) in zip(asked.items(), rows, strict=True):
                moved = point._replace(lift=point.lift + extra) if extra else point
                try:
                    wanted[index] = searches[index].send(_Trial(moved, *means))
                except StopIteration as done:
                    results[index] = done.value
        return [results[index] for index in range(len(searches))]


def _mixed_ratio(
    div: Divergence, h_max: float, parts: list[tuple[float, _Point]], h: Array
) -> Array:
    ratio = np.zeros_like(h)
    for share, point in parts:
        if share:
            ratio += share * div.density_ratio(h, Points(*np.array([point]).T), h_max)
    return ratio


def solve(div: Divergence, loss: Loss, budgets: Sequence[float]) -> list[Solution]:
    """The optimum at each budget. All lie strictly between 0 and saturation."""
    exact = [div.exact_optimum(loss, budget) for budget in budgets]
    if all(exact):
        return [solution for solution in exact if solution]
    problem = _Problem(div, loss)
    starts = _pilot_starts(div, loss, budgets)
    found = problem.run([problem.optimum(*case) for case in zip(budgets, starts, strict=True)])
    return [solution for solution, _ in found]


def _pilot_starts(div: Divergence, loss: Loss, budgets: Sequence[float]) -> Sequence[_Point | None]:
    pilot = loss.pilot()
    if pilot is not None and pilot.deviation > 0:
        problem = _Problem(div, pilot)
        if max(budgets) < problem.largest_cost:
            try:
                return [p for _, p in problem.run([problem.optimum(b, None) for b in budgets])]
            except ConvergenceError:
                pass  # the full search does not depend on it
    return [None] * len(budgets)


@quietly
def valley(div: Divergence, loss: Loss, lam: Array) -> Array:
    """c*(λ), which minimises both forms at each λ, whatever the budget."""
    exact = div.exact_valley(loss, lam)
    if exact is not None:
        return exact
    problem = _Problem(div, loss)
    searches = [
        problem.balance(x, loss.centre, problem.first_height(x), 1.0, hasty=False)
        for x in lam.tolist()
    ]
    return np.array([problem.c_at(m.parts[0][1].point) for m, _ in problem.run(searches)])
