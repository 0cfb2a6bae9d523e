"""Pictures of an infinite bound: the optimum against the clip level, and against the power p."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_FLOOR

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, limit_text
from fdiv_core.divergences import least_power
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from pages.charts.case import Point, build_spec, clipped, power
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.landscape import budget_span
from pages.charts.panel import Frames
from pages.charts.parts import box, cursor, mean_line, span_axis
from pages.charts.scales import DIGITS, rounded
from pages.charts.theme import INK, Line, Marker, divergence_line
from pages.explore.pin import draw_pinned_level
from pages.shell.remedies import clip_levels, usual_power
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, PLACEMENT, View

_POWERS = Line(INK, 2)  # each of its points is another divergence, so it has no colour
_BUDGETS = 13  # at which the browser is given the curves


def _optima(cases: Iterable[tuple[fd.Divergence, fd.Loss]], budgets: Sequence[float]) -> Array:
    """By budget, and then by case."""
    solved = (optimize_each(div, loss.sketch(), budgets) for div, loss in cases)
    return np.array([[best.value for best in row] for row in solved]).T


@cached
def _by_clip(div: fd.Divergence, loss: fd.Loss, *budgets: float) -> Array:
    return _optima(((div, clipped(loss, level)) for level in clip_levels(loss, 22)), budgets)


def _powers(loss: fd.Loss) -> Array:
    least = least_power(loss)
    # With every moment finite the frontier is p = 1, where the bound soon leaves the floats.
    closest = 0.004 * (least - 1) if least > 1 else 0.15
    gaps = np.geomspace(closest, max(3.0, 2 * (least - 1)), 22)
    return np.unique([rounded(least + gap, gap / 5) for gap in gaps])


@cached
def _by_power(loss: fd.Loss, *budgets: float) -> Array:
    return _optima(((fd.divergence("power", p=p), loss) for p in _powers(loss)), budgets)


def _value_axis(values: Array, loss: fd.Loss) -> Axis:
    return span_axis("worst-case mean", np.r_[loss.centre, values], "bound")


def _usable(curve: Trace, at: Point | None, **pick: str) -> list[Trace]:
    """The curve with a slider's point `at` on it. Without one, a click on a point applies it."""
    if at:
        now = Trace("now", "your case", None, *at, marker=Marker(size=14), is_data=False)
        return [curve, cursor(at[0]), now]
    dots = Marker(curve.line.color if curve.line else INK, 7, line=None)
    return [replace(curve, marker=dots, pick=pick | {PLACEMENT.name: "optimum"})]


def _hint_at_click(axis: Axis, at: Point | None) -> Axis:
    return axis if at else replace(axis, hint="click a point to use it")


def _draw_against_clip(
    names: Mapping[DivergenceSpec, str],
    loss: fd.Loss,
    budget: float,
    at: Point | None = None,
) -> Figure:
    """The first of `names` is the infinite divergence. Any other is there for contrast."""
    levels = np.array(clip_levels(loss, 22))
    curves = []
    for k, (spec, name) in enumerate(names.items()):
        (values,) = _by_clip(build_spec(spec), loss, budget)
        curves.append(Trace(f"clipped{k}", name, divergence_line(spec), levels, values, label=name))
    return Figure(
        "Clipping at M makes the bound finite, but it grows with M without limit",
        _hint_at_click(span_axis("clip level M", levels, "M"), at),
        _value_axis(np.concatenate([curve.y for curve in curves]), loss),
        [*_usable(curves[0], at, clip="{0}"), *curves[1:]],
    )


def _draw_against_power(loss: fd.Loss, budget: float, at: Point | None = None) -> Figure:
    """The optimum of each power divergence, which is finite only above some p."""
    least, powers, (values,) = least_power(loss), _powers(loss), _by_power(loss, budget)
    span = (least - 0.2 * (powers[-1] - least), 1.02 * powers[-1])
    up = _value_axis(values, loss)
    curve = Trace("powers", "power p", _POWERS, powers, values, listed=False)
    edge = limit_text(least, DIGITS, ROUND_FLOOR)
    traces = [
        box("infinite", f"+∞ for p ≤ {edge}", (span[0], least), up.spaced()),
        *mean_line(loss),
        *_usable(curve, at, divergence="power:p={0}"),
    ]
    across = _hint_at_click(Axis("exponent p", span, symbol="p"), at)
    title = "A power divergence gives a finite bound if its exponent is large enough"
    return Figure(title, across, up, traces)


def choose_contrast(view: View) -> dict[DivergenceSpec, str]:
    """Choose the infinite divergence and any finite one, or none if clipping is no help."""
    loss, budget = view.loss, view[BUDGET]
    # The lower tail's infinity is left by clipping.
    if view.case.best.value < math.inf or _by_clip(view.div, loss, budget).min() == -math.inf:
        return {}
    specs = [view[DIVERGENCE], *([power(p)] if (p := usual_power(loss)) else [])]
    return {spec: build_spec(spec).label for spec in specs}


def _add_pin(figure: Figure, view: View) -> Figure:
    return replace(figure, traces=[*figure.traces, *draw_pinned_level(view)])


def draw_clip_remedy(view: View) -> Figure | None:
    """Draw how a clip makes an infinite bound finite."""
    if not (names := choose_contrast(view)):
        return None
    return _add_pin(_draw_against_clip(names, view.loss, view[BUDGET]), view)


def draw_power_remedy(view: View) -> Figure | None:
    """Draw how a steeper f makes an infinite bound finite."""
    if len(choose_contrast(view)) < 2:
        return None
    return _add_pin(_draw_against_power(view.loss, view[BUDGET]), view)


def draw_clips(view: View) -> Figure | None:
    """Draw the optimum at each clip level of a clipped loss, beside a steeper f's."""
    if (level := view[CLIP]) is None:
        return None
    names = choose_contrast(view.update({CLIP: None}))
    shown = names or {view[DIVERGENCE]: view.div.label}
    figure = _draw_against_clip(shown, view.unclipped, view[BUDGET], (level, view.case.best.value))
    return figure if names else replace(figure, title="The best bound at each clip level M")


def draw_powers(view: View) -> Figure | None:
    """Draw the optimum of a power divergence, for each p that leaves it finite."""
    p = getattr(view.div, "p", 0)
    if p <= 1 or least_power(view.loss) == math.inf:
        return None
    return _draw_against_power(view.loss, view[BUDGET], (p, view.case.best.value))


def preview_budget(view: View) -> Frames | None:
    """Compute the curves of the remedies at each budget. No budget makes the bound finite."""
    if view.case.has_finite_points:
        return None
    names, loss = choose_contrast(view), view.loss
    at = np.geomspace(*budget_span(view.div, view[BUDGET]), _BUDGETS)
    curves = {
        f"clipped{k}": _by_clip(build_spec(x), loss, *at.tolist()) for k, x in enumerate(names)
    }
    curves |= {"powers": _by_power(loss, *at.tolist())} if len(names) > 1 else {}
    value = -math.inf if view.case.best.value == -math.inf else math.inf
    return Frames(BUDGET.name, at, curves, {"value": np.full(at.size, value)})
