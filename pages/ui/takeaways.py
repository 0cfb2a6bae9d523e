"""Taking a page's results away: as code, as LaTeX, and as one HTML file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.exports import code, latex, standalone
from pages.ui import sharing
from pages.ui.state import session


@dataclass(frozen=True)
class Takeaway:
    """What a page adds to its boards."""

    summary: Sequence[str]  # plain sentences that say what the case is
    code: Sequence[str]  # lines of Python that print the numbers on screen
    formulas: Sequence[str] = ()  # LaTeX, never a user's own text


def _download(label: str, content: Callable[[], str], suffix: str, kind: str) -> None:
    name = f"fdiv-{session().page.path}.{suffix}"
    st.download_button(label, content, name, kind, on_click="ignore")


def menu(takeaway: Takeaway) -> None:
    with st.sidebar:
        sharing.copy_link()
        wanted = st.button("Export, code, or present", width="stretch")
    if wanted:
        _dialog(takeaway, list(session().shown))


@st.dialog("Take this view away", width="medium")
def _dialog(takeaway: Takeaway, blocks: list[Any]) -> None:
    title = f"fdiv explorer: {session().page.title}"
    names = ["Show the code", "LaTeX", "HTML and charts", "Present"]
    code_tab, latex_tab, page_tab, present_tab = st.tabs(names)
    code_tab.code(code.program(takeaway.code), "python", wrap_lines=True)
    with latex_tab:
        document = latex.document(takeaway.summary, takeaway.formulas, blocks)
        _download("Download the .tex file", lambda: document, "tex", "application/x-tex")
        st.code(document, "latex", wrap_lines=True, height=340)
    with page_tab:
        page = partial(standalone.page, title, takeaway.summary, blocks)
        _download("Download this view as HTML", page, "html", "text/html")
        st.markdown(
            "The file opens offline. Sliders that the browser can preview, such as Explore's, "
            "still move.\n\nTo save one chart as PNG or SVG, or its numbers as CSV, point at it "
            "and use the buttons in its corner. A table has a CSV button."
        )
    with present_tab:
        sharing.presentation_links()
