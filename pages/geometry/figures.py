"""The triangle of distributions, and the functions f and f* that shape the balls in it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fdiv_core.common import Array
from fdiv_core.paper import Matched, equal_mean_line
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.panel import Live
from pages.charts.parts import dot, guide, shade
from pages.charts.scales import number
from pages.charts.theme import INK, MUTED, PAPER, STAR, Line, Marker, divergence_line
from pages.geometry.scene import Ball, Scene, build_scene, compute_bound
from pages.geometry.settings import LEAST_PROBABILITY
from pages.shell.view import MATCH, View, once_per_view

_CORNERS = np.array([[0, 0], [1, 0], [0.5, math.sqrt(0.75)]])
_HEIGHTS = (-0.075, 0.935)
_BAR_LIFT = 0.2  # as in js/triangle.js
_HIDDEN = {"visible": False, "fixedrange": True}
# Density ratios, packed around 1, at which the browser is given f.
_RATIOS = np.r_[0, np.exp(0.02 * np.sinh(np.linspace(-7.5, 7.5, 701)))]


def _laws(uid: str, name: str, line: Line | None, laws: Array, scene: Scene, **more: Any) -> Trace:
    """Hover and the CSV give each distribution's probabilities and its mean."""
    laws = np.atleast_2d(laws)
    values = {"customdata": np.c_[laws, laws @ scene.losses], "cliponaxis": False}
    more |= {"columns": ("p₁", "p₂", "p₃", "mean"), "plotly": values, "listed": False}
    return Trace(uid, name, line, *(laws @ _CORNERS).T, **more)


def _level(uid: str, line: Line, scene: Scene, mean: float, name: str = "") -> Trace:
    """The line of the distributions with this mean, with its label at the right end.

    If no distribution has so high a mean, the label waits at the corner of the largest loss.
    """
    ends = equal_mean_line(scene.losses, mean) @ _CORNERS
    label = name and f"{name} {number(mean)}"
    if name and mean > scene.losses.max():
        ends, label = _CORNERS[[scene.losses.argmax()]], f"{label}, off the triangle"
    return guide(uid, line, *ends[np.argsort(ends[:, 0])].T, label=label)


def _ball(scene: Scene, ball: Ball) -> list[Trace]:
    line, name, uid = divergence_line(ball.spec), ball.case.div.label, ball.uid
    star = replace(STAR, color=line.color, size=15, line=Line(PAPER, 1))
    return [
        _laws(f"{uid}-edge", name, line, ball.edge, scene),
        _level(f"{uid}-level", Line(line.color, 1.2, "5px,3px"), scene, ball.case.best.value, name),
        _laws(f"{uid}-worst", f"ν* of {name}", None, ball.worst, scene, marker=star),
    ]


def draw_triangle(view: View) -> Figure:
    """Draw the balls, each with the line of equal mean that touches it, and the bound's line."""
    scene = build_scene(view)
    traces = [guide("sides", Line(MUTED, 1.2), *_CORNERS[[0, 1, 2, 0]].T)]
    if scene.chosen:
        colour, (x, y) = divergence_line(scene.chosen.spec).color, (scene.chosen.edge @ _CORNERS).T
        traces.append(shade("chosen", "", x, y, colour, plotly={"opacity": 0.12}))
        traces.append(_level("bound", Line(colour, 3), scene, compute_bound(view), "bound"))
    parts = [_ball(scene, ball) for ball in scene.balls]
    traces += [trace for layer in zip(*parts, strict=True) for trace in layer]  # stars on top
    ring = Marker(PAPER, 13, line=Line(INK, 2.5))
    traces += [
        _laws("pi", "π", None, scene.pi, scene, marker=Marker(size=15), label="π"),
        _laws("probe", "your ν", None, scene.probe, scene, marker=ring, label="ν"),
    ]
    (low, high), sides = _HEIGHTS, [("left", "top"), ("center", "top"), ("center", "bottom")]
    # Each name stands clear of a label that waits at its corner.
    places = np.add(_CORNERS, [[0, -0.012], [0, -0.012], [0, 0.018]])
    names = [
        Label(f"loss {number(h)} for sure", x, (y - low) / (high - low), MUTED, *side, None)
        for h, (x, y), side in zip(scene.losses, places, sides, strict=True)
    ]
    return Figure(
        "Each star is the worst case in its ball",
        Axis("x", (-0.02, 1.19), plotly=_HIDDEN),
        Axis("y", _HEIGHTS, plotly=_HIDDEN),
        traces,
        names,
        hint="drag π or ν",
        drags="laws",
        to_scale=True,
        margin={"l": 2, "r": 2, "b": 2},
    )


def draw_balls(view: View) -> Figure:
    """Draw the balls alone, for a lesson that has not yet come to a bound or to a law ν."""
    whole = draw_triangle(view)
    title = "The balls around the model, each with a star at its worst case"
    traces = [trace for trace in whole.traces if trace.uid not in ("bound", "probe")]
    return replace(whole, title=title, traces=traces, hint="drag π")


def draw_bars(view: View) -> Figure:
    """Draw the three probabilities for which each of the two points stands."""
    scene, traces = build_scene(view), []
    for uid, name, line, law, lift in (
        ("pi", "π", Line(MUTED, 11), scene.pi, _BAR_LIFT),
        ("probe", "your ν", Line(INK, 11), scene.probe, -_BAR_LIFT),
    ):
        for k, chance in enumerate(law):
            label = f"{name}: {number(chance, 3)}"
            traces.append(guide(f"{uid}-bar{k}", line, [0, chance], lift - k, label=label))
            end = Marker(line.color, 1, line=None)
            traces.append(dot(f"{uid}-end{k}", end, chance, lift - k, f"{name}, outcome {k + 1}"))
    rows = {"tickvals": [0, -1, -2], "ticktext": [f"loss {number(h)}" for h in scene.losses]}
    up = Axis("", (-2.5, 0.5), plotly=rows | {"showgrid": False, "fixedrange": True})
    across = Axis("probability", (0, 1.2), plotly={"tickvals": [0, 0.25, 0.5, 0.75, 1]})
    return Figure("A point stands for three probabilities", across, up, traces)


def _overlay(
    scene: Scene, name: str, x: Array, of: Callable[[Matched, Array], Array]
) -> list[Trace]:
    traces = []
    for uid, spec, matched, *_ in scene.balls:
        div, at = matched.div, x
        if of is Matched.conjugate and div.has_wall:  # f* may climb without end there
            wall = (div.slope_at_infinity - div.unit_slope) / matched.scale
            at = np.unique(np.r_[x, wall - np.geomspace(1e-9, 0.1, 40)].clip(x[0], x[-1]))
        line = divergence_line(spec)
        traces.append(Trace(f"{name}-{uid}", div.label, line, at, of(matched, at), label=div.label))
    return traces


def draw_f(view: View) -> Figure | None:
    """Draw each f, less its tangent at t = 1, and divided by f″(1) if they are matched."""
    traces = _overlay(build_scene(view), "f", 6 * np.linspace(0, 1, 200) ** 2, Matched.f)
    is_matched = view[MATCH] == "curvature"
    title = "Matched by curvature, the charges agree near t = 1"
    title = title if is_matched else "What each divergence charges for a ratio t"
    axes = Axis("ratio t = ν/π", (0, 6), symbol="t"), Axis("charge f(t)", (-0.1, 6), symbol="f(t)")
    return Figure(title, *axes, traces, size="low") if traces else None


def draw_conjugate(view: View) -> Figure | None:
    """Draw the conjugate of each of those."""
    traces = _overlay(build_scene(view), "conjugate", np.linspace(-3, 3, 301), Matched.conjugate)
    title = "The flatter f is, the steeper is its conjugate f*"
    axes = Axis("s = λ(h − c)", (-3, 3), symbol="s"), Axis("f*(s)", (-2, 7))
    return Figure(title, *axes, traces, size="low") if traces else None


@dataclass(frozen=True)
class _Charge:
    uid: str
    name: str
    f: Array  # less its tangent at 1, at each of the ratios
    scale: float  # of the budget
    slope: float  # f′(1)
    wall: float  # f* is +∞ above it


@dataclass(frozen=True)
class _TrianglePreview(Live):
    follows = ("lam", "c", "budget")

    corners: Array
    losses: Array
    laws: dict[str, Array]
    least: float
    ratios: Array
    charges: list[_Charge]
    chosen: str


@once_per_view
def preview(view: View) -> Live:
    """Gather what js/triangle.js needs to follow a drag: a table of each f."""
    scene = build_scene(view)
    charges = [
        _Charge(uid, div.label, scale * x.f(_RATIOS), scale, div.unit_slope, div.slope_at_infinity)
        for uid, _, x, *_ in scene.balls
        for div, scale in [(x.div, x.scale)]
    ]
    laws, chosen = {"pi": scene.pi, "probe": scene.probe}, scene.chosen.uid if scene.chosen else ""
    given = _CORNERS, scene.losses, laws, LEAST_PROBABILITY, _RATIOS
    return _TrianglePreview("triangle", *given, charges, chosen)
