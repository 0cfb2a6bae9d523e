"""Two distributions laid out on one line, so that any divergence between them can be integrated.

The line is cut at the ends, corners and medians of both. From each cut a *ray* runs to either
side, half way to the next cut or else to infinity. A point on a ray is known by the log of its
distance from the cut, so it can lie as close to an end, or as far out, as the densities require.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.common.lazy import cached_property
from fdiv_core.common.panels import Indices, Panels
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import Subject, cached
from fdiv_core.losses.ends import End, add_densities
from fdiv_core.losses.law import Law

# Rays stop where the log densities are this large. Further out, their difference would be noise.
_DEPTH = 1e7
_CLOSEST = 36.0  # to an ordinary cut, a ray comes e^−this of the least length in the pair
# Where the first panels meet: log distances, in units of the width of a bulk.
_AROUND_BULK = (-32, -8, -3, -1, 0, 0.5, 1, 1.5, 2, 3, 5, 8)
_FAR = [side * 4.0**k for side in (-1, 1) for k in range(2, 28)]


class Ray(NamedTuple):
    """The points from `cut` to `stop`."""

    cut: float
    stop: float

    @property
    def direction(self) -> int:
        """1 if it runs upwards, and −1 if downwards."""
        return 1 if self.stop > self.cut else -1


class Limit(NamedTuple):
    """An end of a support, as one ray approaches it, with the ends of both densities there."""

    ray: int
    is_far: bool  # it is at infinity, and not at the ray's cut
    nu: End | None  # None if it has no mass on that ray
    pi: End | None
    ratio: End | None  # the end of log(ν/π), if both have mass there and it is unbounded
    reach: float  # the log distance at which the ray stops


class Logs:
    """The logs of both densities, or of both masses, at some points."""

    def __init__(self, nu: Array, pi: Array):
        self.nu, self.pi = nu, pi
        self.ratio = np.exp(nu - pi)
        self.gap = np.abs(nu - pi)
        self.log_gap = np.log(self.gap)  # a `Pair` mends it where the gap overflows
        self.sides = nu > pi, pi > nu


@dataclass
class _RayPosition:
    """Points on rays, as a `Position` of one family."""

    starts: Array  # for each point: x, x − low and high − x at its cut
    travel: Array
    log_travel: Array

    def _take_log(self, start: Array, moved: Array) -> Array:
        size = np.abs(moved)
        return np.where((start == 0) | (size == np.inf), self.log_travel, np.log(size))

    @cached_property
    def x(self) -> Array:
        return self.starts[0] + self.travel

    @cached_property
    def log_x(self) -> Array:
        return self._take_log(self.starts[0], self.x)

    @cached_property
    def log_rise(self) -> Array:
        return self._take_log(self.starts[1], self.starts[1] + self.travel)

    @cached_property
    def log_room(self) -> Array:
        return self._take_log(self.starts[2], self.starts[2] - self.travel)


class _Track:
    """One continuous part of a distribution, as the rays see it."""

    def __init__(self, log_share: float, law: Law, cuts: dict[float, float], rays: Sequence[Ray]):
        self.log_share, self.law, self.rays = log_share, law, rays
        family = law.family
        low, high = cuts.get(law.h_min, -math.inf), cuts.get(law.h_max, math.inf)
        self.is_on = np.array([low <= min(ray) and max(ray) <= high for ray in rays])
        exact = {high: law.top, low: family.low}
        x = np.array([exact.get(ray.cut, (ray.cut - law.loc) / law.scale) for ray in rays])
        self.starts = np.array([x, x - family.low, family.high - x])

    def find_log_density(self, ray: Indices, direction: Array, log_distance: Array) -> Array:
        log_scale = math.log(self.law.scale)
        log_travel = log_distance - log_scale
        at = _RayPosition(self.starts[:, ray], direction * np.exp(log_travel), log_travel)
        logs = self.law.family.log_density(at) + (self.log_share - log_scale)
        return np.where(self.is_on[ray], np.fmax(logs, -np.inf), -np.inf)  # NaN is −∞ overflowed

    def starts_at_an_end(self, ray: int) -> bool:
        return bool(self.is_on[ray]) and not self.starts[1:, ray].all()

    def find_end(self, ray: int, is_far: bool) -> End:
        law, (cut, _), direction = self.law, self.rays[ray], self.rays[ray].direction
        family = law.family
        if is_far:
            own = family.upper if direction > 0 else family.lower
            end = own.stretch(law.scale).measure_from(direction * (cut - law.loc))
        elif self.starts_at_an_end(ray):
            end = (family.lower if direction > 0 else family.upper).stretch(1 / law.scale)
        else:
            log_density = family.log_density_at(self.starts[:1, ray]).item()
            end = End.of(max(log_density, -1e300) - math.log(law.scale), -1)
        return end + End.of(self.log_share, 0)


def _find_laws(loss: Loss) -> list[tuple[float, Law]]:
    return [(log_share, part) for log_share, part in loss.parts if isinstance(part, Law)]


def _place_cuts(laws: Iterable[Law]) -> dict[float, float]:
    """Find the cut for each end, corner and median. Those that only rounding parts share one."""
    blurs: dict[float, float] = {}
    for law in laws:
        corners = [law.loc + law.scale * x for x in law.family.corners]
        for x in (law.h_min, law.h_max, law.median, *corners):
            if math.isfinite(x):
                blurs[x] = max(blurs.get(x, 0), 2 * math.ulp(max(abs(x), abs(law.loc))))
        if blurs[law.median] > 1e-7 * law.scale * law.family.bulk[1]:
            raise ConvergenceError(f"{law.label} is too narrow for a float, so far from 0.")
    cuts, last = {}, -math.inf
    for x in sorted(blurs):
        is_same = x - last <= min(blurs[x], blurs.get(last, 0))
        cuts[x] = last = last if is_same else x
    return cuts


def _find_log_atoms(loss: Loss) -> tuple[Array, Array]:
    """Find the atoms of all the parts, and the logs of their masses, which may underflow."""
    values, logs = [], []
    for log_share, part in loss.parts:
        own, masses = part.atoms()
        values.append(own)
        logs.append(log_share + np.where(own == part.h_max, part.log_top_mass, np.log(masses)))
    return np.concatenate(values), np.concatenate(logs)


class Pair(Subject):
    """The truth ν and the model π. Make one with `pair_up`."""

    @quietly
    def __init__(self, nu: Loss, pi: Loss):
        self.nu, self.pi = nu, pi
        laws = [law for loss in (nu, pi) for _, law in _find_laws(loss)]
        cuts = _place_cuts(laws)
        points = [-math.inf, *sorted(set(cuts.values())), math.inf]
        self.rays = [
            Ray(cut, cut / 2 + neighbour / 2)
            for k, cut in enumerate(points[1:-1], 1)
            for neighbour in (points[k - 1], points[k + 1])
            if cut / 2 + neighbour / 2 != cut
        ]
        self._directions = np.array([ray.direction for ray in self.rays])
        self._tracks = [
            [_Track(*part, cuts, self.rays) for part in _find_laws(loss)] for loss in (nu, pi)
        ]
        self._log_widths = [math.log(x.scale) + math.log(x.family.bulk[1]) for x in laws]
        self._log_lengths = [math.log(abs(stop - cut)) for cut, stop in self.rays]
        self._nearest = min(self._log_widths + self._log_lengths, default=0) - _CLOSEST
        # For each ray, whether ν has mass on it, and whether π has.
        self.has_mass = [
            (_any_on(self._tracks[0], k), _any_on(self._tracks[1], k))
            for k in range(len(self.rays))
        ]
        self.limits = list(self._find_limits())
        self.panels = self._lay_panels()
        self.first_logs = self.find_logs(self.panels.owner[:, None], self.panels.nodes)
        self.atoms, self.atom_logs = self._compare_atoms()
        self.nbytes += 8 * (self.first_logs.nu.nbytes + self.atoms.nbytes)

    def _find_limits(self) -> Iterable[Limit]:
        tracks = [*self._tracks[0], *self._tracks[1]]
        for k, ray in enumerate(self.rays):
            if any(track.starts_at_an_end(k) for track in tracks):
                yield self._find_limit(k, is_far=False)
            if math.isinf(ray.stop) and any(self.has_mass[k]):
                yield self._find_limit(k, is_far=True)

    def _find_limit(self, ray: int, is_far: bool) -> Limit:
        ends = [[x.find_end(ray, is_far) for x in own if x.is_on[ray]] for own in self._tracks]
        depth = max(end.find_depth(_DEPTH) for own in ends for end in own)
        reach = max(depth, max(self._log_widths) + 3) if is_far else min(-depth, self._nearest)
        nu, pi = (reduce(add_densities, own) if own else None for own in ends)
        ratio = nu - pi if nu and pi else None
        return Limit(ray, is_far, nu, pi, ratio if ratio and ratio.leading else None, reach)

    def _lay_panels(self) -> Panels:
        spans = [[self._nearest, log_length] for log_length in self._log_lengths]
        for limit in self.limits:
            spans[limit.ray][limit.is_far] = limit.reach
        bulks = {round(x) for x in self._log_widths}
        knots = {bulk + step for bulk in bulks for step in _AROUND_BULK}
        ordered = sorted({*knots, *(min(bulks, default=0) + step for step in _FAR)})
        owners, starts, ends = [], [], []
        for k, (first, last) in enumerate(spans):
            if any(self.has_mass[k]):
                own = [first, *(x for x in ordered if first < x < last), last]
                owners += [k] * (len(own) - 1)
                starts += own[:-1]
                ends += own[1:]
        return Panels(np.array(owners, dtype=np.intp), np.array(starts), np.array(ends))

    @quietly
    def find_logs(self, ray: Indices, log_distance: Array) -> Logs:
        """Find the densities at points on rays, as masses for a unit of log distance."""
        densities = []
        for tracks in self._tracks:
            own = [x.find_log_density(ray, self._directions[ray], log_distance) for x in tracks]
            total = reduce(np.logaddexp, own) if own else np.full_like(log_distance, -np.inf)
            densities.append(total + log_distance)
        logs = Logs(*densities)
        for limit in self.limits:
            lead = limit.ratio and limit.ratio.leading
            if lead and (lost := (logs.gap == np.inf) & (ray == limit.ray)).any():
                log_y = log_distance if limit.is_far else -log_distance
                growth = lead.order.power * log_y + np.fmax(lead.order.rate * np.exp(log_y), 0)
                np.copyto(logs.log_gap, lead.log_size + growth, where=lost & (growth > 0))
        return logs

    def _compare_atoms(self) -> tuple[Array, Logs]:
        own = [_find_log_atoms(loss) for loss in (self.nu, self.pi)]
        own[0] = _snap(own[0][0], np.sort(own[1][0])), own[0][1]
        values = np.union1d(own[0][0], own[1][0])
        logs = np.full((2, values.size), -np.inf)
        for row, (points, log_masses) in zip(logs, own, strict=True):
            np.logaddexp.at(row, np.searchsorted(values, points), log_masses)
        return values, Logs(*logs)


def _snap(values: Array, targets: Array) -> Array:
    """Move each value onto the nearest of some ascending targets, if only rounding parts them."""
    if not targets.size:
        return values
    nearest = targets[np.searchsorted(targets[:-1] / 2 + targets[1:] / 2, values)]
    is_close = np.abs(values - nearest) <= 4 * np.spacing(np.abs(nearest))
    return np.where(is_close & ~np.isin(values, targets), nearest, values)


def _any_on(tracks: Iterable[_Track], ray: int) -> bool:
    return any(track.is_on[ray] for track in tracks)


@cached
def pair_up(nu: Loss, pi: Loss) -> Pair:
    """Lay out two distributions, once for all the divergences between them."""
    return Pair(nu, pi)
