"""A sample whose largest values are replaced by a generalised Pareto tail fitted to them."""

import math

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import Cache
from fdiv_core.losses.catalogue import gpd
from fdiv_core.losses.law import Law
from fdiv_core.losses.nodes import Integrand, Shape
from fdiv_core.losses.sample import Sample
from fdiv_core.solver.roots import find_least

FEWEST_EXCEEDANCES = 10


@quietly
def fit_gpd(excess: Array, weights: Array) -> tuple[float, float]:
    """ξ and the scale of greatest likelihood, with ξ ≥ −1. SciPy's `fit` takes no weights.

    Given θ = ξ / scale, the best ξ is the mean of log(1 + θx), so the search is over θ alone.
    The one other candidate is on the edge: ξ = −1, which is uniform up to the largest excess.
    """
    top, weights = float(excess.max()), weights / weights.sum()
    share = excess / top
    log_share, log_rest = np.log(excess) - math.log(top), np.log1p(-share)

    def fit_at(position: float) -> tuple[float, float]:
        """ξ and log(scale / top), at the θ with log(1 + θ · top) = position."""
        if not position:
            return 0.0, float(np.log(weights @ share))
        if position < 600:
            xi = float(weights @ np.log1p(math.expm1(position) * share))
            return xi, float(np.log(xi / math.expm1(position)))
        xi = float(weights @ np.logaddexp(log_rest, position + log_share))
        return xi, math.log(xi) - position

    def misfit(position: float) -> float:
        """Minus the mean log likelihood, less that of the uniform law up to the top."""
        xi, log_scale = fit_at(position)
        return log_scale + xi + 1 if xi >= -1 else 1e100

    # The likelihood only falls once θx is large for the least excess too.
    end = math.asinh(20 - log_share.min())
    position = find_least(misfit, np.sinh(np.linspace(-3.8, end, 60)))
    if misfit(position) >= 0:
        return -1.0, top
    xi, log_scale = fit_at(position)
    return xi, math.exp(log_scale + math.log(top))


class Spliced(Loss):
    """`body` with probability 1 − share, and `upper`, which lies above it, with the rest."""

    def __init__(self, body: Sample, upper: Law, share: float):
        self.upper, self.share = upper, share
        self.threshold, self.scale = upper.loc, upper.scale
        (self.xi,) = upper.family.shapes or (0.0,)
        self.own_cache = body.own_cache
        self.body = Sample(body.values, body.weights, own_cache=body.own_cache)
        self.body.h_max = upper.h_max  # depths are measured from the top of the whole
        self.nbytes += body.nbytes
        self.label = "the sample with a fitted tail"
        self.h_min, self.h_max, self.tail = body.h_min, upper.h_max, upper.tail

    def _blend(self, of_body: float, of_upper: float) -> float:
        return (1 - self.share) * of_body + self.share * of_upper

    def _clipped(self, level: float) -> Loss:
        upper = self.upper.clip(level)
        if not isinstance(upper, Law):
            raise InputError("clip must lie above the start of the fitted tail")
        return Spliced(self.body, upper, self.share)

    @property
    def mean(self) -> float:
        return self._blend(self.body.mean, self.upper.mean)

    @property
    def log_top_mass(self) -> float:
        return math.log(self.share) + self.upper.log_top_mass

    @cached_property
    def deviation(self) -> float:
        above = self.upper_norm(1, np.array([self.centre])).item()
        return 2 * above if above < math.inf else self.upper.deviation

    @property
    def std(self) -> float:
        apart = math.sqrt(self.share * (1 - self.share)) * (self.upper.mean - self.body.mean)
        body, upper = (
            math.sqrt(1 - self.share) * self.body.std,
            math.sqrt(self.share) * self.upper.std,
        )
        return math.hypot(body, upper, apart)

    def quantile(self, probability: float) -> float:
        if probability <= 1 - self.share:
            return self.body.quantile(probability / (1 - self.share))
        return self.upper.quantile(1 - (1 - probability) / self.share)

    def atoms(self) -> tuple[Array, Array]:
        (low, light), (high, heavy) = self.body.atoms(), self.upper.atoms()
        return np.r_[low, high], np.r_[(1 - self.share) * light, self.share * heavy]

    def mass_around(self, level: float) -> tuple[float, float]:
        below, at = map(self._blend, self.body.mass_around(level), self.upper.mass_around(level))
        return below, at

    def log_density(self, h: Array) -> Array:
        return math.log(self.share) + self.upper.log_density(h)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        from_upper = rng.random(count) < self.share
        return np.where(from_upper, self.upper.draw(count, rng), self.body.draw(count, rng))

    def sketch(self) -> Loss:
        return self

    def expect(self, integrand: Integrand, shape: Shape, combine: np.ufunc = np.add) -> Array:
        body, upper = (part.expect(integrand, shape, combine) for part in (self.body, self.upper))
        if combine is np.logaddexp:
            return np.logaddexp(math.log1p(-self.share) + body, math.log(self.share) + upper)
        return (1 - self.share) * body + self.share * upper


@quietly
def _find_breaks(values: Array, masses: Array, span: float) -> NDArray[np.intp]:
    """Where each group of these ascending values starts, after the first. A group ties.

    As excesses over the first value, those that are only rounding would make ξ enormous.
    """
    # A difference, such as 100.3 − 100, has the rounding error of its larger terms.
    size = np.abs(values[1:])
    is_apart = np.diff(values) > 1e-7 * np.minimum(size, span) + 4 * np.spacing(size)
    # Around 0, or in float32, only a leap shows it: several excesses lie far below all the rest.
    excess = (values[1:] - values[0])[: 1 - FEWEST_EXCEEDANCES]  # a fit needs those at the top
    are_several = masses[1 : excess.size].cumsum() > 1.5 * masses.min()
    leaps = are_several & (excess[1:] > 1e3 * excess[:-1])
    is_apart[: np.flatnonzero(leaps).max(initial=-1) + 1] = False
    return np.flatnonzero(is_apart) + 1


def with_fitted_tail(
    values: Array, masses: Array, share: float, own_cache: Cache | None = None
) -> Spliced:
    """From a sample's `atoms`. About `share` of the mass, at the top, goes to the tail."""
    last = min(int(np.searchsorted(masses.cumsum(), 1 - share - 1e-12)), values.size - 1)
    breaks = _find_breaks(values[last:], masses[last:], values[-1] - values[0])
    if breaks.size < FEWEST_EXCEEDANCES:
        raise InputError(
            f"a tail fit needs {FEWEST_EXCEEDANCES} distinct values above its threshold, and the "
            f"top {100 * share:.3g}% has {breaks.size}"
        )
    start = last + breaks[0]
    threshold = float(values[start - 1])
    xi, scale = fit_gpd(values[start:] - threshold, masses[start:])
    upper = Law(gpd(xi), f"Generalised Pareto({xi:.3g})", threshold, scale)
    body = Sample(values[:start], masses[:start] / masses[:start].sum(), own_cache=own_cache)
    return Spliced(body, upper, float(masses[start:].sum()))
