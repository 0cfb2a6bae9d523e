"""Axes for quantities that span many magnitudes on both sides of a point."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fdiv_core import ConvergenceError, Loss
from fdiv_core.common.arrays import Array

Span = tuple[float, float]


@dataclass(frozen=True)
class Warp:
    """Linear within `width` of `centre`, and logarithmic beyond."""

    centre: float
    width: float

    def position(self, value: Any) -> Any:
        return np.arcsinh((value - self.centre) / self.width)

    def value(self, position: Any) -> Any:
        return self.centre + self.width * np.sinh(position)


def spread_of(loss: Loss) -> float:
    """A positive length in the units of the loss, even for a constant one."""
    return loss.deviation or abs(loss.centre) or 1.0


def rounded(value: float, within: float) -> float:
    """`value` without the digits that are smaller than `within`."""
    return float(round(value, -math.floor(math.log10(within)))) + 0.0


def significant(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def extra_digits(loss: Loss) -> int:
    """How many leading digits all of a loss's values share, and so say nothing."""
    shared = math.log10(max(abs(loss.centre) / spread_of(loss), 1))
    return int(min(max(shared - 1, 0), 8))


def holding(span: Span, value: float) -> Span:
    """A logarithmic span, widened by whole decades to take in a typed value."""
    low, high = span
    if 0 < value < low:
        low = max(10.0 ** math.floor(math.log10(value)), 1e-300)
    return low, 10.0 ** min(math.ceil(math.log10(value)), 300) if value > high else high


def padded(values: Array, share: float = 0.1) -> Span:
    finite = values[np.isfinite(values)]
    if not finite.size:
        raise ConvergenceError("Its values are beyond the range of a float.")
    low, high = float(finite.min()), float(finite.max())
    margin = share * (high - low) or share * abs(high) or 1.0
    return low - margin, high + margin
