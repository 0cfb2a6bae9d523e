"""A function of a continuous outcome, as a mixture of atoms and of monotone branches.

For example, |x − 1| has one branch for x > 1 and one for x < 1, and (x − 1)₊ has an atom at 0 in
the place of the second.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Part
from fdiv_core.losses.chances import find_log_chance_above
from fdiv_core.losses.derived import Raised, UpperPart
from fdiv_core.losses.sample import Sample
from fdiv_core.losses.transforms import Distance, Excess, Negation, Transform

if TYPE_CHECKING:
    from fdiv_core.losses.law import Law

_LOG_LEAST_SHARE = -1e7  # in a rarer branch, the density is lost in the rounding of its logarithm


class _Branch(NamedTuple):
    """A part of a distribution that is not clipped, and the log of its share."""

    log_share: float
    law: "Law"

    def negate(self) -> "_Branch":
        law = self.law
        span = 0.0 - law.h_max, 0.0 - law.h_min
        return self._replace(law=replace(law, family=law.family.mirror, loc=-law.loc, span=span))

    def find_log_share_above(self, level: float) -> float:
        return self.log_share + self.law.log_survival(np.array([level])).item()

    def keep_above(self, level: float) -> "list[_Branch]":
        law, start = self.law, (level - self.law.loc) / self.law.scale
        if level <= law.h_min or start <= law.family.low:
            return [self]
        if level >= law.h_max or start >= law.family.high:
            return []
        log_mass = find_log_chance_above(law.family, np.array([start])).item()
        if not log_mass > _LOG_LEAST_SHARE:
            raise InputError(
                f"{law.label} cannot be computed: it has a part whose chance is below "
                "e^−10,000,000. Choose a point closer to the bulk of the distribution"
            )
        part = replace(
            law,
            family=UpperPart(law.family, start, log_mass),
            span=(level, law.h_max),
            tolerance=max(law.tolerance, -1e-14 * log_mass),
        )
        return [_Branch(self.log_share + log_mass, part)]

    def raise_to(self, centre: float, power: float) -> Part:
        """Make the part (h − centre)^power, from a branch that lies above the centre."""
        law = self.law
        low, high = (np.maximum(np.array([law.h_min, law.h_max]) - centre, 0) ** power).tolist()
        if power == 1:
            return Part(self.log_share, replace(law, loc=law.loc - centre, span=(low, high)))
        own_centre = min((centre - law.loc) / law.scale, law.family.low)
        family = Raised(law.family, own_centre, power)
        scale = float(np.power(law.scale, power))
        overflows = law.bounded and max(high, family.high) == math.inf
        if overflows or not (0 < scale < math.inf and low < high and family.low < family.high):
            raise InputError(f"{law.label} must stay within the range of a float")
        return Part(
            self.log_share, replace(law, family=family, loc=0.0, scale=scale, span=(low, high))
        )


class _Side(NamedTuple):
    """What a branch has above `start`."""

    branch: _Branch
    start: float

    @property
    def is_lost(self) -> bool:
        return self.branch.find_log_share_above(self.start) <= _LOG_LEAST_SHARE

    def is_within(self, other: "_Side") -> bool:
        """Say whether the other reaches as far, with a tail that is at least as heavy."""
        mine, theirs = self.branch.law, other.branch.law
        if mine.bounded or theirs.bounded:
            return mine.h_max - self.start <= theirs.h_max - other.start
        lead = (mine.family.upper - theirs.family.upper).leading
        return not lead or lead.size < 0


def _make_atom(log_share: float, value: float) -> list[Part]:
    return [Part(log_share, Sample(np.array([value])))] if log_share > -math.inf else []


def _measure_distances(branch: _Branch, centre: float, power: float) -> list[Part]:
    if branch.law.family.is_symmetric and branch.law.loc == centre:  # the two sides are alike
        (half,) = branch.keep_above(centre)
        return [half._replace(log_share=branch.log_share).raise_to(centre, power)]
    sides = [_Side(branch, centre), _Side(branch.negate(), -centre)]
    # A side that is too rare to compute adds nothing to the other, unless its tail is the heavier.
    kept = [x for x, other in (sides, sides[::-1]) if not (x.is_lost and x.is_within(other))]
    return [above.raise_to(x.start, power) for x in kept for above in x.branch.keep_above(x.start)]


def transform_law(law: "Law", step: Transform) -> list[Part]:
    """Find the parts of the distribution of a function of the distribution's outcome."""
    branch, parts = _Branch(0.0, replace(law, ceiling=math.inf)), []
    if law.has_top_atom:
        parts += _make_atom(law.log_top_mass, step.apply(np.array(law.h_max)).item())
        (upside_down,) = branch.negate().keep_above(-law.h_max)
        branch = upside_down.negate()
    match step:
        case Negation():
            parts.append(Part(*branch.negate()))
        case Distance(centre, power):
            parts += _measure_distances(branch, centre, power)
        case Excess(level):
            parts += _make_atom(branch.negate().find_log_share_above(-level), 0.0)
            parts += [above.raise_to(level, 1) for above in branch.keep_above(level)]
    return parts
