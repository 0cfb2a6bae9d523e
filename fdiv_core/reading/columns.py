"""Which of a table's columns hold the losses and the weights."""

import re

from fdiv_core.common.errors import InputError
from fdiv_core.reading.choices import Choice, Selection, find
from fdiv_core.reading.grid import NUMBER
from fdiv_core.reading.header import COUNTER
from fdiv_core.reading.layout import Column, Layout
from fdiv_core.reading.messages import Ambiguous, Answer, Note, listing, quote

_LOSS = r"(?i)(.*[\W_])?(loss(es)?|costs?|paid|amounts?|damages?|returns?|risks?)( ?[(\[].*)?"
_CLOCK = rf"{COUNTER}|(.*[\W_])?(steps?|epoch|iter(ation)?|year|month|day|date|time(stamp)?)"


def choose(layout: Layout, chosen: Selection) -> tuple[Column, Column | None, list[Note]]:
    """Return the columns of the losses and of the weights, and what to say of the choice."""
    column, weights = chosen.column, chosen.weights
    weighting = None if weights is None else _find(layout, "weights", weights)
    if column is not None:
        if (losses := _find(layout, "column", column)) == weighting:
            raise InputError(f"{losses.title} cannot be both the loss and the weights")
        return losses, weighting, []
    indexes = [f"{x.title}, a row index" for x in layout.columns if x.is_index and x != weighting]
    rest = [x for x in layout.columns if not x.is_index and x != weighting]
    numeric = [x for x in rest if x.numeric]
    if not numeric and len(rest) != 1:
        besides = listing([*indexes, "the weights"] if weighting else indexes)
        raise InputError(f"the file has no column of numbers{besides and f' besides {besides}'}")
    if len(numeric) == 1:  # it must not be read in place of a column that lost its numbers
        own = _rank(numeric[0])
        numeric = [x for x in rest if x.numeric or min(_rank(x) + x.is_void, 2) > own]
    if len(numeric) > 1:
        raise _doubt(layout, numeric)
    return (numeric or rest)[0], weighting, [Note(f"Ignored {index}.") for index in indexes]


def _find(layout: Layout, argument: str, wanted: Choice) -> Column:
    place = find(argument, wanted, *layout.header.names)
    for column in layout.columns:
        if column.place == place:
            return column
    raise InputError(f"column {place + 1} is empty")


def _rank(column: Column) -> int:
    """Rate a name: 2 if it is like "loss", 0 if it is like "step" or "year", and otherwise 1."""
    return 2 if re.fullmatch(_LOSS, column.name) else 0 if re.fullmatch(_CLOCK, column.name) else 1


def _doubt(layout: Layout, columns: list[Column]) -> InputError:
    """Ask which column is meant, and point out one that has no numbers to read."""
    survey = layout.survey
    sound = [x for x in columns if (survey.kinds[x.place] & NUMBER).any()]
    cause = f"The file has {len(columns):,} numeric columns, and any could be the loss."
    if len(sound) < len(columns):
        damaged = max((x for x in columns if x not in sound), key=_rank)
        cell = quote("".join(survey.data[0][damaged.place :][:1]))
        cause = f"The losses may be in {damaged.title}, but it has no numbers: row "
        cause += (
            f"{layout.grid.numbers[survey.first]} holds {cell}. Correct it, or read another column."
        )
    return Ambiguous(cause, [Answer("column", x.key) for x in sound])
