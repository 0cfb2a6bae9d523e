"""Charts of π beside reweightings of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pages.charts.densities import Grid, Measure
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.parts import guide, raise_stems
from pages.charts.scales import number
from pages.charts.theme import GREY, Line, Marker


class Drawn(NamedTuple):
    """A measure, and how it is shown."""

    uid: str
    name: str
    line: Line
    measure: Measure

    @property
    def symbol(self) -> str:
        """The last word of its name, such as π."""
        return self.name.split()[-1]


def _density_axis(grid: Grid, measures: Sequence[Measure]) -> Axis:
    measures = [one for one in measures if one.h.size]
    peak = max(float(np.quantile(m.density, 0.9, method="higher")) for m in measures)
    tallest = max(float(m.density.max()) for m in measures)
    if not grid.long_tailed:
        return Axis("density", (0, 1.3 * min(tallest, 2.5 * peak or tallest) or 1))
    top = min(12 * tallest, 600 * peak or math.inf) or 1.0
    least = measures[0].density[measures[0].density > 0].min(initial=top / 100)
    return Axis("density", (max(least / 2, top * 1e-8), top), "log")


def _traces(grid: Grid, drawn: Drawn, in_full: bool) -> list[Trace]:
    """The density and the atoms. Unless `in_full`, the atoms have no stems and no legend entry."""
    uid, name, line, (h, density, atoms, masses, _) = drawn
    traces = [Trace(uid, name, line, h, density)] if h.size and grid.h.size else []
    if not atoms.size:
        return traces
    width, axes = 6 if uid == "pi" else 2.6, ("x", "y2" if grid.h.size else "y")
    if in_full:
        stems = Line(line.color, 2 * width), *raise_stems(atoms, masses)
        pale = {"opacity": 0.45}  # so that a density which climbs beside it can be told from it
        traces.append(guide(f"{uid}Stems", *stems, axes=axes, plotly=pale))
    head = Marker(line.color, 5 + 1.6 * width, line=None)
    named = (f"{uid}Atoms", f"{drawn.symbol}'s chance of a single value")
    looks = {"cliponaxis": False}
    heads = Trace(
        *named,
        None,
        atoms,
        masses,
        marker=head,
        axes=axes,
        listed=in_full or not traces,
        plotly=looks,
    )
    return [*traces, heads]


def overlaid(
    title: str,
    grid: Grid,
    others: Sequence[Drawn],
    size: str = "",
    means: bool = False,
    ghosts: Sequence[Drawn] = (),
) -> Figure:
    """π, and then the `others`, over any `ghosts`. With `means`, a line marks the mean of each."""
    drawn = [Drawn("pi", "the model π", GREY, grid.pi), *others]
    traces = [x for one in drawn for x in _traces(grid, one, one.uid == "pi" or len(others) < 2)]
    traces[:0] = [trace for ghost in ghosts for trace in _traces(grid, ghost, False)]
    measures = [one.measure for one in (*drawn, *ghosts)]
    masses = (0, 1.3 * max(m.masses.max(initial=0) for m in measures) or 1)
    up, more = Axis("probability", masses, symbol="mass"), {}
    if grid.h.size:
        up = _density_axis(grid, measures)
        if any(m.atoms.size for m in measures):
            beside = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
            more["y2"] = Axis("chance of a single value", masses, symbol="mass", plotly=beside)
    labels = []
    for place, one in enumerate(drawn if means else ()):
        if math.isfinite(mean := one.measure.mean):
            share, colour = grid.axis.find_share(mean), one.line.color
            side = "left" if share < 0.2 or (place and share < 0.6) else "right"
            text = f"mean of {one.symbol}: {number(mean, grid.digits)}"
            top = up.spaced(13)[-1 - place]  # so that no line crosses the label above it
            labels.append(Label(text, mean, up.find_share(top), colour, side))
            line = Line(colour, 1.2, "2px,3px")
            traces.append(guide(f"{one.uid}Mean", line, mean, [up.span[0], top]))
    margin = {"r": 60 if more else 12}
    return Figure(title, grid.axis, up, traces, labels, size=size, more_axes=more, margin=margin)


def beside_worst_case(
    grid: Grid, worst: Measure, line: Line, size: str = "", ghosts: Sequence[Drawn] = ()
) -> Figure:
    """π and the worst case ν*, with the mean of each."""
    title = "The worst case ν* makes the large losses more likely"
    return overlaid(
        title, grid, [Drawn("nu", "the worst case ν*", line, worst)], size, True, ghosts
    )
