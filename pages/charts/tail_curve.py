"""The chance of a loss above x, as Tails and Data draw it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.losses import Sample, cached
from fdiv_core.risk import upper_tail
from pages.charts.figure import Axis, Trace
from pages.charts.theme import MUTED, Line

MODEL = Line(MUTED, 2.6)

_RAREST = 1e-9  # the chart ends at the loss that is exceeded this rarely under π
_FLOOR = 1e-6  # and its chances span no more than this
_STEPS = 40  # of a sample, counted from the top; the others are too small to see


class TailCurve(NamedTuple):
    """The axis of x, points along it, and π(h > x) at each."""

    across: Axis
    x: Array
    chance: Array

    def up(self, title: str) -> Axis:
        """The axis of the chances."""
        floor = max(
            float(self.chance[self.chance > 0].min()) / 2, _FLOOR * float(self.chance.max())
        )
        return Axis(title, (floor, 1.3), "log", "chance")

    def model(self, name: str) -> Trace:
        """The tail of π."""
        return Trace("pi", name, MODEL, self.x, self.chance, label=name)

    def worst(self, uid: str, line: Line, div: fd.Divergence, budget: float, name: str) -> Trace:
        """The envelope: at each x, the largest chance within the budget."""
        heights = fd.worst_probability(div, self.chance, budget)
        return Trace(uid, name, line, self.x, heights, label=name)


@cached
def tail_curve(loss: fd.Loss) -> TailCurve:
    """From the bulk of the loss to its end, on a logarithmic axis if that can show it."""
    end = loss.h_max if loss.bounded else min(loss.quantile(1 - _RAREST), 1e300)
    if (positive := fd.survival(loss, 0)) > 1e-3:
        start = loss.quantile(1 - 0.8 * positive)
        start = loss.h_min if loss.h_min > start / 2 else start
        span = (start if 1e-300 < start < end * (1 - 1e-9) else end / 10, end)
        across = Axis("level x of the loss", span, "log", "x")
    else:
        across = Axis(
            "level x of the loss", (min(loss.quantile(0.2), end - loss.spread), end), symbol="x"
        )
    if isinstance(loss, Sample):
        steps = upper_tail(loss).values
        x = np.r_[across.span[0], steps, np.nextafter(steps[:_STEPS], -np.inf)]
    else:  # where the loss ends, the tail falls too steeply for even steps
        crowded = [loss.quantile(1 - chance) for chance in np.geomspace(_RAREST, 0.5, 25)]
        x = np.r_[across.spaced(60), crowded, np.nextafter(end, -np.inf)]
    x = np.unique(x[(x >= across.span[0]) & (x < end)])
    if not x.size or not across.span[0] < end:
        raise fd.ConvergenceError("The loss is too narrow or too wide to be drawn.")
    if loss.bounded:  # so that each line is seen to drop to 0
        x, (low, high) = np.append(x, end), across.span
        beyond = (
            high * (high / low) ** 0.04 if across.scale == "log" else high + 0.04 * (high - low)
        )
        across = replace(across, span=(low, min(beyond, 1e308)))
    return TailCurve(across, x, fd.survival(loss, x))
