"""A sample's histogram, its risk measures and its tail."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.risk import Spliced, UpperTail
from pages.charts.case import Case
from pages.charts.densities import Grid
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.parts import cursor, dot, guide, log_axis, shade
from pages.charts.scales import number, padded
from pages.charts.tail_curve import tail_curve
from pages.charts.theme import DOTTED, MUTED, SHIFT, Line, Marker

_FITTED, _SAMPLE = Line(MUTED, 2.2, "7px,3px"), Line(SHIFT)


class Level(NamedTuple):
    """A risk measure, as it stands on the histogram."""

    name: str
    value: float
    line: Line = Line(MUTED, 1.4)  # a colour would stand for a divergence


def risk_levels(title: str, grid: Grid, levels: Sequence[Level]) -> Figure:
    """The histogram, with each level standing on it."""
    pi = grid.pi
    if grid.h.size:
        edges = np.r_[grid.h[::2], grid.h[-1]]
        shares = pi.density[::2] * np.diff(edges)
        np.add.at(shares, np.searchsorted(edges[1:-1], pi.atoms), pi.masses)
        steps = np.repeat(edges, 2), np.r_[0, np.repeat(shares, 2), 0]
        bins = Trace(
            "bins", "", _SAMPLE.wide(1), *steps, fill="var(--band-4)", plotly={"hoveron": "points"}
        )
    else:
        bins = Trace(
            "bins",
            "",
            _SAMPLE.wide(3),
            np.repeat(pi.atoms, 3),
            np.outer(pi.masses, [0, 1, 0]).ravel(),
        )
    top, traces, labels = 1.15 * float(bins.y.max()), [bins], []
    ordered = sorted(levels, key=lambda one: one.value)
    first_grey = next((one for one in ordered if one.line.color == MUTED), None)
    for k, level in enumerate(ordered):
        name, value, line = level
        height = 0.95 - 0.8 * k / len(levels)
        key = "grey upright lines: the model's values" if level is first_grey else ""
        traces.append(guide(f"stem{k}", line, value, [0, top * height], key))
        traces.append(
            Trace(
                f"level{k}",
                name,
                None,
                value,
                top * height,
                marker=Marker(line.color, 1, line=None),
                listed=False,
                columns=["value"],
            )
        )
        share = grid.axis.find_share(value)
        text = f"{name} {number(value, grid.digits)}"
        labels.append(
            Label(text, value, height, line.color, "left" if share < 0.72 else "right", "middle")
        )
    up = Axis(
        "share of the losses" if grid.h.size else "probability",
        (0, top),
        symbol="share",
        plotly={"fixedrange": True},
    )
    return Figure(
        title,
        grid.axis,
        up,
        traces,
        labels,
        size="lead low",
    )


def survival(case: Case, line: Line, x: float, fit: Spliced | None) -> Figure:
    """Draw the chance of a loss above each level: under the model, at worst, and under a `fit`."""
    curve = tail_curve(case.loss)
    traces = [
        curve.model("under the model"),
        curve.worst("worst", line, case.div, case.budget, "at worst"),
        cursor(x),
    ]
    if fit:
        at = curve.across.spaced(80)
        at = np.r_[max(fit.threshold, at[0]), at[at > fit.threshold]]
        name = "fitted tail"
        traces.append(Trace("fit", name, _FITTED, at, fd.survival(fit, at), label=name))
    chance = fd.survival(case.loss, x)
    worst = fd.worst_probability(case.div, chance, case.budget)
    traces += [dot("now", Marker(size=9), x, chance), dot("then", Marker(line.color, 9), x, worst)]
    title = f"The chance of a loss above x is {number(chance)}, and can reach {number(worst)}"
    up = curve.up("chance of a loss above x")
    return Figure(title, curve.across, up, traces, size="lead broad low", drags="above")


def hill(tail: UpperTail, fit: Spliced | None, share: float) -> Figure:
    """Hill's estimate of the tail index against the threshold, with its 95% band."""
    index, band = tail.index, 1.96 * tail.error
    top = max(padded(np.quantile(index, [0.1, 0.9]), 0.8)[1], 1.2 * float(np.median(index)), 2.3)
    outline = np.r_[tail.share, tail.share[::-1]], np.r_[index + band, (index - band)[::-1]]
    traces = [
        shade("band", "", *outline, fill="var(--band-6)"),
        Trace("two", "least α with a variance", DOTTED, ..., 2, label="no variance below"),
        Trace("hill", "Hill", _SAMPLE, tail.share, index, label="estimate"),
        cursor(share),
    ]
    if fit and math.isfinite(fit.tail.index):
        traces.append(Trace("fit", "fitted 1/ξ", _FITTED, ..., fit.tail.index, label="fitted tail"))
    across = log_axis("share of the largest losses that it uses", tail.share, "share above", 1.1)
    up = Axis("tail index α", (0, top), symbol="α")
    title = "Hill's estimate of α, with its 95% band: trust a flat stretch"
    return Figure(title, across, up, traces, size="lead broad low", drags="top")
