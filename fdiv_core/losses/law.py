"""A continuous distribution with loc, scale and clip, integrated by quadrature."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Loss, Tail, has_moment
from fdiv_core.losses.branches import transform_law
from fdiv_core.losses.chances import LARGEST, find_log_chance_above
from fdiv_core.losses.family import Family
from fdiv_core.losses.mixture import Mixture
from fdiv_core.losses.nodes import Growth, Integrand, Nodes, Shape
from fdiv_core.losses.rule import Rule
from fdiv_core.losses.sample import Sample
from fdiv_core.losses.transforms import Transform

_MOST_ORDERS = 128  # for which a law remembers its level


@dataclass(frozen=True, repr=False, eq=False)
class Law(Loss):
    """min(loc + scale · X, ceiling), where X follows `family`."""

    family: Family
    label: str
    loc: float = 0.0
    scale: float = 1.0
    ceiling: float = math.inf
    span: tuple[float, float] | None = None  # h_min and h_max, where rounding must not move them
    first_level: int = 1
    tolerance: float = 1e-10
    _levels: dict[float, int] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        tail = self.family.tail
        ends = self.loc + self.scale * self.family.low, self.loc + self.scale * self.family.high
        h_min, h_max = self.span or ends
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

    def _clipped(self, level: float, label: str) -> Loss:
        if level <= self.h_min or (level - self.loc) / self.scale <= self.family.low:
            return Sample(np.array([level]), label=label)
        return replace(self, ceiling=level, label=label)

    def move(self, loc: float, scale: float) -> Loss:
        own_loc, ceiling = loc + scale * self.loc, loc + scale * self.ceiling
        span = self.span and (loc + scale * self.span[0], loc + scale * self.span[1])
        return replace(self, loc=own_loc, scale=scale * self.scale, ceiling=ceiling, span=span)

    @quietly
    def transform(self, step: Transform) -> Loss:
        label = step.describe(self.label)
        parts = transform_law(replace(self, label=label), step)
        if len(parts) > 1:
            return Mixture(parts, label)
        vars(parts[0].loss)["label"] = label
        return parts[0].loss

    def sketch(self) -> Loss:
        return self._sketch

    @cached_property
    def _sketch(self) -> Loss:
        return replace(self, first_level=0, tolerance=1e-4)

    @cached_property
    def top(self) -> float:
        """The largest loss, in the units of the family."""
        return min((self.ceiling - self.loc) / self.scale, self.family.high)

    @cached_property
    def _rule(self) -> Rule:
        log_atom = self.log_top_mass if self._is_clipped else None
        place = self.loc, self.scale, self.h_max, self.top
        return Rule(self.family, *place, log_atom, self.tolerance, self.label)

    @cached_property
    @quietly
    def mean(self) -> float:
        if not self._is_clipped and self.family.mean is not None:
            return self.loc + self.scale * self.family.mean
        if not has_moment(1, self.tail.index):
            return math.inf
        if not has_moment(1, self.tail.lower_index):
            return -math.inf
        median = self.median
        beyond = self.expect(
            lambda nodes: [
                nodes.total(np.sign(nodes.offset) * nodes.weighted_exp(nodes.log_offset))
            ],
            Shape(np.array([median]), growth=Growth(1, 1)),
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
        return find_log_chance_above(self.family, np.array([self.top])).item()

    def place(self, x: Array | float) -> Array:
        """Find the losses that points of the family stand for."""
        return np.minimum(np.maximum(self.loc + self.scale * x, self.h_min), self.h_max)

    @property
    def median(self) -> float:
        """The value that half of the mass lies below."""
        return self.place(self.family.bulk[0]).item()

    @quietly
    def quantile(self, probability: float) -> float:
        return self.place(self.family.quantile(probability)).item()

    @quietly
    def draw(self, count: int, rng: np.random.Generator) -> Array:
        return self.place(self.family.draw(count, rng))

    @quietly
    def log_survival(self, x: Array) -> Array:
        standard = np.minimum((x.ravel() - self.loc) / self.scale, LARGEST)
        logs = find_log_chance_above(self.family, standard).reshape(x.shape)
        return np.where(x < self.h_max, logs, -np.inf)

    @quietly
    def cdf(self, x: Array) -> Array:
        return np.where(x < self.h_max, self.family.cdf((x - self.loc) / self.scale), 1.0)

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
        inside = (x > self.family.low) & (x < self.top)
        return np.where(inside, self.family.log_density_at(x) - math.log(self.scale), -np.inf)

    @quietly
    def expect(self, integrand: Integrand, shape: Shape, combine: np.ufunc = np.add) -> Array:
        return self._rule.integrate(integrand, shape, self._level_for_power(shape.growth.upper))[0]

    def _level_for_power(self, order: float) -> int:
        """The level that resolves E h^order. A coarser rule could step over its narrow peak."""
        if order <= 2:
            return self.first_level
        if (level := self._levels.get(order)) is None:

            def moment(nodes: Nodes) -> list[Array]:
                logs = np.where(nodes.offset > 0, order * nodes.log_offset, -np.inf)
                return [nodes.log_mean_exp(logs)]

            shape = Shape(np.array([self.median]), np.zeros(1), growth=Growth(upper=order))
            rough = replace(self._rule, tolerance=1e-2)
            if len(self._levels) >= _MOST_ORDERS:
                self._levels.clear()
            level = self._levels[order] = rough.integrate(moment, shape, self.first_level)[1]
        return level
