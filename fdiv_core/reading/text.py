"""CSV and its kin, from bytes to a grid."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits
from fdiv_core.reading.cells import grid_of_rows, matching
from fdiv_core.reading.choices import Opening
from fdiv_core.reading.delimiters import (
    NONE,
    SPACES,
    WIDE_SPACES,
    find_delimiter,
    list_delimiter,
    tidied,
)
from fdiv_core.reading.grid import MISSING, NAME, NUMBER, WORD, Cells, Grid, holding, mostly
from fdiv_core.reading.messages import Ambiguous, Answer, Note, Rows
from fdiv_core.reading.notation import PADDING, UNIT, is_number, narrowed

_BLOCK_CHARACTERS = 1 << 22
_HEAD_CHARACTERS, _HEAD_LINES = 1 << 17, 300
# A table has too few letters to tell code pages apart. Given the choice of them all, chardet reads
# "£5" as "Ł5" and "Pérdida" as Chinese.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252"
_ROW_END = "\x1e"
_COMMENT = r"#(?![A-Z]*-?[0-9]|N/A|DIV/|[A-Z]+[!?]|[,;\t|])"


def read_text(data: bytes, opening: Opening, progress: Callable[[float], None]) -> Grid:
    """Split a text file into cells."""
    decimal, header = opening.decimal, opening.header
    data = data.removesuffix(b"\x1a")  # DOS ends a text file so
    data = re.sub(rb"\x1b\[[0-9;]*m", b"", data)  # a terminal's colours, in a saved log
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS.split())
    if not found["encoding"]:
        raise InputError("the file is not text, a workbook, Parquet or .npy; save it as CSV")
    stream = io.TextIOWrapper(io.BytesIO(data), found["encoding"], "replace")
    head = _head(stream)
    # Numbers side by side, as they are often pasted, are one column.
    start = re.sub(r"(?<=.{4000})[\t;|, ].*", "", head[0].strip(PADDING + "[]")[:5000])
    listed = list_delimiter(start, decimal) if len(head) == 1 and not header else None
    declared = re.fullmatch(r'(?i)"?sep=([\t !#-~])"?[,;\t ]*', head[0].lstrip(PADDING))
    delimiter = declared[1] if declared else listed or find_delimiter(head, decimal, header)

    blocks, lengths, notes, rows = [], [], list[Note](), 0
    for text in _blocks(stream):
        text = text.replace("[", " ").replace("]", " ") if listed else text
        cells, counts = _split(*tidied(text, delimiter), rows, opening.multiline, notes)
        blocks.append(pc.utf8_trim(cells, PADDING + _ROW_END))
        lengths.append(counts)
        rows += counts.size
        height, width = (counts.max(), 1) if listed else (rows, counts.max())
        limits.check_shape(height, width, sum(map(len, blocks)))
        progress(0.8 * stream.buffer.tell() / len(data))
    grid = grid_of_rows(blocks, np.concatenate(lengths), bool(listed), delimiter)
    grid = _without_remarks(grid) if delimiter in (SPACES, WIDE_SPACES) else grid
    return replace(grid, quoted=head[-1].lstrip().startswith('"'), notes=tuple(notes[:1]))


def _without_remarks(grid: Grid) -> Grid:
    """Cut off the words that follow some rows' last number, such as "Provisional"."""
    kinds, lengths, numeric = grid.kinds, grid.lengths, grid.numeric
    width = 1 + max(np.flatnonzero(mostly(kinds * numeric, NUMBER)).tolist(), default=0)
    if width == len(kinds) or not (bare := numeric & (lengths == width)).any():
        return grid
    # The row must be like the others up to there. A sentence may be too, if they start with words.
    usual = np.bitwise_or.reduce(kinds[:width, bare], axis=1)[:, None] | NUMBER | MISSING
    longer = numeric & ~holding(kinds[:width] & ~usual) & holding(kinds[width:][:1], NAME | MISSING)
    longer &= ~holding(kinds[:1], WORD) | (lengths == width + 1)
    rows = np.flatnonzero(longer)
    rows = rows[~matching(grid.column(width, rows), UNIT)]
    kinds, lengths = kinds.copy(), lengths.copy()
    kinds[width:, rows], lengths[rows] = 0, width
    return replace(grid, kinds=kinds, lengths=lengths)


def _blocks(stream: io.TextIOWrapper) -> Iterator[str]:
    """Read whole lines from the start, and do not stop inside a pair of quotation marks."""
    stream.seek(0)
    while text := stream.read(_BLOCK_CHARACTERS) + stream.readline():
        for _ in range(100):
            if '"' in text[-_HEAD_CHARACTERS:] and text.count('"') % 2:
                text += stream.readline()
        if "`" in text:  # text copied from Markdown comes with its fences
            text = re.sub(r"(?m)^```\w*$", "", text)
        yield narrowed(text).removesuffix("\n") + "\n"


def _head(stream: io.TextIOWrapper) -> list[str]:
    """Return the first lines that are neither blank nor comments. "# id,loss" is a header."""
    pattern = re.compile(
        f"(?m)^(?!(?!# ?[^ ,]+,[^ \\d\n][^ \n]*$){_COMMENT})(?=.*?[^{PADDING},;|]).+"
    )
    lines = (line[0] for text in _blocks(stream) for line in pattern.finditer(text))
    head = list(islice(lines, 10))
    if not head:
        raise InputError("the file is empty")
    if re.match(r"\s*(<[?!a-zA-Z][^>,;\t]*>\s*<|\{\s*\"|\[\s*[\[{])", "".join(head[:2])):
        raise InputError("the file is HTML, XML or JSON; save it as CSV")
    if len(head) > 1 and max(map(len, head)) > 1 << 22:
        raise InputError("the file has a line too long for a row of a table")
    return [*head, *islice(lines, min(_HEAD_LINES, _HEAD_CHARACTERS // len(head[-1])))]


def _split(
    text: str, mark: str, above: int, multiline: bool | None, notes: list[Note]
) -> tuple[Cells, Rows]:
    """Return the cells of some lines, which have so many rows above them, and each row's length.

    Arrow's CSV reader wants rows of one length, so it is given each cell on a line of its own.
    """
    if binary := [text.index(x) for x in ("\0", NONE, _ROW_END) if x in text]:
        row = above + text.count("\n", 0, min(binary)) + 1
        raise InputError(f"row {row} holds binary data, not text")
    if '"' in text and "#" in text:  # a comment's quotation mark opens no cell
        text = re.sub(f'(?m)^({_COMMENT}.*[,;\t| ])"([^"\n]*)$', r"\1\2", text)
    if multiline is False:  # a quotation mark that is not closed in its line opens no cell
        apart = re.escape(mark) + "\n"
        text = re.sub(f'(?<![^{apart}]) *(?:("(?:[^"\n]|"")*" *(?=[{apart}]))|"+)', r"\1", text)
    source = f"\n{text}".replace("\n", _ROW_END + "\n").replace(mark, "\n")
    source = re.sub('\n[ \t]+"', '\n"', source) if '"' in source else source
    data = f"{source}{_ROW_END}".encode()  # a quotation mark left open swallows this last row
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data + b"\n"),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=["cell"]),
        pyarrow.csv.ParseOptions(delimiter=NONE, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    )
    cells = table["cell"].combine_chunks()[1:-1]
    ends = np.flatnonzero(pc.ends_with(cells, _ROW_END))
    if ends.size < text.count("\n"):  # some quoted cell has several lines, or is never closed
        _check_quotes(text, mark, above, bool(multiline))
        row = above + 1 + int(np.searchsorted(ends, matching(cells, _ROW_END + "\n").argmax()))
        notes.append(Note(f"Read a quoted cell of several lines as one, first in row {row}."))
        cells = pc.replace_substring(cells, _ROW_END + "\n", " ")
    cells = pc.replace_substring(cells, "\n", mark) if '"' in text else cells
    return cells, np.diff(ends, prepend=-1).astype(np.int32)


def _check_quotes(text: str, mark: str, above: int, multiline: bool) -> None:
    """Ask about a quotation mark that is never closed, or that holds lines like rows of data."""
    answers = [Answer("multiline", False, "read each line as a row")]
    lines, start, row = text.split("\n"), 0, above + 1
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if reader.line_num > start + 1 and not multiline:
                parts = [x.replace('"', "").split(mark) for x in lines[start : reader.line_num]]
                like = [
                    x
                    for x in parts
                    if len(x) >= len(cells) and any(is_number(y.strip()) for y in x)
                ]
                if len(like) > 1:
                    cause = f"A quotation mark in row {row} joins lines that look like rows."
                    raise Ambiguous(
                        cause, [*answers, Answer("multiline", True, "read them as one")]
                    )
            start, row = reader.line_num, row + 1
    except csv.Error:
        raise Ambiguous(
            f"In row {row}, a quotation mark opens and is not closed.", answers
        ) from None
