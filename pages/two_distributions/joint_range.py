"""All the values that two divergences can have at once, with the view's pair as a dot."""

import math

import numpy as np

from fdiv_core.formula import DivergenceSpec
from fdiv_core.pairs import outline_joint_range
from fdiv_core.paper import EVERY
from pages.charts.case import build_spec
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.theme import INK, Line, Marker
from pages.shell import controls
from pages.shell.blocks import Block, Columns
from pages.shell.boards import Board, Chart
from pages.shell.several import COMPARED
from pages.shell.view import View
from pages.two_distributions.scene import measure, write_caption
from pages.two_distributions.settings import ACROSS, MODEL, PAIR, TRUTH, UP, WITH_LOSS

_USUAL_END = 3.0  # of the axis of a divergence that has no largest value


def choose_axes(view: View) -> Block:
    """Make a list of divergences for each axis."""
    specs = dict.fromkeys([*EVERY, *view[COMPARED], view[ACROSS], view[UP]])
    titles = {spec: build_spec(spec).label for spec in specs}
    return Columns([controls.control(view, x, "select", titles=titles) for x in (ACROSS, UP)])


def _make_axis(spec: DivergenceSpec, value: float) -> Axis:
    div = build_spec(spec)
    end = (
        _USUAL_END * 2.0 ** math.ceil(math.log2(max(value / 2.5, 1)))
        if value < 1e30
        else _USUAL_END
    )
    end = div.largest_budget if div.largest_budget < math.inf else end
    return Axis(div.label, (0, end))


def _draw_pinsker(view: View) -> list[Trace]:
    """Draw KL = 2 TV², if the axes are total variation and KL in either direction."""
    names = [view[x].name.removeprefix("reverse_") for x in (ACROSS, UP)]
    if set(names) != {"tv", "kl"}:
        return []
    tv = np.linspace(0, 1, 60)
    x, y = (tv if name == "tv" else 2 * tv**2 for name in names)
    return [Trace("pinsker", "Pinsker's inequality: KL ≥ 2 TV²", Line(INK, 1.8, "6px,4px"), x, y)]


def _draw(view: View) -> Figure:
    specs, pair = (view[ACROSS], view[UP]), (build_spec(view[TRUTH]), build_spec(view[MODEL]))
    found = [measure(spec, *pair).distance for spec in specs]
    point = [distance.value if distance else math.inf for distance in found]
    across, up = map(_make_axis, specs, point)
    x, y = outline_joint_range(
        build_spec(specs[0]), build_spec(specs[1]), across.span[1], up.span[1]
    )
    name, edge = "what some pair of distributions gives", Line("var(--band-1)", 1.5)
    traces = [Trace("range", name, edge, x, y, fill="var(--band-5)", plotly={"hoveron": "points"})]
    traces += _draw_pinsker(view)
    title = f"{across.title} and {up.title} can only be in the shaded region"
    if max(point) < 1e30:
        traces.append(
            Trace(
                "pair", "your ν and π", None, *point, marker=Marker(), plotly={"cliponaxis": False}
            )
        )
    else:
        title += ". Your pair is off the chart"
    return Figure(title, across, up, traces)


JOINT_RANGE = Board(
    "range",
    [Chart("range", _draw, (*PAIR, ACROSS, UP))],
    caption=lambda view: write_caption(view, is_shown=False),
    also_reads=WITH_LOSS,
    size=lambda view: 0,
    is_slow=True,
)
