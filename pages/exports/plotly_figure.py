"""A chart as one of Plotly's own figures, for a paper: with true values on plain axes."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from functools import cache
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from pages.charts.bundle import script_files
from pages.charts.figure import Axis, Figure, Plotly, Trace
from pages.charts.landscape import Surface
from pages.charts.scales import Warp, padded
from pages.charts.theme import INFINITE

_FOR_THE_APP = {"meta", "uid", "hovertemplate", "text"}
_GRID = 120  # points along each side of a surface
_LAYOUT = {
    "template": "simple_white",
    "width": 820,
    "height": 540,
    "font": {"size": 14},
    "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
    "margin": {"t": 80, "r": 30},
}


@cache
def _read_colours() -> dict[str, str]:
    """Read the colours of the light theme, which comes first in the style sheet."""
    pattern = r"(--[\w-]+): (?:var\([\w-]+, )?(#\w+|rgba\(.*\))"
    found = re.findall(pattern, script_files()["panel.css"])
    return {f"var({name})": colour for name, colour in reversed(found)}


def _make_plain(value: Any) -> Any:
    """Make plain Python of a message, with real colours, and a gap for each infinite point."""
    match value:
        case np.ndarray():
            return np.where(np.isfinite(value), value, np.nan).tolist()
        case list() | tuple():
            return [_make_plain(item) for item in value]
        case Mapping():
            return {key: _make_plain(item) for key, item in value.items() if item is not None}
        case str():
            return _read_colours().get(value, value)
    return _make_plain(vars(value)) if is_dataclass(value) else value


def _unwarp(figure: Figure, name: str) -> Axis:
    """Make the axis of c linear. Across a chart, it ends where its curves have left the view."""
    axes = {"x": figure.x, "y": figure.y, **figure.more_axes}
    axis = axes[name]
    if not isinstance(axis.scale, Warp):
        return axis
    low, high = axis.spaced()
    seen = [np.empty(0)]
    for trace in figure.traces:
        if trace.is_data and trace.axes[0] == name and np.ndim(trace.x) and np.ndim(trace.y):
            bottom, top = axes[trace.axes[1]].spaced()
            seen.append(trace.x[(bottom <= trace.y) & (trace.y <= top)])
    if (values := np.concatenate(seen)).size > 40:
        low, high = np.clip(padded(values, 0.05), low, high)
    title = axis.symbol if axis.offset else axis.title
    return replace(axis, title=title, span=(low, high), scale="linear")


def _convert_axis(axis: Axis) -> Plotly:
    message = replace(axis, hint="").message()
    made = {key: message[key] for key in ("title", "type", "range", "exponentformat")}
    if axis.scale == "log":  # Plotly would write 0.2 as a small 2
        decades = np.ptp(message["range"])
        made |= {"dtick": 1 + decades // 9} if decades > 2 else {"dtick": "D2", "tickformat": "~g"}
    return made | dict(axis.plotly)


def _convert_trace(trace: Trace, axes: Mapping[str, Axis]) -> Plotly:
    made = trace.message(*(axes[name] for name in trace.axes))
    made = {key: value for key, value in made.items() if key not in _FOR_THE_APP}
    if "type" not in made:
        if trace.label and not (trace.line and trace.name):
            is_whole = trace.name in trace.label
            made["name"] = trace.label if is_whole else f"{trace.name}: {trace.label}"
        made["showlegend"] = bool(made["showlegend"] or trace.label or trace.uid == "point")
    return made


def _draw_surface(surface: Surface) -> list[Plotly]:
    lam, c = np.geomspace(*surface.lam_span, _GRID), np.linspace(*surface.c_span, _GRID)
    z = surface.bound(lam[None, :], c[:, None])
    near = z[np.isfinite(z)]
    top = float(np.quantile(near, 0.5)) if near.size else surface.least
    colours = [_read_colours()[f"var(--band-{k})"] for k in range(8)]
    contour = {"type": "contour", "name": "bound", "x": lam, "y": c, "z": z, "connectgaps": False}
    contour |= {"zmin": surface.least, "zmax": top, "colorscale": colours, "line": {"width": 0}}
    contour["colorbar"] = {"title": {"text": "bound", "side": "right"}, "thickness": 14}
    # Where the bound is infinite, the contours leave the red background bare.
    key = {"name": "bound = +∞", "x": [None], "y": [None], "mode": "none", "fill": "toself"}
    return [contour, key | {"fillcolor": INFINITE}] if near.size < z.size else [contour]


def convert(figure: Figure, subtitle: str) -> go.Figure:
    """Convert a chart. The marks that only the browser places are left out."""
    axes = {name: _unwarp(figure, name) for name in ("x", "y", *figure.more_axes)}
    data: list[Plotly] = []
    if surface := figure.surface:
        axes["x"] = replace(axes["x"], span=surface.lam_span)
        axes["y"] = replace(axes["y"], span=surface.c_span, scale="linear")
        data += _draw_surface(surface)
    placed = [trace for trace in figure.traces if trace.x is not None or "type" in trace.plotly]
    data += [_convert_trace(trace, axes) for trace in placed]
    labels = [replace(x, x=x.x and max(x.x, axes["x"].span[0])) for x in figure.labels]
    title = {"text": figure.title, "font": {"size": 16}, "x": 0.02}
    title["subtitle"] = {"text": escape(subtitle, quote=False), "font": {"size": 12}}
    layout = _LAYOUT | {"title": title, "annotations": [x.message(axes["x"]) for x in labels]}
    layout["plot_bgcolor"] = INFINITE if surface else None
    for name, axis in axes.items():
        layout[f"{name[0]}axis{name[1:]}"] = _convert_axis(axis)
    made = go.Figure(_make_plain(data), _make_plain(layout))
    return made.update_yaxes(scaleanchor="x") if figure.to_scale else made
