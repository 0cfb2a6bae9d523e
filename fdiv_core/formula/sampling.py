"""A user's function at many points: its value, its slope, and the rounding error of the value."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.numerical.knots import Function, Sampled, Sampler, guessed_error
from fdiv_core.formula.algebra import Quantity

_ROUNDING = 2.3e-16


@dataclass(frozen=True, eq=False)
class Jet(Quantity):
    """Forward differentiation, with a running bound on the rounding error."""

    value: Any
    slope: Any
    error: Any

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls(np.float64(value), 0.0, 0.0)

    def _rounded(self, value: Any, slope: Any, error: Any) -> Self:
        return type(self)(value, slope, error + _ROUNDING * np.abs(value))

    def _chain(self, value: Any, rate: Any) -> Self:
        # Where the argument stands still, so does the result, even at an infinite rate.
        slope, error = (np.where(x == 0, 0.0, rate * x) for x in (self.slope, self.error))
        return self._rounded(value, slope, np.abs(error))

    def plus(self, other: Self) -> Self:
        return self._rounded(
            self.value + other.value, self.slope + other.slope, self.error + other.error
        )

    def times(self, other: Self) -> Self:
        return self._rounded(
            self.value * other.value,
            self.slope * other.value + self.value * other.slope,
            self.error * np.abs(other.value) + np.abs(self.value) * other.error,
        )

    def over(self, other: Self) -> Self:
        ratio = self.value / other.value
        return self._rounded(
            ratio,
            (self.slope - ratio * other.slope) / other.value,
            (self.error + np.abs(ratio) * other.error) / np.abs(other.value),
        )

    def power(self, exponent: float) -> Self:
        value = self.value**exponent
        if exponent < 0:  # where value^(exponent − 1) would underflow first
            error = np.abs(exponent * value * (self.error / self.value))
            return self._rounded(value, exponent * value * (self.slope / self.value), error)
        return self._chain(value, exponent * self.value ** (exponent - 1))

    def larger(self, other: Self) -> Self:
        def chosen(mine: Any, theirs: Any) -> Any:
            tied = (mine + theirs) / 2
            return np.select(
                [self.value > other.value, self.value < other.value], [mine, theirs], tied
            )

        value = np.maximum(self.value, other.value)
        return type(self)(value, chosen(self.slope, other.slope), chosen(self.error, other.error))

    def exp(self) -> Self:
        return self._chain(*[np.exp(self.value)] * 2)

    def log(self) -> Self:
        return self._chain(np.log(self.value), 1 / self.value)


@quietly
def traced(function: Function, x: Array) -> Sampled:
    """The values, exact slopes and rounding errors of `function` at `x`, found with a `Jet`."""
    # Slopes are carried against log x, since that of 1/x itself soon underflows.
    jet = Jet.of(function(Jet(x, x, 0.0)))
    return Sampled(*np.broadcast_arrays(jet.value, jet.slope / x, jet.error))


@quietly
def _values(name: str, function: Function, x: Array) -> Array:
    """Through one call if `function` takes arrays, and point by point otherwise."""
    with suppress(Exception):  # a fault of its own will show again below
        values = np.asarray(function(x.copy()))
        if values.shape == x.shape and values.dtype.kind in "fiu":
            return values.astype(np.float64)

    def at(point: float) -> float:
        try:
            return float(function(point))
        except OverflowError:
            return math.inf
        except (ValueError, ZeroDivisionError):
            return math.nan
        except TypeError as error:
            raise InputError(f"{name} must take one real number and return one: {error}") from error

    return np.array([at(point) for point in x.ravel().tolist()]).reshape(x.shape)


@quietly
def _differenced(values: Callable[[Array], Array], size: float, x: Array) -> Sampled:
    value = values(x)
    error = guessed_error(x, value, size)

    def slope(at: Array, step: float) -> Array:
        low, high = at * (1 - step), at * (1 + step)
        return (values(high) - values(low)) / (high - low)

    wide, narrow = slope(x, 2e-5), slope(x, 1e-5)
    slopes = np.asarray(narrow + (narrow - wide) / 3)
    # The two disagree beside a corner, which only a much shorter step can place.
    cornered = np.abs(wide - narrow) > 1e-6 * np.abs(narrow) + 1e6 * error / x
    if cornered.any():
        slopes[cornered] = slope(x[cornered], 1e-9)
    return Sampled(value, slopes, error + _ROUNDING * np.abs(slopes * x))


def is_traceable(name: str, function: Function) -> bool:
    """Whether `function` accepts a `Quantity`, and means the same by it as by a float."""
    x = np.geomspace(1e-3, 1e3, 13)
    try:
        through = traced(function, x).value
    except Exception:
        return False
    return np.allclose(through, _values(name, function, x), 1e-9, 1e-12, equal_nan=True)


def opaque_sampler(name: str, function: Function) -> Sampler:
    """A sampler for a function that takes only floats. Its slopes are finite differences."""
    values = partial(_values, name, function)
    return partial(_differenced, values, float(np.abs(values(np.array([0.5, 2.0]))).sum()))
