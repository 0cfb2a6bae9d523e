"""Every bound on offer for one divergence, the tightest first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core import paper
from fdiv_core.bounds import forms_of
from fdiv_core.common import Spec
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from pages.charts.case import Case, built, optimum
from pages.charts.figure import Axis, Figure
from pages.charts.panel import Caption, Controls, Kind, Panel, ResultTable, Row
from pages.charts.parts import bar_rows, bound_axis, dot, guide
from pages.charts.scales import DIGITS, digits_apart, extra_digits, number
from pages.charts.theme import CLOSED, FORM_LINES, MUTED, OPTIMUM, PRICE, STAR, Line, Marker
from pages.compare.budgets import at_own_budget, budget_of, main_slider
from pages.compare.settings import BOOST, DETAIL, PRINTED, TAIL
from pages.exports import code
from pages.shell.blocks import Block, Text, plain
from pages.shell.point import POINT, point_controls
from pages.shell.remedies import explain_infinity
from pages.shell.summary import caption
from pages.shell.view import DIVERGENCE, FOLLOW, MATCH, View


class _Bound(NamedTuple):
    name: str
    value: float
    colour: str


@cached
def _at_their_best(div: fd.Divergence, loss: fd.Loss, budget: float) -> list[_Bound]:
    best = optimum(div, loss, budget)
    found = [_Bound("The optimum", best.value, OPTIMUM)]
    found += [_Bound(*one, CLOSED) for one in paper.closed_rungs(div, loss, budget, best)]
    if (earlier := paper.alquier_guedj(div, loss, budget)) is not None:
        found.append(_Bound("Alquier and Guedj: the power row at c = 0", earlier, MUTED))
    return found


@cached
def _misprinted(div: fd.Divergence, loss: fd.Loss, budget: float) -> list[_Bound]:
    printed = paper.as_printed(div, loss, budget)
    return [
        _Bound(f"{div.label} row, corrected", optimum(div, loss, budget).value, CLOSED),
        _Bound(f"{div.label} row, as printed", math.inf if printed is None else printed, PRICE),
    ]


def _with_misprints(view: View) -> list[DivergenceSpec]:
    lin = view[DIVERGENCE] if view[DIVERGENCE].name == "lin" else Spec.of(DIVERGENCES["lin"])
    return [lin, Spec.of(DIVERGENCES["js"])] if view[PRINTED] else []


def _chart(bounds: Sequence[_Bound], loss: fd.Loss) -> Figure:
    values = np.array([one.value for one in bounds])
    has_mean = math.isfinite(loss.mean)
    scale = bound_axis("", loss.mean if has_mean else values.min(), values, 2 * loss.spread)
    title = f"bound, drawn from {'E<sub>π</sub> h' if has_mean else 'the least'}"
    across = Axis(title, (scale.span[0] / 3, scale.span[1]), scale.scale)
    start, end = Axis("", (0, scale.span[1]), scale.scale).spaced()
    traces = []
    for place, (name, value, colour) in enumerate(bounds):
        traces.append(guide(f"rung{place}", Line(colour, 7), [start, min(value, end)], -place))
        if value < math.inf:
            traces.append(
                dot(f"end{place}", Marker(colour, 14) if place else STAR, value, -place, name)
            )
    up, labels = bar_rows(
        [x.name + (": +∞" if x.value == math.inf else "") for x in bounds], start, 0.16
    )
    title = "The shorter the rung, the tighter the bound"
    size = "lead low" if len(bounds) < 7 else "lead"
    return Figure(title, across, up, traces, labels, size=size, margin={"l": 4})


def _verdict(case: Case) -> str:
    pair = paper.improvement(case.div, case.loss, case.budget)
    if pair is None:
        return (
            "The paper improves on Alquier and Guedj for powers 1 < p ≤ 2. Choose Pearson χ², or "
            "such a power, to see by how much."
        )
    earlier, refined = pair
    excess = earlier - case.best.value
    share = 100 * (earlier - refined) / excess if 0 < excess < math.inf else 0.0
    digits = digits_apart([earlier, refined, case.best.value])
    return (
        f"The paper's refined row gives {number(refined, digits)} where Alquier and Guedj's gives "
        f"{number(earlier, digits)}. That removes {number(min(max(share, 0), 100), 3)}% of the "
        f"distance to the optimum, {number(case.best.value, digits)}."
    )


def _caption(view: View, case: Case) -> Caption:
    """It says where the budget comes from, unless that is the slider's own."""
    if view[MATCH] == "raw":
        return caption(view)
    source = "the slider's ρ times the curvature f″(1)"
    if view[MATCH] == "nu":
        truth = paper.split(view.loss, view[TAIL]).mean_under(view[BOOST])
        source = f"the divergence of your ν, whose true mean is {number(truth)}"
    return caption(view, f"That budget is {source}.", budget=number(case.budget))


def _misprints(view: View) -> list[_Bound]:
    divs = map(built, _with_misprints(view))
    return [one for div in divs for one in _misprinted(div, view.loss, budget_of(view, div))]


def tightness_section(view: View) -> Iterator[Block]:
    """The bounds as bars and as a table, with the plain and refined forms at the user's point."""
    slider = replace(main_slider(view), stream=True)
    try:
        case = at_own_budget(view).case
    except fd.InputError as error:
        yield plain(f"{error} Choose another divergence, or another way to compare.", "info")
        yield Panel()
        return
    if not case.has_finite_points:
        yield explain_infinity(at_own_budget(view))
        yield Panel(Controls([slider]))
        return
    point, given = POINT.placed(view, case), (case.loss, case.budget)
    own = [one._replace(value=case.smoothed(one.value)) for one in _at_their_best(case.div, *given)]
    for form in reversed(forms_of(case.div)):
        name = f"The {form} form at your λ and c"
        own.append(_Bound(name, case.bound(point, form), FORM_LINES[form].color))
    own.sort(key=lambda one: one.value)  # those that tie keep the order of the theory
    others = _misprints(view)

    above = [number(one.value - own[0].value, 3) for one in own] + ["–"] * len(others)
    digits = max(digits_apart(one.value for one in own), DIGITS + extra_digits(case.loss))
    rows = [
        Row([one.name, number(one.value, digits), excess], Line(one.colour))
        for one, excess in zip(own + others, above, strict=True)
    ]
    columns: dict[str, Kind] = {"Rung": "name", "Bound": "value", "Above the optimum": "number"}
    yield [POINT.kept(point), Text(_verdict(case))]
    controls = point_controls(case, point, view[FOLLOW], stream=True)
    yield Panel(
        replace(controls, sliders=[*controls.sliders[:2], slider]),
        {"ladder": _chart(own + others, case.loss)},
        {"ladder": ResultTable("The same in numbers", columns, rows, size="broad")},
        caption=_caption(view, case),
    )


def tightness_code(view: View) -> Iterator[str]:
    """Python that prints the numbers of this section."""
    case = at_own_budget(view).case
    if view[DETAIL] == "brief" or not case.has_finite_points:
        return
    lam, c = POINT.placed(view, case)
    yield f"budget, lam, c = {', '.join(map(code.literal, (case.budget, lam, c)))}"
    yield "rungs = fd.closed_forms(div, loss, budget)"
    for form in forms_of(case.div):
        yield f"rungs[{form!r}] = fd.bound(div, loss, budget, lam, c, {form!r})"
    if paper.alquier_guedj(case.div, case.loss, case.budget) is not None:
        yield "earlier = fd.closed_forms(div, loss, budget, lam, c=0)['Table 1, power row']"
        yield "rungs['Alquier and Guedj'] = earlier"
        if case.div.refinable:
            yield "gain = earlier - rungs['Table 1, refined at c = 0']"
            yield "print(f'the refined row removes {gain and gain / (earlier - best.value):.6%}')"
    yield "for name, value in rungs.items():"
    yield "    print(name, value, value - best.value)"
    for spec in _with_misprints(view):
        own = budget_of(view, built(spec))
        yield f"print('corrected', fd.optimize({code.divergence(spec)}, loss, {own!r}).value)"
        yield code.as_printed(spec, built(spec), own)
