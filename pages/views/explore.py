"""Explore: one divergence, one loss, and the bound over (λ, c)."""

import math
from dataclasses import replace

import streamlit as st

import fdiv_core as fd
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.specs import Spec
from pages.analysis.measures import measures
from pages.analysis.remedies import remedies, usual_clip, usual_power
from pages.analysis.scene import Case, Scene
from pages.figures import explore as explore_figures
from pages.figures import measures as measure_figures
from pages.figures import remedies as remedy_figures
from pages.figures.style import divergence_line, number
from pages.ui import controls, panels
from pages.ui.charts import board
from pages.ui.frame import as_markdown, show_notices
from pages.ui.links import View
from pages.ui.state import session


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
    try:
        if math.isfinite(case.best.value):
            view = _placed(view, case)
            _show_finite(view, case)
        else:
            with messages:
                _explain_infinite(view, case)
            _show_infinite(view, case)
    except fd.ConvergenceError as error:
        with messages:
            st.error(f"This case is beyond floating-point numbers. {as_markdown(str(error))}")
            st.button("Start again", on_click=lambda: session().change(**vars(View())))
        board({}, _commit, controls=panels.budget_only(view.div, view.budget))
    session().publish(view)


def _placed(view: View, case: Case) -> View:
    placement = session().placement
    if view.follow or placement == "optimum":
        lam, c = case.best_point()
    elif view.lam is None or view.c is None:
        lam, c = case.first_point()
        lam, c = view.lam or lam, c if view.c is None else view.c
    elif placement == "review" and not case.suits(view.lam, view.c):
        lam, c = case.first_point()
    else:
        return view
    return replace(view, lam=lam, c=c)


def _commit(changes: dict[str, str]) -> None:
    jump, p = changes.pop("jump", None), changes.pop("p", None)
    if p is not None:
        changes["divergence"] = f"power:p={p}"
        changes["form"] = "plain"
    session().change_by_text(changes)
    if jump == "1":
        session().placement = "optimum"
    elif changes.keys() & {"divergence", "clip"}:
        session().placement = "review"


def _show_finite(view: View, case: Case) -> None:
    assert view.lam is not None and view.c is not None and case.best.nu is not None  # noqa: PT018
    scene = Scene(case, view.form, view.lam, view.c)
    line = divergence_line(view.divergence.entry.name)
    figures = {
        "plane": explore_figures.plane(scene),
        "slices": explore_figures.slices(scene),
        "budget": explore_figures.against_budget(scene, line),
        "measures": measure_figures.measures(
            measures(case.loss, case.best.nu, case.best.value), line
        ),
    }
    board(
        figures,
        _commit,
        controls=panels.controls(scene, view.follow),
        readout=panels.readout(scene),
        live=panels.live(scene),
    )
    _show_details(scene)


def _show_details(scene: Scene) -> None:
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
    with right:
        for row in scene.rows:
            value = row.value(case.loss, case.budget, scene.lam, scene.c)
            st.markdown(f"**Closed form: {number(value)}** ({row.name})")
            st.latex(rf"\mathbb{{E}}_\nu h \le {row.latex}")
        if not scene.rows:
            st.markdown("The paper gives no closed form for a loss that can be negative here.")
        if any("q" in row.latex.replace("sqrt", "") for row in scene.rows):
            st.caption("Here q = p/(p − 1).")
    st.caption(
        "After Picard-Weibel and Guedj, *On change of measure inequalities for f-divergences* "
        "(arXiv 2202.05568, version 1, 2022)."
    )


def _power_spec(p: float) -> Spec[fd.Divergence]:
    return Spec.of(DIVERGENCES["chi2"]) if p == 2 else Spec.of(DIVERGENCES["power"], p=p)


def _explain_infinite(view: View, case: Case) -> None:
    sign = "+" if case.best.value > 0 else "−"
    st.subheader(f"The bound is {sign}∞" + " for every λ and c" * (case.budget > 0), anchor=False)
    st.markdown(as_markdown(case.best.reason))
    with st.container(horizontal=True):
        if case.best.value < 0:
            st.button(
                "Use Pearson χ², with ρ = 0.1",
                type="primary",
                on_click=lambda: session().change(divergence=_power_spec(2), budget=0.1),
            )
            return
        level, p = usual_clip(case.loss), usual_power(case.loss)
        st.button(
            f"Clip the loss at {number(level)}",
            type="primary",
            on_click=lambda: session().change(clip=level),
        )
        if p is not None:
            label = "Use Pearson χ² (power p = 2)" if p == 2 else f"Use the power p = {number(p)}"
            st.button(label, on_click=lambda: session().change(divergence=_power_spec(p)))


def _show_infinite(view: View, case: Case) -> None:
    figures = {}
    if case.best.value > 0 and math.isfinite(case.loss.clip(usual_clip(case.loss)).centre):
        found = remedies(case.div, case.loss, case.budget)
        steeper = _power_spec(usual_power(case.loss) or 2).entry.name
        line = divergence_line(view.divergence.entry.name)
        if found.clipped[1].min() > -math.inf:
            figures["clip"] = remedy_figures.against_clip(
                case.div, case.loss, found, line, divergence_line(steeper)
            )
        if found.powers:
            figures["power"] = remedy_figures.against_power(
                case.loss, found.powers, divergence_line("power")
            )
    readout = {"form": view.form, "value": case.best.value}
    board(figures, _commit, controls=panels.budget_only(case.div, case.budget), readout=readout)
