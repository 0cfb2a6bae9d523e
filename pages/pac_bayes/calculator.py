"""A certificate for the user's own model: from one posterior's numbers, or a list of predictors."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.losses import cached
from fdiv_core.reading import Ambiguous, Reading, quote
from pages.charts.case import build_spec
from pages.charts.panel import Caption, Kind, Panel, ResultTable, Row, Term, Terms
from pages.charts.scales import digits_apart, number
from pages.exports import code
from pages.exports.code import literal
from pages.pac_bayes import own_model
from pages.pac_bayes.own_model import (
    EMPTY,
    EPSILON,
    FILE,
    INPUT,
    KIND,
    LABELS,
    METHOD,
    RISK,
    SPENT,
    TYPED,
)
from pages.pac_bayes.statement import write_statement
from pages.pac_bayes.tables import confidence_of
from pages.shell import files
from pages.shell.blocks import Block, Button, Columns, Group, Input, Text, escape_markdown, plain
from pages.shell.controls import control
from pages.shell.datasets import Source
from pages.shell.settings import Changes, Setting, spell
from pages.shell.view import View

_LISTED = 12


def _prior(reading: Reading) -> Array:
    weights = np.ones(reading.values.size) if reading.weights is None else reading.weights
    weights = weights / weights.max()  # their sum could overflow
    return weights / weights.sum()


@cached
def _certified(
    loss: fd.Loss, reading: Reading, div: fd.Divergence, arguments: tuple[tuple[str, Any], ...]
) -> tuple[Array, fd.Certificate]:
    """The prior and the certificate. `loss` keeps them out of the shared cache."""
    prior = _prior(reading)
    return prior, fd.certificate(div, reading.values, prior=prior, **dict(arguments))


def _column_choices(holder: Setting[Any], source: Source) -> Block:
    table = source.table
    if (
        not table
        or sum(column.numeric and not column.is_index for column in table.main.columns) < 2
    ):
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


def _verdict(view: View, found: fd.Certificate) -> Block:
    if not found.applicable:
        return plain(f"Not applicable. {found.reason}", "warning")
    digits = digits_apart([found.empirical_risk, found.value])
    verdict = (
        f"With probability at least {confidence_of(view[EPSILON])}, the true risk, or mean loss on "
        f"new data, is at most **{number(found.value, digits)}**. The empirical risk is "
        f"{number(found.empirical_risk, digits)}."
    )
    if found.vacuous:
        return Text(f"{verdict} The bound is vacuous: no loss is larger than that.", "warning")
    return Text(verdict, "success")


def _state(view: View, found: fd.Certificate) -> Caption | None:
    """State the inequality that gave the certificate."""
    if not found.applicable or found.vacuous:
        return None
    spec, arguments = own_model.assumed(view)
    meanings = {}
    if p := getattr(build_spec(spec), "p", None):
        meanings["p"] = f"{number(p)} for {build_spec(spec).label}"
        meanings["q"] = "p/(p − 1)"
    if view[KIND] == "moment":
        meanings["M"] = f"{number(arguments['moment'])}, the same moment for a mean of n losses"
    return write_statement(found.reason, meanings)


def _add_up(found: fd.Certificate) -> Terms | None:
    """Write the certificate as the empirical risk plus a margin."""
    if not found.applicable:
        return None
    parts: list[Term | str] = [
        Term("risk", "empirical risk"),
        "+",
        Term("margin", "margin", "price"),
    ]
    parts += ["=", Term("certificate", "certificate", "shift")]
    margin = found.value - found.empirical_risk
    return Terms(
        parts, {"risk": found.empirical_risk, "margin": margin, "certificate": found.value}, ""
    )


def _best_posterior(view: View, reading: Reading) -> tuple[Block, Panel]:
    spec, arguments = own_model.assumed(view)
    prior, found = _certified(reading.loss, reading, build_spec(spec), tuple(arguments.items()))
    notes = [plain(note.text, "warning" if note.serious else "info") for note in reading.notes]
    if not found.applicable or found.posterior is None:
        return [notes, _verdict(view, found)], Panel()
    numbers = {"risk": reading.values, "prior": prior, "posterior": found.posterior}
    every = {"predictor": np.arange(1, prior.size + 1), "row": reading.rows} | numbers
    download = files.csv_download("The posterior, as CSV", "posterior.csv", lambda: every)
    rows = [
        Row([str(k + 1), *(number(x[k]) for x in numbers.values())])
        for k in files.heaviest(found.posterior, _LISTED)
    ]
    heads: dict[str, Kind] = {
        "Predictor": "name",
        "Empirical risk": "number",
        "Prior": "number",
        "Posterior": "value",
    }
    title = f"Your best posterior for {build_spec(spec).label}, certified at {number(found.value)}"
    rest = f"The other {prior.size - len(rows):,} have less weight, or none. The CSV has them."
    table = ResultTable(title, heads, rows, notes=[rest] * (len(rows) < prior.size))
    panel = Panel(tables={"own": table}, terms=_add_up(found), caption=_state(view, found))
    return [notes, _verdict(view, found), download], panel


def _source(view: View) -> tuple[Setting[Any], Source | None]:
    """The setting that holds the predictors, and its text or file if there is any."""
    holder: Setting[Any] = FILE if view[INPUT] == "file" else TYPED
    source = view[holder]
    return holder, source if source and source.content.strip() else None


def _result(view: View) -> tuple[Block, Panel]:
    if view[INPUT] == "numbers":
        spec, arguments = own_model.assumed(view)
        if view[SPENT] == EMPTY:
            asked = (
                f"Enter your posterior's divergence from the prior, in {build_spec(spec).label}."
            )
            return plain(f"{asked} This assumption needs that divergence.", "info"), Panel()
        found = fd.risk_bound(build_spec(spec), view[RISK], view[SPENT], **arguments)
        return _verdict(view, found), Panel(terms=_add_up(found), caption=_state(view, found))
    holder, source = _source(view)
    if not source:
        return Text("Give the empirical risks. No link holds a file.", "info"), Panel()
    outcome = source.read()
    if isinstance(outcome, Reading):
        return _best_posterior(view, outcome)
    if not isinstance(outcome, Ambiguous):
        raise fd.InputError(str(outcome))
    return files.question(holder, source, outcome), Panel()


def _box(view: View, setting: Setting[Any], label: str = "") -> Block:
    parse = setting.parse
    assert parse
    shown = label or LABELS[setting], spell(view[setting]) or ""
    return Input("text", setting.name, *shown, lambda _, text: {setting: parse(text)}, setting.doc)


def _model(view: View) -> Block:
    """The controls for what the data gave."""
    if view[INPUT] == "numbers":
        div = build_spec(own_model.assumed(view)[0])
        label = escape_markdown(f"Divergence from the prior, in {div.label}")
        return [_box(view, RISK), _box(view, SPENT, label)]
    if view[INPUT] == "list":
        text = view[TYPED].content.decode()
        area = control(view, TYPED, "area", label="Empirical risks", streamlit={"height": 150})
        assert isinstance(area, Input)
        too_long = Text("This list is too long to go in the link.", "caption")
        return [replace(area, value=text), None if TYPED.in_link(view) else too_long]

    def taken(view: View, source: Source) -> Changes:
        return {FILE: source.choosing(**own_model.WHOLE_LIST)}

    upload = "own-file", "A file of empirical risks", None, taken
    blocks: list[Block] = [Input("file", *upload, TYPED.doc, streamlit={"max_upload_size": 20})]
    if file := view[FILE]:
        named = plain(f"The risks come from {quote(file.name)}.")
        blocks.append(Group("row", [named, Button("Remove the file", {FILE: None})]))
    return blocks


def calculator_section(view: View) -> Iterator[Block]:
    """What the data gave on the left, and on the right the assumption and the certificate."""
    try:
        result, panel = _result(view)
    except (fd.InputError, fd.ConvergenceError) as error:
        result, panel = plain(f"No certificate: {str(error).rstrip('.')}.", "error"), Panel()
    holder, source = _source(view)
    bound = control(view, METHOD, "select", label="Bound") if METHOD.in_link(view) else None
    kind = control(view, KIND, "select", label="What you assume, before seeing the data")
    right = [
        Group("row", [kind, bound]),
        Group("row", [_box(view, x) for x in LABELS if x.in_link(view) and x not in (RISK, SPENT)]),
        _column_choices(holder, source) if source and view[INPUT] != "numbers" else None,
        result,
    ]
    yield Columns(
        [[control(view, INPUT, "select", label="What you have"), _model(view)], right], [1, 2]
    )
    yield panel


def in_code(view: View) -> Iterator[str]:
    """Python that prints the calculator's numbers."""
    (spec, arguments), source = own_model.assumed(view), _source(view)[1]
    if view[INPUT] == "numbers" and view[SPENT] == EMPTY:
        return
    if view[INPUT] == "numbers":
        function, given = "risk_bound", f"{literal(view[RISK])}, {literal(view[SPENT])}"
        fd.risk_bound(
            build_spec(spec), view[RISK], view[SPENT], **arguments
        )  # raises if the page does
    elif source and isinstance(reading := source.read(), Reading):
        _certified(reading.loss, reading, build_spec(spec), tuple(arguments.items()))
        function, given = "certificate", "listed.values, prior=listed.weights"
        if source.is_file:
            yield f"listed = {code.call('read_losses', source.name, source.choices)}"
        else:
            weights = {} if reading.weights is None else {"weights": reading.weights.tolist()}
            yield f"listed = {code.call('empirical', reading.values.tolist(), weights)}"
    else:
        return
    options = ", ".join(f"{name}={literal(value)}" for name, value in arguments.items())
    yield f"own = fd.{function}({code.divergence(spec)}, {given}, {options})"
    yield "print('certificate', own.value, 'empirical risk', own.empirical_risk)"
    yield "print('margin', own.value - own.empirical_risk)"
    if function == "certificate":
        yield f"for k in (-own.posterior).argsort(kind='stable')[:{_LISTED}]:"
        yield "    prior = 1 / listed.values.size if listed.weights is None else listed.weights[k]"
        yield "    print('predictor', k + 1, listed.values[k], prior, own.posterior[k])"
