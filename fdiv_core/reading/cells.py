"""Cells of text to floats, in bulk.

A million cells have only a few shapes, such as "$9,999.99". `notation` reads each shape once, and
its stencil cuts the digits out of all such cells. Arrow's parser then rounds them correctly.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.reading import notation
from fdiv_core.reading.notation import Spelling

Strings = Any  # pyarrow.StringArray, which has no type hints
_Bytes = NDArray[np.uint8]


def _buffers(cells: Strings) -> tuple[NDArray[np.int32], _Bytes]:
    _, offsets, text = cells.buffers()
    ends = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return ends - ends[0], np.frombuffer(text or b"", np.uint8)[ends[0] : ends[-1]]


def _strings(offsets: NDArray[np.int32], text: _Bytes) -> Strings:
    return pa.StringArray.from_buffers(offsets.size - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def is_blank(cells: Strings) -> bool:
    return not _buffers(cells)[1].size


def _is_digit(text: _Bytes) -> Mask:
    return text - np.uint8(ord("0")) < 10


def _mask(booleans: Any) -> Mask:
    return booleans.to_numpy(zero_copy_only=False)


def _shapes(cells: Strings) -> Strings:
    """Each digit becomes 9, except a leading 0: "0,125" has no thousands separator."""
    offsets, text = _buffers(cells)
    digit = _is_digit(text)
    inner = np.concatenate([[False], digit])
    inner[offsets] = False
    changed = digit & (inner[:-1] | (text != ord("0")))
    return _strings(offsets, text + changed * (np.uint8(ord("9")) - text))


class Cells:
    """Some consecutive cells of one column. The masks have an entry for each shape."""

    def __init__(self, cells: Strings):
        self.text = pc.utf8_trim(cells, notation.PADDING)
        encoded = _shapes(self.text).dictionary_encode()
        self._shapes = encoded.dictionary
        self.shape_of = encoded.indices.to_numpy()
        self.counts = np.bincount(self.shape_of, minlength=len(self._shapes))
        self.empty = _mask(pc.equal(self._shapes, ""))
        self.missing = _mask(pc.is_in(pc.ascii_lower(self._shapes), pa.array(notation.MISSING)))
        self.numbers = self.matching(notation.ANY_NUMBER)

    def matching(self, pattern: str) -> Mask:
        return _mask(pc.match_substring_regex(self._shapes, pattern))

    def spellings(self, mark: str) -> dict[int, Spelling]:
        """The shapes that are numbers under this decimal mark."""
        places = np.flatnonzero(self.numbers).tolist()
        found = {place: notation.spelling(self._shapes[place].as_py(), mark) for place in places}
        return {place: spelling for place, spelling in found.items() if spelling}

    def among(self, places: Any) -> Mask:
        chosen = np.zeros(self.counts.size, bool)
        chosen[list(places)] = True
        return chosen

    def first(self, shapes: Mask) -> tuple[int, str]:
        place = int(shapes[self.shape_of].argmax())
        return place, notation.shown(self.text[place].as_py())

    def any_ends_with(self, ending: str, shapes: Mask) -> bool:
        return bool((_mask(pc.ends_with(self.text, ending)) & shapes[self.shape_of]).any())

    def floats(self, spellings: dict[int, Spelling]) -> Array:
        """NaN wherever the shape has no spelling."""
        values = np.full(self.shape_of.size, np.nan)
        if not spellings:
            return values
        valid = self.among(spellings)[self.shape_of]
        text = self.text if valid.all() else self.text.filter(valid)
        if all(self._is_plain(place, spelling) for place, spelling in spellings.items()):
            values[valid] = text.cast(pa.float64()).to_numpy()
            return values
        values[valid] = self._cut(text, self.shape_of[valid], spellings).cast(pa.float64())
        negative = self.among(place for place, spelling in spellings.items() if spelling.negative)
        return np.negative(values, out=values, where=negative[self.shape_of])

    def _is_plain(self, place: int, spelling: Spelling) -> bool:
        plain = "-" + spelling.stencil[1:] if spelling.negative else spelling.stencil
        return self._shapes[place].as_py() == plain and not set(plain) & set("% ")

    def _cut(self, cells: Strings, shape_of: Any, spellings: dict[int, Spelling]) -> Strings:
        places = np.fromiter(spellings, int)
        stencils = [spelling.stencil for spelling in spellings.values()]
        stencil_of = np.zeros(self.counts.size, np.int32)
        stencil_of[places] = np.arange(places.size)
        stencil_of = stencil_of[shape_of]

        _, text = _buffers(cells)
        _, pattern = _buffers(pa.array(stencils).take(stencil_of))
        lengths = np.array([len(stencil.replace(" ", "")) for stencil in stencils], np.int32)
        offsets = np.zeros(len(cells) + 1, np.int32)
        np.cumsum(lengths[stencil_of], out=offsets[1:])
        merged = pattern + _is_digit(pattern) * (text - pattern)
        cut = _strings(offsets, merged[pattern != ord(" ")])
        # Dividing by 100 afterwards would round twice.
        return pc.replace_substring(cut, "%", "e-2") if "%" in "".join(stencils) else cut
