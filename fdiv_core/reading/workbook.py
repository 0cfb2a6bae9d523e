"""From a workbook to the grid of one of its sheets."""

import math
import warnings
from array import array
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.choices import Choice, find
from fdiv_core.reading.grid import NUMBER, Grid, grid_of
from fdiv_core.reading.messages import Ambiguous, intact, quote
from fdiv_core.reading.notation import PADDING, narrowed
from fdiv_core.reading.shapes import kinds_of
from fdiv_core.reading.sheets import Row, Sheet, check_sheet, sheets_of

_HEAD_ROWS = 300


def read_workbook(
    data: bytes, sheet: Choice, header: bool | None, progress: Callable[[float], None]
) -> tuple[Grid, tuple[str, ...], str]:
    """Return the grid of the chosen sheet, the names of all sheets, and the name of that one."""
    with intact("the workbook"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        sheets = sheets_of(data)
        names = tuple(found.name for found in sheets)
        chosen = _only(sheets) if sheet is None else sheets[find("sheet", sheet, names)]
        # A cell takes about ten bytes of the file.
        grid = _grid(chosen.rows(), lambda cells: progress(0.9 * min(10 * cells / len(data), 1)))
    filled = np.flatnonzero(grid.held())
    if not filled.size:
        raise InputError(f"sheet {quote(chosen.name)} is empty")
    if filled.size == 1 and not header and np.count_nonzero(grid.kinds & NUMBER) > 1:
        cells = np.flatnonzero(grid.kinds)
        text, stored = grid.text.take(cells), np.asarray(grid.stored)[cells]
        grid = grid_of(np.ones_like(cells), grid.kinds[cells], text, stored=stored)
        grid = replace(grid, names=(), line=int(filled[0]) + 1)
    return grid, names, chosen.name


def _only(sheets: list[Sheet]) -> Sheet:
    """Return the one sheet that can hold the losses."""
    found = [sheet for sheet in sheets if sheet.visible]
    if len(found) > 1:
        found = [x for x in found if (_grid(x.rows(), filled=_HEAD_ROWS).kinds & NUMBER).any()]
    if len(found) > 1:
        cause = f"The workbook has {len(found)} sheets with numbers."
        raise Ambiguous("sheet", [sheet.name for sheet in found], cause)
    if not found:
        raise InputError("the workbook has no visible sheet with numbers")
    return found[0]


def _grid(
    rows: Iterable[Row],
    report: Callable[[int], None] = lambda cells: None,
    filled: float = math.inf,
) -> Grid:
    """Read rows until so many are `filled`. Only the cells that hold something take time."""
    lengths, places, numbers = array("i"), array("i"), array("d")
    texts, size, width, characters = [""], 0, 0, 0
    for row in rows:
        check_sheet(len(lengths) + 1, width := max(width, len(row)))
        cells = [(place, value) for place, value in enumerate(row) if value is not None]
        for place, value in cells:
            is_number = type(value) in (int, float)
            places.append(size + place)
            numbers.append(float(str(value)) if is_number else math.nan)
            texts.append("" if is_number else narrowed(str(value)).strip(PADDING))
            characters += len(texts[-1])
        limits.check_bytes(characters, "the sheet's text")
        lengths.append(cells[-1][0] + 1 if cells else 1)
        size += lengths[-1]
        if not len(lengths) % 1000:
            report(size)
        if (filled := filled - bool(cells)) <= 0:
            break
    sources = np.zeros(size, np.int32)
    sources[np.asarray(places)] = np.arange(1, len(texts))
    text, stored = pa.array(texts, pa.string()), np.append(math.nan, numbers)
    kinds = np.where(np.isnan(stored), kinds_of(text), np.uint8(NUMBER))
    return grid_of(np.asarray(lengths), kinds[sources], text.take(sources), stored=stored[sources])
