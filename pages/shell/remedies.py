"""Why a bound is infinite, and what to do about it: clip the loss, or take a steeper f."""

import math

import numpy as np

import fdiv_core as fd
from fdiv_core.bounds import why_infinite
from fdiv_core.divergences import least_power
from fdiv_core.losses import cached
from fdiv_core.optimum import why_always_infinite
from pages.charts.case import CHI2, power
from pages.charts.scales import DIGITS, Warp, number, rounded
from pages.shell.blocks import Block, Group, Heading, Text, escape_markdown, offer, plain
from pages.shell.settings import Changes
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, PLACEMENT, View


def clip_warp(loss: fd.Loss) -> Warp:
    """A scale for clip levels, which is linear over the bulk of the loss."""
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
    levels = warp.value(np.linspace(0, float(warp.position(top)) or 1.0, count + 1))
    if not np.diff(levels).all():
        raise fd.ConvergenceError("The loss is too narrow to be drawn.")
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


def offer_clip(view: View, key: str | None = None) -> Block:
    """A button that clips the loss at its usual level."""
    level = usual_clip(view.unclipped)
    changes: Changes = {CLIP: level, PLACEMENT: "optimum"}
    return offer(view, f"Clip the loss at {number(level, 7)}", changes, key, primary=True)


def explain_infinity(view: View) -> Block:
    """Why no (λ, c) gives a finite bound, with the remedies in one click."""
    case = view.case
    best = case.best
    if best.value == -math.inf:
        changes: Changes = {DIVERGENCE: CHI2, BUDGET: 0.1, PLACEMENT: "optimum"}
        remedy = offer(view, "Use Pearson χ² with ρ = 0.1", changes, primary=True)
        return [Heading("The worst case is −∞"), plain(best.reason), remedy]
    is_met = case.div.need.met_by(case.loss)
    reason = best.reason if is_met else why_always_infinite(case.div, case.loss, DIGITS)
    if not view.offers(CLIP):  # a lesson's step may have no way to follow the advice
        reason = reason.partition(" Clip the loss")[0]
    why, remedies = [plain(reason)], [offer_clip(view)]
    if math.isfinite(best.value):
        mean = Text(f"{escape_markdown(best.reason)} That is **{number(best.value)}**.")
        why = [plain(why_infinite(case.div, case.loss, 1.0, 0.0)), mean]
    if (p := usual_power(case.loss)) is not None:
        label = "Use Pearson χ² (power p = 2)" if p == 2 else f"Use the power p = {number(p, 7)}"
        remedies.append(offer(view, label, {DIVERGENCE: power(p), PLACEMENT: "optimum"}))
    return [Heading("The bound is +∞ for every λ and c"), why, Group("row", remedies)]
