"""Why the bound holds: the Young–Fenchel inequality, and Theorem 1's exact transform."""

import math
from typing import NamedTuple

import numpy as np

from fdiv_core.bounds import bound, forms_of
from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import ConvergenceError
from fdiv_core.divergences.base import Divergence
from fdiv_core.losses.base import Loss
from fdiv_core.paper.extension import extended_bound
from fdiv_core.solver import valley
from fdiv_core.solver.kernels import kernel_for


class YoungFenchel(NamedTuple):
    """The terms of f(t) + f*(s) − st ≥ 0, at one ratio t and one slope s."""

    f: float
    slope: float  # f′(t), the s that closes the gap
    intercept: float  # of the tangent at t, which is −f*(f′(t))
    product: float  # st
    conjugate: float  # f*(s)
    ratio: float  # f*′(s), the t that closes the gap
    gap: float


@quietly
def young_fenchel(div: Divergence, t: float, s: float) -> YoungFenchel:
    """The gap f(t) + f*(s) − st, with its terms. A gap that is only rounding is 0."""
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


class Transform(NamedTuple):
    """sup {E_ν h − D_f(ν, π)/λ} over all ν, and the c at which the plain form equals it."""

    value: float
    c: float


@quietly
def exact_transform(div: Divergence, loss: Loss, lam: float) -> Transform:
    """Theorem 1: the Legendre transform of D_f at λh, divided by λ."""
    c = valley(div, loss, np.array([lam])).item()
    if not math.isfinite(c):
        raise ConvergenceError("The best c is beyond the range of a float at this λ.")
    return Transform(bound(div, loss, 0, lam, c), c)
