"""What the Data page and the calculator share: choosing how a file is read, and writing one."""

import io
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow
import pyarrow.csv

from fdiv_core import reading
from fdiv_core.common import Array
from fdiv_core.reading import Ambiguous, quote
from pages.shell.blocks import Block, Button, Download, Group, Input, escaped, plain
from pages.shell.datasets import Source
from pages.shell.settings import Setting

ANSWERS: dict[str, Mapping[Any, str]] = {
    "decimal": {".": "A point marks decimals", ",": "A comma marks decimals"},
    "header": {True: "That row is the header", False: "That row is data"},
}
_MOST_BUTTONS = 12


def column_titles(table: reading.Table) -> dict[Any, str]:
    """What a list of the columns calls each, by the value that chooses it."""
    names = [column.name[:40] for column in table.columns]
    counts, titles = Counter(names), {}
    for column, name in zip(table.columns, names, strict=True):
        title = name or f"Column {column.position}"
        if name and counts[name] > 1:
            title += f" (column {column.position})"
        kind = " (row index)" if column.is_index else "" if column.numeric else " (text)"
        titles[table.key(column)] = title + kind
    return titles


def select(
    holder: Setting[Any], source: Source, name: str, label: str, titles: Mapping[Any, str], now: Any
) -> Input:
    """A list for one argument of the reader. It puts the source, so chosen, in `holder`."""
    key = f"{holder.name}-{name}"
    return Input(
        "select", key, label, now, lambda _, x: {holder: source.choosing(**{name: x})}, "", titles
    )


def question(holder: Setting[Any], source: Source, doubt: Ambiguous) -> Block:
    """Why the file can be read in several ways, and a button for each."""
    buttons = [
        Button(
            escaped(ANSWERS.get(doubt.setting, {}).get(x) or f"Use {doubt.setting} {quote(x)}"),
            {holder: source.choosing(**{doubt.setting: x})},
            f"{holder.name}-answer-{rank}",
        )
        for rank, x in enumerate(doubt.options[:_MOST_BUTTONS])
    ]
    cause = f"{quote(source.name)} can be read in more than one way. {doubt.cause}"
    return [plain(cause, "warning"), Group("row", buttons)]


def csv_download(label: str, name: str, columns: Callable[[], Mapping[str, Any]]) -> Download:
    """A button for some columns of numbers."""

    def content() -> bytes:
        pyarrow.csv.write_csv(pyarrow.table(columns()), file := io.BytesIO())
        return file.getvalue()

    return Download(label, name, content, from_the_case=True)


def heaviest(weights: Array, count: int) -> list[int]:
    """The positions of the largest positive weights, the largest first."""
    top = np.argpartition(weights, -min(count, weights.size))[-count:]
    return [int(k) for k in top[np.lexsort((top, -weights[top]))] if weights[k] > 0]
