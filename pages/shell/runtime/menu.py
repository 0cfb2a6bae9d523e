"""Taking a view away: as a link, as code, as LaTeX, as one HTML file, or into a lecture."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.exports import code, latex, standalone
from pages.shell.links import linked_on, to_query
from pages.shell.runtime.component import copy_button
from pages.shell.runtime.compute_lock import computing
from pages.shell.runtime.session import session
from pages.shell.settings import Changes
from pages.shell.view import CONTROLS, PRESENT


def menu() -> None:
    """The two buttons at the foot of the sidebar."""
    with st.sidebar:
        copy_button("copy-link", "Copy the link", to_query(session().view, session().page))
        wanted = st.button("Export, code, or present", width="stretch")
    if wanted:
        _dialog()


def _download(label: str, content: Callable[[], str], suffix: str, kind: str) -> None:
    name = f"fdiv-{session().page.path}.{suffix}"
    st.download_button(label, content, name, kind, on_click="ignore")


@st.dialog("Take this view away", width="medium")
def _dialog() -> None:
    mine = session()
    with computing(mine.view.size):
        export = mine.page.export(mine.view)
    shown = list(mine.shown.values())
    tabs = st.tabs(["Show the code", "LaTeX", "HTML and charts", "Present"])
    tabs[0].code(code.program(export.code), "python", wrap_lines=True)
    with tabs[1]:
        document = latex.document(export.summary, export.formulas, shown)
        _download("Download the .tex file", lambda: document, "tex", "application/x-tex")
        st.code(document, "latex", wrap_lines=True, height=340)
    with tabs[2]:
        title = f"fdiv explorer: {mine.page.title}"
        page = partial(standalone.page, title, export.summary, shown)
        _download("Download this view as HTML", page, "html", "text/html")
        st.markdown(
            "The file opens offline. Sliders that the browser can preview, such as Explore's, "
            "still move.\n\nTo save one chart as PNG or SVG, or its numbers as CSV, point at it "
            "and use the buttons in its corner. A table has a CSV button."
        )
    with tabs[3]:
        _presenting()


def _presenting() -> None:
    mine = session()
    settings = [setting for setting in linked_on(mine.page) if setting.label]
    titles = {
        x.name: f"{x.parameter.symbol} {x.label}" if x.parameter and x.tone else x.label
        for x in settings
    }
    chosen = st.pills(
        "Controls to leave in",
        list(titles),
        selection_mode="multi",
        default=[x.name for x in settings if x.tone or x.presented],
        format_func=titles.__getitem__,
        key=f"presented-{mine.page.path}",
    )
    changes: Changes = {PRESENT: True, CONTROLS: tuple(chosen)}
    query = to_query(mine.view.updated(changes), mine.page)
    st.caption(
        "Large type, thick lines and only these controls. The browser's Back button returns."
    )
    with st.container(horizontal=True):
        if st.button("Present", type="primary"):
            mine.change(changes)
            st.rerun()
        copy_button("copy-presented", "Copy its link", query)
        copy_button("copy-frame", "Copy HTML to embed it", query | {"embed": "true"}, frame=True)
