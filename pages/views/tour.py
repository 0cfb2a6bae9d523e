"""Tour: from expectations to a generalisation bound, one idea a step."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.ui import cases, gallery, widgets
from pages.ui.charts import Content
from pages.ui.links import to_query
from pages.ui.sections import heading, link_to, offer, section, show_notices
from pages.ui.settings import Page, View
from pages.ui.state import session
from pages.ui.steps import STEPS, Step
from pages.ui.takeaways import Takeaway

PAGE = Page("tour", "Tour", ("step", "dial", "lam", "c", "follow"), own=("lam", "c", "follow"))


def show(view: View) -> Takeaway:
    session().has_toured = True
    with st.sidebar:
        titles = {rank: f"{rank}\\. {step.title}" for rank, step in enumerate(STEPS, 1)}
        widgets.radio("step", "Steps", titles)
    show_notices()
    words, picture = st.columns([1, 2.1], gap="medium")
    with words:
        st.caption(f"Step {view.step} of {len(STEPS)}")
        heading(STEPS[view.step - 1].title)
        told = st.container()
        with st.container(horizontal=True):
            if view.step > 1:
                offer("Back", step=view.step - 1)
            # One button throughout, so that the keyboard's focus stays on it.
            last = view.step == len(STEPS)
            offer(
                "Start over" if last else "Next", "next", not last, step=view.step % len(STEPS) + 1
            )
    shown: list[View] = []
    with picture:
        section("tour", partial(_step, STEPS[view.step - 1], view.dial, told, shown))
    if not view.present:
        st.subheader("Gallery: ready-made lessons", anchor="gallery")
        gallery.show()
    return cases.of_case(shown[0] if shown else View())


def _step(step: Step, dial: float | None, words: Any, shown: list[View]) -> Content:
    told = step.tell(dial)
    shown.append(told.view)
    used = told.content["controls"]["state"].get("dial", dial)
    if dial is not None and used != dial:
        st.caption(f"This step's slider goes as far as {used:,g}. The full page goes further.")
        session().view = replace(session().view, dial=used)
    page = next(page for page in session().pages if page.path == told.page)
    with words:
        st.markdown(told.text)
        st.markdown(f"**Try it.** {step.task}")
        link_to(page.path, f"Open this in {page.title} →", to_query(told.view, page.settings))
    return told.content
