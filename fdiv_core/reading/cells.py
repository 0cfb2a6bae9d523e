"""Cells of text to kinds and floats, in bulk.

A million cells have only a few shapes, such as "$9,999.99". Each shape is read once, and gives a
template, "####.##", for the digits of all such cells. Arrow's parser then rounds them correctly.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading import grid, limits, notation
from fdiv_core.reading.grid import Cells, Grid, Kinds
from fdiv_core.reading.messages import Rows


def trimmed(texts: Any) -> Cells:
    """Return texts as cells, without the spaces around them."""
    return pc.utf8_trim(texts, notation.PADDING)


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
    shapes, shape_of = _shapes(cells)
    point, comma = (matching(shapes, notation.NUMBER[mark]) for mark in notation.MARKS)
    rules: list[tuple[Mask, Any]] = [
        (matching(shapes, "^$"), 0),
        (point | comma, grid.POINT * point + grid.COMMA * comma),
        (matching(shapes, notation.UNSAVED_FORMULA), grid.NUMBER),
        (matching(shapes, notation.AMOUNT), grid.DAMAGED | grid.AMOUNT),
        (matching(shapes, notation.DAMAGED), grid.DAMAGED),
        (matching(shapes, f"{notation.NOT_AVAILABLE}|{notation.PLACEHOLDER}"), grid.MISSING),
        (matching(shapes, r"\pN"), grid.PHRASE),
    ]
    kinds = np.select([rule for rule, _ in rules], [kind for _, kind in rules], grid.WORD)
    kinds |= grid.AMOUNT * (matching(shapes, notation.WRAPPED) & ~point & ~comma)
    kinds |= grid.HASH * matching(shapes, notation.COMMENT)
    kinds |= grid.TOTAL * matching(shapes, notation.TOTAL)
    return kinds.astype(np.uint16)[shape_of]


def floats(cells: Cells, mark: str) -> tuple[Array, list[str], Rows | int]:
    """Return the numbers in some cells, with NaN for any other, some units, and which each has."""
    with suppress(pa.ArrowInvalid):  # Arrow reads most files as they are, which is quicker
        if mark == ".":
            return cells.cast(pa.float64()).to_numpy(), [""], 0
    shapes, shape_of = _shapes(cells)
    spellings = [notation.spelling(shape, mark) for shape in shapes.to_pylist()]
    templates = pa.array([x and x.template for x in spellings], pa.string()).take(shape_of)
    written = _editable(cells.filter(templates.is_valid()))[1]
    plain, text, _ = _editable(templates)
    text[text == ord("#")] = written[_is_digit(written)]
    units = [x.unit if x else "" for x in spellings]
    return plain.cast(pa.float64()).to_numpy(zero_copy_only=False), units, shape_of


def grid_of_rows(blocks: list[Cells], lengths: Rows, is_list: bool, delimiter: str = "") -> Grid:
    """Make a grid from all its cells, row by row. If `is_list`, its row of numbers is a column."""
    cells, kinds = pa.chunked_array(blocks), np.concatenate([kinds_of(x) for x in blocks])
    starts = np.cumsum(lengths, dtype=np.int32) - lengths
    filled = np.maximum.reduceat(kinds, starts) > 0
    if not filled.any():
        raise InputError("the file is empty")
    numbers = np.arange(1, lengths.size + 1, dtype=np.int32)[filled]
    # Where each of the grid's rows starts among all the cells, and how many it has.
    firsts, sizes = (starts, lengths) if filled.all() else (starts[filled], lengths[filled])
    if is_list:
        row = (kinds[firsts] & grid.HASH == 0).argmax()
        listed = firsts[row] + np.arange(sizes[row])
        listed = listed if delimiter else listed[kinds[listed] > 0]
        lone = grid_of_rows([cells.take(listed).combine_chunks()], np.ones_like(listed), False)
        return replace(lone, delimiter=delimiter, names=())

    @lru_cache(4 * grid.NEAR)
    def line(number: int) -> list[str]:
        texts = cells.slice(starts[number - 1], lengths[number - 1]).to_pylist()
        return [text.replace(notation.STORED_MARK, ".") for text in texts]

    def column(place: int, rows: Rows) -> Cells:
        places = firsts[rows] + place
        low, high = (firsts[rows[0]], places[-1]) if rows.size else (0, 0)
        near = cells[low : high + 1].combine_chunks()  # `take` alone would join all the blocks
        return near.take(pa.array(places - low, mask=sizes[rows] <= place)).fill_null("")

    # One long title must not widen ten million rows.
    width = min(sizes.max(), max(2 * len(cells), limits.MAX_CELLS // 4) // sizes.size)
    table = np.array([kinds.take(firsts + k, mode="clip") * (sizes > k) for k in range(width)])
    pa.default_memory_pool().release_unused()
    spans = sizes if delimiter else np.full_like(sizes, width)  # a sheet has no short rows
    return Grid(table, numbers, spans, line, column, delimiter)
