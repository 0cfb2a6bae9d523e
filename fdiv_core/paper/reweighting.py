"""A ν that the user shapes: π with extra weight on its largest losses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.parameters import Parameter
from fdiv_core.divergences.base import Divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import cached

TAIL = Parameter(
    "tail", "u", "Share of π that gets the extra weight", 1e-9, 0.999, closed=True, share=True
)
BOOST = Parameter("boost", "w", "How many times the weight that share gets", 1e-6, 1e6, closed=True)


@dataclass(frozen=True)
class Split:
    """The losses from `level` up, and the rest. An atom at the level stays in one piece."""

    level: float
    includes_level: bool
    share: float
    mean: float
    upper_mean: float

    def masses(self, boost: Any) -> Array:
        """What ν gives to the rest and to the tail, if it multiplies the tail's odds by `boost`."""
        weights = np.array([(1 - self.share) * np.ones_like(boost), self.share * boost])
        return weights / weights.sum(axis=0)

    def divergence(self, boost: float, div: Divergence) -> float:
        """D_f(ν, π), for the ν that multiplies the tail's odds by `boost`."""
        return div.between(self.masses(boost), self.masses(1.0))

    def mean_under(self, boost: Any) -> Any:
        """E_ν h: ν is a mixture, perhaps with a negative weight, of π and of its tail."""
        if not np.isfinite(self.mean):
            return self.mean * np.ones_like(boost)
        extra = self.share * (boost - 1)
        return self.mean + extra / (1 + extra) * (self.upper_mean - self.mean)

    def ratio(self, boost: float, h: Array) -> Array:
        """dν/dπ at the losses `h`, for the ν that multiplies the tail's odds by `boost`."""
        inside = (h >= self.level) if self.includes_level else (h > self.level)
        return np.where(inside, boost, 1.0) / (1 + self.share * (boost - 1))


@cached
def split(loss: Loss, share: float) -> Split:
    """Part the largest `share` of the mass from the rest, as nearly as the atoms allow."""
    level = loss.quantile(1 - share)
    below, at_level = loss.mass_around(level)
    above = max(1 - below - at_level, 0) if level < loss.h_max else 0.0
    has_atom = at_level > 1e-12
    includes_level = has_atom and (not above or (below > 0 and share - above > at_level / 2))
    if has_atom:
        share = above + at_level * includes_level
    excess = loss.upper_norm(1, np.array([level])).item() if level < loss.h_max else 0.0
    return Split(level, includes_level, min(share, 1.0), loss.mean, level + excess / share)
