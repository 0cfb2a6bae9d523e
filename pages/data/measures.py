"""The mean, the value at risk and the expected shortfall: under the model, and at worst."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.common import Array
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from fdiv_core.risk import drivers, entropic_budget
from pages.charts.against import Curve, draw_curves
from pages.charts.case import KL, build_spec, optimum
from pages.charts.densities import grid_for
from pages.charts.figure import Figure, Trace
from pages.charts.panel import Controls, Kind, ResultTable, Row
from pages.charts.parts import fit_axis, log_axis, top_line
from pages.charts.scales import DIGITS, digits_apart, extra_digits, holding, number
from pages.charts.theme import GREY, Line, divergence_line
from pages.data import figures
from pages.data.answers import (
    CONFIDENCE,
    READS,
    TOP,
    conditional_value_at_risk,
    on_the_sample,
    percent,
    reminder,
    share_slider,
    streams,
    value_at_risk,
)
from pages.data.figures import Level
from pages.shell.blocks import Block, Group, Text, offer
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import offer_fit_as_remedy
from pages.shell.point import budget_slider
from pages.shell.remedies import explain_infinity
from pages.shell.summary import caption
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, FIT_TAIL, View, once_per_view

_BUDGETS = 11  # at which the worst cases are drawn

find_worst_quantile = cached(fd.worst_quantile)
_find_worst_shortfall = cached(fd.worst_shortfall)


class _Measure(NamedTuple):
    """A risk measure, with a short name for charts and a long one for the table."""

    name: str
    title: str
    model: float
    worst: float


def driving(view: View) -> tuple[risk.Drivers | None, bool]:
    """The few values that drive the bound, or else (and then True) the entropic value at risk."""
    case, entropic = view.case, entropic_budget(view[CONFIDENCE])
    if driven := drivers(case.div, case.loss, case.budget, case.best.value):
        return driven, False
    evar = optimum(build_spec(KL), case.loss, entropic).value
    return drivers(build_spec(KL), case.loss, entropic, evar), True


@once_per_view
def _list_measures(view: View) -> list[_Measure]:
    loss, beta, at = view.loss, view[CONFIDENCE], percent(view[CONFIDENCE])
    ball = view.div, loss, view[BUDGET], beta
    quantiles = value_at_risk(loss, beta), find_worst_quantile(*ball)
    shortfalls = conditional_value_at_risk(loss, beta), _find_worst_shortfall(*ball)
    return [
        _Measure("mean", "Mean", loss.mean, view.case.best.value),
        _Measure("value at risk", f"Value at risk, {at}", *quantiles),
        _Measure("shortfall", f"Expected shortfall, {at}", *shortfalls),
    ]


def _find_entropic(view: View) -> float:
    return optimum(build_spec(KL), view.loss, entropic_budget(view[CONFIDENCE])).value


def _count_digits(view: View) -> int:
    values = [x for measure in _list_measures(view) for x in (measure.model, measure.worst)]
    return max(digits_apart([*values, _find_entropic(view)]), DIGITS + extra_digits(view.loss))


def _stops_at_largest(view: View) -> bool:
    """Say whether a worst case is the largest row, only because a sample has no larger one."""
    is_own_end = view.loss is view.unclipped and not view[FIT_TAIL]
    return is_own_end and any(x.worst == view.loss.h_max for x in _list_measures(view))


def _tabulate_risk(view: View) -> ResultTable:
    digits, largest = _count_digits(view), view.loss.h_max
    rows = [
        Row([x.title, number(x.model, digits), number(x.worst, digits)])
        for x in _list_measures(view)
    ]
    entropic = f"Entropic value at risk, {percent(view[CONFIDENCE])}"
    rows += [
        Row([entropic, number(_find_entropic(view), digits), "not computed"]),
        Row(["Maximum", number(largest, digits), number(largest, digits)]),
    ]
    notes = [
        f"{percent(view[CONFIDENCE])} of the losses lie at or below the value at risk, and the "
        "expected shortfall is the mean of the rest. The entropic value at risk is a still more "
        "cautious measure, which the app computes only under the model. “At worst” is the largest "
        "value that the budget allows. That only changes the chances of the model's losses, and "
        "adds no larger one."
    ]
    driven, is_entropic = driving(view)
    alerts = [f"Entropic value at risk: {driven}" if is_entropic else str(driven)] if driven else []
    alerts += [risk.explain_maximum(number(largest, digits))] * _stops_at_largest(view)
    columns: dict[str, Kind] = {"Measure": "name", "Under the model": "number", "At worst": "value"}
    return ResultTable("In numbers", columns, rows, notes, alerts)


def _draw_risk(view: View) -> Figure:
    loss, bound, digits = view.loss, view.case.best.value, _count_digits(view)
    levels = [Level(x.name, x.model) for x in _list_measures(view)]
    levels.append(Level("worst-case mean", bound, divergence_line(view[DIVERGENCE]).wide(3.4)))
    levels.append(Level("maximum", loss.h_max))
    levels = [level for level in levels if math.isfinite(level.value)]
    mean, reach = number(loss.mean, digits), number(bound, digits)
    title = f"The bound is the worst-case mean: {reach}, up from {mean}"
    grid = grid_for(loss, max(level.value for level in levels))
    return figures.risk_levels(title, grid, levels)


def _advise(view: View) -> Iterator[Block]:
    if view.case.best.value == math.inf:
        yield explain_infinity(view)
    if (level := view[CLIP]) is not None and (changed := fd.survival(view.unclipped, level)) > 0.5:
        why = f"The clip at {number(level, 7)} changes {number(100 * changed, 3)}% of the values."
        yield Group("row", [Text(why, "warning"), offer(view, "Remove the clip", {CLIP: None})])


def _offer_fit(view: View) -> Iterator[Block]:
    if _stops_at_largest(view):
        yield offer_fit_as_remedy(view, "risk-fit", view[TOP])


@cached
def _trace_worst(
    div: fd.Divergence, loss: fd.Loss, level: float, budgets: tuple[float, ...]
) -> list[Array]:
    """Find the worst mean, value at risk and shortfall at each budget."""
    means = [best.value for best in optimize_each(div, loss.sketch(), budgets)]
    shortfalls = [fd.worst_shortfall(div, loss.sketch(), budget, level) for budget in budgets]
    return [np.array(means), fd.worst_quantile(div, loss, budgets, level), np.array(shortfalls)]


def _draw_against_budget(view: View) -> Figure:
    budget, colour = view[BUDGET], divergence_line(view[DIVERGENCE]).color
    top = min(1.0, view.div.largest_budget / 2)
    budgets = np.geomspace(*holding((top / 1e4, top), budget), _BUDGETS)
    worst = _trace_worst(view.div, view.loss, view[CONFIDENCE], tuple(budgets.tolist()))
    curves, levels, infinite = [], [], []
    for k, (measure, y) in enumerate(zip(_list_measures(view), worst, strict=True)):
        line = Line(colour, 2.6, ("solid", "3px,3px", "9px,3px")[k])
        order = np.argsort(np.append(budgets, budget))[int(not budget) :]
        points = np.append(budgets, budget)[order], np.append(y, measure.worst)[order]
        curves.append(Curve(f"worst{k}", measure.name, line, *points, measure.worst))
        infinite += [measure.name] * (not np.isfinite(y).any())
        if math.isfinite(measure.model):
            name = f"{measure.name} under the model"
            levels.append(Trace(f"model{k}", name, GREY.wide(1), ..., measure.model, listed=False))
    title = "Each worst case rises with the budget, from its value under the model (grey)"
    if infinite:
        title = f"The worst {' and '.join(infinite)} can be +∞ at any budget"
    heights = np.concatenate([*worst, [level.y for level in levels]])
    up = fit_axis("loss", heights, [curve.y.max() for curve in curves])
    across, at = log_axis("budget ρ", budgets, "ρ"), max(budget, budgets[0] / 1.15)
    return draw_curves(
        title, across, up, curves, at, [*levels, *top_line(view.loss, up)], size="low"
    )


def _list_risk_controls(view: View) -> Controls:
    return Controls(
        [budget_slider(view.case, stream=streams(view)), share_slider(view, CONFIDENCE)]
    )


RISK = Board(
    "risk",
    [Chart("risk", _draw_risk, (*READS, CONFIDENCE))],
    _list_risk_controls,
    tables=[Chart("risk", _tabulate_risk, (*READS, CONFIDENCE))],
    caption=caption,
    above=_advise,
    below=_offer_fit,
    sees=on_the_sample,
)


AGAINST_BUDGET = Board(
    "worst",
    [Chart("budget", _draw_against_budget, (*READS, CONFIDENCE))],
    caption=reminder,
    sees=on_the_sample,
    is_slow=True,
)
