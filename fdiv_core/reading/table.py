"""A parsed file, and the choice of its loss and weights."""

from dataclasses import dataclass, field

import numpy as np

from fdiv_core.common.arrays import Array, Mask, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.losses.sample import empirical
from fdiv_core.reading.columns import Column, find
from fdiv_core.reading.messages import Ambiguous, Rows, in_rows, listing, quote
from fdiv_core.reading.totals import ends_with_total

Choice = str | int | None


@dataclass(frozen=True, eq=False)
class Reading:
    """`values`, `weights` and `rows` match one to one, and keep the rows of weight zero."""

    loss: Loss
    values: Array
    weights: Array | None
    rows: Rows
    column: Column
    weight_column: Column | None
    notes: tuple[str, ...]
    places: Rows  # of each value among the entries, from 1, with the missing ones counted


@dataclass(frozen=True, eq=False)
class Table:
    """Every column's numbers, parsed once. The file itself is not kept."""

    columns: tuple[Column, ...]
    filled: Mask = field(repr=False)  # which rows below the header hold anything
    first_row: int = 1
    one_row: bool = False  # the values lie side by side in `first_row`
    total_rows: Rows = field(default_factory=lambda: np.empty(0, np.int32), repr=False)
    notes: tuple[str, ...] = ()
    name: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    @quietly
    def select(
        self, column: Choice = None, weights: Choice = None, negate: bool = False
    ) -> Reading:
        if not isinstance(negate, bool | np.bool_):
            raise InputError(f"negate must be True or False, got {quote(negate)}")
        notes = list(self.notes)
        weighting = None if weights is None else self._find("weights", weights)
        chosen = self._only(weighting, notes) if column is None else self._find("column", column)
        if chosen is weighting:
            raise InputError(f"{chosen.title} cannot be both the loss and the weights")

        kept = self._present(chosen, notes)
        values, rows = chosen.values[kept].astype(np.float64, copy=False), self._rows(kept)
        if ends_with_total(values, rows, self.total_rows, notes):
            kept[rows[-1] - self.first_row] = False
            values, rows = values[:-1], rows[:-1]
        masses, places = None, np.arange(1, kept.size + 1, dtype=np.int32)[kept]
        if weighting:
            weighted = self._present(weighting, notes, among=kept)
            values, rows = values[weighted[kept]], rows[weighted[kept]]
            places = places[weighted[kept]]
            masses = weighting.values[weighted].astype(np.float64, copy=False)
            _check_weights(weighting, masses, rows)
        if negate:
            np.subtract(0, values, out=values)  # -values would turn 0 into -0
        loss = empirical(values, masses)
        return Reading(loss, values, masses, rows, chosen, weighting, tuple(notes), places)

    def key(self, column: Column) -> str | int:
        """What to pass to `select` for this column: its name, if that tells it apart."""
        unique = column.name and sum(other.name == column.name for other in self.columns) == 1
        return column.name if unique else column.position

    def _find(self, argument: str, wanted: Choice) -> Column:
        at = {column.position - 1: column for column in self.columns}
        names = [at[place].name if place in at else "" for place in range(max(at) + 1)]
        place = find(argument, "column", wanted, names)
        if place not in at:
            raise InputError(f"column {place + 1} is empty")
        return at[place]

    def _only(self, weighting: Column | None, notes: list[str]) -> Column:
        """The one column that can be the loss."""
        others = [column for column in self.columns if column is not weighting]
        indexes = [column for column in others if column.is_index]
        rest = [column for column in others if not column.is_index]
        numeric = [column for column in rest if column.numeric]
        if len(numeric) > 1:
            cause = f"The file has {len(numeric):,} numeric columns, and any could be the loss."
            raise Ambiguous("column", [self.key(column) for column in numeric], cause)
        if not numeric and len(rest) != 1:
            besides = f" besides {listing([c.title for c in indexes])}, a row index" * bool(indexes)
            besides += " besides the weights" * (bool(weighting) and not indexes)
            example = next((f": {column.fault}" for column in reversed(rest)), "")
            raise InputError(f"the file has no column of numbers{besides}{example}")
        chosen = (numeric or rest)[0]
        notes += [f"Ignored {column.title}, a row index." for column in indexes]
        if empty := [column.title for column in rest if not any(column.preview)]:
            notes.append(f"Read {chosen.title}; there is nothing in {listing(empty)}.")
        return chosen

    def _present(self, column: Column, notes: list[str], among: Mask | None = None) -> Mask:
        column.check()
        notes += column.notes
        missing = np.isnan(column.values)
        present = ~missing if among is None else among & ~missing
        if not present.any():
            raise InputError(
                f"{column.title} has no numbers{' beside the losses' * (among is not None)}"
            )
        if (infinite := np.isinf(column.values)).any():
            row = self._rows(infinite)[0]
            raise InputError(f"row {row}: the value in {column.title} is infinite or too large")
        if among is not None:
            missing &= among
        elif len(self.columns) > 1:  # in a lone column, a blank row is an empty cell
            missing &= self.filled
        if count := np.count_nonzero(missing):
            cells = f"{count:,} empty or NA cell{'s' * int(count > 1)}"
            notes.append(f"Left out {cells} of {column.title}, in {in_rows(self._rows(missing))}.")
        return present

    def _rows(self, chosen: Mask) -> Rows:
        if self.one_row:
            return np.full(np.count_nonzero(chosen), self.first_row, np.int32)
        return np.arange(self.first_row, self.first_row + chosen.size, dtype=np.int32)[chosen]


def _check_weights(column: Column, weights: Array, rows: Rows) -> None:
    if (negative := weights < 0).any():
        first = negative.argmax()
        raise InputError(
            f"row {rows[first]}: the weight {weights[first]:g} in {column.title} is negative"
        )
    if not weights.any():
        raise InputError(f"the weights in {column.title} are all zero, in {in_rows(rows)}")
