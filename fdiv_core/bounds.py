"""Theorem 3's two bounds at a given (λ, c)."""

import math
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.common.arrays import Array, float_if_scalar, quietly
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.parameters import BUDGET, LAMBDA, SHIFT, check_together
from fdiv_core.common.specs import limit_text, significant
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.divergences.needs import describe_tail
from fdiv_core.losses.base import Loss
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.solver.kernels import kernel_for

FORMS = ("plain", "refined")


def forms_of(div: Divergence) -> tuple[str, ...]:
    """The forms of the bound that hold for `div`."""
    return FORMS if div.refinable else FORMS[:1]


def check_form(div: Divergence, form: str) -> None:
    """Raise `InputError` unless `form` names a form of the bound that holds for `div`."""
    if not isinstance(form, str) or form not in FORMS:
        raise InputError(f"form must be 'plain' or 'refined', got {reprlib.repr(form)}")
    if form == "refined" and not div.refinable:
        raise InputError(
            f"form must be 'plain' for {div.label}: the refined form holds only where 1/f″ is "
            "concave, that is for KL and for powers 1 < p ≤ 2"
        )


def check_arguments(budget: ArrayLike, lam: ArrayLike, c: ArrayLike) -> tuple[Array, Array, Array]:
    """The budget, λ and c as checked arrays, with λ and c broadcast against each other."""
    budgets, lams, cs = check_together({BUDGET: budget, LAMBDA: lam, SHIFT: c})
    lams, cs = np.broadcast_arrays(lams, cs)
    return budgets, lams, cs


@quietly
def bound(
    div: DivergenceLike,
    loss: LossLike,
    budget: ArrayLike,
    lam: ArrayLike,
    c: ArrayLike,
    form: str = "plain",
) -> Any:
    """An upper bound on E_ν h for every ν with D_f(ν, π) ≤ budget. With s = λ(h − c):

        plain, (12)     c + (E f*(s) + budget) / λ
        refined, (11)   plain + (f(m) − (m − 1) f′(m)) / λ,  m = E f*′(s)

    `budget`, `lam` and `c` broadcast. The result is a float or an array, +∞ off the domain.

    >>> from fdiv_core import divergence, empirical
    >>> round(bound(divergence("chi2"), empirical([1, 2, 3, 10]), 0.2, lam=0.4, c=1.5), 9)
    6.36875
    """
    div, loss = as_divergence(div), as_loss(loss)
    check_form(div, form)
    budgets, lams, cs = check_arguments(budget, lam, c)
    base = np.full(lams.shape, np.inf)
    finite = np.asarray(div.is_finite(loss, lams, cs))
    if div.sinks(loss):
        base[finite] = -np.inf
    else:
        finite &= np.isfinite(cs + div.unit_slope / lams)
        if finite.any():
            kernel = kernel_for(div)
            evaluate = kernel.refined if form == "refined" else kernel.plain
            base[finite] = evaluate(loss, lams[finite], cs[finite])
    if np.isnan(base).any():
        raise ConvergenceError("The bound overflows at this λ and c. Try less extreme values.")
    if math.isfinite(loss.mean):  # ν = π is always allowed, so anything less is rounding
        base = np.maximum(base, loss.mean)
    price = budgets / lams
    return float_if_scalar(np.where(price == np.inf, np.inf, base + price))


@quietly
def rounded_inside(
    div: Divergence, loss: Loss, lam: float, c: float, digits: int
) -> tuple[float, float]:
    """λ and c to so many digits, rounded away from any edge beyond which the bound is +∞.

    Whoever types the printed point then gets a finite bound. Limits such as λ = ∞ stay as they are.
    """
    if not (0 < lam < math.inf and math.isfinite(c)):
        return lam, c
    short_lam, short_c = significant(lam, digits), significant(c, digits)
    if not div.is_finite(loss, np.array(lam), np.array(c)):
        # The bound is +∞ here, and must stay so at the printed point.
        crossed = div.is_finite(loss, np.array(short_lam), np.array(short_c))
        return (lam, c) if crossed else (short_lam, short_c)
    if short_lam >= div.lam_limit(loss):
        short_lam = significant(lam, digits, ROUND_FLOOR)
    if not div.is_finite(loss, np.array(short_lam), np.array(short_c)):
        edge = float(div.c_limit(loss, np.array(short_lam)))
        least = edge if div.finite_on_limit(loss) else math.nextafter(edge, math.inf)
        short_c = significant(least, digits, ROUND_CEILING)
    return short_lam, short_c


def shorten_point(
    div: Divergence,
    loss: Loss,
    budget: float,
    point: tuple[float, float],
    allowed: float,
    lengths: Iterable[int],
) -> tuple[float, float]:
    """Round (λ, c) to the first of these `lengths`, in digits, whose bound is at most `allowed`.

    If there is none, the point keeps every digit.
    """
    for digits in lengths:
        shorter = rounded_inside(div, loss, *point, digits)
        with suppress(ConvergenceError):
            if bound(div, loss, budget, *shorter) <= allowed:
                return shorter
    return point


def why_infinite(div: Divergence, loss: Loss, lam: float, c: float, digits: int = 7) -> str:
    """Why `bound` is +∞ at this point, in a sentence. A limit on λ or c has so many digits."""
    if not div.need.met_by(loss):
        return f"{div.label} needs {div.need.phrase}. {describe_tail(loss)}."
    if lam >= div.lam_limit(loss):
        highest = limit_text(div.lam_limit(loss), digits, ROUND_FLOOR)
        return f"The exponential moment exists only for λ < {highest}."
    if not div.is_finite(loss, np.array(lam), np.array(c)):
        limit = limit_text(float(div.c_limit(loss, np.array(lam))), digits, ROUND_CEILING)
        relation = "at least" if div.finite_on_limit(loss) else "above"
        return f"f* is +∞ at the largest loss here: at this λ, c must be {relation} {limit}."
    return "The bound here is beyond the largest number that a float can hold."
