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
from fdiv_core.reading import Ambiguous, Answer, quote
from pages.shell.blocks import Block, Button, Download, Group, Input, escape_markdown, plain
from pages.shell.datasets import Source
from pages.shell.settings import Setting

ANSWERS: dict[str, Mapping[Any, str]] = {
    "decimal": {".": "A point marks decimals", ",": "A comma marks decimals"},
    "header": {True: "That row is the header", False: "That row is data"},
    "multiline": {False: "Each line is a row", True: "A quoted cell may have several lines"},
}
_QUESTIONS = {
    "column": "Which column should be read?",
    "weights": "Which column holds the weights?",
    "sheet": "Which sheet should be read?",
    "rows": "Which rows should be read?",
}
_MOST_BUTTONS = 12


def column_titles(table: reading.Table) -> dict[Any, str]:
    """What a list of the columns calls each, by the value that chooses it."""
    names = [column.name[:40] for column in table.main.columns]
    counts, titles = Counter(names), {}
    for column, name in zip(table.main.columns, names, strict=True):
        title = name or f"Column {column.place + 1}"
        if name and counts[name] > 1:
            title += f" (column {column.place + 1})"
        kind = " (row index)" if column.is_index else "" if column.numeric else " (text)"
        titles[column.key] = title + kind
    return titles


def select(
    holder: Setting[Any], source: Source, name: str, label: str, titles: Mapping[Any, str], now: Any
) -> Input:
    """A list for one argument of the reader. It puts the source, so chosen, in `holder`."""
    key = f"{holder.name}-{name}"
    return Input(
        "select", key, label, now, lambda _, x: {holder: source.choosing(**{name: x})}, "", titles
    )


def answer_button(holder: Setting[Any], source: Source, answer: Answer, key: str) -> Button:
    """A button that reads a source as an answer says, and puts it in `holder`."""
    setting, value, effect = answer
    if setting in ANSWERS:
        label = ANSWERS[setting][value]
    elif setting == "rows":
        label = f"{effect}: read" if effect.startswith(("leave", "keep")) else "read"
        label = f"{label} rows {value[0]} to {value[1]}".capitalize()
    elif setting == "missing" and value:
        label = f"Treat {', '.join(map(quote, value))} as missing"
    elif setting in ("missing", "keep"):
        label = "Keep as data"
    else:
        label = f"Use {'sheet' if setting == 'sheet' else 'column'} {quote(value)}"
    return Button(escape_markdown(label), {holder: source.choosing(**{setting: value})}, key)


def question(holder: Setting[Any], source: Source, doubt: Ambiguous) -> Block:
    """What is in doubt about a file, and a button for each answer."""
    buttons = [
        answer_button(holder, source, answer, f"{holder.name}-answer-{rank}")
        for rank, answer in enumerate(doubt.answers[:_MOST_BUTTONS])
    ]
    name = quote(source.name) if source.is_file else "The text"
    asked = _QUESTIONS.get(doubt.answers[0].setting, "How should it be read?")
    return [
        plain(f"{name} is not read yet. {doubt.cause} {asked}", "warning"),
        Group("row", buttons),
    ]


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
