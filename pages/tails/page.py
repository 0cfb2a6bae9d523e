"""The settings and layout of Tails, and its table of the divergences that an assumption allows."""

from collections.abc import Iterator
from functools import partial

from fdiv_core import paper
from fdiv_core.common import Spec, exact_text
from fdiv_core.formula import DivergenceSpec
from fdiv_core.paper import ASSUMPTIONS, EVERY, Ranked, flattest_power
from fdiv_core.risk import outlier_alerts
from pages.charts.case import built, power
from pages.charts.panel import Caption, Controls, Panel
from pages.charts.ranking import ranking_table
from pages.charts.scales import number
from pages.shell import controls
from pages.shell.blocks import Block, Export, Group, Heading, Page, Section, offer
from pages.shell.settings import choice, numeric
from pages.shell.summary import case_export
from pages.shell.view import BUDGET, CASE, DIVERGENCE, MATCH, SEED, View
from pages.tails import program
from pages.tails.budgets import budget_of, is_matched, ranking
from pages.tails.envelope import budget_controls, compared, envelope_section, without_the_clip
from pages.tails.illusion import illusion_section
from pages.tails.tail_map import tail_map

ASSUME = choice(
    "assume",
    "moments",
    {name: assumption.title for name, assumption in ASSUMPTIONS.items()},
    "Assumption",
    doc="What is assumed of the loss.",
)
ORDER = numeric(paper.ORDER, 2.5, "highest finite moment", "moment")


def _show(view: View) -> Iterator[Block]:
    sidebar = [controls.divergence(view), controls.loss(view), controls.matching(view)]
    yield Group("sidebar", sidebar)
    yield Section("envelope", envelope_section, fallback=Panel(budget_controls(view)))
    yield Heading(
        "Which divergences does your tail allow?",
        "Choose what you can assume of the loss. Its *moment* of order *k* is the mean of *hᵏ*, "
        "and an *exponential moment* is the mean of exp(*λh*) for some *λ* > 0.",
    )
    yield controls.control(view, ASSUME, streamlit={"label_visibility": "collapsed"})
    yield Section("usable", _usable)
    yield Heading(
        "Could a sample have warned you?",
        "A sample is always bounded, so every bound computed from it is finite. Only the law's "
        "tail says whether the true one is.",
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
    return ranking(view, [spec for spec, allowed in _allowed(view).items() if allowed])


def _notes(view: View, count: int) -> Iterator[str]:
    if view[ASSUME] == "moments":
        least = exact_text(flattest_power(view[ORDER]))
        yield f"The power p needs the moment of order p/(p − 1), so any p ≥ {least} will do."
    left_out: dict[str, list[str]] = {}
    for spec, allowed in _allowed(view).items():
        if not allowed:
            why = f"Left out, because they need {built(spec).need.phrase}"
            why = "Left out, because they may be infinite" if allowed is None else why
            left_out.setdefault(why, []).append(built(spec).label)
    yield from (f"{why}: {', '.join(names)}." for why, names in left_out.items())
    if not is_matched(view) and count > 1:
        yield "All get the same ρ here. It is fairer to match them by curvature, in the sidebar."


def _usable(view: View) -> Iterator[Block]:
    assumption, loss, order = ASSUMPTIONS[view[ASSUME]], view.loss, view[ORDER]
    rows, by_order, matched = _ranking(view), view[ASSUME] == "moments", is_matched(view)
    broken = [f"{loss.label} does not satisfy this assumption."]
    table = ranking_table(
        f"Finite given {assumption.statement.format(order=order)}; the best on {loss.label} first",
        rows,
        loss,
        "Its budget" if matched else "",
        points=False,
        notes=list(_notes(view, len(rows))),
        alerts=([] if assumption.holds(loss, order) else broken)
        + outlier_alerts(rows, loss, view.size),
    )
    slider = ORDER.slider(order, (min(order, 1.1), max(order, 6)), "linear", stream=True)
    charts = {}
    if view[BUDGET]:  # otherwise each bound is the mean, and there is no frontier
        charts["map"] = tail_map(view[BUDGET], matched, order if by_order else None)
    caption = Caption(  # the saved image is the map, which is about every Pareto law
        "Each bound is the largest mean within <i>ρ</i> = <b>{budget}</b>{way}.",
        "Power divergences on Pareto laws; budget ρ = {budget}{way}",
        {"budget": number(view[BUDGET]), "way": ", matched by curvature" if matched else ""},
    )
    yield Panel(
        Controls([slider]) if by_order else None, charts, {"usable": table}, caption=caption
    )


def _export(view: View) -> Export:
    rows = {row.spec: row for row in [*_ranking(view), *compared(view)]}
    lines = program.lines(view, rows.values())
    return case_export(view, more_code=lines, budgeting=partial(budget_of, view))


PAGE = Page(
    "tails",
    "Tails",
    (ASSUME, ORDER, MATCH, *CASE, SEED),
    _show,
    _export,
    lesson_charts={"unclipped": without_the_clip},
)
