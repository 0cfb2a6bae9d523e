"""Where a power divergence is finite, and what a sample makes of a heavy tail."""

import math

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array, quietly
from pages.analysis.scales import Warp, significant, spread_of
from pages.analysis.sweeps import MAP_INDICES, MAP_POWERS, SIZES, Illusion
from pages.figures import style
from pages.figures.style import Figure, Line, axis, curve, figure, level, mark, number
from pages.figures.tables import signed

_BANDS = 7
_POWER_AXIS = Warp(1.0, 0.05)  # log(p − 1), on which the frontier is nearly straight


def _edges(centres: Array) -> Array:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]]


@quietly
def tail_map(values: Array, order: float | None) -> Figure:
    """`order` is the highest moment that the user assumes, if that is what they assume."""
    excess = values - MAP_INDICES / (MAP_INDICES - 1)
    low, high = np.quantile(np.maximum(excess[np.isfinite(excess)], 1e-9), [0.08, 0.97])
    levels = np.unique([significant(x) for x in np.geomspace(low, high, _BANDS - 1)])
    count = levels.size + 1
    steps = [[(k + end) / count, f"var(--band-{k})"] for k in range(count) for end in (0, 1)]
    rows = _POWER_AXIS.position(MAP_POWERS)
    across, up = _edges(MAP_INDICES), _edges(rows)
    cells = [
        [[alpha, p, value] for alpha, value in zip(MAP_INDICES, row, strict=True)]
        for p, row in zip(MAP_POWERS, values, strict=True)
    ]
    texts = [
        [f"α = {alpha:g}<br>p = {p:g}<br>bound = {signed(value, 5)}" for alpha, p, value in row]
        for row in cells
    ]
    pick = {"page": "explore", "loss": "pareto:alpha={0}", "divergence": "power:p={1}"}
    heatmap = {
        "uid": "map",
        "type": "heatmap",
        "x": across,
        "y": up,
        "z": np.searchsorted(levels, excess) + 0.5,
        "zmin": 0,
        "zmax": count,
        "colorscale": steps,
        "colorbar": style.colour_bar("bound − mean", ["", *map(number, levels), ""]),
        "customdata": cells,
        "text": texts,
        "hovertemplate": "%{text}<br><i>Click to explore</i><extra></extra>",
        "meta": {"columns": ["α", "p", "bound"], "pick": pick},
    }
    alpha = 1 + np.geomspace(across[0] - 1, across[-1] - 1, 80)
    frontier = {"color": style.INK, "width": 2.4}
    edge = _POWER_AXIS.position(alpha / (alpha - 1))
    # Cells straddle the frontier, and none may show a finite colour on its infinite side.
    beyond = {"x": np.r_[alpha, alpha[[-1, 0]]], "y": np.r_[edge, up[[0, 0]] - 1]}
    traces = [
        heatmap,
        style.shade("blank", colour=style.PAPER, **beyond),
        style.shade("infinite", **beyond),
        mark(
            "frontier",
            "frontier q = α",
            line=frontier,
            x=alpha,
            y=edge,
        ),
    ]
    if order is not None and across[0] < order < across[-1]:
        line = {"color": style.MOMENT, "width": 2, "dash": "5px,3px"}
        traces.append(style.segment("order", line, (order, order), up[[0, -1]], "your k"))
    return figure(
        "On Pareto(α), a steeper f reaches further",
        traces,
        {"yaxis": _POWER_AXIS},
        size="tall",
        xaxis=axis("tail index α (click a cell)", range=list(across[[0, -1]]), showgrid=False),
        yaxis=axis("power p", range=list(up[[0, -1]]), showgrid=False),
        annotations=[style.note("bound = +∞", 0.04, 0.05, xanchor="left")],
        margin={"l": 50, "r": 70, "b": 42},
    )


def illusions(
    found: list[Illusion], names: list[str], lines: list[Line], loss: fd.Loss
) -> dict[str, Figure]:
    """One chart for each divergence, on a common axis."""
    values = np.concatenate([np.r_[one.values.ravel(), one.truth] for one in found])
    finite = values[np.isfinite(values)]
    warp, value_axis = style.bound_axis(
        "bound from the draws", finite.min(), finite, 2 * spread_of(loss)
    )
    low, high = value_axis["range"]
    value_axis["range"] = [low, high + 0.1 * (high - low)]
    figures = {}
    for rank, (one, name, line) in enumerate(zip(found, names, lines, strict=True)):
        notes: list[dict[str, object]] = []
        thin = line | {"width": 1.6}
        traces = [
            curve(
                f"seed{run}",
                f"run {run + 1}",
                thin,
                ("n", SIZES.astype(np.float64), None),
                ("bound", row, warp),
                mode="lines+markers",
                marker={"color": line["color"], "size": 4},
                showlegend=False,
            )
            for run, row in enumerate(one.values)
        ]
        gold, span = {"color": style.OPTIMUM, "width": 3}, (SIZES[0] / 1.3, SIZES[-1] * 1.3)
        if math.isfinite(one.truth):
            title = f"{name} tends to its true value"
            traces.append(
                level(
                    "truth",
                    f"true value {number(one.truth, 5)}",
                    gold,
                    np.geomspace(*span, 30),
                    one.truth,
                    warp,
                )
            )
        else:
            title = f"{name} never settles: its true value is {signed(one.truth)}"
            notes = [
                style.note(
                    f"↑ true value {signed(one.truth)}",
                    0.5,
                    1,
                    yanchor="top",
                    bgcolor=style.INFINITE,
                    borderpad=4,
                )
            ]
        across = style.log_axis("number of draws n", span)
        figures[f"illusion{rank}"] = figure(
            title,
            traces,
            {"yaxis": warp},
            xaxis=across,
            yaxis=value_axis,
            annotations=notes,
            margin={"l": 60, "r": 12, "b": 42, "t": 56},
        )
    return figures
