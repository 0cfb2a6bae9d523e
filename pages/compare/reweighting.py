"""For a lesson: π beside the user's own ν, before any divergence comes in."""

from functools import partial

from fdiv_core.paper import split
from pages.charts.densities import grid_for
from pages.charts.figure import Figure
from pages.charts.measures import Drawn, overlaid
from pages.charts.panel import Caption, Controls
from pages.charts.scales import holding, number
from pages.charts.theme import TRUTH
from pages.compare.budgets import tail_slider
from pages.compare.settings import BOOST, TAIL
from pages.shell.boards import Board, Chart
from pages.shell.view import OF_LOSS, View


def _draw(view: View) -> Figure:
    parts, boost = split(view.loss, view[TAIL]), view[BOOST]
    grid = grid_for(view.loss, parts.mean_under(holding((1, 100), boost)[1]))
    nu = grid.reweighted(partial(parts.ratio, boost), parts.mean_under(boost))
    title = "More weight on the largest losses makes a larger mean"
    return overlaid(title, grid, [Drawn("nu", "the truth ν", TRUTH, nu)], means=True)


def _list_controls(view: View) -> Controls:
    return Controls([BOOST.slider(view[BOOST], holding((1, 100), view[BOOST])), tail_slider(view)])


def _write_caption(view: View) -> Caption:
    named = "The model π is {loss}. The truth ν weights the model's top {share}% by {times}"
    share = 100 * split(view.loss, view[TAIL]).share
    words = {"loss": view.loss.label, "share": number(share), "times": number(view[BOOST])}
    return Caption(named, named, words)


_CHART = Chart("reweighting", _draw, (*OF_LOSS, TAIL, BOOST))
REWEIGHTING = Board("reweighting", [_CHART], _list_controls, caption=_write_caption)
