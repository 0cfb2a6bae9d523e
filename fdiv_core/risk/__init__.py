"""The optimum in a risk analyst's terms, worst events, and the tail behind a sample."""

from fdiv_core.risk.events import THRESHOLD
from fdiv_core.risk.measures import (
    CONFIDENCE,
    budget_for,
    conditional_value_at_risk,
    drivers,
    entropic_budget,
    row_weights,
    value_at_risk,
)
from fdiv_core.risk.spliced import Spliced
from fdiv_core.risk.survival import survival
from fdiv_core.risk.tail_estimates import UpperTail, fitted_tail, upper_tail

__all__ = [
    "CONFIDENCE",
    "THRESHOLD",
    "Spliced",
    "UpperTail",
    "budget_for",
    "conditional_value_at_risk",
    "drivers",
    "entropic_budget",
    "fitted_tail",
    "row_weights",
    "survival",
    "upper_tail",
    "value_at_risk",
]
