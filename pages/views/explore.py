"""Explore: one divergence, one loss, and the bound over (λ, c)."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

import fdiv_core as fd
from pages.analysis.measures import measures
from pages.analysis.scene import Case, Point, Scene
from pages.figures import explore as pictures
from pages.figures.measures import side_by_side
from pages.figures.style import Figure, divergence_line, number
from pages.ui import controls, infinite, panels
from pages.ui.charts import board
from pages.ui.frame import as_markdown, show_notices
from pages.ui.links import View
from pages.ui.state import session
from pages.ui.turns import computing


def show() -> None:
    view = session().read_link()
    with st.sidebar:
        controls.divergence_controls(view)
        controls.loss_controls(view)
        controls.form_control(view)
    # Always there, so that a message does not move the board and make it start afresh.
    messages = st.container(key="notices")
    with messages:
        show_notices(session().notices)

    case = Case(view.div, view.law, view.budget)
    content: dict[str, Any] = {"figures": {}, "controls": panels.budget_only(view.div, view.budget)}
    details = None
    try:
        with messages, computing():
            if case.has_finite_points:
                scene = Scene(case, view.form, *_point(view, case))
                view = replace(view, lam=scene.lam, c=scene.c)
                content = {"figures": figures(view, scene), **panels.of_scene(scene, view.follow)}
                details = partial(_show_details, scene, scene.row_values)
            else:
                infinite.explain(case)
                endless = -math.inf if case.best.value == -math.inf else math.inf
                content["readout"] = {"form": view.form, "value": endless}
                content["figures"] = infinite.figures(view, case)
    except fd.ConvergenceError as error:
        messages.error(f"This case is too extreme to draw. {as_markdown(str(error))}")
        messages.button("Start again", on_click=partial(session().change, **vars(View())))
    board(**content)
    session().publish(view)
    if details:
        details()


def _point(view: View, case: Case) -> Point:
    placement = session().placement
    if view.follow or placement == "optimum":
        return case.best_point()
    if view.lam is None or view.c is None:
        lam, c = case.first_point()
        return view.lam or lam, c if view.c is None else view.c
    if placement == "review" and not case.suits(view.lam, view.c):
        return case.first_point()
    return view.lam, view.c


def figures(view: View, scene: Scene) -> dict[str, Figure]:
    line = divergence_line(view.divergence.entry.name)
    return {
        "plane": pictures.plane(scene),
        "slices": pictures.slices(scene),
        "budget": pictures.against_budget(scene, line),
        "measures": side_by_side(measures(scene.case.loss, scene.case.best), line),
    }


def _show_details(scene: Scene, row_values: list[float]) -> None:
    case, best = scene.case, scene.case.best
    left, right = st.columns(2, border=True)
    with left:
        st.markdown(f"**The optimum is {number(best.value, 10)}**, status *{best.status}*")
        st.markdown(as_markdown(best.reason))
        st.markdown(
            rf"λ\* = {number(best.lam)} · c\* = {number(best.c)} · "
            f"primal–dual gap {number(best.gap, 2)}"
        )
        st.latex(rf"f(t) = {case.div.f_latex}")
        st.latex(rf"f^*(s) = {case.div.conjugate_latex}")
        if scene.form == "refined":
            st.latex(r"m = \mathbb{E}_\pi f^{*\prime}(\lambda (h - c))")
    with right:
        for row, value in zip(scene.rows, row_values, strict=True):
            st.markdown(f"**Closed form: {number(value)}** ({row.name})")
            st.latex(rf"\mathbb{{E}}_\nu h \le {row.latex}")
        if not scene.rows:
            st.markdown("The paper gives no closed form for this case.")
    st.caption(
        "After Picard-Weibel and Guedj, *On change of measure inequalities for f-divergences* "
        "(arXiv 2202.05568, version 1, 2022)."
    )
