"""A sample's risk measures, its tail, and who bears the worst case."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.bounds import why_infinite
from fdiv_core.common import Parameter, exact_text
from fdiv_core.losses import cached
from fdiv_core.risk import Spliced, entropic_budget
from pages.charts.case import CHI2, KL, built, optimum
from pages.charts.densities import grid_for
from pages.charts.measures import beside_worst_case
from pages.charts.panel import Action, Controls, Kind, Panel, ResultTable, Row
from pages.charts.ranking import drivers
from pages.charts.scales import Warp, extra_digits, number, rounded
from pages.charts.theme import CLOSED, INK, MOMENT, MUTED, PRICE, Line, divergence_line
from pages.data import figures
from pages.data.figures import Level
from pages.shell import files
from pages.shell.blocks import Block, Group, Text, escaped, plain
from pages.shell.datasets import Dataset, example
from pages.shell.point import budget_slider
from pages.shell.settings import Setting, numeric
from pages.shell.view import AWAITS_DATA, BUDGET, CLIP, DATA, DIVERGENCE, LOSS, View

CONFIDENCE: Setting[float] = numeric(
    risk.CONFIDENCE,
    0.95,
    "confidence level",
    "moment",
    implies=lambda view, level: {BUDGET: entropic_budget(level)} if _is_entropic(view) else {},
)
TOP = numeric(
    Parameter(
        "top", "a", "Share of the sample that the tail is fitted to", 1e-6, 0.9, True, share=True
    ),
    0.1,
    "share of the sample that the tail is fitted to",
    "price",
)
LEVEL: Setting[float | None] = numeric(
    Parameter("level", "m", "A mean to reach"),
    None,
    "mean to reach",
    "shift",
    if_left_out="one between the mean and the 90% CVaR",
    is_stale=lambda view, changed: DATA in changed and AWAITS_DATA not in changed,
)

_LISTED_ROWS = 10
_STREAMED_UP_TO = 100_000
_CONFIDENCE_SCALE = Warp(1.0, 1e-6)

_budget_for = cached(risk.budget_for)
_value_at_risk, _conditional = cached(risk.value_at_risk), cached(risk.conditional_value_at_risk)


def dataset_of(view: View) -> Dataset:
    """The user's data, or else the synthetic example."""
    return view[DATA] or example()


def on_the_sample(view: View) -> View:
    """This page is about the data whatever loss is chosen, and ignores the clip."""
    return view.updated({LOSS: dataset_of(view), CLIP: None})


def _is_entropic(view: View) -> bool:
    """Whether the budget is KL's for the confidence level, and so moves with it."""
    return view[DIVERGENCE] == KL and view[BUDGET] == entropic_budget(view[CONFIDENCE])


def risk_section(view: View) -> Iterator[Block]:
    """The usual risk measures beside the bound."""
    view = on_the_sample(view)
    case = view.case
    loss = view.loss
    beta = view[CONFIDENCE]
    stream = view.size <= _STREAMED_UP_TO
    entropic, percent = entropic_budget(beta), f"{number(100 * beta, 6)}%"
    evar = optimum(built(KL), loss, entropic).value
    own = f"{case.div.label} ≤ {number(case.budget, 6)}"
    entropic_level = Level("EVaR", f"Entropic value at risk, {percent}", evar, PRICE)
    levels = [
        Level("mean", "Mean", loss.mean, MUTED),
        Level("VaR", f"Value at risk, {percent}", _value_at_risk(loss, beta), MOMENT),
        Level("CVaR", f"Conditional value at risk, {percent}", _conditional(loss, beta), CLOSED),
        entropic_level,
        Level(
            "bound", f"The bound: {own}", case.best.value, divergence_line(view[DIVERGENCE]).color
        ),
        Level("max", "Maximum", loss.h_max, INK),
    ]
    digits = 10 + min(extra_digits(loss), 5)
    rows = [Row([one.title, number(one.value, digits)], Line(one.colour)) for one in levels]
    notes = [
        "The bound is the largest mean of any reweighting of the rows within the budget.",
        f"The entropic value at risk is that bound for KL, at ρ = −ln(1 − β) = {number(entropic)}.",
    ]
    alerts = []
    if driven := drivers(case.div, loss, case.budget, case.best.value):
        alerts.append(str(driven))
    elif driven := drivers(built(KL), loss, entropic, evar):
        alerts.append(f"Entropic value at risk: {driven}")
    span = tuple(_CONFIDENCE_SCALE.position(np.array([min(beta, 0.5), max(beta, 0.9999)])))
    sliders = [
        budget_slider(case, stream=stream),
        CONFIDENCE.slider(beta, span, _CONFIDENCE_SCALE, stream=stream),
    ]
    action = Action(
        "Use β as the KL budget", {DIVERGENCE.name: str(KL), BUDGET.name: exact_text(entropic)}
    )
    drawn = [one for one in levels if not (one is entropic_level and _is_entropic(view))]
    yield Panel(
        Controls(sliders, action),
        {"risk": figures.risk_levels(grid_for(loss, case.best.value), drawn)},
        {
            "risk": ResultTable(
                "In numbers", {"Measure": "name", "Value": "value"}, rows, notes, alerts
            )
        },
    )


def _beside_the_fit(view: View, fit: Spliced) -> ResultTable:
    upper = fit.upper
    (xi,) = fit.upper.family.shapes or (0.0,)
    budget = view[BUDGET]
    rows = []
    notes = [
        f"A generalised Pareto law replaces the {number(100 * fit.share, 3)}% above "
        f"{number(upper.loc, 4)}: ξ = {number(xi, 3)} and scale {number(upper.scale, 3)}, by "
        "maximum likelihood. Try other shares to see how far to trust it."
    ]
    for spec in dict.fromkeys([view[DIVERGENCE], CHI2, KL]):
        div = built(spec)
        try:
            fitted = number((best := optimum(div, fit, budget)).value)
            notes += [] if best.nu else [why_infinite(div, fit, 1.0, 0.0)]
        except (fd.InputError, fd.ConvergenceError) as error:
            fitted, notes = "?", [*notes, str(error)]
        on_sample = number(optimum(div, view.loss, budget).value)
        rows.append(Row([div.label, on_sample, fitted], divergence_line(spec)))
    columns: dict[str, Kind] = {
        "Divergence": "name",
        "On the sample": "number",
        "With the fitted tail": "value",
    }
    return ResultTable(f"The bound at ρ = {number(budget, 4)}", columns, rows, notes, size="whole")


def tail_section(view: View) -> Iterator[Block]:
    """The survival function, the Hill plot, and the bound with a fitted tail."""
    view = on_the_sample(view)
    tail, share, fit, charts = risk.upper_tail(view.loss), view[TOP], None, {}
    try:
        fit = risk.fitted_tail(view.loss, share)
    except fd.InputError as error:
        yield plain(f"No fitted tail: {error}.", "info")
    if (tail.values > 0).any():
        charts["survival"] = figures.survival(tail, fit)
    if tail.index.size > 1:
        charts["hill"] = figures.hill(tail, fit, share)
    else:
        yield Text(
            "No Hill plot: it needs several distinct positive values above the median.", "info"
        )
    span = (min(share, max(10 / view.size, 1e-5), 0.05), max(share, 0.5))
    slider = TOP.slider(share, span, stream=view.size <= _STREAMED_UP_TO)
    yield Panel(Controls([slider]), charts, {"fit": _beside_the_fit(view, fit)} if fit else {})


def _answer(div: fd.Divergence, loss: fd.Loss, level: float, needed: float | None) -> str:
    subject = f"a mean of {number(level)}"
    if level > loss.h_max:
        return f"No budget allows {subject}: the largest loss is {number(loss.h_max)}."
    if needed is None:
        return f"Under {div.label}, {subject}, the largest loss, takes an infinite budget."
    if level <= loss.mean:
        return f"The mean is {number(loss.mean)} already, so {subject} takes no budget."
    return f"Under {div.label}, {subject} takes a budget of ρ = {number(needed)}."


def rows_section(view: View) -> Iterator[Block]:
    """The budget that a given mean takes, and the rows that the worst case weighs most."""
    view = on_the_sample(view)
    loss = view.loss
    best = view.case.best
    reading = dataset_of(view).reading
    level = view[LEVEL]
    if level is None:
        level = rounded((loss.mean + _conditional(loss, 0.9)) / 2, loss.spread / 10)
    needed = _budget_for(view.div, loss, level)

    def every_row() -> dict[str, Any]:
        prior, worst = risk.row_weights(reading.values, reading.weights, best)
        return {
            "row": reading.rows,
            "loss": reading.values,
            "weight": prior,
            "worst_case_weight": worst,
        }

    download = files.csv_download("Every row's weight, as CSV", "worst-case-weights.csv", every_row)
    yield Group("row", [Text(f"**{escaped(_answer(view.div, loss, level, needed))}**"), download])

    warp = Warp(loss.mean, loss.spread)
    span = (min(warp.position(level), 0.0), max(warp.position(max(level, loss.h_max)), 0.1))
    slider = LEVEL.slider(level, span, warp, stream=view.size <= _STREAMED_UP_TO)
    action = (
        None if needed is None else Action("Use that budget", {BUDGET.name: exact_text(needed)})
    )
    _, values, prior, worst = every_row().values()
    rows = [
        Row(
            [
                str(reading.rows[k]),
                number(values[k]),
                *(number(x, 4) for x in (prior[k], worst[k], worst[k] / prior[k])),
            ]
        )
        for k in files.heaviest(worst, _LISTED_ROWS)
    ]
    columns: dict[str, Kind] = {"Row": "name", "Loss": "number", "Weight": "number"}
    columns |= {"Worst case": "value", "Ratio": "number"}
    title = f"The heaviest rows in the worst case, at ρ = {number(view[BUDGET], 4)}"
    grid = grid_for(loss, best.value)
    chart = beside_worst_case(grid, grid.worst_case(best), divergence_line(view[DIVERGENCE]))
    yield Panel(
        Controls([slider], action), {"measures": chart}, {"rows": ResultTable(title, columns, rows)}
    )
