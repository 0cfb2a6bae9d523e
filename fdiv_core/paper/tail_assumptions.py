"""The paper's reverse engineering: from what one can assume of the tail to the usable f."""

import math
from collections.abc import Callable
from typing import NamedTuple

from fdiv_core.common.errors import Undecided
from fdiv_core.common.parameters import Parameter
from fdiv_core.divergences.base import Divergence
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.catalogue import loss as named_loss

ORDER = Parameter("order", "k", "Highest finite moment", 1.001, 1000, closed=True)
_JUST = 1 + 1e-11


class Assumption(NamedTuple):
    title: str
    statement: str  # completes "Assuming …"; it may name {order}
    witness: Callable[[float], Loss]  # by order: a law with about the heaviest tail it allows
    holds: Callable[[Loss, float], bool]

    def allows(self, div: Divergence, order: float) -> bool:
        try:
            return div.need.met_by(self.witness(order))
        except Undecided:
            return False


ASSUMPTIONS = {
    "bounded": Assumption(
        "Bounded",
        "a loss that is bounded above",
        lambda _: named_loss("uniform"),
        lambda loss, _: loss.bounded,
    ),
    "exponential": Assumption(
        "An exponential moment",
        "an exponential moment",
        lambda _: named_loss("exponential"),
        lambda loss, _: loss.tail.rate > 0,
    ),
    "moments": Assumption(
        "Moments up to order k",
        "moments up to order {order:g}",
        lambda order: named_loss("pareto", alpha=order * _JUST),
        lambda loss, order: has_moment(order, loss.tail.index),
    ),
    "hlogh": Assumption(
        "Only h log h",
        "a finite mean of h log h",
        lambda _: named_loss("pareto", alpha=_JUST),
        lambda loss, _: has_moment(1, loss.tail.index),
    ),
}


def flattest_power(order: float) -> float:
    """The least p, to four digits of p − 1, whose moment q = p/(p − 1) is at most `order`."""
    excess = 1 / (order - 1)
    digits = 3 - math.floor(math.log10(excess))
    return round(1 + math.ceil(excess * 10**digits - 1e-8) / 10**digits, max(digits, 0))
