"""Duality's layout."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import fdiv_core as fd
from pages.duality.remarks import REMARKS, remarks_code
from pages.duality.shape import SHAPE
from pages.duality.theorem import DERIVATION, THEOREM, theorem_code, write_theorem_latex
from pages.duality.young_fenchel import PAIR, S, T, choose_slope, pair_code, write_pair_latex
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Opening, Text, formula
from pages.shell.loss_controls import choose_loss
from pages.shell.page import Export, Page
from pages.shell.point import resolve_point
from pages.shell.summary import export_case
from pages.shell.view import CASE, FOLLOW, LAM, C, View

_CREDIT = (
    "See {} of Picard-Weibel and Guedj, *On change of measure inequalities for f-divergences* "
    "(arXiv 2202.05568, version 1)."
)


def _show(view: View) -> Iterator[Block]:
    own = controls.offer_formula(view)
    yield Group("sidebar", [controls.divergence(view), own, choose_loss(view)])
    yield Opening(
        "Why does the bound hold?",
        "Every bound in this app comes from one fact, which is that a curve that bends upwards "
        "never dips below a line that touches it.",
    )
    yield PAIR
    yield Columns(
        [formula(f"f(t) = {view.div.f_latex}"), formula(f"f^*(s) = {view.div.conjugate_latex}")]
    )
    if "_+" in view.div.conjugate_latex:
        yield Text("A small + after a number turns it into 0 if it is negative.", "caption")
    yield Group(
        "fold",
        [Text(DERIVATION), THEOREM, Text(_CREDIT.format("Theorem 1"), "caption")],
        "How does the bound follow from this?",
    )
    yield Group(
        "fold",
        [REMARKS, Text(_CREDIT.format("Remarks 6 and 7"), "caption")],
        "What do more budget and a smoother conjugate cost?",
    )
    yield Group("fold", SHAPE, "Does the refined form hold for this f, and what is its reverse?")


def _export(view: View) -> Export:
    parts = pair_code, theorem_code, remarks_code
    export = export_case(view, "plain", code.paragraphs(part(view) for part in parts), named=(T, S))
    formulas = list(export.formulas)
    with suppress(fd.InputError, fd.ConvergenceError):  # the page has said why it lacks a part
        formulas[2:2] = write_pair_latex(view)  # right after f and f*
        formulas += write_theorem_latex(view)
    return replace(export, formulas=formulas)


def _resolve(view: View) -> View:
    with suppress(fd.ConvergenceError):  # the other boards may still be drawn
        view = view.update({S: choose_slope(view)})
    return resolve_point(view)


_SETTINGS = (*CASE, T, S, LAM, C, FOLLOW)
_BOARDS = [PAIR, THEOREM, REMARKS, SHAPE]
PAGE = Page("duality", "Duality", _SETTINGS, _BOARDS, _show, export=_export, resolve=_resolve)
