"""Parquet files."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.arrays import grid_of_columns
from fdiv_core.reading.grid import Cells, Grid
from fdiv_core.reading.messages import intact

_LONGEST_TEXT = 100


def read_parquet(data: bytes, max_bytes: int) -> Grid:
    """Read a Parquet file, once its footer shows that it is within the limits."""
    with intact("the Parquet file"):
        footer = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
        chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
        cells = sum(chunk.num_values for chunk in chunks)
        limits.check_shape(footer.num_rows, footer.num_columns, cells)
        # A value that repeats takes no room here, and at least two bytes in a text file.
        size = max(2 * cells, sum(chunk.total_uncompressed_size for chunk in chunks))
        limits.check_bytes(size, "the unpacked file", max_bytes)
        # As a dictionary, a text that repeats is not unpacked each time.
        paths = [footer.schema.column(i).path for i in range(footer.num_columns)]
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths)
        table = file.read(use_threads=False)
        if not table.num_rows:
            raise InputError("the file has no rows of numbers")
        texts = [_cells(column) for column in table.columns]
        size = sum(_text_bytes(x) for x in texts if isinstance(x, pa.DictionaryArray))
        limits.check_bytes(size, "the unpacked file", max_bytes)
        columns = [
            x.cast(pa.string()).fill_null("") if isinstance(x, pa.Array) else x for x in texts
        ]
        return grid_of_columns(table.column_names, columns)


def _cells(column: Any) -> Cells:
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
    return pa.DictionaryArray.from_arrays(encoded.indices, texts)


def _text_bytes(column: Any) -> int:
    return pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
