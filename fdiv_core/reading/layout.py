"""Where the tables are in a grid. A table is some header rows and a run of rows with numbers.

Blank, missing and damaged cells never end a run. Only the heading of another table does.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from fdiv_core.common.arrays import Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.choices import folded
from fdiv_core.reading.grid import (
    AMOUNT,
    DAMAGED,
    DIGITS,
    MISSING,
    NAME,
    NEAR,
    NUMBER,
    PHRASE,
    Grid,
    holding,
    mostly,
)
from fdiv_core.reading.header import COUNTER, Header, Survey, counts_up, find_header
from fdiv_core.reading.messages import Ambiguous, Answer, Note, Rows, counted, in_rows, quote
from fdiv_core.reading.notation import BARE_TOTAL, MEASURE

_FOOTNOTE = re.compile(
    r"(?i)©|\(c\) |(data )?(sources?|notes?|quelle|stand):|copyright \d{4}|(last )?"
    r"(generated|created|exported|printed|retrieved|updated)(:| (on|at|by)\b| \d+[-./]\d+[-./])"
)
_WRITTEN_INDEX = r"(?i)unnamed: \d+(\.\d+)?|row[._ ]?names?|\.\.\.1|level_0|__index_level_0__"
_MOST_HEADERS = 20_000
_LONG_COUNT = 20  # in fewer rows, a column may well hold the losses 1, 2, 3


@dataclass(frozen=True)
class Column:
    """A column of a table. `name` is "" without a header, and `place` counts from 0."""

    name: str
    place: int
    key: str | int  # what chooses it: its name if that tells it apart, or else its position
    numeric: bool
    is_index: bool
    is_void: bool  # all its cells are empty or missing

    @property
    def title(self) -> str:
        """The column as messages name it."""
        return f"column {quote(self.name) if self.name else self.place + 1}"


def edges(grid: Grid, header: bool | None) -> list[int]:
    """Find where each table starts: at words after a gap, or at a row of several new names."""
    if grid.names is not None or grid.numeric[grid.numeric.argmax() :].all():
        return [0]
    whole, numeric = Survey(grid, slice(0, None)), np.flatnonzero(grid.numeric)
    worded = holding(grid.kinds, NAME) & ~grid.numeric & ~grid.comments
    lone = np.count_nonzero(2 * np.count_nonzero(whole.kinds, axis=1) > numeric.size) == 1
    titles = worded & ~holding(grid.kinds[1:]) & (not lone)
    named = worded & ~titles & holding(grid.kinds[whole.numeric], NAME)
    titles &= grid.lengths < whole.length
    # These rows may head a table. One is `apart` if a gap or a title parts it from the numbers.
    rows = np.flatnonzero(named | titles)
    above, rows = rows[rows < numeric[0]], rows[(rows > numeric[0]) & (rows < numeric[-1])]
    previous = numeric[np.searchsorted(numeric, rows) - 1]
    breaks = np.cumsum(grid.gaps | np.roll(titles, 1))
    apart = breaks[rows] > breaks[previous]
    if rows.size and not named[above].any() and header is not False:
        # Labelled numbers above the first header, such as "Year,2024", describe the table.
        captions = numeric[numeric < rows[0]]
        labelled = (grid.kinds[0, captions] & NAME).all() and 2 * captions.size <= numeric.size
        apart[0] |= labelled and named[rows[0]]

    def words(row: int) -> tuple[str, ...]:
        return tuple(x for x in compress(grid.row(row), whole.dated) if x[:1].isalpha())

    # One word amid the data marks a missing value, and a repeated header starts a new page.
    headers = set(map(words, above[-NEAR:]))
    marks = {x for x in map(words, rows[~apart][:NEAR]) if len(x) == 1} - headers
    several = np.count_nonzero(grid.kinds[:, rows][whole.dated] & NAME, axis=0) > 1
    starts = {-1: 0}  # by the last row with numbers above, so that a header is not cut in two
    for i in np.flatnonzero(apart | several):
        own = words(rows[i])
        is_new = (own not in marks) if apart[i] else (len(own) > 1 and own not in headers)
        if is_new:
            starts.setdefault(previous[i], int(rows[i]))
            headers = {own} if several[i] else headers
    for row in _restarts(grid, numeric, whole.length):
        starts.setdefault(numeric[np.searchsorted(numeric, row) - 1], row)
    return sorted(starts.values())


def _restarts(grid: Grid, numeric: Rows, length: int) -> Iterator[int]:
    """Find the headers that come again in another order, and one behind "#" below mere notes."""
    orders: dict[frozenset[str], list[str]] = {}
    fits = numeric[(grid.lengths[numeric] == length).argmax()]
    if fits > numeric[0] and grid.comments[fits - 1]:
        yield int(fits - 1)
    worded = holding(grid.kinds, NAME) & ~grid.numeric
    for row in np.flatnonzero(worded[: numeric[-1]])[:_MOST_HEADERS].tolist():
        names = [name for cell in grid.row(row) if (name := folded(cell.strip("#")))]
        if orders.get(frozenset(names), names) != names and row > numeric[0]:
            yield row
        orders[frozenset(names)] = names


def longest(starts: list[int], among: Mask) -> list[slice]:
    """Return the parts between some `edges` that have the most rows `among` these, in order."""
    sizes, ends = 2 * np.add.reduceat(among, starts, dtype=np.int32), [*starts[1:], among.size]
    sizes[0] -= among[0] or sizes[0] == 2  # of equals, headless data or a lone caption loses
    return [slice(starts[i], ends[i]) for i in np.argsort(-sizes, kind="stable")[:NEAR] if sizes[i]]


class Layout:
    """The table in a part of a grid. `rows` are its data, and `choice` the `header` argument."""

    def __init__(self, grid: Grid, part: slice, choice: bool | None):
        table, header = Survey(grid, part), Header([], [list(grid.names or ())], 0)
        if grid.names is None:
            header = find_header(table, choice)
        if header.stop > table.first:  # the first numbers belong to the header
            if len(table.data) == 1:
                raise InputError("the file has no rows of numbers below its header")
            table = Survey(grid, slice(header.stop, part.stop))
        self.grid, self.header, self.width = grid, header, _width(table, header.names[0])
        stop = _end(table, self.width) if grid.names is None else part.stop
        self.part, self.rows = part, slice(header.stop, stop)
        self.survey = table = table if stop == part.stop else Survey(grid, self.rows)

        names = header.names[0] = [*header.names[0], *[""] * self.width][: self.width]
        # A quarter is enough, so that no other column is read in place of a damaged one.
        numeric, filled = mostly(table.kinds, NUMBER | AMOUNT, 0.25).tolist(), {*table.used}
        used = [place for place, name in enumerate(names) if name or place in filled] or [0]
        void = (~holding(table.kinds.T, DIGITS | NAME)).tolist()
        borne = {(x, i) for row in header.names for i, x in enumerate(row)}
        shown = {x: folded(quote(x)) for x in {x for x, _ in borne}}  # messages shorten a name
        bearers = Counter(name for name, _ in {(shown[x], i) for x, i in borne})
        keys = [x if x and bearers[shown[x]] == 1 else i for i, x in enumerate(names, 1)]
        self.columns = tuple(
            Column(names[i], i, keys[i], numeric[i], self._is_index(i, used, numeric), void[i])
            for i in used
        )

    def data_rows(self, span: slice) -> tuple[Rows, list[Note]]:
        """Return some rows without their comments and subheadings, and refuse ragged ones."""
        grid, rows = self.grid, np.arange(span.start, span.stop, dtype=np.int32)
        if grid.names is not None:  # an array or a list holds nothing but data
            return rows, []
        kinds, ragged = grid.kinds[:, span], grid.ragged(span, self.width)
        text = ragged & ~holding(kinds, DIGITS)
        if len(self.columns) > 1:
            text |= (kinds[0] & NAME > 0) & ~holding(kinds[1:]) & grid.gaps[span]
        aside = text | grid.comments[span]
        if (broken := ragged & ~aside).any():
            cells = grid.row(row := span.start + int(broken.argmax()))
            raise InputError(
                f"row {grid.numbers[row]} has {counted(len(cells), 'cell')} where the table has "
                f"{self.width}: {quote(grid.delimiter.join(cells))}"
            )
        if not aside.any():
            return rows, []
        note = f"Left out the text in {in_rows(grid.numbers[span][aside])}, and read on."
        return rows[~aside], [Note(note, bool(text.any()))]

    def empty_cells(self, rows: Rows) -> Rows:
        """Return the numbers of the blank rows in a lone column, where they are empty cells."""
        numbers = self.grid.numbers[rows[0] : rows[-1] + 1]
        if len(self.columns) > 1 or numbers[-1] - numbers[0] < numbers.size:
            return numbers[:0]
        return np.setdiff1d(np.arange(numbers[0], numbers[-1]), numbers, assume_unique=True)

    def check_end(self, column: Column, rows: Rows) -> None:
        """Ask about text with digits below the data, if it follows straight on or there is much."""
        grid, below = self.grid, slice(self.rows.stop, self.part.stop)
        has_digits = holding(grid.kinds[:, below], DIGITS) & ~grid.comments[below]
        if not has_digits.any():
            return
        cell = grid.kinds[column.place, row := below.start]
        follows = has_digits[0] and cell & DIGITS and (cell & AMOUNT or not grid.gaps[row])
        if (follows and not _is_remark(grid, row)) or has_digits.sum() > max(rows.size, 5):
            where = in_rows(grid.numbers[below][has_digits])
            cause = f"The text in {where} may be a note, or damaged data that must be corrected."
            raise Ambiguous(cause, [Answer("rows", grid.ends(rows), "leave it out")])

    def is_summary(self) -> bool:
        """Tell whether the table starts with a label such as "Total" or "Source:"."""
        return _is_remark(self.grid, self.survey.first if self.width > 1 else self.part.start)

    def has_moved(self, other: "Layout", column: Column) -> bool:
        """Tell whether this table has another's column too, but under a different header."""
        own, theirs = ([*map(folded, x.header.names[0])] for x in (self, other))
        return bool(column.name) and folded(column.name) in own and own != theirs

    def may_continue(self, other: "Layout", column: Column, is_named: bool) -> bool:
        """Tell whether this table may hold the data too. `is_named` if a name chose the column."""
        later = max(self, other, key=lambda layout: layout.part.start)
        if self.is_summary():
            return False
        if not later.header.rows or (later.width == 1 and not is_named):
            return self.width == other.width
        own, theirs = ({*map(folded, x.header.names[0])} for x in (self, other))
        if not column.name or folded(column.name) not in own:  # then only its size can tell
            size, most = (x.rows.stop - x.rows.start for x in (self, other))
            return not is_named and bool(self.header.rows) and 2 * size > most
        has_title = later.header.rows[0] > later.part.start
        if own <= theirs or theirs <= own:
            return not has_title or self.has_moved(other, column)
        return not has_title and not self.grid.gaps[later.part.start]

    def _is_index(self, place: int, used: list[int], numeric: list[bool]) -> bool:
        """Tell whether a column only numbers the rows."""
        names, data, first = self.header.names[0], self.survey.data, place == used[0]
        if re.fullmatch(_WRITTEN_INDEX, names[place]):
            return True
        counter = re.fullmatch(COUNTER, names[place])
        if len(used) == 1 or not numeric[place] or not (first or counter):
            return False
        cells = [re.sub(r"\.0+$", "", x) for row in data for x in row[place : place + 1]]
        cells = [cell for cell in cells if re.search("[0-9]", cell)]  # not the label of a total
        if not all(re.fullmatch("-?[0-9]{1,18}", cell) for cell in cells):
            return False
        if counter:
            return all(int(a) < int(b) for a, b in pairwise(cells)) if first else counts_up(cells)
        if names[place]:
            return sum(numeric) > 1 and counts_up(cells, _LONG_COUNT)
        return any(names) or counts_up(cells, 3)


def _is_remark(grid: Grid, row: int) -> bool:
    """Tell whether a row starts like a footnote or a summary."""
    cells = [cell for cell in grid.row(row) if cell]
    return bool(_FOOTNOTE.match(" ".join(cells)) or re.search(MEASURE, cells[0]))


def _width(table: Survey, names: list[str]) -> int:
    """Count a table's columns, up to the last that has a name or data."""
    named = max((i + 1 for i, name in enumerate(names) if name), default=0)
    filled = int(table.used[-1]) + 1
    if table.grid.delimiter:
        # Among uneven rows, a cell beyond the last name is a stray one, not an unnamed column.
        uneven = named and len(set(map(len, table.data))) > 1
        filled = 0 if uneven else min(filled, len(names) or table.length)
    return min(max(filled, named), len(table.grid.kinds))


def _end(table: Survey, width: int) -> int:
    """Find where the data end. Notes may hold numbers, and the last rows may lack theirs."""
    grid, rows = table.grid, slice(table.first, table.rows.stop)
    kinds, ragged, gaps = grid.kinds[:, rows], grid.ragged(rows, width), grid.gaps[rows]
    # A ragged row that follows straight on and starts like the data is damaged data.
    notes = ragged & (gaps | ((kinds[0] & NAME > 0) & (grid.lengths[rows] < width)))
    is_footer = False
    for i in range(notes.size)[-NEAR:]:
        cells = grid.row(rows.start + i)
        notes[i] |= bool(_FOOTNOTE.match(" ".join(cells).strip()))
        # Below a total, a row such as "VaR 95% 120" may have a cell too many.
        notes[i:] |= is_footer and ragged[i] and bool(re.search(MEASURE, " ".join(cells)))
        is_footer |= i > 0 and bool(re.fullmatch(BARE_TOTAL, cells[0]))
    data = grid.numeric[rows] & (~notes | notes[0])
    foot = slice(data.size - int(data[::-1].argmax()), None)
    held = kinds[table.numeric, foot]
    apart = np.logical_or.accumulate(gaps[foot]) & ~holding(held, MISSING | DAMAGED)
    ends = (notes | ragged | grid.comments[rows])[foot] | apart | holding(held, PHRASE)
    return rows.start + foot.start + int(np.append(ends, True).argmax())
