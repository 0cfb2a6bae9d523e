"""A sample's histogram, its risk measures and its tail."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fdiv_core.risk import Spliced, UpperTail
from pages.charts.densities import Grid
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.parts import cursor, guide, log_axis, shade
from pages.charts.scales import number, padded
from pages.charts.theme import DASHED, PRICE, SHIFT, Line, Marker

_FITTED, _SAMPLE = Line(PRICE, 2, "7px,3px"), Line(SHIFT)


class Level(NamedTuple):
    """A risk measure, with a short name for the chart and a long one for the table."""

    name: str
    title: str
    value: float
    colour: str


def risk_levels(grid: Grid, levels: Sequence[Level]) -> Figure:
    """The histogram, with each level standing on it."""
    pi = grid.pi
    if grid.h.size:
        edges = np.r_[grid.h[::2], grid.h[-1]]
        shares = pi.density[::2] * np.diff(edges)
        shares[-1] += pi.masses.sum()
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
    for k, (name, _, value, colour) in enumerate(sorted(levels, key=lambda one: one.value)):
        height = 0.95 - 0.8 * k / len(levels)
        traces.append(guide(f"stem{k}", Line(colour), value, [0, top * height]))
        traces.append(
            Trace(
                f"level{k}",
                name,
                None,
                value,
                top * height,
                marker=Marker(colour),
                listed=False,
                columns=["value"],
            )
        )
        share = (grid.warp.position(value) - grid.span[0]) / (grid.span[1] - grid.span[0])
        text = f"{name} {number(value, grid.digits)}"
        labels.append(
            Label(text, value, height, colour, "left" if share < 0.72 else "right", "middle")
        )
    up = Axis(
        "share in each bin" if grid.h.size else "probability",
        (0, top),
        symbol="share",
        plotly={"fixedrange": True},
    )
    return Figure(
        "The histogram, from the mean to the maximum",
        grid.axis,
        up,
        traces,
        labels,
        size="lead low",
    )


def survival(tail: UpperTail, fit: Spliced | None) -> Figure:
    """The chance of a loss of h or more, in the sample and under the fitted tail."""
    h, chance = tail.values[tail.values > 0], tail.survival[tail.values > 0]
    traces = [Trace("sample", "sample", None, h, chance, marker=Marker(SHIFT, 5, line=None))]
    if fit:
        chances = np.geomspace(fit.share, chance.min() / 2, 60)
        at = fit.upper.loc + fit.upper.scale * fit.upper.family.quantile(1 - chances / fit.share)
        traces.append(Trace("fit", "fitted tail", _FITTED, at[at > 0], chances[at > 0]))
    across = Axis(
        "loss h, where positive", (max(h.min(), 1e-6 * h.max()) / 1.2, 1.5 * h.max()), "log", "h"
    )
    up = Axis("chance of h or more", (max(chance.min() / 2, 1e-300), 1.3), "log", "π(loss ≥ h)")
    return Figure("On log–log axes, a power tail is a line", across, up, traces, size="low")


def hill(tail: UpperTail, fit: Spliced | None, share: float) -> Figure:
    """Hill's estimate of the tail index against the threshold, with its 95% band."""
    index, band = tail.index, 1.96 * tail.error
    top = max(padded(np.quantile(index, [0.1, 0.9]), 0.8)[1], 1.2 * float(np.median(index)), 2.3)
    outline = np.r_[tail.share, tail.share[::-1]], np.r_[index + band, (index - band)[::-1]]
    traces = [
        shade("band", "95% band", *outline, fill="var(--band-6)"),
        Trace("two", "variance needs α > 2", DASHED, ..., 2),
        Trace("hill", "Hill", _SAMPLE, tail.share, index),
        cursor(share),
    ]
    if fit and math.isfinite(fit.tail.index):
        traces.append(Trace("fit", "fitted 1/ξ", _FITTED, ..., fit.tail.index))
    across = log_axis("share of the sample above the threshold", tail.share, "share above", 1.1)
    up = Axis("tail index α", (0, top), symbol="α")
    return Figure(
        "Hill plot: read α where it is level", across, up, traces, size="low", drags="top"
    )
