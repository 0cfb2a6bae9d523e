"""How likely an event can become within a budget, and how high a quantile can go."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdiv_core.common.arrays import Array, float_if_scalar, quietly
from fdiv_core.common.deadline import check_time
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.parameters import BUDGET, Parameter, check_together
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.risk.event_cost import EventCost
from fdiv_core.risk.survival import upper_quantile
from fdiv_core.solver.roots import bisected

PROBABILITY = Parameter(
    "probability", "P", "Probability of an event under π", 0, 1, closed=True, share=True
)
LEVEL = Parameter("level", "β", "Level of the quantile", 0, 1, share=True)
THRESHOLD = Parameter("above", "x", "The event is a loss above this")

_MARGIN = 1e-11  # answers are raised by this share, which is more than rounding takes from them
_TIE = 4e-15  # a cost within this share of the budget equals it
_LEAST_GAIN = -37.0  # of log(Q/P − 1): below it, Q rounds to P
_BLOCK = 4096  # events searched at once, so that memory stays level


@quietly
def worst_probability(div: DivergenceLike, probability: ArrayLike, budget: ArrayLike) -> Any:
    """The largest ν(A) with D_f(ν, π) ≤ budget, for an event A with π(A) = probability.

    That is the largest Q with P f(Q/P) + (1 − P) f((1 − Q)/(1 − P)) ≤ budget, where P is the
    probability. `probability` and `budget` broadcast. The result is rounded upwards.

    >>> from fdiv_core import divergence
    >>> worst_probability(divergence("chi2"), [0, 0.1, 0.5], 0.04).round(9)
    array([0.  , 0.16, 0.6 ])
    """
    div = as_divergence(div)
    checked = check_together({PROBABILITY: probability, BUDGET: budget})
    chances, budgets = np.broadcast_arrays(*checked)
    worst, cost = np.abs(chances).flatten(), EventCost(div)
    budgets = budgets.ravel()
    movable = np.flatnonzero((worst > 0) & (worst < 1) & (budgets > 0))
    for start in range(0, movable.size, _BLOCK):
        check_time()
        rows = movable[start : start + _BLOCK]
        worst[rows] = _raised(cost, worst[rows], budgets[rows], div)
    return float_if_scalar(worst.reshape(chances.shape))


def _raised(cost: EventCost, chance: Array, budget: Array, div: Divergence) -> Array:
    """The Q of each event. The search is for its gain, log(Q/P − 1), which is never too large."""
    log_chance, log_budget = np.log(chance), np.log(budget)
    room = 1 - chance

    def overspend(gain: Array, rows: NDArray[np.intp]) -> Array:
        moved = np.minimum(np.exp(gain + log_chance[rows]), room[rows])
        spent = cost(np.logaddexp(0, gain), chance[rows] + moved, room[rows] - moved, moved)
        return np.log(spent) - log_budget[rows]

    most = np.log(room) - log_chance
    saturated = cost(-log_chance, np.ones_like(room), np.zeros_like(room), room) <= budget
    least = np.where(saturated, most, np.minimum(_LEAST_GAIN, most))
    if div.typical_curvature < math.inf:  # a small move costs about f″(1) (Q − P)²/2P(1 − P)
        guess = (log_budget + most + np.log(2 / div.typical_curvature)) / 2
    else:  # at a corner it costs Q − P times the jump in f′
        guess = log_budget - log_chance - np.log(div.slope_at_infinity - div.slope_at_zero)
    gain = _roots(overspend, np.clip(np.nan_to_num(guess), least, most - 0.1), least, most)
    worst = (chance + np.exp(gain + log_chance)) * (1 + _MARGIN)
    div.check_reach(np.array([worst / chance, (1 - worst) / room])[:, worst < 1])
    return np.minimum(np.nextafter(worst, 2), 1)


def _roots(
    overspend: Callable[[Array, NDArray[np.intp]], Array], gain: Array, low: Array, high: Array
) -> Array:
    """Many gains at once, each at or just above the zero of `overspend`, by guarded secants.

    The cost is convex in Q, so `overspend` has a slope of at least 1. Each of its values therefore
    brackets the zero from both sides. SciPy's `find_root` alone takes longer than all of this.
    """
    found, rows = high.copy(), np.arange(gain.size)
    last_gain = last_value = np.full_like(gain, np.nan)
    last_move = move_before = np.full_like(gain, np.inf)
    for _ in range(300):
        value = overspend(gain, rows)
        low = np.fmin(np.fmax(low, gain - np.maximum(value, 0)), high)
        high = np.fmax(np.fmin(high, gain - np.minimum(value, 0)), low)
        found[rows] = high
        slope = (value - last_value) / (gain - last_gain)
        move = -value / np.where(np.isnan(last_value), 1.5, np.fmax(slope, 1))
        trial = np.clip(gain + move, low, high)
        shrinks = (np.abs(move) <= move_before / 2) & (np.abs(trial - gain - move) < 1e-13)
        trial = np.where(shrinks & (trial != gain), trial, (low + high) / 2)
        # A small gain is a small part of Q, so it needs fewer digits.
        unsettled = high - low > 1e-12 * (1 + np.exp(-high))
        if not unsettled.any():
            return found
        state = rows, trial, gain, value, np.abs(trial - gain), last_move, low, high
        rows, gain, last_gain, last_value, last_move, move_before, low, high = (
            part[unsettled] for part in state
        )
    raise ConvergenceError("The search for the worst probability did not settle.")


@quietly
def worst_quantile(div: DivergenceLike, loss: LossLike, budget: ArrayLike, level: ArrayLike) -> Any:
    """The largest `level`-quantile of the loss under any ν with D_f(ν, π) ≤ budget.

    That is the least x at which the worst probability of h > x is at most 1 − level. It needs no
    moment. It is +∞ if there is no such x, or none below 1e300. `budget` and `level` broadcast.

    >>> from fdiv_core import divergence, loss
    >>> heavy = loss("pareto", alpha=3)
    >>> [round(worst_quantile(divergence(name), heavy, 0.1, 0.99), 4) for name in ("kl", "tv")]
    [181.2805, inf]
    """
    div, loss = as_divergence(div), as_loss(loss)
    levels, budgets = np.broadcast_arrays(*check_together({LEVEL: level, BUDGET: budget}))
    # Rounding must not decide a tie, such as 95% of 20 values, or a budget of 0.01 at 99%. So the
    # level and the budget are each taken as given, a little leniently, and a little harshly.
    slack = np.outer([0, 1, -1], np.spacing(levels) / 2).ravel()
    nudged = np.outer(1 + _TIE * np.array([1, -1, 1]), budgets).ravel()
    thrice = np.tile(levels.ravel(), 3)
    chance, rest = 1 - thrice + slack, thrice - slack
    log_chance = np.where(rest < 0.5, np.log1p(-rest), np.log(chance))
    log_ratio = _log_largest_ratio(EventCost(div), chance, rest, nudged)
    if not loss.has_top_atom:  # or else so rare an event can only mean h_max
        div.check_reach(np.exp(log_ratio[nudged < np.inf]))
    given, lenient, harsh = (log_chance - log_ratio).reshape(3, -1)
    safe = given * (1 + _MARGIN / 100) - _MARGIN * np.minimum(log_ratio[: given.size], 1)
    tied = lenient - _MARGIN / 10 * np.maximum(lenient, -1)
    found = [
        loss.h_max if lifts_all else upper_quantile(loss, *logs)
        for lifts_all, *logs in zip(harsh == -np.inf, safe.tolist(), tied.tolist(), strict=True)
    ]
    return float_if_scalar(np.reshape(found, levels.shape))


def _log_largest_ratio(cost: EventCost, chance: Array, rest: Array, budget: Array) -> Array:
    """log(chance/P), for the least P that the budget raises to `chance`. It may be +∞."""

    def is_affordable(log_log_ratio: Array) -> Any:
        log_ratio = np.exp(log_log_ratio)
        return cost(log_ratio, chance, rest, -chance * np.expm1(-log_ratio)) <= budget

    # P itself can be far below the floats: KL takes it to about exp(−budget/chance).
    least, most = np.full_like(chance, -745.0), np.full_like(chance, 700.0)
    log_ratio = np.exp(bisected(is_affordable, least, most, 62)[1])
    return np.select([budget == 0, is_affordable(most)], [0, np.inf], log_ratio)
