"""Explore's layout."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import fdiv_core as fd
from fdiv_core.losses import cached
from fdiv_core.risk import drivers
from pages.charts.case import optimum
from pages.charts.ranking import point_texts
from pages.charts.scales import DIGITS, digits_apart, extra_digits, number
from pages.explore import program
from pages.explore.board import BOUND, FOR_LESSONS, build_scene
from pages.explore.pin import PINNED, offer_pin
from pages.explore.scene import Scene
from pages.explore.settings import EXERCISE, FORM
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Link, Opening, Section, Text, formula, plain
from pages.shell.loss_controls import choose_loss, offer_fit_as_remedy
from pages.shell.page import Export, Page
from pages.shell.point import resolve_point
from pages.shell.summary import export_case, loss_in_words
from pages.shell.view import (
    BUDGET,
    CASE,
    COMPARED_AT,
    FOLLOW,
    HAS_TOURED,
    LAM,
    LOSS,
    PRESENT,
    C,
    View,
)


def _show(view: View) -> Iterator[Block]:
    tour = None if view[HAS_TOURED] else Link("tour", "New here? Take the tour →")
    form = controls.control(view, FORM, streamlit={"disabled": not view.div.refinable})
    choices = [
        controls.divergence(view),
        choose_loss(view, sliders=False),
        form,
        controls.control(view, EXERCISE),
    ]
    yield Group("sidebar", [tour, choices])
    yield Opening(
        "How large can the mean loss be if your model is a little wrong?",
        "A bound is a number that the true mean cannot exceed, and the answer is the lowest bound, "
        "which is called the optimum.",
    )
    yield BOUND
    if not view[EXERCISE]:
        yield Section("details", _show_details, size=view.size)


def _resolve(view: View) -> View:
    return resolve_point(view.update({FOLLOW: False}) if view[EXERCISE] else view)


def _show_details(view: View) -> Iterator[Block]:
    with suppress(fd.InputError, fd.ConvergenceError):  # the board has said why
        scene = build_scene(view)
        if not scene or scene.plane:  # a pin that cannot be drawn would spoil the next case too
            yield Group("sidebar", offer_pin(view))
        if view[PRESENT]:
            return
        yield _describe_best_case(view)
        if not scene:
            return
        case = scene.case
        if driven := view.size and drivers(case.div, case.loss, case.budget, case.best.value):
            yield Group("sidebar", plain(driven, "warning"))
        if case.best.value == case.loss.h_max or driven:
            yield Group("sidebar", offer_fit_as_remedy(view, "explore-fit"))
        title = "The optimum, f and its conjugate, and the closed forms"
        yield Group("fold", _list_details(scene), title)


def _describe_best_case(view: View) -> Block:
    with suppress(fd.InputError, fd.ConvergenceError):
        least = -optimum(view.div, _negate(view.loss), view[BUDGET]).value
        text = number(least, DIGITS + extra_digits(view.loss))
        return Text(f"In the best case, the least mean that this budget allows is **{text}**.")
    return None


@cached
def _negate(loss: fd.Loss) -> fd.Loss:
    return loss.negated()


def _list_details(scene: Scene) -> Block:
    case, best = scene.case, scene.case.best
    closed_values = [
        case.smoothed(row.value(case.loss, case.budget, *scene.point)) for row in scene.rows
    ]
    least = DIGITS + extra_digits(case.loss)
    digits = max(digits_apart([best.value, *closed_values]), least)
    lam, c = point_texts(case.div, case.loss, best, least)
    answer = (
        rf"**The optimum is {number(best.value, digits)}**, at λ\* = {lam} and c\* = {c}. "
        rf"That differs from the mean of the worst case ν\* by {number(best.gap, 2)}."
    )
    about = [
        Text(answer),
        plain(best.reason),
        formula(f"f(t) = {case.div.f_latex}"),
        formula(f"f^*(s) = {case.div.conjugate_latex}"),
    ]
    closed = []
    for row, value in zip(scene.rows, closed_values, strict=True):
        closed.append(Text(f"**Closed form: {number(value, digits)}** ({row.name})"))
        closed.append(formula(rf"\mathbb{{E}}_\nu h \le {row.latex}"))
    credit = (
        "The paper is Picard-Weibel and Guedj, *On change of measure inequalities for "
        "f-divergences* (arXiv 2202.05568, version 1, 2022)."
    )
    none = Text("The paper gives no closed form for this case.")
    return [Columns([about, closed or none]), Text(credit, "caption")]


def _export(view: View) -> Export:
    if not view[EXERCISE]:
        export = export_case(view, view[FORM], program.lines(view))
        pinned = {PINNED[LOSS]: "pinned"} if view[PINNED[LOSS]] else {}
        return replace(export, variables={**export.variables, **pinned})
    task = f"Find the best λ and c for {view.div.label}."
    return Export([*loss_in_words(view), task], ["# Reveal the optimum first."])


_SETTINGS = (*CASE, COMPARED_AT, LAM, C, FORM, FOLLOW, EXERCISE, *PINNED.values())
PAGE = Page(
    "explore", "Explore", _SETTINGS, [BOUND, FOR_LESSONS], _show, export=_export, resolve=_resolve
)
