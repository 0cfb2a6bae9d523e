"""Pictures of an infinite bound: the optimum against the clip level, and against the power p."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.divergences import least_power
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from pages.charts.case import Point, built, power
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.parts import bound_axis, box, cursor, dot, mean_line
from pages.charts.scales import number, rounded
from pages.charts.theme import Marker, divergence_line
from pages.shell.remedies import clip_levels, clip_warp, usual_power
from pages.shell.view import BUDGET, DIVERGENCE, View


@cached
def _by_clip(div: fd.Divergence, loss: fd.Loss, budget: float) -> Array:
    losses = (loss.clip(level).sketch() for level in clip_levels(loss, 22))
    return np.array([fd.optimize(div, one, budget).value for one in losses])


@cached
def _by_power(loss: fd.Loss, budget: float) -> tuple[Array, Array]:
    least = least_power(loss)
    # With every moment finite the frontier is p = 1, where the bound soon leaves the floats.
    closest = 0.004 * (least - 1) if least > 1 else 0.15
    gaps = np.geomspace(closest, max(3.0, 2 * (least - 1)), 22)
    powers = np.unique([rounded(least + gap, gap / 5) for gap in gaps])
    divs = (fd.divergence("power", p=p) for p in powers)
    return powers, np.array([fd.optimize(div, loss.sketch(), budget).value for div in divs])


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
    size: str = "",
) -> Figure:
    """The first of `names` is the infinite divergence. Any other is there for contrast."""
    levels, warp = np.array(clip_levels(loss, 22)), clip_warp(loss)
    curves = [
        Trace(
            f"clipped{k}", name, divergence_line(spec), levels, _by_clip(built(spec), loss, budget)
        )
        for k, (spec, name) in enumerate(names.items())
    ]
    return Figure(
        "Clipped at M it is finite, but it grows without limit",
        Axis(f"clip level M{_hint(at)}", (0, 1.03 * warp.position(levels[-1])), warp, "M"),
        _value_axis(np.concatenate([curve.y for curve in curves]), loss),
        [*_usable(curves[0], at, clip="{0}"), *curves[1:]],
        size=size,
    )


def against_power(loss: fd.Loss, budget: float, at: Point | None = None, size: str = "") -> Figure:
    """The optimum of each power divergence, which is finite only above some p."""
    least, (powers, values) = least_power(loss), _by_power(loss, budget)
    span = (least - 0.2 * (powers[-1] - least), 1.02 * powers[-1])
    up = _value_axis(values, loss)
    curve = Trace("powers", "power divergence", divergence_line(power(3)), powers, values)
    traces = [
        box("infinite", f"+∞ for p ≤ {number(least, 7)}", (span[0], least), up.spaced()),
        *mean_line(loss),
        *_usable(curve, at, divergence="power:p={0}"),
    ]
    across = Axis(f"power p{_hint(at)}", span, symbol="p")
    return Figure("A steeper f needs fewer moments", across, up, traces, size=size)


def remedy_figures(view: View) -> dict[str, Figure]:
    """Both pictures, or as many as apply."""
    loss = view.loss
    budget = view[BUDGET]
    names = {view[DIVERGENCE]: view.div.label}
    # Clipping does not help if the lower tail's infinity is left.
    if view.case.best.value < math.inf or _by_clip(view.div, loss, budget).min() == -math.inf:
        return {}
    if (p := usual_power(loss)) is None:
        return {"clip": against_clip(names, loss, budget)}
    names.setdefault(power(p), f"{built(power(p)).label} levels off")
    return {"clip": against_clip(names, loss, budget), "power": against_power(loss, budget)}
