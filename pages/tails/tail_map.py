"""The optimum of each power divergence on each Pareto law, and the frontier where it is +∞."""

from collections.abc import Mapping

import numpy as np
from scipy.interpolate import PchipInterpolator

import fdiv_core as fd
from fdiv_core.common import Array, exact_text, significant
from fdiv_core.losses import cached
from pages.charts.figure import Axis, Figure, Label, Plotly, Trace
from pages.charts.parts import bands, guide, shade
from pages.charts.scales import number
from pages.charts.theme import INFINITE, INK, PAPER, Line
from pages.shell.migration import VERSION
from pages.shell.view import COMPARED_AT

_INDICES, _POWERS = np.arange(5, 25) / 4, np.arange(5, 21) / 4  # of the cells that answer hover
_ACROSS, _UP = (np.r_[centres - 0.125, centres[-1] + 0.125] for centres in (_INDICES, _POWERS))
_BANDS, _POINTS = 7, 120
_FRONTIER = Line(INK, 2.4)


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


def _solved(alpha: float, p: float, budget: float, matched: bool) -> tuple[float, float]:
    """The optimum, and the budget that it is for."""
    div = fd.divergence("power", p=p)
    own = significant(budget * div.curvature, 12) if matched else budget
    return fd.optimize(div, _pareto(alpha), own).value, own


@cached
def _cells(budget: float, matched: bool) -> Array:
    """α, p, the optimum and the budget that it is for, by row and column."""
    cells = np.empty((_POWERS.size, _INDICES.size, 4))
    for place in np.ndindex(cells.shape[:2]):
        cells[place] = *(case := _case_in(*place)), *_solved(*case, budget, matched)
    return cells


@cached
def _contours(budget: float, matched: bool, *levels: float) -> tuple[Array, Array]:
    """Powers p, and for each level the α at which the bound lies that far above the mean.

    For each p, that height falls from +∞ as α leaves the frontier. So the distance from the
    frontier is what is interpolated, and no contour can cross it.
    """
    log_excess = np.log(np.geomspace(_UP[0] - 1, _UP[-1] - 1, 9))  # of p over 1
    log_gaps, found = np.log([1e-6, 1e-4, 3e-3, 0.03, 0.15, 0.6, 2, 6, 20]), []
    for p in 1 + np.exp(log_excess):
        alphas = _frontier(p) + np.exp(log_gaps)
        heights = [_solved(x, p, budget, matched)[0] - _frontier(x) for x in alphas]
        logs = np.log(np.clip(heights, 1e-300, 1e300))
        dense = np.linspace(log_gaps[0], log_gaps[-1], 400)
        falling = PchipInterpolator(log_gaps, logs)(dense)
        found.append(np.interp(-np.log(levels), -falling, dense))
    smooth = np.linspace(log_excess[0], log_excess[-1], _POINTS)
    powers = 1 + np.exp(smooth)
    return powers, _frontier(powers) + np.exp(PchipInterpolator(log_excess, found)(smooth)).T


def _pick(alpha: str, p: str, budget: str, origin: Mapping[str, str]) -> dict[str, str]:
    return {
        "page": "",
        **VERSION,
        "divergence": f"power:p={p}",
        "loss": f"pareto:alpha={alpha}",
        "budget": budget,
        "follow": "1",
        **origin,
    }


def _infinite_strips(cells: Array, origin: Mapping[str, str]) -> list[Trace]:
    """Clear shapes over the region below the frontier, which answer hover in place of the cells."""
    traces = []
    for column, (alpha, p, _, budget) in enumerate(cells[0].tolist()):
        x = 1 + np.geomspace(_ACROSS[column] - 1, _ACROSS[column + 1] - 1, 8)
        outline = np.r_[x, x[[-1, 0]]], np.r_[np.minimum(_frontier(x), _UP[-1]), _UP[[0, 0]]]
        alpha = _INDICES[column]
        p = min(p, significant(_frontier(_INDICES[column]).item(), 3) - 0.01)
        text = f"α = {_ACROSS[column]:g} to {_ACROSS[column + 1]:g}<br>p ≤ α/(α − 1)<br>bound = +∞"
        hover = {"hoveron": "fills", "hoverinfo": "text", "text": text}
        pick = _pick(f"{alpha:g}", f"{p:g}", f"{budget!r}", origin)
        traces.append(
            shade(f"infinite{column}", "", *outline, fill="rgba(0,0,0,0)", pick=pick, plotly=hover)
        )
    return traces


def _unsimplified(line: Line) -> Plotly:
    """Left to itself, Plotly drops points from a curve until its corners show."""
    return {"line": vars(line) | {"simplify": False}}


def tail_map(budget: float, matched: bool, order: float | None) -> Figure:
    """`order` is the highest moment that the user assumes, if that is what they assume."""
    cells = _cells(budget, matched)
    origin = {COMPARED_AT.name: exact_text(budget)} if matched else {}
    alphas, _, values, _ = np.moveaxis(cells, 2, 0)
    heights = values - _frontier(alphas)  # which is also the mean of Pareto(α)
    ends = np.log10(np.quantile(np.maximum(heights[np.isfinite(heights)], 1e-9), [0.05, 0.98]))
    half_decades = np.unique(np.linspace(2 * ends[0], 2 * ends[1], _BANDS - 1).round())
    levels = [significant(10 ** (k / 2), 1) for k in half_decades]
    texts = [
        [f"α = {a:g}<br>p = {p:g}<br>bound = {number(v, 5)}" for a, p, v, _ in row] for row in cells
    ]
    # The bands hide the cells, which are there for hover, clicks and the colour bar.
    heatmap = {
        "type": "heatmap",
        "mode": None,
        "line": None,
        "showlegend": None,
        "text": texts,
        "z": np.full(heights.shape, 0.5),
        "zmin": 0,
        "zmax": len(levels) + 1,
        "x": _ACROSS,
        "y": _UP,
        "customdata": cells.tolist(),
        **bands("bound − mean", ["", *map(number, levels), ""]),
        "hovertemplate": "%{text}<br><i>Click to explore</i><extra></extra>",
    }
    powers, contours = _contours(budget, matched, *levels)

    def left_of(uid: str, edge: Array, fill: str) -> Trace:
        outline = np.r_[edge, 1, 1], np.r_[powers, powers[[-1, 0]]]
        return shade(uid, "", *outline, fill, plotly=_unsimplified(Line(width=0)))

    frontier = _frontier(powers)  # it is its own inverse
    traces = [
        Trace(
            "map",
            columns=("α", "p", "bound", "ρ"),
            pick=_pick("{0}", "{1}", "{3}", origin),
            plotly=heatmap,
        ),
        *(left_of(f"band{k}", x, f"var(--band-{k})") for k, x in enumerate(contours, 1)),
        left_of("blank", frontier, PAPER),
        left_of("infinite", frontier, INFINITE),
        *_infinite_strips(cells, origin),
        guide("frontier", _FRONTIER, frontier, powers, plotly=_unsimplified(_FRONTIER)),
    ]
    labels = [Label("bound = +∞", 1.2, 0.08, background=None)]
    if order is not None and _ACROSS[0] < order < _ACROSS[-1]:
        traces.append(guide("order", Line(INK, 1.6, "5px,3px"), order, ...))
        labels.append(Label("your q", order, 0.98, side="center"))
    plain = {"showgrid": False, "dtick": 1}
    return Figure(
        "On Pareto(α), a power's bound is finite when p > α/(α − 1)",
        Axis("tail index α", tuple(_ACROSS[[0, -1]]), plotly=plain, hint="click to explore a case"),
        Axis("power p, with f(t) = t<sup>p</sup> − 1", (_UP[0], _UP[-1]), plotly=plain),
        traces,
        labels,
        margin={"l": 50, "r": 70},
    )
