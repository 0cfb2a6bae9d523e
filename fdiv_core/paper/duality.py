"""Why the bound holds: the Young–Fenchel inequality, and Theorem 1's exact transform."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.bounds import bound, forms_of, why_infinite
from fdiv_core.common.arrays import Array, float_if_scalar, quietly
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.parameters import LAMBDA, SHIFT, Parameter
from fdiv_core.common.specs import short_repr
from fdiv_core.divergences.base import Divergence, DivergenceLike, as_divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.naming import LossLike, as_loss
from fdiv_core.paper.extension import extended_bound
from fdiv_core.solver import valley
from fdiv_core.solver.kernels import kernel_for

_RATIO, _SLOPE = Parameter("t", "t", "A density ratio", 0), Parameter("s", "s", "A slope")


class YoungFenchel(NamedTuple):
    """The terms of f(t) + f*(s) − st ≥ 0, at one ratio t and one slope s."""

    f: float
    slope: float  # f′(t), the s that closes the gap
    intercept: float  # of the tangent at t, which is −f*(f′(t))
    product: float  # st
    conjugate: float  # f*(s)
    ratio: float  # f*′(s), the t that closes the gap
    gap: float

    def __repr__(self) -> str:
        return short_repr(self, "f", "conjugate", "product", "gap")


@quietly
def young_fenchel(div: DivergenceLike, t: float, s: float) -> YoungFenchel:
    """The gap f(t) + f*(s) − st, with its terms. A gap that is only rounding is 0.

    >>> young_fenchel("chi2", t=2, s=1)
    YoungFenchel(f=3, conjugate=1.25, product=2, gap=2.25)
    """
    div, t, s = as_divergence(div), _RATIO.check(t), _SLOPE.check(s)
    f, slope = (function(np.array([t])).item() for function in (div.f, div.f_prime))
    conjugate, ratio = (x(np.array([s])).item() for x in (div.conjugate, div.conjugate_prime))
    gap = f + conjugate - s * t
    if not (math.isfinite(f - t * slope) and gap == gap):
        raise ConvergenceError("f is beyond the range of a float at this t.")
    rounding = 1e-11 * (abs(f) + abs(s * t) + abs(div.unit_slope))
    return YoungFenchel(
        f, slope, f - t * slope, s * t, conjugate, ratio, gap * (gap > rounding) + 0.0
    )


@quietly
def inverse_curvature(div: Divergence, t: Array) -> Array:
    """1/f″, which is +∞ where f is straight."""
    step = 1e-4 * t
    before, after = div.f_prime(t - step), div.f_prime(t + step)
    rise = after - before
    return np.where(rise > 1e-13 * np.abs(after), 2 * step / rise, np.inf)


@quietly
def looks_concave(div: Divergence) -> bool:
    """Whether 1/f″ is concave on a grid, which is evidence and no proof."""
    t = np.geomspace(1e-3, 1e3, 60)
    y = inverse_curvature(div, t)
    chord = y[:-2] + (y[2:] - y[:-2]) * (t[1:-1] - t[:-2]) / (t[2:] - t[:-2])
    return bool(np.isfinite(y).all() and (y[1:-1] >= chord * (1 - 1e-6)).all())


@quietly
def forms_along_c(div: Divergence, loss: Loss, lam: float, c: Array) -> dict[str, Array]:
    """Each form of the bound at budget 0, and Remark 7's "extended" one where it applies."""
    found = {form: bound(div, loss, 0, lam, c, form) for form in forms_of(div)}
    if div.curvature_at_zero is not None:
        found["extended"] = extended_bound(div, loss, 0, lam, c)
    return found


@quietly
def mass_along_c(div: Divergence, loss: Loss, lam: float, c: Array) -> Array:
    """E f*′(λ(h − c)), the mass of the measure that (λ, c) picks out; +∞ off the domain."""
    inside = np.isfinite(bound(div, loss, 0, lam, c)) & (c > div.c_limit(loss, np.array(lam)))
    mass = np.full_like(c, np.inf)
    if inside.any():
        mass[inside] = kernel_for(div).mass(loss, np.full(inside.sum(), lam), c[inside])
    return np.where(np.isnan(mass), np.inf, np.maximum(mass, 0))


@dataclass(frozen=True)
class Transform:
    """sup {E_ν h − D_f(ν, π)/λ} over all ν, and the c at which the plain form equals it."""

    value: float
    c: float
    _case: tuple[Divergence, Loss, float]

    def mass(self, c: ArrayLike) -> Any:
        """E f*′(λ(h − c)), the total of the ν that this c picks out. It is +∞ off the domain."""
        shifts = SHIFT.check_all(c)
        return float_if_scalar(mass_along_c(*self._case, shifts.ravel()).reshape(shifts.shape))

    def __repr__(self) -> str:
        return short_repr(self, "value", "c")


@quietly
def exact_transform(div: DivergenceLike, loss: LossLike, lam: float) -> Transform:
    """Theorem 1: the Legendre transform of D_f at λh, divided by λ.

    >>> exact_transform("chi2", [1, 3], lam=1)
    Transform(value=2.25, c=0)
    """
    case = div, loss, lam = as_divergence(div), as_loss(loss), LAMBDA.check(lam)
    if lam >= div.lam_limit(loss):
        raise InputError(f"No c gives a finite bound. {why_infinite(div, loss, lam, 0)}")
    c = valley(div, loss, np.array([lam])).item()
    if not math.isfinite(c):
        raise ConvergenceError("The best c is beyond the range of a float at this λ.")
    return Transform(bound(div, loss, 0, lam, c), c, case)
