"""The point (λ, c): where it goes once the case is solved, and its sliders."""

from collections.abc import Set
from dataclasses import replace
from typing import Any, NamedTuple

from pages.charts.case import Case, Point
from pages.charts.landscape import budget_span
from pages.charts.panel import Action, Controls, Slider
from pages.shell.settings import Setting
from pages.shell.view import BUDGET, FOLLOW, LAM, PLACEMENT, C, View


class PointSettings(NamedTuple):
    """The settings of one point. Geometry has its own, since its loss is another."""

    lam: Setting[float | None]
    c: Setting[float | None]
    follow: Setting[bool]
    placement: Setting[str]

    def place(self, view: View, case: Case, factor: float = 2.2) -> Point:
        """Find the point to show. If it has no place yet, λ starts a `factor` below its best."""
        lam, c, placement = view[self.lam], view[self.c], view[self.placement]
        if view[self.follow] or placement == "optimum":
            return case.best_point()
        if lam is None or c is None:
            first = case.first_point(factor)
            return lam or first[0], first[1] if c is None else c
        if placement == "review" and not case.suits((lam, c)):
            return case.first_point(factor)
        return lam, c

    def keep(self, view: View, point: Point) -> View:
        """Write a point into the view, so that the link holds it."""
        return view.update({self.lam: point[0], self.c: point[1], self.placement: "keep"})

    @property
    def offered(self) -> tuple[Setting[Any], ...]:
        """The settings to list for a page that has no switch for following the optimum."""
        return self.lam, self.c, self.placement


POINT = PointSettings(LAM, C, FOLLOW, PLACEMENT)


def resolve_point(view: View) -> View:
    """Write the place of the point into the view, if its case has a finite bound."""
    case = view.case
    return POINT.keep(view, POINT.place(view, case)) if case.has_finite_points else view


def make_own_point(*afresh_on: Setting[Any]) -> PointSettings:
    """Make a point for one page alone. It starts afresh when one of these settings changes."""

    def is_stale(_: View, changed: Set[Setting[Any]]) -> bool:
        return not changed.isdisjoint(afresh_on)

    return PointSettings._make(replace(setting, is_stale=is_stale) for setting in POINT)


def budget_slider(case: Case, **more: Any) -> Slider:
    """The budget, over the range that suits the divergence."""
    return BUDGET.slider(case.budget, budget_span(case.div, case.budget), **more)


def point_controls(
    case: Case,
    point: Point,
    follow: bool | None,
    stream: bool = False,
    action: Action | None = None,
) -> Controls:
    """Sliders for λ, c and the budget, with "Go to the optimum" or else with an `action`."""
    window, c_span = case.window_at(point)
    sliders = [
        LAM.slider(point[0], window.lam_span, stream=stream),
        C.slider(point[1], c_span, window.c_warp, stream=stream),
        budget_slider(case, stream=stream),
    ]
    return Controls(sliders, action, not action, follow)
