"""The settings and layout of Tails, and its table of the divergences that an assumption allows."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import fdiv_core as fd
from fdiv_core import paper
from fdiv_core.common import Spec, exact_text
from fdiv_core.formula import DivergenceSpec
from fdiv_core.paper import ASSUMPTIONS, EVERY, Ranked, flattest_power
from fdiv_core.risk import outlier_alerts
from pages.charts.case import build_spec, power
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, ResultTable
from pages.charts.ranking import ranking_table
from pages.charts.scales import number
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Group, Heading, Opening, offer
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import choose_loss
from pages.shell.page import Export, Page
from pages.shell.settings import Setting, choice, numeric
from pages.shell.summary import export_case
from pages.shell.view import BUDGET, DIVERGENCE, MATCH, SEED, View
from pages.tails.budgets import READS, budget_of, describe_way, is_matched, ranking, write_budget
from pages.tails.envelope import ABOVE, ENVELOPE, FOR_LESSONS, choose_above, compared
from pages.tails.illusion import ILLUSION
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
    sidebar = [controls.divergence(view), choose_loss(view), controls.matching(view)]
    yield Group("sidebar", sidebar)
    yield Opening(
        "How likely could a very large loss really be?",
        "Your model says that large losses are rare, but a distribution that is close to it can "
        "make them far more likely.",
    )
    yield ENVELOPE
    yield Heading(
        "Which divergences does your tail allow?",
        "Choose an assumption about the loss $h$. The strongest is on the left. A moment of order "
        r"$q$ is the mean of $h^q$, and an exponential moment is the mean of $e^{\lambda h}$ for "
        r"some $\lambda > 0$.",
    )
    yield controls.control(view, ASSUME, streamlit={"label_visibility": "collapsed"})
    yield USABLE
    yield Heading(
        "Could a sample have warned you?",
        "A sample is always bounded, so every bound computed from it is finite. Only the "
        "distribution's tail says whether the true one is.",
    )
    yield ILLUSION
    yield offer(view, "Draw new samples", {SEED: (view[SEED] + 1) % 1_000_000}, "new-samples")


def _allowed(view: View) -> dict[DivergenceSpec, bool | None]:
    """Whether the assumption makes each divergence finite. One with two names is listed once."""
    flattest = [power(flattest_power(view[ORDER]))] if view[ASSUME] == "moments" else []
    distinct: dict[object, DivergenceSpec] = {}
    for spec in [*EVERY, *flattest, view[DIVERGENCE]]:
        div = build_spec(spec)
        distinct.setdefault((div.f_latex, div.curvature) if isinstance(spec, Spec) else spec, spec)
    return {
        x: ASSUMPTIONS[view[ASSUME]].allows(build_spec(x), view[ORDER]) for x in distinct.values()
    }


def _ranking(view: View) -> list[Ranked]:
    return ranking(view, [spec for spec, allowed in _allowed(view).items() if allowed])


def _notes(view: View, count: int) -> Iterator[str]:
    if view[ASSUME] == "moments":
        least = exact_text(flattest_power(view[ORDER]))
        yield f"The power p needs the moment of order p/(p − 1), so any p ≥ {least} will do."
    left_out: dict[str, list[str]] = {}
    for spec, allowed in _allowed(view).items():
        if not allowed:
            why = f"Left out, because they need {build_spec(spec).need.phrase}"
            why = "Left out, because they may be infinite" if allowed is None else why
            left_out.setdefault(why, []).append(build_spec(spec).label)
    yield from (f"{why}: {', '.join(names)}." for why, names in left_out.items())
    if not is_matched(view) and count > 1:
        yield "All get the same budget here. It is fairer to match them by curvature."


def _tabulate(view: View) -> ResultTable:
    assumption, loss, order = ASSUMPTIONS[view[ASSUME]], view.loss, view[ORDER]
    rows = _ranking(view)
    is_broken = not assumption.holds(loss, order)
    broken = [f"{loss.label} does not satisfy this assumption."] if is_broken else []
    return ranking_table(
        f"Finite given {assumption.statement.format(order=order)}; the best on {loss.label} first",
        rows,
        loss,
        "Its budget" if is_matched(view) else "",
        points=False,
        notes=list(_notes(view, len(rows))),
        alerts=broken + outlier_alerts(rows, loss, view.size),
    )


def _draw_map(view: View) -> Figure | None:
    if not view[BUDGET]:  # each bound is the mean, and there is no frontier
        return None
    order = view[ORDER] if view[ASSUME] == "moments" else None
    return tail_map(view[BUDGET], is_matched(view), order)


def _list_controls(view: View) -> Controls | None:
    order = view[ORDER]
    slider = ORDER.slider(order, (min(order, 1.1), max(order, 6)), "linear", stream=True)
    return Controls([slider]) if view[ASSUME] == "moments" else None


def _write_caption(view: View) -> Caption:
    return Caption(  # the saved image is the map, which is about every Pareto law
        "Each bound is the largest mean within <i>ρ</i> = <b>{budget}</b>. {way}",
        "Power divergences on Pareto distributions; budget ρ = {budget}. {way}",
        {"budget": number(view[BUDGET]), "way": describe_way(view)},
    )


def _export(view: View) -> Export:
    rows = {row.spec: row for row in [*_ranking(view), *compared(view)]}
    lines = ["print('The model \\u03c0, its mean', loss.mean)"]
    lines += code.ranking(rows.values(), partial(write_budget, view))
    with suppress(fd.ConvergenceError):  # the page has said why it has no chart
        view = view.update({ABOVE: choose_above(view)})
        lines.append("chance = fd.survival(loss, above)")
        lines.append("print('The model \\u03c0, its chance of a large loss', chance)")
        for row in (row for row in compared(view) if row.budget is not None):
            ball = f"{code.divergence(row.spec)}, chance, {write_budget(view, row.div)}"
            lines.append(f"print({row.div.label!a}, 'at worst', fd.worst_probability({ball}))")
    return export_case(view, None, lines, partial(budget_of, view), named=[ABOVE])


USABLE = Board(
    "usable",
    [Chart("map", _draw_map, (ASSUME, ORDER, MATCH, BUDGET))],
    _list_controls,
    tables=[Chart("usable", _tabulate, (ASSUME, ORDER, *READS))],
    caption=_write_caption,
)
_BOARDS = [ENVELOPE, USABLE, ILLUSION, FOR_LESSONS]
_SETTINGS: tuple[Setting[Any], ...] = (ASSUME, ORDER, *READS, ABOVE, SEED)
PAGE = Page("tails", "Tails", _SETTINGS, _BOARDS, _show, export=_export)
