"""Pictures of an infinite bound. A click on a point applies that remedy."""

from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.arrays import Array
from pages.analysis.remedies import PowerSweep, Sweep, clip_warp
from pages.analysis.scales import Warp
from pages.figures import style
from pages.figures.style import Figure, Line, axis, curve, figure, level, number


def _value_axis(values: Array, loss: fd.Loss) -> tuple[Warp, dict[str, Any]]:
    least = min(float(values.min()), loss.centre)
    width = max(float(np.median(values)) - least, 1e-9 * abs(least), 1e-300)
    warp = Warp(least, min(width, 2 * clip_warp(loss).width))
    top = max(float(warp.position(values.max())), 1.0)
    return warp, axis("best bound", range=[-0.06 * top, 1.06 * top])


def _pickable(setting: str, prefix: str, line: Line) -> dict[str, Any]:
    marker = {"color": line["color"], "size": 7}
    return {"mode": "lines+markers", "marker": marker, "meta": {"pick": [setting, prefix]}}


def against_clip(loss: fd.Loss, sweeps: list[tuple[str, Line, Sweep]]) -> Figure:
    """The first sweep is the infinite divergence; any other is there for contrast."""
    across, levels = clip_warp(loss), sweeps[0][2][0]
    warp, value_axis = _value_axis(np.concatenate([values for _, _, (_, values) in sweeps]), loss)
    traces = [
        curve(f"clipped{k}", name, line, ("M", levels, across), ("bound", values, warp))
        for k, (name, line, (_, values)) in enumerate(sweeps)
    ]
    traces[0] |= _pickable("clip", "", sweeps[0][1])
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
    traces = [
        style.shade(
            "infinite",
            f"+∞ for p ≤ {number(sweep.least, 4)}",
            x=[left, sweep.least, sweep.least, left],
            y=[low, low, high, high],
        ),
        level("mean", style.MEAN_NAME, style.MEAN_LINE, [left, right], loss.mean, warp),
        curve(
            "powers",
            "power divergence",
            line,
            ("p", sweep.powers, None),
            ("bound", sweep.values, warp),
            **_pickable("divergence", "power:p=", line),
        ),
    ]
    return figure(
        "A steeper f needs fewer moments",
        traces,
        {"yaxis": warp},
        xaxis=axis("power p (click a point to use it)", range=[left, right]),
        yaxis=value_axis,
    )
