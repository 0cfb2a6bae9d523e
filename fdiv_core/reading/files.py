"""From a path or bytes to a table, whatever the format."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.reading import limits
from fdiv_core.reading.columns import folded
from fdiv_core.reading.messages import Ambiguous, ReadingWarning, quote
from fdiv_core.reading.table import Choice, Reading, Table

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    b"\x1f\x8b": "compressed with gzip",
    b"BZh91AY": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
}


def read_losses(
    path: str | os.PathLike[str],
    column: str | int | None = None,
    weights: str | int | None = None,
    *,
    negate: bool = False,
    decimal: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
) -> Loss:
    """The losses in a CSV, TSV, text, xlsx or npy file.

    `column`, `weights` and `sheet` are names, or positions from 1. `negate` turns gains into
    losses. `decimal` ("." or ",") and `header` settle a file that can be read in two ways, which
    otherwise raises `InputError`. Whatever is left out is reported with a warning.
    """
    reading = read_file(
        path, column, weights, negate=negate, decimal=decimal, sheet=sheet, header=header
    )
    for note in reading.notes:
        warnings.warn(note, ReadingWarning, stacklevel=2)
    return reading.loss


def read_file(
    path: str | os.PathLike[str],
    column: Choice = None,
    weights: Choice = None,
    *,
    negate: bool = False,
    decimal: str | None = None,
    sheet: Choice = None,
    header: bool | None = None,
) -> Reading:
    """`read_losses`, with the whole `Reading` and no warnings."""
    opened = partial(open_table, _contents(path), decimal=decimal, sheet=sheet, header=header)
    names = {folded(name) for name in (column, weights) if isinstance(name, str) and header is None}
    try:
        table = opened()
    except Ambiguous as doubt:
        if named := _with_header(opened, names):
            table = named
        elif doubt.setting == "decimal" and (weights is not None or column in (2, "2")):
            table = opened(decimal=".")  # there are two columns, so the comma parts them
        else:
            raise
    if not any(found.name for found in table.columns):
        table = _with_header(opened, names - _positions(table)) or table
    return table.select(column, weights, negate)


def _positions(table: Table) -> set[str]:
    """Digits that can be a position are one, lest a row of data be taken for the header."""
    return {str(place + 1) for place in range(table.columns[-1].position)}


def _with_header(opened: Callable[..., Table], names: set[str]) -> Table | None:
    """The table with its doubtful row as the header, if that gives a column one of `names`."""
    if names:
        with suppress(InputError):
            table = opened(header=True)
            if (names - _positions(table)) & {folded(c.name) for c in table.columns if c.name}:
                note = f"Took row {table.first_row - 1} for the header, as it names the column."
                return replace(table, notes=(*table.notes, note))
    return None


def _contents(path: str | os.PathLike[str]) -> bytes:
    try:
        file = Path(path).expanduser()
    except (TypeError, RuntimeError):
        raise InputError(f"path must be the name of a file, got {quote(path)}") from None
    try:
        if file.is_dir():
            raise InputError(f"{quote(str(path))} is a directory, not a file")
        size = file.stat().st_size
        limits.check_bytes(size)
        with file.open("rb") as stream:
            return stream.read(size or limits.MAX_BYTES + 1)  # a pipe has no size
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a valid name"
        raise InputError(f"cannot read {quote(str(path))}: {reason}") from None


def open_table(
    data: bytes,
    *,
    name: str = "",
    sheet: Choice = None,
    decimal: str | None = None,
    header: bool | None = None,
    progress: Callable[[float], None] | None = None,
) -> Table:
    """Parse a file's contents, in memory. `progress` is told the share done, up to 1."""
    if not isinstance(decimal, str | None) or decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', got {quote(decimal)}")
    if not isinstance(header, bool | None):
        raise InputError(f"header must be True, False or None, got {quote(header)}")
    limits.check_bytes(len(data))
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"the file is {kind}; save it as plain CSV or xlsx")
    report = progress or (lambda share: None)

    # Each reader is imported on first use, as Arrow and openpyxl are slow to load.
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        from fdiv_core.reading.workbook import read_workbook

        table = read_workbook(data, sheet, decimal, header, report)
    elif sheet is not None:
        raise InputError(f"sheet {quote(sheet)} was asked for, but the file is not a workbook")
    elif data.startswith(b"\x93NUMPY"):
        from fdiv_core.reading.npy import read_npy

        table = read_npy(data)
    else:
        from fdiv_core.reading.text import read_text

        table = read_text(data, decimal, header, report)
    report(1.0)
    return replace(table, name=name)
