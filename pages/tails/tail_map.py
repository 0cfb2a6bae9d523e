"""The optimum of each power divergence on each Pareto law, and the frontier where it is +∞."""

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, significant
from fdiv_core.losses import cached
from fdiv_core.paper import MATCHES
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.parts import bands, guide, shade
from pages.charts.scales import Warp, number
from pages.charts.theme import INK, MOMENT, PAPER, Line

_INDICES = np.arange(12, 61, 2) / 10
_POWERS = np.array([1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 1.6, 1.75, 2, 2.25, 2.5, 3, 3.5, 4, 5, 6, 8])
_POWER_SCALE = Warp(1.0, 0.05)  # log(p − 1), on which the frontier is nearly straight
_BANDS = 7


def _edges(centres: Array) -> Array:
    middles = (centres[1:] + centres[:-1]) / 2
    return np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]]


_ACROSS, _UP = _edges(_INDICES), _POWER_SCALE.value(_edges(_POWER_SCALE.position(_POWERS)))


def _frontier(alpha: Array | float) -> Array:
    """The bound on Pareto(α) is finite exactly for p above this."""
    return np.asarray(alpha / (alpha - 1))


def _case_in(row: int, column: int) -> tuple[float, float]:
    """The α and p that a cell stands for: on the finite side, if the frontier crosses it."""
    alpha, p = _INDICES[column], _POWERS[row]
    right, top = _ACROSS[column + 1], _UP[row + 1]
    if p > _frontier(alpha) + 1e-9 or top <= _frontier(right):
        return alpha, p
    alpha = (max(_frontier(top).item(), alpha) + right) / 2
    p = (_frontier(alpha).item() + top) / 2
    shorter = ((significant(alpha, digits), significant(p, digits)) for digits in range(3, 17))
    return next(one for one in shorter if one[1] > _frontier(one[0]) + 1e-9)


@cached
def _pareto(alpha: float) -> fd.Loss:
    return fd.loss("pareto", alpha=alpha).sketch()


@cached
def _cells(budget: float, match: str) -> Array:
    """α, p, the optimum and the budget that it is for, by row and column."""
    cells = np.empty((_POWERS.size, _INDICES.size, 4))
    for place in np.ndindex(cells.shape[:2]):
        alpha, p = _case_in(*place)
        own = significant(MATCHES[match](budget, div := fd.divergence("power", p=p)), 12)
        cells[place] = alpha, p, fd.optimize(div, _pareto(alpha), own).value, own
    return cells


def _pick(alpha: str, p: str, budget: str) -> dict[str, str]:
    return {
        "page": "",
        "divergence": f"power:p={p}",
        "loss": f"pareto:alpha={alpha}",
        "budget": budget,
    }


def _infinite_strips(cells: Array) -> list[Trace]:
    """Clear shapes over the region below the frontier, which answer hover in place of the cells."""
    traces = []
    for column, (alpha, p, _, budget) in enumerate(cells[0].tolist()):
        x = 1 + np.geomspace(_ACROSS[column] - 1, _ACROSS[column + 1] - 1, 12)
        outline = np.r_[x, x[[-1, 0]]], np.r_[np.minimum(_frontier(x), _UP[-1]), _UP[[0, 0]]]
        alpha = _INDICES[column]
        p = min(p, significant(_frontier(_INDICES[column]).item(), 3) - 0.01)
        text = (
            f"α = {_ACROSS[column]:.3g} to {_ACROSS[column + 1]:.3g}<br>p ≤ α/(α − 1)<br>bound = +∞"
        )
        hover = {"hoveron": "fills", "hoverinfo": "text", "text": text}
        pick = _pick(f"{alpha:g}", f"{p:g}", f"{budget!r}")
        traces.append(
            shade(f"infinite{column}", "", *outline, fill="rgba(0,0,0,0)", pick=pick, plotly=hover)
        )
    return traces


def tail_map(budget: float, match: str, order: float | None) -> Figure:
    """`order` is the highest moment that the user assumes, if that is what they assume."""
    cells = _cells(budget, match)
    alphas, _, values, _ = np.moveaxis(cells, 2, 0)
    excess = values - _frontier(alphas)  # which is also the mean of Pareto(α)
    low, high = np.quantile(np.maximum(excess[np.isfinite(excess)], 1e-9), [0.08, 0.97])
    levels = np.unique([significant(x) for x in np.geomspace(low, high, _BANDS - 1)])
    texts = [
        [f"α = {a:g}<br>p = {p:g}<br>bound = {number(v, 5)}" for a, p, v, _ in row] for row in cells
    ]
    heatmap = {
        "type": "heatmap",
        "mode": None,
        "line": None,
        "showlegend": None,
        "text": texts,
        "z": np.searchsorted(levels, excess) + 0.5,
        "zmin": 0,
        "zmax": levels.size + 1,
        "x": _ACROSS,
        "y": _POWER_SCALE.position(_UP),
        "customdata": cells.tolist(),
        **bands("bound − mean", ["", *map(number, levels), ""]),
        "hovertemplate": "%{text}<br><i>Click to explore</i><extra></extra>",
    }
    alpha = 1 + np.geomspace(_ACROSS[0] - 1, _ACROSS[-1] - 1, 80)
    beyond = np.r_[alpha, alpha[[-1, 0]]], np.r_[_frontier(alpha), 1, 1]
    traces = [
        Trace(
            "map", columns=("α", "p", "bound", "ρ"), pick=_pick("{0}", "{1}", "{3}"), plotly=heatmap
        ),
        shade("blank", "", *beyond, fill=PAPER),
        shade("infinite", "", *beyond),
        *_infinite_strips(cells),
        guide("frontier", Line(INK, 2.4), alpha, _frontier(alpha), "frontier q = α"),
    ]
    if order is not None and _ACROSS[0] < order < _ACROSS[-1]:
        traces.append(guide("order", Line(MOMENT, 2, "5px,3px"), order, ..., "your k"))
    no_grid, heights = {"showgrid": False}, _POWER_SCALE.position(_UP[[0, -1]])
    return Figure(
        "On Pareto(α), a steeper f reaches further"
        + (", at ρ f″(1)" if match == "curvature" else ""),
        Axis("tail index α (click a cell)", (_ACROSS[0], _ACROSS[-1]), plotly=no_grid),
        Axis("power p", tuple(heights), _POWER_SCALE, plotly=no_grid),
        traces,
        [Label("bound = +∞", 1.3, 0.1, background=None)],
        size="tall",
        margin={"l": 50, "r": 70},
    )
