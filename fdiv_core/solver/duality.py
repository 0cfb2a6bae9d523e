"""From the measure that a search ends on to a dual value, a primal value and ν*."""

import math
from functools import partial

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.losses.base import Loss
from fdiv_core.solver.balance import FAR_INTERCEPT, ROUNDING, Balancer
from fdiv_core.solver.kernels import Kernel
from fdiv_core.solver.kernels.points import Solution
from fdiv_core.solver.trials import Measure, Point, Trial, divide, stacked

_LARGEST_GAP = 2e-8


def _dual(budget: float, trial: Trial) -> float:
    lam, origin, intercept, _ = trial.point
    rounding = ROUNDING * max(abs(intercept) - FAR_INTERCEPT, 0)  # keeps it an upper bound
    return origin + (trial.moment - intercept + budget + rounding) / lam


def _mass_and_mean(measure: Measure, h_max: float) -> tuple[float, float]:
    base = measure.trial.point.origin
    mass, excess = measure.pile, measure.pile and measure.pile * (h_max - base)
    for share, trial in measure.parts:
        lam, origin, intercept, _ = trial.point
        weight = 1 + trial.surplus
        mass += share * weight
        # E[t u] = cost + moment, by Young–Fenchel's equality.
        excess += share * (
            weight * (origin - base - intercept / lam) + (trial.cost + trial.moment) / lam
        )
    return mass, base + divide(excess, mass)


def solution_of(balancer: Balancer, measure: Measure, budget: float) -> Solution:
    """The dual value at the point where a search ended, and the mean of a feasible ν near it."""
    div, loss = balancer.div, balancer.loss
    best = min((trial for _, trial in measure.parts), key=partial(_dual, budget))
    lam = best.point.lam
    mass, primal = _mass_and_mean(measure, loss.h_max)
    if measure.cost > budget + balancer.noise(lam):
        # Mixing with π brings the cost within the budget. If π has mean −∞, price it at 1/λ.
        stake = primal - loss.mean if math.isfinite(loss.mean) else measure.cost / lam
        primal -= stake * (1 - budget / measure.cost)
    # At λ's limit, what is left of the budget buys a vanishing mass ever further out in the tail.
    limit = div.lam_limit(loss)
    escapes = lam > (1 - 1e-9) * limit and measure.cost < (1 - 1e-6) * budget
    primal += (budget - measure.cost) / limit if escapes else 0.0
    on_edge = measure.pile and div.finite_on_limit(loss)
    c = balancer.c_at(best.point._replace(clearance=0.0) if on_edge else best.point)
    parts = [(share / mass, trial.point) for share, trial in measure.parts if share and mass]
    ratio = partial(_mixed_ratio, balancer.kernel, loss.h_max, parts)
    return Solution(lam, c, _dual(budget, best), primal, ratio, divide(measure.pile, mass), escapes)


def gap_is_closed(found: Solution, loss: Loss) -> bool:
    """Whether the dual and the primal value agree to 2·10⁻⁸ of the problem's own scale."""
    size = abs(found.dual - loss.centre) + loss.deviation
    allowed = _LARGEST_GAP * size + 4 * math.ulp(found.dual)
    return math.isfinite(found.dual) and abs(found.dual - found.primal) <= allowed


def _mixed_ratio(kernel: Kernel, h_max: float, parts: list[tuple[float, Point]], h: Array) -> Array:
    terms = [share * kernel.density_ratio(h, stacked([point]), h_max) for share, point in parts]
    return np.asarray(sum(terms))
