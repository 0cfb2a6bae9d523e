"""Which rows of the sample the worst case weighs most."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fdiv_core import risk
from pages.charts.densities import grid_for
from pages.charts.figure import Figure
from pages.charts.measures import beside_worst_case
from pages.charts.panel import Kind, ResultTable, Row
from pages.charts.scales import DIGITS, extra_digits, number
from pages.charts.theme import divergence_line
from pages.data.answers import (
    READS,
    dataset_of,
    on_the_rows,
    reminder,
)
from pages.shell import files
from pages.shell.blocks import Block
from pages.shell.boards import Board, Chart
from pages.shell.view import DIVERGENCE, View

LISTED_ROWS = 10


def _weigh_rows(view: View) -> dict[str, Any]:
    reading = dataset_of(view).reading
    losses = view.step.apply(reading.values) if view.step else reading.values
    losses = np.minimum(losses, view.loss.h_max)
    prior, worst = risk.row_weights(losses, reading.weights, view.case.best)
    return {
        "row": reading.rows,
        "loss": losses,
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
    sees=on_the_rows,
)
