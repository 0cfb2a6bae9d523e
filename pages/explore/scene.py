"""The numbers that Explore shows of a case with a finite optimum."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.bounds import why_infinite
from fdiv_core.common import Array, cached_property
from fdiv_core.paper import ClosedForm, rows_for
from pages.charts.case import Case, Point
from pages.charts.figure import Axis
from pages.charts.landscape import Plane, Window
from pages.charts.panel import Live, Place, Readout
from pages.charts.parts import BANDS, span_axis
from pages.charts.preview import Tables, tables_of
from pages.charts.scales import DIGITS, Span, extra_digits
from pages.charts.theme import Line
from pages.explore.headline import moment_markup

_SLICE_POINTS = 90


class Curves(NamedTuple):
    """Each form that is drawn, at the values `along` of one variable."""

    along: Array
    forms: dict[str, Array]


@dataclass(frozen=True)
class _PlanePreview(Live):
    follows = ("lam", "c", "budget")

    tables: Tables
    value_span: Span
    bands: list[float]


@dataclass(frozen=True, eq=False)
class Scene:
    """A case, with the user's form and point."""

    case: Case
    form: str
    point: Point
    line: Line  # of its divergence
    hides_optimum: bool = False
    ghost: "Scene | None" = None  # a pinned case, which is drawn faintly beside this one

    @cached_property
    def window(self) -> Window:
        """The part of the (λ, c) plane that is shown."""
        window, c_span = self.case.window_at(self.point)
        return replace(window, c_span=c_span)

    @cached_property
    def plane(self) -> Plane:
        """The bound at budget 0 over the (λ, c) plane."""
        return self.case.plane(self.point, self.form)

    @cached_property
    def readout(self) -> Readout:
        """The numbers in the inequality."""
        case, best, (lam, c) = self.case, self.case.best, self.point
        base = float(fd.bound(case.div, case.loss, 0, lam, c, self.form))
        value = case.smoothed(base + case.budget / lam)
        places = Place(best.lam, best.c, best.value), Place(*case.best_point(), best.value)
        digits = extra_digits(case.loss)
        why = why_infinite(case.div, case.loss, lam, c, DIGITS + digits) if value == np.inf else ""
        numbers = value, moment_markup(case.div, self.form), base, *places
        return Readout(self.form, *numbers, best.status, why, self.hides_optimum, digits)

    @cached_property
    def rows(self) -> list[ClosedForm]:
        """The paper's closed forms for this case."""
        return rows_for(self.case.div, self.case.loss)

    @property
    def least_value(self) -> float:
        """The mean under π, which no bound is below, or else the least optimum of the slider."""
        mean = self.case.loss.mean
        return mean if math.isfinite(mean) else float(self.case.path.value[0])

    @cached_property
    def value_axis(self) -> Axis:
        """One axis for the bound, which holds the optimum of every budget on the slider."""
        cases = [self.case, *([self.ghost.case] if self.ghost else [])]
        optima = [self.case.path.value[-1], *(case.best.value for case in cases)]
        low = min(self.least_value, *optima)
        rise = max(optima) - low
        rise = rise if rise > 1e-9 * (abs(low) + self.case.loss.spread) else self.case.loss.spread
        return span_axis("bound", [low, low + 1.3 * rise], log_from=2.5)

    @cached_property
    def band_levels(self) -> list[float]:
        """Heights above the optimum, in steps of 1, 3, 10, that suit the slider's middle budget."""
        values = self.case.path.value
        rise = max(values[values.size // 2] - self.least_value, 0)
        first = round(2 * math.log10(0.03 * (rise or self.case.loss.spread)))
        return [float(f"{1 + 2 * (k % 2)}e{k // 2}") for k in range(first, first + BANDS)]

    @property
    def preview(self) -> Live:
        """What js/marks.js needs to follow a drag of λ, c or the budget."""
        tables = tables_of(self.case.div, self.case.loss, self.case.path, self.plane)
        return _PlanePreview("plane", tables, self.value_axis.span, self.band_levels)

    def _curves(self, along: Array, lam: Array | float, c: Array | float) -> Curves:
        div, loss, budget = self.case.div, self.case.loss.sketch(), self.case.budget
        names = (
            {self.form} if self.hides_optimum else {"plain", self.form}
        )  # refined is set beside plain
        return Curves(along, {x: fd.bound(div, loss, budget, lam, c, x) for x in sorted(names)})

    def along_lam(self) -> Curves:
        """The slice of the plane at the user's c."""
        window, (at, c) = self.window, self.point
        dip = np.interp(c, np.maximum.accumulate(window.valley), np.log(window.lam))
        lam = np.exp(_packed(np.log(window.lam_span), dip))
        lam = np.r_[lam, window.lam[-20:], np.clip(at, *window.lam_span)]
        room = self.case.loss.h_max - c
        if room > 0 and 0 < (wall := self.case.div.slope_at_infinity / room) < lam.max():
            lam = np.r_[lam, wall * (1 - 1e-12)]
        lam = np.unique(lam)
        return self._curves(lam, lam, c)

    def along_c(self) -> Curves:
        """The slice of the plane at the user's λ."""
        window, (lam, at) = self.window, self.point
        warp = window.c_warp
        dip = np.interp(math.log(lam), np.log(window.lam), warp.position(window.valley))
        c = warp.value(_packed(window.c_span, dip))
        wall = self.case.div.c_limit(self.case.loss, np.array(lam))
        c = np.unique(np.clip(np.r_[c, at, wall], c[0], c[-1]))
        return self._curves(c, lam, c)

    def along_budget(self) -> Curves:
        """The bound at the user's point, for each budget of the slider."""
        budgets = self.case.path.budget
        return Curves(budgets, {self.form: self.readout.base + budgets / self.point[0]})


def _packed(span: Any, dip: Any) -> Array:
    """Points over `span`, denser around `dip`, where a slice crosses the valley."""
    low, high = span
    near = dip + 0.012 * (high - low) * np.sinh(np.linspace(-2.5, 2.5, 25))
    return np.unique(np.r_[np.linspace(low, high, _SLICE_POINTS), near.clip(low, high)])
