"""One column of a table to floats: its decimal mark, its missing values and its faults."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading import notation
from fdiv_core.reading.cells import BLOCK, floats, matching
from fdiv_core.reading.grid import COMMA, DAMAGED, DIGITS, NAME, NUMBER, POINT, Cells, Grid, holding
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import Ambiguous, Note, Rows, counted, in_rows, listing, quote


def read_column(
    grid: Grid,
    rows: slice,
    wanted: Mask,
    column: Column,
    decimal: str | None,
    marks: tuple[float | str, ...],
    blank: Rows,
) -> tuple[Array, list[Note]]:
    """Read the `wanted` ones of some rows. The others, and the missing values, are NaN.

    `blank` holds the numbers of the blank rows that count as empty cells.
    """
    place, title, numbers = column.position - 1, column.title, grid.numbers[rows]
    kinds, notes, mark = grid.kinds[place, rows] * wanted, list[Note](), "."
    if isinstance(grid.column(place, slice(0)), np.ndarray):
        values = np.where(wanted, grid.column(place, rows), np.nan)
    else:
        written = np.flatnonzero(kinds & NUMBER)
        mark = decimal or _decimal_mark(grid, rows, rows.start + written, column)
        values, spellings = np.full(kinds.size, np.nan), set[notation.Spelling]()
        for block in np.split(written, range(BLOCK, written.size, BLOCK)):
            values[block], found = floats(grid.column(place, rows.start + block), mark)
            spellings |= found
        notes += _on_notation(spellings, title)
    marked = np.isin(values, _marked_values(marks, mark, not grid.delimiter))
    odd = np.flatnonzero(wanted & ~marked & ~np.isfinite(values))
    cells = pa.array(grid.column(place, rows.start + odd)).cast(pa.string())
    texts = pa.array([x.lower() for x in marks if isinstance(x, str)], pa.string())
    marked[odd] = np.array(pc.is_in(pc.utf8_lower(cells), texts))
    values[marked] = np.nan
    for i in np.flatnonzero((kinds[odd] & DIGITS > 0) & ~marked[odd])[:1]:
        cell = cells[i].as_py()
        raise InputError(f"row {numbers[odd[i]]}: {quote(cell)} in {title} {_defect(cell, mark)}")
    absent = matching(cells, notation.NOT_AVAILABLE)
    empty, words = odd[absent & ~marked[odd]], ~absent & ~marked[odd]
    quoted = [quote(word) for word in cells.filter(words).unique()[:BLOCK].to_pylist()]
    if np.isnan(values).all():
        example = f": row {numbers[odd[words][0]]} holds {quoted[0]}" if quoted else ""
        raise InputError(f"{title} has no numbers{example}")
    for left, what, why in (
        (np.sort(np.append(numbers[empty], blank)), "empty or NA cell", ""),
        (numbers[marked], "marked cell", ""),
        (numbers[odd[words]], "cell", f", as missing: {listing(quoted)}"),
    ):
        if left.size:
            text = f"Left out {counted(left.size, what)} of {title}, in {in_rows(left)}{why}."
            notes.append(Note(text, serious=bool(why)))
    return values, notes


def _decimal_mark(grid: Grid, rows: slice, written: Rows, column: Column) -> str:
    """A cell such as "1,5" shows the mark, or else the other columns do."""
    place, kinds = column.position - 1, grid.body(rows)
    points, commas = (np.count_nonzero(kinds == kind, axis=1) for kind in (POINT, COMMA))
    if points[place] or commas[place]:
        return "." if points[place] >= commas[place] else ","
    cells: Cells = grid.column(place, written)
    if not (twofold := matching(cells, "[0-9][.,][0-9]")).any():
        return "."
    lead = np.sign(points - commas)[~holding(kinds.T, NAME | DAMAGED)]
    point, comma = 1 in lead, -1 in lead
    if point != comma and (point or grid.delimiter != ","):
        return "." if point else ","
    # Money seldom has three decimals, and no program writes both "12.500" and "12" as decimals.
    grouped = matching(cells, r"\..*00$").any() and matching(cells, "^-?[1-9][0-9]*$").any()
    if comma or grouped or grid.delimiter == ";" or matching(cells, f",|{notation.CURRENCY}").any():
        row, cell = grid.numbers[written[twofold.argmax()]], cells[twofold.argmax()].as_py()
        cause = f"In row {row} of {column.title}, the separator in {quote(cell)} could mark"
        raise Ambiguous("decimal", notation.MARKS, f"{cause} decimals or thousands.")
    return "."


def _on_notation(spellings: set[notation.Spelling], title: str) -> Iterator[Note]:
    exponents = {found.exponent for found in spellings}
    if "e-2" in exponents:
        text = f"Read the percentages in {title} as fractions, so that 5% is 0.05."
        yield Note(text, serious=len(exponents) > 1)
    if exponents - {"", "e-2"}:
        yield Note(f"Read K, M and B in {title} as thousands, millions and billions.")
    if len(currencies := sorted({quote(x.currency) for x in spellings if x.currency})) > 1:
        yield Note(f"Converted nothing in {title}, though it mixes {listing(currencies)}.", True)


def _marked_values(marks: tuple[float | str, ...], decimal: str, stored: bool) -> Array:
    """A mark that is a number matches however the file has it: 99 matches "99.00"."""
    values = [x for x in marks if not isinstance(x, str)]
    for text in (x for x in marks if isinstance(x, str)):
        if mark := next((x for x in (decimal, ".", ",") if notation.spelling(text, x)), None):
            values += [*floats(pa.array([text]), mark)[0]]
    return np.concatenate([values, np.array(values if stored else [], np.float32)])


def _defect(cell: str, mark: str) -> str:
    if cell == notation.UNSAVED_FORMULA:
        return "is a formula with no saved value; open the workbook in a spreadsheet and save it"
    if re.match(notation.INFINITE, cell) or notation.spelling(cell, mark):
        defect = "is infinite or too large"
    elif any(notation.spelling(cell, other) for other in notation.MARKS):
        defect = f"is not a number with the column's decimal {'point' if mark == '.' else 'comma'}"
    elif re.match(notation.DASH, cell):
        defect = "may mean zero or no value"
    elif re.match(notation.SHEET_ERROR, cell):
        defect = "is a spreadsheet error"
    else:
        defect = "is not a number"
    return f"{defect}; correct it, or leave it out with the missing or rows setting"
