"""A divergence whose conjugate was found numerically."""

import math

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError, Undecided
from fdiv_core.common.specs import significant
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.far_cost import CostTerm, FarCost
from fdiv_core.divergences.needs import ExponentialMoment
from fdiv_core.divergences.numerical.growth import ConjugateGrowth, PowerLike, Wall
from fdiv_core.divergences.numerical.knots import Function, Sampler
from fdiv_core.divergences.numerical.spline import ConjugateSpline, Continuation, vetted
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.nodes import Growth


def _tidy(value: float) -> float:
    """Replace `value` by a short decimal, if only rounding parts the two."""
    short = significant(value, 6)
    return short if math.isclose(short, value, rel_tol=1e-11) else value


class Tabulated(Divergence):
    """A divergence whose conjugate f* is a spline.

    `start` is f(0) and f′(0). `sampler` gives f itself; without one, f is the spline's conjugate.
    """

    conjugate_latex = r"\sup_{t \ge 0} \{s t - f(t)\}, \text{ found numerically}"
    need: ConjugateGrowth
    function: Function | None = None  # f as the user gave it
    worked_out: tuple[FarCost | None, FarCost | None] = (None, None)  # from its formula
    short_of_wall = 0.0  # f* climbs this much more in the spline's last cell, too steeply to follow

    def __init__(
        self,
        spline: ConjugateSpline,
        need: ConjugateGrowth,
        unit_slope: float,
        start: tuple[float, float],
        sampler: Sampler | None,
    ):
        self.spline, self._sampler = spline, sampler
        self.nbytes += sum(x.nbytes for x in vars(spline).values() if isinstance(x, np.ndarray))
        self.unit_slope = unit_slope
        self._at_zero, self.slope_at_zero = start
        self.slope_at_infinity = need.slope if isinstance(need, Wall) else unit_slope + spline.wall
        self.largest_budget = self._at_zero + self.slope_at_infinity
        self.need = need if self.has_wall else vetted(need, spline)
        self.beyond = Continuation(self.need, spline.top, spline.top_phi, spline.top_t)
        self.growth = Growth(
            upper=need.order if isinstance(need, PowerLike) else 0.0,
            lower=float(math.isinf(self._at_zero)),
            logarithmic=True,
            pole=self.has_wall,
        )
        rough, self.curvature = (self._second_difference(step) for step in (1e-3, 1e-4))
        if not math.isclose(rough, self.curvature, rel_tol=1e-2) or not rough:
            self.curvature = math.inf if self.curvature > rough else 0.0
        else:
            self.curvature = _tidy(self.curvature + (self.curvature - rough) / 99)

    def _second_difference(self, step: float) -> float:
        return np.diff(self.f_prime(np.array([1 - step, 1 + step]))).item() / (2 * step)

    @property
    def typical_curvature(self) -> float:
        return self.curvature if 0 < self.curvature < math.inf else self._second_difference(0.5)

    @quietly
    def f(self, t: Array) -> Array:
        if self._sampler:
            values = self._sampler(t).value
        else:
            u = self.spline.slope_at(t)
            values = u * t - self.spline.at(u)[0] + self.unit_slope * (t - 1)
            values = np.where(t > self.spline.top_t, np.inf, values)
        values = np.where(np.isnan(values), np.where(t < 1, self._at_zero, np.inf), values)
        return np.where(t == 0, self._at_zero, np.where(t == 1, 0.0, values))

    @quietly
    def f_prime(self, t: Array) -> Array:
        t = np.asarray(t, dtype=np.float64)
        if self._sampler:
            return np.asarray(self._sampler(t.ravel()).slope).reshape(t.shape)
        return self.unit_slope + self.spline.slope_at(t)

    def _conjugate(self, s: Array) -> Array:
        return self.unit_slope + self._phi_and_ratio(s)[0] + self.missed(self.slope_at_infinity - s)

    def missed(self, room: Array) -> Array:
        """What the spline lacks of f*, at a slope that is `room` below f′(∞). It errs upwards."""
        return self.short_of_wall * (room < self.spline.top - self.spline.starts[-1])

    def _conjugate_prime(self, s: Array) -> Array:
        return self._phi_and_ratio(s)[1]

    def _phi_and_ratio(self, s: Array) -> Array:
        u = s - self.unit_slope
        if self.has_wall:
            return np.array(self.spline.at(u, self.slope_at_infinity - s)[:2])
        near, far = np.array(self.spline.at(u)[:2]), u > self.spline.top
        return np.where(far, np.exp(self.beyond.logs(u, np.log(u))), near) if far.any() else near

    def log_cost_per_mass(self, log_ratio: Array) -> Array:
        ratio = np.exp(np.minimum(log_ratio, 700))
        logs = np.log(self.above_tangent(ratio) / ratio)
        logs = np.fmin(logs, super().log_cost_per_mass(log_ratio))
        far = ((log_ratio > 700) | np.isinf(logs)) & (ratio > self.spline.top_t)
        if far.any() and not self.has_wall:
            continued = self.beyond.log_cost_per_mass(log_ratio[far])
            logs[far] = np.fmax(np.nan_to_num(logs[far], posinf=-np.inf), continued)
        return logs

    def _find_far_cost(self, side: int) -> FarCost:
        if cost := self.worked_out[side < 0]:
            return cost
        if side < 0 or self.has_wall:
            return super()._find_far_cost(side)
        match self.need:  # f* grows in a known way, and so f does, up to a slower factor
            case PowerLike(order, factor, margin) if order > 1:
                shape, is_exact = CostTerm(1.0, power=1 / (order - 1)), not (factor or margin)
            case ExponentialMoment(1, rate, True):  # the cost is log t / rate, plus a constant
                top = np.log([self.spline.top_t]) - 1
                rest = (np.exp(self.log_cost_per_mass(top)) - top / rate).item()
                return FarCost((CostTerm(1 / rate, logs=1), CostTerm(rest or 1e-300)))
            case ExponentialMoment(stretch):
                shape, is_exact = CostTerm(1.0, logs=1 / stretch), False
            case _:
                return FarCost(())
        gap = np.log([self.spline.top_t]) - 1
        log_size = self.log_cost_per_mass(gap) - shape.take_log(gap, np.log(gap))
        fitted = shape._replace(size=np.exp(log_size).item())
        return FarCost((fitted,), None if is_exact else fitted)

    def check_reach(self, ratio: Array) -> None:
        match self.need:
            case PowerLike(factor=0, margin=0) | ExponentialMoment(stretch=1, exact=True):
                goes_on = True  # above 1, by its known growth
            case _:
                goes_on = self.has_wall
        if not np.isfinite(self.f(ratio[ratio < 1] if goes_on else ratio)).all():
            raise ConvergenceError("f is beyond the range of a float. Try less extreme values.")

    def lam_limit(self, loss: Loss) -> float:
        limit = super().lam_limit(loss)
        if limit and isinstance(self.need, ExponentialMoment) and self.need.stretch == 1:
            return loss.tail.rate / self.need.rate
        return limit

    def finite_on_limit(self, loss: Loss) -> bool:
        return not self.has_wall or (isinstance(self.need, Wall) and self.need.closed)

    def sinks(self, loss: Loss) -> bool:
        if self.growth.lower and not has_moment(1, loss.tail.lower_index):
            raise Undecided(
                f"f(0) is infinite and {loss.label} has mean −∞, so the worst case may or may "
                "not be finite. Take a loss with a lighter lower tail."
            )
        return False
