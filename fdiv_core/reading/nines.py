"""Far-off values made of nines, such as -99.99, which agencies write for "missing"."""

import re
from collections.abc import Iterator

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.reading.columns import Column
from fdiv_core.reading.messages import Note, listing, with_remedy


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
    if repeated := [value for value, count in counts.items() if count > 1]:
        found = listing([f"{_text(value)} in {counts[value]:,} rows" for value in repeated])
        cause = f"Kept {found} of {column.title}, though such nines often mean a missing value."
        whole = [int(value) if value.is_integer() else value for value in repeated]
        yield with_remedy(cause, "leave them out", "missing", (*marks, *whole))


def _text(value: float) -> str:
    """A file of 32-bit floats holds -99.99 as -99.98999786."""
    narrow = np.float32(value)
    return f"{float(str(narrow)) if float(narrow) == value else value:.15g}"
