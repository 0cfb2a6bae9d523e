"""Compare's layout."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from pages.charts.case import USUAL_FOUR
from pages.compare import settings
from pages.compare.budgets import budget_of
from pages.compare.ranking import densities_section, nu_code, ranking_code, ranking_section
from pages.compare.reweighting import reweighting
from pages.compare.settings import BOOST, DETAIL, LAST_SEEN, PRINTED, SHARED_C, SHARED_LAM, TAIL
from pages.compare.tightness import tightness_code, tightness_section
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import (
    Block,
    Columns,
    Export,
    Group,
    Heading,
    Input,
    Page,
    Remember,
    Section,
    Text,
)
from pages.shell.settings import Changes
from pages.shell.several import COMPARED, choose_several
from pages.shell.summary import case_export
from pages.shell.view import CASE, DIVERGENCE, FOLLOW, LAM, MATCH, C, View

_WAYS = {
    "raw": "Every divergence gets the same number ρ. That is simple but not fair: doubling f "
    "halves what ρ allows.",
    "curvature": "Each gets ρ times its curvature f″(1), so all allow the same small changes of π "
    "and differ only on large ones.",
    "nu": "You shape one ν. Each divergence measures its own distance to it, and bounds the same "
    "true mean from above.",
}


def _set_detail(_: View, on: bool) -> Changes:
    return {DETAIL: "full" if on else "brief"}


def _show(view: View) -> Iterator[Block]:
    yield Remember({LAST_SEEN: view[DIVERGENCE]})
    yield Group("sidebar", [choose_several(view), controls.loss(view)])
    way = controls.control(view, MATCH, streamlit={"label_visibility": "collapsed"})
    yield Group("row", [way, Text(_WAYS[view[MATCH]], "caption")])
    yield Section("ranking", ranking_section)
    if view.offers(DETAIL):
        label = "Show more: the worst cases themselves, and every bound for one divergence"
        yield Input("toggle", DETAIL.name, label, view[DETAIL] == "full", _set_detail)
    if view[DETAIL] == "brief":
        return
    yield Section("densities", densities_section)
    yield Heading(
        "A ladder of tightness",
        "Every bound on offer for one divergence, at the budget that it gets above.",
    )
    yield Columns([controls.divergence(view), controls.control(view, PRINTED)], [1, 2])
    yield Section("ladder", tightness_section)


def _export(view: View) -> Export:
    form = "plain" if view[DETAIL] == "full" else None
    parts = tightness_code, nu_code, ranking_code  # the last one reuses the name div
    export = case_export(
        view, form, code.paragraphs(part(view) for part in parts), partial(budget_of, view)
    )
    way = f"The ranking is by this rule: {MATCH.titles[view[MATCH]].lower()}."
    return replace(export, summary=[*export.summary, way])


def _left_out(query: Mapping[str, str]) -> Changes:
    """A link with any setting in it keeps the meaning that it had in version 1."""
    if query:
        return {}
    return {COMPARED: USUAL_FOUR, MATCH: "curvature", DETAIL: "brief"}


_SETTINGS = (
    COMPARED,
    *CASE,
    MATCH,
    SHARED_LAM,
    SHARED_C,
    TAIL,
    BOOST,
    DETAIL,
    LAM,
    C,
    FOLLOW,
    PRINTED,
)
PAGE = Page(
    "compare",
    "Compare",
    _SETTINGS,
    _show,
    _export,
    20.0,
    settings.on_arrival,
    _left_out,
    lesson_charts={"reweighting": reweighting},
    minor_controls=[SHARED_C.name],
)
