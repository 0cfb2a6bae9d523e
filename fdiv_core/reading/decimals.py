"""A column of numbers written as text. It has one decimal mark and one unit."""

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.cells import floats, matching
from fdiv_core.reading.grid import COMMA, DAMAGED, NAME, NUMBER, POINT, Grid, holding
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import DECIMALS, Ambiguous, Note, Rows, listing, quote
from fdiv_core.reading.notation import CURRENCY

_BLOCK = 1 << 18  # so many cells are worked on at a time, to keep temporary arrays small


class Written:
    """The numbers in some rows of a column, with NaN for any other cell, and their units."""

    def __init__(self, grid: Grid, rows: Rows, column: Column, decimal: str | None):
        self._grid, self._rows, self._column = grid, rows, column
        is_number = grid.kinds[column.place, rows] & NUMBER > 0
        self.mark = decimal or _decimal_mark(grid, rows, is_number, column)
        self.values = np.full(rows.size, np.nan)
        self._codes, self._units = {"": 0}, np.zeros(rows.size, np.uint16)
        for start in range(0, rows.size, _BLOCK):
            block = start + np.flatnonzero(is_number[start : start + _BLOCK])
            self.values[block], units, which = floats(
                grid.column(column.place, rows[block]), self.mark
            )
            if any(units):
                codes = [self._codes.setdefault(unit, len(self._codes)) for unit in units]
                self._units[block] = np.take(codes, which)

    def check_units(self, body: slice, values: Array) -> list[Note]:
        """Refuse `values`, those of a part of the rows, in two currencies or partly in per cent."""
        grid, title, units = self._grid, self._column.title, self._units[body]
        if len(self._codes) == 1:
            return []
        # Zero has every unit. A workbook holds 5% as 0.05, so there a bare fraction fits.
        has_unit = np.where((units == 0) & (not grid.delimiter), abs(values) >= 1, abs(values) > 0)
        found = {x: has_unit & (units == code) for x, code in self._codes.items()}
        firsts = {x: self._rows[body][where.argmax()] for x, where in found.items() if where.any()}
        if "%" not in firsts:
            firsts.pop("", None)  # a currency is often written in the first row only
        if len(firsts) > 1:
            what = "percentages and other numbers" if "%" in firsts else "currencies"
            rows = sorted(firsts.values())
            cells = [
                f"{quote(grid.row(x)[self._column.place])} in row {grid.numbers[x]}" for x in rows
            ]
            raise InputError(f"{title} mixes {what}: {listing(cells)}; convert them to one unit")
        text = f"Read the percentages in {title} as fractions, so that 5% is 0.05."
        return [Note(text)] if "%" in firsts else []


def _decimal_mark(grid: Grid, rows: Rows, is_number: Mask, column: Column) -> str:
    """A cell such as "1,5" shows the mark, or else the other columns do."""
    place, kinds = column.place, grid.kinds[:, rows] * grid.numeric[rows]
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
        raise Ambiguous(f"{cause} decimals or thousands.", DECIMALS)
    return "."
