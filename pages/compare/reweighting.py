"""For a lesson: π beside the user's own ν, before any divergence comes in."""

from functools import partial

from fdiv_core.paper import split
from pages.charts.densities import grid_for
from pages.charts.measures import Drawn, overlaid
from pages.charts.panel import Caption, Controls, Panel
from pages.charts.scales import holding, number
from pages.charts.theme import TRUTH
from pages.compare.settings import BOOST, TAIL
from pages.shell.view import View


def reweighting(view: View) -> Panel:
    """The two densities and their means, with the sliders that shape ν."""
    loss, boost, share = view.loss, view[BOOST], view[TAIL]
    parts, span = split(loss, share), holding((1, 100), boost)
    grid = grid_for(loss, parts.mean_under(span[1]))
    nu = grid.reweighted(partial(parts.ratio, boost), parts.mean_under(boost))
    title = "More weight on the largest losses makes a larger mean"
    sliders = [BOOST.slider(boost, span), TAIL.slider(share, (min(share, 1e-3), max(share, 0.5)))]
    named = "Loss {loss}; ν multiplies the odds of its largest {share}% by {times}"
    words = {"loss": loss.label, "share": number(100 * parts.share), "times": number(boost)}
    return Panel(
        Controls(sliders),
        {"reweighting": overlaid(title, grid, [Drawn("nu", "ν", TRUTH, nu)], means=True)},
        caption=Caption(named, named, words),
    )
