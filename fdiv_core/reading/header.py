"""Which of the rows above a table's numbers are its header, and what they name the columns."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from fdiv_core.reading.choices import folded
from fdiv_core.reading.columns import COUNTER, counts_up
from fdiv_core.reading.grid import DAMAGED, MISSING, NAME, NUMBER, Census, Grid
from fdiv_core.reading.messages import Ambiguous, Note, Rows, quote
from fdiv_core.reading.notation import is_number

if TYPE_CHECKING:
    from fdiv_core.reading.layout import Outline

Row = list[str]

_MOST_ROWS = 50
# A column's format, such as "8s", or its unit, such as "$000".
_FORMAT = r"[0-9]+[a-z]|[^0-9]+000s?\)?|000s"


@dataclass(frozen=True)
class Header:
    """A table's header. `names` has the best name of each column, and then each row's names."""

    rows: tuple[int, ...]
    names: tuple[tuple[str, ...], ...]
    stop: int  # the first row of data
    notes: tuple[Note, ...] = ()


def find_header(
    outline: "Outline", floor: int, sample: Rows, length: int, census: Census, header: bool | None
) -> Header:
    """Find the header between row `floor` and the first rows with numbers, `sample`.

    `length` is the usual number of cells in those rows, and `header` is the user's choice.
    """
    grid, first = outline.grid, int(sample[0])
    top = grid.part(floor, first + 1)
    padding = (0, int(top.columns.max()) + 1)
    numeric, dated = (np.pad(census.mostly(kinds), padding) for kinds in (NUMBER, NUMBER | DAMAGED))
    used, data = np.flatnonzero(census.of(255)), grid.rows(sample)
    row_names = _has_row_names(data, grid)
    plain = (outline.filled & ~outline.comments)[floor:first]
    # A title fills only the first cell, or has words where the spaces part no columns.
    spans = plain & ((outline.extents[floor:first] > used[0] + 1) | (used.size == 1))
    if grid.delimiter:
        lengths = outline.lengths[floor:first]
        spans |= plain & (lengths == length - 1) & row_names
        spans &= (lengths == length) | (lengths == length - 1) | (grid.delimiter[0] != " ")
    held = top.held(numeric)[:-1]
    named = floor + np.flatnonzero(
        spans & (top.held()[:-1] & NAME > 0) & _heads(held, outline.lengths[floor:first] < length)
    )
    # The header is the last group of named rows that no blank line or title divides.
    parted = np.cumsum(outline.gaps[floor:first] | (plain & ~spans))[named - floor]
    rows = named[parted == parted[-1]][:_MOST_ROWS].tolist() if named.size else []
    if header is False:
        rows, unnamed = [], spans & (held & (NAME | MISSING | DAMAGED) > 0)
    else:
        unnamed = spans & (held & (MISSING | DAMAGED) > 0)
    stop = rows[-1] + 1 if rows else floor + int(np.append(unnamed, True).argmax())
    if header is False:
        return Header((), ((),), stop)

    notes = []
    following = stop + np.flatnonzero((outline.filled & ~outline.comments)[stop : first + 1])
    for row in following[:_MOST_ROWS].tolist():
        cells = grid.rows([row])[0]
        kinds = grid.part(row, row + 1).kinds
        below = [cells for number, cells in zip(sample, data, strict=True) if number > row]
        wordy = bool((kinds[dated[: kinds.size]] & NAME).any())
        years = row == first and _counts_across(cells, below, numeric)
        if rows:
            is_header = (wordy and row < first) or _is_format(cells, numeric)
            if (
                years
                and sum(map(is_number, cells)) > 1
                and cells[-1][0] != "0"
                and len(cells[-1]) == 4
            ):
                is_header = bool(header)
                notes += [] if header else [_could_be_header(row)]
        elif header or (
            below and cells == ["", *map(str, range(len(cells) - 1))] and _has_labels(below)
        ):
            is_header = True  # pandas numbers the columns that have no names
        elif below and (wordy or _is_unlike(cells, kinds, below, numeric)):
            shown = quote(", ".join(filter(None, cells)))
            cause = f"It is unclear whether row {row + 1}, {shown}, is the header or data."
            raise Ambiguous("header", (True, False), cause)
        else:
            is_header = False
            notes += [_could_be_header(row)] if years else []
        if not is_header:
            break
        rows, stop = [*rows, row], row + 1

    texts = grid.rows(rows)
    if not rows:  # numpy.savetxt and some agencies write the header as a comment
        above = range(stop - 1, max(floor, stop - _MOST_ROWS) - 1, -1)
        comments = list(
            takewhile(outline.comments.__getitem__, filter(outline.filled.__getitem__, above))
        )
        texts = [_uncommented(cells, length) for cells in grid.rows(comments)]
        texts = list(
            takewhile(lambda row: len(row) == length and not any(map(is_number, row)), texts)
        )
        rows, texts = comments[: len(texts)][::-1], texts[::-1]
    elif row_names:
        texts = [["", *row] if _lacks_corner(row, data, length) else row for row in texts]
    if (
        len(rows) == 1 == len(texts[0])
        and not header
        and re.search(r"\b(?!(19|20)\d\d\b)\d", texts[0][0])
    ):
        notes.append(Note(f"Took row {rows[0] + 1}, {quote(texts[0][0])}, for the header.", True))
    return Header(tuple(rows), _namings(texts, length), stop, tuple(notes))


def _heads(held: "np.ndarray", short: "np.ndarray") -> "np.ndarray":
    return (held & NAME > 0) | (short & (held == 0))


def _could_be_header(row: int) -> Note:
    text = f"Read row {row + 1} as data. If it is a header of numbers, pass header=True."
    return Note(text, True)


def _has_labels(rows: list[Row]) -> bool:
    return all(row[0] for row in rows)


def _is_format(cells: Row, numeric: "np.ndarray") -> bool:
    """Tell whether a row gives formats or units, though its cells start like numbers."""
    filled = [cell for cell in cells if cell]
    units = [cell for cell, number in zip(cells, numeric, strict=False) if cell and number]
    judged = units if "000" in "".join(units) else filled if len(filled) > 1 else []
    return bool(judged) and all(re.fullmatch(_FORMAT, cell) for cell in judged)


def _is_unlike(cells: Row, kinds: "np.ndarray", below: list[Row], numeric: "np.ndarray") -> bool:
    """Tell whether a first row has a gap, a fault or a "3M" where the rows below have none."""
    if not cells[0] and _has_labels(below) and len(cells) > 1:
        return True
    return any(
        numeric[place]
        and (kinds[place] & DAMAGED or cell[-1:].isalpha() and kinds[place] & NUMBER)
        and not any(row[place][-1:].isalpha() for row in below if place < len(row))
        for place, cell in enumerate(cells)
    )


def _counts_across(cells: Row, below: list[Row], numeric: "np.ndarray") -> bool:
    """Tell whether a row counts 0, 1, 2 or years, unlike the rows below."""
    own, *rest = ([c for c, n in zip(row, numeric, strict=False) if n] for row in [cells, *below])
    if not own or not rest or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in own):
        return False
    unlike = len(own) > 1 or not any(cell.isdigit() for row in rest for cell in row)
    rising = all(int(right) - int(left) == 1 for left, right in pairwise(own))
    return unlike and rising and (own[0] == "0" or 1900 <= int(own[0]) <= 2100)


def _has_row_names(data: list[Row], grid: Grid) -> bool:
    """Tell whether the first cells could be row names, above which R writes no cell at all."""
    labels = [row[0] for row in data]
    if not grid.delimiter or len(set(labels)) < len(labels):
        return False
    if grid.delimiter == "," and not any("." in "".join(row[1:]) for row in data):
        return grid.quoted  # the extra cell may come from an unquoted decimal comma
    spaced = grid.delimiter[0] == " " and len(data[0]) > 2 and not is_number(labels[0])
    return grid.quoted or spaced or counts_up(labels, 2)


def _lacks_corner(names: Row, data: list[Row], length: int) -> bool:
    return (
        len(names) + 1 == length
        and all(row[-1] for row in [names, data[0]])
        and not re.fullmatch(COUNTER, folded(names[0]))
    )


def _uncommented(cells: Row, length: int) -> Row:
    if cells[0] == "#":
        return cells[1:] if len(cells) > length else cells
    return [cells[0].lstrip("# "), *cells[1:]]


def _namings(rows: list[Row], length: int) -> tuple[tuple[str, ...], ...]:
    """Put first the names of the row that tells most columns apart, filled in from the others."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]

    def merit(row: Row) -> tuple[bool, int, bool]:
        return len(row) == length, len(set(row) - {""}), length > 1 or " " not in row[0]

    ranked = sorted(rows, key=merit, reverse=True)
    best = [next(filter(None, names), "") for names in zip_longest(*ranked)]
    joined = [" ".join(filter(None, names)) for names in zip_longest(*rows)]
    size = len(ranked[0]) if rows else 0
    return tuple(tuple(names[:size]) for names in (best, *rows, joined))
