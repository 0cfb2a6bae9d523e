"""The budget that each divergence gets on Tails: the same for all, or matched by curvature."""

from collections.abc import Iterable
from functools import partial

import fdiv_core as fd
from fdiv_core.formula import DivergenceSpec
from fdiv_core.paper import MATCHES, Ranked
from pages.charts.ranking import ranked
from pages.exports import code
from pages.shell.view import BUDGET, CASE, MATCH, View

READS = (*CASE, MATCH)


def is_matched(view: View) -> bool:
    """Compare's third way, "Same truth", counts here as the same budget for all."""
    return view[MATCH] == "curvature"


def describe_way(view: View) -> str:
    """Say which way of comparing the page uses."""
    if is_matched(view):
        return "The divergences are matched by curvature."
    return "Every divergence gets the same budget."


def budget_of(view: View, div: fd.Divergence) -> float:
    """A divergence's own budget. One that cannot be matched raises `InputError`."""
    return MATCHES["curvature" if is_matched(view) else "raw"](view[BUDGET], div)


def write_budget(view: View, div: fd.Divergence) -> str:
    """Write a divergence's own budget as Python."""
    return code.scale_budget(div.curvature if is_matched(view) else 1)


def ranking(view: View, specs: Iterable[DivergenceSpec]) -> list[Ranked]:
    """The optimum of each divergence at its budget, the least first."""
    return ranked(specs, view.loss, partial(budget_of, view))
