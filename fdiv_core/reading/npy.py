"""NumPy's .npy files."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.columns import PREVIEW, Column, mark_indexes, title
from fdiv_core.reading.messages import quote
from fdiv_core.reading.table import Table


def read_npy(data: bytes) -> Table:
    array = _load(data)
    one_row = array.ndim == 2 and array.shape[0] == 1 and not array.dtype.names
    if array.dtype.names:
        named = [(name, array[name].reshape(len(array), -1)) for name in array.dtype.names]
    else:
        named = [("", array.reshape(array.size if one_row else len(array), -1))]
    limits.check_shape(len(named[0][1]), sum(part.shape[1] for _, part in named))
    cells = [(name, column) for name, part in named for column in part.T]
    columns = [_column(name, place + 1, column) for place, (name, column) in enumerate(cells)]
    return Table(mark_indexes(columns), np.ones(len(cells[0][1]), bool), one_row=one_row)


def _load(data: bytes) -> NDArray[Any]:
    """The header is checked first, because `np.load` allocates whatever it claims."""
    damaged = InputError("the .npy file is damaged or cut short")
    stream = io.BytesIO(data)
    try:
        if npy_format.read_magic(stream) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(stream)
    except Exception:  # the header is Python source, and fails in as many ways
        raise damaged from None
    if dtype.hasobject:
        raise InputError("the .npy file holds pickled objects; save an array of floats instead")
    size = math.prod(shape)
    if len(shape) not in (1, 2) or not size * dtype.itemsize:
        raise InputError(f"the array must be a non-empty list or table, got shape {quote(shape)}")
    limits.check_shape(*((size, 1) if shape[0] in (1, size) else shape))
    if min(shape) < 0 or size * dtype.itemsize > len(data) - stream.tell():
        raise damaged
    if data.startswith(npy_format.MAGIC_PREFIX, stream.tell() + size * dtype.itemsize):
        raise InputError("the .npy file holds several arrays; save only one")
    try:
        return np.load(io.BytesIO(data), allow_pickle=False)
    except ValueError:
        raise damaged from None


@quietly
def _column(name: str, position: int, cells: NDArray[Any]) -> Column:
    preview = tuple(str(cell)[:80] for cell in cells[:PREVIEW])
    if cells.dtype.kind in "iuf":
        return Column(name, position, True, preview, cells.astype(np.float64, copy=False))
    fault = f"row 1: {quote(preview[0])} in {title(name, position)} is not a real number"
    return Column(name, position, False, preview, np.empty(0), fault=fault)
