"""A file's cells, whatever its format, with the kind of each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.arrays import Mask
from fdiv_core.common.lazy import cached_property
from fdiv_core.reading.messages import Note, Rows

Cells = Any  # an Arrow array of strings, which has no type hints, or a NumPy array of floats
Kinds = NDArray[np.uint16]

# The kinds of cell are bits, so that one pass tells all that a row holds. An empty cell is 0.
POINT = 1  # a number, if the decimal mark is a point
COMMA = 2  # a number, if it is a comma
MISSING = 4  # "NA", "TBD", "***"
WORD = 8  # other text with no digit
PHRASE = 16  # text with a digit, such as "Loss in 2020"
DAMAGED = 32  # nearly a number: a date, "12x4", a lone dash
AMOUNT = 64  # no number, but likely meant as an amount: "12 kg", "tensor(0.5)"
HASH = 128  # it starts a comment
TOTAL = 256  # it labels a total or a mean
NUMBER = POINT | COMMA
NAME = WORD | PHRASE
DIGITS = NUMBER | PHRASE | DAMAGED

NEAR = 50  # so many rows are searched for a header or for notes, or taken as a sample


def holding(kinds: Kinds, wanted: int = NUMBER | MISSING | NAME | DAMAGED) -> Mask:
    """Tell which rows have a cell of a wanted kind, or by default any cell."""
    held = kinds[0] if len(kinds) == 1 else np.bitwise_or.reduce(kinds)  # spare a long copy
    return held & wanted > 0


def mostly(kinds: Kinds, wanted: int, share: float = 0.5) -> Mask:
    """Tell which columns have the wanted kinds in a share of the cells that say anything."""
    found = np.array([np.count_nonzero(column & wanted) for column in kinds])
    said = np.array([np.count_nonzero(column & (DIGITS | WORD)) for column in kinds])
    return (found > 0) & (found >= share * said)


def without(left: Mask, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """Leave the same entries out of each array, without a copy if there are none."""
    return [array[~left] if left.any() else array for array in arrays]


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows of a file that are not blank. They and the columns count from 0."""

    kinds: Kinds  # by column, and then by row
    numbers: Rows  # of the rows, as a spreadsheet numbers them
    lengths: Rows  # of the rows, which differ only in a text file
    line: Callable[[int], list[str]]  # the text of the cells in the row with this number
    column: Callable[[int, Rows], Cells]  # a copy of a column's cells in some ascending rows
    delimiter: str = ""  # only a text file has one
    names: tuple[str, ...] | None = None  # given if no row can be a header
    quoted: bool = False  # its rows start with a quotation mark, as R writes row names
    sheets: tuple[str, ...] = ()  # of a workbook, and the one that this is
    sheet: str | None = None
    notes: tuple[Note, ...] = ()

    def row(self, row: int) -> list[str]:
        """Return the text of a row's cells."""
        return self.line(int(self.numbers[row]))

    def ends(self, rows: Rows | slice) -> tuple[int, int]:
        """Return the numbers of the first and the last of some rows."""
        numbers = self.numbers[rows]
        return int(numbers[0]), int(numbers[-1])

    @cached_property
    def comments(self) -> Mask:
        """The rows that start with "#", unless they are amid the data and like them."""
        hashed, numeric = self.kinds[0] & HASH > 0, holding(self.kinds, NUMBER)
        if " " not in self.delimiter:  # a column may be named "#"
            hashed &= ~(holding(self.kinds[:1], MISSING) & holding(self.kinds[1:]))
        if hashed.any():
            first = (numeric & ~hashed).argmax()
            hashed[first:] &= ~(numeric & (self.lengths == self.lengths[first]))[first:]
        return hashed

    @cached_property
    def numeric(self) -> Mask:
        """The rows with a number."""
        return holding(self.kinds, NUMBER) & ~self.comments

    @cached_property
    def gaps(self) -> Mask:
        """The rows below a blank one. In a double-spaced file it takes two."""
        steps = np.diff(self.numbers, prepend=self.numbers[:1])
        return steps > (1 if (steps == 1).any() else 2)

    def ragged(self, rows: slice, width: int) -> Mask:
        """Tell which rows of a text file have too few cells or too many."""
        lengths = self.lengths[rows]
        if not self.delimiter:
            return np.zeros(lengths.size, bool)
        return (lengths < width) | (lengths > len(self.kinds)) | holding(self.kinds[width:, rows])
