"""The sheets of xlsx, xls and ods workbooks, as rows of numbers and texts.

python-calamine reads all three formats, but it gives an error cell, such as #DIV/0!, or a formula
with no saved value as an empty cell, and a loss would then be left out as missing.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from fdiv_core.common.errors import InputError
from fdiv_core.reading import archive, limits
from fdiv_core.reading.notation import UNSAVED_FORMULA

Row = list[object]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_FAILED_LOOK_UP = "#N/A!"  # not a cell that someone marked as missing


@dataclass(frozen=True)
class Sheet:
    """A sheet, whose rows are read when they are asked for."""

    name: str
    visible: bool
    rows: Callable[[], Iterator[Row]]


def sheets_of(data: bytes) -> list[Sheet]:
    """List the sheets of a workbook in any of the three formats."""
    if not data.startswith(archive.ZIP):
        return _xls(data)
    parts = archive.opened(data)
    unsaved = archive.check_workbook(parts, len(data))
    if "content.xml" in parts.namelist():
        return _ods(parts)
    if "[Content_Types].xml" not in parts.namelist() or "xl/workbook.bin" in parts.namelist():
        raise InputError("the file is an archive, but not xlsx or ods; save it as CSV")
    import openpyxl

    load = partial(openpyxl.load_workbook, read_only=True, keep_links=False)
    values = load(io.BytesIO(data), data_only=True).worksheets
    formulas = load(io.BytesIO(data)).worksheets if unsaved else [None] * len(values)
    return [
        Sheet(str(sheet.title), sheet.sheet_state == "visible", partial(_xlsx_rows, sheet, written))
        for sheet, written in zip(values, formulas, strict=True)
    ]


def _xlsx_rows(sheet: Any, formulas: Any) -> Iterator[Row]:
    limits.check_shape(sheet.max_row or 1, sheet.max_column or 1)
    for version in filter(None, (sheet, formulas)):
        version.reset_dimensions()  # some programs declare a range smaller than the data
    for cells, sources in zip(
        sheet.iter_rows(), formulas.iter_rows() if formulas else repeat(()), strict=False
    ):
        row = [
            _FAILED_LOOK_UP if c.value == "#N/A" and c.data_type == "e" else c.value for c in cells
        ]
        for place, source in enumerate(sources):
            # A formula that gives "" has the type of a string.
            if source.data_type == "f" and row[place] is None and cells[place].data_type == "n":
                row[place] = UNSAVED_FORMULA
        yield row


def _xls(data: bytes) -> list[Sheet]:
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
        return ([value(cell) for cell in row] for row in sheet.get_rows())

    # The public `visibility` is known only once a sheet is loaded.
    hidden = book._sheet_visibility
    return [
        Sheet(name, not hidden[i], partial(rows, i)) for i, name in enumerate(book.sheet_names())
    ]


def _ods(parts: ZipFile) -> list[Sheet]:
    tables: list[tuple[str, bool, list[tuple[int, list[tuple[int, object]]]]]] = []
    hidden, rows = set(), []
    for _, node in ElementTree.iterparse(parts.open("content.xml")):
        if node.tag == f"{_STYLE}style" and node.find(f"*[@{_TABLE}display='false']") is not None:
            hidden.add(node.get(f"{_STYLE}name"))
        elif node.tag == f"{_TABLE}table-row":
            cells = [
                (int(c.get(f"{_TABLE}number-columns-repeated", 1)), _ods_value(c)) for c in node
            ]
            rows.append((int(node.get(f"{_TABLE}number-rows-repeated", 1)), cells))
            node.clear()
        elif node.tag == f"{_TABLE}table":
            visible = node.get(f"{_TABLE}style-name") not in hidden
            tables.append((node.get(f"{_TABLE}name", ""), visible, rows))
            rows = []
    return [Sheet(name, visible, partial(_ods_rows, rows)) for name, visible, rows in tables]


def _ods_value(cell: ElementTree.Element) -> object:
    text = " ".join("".join(part.itertext()) for part in cell if part.tag.endswith("}p"))
    if "error" in cell.attrib.values():
        return text if text[-1:] in ("!", "?") else _FAILED_LOOK_UP
    if (number := cell.get(f"{_OFFICE}value")) is not None:
        return float(number)
    if cell.get(f"{_TABLE}formula") and not len(cell) and not cell.get(f"{_OFFICE}value-type"):
        return UNSAVED_FORMULA
    return cell.get(f"{_OFFICE}date-value") or text or cell.get(f"{_OFFICE}string-value")


def _ods_rows(rows: list[tuple[int, list[tuple[int, object]]]]) -> Iterator[Row]:
    """Expand the repeats, but not the empty ones that pad a sheet to its full size."""
    for _, cells in rows:
        while cells and cells[-1][1] is None:
            cells.pop()
    while rows and not rows[-1][1]:
        rows.pop()
    widths = [sum(max(count, 0) for count, _ in cells) for _, cells in rows]
    check_sheet(sum(max(count, 0) for count, _ in rows), max(widths, default=0))
    for times, cells in rows:
        yield from repeat([value for count, value in cells for _ in range(count)], times)


def check_sheet(rows: int, columns: int) -> None:
    """Refuse a sheet beyond the reader's limits, or beyond those of spreadsheets."""
    if rows > 1 << 20:
        raise InputError(f"the sheet spans more than the limit of {1 << 20:,} rows")
    limits.check_shape(rows, columns)
