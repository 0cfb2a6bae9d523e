"""A certificate for the user's own model. None of it goes into a link."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core import pac_bayes
from fdiv_core.common import Array, Parameter
from fdiv_core.losses import cached
from fdiv_core.reading import Ambiguous, Reading, quote
from pages.charts.case import CHI2, KL, built, power
from pages.charts.panel import Kind, Panel, ResultTable, Row
from pages.charts.scales import number
from pages.pac_bayes.tables import confidence_of
from pages.shell import files
from pages.shell.blocks import Block, Button, Columns, Group, Input, Text, plain
from pages.shell.controls import control
from pages.shell.datasets import Source
from pages.shell.settings import Setting, choice, numeric
from pages.shell.view import DIVERGENCE, View


def _number(name: str, parameter: Parameter, default: float, label: str) -> Setting[float]:
    return replace(numeric(parameter, default, label), name=f"own_{name}", linked=False, doc="")


def _typed(text: str) -> Source:
    return Source.typed(text, "the typed risks")


_TIP = "One predictor a line. A second column may hold the prior's weights."
_EXAMPLE = _typed("risk\n0.21\n0.18\n0.25\n0.19\n0.40")
_TYPED = Setting("own_risks", _EXAMPLE, _typed, "Empirical risks", _TIP, linked=False)
_FILE: Setting[Source | None] = Setting("own_file", None)
_ASSUMPTIONS = {
    "variance": "Independent losses, with a variance",
    "moment": "Independent losses, with a moment of order q ≤ 2",
    "gap": "Any data, with E E_π |R − r|^q ≤ M",
    "sub_gaussian": "Independent sub-Gaussian losses",
    "bounded": "Independent bounded losses",
}
_KIND = choice(
    "own_kind", "variance", _ASSUMPTIONS, "What you assume, before seeing the data", linked=False
)
_METHOD = choice(
    "own_method",
    "seeger",
    pac_bayes.METHODS | {"own": "The sidebar's divergence"},
    "Bound",
    linked=False,
)
_N = _number("n", pac_bayes.COUNT, 1000, "Observations n")
_EPSILON = _number("epsilon", pac_bayes.EPSILON, 0.05, "Failure probability ε")
_ORDER, _END = (
    Parameter("q", "q", "", 1.001, 1000, closed=True),
    Parameter("an end of the range", "", ""),
)
_NUMBERS = {
    "variance": [_number("variance", pac_bayes.MOMENT, 0.25, "Variance of one loss, at most")],
    "moment": [
        _number("low_order", replace(_ORDER, high=2), 1.5, "Order q, up to 2"),
        _number("central", pac_bayes.MOMENT, 0.3, "E |ℓ − R|^q, at most"),
    ],
    "gap": [
        _number("order", _ORDER, 2, "Order q"),
        _number("moment", pac_bayes.MOMENT, 0.00025, "M"),
    ],
    "sub_gaussian": [_number("sigma", pac_bayes.SIGMA, 0.5, "Sub-Gaussian scale σ")],
    "bounded": [_number("low", _END, 0, "Least loss"), _number("high", _END, 1, "Largest loss")],
}
SETTINGS: tuple[Setting[Any], ...] = (
    _TYPED,
    _FILE,
    _KIND,
    _METHOD,
    _N,
    _EPSILON,
    *(x for some in _NUMBERS.values() for x in some),
)

_LISTED = 12


def _assumed(view: View) -> tuple[Any, dict[str, Any]]:
    """The divergence's spec, and the arguments of `fd.certificate`."""
    n, method = view[_N], view[_METHOD]
    entered: list[Any] = [view[_KIND], *(view[x] for x in _NUMBERS[view[_KIND]])]
    match entered:
        case "variance", variance:
            return CHI2, {"moment": variance / n}
        case "moment", q, central:
            return power(q / (q - 1)), {
                "moment": float(pac_bayes.low_order(q, np.array(central), int(n), 0))
            }
        case "gap", q, moment:
            return power(q / (q - 1)), {"moment": moment}
        case "sub_gaussian", sigma:
            return KL, {"sub_gaussian": sigma, "n": n}
    given = {"loss_range": tuple(entered[1:]), "n": n}
    if method == "own":
        return view[DIVERGENCE], given
    return CHI2 if method == "begin" else KL, given | {"method": method}


@cached
def _certified(
    loss: fd.Loss, reading: Reading, div: fd.Divergence, arguments: tuple[tuple[str, Any], ...]
) -> tuple[Array, fd.Certificate]:
    """The prior and the certificate. `loss` keeps them out of the shared cache."""
    weights = (
        np.ones(reading.values.size)
        if reading.weights is None
        else reading.weights / reading.weights.max()
    )
    prior = weights / weights.sum()
    return prior, fd.certificate(div, reading.values, prior=prior, **dict(arguments))


def _column_choices(holder: Setting[Any], source: Source) -> Block:
    table = source.table
    if not table or sum(column.numeric and not column.is_index for column in table.columns) < 2:
        return None
    titles, chosen = files.column_titles(table), source.choices
    risk = files.select(holder, source, "column", "Risk column", titles, chosen.get("column"))
    prior = files.select(
        holder,
        source,
        "weights",
        "Prior column",
        {None: "None: uniform"} | titles,
        chosen.get("weights"),
    )
    return Group("row", [risk, prior])


def _result(view: View, reading: Reading) -> tuple[Block, Panel]:
    spec, arguments = _assumed(view)
    arguments["epsilon"] = view[_EPSILON]
    prior, found = _certified(reading.loss, reading, built(spec), tuple(arguments.items()))
    notes = [plain(note, "warning" if note.serious else "info") for note in reading.notes]
    if not found.applicable:
        return [notes, plain(f"Not applicable. {found.reason}", "warning")], Panel()
    verdict = (
        f"With probability at least {confidence_of(view[_EPSILON])}, the true risk under this "
        f"posterior is at most **{number(found.value)}**. Its empirical risk is "
        f"{number(found.empirical_risk)}."
    )
    numbers = {"risk": reading.values, "prior": prior, "posterior": found.posterior}
    every = {"predictor": reading.places, "row": reading.rows} | numbers
    download = files.csv_download("The posterior, as CSV", "posterior.csv", lambda: every)
    rows = [
        Row([str(reading.places[k]), *(number(x[k], 6) for x in numbers.values())])
        for k in files.heaviest(found.posterior, _LISTED)
    ]
    heads: dict[str, Kind] = {
        "Predictor": "name",
        "Empirical risk": "number",
        "Prior": "number",
        "Posterior": "value",
    }
    title = f"Your best posterior, with the certificate {number(found.value)}"
    return [notes, Text(verdict, "success"), download], Panel(
        tables={"own": ResultTable(title, heads, rows, [found.reason])}
    )


def calculator_section(view: View) -> Iterator[Block]:
    """The risks on the left, and on the right the assumption and the certificate."""
    holder, source = (_FILE, file) if (file := view[_FILE]) else (_TYPED, view[_TYPED])
    outcome, panel = source.read(), Panel()
    try:
        if isinstance(outcome, Reading):
            result, panel = _result(view, outcome)
        elif not isinstance(outcome, Ambiguous):
            raise fd.InputError(
                str(outcome) if source.content.strip() else "there are no risks yet"
            )
        elif outcome.setting == "column" and _column_choices(holder, source):
            result = Text("Choose the column that holds the risks.", "info")
        else:
            result = files.question(holder, source, outcome)
    except (fd.InputError, fd.ConvergenceError) as error:
        result = plain(f"No certificate: {str(error).rstrip('.')}.", "error")

    upload = (
        "own-file",
        "Or a file, which then comes first",
        None,
        lambda _, source: {_FILE: source},
    )
    left = [
        control(view, _TYPED, "area", streamlit={"height": 150}),
        Input("file", *upload, streamlit={"max_upload_size": 20}),
    ]
    if file:
        left.append(
            Group(
                "row",
                [
                    plain(f"The risks come from {quote(file.name)}."),
                    Button("Remove the file", {_FILE: None}),
                ],
            )
        )
    numbers = [control(view, x) for x in (_N, _EPSILON, *_NUMBERS[view[_KIND]])]
    numbers += [control(view, _METHOD, "select")] if view[_KIND] == "bounded" else []
    right = [
        control(view, _KIND, "select"),
        Group("row", numbers),
        _column_choices(holder, source),
        result,
    ]
    yield Columns([left, right], [1, 2])
    yield panel
