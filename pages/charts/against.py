"""Several bounds along one quantity. In a fair comparison, the true mean is drawn beneath them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.parts import cursor, fit_axis, follower, top_line
from pages.charts.theme import TRUTH, Line


class Curve(NamedTuple):
    """A line, and its exact height `now`, where the slider stands."""

    uid: str
    name: str
    line: Line
    x: Array
    y: Array
    now: float


def make_truth(x: Array, means: Array, now: float) -> Curve:
    """Make the line of the true mean E_ν h."""
    return Curve("truth", "true mean", TRUTH, x, means, now)


def draw_curves(
    title: str,
    across: Axis,
    up: Axis,
    curves: Sequence[Curve],
    at: float,
    behind: Sequence[Trace] = (),
    **more: Any,
) -> Figure:
    """Draw labelled lines, with a dot on each where the slider stands `at`."""
    lines = [Trace(*curve[:5], label=curve.name) for curve in curves]
    dots = [follower(line, at, curve.now) for line, curve in zip(lines, curves, strict=True)]
    return Figure(title, across, up, [*behind, cursor(at), *lines, *dots], **more)


def draw_bounds(
    title: str,
    across: Axis,
    curves: Sequence[Curve],
    at: float,
    loss: fd.Loss,
    behind: Sequence[Trace] = (),
    **more: Any,
) -> Figure:
    """Draw bounds on the mean of a loss, with its largest value if that is in view."""
    heights = np.concatenate([[loss.centre], *(curve.y for curve in curves)])
    up = fit_axis("bound on the mean loss", heights, [curve.now for curve in curves], "bound")
    return draw_curves(title, across, up, curves, at, [*behind, *top_line(loss, up)], **more)
