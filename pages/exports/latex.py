"""A LaTeX document of ASCII alone, which needs only amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Iterable

from fdiv_core.common import exact_text, short_text
from pages.charts.panel import Panel, ResultTable

_GREEK = {x: unicodedata.name(x).split()[-1].lower() for x in "αβγδεθνξπρσχ"}
_GREEK |= {"λ": "lambda", "Δ": "Delta"}
_MATHS = {letter: f"\\{name}" for letter, name in _GREEK.items()} | {
    **{sign: sign for sign in "<>|"},
    "∞": r"\infty",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "×": r"\times",
    "→": r"\to",
    "−": "-",
    "²": "{}^2",
    "′": "'",
    "″": "''",
    "\\": r"\backslash",
    "~": r"\sim",
    "½": r"\tfrac12",
}
_MATHS |= {"√": r"\surd", "ℓ": r"\ell", "‖": r"\|", "·": r"\cdot", "Γ": r"\Gamma", "⚠": "(!)"}
_MATHS |= {"$": r"\$", "£": r"\mathsterling"}
_TEXT = {
    **{sign: f"\\{sign}" for sign in "&%#_{}"},
    **{symbol: f"${maths}$" for symbol, maths in _MATHS.items()},
    # Braces keep these from being read as part of the \\ that ends the row before.
    "[": "{[}",
    "]": "{]}",
    "*": "${}^*$",
    "^": r"\^{}",
    '"': "''",
    "`": "{`}",
    "–": "--",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "€": "EUR",
}
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0308": '"',
    "\u0327": "c",
}


def _character(symbol: str) -> str:
    if symbol in _TEXT:
        return _TEXT[symbol]
    if symbol.isspace():
        return " "
    if symbol.isascii() and symbol.isprintable():
        return symbol
    letter, *marks = list(unicodedata.normalize("NFD", symbol))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(symbol):04X})"


def text(given: str) -> str:
    """Any text, escaped so that LaTeX prints it and runs none of it."""
    # Two formulas side by side would read as $$.
    return re.sub(r"(?<!\\)\$\$", " ", "".join(map(_character, given)))


def number(value: float, digits: int | None = None) -> str:
    """A number for a formula, to so many digits, or else with all that it has."""
    plain = short_text(value, digits) if digits else exact_text(value)
    mantissa, _, exponent = plain.replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _table(table: ResultTable) -> list[str]:
    alignment = "".join("r" if x in ("value", "number") else "l" for x in table.columns.values())
    rows = [list(table.columns), *(row.cells for row in table.rows)]
    head, *body = (" & ".join(map(text, cells)) + r" \\" for cells in rows)
    return [
        r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\textbf{{{text(table.title)}}}\par\smallskip",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\hline", head, r"\hline", *body, r"\hline"),
        r"\end{tabular}",
        r"\end{center}",
        *(text(note) + "\n" for note in (*table.alerts, *table.notes)),
    ]


def document(summary: Iterable[str], formulas: Iterable[str], shown: Iterable[Panel]) -> str:
    """Write a document with the summary, the formulas, and the tables of the `shown` panels."""
    tables = [x for panel in shown for x in panel.tables.values()]
    lines = [
        r"\documentclass{article}",
        r"\usepackage{amsmath,amssymb}",
        r"\begin{document}",
        *map(text, summary),
        *(f"\\[\n  {formula}\n\\]" for formula in formulas),
        *(line for table in tables for line in _table(table)),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
