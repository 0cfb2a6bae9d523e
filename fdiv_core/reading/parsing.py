"""Blocks of cells to a table: each column's decimal mark, numbers and faults."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.reading import limits, notation, totals
from fdiv_core.reading.cells import Cells, Strings, is_blank
from fdiv_core.reading.columns import PREVIEW, Column, mark_indexes, title
from fdiv_core.reading.layout import Layout
from fdiv_core.reading.messages import listing, quote
from fdiv_core.reading.notation import MARKS, Spelling
from fdiv_core.reading.table import Table

Block = Sequence[Strings]  # the same rows of each column

_MARK_NAMES = {".": "point", ",": "comma"}
# A column with up to this many words to a number is a damaged numeric one, not one of text.
_WORDS_TO_A_NUMBER = 3


def block_of(rows: Iterable[Sequence[str]], width: int) -> Block:
    """Short rows are padded, and long ones cut."""
    cells: list[str] = []
    for row in rows:
        cells += row if len(row) == width else [*row[:width], *[""] * (width - len(row))]
    return [pa.array(cells[place::width], pa.string()) for place in range(width)]


@dataclass
class _Version:
    """A column as read under one decimal mark."""

    pieces: list[tuple[int, NDArray[Any]]] = field(default_factory=list)
    spellings: set[Spelling] = field(default_factory=set)
    fault: tuple[int, str] | None = None


class _ColumnParser:
    """Reads under both decimal marks, until a cell such as "1,5" rules one out."""

    def __init__(self, decimal: str | None):
        self.versions = {mark: _Version() for mark in ([decimal] if decimal else MARKS)}
        self.twofold: dict[str, tuple[int, str]] = {}  # the first "1.234" and the first "1,234"
        self.has_integers = self.has_round_thousands = False
        self.amounts = self.words = 0
        self.preview: list[str] = []
        self.total_places: list[NDArray[np.intp]] = []

    def add(self, start: int, cells: Cells) -> None:
        words = ~cells.numbers & ~cells.missing
        amounts = cells.numbers
        if words.any():
            amounts = amounts | cells.matching(notation.INFINITE)
            amounts |= words & cells.matching(notation.UNREADABLE)
            if (labels := cells.matching(totals.LABEL)).any():
                self.total_places.append(start + np.flatnonzero(labels[cells.shape_of]))
        self.amounts += int(cells.counts[amounts].sum())
        self.words += int(cells.counts[words & ~amounts].sum())
        if not any(self.preview) and not cells.empty.all():
            first = cells.text.slice(0, PREVIEW).to_pylist()
            first = first if any(first) else [cells.first(~cells.empty)[1]]
            self.preview = [notation.shown(cell)[:80] for cell in first]

        spellings = {mark: cells.spellings(mark) for mark in self.versions}
        alike = len(spellings) == 1 or self._weigh(start, cells, spellings)
        values = None
        for mark, version in self.versions.items():
            faulty = ~cells.among(spellings[mark]) & ~cells.missing
            if faulty.any() and not version.fault:
                place, cell = cells.first(faulty)
                version.fault = start + place, cell
            if spellings[mark]:
                if values is None or not alike:
                    values = _compact(cells.floats(spellings[mark]))
                version.pieces.append((start, values))
                version.spellings.update(spellings[mark].values())

    def _weigh(self, start: int, cells: Cells, spellings: dict[str, dict[int, Spelling]]) -> bool:
        """Rule out the mark that reads fewer cells. True if both give the same numbers."""
        point, comma = spellings["."], spellings[","]
        if point.keys() != comma.keys():
            read = {mark: cells.counts[list(spellings[mark])].sum() for mark in MARKS}
            del self.versions["," if read["."] >= read[","] else "."]
            return False
        differing = [place for place in point if point[place] != comma[place]]
        for mark, spelled in spellings.items():
            if places := [place for place in differing if "." in spelled[place].stencil]:
                place, cell = cells.first(cells.among(places))
                self.twofold.setdefault(mark, (start + place, cell))
        self.has_integers |= bool(cells.matching("^-?9+$").any())
        if differing and not self.has_round_thousands:
            self.has_round_thousands = cells.any_ends_with("00", cells.among(differing))
        return not differing

    @property
    def numeric(self) -> bool:
        return self.amounts > 0 and self.words <= _WORDS_TO_A_NUMBER * self.amounts

    def mark(self, elsewhere: set[str], delimiter: str) -> str | None:
        """The decimal mark, given those that other columns have shown. None if it is unknown."""
        if len(self.versions) == 1 or not self.twofold:
            return next(iter(self.versions))
        if elsewhere == {"."} or (elsewhere == {","} and delimiter != ","):
            return next(iter(elsewhere))
        # Money seldom has three decimals, and no program writes both "12.500" and "12" as decimals.
        looks_grouped = (self.has_integers and self.has_round_thousands) or any(
            spelling.currency for spelling in self.versions["."].spellings
        )
        if "," in self.twofold or "," in elsewhere or delimiter == ";" or looks_grouped:
            return None
        return "."

    def column(self, layout: Layout, position: int, size: int, mark: str | None) -> Column:
        name = layout.name(position)
        where, version = title(name, position), self.versions[mark or "."]
        fault = doubt = ""
        if version.fault:
            place, cell = version.fault
            fault = f"row {layout.row(place)}: {quote(cell)} in {where} {_defect(cell, mark)}"
        elif not mark:
            place, cell = min(self.twofold.values())
            doubt = (
                f"In row {layout.row(place)} of {where}, the separator in {quote(cell)} could mark "
                "decimals or thousands."
            )
        values = np.empty(0)
        if self.numeric or not fault:
            kind = np.result_type(np.float32, *{piece.dtype for _, piece in version.pieces})
            values = (
                np.full(size, np.nan, kind) if version.pieces else np.broadcast_to(np.nan, size)
            )
            for start, piece in version.pieces:
                values[start : start + piece.size] = piece[: max(size - start, 0)]
        notes = tuple(_notes(where, version.spellings))
        self.versions.clear()  # so that only one column at a time is in memory twice
        preview = tuple(self.preview[:size])
        return Column(name, position, self.numeric, preview, values, False, fault, doubt, notes)


@quietly
def _compact(values: Array) -> NDArray[Any]:
    """Codes, counts and years take half the room, where no bit is lost."""
    narrow = values.astype(np.float32)
    return narrow if ((narrow == values) | np.isnan(values)).all() else values


def _defect(cell: str, mark: str | None) -> str:
    if re.match(notation.INFINITE, cell):
        return "is infinite"
    if cell == notation.UNSAVED_FORMULA:
        return "is a formula with no saved value; open the workbook in a spreadsheet and save it"
    if mark and any(notation.spelling(cell, other) for other in MARKS):
        return f"is not a number with a decimal {_MARK_NAMES[mark]}, as the column is read"
    return "is a spreadsheet error" if re.match(notation.SHEET_ERROR, cell) else "is not a number"


def _notes(where: str, spellings: set[Spelling]) -> Iterable[str]:
    if any("%" in spelling.stencil for spelling in spellings):
        yield f"Read the percentages in {where} as fractions, so that 5% is 0.05."
    currencies = sorted({spelling.currency for spelling in spellings} - {""})
    if len(currencies) > 1:
        named = listing([quote(currency) for currency in currencies])
        yield f"Converted nothing in {where}, though it mixes {named}."


def parse(layout: Layout, blocks: Iterable[Block], decimal: str | None, delimiter: str) -> Table:
    parsers: list[_ColumnParser] = []
    filled_blocks: list[Mask] = [np.empty(0, bool)]
    start = 0
    for block in blocks:
        filled = np.zeros(len(block[0]), bool)
        parsers += [_ColumnParser(decimal) for _ in block[len(parsers) :]]
        limits.check_shape(start + filled.size, len(parsers))
        for parser, strings in zip(parsers, block, strict=False):
            if is_blank(strings):
                continue
            cells = Cells(strings)
            parser.add(start, cells)
            filled |= ~cells.empty[cells.shape_of]
        filled_blocks.append(filled)
        start += filled.size
    filled = np.concatenate(filled_blocks)
    if not filled.any():
        raise InputError("the file has no rows of numbers")
    size = filled.size - int(filled[::-1].argmax())

    parsers += [_ColumnParser(decimal) for _ in layout.names[len(parsers) :]]
    settled = [parser for parser in parsers if len(parser.versions) == 1 and not parser.words]
    marks = {mark for parser in settled for mark in parser.versions}
    columns = [
        parser.column(layout, position, size, parser.mark(marks, delimiter))
        for position, parser in enumerate(parsers, 1)
        if parser.preview or layout.name(position)
    ]
    places = [np.empty(0, int), *(found for parser in parsers for found in parser.total_places)]
    total_rows = (np.unique(np.concatenate(places)) + layout.first_row).astype(np.int32)
    return Table(
        mark_indexes(columns),
        filled[:size],
        layout.first_row,
        layout.one_row,
        total_rows[: 0 if layout.one_row else None],
        layout.notes,
    )
