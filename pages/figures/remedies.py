"""Pictures of an infinite bound. A click on a point applies that remedy."""

from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array
from pages.analysis.remedies import PowerSweep, Sweep, clip_warp
from pages.analysis.scales import Warp
from pages.figures import style
from pages.figures.style import Figure, Line, Trace, axis, curve, figure, level, number


def _value_axis(values: Array, loss: fd.Loss) -> tuple[Warp, dict[str, Any]]:
    return style.bound_axis("best bound", loss.centre, values, 2 * clip_warp(loss).width)


def _pickable(trace: Trace, **pick: str) -> Trace:
    marker = {"color": trace["line"]["color"], "size": 7}
    meta = trace["meta"] | {"pick": pick}
    return trace | {"mode": "lines+markers", "marker": marker, "meta": meta}


def against_clip(loss: fd.Loss, sweeps: list[tuple[str, Line, Sweep]]) -> Figure:
    """The first sweep is the infinite divergence; any other is there for contrast."""
    across, levels = clip_warp(loss), sweeps[0][2][0]
    warp, value_axis = _value_axis(np.concatenate([values for _, _, (_, values) in sweeps]), loss)
    traces = [
        curve(f"clipped{k}", name, line, ("M", levels, across), ("bound", values, warp))
        for k, (name, line, (_, values)) in enumerate(sweeps)
    ]
    traces[0] = _pickable(traces[0], clip="{0}")
    return figure(
        "Clipped at M it is finite, but it grows without limit",
        traces,
        {"xaxis": across, "yaxis": warp},
        xaxis=axis(
            "clip level M (click a point to use it)", range=[0, 1.03 * across.position(levels[-1])]
        ),
        yaxis=value_axis,
        showlegend=True,
    )


def against_power(loss: fd.Loss, sweep: PowerSweep, line: Line) -> Figure:
    warp, value_axis = _value_axis(sweep.values, loss)
    left, right = sweep.least - 0.2 * (sweep.powers[-1] - sweep.least), 1.02 * sweep.powers[-1]
    low, high = value_axis["range"]
    along, values = ("p", sweep.powers, None), ("bound", sweep.values, warp)
    powers = curve("powers", "power divergence", line, along, values)
    traces = [
        style.shade(
            "infinite",
            f"+∞ for p ≤ {number(sweep.least, 4)}",
            x=[left, sweep.least, sweep.least, left],
            y=[low, low, high, high],
        ),
        level("mean", style.MEAN_NAME, style.MEAN_LINE, [left, right], loss.mean, warp),
        _pickable(powers, divergence="power:p={0}"),
    ]
    return figure(
        "A steeper f needs fewer moments",
        traces,
        {"yaxis": warp},
        xaxis=axis("power p (click a point to use it)", range=[left, right]),
        yaxis=value_axis,
    )
