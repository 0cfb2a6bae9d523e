"""The parts that every page is made of: a heading, and a board that survives a hard case."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

import fdiv_core as fd
from fdiv_core.common.errors import Undecided
from pages.analysis.remedies import usual_clip
from pages.figures.style import number
from pages.ui.charts import Content, board
from pages.ui.frame import as_markdown
from pages.ui.settings import View
from pages.ui.state import session
from pages.ui.turns import computing

_QUICK_UP_TO = 300_000
_ALWAYS = ("step", "experiments")  # buttons that a presentation keeps, unless it lists its controls


def heading(title: str, text: str = "") -> None:
    st.subheader(title, anchor=False)
    session().shown.append(title)
    if text:
        st.markdown(text)


def offer(label: str, key: str | None = None, primary: bool = False, **changes: Any) -> None:
    """A button that changes the view."""
    if not session().view.offers(setting := next(iter(changes)), setting in _ALWAYS):
        return
    kind: Any = "primary" if primary else "secondary"
    st.button(label, key, type=kind, on_click=partial(session().change, **changes))


def link_to(path: str, label: str, query: dict[str, str] | None = None) -> None:
    if not session().view.present:
        (target,) = (target for page, target in session().pages.items() if page.path == path)
        st.page_link(target, label=label, query_params=query)


def offer_clip(key: str | None = None) -> None:
    level = usual_clip(session().view.unclipped)
    offer(f"Clip the loss at {number(level)}", key, primary=True, clip=level)


def show_notices() -> None:
    # Always there, so that a message does not move a board and make it start afresh.
    with st.container(key="notices"):
        for notice in session().notices:
            st.warning(as_markdown(notice))


def section(
    key: str,
    build: Callable[[], Content],
    fallback: Content | None = None,
    size: int | None = None,
    deferred: bool = False,
) -> None:
    """Draw what `build` returns, below whatever it writes. If it fails, say why.

    `size` is that of the sample that it works on, if that is not the view's loss. A `deferred`
    section is too slow to follow a drag, and waits for its end.
    """
    kept = f"{key}-content"
    if deferred and session().dragging and kept in st.session_state:
        build = partial(dict, st.session_state[kept])
    size = session().view.size if size is None else size
    waiting = st.spinner("Working through the data…") if size > _QUICK_UP_TO else nullcontext()
    content = fallback or {}
    with st.container(key=f"notices-{key}"):
        try:
            try:
                with waiting, computing(size):
                    content = build()
            except Undecided as error:
                st.info(as_markdown(str(error)))
                if not session().view.law.bounded:
                    offer_clip(f"{key}-clip")
        except fd.ConvergenceError as error:
            st.error(f"This case is too extreme to draw. {as_markdown(str(error))}")
            offer(
                "Start again",
                f"{key}-restart",
                **vars(View(clip=session().page.clip, data=session().view.data)),
            )
    if deferred:
        st.session_state[kept] = content
    board(content, key)
