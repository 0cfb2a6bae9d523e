"""A LaTeX document of ASCII alone, which needs only amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fdiv_core.common.specs import short_text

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
    # Two formulas side by side would read as $$.
    return re.sub(r"(?<!\\)\$\$", " ", "".join(map(_character, given)))


def number(value: float, digits: int = 7) -> str:
    mantissa, _, exponent = short_text(value, digits).replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _table(table: Mapping[str, Any]) -> list[str]:
    alignment = "".join("r" if c["kind"] in ("value", "number") else "l" for c in table["columns"])
    rows = [
        [column["text"] for column in table["columns"]],
        *(row["cells"] for row in table["rows"]),
    ]
    head, *body = (" & ".join(map(text, cells)) + r" \\" for cells in rows)
    return [
        r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\textbf{{{text(table['title'])}}}\par\smallskip",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\hline", head, r"\hline", *body, r"\hline"),
        r"\end{tabular}",
        r"\end{center}",
        *(text(note) + "\n" for note in table["notes"]),
    ]


def document(summary: Iterable[str], formulas: Iterable[str], blocks: Sequence[Any]) -> str:
    """`blocks` are a page's headings and boards, of which the tables are used."""
    boards = [block for block in blocks if isinstance(block, dict)]
    tables = [table for board in boards for table in board.get("tables", {}).values()]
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
