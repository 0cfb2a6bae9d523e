"""What a divergence charges where one density is far above the other.

Let T be the larger density over the smaller. The charge is the larger density times a cost that
depends on T alone. For KL, where ν is the larger, that cost is log T − 1.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.errors import Undecided
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.ends import CONSTANT, LINEAR, LOG, End, Order, Term

_UNKNOWN = "The growth of f could not be established from its formula or NumPy operations"
_TOO_CLOSE = "The growth of f is too close to the decay of the densities to compare"


class CostTerm(NamedTuple):
    """size · T^power · (log T)^logs · exp(rate · T^stretch)."""

    size: float
    power: float = 0.0
    logs: float = 0.0
    rate: float = 0.0
    stretch: float = 1.0

    def take_log(self, gap: Array, log_gap: Array) -> Array:
        """Take the log of the term's size, given the `gap` log T and its own log."""
        logs = np.full_like(gap, math.log(abs(self.size)))
        if self.power:  # or else 0 · ∞ would spoil it
            logs += self.power * gap
        if self.logs:
            logs += self.logs * log_gap
        if self.rate:
            logs += self.rate * np.exp(self.stretch * gap)
        return logs


@dataclass(frozen=True)
class FarCost:
    """The cost as T → ∞: some terms, the largest first, and the order of what they leave out.

    With no terms, it is known only that the cost has no limit.
    """

    terms: tuple[CostTerm, ...]
    rest: CostTerm | None = None

    @classmethod
    def at_limit(cls, limit: float) -> "FarCost":
        """Make the cost that tends to `limit`, which may be +∞."""
        return cls((CostTerm(limit),) if limit < math.inf else ())

    @cached_property
    def limit(self) -> float:
        """The cost of a unit of mass where the other distribution has none."""
        is_level = self.terms and self.terms[0] == CostTerm(self.terms[0].size)
        return self.terms[0].size if is_level else math.inf

    def take_log(self, gap: Array, log_gap: Array) -> Array:
        """Take the log of the cost, given the `gap` log T and its own log."""
        if not self.terms:
            return 2 * gap  # a guess, and so all of it counts as rough
        lead, *others = (term.take_log(gap, log_gap) for term in self.terms)
        factor = np.ones_like(gap)
        for term, logs in zip(self.terms[1:], others, strict=True):
            factor += math.copysign(1, term.size) * np.exp(np.fmax(logs - lead, -np.inf))
        return lead + np.log(factor)

    def add_up_rough(self, log_charges: Array, gap: Array, log_gap: Array) -> float:
        """Add up those of some charges for which the terms that are left out may still matter."""
        if self.terms and self.rest:
            lead, rest = (term.take_log(gap, log_gap) for term in (self.terms[0], self.rest))
            return float(np.exp(log_charges[rest > lead - 20]).sum())
        return 0.0 if self.terms else float(np.exp(log_charges).sum())

    def find_end(self, larger: End, gap: End) -> End | None:
        """Find the end of the charge, from those of the larger density and of log T.

        The result is None if the charge has an infinite area there.
        """
        if self.limit < math.inf:
            return larger
        if not self.terms or (lead := gap.leading) is None:
            raise Undecided(_UNKNOWN)
        cost = self.terms[0]
        end = larger + gap * cost.power
        if lead.order.rate == math.inf and (cost.logs or larger.coefficient_of(lead.order)):
            raise Undecided("A density falls too steeply for its end to be known closely")
        if cost.logs:  # the log of log T
            end += End.of(0, lead.order.power, Term(LINEAR, lead.order.rate)) * cost.logs
        if cost.rate:
            if lead.order != LOG:
                return None  # T outgrows every power, and e^T outgrows every density
            end = _add_exponential(end, gap, cost)
        if end.leading:
            return end if end.leading.size < 0 else None
        # All is cancelled, and the charge is a power of log y.
        if self.rest == cost or cost.logs * lead.order.logs < -1:
            raise Undecided(_TOO_CLOSE)
        return None


def _add_exponential(end: End, gap: End, cost: CostTerm) -> End:
    """Add rate · T^stretch, where T grows as a power of y."""
    order = Order(power=round(cost.stretch * gap.coefficient_of(LOG), 13))
    added = end + End((Term(order, cost.rate, cost.stretch * gap.coefficient_of(CONSTANT)),))
    # T is known but for a share of about 1/y, which may decide if its leading term is cancelled.
    if order.power > 1 and (not added.leading or added.leading.order < order):
        raise Undecided(_TOO_CLOSE)
    return added


LOG_RATIO_COST = FarCost((CostTerm(1.0, logs=1), CostTerm(-1.0)))
