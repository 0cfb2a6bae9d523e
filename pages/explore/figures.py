"""The plane, its slices, and the bound against the budget. js/marks.js places what moves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, check_time
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from pages.charts.densities import grid_for
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.measures import Drawn, beside_worst_case
from pages.charts.parts import (
    band_key,
    band_shades,
    dot,
    guide,
    log_axis,
    mean_line,
    shade,
    span_axis,
    top_line,
)
from pages.charts.scales import number
from pages.charts.theme import (
    FORM_LINES,
    GHOST,
    GHOST_STAR,
    GOLD,
    MOMENT,
    MUTED,
    SHIFT,
    STAR,
    Line,
    Marker,
    divergence_line,
)
from pages.explore.pin import find_ghost
from pages.explore.scene import Curves, Scene
from pages.explore.settings import EXERCISE
from pages.shell.view import DIVERGENCE, View

_AT_POINT = ("λ", "c", "bound")
_BEST_CASES = 24
_NO_GRID = {"showgrid": False}


def _draw_point(uid: str, x: float, y: float, *columns: str, **more: Any) -> Trace:
    return Trace(uid, "your point", None, x, y, marker=Marker(), columns=columns, **more)


def _c_axis(scene: Scene, name: str, **plotly: Any) -> Axis:
    window, has_pole = scene.window, scene.case.div.has_pole
    title, offset = ("c − largest loss", scene.case.loss.h_max) if has_pole else (name, 0.0)
    return Axis(title, window.c_span, window.c_warp, "c", offset, plotly)


def _ghost_on_plane(scene: Scene) -> list[Trace]:
    """The pinned valley and optimum. A star that lies out of view is held at the edge."""
    if not (ghost := scene.ghost):
        return []
    window, best = scene.window, ghost.case.best
    traces = [Trace("pin-valley", "pinned", GHOST, ghost.window.lam, ghost.window.valley)]
    if ghost.case.has_best_point:
        lam = np.clip(best.lam, *window.lam_span)
        c = np.clip(best.c, *window.c_warp.value(np.array(window.c_span)))
        name = "pinned optimum" if (lam, c) == (best.lam, best.c) else ""
        looks: dict[str, Any] = {"is_data": bool(name), "plotly": {"cliponaxis": False}}
        star = GHOST_STAR if name else replace(GHOST_STAR, symbol="star-open", color=MUTED)
        traces.append(Trace("pin-best", name, None, lam, c, marker=star, listed=False, **looks))
    return traces


def draw_plane(scene: Scene) -> Figure:
    """Draw the bound's height above the optimum, over λ and c."""
    case, window = scene.case, scene.window
    has_edge = case.div.has_wall or case.div.lam_limit(case.loss) < window.lam_span[1]
    edge = [shade("infinite", "bound = +∞")] if has_edge else []
    guides = [
        guide("guideLam", Line(MOMENT, 1.2, "3px,3px"), name="your λ"),
        guide("guideC", Line(SHIFT, 1.2, "7px,3px"), name="your c"),
    ]
    title, traces = "Where is the bound lowest?", [*edge, *guides]
    star, surface = (case.best.lam, case.best.c) if case.has_best_point else (), None
    if not scene.hides_optimum:
        title = "The bound is lowest at the star"
        if not case.has_best_point:
            title = f"The bound keeps falling as λ → {number(case.best.lam).lstrip('+')}"
        traces = [
            *band_shades(),
            band_key("bound minus optimum", scene.band_levels),
            Trace("grid", columns=_AT_POINT),
            *edge,
            *_ghost_on_plane(scene),
            Trace(
                "valley", "best c for each λ", Line("var(--valley)", 1.6), window.lam, window.valley
            ),
            *guides,
            Trace(
                "best", "optimum", None, *star, marker=STAR, listed=bool(star), columns=_AT_POINT
            ),
        ]
        bound = partial(fd.bound, case.div, case.loss.sketch(), case.budget, form=scene.form)
        surface = window.zoom([scene.point, star or scene.point], bound, case.best.value)
    return Figure(
        title,
        Axis("scale λ", window.lam_span, "log", "λ", plotly=_NO_GRID),
        _c_axis(scene, "shift c", **_NO_GRID),
        [*traces, _draw_point("point", *scene.point, *_AT_POINT)],
        hint="drag your point",
        drags="point",
        margin={"r": 12 if scene.hides_optimum else 76},
        background="var(--band-out)",
        surface=surface,
    )


def _slice(prefix: str, scene: Scene, along: Callable[[Scene], Curves], axes: Any) -> list[Trace]:
    def line(uid: str, name: str, looks: Line, x: Any, y: Any) -> Trace:
        more: dict[str, Any] = {"listed": prefix == "lam", "plotly": {"legendgroup": uid}}
        return Trace(f"{prefix}-{uid}", name, looks, x, y, axes=axes, **more)

    traces, (x, forms) = [shade(f"{prefix}-infinite", axes=axes)], along(scene)
    if ghost := scene.ghost:
        pinned = along(ghost)
        traces.append(line("pin", "pinned", GHOST, pinned.along, pinned.forms[ghost.form]))
    if not scene.hides_optimum:
        traces.append(line("best", "optimum", GOLD, ..., scene.case.best.value))
    for form, y in forms.items():
        traces.append(line(form, form if len(forms) > 1 else "bound", FORM_LINES[form], x, y))
    here = scene.point[prefix == "c"], scene.readout.value
    point = _draw_point(f"{prefix}-point", *here, *_AT_POINT, axes=axes, listed=prefix == "lam")
    return [*traces, point]


def draw_slices(scene: Scene) -> Figure:
    """Draw the bound along the two lines of the plane that cross at the user's point."""
    seen = "no bound is below the optimum"
    seen = "where is the bound lowest?" if scene.hides_optimum else seen
    lower = replace(scene.value_axis, plotly={"domain": [0, 0.4], "anchor": "x2"})
    return Figure(
        f"As λ or c changes, {seen}",
        Axis("λ, with your c fixed", scene.window.lam_span, "log", "λ"),
        replace(scene.value_axis, plotly={"domain": [0.6, 1]}),
        _slice("lam", scene, Scene.along_lam, ("x", "y"))
        + _slice("c", scene, Scene.along_c, ("x2", "y2")),
        more_axes={"x2": _c_axis(scene, "c, with your λ fixed", anchor="y2"), "y2": lower},
    )


@cached
def _find_best_cases(div: fd.Divergence, loss: fd.Loss, budgets: tuple[float, ...]) -> Array:
    """Find the least mean within each budget, which is minus the largest mean of −h."""
    return -np.array([x.value for x in optimize_each(div, loss.sketch().negated(), budgets)])


def _draw_best_case(scene: Scene) -> tuple[list[Trace], Axis]:
    """Draw the band from the least mean to the largest, and make an axis that has room for it."""
    case, path, up = scene.case, scene.case.path, scene.value_axis
    budgets = np.geomspace(path.budget[0], path.budget[-1], _BEST_CASES)
    try:
        least = _find_best_cases(case.div, case.loss, tuple(budgets.tolist()))
    except (fd.InputError, fd.ConvergenceError):
        check_time()
        return [], up
    low, high = up.span
    deepest = low - (high - low)
    lowest = max(least.min(), deepest) if np.isfinite(least).all() else low - 0.3 * (high - low)
    up = span_axis(up.title, [min(lowest, low), high])
    floor = np.maximum(least, up.spaced()[0])
    outline = np.r_[path.budget, budgets[::-1]], np.r_[path.value, floor[::-1]]
    band = shade("means", "", *outline, fill="var(--band-7)")
    if not np.isfinite(least).any():
        return [
            band,
            guide("least", Line(scene.line.color, 0), budgets, floor, label="best case: −∞"),
        ], up
    return [
        band,
        Trace("least", "best case", scene.line.wide(1.4), budgets, least, label="best case"),
    ], up


def draw_against_budget(scene: Scene) -> Figure | None:
    """Draw the worst and the best case at each budget, beside the bound at the user's point."""
    if scene.hides_optimum:
        return None
    case, loss, path, name = scene.case, scene.case.loss, scene.case.path, "your λ and c"
    budgets, yours = scene.along_budget()
    traces, up = _draw_best_case(scene)
    traces += [*top_line(loss, up), *mean_line(loss, "budget-mean")]
    if scene.ghost:
        then = scene.ghost.case
        traces += [
            Trace("pin-optima", "pinned", GHOST, then.path.budget, then.path.value, label="pinned"),
            dot("pin-budget", GHOST_STAR, then.budget, then.best.value, "pinned optimum"),
        ]
    form = scene.form
    star = dot("budget-best", STAR, case.budget, case.best.value, "optimum at your budget")
    traces += [
        Trace("optima", "optimum", scene.line, path.budget, path.value, label="worst case"),
        Trace(f"budget-{form}", name, FORM_LINES[form], budgets, yours[form], label=name),
        replace(star, listed=True),
        _draw_point("budget-point", case.budget, scene.readout.value),
    ]
    title = "The true mean is in the shaded band, and your bound lies above it"
    across = log_axis("budget ρ", path.budget, "ρ")
    return Figure(title, across, up, traces, drags="budget")


def draw_worst_case(view: View) -> Figure | None:
    """Draw π and ν*, and the ν* of the pinned case."""
    case, ghosts = view.case, []
    if view[EXERCISE] or not case.has_finite_points:
        return None
    if ghost := find_ghost(view):
        own = grid_for(ghost.case.loss, ghost.case.best.value)
        ghosts.append(Drawn("pin", "pinned ν*", GHOST, own.worst_case(ghost.case.best)))
    grid, line = grid_for(case.loss, case.best.value), divergence_line(view[DIVERGENCE])
    return beside_worst_case(grid, grid.worst_case(case.best), line, ghosts=ghosts)
