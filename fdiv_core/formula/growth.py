"""The limits of a formula at 0 and at ∞, worked out by algebra on its series."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.far_cost import CostTerm, FarCost
from fdiv_core.divergences.needs import ExponentialMoment
from fdiv_core.divergences.numerical.growth import ConjugateGrowth, PowerLike, Unknown, Wall
from fdiv_core.divergences.numerical.knots import Function
from fdiv_core.formula.series import ONE, Monomial, Series, T, Unsettled, compare

_Result = TypeVar("_Result")

LARGE = Series({T: 1.0})
SMALL = 1 / LARGE


@quietly
def settled(question: Callable[[], _Result]) -> _Result | None:
    """The answer to a question about series, or None if their algebra cannot give one."""
    try:
        return question()
    except InputError:
        raise
    except (ArithmeticError, ValueError):
        return None


def _power_of_t(monomial: Monomial) -> tuple[Fraction, Monomial] | None:
    """p and the slower factors, unless some factor is an exponential."""
    if not all(isinstance(factor, int) for factor, _ in monomial):
        return None
    return dict(monomial).get(0, Fraction(0)), tuple(pair for pair in monomial if pair[0] != 0)


def _leading_if_convex(name: str, series: Series) -> tuple[Monomial, float]:
    monomial, size = series.leading
    if size < 0:
        raise InputError(f"{name} must be convex, but it bends downwards as t → ∞")
    return monomial, size


def growth_from_f(function: Function) -> ConjugateGrowth:
    """How fast f* grows, from the leading term of f as t → ∞.

    For example, f ~ t^p gives f* ~ s^(p/(p − 1)), and f ~ t log t gives f* ~ e^s.
    """
    series = Series.of(function(LARGE))
    slope = (series / LARGE).limit()
    if math.isfinite(slope):
        offset = settled((series - slope * LARGE).limit)
        if offset == math.inf:
            raise InputError("f must be convex, but it bends downwards as t → ∞")
        return Wall(slope=slope, closed=offset is not None and math.isfinite(offset))
    monomial, size = _leading_if_convex("f", series)
    match _power_of_t(monomial):
        case (p, slower) if p > 1:
            return PowerLike(float(p / (p - 1)), -compare(slower, ONE))
        case (_, ((1, logs),)):
            return ExponentialMoment(float(1 / logs), math.pow(size, -1 / logs))
        case None if (series.log() / LARGE.log()).limit() == math.inf:
            # f* is at most of order s log s exactly when log f is at least of order t.
            return PowerLike(1.0, 1, above_log=(series.log() / LARGE).limit() == 0)
    return Unknown()


def growth_from_g(function: Function) -> ConjugateGrowth:
    """How fast f* grows, from the leading term of the moment function g, which f* follows."""
    series = Series.of(function(LARGE))
    if math.isfinite((series / LARGE).limit()):
        raise InputError("g must grow faster than t, but g(t)/t stays bounded")
    match _power_of_t(_leading_if_convex("g", series)[0]):
        case (q, slower):
            above_log = q == 1 and compare(slower, LARGE.log().leading[0]) > 0
            return PowerLike(float(q), compare(slower, ONE), above_log=above_log)
    match series.log().leading:
        case (((0, stretch),), rate):
            return ExponentialMoment(float(stretch), rate)
    return Unknown()


def start_of(function: Function) -> tuple[float, float]:
    """The limits of a function and of its slope as t → 0."""
    series = Series.of(function(SMALL))
    value = series.limit()
    return value, ((series - value) * LARGE).limit() if math.isfinite(value) else -math.inf


def _as_cost_term(monomial: Monomial, size: float) -> CostTerm:
    term = CostTerm(size)
    for factor, exponent in monomial:
        match factor:
            case 0:
                term = term._replace(power=float(exponent))
            case 1:
                term = term._replace(logs=float(exponent))
            case ((0, stretch),) if not term.rate:
                term = term._replace(rate=float(exponent), stretch=float(stretch))
            case _:
                raise Unsettled
    return term


def find_far_cost(side: int, unit_slope: float, function: Function) -> FarCost:
    """Work out what a unit of mass costs as t → ∞ on the `side` 1, or as t → 0 on the side −1."""
    t = LARGE if side > 0 else SMALL
    cost = Series.of(function(t)) - unit_slope * (t - 1)
    cost = cost / LARGE if side > 0 else cost
    if not cost.leading[1] > 0:
        raise Unsettled
    terms = tuple(_as_cost_term(*term) for term in cost.terms.items())
    return FarCost(terms, None if cost.rest is None else _as_cost_term(cost.rest, terms[0].size))


def bend_at_zero(function: Function) -> float | None:
    """f″(0), if it and f′(0) are finite and it is positive."""
    value, slope = start_of(function)
    bend = 2 * ((Series.of(function(SMALL)) - value - slope * SMALL) * LARGE * LARGE).limit()
    return bend if 0 < bend < math.inf else None
