"""The bounds that the paper and its forerunner offer for one divergence, each at its best."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from fdiv_core.common.arrays import quietly
from fdiv_core.common.parameters import BUDGET, LAMBDA, SHIFT
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.divergences.capped import Lin
from fdiv_core.divergences.power import Power
from fdiv_core.losses.base import Loss
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.optimum import Optimum, optimize
from fdiv_core.paper.closed_forms import ClosedForm, rows_for, table_rows
from fdiv_core.solver.roots import find_least


class Rung(NamedTuple):
    """A named bound and its value."""

    name: str
    value: float


@quietly
def least_of(row: ClosedForm, loss: Loss, budget: float, best: Optimum) -> float:
    """A row's least value over its free parameters. `best` is the divergence's optimum."""
    if not row.free:
        return float(row.value(loss, budget))
    if not math.isfinite(best.value) or best.lam == 0:
        return best.value
    if abs(best.c - loss.centre) > 1e4 * (abs(best.value - loss.centre) + loss.deviation):
        return best.value  # so small a budget that a row, as it is written, cancels
    if row.reaches_optimum:  # if λ* is infinite, it does so in the limit
        return (
            float(row.value(loss, budget, best.lam, best.c)) if best.lam < math.inf else best.value
        )

    def at(log_room: float) -> float:
        return float(row.value(loss, budget, c=loss.h_max + loss.deviation * np.exp(log_room)))

    found = minimize_scalar(at, bounds=(-40, 14), method="bounded", options={"xatol": 1e-7})
    return min(float(found.fun), at(-math.inf))


@quietly
def _least_given(
    row: ClosedForm, loss: Loss, budget: float, point: dict[str, float], missing: str
) -> float:
    """A row's least value over the one parameter that `point` leaves open."""

    def at(log_size: float) -> float:
        size = loss.spread * math.exp(log_size)
        chosen = 1 / size if missing == "lam" else loss.h_max + size
        return float(row.value(loss, budget, **point, **{missing: chosen}))

    return at(find_least(at, np.linspace(-40, 40, 41))) if loss.bounded else math.inf


def closed_forms(
    div: DivergenceLike,
    loss: LossLike,
    budget: float,
    lam: float | None = None,
    c: float | None = None,
) -> dict[str, float]:
    """The value of each of the paper's closed forms that holds for this case, by its name.

    Each is taken at the `lam` and `c` that you give, of which it may use only a part, and at its
    best over any other that it uses.

    >>> round(closed_forms("chi2", [1, 2, 3, 10], 2)["Table 1, refined at c = 0"], 9)
    9.0
    """
    div, loss, budget = as_divergence(div), as_loss(loss), BUDGET.check(budget)
    given = {LAMBDA: lam, SHIFT: c}
    point = {one.name: one.check(x) for one, x in given.items() if x is not None}

    def value_of(row: ClosedForm) -> float:
        missing = [name for name in row.free if name not in point]
        if not missing:
            return float(row.value(loss, budget, **point))
        if len(missing) < len(row.free):
            return _least_given(row, loss, budget, point, *missing)
        return least_of(row, loss, budget, optimize(div, loss, budget))

    return {row.name: value_of(row) for row in rows_for(div, loss)}


def closed_rungs(div: Divergence, loss: Loss, budget: float, best: Optimum) -> list[Rung]:
    """Each closed form for `div`, minimised over its free parameters. `best` is the optimum."""
    symbols = {"lam": "λ", "c": "c"}
    return [
        Rung(
            f"{row.name}, at its best {' and '.join(symbols[x] for x in row.free)}"
            if row.free
            else row.name,
            least_of(row, loss, budget, best),
        )
        for row in rows_for(div, loss)
    ]


def alquier_guedj(div: Divergence, loss: Loss, budget: float) -> float | None:
    """Their bound of 2018, (E h₊^q)^(1/q) (1 + ρ)^(1/p): the power row at c = 0, for p > 1."""
    if not (isinstance(div, Power) and div.p > 1):
        return None
    return float(table_rows(div)[0].value(loss, budget, c=0))


def improvement(div: Divergence, loss: Loss, budget: float) -> tuple[float, float] | None:
    """Alquier and Guedj's bound, and the refined row that improves on it for 1 < p ≤ 2."""
    earlier = alquier_guedj(div, loss, budget)
    if earlier is None or not div.refinable:
        return None
    return earlier, float(table_rows(div)[1].value(loss, budget))


def as_printed(div: Divergence, loss: Loss, budget: float) -> float | None:
    """The least value of Lin's row as version 1 misprints it, or None for another divergence.

    The sign error adds −2θ log θ to the budget.
    """
    return optimize(div, loss, budget - 2 * div.unit_slope).value if isinstance(div, Lin) else None
