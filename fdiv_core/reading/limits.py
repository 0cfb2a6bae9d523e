"""How large a file may be."""

from fdiv_core.common.errors import InputError

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES / 1e6:g} MB")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the table spans more than the limit of {limit:,} {what}")
