"""Cells of text to kinds and floats, in bulk.

A million cells have only a few shapes, such as "$9,999.99". Each shape is read once, and gives a
template, "####.##", for the digits of all such cells. Arrow's parser then rounds them correctly.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.reading import grid, notation
from fdiv_core.reading.grid import Cells, Grid, Kinds
from fdiv_core.reading.messages import Rows

BLOCK = 1 << 18  # so many cells are worked on at a time, to keep temporary arrays small


def matching(cells: Cells, pattern: str) -> Mask:
    """Tell which cells match a pattern."""
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _editable(cells: Cells) -> tuple[Cells, NDArray[np.uint8], Rows]:
    """Return a copy of some cells, its bytes, which may be written to, and where each starts."""
    _, offsets, text = (copy := pa.concat_arrays([cells])).buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1)
    return copy, np.frombuffer(text, np.uint8, starts[-1]), starts


def _is_digit(text: NDArray[np.uint8]) -> Mask:
    return text - np.uint8(ord("0")) < 10


def _shapes(cells: Cells) -> tuple[Cells, Rows]:
    """Return the distinct shapes, and the place of each cell's shape among them.

    Each digit becomes 9, except a leading 0: "0,125" has no thousands separator.
    """
    shapes, text, starts = _editable(cells)
    follows_digit = np.append(False, digit := _is_digit(text))
    follows_digit[starts] = False
    text += (digit & (follows_digit[:-1] | (text != ord("0")))) * (np.uint8(ord("9")) - text)
    encoded = shapes.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def kinds_of(cells: Cells) -> Kinds:
    """Return the kind of each cell, as `grid` defines them."""
    if isinstance(cells, np.ndarray):
        return np.where(np.isnan(cells), np.uint16(grid.MISSING), np.uint16(grid.NUMBER))
    shapes, shape_of = _shapes(cells)
    point, comma = (matching(shapes, notation.NUMBER[mark]) for mark in notation.MARKS)
    rules: list[tuple[Mask, Any]] = [
        (matching(shapes, "^$"), 0),
        (point | comma, grid.POINT * point + grid.COMMA * comma),
        (matching(shapes, notation.AMOUNT), grid.DAMAGED | grid.AMOUNT),
        (matching(shapes, notation.DAMAGED), grid.DAMAGED),
        (matching(shapes, f"{notation.NOT_AVAILABLE}|{notation.PLACEHOLDER}"), grid.MISSING),
        (matching(shapes, r"\pN"), grid.PHRASE),
    ]
    kinds = np.select([rule for rule, _ in rules], [kind for _, kind in rules], grid.WORD)
    kinds |= grid.HASH * matching(shapes, notation.COMMENT)
    kinds |= grid.TOTAL * matching(shapes, notation.TOTAL)
    return kinds.astype(np.uint16)[shape_of]


def floats(cells: Cells, mark: str) -> tuple[Array, set[notation.Spelling]]:
    """Return the numbers in some cells, with NaN for any other cell, and how they were spelt."""
    with suppress(pa.ArrowInvalid):  # Arrow reads most files as they are, which is quicker
        if mark == ".":
            return cells.cast(pa.float64()).to_numpy(), {notation.Spelling("#")}
    shapes, shape_of = _shapes(cells)
    spellings = [notation.spelling(shape, mark) for shape in shapes.to_pylist()]
    templates = pa.array([x and x.template for x in spellings], pa.string()).take(shape_of)
    written = _editable(cells.filter(templates.is_valid()))[1]
    plain, text, _ = _editable(templates)
    text[text == ord("#")] = written[_is_digit(written)]
    return plain.cast(pa.float64()).to_numpy(zero_copy_only=False), set(filter(None, spellings))


def grid_of(blocks: Sequence[Cells], lengths: Rows, is_list: bool = False, **rest: Any) -> Grid:
    """Make a grid from its cells, row by row. If `is_list`, its row of numbers is a column."""
    kinds, cells = np.concatenate([kinds_of(x) for x in blocks]), pa.concat_arrays(blocks)
    starts = np.cumsum(lengths, dtype=np.int32) - lengths
    numbers = np.flatnonzero(np.maximum.reduceat(kinds, starts)).astype(np.int32) + 1

    def line(number: int) -> list[str]:
        texts = cells.slice(starts[number - 1], lengths[number - 1]).to_pylist()
        return [text.replace(notation.STORED_MARK, ".") for text in texts]

    if is_list:
        number = numbers[kinds[starts[numbers - 1]] & grid.HASH == 0][0]
        places = starts[number - 1] + np.arange(lengths[number - 1])
        firsts = places if rest else places[kinds[places] > 0]
        numbers, sizes = np.full_like(firsts, number), np.ones_like(firsts)
        rest["names"] = ()
    else:
        firsts, sizes = starts[numbers - 1], lengths[numbers - 1]

    def column(place: int, rows: slice | Rows) -> Cells:
        return cells.take(pa.array(firsts[rows] + place, mask=sizes[rows] <= place)).fill_null("")

    # One long title must not widen ten million rows.
    width = min(sizes.max(initial=1), max(2 * len(cells), 10**8 // 4) // max(sizes.size, 1))
    table = [kinds.take(firsts + k, mode="clip") * (sizes > k) for k in range(width)]
    usual = sizes if rest else np.full_like(sizes, width)
    return Grid(np.array(table), numbers, usual, line, column, **rest)
