"""Where to cut a support into pieces, how far their nodes must reach, and how fine they must be."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.deadline import check_time
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.losses.family import Family
from fdiv_core.losses.nodes import Growth, Integrand, Rows, Shape
from fdiv_core.losses.quadrature import Atom, Edge, Piece, RuleNodes, Support

_LAST_LEVEL = 12
_ROWS_AT_LEVEL_0 = 512  # fewer cost more calls, and more were no faster on a plane
_POLE_REACH = 42.0  # the solver takes c this many powers of e towards h_max


@dataclass(frozen=True)
class Rule:
    """Quadrature for min(loc + scale · X, h_max). Pieces are in the standard units of X."""

    family: Family
    loc: float
    scale: float
    h_max: float
    top: float  # h_max in standard units
    log_atom: float | None  # the mass that clipping puts there
    tolerance: float
    label: str

    def integrate(self, integrand: Integrand, shape: Shape, first: int) -> tuple[Array, int]:
        """Halve the step for the rows that need it. Return the means and the last level used."""
        pending = np.arange(shape.origin.size)
        results: Array | None = None
        for level in range(first, _LAST_LEVEL + 1):
            block = max(_ROWS_AT_LEVEL_0 >> level, 1)
            unresolved = []
            for start in range(0, pending.size, block):
                check_time()
                rows = pending[start : start + block]
                nodes = self._nodes(shape, rows, level)
                means = integrand(nodes)
                if results is None:
                    results = np.empty((len(means), shape.origin.size))
                results[:, rows] = means
                unresolved.append(rows[nodes.unresolved])
            pending = np.concatenate(unresolved)
            if results is not None and not pending.size:
                return results, level
        raise ConvergenceError(
            f"An integral under {self.label} did not converge. Try less extreme parameters."
        )

    def _nodes(self, shape: Shape, rows: Rows, level: int) -> RuleNodes:
        """The nodes for some rows of an integrand. Each level has half the step of the last."""
        edges = self._edges(shape, rows)
        rate = 0.0 if shape.rate is None else self.scale * float(shape.rate[rows].max())
        pieces = []
        for a, b in pairwise(edges):
            if (a.offset < b.offset).any() or (a.x < b.x).any():
                piece = self._piece(a, b, level, shape.growth, rate)
                pieces.append((piece, piece.log_weight(self.family.log_density)))
        atoms = []
        if self.log_atom is not None:
            log_mass = np.full((edges[0].x.size, 1), self.log_atom)
            atoms.append(Atom(edges[-1].offset[:, None], np.zeros_like(log_mass), log_mass))
        if shape.kink is not None and shape.flat_below:
            log_weights = [logs for _, logs in pieces] + [atom.log_mass for atom in atoms]
            atoms.append(self._atom_below(edges[0], log_weights))
        # Deep levels face rounding noise in the integrand, not the error of the rule.
        tolerance = self.tolerance * min(2.0 ** max(level - 3, 0), 32)
        return RuleNodes(rows, pieces, atoms, self.scale, tolerance)

    @property
    def _negligible(self) -> float:
        """Terms below e^−this are left out: 10⁻¹⁶ for reported numbers, 10⁻¹⁰ for pictures."""
        return 38.0 if self.tolerance < 1e-8 else 23.0

    def _reach(self, decay: float) -> tuple[float, float]:
        """How far in log x to go either way, for an integrand that decays as x^−decay."""
        far = 4 + (self._negligible + 4) / decay if math.isfinite(decay) else self._negligible
        return self._negligible, far

    @property
    def _falls_from_low(self) -> bool:
        """Whether the bulk sits against the lower end, so that a break at the median is idle."""
        median, width = self.family.bulk
        return 0.3 * width < median - self.family.low < 0.64 * width

    def _edges(self, shape: Shape, rows: Rows) -> list[Edge]:
        origin = (shape.origin[rows] - self.loc) / self.scale
        origin_depth = (self.h_max - shape.origin[rows]) / self.scale
        near_top = np.abs(origin_depth) < np.abs(origin)
        median, width = self.family.bulk
        mode = None
        if shape.rate is not None:
            mode = self.family.find_tilted_mode(self.scale * shape.rate[rows])
        are_shared = mode is None and shape.kink is None and not shape.bends
        top = np.full(1 if are_shared else origin.size, self.top)

        def edge_at(x: Array | float) -> Edge:
            points = np.minimum(x, top)
            depth = self.top - points
            return Edge(points, np.where(near_top, origin_depth - depth, points - origin), depth)

        cuts = {self.family.low, *self.family.corners}
        if not self._falls_from_low:
            cuts.add(median)
        edges = [edge_at(x) for x in sorted(cuts)]
        if mode is not None and mode.max() > median + 3 * width:
            edges.append(edge_at(np.clip(mode, max(median, *cuts), 1e300)))

        def edge_after(offsets: Array) -> Edge:
            offset = np.minimum(offsets[rows] / self.scale, origin_depth)
            return Edge(origin + offset, offset, origin_depth - offset)

        bends = list(shape.bends)
        if shape.kink is not None and shape.flat_below:
            kink = edge_after(shape.kink)
            edges = [edge.ordered_with(kink)[1] for edge in edges]
        elif shape.kink is not None:
            bends.append(shape.kink)
        for bend in bends:
            edges.append(edges[0].ordered_with(edge_after(bend))[1])
            for k in range(len(edges) - 2, 0, -1):
                edges[k : k + 2] = edges[k].ordered_with(edges[k + 1])
        return [*edges, edge_at(self.top)]

    def _atom_below(self, start: Edge, log_weights: list[Array]) -> Atom:
        """All the mass below the kink, as one node at −∞."""
        mass = np.zeros_like(start.x)
        if (start.x > self.family.low).any():
            mass = self.family.cdf(start.x)
        if (pinched := start.depth < 1e-4 * np.abs(start.x)).any():
            # So close to the top, x has too few digits for the distribution function.
            above = sum(np.exp(logs).sum(axis=1) for logs in log_weights)
            mass = np.where(pinched & (mass > 1e-3), np.maximum(1 - above, 0), mass)
        far = np.full((mass.size, 1), np.inf)
        return Atom(-far, far, np.log(mass)[:, None])

    def _piece(self, a: Edge, b: Edge, level: int, growth: Growth, rate: float) -> Piece:
        median, width = self.family.bulk
        low, high, tail = self.family.low, self.family.high, self.family.tail
        support = Support(low, high - self.top if high < math.inf else high)
        if math.isinf(b.x[0]):
            decay = tail.index - growth.upper
            slow = decay if decay < 1e-4 and not growth.logarithmic else 0.0
            unit = width + np.abs(a.x - median)
            return Piece.infinite(a, 1, unit, support, level, self._reach(decay), slow)
        if math.isinf(a.x[0]):
            reach = self._reach(tail.lower_index - growth.lower)
            return Piece.infinite(b, -1, width + np.abs(b.x - median), support, level, reach, 0.0)

        length = max(float((b.x - a.x).max()), 0.0)
        stretch = math.log1p(min(length / width, 1e300))
        layer = math.log1p(min(rate * length, 1e300))  # e^(rate · x) lives this close to the end
        if layer > 32:
            level = max(level, math.ceil(math.log2(layer / 16)))
        upper_power = ((self.log_atom is None and tail.edge) or 1.0) + growth.edge
        lower_power = self.family.lower.index if low > -math.inf else 1.0
        reaches = (
            self._negligible / min(lower_power, 1.0) + stretch,
            self._negligible / min(upper_power, 1.0)
            + max(stretch, layer)
            + _POLE_REACH * growth.pole,
        )
        bulk_first = float(a.x.min()) >= median or self._falls_from_low
        centre = stretch / 2 * (-1 if bulk_first else 1)
        return Piece.finite(a, b, support, level, reaches, centre)
