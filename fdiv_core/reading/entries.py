"""One column of a table to floats, with its missing values and its faults."""

import re

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import InputError
from fdiv_core.reading import notation
from fdiv_core.reading.choices import Mark
from fdiv_core.reading.grid import DIGITS, Cells, Grid
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import Note, Rows, counted, in_rows, listing, quote


def read_column(
    grid: Grid,
    rows: Rows,
    column: Column,
    decimal: str | None,
    marks: tuple[Mark, ...],
    blank: Rows,
) -> tuple[Array, list[Note]]:
    """Read a column in some rows, with NaN for each missing value.

    `blank` holds the numbers of the blank rows that count as empty cells.
    """
    place, title = column.position - 1, column.title
    if isinstance(grid.column(place, rows[:1]), np.ndarray):
        values, decimal, notes = grid.column(place, rows), ".", list[Note]()
    else:
        from fdiv_core.reading.decimals import read_written  # it loads Arrow, which is slow

        values, decimal, notes = read_written(grid, rows, column, decimal)
    marked = np.isin(values, _marked_values(marks, decimal, stored=not grid.delimiter))

    # The cells that gave no number have few distinct texts, so each is looked at once.
    odd = np.flatnonzero(~(marked | np.isfinite(values)))
    texts, text_of = _distinct(grid.column(place, rows[odd]))
    marked_texts = {mark.lower() for mark in marks if isinstance(mark, str)}
    marked[odd] = np.array([text.lower() in marked_texts for text in texts], bool)[text_of]
    values[marked] = np.nan
    text_of, odd_rows = text_of[~marked[odd]], rows[odd[~marked[odd]]]
    numbers = grid.numbers[odd_rows]
    if (faulty := (grid.kinds[place, odd_rows] & DIGITS > 0)).any():
        row, cell = numbers[faulty.argmax()], texts[text_of[faulty.argmax()]]
        raise InputError(f"row {row}: {quote(cell)} in {title} {_defect(cell, decimal)}")
    is_word = np.array([not re.match(notation.NOT_AVAILABLE, x) for x in texts], bool)[text_of]
    words = [quote(texts[i]) for i in np.unique(text_of[is_word])]
    if np.isnan(values).all():
        example = f": row {numbers[is_word][0]} holds {words[0]}" if words else ""
        raise InputError(f"{title} has no numbers{example}")

    for left, what, why in (
        (np.sort(np.append(numbers[~is_word], blank)), "empty or NA cell", ""),
        (grid.numbers[rows[marked]], "marked cell", ""),
        (numbers[is_word], "cell", f", as missing: {listing(words)}"),
    ):
        if left.size:
            text = f"Left out {counted(left.size, what)} of {title}, in {in_rows(left)}{why}."
            notes.append(Note(text, serious=bool(why)))
    return values, notes


def _distinct(cells: Cells) -> tuple[list[str], Rows]:
    """Return the distinct texts of some cells, and the place of each cell's text among them."""
    if isinstance(cells, np.ndarray):
        distinct, places = np.unique(cells, return_inverse=True)
        return [str(value) for value in distinct], places
    encoded = cells.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def _marked_values(marks: tuple[Mark, ...], decimal: str, stored: bool) -> Array:
    """Return the marks that are numbers. They match by value, so 99 matches "99.00"."""
    values = [notation.value(x, decimal) if isinstance(x, str) else x for x in marks]
    # A file of 32-bit floats holds -99.99 as -99.98999786.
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
