"""Explore's settings and layout."""

import math
from collections.abc import Iterator

from fdiv_core.bounds import FORMS, check_form
from pages.charts.densities import grid_for
from pages.charts.measures import beside_worst_case
from pages.charts.panel import Action, Controls, Panel, Readout
from pages.charts.ranking import drivers, point_texts
from pages.charts.scales import extra_digits, number
from pages.charts.theme import divergence_line
from pages.explore import figures
from pages.explore.infinite import remedy_figures
from pages.explore.preview import preview
from pages.explore.scene import Scene
from pages.shell import controls
from pages.shell.blocks import (
    Block,
    Columns,
    Export,
    Group,
    Link,
    Page,
    Remember,
    Section,
    Text,
    formula,
    plain,
)
from pages.shell.point import POINT, budget_slider, point_controls
from pages.shell.remedies import explain_infinity
from pages.shell.settings import Setting, choice, switch
from pages.shell.summary import case_export, loss_in_words
from pages.shell.view import CASE, DIVERGENCE, FOLLOW, HAS_TOURED, LAM, PRESENT, C, View

FORM: Setting[str] = choice(
    "form",
    "plain",
    {form: form.capitalize() for form in FORMS},
    "Form",
    doc="The refined form is tighter, but holds only for KL and for powers 1 < p ≤ 2.",
    check=lambda view: check_form(view.div, view[FORM]),
)
EXERCISE = switch(
    "exercise",
    "Exercise: hide the optimum",
    "Hides the optimum, so that a student can hunt for it.",
    implies=lambda view, on: {LAM: None, C: None, FOLLOW: False} if on else {},
)


def _show(view: View) -> Iterator[Block]:
    tour = None if view[HAS_TOURED] else Link("tour", "New to f-divergences? Take the tour →")
    form = controls.control(view, FORM, streamlit={"disabled": not view.div.refinable})
    choices = [
        controls.divergence(view),
        controls.loss(view),
        form,
        controls.control(view, EXERCISE),
    ]
    yield Group("sidebar", [tour, choices])
    if view[EXERCISE]:
        yield Remember({FOLLOW: False})
    yield Section(
        "bound", _bound, fallback=Panel(Controls([budget_slider(view.case, stream=True)]))
    )


def _bound(view: View) -> Iterator[Block]:
    case, hunting = view.case, view[EXERCISE]
    if not case.has_finite_points:
        readout = Readout(view[FORM], -math.inf if case.best.value == -math.inf else math.inf)
        yield explain_infinity(view)
        yield Panel(
            Controls([budget_slider(case, stream=True)]), remedy_figures(view), readout=readout
        )
        return
    scene = Scene(case, view[FORM], POINT.placed(view, case), hunting, hunting)
    yield POINT.kept(scene.point)
    charts = {"plane": figures.plane(scene), "slices": figures.slices(scene)}
    if not hunting:
        line = divergence_line(view[DIVERGENCE])
        grid = grid_for(case.loss, case.best.value)
        charts["budget"] = figures.against_budget(scene, line)
        charts["measures"] = beside_worst_case(grid, grid.worst_case(case.best), line)
    reveal = Action("Reveal the optimum", {EXERCISE.name: "0"}) if hunting else None
    sliders = point_controls(case, scene.point, view[FOLLOW], action=reveal)
    yield Panel(sliders, charts, readout=scene.readout, live=preview(scene))
    if hunting or view[PRESENT]:
        return
    if view.size and (driven := drivers(case.div, case.loss, case.budget, case.best.value)):
        yield Group("sidebar", plain(driven, "warning"))
    yield _details(scene)


def _details(scene: Scene) -> Block:
    case, best = scene.case, scene.case.best
    lam, c = point_texts(case.div, case.loss, best, 7 + extra_digits(case.loss))
    about = [
        Text(f"**The optimum is {number(best.value, 10)}**, status *{best.status}*"),
        plain(best.reason),
        Text(rf"λ\* = {lam} · c\* = {c} · primal–dual gap {number(best.gap, 2)}"),
        formula(f"f(t) = {case.div.f_latex}"),
        formula(f"f^*(s) = {case.div.conjugate_latex}"),
    ]
    if scene.form == "refined":
        about.append(formula(r"m = \mathbb{E}_\pi f^{*\prime}(\lambda (h - c))"))
    closed = []
    for row in scene.rows:
        value = case.smoothed(row.value(case.loss, case.budget, *scene.point))
        closed.append(Text(f"**Closed form: {number(value)}** ({row.name})"))
        closed.append(formula(rf"\mathbb{{E}}_\nu h \le {row.latex}"))
    credit = (
        "After Picard-Weibel and Guedj, *On change of measure inequalities for f-divergences* "
        "(arXiv 2202.05568, version 1, 2022)."
    )
    none = Text("The paper gives no closed form for this case.")
    return [Columns([about, closed or none], border=True), Text(credit, "caption")]


def _export(view: View) -> Export:
    if not view[EXERCISE]:
        return case_export(view, view[FORM])
    task = f"Find the best λ and c for {view.div.label}."
    return Export([*loss_in_words(view), task], ["# Reveal the optimum first."])


PAGE = Page("explore", "Explore", (*CASE, LAM, C, FORM, FOLLOW, EXERCISE), _show, _export)
