"""Rows that add up other rows. Read as a loss, a total would be the largest by far."""

import math

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import InputError
from fdiv_core.reading.messages import Rows, in_rows

LABEL = (
    r"(?i)^(?:(?:grand |sub-? ?)?tota+l[es]?|(?:gesamt|zwischen)?summe|sum|summa|suma|somme"
    r"|gesamt|insgesamt|mean|average)\b|\btotal:?$"
)

# A total of unrounded amounts differs a little from the sum of the rounded ones.
_ROUNDING = 2e-3
_FOOTER_ROWS = 4


def ends_with_total(values: Array, rows: Rows, labelled: Rows, notes: list[str]) -> bool:
    """Whether to drop the last value. Any other total is refused, and a likely one is noted."""
    places = np.flatnonzero(np.isin(rows, labelled)) if labelled.size else np.empty(0, int)
    last = values.size - 1
    if places.tolist() == [last] and math.isclose(values[:-1].sum(), values[-1], rel_tol=_ROUNDING):
        notes.append(f"Left out row {rows[-1]}, the total of the rows above it.")
        return True

    if places.size:
        before = np.concatenate([[0], values.cumsum()])
        starts = np.concatenate([[0], places[:-1] + 1])
        adds_up = np.isclose(before[places] - before[starts], values[places], rtol=1e-9, atol=0)
        adds_up &= (places - starts > 1) & (values[places] != 0)
        # Among many rows so labelled, as "Total loss" may be, a few add up by chance.
        if adds_up.sum() * _FOOTER_ROWS >= places.size:
            row = rows[places[adds_up.argmax()]]
            raise InputError(f"row {row} is a total of the rows above it, not a loss; delete it")
        notes.append(f"Kept {in_rows(rows[places])}, though labelled like a total or a mean.")
    elif last >= 3 and values[-1] and math.isclose(values[:-1].sum(), values[-1]):
        notes.append(f"Kept row {rows[-1]}, though it equals the sum of the rows above it.")
    return False
