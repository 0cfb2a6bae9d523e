"""What the reader asks and reports. Users' text is always quoted, short and on one line."""

import reprlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.errors import InputError

Rows = NDArray[np.integer[Any]]

LISTED = 8
_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


class ReadingWarning(UserWarning):
    """Something in a file was left out or interpreted."""


class Answer(NamedTuple):
    """A value for one argument of `read_losses`. `effect` says what it does, unless plain."""

    setting: str
    value: Any
    effect: str = ""

    def __str__(self) -> str:
        value = (
            self.value[0] if isinstance(self.value, list) and len(self.value) == 1 else self.value
        )
        return (
            f"{self.setting}={quote(value) if self.setting in ('column', 'sheet') else repr(value)}"
        )


DECIMALS = Answer("decimal", "."), Answer("decimal", ",")
HEADERS = Answer("header", True), Answer("header", False)


def advise(cause: str, answers: Sequence[Answer], spell: Callable[[Answer], str] = str) -> str:
    """Follow a cause with its answers. `spell` writes one, by default as Python's argument."""
    ways = [spell(x) + (x.effect and f" to {x.effect}") for x in answers]
    return f"{cause} Pass {listing(ways, 'or')}." if ways else cause


class Note(NamedTuple):
    """A report of what was done. It is `serious` if that may surprise. `remedy` does otherwise."""

    text: str
    serious: bool = False
    remedy: Answer | None = None

    def __str__(self) -> str:
        return advise(self.text, [self.remedy] if self.remedy else [])


class Ambiguous(InputError):
    """There is doubt how to read the file, which each of `answers` settles."""

    def __init__(self, cause: str, answers: Sequence[Answer]):
        super().__init__(cause, answers)
        self.cause, self.answers = cause, tuple(answers)

    def __str__(self) -> str:
        return advise(self.cause, self.answers)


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
    shown = [str(item) for item in items[:LISTED]]
    if len(items) > LISTED:
        shown.append(f"{len(items) - LISTED:,} more")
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
