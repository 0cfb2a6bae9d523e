"""How large a file may be."""

from fdiv_core.common.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000


def check_bytes(size: int, what: str, max_bytes: int = MAX_BYTES) -> None:
    """Refuse a file, or what it unpacks to, that has too many bytes."""
    if size > max_bytes:
        raise InputError(f"{what} is larger than the limit of {max_bytes / 1e6:g} MB")


def check_shape(rows: int, columns: int, cells: int | None = None) -> None:
    """Refuse a table that is too large. Without `cells`, every row counts as full."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns if cells is None else cells, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the table spans more than the limit of {limit:,} {what}")


def check_sheet(rows: int, columns: int) -> None:
    """Refuse a sheet beyond these limits, or beyond those of spreadsheets."""
    if rows > 1 << 20:
        raise InputError(f"the sheet spans more than the limit of {1 << 20:,} rows")
    check_shape(rows, columns)
