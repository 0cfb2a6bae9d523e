"""From a path or bytes to a table, whatever the format."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.reading import archive, limits
from fdiv_core.reading.arrays import read_npy
from fdiv_core.reading.choices import OPENING, Choice, Marks, Opening, places_named
from fdiv_core.reading.grid import Grid
from fdiv_core.reading.messages import Ambiguous, ReadingWarning, quote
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
    multiline: bool | None = None,
    missing: Marks = None,
    keep: Marks = None,
    rows: tuple[int, int] | None = None,
    complete: bool = False,
    max_bytes: int = limits.MAX_BYTES,
) -> Loss:
    """Read the losses in a text, xlsx, xls, ods, Parquet or npy file, or in a .gz or .zip of one.

    `column`, `weights` and `sheet` are names, or positions from 1. `negate` turns gains into
    losses. `missing` has the numbers or texts that mark a missing value, and `keep` those that
    only look like marks. `rows` is the first and the last row to read, numbered as in a
    spreadsheet. With `complete`, no row is a summary and none may lack its value. `max_bytes`
    lowers the limit on the file and on what it unpacks to.

    A file that can be read in two ways raises `InputError`, which names what settles it: one of
    those, or `decimal`, `header` or `multiline`. Whatever is left out is reported with a warning.
    """
    reading = read_file(**locals())
    for note in reading.notes:
        warnings.warn(str(note), ReadingWarning, stacklevel=2)
    return reading.loss


def read_file(
    path: str | os.PathLike[str], column: Choice = None, weights: Choice = None, **choices: Any
) -> Reading:
    """Do as `read_losses`, but return the whole `Reading` and raise no warnings."""
    opening = {name: choices.pop(name) for name in OPENING & choices.keys()}
    table = _open_for(column, weights, partial(open_table, _contents(path), **opening))
    return table.select(column, weights, **choices)


def _open_for(column: Choice, weights: Choice, opened: partial[Table]) -> Table:
    """Open a table. The columns that are asked for may settle its header or its commas."""
    is_open = opened.keywords.get("header") is None
    names = [x for x in (column, weights) if isinstance(x, str) and is_open]
    try:
        table = opened()
    except Ambiguous as doubt:
        if named := _with_header(opened, names):
            return named
        # A second column shows that commas part the columns, unless a space does: "a 1,5".
        if doubt.answers[0].setting != "decimal" or (weights is None and column not in (2, "2")):
            raise
        table = opened(decimal=".")
        if not all(found.numeric for found in table.main.columns):
            raise
    unknown = [x for x in names if not _has_name(table, x) and not _is_position(table, x)]
    return _with_header(opened, unknown) or table


def _with_header(opened: partial[Table], names: list[str]) -> Table | None:
    """Return the table with its first row as the header, if that row has one of the names."""
    with suppress(InputError):
        for table in [opened(header=True)] if names else ():
            if any(_has_name(table, x) and not _is_position(table, x) for x in names):
                return table
    return None


def _has_name(table: Table, name: str) -> bool:
    return bool(places_named(name, *table.main.header.names))


def _is_position(table: Table, name: str) -> bool:
    return name.strip() in map(str, range(1, table.main.width + 1))


def _contents(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as stream:
            return stream.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {quote(str(path))}: {error.strerror}") from None
    except (TypeError, ValueError, RuntimeError):
        raise InputError(f"path must be the name of a file, got {quote(path)}") from None


def open_table(
    data: bytes, progress: Callable[[float], None] | None = None, **choices: Any
) -> Table:
    """Split a file's contents into cells, in memory. `progress` is told the share done, up to 1."""
    opening, report = Opening(**choices), progress or (lambda share: None)
    table = Table(_grid(archive.unpacked(data, opening.max_bytes), opening, report), opening)
    report(1.0)
    return table


def _grid(data: bytes, opening: Opening, progress: Callable[[float], None]) -> Grid:
    """Tell the format by its first bytes. A reader's libraries load slowly, so only when used."""
    if data.startswith((*archive.ZIP, b"\xd0\xcf\x11\xe0")):
        from fdiv_core.reading.workbook import read_workbook

        return read_workbook(data, opening, progress)
    if opening.sheet is not None:
        raise InputError(
            f"sheet {quote(opening.sheet)} was asked for, but the file is not a workbook"
        )
    if data.startswith(b"\x93NUMPY"):
        return read_npy(data)
    if data.startswith(b"PAR1\x15"):
        from fdiv_core.reading.parquet import read_parquet

        return read_parquet(data, opening.max_bytes)
    from fdiv_core.reading.text import read_text

    return read_text(data, opening, progress)
