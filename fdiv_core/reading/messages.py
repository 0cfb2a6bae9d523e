"""What the reader asks and reports. Users' text is always quoted, short and on one line."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.errors import InputError

Setting = Literal["column", "decimal", "sheet", "header"]
Rows = NDArray[np.integer[Any]]

_LISTED = 8
_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


class ReadingWarning(UserWarning):
    """Something in a file was left out or interpreted."""


@dataclass(frozen=True)
class Note:
    """A remark on a reading. It is `serious` if it may change the answer.

    `remedy` holds the arguments of `Table.select` that give the other reading, if there is one.
    """

    text: str
    serious: bool = False
    remedy: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return self.text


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


def with_remedy(cause: str, purpose: str, setting: str, values: Sequence[Any]) -> Note:
    """Make a serious note that ends by naming the argument that gives the other reading."""
    shown = values[0] if len(values) == 1 else tuple(values)
    return Note(f"{cause} To {purpose}, pass {setting}={shown!r}.", True, {setting: tuple(values)})


@contextmanager
def intact(what: str) -> Iterator[None]:
    """Report whatever a library raises on a damaged file as an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(f"{what} is damaged, cut short or encrypted; save it again") from None


def quote(given: object) -> str:
    """Show something that a user wrote, in quotation marks, shortened and on one line."""
    return " ".join(_SHORT.repr(given).splitlines())


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1,000 cells"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Sequence[str] | NDArray[Any], conjunction: str = "and") -> str:
    """Name the first few items, and count the rest.

    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    shown = [str(item) for item in items[:_LISTED]]
    if len(items) > _LISTED:
        shown.append(f"{len(items) - _LISTED:,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def in_rows(rows: Sequence[int] | Rows) -> str:
    """Name ascending row numbers, with three or more in a run as a range.

    >>> in_rows([1, 2, 5, 6, 7])
    'rows 1, 2 and 5 to 7'
    """
    distinct = np.asarray(rows)[np.diff(rows, prepend=0) > 0]
    *runs, rest = np.split(distinct, [*np.flatnonzero(np.diff(distinct) > 1)[:4] + 1])
    runs, rest = (runs, rest) if len(runs) == 4 else ([*runs, rest], rest[:0])
    parts = [p for run in runs for p in (run if run.size < 3 else [f"{run[0]} to {run[-1]}"])]
    parts += [f"{rest.size:,} more"] if rest.size > 1 else list(rest)
    return f"{'rows' if distinct.size > 1 else 'row'} {listing(parts)}"
