"""A divergence whose conjugate is a table."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import Undecided
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.tilt import Points, Slopes, Tilt
from fdiv_core.formula.growth import ExponentialLike, PowerLike, Rise, Wall
from fdiv_core.formula.sampling import Function, Sampler
from fdiv_core.formula.table import Continuation, Table, vetted
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.nodes import Growth, Nodes, Shape

# The value depends on E f* alone. An error in a mean of t costs it only that error squared.
_MOMENT_SLACK, _MASS_SLACK = 10.0, 1e4


class Tabulated(Divergence):
    """`sampler` gives f itself. Without one, f is the conjugate of the table."""

    conjugate_latex = r"\sup_{t \ge 0} \{s t - f(t)\}, \text{ found numerically}"
    function: Function | None = None  # f as the user gave it

    def __init__(
        self,
        table: Table,
        rise: Rise,
        unit_slope: float,
        start: tuple[float, float],
        sampler: Sampler | None,
    ):
        self._table, self._sampler = table, sampler
        self.unit_slope = unit_slope
        self._at_zero, self.slope_at_zero = start
        self.slope_at_infinity = rise.slope if isinstance(rise, Wall) else unit_slope + table.wall
        self.largest_budget = self._at_zero + self.slope_at_infinity
        self.need = self._rise = rise if self.has_wall else vetted(rise, table)
        self._beyond = Continuation(self._rise, table.top, table.top_phi, table.top_t)
        self.growth = Growth(
            upper=rise.order if isinstance(rise, PowerLike) else 0.0,
            lower=float(math.isinf(self._at_zero)),
            logarithmic=True,
            pole=self.has_wall,
        )
        rough, self.curvature = (self._second_difference(step) for step in (1e-3, 1e-4))
        if not math.isclose(rough, self.curvature, rel_tol=1e-2) or not rough:
            self.curvature = math.inf if self.curvature > rough else 0.0
        else:
            self.curvature += (self.curvature - rough) / 99

    def _second_difference(self, step: float) -> float:
        return np.diff(self.f_prime(np.array([1 - step, 1 + step]))).item() / (2 * step)

    @property
    def typical_curvature(self) -> float:
        return self.curvature if 0 < self.curvature < math.inf else self._second_difference(0.5)

    @property
    def typical_slope(self) -> float:
        return self.typical_curvature

    @quietly
    def f(self, t: Array) -> Array:
        if self._sampler:
            values = self._sampler(t).value
        else:
            u = self._table.slope_at(t)
            values = u * t - self._table.at(u)[0] + self.unit_slope * (t - 1)
            values = np.where(t > self._table.top_t, np.inf, values)
        values = np.where(np.isnan(values), np.where(t < 1, self._at_zero, np.inf), values)
        return np.where(t == 0, self._at_zero, np.where(t == 1, 0.0, values))

    @quietly
    def f_prime(self, t: Array) -> Array:
        t = np.asarray(t, dtype=np.float64)
        if self._sampler:
            return np.asarray(self._sampler(t.ravel()).slope).reshape(t.shape)
        return self.unit_slope + self._table.slope_at(t)

    def _cost_per_mass(self, log_ratio: Array) -> Array:
        ratio = np.exp(np.minimum(log_ratio, 700))
        return np.fmin(self.above_tangent(ratio) / ratio, super()._cost_per_mass(log_ratio))

    def lam_limit(self, loss: Loss) -> float:
        limit = super().lam_limit(loss)
        if limit and isinstance(self._rise, ExponentialLike) and self._rise.stretch == 1:
            return loss.tail.rate / self._rise.rate
        return limit

    def finite_on_limit(self, loss: Loss) -> bool:
        return not self.has_wall or (isinstance(self._rise, Wall) and self._rise.closed)

    def sinks(self, loss: Loss) -> bool:
        if self.growth.lower and not has_moment(1, loss.tail.lower_index):
            raise Undecided(
                f"f(0) is infinite and {loss.label} has mean −∞, so the worst case may or may "
                "not be finite. Take a loss with a lighter lower tail."
            )
        return False

    def _shape(self, points: Points) -> Shape:
        # An f that is flatter than a parabola at 1 gives t an infinite slope there.
        bends = self._table.jumps + [0.0] * (self.curvature == 0)
        shape = replace(
            super()._shape(points), bends=[(u - points.lift) / points.lam for u in bends]
        )
        if shape.kink is not None:
            shape = replace(shape, kink=(self._table.starts[0] - points.lift) / points.lam)
        if isinstance(self._rise, ExponentialLike) and self._rise.stretch == 1:
            return replace(shape, rate=self._rise.rate * points.lam)
        return shape

    def _near(self, s: Slopes) -> tuple[Array, Array, Array]:
        return self._table.at(s.u, s.ratio * self._table.wall if self.has_wall else None)

    def _far(self, s: Slopes) -> tuple[Array, Array, Array] | None:
        """log u, log φ and log t, if any slope lies beyond the table."""
        if self.has_wall or not s.u.max() > self._table.top:
            return None
        log_u = np.where(s.u < np.inf, np.log(s.u), s.nodes.log_offset + np.log(s.lam))
        return log_u, *self._beyond.logs(s.u, log_u)

    def _values(self, s: Slopes) -> tuple[Array, Array, Array]:
        phi, t, stiffness = self._near(s)
        if far := self._far(s):
            phi, t = np.where(s.u > self._table.top, np.exp(far[1:]), (phi, t))
        return phi, t, stiffness

    def response(self, s: Slopes) -> tuple[Array, Array, Array]:
        phi, t, stiffness = self._values(s)
        return phi, t - 1, stiffness

    def _ratio(self, s: Slopes) -> Array:
        return self._values(s)[1]

    def _weighted(self, s: Slopes, near: Sequence[Array], far: Sequence[Array]) -> list[Array]:
        """Terms with their weights. Those beyond the table come as logarithms."""
        terms = [s.nodes.weight * values for values in near]
        if not far:
            return terms
        beyond = s.u > self._table.top
        pairs = zip(terms, far, strict=True)
        return [np.where(beyond, s.nodes.weighted_exp(logs), term) for term, logs in pairs]

    def _mean_moment(self, s: Slopes, nodes: Nodes) -> Array:
        far = self._far(s)
        (terms,) = self._weighted(s, self._near(s)[:1], far[1:2] if far else ())
        return nodes.total(terms, slack=_MOMENT_SLACK)

    def tilt(self, loss: Loss, points: Points) -> Tilt:
        def means(s: Slopes, nodes: Nodes) -> list[Array]:
            phi, t, stiffness = self._near(s)
            u = np.maximum(s.u, self._table.starts[0])
            arm = np.maximum(-s.lam * nodes.depth, -1e100) if self.has_wall else u
            near, logs = [phi, t - 1, u * t, stiffness, stiffness * arm, stiffness * arm * arm], []
            if far := self._far(s):
                log_u, log_phi, log_t = far
                # Here t′ is taken as t² / φ: it only steers the solver.
                steep = np.where(log_t < np.inf, 2 * log_t - log_phi, np.inf)
                logs = [log_phi, log_t, log_u + log_t, steep, steep + log_u, steep + 2 * log_u]
            slacks = [_MOMENT_SLACK, math.inf, _MASS_SLACK, *[math.inf] * 3]
            terms = self._weighted(s, near, logs)
            nodes.total(terms[1] + nodes.weight, slack=_MASS_SLACK)  # t − 1 may be all rounding
            return [nodes.total(x, slack=slack) for x, slack in zip(terms, slacks, strict=True)]

        moment, surplus, work, stiffness, torque, inertia = self._expect(loss, points, means)
        centre = np.where(stiffness > 0, torque / stiffness, 0)
        spread = inertia - torque * centre
        return Tilt(moment, surplus, work - moment, stiffness, centre, spread, 0 * points.lift)
