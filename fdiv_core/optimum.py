"""The best bound, which is the worst-case mean, with the ν* that reaches it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_CEILING
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.bounds import bound, why_infinite
from fdiv_core.common.arrays import Array, as_reals, float_if_scalar, quietly
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.parameters import BUDGET
from fdiv_core.common.specs import limit_text, short_repr, significant
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.divergences.needs import least_power
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.solver import solve, valley
from fdiv_core.solver.kernels.points import Solution


class Status(StrEnum):
    """The kind of optimum.

    ATTAINED: a density reaches it. BOUNDARY: some mass must pile up at h_max, or escape up the
    tail. SATURATED: the budget can move all the mass to h_max. INFINITE: the loss lacks the moment
    that is needed.
    """

    ATTAINED = "attained"
    BOUNDARY = "boundary"
    SATURATED = "saturated"
    INFINITE = "infinite"


@dataclass(frozen=True)
class WorstCase:
    """ν* = density · π, plus a mass `atom` at h_max when π has no atom there to carry it."""

    atom: float
    _ratio: Callable[[Array], Array]

    def __repr__(self) -> str:
        return short_repr(self, "atom")

    @quietly
    def density(self, h: ArrayLike) -> Any:
        """dν*/dπ at the losses `h`, and 0 above h_max."""
        return float_if_scalar(self._ratio(as_reals("h", h)))


@dataclass(frozen=True)
class Optimum:
    """The result of `optimize`. Where no finite (λ, c) is best, `lam` and `c` are limits."""

    value: float
    lam: float
    c: float
    gap: float  # the dual value minus the mean of a feasible ν
    status: Status
    reason: str
    nu: WorstCase | None = field(compare=False)  # None when the status is infinite

    def __repr__(self) -> str:
        if self.status is Status.INFINITE:
            return short_repr(self, "value", "status", "reason")
        return short_repr(self, "value", "lam", "c", "status")


def optimize(div: DivergenceLike, loss: LossLike, budget: float) -> Optimum:
    """The least bound over (λ, c), which equals sup {E_ν h : D_f(ν, π) ≤ budget}.

    >>> from fdiv_core import divergence, loss
    >>> best = optimize(divergence("chi2"), loss("pareto", alpha=3), 0.1)
    >>> round(best.value, 9), best.status.value
    (1.773861279, 'attained')
    """
    div, loss = as_divergence(div), as_loss(loss)
    return optimize_each(div, loss, [BUDGET.check(budget)])[0]


@quietly
def optimize_each(div: Divergence, loss: Loss, budgets: Sequence[float]) -> list[Optimum]:
    """`optimize` at many budgets, sharing each pass over the loss."""
    known = [_without_search(div, loss, budget) for budget in budgets]
    open_budgets = [budget for budget, best in zip(budgets, known, strict=True) if best is None]
    solutions = iter(solve(div, loss, open_budgets))
    return [best or _from_solution(loss, next(solutions)) for best in known]


def approach_limit(
    div: Divergence,
    loss: Loss,
    budget: float,
    best: Optimum,
    start: tuple[float, float],
    tolerance: float,
) -> tuple[float, float]:
    """Find a point (λ, c) that stands in for an optimum that is only a limit, as λ → 0 or ∞.

    It follows the valley from `start`, until the bound is within `tolerance` of `best` or no longer
    halves its distance from it.
    """
    point = start
    excess = bound(div, loss, budget, *point) - best.value
    with suppress(ConvergenceError, InputError):
        while tolerance < excess < math.inf:
            factor = 4 * excess / tolerance  # the excess falls about as 1/λ, or as λ towards 0
            lam = significant(point[0] * factor if best.lam else point[0] / factor, 1)
            further = lam, valley(div, loss.sketch(), np.array([lam])).item()
            left = bound(div, loss, budget, *further) - best.value
            if not left < excess / 2:
                break
            point, excess = further, left
    return point


def _without_search(div: Divergence, loss: Loss, budget: float) -> Optimum | None:
    if loss.bounded and budget >= div.saturating_budget(loss.log_top_mass) * (1 - 1e-15):
        reason = "The budget is enough to move all the mass to the largest loss."
        nu = _worst_case(loss, np.zeros_like, 1.0)
        return Optimum(loss.h_max, math.inf, loss.h_max, 0.0, Status.SATURATED, reason, nu)
    if not has_moment(1, loss.tail.index) or (budget and not div.need.met_by(loss)):
        return _infinite(why_always_infinite(div, loss))
    if budget == 0:
        reason = "A budget of 0 allows only ν = π, so the worst case is the mean."
        return _at_the_mean(div, loss, reason)
    if budget == math.inf:
        return _infinite(f"The budget is infinite and {loss.label} has no upper limit.")
    if div.sinks(loss):
        reason = f"The lower tail of {loss.label} is so heavy that every ν allowed has mean −∞."
        return _at_the_mean(div, loss, reason)
    return None


def why_always_infinite(div: Divergence, loss: Loss, digits: int = 7) -> str:
    """Why no λ and c give a finite bound on a loss that lacks what `div` needs, and what would."""
    if not has_moment(1, loss.tail.index):
        return (
            f"{loss.title} has no finite mean, so no divergence gives a finite bound. "
            "Clip the loss."
        )
    least = limit_text(least_power(loss), digits, ROUND_CEILING)
    return f"{why_infinite(div, loss, 1.0, 0.0)} Clip the loss, or take a power p > {least}."


def _infinite(reason: str) -> Optimum:
    return Optimum(math.inf, 0.0, math.inf, 0.0, Status.INFINITE, reason, None)


def _at_the_mean(div: Divergence, loss: Loss, reason: str) -> Optimum:
    c = math.inf if div.unit_slope < 0 else -math.inf
    nu = _worst_case(loss, np.ones_like, 0.0)
    return Optimum(loss.mean, 0.0, c, 0.0, Status.ATTAINED, reason, nu)


def _from_solution(loss: Loss, found: Solution) -> Optimum:
    nu = _worst_case(loss, found.ratio, found.pile)
    if nu.atom:
        status = Status.BOUNDARY
        reason = (
            "The best c is on the edge of the domain: the worst case piles "
            f"{100 * found.pile:.3g}% of its mass on the largest loss."
        )
    elif found.escapes:
        status = Status.BOUNDARY
        reason = (
            "The best λ is on the edge of the domain: the worst case is only approached, by "
            "putting ever less mass ever further out in the tail."
        )
    else:
        status = Status.ATTAINED
        reason = "A reweighting ν* of π spends the whole budget and has exactly this mean."
    value = min(max(found.dual, loss.mean), loss.h_max)
    return Optimum(value, found.lam, found.c, max(value - found.primal, 0.0), status, reason, nu)


def _worst_case(loss: Loss, ratio: Callable[[Array], Array], pile: float) -> WorstCase:
    carried = loss.has_top_atom and loss.log_top_mass > -700
    boost = pile * math.exp(-loss.log_top_mass) if carried else 0.0
    return WorstCase(0.0 if carried else pile, partial(_ratio_up_to, ratio, loss.h_max, boost))


def _ratio_up_to(ratio: Callable[[Array], Array], h_max: float, boost: float, h: Array) -> Array:
    if not h.size:
        return h
    return np.where(h > h_max, 0.0, ratio(np.minimum(h, h_max)) + boost * (h == h_max))
