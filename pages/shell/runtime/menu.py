"""Taking a view away: as a link, as code, as LaTeX, as one HTML file, or into a lecture."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

import fdiv_core as fd
from pages.exports import code, latex
from pages.shell import my_lesson
from pages.shell.blocks import Link, escape_markdown
from pages.shell.links import list_linked, to_query
from pages.shell.my_lesson import BUILD, MINE, MY_LESSON, OWN_DATA_NOTE, OWN_DATA_WARNING, Build
from pages.shell.page import Export, Page
from pages.shell.runtime.choices import draw_choice
from pages.shell.runtime.component import copy_button, draw_glossary
from pages.shell.runtime.compute_lock import computing
from pages.shell.runtime.drawing import draw
from pages.shell.runtime.session import session
from pages.shell.saved_view import save_view
from pages.shell.settings import Changes
from pages.shell.summary import write_chart_code
from pages.shell.view import CONTROLS, PRESENT, View


def menu() -> None:
    """Draw the buttons at the foot of the sidebar."""
    with st.sidebar:
        copy_button("copy-link", "Copy the link", to_query(session().view, session().page))
        wanted = st.button("Export, code, or present", width="stretch")
        _add_button()
        draw_glossary()
    if wanted:
        _dialog()


def _add_button() -> None:
    mine = session()
    view, page, shown = mine.view, mine.page, list(mine.shown.values())

    def add() -> None:
        try:
            with computing():
                steps = [*mine.view[MY_LESSON].steps, my_lesson.step_of(view, page, shown)]
            mine.change(my_lesson.with_steps(mine.view, steps))
            st.toast(f"Added as step {len(steps)} of your lesson.")
        except fd.InputError as error:
            st.toast(escape_markdown(f"Not added: {error}."))

    st.button("Add this view to my lesson", on_click=mine.callback(add), width="stretch")
    if count := len(view[MY_LESSON].steps):
        draw(
            Link("tour", f"Edit step {count} of my lesson →", {"lesson": MINE, "step": str(count)})
        )


def _download(label: str, content: Callable[[], str], suffix: str, kind: str) -> None:
    name = f"fdiv-{session().page.path}.{suffix}"
    st.download_button(label, content, name, kind, on_click="ignore")


@st.dialog("Take this view away", width="medium")
def _dialog() -> None:
    mine = session()
    page, view = mine.page, mine.view
    with computing(view.size):
        try:
            page, view = page.host.unwrap(view)[1:] if page.host else (page, view)
            export = page.export(view)
        except fd.InputError as error:
            export = Export([f"Nothing is shown: {error}."])
    if my_lesson.has_own_data(view, page):
        st.warning(OWN_DATA_WARNING)
        lines = [f"# {OWN_DATA_NOTE}", *export.code]
        export = replace(export, summary=[*export.summary, OWN_DATA_NOTE], code=lines)
    tabs = st.tabs(["Show the code", "LaTeX", "HTML and charts", "Present"])
    with tabs[0]:
        _show_code(page, view, export)
    with tabs[1]:
        document = latex.document(export.summary, export.formulas, mine.shown.values())
        _download("Download the .tex file", lambda: document, "tex", "application/x-tex")
        st.code(document, "latex", wrap_lines=True, height=340)
    with tabs[2]:
        _offer_html()
        st.markdown(
            "To save one chart, point at it and use the buttons in its corner: PNG or SVG as it "
            "is, a figure for a paper at a size that you choose, or its numbers as CSV."
        )
    with tabs[3]:
        _offer_presenting()


def _show_code(page: Page, view: View, export: Export) -> None:
    figures = {k: x for panel in session().shown.values() for k, x in panel.figures.items()}
    titles = {
        name: re.sub("<[^>]*>", "", figure.title)
        for name, figure in figures.items()
        if "/" not in name
    }
    lines = list(export.code)
    if titles and export.variables:
        name = draw_choice("select", "The chart to draw", titles, next(iter(titles)))
        lines += write_chart_code(page, view, name, export)
    program = code.program(lines)
    st.code(program, "python", wrap_lines=True, height=360)
    _download("Download the .py file", lambda: program, "py", "text/x-python")


def _offer_html() -> None:
    mine = session()
    if mine.page.host:
        if st.button("Save the whole lesson as one offline file"):
            mine.change({BUILD: mine.view[BUILD] or Build()})
            st.rerun()
        st.markdown("The sidebar shows its progress, and then has the download.")
        return
    save = partial(save_view, mine.page, mine.view)
    _download("Download this view as HTML", save, "html", "text/html")
    st.markdown("The file takes a few seconds to make. It opens offline, and every slider works.")


def _offer_presenting() -> None:
    mine = session()
    settings = [setting for setting in list_linked(mine.page) if setting.label]
    titles = {
        x.name: f"{x.parameter.symbol} {x.label}" if x.parameter and x.tone else x.label
        for x in settings
    }
    usual = [x.name for x in settings if x.tone or x.presented]
    chosen = draw_choice("pills", "Controls to leave in", titles, usual)
    changes: Changes = {PRESENT: True, CONTROLS: tuple(chosen)}
    query = to_query(mine.view.update(changes), mine.page)
    st.caption(
        "Large type, thick lines and only these controls. The browser's Back button returns."
    )
    with st.container(horizontal=True):
        if st.button("Present", type="primary"):
            mine.change(changes)
            st.rerun()
        copy_button("copy-presented", "Copy its link", query)
        copy_button("copy-frame", "Copy HTML to embed it", query | {"embed": "true"}, frame=True)
