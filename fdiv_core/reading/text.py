"""CSV and its kin, from bytes to a grid."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fdiv_core.common.errors import InputError
from fdiv_core.reading import delimiters, limits
from fdiv_core.reading.delimiters import NONE, character, split, tidied
from fdiv_core.reading.grid import Grid, Strings, grid_of
from fdiv_core.reading.messages import Rows
from fdiv_core.reading.notation import PADDING, narrowed
from fdiv_core.reading.shapes import kinds_of, matching, split_unquoted

_BLOCK_CHARACTERS = 1 << 22
_HEAD_CHARACTERS = 1 << 17
_HEAD_LINES = 300
# A table has too few letters to tell code pages apart. Given the choice of them all, chardet reads
# "£5" as "Ł5" and "Pérdida" as Chinese.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252"
_ROW_END = "\x1e"
_BINARY = "[\0-\x08\x0e-\x19\x1c-\x1f]"
_COMMENT = r"#(?![A-Z]*-?[0-9]|N/A|DIV/|[A-Z]+[!?]|[,;\t|])"


def read_text(
    data: bytes, decimal: str | None, header: bool | None, progress: Callable[[float], None]
) -> Grid:
    """Split a text file into cells."""
    lines = data.count(b"\n") or data.count(b"\r")
    limits.check_shape(lines - _HEAD_LINES, 1)
    encoding = chardet.detect(
        data.removesuffix(b"\x1a"),  # DOS ends a text file so
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS.split(),
    )["encoding"]
    if not encoding:
        raise InputError("the file is not text, a workbook, Parquet or .npy; save it as CSV")
    stream = io.TextIOWrapper(io.BytesIO(data), encoding, "replace")
    try:
        number, head = _head(stream)
        if len(head) == 1 and not header and (grid := _one_row(head[0], number, decimal)):
            return grid
        declared = re.fullmatch(r'(?i)"?sep=([\t !#-~])"?[,;\t ]*', head[0].lstrip(PADDING))
        delimiter = declared[1] if declared else delimiters.find_delimiter(head, decimal, header)
        if delimiter in "\t;|," and b'"' not in data:
            limits.check_shape(1, 1, lines + data.count(delimiter.encode()))
        stream.seek(0)
        grid = _grid(stream, delimiter, lambda: progress(0.9 * stream.buffer.tell() / len(data)))
        pa.default_memory_pool().release_unused()  # the blocks, which are now joined
        return replace(grid, quoted=head[-1].lstrip().startswith('"'))
    except csv.Error:
        raise InputError("the file has a cell far too long for a table of numbers") from None


def _block(stream: TextIO) -> str:
    """Read whole lines. Text copied from Markdown comes with its fences."""
    text = stream.read(_BLOCK_CHARACTERS) + stream.readline()
    if "`" in text:
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text and narrowed(text).removesuffix("\n") + "\n"


def _head(stream: TextIO) -> tuple[int, list[str]]:
    """Return the first lines that are neither blank nor comments, and the number of the first."""
    head: list[str] = []
    number = size = 0
    while text := _block(stream):
        if not head and re.match(r"\s*(<[?!a-zA-Z][^>,;\t]*>\s*<|\{\s*\"|\[\s*[\[{])", text):
            raise InputError("the file is HTML, XML or JSON; save it as CSV")
        for line in re.finditer(f"(?m)^(?!{_COMMENT})(?=.*?[^{PADDING},;|]).+", text):
            number += 0 if head else text.count("\n", 0, line.start())
            head.append(line[0])
            size += len(line[0])
            if len(head) == _HEAD_LINES or (size > _HEAD_CHARACTERS and len(head) >= 10):
                return number + 1, head
            if len(head) > 1 and max(len(head[0]), len(line[0])) > 1 << 22:
                raise InputError("the file has a line too long for a row of a table")
        number += 0 if head else text.count("\n")
    if not head:
        raise InputError("the file is empty")
    return number + 1, head


def _one_row(line: str, number: int, decimal: str | None) -> Grid | None:
    """Numbers side by side, as they are often pasted, are one column."""
    line = start = line.strip(PADDING).removeprefix("[").removesuffix("]")
    if len(line) > 4096:  # cut after a whole cell
        start = re.sub(r"[\t;| ][^\t;| ]*$|,[^\t;| ,]*$", "", line[:4096]).rstrip(",")
    if not (delimiter := delimiters.row_delimiter(start, decimal)):
        return None
    if '"' in line:
        line = "\n".join(delimiters.cells_of(line, delimiter))
    else:
        line = tidied(line, delimiter).replace(delimiter, "\n")
    limits.check_shape(line.count("\n"), 1)
    grid = _grid(io.TextIOWrapper(io.BytesIO(line.encode()), "utf-8"), NONE, lambda: None)
    return replace(grid, delimiter=delimiter, names=(), line=number)


def _grid(stream: TextIO, delimiter: str, report: Callable[[], None]) -> Grid:
    pieces, rows, size, joined = [], 0, 0, 0
    while text := _block(stream):
        if any(mark in text for mark in ("\0", NONE, _ROW_END)):
            above = re.split(_BINARY, text, maxsplit=1)[0].count("\n")
            raise InputError(f"row {rows + above + 1} holds binary data, not text")
        if "#" in text and '"' in text:  # a comment's lone quotation mark opens no cell
            text = re.sub(f"(?m)^{_COMMENT}.*", _without_open_quote, text)
        text = tidied(text, delimiter)
        cells, lengths = _split_lines(text, delimiter) or _split_rows(text, stream, delimiter, rows)
        if not joined and lengths.size < text.count("\n"):
            cell = matching(cells, "\n").argmax()
            joined = rows + int(np.searchsorted(lengths.cumsum(), cell, "right")) + 1
        rows, size = rows + lengths.size, size + len(cells)
        limits.check_shape(rows, lengths.max(), size)
        cells = pc.utf8_trim(cells, PADDING + _ROW_END)
        pieces.append((lengths.astype(np.int16), kinds_of(cells), cells))
        report()
    counts, kinds, texts = zip(*pieces, strict=True)
    return grid_of(
        np.concatenate(counts),
        np.concatenate(kinds),
        pa.concat_arrays(texts),
        delimiter=delimiter,
        joined=joined,
    )


def _without_open_quote(line: re.Match[str]) -> str:
    return line[0].replace('"', "") if re.search(r'(?:^|[,;\t| ])"[^"]*$', line[0]) else line[0]


def _split_lines(text: str, delimiter: str) -> tuple[Strings, Rows] | None:
    """Return the cells and each row's length, or None if some line is not a row by itself.

    Arrow's CSV reader wants rows of one length, so it is given each cell on a line of its own.
    """
    delimiter = character(delimiter)
    if '"' not in text:
        return split_unquoted(text, delimiter)
    source = text.replace("\n", _ROW_END + "\n").replace(delimiter, "\n")
    if re.search('\n +"', "\n" + source):
        return None  # Arrow would keep these quotation marks
    # An open quotation mark swallows the last line, and the count of rows shows it.
    data = f"\n{source}{_ROW_END}\n".encode()
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=["cell"]),
        pyarrow.csv.ParseOptions(delimiter=NONE, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    )
    cells = table["cell"].combine_chunks()[1:-1]
    ends = np.flatnonzero(pc.ends_with(cells, _ROW_END))
    if ends.size != text.count("\n"):
        return None
    return pc.replace_substring(cells, "\n", delimiter), np.diff(ends, prepend=-1)


def _split_rows(text: str, stream: TextIO, delimiter: str, above: int) -> tuple[Strings, Rows]:
    """Do the same with `csv`, which is slower. A quoted cell may run on past the block."""
    waiting = text.count("\n")
    record: list[str] = []

    def lines() -> Iterator[str]:
        beyond = (tidied(line, delimiter) for line in iter(stream.readline, ""))
        for line in chain(io.StringIO(text), beyond):
            record.append(line)
            yield line

    cells, lengths = [], []
    try:
        for row in split(lines(), delimiter):
            if len(record) > 1:  # a stray quotation mark would swallow the rows below it
                list(split(record, delimiter, strict=True))
            cells += row or [""]
            lengths.append(len(row) or 1)
            if (waiting := waiting - len(record)) <= 0:
                break
            record.clear()
    except csv.Error:
        number = above + len(lengths) + 1
        raise InputError(f"row {number} opens a quotation mark and does not close it") from None
    return pa.array(cells, pa.string()), np.array(lengths)
