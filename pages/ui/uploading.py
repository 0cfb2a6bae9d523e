"""Taking in a file or pasted text, and asking what it leaves open."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pyarrow
import pyarrow.csv
import streamlit as st

import fdiv_core as fd
from fdiv_core.reading import Ambiguous, Table
from fdiv_core.reading.messages import quote
from pages.analysis.samples import EXAMPLE_NAME, example_file
from pages.ui.datasets import Dataset, Source, example
from pages.ui.frame import as_markdown
from pages.ui.state import session
from pages.ui.widgets import bound_to

PASTED_NAME = "pasted.txt"
_MOST_BUTTONS = 12
_WORDS: dict[str, Mapping[Any, str]] = {
    "decimal": {".": "A point marks decimals", ",": "A comma marks decimals"},
    "header": {True: "That row is the header", False: "That row is data"},
}


def _take_file(key: str) -> None:
    if (file := st.session_state[key]) is not None:
        session().pending = Source(file.name, file.getvalue())


def _take_text() -> None:
    session().pending = Source(PASTED_NAME, st.session_state["pasted"].encode(errors="replace"))


def _choose(source: Source, setting: str, value: Any) -> None:
    session().pending = source.choosing(setting, value)


def _discard() -> None:
    session().discard()
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1  # a new, empty uploader


def _dismiss() -> None:
    session().pending = None


def inputs() -> None:
    left, right = st.columns([3, 2], vertical_alignment="center")
    left.file_uploader(
        "A file of losses: CSV, TSV, text, xlsx or npy",
        key=(key := f"upload-{st.session_state.get('uploads', 0)}"),
        on_change=_take_file,
        args=(key,),
        help="It stays in this session's memory. It is not saved, and no link holds it.",
    )
    with right, st.container(horizontal=True):
        with st.popover("Paste losses"), st.form("paste", border=False):
            hint = "One loss a line, or columns copied from a spreadsheet"
            st.text_area("Losses", key="pasted", placeholder=hint, height=200, width=380)
            st.form_submit_button("Read them", type="primary", on_click=_take_text)
        st.download_button(
            "Synthetic example file", example_file, EXAMPLE_NAME, "text/csv", on_click="ignore"
        )


def read_pending() -> None:
    """Only a reading that succeeds replaces the earlier data."""
    mine, slot = session(), st.empty()
    source = mine.pending
    if source is None or source.problem:
        return

    def report(share: float) -> None:
        if len(source.content) > 1_000_000:
            slot.progress(min(share, 1.0), "Reading the file…")

    try:
        report(0)
        mine.use(source.read(report))
    except fd.InputError as error:
        source.problem = error.with_traceback(None)
    slot.empty()


def option_title(setting: str, option: Any) -> str:
    return _WORDS.get(setting, {}).get(option) or f"Use {setting} {quote(option)}"


def download_csv(label: str, name: str, columns: Callable[[], Mapping[str, Any]]) -> None:
    """Columns of numbers, worked out only if the button is pressed."""

    def content() -> bytes:
        pyarrow.csv.write_csv(pyarrow.table(columns()), file := io.BytesIO())
        return file.getvalue()

    st.download_button(label, content, name, "text/csv", on_click="ignore")


def _ask(source: Source, doubt: Ambiguous) -> None:
    st.warning(as_markdown(f"{quote(source.name)} can be read in more than one way. {doubt.cause}"))
    with st.container(horizontal=True):
        for rank, option in enumerate(doubt.options[:_MOST_BUTTONS]):
            label = option_title(doubt.setting, option)
            answer = partial(_choose, source, doubt.setting, option)
            st.button(as_markdown(label), f"answer-{rank}", on_click=answer)


def _select(source: Source, setting: str, label: str, titles: Mapping[Any, str], now: Any) -> None:
    # The options are part of the name, since two files may have one choice among others.
    name = f"{setting}-{hash(tuple(titles.values()))}"
    first, binding = bound_to(name, now, lambda value: _choose(session().source, setting, value))
    options = list(titles)
    index = options.index(first) if first in options else None
    st.selectbox(label, options, index, titles.__getitem__, placeholder="Choose", **binding)


def column_titles(table: Table) -> dict[Any, str]:
    return {
        table.key(column): f"{column.name[:40] or f'Column {column.position}'}"
        + (" (row index)" if column.is_index else "" if column.numeric else " (text)")
        for column in table.columns
    }


def choices(source: Source, dataset: Dataset) -> None:
    """The sidebar's controls, for the file that is being read or else the one in use."""
    table, chosen = source.table, source.choices
    if table and len(table.sheets) > 1:
        _select(source, "sheet", "Sheet", {name: name for name in table.sheets}, table.sheet)
    if table:
        titles = column_titles(table)
        settled = table.key(dataset.reading.column) if source is dataset.source else None
        _select(source, "column", "Loss column", titles, chosen.get("column", settled))
        weights = {None: "None: equal weights"} | titles
        _select(source, "weights", "Weight column", weights, chosen.get("weights"))
    first, binding = bound_to(
        "negate",
        bool(chosen.get("negate")),
        lambda on: _choose(session().source, "negate", on or None),
    )
    st.toggle(
        "Flip the sign", first, help="For returns or gains: the loss is their negative.", **binding
    )
    with st.expander("How to read it"):
        for setting, label in (("decimal", "Decimal mark"), ("header", "First row")):
            titles = {None: "Work it out", **_WORDS[setting]}
            _select(source, setting, label, titles, chosen.get(setting))


def status(dataset: Dataset) -> None:
    mine, source, reading = session(), dataset.source, dataset.reading
    if (pending := mine.pending) and pending.problem:
        if isinstance(pending.problem, Ambiguous):
            _ask(pending, pending.problem)
        else:
            st.error(as_markdown(f"{quote(pending.name)} was not read: {pending.problem}."))
        st.button("Keep the earlier data", on_click=_dismiss)
    origin = "Synthetic example" if source.synthetic else "Your data"
    count = f"{reading.values.size:,} value{'s' * (reading.values.size > 1)}"
    text = as_markdown(f"{count} from {reading.column.title} of {quote(source.name)}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if mine.view.loss is dataset:
            st.markdown(
                f"**{origin}:** {text} It is now the loss on the other pages too.", width="content"
            )
        else:
            st.markdown(f"**{origin}:** {text}", width="content")
            st.button("Use it on the other pages", on_click=partial(mine.use, dataset))
        if mine.view.data:
            st.button("Discard it", on_click=_discard)
    if reading.notes and dataset is not example():
        st.info("  \n".join(map(as_markdown, reading.notes)))
