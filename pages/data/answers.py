"""A sample's risk measures, its tail, and who bears the worst case."""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.bounds import why_infinite
from fdiv_core.common import Parameter
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from fdiv_core.risk import Spliced, drivers, entropic_budget
from pages.charts.case import CHI2, KL, build_spec, optimum
from pages.charts.densities import grid_for
from pages.charts.figure import Figure
from pages.charts.measures import beside_worst_case
from pages.charts.panel import Caption, Controls, Kind, ResultTable, Row, Slider
from pages.charts.scales import DIGITS, Warp, digits_apart, extra_digits, number
from pages.charts.theme import divergence_line
from pages.data import figures
from pages.data.figures import Level
from pages.shell import files
from pages.shell.blocks import Block, Text, plain
from pages.shell.boards import Board, Chart
from pages.shell.datasets import Dataset, example
from pages.shell.point import budget_slider
from pages.shell.settings import Setting, numeric
from pages.shell.summary import caption
from pages.shell.view import AWAITS_DATA, BUDGET, CLIP, DATA, DIVERGENCE, LOSS, View, once_per_view

CONFIDENCE: Setting[float] = numeric(
    risk.CONFIDENCE,
    0.95,
    "level of the value at risk",
    "moment",
    implies=lambda view, level: {BUDGET: entropic_budget(level)} if _is_entropic(view) else {},
)
TOP = numeric(
    replace(risk.SHARE, name="top"), 0.1, "share of the sample that the tail is fitted to", "price"
)


def is_new_data(view: View, changed: Set[Setting[Any]]) -> bool:
    """Whether a number in the units of the earlier data has lost its meaning."""
    return DATA in changed and AWAITS_DATA not in changed


LEVEL: Setting[float | None] = numeric(
    Parameter("level", "m", "A mean to reach"),
    None,
    "mean to reach",
    "shift",
    doc="A mean to reach. With none, it lies between the mean and the 90% CVaR.",
    is_stale=is_new_data,
)

READS = (DATA, LOSS, DIVERGENCE, BUDGET)  # by every chart of the page
LISTED_ROWS = 10
_NEAR_ONE = Warp(1.0, 1e-6)

value_at_risk = cached(fd.value_at_risk)
conditional_value_at_risk = cached(fd.conditional_value_at_risk)


def dataset_of(view: View) -> Dataset:
    """The user's data, or else the synthetic example."""
    return view[DATA] or example()


@once_per_view
def on_the_sample(view: View) -> View:
    """This page is about the data whatever loss is chosen, and ignores the clip."""
    return view.update({LOSS: dataset_of(view), CLIP: None})


def _is_entropic(view: View) -> bool:
    """Whether the budget is KL's for the level β, and so moves with it."""
    return view[DIVERGENCE] == KL and view[BUDGET] == entropic_budget(view[CONFIDENCE])


def streams(view: View) -> bool:
    """Whether the sample is small enough for Python to answer during a drag."""
    return view.size <= 100_000


def percent(share: float) -> str:
    """With as many digits as tell it from 100%."""
    return f"{number(100 * share, max(6, digits_apart([share, 1.0])))}%"


def share_slider(view: View, setting: Setting[float]) -> Slider:
    """For a level such as 95%, with as much room for each further 9."""
    span = _NEAR_ONE.position(np.array([min(view[setting], 0.5), max(view[setting], 0.9999)]))
    return setting.slider(view[setting], tuple(span), _NEAR_ONE, stream=streams(view))


def reminder(view: View) -> Caption:
    """The case in brief, for the panels below the first."""
    html = "The budget is <i>ρ</i> = <b>{budget}</b> in <b>{divergence}</b>, around <b>{loss}</b>."
    return replace(caption(view, budget=number(view[BUDGET])), html=html)


def driving(view: View) -> tuple[risk.Drivers | None, bool]:
    """The few values that drive the bound, or else (and then True) the entropic value at risk."""
    case, entropic = view.case, entropic_budget(view[CONFIDENCE])
    if driven := drivers(case.div, case.loss, case.budget, case.best.value):
        return driven, False
    evar = optimum(build_spec(KL), case.loss, entropic).value
    return drivers(build_spec(KL), case.loss, entropic, evar), True


def _list_levels(view: View) -> tuple[list[Level], int]:
    """List the usual risk measures and the bound, and count the digits that tell them apart."""
    case, loss, beta = view.case, view.loss, view[CONFIDENCE]
    evar, at = optimum(build_spec(KL), loss, entropic_budget(beta)).value, percent(beta)
    cvar = conditional_value_at_risk(loss, beta)
    own, line = f"{case.div.label} ≤ {number(case.budget)}", divergence_line(view[DIVERGENCE])
    levels = [
        Level("mean", "Mean", loss.mean),
        Level("VaR", f"Value at risk, {at}", value_at_risk(loss, beta)),
        Level("CVaR", f"Conditional value at risk, {at}", cvar),
        Level("EVaR", f"Entropic value at risk, {at}", evar),
        Level("bound", f"The bound: {own}", case.best.value, line.wide(3.4)),
        Level("max", "Maximum", loss.h_max),
    ]
    return levels, max(digits_apart(one.value for one in levels), DIGITS + extra_digits(loss))


def _tabulate_risk(view: View) -> ResultTable:
    levels, digits = _list_levels(view)
    rows = [Row([one.title, number(one.value, digits)], one.line) for one in levels]
    note = (
        "The bound is the largest mean of any such ν. A share β of the losses lies at or below the "
        "value at risk (VaR), and the conditional one (CVaR) is the mean of the rest. The entropic "
        "one (EVaR) is KL's bound at ρ = −ln(1 − β)."
    )
    driven, is_entropic = driving(view)
    alerts = [f"Entropic value at risk: {driven}" if is_entropic else str(driven)] if driven else []
    return ResultTable("In numbers", {"Measure": "name", "Value": "value"}, rows, [note], alerts)


def _draw_risk(view: View) -> Figure:
    levels, digits = _list_levels(view)
    loss, bound = view.loss, view.case.best.value
    drawn = [one for one in levels if not (one.name == "EVaR" and _is_entropic(view))]
    mean, reach = number(loss.mean, digits), number(bound, digits)
    title = f"The mean is {mean}, and the budget lets it reach {reach}"
    return figures.risk_levels(title, grid_for(loss, bound), drawn)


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
    sees=on_the_sample,
)


def fitted_under(view: View) -> list[DivergenceSpec]:
    """The divergences whose bounds are shown with the fitted tail."""
    return list(dict.fromkeys([view[DIVERGENCE], CHI2, KL]))


def find_fit(view: View) -> Spliced | None:
    """Fit the tail, if the sample allows it."""
    with suppress(fd.InputError):  # `_explain_tail` says why
        return fd.fitted_tail(view.loss, view[TOP])
    return None


def _tabulate_fit(view: View) -> ResultTable | None:
    if not (fit := find_fit(view)):
        return None
    budget, digits, rows = view[BUDGET], DIGITS + extra_digits(view.loss), []
    notes = [
        f"The fitted tail replaces the {number(100 * fit.share)}% of losses above "
        f"{number(fit.threshold, digits)}. It is the likeliest generalised Pareto law, with the "
        f"shape ξ = {number(fit.xi)} and the scale {number(fit.scale)}. Try other shares to see "
        "how far to trust it."
    ]
    for spec in fitted_under(view):
        div = build_spec(spec)
        try:
            fitted = number((best := optimum(div, fit, budget)).value, digits)
            notes += [] if best.nu else [why_infinite(div, fit, 1.0, 0.0)]
        except (fd.InputError, fd.ConvergenceError) as error:
            fitted, notes = "?", [*notes, str(error)]
        on_sample = number(optimum(div, view.loss, budget).value, digits)
        rows.append(Row([div.label, on_sample, fitted], divergence_line(spec)))
    columns: dict[str, Kind] = {
        "Divergence": "name",
        "On the sample": "number",
        "With the fitted tail": "value",
    }
    return ResultTable(f"The largest mean within ρ = {number(budget)}", columns, rows, notes)


def _draw_hill(view: View) -> Figure | None:
    tail = risk.upper_tail(view.loss)
    return figures.hill(tail, find_fit(view), view[TOP]) if tail.index.size > 1 else None


def _explain_tail(view: View) -> Iterator[Block]:
    try:
        fd.fitted_tail(view.loss, view[TOP])
    except fd.InputError as error:
        yield plain(f"No fitted tail: {error}.", "info")
    if risk.upper_tail(view.loss).index.size < 2:
        why = "No Hill plot: it needs several distinct positive values above the median."
        yield Text(why, "info")


def _list_tail_controls(view: View) -> Controls:
    share = view[TOP]
    span = (min(share, max(10 / view.size, 1e-5), 0.05), max(share, 0.5))
    return Controls([TOP.slider(share, span, stream=streams(view))])


TAIL = Board(
    "tail",
    [Chart("hill", _draw_hill, (*READS, TOP))],
    _list_tail_controls,
    tables=[Chart("fit", _tabulate_fit, (*READS, TOP))],
    caption=lambda view: replace(reminder(view), html=""),
    above=_explain_tail,
    sees=on_the_sample,
)


def _weigh_rows(view: View) -> dict[str, Any]:
    reading = dataset_of(view).reading
    prior, worst = risk.row_weights(reading.values, reading.weights, view.case.best)
    return {
        "row": reading.rows,
        "loss": reading.values,
        "weight": prior,
        "worst_case_weight": worst,
    }


def _tabulate_rows(view: View) -> ResultTable:
    places, values, prior, worst = _weigh_rows(view).values()
    digits, rows = DIGITS + extra_digits(view.loss), []
    for k in files.heaviest(worst, LISTED_ROWS):
        weights = map(number, (prior[k], worst[k], worst[k] / prior[k]))
        rows.append(Row([str(places[k]), number(values[k], digits), *weights]))
    columns: dict[str, Kind] = {"Row": "name", "Loss": "number", "Weight": "number"}
    columns |= {"Worst case": "value", "Ratio": "number"}
    note = "The worst case ν* is the reweighting of the rows that has the largest mean."
    return ResultTable("The heaviest rows in the worst case", columns, rows, [note])


def _draw_worst_case(view: View) -> Figure:
    grid = grid_for(view.loss, view.case.best.value)
    worst = grid.worst_case(view.case.best)
    return beside_worst_case(grid, worst, divergence_line(view[DIVERGENCE]))


def _offer_rows(view: View) -> Iterator[Block]:
    label = "Every row's weight, as CSV"
    yield files.csv_download(label, "worst-case-weights.csv", lambda: _weigh_rows(view))


ROWS = Board(
    "rows",
    [Chart("measures", _draw_worst_case, READS)],
    tables=[Chart("rows", _tabulate_rows, READS)],
    caption=reminder,
    below=_offer_rows,
    sees=on_the_sample,
)
