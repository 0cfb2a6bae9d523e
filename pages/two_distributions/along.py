"""The divergences and the bounds against the parameter that was moved last."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import bisect

import fdiv_core as fd
from fdiv_core.common import Array, check_time, significant
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import Transform, cached
from fdiv_core.pairs import Shift, find_distance, is_infinite
from pages.charts import against
from pages.charts.against import Curve
from pages.charts.case import build_spec
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.panel import Slider
from pages.charts.parts import guide
from pages.charts.scales import number, rounded
from pages.charts.theme import INK, Line, divergence_line
from pages.shell.boards import Board, Chart
from pages.shell.view import View, once_per_view
from pages.two_distributions.scene import get_shift, list_drawn, make_shift, write_caption
from pages.two_distributions.settings import ALONG, CLIP, MODEL, OF_BOUNDS, TRUTH
from pages.two_distributions.sliders import list_sliders

_NODES = 33
_NEAR_AN_EDGE = np.array([1e-4, 0.03, 0.25])  # shares of the way to the next node


@dataclass(frozen=True)
class _Sweep:
    """The pairs that differ in one parameter."""

    truth: Any
    model: Any
    step: Transform | None
    clip: float | None
    slider: str

    def make_shift(self, value: float) -> Shift:
        setting, _, key = self.slider.partition(".")
        moved = replace(self, **{setting: getattr(self, setting).changed(key, value)})
        return make_shift(moved.truth, moved.model, self.step, self.clip)


def _evaluate(sweep: _Sweep, nodes: Array, function: Callable[[Shift], float]) -> Array:
    """Apply a function at each node. One that has no answer gets +∞, which is a gap."""
    values = np.full(len(nodes), np.inf)
    for k, node in enumerate(nodes.tolist()):
        with suppress(fd.InputError, fd.ConvergenceError):
            values[k] = function(sweep.make_shift(node))
    check_time()
    return values


@cached
def _trace(div: fd.Divergence, sweep: _Sweep, nodes: tuple[float, ...]) -> tuple[Array, ...]:
    """Find the values where a divergence turns +∞, and then some nodes, it and its bound there."""

    def find_side(value: float) -> float:
        shift = sweep.make_shift(value)
        return 1.0 if is_infinite(div, shift.nu, shift.pi) else -1.0

    def find_divergence(shift: Shift) -> float:
        return find_distance(div, shift.nu, shift.pi).value

    def find_bound(shift: Shift) -> float:
        return fd.optimize(div, shift.loss_under_pi.sketch(), shift.find_budget(div)).value

    x, edges = np.array(nodes), []
    sides = _evaluate(sweep, x, lambda shift: bool(find_distance(div, shift.nu, shift.pi).sources))
    for k in np.flatnonzero(np.abs(np.diff(sides)) == 1):
        with suppress(fd.InputError, fd.ConvergenceError):
            edge = bisect(find_side, *nodes[k : k + 2], xtol=1e-6 * (nodes[k + 1] - nodes[k]))
            edges.append(edge)
            x = np.union1d(x, edge + (nodes[k + int(sides[k])] - edge) * _NEAR_AN_EDGE)
    return np.array(edges), x, _evaluate(sweep, x, find_divergence), _evaluate(sweep, x, find_bound)


def find_slider(view: View) -> Slider | None:
    """Find the slider that was moved last, or else the first."""
    sliders = list_sliders(view)
    return sliders.get(view[ALONG]) or next(iter(sliders.values()), None)


@once_per_view
def _prepare(view: View) -> tuple[_Sweep, Axis, tuple[float, ...]]:
    slider = find_slider(view)
    assert slider
    low, high = slider.span
    if slider.scale == "linear" and ".loc" in slider.name:  # where the two are close enough to meet
        shift = get_shift(view)
        gap = abs(shift.nu.centre - shift.pi.centre)
        reach = 2.0 ** math.ceil(math.log2(1.2 * gap + 1.5 * shift.pi.spread))
        middle = reach / 4 * round(slider.value / (reach / 4))
        low, high = middle - reach, middle + reach
    name = f"{slider.symbol} {slider.label}"
    across = Axis(name, (low, high), slider.scale)
    sweep = _Sweep(view[TRUTH], view[MODEL], view.step, view[CLIP], slider.name)
    return sweep, across, tuple(np.union1d(across.spaced(_NODES), slider.value).tolist())


def _list_curves(view: View, column: int) -> tuple[list[Curve], list[Trace], float]:
    """List each divergence's values (column 0) or bounds (1), and lines where it turns +∞."""
    sweep, _, nodes = _prepare(view)
    slider, curves = find_slider(view), []
    assert slider
    turning: dict[float, list[DivergenceSpec]] = {}
    for k, spec in enumerate(list_drawn(view)):
        edges, x, *columns = _trace(div := build_spec(spec), sweep, nodes)
        y, line = columns[column], divergence_line(spec)
        if np.isfinite(y).any():
            curves.append(Curve(f"along{k}", div.label, line, x, y, y[x == slider.value][0]))
        for edge in edges.tolist():
            at = significant(rounded(edge, 1e-4 * float(np.diff(nodes).max())), 4)
            turning[at] = list(dict.fromkeys([*turning.get(at, []), spec]))
    return curves, [_mark_edge(k, *x) for k, x in enumerate(turning.items())], slider.value


def _mark_edge(place: int, at: float, specs: list[DivergenceSpec]) -> Trace:
    names = ", ".join(build_spec(spec).label for spec in specs)
    line = Line(divergence_line(specs[0]).color if len(specs) == 1 else INK, 1.4, "6px,4px")
    name = f"{names} turn{'s' * (len(specs) == 1)} +∞ at {number(at)}"
    return guide(f"edge{place}", line, at, ..., name)


def _draw_divergences(view: View) -> Figure | None:
    curves, edges, at = _list_curves(view, 0)
    if not curves:
        return None
    across = _prepare(view)[1]
    heights = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in curves])
    nows = [curve.now for curve in curves if curve.now < math.inf]
    top = (
        min(heights.max(), max(1.5 * np.quantile(heights, 0.7), 1.3 * max(nows, default=0))) or 1.0
    )
    up = Axis("divergence", (-0.03 * top, 1.05 * top))
    if top > 30:
        up = Axis("divergence", (max(np.quantile(heights, 0.1) / 3, 1e-4), 3 * top), "log")
    title = f"Each divergence along the slider “{across.title}”. The dots are where it stands"
    return against.draw_curves(title, across, up, curves, at, edges, size="low")


def _draw_bounds(view: View) -> Figure | None:
    curves, edges, at = _list_curves(view, 1)
    if not curves:
        return None
    sweep, across, nodes = _prepare(view)
    means = _evaluate(sweep, np.array(nodes), lambda shift: shift.loss_under_nu.mean)
    shift = get_shift(view)
    curves.append(against.make_truth(np.array(nodes), means, shift.loss_under_nu.mean))
    edges = [replace(edge, listed=False) for edge in edges]
    title = "The true mean stays below every bound"
    return against.draw_bounds(title, across, curves, at, shift.loss_under_pi, edges, size="low")


_READS = (*OF_BOUNDS, ALONG)
ALONG_PARAMETER = Board(
    "along",
    [Chart("divergences", _draw_divergences, _READS), Chart("means", _draw_bounds, _READS)],
    caption=lambda view: write_caption(view, is_shown=False),
    applies=find_slider,
    size=lambda view: 0,
    is_slow=True,
)
