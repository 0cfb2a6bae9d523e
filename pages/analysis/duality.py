"""f beside f*, and Theorem 1's search over c."""

import math
from dataclasses import dataclass

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array, quietly
from fdiv_core.losses.cache import cached
from fdiv_core.paper.extension import extended_bound
from fdiv_core.solver import valley
from pages.analysis.landscape import forms_of
from pages.analysis.scales import Span, Warp, padded, rounded, spread_of

_POINTS = 400


@dataclass(frozen=True, eq=False)
class Pair:
    """f and f* over windows that correspond, with the heights worth showing."""

    t: Array
    f: Array
    slope: Array
    f_span: Span
    s: Array
    conjugate: Array
    ratio: Array
    conjugate_span: Span
    s_span: Span


def _slope_window(div: fd.Divergence, top: float) -> Span:
    near_zero, at_top = div.f_prime(np.array([0.05, top]))
    rise = at_top - div.unit_slope
    low, high = max(near_zero, div.unit_slope - 4 * rise), at_top
    if div.slope_at_zero > div.unit_slope - 6 * rise:
        low = div.slope_at_zero - 0.2 * (high - div.slope_at_zero)
    if div.slope_at_infinity < high + 2 * (high - low):
        high = div.slope_at_infinity + 0.18 * (div.slope_at_infinity - low)
    if not -1e100 < low < high < 1e100:
        raise fd.ConvergenceError("The slopes of f are beyond the range of a float.")
    return float(low), float(high)


@cached
@quietly
def pair(div: fd.Divergence, t_at: float, s_at: float | None) -> Pair:
    """The windows widen only to take in a typed `t_at` or `s_at`."""
    candidates = np.arange(1.5, 3.1, 0.25)
    lift = div.above_tangent(candidates)
    top = float(candidates[lift <= 20 * lift[0]].max(initial=1.5))
    low, high = _slope_window(div, top)
    top = top if t_at <= top else 1.25 * t_at
    if s_at is not None and not low <= s_at <= high:
        low, high = padded(np.array([low, high, s_at]), 0.05)

    t = np.unique(
        np.r_[
            np.linspace(0, top, _POINTS)[1:],
            np.geomspace(1e-6, 0.1, 60),
            1 + np.array([-1e-9, 0, 1e-9]),
        ]
    )
    f, slope = div.f(t), div.f_prime(t)
    s = np.linspace(low, high, _POINTS)
    if div.slope_at_infinity < high:
        closing = div.slope_at_infinity - (high - low) * np.r_[np.geomspace(1e-9, 0.05, 80), 0]
        s = np.r_[s[s < div.slope_at_infinity], closing]
    s = np.unique(np.r_[s, slope[(slope > low) & (slope < high)][::8]])
    conjugate, ratio = div.conjugate(s), div.conjugate_prime(s)
    # The tangents' intercepts should be in view, but not the poles of f or f*.
    shown = (slope >= low) & (t > 0.01)
    intercept = (f - t * slope)[np.searchsorted(t, min(2, 0.75 * top))]
    t_first, s_first = min(2, top), np.clip(div.f_prime(np.array([0.6])), low, high)  # and the gap
    f_span = padded(np.r_[f[shown], intercept, s_first * t_first - div.conjugate(s_first)])
    foot = s_first * t_first - div.f(np.array([t_first]))
    conjugate_span = padded(np.r_[conjugate[ratio <= 2 * top], foot], 0.15)
    return Pair(t, f, slope, f_span, s, conjugate, ratio, conjugate_span, (low, high))


@quietly
def first_slope(div: fd.Divergence, t: float) -> float:
    """A round s that leaves a gap to see."""
    low, high = pair(div, 1.0, None).s_span
    slope = div.f_prime(np.array(0.6 if t >= 1 else 1.6)).item()
    return rounded(min(max(slope, low), high), (high - low) / 50)


@quietly
def young_fenchel(div: fd.Divergence, t: float, s: float) -> dict[str, float]:
    f, slope = (function(np.array([t])).item() for function in (div.f, div.f_prime))
    conjugate, ratio = (x(np.array([s])).item() for x in (div.conjugate, div.conjugate_prime))
    gap = f + conjugate - s * t
    if not (math.isfinite(f - t * slope) and gap == gap):
        raise fd.ConvergenceError("f is beyond the range of a float at this t.")
    rounding = 1e-11 * (abs(f) + abs(s * t) + abs(div.unit_slope))
    numbers = {"f": f, "slope": slope, "intercept": f - t * slope, "product": s * t}
    return numbers | {"conjugate": conjugate, "ratio": ratio, "gap": gap if gap > rounding else 0.0}


@quietly
def inverse_curvature(div: fd.Divergence, t: Array) -> Array:
    """1/f″, which is +∞ where f is straight."""
    step = 1e-4 * t
    before, after = div.f_prime(t - step), div.f_prime(t + step)
    rise = after - before
    return np.where(rise > 1e-13 * np.abs(after), 2 * step / rise, np.inf)


@quietly
def looks_concave(div: fd.Divergence) -> bool:
    """Whether 1/f″ is concave on a grid, which is evidence and no proof."""
    t = np.geomspace(1e-3, 1e3, 60)
    y = inverse_curvature(div, t)
    chord = y[:-2] + (y[2:] - y[:-2]) * (t[1:-1] - t[:-2]) / (t[2:] - t[:-2])
    return bool(np.isfinite(y).all() and (y[1:-1] >= chord * (1 - 1e-6)).all())


@dataclass(frozen=True, eq=False)
class Search:
    """At one λ and budget 0: each form, and the mass E f*′, as c varies."""

    warp: Warp
    span: Span
    c: Array
    forms: dict[str, Array]
    mass: Array
    best_c: float
    exact: float  # the Legendre transform of D_f at λh, over λ
    best_mass: float


@quietly
def along_c(div: fd.Divergence, loss: fd.Loss, lam: float, c: Array) -> dict[str, Array]:
    found = {form: fd.bound(div, loss, 0, lam, c, form) for form in forms_of(div)}
    if div.curvature_at_zero is not None:
        found["extended"] = extended_bound(div, loss, 0, lam, c)
    inside = np.isfinite(found["plain"]) & (c > div.c_limit(loss, np.array(lam)))
    mass = np.full_like(c, np.inf)
    if inside.any():
        mass[inside] = div.mass(loss, np.full(inside.sum(), lam), c[inside])
    return found | {"mass": np.where(np.isnan(mass), np.inf, np.maximum(mass, 0))}


@cached
@quietly
def search_over_c(div: fd.Divergence, loss: fd.Loss, lam: float, c_at: float) -> Search:
    best_c = valley(div, loss, np.array([lam])).item()
    width = (
        min(div.typical_curvature, 1e3 * spread_of(loss) * lam, 4 * abs(div.wall_slope) or math.inf)
        / lam
    )
    width = width if math.isfinite(div.curvature) else 0.3 / lam
    if not 1e-12 * abs(best_c) < width < math.inf:
        raise fd.ConvergenceError("The valley is too narrow here to be drawn.")
    warp = Warp(best_c, width)
    wall = float(warp.position(div.c_limit(loss, np.array(lam))))
    at = float(np.clip(warp.position(c_at), -30, 30))
    span = min(max(-1.0, wall - 0.2), math.floor(4 * at) / 4), max(1.25, math.ceil(4 * at) / 4)
    positions = np.r_[np.linspace(*span, 120), 0]
    if wall > span[0]:
        positions = np.r_[positions, wall + np.geomspace(1e-6, 0.1, 20)]
    c = warp.value(np.unique(positions))
    forms = along_c(div, loss.sketch(), lam, c)
    # A little inside, so that a c* on the wall has a mass too.
    there = along_c(div, loss, lam, np.array([best_c, best_c + 1e-9 * width]))
    best_mass = float(there["mass"][np.isfinite(there["mass"])][:1].sum())
    return Search(warp, span, c, forms, forms.pop("mass"), best_c, there["plain"][0], best_mass)
