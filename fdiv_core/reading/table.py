"""An opened file, and the choice of its losses and weights."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.losses.sample import empirical
from fdiv_core.reading.choices import Choice, Marks, checked_marks, checked_rows, find, places_named
from fdiv_core.reading.entries import read_column
from fdiv_core.reading.grid import DAMAGED, DIGITS, NAME, Grid, holding
from fdiv_core.reading.layout import Column, Layout, edges, longest
from fdiv_core.reading.messages import (
    Ambiguous,
    Note,
    Rows,
    counted,
    in_rows,
    listing,
    quote,
    with_remedy,
)
from fdiv_core.reading.summaries import nines, summaries


@dataclass(frozen=True, eq=False)
class Reading:
    """The losses of a file. `values`, `weights`, `rows` and `places` match one to one."""

    loss: Loss
    values: Array
    weights: Array | None
    rows: Rows
    places: Rows  # of each value among the entries, from 1, with the missing ones counted
    column: Column
    weight_column: Column | None
    header_rows: tuple[int, ...]
    notes: tuple[Note, ...]


class Table:
    """A file split into cells. `columns` are those of its longest table."""

    def __init__(self, grid: Grid, name: str, decimal: str | None, header: bool | None):
        if not grid.numeric.any():
            example = ""
            if (damaged := np.argwhere(grid.kinds.T & DAMAGED)).size:
                row, place = damaged[0]
                example = f": in row {grid.numbers[row]}, {quote(grid.row(row)[place])} is not one"
            raise InputError(f"the file has no rows of numbers{example}")
        self._grid, self._decimal, self._header = grid, decimal, header
        self._edges = edges(grid, header)
        self._parts = longest(self._edges, grid.numeric)
        self._main = Layout(grid, self._parts[0], header)
        self.name, self.columns, self.row_count = name, self._main.columns, int(grid.numbers[-1])
        self.sheets, self.sheet = grid.sheets, grid.sheet
        self._keys = _keys(self.columns)

    def cells(self, row_numbers: Sequence[int]) -> list[list[str]]:
        """Return the text of the cells in some rows, numbered from 1. A row not there has none."""
        return [self._grid.line(x) if 0 < x <= self.row_count else [] for x in row_numbers]

    def key(self, column: Column) -> str | int:
        """Return what to pass to `select` for a column: its name, if that tells it apart."""
        return self._keys.get(column.position, column.position)

    def has_name(self, name: str) -> bool:
        """Tell whether some header row of the longest table gives a column this name."""
        return bool(places_named(name, *self._main.header.names))

    def has_position(self, name: str) -> bool:
        """Tell whether a name is digits that could be a column's position."""
        return name.strip() in map(str, range(1, self._main.width + 1))

    @quietly
    def select(
        self,
        column: Choice = None,
        weights: Choice = None,
        negate: bool = False,
        missing: Marks = None,
        rows: tuple[int, int] | None = None,
        complete: bool = False,
    ) -> Reading:
        """Read the losses in one column. The arguments are those of `read_losses`."""
        if not isinstance(negate, bool | np.bool_):
            raise InputError(f"negate must be True or False, got {quote(negate)}")
        grid, marks, by_user = self._grid, checked_marks(missing), rows is not None
        layout, span = self._within(*checked_rows(rows)) if by_user else self._named(column)
        notes = [*grid.notes, *(() if by_user else layout.header.notes)]
        kept = _data_rows(layout, span, notes)
        weighting = None if weights is None else _find(layout, "weights", weights)
        if column is None:
            chosen = _only(layout, weighting, notes)
        elif (chosen := _find(layout, "column", column)) == weighting:
            raise InputError(f"{chosen.title} cannot be both the loss and the weights")
        notes += self._outside(layout, span, chosen.position - 1, by_user)

        blank = _empty_cells(layout, span)
        values, told = read_column(grid, kept, chosen, self._decimal, marks, blank)
        kept, values = _without(np.isnan(values), kept, values)
        notes += told
        is_list = grid.numbers[0] == grid.numbers[-1]
        if not complete:
            is_summary, told = summaries(layout, chosen, kept, values, keep=by_user or is_list)
            kept, values = _without(is_summary, kept, values)
            notes += told
        masses = None
        if weighting:
            masses, told = read_column(grid, kept, weighting, self._decimal, marks, blank[:0])
            kept, values, masses = _without(np.isnan(masses), kept, values, masses)
            _check_weights(weighting, masses, grid.numbers[kept])
            notes += [*told, *nines(masses, weighting, marks)]
        notes += nines(values, chosen, marks)
        if complete:
            _check_complete(layout, span if by_user else None, kept, blank)

        values = 0 - values if negate else values  # -values would turn 0 into -0
        numbers, header = grid.numbers[kept], tuple(grid.numbers[layout.header.rows].tolist())
        places = kept + 1 if is_list else numbers - (grid.numbers[span.start] - 1)
        loss = empirical(values, masses)
        return Reading(loss, values, masses, numbers, places, chosen, weighting, header, (*notes,))

    def _named(self, column: Choice) -> tuple[Layout, slice]:
        """Return the longest table with numbers under this name, or else the longest of all."""
        for part in self._parts if isinstance(column, str) and not column.isdigit() else ():
            with suppress(InputError):
                layout = self._layout(part)
                places = places_named(str(column), *layout.header.names)
                if any(x.numeric and x.position - 1 in places for x in layout.columns):
                    return layout, layout.rows
        return self._main, self._main.rows

    def _layout(self, part: slice) -> Layout:
        return self._main if part == self._parts[0] else Layout(self._grid, part, self._header)

    def _within(self, first: int, last: int) -> tuple[Layout, slice]:
        """Return these rows, and the table that most of them belong to."""
        grid, main = self._grid, self._main
        chosen = (grid.numbers >= first) & (grid.numbers <= last)
        if not (found := longest(self._edges, chosen & grid.numeric)):
            raise InputError(
                f"rows {first} to {last} hold no numbers; the last row is {self.row_count}"
            )
        layout, span = self._layout(found[0]), slice(chosen.argmax(), chosen.nonzero()[0][-1] + 1)
        # Rows with no header of their own go by that of the longest table.
        return layout if layout.header.rows or layout.width != main.width else main, span

    def _outside(self, layout: Layout, span: slice, place: int, by_user: bool) -> Iterator[Note]:
        """Report the rows above and below the data. `by_user` tells that the user chose them."""
        grid, header = self._grid, [row for row in layout.header.rows if row < span.start]
        names = [x for row in header for x in grid.row(row)[place:][:1] if x]
        # In a lone column, a name with a number that is no year may be a damaged value.
        doubtful = layout.width == 1 and bool(re.search(r"\b(?!(19|20)\d\d\b)\d", " ".join(names)))
        if len(header) > 1 or doubtful:
            above = f", with {listing([*map(quote, names)])} above the values" if names else ""
            yield Note(f"Took {in_rows(grid.numbers[header])} for the header{above}.", doubtful)
        left = np.ones(grid.numbers.size, bool)
        left[span] = left[header] = False
        if not left.any():
            return
        where = in_rows(grid.numbers[left])
        if by_user:
            yield Note(f"Skipped {where}, outside the chosen rows.")
        elif (others := left & grid.numeric).any():
            part = longest(self._edges, others)[0]
            with suppress(InputError):  # that table may have notes with numbers too
                own = self._layout(part).rows
                part = own if others[own].any() else part
            ends = grid.numbers[part][others[part]][[0, -1]].tolist()
            cause = f"Left out {where}, where there are other numbers."
            yield with_remedy(cause, "read those instead", "rows", ends)
        else:
            # Text with digits may be damaged data, if right below the values or more than they.
            below = grid.kinds[:, span.stop :]
            many = holding(below, DIGITS).sum() > span.stop - span.start
            doubtful = bool(many or (below[place, :1] & DIGITS).any())
            yield Note(f"Skipped {where}, outside the table.", doubtful)


def _data_rows(layout: Layout, span: slice, notes: list[Note]) -> Rows:
    """Return a table's rows without its comments and subheadings, and refuse ragged ones."""
    grid, rows = layout.grid, np.arange(span.start, span.stop, dtype=np.int32)
    if grid.names is not None:  # an array or a list holds nothing but data
        return rows
    kinds, ragged = grid.kinds[:, span], grid.ragged(span, layout.width)
    text = ragged & ~holding(kinds, DIGITS)
    if len(layout.columns) > 1:
        text |= (kinds[0] & NAME > 0) & ~holding(kinds[1:]) & grid.gaps[span]
    aside = text | grid.comments[span]
    if (broken := ragged & ~aside).any():
        cells = grid.row(row := span.start + int(broken.argmax()))
        raise InputError(
            f"row {grid.numbers[row]} has {counted(len(cells), 'cell')} where the table has "
            f"{layout.width}: {quote(grid.delimiter.join(cells))}"
        )
    if aside.any():
        where = in_rows(grid.numbers[span][aside])
        notes.append(Note(f"Left out the text in {where}, and read on.", bool(text.any())))
    return rows[~aside]


def _empty_cells(layout: Layout, span: slice) -> Rows:
    """Return the numbers of the blank rows in a lone column, where they are empty cells."""
    numbers = layout.grid.numbers[span]
    if len(layout.columns) > 1 or numbers[-1] - numbers[0] < numbers.size:
        return numbers[:0]
    return np.setdiff1d(np.arange(numbers[0], numbers[-1]), numbers, assume_unique=True)


def _without(left: Mask, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """Leave the same entries out of each array, without a copy if there are none."""
    return [array[~left] if left.any() else array for array in arrays]


def _keys(columns: Sequence[Column]) -> dict[int, str | int]:
    shown = Counter(quote(column.name) for column in columns)
    return {
        c.position: c.name if c.name and shown[quote(c.name)] == 1 else c.position for c in columns
    }


def _find(layout: Layout, argument: str, wanted: Choice) -> Column:
    place = find(argument, wanted, *layout.header.names)
    for column in layout.columns:
        if column.position == place + 1:
            return column
    raise InputError(f"column {place + 1} is empty")


def _only(layout: Layout, weighting: Column | None, notes: list[Note]) -> Column:
    """Return the one column that can be the loss."""
    indexes = [f"{x.title}, a row index" for x in layout.columns if x.is_index and x != weighting]
    rest = [column for column in layout.columns if not column.is_index and column != weighting]
    numeric = [column for column in rest if column.numeric]
    if len(numeric) > 1:
        keys = _keys(layout.columns)
        cause = f"The file has {len(numeric):,} numeric columns, and any could be the loss."
        raise Ambiguous("column", [keys[column.position] for column in numeric], cause)
    if not numeric and len(rest) != 1:
        besides = listing([*indexes, "the weights"] if weighting else indexes)
        raise InputError(f"the file has no column of numbers{besides and f' besides {besides}'}")
    chosen = (numeric or rest)[0]
    notes += [Note(f"Ignored {index}.") for index in indexes]
    if empty := [column.title for column in rest if column.is_empty]:
        notes.append(Note(f"Read {chosen.title}; there is nothing in {listing(empty)}.", True))
    return chosen


def _check_complete(layout: Layout, chosen: slice | None, kept: Rows, blank: Rows) -> None:
    """Refuse a list in which some row, of those `chosen` or else of all, gave no value."""
    grid, left = layout.grid, ~layout.grid.comments
    left[kept] = left[layout.header.rows[:1]] = False
    span = chosen or slice(None)
    if (lacking := np.union1d(grid.numbers[span][left[span]], blank)).size:
        raise InputError(
            f"the list must be complete, but a value is lacking in {in_rows(lacking)}; "
            "fill it in, or delete the row if it is a title or a note"
        )


def _check_weights(column: Column, weights: Array, rows: Rows) -> None:
    if weights[i := (weights < 0).argmax()] < 0:
        raise InputError(f"row {rows[i]}: the weight {weights[i]:g} in {column.title} is negative")
    if not weights.any():
        raise InputError(f"the weights in {column.title} are all zero, in {in_rows(rows)}")
