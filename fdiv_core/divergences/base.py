"""What every f-divergence offers."""

import math
import reprlib
from abc import ABC, abstractmethod
from functools import singledispatch

import numpy as np

from fdiv_core.common.arrays import Array, Mask, as_columns, as_probabilities, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.lazy import cached_property
from fdiv_core.divergences.distance import measure_distance
from fdiv_core.divergences.far_cost import FarCost
from fdiv_core.divergences.needs import Need
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.cache import Subject
from fdiv_core.losses.naming import LossLike, as_loss, names_a_distribution
from fdiv_core.losses.nodes import Growth
from fdiv_core.losses.pair import pair_up

_HUGE_RATIO = 1e100


class Divergence(Subject, ABC):
    """D_f(ν, π) = E_π f(dν/dπ). Build one with `divergence`.

    `between` is public; the rest serves the bounds. It holds mathematical facts only: f, f′, f*,
    the moment that it needs, and their LaTeX. Means under a loss are the work of `solver.kernels`.
    """

    label: str
    spelling = ""  # how a link names it, if one can
    f_latex: str
    conjugate_domain = ""  # in LaTeX, as it follows the terms of `write_conjugate`
    unit_slope: float  # f′(1)
    curvature: float  # f″(1)
    slope_at_zero = -math.inf  # f′(0): f* is flat below it
    slope_at_infinity: float  # f′(∞): f* is +∞ above it
    curvature_at_zero: float | None = None  # f″(0) > 0, where it and f′(0) are finite
    reverse_name = ""  # how a link spells t f(1/t), if it need not be found numerically
    largest_budget = math.inf
    refinable = False  # whether 1/f″ is concave, so that the refined form holds
    need: Need
    growth = Growth(pole=True)  # of f*(λ(h − c))
    pole_order: float | None = None  # f* grows as |s|^this at its pole (0: a logarithm)

    @abstractmethod
    def f(self, t: Array) -> Array:
        """The convex function f, which has f(1) = 0, at density ratios t ≥ 0."""

    @abstractmethod
    def f_prime(self, t: Array) -> Array:
        """The slope f′(t)."""

    @abstractmethod
    def _conjugate(self, s: Array) -> Array:
        """f*(s), for s ≤ f′(∞)."""

    @abstractmethod
    def _conjugate_prime(self, s: Array) -> Array:
        """f*′(s), for s ≤ f′(∞)."""

    @quietly
    def conjugate(self, s: Array) -> Array:
        """The convex conjugate f*(s) = sup {st − f(t) : t ≥ 0}."""
        return np.where(s > self.slope_at_infinity, np.inf, self._conjugate(s))

    @quietly
    def conjugate_prime(self, s: Array) -> Array:
        """The slope f*′(s), which is the density ratio t at which f′(t) = s."""
        return np.where(s > self.slope_at_infinity, np.inf, self._conjugate_prime(s))

    def write_conjugate(self, s: str, minus_s: str) -> list[str]:
        """Write f*(s) in LaTeX, as the terms of a sum. It has none if no formula is short."""
        return []

    @cached_property
    def conjugate_latex(self) -> str:
        """f*(s) with its domain. A divergence with no short formula sets this itself."""
        return " ".join(self.write_conjugate("s", "-s")) + self.conjugate_domain

    @property
    def has_wall(self) -> bool:
        """Whether f* is +∞ beyond some s, which confines c to c ≥ h_max − f′(∞)/λ."""
        return math.isfinite(self.slope_at_infinity)

    @property
    def has_pole(self) -> bool:
        """Whether f′(∞) = 0, as Remark 5 advises. Then c must be at least h_max, whatever λ is."""
        return self.slope_at_infinity == 0

    @property
    def wall_slope(self) -> float:
        """f′(1) − f′(∞) if f′(∞) is finite, and otherwise f′(1)."""
        return self.unit_slope - self.slope_at_infinity if self.has_wall else self.unit_slope

    @property
    def typical_curvature(self) -> float:
        """f″(1), or a stand-in of the same scale. It is used for first guesses."""
        return self.curvature

    @quietly
    def between(self, nu: LossLike, pi: LossLike) -> float:
        """Compute D_f(ν, π), for two distributions or for two plain lists of probabilities.

        A distribution may have any form that a loss takes. Mass of ν where π has none costs f′(∞)
        a unit.

        >>> from fdiv_core import divergence
        >>> round(divergence("kl").between("normal:loc=1", "normal"), 9)
        0.5
        >>> divergence("chi2").between("normal:scale=1.5", "normal")
        inf
        >>> divergence("chi2").between([1, 0], [0.5, 0.5])
        1.0
        """
        if names_a_distribution(nu) or names_a_distribution(pi):
            return measure_distance(self, pair_up(as_loss(nu, "nu"), as_loss(pi, "pi"))).value
        columns, _ = as_columns(nu=nu, pi=pi)
        new, old = (as_probabilities(name, column) for name, column in columns.items())
        stray = new[old == 0].sum()
        outside = stray * (self.slope_at_infinity - self.unit_slope) if stray else 0.0
        new, old = new[old > 0], old[old > 0]
        ratio = new / old
        # Without its tangent at 1, each term is non-negative and nothing cancels.
        terms = old * self.above_tangent(ratio)
        huge = (ratio > _HUGE_RATIO) | (np.isinf(terms) & (ratio > 0))
        log_new = np.log(new[huge])
        terms[huge] = np.exp(log_new + self.log_cost_per_mass(log_new - np.log(old[huge])))
        return min(float(np.maximum(terms, 0).sum() + outside), self.largest_budget)

    @cached_property
    def far_costs(self) -> tuple[FarCost, FarCost]:
        """What a unit of mass costs where ν is far above π, and where it is far below."""
        return self._find_far_cost(1), self._find_far_cost(-1)

    @quietly
    def _find_far_cost(self, side: int) -> FarCost:
        """Find the cost as t → ∞ on the `side` 1, or as t → 0 on the side −1. Here it is level."""
        if side > 0:
            return FarCost.at_limit(self.slope_at_infinity - self.unit_slope)
        return FarCost.at_limit(self.above_tangent(np.zeros(1)).item())

    def above_tangent(self, t: Array) -> Array:
        """f(t) − f′(1)(t − 1). It gives the same D_f as f does, and is never negative."""
        return self.f(t) - self.unit_slope * (t - 1)

    def log_cost_per_mass(self, log_ratio: Array) -> Array:
        """The log of (f(t) − f′(1)(t − 1)) / t, for a t at which t or f(t) may overflow."""
        return np.where(log_ratio > 0, math.log(self.slope_at_infinity - self.unit_slope), np.inf)

    def check_reach(self, ratio: Array) -> None:
        """Raise `ConvergenceError` if f overflows at these ratios, and their cost is a guess."""
        return  # a closed form has `log_cost_per_mass`

    def saturating_budget(self, log_mass: float) -> float:
        """The divergence of moving all the mass onto a set of probability P = e^log_mass.

        That is P f(1/P) + (1 − P) f(0).
        """
        if log_mass == 0:
            return 0.0
        if log_mass < -math.log(_HUGE_RATIO):
            return self.largest_budget
        inside, outside = self.above_tangent(np.array([math.exp(-log_mass), 0.0]))
        return float(math.exp(log_mass) * inside - math.expm1(log_mass) * outside)

    def lam_limit(self, loss: Loss) -> float:
        """The least λ at which the bound is +∞ for every c. It is +∞ if there is none."""
        return math.inf if self.need.met_by(loss) else 0.0

    def c_limit(self, loss: Loss, lam: Array) -> Array:
        """h_max − f′(∞)/λ, below which the bound is +∞. It is −∞ if f′(∞) is infinite."""
        if not self.has_wall:
            return np.full_like(lam, -np.inf)
        return loss.h_max - self.slope_at_infinity / lam

    def finite_on_limit(self, loss: Loss) -> bool:
        """Whether the bound is finite when c equals `c_limit` exactly."""
        return self.pole_order is None or has_moment(-self.pole_order, loss.tail.edge)

    def is_finite(self, loss: Loss, lam: Array, c: Array) -> Mask:
        """Where E f*(λ(h − c)) < +∞. It follows from the tail, not from any integral."""
        limit = self.c_limit(loss, lam)
        above = c >= limit if self.finite_on_limit(loss) else c > limit
        return above & (lam < self.lam_limit(loss))

    def sinks(self, loss: Loss) -> bool:
        """Whether the lower tail is so heavy that E f*(λ(h − c)) = −∞."""
        return not has_moment(self.growth.lower, loss.tail.lower_index)

    def __repr__(self) -> str:
        return f"<Divergence: {self.label}>"


DivergenceLike = Divergence | str


@singledispatch
def as_divergence(given: object, name: str = "div") -> Divergence:
    """The divergence that the argument `name` stands for. formula/naming.py reads text."""
    if not isinstance(given, Divergence):
        raise InputError(
            f'{name} must be a Divergence, or a name such as "kl" or "power:p=1.5"; '
            f"got {reprlib.repr(given)}"
        )
    return given
