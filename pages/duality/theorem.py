"""Theorem 1 at one λ and budget 0: each form, and the mass E f*′, as c varies."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.bounds import forms_of, rounded_inside, why_infinite
from fdiv_core.common import Array, exact_text
from fdiv_core.losses import cached
from fdiv_core.paper import forms_along_c, mass_along_c
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.panel import Action, Caption, Controls, Frames, Slider, Term, Terms, Tone
from pages.charts.parts import cursor, dot, follower
from pages.charts.scales import DIGITS, Warp, extra_digits, number
from pages.charts.theme import CLOSED_LINES, FORM_LINES, GOLD, MOMENT, STAR, Line
from pages.exports import latex
from pages.exports.code import literal
from pages.shell.blocks import Block, plain
from pages.shell.boards import Board, Chart
from pages.shell.point import POINT
from pages.shell.remedies import explain_infinity
from pages.shell.view import CASE, FOLLOW, LAM, C, View, once_per_view

DERIVATION = (
    r"Choose any scale $\lambda > 0$ and shift $c$. Put $t = d\nu/d\pi$ and "
    r"$s = \lambda(h - c)$ in the inequality above, and average under π. With $D$ for the "
    r"divergence of ν from π, that gives"
    "\n\n"
    r"$\displaystyle \mathbb{E}_\nu h - D/\lambda \le "
    r"c + \mathbb{E}_\pi f^*(\lambda(h - c))/\lambda.$"
    "\n\n"
    r"Since $D \le \rho$, adding $\rho/\lambda$ to the right side bounds the mean of $h$ under ν."
)
_MEANINGS = {
    "plain": "<b>Plain</b> is its right side.",
    "refined": "<b>Refined</b> is the tighter form that this divergence allows.",
    "extended": "<b>Extended</b> uses a smoother conjugate, which the next part explains.",
}
_LINES = FORM_LINES | {"extended": CLOSED_LINES[0]}
_TIGHTEST_FIRST: tuple[Tone, ...] = ("refined", "plain", "extended")


class _Search(NamedTuple):
    axis: Axis
    c: Array
    forms: dict[str, Array]
    mass: Array
    exact: float
    best_c: float
    inset: float
    best_mass: float


@cached
def _search(div: fd.Divergence, loss: fd.Loss, lam: float, c_at: float) -> _Search:
    transform = fd.exact_transform(div, loss, lam)
    best_c = transform.c
    width = min(div.typical_curvature, 1e3 * loss.spread * lam, 4 * abs(div.wall_slope) or math.inf)
    width = (width if math.isfinite(div.curvature) else 0.3) / lam
    if not 1e-12 * abs(best_c) < width < math.inf:
        raise fd.ConvergenceError("The valley is too narrow here to be drawn.")
    warp = Warp(best_c, width)
    wall = float(warp.position(div.c_limit(loss, np.array(lam))))
    at = float(np.clip(warp.position(c_at), -30, 30))
    span = min(max(-1.0, wall - 0.2), math.floor(4 * at) / 4), max(1.25, math.ceil(4 * at) / 4)
    positions = np.r_[np.linspace(*span, 120), 0]
    if wall > span[0]:
        positions = np.r_[positions, wall + np.geomspace(1e-6, 0.1, 20)]
    c = warp.value(np.unique(positions))
    curves = forms_along_c(div, loss.sketch(), lam, c), mass_along_c(div, loss.sketch(), lam, c)
    # A little inside, so that a c* on the wall has a mass too.
    inset = 0.0 if transform.mass(best_c) < math.inf else 1e-9 * width
    best = transform.value, best_c, inset, transform.mass(best_c + inset)
    return _Search(Axis("shift c", span, warp, "c"), c, *curves, *best)


def _printable_best(div: fd.Divergence, loss: fd.Loss, lam: float, search: _Search) -> float:
    """c*, with as few digits, from seven up, as still give the exact transform."""
    allowed = search.exact + 1e-10 * (abs(search.exact) + loss.spread)
    shorter = (rounded_inside(div, loss, lam, search.best_c, digits)[1] for digits in range(7, 17))
    return next((c for c in shorter if fd.bound(div, loss, 0, lam, c) <= allowed), search.best_c)


class _Scene(NamedTuple):
    lam: float
    c: float
    search: _Search
    now: dict[str, float]  # the exact transform, each form from the tightest on, and the mass
    best_c: float


def _is_finite(view: View) -> bool:
    """Whether some c gives a finite bound at the user's λ."""
    case = view.case
    return case.has_finite_points and POINT.place(view, case)[0] < case.div.lam_limit(case.loss)


@once_per_view
def _build_scene(view: View) -> _Scene:
    div, loss = view.div, view.loss
    lam, c = POINT.place(view, view.case)
    search, here = _search(div, loss, lam, c), (div, loss, lam, np.array([c]))
    forms = forms_along_c(*here)
    now = {"transform": search.exact, "mass": mass_along_c(*here).item()}
    before = search.exact
    for form in (form for form in _TIGHTEST_FIRST if form in forms):
        # Two terms that differ only by rounding could be printed in the wrong order.
        tied = abs(forms[form].item() - before) <= 1e-9 * (abs(before) + loss.spread) < math.inf
        now[form] = before = before if tied else forms[form].item()
    return _Scene(lam, c, search, now, _printable_best(div, loss, lam, search))


def _list_traces(
    scene: _Scene, name: str, level: Trace, star: float, *curves: Trace
) -> list[Trace]:
    best = dot("star", STAR, scene.search.best_c, star, "c*")
    dots = [follower(curve, scene.c, scene.now[curve.uid]) for curve in curves]
    return [cursor(scene.c, name), level, *curves, best, *dots]


def _draw_forms(view: View) -> Figure:
    scene = _build_scene(view)
    search = scene.search
    exact, plain_form = search.exact, search.forms["plain"]
    rise = float(np.quantile(plain_form[np.isfinite(plain_form)], 0.8)) - exact or view.loss.spread
    up = Axis("bound, without ρ/λ", (exact - 0.12 * rise, exact + 1.1 * rise), symbol="bound")
    if not up.span[0] < up.span[1] < math.inf:
        raise fd.ConvergenceError("The bound is too flat or too steep here to be drawn.")
    forms = [Trace(k, k, _LINES[k], search.c, y, label=k) for k, y in search.forms.items()]
    least = Trace("exact", "exact transform", GOLD, ..., exact, label="exact")
    title = "At the best shift, the star, the inequality loses nothing"
    return Figure(
        title, search.axis, up, _list_traces(scene, "forms", least, exact, *forms), drags="c"
    )


def _draw_mass(view: View) -> Figure:
    scene = _build_scene(view)
    search = scene.search
    title = "There the ν that closes every gap has a total of 1"
    if abs(search.best_mass - 1) >= 1e-6:
        title = "No shift gives a total of 1, so the best is at the edge"
    up = Axis("total of ν: the mean of f*′(s)", (0, 2.5), symbol="E f*′")
    one = Trace("one", "mass 1", GOLD, ..., 1, label="a total of 1")
    mass = Trace("mass", "E f*′", Line(MOMENT, 2.4), search.c, search.mass, label="total")
    traces = _list_traces(scene, "mass", one, search.best_mass, mass)
    return Figure(title, search.axis, up, traces, drags="c")


def _explain(view: View) -> Iterator[Block]:
    if not view.case.has_finite_points:
        yield explain_infinity(view)
    elif not _is_finite(view):
        why = why_infinite(view.div, view.loss, *POINT.place(view, view.case), DIGITS)
        yield plain(f"The bound is +∞ at this λ, for every c. {why}")


def _lam_slider(view: View) -> Slider:
    point = POINT.place(view, view.case)
    return LAM.slider(point[0], view.case.window_at(point)[0].lam_span, stream=True)


def _list_fallback(view: View) -> Controls | None:
    with suppress(fd.InputError, fd.ConvergenceError):
        return Controls([_lam_slider(view)]) if view.case.has_finite_points else None
    return None


def _list_controls(view: View) -> Controls:
    scene, lams = _build_scene(view), _lam_slider(view)
    shifts = C.slider(scene.c, scene.search.axis.span, scene.search.axis.scale, snap=scene.best_c)
    action = Action("Go to c*", {C.name: exact_text(scene.best_c), FOLLOW.name: "0"})
    return Controls([lams, shifts], action, follow=view[FOLLOW])


def _read_out(view: View) -> Terms:
    """Write the chain from the exact transform to the loosest form."""
    scene = _build_scene(view)
    parts: list[Term | str] = [Term("transform", "exact")]
    for form in (form for form in _TIGHTEST_FIRST if form in scene.now):
        parts += ["≤", Term(form, form, form)]
    note = (
        f"The best shift is c* = {number(scene.best_c, DIGITS + extra_digits(view.loss))}. The "
        f"total of ν is {number(scene.search.best_mass)} there, and {{mass}} at your c."
    )
    return Terms(parts, scene.now, note)


def _write_caption(view: View) -> Caption:
    meanings = (
        "For <b>{divergence}</b> and the loss <b>{loss}</b>, <b>exact</b> is the largest that the "
        f"left side can be. {' '.join(_MEANINGS[form] for form in _build_scene(view).search.forms)}"
    )
    words = {"divergence": view.div.label, "loss": view.loss.label}
    return Caption(meanings, "{divergence}; loss {loss}; λ = {lam}; budget ρ = 0", words)


def _preview(view: View) -> Frames:
    return Frames(C.name)


_READS = (*CASE, LAM, C, FOLLOW)
THEOREM = Board(
    "theorem",
    [Chart("forms", _draw_forms, _READS, _preview), Chart("mass", _draw_mass, _READS, _preview)],
    _list_controls,
    caption=_write_caption,
    readout=_read_out,
    above=_explain,
    applies=_is_finite,
    fallback=_list_fallback,
)


def theorem_code(view: View) -> Iterator[str]:
    """Python that prints the numbers of this section."""
    if not _is_finite(view):
        return
    scene = _build_scene(view)
    div, inset = view.div, scene.search.inset
    yield "# Theorem 1, at the budget 0"
    yield "exact = fd.exact_transform(div, loss, lam)"
    yield "print('exact transform, and c*', exact.value, exact.c)"
    best_c = f"exact.c + {literal(inset)}" if inset else "exact.c"
    yield f"print('total mass of nu at c* and at c', exact.mass({best_c}), exact.mass(c))"
    for form in forms_of(div):
        yield f"print({form!r}, fd.bound(div, loss, 0, lam, c, {form!r}))"
    if div.curvature_at_zero is not None:
        yield "print('extended', fd.extended_bound(div, loss, 0, lam, c))"


def write_theorem_latex(view: View) -> Iterator[str]:
    """Write the numbers of this section as formulas."""
    if not _is_finite(view):
        return
    scene = _build_scene(view)
    exact = r"\sup_\nu \{\mathbb{E}_\nu h - D_f(\nu, \pi)/\lambda\}"
    best = latex.number(scene.search.exact, 7), latex.number(scene.best_c, 7)
    yield rf"{exact} = {best[0]}, \quad c^* = {best[1]}"
    forms = (form for form in _TIGHTEST_FIRST if form in scene.now)
    yield r", \quad ".join(rf"\text{{{x}}} = {latex.number(scene.now[x], 7)}" for x in forms)
