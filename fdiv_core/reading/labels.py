"""What the labels of the rows near a table's ends say: which look like data, and which do not."""

import re
from collections import Counter
from itertools import compress, dropwhile, takewhile

import numpy as np

from fdiv_core.reading.grid import MISSING, NAME, NEAR, TOTAL, Grid, holding
from fdiv_core.reading.messages import Rows
from fdiv_core.reading.notation import BARE_TOTAL, MEASURE


class Labels:
    """The labels of some rows, which are known by their places among `rows`.

    `key` is the column of labels. `own` has the labels that are no category, such as a repeated
    "Total loss". `usual` rows are labelled like others, and `odd` ones stand out. `sums` are
    labelled as a total and nothing else. `blank` rows lack the label that most have, and
    `trailing` ones follow the last of a series such as c1, c2, c3.
    """

    def __init__(self, grid: Grid, key: int | None, rows: Rows):
        every = range(rows.size)
        self.totals = np.flatnonzero(holding(grid.kinds, TOTAL)[rows])
        places = sorted({*every[:NEAR], *every[-NEAR:], *self.totals[:NEAR].tolist()})
        self.texts = texts = {
            i: text for i in places if (text := _label(grid, key, rows[i], i > 0))
        }
        stems = {i: re.sub(r"[-+\d.,]+", "9", re.sub(r"^\D$", "a", x)) for i, x in texts.items()}
        repeats, kin = Counter(texts.values()), Counter(stems.values())
        series = {stem for stem, count in kin.items() if count > max(1, len(places) / 2)}
        self.own = {i: x for i, x in texts.items() if repeats[x] == 1 and stems[i] not in series}
        self.sums = {i for i, text in texts.items() if re.fullmatch(BARE_TOTAL, text)}
        measures = self.sums | {i for i, text in self.own.items() if re.search(MEASURE, text)}
        self.usual = {i for i, stem in stems.items() if kin[stem] > 1} - measures
        below_gap = _below_gap(grid, rows)
        self.odd = measures | _unnumbered(stems) | (below_gap & texts.keys()) - self.usual
        self.blank = {*places} - texts.keys() if 2 * len(texts) > len(places) else set[int]()
        end = max((i for i in stems if stems[i] in series), default=rows.size)
        self.trailing = {i for i in stems if i > end}
        self.apart = self.odd | self.blank | below_gap


def _label(grid: Grid, key: int | None, row: int, is_inside: bool) -> str:
    """Return a "Total" anywhere in a row, or else its cell in `key`, or else its first word."""
    if key is None and is_inside and not grid.numeric[row - 1]:
        row -= 1  # in a lone column, a label stands above its number
    cells, kinds = grid.row(row), grid.kinds[:, row]
    words = list(compress(cells, (kinds & NAME).tolist()))
    sums = [word for word in words if re.fullmatch(BARE_TOTAL, word)]
    own = [] if key is None or kinds[key] in (0, MISSING) else [cells[key]]
    return [*sums, *own, *words, ""][0]


def _unnumbered(stems: dict[int, str]) -> set[int]:
    """Among dates or numbered claims, a word at either end stands out in any language."""
    run = {*takewhile(lambda i: "9" in stems[i], dropwhile(lambda i: "9" not in stems[i], stems))}
    others = stems.keys() - run
    is_mixed = {stems[i] for i in run} & {stems[i] for i in others}
    return set() if is_mixed or len(run) <= len(others) else others


def _below_gap(grid: Grid, rows: Rows) -> set[int]:
    """Return the few rows below a table's first blank row. Many would be more data."""
    gaps = grid.gaps[rows[0] + 1 : rows[-1] + 1]
    first = np.searchsorted(rows, rows[0] + 1 + gaps.argmax()) if gaps.any() else rows.size
    return {*range(first, rows.size)} if rows.size - first < min(NEAR, first / 2) else set()
