"""From what the user gives, a formula or a callable, to a checked divergence."""

import math
import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import bisect

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.numerical.conjugation import (
    USUAL,
    check_bends_at_one,
    limits_at_zero,
    tabulate,
)
from fdiv_core.divergences.numerical.growth import Unknown, Wall
from fdiv_core.divergences.numerical.knots import (
    GRID,
    Function,
    Knots,
    Sampled,
    Sampler,
    check_convex,
    refined,
    usable_part,
)
from fdiv_core.divergences.numerical.spline import ConjugateSpline
from fdiv_core.divergences.numerical.tabulated import Tabulated
from fdiv_core.formula import growth
from fdiv_core.formula.growth import settled
from fdiv_core.formula.parsing import Formula
from fdiv_core.formula.sampling import is_traceable, opaque_sampler, traced

_CORNER = "g's slope must pass through 1, and not jump over it"


class _Given(NamedTuple):
    function: Function
    sampler: Sampler
    transparent: bool  # it accepts a `Quantity`, so its limits can be worked out
    text: str
    latex: str

    def ask(self, question: Callable[[Function], Any]) -> Any:
        return settled(partial(question, self.function)) if self.transparent else None


def _given(name: str, given: Any) -> _Given:
    if isinstance(given, str):
        formula = Formula(name, given)
        short = formula.text if len(formula.text) <= 48 else f"{formula.text[:45]}…"
        return _Given(formula, partial(traced, formula), True, short, formula.latex)
    if not callable(given):
        raise InputError(f"{name} must be a formula in t or a callable, got {reprlib.repr(given)}")
    transparent = is_traceable(name, given)
    sampler = partial(traced, given) if transparent else opaque_sampler(name, given)
    return _Given(given, sampler, transparent, "", r"\text{your own function}")


def from_f(f: Any) -> Tabulated:
    """The divergence D_f, for an f given as a formula in t or as a callable."""
    given = _given("f", f)
    need = given.ask(growth.growth_from_f) or Unknown()
    div = tabulate(given.sampler, need, given.ask(growth.start_of), given.transparent)
    div.function, div.f_latex = given.function, given.latex
    div.curvature_at_zero = given.ask(growth.bend_at_zero)
    above, below = (partial(growth.find_far_cost, side, div.unit_slope) for side in (1, -1))
    div.worked_out = given.ask(above), given.ask(below)
    div.label = f"f(t) = {given.text}" if given.text else "Your own f"
    return div


def _where_slope_is(sampler: Sampler, slope: float) -> float:
    """The least point at which a convex function is steeper than `slope`."""
    steeper = np.flatnonzero(sampler(np.exp(GRID)).slope > slope)
    if not steeper.size:
        raise InputError("g must grow faster than t, but its slope levels off")
    if not steeper[0]:
        return 0.0

    def side(x: float) -> float:
        return 1.0 if sampler(np.exp([x])).slope.item() > slope else -1.0

    return math.exp(bisect(side, *GRID[steeper[0] - 1 : steeper[0] + 1], xtol=1e-16))


@quietly
def from_g(g: Any) -> Tabulated:
    """Appendix A.2: f* is g on s ≥ 0, less its slope at 0 if that is positive, and level below."""
    given = _given("g", g)
    check_convex("g", given.sampler, USUAL)
    need = given.ask(growth.growth_from_g) or Unknown()
    at_zero, first_slope = given.ask(growth.start_of) or limits_at_zero(given.sampler, 1e-100)
    if not given.transparent:
        first_slope = given.sampler(
            np.array([1e-6 if abs(at_zero) > 1e-50 else 1e-100])
        ).slope.item()
    if not math.isfinite(at_zero):
        raise InputError("g must be a finite number for every t ≥ 0, but not at 0")
    drift = max(first_slope, 0.0)
    floor = 0.0 if first_slope >= 0 else _where_slope_is(given.sampler, 0.0)
    unit_slope = _where_slope_is(given.sampler, drift + 1)
    if unit_slope <= floor * (1 + 1e-9):
        raise InputError(_CORNER)
    level = given.sampler(np.array([unit_slope])).value.item()

    def typed_at(x: Array) -> Array:
        return floor + (unit_slope - floor) * np.exp(x)

    def graph(x: Array) -> Knots:
        s = typed_at(x)
        jet, u = given.sampler(s), (unit_slope - floor) * np.expm1(x)
        t = np.where(x == 0, 1.0, np.maximum(jet.slope - drift, 0))
        noise = jet.error + 2.3e-16 * (abs(level) + np.abs(s * jet.slope))
        return Knots(x, u, t, jet.value - level - drift * u, noise)

    knots = usable_part("g", graph, typed_at)
    check_convex("g", given.sampler, np.unique(typed_at(knots.x)))
    if not knots.t[-1] > 1.01 * np.interp(knots.x[-1] / 2, knots.x, knots.t):
        raise InputError("g must grow faster than t, but its slope levels off")
    check_bends_at_one(_CORNER, knots)
    spline = ConjugateSpline(refined("g", graph, knots.take(knots.x > -37)), math.inf)
    f_at_zero = -(spline.at(spline.starts[:1])[0].item() + unit_slope)
    div = Tabulated(spline, need, unit_slope, (f_at_zero, floor), None)
    div.label = f"From g(t) = {given.text}" if given.text else "From your own g"
    div.f_latex = rf"g^*(t) - g^*(1), \quad g(t) = {given.latex}"
    tilt = rf" - {drift:.6g}\,s_+" if drift else ""
    argument = rf"\max(s, {floor:.6g})" if floor else "s_+"
    constant = unit_slope - level + drift * unit_slope
    div.conjugate_latex = rf"g({argument}){tilt} {constant:+.6g}"
    return div


def _reversed(f: Function, t: Any) -> Any:
    return t * f(1 / t)


def _sample_reversed(div: Divergence, t: Array) -> Sampled:
    value, slope = div.f(1 / t), div.f_prime(1 / t)
    error = 1e-12 * (np.abs(t * value) + np.abs(slope) + t * abs(div.unit_slope))
    return Sampled(t * value, value - slope / t, error)


@quietly
def reversed_numerically(div: Divergence) -> Tabulated:
    """t f(1/t), for an f whose reverse is not in the catalogue."""
    if (function := getattr(div, "function", None)) is not None:
        reverse = from_f(partial(_reversed, function))
    else:  # there is no formula, but f(0) becomes the slope at ∞
        wall = div.f(np.zeros(1)).item()
        need = Wall(slope=wall) if wall < math.inf else Unknown()
        reverse = tabulate(partial(_sample_reversed, div), need, start=None, exact_slopes=False)
        reverse.nbytes += div.nbytes  # its sampler keeps the original
        reverse.worked_out = div.far_costs[1], div.far_costs[0]
    reverse.label = f"Reverse of {div.label.removeprefix('From ')}"
    reverse.f_latex = rf"t\,f_0(1/t), \quad f_0(t) = {div.f_latex}"
    return reverse
