"""The optimum in a risk analyst's terms, worst events, and the tail behind a sample."""

from fdiv_core.risk.events import THRESHOLD
from fdiv_core.risk.interval import COVERAGE, why_too_narrow
from fdiv_core.risk.measures import CONFIDENCE, Drivers, drivers, entropic_budget, row_weights
from fdiv_core.risk.spliced import Spliced
from fdiv_core.risk.tail_estimates import SHARE, UpperTail, upper_tail

__all__ = [
    "CONFIDENCE",
    "COVERAGE",
    "SHARE",
    "THRESHOLD",
    "Drivers",
    "Spliced",
    "UpperTail",
    "drivers",
    "entropic_budget",
    "row_weights",
    "upper_tail",
    "why_too_narrow",
]
