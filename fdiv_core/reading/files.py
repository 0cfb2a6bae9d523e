"""From a path or bytes to a table, whatever the format."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.reading import archive, limits
from fdiv_core.reading.choices import Choice, Marks
from fdiv_core.reading.layout import Outline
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
) -> Loss:
    """Read the losses in a text, xlsx, xls, ods, Parquet or npy file, or in a .gz or .zip of one.

    `column`, `weights` and `sheet` are names, or positions from 1. `negate` turns gains into
    losses. `missing` is a number or a text that marks a missing value, or several. `rows` is the
    first and the last row to read, numbered as in a spreadsheet. `decimal` ("." or ",") and
    `header` settle a file that can be read in two ways, which otherwise raises `InputError`.
    Whatever is left out is reported with a warning.
    """
    opening: dict[str, Any] = {"decimal": decimal, "sheet": sheet, "header": header}
    reading = read_file(path, column, weights, negate=negate, missing=missing, rows=rows, **opening)
    for note in reading.notes:
        warnings.warn(note.text, ReadingWarning, stacklevel=2)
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
    missing: Marks = None,
    rows: tuple[int, int] | None = None,
) -> Reading:
    """Do as `read_losses`, but return the whole `Reading` and raise no warnings."""
    opened = partial(open_table, _contents(path), decimal=decimal, sheet=sheet, header=header)
    names = [name for name in (column, weights) if isinstance(name, str) and header is None]
    try:
        table = opened()
    except Ambiguous as doubt:
        if named := _with_header(opened, names):
            table = named
        elif doubt.setting == "decimal" and (weights is not None or column in (2, "2")):
            table = opened(decimal=".")  # there are two columns, so the comma parts them
            if not all(found.numeric for found in table.columns):  # or a space does, in "a 1,5"
                raise
        else:
            raise
    else:
        table = _with_header(opened, [x for x in names if _is_new_name(x, table, False)]) or table
    del opened  # it holds the file's bytes
    return table.select(column, weights, negate, missing, rows)


def _is_new_name(name: str, table: Table, known: bool) -> bool:
    """Digits that can be a position are one, lest a row of data be taken for the header."""
    positions = map(str, range(1, table.columns[-1].position + 1))
    return name.strip() not in positions and table.has_name(name) == known


def _with_header(opened: Callable[..., Table], names: list[str]) -> Table | None:
    """Return the table with its doubtful row as the header, if that gives a column a name."""
    if names:
        with suppress(InputError):
            table = opened(header=True)
            if any(_is_new_name(name, table, True) for name in names):
                note = Note("Took the table's first row for its header, as it names the column.")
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
    """Split a file's contents into cells, in memory. `progress` is told the share done, up to 1."""
    if not isinstance(decimal, str | None) or decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', got {quote(decimal)}")
    if not isinstance(header, bool | None):
        raise InputError(f"header must be True, False or None, got {quote(header)}")
    limits.check_bytes(len(data))
    # The readers are imported on first use, as their libraries are slow to load.
    from fdiv_core.reading import arrays, text, workbook

    data, report = archive.unpacked(data), progress or (lambda share: None)
    sheets: tuple[str, ...] = ()
    chosen, notes = None, []
    if data.startswith((*archive.ZIP, b"\xd0\xcf\x11\xe0")):
        grid, sheets, chosen = workbook.read_workbook(data, sheet, header, report)
        if sheet is None and len(sheets) > 1:
            notes.append(Note(f"Read sheet {quote(chosen)}, the only visible one with numbers."))
    elif sheet is not None:
        raise InputError(f"sheet {quote(sheet)} was asked for, but the file is not a workbook")
    elif data.startswith(b"\x93NUMPY"):
        grid = arrays.read_npy(data)
    elif data.startswith(b"PAR1\x15"):
        grid = arrays.read_parquet(data)
    else:
        grid = text.read_text(data, decimal, header, report)
    outline = Outline(grid, header)
    main = outline.table_of(outline.longest(1)[0][0])
    report(1.0)
    return Table(outline, main, decimal, name, sheets, chosen, tuple(notes))
