"""π and the worst-case ν*, ready to be drawn."""

import math
from dataclasses import dataclass

import numpy as np

import fdiv_core as fd
from fdiv_core.arrays import Array, quietly
from pages.analysis.scales import Warp, extra_digits, spread_of


@dataclass(frozen=True, eq=False)
class Measure:
    density: Array  # at the points `h` of `Measures`
    atoms: Array
    masses: Array
    mean: float


@dataclass(frozen=True, eq=False)
class Measures:
    warp: Warp
    span: tuple[float, float]
    h: Array
    long_tailed: bool
    digits: int  # enough to tell the two means apart
    pi: Measure
    nu: Measure


@quietly
def measures(loss: fd.Loss, best: fd.Optimum) -> Measures:
    nu, worst_mean = best.nu, best.value
    if nu is None:
        raise ValueError("An infinite optimum has no worst case.")
    median = loss.quantile(0.5)
    width = (loss.quantile(0.75) - loss.quantile(0.25)) or spread_of(loss)
    low = loss.h_min if median - loss.h_min < 6 * width else loss.quantile(0.002)
    high = loss.h_max
    if not loss.bounded:
        high = max(loss.quantile(1 - 1e-4), worst_mean + abs(worst_mean - loss.centre))
    atoms, masses = loss.atoms()
    continuous = masses.sum() < 1 - 1e-12
    long_tailed = bool(continuous and max(high - median, median - low) > 8 * width)
    warp = Warp(median, 2 * width if long_tailed else 10 * ((high - low) or width))
    first, last = warp.position(np.array([low, high]))
    margin = 0.04 * (last - first) or 0.1

    # Denser towards both ends, where densities can be singular.
    h = warp.value(
        first + (last - first) * np.sin(np.linspace(0.002, math.pi / 2 - 0.002, 300)) ** 2
    )
    h = h if continuous else h[:0]
    density = np.exp(loss.log_density(h))
    tilted = np.where(density > 0, density * nu.density(h), 0)
    pi = Measure(density, atoms, masses, loss.mean)
    moved = np.where(masses > 0, masses * nu.density(atoms), 0)
    if nu.atom:
        atoms, moved = np.r_[atoms[:-1], loss.h_max], np.r_[moved[:-1], nu.atom]
    span = (float(first - margin), float(last + 2 * margin))
    return Measures(
        warp,
        span,
        h,
        long_tailed,
        4 + extra_digits(loss),
        pi,
        Measure(tilted, atoms, moved, worst_mean),
    )
