"""The plane, its slices, and the bound against the budget. js/marks.js places what moves."""

from dataclasses import replace
from typing import Any

from pages.charts.figure import Axis, Figure, Trace
from pages.charts.parts import bands, guide, log_axis, mean_line, shade, top_line
from pages.charts.scales import number
from pages.charts.theme import (
    CLOSED_LINES,
    FORM_LINES,
    GOLD,
    MOMENT,
    PRICE,
    SHIFT,
    STAR,
    Line,
    Marker,
)
from pages.explore.scene import BANDS, Curves, Scene

_ROW_NAMES = ["closed form", "closed form at c = 0"]
_AT_POINT = ("λ", "c", "bound")
_NO_GRID = {"showgrid": False}


def _yours(uid: str, *columns: str, **more: Any) -> Trace:
    return Trace(uid, "your point", marker=Marker(), listed=False, columns=columns, **more)


def _c_axis(scene: Scene, where: str, **plotly: Any) -> Axis:
    window, has_pole = scene.plane.window, scene.case.div.has_pole
    title, offset = ("c − h<sub>max</sub>", scene.case.loss.h_max) if has_pole else ("c", 0.0)
    return Axis(title + where, window.c_span, window.c_warp, "c", offset, plotly)


def plane(scene: Scene, size: str = "") -> Figure:
    """The bound's height above the optimum, over λ and c."""
    case, window = scene.case, scene.plane.window
    has_edge = case.div.has_wall or case.div.lam_limit(case.loss) < window.lam_span[1]
    edge = [shade("infinite", "bound = +∞")] if has_edge else []
    guides = [
        guide("guideLam", Line(MOMENT, 1.2, "3px,3px")),
        guide("guideC", Line(SHIFT, 1.2, "3px,3px")),
    ]
    title, traces = "where is the bound lowest?", [*edge, *guides]
    if not scene.hunting:
        title = "the bound is lowest at the star"
        if not case.has_best_point:
            title = f"the bound keeps falling as λ → {number(case.best.lam).lstrip('+')}"
        scale = bands("bound − optimum", ["0", *map(number, scene.band_levels)])
        key = {"mode": "markers", "marker": {"color": [0], "cmin": 0, "cmax": BANDS, **scale}}
        traces = [
            *(shade(f"band{k}", fill=f"var(--band-{k})") for k in reversed(range(BANDS))),
            Trace("scale", is_data=False, plotly=key),
            Trace("grid", columns=_AT_POINT),
            *edge,
            Trace("valley", "valley c*(λ)", Line("var(--valley)", 1.6), window.lam, window.valley),
            *guides,
            Trace("best", "optimum", marker=STAR, listed=case.has_best_point, columns=_AT_POINT),
        ]
    return Figure(
        f"Drag the point: {title}",
        Axis("λ", window.lam_span, "log", plotly=_NO_GRID),
        _c_axis(scene, "", **_NO_GRID),
        [*traces, _yours("point", *_AT_POINT)],
        size=size,
        drags="point",
        margin={"r": 12 if scene.hunting else 76},
        background="var(--band-out)",
    )


def _lines(prefix: str, curves: Curves, own_name: str = "", **more: Any) -> list[Trace]:
    named = [(form, own_name or form, FORM_LINES[form], y) for form, y in curves.forms.items()]
    named += [(f"row{k}", _ROW_NAMES[k], CLOSED_LINES[k], y) for k, y in enumerate(curves.rows)]
    return [
        Trace(f"{prefix}-{uid}", name, line, curves.along, y, plotly={"legendgroup": uid}, **more)
        for uid, name, line, y in named
    ]


def _slice(prefix: str, scene: Scene, curves: Curves, axes: tuple[str, str]) -> list[Trace]:
    more: dict[str, Any] = {"axes": axes, "listed": prefix == "lam"}
    group, best = {"legendgroup": "best"}, scene.case.best.value
    floor = Trace(f"{prefix}-best", "optimum", GOLD, ..., best, plotly=group, **more)
    return [
        shade(f"{prefix}-infinite", axes=axes),
        *mean_line(scene.case.loss, f"{prefix}-mean", plotly={"legendgroup": "mean"}, **more),
        *([] if scene.hunting else [floor]),
        *_lines(prefix, curves, **more),
        _yours(f"{prefix}-point", *_AT_POINT, axes=axes),
    ]


def slices(scene: Scene, size: str = "") -> Figure:
    """The bound along the two lines of the plane that cross at the user's point."""
    lower = replace(scene.value_axis, plotly={"domain": [0, 0.425], "anchor": "x2"})
    return Figure(
        "The bound along the two dotted lines"
        if scene.hunting
        else "No slice dips below the optimum",
        Axis("λ, at your c", scene.plane.window.lam_span, "log", "λ"),
        replace(scene.value_axis, plotly={"domain": [0.575, 1]}),
        _slice("lam", scene, scene.along_lam(), ("x", "y"))
        + _slice("c", scene, scene.along_c(), ("x2", "y2")),
        size=size,
        more_axes={"x2": _c_axis(scene, ", at your λ", anchor="y2"), "y2": lower},
    )


def against_budget(scene: Scene, line: Line) -> Figure:
    """The optimum at each budget, beside the bound at the user's point and its two terms."""
    loss, path = scene.case.loss, scene.case.path
    traces = [
        *top_line(loss, scene.value_axis),
        *mean_line(loss, "budget-mean"),
        Trace("optima", "optimum", line, path.budget, path.value),
        *_lines("budget", scene.along_budget(), "your (λ, c)"),
        guide("momentTerm", Line(MOMENT, 4), name="moment term"),
        guide("priceTerm", Line(PRICE, 4), name="ρ/λ"),
        Trace("budget-best", "optimum at your budget", marker=STAR, listed=False),
        _yours("budget-point"),
    ]
    title = "One (λ, c) is best at one budget at most"
    return Figure(title, log_axis("budget ρ", path.budget, "ρ"), scene.value_axis, traces)
