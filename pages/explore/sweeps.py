"""The sliders that change the loss, and the bound along each of them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, Spec, cached_property, check_time, limit_text
from fdiv_core.divergences import find_frontier
from fdiv_core.losses import MixtureSpec, Transform, cached
from fdiv_core.risk import make_loss
from pages.charts.case import Case, Point, build_spec, clipped
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.panel import Frames, Slider
from pages.charts.parts import MODEL_MEAN, box, cursor, follower, span_axis
from pages.charts.scales import DIGITS, Span, Warp, number
from pages.charts.theme import DASHED, FORM_LINES, Line, divergence_line
from pages.explore.infinite import preview_budget
from pages.explore.pin import draw_pinned_level
from pages.explore.settings import EXERCISE, FORM
from pages.shell.point import POINT
from pages.shell.remedies import clip_levels, clip_warp
from pages.shell.view import CLIP, DIVERGENCE, FOLLOW, LOSS, View, once_per_view

_EVEN_NODES = 19
_NEAR_FRONTIER = np.geomspace(1e-3, 0.1, 9)  # as shares of the slider's length


@dataclass(frozen=True)
class _Shape:
    """The distributions that differ from `spec` in one parameter."""

    spec: Spec[fd.Loss]
    name: str
    step: Transform | None
    clip: float | None

    def at(self, value: float) -> fd.Loss:
        law = make_loss(build_spec(self.spec.changed(self.name, value)), self.step, None)
        return law if self.clip is None else clipped(law, self.clip)


@dataclass(frozen=True)
class _Clip:
    """One loss, clipped at each level."""

    loss: fd.Loss

    def at(self, value: float) -> fd.Loss:
        return clipped(self.loss, value)


class _Optima(NamedTuple):
    at: Array
    value: Array
    mean: Array


@cached
def _frontier(div: fd.Divergence, laws: _Shape, span: Span) -> tuple[float, float] | None:
    """Find where the bound turns infinite, and the end of the slider at which it is finite."""
    return find_frontier(div.need, laws.at, span) if laws.clip is None else None


@cached
def _optima(
    div: fd.Divergence, laws: _Shape | _Clip, budget: float, nodes: tuple[float, ...]
) -> _Optima:
    """A node with no answer is left out."""
    rows = []
    for node in nodes:
        check_time()
        with suppress(fd.InputError, fd.ConvergenceError):
            case = Case(div, laws.at(node).sketch(), budget)
            value = case.best.value
            is_shown = case.has_finite_points or value == -math.inf
            rows.append((node, value if is_shown else math.inf, case.loss.mean))
    return _Optima(*np.reshape(rows, (-1, 3)).T)


@cached
def _bounds(
    div: fd.Divergence,
    laws: _Shape | _Clip,
    budget: float,
    nodes: tuple[float, ...],
    point: Point,
    form: str,
) -> Array:
    """A node with no answer gets +∞."""
    values = np.full(len(nodes), np.inf)
    for k, node in enumerate(nodes):
        with suppress(fd.ConvergenceError):
            values[k] = fd.bound(div, laws.at(node).sketch(), budget, *point, form)
    check_time()  # a node that ran out of time must not pass for +∞
    return values


@dataclass(frozen=True, eq=False)
class Sweep:
    """A slider of the loss, and the chart `name` along it. `words` name the loss during a drag."""

    name: str
    case: Case
    slider: Slider
    laws: _Shape | _Clip
    even_nodes: list[float]
    words: str

    @cached_property
    def _frontier(self) -> tuple[float, float] | None:
        with suppress(fd.InputError, fd.ConvergenceError):
            if isinstance(self.laws, _Shape):
                return _frontier(self.case.div, self.laws, self.slider.span)
        return None

    @cached_property
    def _optima(self) -> _Optima:
        nodes, (low, high) = list(self.even_nodes), self.slider.span
        if self._frontier:
            edge, end = self._frontier
            near = edge + math.copysign(high - low, end - edge) * _NEAR_FRONTIER
            nodes += [edge, *(x for x in near.tolist() if low < x < high)]
        return _optima(self.case.div, self.laws, self.case.budget, tuple(sorted({*nodes})))

    def at_point(self, point: Point, form: str) -> Array:
        """The bound at a fixed (λ, c), for each node."""
        at, best, _ = self._optima
        finite, values = best < np.inf, np.full(at.size, np.inf)
        nodes = tuple(at[finite].tolist())
        values[finite] = _bounds(self.case.div, self.laws, self.case.budget, nodes, point, form)
        return np.maximum(values, best)

    def frames(self, yours: Array | None) -> Frames:
        """For the read-out. With no bounds of `yours`, it shows the optimum."""
        at, best, _ = self._optima
        loss = self.case.loss
        scale = Warp(float(best[np.isfinite(best)].min(initial=loss.centre)), loss.spread)
        numbers = {"value": best if yours is None else yours, "optimum": best}
        return Frames(self.slider.name, at, {}, numbers, scale, {"loss": self.words})

    def _title(self) -> str:
        symbol, (at, values, _) = self.slider.symbol, self._optima
        if self._frontier:
            edge, end = self._frontier
            closed, strict = ("≤", "<") if end > edge else ("≥", ">")
            limit = limit_text(edge, DIGITS, ROUND_FLOOR if end > edge else ROUND_CEILING)
            is_inside = float(limit) != edge or np.inf in values[at == edge]
            relation = closed if is_inside else strict
            return f"The bound is +∞ for {symbol} {relation} {limit}"
        steps = np.diff(values[np.isfinite(values)]) / self.case.loss.spread
        way = "rises" if (steps > -1e-6).all() else "falls" if (steps < 1e-6).all() else "changes"
        return f"The optimum {way} as {symbol} grows"

    def figure(self, line: Line, yours: Array | None, more: list[Trace]) -> Figure | None:
        """The optimum along the slider, if it is finite anywhere."""
        slider, (at, best, mean) = self.slider, self._optima
        usual = np.isfinite(best) & np.isin(at, self.even_nodes)
        if usual.sum() < 2:
            return None
        now = self.case.best.value
        low = min(best[usual].min(), mean[usual & np.isfinite(mean)].min(initial=np.inf))
        highs = [np.quantile(best[usual], 0.8), *(x.y for x in more), *[now] * (now < math.inf)]
        height = 1.8 * (max(highs) - low) or self.case.loss.spread
        if self._frontier:  # leave room to watch the optimum climb, until it leaves at the top
            height *= 20 if low > 0 else 3
        up = span_axis("bound", [low, low + height])
        optimum = Trace(f"{self.name}-optima", "optimum", line, at, best, label="optimum")
        traces = [
            cursor(slider.value, f"{self.name}-"),
            Trace(f"{self.name}-mean", MODEL_MEAN, DASHED, at, mean, label=MODEL_MEAN),
            *more,
        ]
        if self._frontier:
            edge, end = self._frontier
            other = sum(slider.span) - end
            traces.insert(0, box(f"{self.name}-infinite", "bound = +∞", (other, edge), up.spaced()))
        if yours is not None:
            name = "your λ and c"
            traces.append(
                Trace(f"{self.name}-yours", name, FORM_LINES["plain"], at, yours, label=name)
            )
        traces += [optimum, follower(optimum, slider.value, now)]
        across = Axis(f"{slider.label} {slider.symbol}", slider.span, symbol=slider.symbol)
        if isinstance(slider.scale, Warp):
            across = span_axis(across.title, self.even_nodes, slider.symbol)
        return Figure(self._title(), across, up, traces, size="summoned", drags=slider.name)


def _shapes(view: View) -> Iterator[Sweep]:
    if not isinstance(spec := view[LOSS], Spec) or isinstance(spec, MixtureSpec):
        return  # a mixture has too many parameters for a chart of each
    shapes = [parameter for parameter in spec.entry.parameters if not parameter.optional]
    for place, parameter in enumerate(shapes):
        name, value = parameter.name, dict(spec.values)[parameter.name]
        span = min(parameter.slider[0], value), max(parameter.slider[1], value)
        looks = f"{LOSS.name}.{name}", parameter.symbol, parameter.title or "shape"
        slider = Slider(*looks, "", value, span, "linear")
        # A law changes fastest where a positive parameter is small.
        spaced = np.geomspace if span[0] > 0 else np.linspace
        nodes = np.r_[spaced(*span, _EVEN_NODES)[::2], np.linspace(*span, _EVEN_NODES)[1:-1]]
        laws = _Shape(spec.changed(name, parameter.example), name, view.step, view[CLIP])
        words = f"{spec.entry.title} with {parameter.symbol} = {{{slider.name}}}"
        words = view.step.describe(words) if view.step else words
        words += "" if laws.clip is None else f" clipped at {number(laws.clip, 7)}"
        yield Sweep(f"shape{place or ''}", view.case, slider, laws, nodes.tolist(), words)


def _clip(view: View, level: float) -> Sweep:
    loss = view.unclipped
    try:
        warp, nodes = clip_warp(loss), clip_levels(loss, 22)
    except fd.ConvergenceError:
        warp, nodes = Warp(level, abs(level) or 1.0), [level - (abs(level) or 1.0), level]
    nodes = sorted({*nodes, *([] if nodes[0] <= level <= nodes[-1] else [level])})
    span = float(warp.position(nodes[0])), float(warp.position(nodes[-1]))
    slider = replace(CLIP.slider(level, span, warp), label="clip level")
    return Sweep("clip", view.case, slider, _Clip(loss), nodes, f"{loss.label} clipped at {{clip}}")


@once_per_view
def list_sweeps(view: View) -> dict[str, Sweep]:
    """List one for each shape parameter of the loss, and one for its clip if it has one."""
    level = view[CLIP]
    found = [*_shapes(view), *([] if level is None else [_clip(view, level)])]
    return {sweep.name: sweep for sweep in found}


def _bound_at_point(sweep: Sweep, view: View) -> Array | None:
    """Compute the bound along a slider at the user's λ and c, if those stay where they are."""
    if view[FOLLOW] or not sweep.case.has_finite_points:
        return None
    return sweep.at_point(POINT.place(view, sweep.case), view[FORM])


def draw_sweep(name: str, view: View) -> Figure | None:
    """Draw the optimum along one slider of the loss."""
    if view[EXERCISE] or not (sweep := list_sweeps(view).get(name)):
        return None
    line = divergence_line(view[DIVERGENCE])
    return sweep.figure(line, _bound_at_point(sweep, view), draw_pinned_level(view))


def preview_sweep(name: str, view: View) -> Frames | None:
    """Compute the read-out along that slider. A loss with no clip may need one to be finite."""
    if not (sweep := list_sweeps(view).get(name)):
        return preview_budget(view) if name == "clip" else None
    yours = _bound_at_point(sweep, view)
    return None if view[EXERCISE] and yours is None else sweep.frames(yours)
