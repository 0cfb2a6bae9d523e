"""Array types, and the checks that turn users' input into them."""

import functools
import reprlib
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.errors import InputError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

_Args = ParamSpec("_Args")
_Result = TypeVar("_Result")


def quietly(function: Callable[_Args, _Result]) -> Callable[_Args, _Result]:
    """Silence floating-point warnings: here ±∞ and 0 are answers, not accidents."""

    @functools.wraps(function)
    def wrapper(*args: _Args.args, **kwargs: _Args.kwargs) -> _Result:
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)

    return wrapper


def as_reals(name: str, given: Any) -> Array:
    """`given` as a float array, refusing text, complex numbers, dates and masked cells."""
    try:
        if np.ma.is_masked(given):
            raise TypeError
        raw = np.asarray(given)
        has_text = raw.dtype.kind == "O" and any(isinstance(x, str | bytes) for x in raw.flat)
        if raw.dtype.kind not in "biufO" or has_text or given is None:
            raise TypeError
        return raw.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be real numbers, got {reprlib.repr(given)}") from None


def as_vector(name: str, given: Any) -> Array:
    """`given` as a non-empty float array of one dimension. A single column counts as one."""
    values = as_reals(name, given)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or values.size == 0:
        raise InputError(f"{name} must be a non-empty list of numbers, got shape {values.shape}")
    return values


def require(name: str, values: Array, valid: Mask, expected: str) -> None:
    """Raise, naming the first entry of `values` that is not `valid`."""
    if valid.all():
        return
    first = int(np.argmin(valid))
    where = f" at index {first}" if values.ndim == 1 else ""
    raise InputError(f"{name} must be {expected}, got {values.flat[first]:g}{where}")


def warn_if_misaligned(**vectors: Any) -> None:
    """Warn if pandas objects that are paired by position have different indexes.

    It is for a public function under `quietly`, whose caller the warning names.
    """
    indexes = [
        (name, x.index)
        for name, x in vectors.items()
        if hasattr(getattr(x, "index", None), "equals")
    ]
    for name, index in indexes[1:]:
        first, first_index = indexes[0]
        if not index.equals(first_index):
            warnings.warn(
                f"{first} and {name} have different indexes, but were paired by position. "
                f"To pair them by label, pass {name}.reindex({first}.index).",
                stacklevel=4,
            )


def float_if_scalar(values: Array) -> Any:
    """A plain float for an array of no dimensions, and otherwise the array itself."""
    return float(values) if values.ndim == 0 else values


def as_probabilities(name: str, given: Any) -> Array:
    """`given` as a vector that sums to 1. It must be ≥ 0, and sum to 1 within 10⁻⁶ already."""
    values = as_vector(name, given)
    require(name, values, np.isfinite(values) & (values >= 0), "finite and ≥ 0")
    total = values.sum()
    if abs(total - 1) > 1e-6:
        raise InputError(f"{name} must sum to 1, got {total:.9g}")
    return np.asarray(values / total)
