"""Compare's layout."""

from collections.abc import Iterator
from dataclasses import replace

from pages.compare import settings
from pages.compare.ranking import ranking, ranking_section
from pages.compare.settings import BOOST, LAST_SEEN, PRINTED, TAIL
from pages.compare.tightness import tightness_section
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Export, Group, Heading, Page, Remember, Section, Text
from pages.shell.several import COMPARED, choose_several
from pages.shell.summary import case_export
from pages.shell.view import CASE, DIVERGENCE, FOLLOW, LAM, MATCH, C, View

_WAYS = {
    "raw": "Every divergence gets the same number ρ. That is simple but not fair: doubling f "
    "halves what ρ allows.",
    "curvature": "Each gets ρ times its curvature f″(1), so all allow the same small moves and "
    "differ only on large ones.",
    "nu": "You shape one ν. Each divergence measures its own distance to it, and bounds the same "
    "true mean from above.",
}


def _show(view: View) -> Iterator[Block]:
    yield Remember({LAST_SEEN: view[DIVERGENCE]})
    yield Group("sidebar", [choose_several(view), controls.loss(view)])
    way = controls.control(view, MATCH, streamlit={"label_visibility": "collapsed"})
    yield Group("row", [way, Text(_WAYS[view[MATCH]], "caption")])
    yield Section("ranking", ranking_section)
    yield Heading(
        "A ladder of tightness", "One divergence, one budget, and every bound on offer for them."
    )
    yield Columns([controls.divergence(view), controls.control(view, PRINTED)], [1, 2])
    yield Section("ladder", tightness_section)


def _export(view: View) -> Export:
    export = case_export(view, "plain", code.ranking(ranking(view)))
    way = f"The ranking is by this rule: {MATCH.titles[view[MATCH]].lower()}."
    return replace(export, summary=[*export.summary, way])


_SETTINGS = (COMPARED, *CASE, MATCH, TAIL, BOOST, LAM, C, FOLLOW, PRINTED)
PAGE = Page("compare", "Compare", _SETTINGS, _show, _export, 20.0, settings.on_arrival)
