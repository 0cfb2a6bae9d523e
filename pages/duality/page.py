"""Duality's layout."""

from collections.abc import Iterator
from contextlib import suppress

import fdiv_core as fd
from pages.duality.remarks import REMARKS, remarks_code
from pages.duality.shape import SHAPE
from pages.duality.theorem import DERIVATION, THEOREM, theorem_code
from pages.duality.young_fenchel import PAIR, S, T, choose_slope, pair_code
from pages.exports import code
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Text, formula
from pages.shell.loss_controls import choose_loss
from pages.shell.page import Export, Page
from pages.shell.point import resolve_point
from pages.shell.summary import export_case
from pages.shell.view import CASE, FOLLOW, LAM, C, View


def _show(view: View) -> Iterator[Block]:
    own = controls.offer_formula(view)
    yield Group("sidebar", [controls.divergence(view), own, choose_loss(view)])
    yield PAIR
    yield Columns(
        [formula(f"f(t) = {view.div.f_latex}"), formula(f"f^*(s) = {view.div.conjugate_latex}")]
    )
    yield Group(
        "fold",
        [Text(DERIVATION), THEOREM],
        "How does the bound follow from this? (Theorem 1)",
    )
    yield Group(
        "fold",
        REMARKS,
        "What do more budget and a smoother conjugate cost? (Remarks 6 and 7)",
    )
    yield Group("fold", SHAPE, "Does the refined form hold for this f, and what is its reverse?")


def _export(view: View) -> Export:
    parts = pair_code, theorem_code, remarks_code
    return export_case(view, "plain", code.paragraphs(part(view) for part in parts), named=(T, S))


def _resolve(view: View) -> View:
    with suppress(fd.ConvergenceError):  # the other boards may still be drawn
        view = view.update({S: choose_slope(view)})
    return resolve_point(view)


_SETTINGS = (*CASE, T, S, LAM, C, FOLLOW)
_BOARDS = [PAIR, THEOREM, REMARKS, SHAPE]
PAGE = Page("duality", "Duality", _SETTINGS, _BOARDS, _show, export=_export, resolve=_resolve)
