"""f and f*, and the theorem and remarks that follow from them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array, quietly
from fdiv_core.paper.extension import Extended
from pages.analysis.duality import Pair, Search, inverse_curvature
from pages.analysis.scales import Span, padded, spread_of
from pages.figures import style
from pages.figures.style import Figure, Line, Trace, axis, curve, dot, figure, mark, number, segment

_T = {"color": style.MOMENT, "width": 1.8}
_S = {"color": style.SHIFT, "width": 1.8, "dash": "6px,3px"}
_GAP = {"color": style.PRICE, "width": 5}
_CURVE = {"color": style.INK, "width": 2.8}
EXTENDED: Line = {"color": "var(--closed)", "width": 2, "dash": "2px,3px"}


def _marker(colour: str, hollow: bool = False) -> dict[str, object]:
    if hollow:
        return {"size": 9, "color": style.PAPER, "line": {"color": colour, "width": 2}}
    return style.POINT | {"color": colour, "size": 13}


def _with_zero(title: str, span: Span) -> dict[str, object]:
    return axis(title, range=list(span), zeroline=True, zerolinecolor=style.MUTED)


def generator(pair: Pair) -> Figure:
    traces = [
        mark("f-support", "line of slope s", line=_S),
        mark("f-tangent", "tangent at t", line=_T),
        curve("f", "f", _CURVE, ("t", pair.t, None), ("f", pair.f, None), showlegend=False),
        mark("f-gap", "gap", line=_GAP),
        mark("f-intercept", marker=_marker(style.MOMENT) | {"symbol": "diamond", "size": 11}),
        mark("f-twin", marker=_marker(style.SHIFT, hollow=True)),
        mark("f-point", marker=_marker(style.MOMENT)),
    ]
    return figure(
        "Drag t: f lies above each of its tangents",
        traces,
        {},
        size="tall",
        drags="t",
        xaxis=_with_zero("t", (-0.04 * pair.t[-1], pair.t[-1])),
        yaxis=_with_zero("f(t)", pair.f_span),
    )


def conjugate(pair: Pair, div: fd.Divergence) -> Figure:
    (low, high), (bottom, top) = pair.s_span, pair.conjugate_span
    traces = [
        mark("conjugate-support", "line of slope t", line=_T),
        mark("conjugate-tangent", "tangent at s", line=_S),
        curve(
            "conjugate",
            "f*",
            _CURVE,
            ("s", pair.s, None),
            ("f*", pair.conjugate, None),
            showlegend=False,
        ),
        mark("conjugate-gap", "gap", line=_GAP),
        mark("conjugate-twin", marker=_marker(style.MOMENT, hollow=True)),
        mark("conjugate-point", marker=_marker(style.SHIFT)),
    ]
    if (wall := div.slope_at_infinity) < high:
        box: dict[str, Any] = {"x": [wall, high, high, wall], "y": [bottom, bottom, top, top]}
        traces.insert(0, style.shade("wall", "f* = +∞", **box))
    notes, shapes = [], []
    for name, slope, end, side, arrow in (
        ("f′(0)", div.slope_at_zero, low, "left", "← {}"),
        ("f′(∞)", wall, high, "right", "{} →"),
    ):
        text = f"{name} = {number(slope, 4)}"
        if low < slope < high:
            shapes.append(style.upright(slope))
        else:
            text, slope = arrow.format(text), end
        notes.append(style.tag(text, slope, 1.0, style.INK, side))
    return figure(
        "Drag s: slopes of f are positions on f*",
        traces,
        {},
        size="tall",
        drags="s",
        xaxis=axis("s", range=[low, high]),
        yaxis=_with_zero("f*(s)", pair.conjugate_span),
        annotations=notes,
        shapes=shapes,
    )


@quietly
def curvature(div: fd.Divergence, line: Line, concave: bool) -> Figure:
    t = np.linspace(0.01, 4, 200)
    values = inverse_curvature(div, t)
    traces = [curve("inverse", "1/f″", line, ("t", t, None), ("1/f″", values, None))]
    if np.isfinite(values[[0, -1]]).all():
        traces.append(segment("chord", style.MEAN_LINE, t[[0, -1]], values[[0, -1]], "a chord"))
    finite = values[np.isfinite(values)]
    top = 1.15 * min(finite.max(), 2 * np.quantile(finite, 0.9)) if finite.size else 1.0
    if finite.size < values.size:
        straight = np.where(np.isfinite(values), np.inf, 0.97 * top)
        band = {"color": style.INFINITE, "width": 14}
        traces.append(mark("straight", "1/f″ = +∞: f is straight", line=band, x=t, y=straight))
    return figure(
        f"1/f″ {'is' if div.refinable else 'looks' if concave else 'is not'} concave",
        traces,
        {},
        size="low",
        xaxis=axis("t", range=[0, 4]),
        yaxis=axis("1/f″(t)", range=[0, top]),
    )


@quietly
def mirrored(div: fd.Divergence, line: Line, reverse_line: Line) -> Figure:
    """Each without its tangent at 1, which changes neither divergence."""
    t = np.unique(np.r_[np.linspace(0.004, 4, 250), 1])
    own, other = div.above_tangent(t), t * div.above_tangent(1 / t)
    traces = [
        curve("own", "f(t)", line, ("t", t, None), ("f", own, None)),
        curve("reverse", "t f(1/t)", reverse_line, ("t", t, None), ("t f(1/t)", other, None)),
    ]
    top = padded(np.minimum(own, other)[t > 0.1] * 2.5)[1]
    return figure(
        "The reverse swaps the prices of small and large t",
        traces,
        {},
        size="low",
        xaxis=axis("t", range=[0, 4]),
        yaxis=axis("height above the tangent at 1", range=[-0.02 * top, top]),
    )


@quietly
def theorem(search: Search, c: float, now: Mapping[str, float], loss: fd.Loss) -> dict[str, Figure]:
    along, at = ("c", search.c, search.warp), float(search.warp.position(c))
    plain = search.forms["plain"]
    rise = float(np.quantile(plain[np.isfinite(plain)], 0.8)) - search.exact or spread_of(loss)
    span = (search.exact - 0.12 * rise, search.exact + 1.1 * rise)
    if not span[0] < span[1] < math.inf:
        raise fd.ConvergenceError("The bound is too flat or too steep here to be drawn.")
    gold, lines = {"color": style.OPTIMUM, "width": 2}, style.FORM_LINES | {"extended": EXTENDED}
    bounds: list[Trace] = [
        style.cursor("forms", at, span),
        style.level(
            "exact", "exact transform", gold, np.linspace(*search.span, 40), search.exact, None
        ),
        *(curve(k, k, lines[k], along, (k, values, None)) for k, values in search.forms.items()),
        mark("star", "c*", marker=style.STAR, x=[0.0], y=[search.exact]),
        *(dot(f"{k}-dot", at, now[k], lines[k]["color"]) for k in search.forms),
    ]
    masses = [
        style.cursor("mass", at, (0, 2.5)),
        style.level("one", "mass 1", gold, np.linspace(*search.span, 40), 1.0, None),
        curve("mass", "E f*′", _T | {"width": 2.4}, along, ("E f*′", search.mass, None)),
        mark("star", "c*", marker=style.STAR, x=[0.0], y=[search.best_mass]),
        dot("mass-dot", at, now["mass"], style.MOMENT),
    ]
    balanced = abs(search.best_mass - 1) < 1e-6
    titles = [
        "At c* the bound touches the exact transform",
        "There f*′ is a probability density"
        if balanced
        else "Here no c gives mass 1: c* is on the edge",
    ]
    return {
        name: figure(
            title,
            traces,
            {"xaxis": search.warp},
            drags="c",
            xaxis=axis("c", range=list(search.span)),
            yaxis=axis(up, range=list(heights)),
        )
        for name, title, traces, up, heights in (
            ("forms", titles[0], bounds, "bound at budget 0", span),
            ("mass", titles[1], masses, "E f*′(λ(h − c))", (0, 2.5)),
        )
    }


def envelope(
    budgets: Array, optima: list[fd.Optimum], at: float, best: fd.Optimum, line: Line
) -> Figure:
    """Remark 6: each λ gives a line in ρ, and the optimum is their lower envelope."""
    values = np.array([one.value for one in optima])
    ends = np.array([0, budgets[-1]])

    def tangent(
        uid: str, look: Line, budget: float, one: fd.Optimum, name: str | None
    ) -> list[Trace]:
        if not one.lam:
            return []
        return [segment(uid, look, ends, one.value + (ends - budget) / one.lam, name)]

    faint = {"color": style.MUTED, "width": 0.8}
    traces = [
        trace
        for rank, k in enumerate(range(3, budgets.size, 6))
        for trace in tangent(f"line{k}", faint, budgets[k], optima[k], None if rank else "other λ")
    ]
    traces.append(curve("optima", "optimum", line, ("ρ", budgets, None), ("optimum", values, None)))
    traces += tangent("tangent", {"color": style.PRICE, "width": 2}, at, best, "slope 1/λ*")
    traces.append(mark("best", marker=style.STAR, x=[at], y=[best.value]))
    return figure(
        "The optimum is an envelope of lines",
        traces,
        {},
        size="narrow",
        xaxis=axis("budget ρ", range=list(ends)),
        yaxis=axis("bound", range=list(padded(values, 0.15))),
    )


@quietly
def extension(div: fd.Divergence) -> Figure:
    s = np.linspace(2 * div.slope_at_zero - div.unit_slope, div.unit_slope, 120)
    s = np.unique(np.r_[s, div.slope_at_zero])
    plain, extended = div.conjugate(s), Extended(div).conjugate(s)
    traces = [
        curve("plain", "f*", _CURVE, ("s", s, None), ("f*", plain, None)),
        curve("extended", "extended", EXTENDED, ("s", s, None), ("extended f*", extended, None)),
    ]
    return figure(
        "The extension rises below f′(0)",
        traces,
        {},
        size="narrow",
        xaxis=axis("s", range=list(s[[0, -1]])),
        yaxis=axis("conjugate", range=list(padded(np.r_[plain, extended]))),
        shapes=[style.upright(div.slope_at_zero)],
    )


def cost_of_extension(budgets: Array, costs: Array, at: float, now: float) -> Figure:
    top, at = 1.1 * float(costs.max()) or 1.0, max(at, float(budgets[0]))
    traces = [
        curve(
            "cost",
            "cost",
            EXTENDED | {"dash": "solid"},
            ("ρ", budgets, None),
            ("cost", costs, None),
        ),
        dot("cost-dot", at, now, EXTENDED["color"]),
    ]
    return figure(
        "It is free until ν* touches 0",
        traces,
        {},
        size="narrow",
        drags="budget",
        xaxis=style.log_axis("budget ρ", (budgets[0] / 1.2, budgets[-1] * 1.2)),
        yaxis=axis("extended optimum − optimum", range=[-0.05 * top, top]),
    )
