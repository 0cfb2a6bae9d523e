"""The bound over the (λ, c) plane, and the path of its optimum over budgets.

The budget enters only as + ρ/λ, so one grid serves every budget. The window holds the optimum
of every budget on the slider, so nothing moves when the budget does.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, quietly
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from fdiv_core.paper import Matched
from fdiv_core.solver import valley
from pages.charts.scales import Span, Warp, holding, padded

_SIDE, BUDGETS = 80, 60  # a grid has as many rows as columns
_USUAL_DECADES, _MOST_DECADES = 3.2, 7.0  # of λ
_STRETCH_DECADES = 3.0  # how far a typed λ may widen the window


@dataclass(frozen=True, eq=False)
class Path:
    """The optimum at each budget of the slider."""

    budget: Array
    value: Array
    lam: Array
    c: Array


@dataclass(frozen=True)
class Surface:
    """The bound over a part of the (λ, c) plane, for a figure that no browser fills in."""

    bound: Callable[[Array, Array], Array]
    least: float
    lam_span: Span
    c_span: Span


@dataclass(frozen=True, eq=False)
class Window:
    """The part of the plane that is shown."""

    lam_span: Span
    c_warp: Warp
    c_span: Span  # as positions on `c_warp`
    lam: Array  # the columns, all with a finite bound
    valley: Array  # c*(λ) in each
    matched: Matched | None = None  # if λ and c are those of a matched function

    def holds(self, lam: float, c: float) -> bool:
        """Whether this point is in view."""
        low, high = self.c_span
        return self.lam[0] <= lam <= self.lam[-1] and low <= self.c_warp.position(c) <= high

    def zoom(
        self, points: Sequence[tuple[float, float]], bound: Callable[..., Array], least: float
    ) -> Surface:
        """Zoom in on these points and the valley near them, so that a linear c can show both."""
        lam, c = np.transpose(points)
        lam = np.clip(lam, *self.lam_span)
        low, high = np.clip([lam.min() / 1.5, lam.max() * 4], *self.lam_span)
        floor = np.interp(np.geomspace(low, high), self.lam, self.valley)
        return Surface(bound, least, (low, high), padded(np.r_[floor, c], 0.2))


@dataclass(frozen=True, eq=False)
class Plane:
    """The bound at budget 0. Each column has rows of its own, packed around the valley."""

    window: Window
    position: Array  # of c, with shape (columns, rows)
    base: dict[str, Array]  # by form


def budget_span(div: fd.Divergence, budget: float) -> Span:
    """The slider's range. It takes in a typed budget, if the divergence can be that large."""
    high = min(10.0, div.largest_budget)
    low = min(1e-3, 10.0 ** math.floor(math.log10(high / 300)))
    low, high = holding((low, high), budget if budget < div.largest_budget else high)
    return low, min(high, div.largest_budget)


@cached
def optimum_path(div: fd.Divergence, loss: fd.Loss, span: Span) -> Path:
    """The optimum at budgets that are evenly spread over the logarithmic `span`."""
    budgets = np.geomspace(*span, BUDGETS)
    optima = optimize_each(div, loss.sketch(), budgets.tolist())
    return Path(budgets, *np.array([(best.value, best.lam, best.c) for best in optima]).T)


def lam_span(
    div: fd.Divergence, loss: fd.Loss, path: Path, best_lam: float, lam: float | None
) -> Span:
    """The span of λ. It grows by half decades, only to take in the optimum or a typed λ."""
    decades = np.log10(path.lam[(path.lam > 0) & (path.lam < np.inf)])
    if not decades.size:
        decades = np.array([-1.0, 1.0]) - math.log10(loss.spread)
    low, high = decades.min() - 0.45, decades.max() + 0.4
    high = min(max(high, low + 1.3), low + _USUAL_DECADES)
    if 0 < np.ptp(decades) < 0.3 and not loss.bounded and div.lam_limit(loss) == math.inf:
        # λ* hardly moves with the budget, so the bound explodes just beyond it, as for p near 1.
        high = decades.max() + np.ptp(decades) / 2

    def widened(target: float, margin: float, most: float) -> Span:
        below = min(max(math.ceil(2 * (low + margin - target)) / 2, 0), most)
        above = min(max(math.ceil(2 * (target + margin - high)) / 2, 0), most)
        return low - below, high + above

    if 0 < best_lam < math.inf:
        low, high = widened(math.log10(best_lam), min(0.1, (high - decades.max()) / 2), math.inf)
        low = max(low, min(high - _MOST_DECADES, math.log10(best_lam) - 1))
        high = min(high, low + _MOST_DECADES)
    if lam is not None:
        low, high = widened(math.log10(lam), -1e-9, _STRETCH_DECADES)
    high = min(high, math.log10(div.lam_limit(loss)) + 0.25, 305)
    return 10.0 ** float(max(low, -305)), 10.0 ** float(high)


def columns(span: Span, limit: float, count: int = _SIDE) -> Array:
    """Values of λ over the `span`, all below the `limit` at which the bound turns infinite."""
    if span[1] < limit:
        return np.geomspace(*span, count)
    # The bound climbs without end as λ nears its limit, so the last columns crowd there.
    closing = limit * (1 - np.geomspace(0.2, 1e-3, 20))
    even = np.geomspace(min(span[0], closing[0] / 2), closing[0], count - 20, endpoint=False)
    return np.r_[even, closing]


@cached
@quietly
def window_over(div: fd.Divergence, loss: fd.Loss, span: Span) -> Window:
    """The window over this span of λ, which is tall enough to hold the valley c*(λ)."""
    lam = columns(span, div.lam_limit(loss))
    floor = valley(div, loss.sketch(), lam)
    spread = loss.spread
    if not div.has_wall:
        warp = Warp(loss.centre, 1.5 * spread)
    else:
        reach = (loss.h_max - loss.centre) or spread
        # Under a pole the valley hugs h_max, and it is log(c − h_max) that shows it.
        least = 2e-3 if loss.has_top_atom else 3e-2
        closest = np.clip(floor.min() - loss.h_max, least * reach, 0.1 * reach)
        warp = Warp(loss.h_max, float(closest) if div.has_pole else reach)
    if not warp.width > 1e-12 * abs(warp.centre):
        raise fd.ConvergenceError("The loss is too narrow beside its location to be drawn.")

    positions = warp.position(floor)
    if not np.isfinite(positions).all():
        raise fd.ConvergenceError("The best c lies too far from the loss to be drawn.")
    low, high = float(positions.min()), float(positions.max())
    if div.has_pole:
        high = max(high + 0.7, 3.0)
        low = -0.11 * high
    else:
        low, high = low - 0.25, max(high + 0.7, 0.7)
    return Window(span, warp, (low, high), lam, floor)


def c_span_with(warp: Warp, span: Span, c: float) -> Span:
    """A span of c, widened by whole steps to take in a typed c."""
    low, high = span
    position = float(np.clip(warp.position(c), low - 8, high + 8))
    below, above = (
        max(math.ceil(beyond - 1e-9), 0) for beyond in (low - position, position - high)
    )
    return low - below, high + above


@cached
@quietly
def plane_over(div: fd.Divergence, loss: fd.Loss, window: Window, c_span: Span, form: str) -> Plane:
    """The bound at budget 0 on a grid over the window, in this form and in the plain one."""
    warp, lam, rows = window.c_warp, window.lam, window.lam.size
    shift = np.zeros_like(lam)  # from the window's c to the divergence's own
    if window.matched:
        lam, shift = window.matched.own_point(lam, shift)
    middle = warp.position(window.valley)
    limit = div.c_limit(loss, lam)
    if not div.finite_on_limit(loss):
        clear = 0.01 * np.clip(window.valley + shift - limit, 0, warp.width)
        limit = np.nextafter(limit + clear, np.inf)
    lowest = np.minimum(np.maximum(warp.position(limit - shift), c_span[0]), middle)

    # Rows start a fraction of the valley's width from its floor, and spread out geometrically.
    width = np.minimum(loss.spread, min(div.typical_curvature, 1.0) / lam)
    finest = np.clip(warp.position(window.valley + 0.7 * width) - middle, 1e-7, 0.7)[:, None]

    def fan(reach: Array, first: Array, count: int) -> Array:
        return first * np.sinh(np.arcsinh(reach[:, None] / first) * np.linspace(0, 1, count))

    floor = middle[:, None]
    valley_row = rows // 2 - 1 if (lowest < middle).any() else 0  # it may run along the wall
    below = floor - fan(middle - lowest, finest, valley_row + 1)
    if not div.finite_on_limit(loss):  # it climbs without end at the wall, so crowd rows there too
        wall = warp.position(div.c_limit(loss, lam) - shift)[:, None]
        room = np.maximum(floor - wall, 1e-300)
        reach = np.log(room[:, 0] / np.maximum(lowest - wall[:, 0], 1e-300))
        below = wall + room * np.exp(-fan(reach, np.minimum(finest / room, 0.7), valley_row + 1))
    position = np.hstack(
        [below[:, :0:-1], floor + fan(c_span[1] - middle, finest, rows - valley_row)]
    )
    position = _shared_between_columns(position, valley_row)
    c = np.maximum(warp.value(position) + shift[:, None], limit[:, None])
    base = {x: fd.bound(div, loss.sketch(), 0, lam[:, None], c, x) for x in {"plain", form}}
    return Plane(replace(window, c_span=c_span), position, base)


def _shared_between_columns(position: Array, valley_row: int) -> Array:
    """Round rows to binary fractions, so that work that depends on c alone is done once for many.

    The first row, the valley and the last row stay where they are.
    """
    gaps = np.diff(position)
    step = np.exp2(np.floor(np.log2(np.minimum(gaps[:, 1:], gaps[:, :-1]) / 1.5)))
    shared = position.copy()
    np.multiply(np.round(position[:, 1:-1] / step), step, out=shared[:, 1:-1], where=step > 0)
    shared[:, valley_row] = position[:, valley_row]
    return shared
