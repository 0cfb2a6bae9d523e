"""Data: from a file of losses to a bound."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.common.specs import exact_text
from fdiv_core.reading import Reading
from fdiv_core.risk import entropic_budget
from fdiv_core.risk.spliced import Spliced
from pages.analysis import samples
from pages.analysis.landscape import budget_span
from pages.analysis.measures import grid_for
from pages.analysis.scales import Warp, extra_digits, rounded, spread_of
from pages.analysis.scene import optimum
from pages.exports.code import literal
from pages.figures import data as pictures
from pages.figures import style
from pages.figures.data import Level
from pages.figures.measures import side_by_side
from pages.figures.style import divergence_line, number
from pages.figures.tables import Table, signed, table
from pages.ui import cases, choosers, uploading
from pages.ui.charts import Content
from pages.ui.datasets import Dataset, example
from pages.ui.frame import as_markdown
from pages.ui.sections import heading, section, show_notices
from pages.ui.settings import CHI2, KL, Page, View, divergence_of
from pages.ui.sliders import slider, sliders
from pages.ui.state import session
from pages.ui.takeaways import Takeaway

PAGE = Page("data", "Data", ("divergence", "budget", "confidence", "top", "level"))

_LISTED_ROWS = 10
_STREAMED_UP_TO = 100_000
_CONFIDENCE_AXIS = Warp(1.0, 1e-6)


def show(view: View) -> Takeaway:
    uploading.inputs()
    uploading.read_pending()
    dataset = session().view.data or example()
    view = replace(session().view, loss=dataset, clip=None)
    with st.sidebar:
        uploading.choices(session().source, dataset)
        choosers.divergence(view)
    show_notices()
    with st.container(key="notices-source"):
        uploading.status(dataset)
    section("risk", partial(_risk, view), size=view.size)
    heading(
        "How heavy is the tail?",
        "A sample is bounded, so every bound on it is finite. The law behind it may not be.",
    )
    section("tail", partial(_tail, view), size=view.size)
    heading("Who bears the worst case, and what would it take?")
    section("rows", partial(_rows, view, dataset), size=view.size)

    takeaway = cases.of_case(view, with_point=False)
    entropic = f"fd.divergence('kl'), loss, {literal(entropic_budget(view.confidence))}"
    more = ["print(loss.mean, loss.h_max)", f"print(fd.optimize({entropic}).value)  # entropic VaR"]
    return replace(takeaway, code=[*takeaway.code, *more])


def _risk(view: View) -> Content:
    loss, beta, live = view.law, view.confidence, view.size <= _STREAMED_UP_TO
    best, percent = optimum(view.div, loss, view.budget), f"{number(100 * beta, 6)}%"
    var, cvar = samples.risk_levels(loss, beta)
    evar = optimum(divergence_of(KL), loss, entropic_budget(beta)).value
    colour = divergence_line(view.divergence)["color"]
    rows = [
        (Level("mean", loss.mean, style.MUTED), "Mean"),
        (Level("VaR", var, style.MOMENT), f"Value at risk, {percent}"),
        (Level("CVaR", cvar, "var(--closed)"), f"Conditional value at risk, {percent}"),
        (Level("EVaR", evar, style.PRICE), f"Entropic value at risk, {percent}"),
        (
            Level("bound", best.value, colour),
            f"The bound: {view.div.label} ≤ {number(view.budget, 6)}",
        ),
        (Level("max", loss.h_max, style.INK), "Maximum"),
    ]
    digits = 10 + min(extra_digits(loss), 5)
    cells = [
        {"cells": [name, number(one.value, digits)], "line": {"color": one.colour, "dash": "solid"}}
        for one, name in rows
    ]
    notes = [
        "The bound is the largest mean of any reweighting of the rows within the budget.",
        "The entropic value at risk is that bound for KL, at "
        f"ρ = −ln(1 − β) = {number(entropic_budget(beta))}.",
    ]
    if driven := samples.drivers(view.div, loss, view.budget, best.value):
        notes.insert(0, f"⚠ {driven}")
    elif driven := samples.drivers(divergence_of(KL), loss, entropic_budget(beta), evar):
        notes.insert(0, f"⚠ Entropic value at risk: {driven}")
    span = tuple(_CONFIDENCE_AXIS.position(np.array([min(beta, 0.5), max(beta, 0.9999)])))
    controls = sliders(
        budget=slider(view.budget, budget_span(view.div, view.budget), stream=live),
        confidence=slider(beta, span, _CONFIDENCE_AXIS, live),
    )
    changes = {"divergence": str(KL), "budget": exact_text(entropic_budget(beta))}
    levels = [one for one, _ in rows if not (view.is_entropic and one.name == "EVaR")]
    return {
        "controls": controls | {"action": {"label": "Use β as the KL budget", "changes": changes}},
        "figures": {"risk": pictures.risk_levels(grid_for(loss, best.value), levels)},
        "tables": {
            "risk": table("In numbers", {"Measure": "name", "Value": "value"}, cells, notes)
        },
    }


def _tail(view: View) -> Content:
    loss, fit, tables = view.law, None, {}
    tail = samples.upper_tail(loss)
    try:
        fit = samples.fitted(loss, view.top)
    except fd.InputError as error:
        st.info(as_markdown(f"No fitted tail: {error}."))
    else:
        tables["fit"] = _beside_the_fit(view, fit)
    figures = {}
    if (tail.values > 0).any():
        figures["survival"] = pictures.survival(tail, fit)
    if tail.index.size > 1:
        figures["hill"] = pictures.hill(tail, fit, view.top)
    else:
        st.info("No Hill plot: it needs several distinct positive values above the median.")
    span = (min(view.top, max(10 / view.size, 1e-5), 0.05), max(view.top, 0.5))
    top = slider(view.top, span, stream=view.size <= _STREAMED_UP_TO)
    return {"controls": sliders(top=top), "figures": figures, "tables": tables}


def _beside_the_fit(view: View, fit: Spliced) -> Table:
    rows, notes = [], []
    for spec in dict.fromkeys([view.divergence, CHI2, KL]):
        div = divergence_of(spec)
        on_sample = number(optimum(div, view.law, view.budget).value)
        try:
            best = optimum(div, fit, view.budget)
            fitted, reason = (
                signed(best.value),
                "" if best.nu else best.reason.partition(" Clip")[0],
            )
        except (fd.InputError, fd.ConvergenceError) as error:
            fitted, reason = "?", str(error)
        rows.append({"cells": [div.label, on_sample, fitted], "line": divergence_line(spec)})
        notes += [reason] * bool(reason)
    upper, (xi,) = fit.upper, fit.upper.family.shapes or (0.0,)
    notes.insert(
        0,
        f"A generalised Pareto law replaces the {number(100 * fit.share, 3)}% above "
        f"{number(upper.loc, 4)}: ξ = {number(xi, 3)} and scale {number(upper.scale, 3)}, by "
        "maximum likelihood. Try other shares to see how far to trust it.",
    )
    columns = {"Divergence": "name", "On the sample": "number", "With the fitted tail": "value"}
    return table(f"The bound at ρ = {number(view.budget, 4)}", columns, rows, notes, "whole")


def _rows(view: View, dataset: Dataset) -> Content:
    loss, reading = view.law, dataset.reading
    best, spread = optimum(view.div, loss, view.budget), spread_of(loss)
    level = view.level
    if level is None:
        level = rounded((loss.mean + samples.risk_levels(loss, 0.9)[1]) / 2, spread / 10)
    needed, subject = samples.budget_for(view.div, loss, level), f"a mean of {number(level)}"
    if level > loss.h_max:
        answer = f"No budget allows {subject}: the largest loss is {number(loss.h_max)}."
    elif needed is None:
        answer = f"Under {view.div.label}, {subject}, the largest loss, takes an infinite budget."
    elif level <= loss.mean:
        answer = f"The mean is {number(loss.mean)} already, so {subject} takes no budget."
    else:
        answer = f"Under {view.div.label}, {subject} takes a budget of ρ = {number(needed)}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{as_markdown(answer)}**", width="stretch")
        weights = partial(_weight_columns, reading, best)
        uploading.download_csv("Every row's weight, as CSV", "worst-case-weights.csv", weights)

    warp = Warp(loss.mean, spread)
    span = (min(warp.position(level), 0.0), max(warp.position(max(level, loss.h_max)), 0.1))
    controls = sliders(level=slider(level, span, warp, view.size <= _STREAMED_UP_TO))
    if needed is not None:
        controls["action"] = {"label": "Use that budget", "changes": {"budget": exact_text(needed)}}
    prior, worst = samples.row_weights(reading, best)
    rows = [
        {
            "cells": [
                str(reading.rows[k]),
                number(reading.values[k]),
                *(number(x, 4) for x in (prior[k], worst[k], worst[k] / prior[k])),
            ]
        }
        for k in samples.heaviest(worst, _LISTED_ROWS)
    ]
    columns = {
        "Row": "name",
        "Loss": "number",
        "Weight": "number",
        "Worst case": "value",
        "Ratio": "number",
    }
    grid = grid_for(loss, best.value)
    return {
        "controls": controls,
        "tables": {
            "rows": table(
                f"The heaviest rows in the worst case, at ρ = {number(view.budget, 4)}",
                columns,
                rows,
            )
        },
        "figures": {
            "measures": side_by_side(grid, grid.worst_case(best), divergence_line(view.divergence))
        },
    }


def _weight_columns(reading: Reading, best: fd.Optimum) -> dict[str, Any]:
    weights = dict(
        zip(("weight", "worst_case_weight"), samples.row_weights(reading, best), strict=True)
    )
    return {"row": reading.rows, "loss": reading.values} | weights
