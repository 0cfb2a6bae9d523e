"""Compare's layout."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pages.compare.budgets import budget_of
from pages.compare.planes import PLANES
from pages.compare.ranking import RANKING, nu_code, ranking_code
from pages.compare.reweighting import REWEIGHTING
from pages.compare.settings import DETAIL, PRINTED, RANKED, SHARED_C, SHARED_LAM
from pages.compare.shared_plane import build_shared_plane
from pages.compare.tightness import LADDER, resolve_ladder, tightness_code
from pages.compare.worst_cases import DENSITIES, RATIOS
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Heading, Input, Link, Opening, Text
from pages.shell.loss_controls import choose_loss
from pages.shell.page import Export, Page
from pages.shell.settings import Changes
from pages.shell.several import COMPARED, choose_several, with_the_chosen
from pages.shell.summary import export_case
from pages.shell.view import CLIP, DIVERGENCE, FOLLOW, LAM, MATCH, C, View

_OPENING = Opening(
    "Which divergence gives the tightest bound?",
    "Each divergence is another way to measure how wrong your model is, so each gives another "
    "bound, which is a number that the true mean loss cannot exceed.",
)


def _set_detail(_: View, on: bool) -> Changes:
    return {DETAIL: "full" if on else "brief"}


def _show(view: View) -> Iterator[Block]:
    yield Group("sidebar", [choose_several(view), choose_loss(view)])
    yield _OPENING
    way = controls.control(view, MATCH, streamlit={"label_visibility": "collapsed"})
    fair = Link(
        "two-distributions",
        "Each allows a different set of truths. For a fair comparison, draw one truth →",
    )
    yield Group("row", [way and Text("Compare them by:", grows=False), way, fair])
    yield RANKING
    if view[MATCH] != "nu":
        yield [Heading("How does each bound depend on its scale and its shift?"), PLANES]
    yield [Heading("What does each worst case look like?"), RATIOS]
    if view.offers(DETAIL):
        label = "Show more: the worst cases themselves, and every bound for one divergence"
        yield Input("toggle", DETAIL.name, label, view[DETAIL] == "full", _set_detail)
    if view[DETAIL] == "brief":
        return
    yield DENSITIES
    yield Heading(
        "Which bounds does one divergence offer?",
        "The paper gives several, each with its own scale λ and shift c. They are at the budget "
        "that this divergence gets above.",
    )
    yield Columns([controls.divergence(view), controls.control(view, PRINTED)], [1, 2])
    yield LADDER


def _export(view: View) -> Export:
    form = "plain" if view[DETAIL] == "full" else None
    parts = tightness_code, nu_code, ranking_code
    lines = code.paragraphs(part(view) for part in parts)
    export = export_case(view, form, lines, partial(budget_of, view))
    way = f"The ranking is by this rule: {MATCH.titles[view[MATCH]].lower()}."
    return replace(export, summary=[*export.summary, way])


def _choose_defaults(view: View) -> Changes:
    """Choose an opening case in which every divergence takes part, the chosen one among them."""
    return {COMPARED: with_the_chosen(view), MATCH: "curvature", CLIP: 20.0}


def _resolve(view: View) -> View:
    if view[DIVERGENCE] not in COMPARED.default:  # or else the next visit could list others
        view = view.update({COMPARED: view[COMPARED]})
    if shared := build_shared_plane(view):
        view = view.update({SHARED_LAM: shared.point[0], SHARED_C: shared.point[1]})
    return resolve_ladder(view) if view[DETAIL] == "full" else view


PAGE = Page(
    "compare",
    "Compare",
    (*RANKED, SHARED_LAM, SHARED_C, DETAIL, DIVERGENCE, LAM, C, FOLLOW, PRINTED),
    [RANKING, PLANES, RATIOS, DENSITIES, LADDER, REWEIGHTING],
    _show,
    export=_export,
    defaults=_choose_defaults,
    resolve=_resolve,
)
