"""Taking in a file, showing how it was read, and asking what it leaves open."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from fdiv_core import reading
from fdiv_core.reading import Ambiguous, Note, Reading, parse_rows, quote
from pages.charts.panel import Kind, Panel, ResultTable, Row
from pages.data.answers import LEVEL, dataset_of
from pages.shell import files
from pages.shell.blocks import (
    Block,
    Button,
    Columns,
    Download,
    Group,
    Input,
    Section,
    Text,
    escape_markdown,
    plain,
)
from pages.shell.datasets import Source, example
from pages.shell.settings import Changes, spell
from pages.shell.view import DATA, LOSS, PENDING, SHAPING, View, use_data

_SHOWN_COLUMNS, _SHOWN_LETTERS = 6, 16
_NO_DATA: Changes = {LOSS: LOSS.default, **dict.fromkeys(SHAPING)}


def _pending(view: View, source: Source) -> Changes:
    return {PENDING: source}


def ways_in() -> Block:
    """The uploader, the box to paste into, and an example file."""
    tip = "It stays in this session's memory. It is not saved, and no link holds it."
    upload = Input(
        "file",
        "upload",
        "A file of losses: CSV, text, a workbook, Parquet or npy",
        None,
        _pending,
        tip,
    )
    hint = "One loss a line, or columns copied from a spreadsheet"
    paste = Input("paste", "pasted", "Paste losses", None, _pending, hint)
    sample = example().source
    download = Download("Synthetic example file", sample.name, lambda: sample.content)
    return Columns([upload, Group("row", [paste, download])], [3, 2], align="center")


def _in_grid(view: View) -> Source:
    """The file that could not be read, if there is one, and otherwise the one in use."""
    return view[PENDING] or dataset_of(view).source


def _which_numbers(source: Source) -> Iterator[Block]:
    table, select = source.table, partial(files.select, PENDING, source)
    if table and len(table.grid.sheets) > 1:
        yield select("sheet", "Sheet", {name: name for name in table.grid.sheets}, table.grid.sheet)
    if table:
        titles, column = files.column_titles(table), source.choices.get("column")
        column = source.outcome.column.key if isinstance(source.outcome, Reading) else column
        yield select("column", "Loss column", titles, column)
        weights = {None: "None: equal weights"} | titles
        yield select("weights", "Weight column", weights, source.choices.get("weights"))


def _notation(source: Source) -> Iterator[Block]:
    labels = {"decimal": "Decimal mark", "header": "First row", "multiline": "Quotation marks"}
    for name, label in labels.items():
        titles = {None: "Work it out", **files.ANSWERS[name]}
        yield files.select(PENDING, source, name, label, titles, source.choices.get(name))


def choices(view: View) -> Block:
    """The sidebar's controls. They are for the file in the grid, so that none can displace it."""
    source = _in_grid(view)
    tip = "For returns or gains: the loss is their negative."

    def flipped(view: View, on: bool) -> Changes:
        return {PENDING: _in_grid(view).choosing(negate=on or None)}

    flip = Input(
        "toggle", "negate", "Flip the sign", bool(source.choices.get("negate")), flipped, tip
    )
    waiting = plain(
        f"These choices are for {quote(source.name)}, which is not in use yet.", "caption"
    )
    return [
        Group("stack", waiting if view[PENDING] else None, "notices-pending"),
        *_which_numbers(source),
        flip,
        Group("fold", list(_notation(source)), "How to read it"),
    ]


def _rows_and_marks(source: Source) -> Block:
    def rows(view: View, text: str) -> Changes:
        return {PENDING: _in_grid(view).choosing(rows=parse_rows(text) if text.strip() else None)}

    def marks(view: View, text: str) -> Changes:
        found = tuple(mark for part in re.split(r";|,\s", text) if (mark := part.strip()))
        return {PENDING: _in_grid(view).choosing(missing=found or None)}

    span = "-".join(map(str, source.choices.get("rows", ())))
    listed = "; ".join(spell(x) or "" for x in source.choices.get("missing", ()))
    tips = "The first and last row of data, as numbered here.", "Cells that stand for no value."
    boxes = [
        Input(
            "text", "rows", "Rows", span, rows, tips[0], streamlit={"placeholder": "such as 5-1140"}
        ),
        Input(
            "text",
            "missing",
            "Missing marks",
            listed,
            marks,
            tips[1],
            streamlit={"placeholder": "such as -99.99; 99"},
        ),
    ]
    return Columns(boxes)


def _note(source: Source, note: Note, key: str) -> Block:
    """A note that may surprise is a warning, with the other reading in one click."""
    button = files.answer_button(PENDING, source, note.remedy, key) if note.remedy else None
    return [plain(note.text, "warning" if note.serious else "caption"), button]


def _grid(source: Source, table: reading.Table) -> ResultTable:
    """The top and the foot of the file, and the rows where the data start and end, or may."""
    found = source.outcome if isinstance(source.outcome, Reading) else None
    answers = source.outcome.answers[:3] if isinstance(source.outcome, Ambiguous) else ()
    spans = [found.rows[[0, -1]]] if found else [x.value for x in answers if x.setting == "rows"]
    last, header = int(table.grid.numbers[-1]), found.header_rows if found else ()
    wanted = {*range(1, 4 if found else 8), last - 1, last, *header[:4]}
    wanted |= {int(end) + step for span in spans for end in span for step in (-1, 0, 1)}
    numbers = sorted(row for row in wanted if 1 <= row <= last)
    cells = [table.grid.line(number) for number in numbers]
    used = [x.place + 1 for x in (found.column, found.weight_column) if x] if found else []
    every = range(1, max(map(len, cells), default=0) + 1)
    places = sorted(list(dict.fromkeys([*used, *every]))[:_SHOWN_COLUMNS])
    roles = dict(zip(used, ("the loss", "the weights"), strict=False))
    columns: dict[str, Kind] = {"Row": "name", "Read as": "text"}
    columns |= {
        f"{k}: {roles[k]}" if k in roles else str(k): "chosen" if k in roles else "text"
        for k in places
    }
    rows = []
    for before, row, texts in zip([0, *numbers], numbers, cells, strict=False):
        if row > before + 1:
            rows.append(Row(["⋮", *[""] * (len(places) + 1)], mark="dim"))
        shown = [texts[k - 1] if k <= len(texts) else "" for k in places]
        shown = [x if len(x) <= _SHOWN_LETTERS else f"{x[: _SHOWN_LETTERS - 1]}…" for x in shown]
        if row in header:
            rows.append(Row([str(row), "header", *shown], mark="header"))
        elif (
            found and found.rows[min(np.searchsorted(found.rows, row), found.rows.size - 1)] != row
        ):
            rows.append(Row([str(row), "left out", *shown], mark="dim"))
        else:
            rows.append(Row([str(row), "data" if found else "", *shown]))
    more = f", in {len(places)} of its {len(every):,} columns" if len(every) > len(places) else ""
    return ResultTable(
        f"The top and the foot of {quote(source.name)}{more}", columns, rows, size="whole"
    )


def _grid_section(view: View) -> Iterator[Block]:
    source = _in_grid(view)
    if source.table:
        yield Panel(tables={"file": _grid(source, source.table)}, private=True)


def _problem(source: Source) -> Block:
    if isinstance(source.outcome, Ambiguous):
        why = files.question(PENDING, source, source.outcome)
    else:
        why = plain(
            f"{quote(source.name)} was not read: {str(source.outcome).rstrip('.')}.", "error"
        )
    return [
        why,
        Text("In the sidebar you can try any column, or another way to read it.", "caption"),
        Button("Keep the earlier data", {PENDING: None}),
    ]


def status(view: View) -> Block:
    """Which data are in use, how the file was read, and what was wrong with a newer one."""
    dataset, pending = dataset_of(view), view[PENDING]
    source, found, in_use = dataset.source, dataset.reading, view[LOSS] is dataset
    count = f"{found.values.size:,} value{'s' if found.values.size > 1 else ''}"
    text = f"**{'Synthetic example' if source.synthetic else 'Your data'}:** "
    text += escape_markdown(f"{count} from {found.column.title} of {quote(source.name)}.")
    line: list[Block] = [
        Text(text + (" It is now the loss on the other pages too." if in_use else ""), grows=False)
    ]
    if not in_use and not pending:
        # The data are the same, so what was chosen for them stays.
        changes = use_data(view, dataset) | {x: view[x] for x in (LEVEL, *SHAPING)}
        line.append(Button("Use it on the other pages", changes))
    if view[DATA] and not pending:  # beside an error, "it" would seem to be the broken file
        line.append(
            Button(
                "Discard it",
                {DATA: None} | (_NO_DATA if in_use else {}),
            )
        )
    if not pending and dataset is example():
        return Group("row", line)
    notes = [_note(source, note, f"remedy-{k}") for k, note in enumerate(found.notes)]
    beside = [_problem(pending) if pending else notes, _rows_and_marks(_in_grid(view))]
    return [Group("row", line), Columns([Section("file", _grid_section), beside], [3, 2])]
