"""The traces and axes that many figures have."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from pages.charts.figure import Axis, Label, Plotly, Trace
from pages.charts.scales import number, padded
from pages.charts.theme import DASHED, DOTTED, INFINITE, INK, MUTED, Line, Marker

BANDS = 8
MODEL_MEAN = "model's mean"


def guide(uid: str, line: Line, x: Any = None, y: Any = None, name: str = "", **more: Any) -> Trace:
    """A line that helps to read the chart, and is not among its data."""
    return Trace(uid, name, line, x, y, is_data=False, **more)


def shade(
    uid: str, name: str = "", x: Any = None, y: Any = None, fill: str = INFINITE, **more: Any
) -> Trace:
    """A filled region, which is red unless `fill` says otherwise."""
    return Trace(uid, name, None, x, y, is_data=False, fill=fill, **more)


def box(uid: str, name: str, xs: Any, ys: Any, **more: Any) -> Trace:
    """A filled rectangle between two values of x and two of y."""
    return shade(uid, name, np.take(xs, [0, 1, 1, 0]), np.repeat(ys, 2), **more)


def dot(uid: str, marker: Marker, x: Any = None, y: Any = None, name: str = "") -> Trace:
    """One point. With a name it has hover and is in the CSV, but not in the legend."""
    return Trace(uid, name, None, x, y, marker=marker, is_data=bool(name), listed=False)


def raise_stems(places: Array, heights: Array) -> tuple[Array, Array]:
    """Find the points of a line that stands upright at each place."""
    return np.repeat(places, 3), np.ravel([(0, height, np.inf) for height in heights])  # ∞ is a gap


def cursor(x: float, uid: str = "") -> Trace:
    """Where a slider stands on a chart. js/cursor.js moves it during a drag."""
    return guide(f"{uid}cursor", Line(MUTED, 1), x, ..., "your value (upright)")


def follower(curve: Trace, x: float, y: float) -> Trace:
    """A dot on `curve` where the slider stands. js/cursor.js moves it during a drag."""
    return dot(f"{curve.uid}-dot", Marker(curve.line.color if curve.line else INK, 10), x, y)


def mean_line(loss: fd.Loss, uid: str = "mean", **more: Any) -> list[Trace]:
    """A line at E_π h, if that is finite."""
    line = Trace(uid, MODEL_MEAN, DASHED, ..., loss.mean, label=MODEL_MEAN, **more)
    return [line] if math.isfinite(loss.mean) else []


def top_line(loss: fd.Loss, up: Axis) -> list[Trace]:
    """A line at the largest loss, if that is in view."""
    line = Trace("top", "largest loss", DOTTED, ..., loss.h_max)
    return [line] if loss.h_max < up.span[1] else []


def log_axis(title: str, values: Array, symbol: str = "", margin: float = 1.2) -> Axis:
    """A logarithmic axis that holds `values`, with a margin of this factor at each end."""
    return Axis(title, (values.min() / margin, values.max() * margin), "log", symbol)


def span_axis(title: str, values: Any, symbol: str = "", log_from: float = 4) -> Axis:
    """Make an axis that holds the finite `values`.

    It is logarithmic if they are positive, and the largest is `log_from` times the least.
    """
    values = np.asarray(values, dtype=float)
    finite = values[np.isfinite(values)]
    if finite.size and finite.max() > log_from * finite.min() > 0:
        low, high = padded(np.log(finite.clip(1e-290, 1e290)), 0.04)
        return Axis(title, (math.exp(max(low, -700)), math.exp(min(high, 700))), "log", symbol)
    return Axis(title, padded(finite, 0.05), symbol=symbol)


def fit_axis(title: str, values: Array, wanted: Sequence[float] = (), symbol: str = "") -> Axis:
    """Fit an axis to some values. A few that shoot up leave at the top, unless they are wanted."""
    finite, kept = (x[np.isfinite(x)] for x in (values, np.array(wanted, dtype=float)))
    if not (every := np.r_[finite, kept]).size:
        raise fd.ConvergenceError("Its values are beyond the range of a float.")
    low, high = every.min(), every.max()
    usual = max(low + 3 * (np.quantile(every, 0.7) - low), kept.max(initial=low))
    if high > 8 * low > 0:
        return span_axis(title, [low, min(high, 1e3 * usual)], symbol)
    return span_axis(title, [low, min(high, usual) if usual > low else high], symbol, math.inf)


def bar_rows(names: Sequence[str], start: float, lift: float) -> tuple[Axis, list[Label]]:
    """For bars at the heights 0, −1, −2 and so on: a hidden axis, and a name above each bar."""
    bottom, top = 0.5 - len(names), 0.8
    heights = (lift - np.arange(len(names)) - bottom) / (top - bottom)
    labels = [
        Label(name, start, height, edge="bottom", background=None)
        for name, height in zip(names, heights, strict=True)
    ]
    return Axis("", (bottom, top), plotly={"visible": False, "fixedrange": True}), labels


def bands(title: str, edges: Sequence[str]) -> Plotly:
    """A colour scale of bands that are numbered from 0, and its bar, with a label at each edge."""
    count = len(edges) - 1
    steps = [[(k + end) / count, f"var(--band-{k})"] for k in range(count) for end in (0, 1)]
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0}
    ticks = {"tickvals": list(range(count + 1)), "ticktext": edges, "xpad": 4, "ypad": 0}
    return {"colorscale": steps, "colorbar": bar | ticks}


def band_shades(prefix: str = "") -> list[Trace]:
    """The bands of a plane, the widest first. The browser draws their outlines."""
    return [shade(f"{prefix}band{k}", fill=f"var(--band-{k})") for k in reversed(range(BANDS))]


def band_key(title: str, heights: Sequence[float]) -> Trace:
    """The colour bar of those bands, which reach up to these `heights`."""
    marker = {"color": [0], "cmin": 0, "cmax": BANDS, **bands(title, ["0", *map(number, heights)])}
    return Trace("scale", is_data=False, plotly={"mode": "markers", "marker": marker})
