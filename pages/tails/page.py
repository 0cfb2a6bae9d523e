"""The settings and layout of Tails, and its table of the divergences that an assumption allows."""

from collections.abc import Iterator
from functools import partial

from fdiv_core import paper
from fdiv_core.common import Spec, exact_text
from fdiv_core.formula import DivergenceSpec
from fdiv_core.paper import ASSUMPTIONS, EVERY, MATCHES, Ranked, flattest_power
from pages.charts.case import built, power
from pages.charts.panel import Controls, Panel
from pages.charts.ranking import outlier_alerts, ranked, ranking_table
from pages.charts.scales import holding
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Export, Group, Heading, Input, Page, Section, Text, offer
from pages.shell.settings import choice, numeric
from pages.shell.summary import case_export
from pages.shell.view import BUDGET, CASE, DIVERGENCE, MATCH, SEED, View
from pages.tails.illusion import RUNS, illusion_section
from pages.tails.tail_map import tail_map

ASSUME = choice(
    "assume",
    "moments",
    {name: assumption.title for name, assumption in ASSUMPTIONS.items()},
    "Assumption",
    doc="What is assumed of the loss.",
)
ORDER = numeric(paper.ORDER, 2.5, "highest finite moment", "moment")


def _match(view: View) -> str:
    return "curvature" if view[MATCH] == "curvature" else "raw"


def _show(view: View) -> Iterator[Block]:
    tip = (
        "Gives each divergence ρ times its curvature f″(1), so that all allow the same small moves."
    )
    matched = _match(view) == "curvature", lambda _, on: {MATCH: "curvature" if on else "raw"}, tip
    matching = (
        Input("toggle", "matched", "Match by curvature", *matched) if view.offers(MATCH) else None
    )
    yield Group("sidebar", [controls.divergence(view), controls.loss(view), matching])
    assumption = controls.control(view, ASSUME, streamlit={"label_visibility": "collapsed"})
    yield Group("row", [Text("**What can you assume of the loss?**", grows=False), assumption])
    yield Section("usable", _usable)
    yield Heading(
        "The sampling illusion",
        "A sample is always bounded, so every bound computed from it is finite. Only the law's "
        f"tail says whether the true one is. Each line is one of {RUNS} growing samples.",
    )
    yield Section("illusion", illusion_section)
    yield offer(view, "Draw new samples", {SEED: (view[SEED] + 1) % 1_000_000}, "new-samples")


def _allowed(view: View) -> dict[DivergenceSpec, bool | None]:
    """Whether the assumption makes each divergence finite. One with two names is listed once."""
    flattest = [power(flattest_power(view[ORDER]))] if view[ASSUME] == "moments" else []
    distinct: dict[object, DivergenceSpec] = {}
    for spec in [*EVERY, *flattest, view[DIVERGENCE]]:
        div = built(spec)
        distinct.setdefault((div.f_latex, div.curvature) if isinstance(spec, Spec) else spec, spec)
    return {x: ASSUMPTIONS[view[ASSUME]].allows(built(x), view[ORDER]) for x in distinct.values()}


def _ranking(view: View) -> list[Ranked]:
    usable = [spec for spec, allowed in _allowed(view).items() if allowed]
    return ranked(usable, view.loss, partial(MATCHES[_match(view)], view[BUDGET]))


def _notes(view: View, count: int) -> Iterator[str]:
    if view[ASSUME] == "moments":
        least = exact_text(flattest_power(view[ORDER]))
        yield f"A power needs the moment q = p/(p − 1), so any p ≥ {least} will do."
    left_out: dict[str, list[str]] = {}
    for spec, allowed in _allowed(view).items():
        if not allowed:
            why = f"Ruled out, for want of {built(spec).need.phrase}"
            left_out.setdefault("Not known to be finite" if allowed is None else why, []).append(
                built(spec).label
            )
    yield from (f"{why}: {', '.join(names)}." for why, names in left_out.items())
    if _match(view) == "raw" and count > 1:
        yield "All have the same raw budget. It is fairer to match them by curvature."


def _usable(view: View) -> Iterator[Block]:
    assumption = ASSUMPTIONS[view[ASSUME]]
    loss = view.loss
    order = view[ORDER]
    budget = view[BUDGET]
    rows, by_order = _ranking(view), view[ASSUME] == "moments"
    alerts = (
        [] if assumption.holds(loss, order) else [f"{loss.label} does not satisfy this assumption."]
    )
    table = ranking_table(
        f"Finite given {assumption.statement.format(order=order)}; the best on {loss.label} first",
        rows,
        loss,
        "ρ f″(1)" if _match(view) == "curvature" else "",
        points=False,
        notes=list(_notes(view, len(rows))),
        alerts=alerts + outlier_alerts(rows, loss, view.size),
    )
    sliders = [BUDGET.slider(budget, holding((1e-3, 10), budget))]  # the map is too slow to stream
    if by_order:
        sliders.insert(
            0, ORDER.slider(order, (min(order, 1.1), max(order, 6)), "linear", stream=True)
        )
    the_map = tail_map(budget, _match(view), order if by_order else None)
    yield Panel(Controls(sliders), {"map": the_map}, {"usable": table})


def _export(view: View) -> Export:
    return case_export(view, more_code=code.ranking(_ranking(view)))


PAGE = Page("tails", "Tails", (ASSUME, ORDER, MATCH, *CASE, SEED), _show, _export)
