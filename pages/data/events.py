"""How likely a large loss can become, and how high the value at risk can go."""

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.losses import cached
from pages.charts.figure import Figure
from pages.charts.panel import Controls, Kind, ResultTable, Row
from pages.charts.scales import DIGITS, Warp, extra_digits, number, rounded
from pages.charts.theme import divergence_line
from pages.data import figures
from pages.data.answers import (
    CONFIDENCE,
    READS,
    TOP,
    find_fit,
    is_new_data,
    on_the_sample,
    percent,
    reminder,
    streams,
    value_at_risk,
)
from pages.shell.boards import Board, Chart
from pages.shell.settings import Setting, numeric
from pages.shell.view import BUDGET, DIVERGENCE, View

ABOVE: Setting[float | None] = numeric(
    risk.THRESHOLD,
    None,
    "a large loss is one above",
    "shift",
    doc="The event is a loss above this. With none, it is about the 99% value at risk.",
    is_stale=is_new_data,
)

_worst_quantile = cached(fd.worst_quantile)


def threshold(view: View) -> float:
    """The chosen x, or else a round number that few of the losses exceed."""
    if (chosen := view[ABOVE]) is not None:
        return chosen
    loss = view.loss
    if (high := value_at_risk(loss, 0.99)) == loss.h_max:  # which no loss exceeds
        high = loss.mean / 2 + loss.h_max / 2
    room = min(max(abs(high - loss.mean), loss.spread), loss.h_max - high)
    return rounded(high, room / 5) if room else high


def levels(view: View) -> list[float]:
    """The chosen level of the value at risk, and the customary 99%."""
    return sorted({view[CONFIDENCE], 0.99})


def _tabulate(view: View) -> ResultTable:
    div, loss, budget, x = view.div, view.loss, view[BUDGET], threshold(view)
    chance, digits = fd.survival(loss, x), DIGITS + extra_digits(loss)
    chances = chance, fd.worst_probability(div, chance, budget)
    rows = [Row([f"Chance of a loss above {number(x, 15)}", *map(number, chances)])]
    for level in levels(view):
        values = value_at_risk(loss, level), _worst_quantile(div, loss, budget, level)
        rows.append(Row([f"Value at risk, {percent(level)}", *(number(v, digits) for v in values)]))
    stops = not chance or values[1] == loss.h_max
    alerts = [risk.explain_maximum(number(loss.h_max, digits))] if stops else []
    columns: dict[str, Kind] = {"Measure": "name", "In the sample": "number", "At worst": "value"}
    note = "At worst means under the ν within the budget that makes this one measure largest."
    return ResultTable("What the budget allows", columns, rows, [note], alerts)


def _draw(view: View) -> Figure:
    line = divergence_line(view[DIVERGENCE])
    return figures.survival(view.case, line, threshold(view), find_fit(view))


def _list_controls(view: View) -> Controls:
    loss, x = view.loss, threshold(view)
    warp = Warp(loss.mean, loss.spread)
    low, high = warp.position(np.array([min(x, loss.h_min), max(x, loss.h_max)]))
    return Controls([ABOVE.slider(x, (low, max(high, low + 0.1)), warp, stream=streams(view))])


EVENTS = Board(
    "events",
    [Chart("survival", _draw, (*READS, ABOVE, TOP))],
    _list_controls,
    tables=[Chart("events", _tabulate, (*READS, ABOVE, CONFIDENCE))],
    caption=reminder,
    sees=on_the_sample,
)
