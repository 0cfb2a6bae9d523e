"""Adaptive quadrature on panels, for an integrand whose kinks and peaks are not known beforehand.

SciPy's adaptive rules call the integrand for one interval at a time, which is fifty times slower
here. They also have no nodes at an interval's ends, and so can overlook a kink close to one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.common.deadline import check_time

Indices = NDArray[np.intp]

_DEGREE = 20
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
_WEIGHTS = chebyshev.chebval(1, chebyshev.chebint(_COEFFICIENTS, lbnd=-1)) / 2
_SPLITS = np.linspace(0, 1, 9)
_MOST_ROUNDS, _MOST_PANELS = 16, 2000


@dataclass(frozen=True)
class Panels:
    """Intervals from `start` to `end`. Each belongs to the integral that `owner` numbers."""

    owner: Indices
    start: Array
    end: Array

    @property
    def nodes(self) -> Array:
        """The points at which the integrand is needed, a row for each panel."""
        return self.start[:, None] + (self.end - self.start)[:, None] * ((_NODES + 1) / 2)

    def integrate(self, values: Array) -> tuple[Array, Array]:
        """Find each panel's integral and its error, from the integrand's values at the nodes."""
        width = self.end - self.start
        last_coefficients = values @ _COEFFICIENTS[-3:].T
        return width * (values @ _WEIGHTS), width * np.abs(last_coefficients).max(axis=1)

    def split(self, chosen: Mask) -> "Panels":
        """Cut each of the chosen panels into equal parts, and leave out the others."""
        start, end = self.start[chosen, None], self.end[chosen, None]
        cuts = start + (end - start) * _SPLITS
        owner = np.repeat(self.owner[chosen], _SPLITS.size - 1)
        return Panels(owner, cuts[:, :-1].ravel(), cuts[:, 1:].ravel())


def integrate_adaptively(
    integrand: Callable[[Panels], Array], panels: Panels, tolerance: float
) -> tuple[float, float]:
    """Add up the integrals of a function that is never negative. Return the sum and its error.

    A panel is split until its error is below `tolerance` times the sum, or until only rounding
    noise can be left.
    """
    total = error = 0.0
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        check_time()
        areas, errors = panels.integrate(integrand(panels))
        estimate = total + areas.sum()
        rough = errors > tolerance * estimate
        gives_up = not rounds_left or np.count_nonzero(rough) * _SPLITS.size > _MOST_PANELS
        if gives_up or not rough.any() or not math.isfinite(estimate):
            break
        total += areas[~rough].sum()
        error += errors[~rough].sum()
        panels = panels.split(rough)
    return float(estimate), float(error + errors.sum())
