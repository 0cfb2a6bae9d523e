"""Tails: which divergence can I use, and why a sample cannot tell me."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fdiv_core.paper.ranking import EVERY, MATCHES, Ranked
from fdiv_core.paper.tail_assumptions import ASSUMPTIONS, flattest_power
from pages.analysis import sweeps
from pages.analysis.scales import holding
from pages.figures import tables
from pages.figures import tails as pictures
from pages.figures.style import divergence_line
from pages.ui import cases, choosers, widgets
from pages.ui.charts import Content
from pages.ui.comparing import outlier_warnings, ranked
from pages.ui.sections import heading, offer, section, show_notices
from pages.ui.settings import CHI2, KL, Page, View, divergence_of, power_spec
from pages.ui.sliders import slider, sliders
from pages.ui.takeaways import Takeaway

PAGE = Page(
    "tails", "Tails", ("assume", "order", "match", "divergence", "loss", "clip", "budget", "seed")
)


def show(view: View) -> Takeaway:
    with st.sidebar:
        choosers.divergence(view)
        choosers.loss(view)
    show_notices()
    titles = {name: assumption.title for name, assumption in ASSUMPTIONS.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**What can you assume of the loss?**", width="content")
        widgets.segments("assume", "Assumption", titles, label_visibility="collapsed")
    rows: list[Ranked] = []
    section("usable", partial(_usable, view, rows))

    heading(
        "The sampling illusion",
        "A sample is always bounded, so every bound computed from it is finite. Only the law's "
        f"tail says whether the true one is. Each line is one of {sweeps.SEEDS} growing samples.",
    )
    section("illusion", partial(_illusion, view))
    offer("Draw new samples", seed=(view.seed + 1) % 1_000_000)
    case = cases.of_case(view, with_point=False)
    return replace(case, code=[*case.code, *cases.ranking_in_code(rows)])


def _usable(view: View, rows: list[Ranked]) -> Content:
    assumption, loss = ASSUMPTIONS[view.assume], view.law
    by_order = view.assume == "moments"
    flattest = [power_spec(flattest_power(view.order))] if by_order else []
    candidates = dict.fromkeys([*EVERY, *flattest, view.divergence])
    usable = [spec for spec in candidates if assumption.allows(divergence_of(spec), view.order)]
    match = "curvature" if view.match == "curvature" else "raw"
    rows += ranked(usable, loss, partial(MATCHES[match], view.budget))

    statement = assumption.statement.format(order=view.order)
    title = f"Finite given {statement}; the best on {loss.label} first"
    table = tables.ranking(title, rows, loss, "ρ f″(1)" * (match == "curvature"), points=False)
    table["notes"] += outlier_warnings(rows, view)
    if not assumption.holds(loss, view.order):
        table["notes"].insert(0, f"{loss.label} does not satisfy this assumption.")
    if by_order:
        least = flattest_power(view.order)
        table["notes"].append(
            f"A power needs the moment q = p/(p − 1), so any p ≥ {least:g} will do."
        )
    lacking: dict[str, list[str]] = {}
    for div in (divergence_of(spec) for spec in candidates if spec not in usable):
        lacking.setdefault(div.need.phrase, []).append(div.label)
    table["notes"] += [
        f"Ruled out, for want of {need}: {', '.join(names)}." for need, names in lacking.items()
    ]
    if match == "raw" and len(rows) > 1:
        table["notes"].append("All have the same raw budget. Compare has fairer ways to rank them.")

    order = slider(view.order, (min(view.order, 1.1), max(view.order, 6)), "linear", stream=True)
    budget = slider(view.budget, holding((1e-3, 10), view.budget))  # the map is too slow to stream
    the_map = pictures.tail_map(sweeps.tail_map(view.budget), view.order if by_order else None)
    return {
        "controls": sliders(order=order, budget=budget) if by_order else sliders(budget=budget),
        "tables": {"usable": table},
        "figures": {"map": the_map},
    }


def _illusion(view: View) -> Content:
    if view.law.bounded:
        st.caption("This loss is bounded, so here every bound settles. Try an unclipped Pareto.")
    specs = (CHI2 if view.divergence == KL else view.divergence, KL)
    divs = tuple(map(divergence_of, specs))
    found = sweeps.illusions(divs, view.law, view.budget, view.seed)
    names, lines = [div.label for div in divs], list(map(divergence_line, specs))
    return {"figures": pictures.illusions(found, names, lines, view.law)}
