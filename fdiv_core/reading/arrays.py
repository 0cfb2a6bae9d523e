"""Files of typed columns: NumPy's .npy, and Parquet."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from numpy.lib import format as npy_format

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.grid import MISSING, NUMBER, Grid, Strings, grid_of
from fdiv_core.reading.messages import intact, quote
from fdiv_core.reading.notation import PADDING
from fdiv_core.reading.shapes import kinds_of

_LONGEST_TEXT = 100


@quietly
def read_npy(data: bytes) -> Grid:
    """Read an array. Its header is checked first, because `np.load` allocates what it claims."""
    stream = io.BytesIO(data)
    with intact("the .npy file"):
        if npy_format.read_magic(stream) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(stream)
        if dtype.hasobject:
            raise InputError("the .npy file holds pickled objects; save an array of floats instead")
        size = math.prod(shape)
        if len(shape) not in (1, 2) or not size * dtype.itemsize:
            raise InputError(
                f"the array must be a non-empty list or table, got shape {quote(shape)}"
            )
        limits.check_shape(*((size, 1) if shape[0] in (1, size) else shape))
        if data.startswith(npy_format.MAGIC_PREFIX, end := stream.tell() + size * dtype.itemsize):
            raise InputError("the .npy file holds several arrays; save only one")
        if end > len(data):
            raise EOFError
        array = np.load(io.BytesIO(data), allow_pickle=False)
        if not dtype.names and dtype.kind not in "iuf":
            raise InputError(f"row 1: {quote(str(array.flat[0]))} is not a real number")
        one_row = array.shape[0] == 1 and array.ndim == 2 and not dtype.names
        parts = [(name, array[name]) for name in dtype.names or ()] or [
            ("", array.T if one_row else array)
        ]
        parts = [(name, part.reshape(len(part), -1)) for name, part in parts]
        limits.check_shape(len(parts[0][1]), sum(part.shape[1] for _, part in parts))
        names, cells = zip(*((name, x) for name, part in parts for x in part.T), strict=True)
        columns = [
            x if x.dtype.kind in "iuf" else pa.array(x.astype(str), pa.string()) for x in cells
        ]
        return _grid(names, columns, line=int(one_row))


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
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read(
            use_threads=False
        )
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
    limits.check_bytes(
        pc.sum(pc.binary_length(texts).take(encoded.indices)).as_py() or 0, "the unpacked file"
    )
    return texts.take(encoded.indices).fill_null("")


def _grid(names: Sequence[str], columns: Sequence[Any], line: int = 0) -> Grid:
    height, width = len(columns[0]), len(columns)
    stored, kinds = np.full((height, width), np.nan), np.empty((height, width), np.uint16)
    texts: list[Strings] = []
    sources = np.zeros((height, width), np.int32)
    for place, column in enumerate(columns):
        if isinstance(column, np.ndarray):
            stored[:, place] = column
            kinds[:, place] = np.where(np.isnan(column), np.uint8(MISSING), np.uint8(NUMBER))
        else:
            sources[:, place] = 1 + len(texts) * height + np.arange(height)
            texts.append(pc.utf8_trim(column, PADDING))
            kinds[:, place] = kinds_of(texts[-1])
    text = pa.concat_arrays([pa.array([""]), *texts]).take(sources.ravel()) if texts else None
    lengths = np.broadcast_to(width, height)
    return grid_of(
        lengths, kinds.ravel(), text, stored=stored.ravel(), names=tuple(names), line=line
    )
