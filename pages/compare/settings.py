"""Compare's own settings."""

from dataclasses import replace

from fdiv_core import paper
from fdiv_core.common import LAMBDA, SHIFT
from pages.shell.point import make_own_point
from pages.shell.settings import choice, numeric, switch
from pages.shell.several import COMPARED
from pages.shell.view import BUDGET, MATCH, OF_LOSS

TAIL = numeric(paper.TAIL, 0.05, "share of π in the tail", "moment")
BOOST = numeric(paper.BOOST, 4.0, "weight on the tail", "price")
PRINTED = switch(
    "printed",
    "Add the two bounds that the paper misprints",
    "Version 1 of Picard-Weibel and Guedj (arXiv 2202.05568) has a sign error for Lin and "
    "Jensen–Shannon, which adds −2θ log θ to the budget.",
)
DETAIL = choice(
    "detail",
    "brief",
    {"brief": "Brief", "full": "Full"},
    "Show more",
    doc="`full` adds each optimum's λ and c, the densities of the worst cases, and the ladder.",
)
_SHARED = "for all the compared divergences: see [the plane that they share](maths.md#matching)."
_OWN = make_own_point(*OF_LOSS, MATCH)
SHARED_LAM, SHARED_C = (
    replace(
        setting,
        name=f"shared_{setting.name}",
        label=f"common {setting.label}",
        doc=f"The {setting.label} {_SHARED}",
        parameter=replace(parameter, symbol=f"{parameter.symbol}₀"),
    )
    for setting, parameter in ((_OWN.lam, LAMBDA), (_OWN.c, SHIFT))
)

BUDGETING = (*OF_LOSS, MATCH, BUDGET, TAIL, BOOST)  # what each divergence's optimum depends on
RANKED = (COMPARED, *BUDGETING)
