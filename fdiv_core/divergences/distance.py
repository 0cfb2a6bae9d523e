"""The divergence between two distributions. docs/numerics.md explains the method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError, Undecided
from fdiv_core.common.panels import Panels, integrate_adaptively
from fdiv_core.common.specs import short_text
from fdiv_core.losses.ends import End
from fdiv_core.losses.pair import Limit, Logs, Pair

if TYPE_CHECKING:
    from fdiv_core.divergences.base import Divergence

_FAR_GAP = 200.0  # beyond this log ratio, f's own arithmetic may overflow
_STRAY = ("ν has mass where π has none", "π has mass where ν has none")
_TOO_LARGE = "It is finite, but beyond 1.8e308, the largest number that a float can hold."


class Source(NamedTuple):
    """A stretch of outcomes, a point or an infinite end, at which a divergence becomes +∞."""

    low: float
    high: float
    cause: str


@dataclass(frozen=True)
class Distance:
    """D_f(ν, π). If it is +∞, `sources` says where, unless it only overflows."""

    value: float
    sources: tuple[Source, ...] = ()

    def explain(self, swapped: bool = False) -> str:
        """Say why the value is +∞, if it is. For D_f(π, ν), the two names must be `swapped`."""
        if not self.sources:
            return _TOO_LARGE if self.value == math.inf else ""
        low, high, cause = self.sources[0]
        if low == high and math.isinf(low):  # a tail
            side = "the right" if low > 0 else "the left"
            has_twin = Source(-low, -low, cause) in self.sources
            cause = f"On {'both sides' if has_twin else side}, {cause}"
        sentence = f"{cause}."
        return sentence.translate(str.maketrans("νπ", "πν")) if swapped else sentence


@quietly
def find_charges(div: "Divergence", logs: Logs) -> tuple[Array, float]:
    """Find π · (f(t) − f′(1)(t − 1)) with t = ν/π, and the sum of the values that are rough."""
    is_near = logs.gap < _FAR_GAP
    cost = np.full_like(logs.gap, np.inf)
    cost[is_near] = div.above_tangent(logs.ratio[is_near])
    is_far = ~(cost < np.inf)
    log_charge = np.where(is_far, -np.inf, logs.pi + np.log(np.maximum(cost, 0)))
    rough = 0.0
    for far_cost, larger, side in zip(div.far_costs, (logs.nu, logs.pi), logs.sides, strict=True):
        if (here := is_far & side).any():
            gaps = logs.gap[here], logs.log_gap[here]
            log_charge[here] = own = larger[here] + far_cost.take_log(*gaps)
            rough += far_cost.add_up_rough(own, *gaps)
    return np.exp(log_charge), rough


def _find_stray_mass(div: "Divergence", pair: Pair) -> Iterator[Source]:
    """Find where only one of the two has mass, if the divergence charges +∞ for that."""
    for side, cost in enumerate(div.far_costs):
        if cost.limit < math.inf:
            continue
        for ray, has_mass in zip(pair.rays, pair.has_mass, strict=True):
            if has_mass[side] and not has_mass[1 - side]:
                yield Source(min(ray), max(ray), _STRAY[side])
        other = pair.atom_logs.nu if side else pair.atom_logs.pi
        for x in pair.atoms[other == -np.inf][:20].tolist():
            yield Source(x, x, _STRAY[side])


def _find_end(div: "Divergence", pair: Pair, limit: Limit) -> End | Source:
    """Find the end of the charge at a limit, or else say why its area there is infinite."""
    nu, pi, ratio = limit.nu, limit.pi, limit.ratio
    if not (nu and pi and ratio and ratio.leading):
        return nu or pi or End(())
    is_above = ratio.leading.size > 0
    above, below = div.far_costs
    if end := above.find_end(nu, ratio) if is_above else below.find_end(pi, ratio * -1):
        return end
    cut, stop = pair.rays[limit.ray]
    if limit.is_far:
        fault = "heavy" if is_above else "light"
        return Source(stop, stop, f"ν's tail is too {fault} for π's")
    fault = "large" if is_above else "small"
    return Source(cut, cut, f"Near {short_text(cut, 4)}, ν's density is too {fault} for π's")


@quietly
def find_sources(div: "Divergence", pair: Pair) -> tuple[list[Source], list[End]]:
    """Find where D_f(ν, π) becomes +∞. If that is nowhere, give the charge's end at each limit."""
    sources, doubt = list(_find_stray_mass(div, pair)), None
    ends: list[End] = []
    for limit in reversed(pair.limits):  # the right tail is the usual reason, so it comes first
        try:
            found = _find_end(div, pair, limit)
        except Undecided as error:
            doubt = error
            continue
        if isinstance(found, Source):
            sources.append(found)
        else:
            ends.insert(0, found)
    if doubt and not sources:
        raise Undecided(
            f"{doubt}, so the divergence of {pair.nu.label} from {pair.pi.label} may or may not be "
            "finite."
        )
    return sources, ends


@quietly
def measure_distance(div: "Divergence", pair: Pair, tolerance: float = 1e-10) -> Distance:
    """Measure D_f(ν, π). Whether it is +∞ follows from the ends, before any integral is taken."""
    sources, ends = find_sources(div, pair)
    if sources:
        return Distance(math.inf, tuple(sources))
    doubts = []

    def charge(logs: Logs) -> Array:
        charges, rough = find_charges(div, logs)
        doubts.append(rough)
        return charges

    def charge_panels(panels: Panels) -> Array:
        if panels is pair.panels:
            return first
        return charge(pair.find_logs(panels.owner[:, None], panels.nodes))

    first = charge(pair.first_logs)
    total, error = integrate_adaptively(charge_panels, pair.panels, tolerance)
    for limit, end in zip(pair.limits, ends, strict=True):
        outermost = -1 if limit.is_far else 0
        last = first[pair.panels.owner == limit.ray, outermost][outermost]
        if end.index < math.inf:  # beyond its ray, the charge falls as a plain power
            total += last / end.index
        else:
            error += last
    if pair.atoms.size:
        total += charge(pair.atom_logs).sum()
    allowed = 100 * tolerance * total + 1e-14
    if not (sum(doubts) < allowed and (error < allowed or total == math.inf)):
        raise ConvergenceError(
            f"{div.label} of {pair.nu.label} from {pair.pi.label} is finite, but its integral did "
            "not converge. Try less extreme parameters."
        )
    return Distance(min(float(total), div.largest_budget))
