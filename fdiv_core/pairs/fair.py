"""The fair comparison: for one ν, each divergence gets its own distance to ν as its budget."""

import math
from dataclasses import dataclass

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.distance import Distance, find_charges, find_sources, measure_distance
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import cached
from fdiv_core.losses.pair import Logs, Pair, pair_up
from fdiv_core.risk.measures import budget_for


@cached
def find_distance(div: Divergence, nu: Loss, pi: Loss) -> Distance:
    """Find D_f(ν, π), and if it is +∞, where and why."""
    return measure_distance(div, pair_up(nu, pi))


def is_infinite(div: Divergence, nu: Loss, pi: Loss) -> bool:
    """Say whether D_f(ν, π) is +∞, without taking its integral."""
    return bool(find_sources(div, Pair(nu, pi))[0])


@quietly
def locate_charges(div: Divergence, nu: Loss, pi: Loss, x: Array) -> tuple[Array, Array, Array]:
    """Find the charge's density at the outcomes x, and then the atoms and the charge of each."""
    pair = pair_up(nu, pi)
    density = find_charges(div, Logs(nu.log_density(x), pi.log_density(x)))[0]
    return density, pair.atoms, find_charges(div, pair.atom_logs)[0]


@dataclass(frozen=True)
class Shift:
    """The outcome's distribution changes from π to ν, and so that of a loss h changes too."""

    nu: Loss
    pi: Loss
    loss_under_nu: Loss
    loss_under_pi: Loss

    @property
    def is_beyond_bounds(self) -> bool:
        """Whether ν reaches a larger loss than π can have, so that no bound applies."""
        return _reaches_beyond(self.loss_under_nu, self.loss_under_pi)

    def find_budget(self, div: Divergence) -> float:
        """Find the budget that just reaches ν. It is an `InputError` if no bound applies."""
        if self.is_beyond_bounds:
            raise InputError("No bound applies: ν reaches a larger loss than π can have.")
        return find_distance(div, self.nu, self.pi).value

    def find_least_divergence(self, div: Divergence) -> float | None:
        """Find the least D_f(ν, π) that the change in the mean proves, if it proves any."""
        after, before = self.loss_under_nu, self.loss_under_pi
        if not (math.isfinite(after.mean) and math.isfinite(before.mean)):
            return None
        mean = after.mean
        if mean < before.mean:  # a fall in the mean of h is a rise in that of −h
            after, before, mean = after.negated(), before.negated(), -mean
        return None if _reaches_beyond(after, before) else budget_for(div, before, mean)


def _reaches_beyond(loss: Loss, other: Loss) -> bool:
    return loss.h_max > other.h_max + 4 * math.ulp(other.h_max)
