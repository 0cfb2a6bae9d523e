"""One run of the app: find the page that the address names, and draw what it returns."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.reading import Reading
from pages.shell.blocks import Text
from pages.shell.datasets import Dataset
from pages.shell.page import Page
from pages.shell.runtime import component, frame
from pages.shell.runtime.compute_lock import computing
from pages.shell.runtime.drawing import draw
from pages.shell.runtime.menu import menu
from pages.shell.runtime.session import Session, session
from pages.shell.view import PENDING, PRESENT, use_data

_FILE_IS_GONE = (
    "The server has restarted, or was out of reach for too long, and your uploaded data are gone. "
    "Load them again. Until then, the numbers here are not for your data."
)


def _read_pending_file() -> None:
    """Only a reading that succeeds replaces the earlier data."""
    mine = session()
    if (source := mine.view[PENDING]) is None or source.outcome:
        return
    slot = st.empty()

    def report(share: float) -> None:
        if len(source.content) > 1_000_000:
            slot.progress(min(share, 1.0), "Reading the file…")

    report(0)
    if isinstance(outcome := source.read(report), Reading):
        mine.change(use_data(mine.view, Dataset(source, outcome)) | {PENDING: None})
    slot.empty()


def _run() -> None:
    mine = session()
    if not mine.view[PRESENT]:
        st.sidebar.title("fdiv explorer", anchor=False)
    with st.container(key="notices"):
        _read_pending_file()
        draw([Text(_FILE_IS_GONE, "warning") if mine.lost_file else None, mine.notices])
    # If this fails, the board that fails in the same way says why.
    with suppress(fd.InputError, fd.ConvergenceError), computing(mine.view.size):
        mine.view = mine.page.resolve(mine.view)
    with np.errstate(all="ignore"):
        for block in mine.page.show(mine.view):
            draw(block)
    mine.finish()
    if not mine.view[PRESENT]:
        menu()


def navigate(pages: Sequence[Page]) -> None:
    """Run the app. The first of `pages` is the home page."""
    frame.set_up_page()
    targets = {
        page.path: st.Page(_run, title=page.title, url_path=page.path, default=page is pages[0])
        for page in pages
    }
    current = st.navigation(list(targets.values()), position="top")
    st.session_state["targets"] = targets
    mine = st.session_state.setdefault("session", Session(pages, pages[0]))
    # Drawn outside the page, the channel stays open when the user moves to another.
    with (hidden := st.container(key="channel-ends")):
        messages = component.open_channel()
    mine.enter(next(page for page in pages if targets[page.path] is current), messages)
    if mine.view[PRESENT]:
        frame.enlarge()
    current.run()
    with hidden:
        component.close_channel()
