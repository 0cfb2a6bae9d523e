"""An opened file, and the choice of its losses and weights."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array, as_reals, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.losses.sample import empirical
from fdiv_core.reading.choices import Choice, Opening, Selection, places_named
from fdiv_core.reading.columns import choose
from fdiv_core.reading.entries import Entries
from fdiv_core.reading.grid import DAMAGED, Grid, without
from fdiv_core.reading.layout import Column, Layout, edges, longest
from fdiv_core.reading.messages import (
    LISTED,
    Ambiguous,
    Answer,
    Note,
    Rows,
    in_rows,
    listing,
    quote,
)
from fdiv_core.reading.summaries import Summaries


@dataclass(frozen=True, eq=False)
class Reading:
    """The losses of a file. `values`, `weights` and `rows` match one to one."""

    loss: Loss
    values: Array
    weights: Array | None
    rows: Rows
    column: Column
    weight_column: Column | None
    header_rows: tuple[int, ...]
    notes: tuple[Note, ...]


class Table:
    """A file split into cells. `main` is its longest table."""

    def __init__(self, grid: Grid, opening: Opening):
        if not grid.numeric.any():
            example = ""
            if (damaged := np.argwhere(grid.kinds.T & DAMAGED)).size:
                row, place = damaged[0]
                example = f": in row {grid.numbers[row]}, {quote(grid.row(row)[place])} is not one"
            raise InputError(f"the file has no rows of numbers{example}")
        self.grid, self._opening, self._edges = grid, opening, edges(grid, opening.header)
        longest_part, *parts = longest(self._edges, grid.numeric)
        self.main = Layout(grid, longest_part, opening.header)
        self._layouts = [self.main]
        for part in parts:
            with suppress(InputError):
                self._layouts.append(Layout(grid, part, opening.header))

    @quietly
    def select(self, column: Choice = None, weights: Choice = None, **choices: Any) -> Reading:
        """Read the losses in one column. The arguments are those of `read_losses`."""
        chosen = Selection(column, weights, **choices)
        try:
            return self._read(chosen)
        except Ambiguous as doubt:
            cause, answers = doubt.cause, doubt.answers
        # An answer about rows or marks is tried before it is offered. It may raise a new question.
        failures = {}
        for i, (setting, value, _) in enumerate(answers[:LISTED]):
            try:
                with suppress(Ambiguous):
                    if setting in ("rows", "missing", "keep"):
                        self._read(replace(chosen, **{setting: value}))
            except InputError as error:
                failures[i] = error
        if offered := [answer for i, answer in enumerate(answers) if i not in failures]:
            raise Ambiguous(cause, offered)
        raise failures.get(0, InputError(cause))

    def _read(self, chosen: Selection) -> Reading:
        grid = self.grid
        layout, span = self._within(*chosen.rows) if chosen.rows else self._named(chosen.column)
        rows, told = layout.data_rows(span)
        losses, weighting, notes = choose(layout, chosen)
        notes += [*grid.notes, *self._check_others(layout, span, losses, chosen)]
        entries = Entries(grid, rows, losses, chosen, self._opening.decimal)
        body, notes = slice(None), notes + told
        if not chosen.complete:
            body, told = Summaries(layout, entries).settle(keep=bool(chosen.rows))
            notes += told
        if not chosen.rows and rows[body][-1] == rows[-1]:
            layout.check_end(losses, rows[body])

        blank = layout.empty_cells(rows[body])
        values, told = entries.check(body, blank)
        rows, values = without(np.isnan(values), rows[body], values)
        masses, matched, notes = None, entries.matched, notes + told
        if weighting:
            entries = Entries(grid, rows, weighting, chosen, self._opening.decimal)
            masses, told = entries.check(slice(None), blank[:0])
            rows, values, masses = without(np.isnan(masses), rows, values, masses)
            _check_weights(weighting, masses, grid.numbers[rows])
            masses = _undo_widening(masses)
            matched, notes = matched | entries.matched, notes + told
        if unmatched := [quote(mark) for mark in chosen.marks if mark not in matched]:
            notes.append(Note(f"The missing mark {listing(unmatched)} matched no cell.", True))
        if chosen.complete:
            _check_complete(layout, span if chosen.rows else slice(None), rows, blank)

        values = 0 - values if chosen.negate else values  # -values would turn 0 into -0
        numbers, header = grid.numbers[rows], tuple(grid.numbers[layout.header.rows].tolist())
        loss = empirical(values, masses)
        return Reading(loss, values, masses, numbers, losses, weighting, header, (*notes,))

    def _named(self, column: Choice) -> tuple[Layout, slice]:
        """Return the longest table with numbers under this name, or else the longest of all."""
        for layout in self._layouts if isinstance(column, str) and not column.isdigit() else ():
            places = places_named(str(column), *layout.header.names)
            if any(x.numeric and x.place in places for x in layout.columns):
                return layout, layout.rows
        return self.main, self.main.rows

    def _within(self, first: int, last: int) -> tuple[Layout, slice]:
        """Return these rows, and the table that most of them belong to."""
        grid, main = self.grid, self.main
        chosen = (grid.numbers >= first) & (grid.numbers <= last)
        if not (found := longest(self._edges, chosen & grid.numeric)):
            end = grid.numbers[-1]
            raise InputError(f"rows {first} to {last} hold no numbers; the last row is {end}")
        layout = main if found[0] == main.part else Layout(grid, found[0], self._opening.header)
        span = slice(chosen.argmax(), chosen.nonzero()[0][-1] + 1)
        # Rows with no header of their own go by that of the longest table that has one.
        headed = [x for x in self._layouts if x.header.rows and x.width == layout.width]
        return layout if layout.header.rows or not headed else headed[0], span

    def _check_others(
        self, layout: Layout, span: slice, losses: Column, chosen: Selection
    ) -> Iterator[Note]:
        """Report the rows around the data, or ask if the data may go on in another table."""
        grid, others = self.grid, [x for x in self._layouts if x.part != layout.part]
        if chosen.rows:
            others = [x for x in others if x.rows.start < span.stop and span.start < x.rows.stop]
            rivals = [x for x in others if x.has_moved(layout, losses)]
        else:
            is_named = isinstance(chosen.column, str)
            rivals = [x for x in others if x.may_continue(layout, losses, is_named)]
        if rivals:
            tables = sorted([layout, *rivals], key=lambda x: x.rows.start)
            spans = [x.rows for x in tables]
            if len({(*x.header.names[0],) for x in tables if x.header.rows and x.width > 1}) < 2:
                spans.insert(0, slice(spans[0].start, spans[-1].stop))
            where = in_rows(grid.numbers[[x.part.start for x in tables[1:]]])
            cause = f"The data start afresh in {where}, so it is unclear which rows to read."
            raise Ambiguous(cause, [x for span in spans for x in self._offer(span, chosen)])

        header = [row for row in layout.header.rows if row < span.start]
        if len(header) > 1:
            names = [quote(x) for row in header for x in grid.row(row)[losses.place :][:1] if x]
            above = f", with {listing(names)} above the values" if names else ""
            yield Note(f"Took {in_rows(grid.numbers[header])} for the header{above}.")
        left = np.ones(grid.numbers.size, bool)
        left[span] = left[header] = False
        if (left & grid.numeric).any() and not chosen.rows:
            spans = [other.rows for other in others if not other.is_summary()]
            offers = (x for span in spans for x in self._offer(span, chosen, "read those instead"))
            cause = f"Left out {in_rows(grid.numbers[left])}, where there are other numbers."
            yield Note(cause, True, next(offers, None))
        elif left.any():
            outside = "chosen rows" if chosen.rows else "table"
            yield Note(f"Skipped {in_rows(grid.numbers[left])}, outside the {outside}.")

    def _offer(self, span: slice, chosen: Selection, effect: str = "") -> Iterator[Answer]:
        """Offer to read some rows without their summaries, if they can be read so."""
        with suppress(InputError):
            layout = self._within(*self.grid.ends(span))[0]
            losses, rows = choose(layout, chosen)[0], layout.data_rows(span)[0]
            entries = Entries(self.grid, rows, losses, chosen, self._opening.decimal)
            yield from Summaries(layout, entries).offer(effect)


def _check_complete(layout: Layout, span: slice, kept: Rows, blank: Rows) -> None:
    """Refuse a list in which some row of a span gave no value."""
    grid, left = layout.grid, ~layout.grid.comments
    left[kept] = left[layout.header.rows[:1]] = False
    if (lacking := np.union1d(grid.numbers[span][left[span]], blank)).size:
        cause = f"the list must be complete, but a value is lacking in {in_rows(lacking)}"
        raise InputError(f"{cause}; fill it in, or delete the row if it is a title or a note")


def _check_weights(column: Column, weights: Array, rows: Rows) -> None:
    if weights[i := (weights < 0).argmax()] < 0:
        raise InputError(f"row {rows[i]}: the weight {weights[i]:g} in {column.title} is negative")
    if not weights.any():
        raise InputError(f"the weights in {column.title} are all zero, in {in_rows(rows)}")


@quietly
def _undo_widening(weights: Array) -> Array:
    """Read shares that a binary file kept as float32 as the decimals that they print as."""
    narrow = weights.astype(np.float32)
    was_narrow = np.array_equal(narrow, weights) and bool((weights % 1).any())
    return as_reals("weights", narrow, as_printed=True) if was_narrow else weights
