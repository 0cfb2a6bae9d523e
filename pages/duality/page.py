"""Duality's layout."""

from collections.abc import Iterator

from pages.duality.remarks import remarks_code, remarks_section
from pages.duality.shape import shape_section
from pages.duality.theorem import DERIVATION, theorem_code, theorem_section
from pages.duality.young_fenchel import S, T, fallback, pair_code, pair_section
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Export, Group, Page, Section, Text, formula
from pages.shell.summary import case_export
from pages.shell.view import CASE, FOLLOW, LAM, C, View


def _show(view: View) -> Iterator[Block]:
    own = controls.offer_formula(view)
    yield Group("sidebar", [controls.divergence(view), own, controls.loss(view)])
    yield Section("pair", pair_section, fallback=fallback(view))
    yield Columns(
        [formula(f"f(t) = {view.div.f_latex}"), formula(f"f^*(s) = {view.div.conjugate_latex}")]
    )
    yield Group(
        "fold",
        [Text(DERIVATION), Section("theorem", theorem_section)],
        "How does the bound follow from this? (Theorem 1)",
    )
    yield Group(
        "fold",
        Section("remarks", remarks_section),
        "What do more budget and a smoother conjugate cost? (Remarks 6 and 7)",
    )
    yield Group(
        "fold",
        Section("shape", shape_section),
        "Does the refined form hold for this f, and what is its reverse?",
    )


def _export(view: View) -> Export:
    parts = pair_code, theorem_code, remarks_code
    return case_export(view, "plain", code.paragraphs(part(view) for part in parts))


PAGE = Page("duality", "Duality", (*CASE, T, S, LAM, C, FOLLOW), _show, _export)
