"""The outer search: the λ at which the measure of mass 1 spends the budget."""

import math

import numpy as np

from fdiv_core.common.lazy import cached_property
from fdiv_core.solver.balance import MOST_STEPS, RESIDUAL, Balancer
from fdiv_core.solver.roots import RootSearch
from fdiv_core.solver.trials import Measure, Point, Search, divide

_LOG_LARGEST_FLOAT = 700.0


def _log(x: float) -> float:
    return math.log(x) if x > 0 else math.nan


class BudgetSearch:
    """The search over log λ for the measure of mass 1 whose divergence equals the budget."""

    def __init__(self, balancer: Balancer):
        self.balancer, self.div, self.loss = balancer, balancer.div, balancer.loss
        self.largest_cost = self.div.saturating_budget(self.loss.log_top_mass)
        self.lam_limit = self.div.lam_limit(self.loss)

    @cached_property
    def _tail_norm(self) -> float:
        level = np.array([self.loss.centre])
        return max(self.loss.sketch().upper_norm(self.div.growth.upper, level).item(), 1e-300)

    @cached_property
    def _tail_rate(self) -> float:
        """The rate at which the chance of a larger loss falls, between 10⁻³ and 10⁻⁵."""
        length = self.loss.quantile(1 - 1e-5) - self.loss.quantile(1 - 1e-3)
        return math.log(100) / length if length > 0 else math.inf

    def _first_lam(self, budget: float) -> float:
        """λ* for a small budget, lowered if that would overload the tail or a rare part."""
        div, loss = self.div, self.loss
        std = loss.std if math.isfinite(loss.std) else loss.deviation
        lam = math.sqrt(2 * div.typical_curvature) * math.sqrt(budget) / max(std, 1e-300)
        rare = [(x.log_share, x.loss.centre) for x in loss.parts if x.log_share]
        for log_mass, place in rare + [(loss.log_top_mass, loss.h_max)] * loss.bounded:
            odds = np.exp(math.log(budget) - math.log(div.typical_curvature) - log_mass)
            odds = odds if loss.bounded else min(odds, 1e300)
            if odds > 4 and place > loss.centre:
                top_u = float(div.f_prime(np.array(odds))) - div.unit_slope
                lam = min(lam, (1 + budget) * top_u / (place - loss.centre))
        if not loss.bounded and not div.growth.upper:  # f* is exponential, and a rare tail counts
            lam = min([lam, *(2 / x.spread for share, x in loss.parts if share and not x.bounded)])
            if lam * std > 0.5:  # past the rate at which the tail falls, ν could run far out
                lam = min(lam, self._tail_rate)
        if not loss.bounded and (order := div.growth.upper) > 2:
            lam = min(
                lam, self.balancer.kernel.typical_slope * budget ** (1 / order) / self._tail_norm
            )
        return min(max(lam, 1e-300), 0.5 * self.lam_limit, 1e300)

    def _newton_step(self, measure: Measure, budget: float) -> float:
        """On the log odds of the cost, which is close to linear in log λ at both ends."""
        cost, most = measure.cost, self.largest_cost
        room = 1 - cost / most
        miss = _log(divide(budget, cost)) + _log(divide(room, 1 - budget / most))
        return divide(miss * cost * room, measure.cost_slope)

    def _roots(self, unit: float) -> RootSearch:
        """Over x = log(λ / unit), as far as keeps λ and λh within the floats."""
        log_unit, log_spread = math.log(unit), math.log(max(self.loss.deviation, 1e-300))
        lowest = max(-log_unit, 0) - _LOG_LARGEST_FLOAT
        roots = RootSearch(
            lowest, _LOG_LARGEST_FLOAT - max(log_unit + max(log_spread + 40, 0), 0), 2
        )
        if unit == self.lam_limit:
            roots.advance(0.0, False, math.nan)
        return roots

    def search(self, budget: float, start: Point | None, early_stop: bool) -> Search[Measure]:
        """That measure. The search begins at `start`, or else at a guess for small budgets."""
        balancer = self.balancer
        lam = start.lam if start else self._first_lam(budget)
        guess = balancer.guess_at(start) if start else balancer.first_guess(lam, budget)
        # Measuring from λ's limit, if it has one, lets x resolve the approach to it.
        unit = self.lam_limit if math.isfinite(self.lam_limit) else lam
        roots, x, ends = self._roots(unit), math.log(lam / unit), {}
        for _ in range(MOST_STEPS):
            measure, guess = yield from balancer.search(lam, guess, budget, early_stop)
            done = abs(measure.cost - budget) <= RESIDUAL * budget + balancer.noise(lam)
            if not done:
                is_below = measure.cost < budget
                ends[is_below] = measure
                next_x = roots.advance(x, is_below, self._newton_step(measure, budget))
                if roots.has_narrowed(4e-16, 1.0) and len(ends) == 2:
                    cheap, dear = ends[True], ends[False]
                    return cheap.mixed_with(dear, (budget - cheap.cost) / (dear.cost - cheap.cost))
                next_lam = unit * math.exp(next_x)
                # If λ can go no further, the gap will say whether that matters.
                done = next_x == x or not 0 < next_lam < self.lam_limit
            if not done:
                guess = balancer.carried(measure, guess, next_lam / lam)
                x, lam = next_x, next_lam
            elif early_stop and abs(measure.trial.surplus + measure.pile) > RESIDUAL:
                early_stop = False
            else:
                return measure
        raise balancer.failure()
