"""Points on the graph of f*, as dense as its bends require, and the check of convexity."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.deadline import check_time
from fdiv_core.common.errors import InputError

WALL_REACHED = 1e-12  # a slope this close to f′(∞), relatively, ends the spline

_MOST_KNOTS = 400_000
_MOST_HALVINGS = 48
_HALF_GRID = np.r_[np.arange(1, 2048) / 256, np.arange(8, 690, 0.25)]
GRID = np.r_[-_HALF_GRID[::-1], 0, _HALF_GRID]  # of log t, out to the ends of the floats


class Sampled(NamedTuple):
    """A function at many points: its value, its slope, and a bound on the value's rounding."""

    value: Array
    slope: Array
    error: Array


Function = Callable[[Any], Any]
Sampler = Callable[[Array], Sampled]


def guessed_error(t: Array, value: Array, size: float) -> Array:
    """A generous guess at the rounding error of a function whose values near t = 1 have `size`."""
    return 9.2e-16 * (np.abs(value) + size * (1 + t * (1 + np.abs(np.log(t)))))


class Knots(NamedTuple):
    """u = s − f′(1), t = f*′(s) and φ = f*(s) − f′(1), at positions `x` along the graph."""

    x: Array
    u: Array
    t: Array
    phi: Array
    noise: Array  # of φ

    def take(self, rows: Any) -> "Knots":
        """The knots that `rows` selects."""
        return Knots(*(field[rows] for field in self))

    @property
    def size(self) -> Array:
        """What errors in φ are measured against. Since E t = 1, they then average out as small."""
        return np.abs(self.u) * self.t + np.abs(self.phi)


Graph = Callable[[Array], Knots]


def check_convex(name: str, sampler: Sampler, points: Array) -> None:
    """Each of the ascending `points` must lie below the chord between its neighbours."""
    jet = sampler(points)
    # Wider chords reveal a gentle bend that rounding hides between close neighbours.
    for reach in (1, 16, 256):
        left, middle, right = slice(-2 * reach), slice(reach, -reach), slice(2 * reach, None)
        share = (points[middle] - points[left]) / (points[right] - points[left])
        chord = (1 - share) * jet.value[left] + share * jet.value[right]
        noise = (1 - share) * jet.error[left] + share * jet.error[right] + jet.error[middle]
        noise += np.spacing(np.abs(chord))
        above = points[middle][jet.value[middle] - chord > 30 * noise + 1e-300]
        if above.size:
            where = above[np.abs(np.log(above)).argmin()]
            raise InputError(f"{name} must be convex, but it bends downwards near t = {where:.3g}")


def _run(usable: Mask) -> slice:
    """The stretch of `GRID` around its middle that is usable throughout."""
    middle = _HALF_GRID.size
    gaps = np.flatnonzero(~usable)
    return slice(
        gaps[gaps <= middle].max(initial=-1) + 1, gaps[gaps >= middle].min(initial=GRID.size)
    )


def usable_part(name: str, graph: Graph, typed_at: Callable[[Array], Array]) -> Knots:
    """The points of `graph` on `GRID`, as far out from t = 1 as floats can follow them."""
    knots = graph(GRID)
    finite = np.asarray(np.isfinite(knots).all(axis=0))
    scale = knots.size[finite & (np.abs(GRID) < 0.1)].max(initial=0)
    clean = knots.noise <= 1e-7 * (knots.size + scale)
    inside = (np.abs(knots.phi) < 1e200) & (knots.t < 1e200) & (knots.u > -1e60 * max(scale, 1))
    run = _run(finite & clean & inside)
    for last, outwards in ((run.start, -1), (run.stop - 1, 1)):
        if not 0 <= (beyond := last + outwards) < GRID.size:
            continue
        where = f"t = {typed_at(GRID[beyond]):.4g}"
        long = run.stop - run.start > 16
        vast = long and knots.size[last] > 1e30 * scale
        far = long and abs(GRID[last]) > 6
        # Once the slope has settled, an overflow inside, as in log(cosh(t)), is harmless.
        settled = far and math.isclose(knots.u[last], knots.u[last - 8 * outwards], rel_tol=1e-12)
        if not finite[beyond] and not (vast or settled or abs(GRID[last]) > 12):
            raise InputError(f"{name} must be a finite number for every t > 0, but not at {where}")
        if not (far or vast):
            raise InputError(f"{name} is too straight, too steep or too noisy near {where}")
    return knots.take(run)


def mean_slopes(left: Knots, right: Knots) -> tuple[Array, Array]:
    """The mean of t over each cell, and the nearest mean that keeps the cell's cubic convex."""
    mean = (right.phi - left.phi) / (right.u - left.u)
    third = np.maximum(right.t - left.t, 0) / 3
    return mean, np.fmin(np.fmax(mean, left.t + third), left.t + 2 * third)


def _is_settled(left: Knots, middle: Knots, right: Knots, tolerance: Array) -> Mask:
    """Whether the cubic through each cell's ends is convex, and passes through its middle."""
    width = right.u - left.u
    mean, allowed = mean_slopes(left, right)
    share = np.clip((middle.u - left.u) / width, 0, 1)
    bow = (1 - share) * (left.t - mean) + share * (mean - right.t)
    cubic = left.phi + width * share * (mean + (1 - share) * bow)
    smooth = (np.abs(cubic - middle.phi) <= tolerance) & (np.abs(share - 0.5) < 0.4)
    convex = np.abs(mean - allowed) * width <= tolerance
    return (smooth & convex) | (width * (right.t - left.t) <= tolerance)


def refined(name: str, graph: Graph, knots: Knots) -> Knots:
    """`knots`, with cells halved until a convex cubic on each one follows f* closely enough."""
    found = [knots]
    left, right = knots.take(slice(-1)), knots.take(slice(1, None))
    for _ in range(_MOST_HALVINGS):
        check_time()
        middle = graph((left.x + right.x) / 2)
        if not np.isfinite(middle).all():
            raise InputError(f"{name} must be a finite number for every t > 0, but it has a gap")
        accuracy = np.where(np.abs(middle.x) < 12, 3e-13, 1e-10)
        noise = left.noise + middle.noise + right.noise
        split = ~_is_settled(left, middle, right, accuracy * middle.size + 4 * noise)
        found.append(middle)
        if sum(part.x.size for part in found) > _MOST_KNOTS:
            raise InputError(f"{name} is too irregular for its conjugate to be computed")
        if not split.any():
            break
        left, middle, right = (part.take(split) for part in (left, middle, right))
        left, right = Knots(*np.hstack([left, middle])), Knots(*np.hstack([middle, right]))
    joined = Knots(*np.hstack(found))
    return joined.take(np.unique(joined.x, return_index=True)[1])
