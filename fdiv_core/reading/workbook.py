"""Excel's .xlsx files."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import openpyxl

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.archive import check_archive
from fdiv_core.reading.columns import find
from fdiv_core.reading.layout import HEAD_ROWS, Layout, Row, find_layout, has_number
from fdiv_core.reading.messages import Ambiguous, quote
from fdiv_core.reading.notation import NATIVE, PADDING, UNSAVED_FORMULA, is_number, narrowed
from fdiv_core.reading.parsing import Block, block_of, parse
from fdiv_core.reading.table import Choice, Table

_SHEET_ROWS = 1 << 20  # Excel's own limit
_BLOCK_CELLS = 50_000


@contextmanager
def _intact() -> Iterator[None]:
    """openpyxl has no exception of its own: a damaged part can raise anything."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            yield
    except InputError:
        raise
    except Exception:
        raise InputError("the workbook is damaged or encrypted; save it again") from None


def read_workbook(
    data: bytes,
    sheet: Choice,
    decimal: str | None,
    header: bool | None,
    progress: Callable[[float], None],
) -> Table:
    with _intact():
        has_unsaved_formulas = check_archive(data)
        sheets = _sheets(data, values=True)
        declared = [(found.max_row or 1, found.max_column or 1) for found in sheets]
        names = tuple(str(found.title) for found in sheets)
        place = _only(sheets) if sheet is None else find("sheet", "sheet", sheet, names)
        limits.check_shape(*declared[place])
        formulas = _sheets(data, values=False)[place] if has_unsaved_formulas else None
        rows = _rows(sheets[place], formulas)
        head = _head(rows)

    content = [(number, row) for number, row in enumerate(head, 1) if any(row)]
    if not content:
        raise InputError(f"sheet {quote(names[place])} is empty")
    number, first = content[0]
    if len(content) == 1 and not header and sum(map(is_number, first)) > 1:
        layout = Layout(number, one_row=True)
        body: Iterator[Row] = ([cell] for cell in first if cell)
    else:
        layout = find_layout(head, header)
        body = chain(head[layout.first_row - 1 :], rows)
    expected = max(declared[place][0], len(data) // 50 * (declared[place][0] == 1), 1)
    blocks = _blocks(body, lambda done: progress(0.99 * min(done / expected, 1)))
    table = parse(layout, blocks, decimal, "")
    notes = table.notes
    if sheet is None and len(names) > 1:
        notes = (f"Read sheet {quote(names[place])}, the only visible one with numbers.", *notes)
    return replace(table, notes=notes, sheets=names, sheet=names[place])


def _sheets(data: bytes, values: bool) -> list[Any]:
    book = openpyxl.load_workbook(io.BytesIO(data), True, data_only=values, keep_links=False)
    return book.worksheets


def _only(sheets: list[Any]) -> int:
    """The place of the one sheet that can hold the losses."""
    places = [place for place, sheet in enumerate(sheets) if sheet.sheet_state == "visible"]
    if len(places) > 1:
        numeric = [i for i in places if any(map(has_number, _head(_rows(sheets[i]))))]
        if len(numeric) > 1:
            cause = f"The workbook has {len(numeric)} sheets with numbers."
            raise Ambiguous("sheet", [str(sheets[place].title) for place in numeric], cause)
        places = numeric
    if not places:
        raise InputError("the workbook has no visible sheet with numbers")
    return places[0]


def _head(rows: Iterator[Row]) -> list[Row]:
    head, shown = [], 0
    for row in rows:
        head.append(row)
        shown += any(row)
        if shown == HEAD_ROWS:
            break
    return head


def _rows(sheet: Any, formulas: Any = None) -> Iterator[Row]:
    """`formulas` is the same sheet with its formulas in place of their values."""
    for version in filter(None, (sheet, formulas)):
        version.reset_dimensions()  # some programs declare a range smaller than the data
    written = formulas.iter_rows() if formulas else None
    width = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _SHEET_ROWS:
            raise InputError(f"the sheet spans more than Excel's limit of {_SHEET_ROWS:,} rows")
        width = max(width, len(cells))
        limits.check_shape(number, width)
        filled = [(cell.column, _text(cell)) for cell in cells if cell.value is not None]
        for place, source in enumerate(next(written) if written else ()):
            # A formula that gives "" has the type of a string.
            if (
                source.data_type == "f"
                and cells[place].value is None
                and cells[place].data_type == "n"
            ):
                filled.append((place + 1, UNSAVED_FORMULA))
        row = [""] * max((column for column, _ in filled), default=0)
        for column, text in filled:
            row[column - 1] = text
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return NATIVE + repr(value)
    if cell.data_type == "e" and value == "#N/A":
        return "#N/A!"  # a failed look-up, not a cell that someone marked as missing
    return narrowed(str(value)).replace(NATIVE, "\ufffd").strip(PADDING)


def _blocks(rows: Iterator[Row], report: Callable[[int], None]) -> Iterator[Block]:
    done, width = 0, 50
    while True:
        with _intact():
            some = list(islice(rows, max(_BLOCK_CELLS // width, 1000)))
        if not some:
            return
        block = block_of(some, max(1, *map(len, some)))
        yield block
        done, width = done + len(some), len(block)
        report(done)
