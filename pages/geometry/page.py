"""Geometry's layout."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from fdiv_core.common import exact_text
from pages.charts.case import USUAL_FOUR
from pages.charts.panel import Caption, Controls, Kind, Panel, ResultTable, Row, Slider, Term, Terms
from pages.charts.scales import digits_apart, holding, number
from pages.charts.theme import divergence_line
from pages.exports import code
from pages.geometry import figures
from pages.geometry.scene import Scene, scene_of
from pages.geometry.settings import LOSSES, PI, POINT, PROBE, Triple, loss_boxes
from pages.shell import controls
from pages.shell.blocks import Block, Export, Group, Page, Section
from pages.shell.point import point_controls
from pages.shell.settings import Changes, Setting
from pages.shell.several import COMPARED, choose_several
from pages.shell.view import BUDGET, DIVERGENCE, MATCH, PRESENT, View

_SUM = "<i>c</i> + (E<sub><i>π</i></sub> <i>f</i>*(<i>λ</i>(<i>h</i> − <i>c</i>)) + {}) / <i>λ</i>"


def _show(view: View) -> Iterator[Block]:
    laws = [controls.control(view, setting) for setting in (PI, PROBE)]
    choices = [
        choose_several(view, also_the_chosen=True),
        controls.matching(view),
        loss_boxes(view),
        controls.divergence(view, "Draw the bound of", with_need=False),
        None if view[PRESENT] else Group("fold", laws, "Type π and ν"),
    ]
    yield Group("sidebar", choices)
    stream = _budget_slider(view, stream=True)
    yield Section("triangle", _triangle, fallback=Panel(Controls([stream])), size=0)


def _budget_slider(view: View, stream: bool = False) -> Slider:
    return BUDGET.slider(view[BUDGET], holding((0.01, 10), view[BUDGET]), stream=stream)


def _listed(values: Triple) -> str:
    return f"({', '.join(map(number, values))})"


def _caption(view: View, scene: Scene) -> Caption:
    budget = ", times <i>f</i>″(1)" if view[MATCH] == "curvature" else ""
    html = (
        "Three outcomes have the losses <i>h</i> = <b>{losses}</b>, so each law is a point of the "
        "triangle. A ball holds the laws <i>ν</i> whose divergence from <i>π</i> = <b>{pi}</b> is "
        f"at most the budget <i>ρ</i> = <b>{{budget}}</b>{budget}. "
        "The laws on each straight line have one mean loss."
    )
    names = ", ".join(ball.case.div.label for ball in scene.balls)
    names += ", matched by curvature" if budget else ""
    words = {"losses": _listed(view[LOSSES]), "pi": _listed(view[PI]), "divergences": names}
    return Caption(html, "{divergences}; losses {losses}; π = {pi}; budget ρ = {budget}", words)


def _inequality(view: View, scene: Scene, bound: float) -> Terms | None:
    if not scene.chosen:
        return None
    budget = "<i>ρ</i> <i>f</i>″(1)" if view[MATCH] == "curvature" else "<i>ρ</i>"
    parts: list[Term | str] = [
        Term("worst", "E<sub><i>ν</i>*</sub> <i>h</i>"),
        "≤",
        Term("bound", _SUM.format(budget)),
    ]
    note = (
        f"The thick line is the bound of {view.div.label}. No scale λ and shift c take it into the "
        f"shaded ball. Above {number(scene.losses.max())}, it is off the triangle."
    )
    return Terms(parts, {"worst": scene.chosen.case.best.value, "bound": bound}, note)


def _table(scene: Scene) -> ResultTable:
    digits = digits_apart(ball.case.best.value for ball in scene.balls)
    rows = []
    for uid, spec, _, case, *_ in scene.balls:
        spent = case.div.between(scene.probe, scene.pi)
        numbers = [number(case.best.value, digits), number(case.budget), number(spent)]
        cells = [case.div.label, *numbers, "inside" if spent <= case.budget else "outside"]
        keys = ["", *(f"{uid}-{key}" for key in ("worst", "budget", "spent", "side"))]
        rows.append(Row(cells, divergence_line(spec), keys=keys))
    columns: dict[str, Kind] = {"Divergence": "name", "Mean of ν*": "value", "Budget": "number"}
    columns |= {"D(your ν, π)": "number", "Your ν is": "text"}
    notes = [row.reason for row in scene.refused]
    return ResultTable("Each ball, and where your ν stands", columns, rows, notes)


def _triangle(view: View) -> Iterator[Block]:
    scene, bound = scene_of(view), math.inf
    sliders = Controls([_budget_slider(view)])
    if scene.chosen:
        if view[POINT.lam] is view[POINT.c] is None:  # start well clear of the other balls
            view = view.updated(POINT.kept(scene.chosen.case.first_point(4)).values)
        point = POINT.placed(view, scene.chosen.case)
        yield POINT.kept(point)
        bound, own = scene.chosen.case.bound(point), point_controls(scene.chosen.case, point, None)
        sliders = replace(own, sliders=[*sliders.sliders, *own.sliders[:2]])
    yield Panel(
        replace(sliders, handles=[PI.name, PROBE.name]),
        {"triangle": figures.triangle(scene, bound)}
        | (figures.shapes(scene, view[MATCH] == "curvature") if scene.balls else {}),
        {"balls": _table(scene)},
        terms=_inequality(view, scene, bound),
        live=figures.preview(scene),
        caption=_caption(view, scene),
    )


def _balls_alone(view: View) -> Panel:
    """For a lesson that has not yet come to a bound, or to a law ν of the user's."""
    scene = scene_of(view)
    whole, later = figures.triangle(scene, math.inf), ("bound", "probe", "probe-level")
    traces = [trace for trace in whole.traces if trace.uid not in later]
    figure = replace(whole, title=whole.title.replace(" or ν", ""), traces=traces)
    controls, caption = Controls([_budget_slider(view)], handles=[PI.name]), _caption(view, scene)
    return Panel(controls, {"balls": figure}, live=figures.preview(scene), caption=caption)


def _export(view: View) -> Export:
    scene = scene_of(view)
    h, pi, probe = (code.literal(list(view[setting])) for setting in (LOSSES, PI, PROBE))
    lines = [
        f"h, pi, nu = {h}, {pi}, {probe}",
        "loss = fd.empirical(h, weights=pi)",
        "print(*(fd.empirical(h, weights=law).mean for law in (pi, nu)))",
        "for div, budget in [",
        *(f"    ({code.divergence(x.spec)}, {code.literal(x.case.budget)})," for x in scene.balls),
        "]:",
        "    best = fd.optimize(div, loss, budget)",
        "    print(div, budget, best.value, best.nu.density(h) * pi, div.between(nu, pi))",
    ]
    if chosen := scene.chosen:
        numbers = chosen.case.budget, *POINT.placed(view, chosen.case)
        given = ", ".join(map(code.literal, numbers))
        lines.append(f"print(fd.bound({code.divergence(chosen.spec)}, loss, {given}))")
    each = ", times each divergence's f″(1)" if view[MATCH] == "curvature" else ""
    summary = [
        f"The losses are {_listed(view[LOSSES])}, and π is {_listed(view[PI])}.",
        f"The budget is ρ = {exact_text(view[BUDGET])}{each}.",
    ]
    return Export(summary, lines)


def _left_out(_: Mapping[str, str]) -> Changes:
    return {COMPARED: USUAL_FOUR, MATCH: "curvature", BUDGET: 0.25}


_SETTINGS: list[Setting[Any]] = [COMPARED, MATCH, BUDGET, LOSSES, PI, PROBE, DIVERGENCE]
_SETTINGS += POINT.offered
PAGE = Page(
    "geometry",
    "Geometry",
    _SETTINGS,
    _show,
    _export,
    left_out=_left_out,
    lesson_charts={"balls": _balls_alone},
)
