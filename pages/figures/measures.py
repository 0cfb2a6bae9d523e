"""π beside reweightings of it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pages.analysis.measures import Grid, Measure
from pages.figures import style
from pages.figures.style import Figure, Line, Trace, axis, curve, figure, mark, number

GREY: Line = {"color": style.MUTED, "width": 2, "dash": "solid"}


class Drawn(NamedTuple):
    uid: str
    name: str
    line: Line
    measure: Measure


def _atoms(uid: str, name: str, grid: Grid, measure: Measure, line: Line) -> list[Trace]:
    if not measure.atoms.size:
        return []
    at, masses = grid.warp.position(measure.atoms), measure.masses
    shared = {"yaxis": "y2" if grid.h.size else "y", "legendgroup": uid}
    stems = mark(
        f"{uid}Stems",
        line=line | {"dash": "solid"},
        x=[x for one in at for x in (one, one, None)],
        y=[y for mass in masses for y in (0, mass, None)],
        **shared,
    )
    heads = curve(
        f"{uid}Atoms",
        f"atom of {name}",
        line,
        ("h", measure.atoms, grid.warp),
        ("mass", masses, None),
        mode="markers",
        marker={"color": line["color"], "size": 5 + 1.6 * line["width"]},
        cliponaxis=False,
        **shared,
    )
    return [stems, heads]


def _density_axis(grid: Grid, measures: Sequence[Measure]) -> dict[str, Any]:
    peak = max(float(np.quantile(m.density, 0.9, method="higher")) for m in measures)
    tallest = max(float(m.density.max()) for m in measures)
    if not grid.long_tailed:
        return axis("density", range=[0, 1.3 * min(tallest, 2.5 * peak or tallest) or 1])
    top = min(12 * tallest, 600 * peak or math.inf) or 1.0
    least = measures[0].density[measures[0].density > 0].min(initial=top / 100)
    return style.log_axis("density", (max(least / 2, top * 1e-12), top))


def overlaid(title: str, grid: Grid, others: Sequence[Drawn], **layout: Any) -> Figure:
    """π first, then `others`. With several of those, the atoms have no stems or legend entries."""
    drawn, several = [Drawn("pi", "π", GREY, grid.pi), *others], len(others) > 1
    traces: list[Trace] = []
    for uid, name, line, measure in drawn:
        if grid.h.size:
            # On a logarithmic axis, an empty bin falls out of view instead of breaking the line.
            floor = 1e-300 if grid.binned and grid.long_tailed else 0
            trace = curve(
                uid, name, line, ("h", grid.h, grid.warp), ("density", measure.density, None)
            )
            traces.append(trace | {"y": np.maximum(measure.density, floor)})
        stems = _atoms(uid, name, grid, measure, line | {"width": 6 if uid == "pi" else 2.6})
        traces += stems[several and uid != "pi" :]
    if several:
        traces = [
            trace | {"showlegend": trace["uid"] in ("pi", "nu"), "legendgroup": ""}
            for trace in traces
        ]

    measures = [one.measure for one in drawn]
    heaviest = max(m.masses.max(initial=0) for m in measures)
    mass_axis = axis("probability", range=[0, 1.3 * heaviest or 1])
    axes: dict[str, Any] = {"yaxis": mass_axis}
    if grid.h.size:
        axes = {"yaxis": _density_axis(grid, measures)}
        if any(m.atoms.size for m in measures):
            beside = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
            axes["yaxis2"] = mass_axis | beside | {"title": {"text": "mass of the atom"}}
    margin = {"l": 60, "r": 60 if len(axes) > 1 else 12, "b": 42}
    across = axis("loss h", range=list(grid.span))
    return figure(
        title, traces, {"xaxis": grid.warp}, xaxis=across, margin=margin, **(axes | layout)
    )


def side_by_side(
    grid: Grid,
    worst: Measure,
    line: Line,
    nu: str = "ν*",
    title: str = "The worst case ν* moves mass to the large losses",
) -> Figure:
    notes, shapes = [], []
    for name, mean, colour, side, height in (
        ("π", grid.loss.mean, GREY["color"], "right", 0.925),
        (nu, worst.mean, line["color"], "left", 1.0),
    ):
        if not math.isfinite(mean):
            continue
        at = float(grid.warp.position(mean))
        shapes.append(style.upright(at, colour))
        if not 0.2 < (at - grid.span[0]) / (grid.span[1] - grid.span[0]) < 0.8:
            side = "left" if at < sum(grid.span) / 2 else "right"
        text = f"E<sub>{name}</sub> h = {number(mean, grid.digits)}"
        notes.append(style.tag(text, at, height, colour, side))
    return overlaid(title, grid, [Drawn("nu", nu, line, worst)], annotations=notes, shapes=shapes)
