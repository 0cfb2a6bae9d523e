"""Compare's own settings."""

from fdiv_core import paper
from pages.shell.settings import Changes, Setting, numeric, switch
from pages.shell.several import COMPARED, with_the_chosen
from pages.shell.view import DIVERGENCE, View

TAIL = numeric(paper.TAIL, 0.05, "share of π in the tail", "moment")
BOOST = numeric(paper.BOOST, 4.0, "times the weight", "price")
PRINTED = switch(
    "printed",
    "Add the Lin and Jensen–Shannon rows as printed",
    "Version 1 of the paper has a sign error in both, which adds −2θ log θ to the budget.",
)
LAST_SEEN = Setting("last_seen", DIVERGENCE.default)  # the chosen divergence, when last here


def on_arrival(view: View) -> Changes:
    """A divergence that was chosen on another page joins the comparison."""
    return {} if view[DIVERGENCE] == view[LAST_SEEN] else {COMPARED: with_the_chosen(view)}
