"""The inequality behind a certificate, set as a caption that says what its symbols mean."""

import re
from collections.abc import Mapping
from html import escape

from pages.charts.panel import Caption

_RISKS = {"E_ν R": "true risk", "E_ν r": "empirical risk"}
_POWER = re.compile(r"\^(?:\(([^)]*)\)|(−?\w))")
_MEANINGS = {
    "KL": "the divergence from the prior",
    "D": "the divergence from the prior",
    "B": "the largest loss less the least",
    "W": "the variance of the empirical risk",
    "C": "λB/n, with the losses scaled to lie between 0 and 1",
    "kl": "the KL divergence between two coins, with the losses scaled to lie between 0 and 1",
    "x": "a chance, and Bernoulli x is a coin that shows heads with it",
    "m": "the chance of a large gap between the two risks",
    "Γ": "the gamma function",
}


def write_statement(statement: str, meanings: Mapping[str, str]) -> Caption:
    """Set a statement of the core. `meanings` explains the symbols that depend on the case."""
    symbols = set(re.findall(r"KL|kl|\w", re.sub(r"[A-Za-z]{3,}", "", statement)))
    told = [f"{x} is {meaning}" for x, meaning in {**_MEANINGS, **meanings}.items() if x in symbols]
    formula = escape(statement)
    for symbol, words in _RISKS.items():
        formula = formula.replace(symbol, words)
    formula = _POWER.sub(r"<sup>\1\2</sup>", formula)
    html = f"It uses the inequality <b>{formula}</b>. There {{symbols}}."
    return Caption(html, "", {"symbols": "; ".join(told)})
