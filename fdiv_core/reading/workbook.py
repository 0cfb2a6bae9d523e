"""From an xlsx, xls or ods workbook to the grid of one of its sheets.

python-calamine reads all three formats, but it gives an error cell, such as #DIV/0!, or a formula
with no saved value as an empty cell, and a loss would then be left out as missing.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, repeat
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from fdiv_core.common.errors import InputError
from fdiv_core.reading import archive, limits
from fdiv_core.reading.cells import grid_of_rows
from fdiv_core.reading.choices import Choice, find
from fdiv_core.reading.grid import Grid
from fdiv_core.reading.messages import Ambiguous, Note, intact, quote
from fdiv_core.reading.notation import PADDING, STORED_MARK, UNSAVED_FORMULA, is_number, narrowed

Row = list[Any]

_HEAD_ROWS = 300
_FAILED_LOOK_UP = "#N/A!"  # not a cell that someone marked as missing
_NO_SAVED_VALUE = rb"(?:</f>|<f [^<>]*/>)\s*(?:<v\s*/>|<v></v>|</c>)"
_TABLE, _OFFICE, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "style")
)


class _Sheet(NamedTuple):
    name: str
    visible: bool
    rows: Callable[[], Iterable[Row]]


def read_workbook(
    data: bytes,
    sheet: Choice,
    header: bool | None,
    progress: Callable[[float], None],
    max_bytes: int,
) -> Grid:
    """Read the chosen sheet, or else the only one that can hold the losses."""
    with intact("the workbook"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        sheets = _zipped(data, max_bytes) if data.startswith(archive.ZIP) else _xls(data)
        names = tuple(found.name for found in sheets)
        chosen = _only(sheets, max_bytes) if sheet is None else sheets[find("sheet", sheet, names)]
        cells, lengths, filled = [], [], list[Row]()
        for row in _texts(chosen, max_bytes):
            cells += row or [""]
            lengths.append(len(row) or 1)
            filled += [row] if len(filled) < 2 and any(row) else []
            if not len(lengths) % 1000:  # a cell takes about ten bytes of the file
                progress(0.9 * min(10 * len(cells) / len(data), 1))
    if not filled:
        raise InputError(f"sheet {quote(chosen.name)} is empty")
    is_list = len(filled) == 1 and not header and sum(map(is_number, filled[0])) > 1
    grid = grid_of_rows([pa.array(cells, pa.string())], np.array(lengths, np.int32), is_list)
    note = Note(f"Read sheet {quote(chosen.name)}, the only visible one with numbers.")
    notes = (note,) if sheet is None and len(names) > 1 else ()
    return replace(grid, sheets=names, sheet=chosen.name, notes=notes)


def _only(sheets: list[_Sheet], max_bytes: int) -> _Sheet:
    found = [sheet for sheet in sheets if sheet.visible]
    if len(found) > 1:
        heads = (islice(filter(any, _texts(sheet, max_bytes)), _HEAD_ROWS) for sheet in found)
        numeric = [any(is_number(cell) for row in head for cell in row) for head in heads]
        found = [sheet for sheet, wanted in zip(found, numeric, strict=True) if wanted]
    if len(found) > 1:
        cause = f"The workbook has {len(found)} sheets with numbers."
        raise Ambiguous("sheet", [sheet.name for sheet in found], cause)
    if not found:
        raise InputError("the workbook has no visible sheet with numbers")
    return found[0]


def _texts(sheet: _Sheet, max_bytes: int) -> Iterator[list[str]]:
    """Write each row's cells as text, within the limits."""
    width = characters = 0
    for number, row in enumerate(sheet.rows(), 1):
        limits.check_sheet(number, width := max(width, len(row)))
        texts = ["" if value is None else _text(value) for value in row]
        characters += len(",".join(texts)) + 1
        limits.check_bytes(characters, "the sheet's text", max_bytes)
        yield texts


def _text(value: object) -> str:
    if type(value) in (int, float):
        return str(value).removesuffix(".0").replace(".", STORED_MARK)
    return narrowed(str(value)).strip(PADDING)


def _zipped(data: bytes, max_bytes: int) -> list[_Sheet]:
    parts = archive.workbook_parts(data, max_bytes)
    if "content.xml" in parts:
        return _ods(parts["content.xml"])
    if "[Content_Types].xml" not in parts or "xl/workbook.bin" in parts:
        raise InputError("the file is an archive, but not xlsx or ods; save it as CSV")
    import openpyxl

    # openpyxl gives a cell's value or its formula, so it takes two copies to see one with no value.
    unsaved = any(re.search(_NO_SAVED_VALUE, part) for part in parts.values())
    load = partial(openpyxl.load_workbook, read_only=True, keep_links=False)
    books = [load(io.BytesIO(data), data_only=x).worksheets for x in (True, False)[: 1 + unsaved]]

    def value(cell: Any, source: Any = None) -> object:
        # A formula that gives "" has the type of a string.
        if source and source.data_type == "f" and cell.value is None and cell.data_type == "n":
            return UNSAVED_FORMULA
        return _FAILED_LOOK_UP if cell.data_type == "e" and cell.value == "#N/A" else cell.value

    def rows(*copies: Any) -> Iterator[Row]:
        limits.check_shape(copies[0].max_row or 1, copies[0].max_column or 1)
        for copy in copies:
            copy.reset_dimensions()  # some programs declare a range smaller than the data
        return ([*map(value, *row)] for row in zip(*copies, strict=True))

    return [
        _Sheet(str(copies[0].title), copies[0].sheet_state == "visible", partial(rows, *copies))
        for copies in zip(*books, strict=True)
    ]


def _xls(data: bytes) -> list[_Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, logfile=io.StringIO(), ragged_rows=True, on_demand=True
    )

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value].replace("#N/A", _FAILED_LOOK_UP)
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(place: int) -> Iterator[Row]:
        sheet = book.sheet_by_index(place)
        book.unload_sheet(place)
        return ([*map(value, row)] for row in sheet.get_rows())

    hidden = book._sheet_visibility  # the public `visibility` is known only once a sheet is loaded
    return [_Sheet(x, not hidden[i], partial(rows, i)) for i, x in enumerate(book.sheet_names())]


def _ods(content: bytes) -> list[_Sheet]:
    sheets, hidden, rows = [], set(), []
    for _, node in ElementTree.iterparse(io.BytesIO(content)):
        if node.tag == f"{_STYLE}style" and node.find(f"*[@{_TABLE}display='false']") is not None:
            hidden.add(node.get(f"{_STYLE}name"))
        elif node.tag == f"{_TABLE}table-row":
            cells = [(_ods_value(cell), _repeats(cell, "columns")) for cell in node]
            while cells and cells[-1][0] is None:  # empty cells pad a sheet to its full size
                cells.pop()
            rows.append((cells, _repeats(node, "rows")))
            node.clear()
        elif node.tag == f"{_TABLE}table":
            while rows and not rows[-1][0]:
                rows.pop()
            visible = node.get(f"{_TABLE}style-name") not in hidden
            sheets.append(_Sheet(node.get(f"{_TABLE}name", ""), visible, partial(_ods_rows, rows)))
            rows = []
    return sheets


def _repeats(node: ElementTree.Element, what: str) -> int:
    return max(int(node.get(f"{_TABLE}number-{what}-repeated", 1)), 0)


def _ods_value(cell: ElementTree.Element) -> object:
    text = " ".join("".join(part.itertext()) for part in cell if part.tag.endswith("}p"))
    if "error" in cell.attrib.values():
        return text if text[-1:] in ("!", "?") else _FAILED_LOOK_UP
    if (number := cell.get(f"{_OFFICE}value")) is not None:
        return float(number)
    if cell.get(f"{_TABLE}formula") and not len(cell) and not cell.get(f"{_OFFICE}value-type"):
        return UNSAVED_FORMULA
    return cell.get(f"{_OFFICE}date-value") or text or cell.get(f"{_OFFICE}string-value")


def _ods_rows(rows: list[tuple[list[tuple[object, int]], int]]) -> Iterator[Row]:
    width = max((sum(count for _, count in cells) for cells, _ in rows), default=0)
    limits.check_sheet(sum(times for _, times in rows), width)
    for cells, times in rows:
        yield from repeat([value for value, count in cells for _ in range(count)], times)
