"""One user's losses. They stay in that session: never on disk, in a link or in a shared cache."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import fdiv_core as fd
from fdiv_core.losses.cache import cached
from fdiv_core.reading import Reading, Table, open_table
from pages.analysis.samples import EXAMPLE_NAME, example_file

DATA, EXAMPLE = "data", "example"  # how a link spells the loss

_OPENING = ("sheet", "decimal", "header")


@dataclass(eq=False)
class Source:
    """A file, and the arguments of `read_losses` that the user has chosen for it."""

    name: str
    content: bytes = field(repr=False)
    choices: dict[str, Any] = field(default_factory=dict)
    synthetic: bool = False
    table: Table | None = None
    problem: fd.InputError | None = None

    def choosing(self, setting: str, value: Any) -> "Source":
        choices = self.choices | {setting: value}
        if setting in ("sheet", "header"):  # the columns are then others
            choices |= {"column": None, "weights": None}
        choices = {name: x for name, x in choices.items() if x is not None}
        table = None if setting in _OPENING else self.table
        return replace(self, choices=choices, table=table, problem=None)

    def read(self, progress: Callable[[float], None] | None = None) -> "Dataset":
        opening = {name: x for name, x in self.choices.items() if name in _OPENING}
        self.table = self.table or open_table(
            self.content, name=self.name, progress=progress, **opening
        )
        selecting = {name: x for name, x in self.choices.items() if name not in _OPENING}
        return Dataset(self, self.table.select(**selecting))


@cached
def _clipped(loss: fd.Loss, level: float) -> fd.Loss:
    return loss.clip(level)


@dataclass(frozen=True, eq=False)
class Dataset:
    """It stands where the `Spec` of a named law does."""

    source: Source
    reading: Reading
    name = DATA

    def loss(self, clip: float | None) -> fd.Loss:
        return self.reading.loss if clip is None else _clipped(self.reading.loss, clip)

    def __str__(self) -> str:
        return EXAMPLE if self is example() else DATA


@cache
def example() -> Dataset:
    return Source(EXAMPLE_NAME, example_file(), synthetic=True).read()
