"""The kernel for any divergence that is given by its f alone."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.needs import ExponentialMoment
from fdiv_core.divergences.numerical.tabulated import Tabulated
from fdiv_core.losses.base import Loss
from fdiv_core.losses.nodes import Nodes, Shape
from fdiv_core.solver.kernels.base import Kernel
from fdiv_core.solver.kernels.points import Points, Slopes, Tilt

# The value depends on E f* alone. An error in a mean of t costs it only that error squared.
_MOMENT_SLACK, _MASS_SLACK = 10.0, 1e4


class SplineKernel(Kernel):
    """It reads f* from a spline. Past the spline's end it follows the growth of f*, in logs."""

    div: Tabulated

    @property
    def typical_slope(self) -> float:
        return self.div.typical_curvature

    def plain(self, loss: Loss, lam: Array, c: Array) -> Array:
        values = super().plain(loss, lam, c)
        if not self.div.short_of_wall:
            return values
        room = lam * (c - self.div.c_limit(loss, lam))  # of the atom at h_max
        return values + math.exp(loss.log_top_mass) * self.div.missed(room) / lam

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        def means(s: Slopes, nodes: Nodes) -> list[Array]:
            phi, t, t_prime = self._near(s)
            u = np.maximum(s.u, self.div.spline.starts[0])
            distance = np.maximum(-s.lam * nodes.depth, -1e100) if self.div.has_wall else u
            near, logs = (
                [phi, t - 1, u * t, t_prime, t_prime * distance, t_prime * distance * distance],
                [],
            )
            if far := self._far(s):
                log_u, log_phi, log_t = far
                # Here t′ is taken as t² / φ: it only steers the solver.
                steep = np.where(log_t < np.inf, 2 * log_t - log_phi, np.inf)
                logs = [log_phi, log_t, log_u + log_t, steep, steep + log_u, steep + 2 * log_u]
            slacks = [_MOMENT_SLACK, *[math.inf] * 5]
            terms = self._weighted(s, near, logs)
            # Where t is close to 1, t − 1 is all rounding, and where it is close to 0, so are t and
            # ut. So their accuracy is checked on t + 1 and ut + φ, which are never that small.
            nodes.total(terms[1] + 2 * nodes.weight, slack=_MASS_SLACK)
            nodes.total(terms[2] + terms[0], slack=_MASS_SLACK)
            return [nodes.total(x, slack=slack) for x, slack in zip(terms, slacks, strict=True)]

        moment, surplus, work, t_prime, first_moment, second_moment = self._expect(
            loss, points, means
        )
        centre = np.where(t_prime > 0, first_moment / t_prime, 0)
        spread = second_moment - first_moment * centre
        return Tilt(moment, surplus, work - moment, t_prime, centre, spread, 0 * points.intercept)

    def _ratio(self, s: Slopes) -> Array:
        t, far = self._near(s)[1], self._far(s)
        return np.where(s.u > self.div.spline.top, np.exp(far[2]), t) if far else t

    def _shape(self, points: Points) -> Shape:
        # An f that is flatter than a parabola at 1 gives t an infinite slope there.
        bends = self.div.spline.jumps + [0.0] * (self.div.curvature == 0)
        shape = replace(
            super()._shape(points), bends=[(u - points.intercept) / points.lam for u in bends]
        )
        if shape.kink is not None:
            shape = replace(shape, kink=(self.div.spline.starts[0] - points.intercept) / points.lam)
        if isinstance(self.div.need, ExponentialMoment) and self.div.need.stretch == 1:
            return replace(shape, rate=self.div.need.rate * points.lam)
        return shape

    def _near(self, s: Slopes) -> tuple[Array, Array, Array]:
        return self.div.spline.at(
            s.u, s.ratio * self.div.spline.wall if self.div.has_wall else None
        )

    def _far(self, s: Slopes) -> tuple[Array, Array, Array] | None:
        """log u, log φ and log t, if any slope lies beyond the spline."""
        if self.div.has_wall or not s.u.max() > self.div.spline.top:
            return None
        log_u = np.where(s.u < np.inf, np.log(s.u), s.nodes.log_offset + np.log(s.lam))
        return log_u, *self.div.beyond.logs(s.u, log_u)

    def _weighted(self, s: Slopes, near: Sequence[Array], far: Sequence[Array]) -> list[Array]:
        """Terms with their weights. Those beyond the spline come as logarithms."""
        terms = [s.nodes.weight * values for values in near]
        if not far:
            return terms
        beyond = s.u > self.div.spline.top
        pairs = zip(terms, far, strict=True)
        return [np.where(beyond, s.nodes.weighted_exp(logs), term) for term, logs in pairs]

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        far = self._far(s)
        (terms,) = self._weighted(s, self._near(s)[:1], far[1:2] if far else ())
        return nodes.total(terms, slack=_MOMENT_SLACK)
