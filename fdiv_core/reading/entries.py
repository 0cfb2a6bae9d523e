"""One column of a table to floats, with its missing values and its faults."""

import re
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import InputError
from fdiv_core.reading import notation
from fdiv_core.reading.choices import Mark, Selection, plain
from fdiv_core.reading.grid import DIGITS, Cells, Grid
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import (
    LISTED,
    Ambiguous,
    Answer,
    Note,
    Rows,
    counted,
    in_rows,
    listing,
    quote,
)

# Nines, and the other values that instruments and data formats write where they have none.
_SENTINEL = r"-9|-?9[9.]*9|-99+8|-0\.9999|-999\.25|-3276[78]|-?(9\.9692|3\.4028)\d*e\+3\d"
_NO_MARK = "|".join([".{60}", notation.INFINITE, *notation.NUMBER.values()])


class Entries:
    """A column's cells in some rows. `values` has NaN for each that is no number."""

    def __init__(
        self, grid: Grid, rows: Rows, column: Column, chosen: Selection, decimal: str | None
    ):
        self._grid, self.rows, self.column, self._chosen = grid, rows, column, chosen
        self._written, self._decimal = None, "."
        if isinstance(grid.column(column.place, rows[:1]), np.ndarray):
            self.values = grid.column(column.place, rows)
        else:
            from fdiv_core.reading.decimals import Written  # it loads Arrow, which is slow

            self._written = written = Written(grid, rows, column, decimal)
            self.values, self._decimal = written.values, written.mark
        self._marks = {mark: _forms(mark, self._decimal) for mark in chosen.marks}
        self.marked_values = np.array([*self._marks.values()]).ravel()
        self.matched = {x for x, forms in self._marks.items() if np.isin(self.values, forms).any()}

    def check(self, body: slice, blank: Rows) -> tuple[Array, list[Note]]:
        """Return the values in a part of the rows, with NaN for each missing one, or raise.

        `blank` holds the numbers of the blank rows that count as empty cells.
        """
        grid, title, place = self._grid, self.column.title, self.column.place
        rows, values = self.rows[body], self.values[body]
        marked = np.isin(values, self.marked_values)
        # The cells that gave no number have few distinct texts, so each is looked at once.
        odd = np.flatnonzero(~(marked | np.isfinite(values)))
        texts, text_of = _distinct(grid.column(place, rows[odd]))
        marks = {mark.lower(): mark for mark in self._marks if isinstance(mark, str)}
        self.matched |= {marks[text.lower()] for text in texts if text.lower() in marks}
        marked[odd] = np.array([text.lower() in marks for text in texts], bool)[text_of]
        values[marked] = np.nan
        text_of, odd_rows = text_of[~marked[odd]], rows[odd[~marked[odd]]]
        numbers = grid.numbers[odd_rows]
        if (faulty := (grid.kinds[place, odd_rows] & DIGITS > 0)).any():
            cells = [texts[i] for i in dict.fromkeys(text_of[faulty][:1000].tolist())]
            raise self._fault(numbers[faulty.argmax()], cells, np.isfinite(values).any())
        is_word = np.array([not re.match(notation.NOT_AVAILABLE, x) for x in texts], bool)[text_of]
        words = [quote(texts[i]) for i in np.unique(text_of[is_word])]
        if np.isnan(values).all():
            example = f": row {numbers[is_word][0]} holds {words[0]}" if words else ""
            raise InputError(f"{title} has no numbers{example}")
        self._check_sentinels(values, rows)

        notes = self._written.check_units(body, values) if self._written else []
        for left, what, why in (
            (np.sort(np.append(numbers[~is_word], blank)), "empty or NA cell", ""),
            (grid.numbers[rows[marked]], "marked cell", ""),
            (numbers[is_word], "cell", f", as missing: {listing(words)}"),
        ):
            if left.size:
                text = f"Left out {counted(left.size, what)} of {title}, in {in_rows(left)}{why}."
                notes.append(Note(text, serious=bool(why)))
        return values, notes

    def _as_missing(self, marks: list[Any]) -> Answer:
        return Answer("missing", [*self._marks, *marks], "leave such cells out")

    def _fault(self, row: int, cells: list[str], has_others: bool) -> InputError:
        """Name the first of the damaged cells. A few may be taken for marks of missing values."""
        cause = f"row {row}: {quote(cells[0])} in {self.column.title}"
        if cells[0] == notation.UNSAVED_FORMULA:
            remedy = "open the workbook in a spreadsheet, recalculate it and save it again"
            return InputError(f"{cause} is a formula with no saved value; {remedy}")
        cause += f" {_defect(cells[0], self._decimal)}"
        are_marks = len(cells) <= LISTED and not any(re.match(_NO_MARK, x) for x in cells)
        if has_others and are_marks:
            cause = f"In {cause}. If it stands for a number, correct it."
            return Ambiguous(cause, [self._as_missing(cells)])
        return InputError(f"{cause}; correct it")

    def _check_sentinels(self, values: Array, rows: Rows) -> None:
        """Ask about values such as -9999 that lie far from the others, or alone below zero."""
        counts, rest = {}, values
        for extreme in (np.fmin.reduce, np.fmax.reduce) if self._chosen.missing != () else ():
            while rest.size and re.fullmatch(_SENTINEL, text := _text(value := extreme(rest))):
                counts[text], rest = np.count_nonzero(rest == value), rest[rest != value]
        kept = [notation.value(x, ".") if isinstance(x, str) else x for x in self._chosen.kept]
        found = [float(x) for x, count in counts.items() if _is_far(x, count, rest)]
        if found := [plain(x) for x in found if x not in kept]:
            rows = rows[np.isin(values, [_forms(x, ".") for x in found])]
            where, title = in_rows(self._grid.numbers[rows]), self.column.title
            cause = (
                f"{listing([*map(str, found)])} may mark a missing value, in {where} of {title}."
            )
            keep = ("keep", [*self._chosen.kept, *found]) if self._marks else ("missing", [])
            raise Ambiguous(cause, [self._as_missing(found), Answer(*keep, "keep them")])


def _is_far(text: str, count: Any, others: Array) -> bool:
    """Tell whether a sentinel lies well beyond the others. One 99 may be an age, and -9 a gain."""
    reach = np.fmax.reduce(-others if text[0] == "-" else others, initial=0)
    is_short = len(re.sub(r"\D", "", text)) < 3 or text == "9.99"
    margin = (2 if is_short else 1.2) if count > 1 else (4 if is_short else 1.5)
    return abs(float(text)) > margin * reach and (count > 1 or text != "-9")


def _text(value: float) -> str:
    """A file of 32-bit floats holds -99.99 as -99.98999786."""
    narrow = np.float32(value)
    return f"{float(str(narrow)) if float(narrow) == value else value:.15g}"


def _forms(mark: Mark, decimal: str) -> tuple[float, float]:
    """Return a mark's value, and that of its 32-bit float. So 99 matches "99.00"."""
    value = notation.value(mark, decimal) if isinstance(mark, str) else float(mark)
    return value, value if isinstance(plain(value), int) else float(np.float32(value))


def _distinct(cells: Cells) -> tuple[list[str], Rows]:
    """Return the distinct texts of some cells, and the place of each cell's text among them."""
    if isinstance(cells, np.ndarray):
        distinct, places = np.unique(cells, return_inverse=True)
        return [str(value) for value in distinct], places
    encoded = cells.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def _defect(cell: str, mark: str) -> str:
    if re.match(notation.INFINITE, cell) or notation.spelling(cell, mark):
        return "is infinite or too large"
    if notation.is_number(cell):
        return f"is not a number with the column's decimal {'point' if mark == '.' else 'comma'}"
    if re.match(notation.DASH, cell):
        return "may mean zero or no value"
    return "is a spreadsheet error" if re.match(notation.SHEET_ERROR, cell) else "is not a number"
