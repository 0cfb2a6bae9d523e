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
from pages.charts.case import Point, built, clipped, power
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.landscape import budget_span
from pages.charts.panel import Frames, Panel
from pages.charts.parts import bound_axis, box, cursor, dot, mean_line
from pages.charts.scales import DIGITS, rounded
from pages.charts.theme import Marker, divergence_line
from pages.shell.remedies import clip_levels, clip_warp, usual_power
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, View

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
    return bound_axis("best bound", loss.centre, values, 2 * clip_warp(loss).width)


def _usable(curve: Trace, at: Point | None, **pick: str) -> list[Trace]:
    """The curve with a slider's point `at` on it. Without one, a click on a point applies it."""
    dotted = replace(curve, marker=Marker(curve.line.color, 7, line=None) if curve.line else None)
    return (
        [dotted, cursor(at[0]), dot("now", Marker(size=10), *at)]
        if at
        else [replace(dotted, pick=pick)]
    )


def _hint(at: Point | None) -> str:
    return "" if at else " (click a point to use it)"


def against_clip(
    names: Mapping[DivergenceSpec, str],
    loss: fd.Loss,
    budget: float,
    at: Point | None = None,
) -> Figure:
    """The first of `names` is the infinite divergence. Any other is there for contrast."""
    levels, warp = np.array(clip_levels(loss, 22)), clip_warp(loss)
    curves = []
    for k, (spec, name) in enumerate(names.items()):
        (values,) = _by_clip(built(spec), loss, budget)
        curves.append(Trace(f"clipped{k}", name, divergence_line(spec), levels, values, label=name))
    return Figure(
        "Clipping at M makes the bound finite, but it grows with M without limit",
        Axis(f"clip level M{_hint(at)}", (0, 1.03 * warp.position(levels[-1])), warp, "M"),
        _value_axis(np.concatenate([curve.y for curve in curves]), loss),
        [*_usable(curves[0], at, clip="{0}"), *curves[1:]],
    )


def against_power(loss: fd.Loss, budget: float, at: Point | None = None) -> Figure:
    """The optimum of each power divergence, which is finite only above some p."""
    least, powers, (values,) = least_power(loss), _powers(loss), _by_power(loss, budget)
    span = (least - 0.2 * (powers[-1] - least), 1.02 * powers[-1])
    up = _value_axis(values, loss)
    curve = Trace("powers", "power p", divergence_line(power(3)), powers, values, label="power p")
    edge = limit_text(least, DIGITS, ROUND_FLOOR)
    traces = [
        box("infinite", f"+∞ for p ≤ {edge}", (span[0], least), up.spaced()),
        *mean_line(loss),
        *_usable(curve, at, divergence="power:p={0}"),
    ]
    across = Axis(f"power p{_hint(at)}", span, symbol="p")
    return Figure("A steeper f(t) = t<sup>p</sup> − 1 needs fewer moments", across, up, traces)


def _contrast(view: View) -> dict[DivergenceSpec, str]:
    """The infinite divergence, and a finite one if there is any. None, if clipping is no help."""
    loss, budget = view.loss, view[BUDGET]
    # The lower tail's infinity is left by clipping.
    if view.case.best.value < math.inf or _by_clip(view.div, loss, budget).min() == -math.inf:
        return {}
    specs = [view[DIVERGENCE], *([power(p)] if (p := usual_power(loss)) else [])]
    return {spec: built(spec).label for spec in specs}


def remedy_figures(view: View, more: Sequence[Trace]) -> dict[str, Figure]:
    """Both pictures, or as many as apply, with `more` traces on each."""
    names, given = _contrast(view), (view.loss, view[BUDGET])
    found = {"clip": against_clip(names, *given)} if names else {}
    found |= {"power": against_power(*given)} if len(names) > 1 else {}
    return {name: replace(x, traces=[*x.traces, *more]) for name, x in found.items()}


def along_the_clip(view: View) -> Panel:
    """For a lesson on a clipped loss: the optimum at each clip level, beside a steeper f's."""
    if (level := view[CLIP]) is None:
        return Panel()
    names = _contrast(view.reset(CLIP))
    figure = against_clip(
        names or {view[DIVERGENCE]: view.div.label},
        view.unclipped,
        view[BUDGET],
        (level, view.case.best.value),
    )
    title = figure.title if names else "The best bound at each clip level M"
    return Panel(figures={"clips": replace(figure, title=title)})


def along_the_power(view: View) -> Panel:
    """For a lesson on a power divergence: the optimum for each p that leaves it finite."""
    p = getattr(view.div, "p", 0)
    if p <= 1 or least_power(view.loss) == math.inf:
        return Panel()
    figure = against_power(view.loss, view[BUDGET], (p, view.case.best.value))
    return Panel(figures={"powers": figure})


def budget_frames(view: View) -> Frames:
    """The curves of those pictures at each budget. No budget makes the bound finite."""
    names, loss = _contrast(view), view.loss
    at = np.geomspace(*budget_span(view.div, view[BUDGET]), _BUDGETS)
    curves = {f"clipped{k}": _by_clip(built(x), loss, *at.tolist()) for k, x in enumerate(names)}
    curves |= {"powers": _by_power(loss, *at.tolist())} if len(names) > 1 else {}
    value = -math.inf if view.case.best.value == -math.inf else math.inf
    return Frames(BUDGET.name, at, curves, {"value": np.full(at.size, value)})
