"""Numbers that are probably not losses: summary rows, and nines that mean "missing"."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.columns import Column
from fdiv_core.reading.grid import DAMAGED, NAME, NUMBER, Census, Grid
from fdiv_core.reading.messages import Note, Rows, listing, with_remedy
from fdiv_core.reading.shapes import matching

_TOTAL = r"(grand |sub-? ?)?tota+l[es]?|(gesamt|zwischen)?summe|sum|summa|suma|somme|(ins)?gesamt"
_MEAN = "mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio"
# Each statistic's usual labels, and the values that it may have.
_STATISTICS: dict[str, tuple[str, Callable[[Array], list[float]]]] = {
    "sum": (f"{_TOTAL}|all|overall", lambda x: [x.sum()]),
    "count": (
        f"count|n|number|no. of|obs|observations|records|rows|anzahl|{_TOTAL}",
        lambda x: [x.size],
    ),
    "mean": (_MEAN, lambda x: [x.mean()]),
    "median": ("m[eé]dian[ae]?|50%", lambda x: [np.median(x)]),
    "least": ("min|minimum|least|lowest|smallest|low", lambda x: [x.min()]),
    "largest": ("max|maximum|largest|highest|greatest|biggest|high", lambda x: [x.max()]),
    "standard deviation": (
        r"sd|st(an)?d(ard)?\.? ?(dev\w*)?",
        lambda x: [x.std(), x.std(ddof=min(x.size - 1, 1))],
    ),
    "quartile": ("[27]5%|quartile|q[13]", lambda x: list(np.quantile(x, [0.25, 0.75]))),
}
_ODD = "?"  # the label of a row that has a word where the others have a number or a date
_EDGE = 12  # summary rows are among so many at either end
_SHORT = 6  # among fewer values, one may well equal the sum of the others


def summary_rows(
    grid: Grid, rows: Rows, values: Array, census: Census, column: Column
) -> tuple[dict[int, str], list[int]]:
    """Find summary rows at the top and the foot, as places among `values`.

    Return the statistic of each that is sure, and the places of those that are only likely.
    """
    labels = _labels(grid, rows, census, column)
    sure = _verified(values, labels)
    if failed := labels.keys() - sure.keys():  # these may be data, which the others then count
        sure = max(sure, _verified(values, {i: labels[i] for i in labels.keys() - failed}), key=len)
    totals = _labelled_totals(grid, rows, values, list(sure))
    likely = {i for i in labels if re.match(f"(?i)({_TOTAL}|{_MEAN}|count)\\b", labels[i]) or sure}
    if not sure and values.size > 3:
        total, largest = values.sum(), np.abs(values).argmax()
        if largest in (0, values.size - 1) and total and math.isclose(2 * values[largest], total):
            likely.add(int(largest))
    return sure, sorted((likely | set(totals.tolist())) - sure.keys())


def _labels(grid: Grid, rows: Rows, census: Census, column: Column) -> dict[int, str]:
    """Return the labels of the rows near either end that look like summaries."""
    places = sorted({*range(min(_EDGE, rows.size)), *range(max(rows.size - _EDGE, 0), rows.size)})
    known = "(?i)(?<!\\w)(" + "|".join(words for words, _ in _STATISTICS.values()) + r")(?!\w)"
    unworded = np.flatnonzero(census.mostly(NUMBER | DAMAGED) & (census.of(NAME) <= _EDGE))
    labels = {}
    for place, cells in zip(places, grid.rows(rows[places]), strict=True):
        cells[column.position - 1] = ""
        kinds = grid.part(rows[place], rows[place] + 1).kinds
        named = [cell for cell in cells if len(cell) < 60 and re.search(known, cell)]
        if (kinds[unworded[unworded < kinds.size]] & NAME).any() and not named:
            named = [_ODD]
        if named:
            labels[place] = named[0]
    # A label that the data bear too, such as "High" or "Q1", is a category.
    middle = np.linspace(
        0, rows.size - 1, min(rows.size, 200, 100_000 // census.counts.shape[0] + 2), dtype=int
    )
    others = {cell for row in grid.rows(rows[np.setdiff1d(middle, list(labels))]) for cell in row}
    texts = list(labels.values())
    return {
        i: x for i, x in labels.items() if x == _ODD or (x not in others and texts.count(x) <= 2)
    }


def _verified(values: Array, labels: dict[int, str]) -> dict[int, str]:
    """Compare the labelled rows, and the outermost of the others, with what lies between."""
    first, last = 0, values.size - 1
    found: dict[int, str] = {}
    for attempt in range(2):
        while first in labels:
            first += 1
        while last in labels:
            last -= 1
        for top, foot in ((0, 1), (1, 0), (1, 1)) if not attempt and last - first >= _SHORT else ():
            ends, others = [first] * top + [last] * foot, values[first + top : last + 1 - foot]
            if all(_is_surely_sum(values[end], others) for end in ends):
                found, first, last = dict.fromkeys(ends, "sum"), first + top, last - foot
                break
    others = values[first : last + 1]
    for place, label in labels.items() if others.size else ():
        value = values[place]
        for name, (words, statistic) in _STATISTICS.items():
            if first <= place <= last or not (
                label == _ODD or re.search(f"(?i)(?<!\\w)({words})(?!\\w)", label)
            ):
                continue
            # A total of unrounded amounts differs a little from the sum of the rounded ones.
            slack = _slack(value, others) if name == "sum" else _unit(values[place : place + 1]) / 2
            slack = min(slack, 0.05 * abs(value))
            relative = 2e-3 if name == "sum" and label != _ODD else 1e-9
            if any(
                math.isclose(value, x, rel_tol=relative, abs_tol=slack) for x in statistic(others)
            ):
                found.setdefault(place, name)
    return found


def _unit(values: Array) -> float:
    """Return the last decimal place that some of the values need."""
    return next((10.0**-k for k in range(15) if (values.round(k) == values).all()), 0.0)


def _slack(total: float, others: Array) -> float:
    """Return how far rounding may put a total from the sum of the others."""
    rounding = _unit(np.array([total])) / 2 + _unit(others[:1000]) * math.sqrt(others.size)
    return rounding + 1e-12 * abs(total)


def _is_surely_sum(total: float, others: Array) -> bool:
    error = abs(total - others.sum())
    if (
        not error <= min(_slack(total, others), 0.01 * abs(total))
        or np.count_nonzero(others) < _SHORT
    ):
        return False
    largest = np.abs(others).max()
    if abs(total) == 2 * largest and error:  # 1, 2, 4, 8 and so on
        return False
    # Where gains and losses cancel, the sum is no larger than a value, so only its digits tell.
    cancels = np.abs(others).sum() > 2 * abs(total) and abs(total) < 2 * largest
    return not cancels or error + _unit(others[:1000]) < 1e-3 * np.linalg.norm(others)


def _labelled_totals(grid: Grid, rows: Rows, values: Array, summaries: list[int]) -> Rows:
    """Return the places of the other rows labelled as totals, and refuse true subtotals."""
    part = grid.part(rows[0], rows[-1] + 1)
    if part.text is None or grid.line or not (worded := part.kinds & NAME > 0).any():
        return np.empty(0, int)
    words = part.text.filter(worded).dictionary_encode()
    label = f"(?i)^({_TOTAL}|mean|average)\\b|\\btotal:?$"
    worded[worded] = matching(words.dictionary, label)[words.indices.to_numpy()]
    labelled: Mask = np.logical_or.reduceat(worded, part.starts[:-1])[rows - rows[0]]
    labelled[summaries] = False
    if (places := np.flatnonzero(labelled)).size:
        before = np.concatenate([[0], values.cumsum()])
        starts = np.concatenate([[0], places[:-1] + 1])
        adds_up = np.isclose(before[places] - before[starts], values[places], rtol=1e-9, atol=0)
        adds_up &= (places - starts > 1) & (values[places] != 0)
        # Among many rows so labelled, as "Total loss" may be, a few add up by chance.
        if 4 * adds_up.sum() >= places.size:
            row = rows[places[adds_up.argmax()]] + 1
            raise InputError(f"row {row} is a total of the rows above it, not a loss; delete it")
    return places


def nines(values: Array, column: Column, marks: tuple[float | str, ...]) -> Iterator[Note]:
    """Warn of far-off values made of nines that repeat, such as -99.99."""
    suspects = []
    for extreme in (np.min, np.max):
        while values.size and re.fullmatch(r"-9|-?9[9.]*9", _digits(value := extreme(values))):
            suspects.append((float(value), np.count_nonzero(values == value)))
            values = values[values != value]
    if suspects and values.size:
        low, high = values.min(), values.max()
        spread = np.ptp(np.quantile(values, [0.01, 0.99])) / 2
        suspects = [(x, n) for x, n in suspects if x < 0 <= low or max(low - x, x - high) > spread]
    if repeated := [(float(_digits(value)), count) for value, count in suspects if count > 1]:
        found = listing([f"{value:.15g} in {count:,} rows" for value, count in repeated])
        cause = f"Kept {found} of {column.title}, though such nines often mean a missing value."
        yield with_remedy(cause, "leave them out", "missing", (*marks, *(x for x, _ in repeated)))


def _digits(value: float) -> str:
    """A file of 32-bit floats holds -99.99 as -99.98999786."""
    return f"{float(str(np.float32(value))) if np.float32(value) == value else value:.15g}"
