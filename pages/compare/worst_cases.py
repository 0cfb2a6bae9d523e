"""The worst case of each divergence: as a ratio to π, and as a density."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fdiv_core.common import Array
from fdiv_core.paper import split
from pages.charts.densities import Grid, grid_for
from pages.charts.figure import Figure, Trace
from pages.charts.measures import Drawn, overlaid
from pages.charts.parts import span_axis
from pages.charts.theme import GREY, TRUTH, Marker, divergence_line
from pages.compare.budgets import name_case, rank
from pages.compare.settings import BOOST, RANKED, TAIL
from pages.shell.boards import Board, Chart
from pages.shell.view import MATCH, View, once_per_view

Ratio = Callable[[Array], Array]  # dν/dπ


def _draw_ratios(view: View) -> Figure | None:
    if not (found := _find_worst_cases(view)):
        return None
    grid, drawn = found
    h = np.unique(np.r_[grid.h[grid.h < grid.loss.h_max], grid.pi.atoms])
    h = np.unique(grid.h) if grid.binned else h
    traces = [Trace("one", "no change", GREY, ..., 1.0, label="no change")]
    tallest = 2.0
    for (uid, name, line, _), ratio in drawn:
        values = ratio(h)
        dots = None if grid.h.size else Marker(line.color, 7, line=None)
        tallest = max(tallest, float(values[np.isfinite(values)].max(initial=0)))
        traces.append(Trace(uid, name, line, h, values, marker=dots, label=name))
    span = [0.1, min(tallest, 1e4)] if tallest > 8 else [0, tallest]
    up = span_axis("times as likely as under π", span, "dν/dπ")
    title = "How much more likely each worst case ν* makes each loss"
    return Figure(title, grid.axis, up, traces)


@once_per_view
def _find_worst_cases(view: View) -> tuple[Grid, list[tuple[Drawn, Ratio]]] | None:
    solved = [(k, row, row.best) for k, row in enumerate(rank(view)) if row.best and row.is_finite]
    if not solved:
        return None
    grid = grid_for(view.loss, max(best.value for *_, best in solved))
    drawn: list[tuple[Drawn, Ratio]] = [
        (
            Drawn(f"div{k}", row.div.label, divergence_line(row.spec), grid.worst_case(best)),
            best.nu.density,
        )
        for k, row, best in solved
        if best.nu
    ]
    if view[MATCH] == "nu":
        parts = split(view.loss, view[TAIL])
        ratio = partial(parts.ratio, view[BOOST])
        mean = parts.mean_under(view[BOOST])
        drawn.append((Drawn("nu", "your ν", TRUTH, grid.reweighted(ratio, mean)), ratio))
    return grid, drawn


def _draw_densities(view: View) -> Figure | None:
    if not (found := _find_worst_cases(view)):
        return None
    title = "Each divergence has its own worst case ν*"
    return overlaid(title, found[0], [one for one, _ in found[1]])


RATIOS = Board("ratios", [Chart("ratios", _draw_ratios, RANKED)], caption=name_case)
DENSITIES = Board("densities", [Chart("measures", _draw_densities, RANKED)], caption=name_case)
