"""What to do about an infinite bound: clip the loss, or take a steeper f."""

import math
from dataclasses import dataclass

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array
from fdiv_core.divergences.needs import least_power
from fdiv_core.losses.cache import cached
from pages.analysis.scales import Warp, rounded

Sweep = tuple[Array, Array]  # the setting, and the best bound at each


def clip_warp(loss: fd.Loss) -> Warp:
    low, median, high = (loss.quantile(p) for p in (0.25, 0.5, 0.75))
    width = (high - low) or loss.deviation or 1.0
    if not 1e-12 * abs(median) < width < math.inf:
        raise fd.ConvergenceError("The loss is too narrow or too wide to be drawn.")
    return Warp(median, width)


@cached
def clip_levels(loss: fd.Loss, count: int) -> list[float]:
    """Round levels from the median far into the tail."""
    warp = clip_warp(loss)
    top = loss.h_max if loss.bounded else warp.value(11.0 if loss.tail.rate == 0 else 4.0)
    positions = np.linspace(0, float(warp.position(top)) or 1.0, count + 1)
    levels = warp.value(positions)
    return sorted({rounded(x, gap) for x, gap in zip(levels[1:], np.diff(levels), strict=True)})


def usual_clip(loss: fd.Loss) -> float:
    """A round level that leaves about 99.9% of an unbounded loss as it is."""
    warp = clip_warp(loss)
    level = min(loss.quantile(0.9 if loss.bounded else 0.999), warp.value(11.0))
    return rounded(level, (level - warp.centre) / 3 or warp.width)


def usual_power(loss: fd.Loss) -> float | None:
    """A round p that is comfortably finite on `loss`, if any p is."""
    least = least_power(loss)
    if math.isinf(least):
        return None
    return 2.0 if least < 1.8 else float(math.ceil(1.2 * least))


@cached
def against_clip(div: fd.Divergence, loss: fd.Loss, budget: float) -> Sweep:
    levels = clip_levels(loss, 22)
    values = [fd.optimize(div, loss.clip(level).sketch(), budget).value for level in levels]
    return np.array(levels), np.array(values)


@dataclass(frozen=True, eq=False)
class PowerSweep:
    least: float
    powers: Array
    values: Array


@cached
def against_power(loss: fd.Loss, budget: float) -> PowerSweep:
    least = least_power(loss)
    # With every moment finite the frontier is p = 1, where the bound soon leaves the floats.
    closest = 0.004 * (least - 1) if least > 1 else 0.15
    gaps = np.geomspace(closest, max(3.0, 2 * (least - 1)), 22)
    powers = np.unique([rounded(least + gap, gap / 5) for gap in gaps])
    values = [fd.optimize(fd.divergence("power", p=p), loss.sketch(), budget).value for p in powers]
    return PowerSweep(least, powers, np.array(values))
