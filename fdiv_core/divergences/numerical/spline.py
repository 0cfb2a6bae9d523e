"""f* as a convex cubic spline, whose slope is exactly t, and its continuation far out.

The spline is the true conjugate of a function within about 10⁻¹² of f. So the solver's
primal and dual values meet, as they do for a divergence from the catalogue.
"""

import math
from dataclasses import replace

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.needs import ExponentialMoment
from fdiv_core.divergences.numerical.growth import ConjugateGrowth, PowerLike
from fdiv_core.divergences.numerical.knots import Knots, mean_slopes

_MOST_JUMPS = 8


class ConjugateSpline:
    """φ(u) = f*(s) − f′(1) as a cubic on each cell between two knots, where u = s − f′(1).

    Below the first knot the slope t is 0. `wall` is f′(∞) − f′(1), and the last cell reaches it.
    """

    def __init__(self, knots: Knots, wall: float):
        self.wall = wall
        # Rounding may put neighbours out of order. The knot at u = 0 and t = 1 stays as it is.
        zero = int(np.searchsorted(knots.x, 0))
        u, t = (
            np.r_[np.minimum.accumulate(y[zero::-1])[:0:-1], np.maximum.accumulate(y[zero:])]
            for y in (knots.u, knots.t)
        )
        knots = knots._replace(u=np.minimum(u, wall), t=np.maximum(t, 0))
        if math.isfinite(wall):
            knots = knots.take(np.r_[: u.size, -1])
            knots.u[-1] = wall
        cells = np.flatnonzero(np.diff(knots.u) > 0)
        left, right = knots.take(cells), knots.take(cells + 1)
        mean = mean_slopes(left, right)[1]
        self.starts, self.top, self._first_t = left.u, float(right.u[-1]), left.t
        self.jumps = _jumps(knots)

        # Each cell is measured from its end nearer to u = 0, where φ keeps its digits.
        below = right.u <= 0
        self._anchor = np.where(below, right.u, left.u)
        self._width = np.where(below, left.u, right.u) - self._anchor
        self._near, far = np.where(below, right.t, left.t), np.where(below, left.t, right.t)
        self._linear = 6 * (mean - self._near) - 2 * (far - self._near)
        self._square = far - self._near - self._linear
        # dt/du only steers the solver, which a node inside a near-vertical cell would mislead.
        scale = np.abs(self._anchor) + np.abs(knots.u[np.abs(knots.x) < 0.5]).max()
        steers = (np.abs(self._width) > 1e-11 * scale) | (self._anchor > 0.999 * wall)
        self._steepness = steers / self._width
        rises = mean * self._width
        down, up = np.cumsum(np.r_[0, rises[below][::-1]]), np.cumsum(np.r_[0, rises[~below]])
        self._phi = np.r_[down[-2::-1], up[:-1]]
        self.top_phi, self.top_t = float(up[-1]), float(right.t[-1])

    def at(self, u: Array, room: Array | None = None) -> tuple[Array, Array, Array]:
        """φ, t and dt/du, held level above the top. `room` is wall − u with all its digits."""
        cell = np.maximum(np.searchsorted(self.starts, u, side="right") - 1, 0)
        anchor, width, near = self._anchor[cell], self._width[cell], self._near[cell]
        travel = u - anchor
        if room is not None:
            travel = np.where(room < 0.01 * self.wall, (self.wall - anchor) - room, travel)
        share = np.clip(travel / width, 0, 1)
        linear, square = self._linear[cell], self._square[cell] * share
        phi = self._phi[cell] + width * share * (near + share * (linear / 2 + square / 3))
        alive = u >= self.starts[0]
        t = np.maximum(near + share * (linear + square), 0) * alive
        return phi, t, np.maximum((linear + 2 * square) * self._steepness[cell], 0) * alive

    def slope_at(self, t: Array) -> Array:
        """The u at which the spline has slope t."""
        cell = np.maximum(np.searchsorted(self._first_t, t, side="right") - 1, 0)
        rise, linear = t - self._near[cell], self._linear[cell]
        root = np.sqrt(np.maximum(1 + 4 * (self._square[cell] / linear) * (rise / linear), 0))
        share = np.where(
            linear != 0, 2 * rise / linear / (1 + root), np.sqrt(rise / self._square[cell])
        )
        return self._anchor[cell] + self._width[cell] * np.nan_to_num(share).clip(0, 1)


def _jumps(knots: Knots) -> list[float]:
    """Each u at which t jumps, because f is straight there. Quadrature must cut at them."""
    inner = (knots.u > 0.999999 * knots.u[0]) & (knots.u < 0.999999 * knots.u[-1])
    rise = np.diff(knots.t) / knots.t[1:]
    upright = inner[1:] & (rise > 1e-4) & (np.diff(knots.u) <= 1e-9 * rise * np.abs(knots.u[1:]))
    return knots.u[1:][upright & ~np.r_[False, upright[:-1]]][:_MOST_JUMPS].tolist()


class Continuation:
    """φ beyond the spline's last point (u, φ, t), continued by the law that its growth follows."""

    def __init__(self, growth: ConjugateGrowth, u: float, phi: float, t: float):
        self.growth, self._u, self._log_phi, self._hazard = growth, u, math.log(phi), t / phi

    def logs(self, u: Array, log_u: Array) -> tuple[Array, Array]:
        """log φ and log t. They are +∞ if the distribution is not known."""
        match self.growth:
            case PowerLike(order=order):
                reach = order / self._hazard
                stretch = log_u + np.log1p((reach - self._u) / u) - math.log(reach)
                log_phi = self._log_phi + order * stretch
                return log_phi, log_phi + math.log(self._hazard) - stretch
            case ExponentialMoment(stretch=1, rate=rate):
                log_phi = self._log_phi + rate * (u - self._u)
                return log_phi, log_phi + math.log(rate)
            case ExponentialMoment(stretch=power) if power < 1:
                stretch = log_u - math.log(self._u)
                log_phi = self._log_phi + self._hazard * self._u * np.expm1(power * stretch) / power
                return log_phi, log_phi + math.log(self._hazard) + (power - 1) * stretch
        return np.full_like(u, np.inf), np.full_like(u, np.inf)

    def log_cost_per_mass(self, log_t: Array) -> Array:
        """The log of the largest u − φ(u)/t, which is f(t)/t without f's tangent at 1.

        It errs downwards. At u = e^1500, even the least mass costs more than any budget.
        """
        log_u, step = np.full_like(log_t, math.log(self._u)), 1500 - math.log(self._u)
        for _ in range(41):
            trial = log_u + (step := step / 2)
            log_u = np.where(self.logs(np.exp(trial), trial)[1] < log_t, trial, log_u)
        log_phi = self.logs(np.exp(log_u), log_u)[0]
        best = log_u + np.log1p(-np.exp(log_phi - log_t - log_u))
        return np.fmax(best, np.log(self._u - np.exp(self._log_phi - log_t)))


def vetted(growth: ConjugateGrowth, spline: ConjugateSpline) -> ConjugateGrowth:
    """`growth`, marked as inexact if its law does not predict the last stretch of the spline."""
    earlier = spline.slope_at(np.array([spline.top_t**0.9]))
    phi, t, _ = (x.item() for x in spline.at(earlier))
    top = np.array([spline.top])
    predicted = Continuation(growth, earlier.item(), phi, t).logs(top, np.log(top))[0].item()
    if abs(predicted - math.log(spline.top_phi)) < 1e-7:
        return growth
    if isinstance(growth, PowerLike):
        # Beyond the spline lies a share of about e^−(index − order) · log u of the moment.
        return replace(
            growth,
            margin=25 / max(math.log(spline.top / spline.slope_at(np.array([2.0])).item()), 1e-9),
        )
    return replace(growth, exact=False) if isinstance(growth, ExponentialMoment) else growth
