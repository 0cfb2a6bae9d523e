"""The tables that the browser interpolates during a drag (js/preview.js and js/marks.js).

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
from pages.charts.panel import Live
from pages.charts.scales import Span, Warp
from pages.explore.scene import Scene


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
class _Tables:
    floor: float
    log_lam: Array
    position: Array
    valley: Array
    forms: dict[str, Array]
    path: _Optima
    domain: _Domain
    saturated: Point | None  # where the point goes at the budgets whose λ* is infinite


@dataclass(frozen=True)
class _PlanePreview(Live):
    tables: _Tables
    value_warp: Warp
    value_span: Span
    bands: list[float]


@cached
@quietly
def _tables(div: fd.Divergence, loss: fd.Loss, path: Path, plane: Plane) -> _Tables:
    window, warp = plane.window, plane.window.c_warp
    lowest = min(float(grid.min()) for grid in plane.base.values())
    floor = (
        min(loss.mean if math.isfinite(loss.mean) else lowest, lowest, path.value[0]) - loss.spread
    )

    def stored(values: Array) -> Array:
        return np.log(np.maximum(values - floor, loss.spread))

    limit = div.c_limit(loss, np.array([1.0, np.inf]))
    slope = div.slope_at_infinity if np.isfinite(limit[0]) else 0.0
    return _Tables(
        floor,
        np.log(window.lam),
        plane.position,
        warp.position(window.valley),
        {form: stored(grid) for form, grid in plane.base.items()},
        _Optima(np.log(path.budget), stored(path.value), np.log(path.lam), warp.position(path.c)),
        _Domain(div.lam_limit(loss), limit[1], slope, div.finite_on_limit(loss)),
        Case(div, loss, path.budget[-1]).best_point() if path.lam[-1] == math.inf else None,
    )


def preview(scene: Scene) -> Live:
    """What the browser needs to follow a drag of λ, c or the budget."""
    tables = _tables(scene.case.div, scene.case.loss, scene.case.path, scene.plane)
    return _PlanePreview(
        "plane", tables, scene.value_warp, scene.value_axis.span, scene.band_levels
    )
