"""Colours, line styles and the parts that all figures share.

Figures are plain dictionaries, because `go.Figure` spends longer validating than the core spends
computing; a test validates them instead. A colour `var(--name)` is defined in board.css, for
light and dark.
"""

import math
import zlib
from functools import lru_cache
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.specs import Spec, short_text
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.naming import DivergenceSpec
from pages.analysis.scales import Warp

Figure = dict[str, Any]
Trace = dict[str, Any]
Line = dict[str, Any]

INK, MUTED, GRID, PAPER = "var(--ink)", "var(--muted)", "var(--grid)", "var(--paper)"
SHIFT, MOMENT, PRICE = "var(--shift)", "var(--moment)", "var(--price)"
OPTIMUM, INFINITE = "var(--optimum)", "var(--infinite)"

POINT = {"symbol": "circle", "size": 11, "color": INK, "line": {"color": PAPER, "width": 1.5}}
STAR = {"symbol": "star", "size": 22, "color": OPTIMUM, "line": {"color": INK, "width": 1}}
FORM_LINES: dict[str, Line] = {
    "plain": {"color": INK, "width": 2.2},
    "refined": {"color": "var(--refined)", "width": 2.2, "dash": "7px,3px"},
}
ROW_LINES = [
    {"color": "var(--closed)", "width": 2, "dash": "2px,3px"},
    {"color": "var(--closed)", "width": 1.2, "dash": "8px,3px,2px,3px"},
]
MEAN_LINE = {"color": MUTED, "width": 1.2, "dash": "4px,4px"}
MEAN_NAME = "E<sub>π</sub> h"

_HUES, _TINTS = 6, 8
_DASHES = ["solid", "9px,3px", "3px,3px"]


@lru_cache(256)
def _style_of(spec: DivergenceSpec) -> tuple[str, str]:
    if not isinstance(spec, Spec):
        return INK, _pattern(zlib.crc32(str(spec).encode()))
    formula = spec.build().f_latex
    for place, entry in enumerate(DIVERGENCES.values()):
        if entry(entry.examples).f_latex == formula:  # so the power 2 looks like χ²
            dash, hue = divmod(place, _HUES)
            return f"var(--hue-{hue})", _DASHES[dash % len(_DASHES)]
    index = round(12 * sum(math.asinh(2 * (x - 1)) for _, x in spec.values))
    return f"var(--tint-{index % _TINTS})", _pattern(index)


def divergence_line(spec: DivergenceSpec) -> Line:
    """A divergence's colour and dash: from its place in the catalogue, or from its parameter."""
    colour, dash = _style_of(spec)
    return {"color": colour, "width": 2.6, "dash": dash}


def _pattern(index: int) -> str:
    length, dots = divmod(index % 9, 3)
    return ",".join([f"{(5, 13, 22)[length]}px,3px", *["2px,3px"] * dots])


class Number(str):
    """A number's text, which remembers the number, so that a table's CSV has every digit."""

    value: float


def number(value: float, digits: int = 7, infinity: str = "∞") -> str:
    plain = short_text(value, digits).replace("inf", "∞").replace("-", "−")
    text = Number(infinity if value == math.inf else plain)
    text.value = float(value)
    return text


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 6},
        "gridcolor": GRID,
        "linecolor": MUTED,
        "showline": True,
        "zeroline": False,
        "ticks": "outside",
        "ticklen": 3,
        "tickcolor": MUTED,
        "exponentformat": "power",
        **more,
    }


def log_axis(title: str, span: tuple[float, float], **more: Any) -> dict[str, Any]:
    return axis(title, type="log", range=[math.log10(end) for end in span], **more)


def figure(
    title: str,
    traces: list[Trace],
    warps: dict[str, Warp],
    *,
    size: str = "",
    drags: str = "",
    **layout: Any,
) -> Figure:
    """`warps` names the axes whose coordinates are positions; the board writes their ticks.

    `size` holds classes of board.css. A drag across the chart moves the slider that `drags` names.
    """
    meta: dict[str, Any] = {"warps": {name: vars(warp) for name, warp in warps.items()}}
    if drags:
        layout = {"dragmode": False} | layout
    return {
        "data": traces,
        "layout": {
            "title": {
                "text": title,
                "x": 0,
                "xanchor": "left",
                "y": 1,
                "yanchor": "top",
                "pad": {"t": 6, "l": 2},
                "font": {"size": 15, "weight": 600},
            },
            "font": {"color": INK, "size": 12.5, "family": "var(--font)"},
            "paper_bgcolor": PAPER,
            "plot_bgcolor": PAPER,
            "margin": {"l": 60, "r": 12, "b": 42},  # the board adds what the legend needs
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.005,
                "itemwidth": 30,
                "yanchor": "bottom",
                "bgcolor": "rgba(0,0,0,0)",
                "font": {"size": 12},
                "tracegroupgap": 0,
            },
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
            "modebar": {"bgcolor": PAPER, "color": MUTED, "activecolor": INK},
            "meta": meta | {"size": size, "drags": drags},
            **layout,
        },
    }


def mark(uid: str, name: str | None = None, **style: Any) -> Trace:
    """A trace whose coordinates the board fills in, and keeps up to date during a drag."""
    mode = "markers" if "marker" in style else "lines"
    hover = {} if "hovertemplate" in style else {"hoverinfo": "skip"}
    return {"uid": uid, "name": name or "", "showlegend": bool(name), "mode": mode} | hover | style


def shade(uid: str, name: str | None = None, colour: str = INFINITE, **more: Any) -> Trace:
    return mark(uid, name, fill="toself", fillcolor=colour, line={"width": 0}, **more)


@quietly
def curve(
    uid: str,
    name: str,
    line: Line,
    x: tuple[str, Array, Warp | None],
    y: tuple[str, Array, Warp | None],
    **more: Any,
) -> Trace:
    """A line whose hover shows true values, whatever the axes. Each of x and y is (symbol, values,
    warp)."""
    x_at, y_at = (values if warp is None else warp.position(values) for _, values, warp in (x, y))
    hover = f"{x[0]} = %{{customdata[0]:.6~g}}<br>{y[0]} = %{{customdata[1]:.5~g}}<extra></extra>"
    if name and name != y[0]:
        hover = f"<b>{name}</b><br>{hover}"
    return {
        **mark(uid, name, line=line, hovertemplate=hover),
        "x": x_at,
        "y": y_at,
        "customdata": np.column_stack([x[1], y[1]]),
        "meta": {"columns": [x[0], y[0]]},
        **more,
    }


def level(
    uid: str, name: str, line: Line, x: Any, value: float, warp: Warp | None, **more: Any
) -> Trace:
    """A horizontal line at `value`."""
    hover = f"{name} = {number(value)}<extra></extra>"
    across = np.asarray(x, dtype=np.float64)
    y = np.full_like(across, warp.position(value) if warp else value)
    return (
        mark(uid, name, line=line, x=across, y=y, hovertemplate=hover, meta={"level": value}) | more
    )


def note(text: str, x: float, y: float, **more: Any) -> dict[str, Any]:
    """An annotation at a fraction of the plotting area, unless `more` says otherwise."""
    return {
        "text": text,
        "x": x,
        "y": y,
        "xref": "paper",
        "yref": "paper",
        "showarrow": False,
    } | more


def bound_axis(
    title: str, least: float, values: Array, width: float
) -> tuple[Warp, dict[str, Any]]:
    """From `least` up to the largest finite value: linear over `width`, and logarithmic beyond."""
    finite = np.r_[values[np.isfinite(values)], least]
    least = float(finite.min())
    rise = float(np.median(finite)) - least or float(finite.max()) - least or width
    warp = Warp(least, max(min(rise, width), 1e-9 * abs(least), 1e-300))
    top = min(max(float(warp.position(finite.max())), 1.0), 600.0)
    return warp, axis(title, range=[-0.06 * top, 1.06 * top])


def dot(uid: str, x: float, y: float, colour: str = INK, **more: Any) -> Trace:
    return mark(uid, marker=POINT | {"color": colour, "size": 10}, x=[x], y=[y]) | more


def segment(uid: str, line: Line, x: Any, y: Any, name: str | None = None) -> Trace:
    return mark(uid, name, line=line, x=list(x), y=list(y))


def upright(x: float, colour: str = MUTED) -> dict[str, Any]:
    """A dotted line up the whole plotting area."""
    line = {"color": colour, "width": 1.2, "dash": "2px,3px"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def tag(text: str, x: float, height: float, colour: str, side: str = "left") -> dict[str, Any]:
    """A label for an `upright`."""
    looks = {"font": {"color": colour}, "bgcolor": "var(--veil)"}
    return note(text, x, height, xref="x", xanchor=side, yanchor="top", **looks)


def colour_bar(title: str, edges: list[str]) -> dict[str, Any]:
    """For bands numbered from 0, with a label at each edge."""
    return {
        "title": {"text": title, "side": "right"},
        "tickvals": list(range(len(edges))),
        "ticktext": edges,
        "thickness": 10,
        "outlinewidth": 0,
        "xpad": 4,
        "ypad": 0,
    }


def cursor(uid: str, x: float, span: Any) -> Trace:
    """Where a slider stands on a chart; board/cursor.js moves it."""
    return segment(f"{uid}cursor", {"color": MUTED, "width": 1.2, "dash": "3px,3px"}, (x, x), span)
