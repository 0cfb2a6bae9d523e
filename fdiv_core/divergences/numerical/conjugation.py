"""From values of f to a divergence whose conjugate is a spline."""

import math
from functools import partial

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.numerical.growth import ConjugateGrowth, Unknown, Wall
from fdiv_core.divergences.numerical.knots import (
    GRID,
    WALL_REACHED,
    Knots,
    Sampler,
    check_convex,
    refined,
    usable_part,
)
from fdiv_core.divergences.numerical.spline import ConjugateSpline
from fdiv_core.divergences.numerical.tabulated import Tabulated

USUAL = np.exp(GRID[np.abs(GRID) < 6])  # the values of t that are checked first


def _settles(y: Array) -> bool:
    """Whether three values, the one nearest to the limit first, close in on a finite limit."""
    return bool(abs(y[0] - y[1]) <= 0.5 * abs(y[1] - y[2]) + 1e-9 * abs(y[2]))


def limits_at_zero(sampler: Sampler, nearest: float) -> tuple[float, float]:
    """The value and the slope at 0, judged by whether they settle on the way to t = `nearest`."""
    value, slope, _ = sampler(nearest ** np.array([1, 0.5, 0.25]))
    return (
        float(value[0]) if _settles(value) else math.inf,
        float(slope[0]) if _settles(slope) else -math.inf,
    )


def check_bends_at_one(complaint: str, knots: Knots) -> None:
    """Raise `complaint` unless f rises above its tangent at 1 on both sides."""
    beside = (knots.x != 0) & (np.abs(np.log(knots.t)) < 0.2)
    height = knots.u * knots.t - knots.phi  # f above its tangent at 1
    for side in (knots.x < 0, knots.x > 0):
        rows = np.flatnonzero(beside & side)
        if not rows.size or not (height[rows] > 4 * knots.noise[rows]).any():
            raise InputError(complaint)


def _up_to_wall(knots: Knots, need: ConjugateGrowth, unit_slope: float) -> tuple[Knots, float]:
    """The knots that are clear of f′(∞), and the u there."""
    wall = need.slope - unit_slope if isinstance(need, Wall) else math.inf
    if isinstance(need, Unknown):
        # If its slope levels off, f goes on as its last tangent, which can only raise the bound.
        last, halfway = knots.u[-1], np.interp(knots.x[-1] / 2, knots.x, knots.u)
        wall = float(last) if last < 1.01 * halfway else math.inf
    reached = np.flatnonzero((knots.x > 0) & (knots.u >= wall * (1 - WALL_REACHED)))
    return knots.take(slice(reached[0] + 1 if reached.size else None)), wall


def _rise_to_wall(last: Knots, spline: ConjugateSpline) -> float:
    """How far f*(f′(∞)) lies above the spline's end, by Aitken's rule on even steps in log t."""
    near, far = -np.diff(last.phi)
    if not (last.x[0] > 6 and 4 * last.noise[0] < near < far):
        return 0.0
    return max(float(last.phi[0] + near * near / (far - near)) - spline.top_phi, 0.0)


def _graph_of(sampler: Sampler, at_one: float, unit_slope: float, x: Array) -> Knots:
    """Points of f* from f at t = e^x, since f*(f′(t)) = t f′(t) − f(t)."""
    t = np.exp(x)
    jet = sampler(t)
    phi = t * jet.slope - (jet.value - at_one) - unit_slope
    noise = jet.error + 2.3e-16 * (np.abs(t * jet.slope) + abs(unit_slope))
    return Knots(x, jet.slope - unit_slope, t, phi, noise)


@quietly
def tabulate(
    sampler: Sampler, need: ConjugateGrowth, start: tuple[float, float] | None, exact_slopes: bool
) -> Tabulated:
    """The divergence of the f that `sampler` gives, once f is checked to be convex with f(1) = 0.

    `start` is f(0) and f′(0), if they are known.
    """
    one = sampler(np.ones(1))
    at_one, unit_slope = one.value.item(), one.slope.item()
    size = np.abs(sampler(np.array([0.5, 2])).value).min()
    if not abs(at_one) <= np.fmax(30 * one.error.item(), 1e-12 * size) < math.inf:
        remedy = f"; subtract {at_one:.12g} from it" if math.isfinite(at_one) else ""
        raise InputError(f"f(1) must be 0, got {at_one:.12g}{remedy}")
    check_convex("f", sampler, USUAL)

    graph = partial(_graph_of, sampler, at_one, unit_slope)
    knots = usable_part("f", graph, np.exp)
    check_convex("f", sampler, knots.t)
    check_bends_at_one("f must bend at t = 1, and follow its tangent on neither side", knots)
    at_zero = (start or limits_at_zero(sampler, knots.t[0]))[0]
    if not exact_slopes:  # close to 0, finite differences are all rounding
        knots = knots.take((knots.x > -1) | (knots.noise < 1e-7 * np.abs(knots.u) * knots.t))
    start = at_zero, (start or limits_at_zero(sampler, knots.t[0]))[1]
    knots, wall = _up_to_wall(knots, need, unit_slope)
    knots = refined("f", graph, knots)
    check_convex("f", sampler, knots.t)
    div = Tabulated(ConjugateSpline(knots, wall), need, unit_slope, start, sampler)
    if isinstance(need, Wall) and need.closed:
        div.short_of_wall = _rise_to_wall(graph(knots.x[-1] - np.array([0, 2, 4])), div.spline)
    return div
