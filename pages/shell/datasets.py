"""One user's files. They stay in that session: never on disk, in a link or in a shared cache."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core import reading
from fdiv_core.losses import Sample
from fdiv_core.reading import OPENING, Column, Opening, Reading

OWN_DATA, EXAMPLE = "data", "example"  # how a link spells the loss

# The values of `example()`, for exported code. RandomState's stream is frozen, and links name it.
EXAMPLE_CODE = [
    "import numpy as np",
    "rng = np.random.RandomState(7)",
    "values = (900 * rng.lognormal(0, 0.45, 2000) * (1 + rng.pareto(2.4, 2000))).round(2)",
]


@dataclass(eq=False)
class Source:
    """A file or typed text, and the arguments of `read_losses` that the user has chosen for it."""

    name: str
    content: bytes = field(repr=False)
    is_file: bool = True
    synthetic: bool = False
    max_bytes: int = Opening.max_bytes  # of the file, and of what it unpacks to
    choices: Mapping[str, Any] = field(default_factory=dict)
    table: reading.Table | None = None  # once it is parsed
    outcome: Reading | fd.InputError | None = None  # once it is read

    @classmethod
    def typed(cls, text: str, name: str = "pasted.txt") -> "Source":
        """Text that the user typed or pasted."""
        return cls(name, text.encode(errors="replace"), is_file=False)

    def choosing(self, **chosen: Any) -> "Source":
        """The same file, to be read with these arguments. None leaves an argument out."""
        choices = dict(self.choices)
        if chosen.keys() & {"sheet", "header", "multiline"}:  # the columns and rows are then others
            choices |= {"column": None, "weights": None, "rows": None}
        if chosen.keys() & {"sheet", "column", "weights", "missing"}:
            # The answer that a value such as -9999 is real holds only for the column in question.
            choices |= {"keep": None, "missing": choices.get("missing") or None}
        choices = {name: x for name, x in (choices | chosen).items() if x is not None}
        table = None if chosen.keys() & OPENING else self.table
        return replace(self, choices=choices, table=table, outcome=None)

    def read(self, progress: Callable[[float], None] | None = None) -> Reading | fd.InputError:
        """The numbers, or what is wrong with the file. The work is done once."""
        opening = {name: x for name, x in self.choices.items() if name in OPENING}
        selecting = {name: x for name, x in self.choices.items() if name not in OPENING}
        try:
            if self.table is None and self.outcome is None:
                self.table = reading.open_table(
                    self.content, progress, max_bytes=self.max_bytes, **opening
                )
            if self.table and self.outcome is None:
                self.outcome = self.table.select(**selecting)
        except fd.InputError as error:
            self.outcome = error.with_traceback(None)
        assert self.outcome
        return self.outcome

    def __str__(self) -> str:
        return self.content.decode()


@dataclass(frozen=True, eq=False)
class Dataset:
    """A source that has been read. It stands where the `Spec` of a named distribution does."""

    source: Source
    reading: Reading
    name = OWN_DATA

    @classmethod
    def of(cls, sample: Sample) -> "Dataset":
        """Wrap a sample that came from Python, and not from a file."""
        rows = np.arange(1, sample.values.size + 1)
        column = Column("loss", 0, "loss", numeric=True, is_index=False, is_void=False)
        found = Reading(sample, sample.values, sample.weights, rows, column, None, (), ())
        return cls(Source("your values", b"", is_file=False, outcome=found), found)

    def __str__(self) -> str:
        return EXAMPLE if self is example() else OWN_DATA


@cache
def example() -> Dataset:
    """2,000 made-up claims: a lognormal times a Pareto(2.4)."""
    rng = np.random.RandomState(7)
    losses = 900 * rng.lognormal(0, 0.45, 2000) * (1 + rng.pareto(2.4, 2000))
    rows = (f"{rank},{loss:.2f}" for rank, loss in enumerate(losses, 1))
    text = "\n".join(["# Synthetic data, from fdiv explorer", "id,loss", *rows, ""])
    source = Source("synthetic_claims.csv", text.encode(), synthetic=True)
    found = source.read()
    assert isinstance(found, Reading)
    return Dataset(source, found)
