"""The paper's reverse engineering: from what one can assume of the tail to the usable f."""

import math
from collections.abc import Callable
from typing import NamedTuple

from fdiv_core.common.parameters import Parameter
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.needs import BoundedLoss, ExponentialMoment, Need, PowerMoment
from fdiv_core.losses.base import Loss

ORDER = Parameter("order", "q", "Highest finite moment", 1.001, 1000, closed=True)


class Assumption(NamedTuple):
    """Something that a user may assume of the tail. `order` is k, where the assumption has one."""

    title: str
    statement: str  # completes "Assuming …"; it may name {order}
    need: Callable[[float], Need]  # from the order

    def holds(self, loss: Loss, order: float) -> bool:
        """Tell whether `loss` satisfies the assumption."""
        return self.need(order).met_by(loss)

    def allows(self, div: Divergence, order: float) -> bool | None:
        """Whether the assumption makes the bound of `div` finite; None if that cannot be told."""
        needed, assumed = div.need.strength, self.need(order).strength
        if needed is None or assumed is None:
            return True if assumed == BoundedLoss.strength else None
        if math.isclose(needed.order, assumed.order, rel_tol=1e-11):  # q = p/(p − 1) is rounded
            needed = needed._replace(order=assumed.order)
        return needed <= assumed


ASSUMPTIONS = {
    "bounded": Assumption("Bounded", "a loss that is bounded above", lambda _: BoundedLoss()),
    "exponential": Assumption(
        "An exponential moment", "an exponential moment", lambda _: ExponentialMoment()
    ),
    "moments": Assumption("Moments up to order q", "moments up to order {order:g}", PowerMoment),
    "hlogh": Assumption(
        "Little more than a finite mean",
        "a little more than a finite mean",
        lambda _: PowerMoment(1),
    ),
}


def flattest_power(order: float) -> float:
    """The least p, to four digits of p − 1, whose moment q = p/(p − 1) is at most `order`."""
    excess = 1 / (order - 1)
    digits = 3 - math.floor(math.log10(excess))
    return round(1 + math.ceil(excess * 10**digits - 1e-8) / 10**digits, max(digits, 0))
