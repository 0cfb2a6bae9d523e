"""A named law with loc, scale and clip, integrated by quadrature."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.deadline import check_time
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Loss, Tail, has_moment
from fdiv_core.losses.family import Family
from fdiv_core.losses.nodes import Growth, Integrand, Nodes, Shape
from fdiv_core.losses.rule import Rule
from fdiv_core.losses.sample import Sample

_LAST_LEVEL = 12
_ROWS_AT_LEVEL_0 = 512  # fewer cost more calls, and more were no faster on a plane
_MOST_ORDERS = 128  # for which a law remembers its level


@dataclass(frozen=True)
class _PlainPosition:
    x: Array
    log_x: Array
    log_room: Array


@dataclass(frozen=True, repr=False, eq=False)
class Law(Loss):
    """min(loc + scale · X, ceiling), where X follows `family`."""

    family: Family
    label: str
    loc: float = 0.0
    scale: float = 1.0
    ceiling: float = math.inf
    first_level: int = 1
    tolerance: float = 1e-10
    _levels: dict[float, int] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        tail = self.family.tail
        h_min, h_max = (self.loc + self.scale * x for x in (self.family.low, self.family.high))
        if self._is_clipped:
            tail = Tail(lower_index=tail.lower_index)
        else:
            tail = replace(
                tail, rate=tail.rate / self.scale, gaussian_scale=tail.gaussian_scale * self.scale
            )
        vars(self).update(tail=tail, h_min=h_min, h_max=min(h_max, self.ceiling))

    @property
    def _is_clipped(self) -> bool:
        return math.isfinite(self.ceiling)

    def _clipped(self, level: float) -> Loss:
        label = f"{self.label.partition(' clipped at')[0]} clipped at {level:g}"
        if level <= self.h_min or (level - self.loc) / self.scale <= self.family.low:
            return Sample(np.array([level]), label=label)
        return replace(self, ceiling=level, label=label)

    def sketch(self) -> Loss:
        return self._sketch

    @cached_property
    def _sketch(self) -> Loss:
        return replace(self, first_level=0, tolerance=1e-4)

    @cached_property
    def _top(self) -> float:
        return min((self.ceiling - self.loc) / self.scale, self.family.high)

    @cached_property
    def _rule(self) -> Rule:
        log_atom = self.log_top_mass if self._is_clipped else None
        return Rule(
            self.family, self.loc, self.scale, self.h_max, self._top, log_atom, self.tolerance
        )

    @cached_property
    @quietly
    def mean(self) -> float:
        if not self._is_clipped:
            return self.loc + self.scale * self.family.mean
        if not has_moment(1, self.tail.lower_index):
            return -math.inf
        median = self.median
        beyond = self.expect(
            lambda nodes: [
                nodes.total(np.sign(nodes.offset) * nodes.weighted_exp(nodes.log_offset))
            ],
            Shape(np.array([median]), growth=Growth(lower=1)),
        )
        return min(median + beyond.item(), self.h_max)

    @cached_property
    @quietly
    def deviation(self) -> float:
        above = float(self.sketch().upper_norm(1, np.array([self.centre])).item())
        bulk = self.scale * self.family.bulk[1]
        if not 0 < above < math.inf:
            return bulk
        return 2 * above if math.isfinite(self.mean) else max(2 * above, bulk)

    @cached_property
    @quietly
    def std(self) -> float:
        if not (has_moment(2, min(self.tail.index, self.tail.lower_index)) and self.mean < np.inf):
            return math.inf
        log_variance = self.log_expect(
            lambda nodes: 2 * nodes.log_offset, Shape(np.array([self.mean]), growth=Growth(2, 2))
        )
        return float(np.exp(log_variance.item() / 2))

    @cached_property
    @quietly
    def log_top_mass(self) -> float:
        if not self._is_clipped:
            return -math.inf
        below = float(self.family.cdf(self._top))
        if below < 0.5:
            return math.log1p(-below)
        # Integrated, since SciPy's survival functions underflow where KL still feels the atom.
        return self.integrate_log_tail(np.array([self._top])).item()

    def integrate_log_tail(self, x: Array) -> Array:
        """Integrate log π(X > x) for the law's family, before its loc, scale and clip."""
        return Law(self.family, self.label).log_expect(
            lambda nodes: np.where(nodes.offset >= 0, 0.0, -np.inf), Shape(x, kink=np.zeros_like(x))
        )

    @property
    def median(self) -> float:
        """The value that half of the mass lies below."""
        return min(self.loc + self.scale * self.family.bulk[0], self.h_max)

    @quietly
    def quantile(self, probability: float) -> float:
        return min(self.loc + self.scale * float(self.family.quantile(probability)), self.h_max)

    @quietly
    def draw(self, count: int, rng: np.random.Generator) -> Array:
        standard = self.family.scipy_law.rvs(*self.family.shapes, size=count, random_state=rng)
        return np.minimum(self.loc + self.scale * standard, self.h_max)

    def atoms(self) -> tuple[Array, Array]:
        count = int(self._is_clipped)
        return np.full(count, self.h_max), np.full(count, math.exp(self.log_top_mass))

    @quietly
    def mass_around(self, level: float) -> tuple[float, float]:
        if level > self.h_max:
            return 1.0, 0.0
        blur = 4 * math.ulp(level)
        below, up_to = self.family.cdf((level + np.array([-blur, blur]) - self.loc) / self.scale)
        return float(below), float((1.0 if level == self.h_max else up_to) - below)

    @quietly
    def log_density(self, h: Array) -> Array:
        x = (h - self.loc) / self.scale
        at = _PlainPosition(x, np.log(np.abs(x)), np.log(self.family.high - x))
        inside = (x > self.family.low) & (x < self._top)
        return np.where(inside, self.family.log_density(at) - math.log(self.scale), -np.inf)

    @quietly
    def expect(self, integrand: Integrand, shape: Shape, combine: np.ufunc = np.add) -> Array:
        return self._refine(integrand, shape, self._level_for_power(shape.growth.upper))[0]

    def _refine(self, integrand: Integrand, shape: Shape, first: int) -> tuple[Array, int]:
        """Halve the step for the rows that need it. Returns the means and the last level used."""
        pending = np.arange(shape.origin.size)
        results: Array | None = None
        for level in range(first, _LAST_LEVEL + 1):
            block = max(_ROWS_AT_LEVEL_0 >> level, 1)
            unresolved = []
            for start in range(0, pending.size, block):
                check_time()
                rows = pending[start : start + block]
                nodes = self._rule.nodes(shape, rows, level)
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

    def _level_for_power(self, order: float) -> int:
        """The level that resolves E h^order. A coarser rule could step over its narrow peak."""
        if order <= 2:
            return self.first_level
        if (level := self._levels.get(order)) is None:

            def moment(nodes: Nodes) -> list[Array]:
                logs = np.where(nodes.offset > 0, order * nodes.log_offset, -np.inf)
                return [nodes.log_mean_exp(logs)]

            shape = Shape(np.array([self.median]), np.zeros(1), growth=Growth(upper=order))
            rough = replace(self, tolerance=1e-2)
            if len(self._levels) >= _MOST_ORDERS:
                self._levels.clear()
            level = self._levels[order] = rough._refine(moment, shape, self.first_level)[1]
        return level
