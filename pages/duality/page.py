"""Duality's layout."""

from collections.abc import Iterator

from pages.duality.remarks import remarks_section
from pages.duality.shape import shape_section
from pages.duality.theorem import theorem_section
from pages.duality.young_fenchel import S, T, fallback, pair_section
from pages.exports.code import literal
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Export, Group, Heading, Page, Section, formula
from pages.shell.summary import case_export
from pages.shell.view import CASE, FOLLOW, LAM, C, View


def _show(view: View) -> Iterator[Block]:
    yield Group("sidebar", [controls.divergence(view, with_formula=False), controls.loss(view)])
    yield Columns([controls.formula_box(view, key) for key in "fg"])
    yield Section("pair", pair_section, fallback=fallback(view))
    yield Columns(
        [formula(f"f(t) = {view.div.f_latex}"), formula(f"f^*(s) = {view.div.conjugate_latex}")]
    )
    yield Heading("The shape of f")
    yield Section("shape", shape_section)
    yield Heading(
        "Theorem 1: the best c gives the exact transform",
        "Young–Fenchel at $t = d\\nu/d\\pi$ and $s = \\lambda(h - c)$, averaged under π, bounds "
        "$\\mathbb{E}_\\nu h - D_f/\\lambda$ for every ν. The least such bound is $1/\\lambda$ "
        "times the Legendre transform of $D_f$ at $\\lambda h$.",
    )
    yield Section("theorem", theorem_section)
    yield Heading("Remarks 6 and 7: the price of the budget, and of a smoother conjugate")
    yield Section("remarks", remarks_section)


def _export(view: View) -> Export:
    more = []
    if view[S] is not None:
        more.append(
            f"print(fd.bound(div, fd.empirical([{literal(view[S])}]), 0, lam=1, c=0))  # f*(s)"
        )
    if view[LAM] and view[C] is not None:
        point = f"lam={literal(view[LAM])}, c={literal(view[C])}"
        more.append(f"print(fd.bound(div, loss, 0, {point}))  # Theorem 1's plain form")
    return case_export(view, "plain", more)


PAGE = Page("duality", "Duality", (*CASE, T, S, LAM, C, FOLLOW), _show, _export)
