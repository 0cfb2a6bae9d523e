"""An opened file, and the choice of its losses and weights."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.losses.sample import empirical
from fdiv_core.reading import limits, omissions
from fdiv_core.reading.choices import Choice, Marks, checked_marks, checked_rows, find, places_named
from fdiv_core.reading.columns import Column
from fdiv_core.reading.layout import Layout, Outline
from fdiv_core.reading.messages import Ambiguous, Note, Rows, in_rows, listing, quote
from fdiv_core.reading.nines import nines

_SEARCHED_TABLES = 20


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


@dataclass(frozen=True, eq=False)
class Table:
    """A file split into cells. `columns` are those of its longest table."""

    _outline: Outline = field(repr=False)
    _main: Layout = field(repr=False)
    _decimal: str | None
    name: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    notes: tuple[Note, ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        """The columns that have a name or a cell."""
        return self._main.columns

    @property
    def row_count(self) -> int:
        """The number of the file's last row."""
        return self._outline.grid.line or len(self._outline.grid)

    def cells(self, row_numbers: Sequence[int]) -> list[list[str]]:
        """Return the text of the cells in some rows, numbered from 1. A row not there has none."""
        grid = self._outline.grid
        if grid.line:
            line = grid.written(range(min(len(grid), limits.MAX_COLUMNS)))
            return [line if number == grid.line else [] for number in row_numbers]
        found = iter(grid.rows([number - 1 for number in row_numbers if 0 < number <= len(grid)]))
        return [next(found) if 0 < number <= len(grid) else [] for number in row_numbers]

    def key(self, column: Column) -> str | int:
        """Return what to pass to `select` for a column: its name, if that tells it apart."""
        return _keys(self.columns).get(column.position, column.position)

    def has_name(self, name: str) -> bool:
        """Tell whether some header row of the longest table gives a column this name."""
        return bool(places_named(name, *self._main.header.names))

    @quietly
    def select(
        self,
        column: Choice = None,
        weights: Choice = None,
        negate: bool = False,
        missing: Marks = None,
        rows: tuple[int, int] | None = None,
    ) -> Reading:
        """Read the losses in one column. The arguments are those of `read_losses`."""
        from fdiv_core.reading.entries import Entries  # it loads Arrow, which is slow

        if not isinstance(negate, bool | np.bool_):
            raise InputError(f"negate must be True or False, got {quote(negate)}")
        outline, grid, marks = self._outline, self._outline.grid, checked_marks(missing)
        by_user = rows is not None
        layout = self._named(column) if rows is None else self._within(*checked_rows(rows))
        data, asides = omissions.data_rows(outline, layout)
        notes = [*self.notes, *(() if by_user else layout.header.notes)]
        weighting = None if weights is None else _find(layout, "weights", weights)
        chosen = (
            _only(layout, weighting, notes) if column is None else _find(layout, "column", column)
        )
        if chosen == weighting:
            raise InputError(f"{chosen.title} cannot be both the loss and the weights")

        entries = Entries(grid, data, chosen, layout.census, self._decimal, marks)
        values, kept = entries.values, ~np.isnan(entries.values)
        notes += [*omissions.outside(outline, layout, chosen, by_user), *asides]
        # In a lone column, a blank row is an empty cell.
        notes += entries.notes(outline.filled[data] | (len(layout.columns) == 1))
        dropped, told = omissions.summaries(
            outline, layout, chosen, data[kept], values[kept], by_user
        )
        kept[np.flatnonzero(kept)[dropped]] = False
        notes += told
        masses = None
        if weighting:
            entries = Entries(grid, data, weighting, layout.census, self._decimal, marks)
            notes += entries.notes(kept)
            kept &= ~np.isnan(entries.values)
            masses = entries.values[kept]
            _check_weights(weighting, masses, grid.row_numbers(data[kept]))
            notes += nines(masses, weighting, marks)
        del entries
        values, data = values[kept], data[kept]
        notes += nines(values, chosen, marks)
        if negate:
            np.subtract(0, values, out=values)  # -values would turn 0 into -0
        loss, header = empirical(values, masses), tuple(row + 1 for row in layout.header.rows)
        numbers, places = grid.row_numbers(data), data - (layout.start - 1)
        return Reading(loss, values, masses, numbers, places, chosen, weighting, header, (*notes,))

    def _named(self, column: Choice) -> Layout:
        """Return the longest table with numbers under this name, or else the longest of all."""

        def has_numbers(layout: Layout) -> bool:
            places = places_named(str(column), *layout.header.names)
            return any(x.numeric and x.position - 1 in places for x in layout.columns)

        if isinstance(column, str) and not column.isdigit() and not has_numbers(self._main):
            for numbers in self._outline.longest(_SEARCHED_TABLES)[1:]:
                with suppress(InputError):
                    if has_numbers(other := self._outline.table_of(numbers[0])):
                        return other
        return self._main

    def _within(self, first: int, last: int) -> Layout:
        """Return these rows, under the header of the table that most of them belong to."""
        outline, layout = self._outline, self._main
        if first <= outline.grid.line <= last:
            return layout
        among = np.zeros(len(outline.grid), bool)
        among[first - 1 : last] = not outline.grid.line
        if not (tables := outline.longest(1, among)):
            raise InputError(
                f"rows {first} to {last} hold no numbers; the last row is {self.row_count}"
            )
        if not layout.start <= tables[0][0] < layout.stop:
            other = outline.table_of(tables[0][0])
            # Rows with no header of their own go by that of the longest table.
            layout = other if other.header.rows or other.width != layout.width else layout
        return replace(layout, start=first - 1, stop=min(last, self.row_count))


def _keys(columns: Sequence[Column]) -> dict[int, str | int]:
    shown = Counter(quote(column.name) for column in columns)
    return {
        c.position: c.name if c.name and shown[quote(c.name)] == 1 else c.position for c in columns
    }


def _find(layout: Layout, argument: str, wanted: Choice) -> Column:
    names, *others = layout.header.names
    place = find(argument, wanted, [*names, *[""] * layout.width][: layout.width], *others)
    for column in layout.columns:
        if column.position == place + 1:
            return column
    raise InputError(f"column {place + 1} is empty")


def _only(layout: Layout, weighting: Column | None, notes: list[Note]) -> Column:
    """Return the one column that can be the loss."""
    others = [column for column in layout.columns if column != weighting]
    indexes = [column for column in others if column.is_index]
    rest = [column for column in others if not column.is_index]
    numeric = [column for column in rest if column.numeric]
    if len(numeric) > 1:
        keys = _keys(layout.columns)
        cause = f"The file has {len(numeric):,} numeric columns, and any could be the loss."
        raise Ambiguous("column", [keys[column.position] for column in numeric], cause)
    if not numeric and len(rest) != 1:
        besides = [f"{c.title}, a row index" for c in indexes] + (
            ["the weights"] if weighting else []
        )
        raise InputError(
            f"the file has no column of numbers{' besides ' if besides else ''}{listing(besides)}"
        )
    chosen = (numeric or rest)[0]
    notes += [Note(f"Ignored {column.title}, a row index.") for column in indexes]
    if empty := [column.title for column in rest if column.is_empty]:
        notes.append(Note(f"Read {chosen.title}; there is nothing in {listing(empty)}.", True))
    return chosen


def _check_weights(column: Column, weights: Array, rows: Rows) -> None:
    if not weights.size:
        raise InputError(f"{column.title} has no numbers beside the losses")
    if (negative := weights < 0).any():
        first = negative.argmax()
        raise InputError(
            f"row {rows[first]}: the weight {weights[first]:g} in {column.title} is negative"
        )
    if not weights.any():
        raise InputError(f"the weights in {column.title} are all zero, in {in_rows(rows)}")
