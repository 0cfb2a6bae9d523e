"""Every bound on offer for one divergence, the tightest first."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core import paper
from fdiv_core.bounds import forms_of
from fdiv_core.common import Spec
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from pages.charts.case import Case, build_spec, optimum
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, Kind, ResultTable, Row
from pages.charts.parts import bar_rows, dot, guide, span_axis
from pages.charts.scales import DIGITS, digits_apart, extra_digits, number
from pages.charts.theme import CLOSED, FORM_LINES, MUTED, OPTIMUM, PRICE, STAR, Line, Marker
from pages.compare.budgets import at_own_budget, budget_of, main_slider
from pages.compare.settings import BOOST, BUDGETING, DETAIL, PRINTED, TAIL
from pages.exports import code
from pages.shell.blocks import Block, Text, plain
from pages.shell.boards import Board, Chart
from pages.shell.point import POINT, point_controls
from pages.shell.remedies import explain_infinity
from pages.shell.summary import caption, write_own_budget
from pages.shell.view import DIVERGENCE, FOLLOW, LAM, MATCH, C, View, once_per_view


class _Bound(NamedTuple):
    name: str
    value: float
    colour: str


@cached
def _at_their_best(div: fd.Divergence, loss: fd.Loss, budget: float) -> list[_Bound]:
    best = optimum(div, loss, budget)
    found = [_Bound("The optimum", best.value, OPTIMUM)]
    for name, value in paper.closed_rungs(div, loss, budget, best):
        found.append(_Bound(f"Closed form ({name})", value, CLOSED))
    if (earlier := paper.alquier_guedj(div, loss, budget)) is not None:
        found.append(_Bound("The earlier bound of Alquier and Guedj", earlier, MUTED))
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


def _draw(view: View) -> Figure:
    loss, bounds = view.loss, [*chain(*_list_rungs(view))]
    values = np.array([one.value for one in bounds])
    has_mean = math.isfinite(loss.mean)
    start = loss.mean if has_mean else float(values.min())
    title = f"bound, drawn from {'the mean under π' if has_mean else 'the least'}"
    across = span_axis(title, np.r_[start, values], "bound")
    end = across.span[1]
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
    title = "The shorter the bar, the lower the bound"
    size = "lead low" if len(bounds) < 7 else "lead"
    return Figure(title, across, up, traces, labels, size=size, margin={"l": 4})


def _verdict(case: Case) -> str:
    pair = paper.improvement(case.div, case.loss, case.budget)
    if pair is None:
        return (
            "For χ² and the powers 1 < p ≤ 2, the ladder also has the earlier bound of Alquier and "
            "Guedj, on which the paper improves."
        )
    earlier, refined = pair
    excess = earlier - case.best.value
    share = 100 * (earlier - refined) / excess if 0 < excess < math.inf else 0.0
    digits = digits_apart([earlier, refined, case.best.value])
    return (
        f"The refined closed form gives {number(refined, digits)} where Alquier and Guedj's gives "
        f"{number(earlier, digits)}. That removes {number(min(max(share, 0), 100), 3)}% of the "
        f"distance to the optimum, {number(case.best.value, digits)}."
    )


def _is_finite(view: View) -> bool:
    """Whether the divergence has a budget of its own, and a finite bound there."""
    with suppress(fd.InputError):
        return at_own_budget(view).case.has_finite_points
    return False


def resolve_ladder(view: View) -> View:
    """Write the place of the ladder's point into the view."""
    if not _is_finite(view):
        return view
    return POINT.keep(view, POINT.place(view, at_own_budget(view).case))


@once_per_view
def _list_rungs(view: View) -> tuple[list[_Bound], list[_Bound]]:
    """List the divergence's own bounds, the tightest first, and then those with a misprint."""
    case = at_own_budget(view).case
    rungs = _at_their_best(case.div, case.loss, case.budget)
    own = [one._replace(value=case.smoothed(one.value)) for one in rungs]
    for form in reversed(forms_of(case.div)):
        name, value = f"The {form} form at your λ and c", case.bound(POINT.place(view, case), form)
        own.append(_Bound(name, value, FORM_LINES[form].color))
    own.sort(key=lambda one: one.value)  # those that tie keep the order of the theory
    divs = map(build_spec, _with_misprints(view))
    return own, [x for div in divs for x in _misprinted(div, view.loss, budget_of(view, div))]


def _tabulate(view: View) -> ResultTable:
    own, others = _list_rungs(view)
    above = [number(one.value - own[0].value, 3) for one in own] + ["–"] * len(others)
    digits = max(digits_apart(one.value for one in own), DIGITS + extra_digits(view.loss))
    rows = [
        Row([one.name, number(one.value, digits), text], Line(one.colour))
        for one, text in zip(own + others, above, strict=True)
    ]
    columns: dict[str, Kind] = {"Rung": "name", "Bound": "value", "Above the optimum": "number"}
    return ResultTable("The same in numbers", columns, rows, size="broad")


def _explain(view: View) -> Iterator[Block]:
    try:
        own = at_own_budget(view)
    except fd.InputError as error:
        yield plain(f"{error} Choose another divergence, or another way to compare.", "info")
    else:
        yield Text(_verdict(own.case)) if own.case.has_finite_points else explain_infinity(own)


def _list_fallback(view: View) -> Controls:
    return Controls([replace(main_slider(view), stream=True)])


def _list_controls(view: View) -> Controls:
    case = at_own_budget(view).case
    controls = point_controls(case, POINT.place(view, case), view[FOLLOW], stream=True)
    return replace(controls, sliders=[*controls.sliders[:2], *_list_fallback(view).sliders])


def _write_caption(view: View) -> Caption:
    """Write the caption. It says where the budget comes from, unless that is the slider's own."""
    if view[MATCH] == "raw":
        return caption(view)
    source = "the slider's ρ times the curvature f″(1)"
    if view[MATCH] == "nu":
        truth = paper.split(view.loss, view[TAIL]).mean_under(view[BOOST])
        source = f"the divergence of your ν, whose true mean is {number(truth)}"
    return caption(view, f"That budget is {source}.", budget=number(budget_of(view, view.div)))


_READS = (DIVERGENCE, *BUDGETING, LAM, C, FOLLOW, PRINTED)
LADDER = Board(
    "ladder",
    [Chart("ladder", _draw, _READS)],
    _list_controls,
    tables=[Chart("ladder", _tabulate, _READS)],
    caption=_write_caption,
    above=_explain,
    applies=_is_finite,
    fallback=_list_fallback,
)


def tightness_code(view: View) -> Iterator[str]:
    """Python that prints the numbers of this section."""
    case = at_own_budget(view).case
    if view[DETAIL] == "brief" or not case.has_finite_points or None in (view[LAM], view[C]):
        return
    yield f"own_budget = {write_own_budget(view, case.budget)}"
    yield "forms = fd.closed_forms(div, loss, own_budget)"
    yield "rungs = {f'Closed form ({name})': value for name, value in forms.items()}"
    for form in forms_of(case.div):
        yield f"rungs['The {form} form'] = fd.bound(div, loss, own_budget, lam, c, {form!r})"
    if paper.alquier_guedj(case.div, case.loss, case.budget) is not None:
        yield "earlier = fd.closed_forms(div, loss, own_budget, lam, c=0)['Table 1, power row']"
        yield "rungs['The earlier bound of Alquier and Guedj'] = earlier"
        if case.div.refinable:
            yield "gain = earlier - forms['Table 1, refined at c = 0']"
            yield "print(f'the refined row removes {gain and gain / (earlier - best.value):.6%}')"
    yield "for name, value in {'The optimum': best.value, **rungs}.items():"
    yield "    print(name, value, value - best.value)"
    for spec in _with_misprints(view):
        own = budget_of(view, build_spec(spec))
        yield f"row = {code.divergence(spec)}"
        yield f"print(row.label, 'row, corrected', fd.optimize(row, loss, {own!r}).value)"
        yield code.as_printed(spec, build_spec(spec), own)
