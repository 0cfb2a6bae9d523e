"""The shape of f: whether 1/f″ is concave, and the reverse t f(1/t)."""

from collections.abc import Iterator

import numpy as np

import fdiv_core as fd
from fdiv_core.formula import reverse_of
from fdiv_core.paper import inverse_curvature, looks_concave
from pages.charts.case import build_spec
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.panel import Caption
from pages.charts.parts import guide
from pages.charts.scales import padded
from pages.charts.theme import DASHED, INFINITE, MUTED, Line, divergence_line
from pages.shell.blocks import Block, Columns, Group, Text, escape_markdown, offer, plain
from pages.shell.boards import Board, Chart
from pages.shell.view import DIVERGENCE, View, check_divergence

_VERDICTS = {
    "is": "**The refined form applies**, because 1/f″, one over the curvature of f, is concave.",
    "looks": "**The refined form appears to apply**: 1/f″ is concave wherever it was checked. That "
    "is no proof, and a wrong guess gives a false bound, so only the plain form is used.",
    "is not": "**The refined form does not apply**: it needs 1/f″, one over the curvature of f, "
    "to be concave.",
}
_RATIOS = Axis("density ratio t", (0, 4), symbol="t")


def _judge(div: fd.Divergence) -> str:
    return "is" if div.refinable else "looks" if looks_concave(div) else "is not"


def _draw_curvature(view: View) -> Figure:
    div, line = view.div, divergence_line(view[DIVERGENCE])
    t = np.linspace(0.01, 4, 200)
    values = inverse_curvature(div, t)
    traces = [Trace("inverse", "1/f″", line, t, values, label="1/f″")]
    if np.isfinite(values[[0, -1]]).all():
        traces.append(guide("chord", DASHED, t[[0, -1]], values[[0, -1]], label="a chord"))
    finite = values[np.isfinite(values)]
    top = 1.15 * min(finite.max(), 2 * np.quantile(finite, 0.9)) if finite.size else 1.0
    if finite.size < values.size:
        straight = np.where(np.isfinite(values), np.inf, 0.97 * top)
        traces.append(
            guide("straight", Line(INFINITE, 14), t, straight, "1/f″ = +∞: f is straight")
        )
    up = Axis("1/f″(t)", (0, top), symbol="1/f″")
    return Figure(f"1/f″ {_judge(div)} concave", _RATIOS, up, traces, size="low")


def _draw_reverse(view: View) -> Figure:
    """Draw f and its reverse, each without its tangent at 1, which changes neither divergence."""
    div, line, reverse_line = view.div, divergence_line(view[DIVERGENCE]), _reverse(view)[1]
    t = np.unique(np.r_[np.linspace(0.004, 4, 250), 1])
    own, other = div.above_tangent(t), t * div.above_tangent(1 / t)
    top = padded(np.minimum(own, other)[t > 0.1] * 2.5)[1]
    up = Axis("charge for the ratio t", (-0.02 * top, top), symbol="height")
    traces = [
        Trace("own", "f(t)", line, t, own, label="f(t)"),
        Trace("reverse", "t f(1/t)", reverse_line, t, other, label="reverse, t f(1/t)"),
    ]
    return Figure(
        "The reverse swaps the charges for small and large ratios", _RATIOS, up, traces, size="low"
    )


def _reverse(view: View) -> tuple[Block, Line]:
    """What the reverse is, and the line to draw it with."""
    grey = Line(MUTED, 2.6, "2px,4px")
    try:
        spec = check_divergence(str(reverse_of(view[DIVERGENCE])))
    except fd.InputError as error:
        return plain(f"The reverse cannot be used: {error}."), grey
    if spec == view[DIVERGENCE]:
        return Text("**It is its own reverse**: swapping ν and π changes nothing."), grey
    text = escape_markdown(f"{build_spec(spec).label}. It needs {build_spec(spec).need.phrase}.")
    use = offer(view, "Use the reverse", {DIVERGENCE: spec})
    return [Text(f"**The reverse** swaps ν and π. It is {text}"), use], divergence_line(spec)


def _explain(view: View) -> Iterator[Block]:
    yield Columns([Text(_VERDICTS[_judge(view.div)]), Group("row", _reverse(view)[0])])


def _write_caption(view: View) -> Caption:
    html = "These charts depend only on the divergence, <b>{divergence}</b>."
    return Caption(html, "{divergence}", {"divergence": view.div.label})


SHAPE = Board(
    "shape",
    [
        Chart("curvature", _draw_curvature, [DIVERGENCE]),
        Chart("reverse", _draw_reverse, [DIVERGENCE]),
    ],
    caption=_write_caption,
    above=_explain,
)
