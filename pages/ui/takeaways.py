"""Taking a page's results away: as code, as LaTeX, and as one HTML file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.exports import code, latex, standalone
from pages.ui.state import session


@dataclass(frozen=True)
class Takeaway:
    """What a page adds to its boards."""

    summary: Sequence[str]  # plain sentences that say what the case is
    code: Sequence[str]  # lines of Python that print the numbers on screen
    formulas: Sequence[str] = ()  # LaTeX, never a user's own text


def menu(takeaway: Takeaway) -> None:
    mine = session()
    title, blocks = f"fdiv explorer: {mine.page.title}", list(mine.shown)
    stem = f"fdiv-{mine.page.path}"
    with st.sidebar.popover("Export, or show the code", width="stretch"):
        code_tab, latex_tab, page_tab = st.tabs(
            ["Show the code", "LaTeX", "HTML and charts"], width=620
        )
        code_tab.code(code.program(takeaway.code), "python", wrap_lines=True)
        document = latex.document(takeaway.summary, takeaway.formulas, blocks)
        latex_tab.download_button(
            "Download the .tex file",
            lambda: document,
            f"{stem}.tex",
            "application/x-tex",
            on_click="ignore",
        )
        latex_tab.code(document, "latex", wrap_lines=True, height=340)
        page = partial(standalone.page, title, takeaway.summary, blocks)
        page_tab.download_button(
            "Download this view as HTML", page, f"{stem}.html", "text/html", on_click="ignore"
        )
        page_tab.markdown(
            "The file opens offline, and its sliders still move.\n\n"
            "To save one chart as PNG or SVG, or its numbers as CSV, point at it and use the "
            "buttons in its corner. A table has a CSV button."
        )
