"""One column of a table to floats: its decimal mark, its missing values and its faults."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading import notation
from fdiv_core.reading.columns import Column
from fdiv_core.reading.grid import (
    BLOCK,
    COMMA,
    DAMAGED,
    DIGITS,
    NAME,
    NUMBER,
    POINT,
    Census,
    Grid,
    Kinds,
)
from fdiv_core.reading.messages import Ambiguous, Note, Rows, counted, in_rows, listing, quote
from fdiv_core.reading.notation import MARKS, Spelling, spelling
from fdiv_core.reading.shapes import floats, matching, shapes_of


class Entries:
    """The cells of one column in some rows. `values` is NaN where a value is missing."""

    def __init__(
        self,
        grid: Grid,
        rows: Rows,
        column: Column,
        census: Census,
        decimal: str | None,
        marks: tuple[float | str, ...],
    ):
        self.grid, self.rows, self.column = grid, rows, column
        self._known: dict[str, Spelling] = {}
        self._places = grid.starts[rows] + np.int32(column.position - 1)
        beyond = self._places >= grid.starts[rows + 1]
        self._places[beyond] = 0
        kinds = grid.kinds[self._places] * ~beyond
        self.values = (
            np.full(rows.size, np.nan) if grid.stored is None else grid.stored[self._places]
        )
        self.values[beyond] = np.nan
        unstored = np.isnan(self.values)
        self._marked = self._among((kinds > 0) & unstored, [x for x in marks if isinstance(x, str)])
        kinds[self._marked] = 0
        written = (kinds & NUMBER > 0) & unstored
        mark = decimal or self._decimal_mark(kinds, written, census)
        self._parse(written, mark)
        self._marked |= np.isin(self.values, _marked_values(marks, mark, grid.stored is not None))
        self.values[self._marked] = np.nan
        faulty = (kinds & DIGITS > 0) & ~np.isfinite(self.values) & ~self._marked
        if faulty.any():
            (row, shown), (cell,) = self._first(faulty), grid.written(self._places[faulty][:1])
            raise InputError(f"row {row}: {shown} in {column.title} {_defect(cell, mark)}")
        self._words = (kinds > 0) & (grid.text is not None) & np.isnan(self.values) & ~self._marked
        self._words &= ~self._among(self._words, notation.NOT_AVAILABLE)
        if np.isnan(self.values).all():
            example = (
                ": row {} holds {}".format(*self._first(self._words)) if self._words.any() else ""
            )
            raise InputError(f"{column.title} has no numbers{example}")

    def _first(self, chosen: Mask) -> tuple[int, str]:
        """Return the row number and the quoted text of the first chosen cell."""
        place = slice(start := int(chosen.argmax()), start + 1)
        (cell,) = self.grid.written(self._places[place])
        return self.grid.row_numbers(self.rows[place])[0], quote(cell)

    def notes(self, among: Mask) -> Iterator[Note]:
        """Report how the numbers were read, and the missing values in some of the rows."""
        title, suffixes = self.column.title, {found.suffix for found in self._known.values()}
        if "e-2" in suffixes:
            text = f"Read the percentages in {title} as fractions, so that 5% is 0.05."
            yield Note(text, serious=len(suffixes) > 1)
        if suffixes - {"", "e-2"}:
            yield Note(f"Read K, M and B in {title} as thousands, millions and billions.")
        if len(currencies := sorted({found.currency for found in self._known.values()} - {""})) > 1:
            named = listing([quote(currency) for currency in currencies])
            yield Note(f"Converted nothing in {title}, though it mixes {named}.", True)
        empty = np.isnan(self.values) & ~self._words & ~self._marked
        for what, cells in ("empty or NA ", empty), ("marked ", self._marked), ("", self._words):
            if count := np.count_nonzero(cells := cells & among):
                where = in_rows(self.grid.row_numbers(self.rows[cells]))
                text = f"Left out {counted(int(count), what + 'cell')} of {title}, in {where}"
                if not what:
                    words = dict.fromkeys(self.grid.written(self._places[cells][:BLOCK]))
                    text += f", as missing: {listing([quote(word) for word in words])}"
                yield Note(f"{text}.", serious=not what)

    def _blocks(self, chosen: Mask) -> Iterator[tuple[Rows, pa.Array]]:
        for start in range(0, 0 if self.grid.text is None else chosen.size, BLOCK):
            if (places := start + np.flatnonzero(chosen[start : start + BLOCK])).size:
                yield places, self.grid.text.take(self._places[places])

    def _among(self, chosen: Mask, texts: Iterable[str]) -> Mask:
        found, wanted = np.zeros_like(chosen), pc.utf8_lower(pa.array(texts, pa.string()))
        for places, cells in self._blocks(chosen) if len(wanted) else ():
            found[places] = pc.is_in(pc.utf8_lower(cells), wanted)
        return found

    def _matching(self, chosen: Mask, pattern: str) -> Mask:
        found = np.zeros_like(chosen)
        for places, cells in self._blocks(chosen):
            found[places] = matching(cells, pattern)
        return found

    def _decimal_mark(self, kinds: Kinds, written: Mask, census: Census) -> str:
        """A cell such as "1,5" shows the mark, or else the other columns do."""
        points, commas = (np.count_nonzero(kinds == kind) for kind in (POINT, COMMA))
        if points or commas:
            return "." if points >= commas else ","
        if not (twofold := self._matching(written, "[0-9][.,][0-9]")).any():
            return "."
        clean = census.counts[census.of(NAME | DAMAGED) == 0]
        point, comma = (
            (clean[:, POINT] > clean[:, COMMA]).any(),
            (clean[:, COMMA] > clean[:, POINT]).any(),
        )
        if point != comma and (point or self.grid.delimiter != ","):
            return "." if point else ","
        # Money seldom has three decimals, and no program writes both "12.500" and "12" as decimals.
        grouped = (
            self._matching(twofold, "00$").any()
            and self._matching(written, "^-?[1-9][0-9]*$").any()
        )
        signs = (
            self._matching(twofold, ",").any() or self._matching(written, notation.CURRENCY).any()
        )
        if comma or self.grid.delimiter == ";" or grouped or signs:
            row, cell = self._first(twofold)
            cause = (
                f"In row {row} of {self.column.title}, the separator in {cell} could mark "
                "decimals or thousands."
            )
            raise Ambiguous("decimal", MARKS, cause)
        return "."

    def _parse(self, written: Mask, mark: str) -> None:
        known = self._known
        plain = mark == "."
        for places, cells in self._blocks(written):
            if plain:  # Arrow reads most files as they are, which is quicker
                with suppress(pa.ArrowInvalid):
                    self.values[places], known["9"] = cells.cast(pa.float64()), Spelling("9")
                    continue
                plain = False
            distinct, shape_of = shapes_of(cells)
            shapes = distinct.to_pylist()
            for shape in set(shapes) - known.keys():
                known[shape] = spelling(shape, mark) or Spelling(" " * len(shape.encode()), "nan")
            self.values[places] = floats(cells, shape_of, [known[shape] for shape in shapes])


def _marked_values(marks: tuple[float | str, ...], decimal: str, stored: bool) -> Array:
    """A mark that is a number matches however the file writes it: 99 matches "99.00"."""
    values = []
    for mark in marks:
        if not isinstance(mark, str):
            values.append(mark)
        elif found := spelling(mark, decimal) or spelling(mark, ".") or spelling(mark, ","):
            values.append(float(found.prefix + found.stencil.replace(" ", "") + found.suffix))
        elif re.match(notation.INFINITE, mark):
            with suppress(ValueError):
                values.append(float(mark))
    return np.concatenate([values, np.array(values if stored else [], np.float32)])


def _defect(cell: str, mark: str) -> str:
    if cell == notation.UNSAVED_FORMULA:
        return "is a formula with no saved value; open the workbook in a spreadsheet and save it"
    if re.match(notation.INFINITE, cell) or spelling(cell, mark):
        defect = "is infinite or too large"
    elif any(spelling(cell, other) for other in MARKS):
        name = "point" if mark == "." else "comma"
        return f"is not a number with a decimal {name}, as the column is read"
    elif re.match(notation.DASH, cell):
        defect = "may mean zero or no value"
    else:
        defect = (
            "is a spreadsheet error" if re.match(notation.SHEET_ERROR, cell) else "is not a number"
        )
    return f"{defect}; correct it, or leave it out with the missing or rows setting"
