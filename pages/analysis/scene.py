"""Everything that Explore shows of a case with a finite optimum."""

import math
from dataclasses import dataclass

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array
from fdiv_core.common.lazy import cached_property
from fdiv_core.losses.cache import cached
from fdiv_core.paper.closed_forms import ClosedForm, rows_for
from fdiv_core.solver import valley
from pages.analysis import landscape
from pages.analysis.landscape import Path, Plane, Window
from pages.analysis.scales import Warp, rounded, significant, spread_of

Point = tuple[float, float]  # (λ, c)

_SLICE_POINTS = 90

optimum = cached(fd.optimize)


@dataclass(frozen=True, eq=False)
class Case:
    """A divergence, a loss and a budget, and the places on the plane that follow from them."""

    div: fd.Divergence
    loss: fd.Loss
    budget: float

    @cached_property
    def best(self) -> fd.Optimum:
        return optimum(self.div, self.loss, self.budget)

    @cached_property
    def path(self) -> Path:
        span = landscape.budget_span(self.div, self.budget)
        return landscape.optimum_path(self.div, self.loss, span)

    def window(self, lam: float | None = None) -> Window:
        span = landscape.lam_span(self.div, self.loss, self.path, self.best.lam, lam)
        return landscape.window_over(self.div, self.loss, span)

    def plane(self, lam: float | None = None, c: float | None = None) -> Plane:
        window = self.window(lam)
        return landscape.plane_over(self.div, self.loss, window, landscape.c_span_with(window, c))

    @property
    def has_finite_points(self) -> bool:
        """At budget 0 the optimum is the mean even where every (λ, c) gives +∞."""
        finite = self.div.need.met_by(self.loss) and not self.div.sinks(self.loss)
        return finite and math.isfinite(self.best.value)

    @property
    def has_best_point(self) -> bool:
        return 0 < self.best.lam < math.inf

    def best_point(self) -> Point:
        """The optimum, or the end of the valley that leads to it."""
        if self.has_best_point:
            return self.best.lam, self.best.c
        window, end = self.window(), 2 if self.best.lam == 0 else -3
        return float(window.lam[end]), float(window.valley[end])

    def first_point(self) -> Point:
        """Round numbers a little way from the optimum, so that there is something to improve."""
        window = self.window()
        lam = significant(max(self.best_point()[0] / 2.2, 1.2 * window.lam[0]))
        floor = valley(self.div, self.loss.sketch(), np.array([lam])).item()
        step = 0.8 * spread_of(self.loss)
        return lam, rounded(floor + step, step / 2)

    def smoothed(self, value: float) -> float:
        """The optimum, if only rounding parts `value` from it. Tests must see a real shortfall."""
        best = self.best.value
        size = abs(best) + spread_of(self.loss)
        return best if -1e-13 * size <= best - value <= 1e-9 * size else value

    def suits(self, lam: float, c: float) -> bool:
        """Whether a point chosen for another case is still worth looking at."""
        if not self.window().holds(lam, c):
            return False
        excess = fd.bound(self.div, self.loss, self.budget, lam, c) - self.best.value
        return bool(excess <= 3 * max(self.best.value - self.loss.centre, spread_of(self.loss)))


@dataclass(frozen=True, eq=False)
class Curves:
    """Each form and closed form along one line."""

    along: Array
    forms: dict[str, Array]
    rows: list[Array]


@dataclass(frozen=True, eq=False)
class Scene:
    case: Case
    form: str
    lam: float
    c: float

    @cached_property
    def plane(self) -> Plane:
        return self.case.plane(self.lam, self.c)

    @cached_property
    def base(self) -> float:
        """The bound without its divergence term."""
        return float(fd.bound(self.case.div, self.case.loss, 0, self.lam, self.c, self.form))

    @property
    def value(self) -> float:
        return self.case.smoothed(self.base + self.case.budget / self.lam)

    @cached_property
    def rows(self) -> list[ClosedForm]:
        return rows_for(self.case.div, self.case.loss)

    @cached_property
    def row_values(self) -> list[float]:
        return [row.value(self.case.loss, self.case.budget, self.lam, self.c) for row in self.rows]

    @cached_property
    def value_axis(self) -> tuple[Warp, tuple[float, float]]:
        """One scale for the bound, with room for the optimum of every budget on the slider."""
        loss, values = self.case.loss, self.case.path.value
        zero = loss.mean if math.isfinite(loss.mean) else float(values[0])
        rises = values - zero
        least = max(1e-9 * spread_of(loss), 1e-12 * abs(zero))
        width = max(float(rises[2 * rises.size // 5]), float(rises[-1]) / 300)
        warp = Warp(zero, width if width > least else spread_of(loss))
        top = max(float(warp.position(max(values[-1], self.case.best.value))) + 1.1, 3.0)
        return warp, (-0.06 * top, top)

    def _curves(self, along: Array, lam: Array | float, c: Array | float) -> Curves:
        div, loss, budget = self.case.div, self.case.loss.sketch(), self.case.budget
        forms = {form: fd.bound(div, loss, budget, lam, c, form) for form in self.plane.base}
        return Curves(along, forms, [row.value(loss, budget, lam, c) for row in self.rows])

    def along_lam(self) -> Curves:
        window = self.plane.window
        dip = np.interp(self.c, np.maximum.accumulate(window.valley), np.log(window.lam))
        lam = np.exp(
            _packed(math.log(window.lam_span[0]), math.log(window.lam_span[1]), float(dip))
        )
        lam = np.r_[lam, window.lam[-20:], np.clip(self.lam, *window.lam_span)]
        room = self.case.loss.h_max - self.c
        if room > 0 and 0 < (wall := self.case.div.slope_at_infinity / room) < lam.max():
            lam = np.r_[lam, wall * (1 - 1e-12)]
        lam = np.unique(lam)
        return self._curves(lam, lam, self.c)

    def along_c(self) -> Curves:
        window = self.plane.window
        warp = window.c_warp
        dip = np.interp(math.log(self.lam), np.log(window.lam), warp.position(window.valley))
        c = warp.value(_packed(*window.c_span, float(dip)))
        wall = self.case.div.c_limit(self.case.loss, np.array(self.lam))
        c = np.unique(np.clip(np.r_[c, self.c, wall], c[0], c[-1]))
        return self._curves(c, self.lam, c)

    def along_budget(self) -> Curves:
        budgets, loss = self.case.path.budget, self.case.loss.sketch()
        rows = [row.value(loss, budgets, self.lam, self.c) for row in self.rows]
        return Curves(budgets, {self.form: self.base + budgets / self.lam}, rows)


def _packed(low: float, high: float, dip: float) -> Array:
    """Points from `low` to `high`, denser around `dip`, where a slice crosses the valley."""
    near = dip + 0.012 * (high - low) * np.sinh(np.linspace(-2.5, 2.5, 25))
    return np.unique(np.r_[np.linspace(low, high, _SLICE_POINTS), near.clip(low, high)])
