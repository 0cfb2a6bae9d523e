"""The search for (λ*, c*); docs/numerics.md explains the method."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.deadline import check_time
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.divergences.base import Divergence
from fdiv_core.losses.base import Loss
from fdiv_core.solver.balance import balancer_for
from fdiv_core.solver.budget import BudgetSearch
from fdiv_core.solver.duality import gap_is_closed, solution_of
from fdiv_core.solver.kernels import Kernel, kernel_for
from fdiv_core.solver.kernels.points import Solution
from fdiv_core.solver.trials import Point, Search, run


def solve(div: Divergence, loss: Loss, budgets: Sequence[float]) -> list[Solution]:
    """The optimum at each budget. All lie strictly between 0 and saturation."""
    kernel = kernel_for(div)
    if not budgets:
        return []
    exact = kernel.exact_optima(loss, budgets)
    if exact is not None:
        return exact
    starts = _pilot_starts(kernel, loss, budgets)
    return [solution for solution, _ in _optima(kernel, loss, budgets, starts)]


@quietly
def valley(div: Divergence, loss: Loss, lam: Array) -> Array:
    """c*(λ), which minimises both forms at each λ, whatever the budget."""
    kernel = kernel_for(div)
    exact = kernel.exact_valley(loss, lam)
    if exact is not None:
        return exact
    balancer = balancer_for(kernel, loss)
    searches = [
        balancer.search(x, balancer.first_guess(x, 0), 1, early_stop=False) for x in lam.tolist()
    ]
    return np.array([balancer.c_at(found.trial.point) for found, _ in run(kernel, loss, searches)])


def _optima(
    kernel: Kernel, loss: Loss, budgets: Sequence[float], starts: Sequence[Point | None]
) -> list[tuple[Solution, Point]]:
    outer = BudgetSearch(balancer_for(kernel, loss))
    return run(kernel, loss, [_optimum(outer, *case) for case in zip(budgets, starts, strict=True)])


def _optimum(
    outer: BudgetSearch, budget: float, start: Point | None
) -> Search[tuple[Solution, Point]]:
    """Quickly if that works, and otherwise with no short cut."""
    for early_stop in (True, False):
        with suppress(ConvergenceError):
            measure = yield from outer.search(budget, start if early_stop else None, early_stop)
            found = solution_of(outer.balancer, measure, budget)
            if gap_is_closed(found, outer.loss):
                return found, measure.trial.point
    check_time()  # the truer cause, if it applies
    raise outer.balancer.failure()


def _pilot_starts(kernel: Kernel, loss: Loss, budgets: Sequence[float]) -> Sequence[Point | None]:
    cold, pilot = [None] * len(budgets), loss.pilot()
    if pilot is not None and max(budgets) < kernel.div.saturating_budget(pilot.log_top_mass):
        with suppress(ConvergenceError):  # the full search does not depend on it
            return [point for _, point in _optima(kernel, pilot, budgets, cold)]
    return cold
