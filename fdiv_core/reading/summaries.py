"""Rows at the top or the foot of a table that sum up the others.

A row's label makes it a suspect, and its number proves it. One proof settles a whole footer.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product, takewhile
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.reading.entries import Entries
from fdiv_core.reading.grid import NEAR, without
from fdiv_core.reading.labels import Labels
from fdiv_core.reading.layout import Layout
from fdiv_core.reading.messages import Ambiguous, Answer, Note, Rows, in_rows, listing
from fdiv_core.reading.notation import SUM

# Each statistic's usual labels, and how to compute it.
_STATISTICS: dict[str, tuple[str, Callable[[Array], Any]]] = {
    "sum": (SUM, np.sum),
    "count": (f"count|n|number|no|obs|observations|records|rows|anzahl|(?:{SUM}) \\w+[^s]s", len),
    "mean": ("mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio", np.mean),
    "median": ("m[eé]dian[ae]?", np.median),
    "least": ("min|minimum|least|lowest|smallest", np.min),
    "largest": ("max|maximum|largest|highest|greatest|biggest", np.max),
    "range": ("range", np.ptp),
    "variance": ("var|varian(ce|z)", partial(np.var, ddof=1)),
    "standard deviation": (r"sd|std|st(d|andard)?\.? ?dev\w*", partial(np.std, ddof=1)),
}
# Whatever its label, a row is in doubt, or is proved, if luck would give its number so seldom.
_UNLIKELY, _NO_CHANCE = 1e-4, 1e-6


class Summaries:
    """The likely summaries in a column. A row is known by its place among those with a number."""

    def __init__(self, layout: Layout, entries: Entries):
        self._grid, self._every, self._marks = layout.grid, entries.rows, entries.marked_values
        no_number = ~np.isfinite(entries.values)
        self._rows, self._values = without(no_number, entries.rows, entries.values)
        # They are those outside `_body`, and `_inner`. `_proof` is empty if there is doubt.
        self._body, self._inner, self._proof = range(self._rows.size), list[int](), list[str]()
        if self._rows.size > 1:
            self._search(next((x.place for x in layout.columns if x != entries.column), None))

    def settle(self, keep: bool) -> tuple[slice, list[Note]]:
        """Return the part of the rows that is data, or ask. With `keep`, that is all of them."""
        places = [*range(self._body.start), *self._inner, *range(self._body.stop, self._rows.size)]
        if not places:
            return slice(None), []
        where = in_rows(self._grid.numbers[self._rows[places]])
        if keep:
            return slice(None), [Note(f"Kept {where}, which may sum up the other rows.", True)]
        if self._proof:
            cause = f"Left out {where}, with the {listing(self._proof)} of the other rows."
            return self._part(), [Note(cause, True)]
        cause = f"It is unclear whether the numbers in {where} are data or sum up other rows."
        cause += " Delete all rows that are not data, or keep them." if self._inner else ""
        every = Answer("rows", self._grid.ends(self._every), "keep every row")
        raise Ambiguous(cause, [*self.offer("leave them out"), every])

    def offer(self, effect: str) -> Iterator[Answer]:
        """Offer to read the rows that are no summaries, if they are one range."""
        if self._body and not self._inner:
            yield Answer("rows", self._grid.ends(self._every[self._part()]), effect)

    def _part(self) -> slice:
        """Return the part of all the rows, with a number or not, between the summaries."""
        above, below = self._rows[: self._body.start][-1:], self._rows[self._body.stop :][:1]
        start = np.searchsorted(self._every, above[0]) + 1 if above.size else None
        return slice(start, np.searchsorted(self._every, below[0]) if below.size else None)

    def _search(self, key: int | None) -> None:
        """Find the summaries. `key` is the column of labels."""
        grid, rows, values, last = self._grid, self._rows, self._values, self._rows.size - 1
        self._labels = labels = Labels(grid, key, rows)
        chances = dict(_chances(values, labels))
        unlabelled = np.flatnonzero(grid.kinds[key or 0, rows] == 0) if labels.blank else rows[:0]
        self._subtotals = _subtotals(values, labels.totals) | _subtotals(values, unlabelled)
        named = {i: names for i, label in labels.own.items() if (names := _names(label))}
        others = {*labels.odd, *labels.blank, *chances}
        self._suspects = {i: list[str]() for i in labels.trailing}
        self._suspects |= {i: ["sum", "mean", "count"] for i in others} | named

        start, stop, matches = max(self._cuts(), key=lambda cut: len(cut[2]))
        firm = labels.sums | (labels.odd & named.keys())
        firm |= {i for i, chance in chances.items() if chance < _NO_CHANCE}
        is_proved = bool(firm & matches.keys()) or len(matches) > 1
        is_proved &= key is not None or stop >= last  # nothing tells more footer from more data

        rest = range(start, stop)
        totals = {*labels.sums, *self._subtotals, *chances}
        totals |= labels.blank & {last} & {int(values.argmax())}  # perhaps one that is out of date
        ends = {i for way in (rest, rest[::-1]) for i in takewhile(self._suspects.get, way)}
        doubtful = {i for i in totals | (ends & labels.odd) if i in rest}
        start = max([start, *(i + 1 for i in doubtful & ends if 2 * i < last)])
        stop = min([stop, *(i for i in doubtful if i > start and self._can_end(start, i))])
        self._body = range(start, stop)
        self._inner = sorted(i for i in doubtful if i in self._body)
        self._proof = [*dict.fromkeys(matches.values())] if is_proved and not doubtful else []

    def _cuts(self) -> Iterator[tuple[int, int, dict[int, str]]]:
        """Yield each start and end of the data, the widest first, and what the other rows equal."""
        size, suspects = self._values.size, self._suspects
        starts = [i + 1 for i in takewhile(suspects.get, range(size))]
        for start, stop in product([0, *starts[:8]], [size, *sorted(suspects, reverse=True)]):
            if start < stop and self._can_end(start, stop):
                outer = sorted(suspects.keys() & {*range(start), *range(stop, size)})
                bodies = [self._values[start:stop]]
                if outer and self._marks.size:  # a total may or may not include the marks
                    bodies += without(np.isin(bodies[0], self._marks), bodies[0])
                claims = [(i, name) for i in outer for name in suspects[i]]
                yield start, stop, dict(x for y in bodies for x in _true(claims, self._values, y))

    def _can_end(self, start: int, stop: int) -> bool:
        """Tell whether the rows from `stop` on could all be a footer."""
        below = range(stop, self._values.size)
        if len(below) > NEAR or any(i > stop for i in self._subtotals):
            return False
        unknown = {*below} - self._suspects.keys()
        return not unknown & self._labels.usual and len(unknown) < stop - start


def _names(label: str) -> list[str]:
    return [x for x, (words, _) in _STATISTICS.items() if re.search(rf"(?i)\b({words})\b", label)]


def _unit(values: Any) -> float:
    """Return the last decimal place that the first of the values need."""
    first = np.atleast_1d(values)[:1000]
    return next((10.0**-k for k in range(15) if (first.round(k) == first).all()), 0)


def _true(claims: list[tuple[int, str]], values: Array, others: Array) -> Iterator[tuple[int, str]]:
    """Yield the claims that hold up to rounding, each that a value is a statistic of `others`."""
    claims = [(i, name) for i, name in claims if others.size > (name != "sum")]
    found = {name: _STATISTICS[name][1](others) for name in {name for _, name in claims}}
    for i, name in claims:
        rounding, size = _unit(values[i]) / 2, abs(values[i])
        allowed = max(min(rounding, size / 20), size / 1e9)
        if name == "sum":  # a total of unrounded amounts differs from the sum of the rounded ones
            allowed = max(min(rounding + _unit(others) * others.size**0.5, size / 100), size / 500)
        if abs(values[i] - found[name]) <= allowed:
            yield i, name


def _chances(values: Array, labels: Labels) -> Iterator[tuple[int, float]]:
    """Find the rows that may be the sum of the others, and how often luck would give as much."""
    last, unit, first = values.size - 1, _unit(values), max(3, values.size - NEAR)
    if np.count_nonzero(values) <= 3:
        return
    step = unit * abs(np.gcd.reduce(np.round(values[:1000] / (unit or 1)).astype(int)))
    sums = values[:first].sum() + np.append(0, values[first:last].cumsum())
    for i, total in [(0, values[1:].sum()), *enumerate(sums, first)]:
        size, error, others = (
            abs(values[i]),
            abs(values[i] - total),
            values[:i] if i else values[1:],
        )
        if not size or error > size / 100:
            continue
        is_exact, largest = error <= size / 1e12, np.abs(others).max()
        # A tie is no sum, and in 1, 2, 4, 8 each value is nearly the sum of those before it.
        is_rounded = error <= _unit(values[i]) / 2 + unit * last**0.5 and size != 2 * largest
        chance = (step + error) / max(size, np.linalg.norm(others))
        chance *= largest / size / others.size if size > largest else 1  # it is a record too
        chance /= 100 if i in labels.apart else 1
        is_plain = is_exact and i in (0, last) and (i not in labels.texts or chance < 0.01)
        if size != largest and (is_plain or ((is_exact or is_rounded) and chance < _UNLIKELY)):
            yield i, chance
    rounding = max(_unit(values[-1]), abs(values[-1]) / 1e12)
    if 2 * abs(values[-1] - sums[-1] / last) <= rounding:  # the last row may be the mean too
        chance = rounding / values.std() / (100 if last in labels.apart else 1)
        yield from [(last, chance)] if chance < _UNLIKELY else []


def _subtotals(values: Array, places: Rows) -> set[int]:
    """Return those of some rows that add up the rows since the one before."""
    if not places.size:
        return set()
    before, starts = np.append(0, values.cumsum()), np.append(0, places[:-1] + 1)
    adds_up = np.isclose(before[places] - before[starts], values[places], rtol=1e-9, atol=0)
    adds_up &= (places - starts > 1) & (values[places] != 0)
    # Among many rows labelled "Total loss", a few add up by chance.
    return {*places[adds_up].tolist()} if 4 * adds_up.sum() >= places.size else set()
