"""Double-exponential quadrature in log space; docs/numerics.md explains the method.

`scipy.integrate.tanhsinh` hands the integrand x alone. Here it also needs the distance from x to
each end and its logarithm, because tails and singularities reach beyond the range of a float.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.cache import cached
from fdiv_core.losses.nodes import Nodes, Rows

_TINY, _HUGE = 1e-290, 1e290


class Edge(NamedTuple):
    """A break point, one for each row, in three forms that each keep their own digits.

    If all rows break at the same point, `x` and `depth` have one entry, and so the rows share
    their nodes and weights.
    """

    x: Array
    offset: Array  # x − origin
    depth: Array  # top − x

    def ordered_with(self, other: "Edge") -> tuple["Edge", "Edge"]:
        """The earlier and the later of the two, row by row."""
        tied = np.abs(self.x - other.x) < 1e-15 * np.abs(self.x)
        later = np.where(tied, self.offset >= other.offset, self.x >= other.x)
        return Edge(*np.where(later, other, self)), Edge(*np.where(later, self, other))


class Support(NamedTuple):
    """Where a family's support ends, whatever the clip."""

    low: float
    headroom: float  # from the top to the upper end


class _Steps(NamedTuple):
    """Nodes on a piece of unit length (or unit scale, if it is infinite)."""

    at_start: Mask  # which end each node is measured from
    signed: Array  # the distance from that end, signed
    log_distance: Array
    log_weight: Array
    coarse: Array  # weight multipliers that give the rule with twice the step


def _abscissae(level: int, before: float, after: float) -> tuple[Array, Array, Array]:
    """y = π sinh τ at even steps of τ, from −before to after; each level reaches further."""
    step = 2.0**-level / 8
    extra = 0.35 * max(level - 1, 0)
    first, last = (math.ceil((math.asinh(y / math.pi) + extra) / step) for y in (before, after))
    index = np.arange(-first, last + 1)
    tau = index * step
    return math.pi * np.sinh(tau), np.log(math.pi * step * np.cosh(tau)), 2.0 * (index % 2 == 0)


@cached
def _finite_steps(level: int, before: int, after: int, centre: int) -> _Steps:
    y, log_dy, coarse = _abscissae(level, before + centre, after - centre)
    y += centre
    from_start, from_end = -np.logaddexp(0, -y), -np.logaddexp(0, y)
    log_distance = np.minimum(from_start, from_end)
    signed = np.where(y <= 0, 1, -1) * np.exp(log_distance)
    return _Steps(y <= 0, signed, log_distance, from_start + from_end + log_dy, coarse)


@cached
def _infinite_steps(level: int, near: int, far: int, direction: int, slow_decay: float) -> _Steps:
    y, log_dy, coarse = _abscissae(level, near, far)
    if slow_decay:
        # Far out the integrand is exactly C e^(−decay · y). Saying so avoids the cancellation
        # of two huge exponents when a moment is close to its threshold.
        held = np.minimum(y, 2000.0)
        y, log_dy = held, log_dy - slow_decay * (y - held)
    return _Steps(np.full(y.size, direction > 0), direction * np.exp(y), y, y + log_dy, coarse)


@dataclass
class Piece:
    """Nodes between two edges. It is a `Position` for the family's log density."""

    start: Edge
    end: Edge
    unit: Array
    steps: _Steps
    support: Support

    @classmethod
    def finite(
        cls,
        start: Edge,
        end: Edge,
        support: Support,
        level: int,
        reach: tuple[float, float],
        centre: float,
    ) -> "Piece":
        """The nodes between two edges. `reach` and `centre` are in log((x − start)/(end − x))."""
        from_top = start.depth < np.abs(start.x)
        width = np.maximum(np.where(from_top, start.depth - end.depth, end.x - start.x), 0)
        steps = _finite_steps(level, math.ceil(reach[0]), math.ceil(reach[1]), round(centre))
        return cls(start, end, width, steps, support)

    @classmethod
    def infinite(
        cls,
        edge: Edge,
        direction: int,
        unit: Array,
        support: Support,
        level: int,
        reach: tuple[float, float],
        slow_decay: float,
    ) -> "Piece":
        """The nodes from `edge` out to +∞ or −∞, as `direction` is 1 or −1."""
        steps = _infinite_steps(
            level, math.ceil(reach[0]), math.ceil(reach[1]), direction, slow_decay
        )
        return cls(edge, edge, unit, steps, support)

    def _from_ends(self, at_start: Array, at_end: Array) -> Array:
        if self.start is self.end:
            return at_start[:, None]
        return np.where(self.steps.at_start, at_start[:, None], at_end[:, None])

    @cached_property
    def _travel(self) -> Array:
        return self.unit[:, None] * self.steps.signed

    def _log(self, distance: Array) -> Array:
        """The log of a distance, which is the travel itself wherever it leaves the floats."""
        size = np.abs(distance)
        if size.min() > _TINY and size.max() < _HUGE:
            return np.log(size)
        log_travel = np.log(self.unit)[:, None] + self.steps.log_distance
        lost = (size == np.inf) | ((size < _TINY) & (size == np.abs(self._travel)))
        return np.where(lost, log_travel, np.log(size))

    @cached_property
    def x(self) -> Array:
        """The position of each node."""
        return self._from_ends(self.start.x, self.end.x) + self._travel

    @cached_property
    def offset(self) -> Array:
        """x − origin."""
        return self._from_ends(self.start.offset, self.end.offset) + self._travel

    @cached_property
    def depth(self) -> Array:
        """The distance from x up to the largest loss."""
        return self._from_ends(self.start.depth, self.end.depth) - self._travel

    @cached_property
    def log_x(self) -> Array:
        """log |x|."""
        return self._log(self.x)

    @property
    def log_offset(self) -> Array:
        """log |x − origin|."""
        return self._log(self.offset)

    @property
    def log_depth(self) -> Array:
        """The logarithm of `depth`."""
        return self._log(self.depth)

    @property
    def log_rise(self) -> Array:
        """The log of the distance from the lower end of the support to x."""
        low = self.support.low
        if low == -math.inf:
            return np.full_like(self.x, np.inf)
        return self._log(self._from_ends(self.start.x - low, self.end.x - low) + self._travel)

    @property
    def log_room(self) -> Array:
        """The log of the distance from x to the upper end of the unclipped support."""
        if self.support.headroom == math.inf:
            return np.full_like(self.x, np.inf)
        return self._log(self.depth + self.support.headroom)

    def log_weight(self, log_density: Callable[["Piece"], Array]) -> Array:
        """The log of each node's share of the probability, under this density."""
        logs = log_density(self) + self.steps.log_weight
        logs += np.log(self.unit)[:, None]
        logs[self.unit == 0] = -np.inf
        return logs


@dataclass
class Atom:
    """One exact node in each row."""

    offset: Array
    depth: Array
    log_mass: Array

    @property
    def log_offset(self) -> Array:
        """log |x − origin|."""
        return np.log(np.abs(self.offset))

    @property
    def log_depth(self) -> Array:
        """The log of the distance from x up to the largest loss."""
        return np.log(self.depth)


def _joined(parts: list[Piece | Atom], field: str) -> Array:
    return np.hstack([getattr(part, field) for part in parts])


class RuleNodes(Nodes):
    """Nodes that check each mean against the rule with twice the step.

    The parts are in standard units; `scale` brings distances back to the units of h.
    """

    def __init__(
        self,
        rows: Rows,
        pieces: list[tuple[Piece, Array]],
        atoms: list[Atom],
        scale: float,
        tolerance: float,
    ):
        parts: list[Piece | Atom] = [*(piece for piece, _ in pieces), *atoms]
        self._parts, self._scale = parts, scale
        self._tolerance = tolerance
        self.log_weight = np.hstack([*(logs for _, logs in pieces), *(a.log_mass for a in atoms)])
        coarse = np.concatenate([*(piece.steps.coarse for piece, _ in pieces), np.ones(len(atoms))])
        self._fine_and_coarse = np.stack([np.ones_like(coarse), coarse], axis=1)
        super().__init__(
            rows,
            scale * _joined(parts, "offset"),
            np.exp(self.log_weight),
            # Through `self` this would be a cycle, and the arrays would outlive their use.
            lambda: scale * _joined(parts, "depth"),
        )
        # The two rules can agree on one integral by luck. They must also agree on the mass.
        fine, rough = (self.weight @ self._fine_and_coarse).T
        self.unresolved = np.full(len(self.offset), np.abs(fine - rough) > 3 * tolerance)

    @cached_property
    def log_offset(self) -> Array:
        return _joined(self._parts, "log_offset") + math.log(self._scale)

    @cached_property
    def log_depth(self) -> Array:
        own = _joined(self._parts, "log_depth") + math.log(self._scale)
        return np.logaddexp(own, math.log(self._drop)) if self._drop else own

    def mean(self, values: Array, *, slack: float = 1.0) -> Array:
        return self.total(self.weight * values, slack=slack)

    def total(self, terms: Array, *, slack: float = 1.0) -> Array:
        return self._checked_total(terms, slack * self._tolerance)

    def _total_below_peak(self, terms: Array, peak: Array) -> Array:
        # The exponents carry rounding errors in proportion to their size.
        return self._checked_total(terms, np.maximum(self._tolerance, 1e-12 * np.abs(peak)))

    def _checked_total(self, terms: Array, tolerance: Array | float) -> Array:
        fine, coarse = (terms @ self._fine_and_coarse).T
        if np.isnan(fine).any() or np.isnan(coarse).any():
            # A node without weight adds nothing, even where the integrand is infinite.
            terms = np.where(np.isnan(terms) & (self.weight == 0), 0, terms)
            fine = terms.sum(axis=-1)
            coarse = terms @ self._fine_and_coarse[:, 1]
        error = np.abs(fine - coarse)
        if (error > tolerance * np.abs(fine)).any():
            self.unresolved |= error > tolerance * np.abs(terms).sum(axis=-1)
        return np.asarray(fine)
