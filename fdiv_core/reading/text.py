"""CSV and its kin: the encoding, and lines to blocks of cells."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TextIO

import pyarrow as pa
import pyarrow.csv

from fdiv_core.common.errors import InputError
from fdiv_core.reading import delimiters, limits
from fdiv_core.reading.cells import is_blank
from fdiv_core.reading.delimiters import character, split, tidied
from fdiv_core.reading.layout import HEAD_ROWS, Layout, Row, find_layout, is_comment
from fdiv_core.reading.messages import quote
from fdiv_core.reading.notation import PADDING, narrowed
from fdiv_core.reading.parsing import Block, block_of, parse
from fdiv_core.reading.table import Table

_HEAD_CHARACTERS = 1 << 17
_BLOCK_CHARACTERS = 1 << 21
_COLUMN_CHARACTERS = 1 << 14  # each column of a block has a fixed cost, so wide blocks are larger
_CONTROL = "[\0-\x08\x0e-\x19\x1c-\x1f]"


def read_text(
    data: bytes, decimal: str | None, header: bool | None, progress: Callable[[float], None]
) -> Table:
    try:
        return _read(data, decimal, header, progress)
    except UnicodeError:
        raise InputError("the file's text is damaged or cut short") from None
    except csv.Error:
        raise InputError("the file has a cell far too long for a table of numbers") from None


def _read(
    data: bytes, decimal: str | None, header: bool | None, progress: Callable[[float], None]
) -> Table:
    stream = io.TextIOWrapper(io.BytesIO(data), *_encoding(data))
    head = stream.read(_HEAD_CHARACTERS)
    if re.search(_CONTROL, head):
        raise InputError("the file is not text, an xlsx workbook or an .npy array")
    if not head.strip(PADDING) and len(head) < _HEAD_CHARACTERS:
        raise InputError("the file is empty")
    if re.match(r"\s*(<[?!a-zA-Z][^>,;\t]*>\s*<|\{\s*\"|\[\s*[\[{])", head):
        raise InputError("the file is HTML, XML or JSON; save it as plain CSV or xlsx")
    limits.check_shape(max(data.count(b"\n"), data.count(b"\r")) - HEAD_ROWS, 1)

    stream.seek(0)
    if not header and (table := _read_one_row(head, stream, decimal)):
        return table
    stream.seek(0)
    lines = _head_lines(stream)
    declared = re.fullmatch(r'"?sep=([\t !#-~])"?[,;\t ]*\n?', lines[0].lstrip("\ufeff"), re.I)
    if declared:
        lines[0] = "\n"
    delimiter = declared[1] if declared else delimiters.find_delimiter(lines, decimal, header)
    # A comment's quotation mark opens no cell.
    lines = [line.replace('"', "") if is_comment([line]) else line for line in lines]
    reader = split((tidied(line, delimiter) for line in lines), delimiter)
    rows, line_ends = [], [0]
    for row in reader:
        rows.append([cell.strip(PADDING) for cell in row])
        line_ends.append(reader.line_num)  # type: ignore[attr-defined]
    layout = find_layout(rows, header, delimiter, [lines[end] for end in line_ends[:-1]])
    above = min(layout.first_row - 1, len(rows))
    for number in range(above):
        _check_quotes(lines[line_ends[number] : line_ends[number + 1]], delimiter, number + 1)

    stream.seek(0)
    for _ in range(line_ends[above]):
        stream.readline()
    body = _Body(stream, delimiter, layout)
    blocks = body.blocks(lambda: progress(0.99 * stream.buffer.tell() / len(data)))
    table = parse(layout, blocks, decimal, delimiter)
    return replace(table, notes=(*table.notes, *body.notes))


def _encoding(data: bytes) -> tuple[str, str]:
    """The codec, and what to do with bytes that it cannot read."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32", "strict"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16", "strict"
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if 8 * abs(even - odd) > len(data[:4096]):
        return "utf-16-be" if even > odd else "utf-16-le", "strict"
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig", "replace"
    try:
        offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(data)).validate(full=True)
    except pa.ArrowInvalid:
        return "cp1252", "replace"
    return "utf-8", "strict"


def _cleaned(text: str) -> str:
    """Text copied from Markdown comes with its fences."""
    return narrowed(re.sub(r"(?m)^```\w*$", "", text) if "`" in text else text)


def _head_lines(stream: TextIO) -> list[str]:
    """Enough lines to show the table's form, but fewer of a wide table."""
    lines: list[str] = []
    size = shown = 0
    while line := stream.readline(_BLOCK_CHARACTERS):
        if len(line) == _BLOCK_CHARACTERS:
            raise InputError(f"row {len(lines) + 1} is too long for a row of a table")
        lines.append(_cleaned(line))
        size += len(line)
        shown += bool(line.strip(PADDING + ",;|")) and not is_comment([line])
        if shown >= HEAD_ROWS or (size > _HEAD_CHARACTERS and shown >= 10) or size > 1 << 22:
            break
    return lines


def _read_one_row(head: str, stream: TextIO, decimal: str | None) -> Table | None:
    """Numbers side by side, as they are often pasted, are one column."""
    lines = [
        (number, line)
        for number, line in enumerate(head.split("\n"), 1)
        if line.strip(PADDING) and not is_comment([line])
    ]
    if len(lines) != 1:
        return None
    number, start = lines[0]
    start = start.strip(PADDING).removeprefix("[").removesuffix("]")
    if len(start) > 4096:  # cut after a whole cell
        start = re.sub(r"[\t;| ][^\t;| ]*$|,[^\t;| ,]*$", "", start[:4096]).rstrip(",")
    delimiter = delimiters.row_delimiter(start, decimal)
    if not delimiter:
        return None
    line = next(islice(stream, number - 1, None)).strip(PADDING).removeprefix("[").removesuffix("]")
    if stream.read().strip(PADDING):
        return None
    if '"' in line:
        line = "\n".join(delimiters.cells_of(line, delimiter))
    else:
        line = tidied(line, delimiter).replace(delimiter, "\n")
    limits.check_shape(line.count("\n"), 1)
    layout = Layout(number, one_row=True)
    cells = io.TextIOWrapper(io.BytesIO(line.encode()), "utf-8")
    return parse(layout, _Body(cells, delimiters.NONE, layout).blocks(), decimal, delimiter)


def _check_quotes(lines: list[str], delimiter: str, row: int) -> None:
    """A stray quotation mark would swallow the rows below it."""
    if len(lines) > 1:
        try:
            list(split(lines, delimiter, strict=True))
        except csv.Error:
            raise InputError(f"row {row} opens a quotation mark and does not close it") from None


class _Body:
    """The rows below the header. Arrow splits a regular block, and `csv` any other."""

    def __init__(self, stream: TextIO, delimiter: str, layout: Layout):
        self.stream, self.delimiter, self.layout = stream, delimiter, layout
        self.done = 0
        self.notes: list[str] = []

    def blocks(self, report: Callable[[], None] = lambda: None) -> Iterator[Block]:
        size = max(_BLOCK_CHARACTERS, self.layout.width * _COLUMN_CHARACTERS)
        while text := self.stream.read(size) + self.stream.readline():
            text = tidied(_cleaned(text.removesuffix("\n") + "\n"), self.delimiter)
            if "\0" in text or delimiters.NONE in text:
                place = min(text.find(mark) % len(text) for mark in ("\0", delimiters.NONE))
                row = self.layout.row(self.done + text.count("\n", 0, place))
                raise InputError(f"row {row} holds binary data, not text")
            count = text.count("\n")
            limits.check_shape(self.done + count, self.layout.width)
            block = self._regular(text, count) or block_of(self._irregular(text), self.layout.width)
            self.done += len(block[0])
            yield block
            report()

    def _regular(self, text: str, count: int) -> Block | None:
        """None unless each line is one row of the same length."""
        delimiter, width = character(self.delimiter), self.layout.width
        if '"' in text and any(
            re.search(f'{re.escape(edge)} +"', "\n" + text) for edge in (delimiter, "\n")
        ):
            return None  # Arrow would keep these quotation marks
        length = len(next(split([text[: text.index("\n")]], self.delimiter), []))
        limits.check_shape(1, length)
        names = [str(place) for place in range(max(length, width))]
        # An open quotation mark swallows the last line, and the count shows it.
        source = f"\n{text}{delimiter * (len(names) - 1)}\n".encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(source),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(source), column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != count + 2:
            return None
        columns = [column.combine_chunks()[1:-1] for column in table.columns]
        if not all(map(is_blank, columns[width:])):
            return None
        return columns[:width]

    def _irregular(self, text: str) -> Iterator[Row]:
        width = self.layout.width
        waiting = text.split("\n")[:-1]
        record: list[str] = []
        used = 0

        def lines() -> Iterator[str]:
            """A quoted cell may run on past the block."""
            beyond = (tidied(line, self.delimiter) for line in iter(self.stream.readline, ""))
            for line in chain((line + "\n" for line in waiting), beyond):
                record.append(line)
                yield line

        number = self.layout.row(self.done)
        try:
            for row in split(lines(), self.delimiter):
                if len(record) > 1:
                    _check_quotes(record, self.delimiter, number)
                    self.notes = self.notes or [
                        f"Read a quoted cell of several lines as one, first in row {number}."
                    ]
                if len(row) != width and _is_ragged(row, width):
                    raise InputError(
                        f"row {number} has {len(row)} cell{'s' * (len(row) > 1)} where the table "
                        f"has {width}: {quote(record[0].strip())}"
                    )
                yield row
                used += len(record)
                if used >= len(waiting):
                    return
                record.clear()
                number += 1
        except csv.Error:
            raise InputError(f"row {number} has an open quotation mark, or is too long") from None


def _is_ragged(row: Row, width: int) -> bool:
    """Blank rows and trailing delimiters are fine."""
    return bool("".join(row if len(row) < width else row[width:]).strip(PADDING))
