"""Stand-ins for t. A function that is run on one reveals its slope, or its growth.

Operators and NumPy's functions reduce to the six that a subclass gives. Anything else, such as
a comparison, raises `TypeError`, so a function that branches on t cannot be misread.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import reduce
from numbers import Real
from typing import Any, NoReturn, Self

import numpy as np


class Quantity(ABC):
    """A stand-in for t, on which arithmetic and NumPy's elementary functions work."""

    @classmethod
    @abstractmethod
    def constant(cls, value: float) -> Self:
        """The quantity that does not depend on t."""

    @abstractmethod
    def plus(self, other: Self) -> Self:
        """The sum of the two."""

    @abstractmethod
    def times(self, other: Self) -> Self:
        """The product of the two."""

    @abstractmethod
    def power(self, exponent: float) -> Self:
        """This quantity raised to a fixed power."""

    @abstractmethod
    def larger(self, other: Self) -> Self:
        """The larger of the two."""

    @abstractmethod
    def exp(self) -> Self:
        """e raised to this quantity."""

    @abstractmethod
    def log(self) -> Self:
        """The natural logarithm."""

    def over(self, other: Self) -> Self:
        """This quantity divided by `other`."""
        return self.times(other.power(-1))

    @classmethod
    def of(cls, value: Any) -> Self:
        """`value` as a quantity. It must be one already, or a real number."""
        if isinstance(value, cls):
            return value
        if not isinstance(value, Real):
            raise TypeError(f"not a number: {type(value).__name__}")
        return cls.constant(float(value))

    def __add__(self, other: Any) -> Self:
        return self.plus(self.of(other))

    def __mul__(self, other: Any) -> Self:
        return self.times(self.of(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Self:
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> Self:
        return self.larger(-self)

    def __sub__(self, other: Any) -> Self:
        return self + -other

    def __rsub__(self, other: Any) -> Self:
        return -self + other

    def __truediv__(self, other: Any) -> Self:
        return self.over(self.of(other))

    def __rtruediv__(self, other: Any) -> Self:
        return self.of(other).over(self)

    def __pow__(self, other: Any) -> Self:
        if isinstance(other, Quantity):
            return (self.log() * other).exp()
        return self.power(float(other))

    def __rpow__(self, other: Any) -> Self:
        return (self * float(np.log(other))).exp()

    def _refuse(self, *_: Any) -> NoReturn:
        raise TypeError("t has no one value here")

    __eq__ = __ne__ = __bool__ = __array__ = _refuse

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc.__name__ not in _UFUNCS:
            return NotImplemented
        plain = [x.item() if isinstance(x, np.generic | np.ndarray) else x for x in inputs]
        return _UFUNCS[ufunc.__name__](*plain)


def _exp(x: Any) -> Any:
    return x.exp() if isinstance(x, Quantity) else np.exp(x)


def _log(x: Any) -> Any:
    return x.log() if isinstance(x, Quantity) else np.log(x)


def _larger(a: Any, b: Any) -> Any:
    if isinstance(a, Quantity):
        return a.larger(a.of(b))
    return _larger(b, a) if isinstance(b, Quantity) else np.maximum(a, b)


def _max(*values: Any) -> Any:
    return reduce(_larger, values)


def _min(*values: Any) -> Any:
    return -_max(*(-x for x in values))


_OF_ONE: dict[str, Callable[[Any], Any]] = {
    "exp": _exp,
    "log": _log,
    "ln": _log,
    "log2": lambda x: _log(x) / math.log(2),
    "log10": lambda x: _log(x) / math.log(10),
    "log1p": lambda x: _log(1 + x),
    "expm1": lambda x: _exp(x) - 1,
    "sqrt": lambda x: x**0.5,
    "cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    "sinh": lambda x: (_exp(x) - _exp(-x)) / 2,
    "abs": abs,
}
# All that a formula may call.
FUNCTIONS: Mapping[str, Callable[..., Any]] = {**_OF_ONE, "max": _max, "min": _min}

_UFUNCS: Mapping[str, Callable[..., Any]] = {
    **FUNCTIONS,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "negative": operator.neg,
    "absolute": abs,
    "fabs": abs,
    "maximum": _max,
    "minimum": _min,
    "square": lambda x: x**2,
    "xlogy": lambda x, y: x * _log(y),
}
