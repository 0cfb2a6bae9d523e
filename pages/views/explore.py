"""Explore: one divergence, one loss, and the bound over (λ, c)."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.analysis.measures import grid_for
from pages.analysis.samples import drivers
from pages.analysis.scene import Case, Scene
from pages.figures import explore as pictures
from pages.figures.measures import side_by_side
from pages.figures.style import Figure, divergence_line, number
from pages.ui import cases, choosers, infinite, panels, widgets
from pages.ui.charts import Content
from pages.ui.exercise import hiding_the_optimum
from pages.ui.frame import as_markdown
from pages.ui.placing import place
from pages.ui.sections import link_to, section, show_notices
from pages.ui.settings import Page, View
from pages.ui.state import session
from pages.ui.takeaways import Takeaway

PAGE = Page(
    "explore",
    "Explore",
    ("divergence", "loss", "clip", "budget", "lam", "c", "form", "follow", "exercise"),
)


def show(view: View) -> Takeaway:
    if view.exercise:
        session().view = view = replace(view, follow=False)
    with st.sidebar:
        if not session().has_toured:
            link_to("tour", "New to f-divergences? Take the tour →")
        choosers.divergence(view)
        choosers.loss(view)
        choosers.form(view)
        tip = "Hides the optimum, so that a student can hunt for it. The link keeps this."
        widgets.switch("exercise", "Exercise: hide the optimum", tip)
    show_notices()
    case = Case(view.div, view.law, view.budget)
    details: list[Callable[[], None]] = []

    def build() -> Content:
        if not case.has_finite_points:
            infinite.explain(case)
            endless = -math.inf if case.best.value == -math.inf else math.inf
            return {
                "figures": infinite.figures(view, case),
                "controls": panels.budget_only(view.div, view.budget),
                "readout": {"form": view.form, "value": endless},
            }
        scene = Scene(case, view.form, *place(case))
        content = {"figures": figures(view, scene), **panels.of_scene(scene, view.follow)}
        if view.exercise:
            return hiding_the_optimum(content)
        if view.size and (driven := drivers(case.div, case.loss, case.budget, case.best.value)):
            st.sidebar.warning(str(driven))
        details.append(partial(_show_details, scene, scene.row_values))
        return content

    section("board", build, {"controls": panels.budget_only(view.div, view.budget)})
    if details and not view.present:
        details[0]()
    if view.exercise:
        words = [*cases.loss_in_words(view), f"Find the best λ and c for {view.div.label}."]
        return Takeaway(words, ["# Reveal the optimum first."])
    return cases.of_case(session().view, with_point=bool(details))


def figures(view: View, scene: Scene) -> dict[str, Figure]:
    line, best = divergence_line(view.divergence), scene.case.best
    grid = grid_for(scene.case.loss, best.value)
    return {
        "plane": pictures.plane(scene),
        "slices": pictures.slices(scene),
        "budget": pictures.against_budget(scene, line),
        "measures": side_by_side(grid, grid.worst_case(best), line),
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
