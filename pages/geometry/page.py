"""Geometry's layout."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fdiv_core.common import exact_text
from pages.charts.panel import Caption, Controls, Kind, ResultTable, Row, Slider, Term, Terms
from pages.charts.scales import digits_apart, holding, number
from pages.charts.theme import divergence_line
from pages.exports import code
from pages.geometry import figures
from pages.geometry.scene import build_scene, compute_bound, place_point
from pages.geometry.settings import LOSSES, PI, POINT, PROBE, Triple, loss_boxes
from pages.shell import controls
from pages.shell.blocks import Block, Group, Heading, Opening
from pages.shell.boards import Board, Chart
from pages.shell.page import Export, Page
from pages.shell.point import point_controls
from pages.shell.settings import Changes
from pages.shell.several import COMPARED, choose_several
from pages.shell.view import BUDGET, DIVERGENCE, MATCH, PRESENT, View

_NO_LINE = (
    "So there is no line for its bound. To get it back, switch off “Match by curvature”, or draw "
    "the bound of another divergence."
)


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
    yield Opening(
        "Which distributions does each divergence allow?",
        "If a loss can take only three values, every distribution is a point of a triangle, and "
        "those that count as close to your model form a ball around it.",
    )
    yield TRIANGLE
    yield Heading(
        "Why do the balls differ?",
        "A steep charge f makes large ratios costly, so its ball stays away from a rare loss.",
    )
    yield CHARGES


def _budget_slider(view: View, stream: bool = False) -> Slider:
    return BUDGET.slider(view[BUDGET], holding((0.01, 10), view[BUDGET]), stream=stream)


def _listed(values: Triple) -> str:
    return f"({', '.join(map(number, values))})"


def _write_caption(view: View, has_probe: bool = True) -> Caption:
    scene = build_scene(view)
    is_matched = view[MATCH] == "curvature"
    html = (
        "The model <i>π</i> gives the losses <i>h</i> = <b>{losses}</b> the probabilities "
        "<b>{pi}</b>, so its mean is <b>{mean}</b>. A ball holds the distributions whose "
        "divergence, a measure of their difference from <i>π</i>, is at most the budget <i>ρ</i> = "
        "<b>{budget}</b>."
    )
    if is_matched:
        html += " Budgets are rescaled, so that small balls match."
    if has_probe:
        html += " A possible truth <i>ν</i> has the mean <b>{yours}</b>."
    names = ", ".join(ball.case.div.label for ball in scene.balls)
    names += ", matched by curvature" if is_matched else ""
    words = {"losses": _listed(view[LOSSES]), "pi": _listed(view[PI]), "divergences": names}
    for word, law in (("mean", scene.pi), ("yours", scene.probe)):
        words[word] = number(float(law @ scene.losses))
    return Caption(html, "{divergences}; losses {losses}; π = {pi}; budget ρ = {budget}", words)


def _read_out(view: View) -> Terms | None:
    scene = build_scene(view)
    if not scene.chosen:
        return None
    parts: list[Term | str] = [Term("worst", "worst-case mean"), "≤", Term("bound", "bound")]
    bound = compute_bound(view)
    note = (
        "Along the thick line the mean is {bound}. That is a bound, since the shaded ball of "
        f"{view.div.label} never crosses the line. The dials λ and c move it. If it has left the "
        "triangle, go to the optimum."
    )
    return Terms(parts, {"worst": scene.chosen.case.best.value, "bound": bound}, note)


def _tabulate(view: View) -> ResultTable:
    scene = build_scene(view)
    digits = digits_apart(ball.case.best.value for ball in scene.balls)
    rows = []
    for uid, spec, _, case, *_ in scene.balls:
        spent = case.div.between(scene.probe, scene.pi)
        numbers = [number(case.best.value, digits), number(case.budget), number(spent)]
        cells = [case.div.label, *numbers, "inside" if spent <= case.budget else "outside"]
        keys = ["", *(f"{uid}-{key}" for key in ("worst", "budget", "spent", "side"))]
        rows.append(Row(cells, divergence_line(spec), keys=keys))
    columns: dict[str, Kind] = {"Divergence": "name", "Largest mean": "value", "Budget": "number"}
    columns |= {"ν's divergence": "number", "ν is": "text"}
    notes = [row.reason for row in scene.refused]
    notes += [] if scene.chosen else [_NO_LINE]
    notes.append(
        "The worst case is the point of a ball that has the largest mean. All points on a dashed "
        "line have the same mean as its star."
    )
    return ResultTable("Each ball, and where your ν stands", columns, rows, notes)


def _list_controls(view: View) -> Controls:
    chosen, point = build_scene(view).chosen, place_point(view)
    controls = point_controls(chosen.case, point, None) if chosen and point else Controls([])
    sliders = [_budget_slider(view), *controls.sliders[:2]]
    return replace(controls, sliders=sliders, handles=[PI.name, PROBE.name])


def _resolve(view: View) -> View:
    return POINT.keep(view, point) if (point := place_point(view)) else view


def _export(view: View) -> Export:
    scene = build_scene(view)
    h, pi, probe = (code.literal(list(view[setting])) for setting in (LOSSES, PI, PROBE))
    budgets = {ball.spec: code.scale_budget(ball.matched.scale) for ball in scene.balls}
    lines = [
        f"h, pi, nu = {h}, {pi}, {probe}",
        f"budget = {code.literal(view[BUDGET])}",
        "loss = fd.empirical(h, weights=pi)",
        "print('the probabilities', pi, nu)",
        "print('mean under pi, and under your nu', loss.mean, fd.empirical(h, weights=nu).mean)",
        "for div, own_budget in [",
        *(f"    ({code.divergence(spec)}, {budget})," for spec, budget in budgets.items()),
        "]:",
        "    best = fd.optimize(div, loss, own_budget)",
        "    print(div.label, 'worst mean', best.value, own_budget, div.between(nu, pi))",
        "    print(div.label, 'worst distribution', best.nu.density(h) * pi)",
    ]
    variables: Changes = {LOSSES: "h", PI: "pi", PROBE: "nu", BUDGET: "budget"}
    if (chosen := scene.chosen) and (point := place_point(view)):
        case = f"{code.divergence(chosen.spec)}, loss, {budgets[chosen.spec]}"
        lines.append(f"lam, c = {', '.join(map(code.literal, point))}")
        lines.append(f"print('the bound', fd.bound({case}, lam, c))")
        variables |= {POINT.lam: "lam", POINT.c: "c"}
    each = ", times each divergence's f″(1)" if view[MATCH] == "curvature" else ""
    summary = [
        f"The losses are {_listed(view[LOSSES])}, and π is {_listed(view[PI])}.",
        f"The budget is ρ = {exact_text(view[BUDGET])}{each}.",
    ]
    return Export(summary, lines, variables=variables)


_OF_F = (COMPARED, MATCH, DIVERGENCE)
_OF_BALLS = (*_OF_F, BUDGET, LOSSES, PI, PROBE)
TRIANGLE = Board(
    "triangle",
    [
        Chart("triangle", figures.draw_triangle, (*_OF_BALLS, POINT.lam, POINT.c), figures.preview),
        Chart("bars", figures.draw_bars, (LOSSES, PI, PROBE), figures.preview),
    ],
    _list_controls,
    tables=[Chart("balls", _tabulate, _OF_BALLS, figures.preview)],
    caption=_write_caption,
    readout=_read_out,
    fallback=lambda view: Controls([_budget_slider(view, stream=True)]),
    size=lambda view: 0,
)
CHARGES = Board(
    "charges",
    [Chart("f", figures.draw_f, _OF_F), Chart("conjugate", figures.draw_conjugate, _OF_F)],
    size=lambda view: 0,
)
BALLS = Board(
    "balls",
    [Chart("balls", figures.draw_balls, _OF_BALLS, figures.preview)],
    lambda view: Controls([_budget_slider(view)], handles=[PI.name]),
    caption=partial(_write_caption, has_probe=False),
)
PAGE = Page(
    "geometry",
    "Geometry",
    (*_OF_BALLS, *POINT.offered),
    [TRIANGLE, BALLS, CHARGES],
    _show,
    export=_export,
    defaults=lambda view: {MATCH: "curvature", BUDGET: 0.25},
    resolve=_resolve,
)
