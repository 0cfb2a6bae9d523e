"""Cells of text to kinds and floats, in bulk.

A million cells have only a few shapes, such as "$9,999.99". Each shape is read once, and its
stencil cuts the digits out of all such cells. Arrow's parser then rounds them correctly.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.reading import grid, notation
from fdiv_core.reading.grid import Kinds, Strings
from fdiv_core.reading.notation import Spelling

Bytes = NDArray[np.uint8]


def _buffers(cells: Strings) -> tuple[NDArray[np.int32], Bytes]:
    _, offsets, text = cells.buffers()
    ends = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return ends - ends[0], np.frombuffer(text or b"", np.uint8)[ends[0] : ends[-1]]


def _strings(offsets: NDArray[np.int32], text: Bytes) -> Strings:
    return pa.StringArray.from_buffers(offsets.size - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def _is_digit(text: Bytes) -> Mask:
    return text - np.uint8(ord("0")) < 10


def split_unquoted(text: str, delimiter: str) -> tuple[Strings, NDArray[np.intp]]:
    """Return the cells of whole lines, each with a line break at its end, and each row's length."""
    data = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
    ends = np.flatnonzero((data == ord("\n")) | (data == ord(delimiter)))
    lengths = np.diff(np.flatnonzero(data[ends] == ord("\n")), prepend=-1)
    data[ends] = ord("\n")
    return _strings(np.append(0, ends + 1).astype(np.int32), data), lengths


def matching(cells: Strings, pattern: str) -> Mask:
    """Tell which cells match a pattern."""
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def shapes_of(cells: Strings) -> tuple[Strings, NDArray[np.int32]]:
    """Return the distinct shapes, and the place of each cell's shape among them.

    Each digit becomes 9, except a leading 0: "0,125" has no thousands separator.
    """
    offsets, text = _buffers(cells)
    digit = _is_digit(text)
    inner = np.concatenate([[False], digit])
    inner[offsets] = False
    changed = digit & (inner[:-1] | (text != ord("0")))
    encoded = _strings(offsets, text + changed * (np.uint8(ord("9")) - text)).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def kinds_of(cells: Strings) -> Kinds:
    """Return the kind of each cell, as `grid` defines them."""
    shapes, shape_of = shapes_of(cells)
    point, comma = (matching(shapes, notation.NUMBER[mark]) for mark in notation.MARKS)
    absent = pc.is_in(pc.ascii_lower(shapes), pa.array(notation.NOT_AVAILABLE))
    rules: list[tuple[Any, Any]] = [
        (matching(shapes, "^$"), 0),
        (point | comma, grid.POINT * point + grid.COMMA * comma),
        (matching(shapes, notation.AMOUNT), grid.DAMAGED | grid.AMOUNT),
        (matching(shapes, notation.DAMAGED), grid.DAMAGED),
        (np.array(absent) | matching(shapes, notation.PLACEHOLDER), grid.MISSING),
        (matching(shapes, r"\pN"), grid.PHRASE),
    ]
    kinds = np.select([rule for rule, _ in rules], [kind for _, kind in rules], grid.WORD)
    kinds |= grid.HASH * matching(shapes, notation.COMMENT)
    kinds |= grid.TOTAL * matching(shapes, notation.TOTAL)
    return kinds.astype(np.uint16)[shape_of]


def floats(cells: Strings, shape_of: NDArray[np.int32], spellings: Sequence[Spelling]) -> Array:
    """Read cells that are all numbers, given the spelling of each shape."""
    stencils, prefixes, suffixes, _ = zip(*spellings, strict=True)
    text, pattern = _buffers(cells)[1], _buffers(pa.array(stencils).take(shape_of))[1]
    lengths = np.array([len(stencil.replace(" ", "")) for stencil in stencils], np.int32)
    offsets = np.zeros(len(cells) + 1, np.int32)
    np.cumsum(lengths[shape_of], out=offsets[1:])
    merged = pattern + _is_digit(pattern) * (text - pattern)
    cut = _strings(offsets, merged if merged.size == offsets[-1] else merged[pattern != ord(" ")])
    if any(prefixes + suffixes):
        before, after = (pa.array(ends).take(shape_of) for ends in (prefixes, suffixes))
        cut = pc.binary_join_element_wise(before, cut, after, "")
    return cut.cast(pa.float64()).to_numpy()
