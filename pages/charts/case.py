"""A divergence, a loss and a budget, and the points (λ, c) that pages start from or go to."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.bounds import shorten_point
from fdiv_core.common import Spec, cached_property, significant
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.losses import cached
from fdiv_core.optimum import approach_limit
from fdiv_core.solver import valley
from pages.charts import landscape
from pages.charts.landscape import Path, Plane, Window
from pages.charts.scales import rounded

Point = tuple[float, float]  # (λ, c)

CHI2, KL, HELLINGER = (Spec.of(DIVERGENCES[name]) for name in ("chi2", "kl", "hellinger"))
# From the steepest f to the flattest.
USUAL_FOUR = (CHI2, KL, HELLINGER, Spec.of(DIVERGENCES["reverse_kl"]))

optimum = cached(fd.optimize)


@cached
def build_spec(spec: Any) -> Any:
    """Build the divergence or loss that a spec names. All users share it, and its results."""
    return spec.build()


@cached
def clipped(loss: fd.Loss, level: float) -> fd.Loss:
    """min(h, level), as one object for all who ask."""
    return loss.clip(level)


def power(p: float) -> Spec[fd.Divergence]:
    """The power divergence t^p − 1, under the name χ² if p is 2."""
    return CHI2 if p == 2 else Spec.of(DIVERGENCES["power"], p=p)


@dataclass(frozen=True, eq=False)
class Case:
    """One question: how large can the mean of this loss become within this budget?"""

    div: fd.Divergence
    loss: fd.Loss
    budget: float

    @cached_property
    def best(self) -> fd.Optimum:
        """The answer."""
        return optimum(self.div, self.loss, self.budget)

    @cached_property
    def path(self) -> Path:
        """The optimum at each budget of the slider."""
        span = landscape.budget_span(self.div, self.budget)
        return landscape.optimum_path(self.div, self.loss, span)

    def window(self, lam: float | None = None) -> Window:
        """The part of the (λ, c) plane that is shown, widened to take in `lam`."""
        span = landscape.lam_span(self.div, self.loss, self.path, self.best.lam, lam)
        return landscape.window_over(self.div, self.loss, span)

    def window_at(self, point: Point | None) -> tuple[Window, tuple[float, float]]:
        """The window that takes in `point`, and its span of c. A limit is left at the edge."""
        if point is None or (not self.has_best_point and point == self.best_point()):
            return self.window(), self.window().c_span
        window = self.window(point[0])
        return window, landscape.c_span_with(window.c_warp, window.c_span, point[1])

    def plane(self, point: Point | None = None, form: str = "plain") -> Plane:
        """The bound over the window that takes in `point`."""
        return landscape.plane_over(self.div, self.loss, *self.window_at(point), form)

    @property
    def has_finite_points(self) -> bool:
        """At budget 0 the optimum is the mean even where every (λ, c) gives +∞."""
        finite = self.div.need.met_by(self.loss) and not self.div.sinks(self.loss)
        return finite and math.isfinite(self.best.value)

    @property
    def has_best_point(self) -> bool:
        """Whether the optimum is reached, and not only approached as λ tends to 0 or ∞."""
        return 0 < self.best.lam < math.inf

    def best_point(self) -> Point:
        """A point of few digits, at which the bound is the optimum to every digit shown."""
        return _best_point(self.div, self.loss, self.budget)

    def first_point(self, factor: float = 2.2) -> Point:
        """Round numbers, with λ a `factor` below its best, so that there is room to improve."""
        lams = self.window().lam
        lam = significant(max(np.clip(self.best.lam, lams[2], lams[-3]) / factor, 1.2 * lams[0]))
        floor = valley(self.div, self.loss.sketch(), np.array([lam])).item()
        step = 0.8 * self.loss.spread
        return lam, rounded(floor + step, step / 2)

    @property
    def rounding(self) -> float:
        """Two bounds that are closer than this count as equal."""
        best = self.best.value
        return 1e-9 * (abs(best - self.loss.centre) + self.loss.spread) + 1e-13 * abs(best)

    def smoothed(self, value: float) -> float:
        """The optimum, if only rounding parts `value` from it. Tests must see a real shortfall."""
        return self.best.value if abs(value - self.best.value) <= self.rounding else value

    def bound(self, point: Point, form: str = "plain") -> float:
        """The bound at `point`."""
        return self.smoothed(fd.bound(self.div, self.loss, self.budget, *point, form))

    def suits(self, point: Point) -> bool:
        """Whether a point chosen for another case is still worth looking at."""
        room = 3 * max(self.best.value - self.loss.centre, self.loss.spread)
        return self.window().holds(*point) and self.bound(point) - self.best.value <= room


@cached
def _best_point(div: fd.Divergence, loss: fd.Loss, budget: float) -> Point:
    case = Case(div, loss, budget)
    point = case.best.lam, case.best.c
    if not case.has_best_point:
        window = case.window()
        end = 2 if case.best.lam == 0 else -3
        start = float(window.lam[end]), float(window.valley[end])
        point = approach_limit(div, loss, budget, case.best, start, case.rounding)
    allowed = max(case.bound(point) + case.rounding / 10, case.best.value + case.rounding)
    return shorten_point(div, loss, budget, point, allowed, (7, 9, 11, 13, 15))
