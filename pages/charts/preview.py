"""The tables that the browser interpolates during a drag (js/preview.js).

Bounds are stored as log(bound − floor), in which they are close to piecewise linear.
"""

import math
from dataclasses import dataclass

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, quietly
from fdiv_core.losses import cached
from pages.charts.case import Case, Point
from pages.charts.landscape import Path, Plane


@dataclass(frozen=True)
class _Optima:
    log_budget: Array
    value: Array
    log_lam: Array
    position: Array  # of c


@dataclass(frozen=True)
class _Domain:
    """The bound is finite only for λ < lam_limit and c ≥ wall − slope / λ."""

    lam_limit: float
    wall: float
    slope: float
    closed: bool


@dataclass(frozen=True)
class Tables:
    """One plane, and the optimum at each budget, in the coordinates of the plane's window."""

    floor: float
    log_lam: Array
    position: Array
    valley: Array
    forms: dict[str, Array]
    path: _Optima
    domain: _Domain
    saturated: Point | None  # where the point goes at the budgets whose λ* is infinite


@cached
@quietly
def tables_of(div: fd.Divergence, loss: fd.Loss, path: Path, plane: Plane) -> Tables:
    """The tables for this plane."""
    window, warp = plane.window, plane.window.c_warp
    lowest = min(float(grid.min()) for grid in plane.base.values())
    floor = (
        min(loss.mean if math.isfinite(loss.mean) else lowest, lowest, path.value[0]) - loss.spread
    )

    def stored(values: Array) -> Array:
        return np.log(np.maximum(values - floor, loss.spread))

    limit = div.c_limit(loss, np.array([1.0, np.inf]))
    slope = div.slope_at_infinity if np.isfinite(limit[0]) else 0.0
    scale, lam, c = 1.0, path.lam, path.c
    if matched := window.matched:
        scale, (lam, c) = matched.scale, matched.shared_point(lam, c)
        slope -= div.unit_slope if div.has_wall else 0.0
    return Tables(
        floor,
        np.log(window.lam),
        plane.position,
        warp.position(window.valley),
        {form: stored(grid) for form, grid in plane.base.items()},
        _Optima(np.log(path.budget / scale), stored(path.value), np.log(lam), warp.position(c)),
        _Domain(div.lam_limit(loss) / scale, limit[1], slope / scale, div.finite_on_limit(loss)),
        Case(div, loss, path.budget[-1]).best_point()
        if path.lam[-1] == math.inf and not matched
        else None,
    )
