"""Where each divergence charges, on the same outcomes as the densities above."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fdiv_core.common import quietly, significant
from fdiv_core.formula import DivergenceSpec
from fdiv_core.pairs import Source, locate_charges
from pages.charts.case import build_spec
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.parts import box, guide, raise_stems, shade
from pages.charts.scales import Span, number
from pages.charts.theme import Line, divergence_line
from pages.shell.view import View
from pages.two_distributions.densities import MARGIN, close_curve, find_peak, frame_pair
from pages.two_distributions.scene import list_drawn, measure
from pages.two_distributions.settings import MODEL, TRUTH

_BEYOND = 0.1  # a share of the area that is worth a mention if the chart lacks it
_MOST_STEMS = 200
_TICK_LETTERS = 5  # more would widen the margin, which must match that of the densities
_SOURCE = "where the area becomes +∞"


def _find_stretches(sources: Sequence[Source], span: Span) -> list[Span]:
    """Find the stretches to shade as +∞. An end beyond the chart is shown at the chart's edge."""
    half = 0.03 * (span[1] - span[0])
    stretches: list[Span] = []
    for low, high, _ in sorted(sources):
        if low == high:
            middle = np.clip(low, span[0] + half, span[1] - half)
            low, high = middle - half, middle + half
        if stretches and low <= stretches[-1][1]:
            low = stretches.pop()[0]
        stretches.append((max(low, span[0]), min(high, span[1])))
    return [(low, high) for low, high in stretches if low < high]


class _Row(NamedTuple):
    """One divergence's traces and label. Its axis reaches `top`, and its charge `peak`."""

    traces: list[Trace]
    label: str
    top: float = 1.0
    peak: float = 0.0


@quietly
def _draw_row(view: View, spec: DivergenceSpec, uid: str) -> _Row:
    """Draw one divergence's charge."""
    nu, pi, div = build_spec(view[TRUTH]), build_spec(view[MODEL]), build_spec(spec)
    window, line = frame_pair(view), Line(divergence_line(spec).color, 1)
    found = measure(spec, nu, pi)
    name = f"<b>{div.label} {found.equals}</b>"
    if not found.distance:
        return _Row([], f"{name}<br>The table below says why.")
    charge, atoms, at_atoms = locate_charges(div, nu, pi, window.x)
    seen, finite = charge[window.is_in_view], np.where(charge < np.inf, charge, 0)
    peak = max(find_peak(seen), find_peak(at_atoms))
    top = (2.5 if found.distance.sources else 1.9) * (peak or 1.0)  # with room for the label
    is_above = nu.log_density(window.x) > pi.log_density(window.x)
    pale = {"opacity": 0.4, "hoveron": "points"}
    traces = [
        Trace(
            uid,
            div.label,
            line,
            *close_curve(window.x, finite),
            fill=line.color,
            listed=False,
            plotly=pale,
        ),
        shade(f"{uid}-above", "", *close_curve(window.x, finite * is_above), line.color),
    ]
    if 0 < atoms.size <= _MOST_STEMS:
        stems = raise_stems(atoms, np.minimum(at_atoms, top))
        traces.append(guide(f"{uid}-atoms", line.wide(4), *stems))
    for k, stretch in enumerate(_find_stretches(found.distance.sources, window.span)):
        traces.insert(0, box(f"{uid}-source{k}", _SOURCE, stretch, (0, top), listed=False))
    area = np.trapezoid(seen, window.x[window.is_in_view]) + at_atoms.sum()
    if found.distance.sources:
        name += f"<br>{found.reason}"
    elif not found.reason and area < (1 - _BEYOND) * found.distance.value - 1e-12:
        unseen = 100 * (1 - area / found.distance.value)
        name += f" ({unseen:.0f}% of it is out of view)"
    return _Row(traces, name, top, peak)


def draw_charges(view: View) -> Figure | None:
    """Draw π · (f(t) − f′(1)(t − 1)) for each divergence, in a row with its own vertical scale."""
    if not (specs := list_drawn(view)):
        return None
    traces, labels, axes, ticks = [], [], {}, {}
    span, height = frame_pair(view).span, 0.96 / len(specs)
    for k, spec in enumerate(specs):
        row = _draw_row(view, spec, f"charge{k}")
        axis, foot = f"y{k + 2}", (len(specs) - 1 - k) / len(specs)
        hidden = {"domain": [foot, foot + height], "visible": False, "fixedrange": True}
        axes[axis] = Axis("", (0, row.top), symbol="mismatch", plotly=hidden)
        traces += [replace(trace, axes=("x", axis)) for trace in row.traces]
        for value in (0.0, significant(row.peak, 1)):
            if len(text := number(value)) <= _TICK_LETTERS:
                ticks[foot + height * value / row.top] = text
        label = Label(row.label, None, foot + height, divergence_line(spec).color)
        if any(trace.name == _SOURCE for trace in row.traces):  # which are usually at the ends
            label = replace(label, x=sum(span) / 2, side="center", background=None)
        labels.append(label)
    if not traces:  # none of the values is known
        return None
    first_source = next((x for x in traces if x.name == _SOURCE), None)
    traces = [replace(x, listed=True) if x is first_source else x for x in traces]
    title = "Each divergence is the whole area in its row, which has its own scale"
    title = title if len(specs) > 1 else "The divergence is the whole area"
    # One axis has the ticks of all the rows, since each visible axis slows a drag.
    marks = {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    return Figure(
        f"{title}. It is pale where ν is below π",
        Axis("outcome x", span, symbol="x"),
        Axis("mismatch", (0, 1), plotly=marks | {"showgrid": False, "fixedrange": True}),
        [guide("rows", Line()), *traces],
        labels,
        size="many" if len(specs) > 5 else "",
        more_axes=axes,
        margin=MARGIN,
        steady=("xaxis",),
    )
