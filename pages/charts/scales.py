"""Ranges and round numbers for axes and sliders, and how a number is written on screen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, grouped_text

Span = tuple[float, float]

DIGITS = 4  # on screen; hover, CSV and code have more


@dataclass(frozen=True)
class Warp:
    """A scale that is linear within `width` of `centre`, and logarithmic beyond."""

    centre: float
    width: float

    def position(self, value: Any) -> Any:
        """Where a value lies on the scale: asinh((value − centre) / width)."""
        return np.arcsinh((value - self.centre) / self.width)

    def value(self, position: Any) -> Any:
        """The value that lies at a position."""
        return self.centre + self.width * np.sinh(position)


Scale = Warp | Literal["linear", "log"]


class Number(str):
    """A number's text, which remembers the number, so that a table's CSV has every digit."""

    value: float


def number(value: float, digits: int = DIGITS) -> str:
    """`value` to so many significant digits, with a true minus sign, and ±∞ as such."""
    plain = grouped_text(value, digits).replace("inf", "∞").replace("-", "−")
    text = Number("+∞" if value == math.inf else plain)
    text.value = float(value)
    return text


def digits_apart(values: Iterable[float]) -> int:
    """The usual number of digits, or more if two values that differ would look the same."""
    pairs = [x for x in pairwise(sorted(values)) if not math.isclose(*x, rel_tol=1e-9)]
    return next(k for k in range(DIGITS, 12) if all(number(a, k) != number(b, k) for a, b in pairs))


def rounded(value: float, within: float) -> float:
    """`value` without the digits that are smaller than `within`."""
    return float(round(value, -math.floor(math.log10(within)))) + 0.0


def extra_digits(loss: fd.Loss) -> int:
    """How many leading digits all of a loss's values share, and so say nothing."""
    shared = math.log10(max(abs(loss.centre) / loss.spread, 1))
    return int(min(max(shared - 1, 0), 8))


def holding(span: Span, value: float) -> Span:
    """A logarithmic span, widened by whole decades to take in a typed value."""
    low, high = span
    if 0 < value < low:
        low = max(10.0 ** math.floor(math.log10(value)), 1e-300)
    return low, 10.0 ** min(math.ceil(math.log10(value)), 300) if value > high else high


def padded(values: Array, share: float = 0.1) -> Span:
    """The range of the finite `values`, with this share of it added at each end."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        raise fd.ConvergenceError("Its values are beyond the range of a float.")
    low, high = float(finite.min()), float(finite.max())
    margin = share * (high - low) or share * abs(high) or 1.0
    return low - margin, high + margin
