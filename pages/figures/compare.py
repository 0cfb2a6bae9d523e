"""Many divergences on one chart, and one divergence's ladder."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array, quietly
from pages.analysis.ladder import Rungs
from pages.analysis.measures import Grid
from pages.analysis.scales import Warp, extra_digits, spread_of
from pages.figures import style
from pages.figures.measures import GREY
from pages.figures.style import Figure, Line, Trace, axis, curve, dot, figure, level, mark, number
from pages.figures.tables import Table, signed, table

TRUTH: Line = {"color": style.INK, "width": 3.4, "dash": "solid"}


class Series(NamedTuple):
    uid: str
    name: str
    line: Line
    values: Array
    now: float  # at the slider's value


def along_slider(
    title: str,
    across: tuple[str, str, str],
    x: Array,
    at: float,
    series: Sequence[Series],
    loss: fd.Loss,
    size: str = "",
) -> Figure:
    """Bounds against a logarithmic slider. `across` is its setting, symbol and axis title."""
    setting, symbol, axis_title = across
    values = np.concatenate([one.values for one in series])
    least = loss.mean if math.isfinite(loss.mean) else loss.centre
    warp, value_axis = style.bound_axis("bound", least, values, spread_of(loss))
    at = max(at, float(x[0]) / 1.15)
    traces: list[Trace] = [style.cursor("", at, value_axis["range"])]
    if math.isfinite(loss.mean):
        traces.append(level("mean", style.MEAN_NAME, style.MEAN_LINE, x, loss.mean, warp))
    if loss.bounded and warp.position(loss.h_max) < value_axis["range"][1]:
        top = style.MEAN_LINE | {"dash": "1px,3px"}
        traces.append(level("top", "h<sub>max</sub>", top, x, loss.h_max, warp))
    for uid, name, line, heights, _ in series:
        listed = len(series) < 4 or line is TRUTH  # otherwise the table beside it is the legend
        along, up = (symbol, x[: heights.size], None), ("bound", heights, warp)
        traces.append(curve(uid, name, line, along, up, showlegend=listed))
    traces += [dot(f"{s.uid}-dot", at, warp.position(s.now), s.line["color"]) for s in series]
    span = (x[0] / 1.2, x[-1] * 1.2)
    x_axis = style.log_axis(axis_title, span)
    return figure(
        title, traces, {"yaxis": warp}, size=size, drags=setting, xaxis=x_axis, yaxis=value_axis
    )


@quietly
def ratios(grid: Grid, drawn: Sequence[tuple[str, str, Line, Callable[[Array], Array]]]) -> Figure:
    """dν/dπ for each (uid, name, line, ratio)."""
    h = atoms = grid.pi.atoms
    if grid.h.size:
        first, last = grid.warp.position(grid.h[[0, -1]])
        h = grid.warp.value(np.linspace(first, last, 300))
    h = np.unique(np.r_[h[h < grid.loss.h_max], atoms])
    unit = Warp(0.0, 1.0)
    traces = [level("one", "π itself", GREY, grid.span, 1.0, unit)]
    tallest = 2.0
    for uid, name, line, ratio in drawn:
        values = ratio(h)
        tallest = max(tallest, float(values[np.isfinite(values)].max(initial=0)))
        trace = curve(uid, name, line, ("h", h, grid.warp), ("dν/dπ", values, unit))
        if not grid.h.size:
            trace |= {"mode": "lines+markers", "marker": {"color": line["color"], "size": 7}}
        traces.append(trace | {"showlegend": line is TRUTH})
    top = float(unit.position(min(tallest, 1e4)))
    return figure(
        "A flat f stakes more on the largest losses",
        traces,
        {"xaxis": grid.warp, "yaxis": unit},
        size="trail",
        xaxis=axis("loss h", range=list(grid.span)),
        yaxis=axis("dν*/dπ", range=[-0.03 * top, 1.05 * top]),
    )


_RUNG_COLOURS = {
    "optimum": style.OPTIMUM,
    "closed": "var(--closed)",
    "refined": "var(--refined)",
    "plain": style.INK,
    "earlier": style.MUTED,
    "printed": style.PRICE,
}


@quietly
def ladder(rungs: Rungs, loss: fd.Loss) -> Figure:
    values = np.array([rung.value for _, rung in rungs])
    least = loss.mean if math.isfinite(loss.mean) else float(values.min())
    warp, value_axis = style.bound_axis("bound", least, values, 2 * spread_of(loss))
    left, right = value_axis["range"]
    traces, notes = [], []
    for rank, (kind, (name, value)) in enumerate(rungs):
        colour, x = _RUNG_COLOURS[kind], min(float(warp.position(value)), right)
        traces.append(
            style.segment(f"rung{rank}", {"color": colour, "width": 7}, (0, x), (-rank, -rank))
        )
        marker = style.STAR if kind == "optimum" else style.POINT | {"color": colour, "size": 14}
        if value < math.inf:
            hover = f"{name}<br>{number(value)}<extra></extra>"
            meta = {"level": value, "name": name}
            traces.append(
                mark(f"end{rank}", marker=marker, x=[x], y=[-rank], hovertemplate=hover, meta=meta)
            )
        text = name if value < math.inf else f"{name}: +∞"
        notes.append(
            style.note(text, 0, 0.16 - rank, xref="x", yref="y", xanchor="left", yanchor="bottom")
        )
    start = "from E<sub>π</sub> h" if math.isfinite(loss.mean) else "from the least"
    return figure(
        "The shorter the rung, the tighter the bound",
        traces,
        {"xaxis": warp},
        size="lead" + " low" * (len(rungs) < 7),
        xaxis=axis(f"bound, drawn {start}", range=[left / 3, right]),
        yaxis=axis("", range=[0.5 - len(rungs), 0.8], visible=False),
        annotations=notes,
        margin={"l": 4, "r": 12, "b": 42},
    )


def ladder_table(rungs: Rungs, own: int, loss: fd.Loss) -> Table:
    """The first `own` rungs share the first one's optimum."""
    best, digits = rungs[0][1].value, 7 + extra_digits(loss)
    rows = [
        {
            "cells": [name, signed(value, digits), signed(value - best, 3) if rank < own else "–"],
            "line": {"color": _RUNG_COLOURS[kind], "dash": "solid"},
        }
        for rank, (kind, (name, value)) in enumerate(rungs)
    ]
    columns = {"Rung": "name", "Bound": "value", "Above the optimum": "number"}
    return table("The same in numbers", columns, rows, size="broad")
