"""Rows that sum up other rows. Read as a loss, a total would be the largest by far."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import InputError
from fdiv_core.reading.grid import DAMAGED, NAME, NUMBER, TOTAL, Census, Grid
from fdiv_core.reading.messages import Rows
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

_Labels = dict[int, list[str]]  # the statistics that a row may be, by its place among the values


def summary_rows(
    grid: Grid, rows: Rows, values: Array, census: Census, column: int
) -> tuple[dict[int, str], list[int]]:
    """Find the summary rows at the top and the foot, as places among the `values` of `column`.

    Return the statistic of each that is sure, and the places of those that are only likely.
    """
    labels = _labels(grid, rows, census, column)
    top = [place for place in labels if 2 * place < values.size]
    foot = [place for place in labels if place not in top]
    # A row of data may bear such a label too, and then counts among the others.
    trials = {(*top, *foot), (*top,), (*foot,), (*top[:-1], *foot), (*top, *foot[1:])}
    sure = max((_verified(values, {i: labels[i] for i in t}) for t in sorted(trials)), key=len)
    likely = {*_other_totals(grid, rows, values, list(sure)).tolist()}
    likely |= {place for place, names in labels.items() if sure or "count" in names}
    total, largest = values.sum(), int(np.abs(values).argmax())
    if values.size > 3 and largest in (0, values.size - 1) and total:
        likely |= {largest} if math.isclose(2 * values[largest], total) else set()
    return sure, sorted(likely - sure.keys())


def _labels(grid: Grid, rows: Rows, census: Census, column: int) -> _Labels:
    """Find the rows near either end that start with a statistic's name, or with a stray word."""
    places = sorted({*range(min(_EDGE, rows.size)), *range(max(rows.size - _EDGE, 0), rows.size)})
    wordless = census.mostly(NUMBER | DAMAGED) & (census.of(NAME) <= _EDGE)
    texts, labels = {}, {}
    for place in places:
        row = grid.part(rows[place], rows[place] + 1)
        for cell in np.flatnonzero(row.kinds & NAME)[:1]:
            text = row.written([cell])[0]
            names = [x for x, (w, _) in _STATISTICS.items() if re.search(rf"(?i)\b({w})\b", text)]
            if re.fullmatch(f"(?i)({SUM}):?", text):
                labels[place] = names
            # A row with a date, or with other numbers before the word, is an event.
            elif not (row.kinds & DAMAGED).any() and {*np.flatnonzero(row.kinds[:cell])} <= {
                column
            }:
                stray = cell == 0 and wordless[0]
                labels[place], texts[place] = names or (list(_STATISTICS) if stray else []), text
    # A label that repeats is a category, such as "Total loss".
    repeated = {place for place, text in texts.items() if [*texts.values()].count(text) > 1}
    return {place: names for place, names in labels.items() if names and place not in repeated}


def _verified(values: Array, labels: _Labels) -> dict[int, str]:
    """Compare the labelled rows, and the outermost of the others, with what lies between."""

    def inner(first: int, last: int) -> tuple[int, int]:
        while first in labels:
            first += 1
        while last in labels:
            last -= 1
        return first, last

    first, last = inner(0, values.size - 1)
    found: dict[int, str] = {}
    for ends in ([last], [first], [first, last]) if last - first >= _SHORT else ():
        low, high = inner(first + (first in ends), last - (last in ends))
        if all(_is_surely_sum(values[end], values[low : high + 1]) for end in ends):
            found, first, last = dict.fromkeys(ends, "sum"), low, high
            break
    others = values[first : last + 1]
    for place, names in labels.items():
        for name in names if not first <= place <= last else ():
            # One other row has only a total, and `np.std` would warn.
            if others.size > (names != ["sum"]) and _equals(values[place], name, others):
                found.setdefault(place, name)
    return found


def _unit(values: Array) -> float:
    """Return the last decimal place that the first of the values need."""
    return next((10.0**-k for k in range(15) if (values[:1000].round(k) == values[:1000]).all()), 0)


def _equals(value: float, name: str, others: Array, share: float = 2e-3) -> bool:
    """Tell whether a value is a statistic, up to rounding or, for a sum, up to a `share` of it."""
    rounding = _unit(np.array([value])) / 2
    if name == "sum":  # a total of unrounded amounts differs from the sum of the rounded ones
        rounding += _unit(others) * math.sqrt(others.size)
    return math.isclose(
        value,
        _STATISTICS[name][1](others),
        rel_tol=share if name == "sum" else 1e-9,
        abs_tol=min(rounding, (0.01 if name == "sum" else 0.05) * abs(value)),
    )


def _is_surely_sum(total: float, others: Array) -> bool:
    if np.count_nonzero(others) < _SHORT or not _equals(total, "sum", others, 1e-12):
        return False
    error = abs(total - others.sum())
    if others.size < 3 * _SHORT and error > 1e-4 * abs(total):
        return False
    if abs(total) > 2 * np.abs(others).max():
        return True
    if (others >= 0).all() or (others <= 0).all():
        return abs(total) != 2 * np.abs(others).max() or not error  # but not 1, 2, 4, 8 and so on
    # Where gains and losses cancel, the sum is no larger than a value, so only its digits tell.
    return bool(error + _unit(others) < 1e-3 * np.linalg.norm(others))


def _other_totals(grid: Grid, rows: Rows, values: Array, summaries: list[int]) -> Rows:
    """Return the places of the other rows that are labelled as totals, and refuse subtotals."""
    labelled = (
        np.searchsorted(grid.starts, np.flatnonzero(grid.kinds & TOTAL).astype(np.int32), "right")
        - 1
    )
    places = np.setdiff1d(np.flatnonzero(np.isin(rows, labelled)), summaries).astype(int)
    if places.size and not grid.line:
        before = np.concatenate([[0], values.cumsum()])
        starts = np.concatenate([[0], places[:-1] + 1])
        adds_up = np.isclose(before[places] - before[starts], values[places], rtol=1e-9, atol=0)
        adds_up &= (places - starts > 1) & (values[places] != 0)
        # Among many rows so labelled, as "Total loss" may be, a few add up by chance.
        if 4 * adds_up.sum() >= places.size:
            row = rows[places[adds_up.argmax()]] + 1
            raise InputError(f"row {row} is a total of the rows above it, not a loss; delete it")
    return places
