"""How likely a large loss can become, and how high the value at risk can go."""

from collections.abc import Iterator

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from pages.charts.figure import Figure
from pages.charts.panel import Controls, Kind, ResultTable, Row
from pages.charts.scales import DIGITS, Warp, extra_digits, number, rounded
from pages.charts.theme import divergence_line
from pages.data import figures
from pages.data.answers import (
    CONFIDENCE,
    READS,
    TOP,
    find_reach,
    is_new_data,
    on_the_sample,
    percent,
    reminder,
    streams,
    value_at_risk,
)
from pages.data.measures import find_worst_quantile
from pages.data.tail import find_fit, get_fitted_sample
from pages.shell.blocks import Block
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import offer_fit_as_remedy
from pages.shell.settings import Setting, numeric
from pages.shell.view import BUDGET, DIVERGENCE, FIT_TAIL, View

ABOVE: Setting[float | None] = numeric(
    risk.THRESHOLD,
    None,
    "a large loss is one above",
    "shift",
    doc="The event is a loss above this. With none, it is about the 99% value at risk.",
    is_stale=is_new_data,
)


def threshold(view: View) -> float:
    """The chosen x, or else a round number that few of the losses exceed."""
    if (chosen := view[ABOVE]) is not None:
        return chosen
    loss = view.loss
    if (high := value_at_risk(loss, 0.99)) == loss.h_max:  # which no loss exceeds
        high = loss.mean / 2 + loss.h_max / 2
    room = min(max(abs(high - loss.centre), loss.spread), loss.h_max - high)
    return rounded(high, room / 5) if room else high


def levels(view: View) -> list[float]:
    """The chosen level of the value at risk, and the customary 99%."""
    return sorted({view[CONFIDENCE], 0.99})


def _stops_at_largest(view: View) -> bool:
    """Say whether an answer is held back only because a sample has no larger value."""
    loss = view.loss
    worst = find_worst_quantile(view.div, loss, view[BUDGET], levels(view)[-1])
    is_own_end = loss is view.unclipped and not view[FIT_TAIL]
    return is_own_end and loss.h_max <= max(worst, threshold(view))


def _offer_fit(view: View) -> Iterator[Block]:
    if _stops_at_largest(view):
        yield offer_fit_as_remedy(view, "events-fit", view[TOP])


def _tabulate(view: View) -> ResultTable:
    div, loss, budget, x = view.div, view.loss, view[BUDGET], threshold(view)
    chance, digits = fd.survival(loss, x), DIGITS + extra_digits(loss)
    chances = chance, fd.worst_probability(div, chance, budget)
    rows = [Row([f"Chance of a loss above {number(x, 15)}", *map(number, chances)])]
    for level in levels(view):
        values = value_at_risk(loss, level), find_worst_quantile(div, loss, budget, level)
        rows.append(Row([f"Value at risk, {percent(level)}", *(number(v, digits) for v in values)]))
    alerts = [risk.explain_maximum(number(loss.h_max, digits))] * _stops_at_largest(view)
    columns: dict[str, Kind] = {"Measure": "name", "Under the model": "number", "At worst": "value"}
    note = "At worst means under the ν within the budget that makes this one measure largest."
    return ResultTable("What the budget allows", columns, rows, [note], alerts)


def _draw(view: View) -> Figure:
    line = divergence_line(view[DIVERGENCE])
    is_plain = view.loss is get_fitted_sample(view)  # or else the fit is in the loss, or is not its
    return figures.survival(view.case, line, threshold(view), find_fit(view) if is_plain else None)


def _list_controls(view: View) -> Controls:
    loss, x = view.loss, threshold(view)
    warp = Warp(loss.centre, loss.spread)
    low, high = warp.position(np.array([min(x, loss.h_min), max(x, find_reach(loss))]))
    return Controls([ABOVE.slider(x, (low, max(high, low + 0.1)), warp, stream=streams(view))])


EVENTS = Board(
    "events",
    [Chart("survival", _draw, (*READS, ABOVE, TOP))],
    _list_controls,
    tables=[Chart("events", _tabulate, (*READS, ABOVE, CONFIDENCE))],
    caption=reminder,
    below=_offer_fit,
    sees=on_the_sample,
)
