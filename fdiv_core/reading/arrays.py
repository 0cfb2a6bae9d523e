"""Columns that have a type, as in NumPy's .npy files."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.grid import MISSING, NUMBER, Cells, Grid
from fdiv_core.reading.messages import intact, quote


@quietly
def read_npy(data: bytes) -> Grid:
    """Read an array of one or two dimensions, or one with named fields."""
    with intact("the .npy file"):
        array = _viewed(data)
        fields = array.dtype.names
        if not fields and array.dtype.kind not in "iuf":
            raise InputError(f"row 1: {quote(str(array.flat[0]))} is not a real number")
        if not fields and len(array) == 1:
            array = array.ravel()
        parts = {name: (array[name] if name else array) for name in fields or [""]}
        tables = {name: part.reshape(len(array), -1).T for name, part in parts.items()}
        limits.check_shape(len(array), sum(map(len, tables.values())))
        columns = [column for table in tables.values() for column in table]
        return grid_of_columns(
            [name for name, table in tables.items() for _ in table],
            [x.astype(float if x.dtype.kind in "iuf" else str, copy=False) for x in columns],
        )


def _viewed(data: bytes) -> NDArray[Any]:
    """View the array in place. `np.load` would reserve whatever size the header claims."""
    stream = io.BytesIO(data)
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(stream)
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject:
        raise InputError("the .npy file holds pickled objects; save an array of floats instead")
    if len(shape) not in (1, 2) or size <= 0:
        raise InputError(f"the array must be a non-empty list or table, got shape {quote(shape)}")
    limits.check_bytes(size, "the array")
    if data.startswith(npy.MAGIC_PREFIX, stream.tell() + size):
        raise InputError("the .npy file holds several arrays; save only one")
    return np.ndarray(shape, dtype, data, stream.tell(), order="F" if by_column else "C")


def grid_of_columns(names: Sequence[str], columns: list[Cells]) -> Grid:
    """Make a grid from named columns, each of floats or of text."""
    height = len(columns[0])
    kinds = np.full((len(columns), height), NUMBER, np.uint16)
    for place, column in enumerate(columns):
        if isinstance(column, np.ndarray) and column.dtype == float:
            kinds[place, np.isnan(column)] = MISSING
        else:
            from fdiv_core.reading import cells  # it loads Arrow, which is slow

            columns[place] = cells.trimmed(column)
            kinds[place] = cells.kinds_of(columns[place])
    return Grid(
        kinds,
        numbers=np.arange(1, height + 1, dtype=np.int32),
        lengths=np.broadcast_to(len(names), height),
        line=lambda number: [str(column[number - 1]).removesuffix(".0") for column in columns],
        column=lambda place, rows: columns[place].take(rows),
        names=tuple(names),
    )
