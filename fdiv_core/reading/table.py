"""An opened file, and the choice of its losses and weights."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.losses.sample import empirical
from fdiv_core.reading import limits
from fdiv_core.reading.choices import Choice, Marks, checked_marks, checked_rows, find, places_named
from fdiv_core.reading.columns import Column
from fdiv_core.reading.grid import DAMAGED, NAME, NUMBER, PHRASE
from fdiv_core.reading.layout import Layout, Outline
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
        # These load Arrow, which is slow.
        from fdiv_core.reading.numbers import Entries
        from fdiv_core.reading.suspects import nines

        if not isinstance(negate, bool | np.bool_):
            raise InputError(f"negate must be True or False, got {quote(negate)}")
        grid, marks = self._outline.grid, checked_marks(missing)
        layout, start, stop = self._range(column, rows)
        notes = [*self.notes, *(layout.header.notes if rows is None else ())]
        weighting = None if weights is None else _find(layout, "weights", weights)
        chosen = (
            _only(layout, weighting, notes) if column is None else _find(layout, "column", column)
        )
        if chosen == weighting:
            raise InputError(f"{chosen.title} cannot be both the loss and the weights")

        data = self._data_rows(layout, start, stop, notes)
        losses = Entries(grid, data, chosen, layout.census, self._decimal, marks)
        kept = ~np.isnan(losses.values)
        if not kept.any():
            raise InputError(f"{chosen.title} has no numbers{losses.example()}")
        notes += self._left_out(layout, start, stop, chosen, rows is not None)
        # In a lone column, a blank row is an empty cell.
        entries = self._outline.filled[data] | (len(layout.columns) == 1)
        notes += [*losses.notes, *losses.missing_notes(entries)]
        notes += self._drop_summaries(layout, chosen, data, losses.values, kept, rows is not None)
        masses = None
        if weighting:
            found = Entries(grid, data, weighting, layout.census, self._decimal, marks)
            notes += [*found.notes, *found.missing_notes(kept)]
            kept &= ~np.isnan(found.values)
            masses = found.values[kept]
            _check_weights(weighting, masses, grid.row_numbers(data[kept]))
            notes += nines(masses, weighting, marks)
        values, data = losses.values[kept], data[kept]
        del losses
        notes += nines(values, chosen, marks)
        if negate:
            np.subtract(0, values, out=values)  # -values would turn 0 into -0
        header = tuple(row + 1 for row in layout.header.rows)
        loss, numbers, places = (
            empirical(values, masses),
            grid.row_numbers(data),
            data - (start - 1),
        )
        return Reading(
            loss, values, masses, numbers, places, chosen, weighting, header, tuple(notes)
        )

    def _range(self, column: Choice, rows: object) -> tuple[Layout, int, int]:
        """Choose the table, and the rows of the grid to read."""
        outline, layout = self._outline, self._main
        if rows is not None:
            first, last = checked_rows(rows)
            if first > self.row_count or last < outline.grid.line:
                raise InputError(
                    f"rows {first} to {last} hold nothing; the last row is {self.row_count}"
                )
            if not outline.grid.line:
                if not layout.start < first <= layout.stop:
                    other = outline.table_at(first - 1)
                    # Rows without a header of their own go by that of the longest table.
                    if other.header.rows or other.width != layout.width:
                        layout = other if last <= layout.start or first > layout.stop else layout
                return layout, first - 1, min(last, self.row_count)
        elif isinstance(column, str) and not self.has_name(column) and not column.isdigit():
            for row in outline.longest(_SEARCHED_TABLES)[1:]:
                with suppress(InputError):
                    if places_named(column, *(other := outline.table_at(row)).header.names):
                        return other, other.start, other.stop
        return layout, layout.start, layout.stop

    def _data_rows(self, layout: Layout, start: int, stop: int, notes: list[Note]) -> Rows:
        """Return the rows to read, without comments and subheadings, and refuse ragged ones."""
        outline, rows = self._outline, np.arange(start, stop, dtype=np.int32)
        span = slice(start, stop)
        ragged = outline.ragged(span, layout.width)
        label = (
            (outline.extents[span] == 1) & ~outline.numbered[span] & (outline.held[span] & NAME > 0)
        )
        aside = outline.comments[span] | (
            ragged & (outline.held[span] & (NUMBER | DAMAGED | PHRASE) == 0)
        )
        aside |= label & np.roll(outline.gaps[span], 1) & (len(layout.columns) > 1)
        if (ragged := ragged & ~aside).any():
            cells = outline.grid.rows([row := rows[ragged.argmax()]])[0]
            raise InputError(
                f"row {row + 1} has {counted(len(cells), 'cell')} where the table has "
                f"{layout.width}: {quote(outline.grid.delimiter.join(cells))}"
            )
        if aside.any():
            text = f"Left out the text in {in_rows(rows[aside] + 1)}, and read on below it."
            notes.append(Note(text, serious=bool((aside & ~outline.comments[span]).any())))
        if outline.grid.joined:
            text = (
                f"Read a quoted cell of several lines as one, first in row {outline.grid.joined}."
            )
            notes.append(Note(text))
        return rows[~aside]

    def _left_out(
        self, layout: Layout, start: int, stop: int, column: Column, chosen: bool
    ) -> Iterator[Note]:
        """Report the rows above and below the data, other than the one that names the column."""
        outline = self._outline
        outside = outline.filled.copy()
        outside[start:stop] = False
        header = [row for row in layout.header.rows if row < start]
        outside[header] = False
        cells = [
            "".join(row[column.position - 1 : column.position]) for row in outline.grid.rows(header)
        ]
        if len(header) > 1:
            names = listing([quote(cell) for cell in cells if cell])
            yield Note(
                f"Took {in_rows(np.add(header, 1))} for the header, with {names or 'nothing'} above the values."
            )
        if not outside.any():
            return
        where = in_rows(np.flatnonzero(outside) + 1)
        if chosen:
            yield Note(f"Read rows {start + 1} to {stop}, and left out {where}.")
        elif (others := np.flatnonzero(outside & outline.numbered)).size:
            cause = f"Read rows {start + 1} to {stop}, and left out {where}, where there are other numbers."
            runs = np.split(others, np.flatnonzero(np.diff(others) > 2)[:1000] + 1)
            longest = max(runs, key=len)
            yield with_remedy(
                cause, "read those instead", "rows", (int(longest[0]) + 1, int(longest[-1]) + 1)
            )
        else:
            # Text with digits right below the values may be a damaged value.
            below = outline.grid.part(stop, min(stop + 1, len(outline.grid))).kinds
            doubtful = (below[column.position - 1 : column.position] & (PHRASE | DAMAGED)).any()
            yield Note(f"Skipped {where}, outside the table.", bool(doubtful))

    def _drop_summaries(
        self, layout: Layout, column: Column, data: Rows, values: Array, kept: Mask, chosen: bool
    ) -> list[Note]:
        """Clear `kept` for summary rows, unless the user has chosen the rows."""
        from fdiv_core.reading.suspects import summary_rows

        grid, rows = self._outline.grid, data[kept]
        sure, likely = summary_rows(grid, rows, values[kept], layout.census, column)
        if chosen or grid.line:
            sure, likely = {}, sorted([*sure, *likely])
        notes = []
        if sure:
            places = sorted(sure)
            kept[np.searchsorted(data, rows[places])] = False
            names = listing(list(dict.fromkeys(sure[place] for place in places)))
            cause = f"Left out {in_rows(rows[places] + 1)}, the {names} of the other rows."
            notes.append(
                with_remedy(cause, "keep every row", "rows", (int(rows[0]) + 1, int(rows[-1]) + 1))
            )
        if likely:
            cause = f"Kept {in_rows(grid.row_numbers(rows[likely]))}, which may be a summary of the others."
            rest = np.delete(rows, [*sure, *likely])
            if (
                rest.size
                and not grid.line
                and not ((rows[likely] > rest[0]) & (rows[likely] < rest[-1])).any()
            ):
                notes.append(
                    with_remedy(
                        cause, "read only those", "rows", (int(rest[0]) + 1, int(rest[-1]) + 1)
                    )
                )
            else:
                notes.append(Note(cause, True))
        return notes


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
