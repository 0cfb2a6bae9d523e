"""From an xlsx, xls or ods workbook to the grid of one of its sheets.

python-calamine reads all three formats, but it gives an error cell, such as #DIV/0!, or a formula
with no saved value as an empty cell, and a loss would then be left out as missing.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice, repeat
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from fdiv_core.common.errors import InputError
from fdiv_core.reading import archive, limits
from fdiv_core.reading.cells import grid_of_rows
from fdiv_core.reading.choices import Opening, find
from fdiv_core.reading.grid import Grid
from fdiv_core.reading.messages import Ambiguous, Answer, Note, in_rows, intact, quote
from fdiv_core.reading.notation import (
    CURRENCY,
    PADDING,
    STORED_MARK,
    UNSAVED_FORMULA,
    is_number,
    narrowed,
)

Row = list[Any]

_HEAD_ROWS = 300
# A formula, and then no value. Tags may have a prefix, as in <x:f>.
_NO_VALUE = rb"f(?:(?<=[/:]f)|(?<=[<:]f) [^<>]*/)>\s*(?:</|<(?:\w+:)?v(?:\s*/>|></|>%b))"
_HIDDEN_ROW = rb"""[<:]row (?=[^>]*hidden=["'](?:1|true))(?:[^>]* )?r=["'](\d+)"""
_TABLE, _OFFICE, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "style")
)


class _Sheet(NamedTuple):
    name: str
    visible: bool
    rows: Callable[[], Iterable[tuple[Row, bool]]]  # the cells of each, and whether it is hidden


def read_workbook(data: bytes, opening: Opening, progress: Callable[[float], None]) -> Grid:
    """Read the chosen sheet, or else the only one that can hold the losses."""
    sheet, max_bytes = opening.sheet, opening.max_bytes
    with intact("the workbook"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        sheets = _zipped(data, max_bytes) if data.startswith(archive.ZIP) else _xls(data)
        names = tuple(found.name for found in sheets)
        chosen = _only(sheets, max_bytes) if sheet is None else sheets[find("sheet", sheet, names)]
        cells, lengths, filled, hidden = [], [], list[Row](), list[int]()
        for row, is_hidden in _texts(chosen, max_bytes):
            cells += row or [""]
            lengths.append(len(row) or 1)
            filled += [row] if len(filled) < 2 and any(row) else []
            hidden += [len(lengths)] if is_hidden and any(row) else []
            if not len(lengths) % 1000:  # a cell takes about ten bytes of the file
                progress(0.9 * min(10 * len(cells) / len(data), 1))
    if not filled:
        raise InputError(f"sheet {quote(chosen.name)} is empty")
    is_list = len(filled) == 1 and not opening.header and sum(map(is_number, filled[0])) > 1
    grid = grid_of_rows([pa.array(cells, pa.string())], np.array(lengths, np.int32), is_list)
    notes = []
    if hidden:
        notes.append(Note(f"Also read {in_rows(hidden)}, hidden by a filter or by hand.", True))
    if sheet is None and len(names) > 1:
        notes.append(Note(f"Read sheet {quote(chosen.name)}, the only visible one with numbers."))
    return replace(grid, sheets=names, sheet=chosen.name, notes=tuple(notes))


def _only(sheets: list[_Sheet], max_bytes: int) -> _Sheet:
    found = [sheet for sheet in sheets if sheet.visible]
    if len(found) > 1:
        found = [sheet for sheet in found if _has_numbers(sheet, max_bytes)]
    if len(found) > 1:
        cause = f"The workbook has {len(found)} sheets with numbers."
        raise Ambiguous(cause, [Answer("sheet", sheet.name) for sheet in found])
    if not found:
        raise InputError("the workbook has no visible sheet with numbers")
    return found[0]


def _has_numbers(sheet: _Sheet, max_bytes: int) -> bool:
    head = islice((row for row, _ in _texts(sheet, max_bytes) if any(row)), _HEAD_ROWS)
    return any(is_number(cell) or cell == UNSAVED_FORMULA for row in head for cell in row)


def _texts(sheet: _Sheet, max_bytes: int) -> Iterator[tuple[list[str], bool]]:
    """Write each row's cells as text, within the limits."""
    width = characters = 0
    for number, (row, is_hidden) in enumerate(sheet.rows(), 1):
        limits.check_sheet(number, width := max(width, len(row)))
        texts = ["" if value is None else _text(value) for value in row]
        characters += len(",".join(texts)) + 1
        limits.check_bytes(characters, "the sheet's text", max_bytes)
        yield texts, is_hidden


def _text(value: object) -> str:
    if type(value) in (int, float):
        return str(value).removesuffix(".0").replace(".", STORED_MARK)
    return narrowed(str(value)).strip(PADDING)


def _with_unit(value: Any, style: str | None) -> object:
    """Write a number with the currency or the per cent sign that its format shows."""
    if type(value) not in (int, float) or not style or not (unit := _unit(style)):
        return value
    digits = f"{Decimal(str(value)).scaleb(2):f}" if unit == "%" else _text(value)
    return f"{digits.replace('.', STORED_MARK)} {unit}"


@lru_cache
def _unit(style: str) -> str:
    """Find the unit in a number format. "[$€-407]" shows "€", and "_€" only leaves room for it."""
    style = re.sub(r"\[\$([^-\]]+)[^\]]*\]", r'"\1¤"', style)  # "¤" stands in for an unknown one
    style = re.sub(r"\[[^\]]*\]|[_*].", "", style)
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return "%"
    return [*re.findall(CURRENCY, style.replace("\\", "")), ""][0]


def _zipped(data: bytes, max_bytes: int) -> list[_Sheet]:
    parts = archive.workbook_parts(data, max_bytes)
    if "content.xml" in parts:
        return _ods(parts["content.xml"])
    if "[Content_Types].xml" not in parts or "xl/workbook.bin" in parts:
        raise InputError("the file is an archive, but not xlsx or ods; save it as CSV")
    import openpyxl

    # openpyxl gives a cell's value or its formula, so it takes two copies to see one with no value.
    # A program that cannot calculate may save 0, and ask for a calculation on loading.
    is_stale = any(re.search(rb"""fullCalcOnLoad=["'](1|true)""", x) for x in parts.values())
    unsaved = any(re.search(_NO_VALUE % (b"0<" if is_stale else b"<"), x) for x in parts.values())
    load = partial(openpyxl.load_workbook, read_only=True, keep_links=False)
    books = [load(io.BytesIO(data), data_only=x).worksheets for x in (True, False)[: 1 + unsaved]]

    def rows(*copies: Any) -> Iterator[tuple[Row, bool]]:
        limits.check_shape(copies[0].max_row or 1, copies[0].max_column or 1)
        for copy in copies:
            copy.reset_dimensions()  # some programs declare a range smaller than the data
        # In read-only mode, openpyxl does not tell which rows are hidden.
        hidden = {*map(int, re.findall(_HIDDEN_ROW, parts[copies[0]._worksheet_path]))}
        doubted = zip(*copies, strict=True) if is_stale and unsaved else ()
        pairs = (pair for row in doubted for pair in zip(*row, strict=True))
        results = (x for x, source in pairs if source.data_type == "f" and x.data_type == "n")
        calculated = {cell.column for cell in results if cell.value}

        def value(cell: Any, source: Any = None) -> object:
            # A formula that gives "" has the type of a string.
            is_formula = source and source.data_type == "f" and cell.data_type == "n"
            if is_formula and (cell.value is None or (is_stale and cell.column not in calculated)):
                return UNSAVED_FORMULA
            return _with_unit(cell.value, cell.number_format)

        numbered = enumerate(zip(*copies, strict=True), 1)
        return (([*map(value, *row)], number in hidden) for number, row in numbered)

    return [
        _Sheet(str(copies[0].title), copies[0].sheet_state == "visible", partial(rows, *copies))
        for copies in zip(*books, strict=True)
    ]


def _xls(data: bytes) -> list[_Sheet]:
    import xlrd

    options = {"ragged_rows": True, "on_demand": True, "formatting_info": True}
    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options)

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _with_unit(cell.value, style and style.format_str)

    def rows(place: int) -> Iterator[tuple[Row, bool]]:
        sheet = book.sheet_by_index(place)
        book.unload_sheet(place)
        hidden = {i for i, row in sheet.rowinfo_map.items() if row.hidden}
        return (([*map(value, row)], i in hidden) for i, row in enumerate(sheet.get_rows()))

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
            is_hidden = node.get(f"{_TABLE}visibility", "visible") != "visible"
            rows.append((cells, _repeats(node, "rows"), is_hidden))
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
        return text or "#VALUE!"
    if (number := cell.get(f"{_OFFICE}value")) is not None:
        is_share = cell.get(f"{_OFFICE}value-type") == "percentage"
        currency = cell.get(f"{_OFFICE}currency")
        return _with_unit(float(number), "%" if is_share else currency and f"[${currency}]")
    if cell.get(f"{_TABLE}formula") and not len(cell) and not cell.get(f"{_OFFICE}value-type"):
        return UNSAVED_FORMULA
    return cell.get(f"{_OFFICE}date-value") or text or cell.get(f"{_OFFICE}string-value")


def _ods_rows(rows: list[tuple[Row, int, bool]]) -> Iterator[tuple[Row, bool]]:
    width = max((sum(count for _, count in cells) for cells, *_ in rows), default=0)
    limits.check_sheet(sum(times for _, times, _ in rows), width)
    for cells, times, is_hidden in rows:
        row = [value for value, count in cells for _ in range(count)]
        yield from repeat((row, is_hidden), times)
