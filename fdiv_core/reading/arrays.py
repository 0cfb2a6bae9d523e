"""Files of typed columns: NumPy's .npy, and Parquet."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from numpy.lib import format as npy
from numpy.typing import NDArray

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.cells import kinds_of
from fdiv_core.reading.grid import Cells, Grid
from fdiv_core.reading.messages import Rows, intact, quote
from fdiv_core.reading.notation import PADDING

NPY, PARQUET = b"\x93NUMPY", b"PAR1\x15"
_LONGEST_TEXT = 100


@quietly
def read_npy(data: bytes) -> Grid:
    """Read an array of one or two dimensions, or one with named fields."""
    with intact("the .npy file"):
        array = _loaded(data)
        fields = array.dtype.names
        if not fields and array.dtype.kind not in "iuf":
            raise InputError(f"row 1: {quote(str(array.flat[0]))} is not a real number")
        if not fields and len(array) == 1:
            array = array.ravel()
        parts = {name: array[name] for name in fields} if fields else {"": array}
        parts = {name: part.reshape(len(array), -1) for name, part in parts.items()}
        limits.check_shape(len(array), sum(part.shape[1] for part in parts.values()))
        names = [name for name, part in parts.items() for _ in part.T]
        return _grid(names, [_npy_column(x) for part in parts.values() for x in part.T])


def _loaded(data: bytes) -> NDArray[Any]:
    """Check the header first, because `np.load` reserves whatever size it claims."""
    stream = io.BytesIO(data)
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject:
        raise InputError("the .npy file holds pickled objects; save an array of floats instead")
    if len(shape) not in (1, 2) or not size:
        raise InputError(f"the array must be a non-empty list or table, got shape {quote(shape)}")
    limits.check_bytes(size, "the array")
    if data.startswith(NPY, stream.tell() + size):
        raise InputError("the .npy file holds several arrays; save only one")
    return np.load(io.BytesIO(data), allow_pickle=False)


def _npy_column(column: NDArray[Any]) -> Cells:
    if column.dtype.kind in "iuf":
        return column.astype(float, copy=False)
    return pa.array(column.astype(str))


def read_parquet(data: bytes) -> Grid:
    """Read a Parquet file, once its footer shows that it is within the limits."""
    with intact("the Parquet file"):
        footer = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
        chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
        limits.check_shape(footer.num_rows, footer.num_columns, sum(c.num_values for c in chunks))
        limits.check_bytes(sum(c.total_uncompressed_size for c in chunks), "the unpacked file")
        # As a dictionary, a text that repeats is not unpacked each time.
        paths = [footer.schema.column(i).path for i in range(footer.num_columns)]
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths)
        table = file.read(use_threads=False)
        if not table.num_rows:
            raise InputError("the file has no rows of numbers")
        return _grid(table.column_names, [_parquet_column(column) for column in table.columns])


def _parquet_column(column: Any) -> Any:
    """Return floats for a column of numbers, and text for any other."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column.cast(pa.float64(), safe=False).to_numpy()
    if pa.types.is_decimal(column.type):  # Arrow's direct cast does not round correctly
        return column.cast(pa.string()).cast(pa.float64()).to_numpy()
    encoded = column.combine_chunks()
    try:
        encoded = encoded.dictionary_encode()
        texts = pc.utf8_slice_codeunits(encoded.dictionary.cast(pa.string()), 0, _LONGEST_TEXT)
    except pa.ArrowException:  # lists, records and bytes have no text
        return pa.repeat("…", len(column))
    size = pc.sum(pc.binary_length(texts).take(encoded.indices), min_count=0)
    limits.check_bytes(size.as_py(), "the unpacked file")
    return texts.take(encoded.indices).fill_null("")


def _grid(names: Sequence[str], columns: Sequence[Cells]) -> Grid:
    columns = [x if isinstance(x, np.ndarray) else pc.utf8_trim(x, PADDING) for x in columns]
    kinds, height = np.array([kinds_of(cells) for cells in columns]), len(columns[0])

    def line(number: int) -> list[str]:
        return [str(cells[number - 1]).removesuffix(".0") for cells in columns]

    def column(place: int, rows: slice | Rows) -> Cells:
        return columns[place][rows] if isinstance(rows, slice) else columns[place].take(rows)

    numbers, lengths = np.arange(1, height + 1, dtype=np.int32), np.broadcast_to(len(names), height)
    return Grid(kinds, numbers, lengths, line, column, names=tuple(names))
