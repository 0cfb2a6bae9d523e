"""A sample whose largest values are replaced by a generalised Pareto tail fitted to them."""

import math

import numpy as np
from scipy.optimize import minimize_scalar

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import Cache
from fdiv_core.losses.catalogue import gpd
from fdiv_core.losses.law import Law
from fdiv_core.losses.nodes import Integrand, Shape
from fdiv_core.losses.sample import Sample

FEWEST_EXCEEDANCES = 10


@quietly
def fit_gpd(excess: Array, weights: Array) -> tuple[float, float]:
    """ξ and the scale of greatest likelihood, with ξ ≥ −1. SciPy's `fit` takes no weights.

    Given θ = ξ / scale, the best ξ is the mean of log(1 + θx), so the search is over θ alone.
    """
    top, weights = float(excess.max()), weights / weights.sum()

    def fit_at(position: float) -> tuple[float, float]:
        theta = math.expm1(position) / top
        xi = float(weights @ np.log1p(theta * excess))
        return xi, xi / theta if theta else float(weights @ excess)

    def misfit(position: float) -> float:
        xi, scale = fit_at(position)
        return math.log(scale) + xi if xi >= -1 else 1e100

    # The likelihood can have several peaks, so a scan comes first.
    positions = np.sinh(np.linspace(-3.8, 5.5, 60))
    best = int(np.argmin([misfit(position) for position in positions]))
    around = positions[[max(best - 1, 0), min(best + 1, positions.size - 1)]]
    found = minimize_scalar(misfit, bounds=around, method="bounded", options={"xatol": 1e-9})
    return fit_at(found.x if found.fun < misfit(positions[best]) else positions[best])


class Spliced(Loss):
    """`body` with probability 1 − share, and `upper`, which lies above it, with the rest."""

    def __init__(self, body: Sample, upper: Law, share: float):
        self.upper, self.share = upper, share
        self.threshold, self.scale = upper.loc, upper.scale
        (self.xi,) = upper.family.shapes or (0.0,)
        self.own_cache = body.own_cache
        self.body = Sample(body.values, body.weights, own_cache=body.own_cache)
        self.body.h_max = upper.h_max  # depths are measured from the top of the whole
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


def with_fitted_tail(
    values: Array, masses: Array, share: float, own_cache: Cache | None = None
) -> Spliced:
    """From a sample's `atoms`. About `share` of the mass, at the top, goes to the tail."""
    start = min(int(np.searchsorted(masses.cumsum(), 1 - share - 1e-12)) + 1, values.size)
    if values.size - start < FEWEST_EXCEEDANCES:
        raise InputError(
            f"a tail fit needs {FEWEST_EXCEEDANCES} distinct values above its threshold, and the "
            f"top {100 * share:.3g}% has {values.size - start}"
        )
    threshold = float(values[start - 1])
    xi, scale = fit_gpd(values[start:] - threshold, masses[start:])
    upper = Law(gpd(xi), f"Generalised Pareto({xi:.3g})", threshold, scale)
    body = Sample(values[:start], masses[:start] / masses[:start].sum(), own_cache=own_cache)
    return Spliced(body, upper, float(masses[start:].sum()))
