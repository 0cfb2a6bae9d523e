"""Duality's layout."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import fdiv_core as fd
from pages.charts.case import CHI2
from pages.duality.remarks import REMARKS, remarks_code
from pages.duality.shape import SHAPE
from pages.duality.theorem import DERIVATION, THEOREM, theorem_code, write_theorem_latex
from pages.duality.young_fenchel import PAIR, S, T, choose_slope, pair_code, write_pair_latex
from pages.exports import code, prose
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Opening, Prose, Text, formula
from pages.shell.loss_controls import choose_loss
from pages.shell.page import Export, Page
from pages.shell.point import resolve_point
from pages.shell.summary import export_case
from pages.shell.view import CASE, DIVERGENCE, FOLLOW, LAM, C, View

_CREDIT = (
    "See {} of Picard-Weibel and Guedj, *On change of measure inequalities for f-divergences* "
    "(arXiv 2202.05568, version 1)."
)
_TO_THE_BOUND = (
    r"**This bounds a mean.** For an outcome with the loss $h$, set $s = \lambda(h - c)$, with any "
    r"scale $\lambda > 0$ and shift $c$. Now average the gap under the model. The mean of $f(t)$ "
    r"is the divergence, which is at most the budget $\rho$. Multiplying by $t$ turns the model's "
    r"chances into the true ones, so the mean of $s \cdot t$ is $\lambda$ × (true mean − $c$). "
    r"So $\rho$ plus the mean of the conjugate is at least that much. Solve that for the true "
    "mean, and you have the formula on Explore, whose green part holds the mean of the conjugate."
)
_TWO_FORMS = Text(
    "χ² is also written with (t − 1)². Since t averages to 1, both give the same divergence. A "
    "charge may be negative, but the mean charge never is.",
    "caption",
)
_PLUS = Text("The small + after a number turns it into 0 if it is negative.", "caption")


def _show(view: View) -> Iterator[Block]:
    own = controls.offer_formula(view)
    yield Group("sidebar", [controls.divergence(view), own, choose_loss(view)])
    yield Opening(
        "Why does the bound hold?",
        "Every bound on a mean loss in this app comes from the fact that a curve that bends "
        "upwards never dips below a line that touches it.",
    )
    yield [PAIR, Prose("words-under-gap", prose.html(_TO_THE_BOUND))]
    charge = [
        formula(f"f(t) = {view.div.f_latex}"),
        _TWO_FORMS if view[DIVERGENCE] == CHI2 else None,
    ]
    has_plus = "_+" in view.div.conjugate_latex
    conjugate = [formula(f"f^*(s) = {view.div.conjugate_latex}"), _PLUS if has_plus else None]
    yield Columns([charge, conjugate])
    yield Group(
        "fold",
        [Text(DERIVATION), THEOREM, Text(_CREDIT.format("Theorem 1"), "caption")],
        "How does the bound follow from this, and what does it lose?",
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
