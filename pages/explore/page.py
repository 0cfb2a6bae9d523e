"""Explore's layout."""

import math
from collections.abc import Iterator
from dataclasses import replace

from fdiv_core.risk import drivers
from pages.charts.panel import Action, Caption, Controls, Panel, Readout, Slider, Supplement
from pages.charts.ranking import point_texts
from pages.charts.scales import DIGITS, digits_apart, extra_digits, number
from pages.charts.theme import divergence_line
from pages.explore import figures, program
from pages.explore.headline import moment_markup
from pages.explore.infinite import along_the_clip, along_the_power, budget_frames, remedy_figures
from pages.explore.pin import PINNED, pin_buttons, pinned, with_pin
from pages.explore.scene import Scene
from pages.explore.settings import EXERCISE, FORM
from pages.explore.sweeps import sweeps_of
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
from pages.shell.summary import caption, case_export, loss_in_words
from pages.shell.view import (
    CASE,
    COMPARED_AT,
    DIVERGENCE,
    FOLLOW,
    HAS_TOURED,
    LAM,
    PRESENT,
    C,
    View,
)


def _show(view: View) -> Iterator[Block]:
    tour = None if view[HAS_TOURED] else Link("tour", "New to f-divergences? Take the tour →")
    form = controls.control(view, FORM, streamlit={"disabled": not view.div.refinable})
    choices = [
        controls.divergence(view),
        controls.loss(view, sliders=False),
        form,
        controls.control(view, EXERCISE),
    ]
    yield Group("sidebar", [tour, choices])
    if view[EXERCISE]:
        yield Remember({FOLLOW: False})
    sliders = [budget_slider(view.case, stream=True), *_loss_sliders(view, "review")]
    yield Section("bound", _bound, fallback=Panel(Controls(sliders)))


def _loss_sliders(view: View, placement: str) -> list[Slider]:
    return [replace(x.slider, also={"placement": placement}) for x in sweeps_of(view)]


def _ghost(view: View) -> Scene | None:
    """The pinned case, if it can be drawn. In an exercise it could give the answer away."""
    ghost = None if view[EXERCISE] else pinned(view)
    return ghost if ghost and ghost.case.has_finite_points else None


def _caption(view: View, then: str, has_charts: bool = True) -> Caption:
    return with_pin(caption(view, then), None if view[EXERCISE] else pinned(view), has_charts)


def _infinite(view: View) -> Iterator[Block]:
    case = view.case
    value = -math.inf if case.best.value == -math.inf else math.inf
    arrival = "review" if view[EXERCISE] else "optimum"
    charts = remedy_figures(view, figures.ghost_level(_ghost(view)))
    yield explain_infinity(view)
    yield Panel(
        Controls([budget_slider(case), *_loss_sliders(view, arrival)]),
        charts,
        readout=Readout(view[FORM], value, moment_markup(case.div, view[FORM])),
        caption=_caption(view, "The scale <i>λ</i> and the shift <i>c</i> are free:", bool(charts)),
        supplemented=True,
    )
    yield _SWEEPS
    yield Group("sidebar", None if view[EXERCISE] else pin_buttons(view))


def _bound(view: View) -> Iterator[Block]:
    case, hunting = view.case, view[EXERCISE]
    if not case.has_finite_points:
        yield from _infinite(view)
        return
    scene, ghost = Scene(case, view[FORM], POINT.placed(view, case), hunting), _ghost(view)
    yield (kept := POINT.kept(scene.point))
    if ghost:
        scene = replace(scene, ghost=ghost)
    charts = {"plane": figures.plane(scene), "slices": figures.slices(scene)}
    if not hunting:
        line = divergence_line(view[DIVERGENCE])
        charts["budget"] = figures.against_budget(scene, line)
        charts["measures"] = figures.worst_case(scene, line)
    reveal = Action("Reveal the optimum", {EXERCISE.name: "0"}) if hunting else None
    main = point_controls(case, scene.point, view[FOLLOW], action=reveal)
    yield Panel(
        replace(main, sliders=[*main.sliders, *_loss_sliders(view, "keep")]),
        charts,
        readout=scene.readout,
        live=scene.preview,
        caption=_caption(view, "Any scale <i>λ</i> and shift <i>c</i> bound its mean:"),
        supplemented=True,
    )
    yield _SWEEPS  # before the fold, whose formulas would delay the browser's first paint
    if hunting:
        return
    yield Group("sidebar", pin_buttons(view.updated(kept.values)))
    if view[PRESENT]:
        return
    if view.size and (driven := drivers(case.div, case.loss, case.budget, case.best.value)):
        yield Group("sidebar", plain(driven, "warning"))
    yield Group("fold", _details(scene), "The optimum, f and its conjugate, and the closed forms")


def _along_the_sliders(view: View) -> Iterator[Block]:
    """What previews the sliders of the loss, and the budget of an infinite case."""
    is_finite, line = view.case.has_finite_points, divergence_line(view[DIVERGENCE])
    charts, frames = {}, [] if is_finite else [budget_frames(view)]
    for sweep in sweeps_of(view):
        fixed = is_finite and not view[FOLLOW]
        yours = sweep.at_point(POINT.placed(view, view.case), view[FORM]) if fixed else None
        if fixed or not view[EXERCISE]:
            frames.append(sweep.frames(yours))
        ghost = figures.ghost_level(_ghost(view))
        if not view[EXERCISE] and (chart := sweep.figure(line, yours, ghost)):
            charts[sweep.name] = chart
    yield Supplement("bound", charts, frames)


_SWEEPS = Section("sweeps", _along_the_sliders, fallback=Supplement("bound"), optional=True)


def _details(scene: Scene) -> Block:
    case, best = scene.case, scene.case.best
    closed_values = [
        case.smoothed(row.value(case.loss, case.budget, *scene.point)) for row in scene.rows
    ]
    least = DIGITS + extra_digits(case.loss)
    digits = max(digits_apart([best.value, *closed_values]), least)
    lam, c = point_texts(case.div, case.loss, best, least)
    optimum = (
        rf"**The optimum is {number(best.value, digits)}**, at λ\* = {lam} and c\* = {c}. "
        rf"Its status is *{best.status}*. The bound there and the mean of ν\* differ by "
        f"{number(best.gap, 2)}."
    )
    about = [
        Text(optimum),
        plain(best.reason),
        formula(f"f(t) = {case.div.f_latex}"),
        formula(f"f^*(s) = {case.div.conjugate_latex}"),
    ]
    closed = []
    for row, value in zip(scene.rows, closed_values, strict=True):
        closed.append(Text(f"**Closed form: {number(value, digits)}** ({row.name})"))
        closed.append(formula(rf"\mathbb{{E}}_\nu h \le {row.latex}"))
    credit = (
        "After Picard-Weibel and Guedj, *On change of measure inequalities for f-divergences* "
        "(arXiv 2202.05568, version 1, 2022)."
    )
    none = Text("The paper gives no closed form for this case.")
    return [Columns([about, closed or none]), Text(credit, "caption")]


def _export(view: View) -> Export:
    if not view[EXERCISE]:
        export = case_export(view, view[FORM], program.lines(view))
        return replace(export, drawing={"point": program.plane(view)})
    task = f"Find the best λ and c for {view.div.label}."
    return Export([*loss_in_words(view), task], ["# Reveal the optimum first."])


_SETTINGS = (*CASE, COMPARED_AT, LAM, C, FORM, FOLLOW, EXERCISE, *PINNED.values())
PAGE = Page(
    "explore",
    "Explore",
    _SETTINGS,
    _show,
    _export,
    lesson_charts={"clips": along_the_clip, "powers": along_the_power},
    minor_controls=["loss", "clip"],
)
