"""Compare: several divergences on one loss, and one divergence's ladder of tightness."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.common.arrays import Array
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.paper.ranking import MATCHES, Ranked
from fdiv_core.paper.reweighting import Split, split
from fdiv_core.paper.tightness import as_printed, improvement
from pages.analysis import sweeps
from pages.analysis.ladder import printed_rungs, rungs_of
from pages.analysis.measures import grid_for
from pages.analysis.scales import extra_digits, holding
from pages.analysis.scene import Case
from pages.figures import compare as pictures
from pages.figures import tables
from pages.figures.compare import TRUTH, Series
from pages.figures.measures import Drawn, overlaid
from pages.figures.style import Figure, Line, divergence_line, number
from pages.ui import cases, choosers, infinite, panels, widgets
from pages.ui.charts import Content
from pages.ui.comparing import choose_several, outlier_warnings, ranked
from pages.ui.frame import as_markdown
from pages.ui.links import MOST_COMPARED
from pages.ui.placing import place
from pages.ui.sections import heading, offer_clip, section, show_notices
from pages.ui.settings import Page, View, divergence_of
from pages.ui.sliders import slider, sliders
from pages.ui.state import session
from pages.ui.takeaways import Takeaway

PAGE = Page(
    "compare",
    "Compare",
    (
        *("compare", "loss", "clip", "match", "budget", "tail", "boost"),
        "divergence",
        "lam",
        "c",
        "follow",
        "printed",
    ),
    clip=20.0,
)

_MATCHES = {"raw": "Same budget", "curvature": "Matched by curvature", "nu": "Same ν"}
_SENTENCES = {
    "raw": "Every divergence gets the same number ρ. That is simple but not fair: doubling f "
    "halves what ρ allows.",
    "curvature": "Each gets ρ times its curvature f″(1), so all allow the same small moves and "
    "differ only on large ones.",
    "nu": "You shape one ν. Each divergence measures its own distance to it, and bounds the same "
    "true mean from above.",
}
_POINTS = 41


def show(view: View) -> Takeaway:
    mine = session()
    if mine.arriving and view.divergence not in (mine.last_compared, *view.compare):
        mine.change(compare=(*view.compare[: MOST_COMPARED - 1], view.divergence))
        view = mine.view
    mine.last_compared = view.divergence
    with st.sidebar:
        choose_several(view)
        choosers.loss(view)
    show_notices()
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.segments("match", "Compare at", _MATCHES, label_visibility="collapsed")
        st.caption(_SENTENCES[view.match], width="stretch")
    rows: list[Ranked] = []
    section("ranking", partial(_same_nu if view.match == "nu" else _same_budget, view, rows))

    heading(
        "A ladder of tightness", "One divergence, one budget, and every bound on offer for them."
    )
    left, right = st.columns([1, 2], vertical_alignment="top", gap="large")
    with left:
        choosers.divergence(view)
    with right:
        tip = "Version 1 of the paper has a sign error in both, which adds −2θ log θ to the budget."
        widgets.switch("printed", "Add the Lin and Jensen–Shannon rows as printed", tip)
        verdict = st.container()
    section("ladder", partial(_ladder, view, verdict))
    ladder = cases.of_case(mine.view)
    words = cases.loss_in_words(view)
    summary = [
        *words,
        f"Ranking: {_MATCHES[view.match].lower()}.",
        "Ladder:",
        *ladder.summary[len(words) :],
    ]
    return replace(ladder, summary=summary, code=[*ladder.code, *cases.ranking_in_code(rows)])


def _series(rows: Sequence[Ranked], loss: fd.Loss, budgets: Callable[[Any], Any]) -> list[Series]:
    """A curve for each row that has one. `budgets` gives a divergence's budget at each point."""
    series = []
    for rank, row in enumerate(rows):
        if row.best and row.is_finite:
            values = sweeps.over_budgets(row.div, loss, tuple(budgets(row.div)))
            line = divergence_line(row.spec)
            series.append(
                Series(tables.curve_uid(rank), row.div.label, line, values, row.best.value)
            )
    return [one for one in series if np.isfinite(one.values[1:]).any()]


def _remedy(rows: Sequence[Ranked], loss: fd.Loss) -> None:
    if not rows:
        st.info("Choose one or more divergences in the sidebar.")
    elif not loss.bounded and not all(row.is_finite for row in rows):
        with st.container(horizontal=True, vertical_alignment="center"):
            offer_clip("ranking-clip")
            st.caption("On a bounded loss, every divergence takes part.")


def _worst_cases(
    rows: Sequence[Ranked], loss: fd.Loss, own: tuple[Callable[[Array], Array], float] | None
) -> dict[str, Figure]:
    if not (values := [row.best.value for row in rows if row.best and row.is_finite]):
        return {}
    grid, drawn = grid_for(loss, max(values)), []
    ratios: list[tuple[str, str, Line, Callable[[Array], Array]]] = []
    for rank, row in enumerate(rows):
        if row.best and row.best.nu and row.is_finite:
            named = tables.curve_uid(rank), row.div.label, divergence_line(row.spec)
            drawn.append(Drawn(*named, grid.worst_case(row.best)))
            ratios.append((*named, row.best.nu.density))
    if own:
        drawn.append(Drawn("nu", "your ν", TRUTH, grid.reweighted(*own)))
        ratios.append(("nu", "your ν", TRUTH, own[0]))
    title = "Each divergence has its own worst case ν*"
    return {
        "measures": overlaid(title, grid, drawn, size="trail"),
        "ratios": pictures.ratios(grid, ratios),
    }


def _same_budget(view: View, rows: list[Ranked]) -> Content:
    loss, match, span = view.law, MATCHES[view.match], holding((1e-3, 10), view.budget)
    rows += ranked(view.compare, loss, partial(match, view.budget))
    _remedy(rows, loss)
    budgets = np.geomspace(*span, _POINTS)
    figures = {}
    if series := _series(rows, loss, lambda div: [match(x, div) for x in budgets.tolist()]):
        across = ("budget", "ρ", "budget ρ")
        title = "One budget buys very different bounds"
        if view.match == "curvature":
            title = "Matched, they agree on small budgets"
        figures["budgets"] = pictures.along_slider(
            title, across, budgets, view.budget, series, loss, size="lead tall"
        )
    own_budget = "" if view.match == "raw" else "ρ f″(1)"
    table = tables.ranking("Tightest first", rows, loss, own_budget)
    table["notes"] += outlier_warnings(rows, view)
    for row in rows if view.printed else ():
        if (
            row.budget is not None
            and (printed := as_printed(row.div, loss, row.budget)) is not None
        ):
            table["notes"].append(
                f"As printed, the {row.div.label} row gives {tables.signed(printed)}."
            )
    return {
        "controls": sliders(budget=slider(view.budget, span)),
        "figures": figures | _worst_cases(rows, loss, None),
        "tables": {"ranking": table},
        "live": {"kind": "cursor", "setting": "budget"},
    }


def _same_nu(view: View, rows: list[Ranked]) -> Content:
    loss, span = view.law, holding((1, 100), view.boost)
    parts = split(loss, view.tail)
    rows += ranked(view.compare, loss, partial(parts.divergence, view.boost))
    _remedy(rows, loss)
    boosts, truth = np.geomspace(*span, _POINTS), float(parts.mean_under(view.boost))
    figures = {}
    if series := _series(rows, loss, lambda div: [parts.divergence(x, div) for x in boosts]):
        series.append(
            Series("truth", "true E<sub>ν</sub> h", TRUTH, parts.mean_under(boosts), truth)
        )
        across, title = ("boost", "k", "factor k on the tail"), "The true mean lies below them all"
        figures["boosts"] = pictures.along_slider(
            title, across, boosts, view.boost, series, loss, size="lead tall"
        )
    table = tables.ranking(_described(parts, view.boost), rows, loss, "D(ν, π)")
    cells = ["True mean under ν", "", tables.signed(truth, 7 + extra_digits(loss)), *[""] * 4]
    table["rows"].insert(0, {"uid": "truth", "cells": cells, "line": TRUTH})
    tail = slider(view.tail, (min(view.tail, 1e-3), max(view.tail, 0.5)), stream=True)
    return {
        "controls": sliders(tail=tail, boost=slider(view.boost, span)),
        "figures": figures | _worst_cases(rows, loss, (partial(parts.ratio, view.boost), truth)),
        "tables": {"ranking": table},
        "live": {"kind": "cursor", "setting": "boost"},
    }


def _described(parts: Split, boost: float) -> str:
    before, after = (number(100 * parts.masses(k)[1], 3) for k in (1.0, boost))
    relation = "≥" if parts.includes_level else ">"
    return f"ν gives h {relation} {number(parts.level, 4)} a chance of {after}%, and π {before}%"


def _ladder(view: View, verdict: Any) -> Content:
    case = Case(view.div, view.law, view.budget)
    if not case.has_finite_points:
        infinite.explain(case)
        return {"controls": panels.budget_only(view.div, view.budget)}
    point = place(case)
    rungs = rungs_of(case, point)
    own = len(rungs)
    if view.printed:
        lin = view.divergence if view.divergence.name == "lin" else Spec.of(DIVERGENCES["lin"])
        for spec in (lin, Spec.of(DIVERGENCES["js"])):
            rungs += printed_rungs(divergence_of(spec), case.loss, case.budget)
    verdict.markdown(as_markdown(_verdict(case)))
    return {
        "controls": panels.point_sliders(case, point, session().view.follow, stream=True),
        "figures": {"ladder": pictures.ladder(rungs, case.loss)},
        "tables": {"ladder": pictures.ladder_table(rungs, own, case.loss)},
    }


def _verdict(case: Case) -> str:
    pair = improvement(case.div, case.loss, case.budget)
    if pair is None:
        return (
            "The paper improves on Alquier and Guedj for powers 1 < p ≤ 2. Choose Pearson χ², or "
            "such a power, to see by how much."
        )
    earlier, refined = pair
    excess = earlier - case.best.value
    share = 100 * (earlier - refined) / excess if 0 < excess < math.inf else 0.0
    return (
        f"The paper's refined row gives {number(refined, 5)} where Alquier and Guedj's gives "
        f"{number(earlier, 5)}. That removes {number(min(max(share, 0), 100), 3)}% of the "
        f"distance to the optimum, {number(case.best.value, 5)}."
    )
