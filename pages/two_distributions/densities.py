"""The two densities, with the handles that drag them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, Mask, quietly
from fdiv_core.losses import cached
from pages.charts.case import build_spec
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.parts import dot, raise_stems
from pages.charts.scales import Span, padded
from pages.charts.theme import DASHED, INK, MUTED, PAPER, Line, Marker
from pages.shell.view import View, once_per_view
from pages.two_distributions.bumps import Bump, DensitiesPreview, list_bumps, place_handles
from pages.two_distributions.scene import apply_loss
from pages.two_distributions.settings import LOG_DENSITY, MODEL, TRUTH
from pages.two_distributions.sliders import list_sliders

MODEL_LINE, TRUTH_LINE = Line(MUTED, 1.2), Line(INK, 2.6)
_LOSS_LINE = Line(MUTED, 1.6, "2px,3px")
# The charges below have this margin too, so that their outcomes line up.
MARGIN = {"l": 64, "r": 52, "autoexpand": False}
_SHOWN = (("pi", MODEL, "π, the model"), ("nu", TRUTH, "ν, the truth"))
_HINTS = {"top": "a circle to move", "side": "a square to stretch"}
_CHANCES = np.array([1e-3, 0.01, 0.25, 0.5, 0.75, 0.99, 0.999])


class Window(NamedTuple):
    """The outcomes in view, and the points at which curves are drawn, which reach further."""

    span: Span
    x: Array

    @property
    def is_in_view(self) -> Mask:
        """Which of the points are in view."""
        return (self.span[0] <= self.x) & (self.x <= self.span[1])


@cached
def _list_quantiles(loss: fd.Loss) -> Array:
    return np.array([[part.quantile(p) for p in _CHANCES] for _, part in loss.parts])


@quietly
def _frame(losses: Iterable[fd.Loss], shows_tails: bool = False) -> Window:
    """Choose a window with round ends, which holds the bulk of each part of the distributions."""
    losses = list(losses)
    table = np.concatenate([_list_quantiles(loss) for loss in losses])
    widths = (table[:, 4] - table[:, 2]) * (12 if shows_tails else 4.5)
    widths[widths == 0] = np.inf
    lows = np.maximum(table[:, 0 if shows_tails else 1], table[:, 3] - widths)
    highs = np.minimum(table[:, -1 if shows_tails else -2], table[:, 3] + widths)
    is_light = table[:, -1] - table[:, 0] < 5 * (table[:, 4] - table[:, 2])  # then all of it fits
    reach = np.r_[lows, highs, table[is_light, 0], table[is_light, -1]]
    low, high = padded(reach, 0.25 if shows_tails else 0.1)
    step = 2.0 ** math.floor(math.log2((high - low) / 6))
    low, high = step * math.floor(low / step), step * math.ceil(high / step)
    ends = np.array([[part.h_min, part.h_max] for loss in losses for _, part in loss.parts])
    bulks = np.linspace(table[:, 1], table[:, -2], 60)  # so that a narrow bump is not missed
    edges = np.add.outer(ends, 1e-4 * step * np.array([-1, 1]))  # where a density may jump
    even = np.linspace(1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low, 320)
    x = np.unique(np.r_[even, bulks.ravel(), edges.ravel()])
    return Window((low, high), x[(even[0] <= x) & (x <= even[-1])])


@once_per_view
def frame_pair(view: View) -> Window:
    """Choose the window of the view's two distributions."""
    return _frame((build_spec(view[MODEL]), build_spec(view[TRUTH])), view[LOG_DENSITY])


def close_curve(x: Array, y: Array) -> tuple[Array, Array]:
    """Bring a curve down to 0 at both ends, so that it can be filled."""
    return np.r_[x[0], x, x[-1]], np.r_[0, y, 0]


def draw_density(uid: str, name: str, line: Line, loss: fd.Loss, x: Array) -> Trace:
    """Draw a distribution's density. The model's is filled."""
    curve = close_curve(x, np.exp(loss.log_density(x)))
    fill = "var(--ghost)" if uid == "pi" else ""
    looks = {"hoveron": "points", "line": vars(line) | {"simplify": False}}
    return Trace(uid, name, line, *curve, fill=fill, plotly=looks)


def find_peak(heights: Array) -> float:
    """Find the greatest height that is worth showing, where a few may be singular."""
    heights = heights[np.isfinite(heights) & (heights > 0)]
    return float(min(heights.max(), 2.5 * np.quantile(heights, 0.96))) if heights.size else 0.0


@once_per_view
def _make_density_axis(view: View) -> Axis:
    window, peak, has_atoms = frame_pair(view), 0.0, False
    for loss in (build_spec(view[MODEL]), build_spec(view[TRUTH])):
        density, masses = np.exp(loss.log_density(window.x[window.is_in_view])), loss.atoms()[1]
        peak = max(peak, find_peak(density), masses.max(initial=0))
        has_atoms |= bool(masses.size)
    title = "density, or chance" if has_atoms else "density"
    if view[LOG_DENSITY]:
        return Axis(title, (1e-6 * peak, 6 * peak), "log")
    return Axis(title, (0, 1.25 * peak or 1.0))


@once_per_view
def _list_bumps(view: View) -> dict[str, list[Bump]]:
    return {uid: list_bumps(view[x], list_sliders(view), x.name) for uid, x, _ in _SHOWN}


def preview_densities(view: View) -> DensitiesPreview:
    """Give the browser what it needs to draw the densities during a drag."""
    x, bumps = frame_pair(view).x, {uid: own for uid, own in _list_bumps(view).items() if own}
    return DensitiesPreview("densities", bumps, (x[0], x[-1]), _find_ceiling(view))


def _find_ceiling(view: View) -> float:
    return 0.95 * _make_density_axis(view).span[1]


def _draw_handles(view: View) -> list[Trace]:
    traces = []
    for uid, setting, _ in _SHOWN:
        outline = (MODEL_LINE if setting is MODEL else TRUTH_LINE).wide(2)
        looks = {
            "top": Marker(PAPER, 13, line=outline),
            "side": Marker(PAPER, 10, "square", outline),
        }
        for k, bump in enumerate(_list_bumps(view)[uid]):
            places = place_handles(view[setting], bump, _find_ceiling(view))
            for handle, parameter in (("top", "loc"), ("side", "scale")):
                if view.keeps(setting.name) or view.keeps(bump.sliders.get(parameter, "")):
                    traces.append(dot(f"{uid}-{handle}{k}", looks[handle], *places[handle]))
    return traces


@quietly
def draw_pair(view: View) -> Figure:
    """Draw π and ν, with the handles that drag them."""
    window, traces = frame_pair(view), []
    for uid, setting, name in _SHOWN:
        loss, line = build_spec(view[setting]), MODEL_LINE if setting is MODEL else TRUTH_LINE
        atoms, masses = loss.sketch().atoms()
        if masses.sum() < 1 - 1e-9:
            traces.append(draw_density(uid, name, line, loss, window.x))
        if atoms.size:
            stems = line.wide(7 if setting is MODEL else 2.6), *raise_stems(atoms, masses)
            traces.append(Trace(f"{uid}-atoms", f"chance under {name}", *stems))
    handles = _draw_handles(view)
    doings = [words for kind, words in _HINTS.items() if any(kind in x.uid for x in handles)]
    return Figure(
        "How likely each outcome is",
        Axis("outcome x", window.span, symbol="x"),
        _make_density_axis(view),
        [*traces, *handles],
        hint=f"drag {', or '.join(doings)}" if doings else "",
        drags="densities",
        steady=("xaxis", "yaxis", "yaxis2"),
    )


@quietly
def draw_densities(view: View) -> Figure:
    """Draw the pair, and the loss h over it."""
    pair, window = draw_pair(view), frame_pair(view)
    losses = apply_loss(view, window.x)
    loss = Trace(
        "loss", "loss h, on the right axis", _LOSS_LINE, window.x, losses, axes=("x", "y2")
    )
    beside = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    right = Axis("loss h", padded(losses[window.is_in_view], 0.05), symbol="h", plotly=beside)
    return replace(
        pair,
        x=replace(pair.x, title=""),
        traces=[loss, *pair.traces],
        more_axes={"y2": right},
        margin={**MARGIN, "b": 24},
    )


@quietly
def draw_ratio(view: View) -> Figure:
    """Draw the ratio t of ν's density to π's, for a lesson."""
    nu, pi, window = build_spec(view[TRUTH]), build_spec(view[MODEL]), frame_pair(view)
    ratio = np.exp(nu.log_density(window.x) - pi.log_density(window.x))
    ratio[np.isnan(ratio)] = np.inf  # a gap, where neither has any mass
    traces = [
        Trace("one", "no difference", DASHED, ..., 1, label="no difference"),
        Trace("ratio", "ratio t", TRUTH_LINE, window.x, ratio, listed=False),
    ]
    across, up = Axis("outcome x", window.span, symbol="x"), Axis("ratio t", (0, 6), symbol="t")
    return Figure("The height of ν, divided by the height of π", across, up, traces)
