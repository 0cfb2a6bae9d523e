"""Which rows a reading leaves out, and what it tells the user about them."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import InputError
from fdiv_core.reading.columns import Column
from fdiv_core.reading.grid import DIGITS, NAME
from fdiv_core.reading.layout import Layout, Outline
from fdiv_core.reading.messages import Note, Rows, counted, in_rows, listing, quote, with_remedy
from fdiv_core.reading.summaries import summary_rows


def data_rows(outline: Outline, layout: Layout) -> tuple[Rows, list[Note]]:
    """Return a table's rows without its comments and subheadings, and refuse ragged ones."""
    span, grid = slice(layout.start, layout.stop), outline.grid
    rows = np.arange(layout.start, layout.stop, dtype=np.int32)
    ragged, held = outline.ragged(span, layout.width), outline.held[span]
    label = (outline.extents[span] == 1) & (held & NAME > 0) & (len(layout.columns) > 1)
    text = (ragged & (held & DIGITS == 0)) | (label & np.roll(outline.gaps[span], 1))
    aside = text | outline.comments[span]
    for row in rows[ragged & ~aside][:1]:
        (cells,) = grid.rows([row])
        raise InputError(
            f"row {row + 1} has {counted(len(cells), 'cell')} where the table has "
            f"{layout.width}: {quote(grid.delimiter.join(cells))}"
        )
    notes = []
    if aside.any():
        where = in_rows(rows[aside] + 1)
        notes.append(Note(f"Left out the text in {where}, and read on.", bool(text.any())))
    if grid.joined:
        notes.append(
            Note(f"Read a quoted cell of several lines as one, first in row {grid.joined}.")
        )
    return rows[~aside], notes


def outside(outline: Outline, layout: Layout, column: Column, by_user: bool) -> Iterator[Note]:
    """Report the rows above and below the data. `by_user` tells that the user chose the rows."""
    start, stop, place = layout.start, layout.stop, column.position - 1
    header = [row for row in layout.header.rows if row < start]
    if len(header) > 1:
        cells = [quote(x) for row in outline.grid.rows(header) for x in row[place:][:1] if x]
        above = f", with {listing(cells)} above the values" if cells else ""
        yield Note(f"Took {in_rows(np.add(header, 1))} for the header{above}.")
    left = outline.filled.copy()
    left[start:stop] = left[header] = False
    if not left.any():
        return
    where = in_rows(np.flatnonzero(left) + 1)
    if not by_user and (left & outline.numbered).any():
        other = (outline.longest(1, left)[0][[0, -1]] + 1).tolist()
        with suppress(InputError):  # that table may have notes with numbers too
            end = outline.table_of(other[0] - 1).stop
            other[1] = min(other[1], end) if end >= other[0] else other[1]
        cause = f"Left out {where}, where there are other numbers."
        yield with_remedy(cause, "read those instead", "rows", tuple(other))
        return
    # Text with digits may be damaged data, if it is right below the values or outnumbers them.
    below = outline.grid.part(stop, min(stop + 1, left.size)).kinds[place:][:1] & DIGITS
    digits = np.count_nonzero(left[stop:] & (outline.held[stop:] & DIGITS > 0))
    doubtful = not by_user and (below.any() or digits > stop - start)
    yield Note(
        f"Skipped {where}, outside the {'chosen rows' if by_user else 'table'}.", bool(doubtful)
    )


def summaries(
    outline: Outline, layout: Layout, column: Column, rows: Rows, values: Array, by_user: bool
) -> tuple[list[int], list[Note]]:
    """Return the places of the summary rows to leave out, which is none if the user chose rows."""
    sure, likely = summary_rows(outline.grid, rows, values, layout.census, column.position - 1)
    if by_user or outline.grid.line:
        sure, likely = {}, sorted([*sure, *likely])
    places, numbers, notes = sorted(sure), outline.grid.row_numbers(rows), []
    if sure:
        names = listing(list(dict.fromkeys(sure[place] for place in places)))
        cause = f"Left out {in_rows(numbers[places])}, the {names} of the other rows."
        notes.append(with_remedy(cause, "keep every row", "rows", (*numbers[[0, -1]].tolist(),)))
    if likely:
        cause = f"Kept {in_rows(numbers[likely])}, which may be a summary of the others."
        rest = np.delete(numbers, [*places, *likely])
        if rest.size and ((numbers[likely] < rest[0]) | (numbers[likely] > rest[-1])).all():
            notes.append(with_remedy(cause, "read only those", "rows", (*rest[[0, -1]].tolist(),)))
        else:
            notes.append(Note(cause, True))
    return places, notes
