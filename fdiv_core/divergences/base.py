"""What every f-divergence offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.common.arrays import Array, Mask, as_probabilities, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.needs import BoundedLoss, Need
from fdiv_core.divergences.tilt import Points, Slopes, Solution, Tilt
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.nodes import Growth, Nodes, Shape

_HUGE_RATIO = 1e100


class Divergence(ABC):
    """D_f(ν, π) = E_π f(dν/dπ). Build one with `divergence`.

    `between` is public; the rest serves the bounds. A subclass gives f, f′ and `response`, and
    declares the properties below. It may override the generic means with safer or quicker ones.
    """

    label: str
    f_latex: str
    conjugate_latex: str
    unit_slope: float  # f′(1)
    curvature: float  # f″(1)
    slope_at_zero = -math.inf  # f′(0): f* is flat below it
    slope_at_infinity = 0.0  # f′(∞): f* is +∞ above it
    curvature_at_zero: float | None = None  # f″(0) > 0, where it and f′(0) are finite
    reverse_name = ""  # how a link spells t f(1/t), if it need not be found numerically
    largest_budget = math.inf
    refinable = False  # whether 1/f″ is concave, so that the refined form holds
    need: Need = BoundedLoss()
    growth = Growth(pole=True)  # of f*(λ(h − c))
    pole_order: float | None = None  # f* grows as |s|^this at its pole (0: a logarithm)
    pole_steepness = 1.0  # and f*′ as |s|^−this; it only guides the solver

    @abstractmethod
    def f(self, t: Array) -> Array: ...

    @abstractmethod
    def f_prime(self, t: Array) -> Array: ...

    @abstractmethod
    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        """φ(u) = f*(s) − f′(1), t − 1 and dt/ds, where t = f*′(s), for s in the domain."""

    @property
    def has_wall(self) -> bool:
        """Whether f* is +∞ beyond some s, which confines c to c ≥ h_max − f′(∞)/λ."""
        return math.isfinite(self.slope_at_infinity)

    @property
    def has_pole(self) -> bool:
        """Whether that wall is at s = 0, as Remark 5 advises, and so at c = h_max for every λ."""
        return self.slope_at_infinity == 0

    @property
    def wall_slope(self) -> float:
        """f′(1), measured from the wall if there is one."""
        return self.unit_slope - self.slope_at_infinity if self.has_wall else self.unit_slope

    @property
    def typical_slope(self) -> float:
        """The scale of u, for the solver's first guess."""
        return abs(self.unit_slope)

    @property
    def typical_curvature(self) -> float:
        return self.curvature

    @quietly
    def between(self, nu: ArrayLike, pi: ArrayLike) -> float:
        """D_f(ν, π) of two probability vectors; +∞ if ν has mass where π has none.

        >>> from fdiv_core import divergence
        >>> divergence("chi2").between([1, 0], [0.5, 0.5])
        1.0
        """
        new, old = as_probabilities("nu", nu), as_probabilities("pi", pi)
        if new.size != old.size:
            raise InputError(f"nu and pi must have one length, got {new.size} and {old.size}")
        if new[old == 0].any():
            return math.inf
        new, old = new[old > 0], old[old > 0]
        ratio = new / old
        # Without its tangent at 1, each term is non-negative and nothing cancels.
        terms = old * self.above_tangent(ratio)
        huge = (ratio > _HUGE_RATIO) | (np.isinf(terms) & (ratio > 1))
        terms[huge] = new[huge] * self._cost_per_mass(np.log(new[huge]) - np.log(old[huge]))
        return min(float(np.maximum(terms, 0).sum()), self.largest_budget)

    def above_tangent(self, t: Array) -> Array:
        return self.f(t) - self.unit_slope * (t - 1)

    def _cost_per_mass(self, log_ratio: Array) -> Array:
        """(f(t) − f′(1)(t − 1)) / t where t or f(t) may overflow."""
        return np.full_like(log_ratio, self.slope_at_infinity - self.unit_slope)

    def saturating_budget(self, log_mass: float) -> float:
        """The cost of moving all mass onto a set of probability e^log_mass."""
        if log_mass == 0:
            return 0.0
        if log_mass < -math.log(_HUGE_RATIO):
            return self.largest_budget
        inside, outside = self.above_tangent(np.array([math.exp(-log_mass), 0.0]))
        return float(math.exp(log_mass) * inside - math.expm1(log_mass) * outside)

    def _slopes_at(self, h: Array, points: Points, h_max: float) -> Slopes:
        row = h.reshape(1, -1)
        nodes = Nodes(slice(1), row - points.origin[0], np.ones(h.size), lambda: h_max - row)
        return Slopes(nodes, points, self.wall_slope, self.has_wall)

    def _at_slopes(self, s: Array) -> Slopes:
        point = Points(*np.array([[1], [0], [-self.unit_slope], [0]]))
        return self._slopes_at(s, point, self.slope_at_infinity if self.has_wall else 0.0)

    @quietly
    def conjugate(self, s: Array) -> Array:
        """f*(s) = sup {st − f(t) : t ≥ 0}."""
        inside = self.unit_slope + self.response(self._at_slopes(s))[0].reshape(s.shape)
        return np.where(s > self.slope_at_infinity, np.inf, inside)

    @quietly
    def conjugate_prime(self, s: Array) -> Array:
        inside = self._ratio(self._at_slopes(s)).reshape(s.shape)
        return np.where(s > self.slope_at_infinity, np.inf, inside)

    def _ratio(self, s: Slopes) -> Array:
        return np.maximum(1 + self.response(s)[1], 0)

    def density_ratio(self, h: Array, point: Points, h_max: float) -> Array:
        """f*′(λ(h − c)) at one point."""
        return self._ratio(self._slopes_at(h, point, h_max)).reshape(h.shape)

    def lam_limit(self, loss: Loss) -> float:
        """The bound is infinite from this λ on."""
        return math.inf if self.need.met_by(loss) else 0.0

    def c_limit(self, loss: Loss, lam: Array) -> Array:
        """The bound is infinite below this c."""
        if not self.has_wall:
            return np.full_like(lam, -np.inf)
        return loss.h_max - self.slope_at_infinity / lam

    def finite_on_limit(self, loss: Loss) -> bool:
        return self.pole_order is None or has_moment(-self.pole_order, loss.tail.edge)

    def is_finite(self, loss: Loss, lam: Array, c: Array) -> Mask:
        """Where E f*(λ(h − c)) < +∞. It follows from the tail, not from any integral."""
        limit = self.c_limit(loss, lam)
        above = c >= limit if self.finite_on_limit(loss) else c > limit
        return above & (lam < self.lam_limit(loss))

    def sinks(self, loss: Loss) -> bool:
        """Whether the lower tail is so heavy that E f*(λ(h − c)) = −∞."""
        return not has_moment(self.growth.lower, loss.tail.lower_index)

    def points(self, loss: Loss, lam: Array, c: Array) -> Points:
        origin = c + self.unit_slope / lam
        lift = lam * (origin - c) - self.unit_slope
        return Points(lam, origin, lift, c - self.c_limit(loss, lam))

    def _shape(self, points: Points) -> Shape:
        kink = None
        if math.isfinite(self.slope_at_zero):
            kink = (self.slope_at_zero - self.unit_slope - points.lift) / points.lam
        growth = self.growth
        if self.pole_order and not points.clearance.all():
            growth = Growth(lower=growth.lower, edge=self.pole_order, pole=True)
        return Shape(points.origin, kink, growth=growth)

    @quietly
    def _expect(
        self, loss: Loss, points: Points, means: Callable[[Slopes, Nodes], Sequence[Array]]
    ) -> Array:
        return loss.expect(
            lambda nodes: means(Slopes(nodes, points, self.wall_slope, self.has_wall), nodes),
            self._shape(points),
        )

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return nodes.mean(self.response(s)[0])

    def plain(self, loss: Loss, lam: Array, c: Array) -> Array:
        """The plain form at budget 0, at points where it is finite."""
        points = self.points(loss, lam, c)
        (moment,) = self._expect(loss, points, lambda s, nodes: [self._mean_moment(s, nodes)])
        return np.asarray(points.origin + (moment - points.lift) / lam)

    @quietly
    def refined(self, loss: Loss, lam: Array, c: Array) -> Array:
        """The refined form at budget 0, at points where it is finite."""
        tilt = self.tilt(loss, self.points(loss, lam, c))
        mass = 1 + tilt.surplus
        return self.plain(loss, lam, c) + (self.f(mass) - tilt.surplus * self.f_prime(mass)) / lam

    def mass(self, loss: Loss, lam: Array, c: Array) -> Array:
        """E f*′(λ(h − c)), at points inside the domain."""
        return 1 + self.tilt(loss, self.points(loss, lam, c)).surplus

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        def means(s: Slopes, nodes: Nodes) -> list[Array]:
            moment, surplus, stiffness = self.response(s)
            u = np.maximum(s.u, -_HUGE_RATIO)
            arm = np.maximum(-s.lam * nodes.depth, -_HUGE_RATIO) if self.has_wall else u
            torque = stiffness * arm
            return [
                nodes.mean(moment),
                nodes.mean(surplus),
                # E[u t] alone would be all rounding noise where t is close to 0.
                nodes.mean(u * (1 + surplus) + moment),
                *(nodes.mean(x, slack=math.inf) for x in (stiffness, torque, torque * arm)),
            ]

        moment, surplus, work, stiffness, torque, inertia = self._expect(loss, points, means)
        centre = torque / stiffness
        spread = inertia - torque * centre
        cost = work - 2 * moment
        return Tilt(moment, surplus, cost, stiffness, centre, spread, 0 * points.lift)

    def _tilt_from_powers(
        self, points: Points, moment: Array, surplus: Array, cost: Array, powers: Sequence[Array]
    ) -> Tilt:
        """A `Tilt`, given E[r^k t′] f″(1) − 1 for k = 0, 1, 2, with r = s / f′(1)."""
        zeroth, first, second = powers
        slope = self.unit_slope
        centre = slope * (first - zeroth) / (1 + zeroth)
        if self.has_pole:
            top = points.lam * points.clearance
            near = slope * (1 + first) / (1 + zeroth) + top
            centre = np.where(top < -0.5 * slope, near, centre + slope + top)
        determinant = (second - 2 * first + zeroth) + (second * zeroth - first * first)
        spread = slope * slope / self.curvature * determinant / (1 + zeroth)
        stiffness = (1 + zeroth) / self.curvature
        return Tilt(moment, surplus, cost, stiffness, centre, spread, 0 * points.lift)

    def exact_valley(self, loss: Loss, lam: Array) -> Array | None:
        """The best c at each λ, if it has a closed form."""
        return None

    def exact_optimum(self, loss: Loss, budget: float) -> Solution | None:
        """The optimum, if it has a closed form."""
        return None

    def __repr__(self) -> str:
        return f"<Divergence: {self.label}>"
