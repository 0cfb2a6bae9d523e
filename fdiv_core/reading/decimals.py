"""A column of numbers written as text. It has one decimal mark, a point or a comma."""

from collections.abc import Iterator

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.reading.cells import floats, matching
from fdiv_core.reading.grid import COMMA, DAMAGED, NAME, NUMBER, POINT, Grid, holding
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import Ambiguous, Note, Rows, listing, quote
from fdiv_core.reading.notation import CURRENCY, MARKS, Spelling

_BLOCK = 1 << 18  # so many cells are worked on at a time, to keep temporary arrays small


def read_written(
    grid: Grid, rows: Rows, column: Column, decimal: str | None
) -> tuple[Array, str, list[Note]]:
    """Return the numbers in some rows, with NaN for any other cell, and their decimal mark."""
    place = column.position - 1
    is_number = grid.kinds[place, rows] & NUMBER > 0
    decimal = decimal or _decimal_mark(grid, rows, is_number, column)
    values, spellings = np.full(rows.size, np.nan), set[Spelling]()
    for start in range(0, rows.size, _BLOCK):
        block = start + np.flatnonzero(is_number[start : start + _BLOCK])
        values[block], found = floats(grid.column(place, rows[block]), decimal)
        spellings |= found
    return values, decimal, [*_on_notation(spellings, column.title)]


def _decimal_mark(grid: Grid, rows: Rows, is_number: Mask, column: Column) -> str:
    """A cell such as "1,5" shows the mark, or else the other columns do."""
    place, kinds = column.position - 1, grid.kinds[:, rows] * grid.numeric[rows]
    points, commas = (np.count_nonzero(kinds == kind, axis=1) for kind in (POINT, COMMA))
    if points[place] or commas[place]:
        return "." if points[place] >= commas[place] else ","
    cells = grid.column(place, rows := rows[is_number])
    if not (twofold := matching(cells, "[0-9][.,][0-9]")).any():
        return "."
    of_numbers = ~holding(kinds.T, NAME | DAMAGED)
    point, comma = (points > commas)[of_numbers].any(), (commas > points)[of_numbers].any()
    if point != comma and (point or grid.delimiter != ","):
        return "." if point else ","
    # Money seldom has three decimals, and no program writes both "12.500" and "12" as decimals.
    grouped = matching(cells, r"\..*00$").any() and matching(cells, "^-?[1-9][0-9]*$").any()
    if comma or grouped or grid.delimiter == ";" or matching(cells, f",|{CURRENCY}").any():
        row, cell = grid.numbers[rows[twofold.argmax()]], cells[twofold.argmax()].as_py()
        cause = f"In row {row} of {column.title}, the separator in {quote(cell)} could mark"
        raise Ambiguous("decimal", MARKS, f"{cause} decimals or thousands.")
    return "."


def _on_notation(spellings: set[Spelling], title: str) -> Iterator[Note]:
    exponents = {found.exponent for found in spellings}
    if "e-2" in exponents:
        text = f"Read the percentages in {title} as fractions, so that 5% is 0.05."
        yield Note(text, serious=len(exponents) > 1)
    if exponents - {"", "e-2"}:
        yield Note(f"Read K, M and B in {title} as thousands, millions and billions.")
    if len(currencies := sorted({quote(x.currency) for x in spellings if x.currency})) > 1:
        yield Note(f"Converted nothing in {title}, though it mixes {listing(currencies)}.", True)
