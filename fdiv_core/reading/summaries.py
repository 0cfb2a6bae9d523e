"""Numbers that are no losses: rows that sum up the others, and nines that mean "missing"."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import InputError
from fdiv_core.reading.grid import DAMAGED, NAME, TOTAL, holding
from fdiv_core.reading.layout import Column, Layout
from fdiv_core.reading.messages import Note, Rows, in_rows, listing, with_remedy
from fdiv_core.reading.notation import SUM

# Each statistic's usual labels, and how to compute it.
_STATISTICS: dict[str, tuple[str, Callable[[Array], Any]]] = {
    "sum": (SUM, np.sum),
    "count": (f"count|n|number|no|obs|observations|records|rows|anzahl|(?:{SUM}) \\w+[^s]s", len),
    "mean": ("mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio", np.mean),
    "median": ("m[eé]dian[ae]?", np.median),
    "least": ("min|minimum|least|lowest|smallest", np.min),
    "largest": ("max|maximum|largest|highest|greatest|biggest", np.max),
    "standard deviation": (r"sd|std|st(d|andard)?\.? ?dev\w*", partial(np.std, ddof=1)),
}
_EDGE = 12  # summary rows are among so many at either end
_SHORT = 6  # among fewer values, one may well equal the sum of the others


def summaries(
    layout: Layout, column: Column, rows: Rows, values: Array, keep: bool
) -> tuple[list[int], list[Note]]:
    """Return the places of the summary rows among the values. With `keep`, only warn of them."""
    labels, size, numbers = _labels(layout, column, rows), values.size, layout.grid.numbers
    # The data may start and end at a label, or one row further in, since a sum needs no label.
    starts = {0, 1, *(i + step for i in labels if 2 * i < size for step in (1, 2))}
    stops = {size, size - 1, *(i - step for i in labels if 2 * i >= size for step in (0, 1))}
    sure, best = dict[int, str](), 0
    for start, stop in product(sorted(starts), sorted(stops, reverse=True)):
        outer, others = (
            [*range(start), *range(stop, size)] if start < stop else [],
            values[start:stop],
        )
        found = {i: x for i in outer if (x := _statistic(values[i], labels.get(i, []), others))}
        if (merit := len(found) - len({*outer} - {*found, *labels})) > best:
            sure, best = found, merit
    likely = {i for i, names in labels.items() if sure or "count" in names}
    likely |= {*_other_totals(layout, rows, values, [*sure])}
    total = values.sum()
    likely |= {
        i for i in (0, size - 1) if size > 3 and total and math.isclose(2 * values[i], total)
    }

    dropped, notes = [] if keep else sorted(sure), []
    if dropped:
        names = listing(list(dict.fromkeys(sure[place] for place in dropped)))
        cause = f"Left out {in_rows(numbers[rows[dropped]])}, the {names} of the other rows."
        notes.append(with_remedy(cause, "keep every row", "rows", numbers[rows[[0, -1]]].tolist()))
    if doubtful := sorted({*likely, *sure} - {*dropped}):
        cause = f"Kept {in_rows(numbers[rows[doubtful]])}, which may be a summary of the others."
        notes.append(Note(f"{cause} The rows setting can leave it out.", True))
    return dropped, notes


def _labels(layout: Layout, column: Column, rows: Rows) -> dict[int, list[str]]:
    """Name the statistics that each row near an end may be, going by its first word."""
    grid, places = layout.grid, range(rows.size)
    wordless = layout.survey.dated[0] and np.count_nonzero(layout.survey.kinds[0] & NAME) <= _EDGE
    labels, texts = {}, []
    for place in sorted({*places[:_EDGE], *places[-_EDGE:]}):
        kinds = grid.kinds[:, rows[place]]
        for cell in np.flatnonzero(kinds & NAME)[:1]:
            texts.append(text := grid.row(rows[place])[cell])
            names = [x for x, (w, _) in _STATISTICS.items() if re.search(rf"(?i)\b({w})\b", text)]
            # A row with a date, or with other numbers before the word, is an event.
            if holding(kinds, DAMAGED) or {*np.flatnonzero(kinds[:cell])} - {column.position - 1}:
                names = ["sum"] if holding(kinds, TOTAL) else []
            elif cell == 0 and wordless:
                names = names or list(_STATISTICS)
            labels[place] = text, names
    # A label that repeats is a category, such as "Total loss".
    return {
        place: names
        for place, (text, names) in labels.items()
        if names and (texts.count(text) == 1 or re.fullmatch(f"(?i)({SUM}):?", text))
    }


def _unit(values: Array) -> float:
    """Return the last decimal place that the first of the values need."""
    return next((10.0**-k for k in range(15) if (values[:1000].round(k) == values[:1000]).all()), 0)


def _statistic(value: float, names: list[str], others: Array) -> str:
    """Return which of the named statistics a value is, up to rounding. A sum needs no name."""
    rounding, size, total = _unit(np.array([value])) / 2, abs(value), others.sum()
    # A total of unrounded amounts differs from the sum of the rounded ones.
    error = abs(value - total)
    adds_up = error <= max(
        min(rounding + _unit(others) * others.size**0.5, size / 100), size / 1e12
    )
    for name in names if others.size > (names != ["sum"]) else ():  # one row has only a total
        allowed = size / 500 if name == "sum" else max(min(rounding, size / 20), size / 1e9)
        if abs(value - _STATISTICS[name][1](others)) <= allowed or (name == "sum" and adds_up):
            return name
    if not adds_up or np.count_nonzero(others) < _SHORT:
        return ""
    if others.size < 3 * _SHORT and error > size / 1e4:
        return ""
    twice = 2 * np.abs(others).max()
    if size > twice or others.min() >= 0 or others.max() <= 0:
        return "sum" if size != twice or not error else ""  # not 1, 2, 4, 8 and so on
    # Where gains and losses cancel, the sum is no larger than a value, so only its digits tell.
    return "sum" if error + _unit(others) < 1e-3 * np.linalg.norm(others) else ""


def _other_totals(layout: Layout, rows: Rows, values: Array, found: list[int]) -> list[int]:
    """Return the places of the other rows that are labelled as totals, and refuse subtotals."""
    places = np.setdiff1d(np.flatnonzero(holding(layout.grid.kinds, TOTAL)[rows]), found).astype(
        int
    )
    if places.size:
        before, starts = np.append(0, values.cumsum()), np.append(0, places[:-1] + 1)
        adds_up = np.isclose(before[places] - before[starts], values[places], rtol=1e-9, atol=0)
        adds_up &= (places - starts > 1) & (values[places] != 0)
        # Among many rows so labelled, as "Total loss" may be, a few add up by chance.
        if 4 * adds_up.sum() >= places.size:
            row = layout.grid.numbers[rows[places[adds_up.argmax()]]]
            raise InputError(f"row {row} is a total of the rows above it, not a loss; delete it")
    return places.tolist()


def nines(values: Array, column: Column, marks: tuple[float | str, ...]) -> Iterator[Note]:
    """Warn of nines that repeat far from the other values. `marks` are those already given."""
    counts = {}
    for extreme in (np.min, np.max):
        while values.size and re.fullmatch("-9|-?9[9.]*9", text := _text(value := extreme(values))):
            others = values != value
            counts[float(text)], values = values.size - others.sum(), values[others]
    if counts and values.size:
        low, high = values.min(), values.max()
        far = np.ptp(np.quantile(values, [0.01, 0.99])) / 2
        counts = {x: n for x, n in counts.items() if x < 0 <= low or max(low - x, x - high) > far}
    if repeated := [int(x) if x.is_integer() else x for x, count in counts.items() if count > 1]:
        found = listing([f"{value} in {counts[value]:,} rows" for value in repeated])
        cause = f"Kept {found} of {column.title}, though such nines often mean a missing value."
        yield with_remedy(cause, "leave them out", "missing", (*marks, *repeated))


def _text(value: float) -> str:
    """A file of 32-bit floats holds -99.99 as -99.98999786."""
    narrow = np.float32(value)
    return f"{float(str(narrow)) if float(narrow) == value else value:.15g}"
