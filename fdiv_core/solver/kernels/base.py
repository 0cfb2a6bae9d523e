"""What the bounds and the searches ask of a kernel."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.divergences.base import Divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Growth, Nodes, Shape
from fdiv_core.solver.kernels.points import Points, Slopes, Solution, Tilt

_HUGE = 1e100


class Kernel:
    """The means of f* and of its derivatives under a loss, computed without cancellation.

    A subclass gives `conjugate_terms`, or replaces the means that use it by safer or quicker ones.
    """

    def __init__(self, div: Divergence):
        self.div = div

    def conjugate_terms(self, s: Slopes) -> tuple[Array, Array, Array]:
        """φ(u) = f*(s) − f′(1), t − 1 and t′ = dt/ds, where t = f*′(s), for s in the domain."""
        raise NotImplementedError

    @property
    def typical_slope(self) -> float:
        """The scale of u, for the search's first guess."""
        return abs(self.div.unit_slope)

    @property
    def pole_steepness(self) -> float:
        """Near its pole, f*′ grows as the distance to the power −this. It only guides a search."""
        return 1.0

    def density_ratio(self, h: Array, point: Points, h_max: float) -> Array:
        """f*′(λ(h − c)) at the losses `h`, for one point (λ, c)."""
        row = h.reshape(1, -1)
        nodes = Nodes(slice(1), row - point.origin[0], np.ones(h.size), lambda: h_max - row)
        slopes = Slopes(nodes, point, self.div.wall_slope, self.div.has_wall)
        return self._ratio(slopes).reshape(h.shape)

    def refined(self, loss: Loss, lam: Array, c: Array) -> Array:
        """The refined form at budget 0. The kernel of a refinable divergence must give it."""
        raise NotImplementedError

    def points(self, loss: Loss, lam: Array, c: Array) -> Points:
        """(λ, c) rewritten as u = λ(h − origin) + intercept, with the intercept close to 0."""
        origin = c + self.div.unit_slope / lam
        intercept = lam * (origin - c) - self.div.unit_slope
        return Points(lam, origin, intercept, c - self.div.c_limit(loss, lam))

    def plain(self, loss: Loss, lam: Array, c: Array) -> Array:
        """The plain form at budget 0, at points where it is finite."""
        points = self.points(loss, lam, c)
        (moment,) = self._expect(loss, points, lambda s, nodes: [self._mean_moment(s, nodes)])
        return np.asarray(points.origin + (moment - points.intercept) / lam)

    def mass(self, loss: Loss, lam: Array, c: Array) -> Array:
        """E f*′(λ(h − c)), at points inside the domain."""
        return 1 + self.tilt(loss, self.points(loss, lam, c)).surplus

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        """The means that a search needs at each point, from one pass over the loss."""

        def means(s: Slopes, nodes: Nodes) -> list[Array]:
            moment, surplus, t_prime = self.conjugate_terms(s)
            u = np.maximum(s.u, -_HUGE)
            distance = np.maximum(-s.lam * nodes.depth, -_HUGE) if self.div.has_wall else u
            first_moment = t_prime * distance
            return [
                nodes.mean(moment),
                nodes.mean(surplus),
                # E[u t] alone would be all rounding noise where t is close to 0.
                nodes.mean(u * (1 + surplus) + moment),
                *(
                    nodes.mean(x, slack=math.inf)
                    for x in (t_prime, first_moment, first_moment * distance)
                ),
            ]

        moment, surplus, work, t_prime, first_moment, second_moment = self._expect(
            loss, points, means
        )
        centre = first_moment / t_prime
        spread = second_moment - first_moment * centre
        cost = work - 2 * moment
        return Tilt(moment, surplus, cost, t_prime, centre, spread, 0 * points.intercept)

    def exact_valley(self, loss: Loss, lam: Array) -> Array | None:
        """The best c at each λ, if it has a closed form."""
        return None

    def exact_optima(self, loss: Loss, budgets: Sequence[float]) -> list[Solution] | None:
        """The optimum at each budget, if it has a closed form."""
        return None

    def _ratio(self, s: Slopes) -> Array:
        return np.maximum(1 + self.conjugate_terms(s)[1], 0)

    def _shape(self, points: Points) -> Shape:
        kink = None
        if math.isfinite(self.div.slope_at_zero):
            kink = (self.div.slope_at_zero - self.div.unit_slope - points.intercept) / points.lam
        growth = self.div.growth
        if self.div.pole_order and not points.clearance.all():
            growth = Growth(lower=growth.lower, edge=self.div.pole_order, pole=True)
        return Shape(points.origin, kink, growth=growth)

    @quietly
    def _expect(
        self, loss: Loss, points: Points, means: Callable[[Slopes, Nodes], Sequence[Array]]
    ) -> Array:
        return loss.expect(
            lambda nodes: means(
                Slopes(nodes, points, self.div.wall_slope, self.div.has_wall), nodes
            ),
            self._shape(points),
        )

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        return nodes.mean(self.conjugate_terms(s)[0])

    def _tilt_from_powers(
        self, points: Points, moment: Array, surplus: Array, cost: Array, powers: Sequence[Array]
    ) -> Tilt:
        """A `Tilt`, given E[r^k t′] f″(1) − 1 for k = 0, 1, 2, with r = s / f′(1)."""
        zeroth, first, second = powers
        slope = self.div.unit_slope
        centre = slope * (first - zeroth) / (1 + zeroth)
        if self.div.has_pole:
            top = points.lam * points.clearance
            near = slope * (1 + first) / (1 + zeroth) + top
            centre = np.where(top < -0.5 * slope, near, centre + slope + top)
        determinant = (second - 2 * first + zeroth) + (second * zeroth - first * first)
        spread = slope * slope / self.div.curvature * determinant / (1 + zeroth)
        t_prime = (1 + zeroth) / self.div.curvature
        return Tilt(moment, surplus, cost, t_prime, centre, spread, 0 * points.intercept)
