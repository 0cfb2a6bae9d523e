"""The plane, its slices, and the bound against the budget."""

import math
from typing import Any

from pages.analysis.scales import Warp, spread_of
from pages.analysis.scene import Curves, Scene
from pages.figures import style
from pages.figures.style import Figure, Line, Trace, axis, curve, figure, level, mark, number, shade

BANDS = 8
_ROW_NAMES = ["closed form", "closed form at c = 0"]


def band_levels(scene: Scene) -> list[float]:
    """Heights above the optimum, on a 1–3–10 ladder that suits the middle of the budget slider."""
    case = scene.case
    rise = max(case.path.value[case.path.value.size // 2] - scene.value_axis[0].centre, 0)
    first = round(2 * math.log10(0.03 * (rise or spread_of(case.loss))))
    return [float(f"{1 + 2 * (k % 2)}e{k // 2}") for k in range(first, first + BANDS)]


def _c_axis(scene: Scene) -> tuple[str, Warp]:
    """Its title, and the warp that its ticks follow."""
    warp = scene.plane.window.c_warp
    if scene.case.div.has_pole:
        return "c − h<sub>max</sub>", Warp(0.0, warp.width)
    return "c", warp


def _point_hover(name: str, lam: float, c: float, value: float) -> str:
    return (
        f"{name}<br>λ = {number(lam)}<br>c = {number(c)}<br>bound = {number(value)}<extra></extra>"
    )


def _colour_bar(levels: list[float]) -> Trace:
    steps = [[(k + end) / BANDS, f"var(--band-{k})"] for k in range(BANDS) for end in (0, 1)]
    bar = style.colour_bar("bound − optimum", ["0", *map(number, levels)])
    marker = {"color": [0], "cmin": 0, "cmax": BANDS, "colorscale": steps, "colorbar": bar}
    return mark("scale", marker=marker, x=[None], y=[None])


def plane(scene: Scene) -> Figure:
    case, window = scene.case, scene.plane.window
    title, ticks = _c_axis(scene)
    has_limit = case.div.lam_limit(case.loss) < window.lam_span[1]
    best = case.best
    traces = [
        *(shade(f"band{k}", colour=f"var(--band-{k})") for k in reversed(range(BANDS))),
        _colour_bar(band_levels(scene)),
        mark(
            "grid",
            mode="none",
            meta={"columns": ["c", "bound"], "x": "λ"},
            hovertemplate="λ = %{x:.5~g}<br>c = %{customdata[0]:.6~g}"
            "<br>bound = %{customdata[1]:.5~g}<extra></extra>",
        ),
        *([shade("infinite", "bound = +∞")] if case.div.has_wall or has_limit else []),
        curve(
            "valley",
            "valley c*(λ)",
            {"color": "var(--valley)", "width": 1.6},
            ("λ", window.lam, None),
            ("c*", window.valley, window.c_warp),
        ),
        mark("guideLam", line={"color": style.MOMENT, "width": 1.2, "dash": "3px,3px"}),
        mark("guideC", line={"color": style.SHIFT, "width": 1.2, "dash": "3px,3px"}),
        mark(
            "best",
            "optimum" if case.has_best_point else None,
            marker=style.STAR,
            hovertemplate=_point_hover("Optimum: click to go", best.lam, best.c, best.value),
        ),
        mark(
            "point",
            marker=style.POINT,
            hovertemplate=_point_hover("Your point", scene.lam, scene.c, scene.value),
        ),
    ]
    lesson = "the bound is lowest at the star"
    if not case.has_best_point:
        lesson = f"the bound keeps falling as λ → {number(best.lam)}"
    return figure(
        f"Drag the point: {lesson}",
        traces,
        {"yaxis": ticks},
        xaxis=style.log_axis("λ", window.lam_span, showgrid=False),
        yaxis=axis(title, range=list(window.c_span), showgrid=False),
        plot_bgcolor="var(--band-out)",
        drags="point",
        margin={"l": 60, "r": 76, "b": 42},
    )


def _lines(prefix: str, curves: Curves, x: tuple[str, Warp | None], y: Warp) -> list[Trace]:
    along = (x[0], curves.along, x[1])
    named: list[tuple[str, str, Line, Any]] = [
        *((form, form, style.FORM_LINES[form], values) for form, values in curves.forms.items()),
        *((f"row{k}", _ROW_NAMES[k], style.ROW_LINES[k], x) for k, x in enumerate(curves.rows)),
    ]
    return [
        curve(f"{prefix}-{uid}", name, line, along, (name, values, y), legendgroup=uid)
        for uid, name, line, values in named
    ]


def _mean(prefix: str, scene: Scene, x: Any) -> list[Trace]:
    mean, warp = scene.case.loss.mean, scene.value_axis[0]
    if not math.isfinite(mean):
        return []
    return [
        level(f"{prefix}-mean", style.MEAN_NAME, style.MEAN_LINE, x, mean, warp, legendgroup="mean")
    ]


def _slice(prefix: str, scene: Scene, curves: Curves, x: tuple[str, Warp | None]) -> list[Trace]:
    warp, best = scene.value_axis[0], scene.case.best.value
    across = curves.along if x[1] is None else x[1].position(curves.along)
    gold = {"color": style.OPTIMUM, "width": 2}
    hover = _point_hover("Your point", scene.lam, scene.c, scene.value)
    return [
        shade(f"{prefix}-infinite"),
        *_mean(prefix, scene, across),
        level(f"{prefix}-best", "optimum", gold, across, best, warp, legendgroup="best"),
        *_lines(prefix, curves, x, warp),
        mark(f"{prefix}-point", marker=style.POINT, hovertemplate=hover),
    ]


def slices(scene: Scene) -> Figure:
    window, (warp, span) = scene.plane.window, scene.value_axis
    title, ticks = _c_axis(scene)
    along_c = _slice("c", scene, scene.along_c(), ("c", window.c_warp))
    return figure(
        "No slice dips below the optimum",
        [
            *_slice("lam", scene, scene.along_lam(), ("λ", None)),
            *(trace | {"xaxis": "x2", "yaxis": "y2", "showlegend": False} for trace in along_c),
        ],
        {"yaxis": warp, "yaxis2": warp, "xaxis2": ticks},
        xaxis=style.log_axis("λ, at your c", window.lam_span),
        yaxis=axis("bound", range=list(span), domain=[0.575, 1]),
        xaxis2=axis(f"{title}, at your λ", range=list(window.c_span), anchor="y2"),
        yaxis2=axis("bound", range=list(span), domain=[0, 0.425], anchor="x2"),
    )


def against_budget(scene: Scene, line: Line) -> Figure:
    case, (warp, span) = scene.case, scene.value_axis
    budgets = case.path.budget
    yours = _lines("budget", scene.along_budget(), ("ρ", None), warp)
    yours[0]["name"] = "your (λ, c)"
    traces = [
        *_mean("budget", scene, budgets),
        curve("optima", "optimum", line, ("ρ", budgets, None), ("optimum", case.path.value, warp)),
        *yours,
        mark("momentTerm", "moment term", line={"color": style.MOMENT, "width": 4}),
        mark("priceTerm", "ρ/λ", line={"color": style.PRICE, "width": 4}),
        mark("budget-best", marker=style.STAR),
        mark("budget-point", marker=style.POINT),
    ]
    if case.loss.bounded and warp.position(case.loss.h_max) < span[1]:
        top = style.MEAN_LINE | {"dash": "1px,3px"}
        traces.insert(0, level("top", "h<sub>max</sub>", top, budgets, case.loss.h_max, warp))
    return figure(
        "One (λ, c) is best at one budget at most",
        traces,
        {"yaxis": warp},
        xaxis=style.log_axis("budget ρ", (budgets[0] / 1.2, budgets[-1] * 1.2)),
        yaxis=axis("bound", range=list(span)),
    )
