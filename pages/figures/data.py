"""A sample's risk measures, histogram and tail."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import quietly
from fdiv_core.risk.spliced import Spliced
from pages.analysis.measures import Grid
from pages.analysis.samples import UpperTail
from pages.analysis.scales import padded
from pages.figures import style
from pages.figures.measures import GREY
from pages.figures.style import Figure, Line, axis, curve, figure, mark, number

_FITTED: Line = {"color": style.PRICE, "width": 2, "dash": "7px,3px"}
_SAMPLE: Line = {"color": style.SHIFT, "width": 2}


class Level(NamedTuple):
    name: str
    value: float
    colour: str


@quietly
def risk_levels(grid: Grid, levels: Sequence[Level]) -> Figure:
    """The histogram, with each level standing on it."""
    pi, traces, notes = grid.pi, [], []
    if grid.h.size:
        edges = np.r_[grid.h[::2], grid.h[-1]]
        shares = pi.density[::2] * np.diff(edges)
        shares[-1] += pi.masses.sum()
        at, heights = np.repeat(edges, 2), np.r_[0, np.repeat(shares, 2), 0]
        looks = {"fill": "tozeroy", "fillcolor": "var(--band-4)"}
    else:
        at, heights = np.repeat(pi.atoms, 3), np.ravel([[0, mass, 0] for mass in pi.masses])
        looks = {}
    line = _SAMPLE | {"width": 1 if grid.h.size else 3}
    traces.append(curve("bins", "", line, ("h", at, grid.warp), ("share", heights, None)) | looks)
    top = 1.15 * float(heights.max())
    for rank, (name, value, colour) in enumerate(sorted(levels, key=lambda one: one.value)):
        x, y = float(grid.warp.position(value)), top * (0.95 - 0.8 * rank / len(levels))
        text = f"{name} {number(value, grid.digits)}"
        traces.append(style.segment(f"stem{rank}", {"color": colour, "width": 2}, (x, x), (0, y)))
        meta, marker = {"level": value, "name": name}, style.POINT | {"color": colour}
        hover = f"{name} = {number(value)}<extra></extra>"
        traces.append(
            mark(f"level{rank}", marker=marker, x=[x], y=[y], hovertemplate=hover, meta=meta)
        )
        side = "left" if x < grid.span[0] + 0.72 * (grid.span[1] - grid.span[0]) else "right"
        looks_of = {
            "font": {"color": colour},
            "bgcolor": "var(--veil)",
            "xshift": 7 if side == "left" else -7,
        }
        notes.append(style.note(text, x, y, xref="x", yref="y", xanchor=side, **looks_of))
    return figure(
        "The histogram, from the mean to the maximum",
        traces,
        {"xaxis": grid.warp},
        size="lead low",
        xaxis=axis("loss h", range=list(grid.span)),
        yaxis=axis("share in each bin" if grid.h.size else "probability", range=[0, top]),
        annotations=notes,
    )


@quietly
def survival(tail: UpperTail, fit: Spliced | None) -> Figure:
    positive = tail.values > 0
    h, chance = tail.values[positive], tail.survival[positive]
    dots = {"mode": "markers", "marker": {"color": style.SHIFT, "size": 5}}
    traces = [
        curve("sample", "sample", _SAMPLE, ("h", h, None), ("π(loss ≥ h)", chance, None)) | dots
    ]
    if fit:
        chances = np.geomspace(fit.share, chance.min() / 2, 60)
        at = fit.upper.loc + fit.upper.scale * fit.upper.family.quantile(1 - chances / fit.share)
        along, up = ("h", at[at > 0], None), ("π(loss ≥ h)", chances[at > 0], None)
        traces.append(curve("fit", "fitted tail", _FITTED, along, up))
    return figure(
        "On log–log axes, a power tail is a line",
        traces,
        {},
        size="low",
        xaxis=style.log_axis(
            "loss h, where positive", (max(h.min(), 1e-6 * h.max()) / 1.2, 1.5 * h.max())
        ),
        yaxis=style.log_axis("chance of h or more", (max(chance.min() / 2, 1e-300), 1.3)),
    )


def hill(tail: UpperTail, fit: Spliced | None, share: float) -> Figure:
    index, band = tail.index, 1.96 * tail.error
    span = (tail.share.min() / 1.1, 1.1 * tail.share.max())
    top = max(padded(np.quantile(index, [0.1, 0.9]), 0.8)[1], 1.2 * float(np.median(index)), 2.3)
    outline = {
        "x": np.r_[tail.share, tail.share[::-1]],
        "y": np.r_[index + band, (index - band)[::-1]],
    }
    traces = [
        style.shade("band", "95% band", "var(--band-6)") | outline,
        style.level(
            "two", "variance needs α > 2", GREY | {"width": 1, "dash": "4px,4px"}, span, 2, None
        ),
        curve("hill", "Hill", _SAMPLE, ("share above", tail.share, None), ("α", index, None)),
        style.cursor("", share, (0, top)),
    ]
    if fit and math.isfinite(fit.tail.index):
        traces.append(style.level("fit", "fitted 1/ξ", _FITTED, span, fit.tail.index, None))
    return figure(
        "Hill plot: read α where it is level",
        traces,
        {},
        size="low",
        drags="top",
        xaxis=style.log_axis("share of the sample above the threshold", span),
        yaxis=axis("tail index α", range=[0, top]),
    )
