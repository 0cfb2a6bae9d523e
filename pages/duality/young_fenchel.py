"""f beside f*, with the gap f(t) + f*(s) − st between them. js/tangents.js places the lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, Parameter, exact_text, significant
from fdiv_core.losses import cached
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.panel import Action, Caption, Controls, Live, Term, Terms
from pages.charts.parts import box, guide
from pages.charts.scales import Span, padded, rounded
from pages.charts.theme import INK, MOMENT, MUTED, PAPER, PRICE, SHIFT, Line, Marker
from pages.exports import latex
from pages.shell.boards import Board, Chart
from pages.shell.settings import Setting, numeric
from pages.shell.view import DIVERGENCE, View

T = numeric(Parameter("t", "t", "A density ratio: the point on f", 0, 1e6), 2.0, "ratio", "moment")
S: Setting[float | None] = numeric(
    Parameter("s", "s", "A slope: the point on f\\*", -1e100, 1e100),
    None,
    "slope",
    "shift",
    doc="A slope: the point on f\\*. With none, it leaves a gap.",
    is_stale=lambda view, changed: DIVERGENCE in changed,  # another f has slopes on another scale
)

CURVE = Line(INK, 2.8)
_AT_T, _AT_S, _GAP = Line(MOMENT, 1.8), Line(SHIFT, 1.8, "6px,3px"), Line(PRICE, 5)
_WITH_ZERO = {"zeroline": True, "zerolinecolor": MUTED}
_POINTS = 400


@dataclass(frozen=True, eq=False)
class _Pair(Live):
    """f, f′, f* and f*′ over windows that correspond, with the heights worth showing."""

    follows = ("t", "s")

    t: Array
    f: Array
    slope: Array
    f_span: Span
    s: Array
    conjugate: Array
    ratio: Array
    conjugate_span: Span
    s_span: Span
    wall: float  # f′(∞)


def _slope_window(div: fd.Divergence) -> tuple[float, Span]:
    """The largest t that is shown at first, and the span of s that goes with it."""
    candidates = np.arange(1.5, 3.1, 0.25)
    heights = div.above_tangent(candidates)
    top = float(candidates[heights <= 20 * heights[0]].max(initial=1.5))
    near_zero, high = div.f_prime(np.array([0.05, top]))
    rise = high - div.unit_slope
    low = max(near_zero, div.unit_slope - 4 * rise)
    if div.slope_at_zero > div.unit_slope - 6 * rise:
        low = div.slope_at_zero - 0.2 * (high - div.slope_at_zero)
    if div.slope_at_infinity < high + 2 * (high - low):
        high = div.slope_at_infinity + 0.18 * (div.slope_at_infinity - low)
    if not -1e100 < low < high < 1e100:
        raise fd.ConvergenceError("The slopes of f are beyond the range of a float.")
    return top, (float(low), float(high))


@cached
def _pair(div: fd.Divergence, t_at: float, s_at: float) -> _Pair:
    """The windows widen only to take in a typed `t_at` or `s_at`."""
    top, (low, high) = _slope_window(div)
    top, wall = top if t_at <= top else 1.25 * t_at, div.slope_at_infinity
    if not low <= s_at <= high:
        low, high = padded(np.array([low, high, s_at]), 0.05)
    even, near_zero = np.linspace(0, top, _POINTS)[1:], np.geomspace(1e-6, 0.1, 60)
    t = np.unique(np.r_[even, near_zero, 1 - 1e-9, 1, 1 + 1e-9])
    f, slope, s = div.f(t), div.f_prime(t), np.linspace(low, high, _POINTS)
    if wall < high:
        s = np.r_[s[s < wall], wall - (high - low) * np.r_[np.geomspace(1e-9, 0.05, 80), 0]]
    s = np.unique(np.r_[s, slope[(slope > low) & (slope < high)][::8]])
    conjugate, ratio = div.conjugate(s), div.conjugate_prime(s)
    # The tangents' intercepts and the first gap should be in view, but not the poles of f or f*.
    shown = (slope >= low) & (t > 0.01)
    intercept = (f - t * slope)[np.searchsorted(t, min(2, 0.75 * top))]
    t_first, s_first = min(2, top), np.clip(div.f_prime(np.array([0.6])), low, high)
    f_span = padded(np.r_[f[shown], intercept, s_first * t_first - div.conjugate(s_first)])
    foot = s_first * t_first - div.f(np.array([t_first]))
    conjugate_span = padded(np.r_[conjugate[ratio <= 2 * top], foot], 0.15)
    return _Pair(
        "tangents", t, f, slope, f_span, s, conjugate, ratio, conjugate_span, (low, high), wall
    )


def _first_slope(div: fd.Divergence, t: float) -> float:
    """A round s that leaves a gap to see."""
    low, high = _slope_window(div)[1]
    slope = div.f_prime(np.array(0.6 if t >= 1 else 1.6)).item()
    return rounded(min(max(slope, low), high), (high - low) / 50)


def choose_slope(view: View) -> float:
    """Choose s: the user's, or else the first."""
    s = view[S]
    return _first_slope(view.div, view[T]) if s is None else s


def _preview(view: View) -> _Pair:
    return _pair(view.div, view[T], choose_slope(view))


def _closing_slope(div: fd.Divergence, t: float, slope: float) -> float:
    """f′(t), with as few digits, from seven up, as still close the gap."""
    shorter = (significant(slope, digits) for digits in range(7, 17))
    return next((s for s in shorter if fd.young_fenchel(div, t, s).gap == 0), slope)


def _draw_line(
    uid: str, looks: Line, span: Any, slope: float, intercept: float, name: str
) -> Trace:
    ends = np.array(span)
    is_finite = np.isfinite([slope, intercept]).all()
    return guide(uid, looks, ends, intercept + slope * ends if is_finite else np.inf, name)


def _draw_marks(prefix: str, at: tuple[float, float], own: str, other: str) -> list[Trace]:
    """Draw the point at which the gap would close, and this chart's own point."""
    name = "t" if prefix == "f" else "s"
    hollow = Marker(PAPER, 9, line=Line(other))
    return [
        Trace(f"{prefix}-twin", f"the {name} with no gap", marker=hollow, is_data=False),
        Trace(f"{prefix}-point", f"your {name}", None, *at, marker=Marker(own, 13)),
    ]


def _draw_f(view: View) -> Figure:
    pair, t, s = _preview(view), view[T], choose_slope(view)
    found, span = fd.young_fenchel(view.div, t, s), (0, pair.t[-1])
    traces = [
        _draw_line("f-support", _AT_S, span, s, -found.conjugate, "the line s·t − f*(s)"),
        _draw_line("f-tangent", _AT_T, span, found.slope, found.intercept, "tangent at t"),
        Trace("f", "f", CURVE, pair.t, pair.f),
        guide("f-gap", _GAP, t, [found.f - found.gap, found.f], "gap"),
        *_draw_marks("f", (t, found.f), MOMENT, SHIFT),
    ]
    across = Axis("ratio t", (-0.04 * pair.t[-1], pair.t[-1]), symbol="t", plotly=_WITH_ZERO)
    up = Axis("f(t)", pair.f_span, symbol="f", plotly=_WITH_ZERO)
    title = "f never dips below the line of slope s"
    return Figure(title, across, up, traces, size="tall", hint="drag t", drags="t")


def _draw_conjugate(view: View) -> Figure:
    div, pair, t, s = view.div, _preview(view), view[T], choose_slope(view)
    found, high = fd.young_fenchel(div, t, s), pair.s_span[1]
    tangent = found.ratio, found.conjugate - s * found.ratio
    wall = box("wall", "f* = +∞", (pair.wall, high), pair.conjugate_span)
    traces = [
        *([wall] if pair.wall < high else []),
        _draw_line("conjugate-support", _AT_T, pair.s_span, t, -found.f, "the line s·t − f(t)"),
        _draw_line("conjugate-tangent", _AT_S, pair.s_span, *tangent, "tangent at s"),
        Trace("conjugate", "f*", CURVE, pair.s, pair.conjugate),
        guide("conjugate-gap", _GAP, s, [s * t - found.f, found.conjugate], "gap"),
        *_draw_marks("conjugate", (s, found.conjugate), SHIFT, MOMENT),
    ]
    title = "f* shows the same gap, with s and t swapped"
    up = Axis("f*(s)", pair.conjugate_span, symbol="f*", plotly=_WITH_ZERO)
    across = Axis("slope s", pair.s_span, symbol="s")
    return Figure(title, across, up, traces, size="tall", hint="drag s", drags="s")


def _list_fallback(view: View) -> Controls:
    s = view[S] or 0.0
    t_slider = T.slider(view[T], (0.02, max(view[T], 3)), "linear")
    return Controls([t_slider, S.slider(s, (s - abs(s) - 1, s + abs(s) + 1), "linear")])


def _list_controls(view: View) -> Controls:
    pair, t, s = _preview(view), view[T], choose_slope(view)
    found = fd.young_fenchel(view.div, t, s)
    closing = _closing_slope(view.div, t, found.slope)
    matching_t = significant(found.ratio, 9) if 0 < found.ratio < 1e6 else None
    sliders = [
        T.slider(t, (min(t, 0.02), pair.t[-1]), "linear", snap=matching_t),
        S.slider(s, pair.s_span, "linear", snap=closing),
    ]
    return Controls(sliders, Action("Close the gap", {S.name: exact_text(closing)}))


def _read_out(view: View) -> Terms:
    parts: list[Term | str] = [Term("f", "<i>f</i>&hairsp;(<i>t</i>)", "moment"), "+"]
    parts += [Term("conjugate", "<i>f</i>&hairsp;*(<i>s</i>)", "shift"), "−"]
    parts += [Term("product", "<i>s</i>·<i>t</i>"), "=", Term("gap", "gap ≥ 0", "price")]
    note = "The gap closes at s = {slope}, which is the slope of f at your t."
    return Terms(parts, fd.young_fenchel(view.div, view[T], choose_slope(view))._asdict(), note)


def _write_caption(view: View) -> Caption:
    html = (
        "If the truth makes an outcome <i>t</i> times as likely as your model does, the divergence "
        "(<b>{divergence}</b>) charges <i>f</i>&hairsp;(<i>t</i>) for it. Raise a line of slope "
        "<i>s</i> until it touches <i>f</i>. The line is then <i>s</i>·<i>t</i> − "
        "<i>f</i>&hairsp;*(<i>s</i>), and the number <i>f</i>&hairsp;*(<i>s</i>) is called the "
        "conjugate. The gap between <i>f</i> and the line is never negative:"
    )
    return Caption(html, "{divergence}; t = {t}; s = {s}", {"divergence": view.div.label})


PAIR = Board(
    "pair",
    [
        Chart("f", _draw_f, (DIVERGENCE, T, S), _preview),
        Chart("conjugate", _draw_conjugate, (DIVERGENCE, T, S), _preview),
    ],
    _list_controls,
    caption=_write_caption,
    readout=_read_out,
    fallback=_list_fallback,
)


def pair_code(view: View) -> Iterator[str]:
    """Python that prints the numbers of this section."""
    fd.young_fenchel(view.div, view[T], choose_slope(view))
    yield "pair = fd.young_fenchel(div, t, s)"
    yield "print('f, conjugate and product', pair.f, pair.conjugate, pair.product)"
    yield "print('gap', pair.gap)"
    yield "print('the gap closes at this slope, or this ratio', pair.slope, pair.ratio)"


def write_pair_latex(view: View) -> list[str]:
    """Write the numbers of this section as formulas."""
    t, s = view[T], choose_slope(view)
    found = fd.young_fenchel(view.div, t, s)
    f, conjugate, product, gap, slope = (
        latex.number(x, 7)
        for x in (found.f, found.conjugate, found.product, found.gap, found.slope)
    )
    return [
        rf"t = {latex.number(t)}, \quad s = {latex.number(s)}, \quad f'(t) = {slope}",
        rf"f(t) = {f}, \quad f^*(s) = {conjugate}, \quad st = {product}",
        rf"f(t) + f^*(s) - st = {gap} \ge 0",
    ]
