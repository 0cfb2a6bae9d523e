"""What a sample's answer owes to its few largest values, for the app and the command line alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fdiv_core.common.specs import grouped_text
from fdiv_core.divergences.base import Divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import cached
from fdiv_core.losses.sample import Sample, empirical
from fdiv_core.optimum import optimize
from fdiv_core.paper.ranking import Ranked

_FEW = 5
_DRIVEN_FROM = 0.25


def explain_maximum(largest: str) -> str:
    """Why a quantile stops at a sample's `largest` value, and a loss above it has no chance."""
    return (
        "The budget only moves weight between the rows, so it cannot reach beyond the largest "
        f"loss, {largest}. The distribution behind the sample may."
    )


class Drivers(NamedTuple):
    """The few largest values of a sample, and the bound without them."""

    number: int
    value: float
    without: float

    def __str__(self) -> str:
        one, fall = self.number == 1, (grouped_text(x, 4) for x in (self.value, self.without))
        return (
            f"The largest {'value drives' if one else f'{self.number} values drive'} this answer, "
            f"which falls from {' to '.join(fall)} without {'it' if one else 'them'}. A new sample "
            "could differ as much."
        )


@cached
def drivers(div: Divergence, loss: Loss, budget: float, value: float) -> Drivers | None:
    """The few values that make up over a quarter of the bound's height above the mean, if any."""
    if not isinstance(loss, Sample) or loss.values.size < 2 or value <= loss.mean:
        return None
    count = min(max(loss.values.size // 20, 1), _FEW)
    rest = np.ones(loss.values.size, dtype=bool)
    rest[np.argpartition(loss.values, -count)[-count:]] = False
    trimmed = empirical(loss.values[rest], None if loss.weights is None else loss.weights[rest])
    without = optimize(div, trimmed, budget).value
    driven = value - without > _DRIVEN_FROM * (value - loss.mean)
    return Drivers(count, value, without) if driven else None


def outlier_alerts(rows: Sequence[Ranked], loss: Loss, size: int) -> list[str]:
    """For a sample of this size: the rows of a ranking that its few largest values drive."""
    solved = [row for row in rows if row.is_finite] if size else []
    driven = [
        row.div.label
        for row in (solved if size <= 200_000 else solved[-1:])  # a large one is spot-checked
        if row.best and row.budget and drivers(row.div, loss, row.budget, row.best.value)
    ]
    return [f"The sample's few largest values drive: {', '.join(driven)}."] if driven else []
