"""Which of the rows above a table's numbers are its header, and what they name the columns."""

import re
from collections.abc import Sequence
from itertools import compress, count, islice, takewhile, zip_longest
from statistics import mode
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Mask
from fdiv_core.reading.grid import (
    AMOUNT,
    DAMAGED,
    MISSING,
    NAME,
    NEAR,
    NUMBER,
    PHRASE,
    Grid,
    holding,
    mostly,
)
from fdiv_core.reading.messages import HEADERS, Ambiguous, quote
from fdiv_core.reading.notation import is_number

Row = list[str]

COUNTER = r"(?i)#|№|i|idx|index|obs|row|line|(.*[ _.])?(id|no|nr|number|#)\.?"
_UNIT = r"\D*[^\d.,]000s?\)?|000s"  # such as "$000"
_STRAY = r"^[^A-Z].*[ (\[=](?!(19|20)\d\d$)\d[\d.,]+[)\]]*$"  # "maybe 570" above a lone column
_FORMAT = "[0-9]+[sdn]"  # such as "8s", a string of eight characters


def counts_up(cells: Sequence[str], least: int = 1, starts: Sequence[int] = (0, 1)) -> bool:
    """Tell whether at least so many cells count up from one of the starts."""
    counts = ([str(number + start) for number in range(len(cells))] for start in starts)
    return len(cells) >= least and list(cells) in counts


class Survey:
    """What the columns hold in those of some rows that have a number.

    `first` is the first such row, `data` the text of a few, and `length` their usual length.
    `numeric` marks the columns of numbers, `dated` those of numbers or dates, and `used` lists
    those that hold anything.
    """

    def __init__(self, grid: Grid, rows: slice):
        self.grid, self.rows = grid, rows
        self.kinds = grid.kinds[:, rows] * grid.numeric[rows]
        sample = list(islice(compress(count(rows.start), grid.numeric[rows]), NEAR))
        self.first = sample[0]
        self.data = [grid.row(row) for row in sample]
        self.length = mode(grid.lengths[sample[::-1]].tolist())
        self.numeric = mostly(self.kinds, NUMBER)
        self.dated = mostly(self.kinds, NUMBER | DAMAGED)
        self.used = np.flatnonzero(self.kinds.max(axis=1))

    def over_numbers(self, row: Row) -> Row:
        """Return a row's cells in the columns of numbers."""
        return [cell for cell in compress(row, self.numeric) if cell]


class Header(NamedTuple):
    """A table's header. `names` has the best name of each column, and then each row's names."""

    rows: list[int]
    names: list[Row]
    stop: int  # the first row of data


def find_header(table: Survey, choice: bool | None) -> Header:
    """The header is the last group of rows that name the numbers. `choice` is the user's."""
    grid, floor, first = table.grid, table.rows.start, table.first
    top = slice(floor, first)
    kinds, spans = grid.kinds[:, top], _spanning(table, top)
    cornerless = ~grid.comments[top] & (grid.lengths[top] == table.length - 1)
    cornerless &= _has_row_names(table)
    named = (spans & holding(kinds[table.numeric], NAME)) | (cornerless & holding(kinds, NAME))
    groups = np.cumsum(grid.gaps[top])[named]
    rows = (floor + np.flatnonzero(named)[groups == groups.max(initial=0)][:NEAR]).tolist()
    rows[1:] = takewhile(lambda row: not _wraps_number(table, row), rows[1:])
    # Without names, the data start at the first entry, even if it is missing or damaged.
    entries = spans & holding(kinds[table.numeric], MISSING | DAMAGED)
    stop = floor + int(np.append(entries, True).argmax())
    commented, comments = _commented(table, stop)
    if commented:  # above such a header, a row that does not fit the table is a note
        rows = [x for x in rows if x > commented[0] or grid.lengths[x] == table.length]
    if choice is False and not (rows and _counts_across(table, rows)):
        return Header([], [[]], min([stop, *rows[-1:]]))

    stop = max([*rows, *commented]) + 1 if rows else stop
    for row in (stop + np.flatnonzero(~grid.comments[stop : first + 1])[:NEAR]).tolist():
        is_open = row == first and _counts_across(table, rows)
        is_open |= not rows and _may_start(table, row)
        if is_open and choice is None and not _is_numbered(table, row):
            raise _doubt(grid, row)
        if not (choice is not False if is_open else _continues(table, row) if rows else choice):
            break
        rows, stop = [*rows, row], row + 1
    is_lone = rows and table.used.size == 1
    if is_lone and choice is None and re.search(_STRAY, grid.row(rows[-1])[0]):
        raise _doubt(grid, rows[-1])
    texts = [[" ".join(cell.split()) for cell in grid.row(row)] for row in rows]
    if cornerless.any():
        for names in texts:
            if len(names) == table.used[-1] and names[-1] and not re.fullmatch(COUNTER, names[0]):
                names.insert(0, "")
    rows = sorted([*rows, *commented])
    return Header(rows, _namings(texts + comments, table.length) if rows else [[]], stop)


def _doubt(grid: Grid, row: int) -> Ambiguous:
    shown = quote(", ".join(filter(None, grid.row(row))))
    cause = f"It is unclear whether row {grid.numbers[row]}, {shown}, is the header or data."
    return Ambiguous(cause, HEADERS)


def _spanning(table: Survey, rows: slice) -> Mask:
    """Tell which rows reach across the table. A title or a comment does not."""
    grid, left = table.grid, table.used[0]
    plain, lengths = ~grid.comments[rows], grid.lengths[rows]
    if " " in grid.delimiter:  # a title has several words, so only their number tells
        return plain & (lengths == table.length)
    numbers_at_left = np.flatnonzero(table.numeric).tolist() == [left]
    one_cell_will_do = (numbers_at_left & (lengths >= table.length)) | (table.used.size == 1)
    return plain & (holding(grid.kinds[left + 1 :, rows]) | one_cell_will_do)


def _has_row_names(table: Survey) -> bool:
    """Tell whether the first cells could be row names, above which R writes no cell at all."""
    labels, grid = [row[0] for row in table.data], table.grid
    if len(set(labels)) < len(labels):
        return False
    if grid.delimiter == "," and not any("." in "".join(row[1:]) for row in table.data):
        return grid.quoted  # the extra cell may come from an unquoted decimal comma
    spaced = " " in grid.delimiter and table.length > 2 and not table.numeric[0]
    return grid.quoted or spaced or counts_up(labels, 2)


def _continues(table: Survey, row: int) -> bool:
    """Tell whether a row below the names has more names, or units."""
    units = table.over_numbers(cells := table.grid.row(row))
    if {*units} == {"-"} and table.used[0] == 0 and not cells[0]:
        return True  # a dash with no label, where the data have one, stands for no unit
    pattern = f"{_UNIT}|{_FORMAT}" if table.used.size > 1 else _UNIT
    if units and all(re.fullmatch(pattern, cell) for cell in units):
        return True
    is_named = holding(table.grid.kinds[table.dated, row], NAME) and not _wraps_number(table, row)
    return row < table.first and bool(is_named)


def _wraps_number(table: Survey, row: int) -> bool:
    """Tell whether a row has a cell such as "tensor(0.5)" above the numbers. It is then data."""
    return bool((table.grid.kinds[table.numeric, row] == PHRASE | AMOUNT).any())


def _is_numbered(table: Survey, row: int) -> bool:
    """Tell whether a row numbers the columns beside an index, as pandas does."""
    corner, *cells = table.grid.row(row)
    return not corner and counts_up(cells, starts=[0])


def _may_start(table: Survey, row: int) -> bool:
    """Tell whether a first row that names no numeric column is still unlike the rows below."""
    grid, below = table.grid, table.data[row == table.first :]
    cells, kinds = grid.row(row), grid.kinds[:, row]
    corner = not cells[0] and all(other[0] for other in below)
    # "3M" is a name if no number below it ends in a letter.
    lettered, *rest = (any(x[-1] in "KMB" for x in table.over_numbers(y)) for y in [cells, *below])
    odd = holding(kinds[table.numeric], DAMAGED) or holding(kinds[table.dated], NAME)
    return bool(below and (corner or odd or (lettered and not any(rest))))


def _counts_across(table: Survey, above: list[int]) -> bool:
    """Tell whether the first numbers count years, or 0, 1, 2, and could name the columns."""
    own, *rest = map(table.over_numbers, table.data)
    if not own or not rest or not re.fullmatch("(19|20)[0-9]{2}" + "|0" * (not above), own[0]):
        return False
    if above and len({*table.over_numbers(table.grid.row(above[-1]))}) >= len(own):
        return False
    like = "[0-9]+$" if own[0] == "0" else r"\D*[0-9](,? ?[0-9]){2}|[0-9]\.[0-9]{3}"
    unlike = len(own) > 1 or not any(re.match(like, cell) for row in rest for cell in row)
    return unlike and counts_up(own, starts=[int(own[0])])


def _commented(table: Survey, stop: int) -> tuple[list[int], list[Row]]:
    """Find a header behind "#", as `numpy.savetxt` and some agencies write it."""
    rows = [*takewhile(table.grid.comments.__getitem__, range(stop)[::-1][:NEAR])]
    texts = [[x.strip('#" ') for x in row[row[0] == "#" :]] for row in map(table.grid.row, rows)]
    texts = [*takewhile(lambda x: len(x) == table.length and not any(map(is_number, x)), texts)]
    return rows[: len(texts)][::-1], texts[::-1]


def _namings(rows: list[Row], length: int) -> list[Row]:
    """Put first the names of the row that tells most columns apart, filled in from the rest."""

    def merit(row: Row) -> tuple[bool, int, bool]:
        return len(row) == length, len({*row} - {""}), len(row) > 1 or " " not in row[0]

    ranked = sorted(rows, key=merit, reverse=True)
    best = [next(filter(None, names), "") for names in zip_longest(*ranked)]
    joined = [" ".join(filter(None, names)) for names in zip_longest(*rows)]
    return [row[: len(ranked[0])] for row in (best, *rows, joined)]
