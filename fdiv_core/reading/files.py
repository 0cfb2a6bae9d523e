"""From a path or bytes to a table, whatever the format."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.reading import archive, limits
from fdiv_core.reading.arrays import read_npy
from fdiv_core.reading.choices import Choice, Marks
from fdiv_core.reading.grid import Grid
from fdiv_core.reading.messages import Ambiguous, Note, ReadingWarning, quote
from fdiv_core.reading.table import Reading, Table


def read_losses(
    path: str | os.PathLike[str],
    column: Choice = None,
    weights: Choice = None,
    *,
    negate: bool = False,
    decimal: str | None = None,
    sheet: Choice = None,
    header: bool | None = None,
    missing: Marks = None,
    rows: tuple[int, int] | None = None,
    complete: bool = False,
    max_bytes: int = limits.MAX_BYTES,
) -> Loss:
    """Read the losses in a text, xlsx, xls, ods, Parquet or npy file, or in a .gz or .zip of one.

    `column`, `weights` and `sheet` are names, or positions from 1. `negate` turns gains into
    losses. `missing` is a number or a text that marks a missing value, or several. `rows` is the
    first and the last row to read, numbered as in a spreadsheet. `decimal` ("." or ",") and
    `header` settle a file that can be read in two ways, which otherwise raises `InputError`.
    With `complete`, as for a list of predictors, no row is a summary and none may lack its value.
    `max_bytes` lowers the limit on the file and on what it unpacks to.
    Whatever is left out is reported with a warning.
    """
    opening: dict[str, Any] = {"decimal": decimal, "sheet": sheet, "header": header}
    opening |= {"complete": complete, "max_bytes": max_bytes}
    reading = read_file(path, column, weights, negate=negate, missing=missing, rows=rows, **opening)
    for note in reading.notes:
        warnings.warn(note.text, ReadingWarning, stacklevel=2)
    return reading.loss


def read_file(
    path: str | os.PathLike[str], column: Choice = None, weights: Choice = None, **choices: Any
) -> Reading:
    """Do as `read_losses`, but return the whole `Reading` and raise no warnings."""
    decimal, sheet, header = (choices.pop(x, None) for x in ("decimal", "sheet", "header"))
    opened = partial(open_table, _contents(path), decimal=decimal, sheet=sheet, header=header)
    opened = partial(opened, max_bytes=choices.pop("max_bytes", limits.MAX_BYTES))
    names = [x for x in (column, weights) if isinstance(x, str) and header is None]
    try:
        table = opened()
        unknown = [x for x in names if not table.has_name(x) and not table.has_position(x)]
        named = _with_header(opened, unknown)
    except Ambiguous as doubt:
        if not (named := _with_header(opened, names)):
            # A second column shows that commas part the columns, unless a space does: "a 1,5".
            if doubt.setting != "decimal" or (weights is None and column not in (2, "2")):
                raise
            table = opened(decimal=".")
            if not all(found.numeric for found in table.columns):
                raise
    del opened  # it holds the file's bytes
    if not named:
        return table.select(column, weights, **choices)
    reading = named.select(column, weights, **choices)
    note = Note("Took the table's first row for its header, as it names the column.")
    return replace(reading, notes=(note, *reading.notes))


def _with_header(opened: Callable[..., Table], names: list[str]) -> Table | None:
    """Return the table with its first row as the header, if that row has one of the names."""
    if names:
        with suppress(InputError):
            table = opened(header=True)
            if any(table.has_name(x) and not table.has_position(x) for x in names):
                return table
    return None


def _contents(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as stream:
            return stream.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {quote(str(path))}: {error.strerror}") from None
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"path must be the name of a file, got {quote(path)}") from None


def open_table(
    data: bytes,
    *,
    name: str = "",
    sheet: Choice = None,
    decimal: str | None = None,
    header: bool | None = None,
    progress: Callable[[float], None] | None = None,
    max_bytes: int = limits.MAX_BYTES,
) -> Table:
    """Split a file's contents into cells, in memory. `progress` is told the share done, up to 1."""
    if not isinstance(decimal, str | None) or decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', got {quote(decimal)}")
    if not isinstance(header, bool | None):
        raise InputError(f"header must be True, False or None, got {quote(header)}")
    if not isinstance(max_bytes, Integral) or max_bytes < 1:
        raise InputError(f"max_bytes must be a positive integer, got {quote(max_bytes)}")
    max_bytes = min(int(max_bytes), limits.MAX_BYTES)
    limits.check_bytes(len(data), "the file", max_bytes)
    report = progress or (lambda share: None)
    grid = _grid(archive.unpacked(data, max_bytes), sheet, decimal, header, report, max_bytes)
    table = Table(grid, name, decimal, header)
    report(1.0)
    return table


def _grid(
    data: bytes,
    sheet: Choice,
    decimal: str | None,
    header: bool | None,
    progress: Callable[[float], None],
    max_bytes: int,
) -> Grid:
    """Tell the format by its first bytes. A reader's libraries load slowly, so only when used."""
    if data.startswith((*archive.ZIP, b"\xd0\xcf\x11\xe0")):
        from fdiv_core.reading.workbook import read_workbook

        return read_workbook(data, sheet, header, progress, max_bytes)
    if sheet is not None:
        raise InputError(f"sheet {quote(sheet)} was asked for, but the file is not a workbook")
    if data.startswith(b"\x93NUMPY"):
        return read_npy(data)
    if data.startswith(b"PAR1\x15"):
        from fdiv_core.reading.parquet import read_parquet

        return read_parquet(data, max_bytes)
    from fdiv_core.reading.text import read_text

    return read_text(data, decimal, header, progress)
