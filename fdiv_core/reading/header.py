"""Which of the rows above a table's numbers are its header, and what they name the columns."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest

import numpy as np

from fdiv_core.common.arrays import Mask
from fdiv_core.reading.columns import counts_up, is_counter_name
from fdiv_core.reading.grid import DAMAGED, HASH, MISSING, NAME, NUMBER, Census, Grid
from fdiv_core.reading.messages import Ambiguous, Note, quote
from fdiv_core.reading.notation import is_number

Row = list[str]

_MOST_ROWS = 50
_AMOUNT = r"\b(?!(19|20)\d\d\b)\d"  # a number, but not a year


@dataclass(frozen=True)
class Header:
    """A table's header. `names` has the best name of each column, and then each row's names."""

    rows: tuple[int, ...]
    names: tuple[tuple[str, ...], ...]
    stop: int  # the first row of data
    notes: tuple[Note, ...] = ()


class Top:
    """The rows of a table from `floor` down to its first with numbers, `first`.

    `data` holds the cells of that row and of some below it, and `length` is their usual number.
    """

    def __init__(
        self, grid: Grid, floor: int, first: int, data: list[Row], length: int, census: Census
    ):
        self.grid, self.floor, self.first, self.data, self.length = grid, floor, first, data, length
        self.numeric, self.dated = census.mostly(NUMBER), census.mostly(NUMBER | DAMAGED)
        self.used = np.flatnonzero(census.of(255))
        top = grid.part(floor, first)
        self.held, self.over_numbers = top.held(), top.held(self.numeric)
        self.comments = top.kinds[top.starts[:-1]] & HASH > 0
        self.plain = (self.held > 0) & ~self.comments
        lengths = np.diff(top.starts)
        self.cornerless = (lengths == length - 1) & self._has_row_names()
        # A title fills only the first cell, or has words where the spaces part no columns.
        alone = not self.numeric[self.used[0] + 1 :].any() and self.numeric[self.used[0]]
        alone &= (lengths >= length) | (not grid.delimiter)
        spans = (top.extents() > self.used[0] + 1) | alone | (self.used.size == 1)
        spans = lengths == length if " " in grid.delimiter else spans
        self.spans = self.plain & (spans | self.cornerless)

    def header(self, gaps: Mask, choice: bool | None) -> Header:
        """Find the header. `gaps` marks the blank rows here, and `choice` is the user's."""
        named = self.spans & (np.where(self.cornerless, self.held, self.over_numbers) & NAME > 0)
        # The header is the last group of named rows that no blank line divides.
        groups = np.cumsum(gaps)[named]
        rows = (
            self.floor + np.flatnonzero(named)[groups == groups.max(initial=0)][:_MOST_ROWS]
        ).tolist()
        entries = self.spans & (self.over_numbers & (MISSING | DAMAGED) > 0)
        stop = self.floor + int(np.append(entries, True).argmax())
        if choice is False:
            return Header((), ((),), min([stop, *rows[-1:]]))

        notes = []
        stop = rows[-1] + 1 if rows else stop
        following = stop + np.flatnonzero(np.append(self.plain, True)[stop - self.floor :])
        for row in following[:_MOST_ROWS].tolist():
            years = row == self.first and self._counts_across(alone=not rows)
            if rows and not (self._continues(row) or (years and choice)):
                break
            if not rows and not choice and not self._starts(row):
                break
            rows, stop = [*rows, row], row + 1
        if stop <= self.first and self._counts_across(alone=not rows):
            text = f"Read row {self.first + 1} as data, though it could be a header of numbers."
            notes.append(Note(f"{text} The header setting makes it one.", True))
        texts = [["", *x] if self._lacks_corner(x) else x for x in self.grid.rows(rows)]
        if not rows:
            rows, texts = self._commented(stop)
        elif not choice and len(texts[-1]) == 1 and re.search(_AMOUNT, texts[-1][0]):
            notes.append(Note(f"Took row {stop}, {quote(texts[-1][0])}, for the header.", True))
        return Header(tuple(rows), self._namings(texts), stop, tuple(notes))

    def _over_numbers(self, row: Row) -> Row:
        return [cell for cell, numeric in zip(row, self.numeric, strict=False) if numeric]

    def _is_worded(self, row: int) -> bool:
        """Tell whether a row has a word where the data have numbers or dates."""
        return bool(self.grid.part(row, row + 1).held(self.dated)[0] & NAME)

    def _continues(self, row: int) -> bool:
        """Tell whether a row below the names has more names, formats ("8s") or units ("$000")."""
        (cells,) = self.grid.rows([row])
        units = [cell for cell in self._over_numbers(cells) if cell]
        formats = [cell for cell in cells if re.fullmatch("[0-9]+[a-z]", cell)]
        # A dash with no label, where the data have one, stands for no unit.
        unit = r"\D+000s?\)?|000s" + ("|-" if self.used[0] == 0 and not cells[0] else "")
        return (
            (row < self.first and self._is_worded(row))
            or (len(formats) > 1 and {*units} <= {*formats})
            or (bool(units) and all(re.fullmatch(unit, cell) for cell in units))
        )

    def _starts(self, row: int) -> bool:
        """Tell whether a first row that names no numeric column is a header, or else ask."""
        (cells,), below = self.grid.rows([row]), self.data[row == self.first :]
        corner = not cells[0] and all(other[0] for other in below)
        if below and corner and counts_up(cells[1:]) and cells[1] == "0":
            return True  # pandas numbers the columns that have no names
        # "10y" and "3M" are names if no cell below them ends in a letter.
        own, *rest = map(self._over_numbers, [cells, *below])
        lettered = any(
            is_number(cell) and cell[-1].isalpha() and not any(x[-1:].isalpha() for x in others)
            for cell, *others in zip(own, *rest, strict=False)
        )
        damaged = self.grid.part(row, row + 1).held(self.numeric)[0] & DAMAGED
        if below and (corner or lettered or damaged or self._is_worded(row)):
            shown = quote(", ".join(filter(None, cells)))
            cause = f"It is unclear whether row {row + 1}, {shown}, is the header or data."
            raise Ambiguous("header", (True, False), cause)
        return False

    def _counts_across(self, alone: bool) -> bool:
        """Tell whether the first numbers count years, or with no header `alone` 0, 1, 2."""
        own, *rest = map(self._over_numbers, self.data)
        if not own or not rest or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in own):
            return False
        unlike = len(own) > 1 or (alone and not any(cell.isdigit() for row in rest for cell in row))
        rising = all(int(right) - int(left) == 1 for left, right in pairwise(own))
        return unlike and rising and ((alone and own[0] == "0") or 1900 <= int(own[0]) <= 2100)

    def _has_row_names(self) -> bool:
        """Tell whether the first cells could be row names, above which R writes no cell at all."""
        labels, delimiter = [row[0] for row in self.data], self.grid.delimiter
        if not delimiter or len(set(labels)) < len(labels):
            return False
        if delimiter == "," and not any("." in "".join(row[1:]) for row in self.data):
            return self.grid.quoted  # the extra cell may come from an unquoted decimal comma
        spaced = " " in delimiter and self.length > 2 and not self.numeric[0]
        return self.grid.quoted or spaced or counts_up(labels, 2)

    def _lacks_corner(self, names: Row) -> bool:
        short = len(names) == self.used[-1] and bool(names[-1]) and self.cornerless.any()
        return bool(short) and not is_counter_name(names[0])

    def _commented(self, stop: int) -> tuple[list[int], list[Row]]:
        """Find a header behind "#", as `numpy.savetxt` and some agencies write it."""
        above = np.flatnonzero(self.held[: stop - self.floor])[::-1][:_MOST_ROWS].tolist()
        rows = [self.floor + row for row in takewhile(self.comments.__getitem__, above)]
        texts = [[row[0].lstrip("# ") or "#", *row[1:]] for row in self.grid.rows(rows)]
        texts = [row[row[0] == "#" and len(row) > self.length :] for row in texts]
        texts = [*takewhile(lambda x: len(x) == self.length and not any(map(is_number, x)), texts)]
        return rows[: len(texts)][::-1], texts[::-1]

    def _namings(self, rows: list[Row]) -> tuple[tuple[str, ...], ...]:
        """Put first the names of the row that tells most columns apart, filled in from the rest."""
        rows = [[" ".join(cell.split()) for cell in row] for row in rows]

        def merit(row: Row) -> tuple[bool, int, bool]:
            return len(row) == self.length, len({*row} - {""}), len(row) > 1 or " " not in row[0]

        ranked = sorted(rows, key=merit, reverse=True)
        best = [next(filter(None, names), "") for names in zip_longest(*ranked)]
        joined = [" ".join(filter(None, names)) for names in zip_longest(*rows)]
        return tuple(tuple(row[: len(ranked[0]) if rows else 0]) for row in (best, *rows, joined))
