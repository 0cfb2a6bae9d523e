"""Divergences from a typed f, or from a moment function g, and how any divergence is named."""

from fdiv_core.formula.algebra import FUNCTIONS
from fdiv_core.formula.naming import (
    CUSTOM,
    REVERSE,
    DivergenceSpec,
    FormulaSpec,
    ReverseSpec,
    parse_divergence,
    reverse_of,
)
