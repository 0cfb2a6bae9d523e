"""Numbers that are no losses: rows that sum up the others, and nines that mean "missing"."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.choices import Mark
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
) -> tuple[Mask, list[Note]]:
    """Tell which of the values are summaries to leave out. With `keep`, only warn of them."""
    labels, numbers = _labels(layout, column, rows), layout.grid.numbers
    sure = _verified(values, labels)
    likely = {place for place, names in labels.items() if sure or "count" in names}
    likely |= {*sure, *_other_totals(layout, rows, values, [*sure])}
    if values.size > 3 and (total := values.sum()):
        likely |= {end for end in (0, values.size - 1) if math.isclose(2 * values[end], total)}

    is_summary, notes = np.zeros(values.size, bool), []
    if dropped := [] if keep else sorted(sure):
        is_summary[dropped] = True
        names = listing(list(dict.fromkeys(sure[place] for place in dropped)))
        cause = f"Left out {in_rows(numbers[rows[dropped]])}, the {names} of the other rows."
        notes.append(with_remedy(cause, "keep every row", "rows", numbers[rows[[0, -1]]].tolist()))
    if doubtful := sorted(likely - {*dropped}):
        cause = f"Kept {in_rows(numbers[rows[doubtful]])}, which may be a summary of the others."
        rest = np.delete(np.arange(values.size), [*likely])
        if rest.size and rest[-1] - rest[0] < rest.size:  # one range holds the others
            ends = numbers[rows[rest[[0, -1]]]].tolist()
            notes.append(with_remedy(cause, "read only those", "rows", ends))
        else:
            notes.append(Note(cause, True))
    return is_summary, notes


def _verified(values: Array, labels: dict[int, list[str]]) -> dict[int, str]:
    """Find the ends of the data that make the most outer rows a statistic, and name those."""
    # The data may start and end at a label, or one row further in, since a sum needs no label.
    size = values.size
    starts = {0, 1, *(i + step for i in labels if 2 * i < size for step in (1, 2))}
    stops = {size, size - 1, *(i - step for i in labels if 2 * i >= size for step in (0, 1))}
    best, most = dict[int, str](), 0
    for start, stop in product(sorted(starts), sorted(stops, reverse=True)):
        outer = [*range(start), *range(stop, size)] if start < stop else []
        named = {i: _statistic(values[i], labels.get(i, []), values[start:stop]) for i in outer}
        found = {place: name for place, name in named.items() if name}
        unexplained = named.keys() - found.keys() - labels.keys()
        if len(found) - len(unexplained) > most:
            best, most = found, len(found) - len(unexplained)
    return best


def _labels(layout: Layout, column: Column, rows: Rows) -> dict[int, list[str]]:
    """Name the statistics that each row near an end may be, going by its first word."""
    grid, places = layout.grid, range(rows.size)
    wordless = layout.survey.dated[0] and np.count_nonzero(layout.survey.kinds[0] & NAME) <= _EDGE
    labels, texts = {}, {}
    for place in sorted({*places[:_EDGE], *places[-_EDGE:]}):
        kinds = grid.kinds[:, rows[place]]
        if not holding(kinds, NAME):
            continue
        first = int((kinds & NAME > 0).argmax())
        text = grid.row(rows[place])[first]
        # A row with a date, or with other numbers before the word, is an event.
        before = {*np.flatnonzero(kinds[:first])} - {column.position - 1}
        if re.fullmatch(f"(?i)({SUM}):?", text):
            labels[place] = ["sum"]
        elif not before and not holding(kinds, DAMAGED):
            names = [x for x, (w, _) in _STATISTICS.items() if re.search(rf"(?i)\b({w})\b", text)]
            labels[place] = names or (list(_STATISTICS) if first == 0 and wordless else [])
            texts[place] = text
    # A label that repeats is a category, such as "Total loss".
    repeated = {place for place, text in texts.items() if [*texts.values()].count(text) > 1}
    return {place: names for place, names in labels.items() if names and place not in repeated}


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
    is_total = holding(layout.grid.kinds, TOTAL)
    places = np.flatnonzero(is_total[rows] if is_total.any() else [])
    places = places[~np.isin(places, found)]
    if places.size:
        before, starts = np.append(0, values.cumsum()), np.append(0, places[:-1] + 1)
        adds_up = np.isclose(before[places] - before[starts], values[places], rtol=1e-9, atol=0)
        adds_up &= (places - starts > 1) & (values[places] != 0)
        # Among many rows so labelled, as "Total loss" may be, a few add up by chance.
        if 4 * adds_up.sum() >= places.size:
            row = layout.grid.numbers[rows[places[adds_up.argmax()]]]
            raise InputError(f"row {row} is a total of the rows above it, not a loss; delete it")
    return places.tolist()


def nines(values: Array, column: Column, marks: tuple[Mark, ...]) -> Iterator[Note]:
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
