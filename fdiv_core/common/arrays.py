"""Array types, and the checks that turn users' input into them."""

import functools
import reprlib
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


def softplus(x: Array) -> Array:
    """Compute log(1 + e^x), several times quicker than `np.logaddexp`."""
    return np.asarray(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))))


def as_reals(name: str, given: Any, *, as_printed: bool = False) -> Array:
    """`given` as a float array, refusing text, complex numbers, dates and masked cells.

    With `as_printed`, a float32 is the decimal that it prints as, so that 0.99 is not 0.99000001.
    That is for probabilities, whose last digit can decide a quantile.
    """
    if np.ma.is_masked(given):
        raise InputError(f"{name} must have no masked entries; pass {name}.compressed()")
    try:
        raw = np.asarray(given)
        has_text = raw.dtype.kind == "O" and any(isinstance(x, str | bytes) for x in raw.flat)
        if raw.dtype.kind not in "biufO" or has_text or given is None:
            raise TypeError
        if as_printed and raw.dtype.kind == "f" and raw.itemsize < 8:
            raw = raw.astype("S16")
        return raw.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be real numbers, got {reprlib.repr(given)}") from None


def as_vector(name: str, given: Any, *, as_printed: bool = False) -> Array:
    """`given` as a non-empty float array of one dimension. A single column counts as one."""
    values = as_reals(name, given, as_printed=as_printed)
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


def pair_by_label(**given: Any) -> list[Any]:
    """The arguments, with each pandas object put in the order of the first one's index."""
    labelled = [name for name, x in given.items() if hasattr(getattr(x, "index", None), "equals")]
    for name in labelled[1:]:
        first, own = given[labelled[0]].index, given[name].index
        if own.equals(first):
            continue
        if not (first.is_unique and len(own) == len(first) and set(own) == set(first)):
            raise InputError(
                f"{labelled[0]} and {name} cannot be paired by label: their indexes differ, and "
                f"do not hold the same labels once each. To pair them by position, pass "
                f"{name}.to_numpy()"
            )
        given[name] = given[name].reindex(first)
    return list(given.values())


def as_columns(*, exact: str = "", **given: Any) -> tuple[dict[str, Array], Mask]:
    """Vectors that go together row by row, and which rows count.

    A row that is masked in any vector does not count, and is 0 in all of them. The vector named
    `exact` holds losses, and the others hold weights or probabilities.
    """
    columns, masks = {}, []
    for name, x in zip(given, pair_by_label(**given), strict=True):
        if np.ma.is_masked(x):
            masks.append(x.mask.ravel())
            x = x.data
        columns[name] = as_vector(name, x, as_printed=name != exact)
    sizes = [column.size for column in columns.values()]
    if len(set(sizes)) > 1:
        got = " and ".join(map(str, sizes))
        raise InputError(f"{' and '.join(columns)} must have one length, got {got}")
    if not masks:
        return columns, np.ones(sizes[0], dtype=bool)
    kept = ~np.any(masks, axis=0)
    if not kept.any():
        raise InputError(f"every row of {' and '.join(columns)} is masked")
    return {name: np.where(kept, column, 0) for name, column in columns.items()}, kept


def float_if_scalar(values: Array) -> Any:
    """A plain float for an array of no dimensions, and otherwise the array itself."""
    return float(values) if values.ndim == 0 else values


def as_probabilities(name: str, values: Array) -> Array:
    """`values`, scaled to sum to 1. They must be ≥ 0, and sum to 1 within 10⁻⁶ already."""
    require(name, values, np.isfinite(values) & (values >= 0), "finite and ≥ 0")
    total = values.sum()
    if abs(total - 1) > 1e-6:
        raise InputError(f"{name} must sum to 1, got {total:.9g}")
    return np.asarray(values / total)
