"""What the reader asks and reports. Users' text is always quoted, short and on one line."""

import reprlib
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.errors import InputError

Setting = Literal["column", "decimal", "sheet", "header"]
Rows = NDArray[np.int32]

_LISTED = 8


class ReadingWarning(UserWarning):
    """Something in a file was left out or interpreted."""


class Ambiguous(InputError):
    """The file can be read in several ways. Each of `options` is a value of `setting`."""

    def __init__(self, setting: Setting, options: Sequence[str | int | bool], cause: str):
        super().__init__(setting, options, cause)
        self.setting = setting
        self.options = tuple(options)
        self.cause = cause

    def __str__(self) -> str:
        choices = [f"{self.setting}={quote(option)}" for option in self.options]
        return f"{self.cause} Pass {listing(choices, 'or')}."


def quote(given: object) -> str:
    return " ".join(reprlib.repr(given).splitlines())


def listing(items: Sequence[str] | NDArray[Any], conjunction: str = "and") -> str:
    """
    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    shown = [str(item) for item in items[:_LISTED]]
    if len(items) > _LISTED:
        shown.append(f"{len(items) - _LISTED:,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def in_rows(rows: Sequence[int] | Rows) -> str:
    ascending = np.asarray(rows)
    distinct = ascending[np.diff(ascending, prepend=0) > 0]
    return f"row{'s' * (distinct.size > 1)} {listing(distinct)}"
